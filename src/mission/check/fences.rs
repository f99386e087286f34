//! Holds a flight to its mission's fences, and to those that the aircraft's parameters set.

use super::Checker;
use crate::message::message;
use crate::mission::flight::Fix;
use crate::mission::flight_plan::FlightPlan;
use crate::mission::parameters::{FENCE_ALT_MAX, FENCE_RADIUS};
use crate::mission::returns::rule::{FENCE_CIRCLE, FENCE_TOP};
use crate::route::Fault;

impl Checker<'_> {
    pub(super) fn check_fences(&mut self, flight_plan: &FlightPlan, fixes: &[Fix]) {
        let terrain = self.planner.terrain();
        for (number, fence) in (1..).zip(&self.mission.fences) {
            let placed = match fence.placed(terrain) {
                Ok(placed) => placed,
                Err(problem) => {
                    self.skip(message!("fence {number} is not checked: {}", problem));
                    continue;
                }
            };
            for [from, to] in fixes.array_windows() {
                if let Some(fraction) = placed.first_break([from.place(), to.place()]) {
                    let at = self.planner.on_map(from.point.lerp(&to.point, fraction));
                    self.add(flight_plan.item_of(to.setpoint), Fault::Fence, at);
                }
            }
        }
        let limit_m = |bit, parameter| match flight_plan.has_own_fence(bit) {
            true => flight_plan.get(parameter),
            false => f64::INFINITY,
        };
        let (top_m, radius_m) = (
            limit_m(FENCE_TOP, FENCE_ALT_MAX),
            limit_m(FENCE_CIRCLE, FENCE_RADIUS),
        );
        let is_outside = |fix: &&Fix| {
            let home = flight_plan.setpoints[fix.setpoint].home;
            flight_plan.altimeter.indicated_m(fix.highest_m()) - home.z > top_m
                || radius_m.is_finite() && terrain.frame().run_m(home.xy(), fix.place()) > radius_m
        };
        if let Some(fix) = fixes.iter().find(is_outside) {
            self.add(
                flight_plan.item_of(fix.setpoint),
                Fault::Fence,
                self.planner.on_map(fix.point),
            );
        }
    }
}
