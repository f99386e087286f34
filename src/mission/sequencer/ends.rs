//! How a vehicle leaves the ground and comes back to it, asked or unasked.

use super::Sequencer;
use crate::message::{Message, Setting, message};
use crate::mission::Airframe;
use crate::mission::airframe::{UpDown, aeroplane_grades};
use crate::mission::autopilot::Autopilot;
use crate::mission::flight_plan::{Action, Circle, SAME_PLACE_M, Setpoint, Until};
use crate::mission::model::{Finish, command, frame};
use crate::mission::returns::Manner;
use crate::route::wgs84::in_cells;

/// `RTL_LOIT_TIME`: how long ArduCopter waits above home before it lands.
const ARDUCOPTER_WAIT_S: f64 = 5.0;
/// Keeps a take-off finite for a vehicle that is not allowed to climb.
const LEAST_CLIMB_GRADE: f64 = 0.001;

impl Sequencer<'_> {
    pub(super) fn take_off(&mut self, setpoint: Setpoint, is_vertical: bool) {
        let from = self.here();
        let setpoint = Setpoint {
            follows_ground: false,
            ..setpoint
        };
        let altitude_m =
            match frame::plain(self.mission.items[self.flight_plan.steps[setpoint.step]].frame) {
                // It ends above where it starts, whatever its place.
                frame::TERRAIN => {
                    setpoint.altitude_m
                        - self.terrain.height_m(setpoint.at.into()).unwrap_or(from.z)
                        + from.z
                }
                _ => setpoint.altitude_m,
            };
        if self.flight_plan.airframe == Airframe::Aeroplane && !is_vertical {
            return self.climb_out(Setpoint {
                altitude_m,
                ..setpoint
            });
        }
        self.push(Setpoint {
            action: Action::Rise,
            at: from.xy(),
            altitude_m,
            ..setpoint
        });
        // ArduPilot ignores the place of a take-off; PX4 goes there.
        if self.autopilot == Autopilot::Px4
            && self.distance_m(from.xy(), setpoint.at) > SAME_PLACE_M
        {
            self.push(Setpoint {
                step: setpoint.step + 1,
                is_listed: false,
                ..setpoint
            });
        }
    }

    /// An aeroplane's take-off towards the setpoint's place, or else towards the next place of the mission.
    fn climb_out(&mut self, setpoint: Setpoint) {
        let from = self.here();
        let grid = self.terrain.frame();
        let later = self.mission.items[self.flight_plan.steps[setpoint.step]..]
            .iter()
            .filter(|item| !command::is_aside(item.command));
        let ahead = later.filter_map(|item| in_cells(self.terrain, item.place()?).ok());
        let mut offsets_m = ahead.map(|at| grid.offset_m(from.xy().into(), at.into()));
        let course = offsets_m
            .find_map(|offset_m| offset_m.try_normalize(1.0))
            .unwrap_or(nalgebra::Vector2::y());
        let heading_deg = course.x.atan2(course.y).to_degrees().rem_euclid(360.0);
        self.note(format!(
            "the aeroplane is taken to be launched on a heading of {heading_deg:.0}°"
        ));
        let grade = aeroplane_grades(self.vehicle, UpDown::UNLIMITED, course)
            .up
            .max(LEAST_CLIMB_GRADE);
        let run_m = ((setpoint.altitude_m - from.z) / grade).max(1.0);
        let at = grid.moved(from.xy().into(), course * run_m).into();
        self.push(Setpoint {
            action: Action::ClimbOut,
            at,
            ..setpoint
        });
    }

    /// Leaves the ground for a first waypoint, where there is no take-off item.
    pub(super) fn launch(&mut self, first: Setpoint) {
        let from = self.here();
        let launch = self.mission.launch;
        let least_m = from.z + launch.least_height_m;
        let altitude_m = if launch.is_direct {
            least_m
        } else {
            first.altitude_m.max(least_m)
        };
        if self.mission.is_mavlink() {
            self.note("there is no take-off, so the vehicle is taken to climb from home to its first waypoint's altitude");
        } else if self.mission.home.is_none() {
            self.note(message!("the file does not say where the take-off is, so it is taken to be under the first waypoint. Give {} if it is not", Setting::Home));
        }
        let take_off = Setpoint {
            altitude_m,
            follows_ground: false,
            is_listed: false,
            ..first
        };
        if self.flight_plan.airframe == Airframe::Aeroplane && !self.vehicle.is_vtol() {
            return self.climb_out(take_off);
        }
        self.push(Setpoint {
            action: Action::Rise,
            at: from.xy(),
            ..take_off
        });
        if !launch.is_direct && altitude_m > first.altitude_m {
            self.push(take_off);
        }
    }

    /// Goes to a place in the air, and from there straight down.
    pub(super) fn land(&mut self, above: Setpoint, is_listed: bool) {
        if self.distance_m(self.here().xy(), above.at) > SAME_PLACE_M {
            self.push(above);
        }
        let altitude_m = self
            .terrain
            .height_m(above.at.into())
            .unwrap_or(self.flight_plan.home.z);
        self.push(Setpoint {
            action: Action::Sink,
            altitude_m,
            follows_ground: false,
            is_listed,
            ..above
        });
    }

    /// Moves home to where the vehicle is, or to the item's own place.
    pub(super) fn set_home(&mut self, index: usize) -> Result<(), Message> {
        let item = &self.mission.items[index];
        let altimeter = self.flight_plan.altimeter;
        self.home = match item.place().filter(|_| item.params[0] != 1.0) {
            None => (!self.is_in_gap).then(|| self.here()),
            Some(place) => {
                let altitude_m = match frame::plain(item.frame) {
                    frame::SEA | frame::NONE => Some(altimeter.true_m(item.altitude_m)),
                    frame::HOME => self
                        .home
                        .map(|home| home.z + item.altitude_m * altimeter.scale()),
                    _ => None,
                };
                let at = in_cells(self.terrain, place)?;
                altitude_m
                    .filter(|it| it.is_finite())
                    .map(|it| at.coords.push(it).into())
            }
        };
        if self.home.is_none() {
            self.name(index, "it moves home to an unknown place, so no later altitude above home or return is followed");
        }
        Ok(())
    }

    /// The autopilot's own return, which the item at `index` or the end of the mission calls for.
    pub(super) fn return_home(&mut self, index: usize, step: usize) {
        let here = self.here();
        let home = self.home.unwrap_or(self.flight_plan.home);
        let (grid, airframe) = (self.terrain.frame(), self.flight_plan.airframe);
        let haven = self.flight_plan.haven(grid, here, home);
        let there = Setpoint {
            step,
            ..self.setpoint(Action::PASS, haven.at, haven.level_m)
        };
        match (airframe, self.flight_plan.manner_of_return()) {
            (Airframe::Rover, _) => self.push(Setpoint {
                at: home.xy(),
                altitude_m: here.z,
                ..there
            }),
            _ if self.is_on_ground() => {}
            (_, Manner::AlongMission) => {
                self.skip(index, "the aircraft is set to return along the mission")
            }
            (_, Manner::Unknown(why)) => self.skip(index, why),
            (Airframe::Aeroplane, _) => {
                let action = Action::Circle(Circle {
                    radius_m: None,
                    is_clockwise: true,
                    until: Until::Laps(1.0),
                });
                self.flight_plan.is_endless = true;
                self.push(Setpoint {
                    action,
                    is_listed: true,
                    ..there
                });
            }
            (Airframe::Rotorcraft, _) => {
                if haven.level_m > here.z && !self.is_in_gap {
                    self.push(Setpoint {
                        at: here.xy(),
                        stops: true,
                        ..there
                    });
                }
                self.land(there, true);
                self.hold(f64::from(self.autopilot == Autopilot::ArduPilot) * ARDUCOPTER_WAIT_S);
            }
        }
    }

    pub(super) fn finish(&mut self) {
        let step = self.flight_plan.steps.len();
        let Some(&last) = self.flight_plan.setpoints.last() else {
            return;
        };
        let afterwards = Setpoint {
            step,
            is_listed: false,
            hold_s: 0.0,
            action: Action::PASS,
            ..last
        };
        match self.mission.finish {
            Finish::Land => self.land(afterwards, false),
            Finish::ReturnHome => self.return_home(usize::MAX, step),
            Finish::FirstWaypoint => {
                let first = self
                    .flight_plan
                    .setpoints
                    .iter()
                    .find(|setpoint| setpoint.is_listed)
                    .unwrap_or(&last);
                self.push(Setpoint {
                    at: first.at,
                    altitude_m: first.altitude_m,
                    ..afterwards
                });
            }
            Finish::Unsaid
                if self.flight_plan.airframe == Airframe::Rover || self.is_on_ground() => {}
            Finish::Unsaid => self
                .note("the mission ends in the air. What the vehicle does next is not in the file"),
        }
    }
}
