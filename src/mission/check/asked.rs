//! What a mission asks of an aeroplane that it cannot do. The model flies no such thing, so the items are judged.

use super::{Checker, HIGHEST_FLARE_M, ROUTE_TOLERANCE_M};
use crate::mission::Altitude;
use crate::mission::airframe::pitch_grades;
use crate::mission::flight_plan::{Action, Circle, FlightPlan, Setpoint};
use crate::mission::model::Item;
use crate::route::{ANGLE_ALLOWANCE_DEG, Fault, HEIGHT_ALLOWANCE_M, simplified};
use crate::vehicle::Limit;
use nalgebra::Point3;

impl Checker<'_> {
    /// An aeroplane's pitch, circles, legs and landing, as the items give them.
    pub(super) fn check_what_is_asked(&mut self, flight_plan: &FlightPlan) {
        let vehicle = self.planner.vehicle();
        for (index, [from, to]) in (1..).zip(flight_plan.setpoints.array_windows()) {
            let item = flight_plan.item_of(index);
            let at = self.planner.on_map(to.point());
            if to.action == Action::Glide {
                self.check_flare(item, to.point(), HIGHEST_FLARE_M);
                let landing = self.mission.items.get(item).and_then(Item::frame);
                if from.follows_ground && landing != Some(Altitude::Terrain) {
                    self.add(item, Fault::ApproachFrame, at);
                }
            }
            match to.action {
                Action::Circle(Circle {
                    radius_m: Some(value),
                    ..
                }) => {
                    if let Some(allowed) = vehicle
                        .limit(Limit::TurnRadius)
                        .filter(|&allowed| value < allowed)
                    {
                        self.add(
                            item,
                            Fault::Limit {
                                limit: Limit::TurnRadius,
                                allowed,
                                value,
                            },
                            at,
                        );
                    }
                }
                Action::Pass { .. } | Action::Glide if !to.follows_gap => {
                    self.pitch_fault(from, to)
                        .inspect(|&fault| self.add(item, fault, at));
                }
                _ => {}
            }
        }
        self.check_leg_lengths(flight_plan);
    }

    fn pitch_fault(&self, from: &Setpoint, to: &Setpoint) -> Option<Fault> {
        let vehicle = self.planner.vehicle();
        let grid = self.planner.terrain().frame();
        let grades =
            pitch_grades(vehicle).times(vehicle.pitch_fraction_in_wind(from.offset_to_m(to, grid)));
        let rise_m = to.altitude_m - from.altitude_m;
        let (limit, grade) = if rise_m > 0.0 {
            (Limit::MaxClimb, grades.up)
        } else {
            (Limit::MaxDescent, grades.down)
        };
        let allowed = grade.atan().to_degrees();
        let value = rise_m.abs().atan2(from.run_to_m(to, grid)).to_degrees();
        (rise_m.abs() > HEIGHT_ALLOWANCE_M && value > allowed + ANGLE_ALLOWANCE_DEG).then_some(
            Fault::Limit {
                limit,
                allowed,
                value,
            },
        )
    }

    /// The least leg holds between corners that turn opposite ways. Those that turn the same way make one arc.
    fn check_leg_lengths(&mut self, flight_plan: &FlightPlan) {
        let Some(allowed) = self.planner.vehicle().limit(Limit::MinLeg) else {
            return;
        };
        let grid = self.planner.terrain().frame();
        let level: Vec<_> = flight_plan
            .setpoints
            .iter()
            .map(|setpoint| Point3::new(setpoint.at.x, setpoint.at.y, 0.0))
            .collect();
        for corners in simplified(grid, &level, ROUTE_TOLERANCE_M).array_windows::<4>() {
            let [a, b, c, d] = corners.map(|index| &flight_plan.setpoints[index]);
            let leg_m = b.offset_to_m(c, grid);
            let is_one_arc =
                a.offset_to_m(b, grid).perp(&leg_m) * leg_m.perp(&c.offset_to_m(d, grid)) > 0.0;
            if !is_one_arc && leg_m.norm() < allowed {
                let fault = Fault::Limit {
                    limit: Limit::MinLeg,
                    allowed,
                    value: leg_m.norm(),
                };
                self.add(
                    flight_plan.item_of(corners[2]),
                    fault,
                    self.planner.on_map(b.point()),
                );
            }
        }
    }
}
