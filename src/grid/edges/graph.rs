//! The graph of ground tracks, in tiles that are built when a search first reaches them and then shared.

use std::sync::Arc;

use fearless_simd::Level;
use nalgebra::Point2;

use super::build::{build_dense, build_sparse};
use super::cache::Cache;
use super::dense::DenseTile;
use super::sparse::EdgeTile;
use crate::grid::moves::Moves;
use crate::grid::tile::{Cell, Tile};
use crate::legs::LegValidator;

/// The graph of ground tracks: a node a cell. For a route with its own heights an edge is open at some height.
pub(crate) struct Edges {
    pub legs: LegValidator,
    pub moves: Moves,
    /// The best SIMD instructions that this processor has.
    level: Level,
    cache: Arc<Cache>,
}

impl Edges {
    pub fn new(legs: LegValidator, moves: Moves, most_bytes_kept: usize) -> Self {
        Self {
            legs,
            moves,
            level: Level::new(),
            cache: Arc::new(Cache::new(most_bytes_kept)),
        }
    }

    /// The same graph with every edge turned round. The two share their memory.
    pub fn reversed(&self) -> Self {
        Self {
            legs: self.legs.reversed(),
            cache: self.cache.clone(),
            ..*self
        }
    }

    /// The memory that the kept tiles take.
    pub fn bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// The centres within a move's reach that a checked leg joins to a place, with each leg's cost.
    /// The legs lead away from the place if `leaving`, and else to it. A centre joins only itself.
    pub fn joins(&self, at: Point2<f64>, leaving: bool) -> Vec<(Cell, f32)> {
        if at == at.map(f64::round) {
            return vec![(at.coords.map(|index| index as u32), 0.0)];
        }
        let reach = f64::from(self.moves.reach());
        let near = |at: f64| (at - reach).ceil().max(0.0) as u32..=(at + reach) as u32;
        let mut joined = Vec::new();
        for row in near(at.y) {
            for column in near(at.x) {
                let centre = Point2::new(column.into(), row.into());
                let cost = if leaving {
                    self.legs.track_cost(at, centre)
                } else {
                    self.legs.track_cost(centre, at)
                };
                if let Some(cost) = cost {
                    joined.push((Cell::new(column, row), cost as f32));
                }
            }
        }
        joined
    }

    /// The cost of one leg between two places that are within a move's reach, and that both lie
    /// between centres. A centre has its own edges.
    pub fn direct_cost(&self, from: Point2<f64>, to: Point2<f64>) -> Option<f64> {
        let is_off_grid = |at: Point2<f64>| at != at.map(f64::round);
        let is_near = (to - from).amax() <= self.moves.reach().into();
        if is_off_grid(from) && is_off_grid(to) && is_near {
            self.legs.track_cost(from, to)
        } else {
            None
        }
    }

    /// A tile's edges as A* reads them. They are built if they are not kept.
    pub(in crate::grid) fn tile(&self, tile: Tile) -> Arc<EdgeTile> {
        let backwards = self.legs.backwards;
        if let Some(kept) = self.cache.get(backwards, tile) {
            return kept;
        }
        let built = Arc::new(build_sparse(self.level, &self.legs, self.moves, tile));
        self.cache.keep(backwards, tile, &built, built.bytes());
        built
    }

    /// A tile's edges as the flood reads them. They are built if they are not kept.
    pub(in crate::grid) fn dense_tile(&self, tile: Tile) -> Arc<DenseTile> {
        if let Some(kept) = self.kept_dense_tile(tile) {
            return kept;
        }
        let backwards = self.legs.backwards;
        let built = Arc::new(build_dense(self.level, &self.legs, self.moves, tile));
        self.cache.keep(backwards, tile, &built, built.bytes());
        built
    }

    pub(in crate::grid) fn kept_dense_tile(&self, tile: Tile) -> Option<Arc<DenseTile>> {
        self.cache.get(self.legs.backwards, tile)
    }
}
