//! The items that have a place and an altitude: what those are, and what is done on arriving.

use super::Sequencer;
use crate::message::{Message, message};
use crate::mission::Airframe;
use crate::mission::autopilot::Autopilot;
use crate::mission::flight_plan::{Action, Circle, Setpoint, Until};
use crate::mission::model::{Item, command, frame};
use crate::mission::parameters::TERRAIN_SPACING;
use crate::route::wgs84::in_cells;
use nalgebra::Point2;

/// No aircraft is sent further than this from sea level.
const HIGHEST_M: f64 = 100_000.0;

impl Sequencer<'_> {
    /// Follows an item that has a place and an altitude.
    pub(super) fn go(&mut self, index: usize) -> Result<(), Message> {
        let item = &self.mission.items[index];
        let at = match item.place() {
            Some(place) => in_cells(self.terrain, place)?,
            None => self.here().xy(),
        };
        let altitude_m = match self.altitude_m(item, at) {
            Ok(altitude_m) => altitude_m,
            Err(problem) => {
                self.skip(index, &problem);
                return Ok(());
            }
        };
        let setpoint = Setpoint {
            // Litchi works out altitudes at the waypoints, and flies straight between them.
            follows_ground: frame::plain(item.frame) == frame::TERRAIN
                && self.autopilot != Autopilot::Litchi,
            is_listed: true,
            stops: !self.mission.is_mavlink()
                && item.command == command::WAYPOINT
                && item.curve_m == 0.0,
            ..self.setpoint(Action::PASS, at, altitude_m)
        };
        if setpoint.follows_ground && self.autopilot == Autopilot::ArduPilot && self.vehicle.flies()
        {
            let spacing_m = self.flight_plan.get(TERRAIN_SPACING);
            self.note(format!(
                "the aircraft holds the ground on a grid of {spacing_m} m (TERRAIN_SPACING), so its heights are \
                 checked over that, at the grid's worst offset"
            ));
        }
        let is_take_off = item.is_take_off();
        if self.flight_plan.airframe == Airframe::Rover {
            if !is_take_off {
                self.push(setpoint);
            }
        } else if is_take_off && self.is_on_ground() {
            self.take_off(
                setpoint,
                item.command == command::VTOL_TAKE_OFF || self.vehicle.is_vtol(),
            );
        } else {
            if self.is_on_ground() {
                self.launch(setpoint);
            }
            self.arrive(item, setpoint);
            let passes_by = item.command == command::WAYPOINT && item.params[2] > 0.0;
            if passes_by && self.flight_plan.airframe == Airframe::Aeroplane {
                self.name(
                    index,
                    "it is to be flown past by a set distance, which the model does not do",
                );
            }
        }
        Ok(())
    }

    fn altitude_m(&self, item: &Item, at: Point2<f64>) -> Result<f64, Message> {
        let is_aeroplane = self.flight_plan.airframe == Airframe::Aeroplane;
        let lands = matches!(item.command, command::LAND | command::VTOL_LAND);
        let is_blank = item.altitude_m.is_nan()
            || item.altitude_m == 0.0
                && self.flight_plan.airframe == Airframe::Rotorcraft
                && self.autopilot == Autopilot::ArduPilot;
        let sinks =
            lands && !(is_aeroplane && item.command == command::LAND && !self.vehicle.is_vtol());
        let keeps_altitude = !self.vehicle.has_own_heights() || is_blank || sinks;
        let ground_m = |at: Point2<f64>| {
            self.terrain
                .height_m(at.into())
                .ok_or("the ground beneath it is unknown")
        };
        let (here, altimeter) = (self.here(), self.flight_plan.altimeter);
        let altitude_m = match frame::plain(item.frame) {
            _ if item.command == command::RETURN_TO_LAUNCH => {
                return Err("it returns to a home that is unknown".into());
            }
            _ if self.is_in_gap && (keeps_altitude || item.place().is_none()) => {
                return Err("it starts from a place that is unknown".into());
            }
            frame::TERRAIN if keeps_altitude => here.z - ground_m(here.xy())? + ground_m(at)?,
            _ if keeps_altitude => here.z,
            frame::SEA => altimeter.true_m(item.altitude_m),
            frame::HOME => {
                let home = self
                    .home
                    .ok_or("its altitude is above a home that is unknown")?;
                home.z + item.altitude_m * altimeter.scale()
            }
            // Litchi takes the take-off to be level with the ground at the first waypoint.
            frame::TERRAIN if self.autopilot == Autopilot::Litchi => {
                let first = in_cells(self.terrain, self.mission.items[0].at)?;
                altimeter.true_m(
                    self.flight_plan.home.z - ground_m(first)? + ground_m(at)? + item.altitude_m,
                )
            }
            frame::TERRAIN => altimeter.true_m(ground_m(at)? + item.altitude_m),
            other => {
                return Err(message!(
                    "frame {other} is not above sea (0), home (3) or terrain (10)"
                ));
            }
        };
        if altitude_m.abs() <= HIGHEST_M {
            Ok(altitude_m)
        } else {
            Err(message!("its altitude is {altitude_m} m"))
        }
    }

    fn arrive(&mut self, item: &Item, setpoint: Setpoint) {
        let is_aeroplane = self.flight_plan.airframe == Airframe::Aeroplane;
        let [first, second, third, _] = item
            .params
            .map(|param| if param.is_finite() { param } else { 0.0 });
        let circle = |radius_m: f64, until: Until| {
            let radius = Some(radius_m.abs()).filter(|&radius_m| radius_m > 1.0);
            Action::Circle(Circle {
                radius_m: radius,
                is_clockwise: radius_m >= 0.0,
                until,
            })
        };
        self.flight_plan.is_endless |= item.command == command::LOITER;
        if matches!(item.command, command::LAND | command::VTOL_LAND) {
            let ground_m = self
                .terrain
                .height_m(setpoint.at.into())
                .unwrap_or(setpoint.altitude_m);
            self.flight_plan
                .landing
                .get_or_insert(setpoint.at.coords.push(ground_m).into());
        }
        let action = match (item.command, is_aeroplane) {
            // Both autopilots land a VTOL on its rotors, unless they are set otherwise.
            (command::LAND, true) if !self.vehicle.is_vtol() => Action::Glide,
            (command::LAND | command::VTOL_LAND, _) => {
                return self.land(
                    Setpoint {
                        is_listed: false,
                        ..setpoint
                    },
                    true,
                );
            }
            (command::LOITER_TURNS, _) => circle(third, Until::Laps(first.abs())),
            (command::LOITER, true) => circle(third, Until::Laps(1.0)),
            (command::LOITER_TIME, true) => circle(third, Until::Seconds(first)),
            (command::LOITER_TO_ALTITUDE, true) => circle(second, Until::Altitude),
            (command::LOITER_TO_ALTITUDE, false) => {
                self.push(Setpoint {
                    altitude_m: self.here().z,
                    follows_ground: false,
                    is_listed: false,
                    ..setpoint
                });
                Action::PASS
            }
            (command::SPLINE, false) => Action::Spline,
            // A waypoint's own radius, within which it counts as reached. ArduCopter and PX4's aeroplanes ignore it.
            (command::WAYPOINT, _) if self.mission.is_mavlink() => Action::Pass {
                curve_m: second.max(0.0),
            },
            _ => Action::Pass {
                curve_m: item.curve_m,
            },
        };
        let follows_ground = setpoint.follows_ground && action != Action::Glide;
        self.push(Setpoint {
            action,
            follows_ground,
            ..setpoint
        });
        if !is_aeroplane
            && matches!(
                item.command,
                command::WAYPOINT | command::LOITER_TIME | command::SPLINE
            )
        {
            self.hold(first);
        }
    }
}
