//! The graph's edges, in tiles that are built when a search first reaches them and then shared.

use std::sync::Arc;

use fearless_simd::Level;
use nalgebra::{Point2, Vector2};
use prefetch_index::prefetch_index;

use super::cache::Cache;
use super::dense::DenseTile;
use super::moves::Moves;
use super::{kernel, track_cost};
use crate::vehicle::Rules;

/// The cells along a tile's side.
pub(crate) const SIDE: usize = 32;

/// A cell's column and row.
pub(crate) type Cell = Vector2<u32>;

/// An edge's cost as an `f32`, rounded up to leave the lowest ten bits for its [`Step`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Edge(pub u32);

impl Edge {
    pub const STEP_BITS: u32 = 0x3FF;

    #[inline(always)]
    pub fn new(step: Step, cost: f32) -> Self {
        Self(cost.to_bits().wrapping_add(Self::STEP_BITS) & !Self::STEP_BITS | u32::from(step.0))
    }

    #[inline(always)]
    pub fn step(self) -> Step {
        Step((self.0 & Self::STEP_BITS) as u16)
    }

    pub fn cost(self) -> f32 {
        f32::from_bits(self.0 & !Self::STEP_BITS)
    }
}

/// A move's columns in five bits and its rows in the next five, each plus [`Step::BIAS`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Step(u16);

impl Step {
    pub const BIAS: u32 = 16;
    pub const STAY: Self = Self::new([0, 0]);

    pub const fn new([columns, rows]: [i32; 2]) -> Self {
        Self(((rows + Self::BIAS as i32) << 5 | (columns + Self::BIAS as i32)) as u16)
    }

    pub fn offset(self) -> Vector2<i32> {
        Vector2::new(i32::from(self.0 & 31), i32::from(self.0 >> 5))
            .add_scalar(-(Self::BIAS as i32))
    }

    pub fn after(self, cell: Cell) -> Cell {
        (cell.cast() + self.offset()).map(|index| index as u32)
    }

    pub fn before(self, cell: Cell) -> Cell {
        (cell.cast() - self.offset()).map(|index| index as u32)
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct EdgeTile {
    starts: [u32; SIDE * SIDE + 1],
    /// The bits of each [`Edge`], then [`EdgeTile::PADDING`] more.
    edges: Box<[u32]>,
}

impl EdgeTile {
    /// Lets the last edges be loaded as a whole vector.
    const PADDING: [u32; 8] = [Step::STAY.0 as u32; 8];

    pub fn new(starts: [u32; SIDE * SIDE + 1], edges: &[u32]) -> Self {
        Self {
            starts,
            edges: [edges, &Self::PADDING].concat().into(),
        }
    }

    /// The edges that leave a cell, by its index within the tile.
    pub fn leaving(&self, index: usize) -> impl Iterator<Item = Edge> {
        let (edges, count) = self.leaving_padded(index);
        edges[..count].iter().copied().map(Edge)
    }

    /// The same as bits, followed by at least a vector's worth that mean nothing, and how many there are.
    #[inline(always)]
    pub fn leaving_padded(&self, index: usize) -> (&[u32], usize) {
        let [start, end] = [0, 1].map(|next| self.starts[index % (SIDE * SIDE) + next] as usize);
        (&self.edges[start..], end - start)
    }

    #[inline(always)]
    pub fn prefetch_start(&self, index: usize) {
        prefetch_index(&self.starts[..], index % (SIDE * SIDE));
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.edges)
    }
}

/// The tile that holds a cell, and the cell's index within it.
#[inline]
pub(crate) fn tile_of(cell: Cell) -> (Vector2<u32>, usize) {
    (
        cell / SIDE as u32,
        cell.y as usize % SIDE * SIDE + cell.x as usize % SIDE,
    )
}

/// The graph of ground tracks: a node a cell. For a route with its own heights an edge is open at some height.
pub(crate) struct Edges {
    pub rules: Arc<Rules>,
    pub moves: Moves,
    level: Level,
    cache: Arc<Cache>,
}

impl Edges {
    pub fn new(rules: Arc<Rules>, moves: Moves, most_bytes_kept: usize) -> Self {
        Self {
            rules,
            moves,
            level: Level::new(),
            cache: Arc::new(Cache::new(most_bytes_kept)),
        }
    }

    /// The same graph with every edge turned round. The two share their memory.
    pub fn reversed(&self) -> Self {
        Self {
            rules: Arc::new(self.rules.reversed()),
            cache: self.cache.clone(),
            ..*self
        }
    }

    pub fn tile(&self, tile: Vector2<u32>) -> Arc<EdgeTile> {
        self.cache
            .get(self.rules.backwards, tile)
            .unwrap_or_else(|| {
                let built = Arc::new(kernel::build(self.level, &self.rules, self.moves, tile));
                self.cache
                    .keep(self.rules.backwards, tile, built.clone(), built.bytes());
                built
            })
    }

    /// For a graph of 4 or 8 moves.
    pub fn dense_tile(&self, tile: Vector2<u32>) -> Arc<DenseTile> {
        self.kept_dense_tile(tile).unwrap_or_else(|| {
            let built = Arc::new(kernel::build_dense(
                self.level,
                &self.rules,
                self.moves,
                tile,
            ));
            self.cache
                .keep(self.rules.backwards, tile, built.clone(), DenseTile::BYTES);
            built
        })
    }

    pub fn kept_dense_tile(&self, tile: Vector2<u32>) -> Option<Arc<DenseTile>> {
        self.cache.get(self.rules.backwards, tile)
    }

    /// The memory that the kept tiles take.
    pub fn bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// The centres that a checked leg joins to a place, with each leg's cost. A centre joins only itself.
    pub fn joins(&self, at: Point2<f64>, leaving: bool) -> Vec<(Cell, f32)> {
        if at == at.map(f64::round) {
            return vec![(at.coords.map(|index| index as u32), 0.0)];
        }
        let reach = f64::from(self.moves.reach());
        let near = |at: f64| (at - reach).ceil().max(0.0) as u32..=(at + reach) as u32;
        let cells = near(at.y).flat_map(|row| near(at.x).map(move |column| Cell::new(column, row)));
        let joined = cells.filter_map(|cell| {
            let centre = Point2::from(cell.cast());
            let (from, to) = if leaving { (at, centre) } else { (centre, at) };
            Some((cell, track_cost(&self.rules, from, to)? as f32))
        });
        joined.collect()
    }
}
