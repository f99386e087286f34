//! The graph of ground tracks, in tiles that are built when a search first reaches them and then shared.

use std::any::Any;
use std::ops::RangeInclusive;
use std::sync::Arc;

use fearless_simd::Level;
use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;

use super::build::{build_dense, build_sparse};
use super::cache::{Cache, Variant};
use super::dense::DenseTile;
use super::facings::FacingTile;
use super::neighbourhood::APRON;
use super::sparse::EdgeTile;
use crate::grid::facing::{EVERY_WAY, facings_at, sectors_of};
use crate::grid::moves::{Move, Moves, sector_of};
use crate::grid::tile::AREA;
use crate::grid::tile::SIDE;
use crate::grid::tile::{Cell, Siting, Tile, cell_at, first_tile_of, twin_of};
use crate::legs::LegValidator;
use crate::search::{Job, pause_in_a_slice};
use crate::terrain::Window;

const FACING_BYTES_KEPT: usize = 16 << 20;
/// A pause costs more than one cell's facings usually do.
const FACINGS_A_STEP: usize = 8;

/// The graph of ground tracks: a node a cell. For a route with its own heights an edge is open at some height.
#[derive(Clone)]
pub(crate) struct Edges {
    pub legs: LegValidator,
    pub moves: Moves,
    pub siting: Siting,
    /// Whether a cell on steep ground has a node for each [facing](crate::grid::facing).
    pub has_facings: bool,
    /// The best SIMD instructions that this processor has.
    level: Level,
    cache: Arc<Cache>,
    /// These are kept even where edges are not.
    kept_facings: Arc<Cache>,
    /// The latest edit that touched each tile. The graphs before and after an edit share a cache, and this tells their
    /// tiles apart. So a search that is under way keeps its view, and what it builds elsewhere is kept for all.
    edits: Arc<FxHashMap<Tile, u64>>,
}

impl Edges {
    pub fn new(legs: LegValidator, moves: Moves, most_bytes_kept: usize) -> Self {
        Self {
            // The search over poses checks the pivots between long legs itself.
            has_facings: legs.checks_pivots && !legs.needs_shaping(),
            siting: Siting::Centres,
            legs,
            moves,
            level: Level::new(),
            cache: Arc::new(Cache::new(most_bytes_kept)),
            kept_facings: Arc::new(Cache::new(FACING_BYTES_KEPT)),
            edits: Arc::default(),
        }
    }

    /// The same graph with every edge turned round. The two share their memory.
    pub fn reversed(&self) -> Self {
        Self {
            legs: self.legs.reversed(),
            ..self.clone()
        }
    }

    /// The graph of the same legs with other nodes. The two share their memory.
    pub fn with_nodes(&self, siting: Siting, has_facings: bool) -> Self {
        Self {
            siting,
            has_facings,
            ..self.clone()
        }
    }

    /// The graph of `legs`, which differ from its own only for those that pass through a window. The two share the edges
    /// of all other tiles.
    pub fn edited(&self, legs: LegValidator, window: Window) -> Self {
        let tiles = Vec::from_iter(
            Self::cells_with_edges_through(&legs, window)
                .blocks(SIDE)
                .map(Vector2::cast::<u32>),
        );
        self.cache.forget(&tiles);
        self.kept_facings.forget(&tiles);
        let edit = self.cache.next_edit();
        let mut edits = FxHashMap::clone(&self.edits);
        edits.extend(tiles.into_iter().map(|tile| (tile, edit)));
        Self {
            legs,
            edits: Arc::new(edits),
            ..self.clone()
        }
    }

    /// The cells whose edges may depend on the legs that pass through a window.
    pub fn cells_with_edges_through(legs: &LegValidator, window: Window) -> Window {
        window.grown(APRON, legs.terrain.frame())
    }

    pub(in crate::grid) fn list(&self) -> &'static [Move] {
        self.moves.list_for(self.siting)
    }

    /// Where a node is.
    #[inline]
    pub fn place(&self, node: Cell) -> Point2<f64> {
        self.siting.place(node)
    }

    /// The node of a cell that a vehicle is at when it heads along `step` there, if any is.
    pub fn node_facing(&self, cell: Cell, step: Vector2<f64>) -> Option<Cell> {
        if !self.has_facings {
            return Some(cell);
        }
        let facings = facings_at(&self.legs, self.place(cell));
        let on_a_side =
            self.moves.swept().iter().find(|it| {
                it.offset.cast().perp(&step) == 0.0 && it.offset.cast().dot(&step) > 0.0
            });
        let sectors = on_a_side.map_or([sector_of(step); 2], sectors_of);
        let facing = facings
            .iter()
            .rposition(|arc| sectors.iter().any(|sector| arc >> sector & 1 == 1))?;
        Some([cell, twin_of(cell)][facing])
    }

    /// The node at which a search from the other end meets this one. It has every heading reversed, so where
    /// one graph serves both ways it is the other facing.
    pub fn turned_round(&self, node: Cell) -> Cell {
        let has_twin = self.has_facings
            && self.legs.is_symmetric()
            && facings_at(&self.legs, self.place(node)) != EVERY_WAY;
        if has_twin { twin_of(node) } else { node }
    }

    /// All the nodes of a cell.
    pub fn nodes_of(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        [cell, twin_of(cell)]
            .into_iter()
            .take(1 + usize::from(self.has_facings))
    }

    pub fn most_bytes_kept(&self) -> usize {
        self.cache.most_bytes
    }

    /// The memory that the kept tiles take.
    pub fn bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// The nodes within a move's reach that a checked leg joins to a place, with each leg's cost.
    /// The legs lead away from the place if `leaving`, and else to it. A node's own place joins only that cell.
    pub fn joins(&self, at: Point2<f64>, leaving: bool) -> Vec<(Cell, f32)> {
        Job::new(self.find_joins(at, leaving)).finish()
    }

    /// The same, with pauses.
    pub async fn find_joins(&self, at: Point2<f64>, leaving: bool) -> Vec<(Cell, f32)> {
        if let Some(cell) = self.siting.cell_at(at) {
            return self.nodes_of(cell).map(|node| (node, 0.0)).collect();
        }
        let [columns, rows] = self.within_reach(at);
        let mut joins = Vec::new();
        for row in rows {
            for column in columns.clone() {
                joins.extend(self.join(at, Cell::new(column, row), leaving));
            }
            pause_in_a_slice().await;
        }
        joins
    }

    /// The columns and the rows of the cells whose nodes are within a move's reach of a place.
    pub fn within_reach(&self, at: Point2<f64>) -> [RangeInclusive<u32>; 2] {
        let reach = f64::from(self.moves.reach());
        let from_first = at - self.siting.shift();
        [from_first.x, from_first.y]
            .map(|at| (at - reach).ceil().max(0.0) as u32..=(at + reach) as u32)
    }

    /// The node of a cell that one checked leg joins to another place, with the leg's cost.
    pub fn join(&self, at: Point2<f64>, cell: Cell, leaving: bool) -> Option<(Cell, f32)> {
        let mut leg = [at, self.place(cell)];
        if !leaving {
            leg.reverse();
        }
        let cost = self.legs.track_cost(leg[0], leg[1])?;
        Some((self.node_facing(cell, leg[1] - leg[0])?, cost as f32))
    }

    /// The cost of one leg between two places that are within a move's reach, and that both lie
    /// between nodes. A node has its own edges.
    pub fn direct_cost(&self, from: Point2<f64>, to: Point2<f64>) -> Option<f64> {
        let is_off_grid = |at: Point2<f64>| self.siting.cell_at(at).is_none();
        let is_near = (to - from).amax() <= self.moves.reach().into();
        if is_near && is_off_grid(from) && is_off_grid(to) {
            self.legs.track_cost(from, to)
        } else {
            None
        }
    }

    pub(super) async fn facing_tile(&self, tile: Tile) -> Arc<FacingTile> {
        if let Some(kept) = self.kept_facings.get(self.variant(tile), tile) {
            return kept;
        }
        let mut built = [EVERY_WAY; AREA];
        for (index, facings) in built.iter_mut().enumerate() {
            *facings = facings_at(&self.legs, self.place(cell_at(tile, index)));
            if index.is_multiple_of(FACINGS_A_STEP) {
                pause_in_a_slice().await;
            }
        }
        let built = Arc::new(built);
        self.keep(&self.kept_facings, tile, &built, size_of::<FacingTile>());
        built
    }

    fn variant(&self, tile: Tile) -> Variant {
        Variant {
            backwards: self.legs.backwards,
            siting: self.siting,
            has_facings: self.has_facings,
            edit: self.edits.get(&tile).copied().unwrap_or(0),
        }
    }

    /// Ground that could not be read looks closed, so what was built from it is not kept.
    fn keep<Form: Any + Send + Sync>(
        &self,
        cache: &Cache,
        tile: Tile,
        built: &Arc<Form>,
        bytes: usize,
    ) {
        if self.legs.health().is_ok() {
            cache.keep(self.variant(tile), tile, built, bytes);
        }
    }

    /// A tile's edges as A* reads them. They are built if they are not kept.
    pub(in crate::grid) fn tile(&self, tile: Tile) -> Arc<EdgeTile> {
        let first = first_tile_of(tile);
        let both = self
            .kept_tile(first)
            .unwrap_or_else(|| Job::new(self.new_tile(first)).finish());
        both.twin.clone().filter(|_| tile != first).unwrap_or(both)
    }

    /// `first` is of the first facing, as in the next.
    pub(in crate::grid) fn kept_tile(&self, first: Tile) -> Option<Arc<EdgeTile>> {
        self.cache.get(self.variant(first), first)
    }

    pub(in crate::grid) async fn new_tile(&self, first: Tile) -> Arc<EdgeTile> {
        let built = Arc::new(build_sparse(self.level, self, first).wait().await);
        let bytes = built.bytes() + built.twin.as_ref().map_or(0, |twin| twin.bytes());
        self.keep(&self.cache, first, &built, bytes);
        built
    }

    /// A tile's edges as the flood reads them. They are built if they are not kept.
    pub(in crate::grid) fn dense_tile(&self, tile: Tile) -> Arc<DenseTile> {
        let first = first_tile_of(tile);
        let both = self
            .kept_dense_tile(first)
            .unwrap_or_else(|| Job::new(self.new_dense_tile(first)).finish());
        both.twin.clone().filter(|_| tile != first).unwrap_or(both)
    }

    pub(in crate::grid) async fn new_dense_tile(&self, first: Tile) -> Arc<DenseTile> {
        let built = Arc::new(build_dense(self.level, self, first).wait().await);
        let bytes = built.bytes() + built.twin.as_ref().map_or(0, |twin| twin.bytes());
        self.keep(&self.cache, first, &built, bytes);
        built
    }

    /// `tile` is of the first facing.
    pub(in crate::grid) fn kept_dense_tile(&self, tile: Tile) -> Option<Arc<DenseTile>> {
        self.cache.get(self.variant(tile), tile)
    }
}
