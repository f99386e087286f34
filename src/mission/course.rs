//! Follows a mission's items as an autopilot does: through jumps, frames, returns and the items that have no place.

use nalgebra::{Point2, Point3};

use super::airframe::{Airframe, UpDown, aeroplane_grades};
use super::autopilot::Autopilot;
use super::model::{Finish, Item, Mission, command, frame};
use super::stop::{Action, Circle, Course, SAME_PLACE_M, Stop, Until};
use crate::route::wgs84;
use crate::terrain::{LatLon, Terrain};
use crate::vehicle::{Spec, Vehicle};

/// More than any autopilot holds. Jumps are followed until this many items have been carried out.
const MOST_STEPS: usize = 100_000;
/// ArduCopter's default `RTL_ALT`: it returns at its present height, or at this if that is more.
const ROTORCRAFT_RETURN_M: f64 = 15.0;
/// ArduPlane's default `RTL_ALTITUDE`, at which it circles home.
const AEROPLANE_RETURN_M: f64 = 100.0;
/// A rotorcraft that is this close to home lands without climbing to return.
const AT_HOME_M: f64 = 5.0;
/// No aircraft is sent further than this from sea level.
const HIGHEST_M: f64 = 100_000.0;
/// Commands that put fences and rally points among the items.
const FENCE_COMMANDS: std::ops::RangeInclusive<u16> = 5000..=5100;
/// An autopilot ignores a commanded airspeed that is outside these shares of its usual one.
const AIRSPEED_SHARES: std::ops::RangeInclusive<f64> = 0.5..=2.0;
/// Keeps a take-off finite for a vehicle that is not allowed to climb.
const LEAST_CLIMB_GRADE: f64 = 0.001;

impl Mission {
    /// Home on the ground, in cells: an autopilot measures from where it is armed, whatever height the file gives.
    pub(super) fn home_point(&self, terrain: &Terrain) -> Result<Point3<f64>, String> {
        let is_start = |item: &&Item| {
            !self.is_mavlink() || matches!(item.command, command::TAKE_OFF | command::VTOL_TAKE_OFF)
        };
        let home = self
            .home
            .or_else(|| self.items.iter().find(is_start)?.place());
        let at = in_cells(
            terrain,
            home.ok_or("has no home position. Set home in the ground station, or give --home")?,
        )?;
        let ground_m = terrain.height_m(at.into()).or(self.home_m);
        let ground_m =
            ground_m.ok_or("starts where the DEM has no height. Give a DEM that covers home")?;
        Ok(Point3::new(at.x, at.y, ground_m))
    }

    pub(super) fn course(
        &self,
        terrain: &Terrain,
        vehicle: &Vehicle,
        autopilot: Autopilot,
    ) -> Result<Course, String> {
        let airframe = match (Airframe::of(vehicle), self.airframe) {
            (Airframe::Rotorcraft, Some(Airframe::Aeroplane)) => Airframe::Aeroplane,
            (airframe, _) => airframe,
        };
        let course = Course {
            airframe,
            home: self.home_point(terrain)?,
            stops: Vec::new(),
            steps: Vec::new(),
            is_endless: false,
            unchecked: self.unread.clone(),
            notes: self.notes.clone(),
        };
        let mut follower = Follower {
            mission: self,
            terrain,
            vehicle,
            autopilot,
            course,
            speed_m_s: vehicle.spec(Spec::Speed),
            is_in_gap: false,
            knows_home: true,
        };
        follower.run()?;
        Ok(follower.course)
    }
}

pub(super) fn in_cells(terrain: &Terrain, at: LatLon) -> Result<Point2<f64>, String> {
    let on_map = wgs84::on_map(terrain.frame(), at, 0.0)?;
    Ok(terrain.frame().point_to_grid(on_map).xy())
}

struct Follower<'a> {
    mission: &'a Mission,
    terrain: &'a Terrain,
    vehicle: &'a Vehicle,
    autopilot: Autopilot,
    course: Course,
    speed_m_s: f64,
    /// An item has taken the vehicle to an unknown place.
    is_in_gap: bool,
    knows_home: bool,
}

impl Follower<'_> {
    fn run(&mut self) -> Result<(), String> {
        let items = &self.mission.items;
        let mut jumps_taken = vec![0.0; items.len()];
        let mut index = 0;
        while let Some(item) = items.get(index) {
            if self.course.steps.len() == MOST_STEPS {
                self.skip(
                    index,
                    &format!("the mission goes on past {MOST_STEPS} items, repeats included"),
                );
                return Ok(());
            }
            self.course.steps.push(index);
            if matches!(item.command, command::JUMP | command::JUMP_TO_TAG) {
                index = self.jump(index, &mut jumps_taken[index]);
                continue;
            }
            self.follow(index)
                .map_err(|problem| format!("{}: {problem}", self.mission.label(index)))?;
            if item.command == command::RETURN_TO_LAUNCH {
                break;
            }
            index += 1;
        }
        self.name_the_unreached();
        self.finish();
        Ok(())
    }

    /// The index of the item that comes after a jump.
    fn jump(&mut self, index: usize, taken: &mut f64) -> usize {
        let items = &self.mission.items;
        let [wanted, repeats, ..] = items[index].params;
        let target = match items[index].command {
            command::JUMP => (1.0..=items.len() as f64)
                .contains(&wanted)
                .then(|| wanted as usize - 1),
            _ => items
                .iter()
                .position(|item| item.command == command::TAG && item.params[0] == wanted),
        };
        let Some(target) = target else {
            self.skip(index, "it jumps to an item that is not there");
            return index + 1;
        };
        // One repeat of an endless loop takes every leg that it has.
        self.course.is_endless |= repeats < 0.0;
        let repeats = if repeats < 0.0 { 1.0 } else { repeats };
        if *taken < repeats {
            *taken += 1.0;
            return target;
        }
        index + 1
    }

    /// Items after a return, or jumped over, can still be flown from the ground station.
    fn name_the_unreached(&mut self) {
        let mut is_reached = vec![false; self.mission.items.len()];
        for &index in &self.course.steps {
            is_reached[index] = true;
        }
        let moves = |item: &Item| !command::is_aside(item.command) && item.place().is_some();
        let first = self
            .mission
            .items
            .iter()
            .zip(is_reached)
            .position(|(item, is_reached)| moves(item) && !is_reached);
        if let Some(index) = first {
            self.name(
                index,
                "it is never reached in order, so the way to it is unknown",
            );
        }
    }

    fn follow(&mut self, index: usize) -> Result<(), String> {
        let item = &self.mission.items[index];
        match item.command {
            command::CHANGE_SPEED => self.change_speed(item),
            command::DELAY => self.hold(item.params[0]),
            command::SET_HOME => {
                self.knows_home = false;
                self.name(
                    index,
                    "it moves home, so no later altitude above home or return is followed",
                );
            }
            command::RETURN_TO_LAUNCH if self.knows_home => {
                self.note("a return to launch is flown as ArduPilot does by default, whatever the vehicle is set to");
                self.return_home(ROTORCRAFT_RETURN_M, self.step());
            }
            command::WAYPOINT..=command::TAKE_OFF
            | command::LOITER_TO_ALTITUDE
            | command::SPLINE
            | command::VTOL_TAKE_OFF
            | command::VTOL_LAND => self.go(index)?,
            number if FENCE_COMMANDS.contains(&number) => {
                self.name(index, "fences are read only from a .plan's geoFence")
            }
            number if command::is_aside(number) => {}
            _ => self.skip(index, &item.describe()),
        }
        if let Some(speed_m_s) = item.speed_m_s.filter(|&speed_m_s| speed_m_s > 0.0) {
            self.speed_m_s = speed_m_s;
        }
        Ok(())
    }

    /// Follows an item that has a place and an altitude.
    fn go(&mut self, index: usize) -> Result<(), String> {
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
        let stop = Stop {
            // Litchi works out altitudes at the waypoints, and flies straight between them.
            follows_ground: frame::plain(item.frame) == frame::TERRAIN
                && self.autopilot != Autopilot::Litchi,
            is_listed: true,
            ..self.stop(Action::PASS, at, altitude_m)
        };
        let is_take_off = matches!(item.command, command::TAKE_OFF | command::VTOL_TAKE_OFF);
        if self.course.airframe == Airframe::Rover {
            if !is_take_off {
                self.push(stop);
            }
        } else if is_take_off && self.is_on_ground() {
            self.take_off(stop, item.command == command::VTOL_TAKE_OFF);
        } else {
            if self.is_on_ground() {
                self.launch(stop);
            }
            self.arrive(item, stop);
        }
        Ok(())
    }

    fn altitude_m(&self, item: &Item, at: Point2<f64>) -> Result<f64, String> {
        let is_aeroplane = self.course.airframe == Airframe::Aeroplane;
        let lands = matches!(item.command, command::LAND | command::VTOL_LAND);
        let is_blank = item.altitude_m.is_nan()
            || item.altitude_m == 0.0
                && self.course.airframe == Airframe::Rotorcraft
                && self.mission.is_mavlink();
        let sinks = lands && !(is_aeroplane && item.command == command::LAND);
        let keeps_altitude = !self.vehicle.has_own_heights() || is_blank || sinks;
        let ground_m = |at: Point2<f64>| {
            self.terrain
                .height_m(at.into())
                .ok_or("the ground beneath it is unknown")
        };
        let here = self.here();
        let altitude_m = match frame::plain(item.frame) {
            _ if item.command == command::RETURN_TO_LAUNCH => {
                return Err("it returns to a home that has moved".into());
            }
            _ if self.is_in_gap && (keeps_altitude || item.place().is_none()) => {
                return Err("it starts from a place that is unknown".into());
            }
            frame::TERRAIN if keeps_altitude => here.z - ground_m(here.xy())? + ground_m(at)?,
            _ if keeps_altitude => here.z,
            frame::SEA => item.altitude_m,
            frame::HOME if self.knows_home => self.course.home.z + item.altitude_m,
            frame::HOME => return Err("its altitude is above a home that has moved".into()),
            // Litchi takes the take-off to be level with the ground at the first waypoint.
            frame::TERRAIN if self.autopilot == Autopilot::Litchi => {
                let first = in_cells(self.terrain, self.mission.items[0].at)?;
                self.course.home.z - ground_m(first)? + ground_m(at)? + item.altitude_m
            }
            frame::TERRAIN => ground_m(at)? + item.altitude_m,
            other => {
                return Err(format!(
                    "frame {other} is not above sea (0), home (3) or terrain (10)"
                ));
            }
        };
        if altitude_m.abs() <= HIGHEST_M {
            Ok(altitude_m)
        } else {
            Err(format!("its altitude is {altitude_m} m"))
        }
    }

    fn take_off(&mut self, stop: Stop, is_vertical: bool) {
        let from = self.here();
        let stop = Stop {
            follows_ground: false,
            ..stop
        };
        let altitude_m = match frame::plain(self.mission.items[self.course.steps[stop.step]].frame)
        {
            // It ends above where it starts, whatever its place.
            frame::TERRAIN => {
                stop.altitude_m - self.terrain.height_m(stop.at.into()).unwrap_or(from.z) + from.z
            }
            _ => stop.altitude_m,
        };
        if self.course.airframe == Airframe::Aeroplane && !is_vertical {
            return self.climb_out(Stop { altitude_m, ..stop });
        }
        self.push(Stop {
            action: Action::Rise,
            at: from.xy(),
            altitude_m,
            ..stop
        });
        // ArduPilot ignores the place of a take-off; PX4 goes there.
        if self.autopilot == Autopilot::Px4 && self.distance_m(from.xy(), stop.at) > SAME_PLACE_M {
            self.push(Stop {
                step: stop.step + 1,
                is_listed: false,
                ..stop
            });
        }
    }

    /// An aeroplane's take-off towards the stop's place, or else towards the next place of the mission.
    fn climb_out(&mut self, stop: Stop) {
        let from = self.here();
        let grid = self.terrain.frame();
        let later = self.mission.items[self.course.steps[stop.step]..]
            .iter()
            .filter(|item| !command::is_aside(item.command));
        let ahead = later.filter_map(|item| in_cells(self.terrain, item.place()?).ok());
        let mut offsets_m = ahead.map(|at| grid.offset_m(from.xy().into(), at.into()));
        let course = offsets_m
            .find_map(|offset_m| offset_m.try_normalize(1.0))
            .unwrap_or(nalgebra::Vector2::y());
        let heading_deg = course.x.atan2(course.y).to_degrees().rem_euclid(360.0);
        self.note(&format!(
            "the aeroplane is taken to be launched on a heading of {heading_deg:.0}°"
        ));
        let grade = aeroplane_grades(self.vehicle, UpDown::UNLIMITED, course)
            .up
            .max(LEAST_CLIMB_GRADE);
        let run_m = ((stop.altitude_m - from.z) / grade).max(1.0);
        let at = grid.moved(from.xy().into(), course * run_m).into();
        self.push(Stop {
            action: Action::ClimbOut,
            at,
            ..stop
        });
    }

    /// Leaves the ground for a first waypoint, where there is no take-off item.
    fn launch(&mut self, first: Stop) {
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
            self.note("the file does not say where the take-off is, so it is taken to be under the first waypoint. Give --home if it is not");
        }
        let take_off = Stop {
            altitude_m,
            follows_ground: false,
            is_listed: false,
            ..first
        };
        if self.course.airframe == Airframe::Aeroplane {
            return self.climb_out(take_off);
        }
        self.push(Stop {
            action: Action::Rise,
            at: from.xy(),
            ..take_off
        });
        if !launch.is_direct && altitude_m > first.altitude_m {
            self.push(take_off);
        }
    }

    fn arrive(&mut self, item: &Item, stop: Stop) {
        let is_aeroplane = self.course.airframe == Airframe::Aeroplane;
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
        self.course.is_endless |= item.command == command::LOITER;
        let action = match (item.command, is_aeroplane) {
            (command::LAND, true) => Action::Glide,
            (command::LAND | command::VTOL_LAND, _) => {
                return self.land(
                    Stop {
                        is_listed: false,
                        ..stop
                    },
                    true,
                );
            }
            (command::LOITER_TURNS, _) => circle(third, Until::Laps(first.abs())),
            (command::LOITER, true) => circle(third, Until::Laps(1.0)),
            (command::LOITER_TIME, true) => circle(third, Until::Seconds(first)),
            (command::LOITER_TO_ALTITUDE, true) => circle(second, Until::Altitude),
            (command::LOITER_TO_ALTITUDE, false) => {
                self.push(Stop {
                    altitude_m: self.here().z,
                    follows_ground: false,
                    is_listed: false,
                    ..stop
                });
                Action::PASS
            }
            (command::SPLINE, false) => Action::Spline,
            _ => Action::Pass {
                curve_m: item.curve_m,
            },
        };
        let follows_ground = stop.follows_ground && action != Action::Glide;
        self.push(Stop {
            action,
            follows_ground,
            ..stop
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

    /// Goes to a place in the air, and from there straight down.
    fn land(&mut self, above: Stop, is_listed: bool) {
        if self.distance_m(self.here().xy(), above.at) > SAME_PLACE_M {
            self.push(above);
        }
        let altitude_m = self
            .terrain
            .height_m(above.at.into())
            .unwrap_or(self.course.home.z);
        self.push(Stop {
            action: Action::Sink,
            altitude_m,
            follows_ground: false,
            is_listed,
            ..above
        });
    }

    fn return_home(&mut self, least_height_m: f64, step: usize) {
        let here = self.here();
        let home = self.course.home;
        let at_home = Stop {
            step,
            ..self.stop(Action::PASS, home.xy(), here.z)
        };
        match self.course.airframe {
            Airframe::Rover => self.push(at_home),
            _ if self.is_on_ground() => {}
            Airframe::Aeroplane => {
                let action = Action::Circle(Circle {
                    radius_m: None,
                    is_clockwise: true,
                    until: Until::Laps(1.0),
                });
                self.course.is_endless = true;
                self.push(Stop {
                    action,
                    altitude_m: home.z + AEROPLANE_RETURN_M,
                    is_listed: true,
                    ..at_home
                });
            }
            Airframe::Rotorcraft => {
                let is_away = self.distance_m(here.xy(), home.xy()) > AT_HOME_M;
                let altitude_m = if is_away {
                    here.z.max(home.z + least_height_m)
                } else {
                    here.z
                };
                if altitude_m > here.z && !self.is_in_gap {
                    self.push(Stop {
                        at: here.xy(),
                        altitude_m,
                        ..at_home
                    });
                }
                self.land(
                    Stop {
                        altitude_m,
                        ..at_home
                    },
                    true,
                );
            }
        }
    }

    fn finish(&mut self) {
        let step = self.course.steps.len();
        let Some(&last) = self.course.stops.last() else {
            return;
        };
        let afterwards = Stop {
            step,
            is_listed: false,
            hold_s: 0.0,
            action: Action::PASS,
            ..last
        };
        match self.mission.finish {
            Finish::Land => self.land(afterwards, false),
            Finish::ReturnHome { least_height_m } => self.return_home(least_height_m, step),
            Finish::FirstWaypoint => {
                let first = self
                    .course
                    .stops
                    .iter()
                    .find(|stop| stop.is_listed)
                    .unwrap_or(&last);
                self.push(Stop {
                    at: first.at,
                    altitude_m: first.altitude_m,
                    ..afterwards
                });
            }
            Finish::Unsaid if self.course.airframe == Airframe::Rover || self.is_on_ground() => {}
            Finish::Unsaid => self
                .note("the mission ends in the air. What the vehicle does next is not in the file"),
        }
    }

    fn change_speed(&mut self, item: &Item) {
        let [kind, speed_m_s, ..] = item.params;
        let usual_m_s = self.vehicle.spec(Spec::Speed);
        // Kinds 2 and 3 are rates of climb and descent, which PX4 takes for the cruising speed all the same.
        let is_level_speed = kind < 2.0 || self.autopilot == Autopilot::Px4;
        let is_taken = match self.course.airframe {
            Airframe::Aeroplane => AIRSPEED_SHARES.contains(&(speed_m_s / usual_m_s)),
            _ => speed_m_s > 0.0,
        };
        if is_level_speed && is_taken {
            self.speed_m_s = speed_m_s;
        } else if is_level_speed && speed_m_s == -2.0 {
            self.speed_m_s = usual_m_s;
        }
    }

    fn hold(&mut self, seconds: f64) {
        if let Some(last) = self
            .course
            .stops
            .last_mut()
            .filter(|_| seconds > 0.0 && seconds.is_finite())
        {
            last.hold_s += seconds;
        }
    }

    fn step(&self) -> usize {
        self.course.steps.len() - 1
    }

    fn here(&self) -> Point3<f64> {
        self.course
            .stops
            .last()
            .map_or(self.course.home, Stop::point)
    }

    fn is_on_ground(&self) -> bool {
        let has_landed = |stop: &Stop| matches!(stop.action, Action::Sink | Action::Glide);
        !self.is_in_gap && self.course.stops.last().is_none_or(has_landed)
    }

    fn distance_m(&self, from: Point2<f64>, to: Point2<f64>) -> f64 {
        self.terrain.frame().distance_m(from.into(), to.into())
    }

    fn stop(&self, action: Action, at: Point2<f64>, altitude_m: f64) -> Stop {
        Stop {
            action,
            at,
            altitude_m,
            follows_ground: false,
            follows_gap: false,
            speed_m_s: self.speed_m_s,
            hold_s: 0.0,
            step: self.step(),
            is_listed: false,
        }
    }

    fn push(&mut self, stop: Stop) {
        let follows_gap = std::mem::take(&mut self.is_in_gap);
        self.course.stops.push(Stop {
            follows_gap,
            ..stop
        });
    }

    /// Names an item that takes the vehicle to an unknown place.
    fn skip(&mut self, index: usize, why: &str) {
        self.is_in_gap = true;
        self.name(index, &format!("{why}; nor are the legs to and from it"));
    }

    fn name(&mut self, index: usize, why: &str) {
        let words = format!("{} is not checked: {why}", self.mission.label(index));
        if !self.course.unchecked.contains(&words) {
            self.course.unchecked.push(words);
        }
    }

    fn note(&mut self, assumption: &str) {
        let words = format!("note: {assumption}");
        if !self.course.notes.contains(&words) {
            self.course.notes.push(words);
        }
    }
}
