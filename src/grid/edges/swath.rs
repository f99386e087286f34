//! The swath of a move: the ground within the vehicle's tolerance of it, relative to the cell that it starts from.
//!
//! A swath is cut into a convex piece for each patch. A grade is worst at a corner of such a piece, so the kernel tests
//! those corners just as it tests the entries and exits of a move with no tolerance.

use std::cell::RefCell;
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::sync::{Arc, OnceLock};

use nalgebra::{Point2, Vector2};

use super::neighbourhood::{Neighbourhood, SPAN};
use super::stencil::Stencils;
use crate::grid::moves::{Move, Moves, Part};
use crate::grid::tile::Siting;
use crate::layers::within_slab;
use crate::legs::{LegValidator, SQUARE, Strictness, Swept};
use crate::terrain::Metric;

/// Scales are rounded to steps of this fraction, so that tiles share their swaths whichever is built first.
const SCALE_STEP: f64 = 1e-3;
/// A wider swath would reach out of the neighbourhood.
const NARROW_CELLS: f64 = 0.99;
/// The sets that a thread keeps.
const MOST_SETS_KEPT: usize = 8;

thread_local! {
    static KEPT: RefCell<Vec<Arc<Swaths>>> = const { RefCell::new(Vec::new()) };
}

/// The swaths of all moves, for one tolerance and one scale.
pub(super) struct Swaths {
    metric: Metric,
    /// A little more than the exact check's, to cover the rounding of the scale.
    pub radius_m: f64,
    siting: Siting,
    /// By the move's index. Each is made on first use.
    corners: Vec<OnceLock<Vec<Part>>>,
    patches: OnceLock<Arc<Stencils>>,
}

impl Swaths {
    /// `None` for a vehicle with no tolerance.
    pub fn of(legs: &LegValidator, around: &Neighbourhood) -> Option<Arc<Self>> {
        if legs.tolerance_m == 0.0 {
            return None;
        }
        let frame = legs.terrain.frame();
        let exact = frame.metric(around.place(SPAN / 2, SPAN / 2));
        let rounded = |metres: f64| ((metres.ln() / SCALE_STEP).round() * SCALE_STEP).exp();
        let (column_m, row_m) = (rounded(exact.column_m), rounded(exact.row_m));
        let skew_m = (exact.skew_m / row_m / SCALE_STEP).round() * SCALE_STEP * row_m;
        let metric = Metric {
            column_m,
            skew_m,
            row_m,
        };
        let doubt = 2.0 * SCALE_STEP + frame.metric_field().change_per_cell * SPAN as f64;
        let radius_m = legs.stray_m(Strictness::Planning) * (1.0 + doubt);
        let key = (metric, radius_m, around.siting);
        Some(KEPT.with_borrow_mut(|kept| {
            if let Some(found) = kept
                .iter()
                .find(|it| (it.metric, it.radius_m, it.siting) == key)
            {
                return found.clone();
            }
            let made = Arc::new(Self {
                metric,
                radius_m,
                siting: around.siting,
                corners: Moves::Adaptive
                    .list()
                    .iter()
                    .map(|_| OnceLock::new())
                    .collect(),
                patches: OnceLock::new(),
            });
            kept.insert(0, made.clone());
            kept.truncate(MOST_SETS_KEPT);
            made
        }))
    }

    /// The most columns and rows that the tolerance spans.
    pub fn span(&self) -> Vector2<f64> {
        self.metric.span(self.radius_m)
    }

    /// Whether [`Self::corners`] may be used. They reach a little past the tolerance, at the ends of a move.
    pub fn is_narrow(&self) -> bool {
        self.span().max() * (4.0 - 2.0 * SQRT_2).sqrt() + self.siting.shift().x <= NARROW_CELLS
    }

    /// The corners of the pieces of a move's swath, two to a part.
    #[inline]
    pub fn corners(&self, grid_move: &Move) -> &[Part] {
        self.corners[grid_move.index].get_or_init(|| self.cut(grid_move.offset))
    }

    /// The whole patches that the swaths touch.
    pub fn patches(&self) -> Arc<Stencils> {
        let made = || {
            Arc::new(Stencils::new(
                self.metric,
                self.radius_m,
                self.siting.shift().into(),
            ))
        };
        self.patches.get_or_init(made).clone()
    }

    fn cut(&self, offset: Vector2<i32>) -> Vec<Part> {
        let start = Point2::from(self.siting.shift());
        let leg = [start, start + offset.cast()];
        let swath = Octagon::round(leg, self.metric, self.radius_m);
        let swept = Swept::new(leg, self.metric, SQRT_2 * self.radius_m);
        let mut parts = Vec::new();
        for run in swept.rows().map(|row| swept.rough_run(row)) {
            for column in run.first..=run.last {
                let patch = Vector2::new(column as i32, run.row as i32);
                let corners = swath.corners_on(patch.cast().into());
                parts.extend(corners.chunks(2).map(|pair| Part {
                    patch,
                    entry: pair[0].cast(),
                    exit: pair[pair.len() - 1].cast(),
                    fraction: 0.0,
                    stretches: Vec::new(),
                }));
            }
        }
        parts
    }
}

/// A leg's capsule with each round end made of three straight sides, which lie outside it.
struct Octagon {
    leg: [Point2<f64>; 2],
    metric: Metric,
    radius_m: f64,
    /// A metre along the leg and one across it, in the metric's frame.
    axes: [Vector2<f64>; 2],
}

impl Octagon {
    fn round(leg: [Point2<f64>; 2], metric: Metric, radius_m: f64) -> Self {
        let along = metric.metres(leg[1] - leg[0]).normalize();
        Self {
            leg,
            metric,
            radius_m,
            axes: [along, Vector2::new(-along.y, along.x)],
        }
    }

    /// The corners of its part of the patch with this top left corner, each from 0 to 1.
    fn corners_on(&self, patch: Point2<f64>) -> Vec<Vector2<f64>> {
        let [along, across] = self.axes;
        let near = SQRT_2 - 1.0;
        let mut corners = Vec::new();
        for (end, outwards) in [(self.leg[0], -along), (self.leg[1], along)] {
            for (ahead, aside) in [(near, 1.0), (1.0, near), (1.0, -near), (near, -1.0)] {
                corners.push(
                    end - patch
                        + self
                            .metric
                            .cells((outwards * ahead + across * aside) * self.radius_m),
                );
            }
        }
        corners.retain(|within| within.min() >= 0.0 && within.max() <= 1.0);
        for side in 0..SQUARE.len() {
            let (from, to) = (SQUARE[side], SQUARE[(side + 1) % SQUARE.len()]);
            for t in self
                .inside([patch + from, patch + to])
                .into_iter()
                .flatten()
            {
                let corner = from.lerp(&to, t);
                if !corners.contains(&corner) {
                    corners.push(corner);
                }
            }
        }
        corners
    }

    /// The fractions of a segment between which it is inside. Each two opposite sides bound a slab.
    fn inside(&self, segment: [Point2<f64>; 2]) -> Option<[f64; 2]> {
        let [along, across] = self.axes;
        let normals = [
            along,
            across,
            (along + across) * FRAC_1_SQRT_2,
            (along - across) * FRAC_1_SQRT_2,
        ];
        normals
            .into_iter()
            .try_fold([0.0, 1.0], |fractions, normal| {
                let out_m = |at: Point2<f64>| self.metric.metres(at - self.leg[0]).dot(&normal);
                let [from_m, to_m] = segment.map(out_m);
                let bounds_m = [-self.radius_m, out_m(self.leg[1]) + self.radius_m];
                within_slab(fractions, from_m, to_m - from_m, bounds_m)
            })
    }
}
