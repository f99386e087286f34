//! The least cost from the nearest of some origins to every cell: Dijkstra's algorithm (1959) on the grid, or with 4
//! or 8 moves a flood.

use std::sync::Arc;

use nalgebra::Point2;

use crate::error::Result;
use crate::grid::{Cell, Direction, Flood, Grid, GridQuery, SIDE};
use crate::planner::budget::{Limits, SLICE};
use crate::search::{Engine, Weight};

/// Those under the search's last bound are the least. Others may be too high, where it has reached past that.
pub(super) enum Costs {
    Searched(Box<GridQuery>),
    Flooded(Box<Flood>),
}

impl Costs {
    /// Searches from one or more `origins` until every cost under the bound is known.
    ///
    /// `bound` is asked between slices of the search, and is shown the costs so far. Its answer never rises.
    pub fn find(
        grid: &Arc<Grid>,
        direction: Direction,
        origins: &[Point2<f64>],
        limits: &Limits,
        mut bound: impl FnMut(&Self) -> f32,
    ) -> Result<Self> {
        let mut costs = Self::starting_at(grid, direction, origins);
        loop {
            let bound = bound(&costs);
            if !costs.advance(bound, grid, limits)? {
                return Ok(costs);
            }
        }
    }

    fn starting_at(grid: &Arc<Grid>, direction: Direction, origins: &[Point2<f64>]) -> Self {
        if !grid.moves().are_to_neighbours() {
            let query = GridQuery::new(grid, direction, origins, &[], Weight::EXACT);
            return Self::Searched(Box::new(query));
        }
        let edges = grid.edges(direction);
        let entries = origins.iter().flat_map(|&at| edges.joins(at, true));
        let incoming = grid.edges(direction.reversed()).clone();
        Self::Flooded(Box::new(Flood::new(incoming, entries.collect(), None)))
    }

    /// Runs one slice of the search. Says whether there is more to do.
    fn advance(&mut self, bound: f32, grid: &Grid, limits: &Limits) -> Result<bool> {
        match self {
            Self::Flooded(flood) => {
                limits.allow(flood.expanded(), || flood.bytes() + grid.bytes())?;
                Ok(flood.advance(bound))
            }
            Self::Searched(query) => {
                limits.allow(query.expanded(), || query.bytes() + grid.bytes())?;
                query.search.set_bound(bound);
                let is_over = query.run(SLICE.min(limits.max_expansions - query.expanded()));
                if is_over {
                    query.search.release_edges();
                }
                Ok(!is_over)
            }
        }
    }

    /// The least cost found so far.
    pub fn of(&self, cell: Cell) -> Option<f32> {
        match self {
            Self::Searched(query) => query.search.cost_to(cell),
            Self::Flooded(flood) => flood.cost_to(cell),
        }
    }

    /// Fills a row with `map` of each cell's cost, which is infinite if it was not reached.
    pub fn copy_row(&self, row: usize, values: &mut [f32], map: impl Fn(f32) -> f32) {
        let flood = match self {
            Self::Searched(query) => return query.search.copy_row(row as u32, values, map),
            Self::Flooded(flood) => flood,
        };
        for (across, values) in (0..).zip(values.chunks_mut(SIDE)) {
            let costs = match flood.tile([across, (row / SIDE) as u32].into()) {
                Some(tile) => &tile[row % SIDE * SIDE..],
                None => &[f32::INFINITY; SIDE],
            };
            for (value, &cost) in values.iter_mut().zip(costs) {
                *value = map(cost);
            }
        }
    }

    /// From a cell that joins an origin.
    pub fn path_to(&self, cell: Cell) -> Vec<Cell> {
        match self {
            Self::Searched(query) => query.search.path_to(cell),
            Self::Flooded(flood) => flood.path_to(cell),
        }
    }
}
