//! The admissible heuristic of both grid searches: a lower bound on the cost-to-go from a cell to the nearest goal.
//!
//! It is the cost of the rise to the goal, over the longest of three runs that a path must have:
//!
//! - the straight line;
//! - the run that the rise needs at the vehicle's steepest grade;
//! - with few moves, the shortest way on open ground by those moves. With 4 that is the Manhattan distance, and with 8
//!   the octile distance.
//!
//! [`Landmarks`], where there are any, raise it further.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use nalgebra::{Matrix2, Point2, Point3, Vector2};

use super::edges::Edges;
use super::landmarks::{LandmarkBound, Landmarks};
use super::moves::Moves;
use super::tile::{Cell, LANES, SIDE, Siting, Tile, first_tile_of};
use crate::legs::LegValidator;
use crate::terrain::{Metric, Raster};

/// Keeps rounding, in estimates and in edges, from lifting an estimate over the truth.
const SAFETY: f32 = 1.0 - 2e-6;

/// The estimates for one query. They are worked out a tile at a time.
pub(crate) struct Heuristic {
    legs: LegValidator,
    siting: Siting,
    /// Columns and rows from the first node, and metres.
    goals: Vec<Point3<f64>>,
    /// The run of an offset by the graph's moves is the greatest of its products with these. See [`facets`].
    facets: Vec<Vector2<f32>>,
    /// What the last leg, which may take any heading, can save on that run.
    last_leg_saving_m: f32,
    landmarks: Option<(Arc<Landmarks>, Vec<LandmarkBound>)>,
    /// With roads, all that is known: no metre of run costs less than this.
    by_road_per_m: Option<f32>,
}

/// The figures of the terrain and the vehicle that an estimate needs, in single precision.
struct Figures {
    column_m: f32,
    skew_m: f32,
    row_m: f32,
    /// The least run that gains a metre.
    run_per_rise: f32,
    /// The least run that loses one.
    run_per_fall: f32,
}

impl Figures {
    #[inline(always)]
    fn of(legs: &LegValidator) -> Self {
        let metric = legs.terrain.frame().metric_field().least;
        let [run_per_rise, run_per_fall] = legs.least_runs_per_rise();
        Self {
            column_m: metric.column_m as f32,
            skew_m: metric.skew_m as f32,
            row_m: metric.row_m as f32,
            run_per_rise: run_per_rise as f32,
            run_per_fall: run_per_fall as f32,
        }
    }
}

impl Heuristic {
    pub fn new(edges: &Edges, mut goals: Vec<Point3<f64>>) -> Self {
        for goal in &mut goals {
            *goal -= edges.siting.shift().push(0.0);
        }
        let metric = edges.legs.terrain.frame().metric_field().least;
        let is_off_centre = |goal: &Point3<f64>| goal.xy() != goal.xy().map(f64::round);
        let last_leg_cells = if goals.iter().any(is_off_centre) {
            f64::from(edges.moves.reach())
        } else {
            0.0
        };
        let across_and_down_m = metric.column_m + metric.skew_m.abs() + metric.row_m;
        Self {
            legs: edges.legs.clone(),
            siting: edges.siting,
            by_road_per_m: None,
            goals,
            facets: facets(edges.moves, metric),
            last_leg_saving_m: (last_leg_cells * across_and_down_m) as f32,
            landmarks: None,
        }
    }

    /// The estimates where roads may be used, on which a metre costs at least `per_m`.
    pub fn by_road(self, per_m: f64) -> Self {
        Self {
            by_road_per_m: Some(per_m as f32),
            facets: Vec::new(),
            ..self
        }
    }

    /// The estimate at a place on a road.
    pub fn on_road(&self, at: Point2<f64>) -> f32 {
        let metric = self.legs.terrain.frame().metric_field().least;
        let runs_m = self
            .goals
            .iter()
            .map(|goal| metric.length_m(goal.xy() - at + self.siting.shift()));
        runs_m.fold(f64::INFINITY, f64::min) as f32 * self.by_road_per_m.unwrap_or(0.0) * SAFETY
    }

    /// Sharpens it for a search from about `start` that leaves the graph by any of `exits`, each with its last cost.
    pub fn with_landmarks(
        self,
        landmarks: &Arc<Landmarks>,
        start: Cell,
        exits: &[(Cell, f32)],
    ) -> Self {
        Self {
            landmarks: Some((landmarks.clone(), landmarks.bounds(start, exits))),
            ..self
        }
    }

    /// Whether it is so near the truth that the keys of a search crowd together.
    pub fn is_sharp(&self) -> bool {
        self.landmarks.is_some()
    }

    /// Writes the estimates of a tile's cells, row by row.
    pub fn fill(&self, tile: Tile, estimates: &mut [f32]) {
        let tile = first_tile_of(tile);
        dispatch!(Level::new(), simd => self.fill_rows(simd, tile, estimates));
        if let Some((landmarks, bounds)) = &self.landmarks {
            dispatch!(Level::new(), _simd => landmarks.raise(bounds, tile, estimates));
        }
    }

    #[inline(always)]
    fn fill_rows<S: Simd>(&self, simd: S, tile: Tile, estimates: &mut [f32]) {
        let legs = &self.legs;
        let figures = Figures::of(legs);
        let corner: Vector2<f64> = tile.cast() * SIDE as f64;
        let scale = (legs.least_factor * legs.least_slowness()) as f32 * SAFETY;
        let lanes = f32x8::from_fn(simd, |lane| lane as f32);
        // A ground track is level: its heights, and its goals', stay at 0.
        let rises = legs.raised().is_none() && self.by_road_per_m.is_none();
        let ground = legs.terrain.heights();
        let mut ground_m = [[0.0; SIDE]; SIDE];
        match self.siting {
            _ if !rises => {}
            Siting::Centres => {
                ground.copy_square(corner.x as usize, corner.y as usize, &mut ground_m)
            }
            Siting::Middles => {
                copy_middles(ground, corner.map(|cells| cells as i64), &mut ground_m)
            }
        }

        estimates.fill(f32::MAX);
        for (row, estimates) in estimates.chunks_exact_mut(SIDE).enumerate() {
            let heights_m = &ground_m[row];
            for goal in &self.goals {
                let first_column = (corner.x - goal.x) as f32;
                let rows = (corner.y + row as f64 - goal.y) as f32;
                let goal_m = f32x8::splat(simd, if rises { goal.z as f32 } else { 0.0 });
                for (vector, estimates) in estimates.chunks_exact_mut(LANES).enumerate() {
                    let x = vector * LANES;
                    let columns = lanes + (first_column + x as f32);
                    let rise_m = goal_m - f32x8::from_slice(simd, &heights_m[x..x + LANES]);
                    let run_m = self.least_run_m(&figures, columns, rows, rise_m);
                    let rise_m = rise_m * legs.sense() as f32;
                    let least = match self.by_road_per_m {
                        Some(per_m) => run_m * (per_m * SAFETY),
                        None => legs.model.least_of_eight(run_m, rise_m) * scale,
                    };
                    // A cell with no height gives NaN, which the precise minimum passes over.
                    let nearest = least.min_precise(f32x8::from_slice(simd, estimates));
                    nearest.store_slice(estimates);
                }
            }
        }
    }

    /// The least run to a goal from eight cells that lie `columns` and `rows` from it, and `rise_m` below it.
    #[inline(always)]
    fn least_run_m<S: Simd>(
        &self,
        figures: &Figures,
        columns: f32x8<S>,
        rows: f32,
        rise_m: f32x8<S>,
    ) -> f32x8<S> {
        let mut run_m = (rise_m * figures.run_per_rise).max(rise_m * -figures.run_per_fall);
        // Facets with nothing taken off are never under the straight line, so the root can be saved.
        if self.facets.is_empty() || self.last_leg_saving_m > 0.0 {
            let across_m = columns * figures.column_m + figures.skew_m * rows;
            let down_squared = figures.row_m * rows * figures.row_m * rows;
            run_m = run_m.max((across_m * across_m + down_squared).sqrt());
        }
        for facet in &self.facets {
            let by_moves_m = (columns * facet.x + facet.y * rows).abs();
            run_m = run_m.max(by_moves_m - self.last_leg_saving_m);
        }
        run_m
    }
}

/// The heights in the middles of a tile's patches.
#[inline(always)]
fn copy_middles(ground: &Raster, corner: Vector2<i64>, heights_m: &mut [[f32; SIDE]; SIDE]) {
    let mut rows = [[0.0; SIDE + 1]; SIDE + 1];
    for (row, line) in (corner.y..).zip(&mut rows) {
        ground.copy_row(corner.x, row, line);
    }
    for (line, [upper, lower]) in heights_m.iter_mut().zip(rows.array_windows()) {
        for (x, height_m) in line.iter_mut().enumerate() {
            *height_m = (upper[x] + upper[x + 1] + lower[x] + lower[x + 1]) / 4.0;
        }
    }
}

/// Between two moves that are neighbours in heading, the shortest way mixes just those two, so its run is a linear
/// function of the offset. This gives those functions for half of the compass; the other half's are their negatives.
///
/// With more than 16 moves it gives none: the straight line is then nearly as long, and quicker to work out.
fn facets(moves: Moves, metric: Metric) -> Vec<Vector2<f32>> {
    if !matches!(moves, Moves::Four | Moves::Eight | Moves::Sixteen) {
        return Vec::new();
    }
    let heading = |offset: &Vector2<f64>| offset.y.atan2(offset.x);
    let mut offsets: Vec<Vector2<f64>> = moves
        .list()
        .iter()
        .map(|grid_move| grid_move.offset.cast())
        .collect();
    offsets.sort_by(|a, b| heading(a).total_cmp(&heading(b)));

    let facet = |pair: &[Vector2<f64>]| {
        let lengths_m = Vector2::new(metric.length_m(pair[0]), metric.length_m(pair[1]));
        let inverse = Matrix2::from_columns(pair).transpose().try_inverse()?;
        Some((inverse * lengths_m).cast())
    };
    let half_of_the_pairs = offsets.windows(2).take(offsets.len() / 2);
    half_of_the_pairs.filter_map(facet).collect()
}
