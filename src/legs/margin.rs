//! The ground within an aircraft's margin of a leg, which the clearance also holds over.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use nalgebra::{Point2, Vector2};

use super::collision::Strictness;
use super::raised::RaisedValidator;
use crate::layers::within_disc;
use crate::terrain::{Metric, Parabola, TOUCH_CELLS, crossings};

/// The margin's disc is taken as a polygon of this many sides, which is 2% too wide at its corners.
const SIDES: usize = 16;
/// For checking, the polygon lies just inside the disc.
const INNER_FRACTION: f64 = 0.999;
/// Curved ground is bounded by straight lines that lie within this of it.
const CURVE_SLACK_M: f64 = 0.01;
/// Within a narrower margin it is quicker to read every centre than to search for the highest.
pub(super) const WIDE_MARGIN_CELLS: f64 = 16.0;

/// The corners of that polygon on the unit circle.
static CORNERS: LazyLock<[Vector2<f64>; SIDES]> = LazyLock::new(|| {
    std::array::from_fn(|corner| {
        let angle = TAU * corner as f64 / SIDES as f64;
        Vector2::new(angle.cos(), angle.sin())
    })
});

/// The corners of the polygon round a place.
#[inline]
pub(super) fn polygon(at: Point2<f64>, metric: &Metric, radius_m: f64) -> [Point2<f64>; SIDES] {
    let [east, north] = [Vector2::x(), Vector2::y()].map(|axis| metric.cells(axis * radius_m));
    CORNERS.map(|corner| at + east * corner.x + north * corner.y)
}

impl RaisedValidator {
    /// Visits heights of the ground within an aircraft's margin of a leg, each with the fraction of
    /// the leg that must clear it, until `visit` returns false. A straight or arched profile that
    /// clears these clears all of that ground.
    ///
    /// Bilinear ground less a plane is highest on a region's border or at a cell centre. So the
    /// polygon at both ends, the tracks of its corners and the centres in between are enough.
    pub fn ground_beside(
        &self,
        leg: [Point2<f64>; 2],
        strictness: Strictness,
        mut visit: impl FnMut(f64, f64) -> bool,
    ) -> bool {
        if !self.has_margin() {
            return true;
        }
        let highest_m = leg.map(|end| self.highest_in_margin_m(end, strictness));
        let mut ends = [0.0, 1.0]
            .into_iter()
            .zip(highest_m)
            .filter(|(_, ground_m)| ground_m.is_finite());
        ends.all(|(t, ground_m)| visit(t, ground_m))
            && self.ground_between(leg, highest_m, strictness, visit)
    }

    /// The highest ground within an aircraft's margin of a place.
    pub fn highest_near_m(&self, at: Point2<f64>) -> f64 {
        let ground_m = self.terrain.ground_m(at);
        let near_m = self
            .has_margin()
            .then(|| self.highest_in_margin_m(at, Strictness::Planning));
        near_m
            .filter(|it| it.is_finite())
            .map_or(ground_m, |it| it.max(ground_m))
    }

    pub fn has_margin(&self) -> bool {
        self.margin_m > 0.0 && self.vehicle.flies()
    }

    pub(super) fn radius_m(&self, strictness: Strictness) -> f64 {
        match strictness {
            Strictness::Planning => self.margin_m / (PI / SIDES as f64).cos(),
            Strictness::Checking => self.margin_m * INNER_FRACTION,
        }
    }

    fn corners(&self, at: Point2<f64>, strictness: Strictness) -> [Point2<f64>; SIDES] {
        polygon(
            at,
            &self.terrain.frame().metric(at),
            self.radius_m(strictness),
        )
    }

    /// It is infinitely low if there is no data.
    pub fn highest_in_margin_m(&self, at: Point2<f64>, strictness: Strictness) -> f64 {
        let corners = self.corners(at, strictness);
        let mut highest_m = f64::MIN;
        for corner in 0..SIDES {
            self.ground_along(
                [corners[corner], corners[(corner + 1) % SIDES]],
                |_, ground| {
                    // Missing data is NaN, and fails the comparison.
                    if ground.entry.max(ground.exit) + ground.bulge.abs() > highest_m {
                        highest_m = highest_m.max(ground.highest().1);
                    }
                    true
                },
            );
        }
        self.visit_centres(
            [at; 2],
            self.radius_m(strictness),
            [highest_m; 2],
            |_, ground_m| {
                highest_m = highest_m.max(ground_m);
                true
            },
        );
        if highest_m > f64::MIN {
            highest_m
        } else {
            f64::NEG_INFINITY
        }
    }

    /// The ground beside a leg, without that at its ends. A planned profile is straight or arched and clears both ends, so
    /// it is not given what lies under the line between their highest grounds. That is nearly all there is.
    pub(super) fn ground_between(
        &self,
        leg: [Point2<f64>; 2],
        highest_m: [f64; 2],
        strictness: Strictness,
        mut visit: impl FnMut(f64, f64) -> bool,
    ) -> bool {
        let is_cleared =
            strictness == Strictness::Planning && (highest_m[0] + highest_m[1]).is_finite();
        let cleared_m = if is_cleared { highest_m } else { [f64::MIN; 2] };
        let cleared_at_m = |t: f64| cleared_m[0] + (cleared_m[1] - cleared_m[0]) * t;
        let mut visit = |t: f64, ground_m: f64| ground_m <= cleared_at_m(t) || visit(t, ground_m);
        let mut tracks = self
            .corners(leg[0], strictness)
            .into_iter()
            .zip(self.corners(leg[1], strictness));
        let is_clear = tracks.all(|(from, to)| {
            self.ground_along([from, to], |[entry_t, exit_t], ground| {
                let over_m =
                    (ground.entry - cleared_at_m(entry_t)).max(ground.exit - cleared_at_m(exit_t));
                let may_matter = over_m + ground.bulge.max(0.0) / 4.0 > 0.0;
                if !may_matter {
                    return true;
                }
                let mut goes_on = visit(entry_t, ground.entry) && visit(exit_t, ground.exit);
                ground.cover(CURVE_SLACK_M, |t, ground_m| {
                    goes_on = goes_on && visit(entry_t + (exit_t - entry_t) * t, ground_m)
                });
                goes_on
            })
        });
        is_clear && self.visit_centres(leg, self.radius_m(strictness), cleared_m, visit)
    }

    /// Visits the ground in each patch along a line, with its fractions of the line. Unlike a walk it measures nothing.
    #[inline]
    fn ground_along(
        &self,
        line: [Point2<f64>; 2],
        mut visit: impl FnMut([f64; 2], Parabola) -> bool,
    ) -> bool {
        crossings(line, self.terrain.frame().last(), TOUCH_CELLS, |crossing| {
            visit(
                crossing.t,
                self.terrain
                    .patch(crossing.column, crossing.row)
                    .along(crossing.within),
            )
        })
    }

    /// It may leave out what lies under a line between the heights that are `cleared_m` at the ends.
    fn visit_centres(
        &self,
        leg: [Point2<f64>; 2],
        radius_m: f64,
        cleared_m: [f64; 2],
        mut visit: impl FnMut(f64, f64) -> bool,
    ) -> bool {
        let frame = self.terrain.frame();
        let metric = frame.metric(nalgebra::center(&leg[0], &leg[1]));
        if metric.span(radius_m).max() > WIDE_MARGIN_CELLS {
            let both_ends = |[first_t, last_t]: [f64; 2], ground_m| {
                visit(first_t, ground_m) && visit(last_t, ground_m)
            };
            return self.hazards.peaks.visit(
                &self.terrain,
                leg,
                metric,
                radius_m,
                cleared_m,
                both_ends,
            );
        }
        let travel = metric.metres(leg[1] - leg[0]);
        cells_near(leg, metric.span(radius_m), frame.last(), |column, row| {
            let ground_m = f64::from(self.terrain.heights().get(column, row));
            if ground_m <= cleared_m[0].min(cleared_m[1]) {
                return true;
            }
            let centre = metric.metres(Point2::new(column as f64, row as f64) - leg[0]);
            match within_disc(travel, centre, radius_m) {
                Some([first_t, last_t]) if !ground_m.is_nan() => {
                    visit(first_t, ground_m) && visit(last_t, ground_m)
                }
                _ => true,
            }
        })
    }
}

/// Visits each cell of the raster whose centre is within `reach` columns and rows of some point of
/// the leg, from the leg's start onwards, until `visit` returns false.
#[inline]
fn cells_near(
    [from, to]: [Point2<f64>; 2],
    reach: Vector2<f64>,
    last: Vector2<f64>,
    mut visit: impl FnMut(i64, i64) -> bool,
) -> bool {
    let change = to - from;
    indices_near(from.y, to.y, reach.y, last.y).all(|row| {
        // The fractions of the leg between which it is within reach of this row.
        let mut fractions = [0.0, 1.0];
        if change.y != 0.0 {
            let t_at = |y: f64| ((y - from.y) / change.y).clamp(0.0, 1.0);
            let above = t_at(row as f64 - reach.y);
            let below = t_at(row as f64 + reach.y);
            fractions = [above.min(below), above.max(below)];
        }
        let [first_x, last_x] = fractions.map(|t| from.x + change.x * t);
        indices_near(first_x, last_x, reach.x, last.x).all(|column| visit(column, row))
    })
}

/// The whole numbers from 0 to `last` that are within `reach` of the way from `from` to `to`, in
/// the order of that way.
#[inline]
fn indices_near(from: f64, to: f64, reach: f64, last: f64) -> impl Iterator<Item = i64> {
    let low = (from.min(to) - reach).max(0.0);
    let high = (from.max(to) + reach).min(last);
    // Casts stand in for `ceil` and `floor`, which are slow without SSE 4.
    let least = low as i64 + i64::from((low as i64 as f64) < low);
    let greatest = if high < 0.0 { -1 } else { high as i64 };
    (least..=greatest).map(move |index| {
        if from <= to {
            index
        } else {
            least + greatest - index
        }
    })
}
