//! Which origin each cell is cheapest from: the graph's Voronoi diagram, which GIS calls cost allocation.
//!
//! The search keeps only costs. An edge that accounts for the cost at its far end lies on a cheapest path, so both of
//! its ends have the same origin. One pass over the edges finds such a parent for each cell, and the origins are then
//! handed down from parent to child.

use nalgebra::Vector2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::field::{Field, filled};
use super::reach::{LastLeg, Reach};
use super::region::Region;
use crate::error::Result;
use crate::grid::{Cell, HeldTiles, SIDE};
use crate::terrain::Window;

/// The origin of a cell that was not reached.
pub(crate) const NO_ORIGIN: i32 = -1;
const NO_PARENT: usize = usize::MAX;
/// A stored edge's cost is rounded, by less than this fraction of it.
const EDGE_ROUNDING: f32 = 1.0 / 4096.0;

/// An edge of a cheapest path, between two indices of a [`Field`].
struct Link {
    from: usize,
    to: usize,
}

/// The cheapest paths, by the indices of a [`Field`].
struct Forest {
    /// A parent costs less than its child, so they form no circle.
    parents: Vec<usize>,
    /// The edges from each cell that cost nothing, as where a cost factor is 0. These do form circles.
    free_edges: FxHashMap<usize, Vec<usize>>,
}

impl Reach {
    /// For each cell of the terrain's frame, row by row from the top left, the index of the origin that is cheapest,
    /// or -1 if the cell was not reached. Where two cost the same, it is either.
    pub fn nearest(&self) -> Result<Vec<i32>> {
        let frame = self.terrain().frame();
        self.nearest_field()?
            .on_frame(frame, &self.limits, |origin| origin)
    }

    /// For each origin in turn, the ground for which it is the cheapest.
    pub fn catchments(&self) -> Result<Vec<Region>> {
        let nearest = self.nearest_field()?;
        let windows = windows_of_origins(&nearest, self.origins.len());
        let catchment = |(origin, window): (i32, Window)| {
            self.limits.allow(0, || 0)?;
            let excess = |cell| {
                if nearest.get(cell) == origin {
                    0.0
                } else {
                    f32::INFINITY
                }
            };
            Ok(Region::trace(self.terrain().frame(), window, excess))
        };
        (0..).zip(windows).map(catchment).collect()
    }

    pub(crate) fn nearest_field(&self) -> Result<Field<i32>> {
        let costs = self.field(self.reached_window())?;
        let mut forest = self.forest(&costs)?;
        let mut nearest = Field::new(costs.window, NO_ORIGIN, &self.limits)?;
        let origins = &mut nearest.values;
        let mut unlabelled = Vec::new();
        for index in (0..origins.len()).filter(|&index| costs.values[index] <= self.max_cost) {
            let mut at = index;
            while origins[at] == NO_ORIGIN && forest.parents[at] != NO_PARENT {
                unlabelled.push(at);
                at = forest.parents[at];
            }
            let mut origin = origins[at];
            if origin == NO_ORIGIN {
                // Only a cell beside an origin has no parent, or one that is entered for nothing.
                self.limits.allow(0, || 0)?;
                let origin_and_cells = self.origin_and_cells(LastLeg::Cell(costs.cell(at)));
                origin = origin_and_cells.map_or(NO_ORIGIN, |(origin, _)| origin as i32);
                unlabelled.push(at);
            }
            while let Some(cell) = unlabelled.pop() {
                if origins[cell] == NO_ORIGIN {
                    origins[cell] = origin;
                    unlabelled.extend(forest.free_edges.remove(&cell).unwrap_or_default());
                }
            }
        }
        self.legs().health()?;
        Ok(nearest)
    }

    fn forest(&self, costs: &Field<f32>) -> Result<Forest> {
        let mut forest = Forest {
            parents: filled(costs.values.len(), NO_PARENT, &self.limits)?,
            free_edges: FxHashMap::default(),
        };
        let tiles = |first: usize, count: usize| first / SIDE..(first + count).div_ceil(SIDE);
        let window = costs.window;
        for down in tiles(window.row, window.height) {
            self.limits.allow(0, || 0)?;
            let row_of_tiles = tiles(window.column, window.width).into_par_iter();
            let links: Vec<_> = row_of_tiles
                .map(|across| self.links_from_tile(costs, Vector2::new(across, down)))
                .collect();
            for Link { from, to } in links.into_iter().flatten() {
                if costs.values[from] < costs.values[to] {
                    forest.parents[to] = from;
                } else {
                    forest.free_edges.entry(from).or_default().push(to);
                }
            }
        }
        Ok(forest)
    }

    fn links_from_tile(&self, costs: &Field<f32>, tile: Vector2<usize>) -> Vec<Link> {
        let edges = self.grid.edges(self.direction);
        let reached = |cell: Cell| {
            costs
                .index(cell)
                .filter(|&index| costs.values[index] <= self.max_cost)
        };
        let mut held = HeldTiles::default();
        let mut links = Vec::new();
        for within in 0..SIDE * SIDE {
            let cell = (tile * SIDE + Vector2::new(within % SIDE, within / SIDE)).cast();
            let Some(from) = reached(cell) else { continue };
            held.leaving(edges, cell, |target, edge_cost| {
                let offered = costs.values[from] + edge_cost as f32 * (1.0 - EDGE_ROUNDING);
                if let Some(to) = reached(target).filter(|&to| offered <= costs.values[to]) {
                    links.push(Link { from, to });
                }
            });
        }
        links
    }
}

/// The least window round each origin's cells, so that tracing them all does not cost a whole raster each.
fn windows_of_origins(nearest: &Field<i32>, origins: usize) -> Vec<Window> {
    let mut corners = vec![(Cell::repeat(u32::MAX), Cell::zeros()); origins];
    for (index, &origin) in nearest.values.iter().enumerate() {
        if let Ok(origin) = usize::try_from(origin) {
            let (first, end) = &mut corners[origin];
            let cell = nearest.cell(index);
            *first = first.inf(&cell);
            *end = end.sup(&cell.add_scalar(1));
        }
    }
    let window = |(first, end): (Cell, Cell)| Window {
        column: first.x as usize,
        row: first.y as usize,
        width: end.x.saturating_sub(first.x) as usize,
        height: end.y.saturating_sub(first.y) as usize,
    };
    corners.into_iter().map(window).collect()
}
