//! The ground within an aircraft's margin of a leg, which the clearance also holds over.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use nalgebra::{Point2, Vector2};

use super::collision::Strictness;
use super::raised::RaisedValidator;
use crate::layers::within_disc;
use crate::terrain::TOUCH_CELLS;

/// The margin's disc is taken as a polygon of this many sides, which is 2% too wide at its corners.
const SIDES: usize = 16;
/// For checking, the polygon lies just inside the disc.
const INNER_FRACTION: f64 = 0.999;
/// Curved ground is bounded by straight lines that lie within this of it.
const CURVE_SLACK_M: f64 = 0.01;
/// Within a narrower margin it is quicker to read every centre than to search for the highest.
const WIDE_MARGIN_CELLS: f64 = 6.0;

/// The corners of that polygon on the unit circle.
static CORNERS: LazyLock<[Vector2<f64>; SIDES]> = LazyLock::new(|| {
    std::array::from_fn(|corner| {
        let angle = TAU * corner as f64 / SIDES as f64;
        Vector2::new(angle.cos(), angle.sin())
    })
});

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
        if self.margin_m == 0.0 || !self.vehicle.flies() {
            return true;
        }
        let radius_m = match strictness {
            Strictness::Planning => self.margin_m / (PI / SIDES as f64).cos(),
            Strictness::Checking => self.margin_m * INNER_FRACTION,
        };
        self.visit_outline(leg, radius_m, &mut visit) && self.visit_centres(leg, radius_m, visit)
    }

    /// The highest ground within an aircraft's margin of a place.
    pub fn highest_near_m(&self, at: Point2<f64>) -> f64 {
        let mut highest_m = self.terrain.ground_m(at);
        self.ground_beside([at, at], Strictness::Planning, |_, ground_m| {
            highest_m = highest_m.max(ground_m);
            true
        });
        highest_m
    }

    fn visit_outline(
        &self,
        leg: [Point2<f64>; 2],
        radius_m: f64,
        visit: &mut impl FnMut(f64, f64) -> bool,
    ) -> bool {
        let [first, last] = leg.map(|end| {
            let metric = self.terrain.frame().metric(end);
            CORNERS.map(|corner| end + metric.cells(corner * radius_m))
        });
        (0..SIDES).all(|corner| {
            let next = (corner + 1) % SIDES;
            self.visit_line([first[corner], last[corner]], [0.0, 1.0], visit)
                && self.visit_line([first[corner], first[next]], [0.0; 2], visit)
                && self.visit_line([last[corner], last[next]], [1.0; 2], visit)
        })
    }

    /// Visits the ground along a line whose ends belong to these fractions of the leg.
    fn visit_line(
        &self,
        line: [Point2<f64>; 2],
        [first_t, last_t]: [f64; 2],
        visit: &mut impl FnMut(f64, f64) -> bool,
    ) -> bool {
        self.terrain.walk(line, TOUCH_CELLS, |piece| {
            if piece.patch.is_void() {
                return true;
            }
            let ground = piece.ground();
            let leg_t = |t| first_t + (last_t - first_t) * piece.t(t);
            let mut goes_on = visit(leg_t(0.0), ground.entry) && visit(leg_t(1.0), ground.exit);
            ground.cover(CURVE_SLACK_M, |t, ground_m| {
                goes_on = goes_on && visit(leg_t(t), ground_m);
            });
            goes_on
        })
    }

    fn visit_centres(
        &self,
        leg: [Point2<f64>; 2],
        radius_m: f64,
        mut visit: impl FnMut(f64, f64) -> bool,
    ) -> bool {
        let frame = self.terrain.frame();
        let metric = frame.metric(nalgebra::center(&leg[0], &leg[1]));
        if metric.span(radius_m).max() > WIDE_MARGIN_CELLS {
            let both_ends = |[first_t, last_t]: [f64; 2], ground_m| {
                visit(first_t, ground_m) && visit(last_t, ground_m)
            };
            return self
                .hazards
                .peaks
                .visit(&self.terrain, leg, metric, radius_m, both_ends);
        }
        let travel = metric.metres(leg[1] - leg[0]);
        cells_near(leg, metric.span(radius_m), frame.last(), |column, row| {
            let ground_m = f64::from(self.terrain.heights().get(column, row));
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
