//! The tolerance: a leg on the ground keeps its limits of slope wherever it is moved within a distance.
//!
//! The places within that distance of a leg form a capsule. On one patch a grade is linear in the place, and the part of
//! the capsule there is convex. So the grade is worst where the capsule's outline meets the patch's, or at one point of
//! the round end. Those few points are tested, with no sampling.

use nalgebra::{Point2, Vector2};

use super::collision::{CHECKED_MARGIN_FRACTION, PLANNED_MARGIN_FRACTION, SQUARE, Strictness};
use super::constraints::{Constraints, with_slack};
use super::swept::Swept;
use crate::error::{Error, Result};
use crate::layers::{within_capsule, within_slab};
use crate::message::{Setting, message};
use crate::terrain::{Heading, Metric, Patch, TOUCH_CELLS};

/// Six decimals of a degree move a point by up to this. A plan leaves that much room beyond the tolerance...
const ROUNDING_M: f64 = 0.08;
/// ...but no more than this fraction of it.
const MOST_ROUNDING_FRACTION: f64 = 0.2;
/// The work of checking a leg grows with the cells that it may stray over.
const WIDEST_CELLS: f64 = 64.0;
/// The DEM's outermost cells reach this far past their centres.
const OUTER_HALF_CELL: f64 = 0.5;

/// The grades at one place that a vehicle may stray to, on its leg's heading. They are NaN where there is no data.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Strayed {
    /// The nearest fraction of the leg.
    pub t: f64,
    pub along: f64,
    pub across: f64,
}

impl Constraints {
    /// Refuses a tolerance that spans too many cells.
    pub fn allow_tolerance(&self) -> Result<()> {
        let cells = self
            .terrain
            .frame()
            .middle_metric()
            .span(self.tolerance_m)
            .max();
        if cells <= WIDEST_CELLS {
            return Ok(());
        }
        let problem = message!(
            "{} m is over {WIDEST_CELLS} of the DEM's cells. Give a smaller one, or give the vehicle's size as {}",
            self.tolerance_m,
            Setting::Footprint
        );
        Err(Error::setting(Setting::Tolerance, problem))
    }

    pub(super) fn rounding_m(&self) -> f64 {
        ROUNDING_M.min(MOST_ROUNDING_FRACTION * self.tolerance_m)
    }

    /// How far from a leg the ground is tested.
    pub fn stray_m(&self, strictness: Strictness) -> f64 {
        match strictness {
            Strictness::Planning => self.tolerance_m * PLANNED_MARGIN_FRACTION + self.rounding_m(),
            Strictness::Checking => self.tolerance_m * CHECKED_MARGIN_FRACTION,
        }
    }

    /// Whether a vehicle that strays from this place is still on the DEM's cells.
    pub fn stays_on_the_dem(&self, at: Point2<f64>, strictness: Strictness) -> bool {
        let frame = self.terrain.frame();
        let overhang = frame
            .metric(at)
            .span(self.stray_m(strictness))
            .add_scalar(-OUTER_HALF_CELL);
        (0..2).all(|axis| at[axis].min(frame.last()[axis] - at[axis]) >= overhang[axis])
    }

    /// Whether a leg keeps the limits of slope, on ground that is known, wherever it strays.
    #[inline]
    pub(super) fn holds_when_strayed(&self, leg: [Point2<f64>; 2]) -> bool {
        self.tolerance_m == 0.0 || self.holds_beside(leg)
    }

    #[inline(never)]
    fn holds_beside(&self, leg: [Point2<f64>; 2]) -> bool {
        let is_on_the_dem = |&end: &Point2<f64>| self.stays_on_the_dem(end, Strictness::Planning);
        leg.iter().all(is_on_the_dem)
            && self.ground_in_doubt(leg, Strictness::Planning, |strayed| {
                self.allows([strayed.along; 2], strayed.across)
            })
    }

    /// Whether the least and the greatest grade along a leg, and the greatest across it, keep the limits.
    #[inline(always)]
    fn allows(&self, [least, greatest]: [f64; 2], across: f64) -> bool {
        (greatest <= with_slack(self.climb_grade))
            & (-least <= with_slack(self.descent_grade))
            & self.tilt_allows([least, greatest], [across; 2])
    }

    /// Visits the worst places within the tolerance of a leg, until `visit` returns false. It passes over the patches
    /// that keep the limits all over.
    #[inline]
    pub fn ground_in_doubt(
        &self,
        leg: [Point2<f64>; 2],
        strictness: Strictness,
        mut visit: impl FnMut(Strayed) -> bool,
    ) -> bool {
        if (leg[1] - leg[0]).norm() <= TOUCH_CELLS {
            return true;
        }
        let frame = self.terrain.frame();
        let last_patch = frame.last().map(|cells| cells as i64 - 1);
        // In degrees, the tolerance is not the same number of cells all along a long leg.
        let parts = frame.steady_parts(leg);
        (0..parts).all(|part| {
            let leg_t = |of_part: f64| (f64::from(part) + of_part) / f64::from(parts);
            let ends = [0.0, 1.0].map(|end| leg[0] + (leg[1] - leg[0]) * leg_t(end));
            let metric = frame.metric(nalgebra::center(&ends[0], &ends[1]));
            let capsule = Capsule::new(ends, metric, self.stray_m(strictness));
            let swept = Swept::new(ends, metric, capsule.radius_m);
            let mut rows = swept.rows().filter(|row| (0..=last_patch.y).contains(row));
            rows.all(|row| {
                let run = swept.rough_run(row);
                (run.first.max(0)..=run.last.min(last_patch.x)).all(|column| {
                    let patch = self.terrain.patch(column, row);
                    let corner = Point2::new(column as f64, row as f64);
                    self.allows_all_of(&patch, &capsule.heading)
                        || capsule.worst_places(&patch, corner, |strayed| {
                            visit(Strayed {
                                t: leg_t(strayed.t),
                                ..strayed
                            })
                        })
                })
            })
        })
    }

    #[inline(always)]
    fn allows_all_of(&self, patch: &Patch, heading: &Heading) -> bool {
        let middle = patch.gradient(Vector2::repeat(0.5));
        let spread = |step: Vector2<f64>| patch.change_of_rise(step).abs().sum() / 2.0;
        let along = middle.dot(&heading.along);
        let along_spread = spread(heading.along);
        let across = middle.dot(&heading.across).abs() + spread(heading.across);
        self.allows([along - along_spread, along + along_spread], across)
    }
}

/// The places within `radius_m` of a leg.
struct Capsule {
    ends: [Point2<f64>; 2],
    metric: Metric,
    heading: Heading,
    /// A metre along the leg, in the metric's frame.
    ahead: Vector2<f64>,
    radius_m: f64,
}

impl Capsule {
    fn new(ends: [Point2<f64>; 2], metric: Metric, radius_m: f64) -> Self {
        let heading = metric.heading(ends[1] - ends[0]);
        Self {
            ends,
            metric,
            ahead: metric.metres(heading.along),
            heading,
            radius_m,
        }
    }

    /// The metres along the leg and to its side.
    #[inline]
    fn offset_m(&self, at: Point2<f64>) -> Vector2<f64> {
        let metres = self.metric.metres(at - self.ends[0]);
        Vector2::new(self.ahead.dot(&metres), self.ahead.perp(&metres))
    }

    /// Visits the places at which a grade on its part of a patch may be worst, until `visit` returns false.
    #[inline(never)]
    fn worst_places(
        &self,
        patch: &Patch,
        corner: Point2<f64>,
        mut visit: impl FnMut(Strayed) -> bool,
    ) -> bool {
        let Heading {
            run_m,
            along,
            across,
        } = self.heading;
        let mut visit = |within: Vector2<f64>| {
            let gradient = patch.gradient(within);
            visit(Strayed {
                t: (self.offset_m(corner + within).x / run_m).clamp(0.0, 1.0),
                along: gradient.dot(&along),
                across: gradient.dot(&across),
            })
        };
        let corners_m = SQUARE.map(|within| self.offset_m(corner + within));
        let is_abreast = corners_m.iter().all(|it| (0.0..=run_m).contains(&it.x));
        let sides_hold = (0..SQUARE.len()).all(|side| {
            let next = (side + 1) % SQUARE.len();
            let (from_m, travel_m) = (corners_m[side], corners_m[next] - corners_m[side]);
            let inside = if is_abreast {
                within_slab(
                    [0.0, 1.0],
                    from_m.y,
                    travel_m.y,
                    [-self.radius_m, self.radius_m],
                )
            } else {
                within_capsule(
                    travel_m,
                    [-from_m, Vector2::x() * run_m - from_m],
                    self.radius_m,
                )
            };
            inside
                .into_iter()
                .flatten()
                .all(|t| visit(SQUARE[side].lerp(&SQUARE[next], t)))
        });
        if is_abreast || !sides_hold {
            return sides_hold;
        }
        self.ends.iter().all(|end| {
            let centre = end - corner;
            let uphill = self
                .metric
                .cells(self.metric.uphill(patch.gradient(centre)));
            let rim = [along, -along, across, -across, uphill]
                .map(|step| centre + towards_more_rise(patch, &self.metric, step) * self.radius_m);
            rim.into_iter().filter(is_on_the_patch).all(&mut visit)
        })
    }
}

/// A metre, in cells, in the direction in which the rise along `step` grows fastest. It is nothing on a plane.
pub(super) fn towards_more_rise(
    patch: &Patch,
    metric: &Metric,
    step: Vector2<f64>,
) -> Vector2<f64> {
    let growth = metric.uphill(patch.change_of_rise(step));
    let length = growth.norm();
    // It is NaN on a patch with no data, whose middle is then tested.
    if length > 0.0 {
        metric.cells(growth / length)
    } else {
        Vector2::zeros()
    }
}

pub(super) fn is_on_the_patch(within: &Vector2<f64>) -> bool {
    within.min() >= 0.0 && within.max() <= 1.0
}
