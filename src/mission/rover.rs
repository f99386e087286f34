//! A rover's mission: its route, with room from zones and with no leg too short for its autopilot.

use super::mission_plan::MissionPlan;
use super::pipeline::Pipeline;
use crate::error::{Error, Result};
use crate::message::{Notice, NoticeKind, message};
use crate::planner::Plan;
use crate::vehicle::Limit;

/// ArduRover counts a waypoint as reached within this, its `WP_RADIUS`, and so would skip a shorter leg.
const LEAST_LEG_M: f64 = 2.0;
/// A check forgives 1% of a leg, so they are planned this much longer.
const PLANNED_LEG_FRACTION: f64 = 1.02;

impl Pipeline<'_> {
    /// The mission along a plan's route, which is smoothed or planned again if it must be.
    pub(super) fn finish_for_rover(&self, mut cruise: Plan) -> Result<MissionPlan> {
        let vehicle = self.planner.vehicle();
        let frame = cruise.route().terrain().frame();
        let legs = cruise.route().in_cells().array_windows();
        let runs_m = Vec::from_iter(legs.map(|[from, to]| frame.run_m(from.xy(), to.xy())));
        // An arc is written as short legs, and a trip may be shorter than any leg.
        let has_short_leg = runs_m.len() > 1
            && runs_m.iter().any(|&run_m| run_m < LEAST_LEG_M)
            && vehicle
                .limit(Limit::TurnRadius)
                .is_none_or(|radius_m| radius_m == 0.0);
        let mut narrowed = self
            .allowance
            .narrow_planner(self.planner)
            .max_waypoints(self.most_waypoints());
        if has_short_leg {
            narrowed = narrowed.trying(
                vehicle
                    .clone()
                    .with(Limit::MinLeg, PLANNED_LEG_FRACTION * LEAST_LEG_M),
            );
        }
        let points = cruise.route().points();
        let mut notes = Vec::new();
        if !narrowed.check(points)?.is_empty() {
            let mended = match (narrowed.smooth(points), cruise.trip()) {
                (Ok(smoothed), trip) if trip.is_none_or(|it| it.vias().is_empty()) => Ok(smoothed),
                (_, Some(trip)) => narrowed.plan_trip(trip),
                (failure, None) => failure,
            };
            let side_m = self.allowance.side_m;
            cruise = mended.map_err(|error| match error {
                Error::NoRoute(_) | Error::Breaches(_) => self.no_mission(message!(
                    "there is a route, but none was found that keeps {side_m} m from zones and has legs of {LEAST_LEG_M} m or more, as a rover needs"
                )),
                other => other,
            })?;
        }
        if !self.planner.zones().is_empty() {
            let words = format!(
                "off the roads, the rover is kept at least {} m from zones, since it cuts corners",
                self.allowance.side_m
            );
            notes.push(Notice::note(NoticeKind::Operation, words));
        }
        self.finish(self.draft_along(&self.path_of(&cruise))?, cruise, notes)
    }
}
