//! The heuristic: a cost that no path from a cell to the nearest goal can be under.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use nalgebra::{Matrix2, Point3, Vector2};

use super::edges::{Cell, Edges, SIDE};
use super::landmarks::{Bound, Landmarks};
use super::moves::Moves;
use crate::vehicle::Rules;

/// Keeps rounding, in estimates and in edges, from lifting an estimate over the truth.
const SAFETY: f32 = 1.0 - 2e-6;

pub(crate) struct Estimate {
    rules: Arc<Rules>,
    goals: Vec<Point3<f64>>,
    /// With few moves, the run of a step in cells is the greatest of its products with these.
    facets: Vec<Vector2<f32>>,
    /// What the last leg, which may take any heading, can save on that run.
    last_leg_saving_m: f32,
    landmarks: Option<(Arc<Landmarks>, Vec<Bound>)>,
}

impl Estimate {
    pub fn new(edges: &Edges, goals: Vec<Point3<f64>>) -> Self {
        let metric = edges.rules.terrain.frame().metric_field().least;
        let mut facets = Vec::new();
        if matches!(edges.moves, Moves::Four | Moves::Eight | Moves::Sixteen) {
            let mut steps: Vec<Vector2<f64>> = edges
                .moves
                .list()
                .iter()
                .map(|step| step.step.cast())
                .collect();
            steps.sort_by(|a, b| a.y.atan2(a.x).total_cmp(&b.y.atan2(b.x)));
            facets.extend(steps.windows(2).take(steps.len() / 2).filter_map(|pair| {
                let lengths_m = Vector2::new(metric.length_m(pair[0]), metric.length_m(pair[1]));
                Some((Matrix2::from_columns(pair).transpose().try_inverse()? * lengths_m).cast())
            }));
        }
        let off_centre = goals
            .iter()
            .any(|goal| goal.xy() != goal.xy().map(f64::round));
        let saving_cells = if off_centre {
            f64::from(edges.moves.reach())
        } else {
            0.0
        };
        let last_leg_saving_m =
            (saving_cells * (metric.column_m + metric.skew_m.abs() + metric.row_m)) as f32;
        Self {
            rules: edges.rules.clone(),
            goals,
            facets,
            last_leg_saving_m,
            landmarks: None,
        }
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

    pub fn is_sharp(&self) -> bool {
        self.landmarks.is_some()
    }

    /// The estimates of a tile's cells.
    pub fn fill(&self, tile: Vector2<u32>, estimates: &mut [f32]) {
        dispatch!(Level::new(), simd => self.fill_rows(simd, tile.cast() * SIDE as f64, estimates));
        if let Some((landmarks, bounds)) = &self.landmarks {
            dispatch!(Level::new(), simd => landmarks.raise(simd, bounds, tile, estimates));
        }
    }

    #[inline(always)]
    fn fill_rows<S: Simd>(&self, simd: S, corner: Vector2<f64>, estimates: &mut [f32]) {
        let rules = &*self.rules;
        let metric = rules.terrain.frame().metric_field().least;
        let [column_m, skew_m, row_m] =
            [metric.column_m, metric.skew_m, metric.row_m].map(|length_m| length_m as f32);
        let [run_up, run_down] = rules.least_runs_per_rise().map(|run| run as f32);
        let (scale, lanes) = (
            rules.least_factor as f32 * SAFETY,
            f32x8::from_fn(simd, |lane| lane as f32),
        );
        let mut heights_m = [0.0; SIDE];
        estimates.fill(f32::MAX);
        for (row, estimates) in estimates.chunks_exact_mut(SIDE).enumerate() {
            if !rules.own_heights {
                rules.terrain.heights().copy_row(
                    corner.x as i64,
                    corner.y as i64 + row as i64,
                    &mut heights_m,
                );
            }
            for goal in &self.goals {
                let (first, down) = (
                    (corner.x - goal.x) as f32,
                    (corner.y + row as f64 - goal.y) as f32,
                );
                let goal_m = f32x8::splat(
                    simd,
                    if rules.own_heights {
                        0.0
                    } else {
                        goal.z as f32
                    },
                );
                for (x, estimates) in (0..).step_by(8).zip(estimates.chunks_exact_mut(8)) {
                    let columns = lanes + (first + x as f32);
                    let rise_m = goal_m - f32x8::from_slice(simd, &heights_m[x..x + 8]);
                    let mut run_m = (rise_m * run_up).max(rise_m * -run_down);
                    if self.facets.is_empty() || self.last_leg_saving_m > 0.0 {
                        let across_m = columns * column_m + skew_m * down;
                        run_m =
                            run_m.max((across_m * across_m + row_m * down * row_m * down).sqrt());
                    }
                    for facet in &self.facets {
                        run_m = run_m.max(
                            (columns * facet.x + facet.y * down).abs() - self.last_leg_saving_m,
                        );
                    }
                    // A cell with no height gives NaN, which the precise minimum passes over.
                    let least = rules
                        .model
                        .least_of_eight(run_m, rise_m * rules.sense() as f32)
                        * scale;
                    least
                        .min_precise(f32x8::from_slice(simd, estimates))
                        .store_slice(estimates);
                }
            }
        }
    }
}
