//! Zeros that stand for no data without being marked so, as merging or warping tiles leaves them.
//!
//! The sea is at exactly 0 too. They are told apart by their edge: a hole cuts through ground of any height.

use std::path::Path;
use std::sync::Arc;

use nalgebra::{Point2, Point3, Vector2};

use super::{TOUCH_CELLS, Terrain, UnmarkedZeros};
use crate::error::{Error, Result};
use crate::message::{Setting, message};

/// On the steep coasts of São Tomé, SRTM has single steps of up to 268 m, and cliffs as measured here of up to 71 m.
const HIGHEST_SEA_CLIFF_M: f32 = 300.0;
/// A coast may drop by this much within a cell, but two such coasts hardly ever face each other.
const HIGHEST_STRAIT_CLIFF_M: f32 = 50.0;
/// A cliff is measured along this many cells of the edge either way, so that one steep headland is none.
const EDGE_CELLS: i64 = 8;
/// How far the edges are looked for from a path that lies wholly on zeros.
const FARTHEST_EDGE_CELLS: i64 = 512;

/// Where a path passes between zeros and other ground.
#[derive(Clone, Copy)]
struct Edge {
    cell: [i64; 2],
    cliff_m: f32,
}

impl UnmarkedZeros {
    pub fn new(file: &Path, stored: &Terrain, zero_m: f32) -> Self {
        Self {
            file: file.to_owned(),
            stored: stored.clone(),
            zero_m,
        }
    }

    /// See [`Terrain::reopened`]. If `before` shared these heights, then `after` does.
    pub(super) fn reopened(&self, before: &Terrain, after: &Terrain) -> Self {
        let mut stored = self.stored.reopened();
        if Arc::ptr_eq(&self.stored.heights, &before.heights) {
            stored.heights = after.heights.clone();
        }
        Self::new(&self.file, &stored, self.zero_m)
    }

    /// The edge of a hole that the path, in cells, passes over.
    fn hole_under(&self, path: &[Point2<f64>]) -> Option<Edge> {
        let patches = self.patches_under(path);
        let has_zero = |&[column, row]: &[i64; 2]| {
            let corners = self.stored.heights.corners(column, row);
            corners.contains(&self.zero_m)
        };
        let runs: Vec<_> = patches
            .chunk_by(|one, next| has_zero(one) == has_zero(next))
            .collect();
        let mut zero_runs = runs.iter().enumerate().filter(|(_, run)| has_zero(&run[0]));
        zero_runs.find_map(|(index, run)| {
            let down = (index > 0).then(|| self.edge_at(run[0]));
            let up = (index + 1 < runs.len()).then(|| self.edge_at(run[run.len() - 1]));
            let both = down.zip(up).map(<[Edge; 2]>::from);
            let mut edges = down.into_iter().chain(up);
            edges
                .find(|edge| self.is_over(edge, HIGHEST_SEA_CLIFF_M))
                .or_else(|| self.if_both_over(both?, HIGHEST_STRAIT_CLIFF_M))
                .or_else(|| (runs.len() == 1).then(|| self.hole_round(run[0]))?)
        })
    }

    fn patches_under(&self, path: &[Point2<f64>]) -> Vec<[i64; 2]> {
        let mut patches = Vec::new();
        for &leg in path.array_windows() {
            self.stored.walk(leg, TOUCH_CELLS, |piece| {
                if !piece.crossing.is_twin {
                    patches.push([piece.crossing.column, piece.crossing.row]);
                }
                true
            });
        }
        patches.dedup();
        patches
    }

    /// The edge of a hole that has cliffs on opposite sides of this cell.
    fn hole_round(&self, [column, row]: [i64; 2]) -> Option<Edge> {
        let edge_towards = |[right, down]: [i64; 2]| {
            let mut cells = (0..FARTHEST_EDGE_CELLS).map(|i| [column + i * right, row + i * down]);
            let cell = cells.find(|&[x, y]| self.stored.heights.get(x, y) != self.zero_m)?;
            let is_ground = !self.stored.heights.get(cell[0], cell[1]).is_nan();
            let edge = (is_ground && cell != [column, row]).then(|| self.edge_at(cell));
            edge.filter(|edge| self.is_over(edge, HIGHEST_SEA_CLIFF_M))
        };
        let between = |[right, down]: [i64; 2]| {
            edge_towards([right, down]).and_then(|_| edge_towards([-right, -down]))
        };
        between([1, 0]).or_else(|| between([0, 1]))
    }

    /// The cliff is the median step from a zero to its neighbour, of those round the cell.
    fn edge_at(&self, cell: [i64; 2]) -> Edge {
        let rise_m = |column, row| self.stored.heights.get(column, row) - self.zero_m;
        let mut steps_m = Vec::new();
        for row in cell[1] - EDGE_CELLS..=cell[1] + EDGE_CELLS {
            for column in cell[0] - EDGE_CELLS..=cell[0] + EDGE_CELLS {
                if rise_m(column, row) == 0.0 {
                    let beside = [(-1, 0), (1, 0), (0, -1), (0, 1)];
                    let rises_m = beside.map(|(right, down)| rise_m(column + right, row + down));
                    steps_m.extend(rises_m.into_iter().filter(|rise_m| rise_m.abs() > 0.0));
                }
            }
        }
        steps_m.sort_by(f32::total_cmp);
        let cliff_m = steps_m.get(steps_m.len() / 2).copied().unwrap_or(0.0);
        Edge { cell, cliff_m }
    }

    /// A large cell spans a whole hillside, so a cliff is also steeper than 45 degrees.
    fn is_over(&self, edge: &Edge, height_m: f32) -> bool {
        let cell_m = Vector2::from(self.stored.frame.cell_m()).min();
        edge.cliff_m > height_m.max(cell_m as f32)
    }

    fn if_both_over(&self, edges: [Edge; 2], height_m: f32) -> Option<Edge> {
        let are_over = edges.iter().all(|edge| self.is_over(edge, height_m));
        are_over.then_some(edges[0])
    }
}

impl Terrain {
    pub(crate) fn wary_of(self, zeros: UnmarkedZeros) -> Self {
        Self {
            zeros: Some(Arc::new(zeros)),
            ..self
        }
    }

    /// Refuses a path, in the DEM's coordinates, over zeros that look like a hole in the DEM.
    pub(crate) fn refuse_unmarked_zeros(&self, path: &[Point3<f64>]) -> Result<()> {
        let Some(zeros) = &self.zeros else {
            return Ok(());
        };
        let frame = &zeros.stored.frame;
        let in_cells = |&point| frame.clamp(frame.point_to_grid(point).xy());
        let hole = zeros.hole_under(&path.iter().map(in_cells).collect::<Vec<_>>());
        zeros.stored.heights.health()?;
        let Some(Edge { cell, cliff_m }) = hole else {
            return Ok(());
        };
        let [column, row] = cell;
        let problem = message!(
            "the route passes over cells of exactly 0, and the ground falls to them by a cliff of {cliff_m:.0} m \
             near cell:{column},{row}. They look like missing data and not like the sea. \
             Give {} if they are missing data, or {} if they are real ground",
            Setting::Nodata.at(0),
            Setting::Nodata.at("none")
        );
        Err(Error::ambiguous(&zeros.file, Setting::Nodata, problem))
    }
}
