//! The limits of slope on the headings that a vehicle swings through as it turns on the spot.
//!
//! Both legs keep the limits wherever the vehicle may stand. A grade between their headings is worse than at both only
//! where the vehicle faces straight along the contour, straight up or straight down. So a pivot is safe unless it passes
//! one of those headings on ground that is steeper than the limit for it.

use nalgebra::{Point2, Point3, Vector2};

use super::collision::{SQUARE, Strictness};
use super::constraints::{Constraints, with_slack};
use super::tolerance::{is_on_the_patch, towards_more_rise};
use crate::layers::within_disc;
use crate::terrain::{Metric, TOUCH_CELLS};
use crate::vehicle::Limit;

/// A heading on which a limit is broken, by ground of this grade.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BarredHeading {
    pub limit: Limit,
    pub grade: f64,
    /// In cells.
    pub step: Vector2<f64>,
}

impl Constraints {
    /// Visits the headings that no pivot at this place may pass.
    pub fn barred_headings(
        &self,
        at: Point2<f64>,
        strictness: Strictness,
        mut visit: impl FnMut(BarredHeading),
    ) {
        let metric = self.terrain.frame().metric(at);
        self.steepest_ground(at, &metric, self.stray_m(strictness), |uphill| {
            let grade = uphill.norm();
            let contour = Vector2::new(uphill.y, -uphill.x);
            for (limit, most, way) in [
                (Limit::MaxSideSlope, self.side_grade, contour),
                (Limit::MaxSideSlope, self.side_grade, -contour),
                (Limit::MaxClimb, self.climb_grade, uphill),
                (Limit::MaxDescent, self.descent_grade, -uphill),
            ] {
                if grade > with_slack(most) {
                    visit(BarredHeading {
                        limit,
                        grade,
                        step: metric.cells(way),
                    });
                }
            }
        });
    }

    /// Visits the barred headings that the shorter way round from one step's heading to the other's passes.
    pub fn barred_between(
        &self,
        at: Point2<f64>,
        [arriving, leaving]: [Vector2<f64>; 2],
        strictness: Strictness,
        mut visit: impl FnMut(BarredHeading),
    ) {
        let steps = [arriving, leaving].map(|step| step.try_normalize(TOUCH_CELLS));
        let [Some(first), Some(last)] = steps else {
            return;
        };
        let sense = 1.0_f64.copysign(first.perp(&last));
        self.barred_headings(at, strictness, |barred| {
            let is_between =
                sense * first.perp(&barred.step) >= 0.0 && sense * barred.step.perp(&last) >= 0.0;
            if is_between && barred.step.dot(&(first + last)) >= -TOUCH_CELLS {
                visit(barred);
            }
        });
    }

    /// Whether a plan may turn here from the heading of one valid leg to that of another.
    #[inline]
    pub fn may_pivot(&self, at: Point2<f64>, steps: [Vector2<f64>; 2]) -> bool {
        let mut is_free = true;
        if self.checks_pivots {
            self.barred_between(at, steps, Strictness::Planning, |_| is_free = false);
        }
        is_free
    }

    /// Whether any pivot of a path is unsafe.
    pub fn has_unsafe_pivot(&self, path: &[Point3<f64>]) -> bool {
        let mut is_unsafe = false;
        for [before, at, after] in path.array_windows().filter(|_| self.checks_pivots) {
            let steps = [at.xy() - before.xy(), after.xy() - at.xy()];
            self.barred_between(at.xy(), steps, Strictness::Checking, |_| is_unsafe = true);
        }
        is_unsafe
    }

    /// Visits the way uphill at each place within a radius where the ground may be steeper than all round it. It passes
    /// over the patches that keep the limits on every heading.
    fn steepest_ground(
        &self,
        at: Point2<f64>,
        metric: &Metric,
        radius_m: f64,
        mut visit: impl FnMut(Vector2<f64>),
    ) {
        let reach = metric.span(radius_m);
        let last = self.terrain.frame().last();
        let near = |axis: usize| {
            (at[axis] - reach[axis]).max(0.0) as i64
                ..=(at[axis] + reach[axis]).min(last[axis] - 1.0) as i64
        };
        let gentle_squared = self.gentlest_grade().powi(2);
        for row in near(1) {
            for column in near(0) {
                let patch = self.terrain.patch(column, row);
                let uphill = |within: Vector2<f64>| metric.uphill(patch.gradient(within));
                if SQUARE
                    .iter()
                    .all(|&corner| uphill(corner).norm_squared() <= gentle_squared)
                {
                    continue;
                }
                let centre = at - Point2::new(column as f64, row as f64);
                let rim = centre
                    + towards_more_rise(&patch, metric, metric.cells(uphill(centre))) * radius_m;
                if is_on_the_patch(&rim) {
                    visit(uphill(rim));
                }
                if is_on_the_patch(&(centre - reach)) && is_on_the_patch(&(centre + reach)) {
                    continue;
                }
                for side in 0..SQUARE.len() {
                    let (from, to) = (SQUARE[side], SQUARE[(side + 1) % SQUARE.len()]);
                    let inside = within_disc(
                        metric.metres(to - from),
                        metric.metres(centre - from),
                        radius_m,
                    );
                    for t in inside.into_iter().flatten() {
                        visit(uphill(from.lerp(&to, t)));
                    }
                }
            }
        }
    }
}
