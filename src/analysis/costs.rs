//! The least cost from the nearest of some origins to every cell, by a flood of the grid and the roads.

use std::sync::Arc;

use nalgebra::Point2;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::grid::{AREA, Cell, Direction, Grid, Leaning, RoadFlood, SIDE, Spot, tile_of};
use crate::planner::SearchLimits;
use crate::search::pause_in_a_slice;

/// The costs that a flood found. Those under its last bound are exact, and any above that may be too high.
pub(super) struct Costs {
    pub search: RoadFlood,
    /// By row and then by column, the cells that a road passes through and whose centres cannot be reached. Each has the
    /// cost of its cheapest road node, and that node.
    roadside: FxHashMap<u32, FxHashMap<u32, (f32, u32)>>,
}

impl Costs {
    /// Searches from one or more `origins` until every cost under the bound is known.
    ///
    /// `bound` is asked between slices of the search, and is shown the costs so far. Its answer never rises.
    pub async fn find(
        grid: &Arc<Grid>,
        direction: Direction,
        origins: &[Point2<f64>],
        limits: &SearchLimits,
        mut bound: impl FnMut(&RoadFlood) -> f32,
    ) -> Result<Self> {
        let mut search = RoadFlood::new(grid, direction, origins, &[], Leaning::default());
        for (index, &origin) in origins.iter().enumerate() {
            let entries = grid.edges(direction).find_joins(origin, true).await;
            search.start(index, entries);
        }
        loop {
            limits.allow(search.expanded(), || search.bytes() + grid.bytes())?;
            if !search.advance(bound(&search)) {
                break;
            }
            pause_in_a_slice().await;
        }
        let mut roadside: FxHashMap<_, FxHashMap<_, _>> = FxHashMap::default();
        for (node, cost, _) in search.reached_roads() {
            let cell = search
                .place(Spot::Road(node))
                .coords
                .map(|cells| cells.round() as u32);
            let is_reached = search
                .edges()
                .nodes_of(cell)
                .any(|it| search.flood.cost_to(it).is_some());
            if !is_reached && search.network().is_some_and(|it| it.is_on_ground(node)) {
                let cheapest = roadside
                    .entry(cell.y)
                    .or_default()
                    .entry(cell.x)
                    .or_insert((cost, node));
                if cost < cheapest.0 {
                    *cheapest = (cost, node);
                }
            }
        }
        Ok(Self { search, roadside })
    }

    /// The least cost found to a cell, and the spot that has it.
    pub fn of(&self, cell: Cell) -> Option<(Spot, f32)> {
        let nodes = self.search.edges().nodes_of(cell);
        let costs =
            nodes.filter_map(|node| Some((Spot::Node(node), self.search.flood.cost_to(node)?)));
        let by_road = || {
            self.roadside
                .get(&cell.y)?
                .get(&cell.x)
                .map(|&(cost, node)| (Spot::Road(node), cost))
        };
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).or_else(by_road)
    }

    /// Each cell that only a road reaches, with its road node.
    pub fn roadside(&self) -> impl Iterator<Item = (Cell, u32)> + '_ {
        let rows = self.roadside.iter();
        rows.flat_map(|(&row, cells)| {
            cells
                .iter()
                .map(move |(&column, &(_, node))| (Cell::new(column, row), node))
        })
    }

    /// Fills a row with `map` of each cell's cost, which is infinite if it was not reached.
    pub fn copy_row(&self, row: usize, values: &mut [f32], map: impl Fn(f32) -> f32) {
        values.fill(f32::INFINITY);
        for first in self.search.edges().nodes_of(Cell::new(0, row as u32)) {
            self.lower_to_row_of(first, values);
        }
        for (&column, &(cost, _)) in self.roadside.get(&(row as u32)).into_iter().flatten() {
            values[column as usize] = cost;
        }
        values.iter_mut().for_each(|value| *value = map(*value));
    }

    /// Lowers `values` to the costs of the nodes in the row that starts with `first`, which all have one facing.
    pub fn lower_to_row_of(&self, first: Cell, values: &mut [f32]) {
        for (across, values) in (0..).zip(values.chunks_mut(SIDE)) {
            let tile = self.search.flood.tile([across, tile_of(first).y].into());
            let costs = &tile.unwrap_or(&[f32::INFINITY; AREA])[first.y as usize % SIDE * SIDE..];
            for (value, &cost) in values.iter_mut().zip(costs) {
                *value = value.min(cost);
            }
        }
    }
}
