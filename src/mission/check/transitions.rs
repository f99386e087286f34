//! The straight, level and clear stretch that a VTOL needs after its take-off and before its landing.

use nalgebra::{Point2, Point3};

use super::{Checker, is_of_shape, is_of_the_whole};
use crate::error::Result;
use crate::mission::flight_plan::{Action, FlightPlan, Setpoint};
use crate::mission::vtol::transition_m;
use crate::route::{Fault, simplified};

/// Waypoints that are within this of a line make no corner.
const STRAIGHT_M: f64 = 3.0;

impl Checker<'_> {
    pub(super) fn check_transitions(&mut self, flight_plan: &FlightPlan) -> Result<()> {
        let setpoints = &flight_plan.setpoints;
        let is_aloft = |it: &&Setpoint| !it.action.touches_ground() && !it.follows_gap;
        for (index, setpoint) in setpoints.iter().enumerate() {
            let (top, onwards) = match setpoint.action {
                Action::Rise => (
                    setpoint,
                    Vec::from_iter(setpoints[index + 1..].iter().take_while(is_aloft)),
                ),
                Action::Sink if index > 0 => (
                    &setpoints[index - 1],
                    Vec::from_iter(setpoints[..index].iter().rev().take_while(is_aloft)),
                ),
                _ => continue,
            };
            let track = Vec::from_iter([top].into_iter().chain(onwards).map(|it| it.at));
            self.check_transition(flight_plan.item_of(index), top.point(), &track)?;
        }
        Ok(())
    }

    /// `track` leads away from the top of the take-off or the landing.
    fn check_transition(
        &mut self,
        item: usize,
        top: Point3<f64>,
        track: &[Point2<f64>],
    ) -> Result<()> {
        let (grid, needed_m) = (
            self.planner.terrain().frame(),
            transition_m(self.planner.vehicle()),
        );
        let level = Vec::from_iter(track.iter().map(|at| Point3::new(at.x, at.y, top.z)));
        let Some(&corner) = simplified(grid, &level, STRAIGHT_M).get(1) else {
            return Ok(());
        };
        let run_m = grid.run_m(top.xy(), track[corner]);
        if run_m < needed_m {
            self.add(
                item,
                Fault::Transition { needed_m, run_m },
                self.planner.on_map(level[corner]),
            );
            return Ok(());
        }
        let stretch =
            [top, top.lerp(&level[corner], needed_m / run_m)].map(|it| self.planner.on_map(it));
        for breach in self.planner.check(&stretch)? {
            if !is_of_shape(breach.fault) && !is_of_the_whole(breach.fault) {
                self.add(item, breach.fault, breach.at);
            }
        }
        Ok(())
    }
}
