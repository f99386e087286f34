//! The graph of ground tracks, in tiles that are built when a search first reaches them and then shared.

use std::sync::Arc;

use fearless_simd::Level;
use nalgebra::{Point2, Vector2};

use super::build::{build_dense, build_sparse};
use super::cache::{Cache, Variant};
use super::dense::DenseTile;
use super::facings::FacingTile;
use super::sparse::EdgeTile;
use crate::grid::facing::{EVERY_WAY, facings_at, sectors_of};
use crate::grid::moves::{Move, Moves, sector_of};
use crate::grid::tile::{Cell, Siting, Tile, cell_at, first_tile_of, twin_of};
use crate::legs::LegValidator;

const FACING_BYTES_KEPT: usize = 16 << 20;

/// The graph of ground tracks: a node a cell. For a route with its own heights an edge is open at some height.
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
        }
    }

    /// The same graph with every edge turned round. The two share their memory.
    pub fn reversed(&self) -> Self {
        Self {
            legs: self.legs.reversed(),
            cache: self.cache.clone(),
            kept_facings: self.kept_facings.clone(),
            ..*self
        }
    }

    /// The graph of the same legs with other nodes. The two share their memory.
    pub fn with_nodes(&self, siting: Siting, has_facings: bool) -> Self {
        Self {
            legs: self.legs.clone(),
            siting,
            has_facings,
            cache: self.cache.clone(),
            kept_facings: self.kept_facings.clone(),
            ..*self
        }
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
        if let Some(cell) = self.siting.cell_at(at) {
            return self.nodes_of(cell).map(|node| (node, 0.0)).collect();
        }
        let reach = f64::from(self.moves.reach());
        let from_first = at - self.siting.shift();
        let near = |at: f64| (at - reach).ceil().max(0.0) as u32..=(at + reach) as u32;
        let cells = near(from_first.y)
            .flat_map(|row| near(from_first.x).map(move |column| Cell::new(column, row)));
        cells
            .filter_map(|cell| self.join(at, cell, leaving))
            .collect()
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

    pub(super) fn facing_tile(&self, tile: Tile) -> Arc<FacingTile> {
        self.kept_facings
            .get(self.variant(), tile)
            .unwrap_or_else(|| {
                let built = Arc::new(std::array::from_fn(|index| {
                    facings_at(&self.legs, self.place(cell_at(tile, index)))
                }));
                self.kept_facings
                    .keep(self.variant(), tile, &built, size_of::<FacingTile>());
                built
            })
    }

    fn variant(&self) -> Variant {
        Variant {
            backwards: self.legs.backwards,
            siting: self.siting,
            has_facings: self.has_facings,
        }
    }

    /// A tile's edges as A* reads them. They are built if they are not kept.
    pub(in crate::grid) fn tile(&self, tile: Tile) -> Arc<EdgeTile> {
        let first = first_tile_of(tile);
        let both = self.cache.get(self.variant(), first).unwrap_or_else(|| {
            let built = Arc::new(build_sparse(self.level, self, first));
            let bytes = built.bytes() + built.twin.as_ref().map_or(0, |twin| twin.bytes());
            self.cache.keep(self.variant(), first, &built, bytes);
            built
        });
        both.twin.clone().filter(|_| tile != first).unwrap_or(both)
    }

    /// A tile's edges as the flood reads them. They are built if they are not kept.
    pub(in crate::grid) fn dense_tile(&self, tile: Tile) -> Arc<DenseTile> {
        let first = first_tile_of(tile);
        let both = self.kept_dense_tile(first).unwrap_or_else(|| {
            let built = Arc::new(build_dense(self.level, self, first));
            let bytes = built.bytes() + built.twin.as_ref().map_or(0, |twin| twin.bytes());
            self.cache.keep(self.variant(), first, &built, bytes);
            built
        });
        both.twin.clone().filter(|_| tile != first).unwrap_or(both)
    }

    /// `tile` is of the first facing.
    pub(in crate::grid) fn kept_dense_tile(&self, tile: Tile) -> Option<Arc<DenseTile>> {
        self.cache.get(self.variant(), tile)
    }
}
