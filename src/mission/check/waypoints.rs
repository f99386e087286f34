//! How far, how long and how much energy it is to each waypoint of a flight.

use super::Checker;
use crate::mission::flight::Flight;
use crate::mission::flight_plan::FlightPlan;
use crate::route::Waypoint;
use crate::vehicle::Spec;

impl Checker<'_> {
    /// `energy_j` is what the whole flight takes. What that is beyond the power of level flight is shared by the climbs.
    pub(super) fn waypoints(
        &self,
        flight_plan: &FlightPlan,
        flight: &Flight,
        energy_j: f64,
    ) -> Vec<Waypoint> {
        let terrain = self.planner.terrain();
        let power_w = self
            .planner
            .vehicle()
            .spec(Spec::Power)
            .min(energy_j / flight.time_s);
        let whole_ascent_m: f64 = flight
            .fixes
            .array_windows()
            .map(|[from, to]| (to.point.z - from.point.z).max(0.0))
            .sum();
        let mut legs = flight.fixes.array_windows().peekable();
        let (mut distance_m, mut ascent_m, mut time_s) = (0.0, 0.0, 0.0);
        let mut waypoints = Vec::new();
        for (index, setpoint) in flight_plan.setpoints.iter().enumerate() {
            while let Some([from, to]) = legs.next_if(|[_, to]| to.setpoint <= index) {
                distance_m += terrain.frame().run_m(from.place(), to.place());
                ascent_m += (to.point.z - from.point.z).max(0.0);
                time_s = to.time_s;
            }
            let is_last = index + 1 == flight_plan.setpoints.len();
            if !setpoint.is_listed && !is_last {
                continue;
            }
            let (time_s, climbed) = if is_last {
                (flight.time_s, 1.0)
            } else {
                (time_s, (ascent_m / whole_ascent_m).min(1.0))
            };
            waypoints.push(Waypoint {
                number: flight_plan.item_of(index).min(self.mission.items.len()) + 1,
                at: self.planner.on_map(setpoint.point()),
                height_m: terrain
                    .height_m(setpoint.at.into())
                    .map(|ground_m| setpoint.altitude_m - ground_m),
                distance_m,
                time_s,
                energy_j: power_w * time_s + climbed * (energy_j - power_w * flight.time_s),
            });
        }
        waypoints
    }
}
