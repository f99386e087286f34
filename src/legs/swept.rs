//! The squares of the grid that lie within a distance of a leg, a row at a time.
//!
//! What a leg and its margin sweep is convex, so in each row those squares are one run. A margin then costs a run
//! for each row, and not a test for each square.

use nalgebra::{Point2, Vector2};

use crate::layers::within_capsule;
use crate::terrain::Metric;

/// A line is drawn this far inside the swept area's top and bottom, so that rounding cannot make it miss.
const INSIDE_CELLS: f64 = 1e-9;
/// A zone's side marks the squares within this of it, so that rounding cannot lose one.
const SIDE_WIDTH_CELLS: f64 = 1e-6;

/// Squares side by side, from `first` to `last` inclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Run {
    pub row: i64,
    pub first: i64,
    pub last: i64,
}

/// The area within `room_m` of a leg, on a grid whose square `(x, y)` reaches from `x` to `x + 1` and `y` to `y + 1`.
pub(crate) struct Swept {
    leg: [Point2<f64>; 2],
    metric: Metric,
    room_m: f64,
    low: Point2<f64>,
    high: Point2<f64>,
}

impl Swept {
    #[inline]
    pub fn new(leg: [Point2<f64>; 2], metric: Metric, room_m: f64) -> Self {
        let reach = metric.span(room_m);
        Self {
            leg,
            metric,
            room_m,
            low: leg[0].inf(&leg[1]) - reach,
            high: leg[0].sup(&leg[1]) + reach,
        }
    }

    /// Its rows, in the order that the leg comes to them.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = i64> + use<> {
        let top = floor(self.low.y);
        let bottom = floor(self.high.y);
        let runs_down = self.leg[0].y <= self.leg[1].y;
        (top..=bottom).map(move |row| if runs_down { row } else { top + bottom - row })
    }

    /// A run that holds all of a row's squares, and perhaps more. It is much quicker than [`Self::run`].
    #[inline]
    pub fn rough_run(&self, row: i64) -> Run {
        let [from, to] = self.leg;
        let reach = from.sup(&to) - self.high;
        let mut columns = [from.x, to.x];
        if from.y != to.y {
            let column_at = |y: f64| {
                from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0)
            };
            columns = [
                column_at(row as f64 + reach.y),
                column_at((row + 1) as f64 - reach.y),
            ];
        }
        Run {
            row,
            first: floor(columns[0].min(columns[1]) + reach.x),
            last: floor(columns[0].max(columns[1]) - reach.x),
        }
    }

    /// The squares of a row that it touches.
    pub fn run(&self, row: i64) -> Option<Run> {
        let top = (row as f64).max(self.low.y + INSIDE_CELLS);
        let bottom = ((row + 1) as f64).min(self.high.y - INSIDE_CELLS);
        if top > bottom {
            return None;
        }
        // Each flank is convex, so within the row it is farthest out where it is nearest to its own farthest point.
        let [left_end, right_end] = if self.leg[0].x <= self.leg[1].x {
            self.leg
        } else {
            [self.leg[1], self.leg[0]]
        };
        let outwards_m =
            Vector2::new(1.0, -self.metric.skew_m / self.metric.row_m).normalize() * self.room_m;
        let outwards = self.metric.cells(outwards_m);
        let [first, _] = self.columns_at((left_end.y - outwards.y).clamp(top, bottom))?;
        let [_, last] = self.columns_at((right_end.y + outwards.y).clamp(top, bottom))?;
        Some(Run {
            row,
            first: floor(first),
            last: floor(last),
        })
    }

    /// Where a line along the rows enters and leaves it.
    fn columns_at(&self, y: f64) -> Option<[f64; 2]> {
        let start = Point2::new(self.low.x - 1.0, y);
        let width = self.high.x + 1.0 - start.x;
        let travel = self.metric.metres(Vector2::new(width, 0.0));
        let ends = self.leg.map(|end| self.metric.metres(end - start));
        let fractions = within_capsule(travel, ends, self.room_m)?;
        Some(fractions.map(|t| start.x + width * t))
    }
}

/// The squares that a zone's side passes through, and perhaps a few more.
pub(crate) fn runs_along(side: [Point2<f64>; 2], metric: Metric) -> impl Iterator<Item = Run> {
    let swept = Swept::new(side, metric, SIDE_WIDTH_CELLS * metric.cell_m());
    swept.rows().map(move |row| swept.rough_run(row))
}

/// A cast stands in for `f64::floor`, which is slow without SSE 4.
#[inline]
fn floor(value: f64) -> i64 {
    value as i64 - i64::from((value as i64 as f64) > value)
}
