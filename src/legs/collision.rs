//! Collision checking: whether a leg keeps its margin from blocked cells, zones and ground that is too steep.

use nalgebra::{Point2, Point3, Vector2};

use super::band::HEIGHT_SLACK_M;
use super::constraints::Constraints;
use super::hazards::Hazard;
use super::swept::Swept;
use crate::layers::{ZoneSpan, within_capsule};
use crate::vehicle::Limit;

/// The gap that the planner leaves beside an obstacle, so that a route still misses it when it is
/// rounded in a file.
const GAP_CELLS: f64 = 1e-3;
/// The planner keeps this many margins away, since the map's scale changes along a leg.
pub(super) const PLANNED_MARGIN_FRACTION: f64 = 1.001;
/// A check asks for this fraction of the margin...
pub(super) const CHECKED_MARGIN_FRACTION: f64 = 0.995;
/// ...and with no margin for this much, so that a touch counts.
const TOUCH_GAP_CELLS: f64 = 1e-9;
/// How far into a zone's floor or top a checked route may be rounded.
const CHECKED_HEIGHT_SLACK_M: f64 = 0.05;
/// Ground at the greatest slope may be computed this much over it, as a fraction and as a grade.
const STEEP_SLACK: f64 = 1e-4;
/// The corners of a cell's square or of a patch, in order round it.
pub(crate) const SQUARE: [Vector2<f64>; 4] = [
    Vector2::new(0.0, 0.0),
    Vector2::new(1.0, 0.0),
    Vector2::new(1.0, 1.0),
    Vector2::new(0.0, 1.0),
];
/// Squares are looked for this fraction further out than the room, and then tested exactly.
const LOOKED_FRACTION: f64 = 1.000_001;

/// Which way rounding errs when a leg is very near the margin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    /// For planning: a little more room than the margin.
    Planning,
    /// For checking: only what is surely within the margin.
    Checking,
}

impl Constraints {
    /// The fraction of the leg at which it meets a blocked cell, a zone, or ground that it must keep
    /// its margin from.
    #[inline]
    pub fn first_obstacle(
        &self,
        from: Point3<f64>,
        to: Point3<f64>,
        strictness: Strictness,
    ) -> Option<f64> {
        let leg = [from.xy(), to.xy()];
        let slack_m = match strictness {
            Strictness::Planning => HEIGHT_SLACK_M,
            Strictness::Checking => CHECKED_HEIGHT_SLACK_M,
        };
        let mut first_t = self.first_closed_cell(leg, strictness);
        self.zones_met(leg, strictness, |span| {
            let [entry_m, exit_m] = span.fractions.map(|t| from.z + (to.z - from.z) * t);
            let is_over = entry_m.min(exit_m) >= span.top_m - slack_m;
            let is_under = entry_m.max(exit_m) <= span.floor_m + slack_m;
            let passes = is_over || is_under;
            if !passes && first_t.is_none_or(|first_t| span.fractions[0] < first_t) {
                first_t = Some(span.fractions[0]);
            }
        });
        first_t
    }

    /// Visits each stretch of the leg that is within the margin of a zone, seen from above. A plan is not shown
    /// the zones that begin above the vehicle's greatest height.
    #[inline]
    pub fn zones_met(
        &self,
        leg: [Point2<f64>; 2],
        strictness: Strictness,
        visit: impl FnMut(ZoneSpan),
    ) {
        let zones = &self.obstacles.zones;
        if !zones.is_empty() {
            let middle = nalgebra::center(&leg[0], &leg[1]);
            let metric = self.terrain.frame().metric(middle);
            let room_m = self.zone_room_m(metric.cell_m(), strictness);
            match strictness {
                Strictness::Planning => zones.met_within_band(leg, &metric, room_m, visit),
                Strictness::Checking => zones.met_finely(leg, &metric, room_m, visit),
            }
        }
    }

    /// Whether a land vehicle keeps its margin from ground over its greatest slope.
    pub fn shuns_steep_ground(&self) -> bool {
        // A footprint adds to the margin, but the slope is that under all of it already.
        let has_margin = self.vehicle.limit(Limit::Margin) > Some(0.0);
        has_margin && self.slope_grade.is_finite()
    }

    /// Whether any part of the patch is over the greatest slope.
    pub fn is_steep(&self, column: i64, row: i64) -> bool {
        let patch = self.terrain.patch(column, row);
        let middle = Point2::new(column as f64 + 0.5, row as f64 + 0.5);
        let metric = self.terrain.frame().metric(middle);
        let steepest_grade = self.slope_grade * (1.0 + STEEP_SLACK) + STEEP_SLACK;
        let is_over =
            |&corner: &Vector2<f64>| metric.grade(patch.gradient(corner)) > steepest_grade;
        SQUARE.iter().any(is_over)
    }

    /// The fraction of the leg at which it comes within the margin of a blocked cell or of ground
    /// that it shuns. Those are closed at every height.
    #[inline]
    pub fn first_closed_cell(&self, leg: [Point2<f64>; 2], strictness: Strictness) -> Option<f64> {
        let mut first_t = None;
        if self.obstacles.may_block {
            first_t = self.first_square(leg, Hazard::Blocked, strictness);
        }
        if first_t.is_none() && self.shuns_steep_ground() {
            first_t = self.first_square(leg, Hazard::Steep, strictness);
        }
        first_t
    }

    /// Whether a zone that has no floor and no top is within the planned margin of a leg.
    #[inline]
    pub fn is_shut_by_zone(&self, leg: [Point2<f64>; 2]) -> bool {
        let zones = &self.obstacles.zones;
        if zones.is_empty() {
            return false;
        }
        let metric = self
            .terrain
            .frame()
            .metric(nalgebra::center(&leg[0], &leg[1]));
        zones.shuts(
            leg,
            &metric,
            self.zone_room_m(metric.cell_m(), Strictness::Planning),
        )
    }

    /// How far a leg must keep from a closed cell.
    pub fn room_m(&self, cell_m: f64, strictness: Strictness) -> f64 {
        self.room_for_m(self.margin_m, cell_m, strictness)
    }

    /// How far a leg must keep from a zone. It is no less.
    pub fn zone_room_m(&self, cell_m: f64, strictness: Strictness) -> f64 {
        self.room_for_m(self.zone_margin_m, cell_m, strictness)
    }

    fn room_for_m(&self, margin_m: f64, cell_m: f64, strictness: Strictness) -> f64 {
        match strictness {
            Strictness::Planning => {
                margin_m * PLANNED_MARGIN_FRACTION + GAP_CELLS * cell_m + self.rounding_m()
            }
            Strictness::Checking => margin_m * CHECKED_MARGIN_FRACTION + TOUCH_GAP_CELLS * cell_m,
        }
    }

    fn first_square(
        &self,
        leg: [Point2<f64>; 2],
        hazard: Hazard,
        strictness: Strictness,
    ) -> Option<f64> {
        // In degrees, a margin is not the same number of cells all along a long leg.
        let parts = if self.margin_m > 0.0 {
            self.terrain.frame().steady_parts(leg)
        } else {
            1
        };
        (0..parts).find_map(|part| {
            let leg_t = |of_part: f64| (f64::from(part) + of_part) / f64::from(parts);
            let ends = [0.0, 1.0].map(|end| leg[0] + (leg[1] - leg[0]) * leg_t(end));
            self.first_square_on_one_metric(ends, hazard, strictness)
                .map(leg_t)
        })
    }

    fn first_square_on_one_metric(
        &self,
        leg: [Point2<f64>; 2],
        hazard: Hazard,
        strictness: Strictness,
    ) -> Option<f64> {
        let metric = self
            .terrain
            .frame()
            .metric(nalgebra::center(&leg[0], &leg[1]));
        let room_m = self.room_m(metric.cell_m(), strictness);
        let travel = metric.metres(leg[1] - leg[0]);
        let start = leg[0] + hazard.shift();
        let t_at_square = |column: i64, row: i64| {
            let origin = Point2::new(column as f64, row as f64) - start;
            if origin.iter().all(|cells| (-1.0..=0.0).contains(cells)) {
                return Some(0.0);
            }
            let sides_met = (0..SQUARE.len()).filter_map(|index| {
                let ends = [index, (index + 1) % SQUARE.len()];
                let side = ends.map(|end| metric.metres(origin + SQUARE[end]));
                within_capsule(travel, side, room_m).map(|[first_t, _]| first_t)
            });
            sides_met.reduce(f64::min)
        };
        let looked_m = room_m * LOOKED_FRACTION + GAP_CELLS * metric.cell_m();
        let swept = Swept::new([start, leg[1] + hazard.shift()], metric, looked_m);
        swept.rows().find_map(|row| {
            let mut run = swept.rough_run(row);
            self.hazards_in(hazard, run).next()?;
            if self.margin_m > 0.0 {
                run = swept.run(row)?;
            }
            let mut fractions = self
                .hazards_in(hazard, run)
                .filter_map(|column| t_at_square(column, row));
            match strictness {
                // A plan needs only to know that there is one.
                Strictness::Planning => fractions.next(),
                Strictness::Checking => fractions.reduce(f64::min),
            }
        })
    }
}
