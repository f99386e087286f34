//! The least cost from the nearest of some origins to every cell, by a flood of the grid.

use std::sync::Arc;

use nalgebra::Point2;

use crate::error::Result;
use crate::grid::{AREA, Cell, Direction, Flood, Grid, SIDE};
use crate::planner::SearchLimits;

/// The costs that a flood found. Those under its last bound are exact, and any above that may be too high.
pub(super) struct Costs {
    flood: Flood,
}

impl Costs {
    /// Searches from one or more `origins` until every cost under the bound is known.
    ///
    /// `bound` is asked between slices of the search, and is shown the costs so far. Its answer never rises.
    pub fn find(
        grid: &Arc<Grid>,
        direction: Direction,
        origins: &[Point2<f64>],
        limits: &SearchLimits,
        mut bound: impl FnMut(&Self) -> f32,
    ) -> Result<Self> {
        let edges = grid.edges(direction);
        let entries = origins.iter().flat_map(|&at| edges.joins(at, true));
        let mut costs = Self {
            flood: Flood::new(edges.clone(), entries.collect(), None),
        };
        loop {
            let flood = &costs.flood;
            limits.allow(flood.expanded(), || flood.bytes() + grid.bytes())?;
            let bound = bound(&costs);
            if !costs.flood.advance(bound) {
                return Ok(costs);
            }
        }
    }

    /// The least cost found so far.
    pub fn of(&self, cell: Cell) -> Option<f32> {
        self.flood.cost_to(cell)
    }

    /// Fills a row with `map` of each cell's cost, which is infinite if it was not reached.
    pub fn copy_row(&self, row: usize, values: &mut [f32], map: impl Fn(f32) -> f32) {
        for (across, values) in (0..).zip(values.chunks_mut(SIDE)) {
            let tile = self.flood.tile([across, (row / SIDE) as u32].into());
            let costs = &tile.unwrap_or(&[f32::INFINITY; AREA])[row % SIDE * SIDE..];
            for (value, &cost) in values.iter_mut().zip(costs) {
                *value = map(cost);
            }
        }
    }

    /// From a cell that joins an origin.
    pub fn path_to(&self, cell: Cell) -> Vec<Cell> {
        self.flood.path_to(cell)
    }
}
