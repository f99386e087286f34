//! Makes a mission of a plain line, or of a mission for another autopilot. `lift` then gives it heights that suit.

use nalgebra::Point3;

use super::altitude::Altitude;
use super::autopilot::Autopilot;
use super::check::bad_mission;
use super::draft::MissionDraft;
use super::model::{CameraWork, Finish, Item, Kept, Launch, Mission, command, frame};
use super::parameters::Parameters;
use super::refusals::{LITCHI_LEGS_M, px4_takes};
use super::sequencer::speeds::{CLIMB_SPEED, GROUND_SPEED};
use super::{Airframe, allowance::height_range_m};
use crate::error::{Error, Result};
use crate::message::{Mention, Message, Setting, message};
use crate::planner::Planner;
use crate::route::wgs84::in_cells;
use crate::terrain::LatLon;
use crate::vehicle::{Limit, Spec};

/// A line with no heights is first put this far above the clearance, or midway to the roof.
const OVER_THE_CLEARANCE_M: f64 = 20.0;
/// `DO_MOUNT_CONTROL`'s mode for the angles that it gives.
const MOUNT_AT_ANGLES: f64 = 2.0;

impl Planner {
    /// A rotorcraft's mission along a line in the DEM's coordinates and metres, from the ground at one end to that at
    /// the other. A height may be NaN. It is not checked, so pass it to [`Planner::lift`].
    pub fn mission_of_line(
        &self,
        points: &[Point3<f64>],
        autopilot: Option<Autopilot>,
    ) -> Result<Mission> {
        let (terrain, vehicle) = (self.terrain(), self.vehicle());
        if Airframe::of(vehicle) != Airframe::Rotorcraft || points.len() < 2 {
            return Err(bad_mission(message!(
                "is a plain line, which makes a mission only for a rotorcraft, and needs 2 points or more. Give a \
                 mission, or use {} with {} points",
                Mention::Task("plan"),
                Setting::Via
            )));
        }
        autopilot.map_or(Ok(()), |it| it.suits(vehicle, Altitude::Home))?;
        let height_m = vehicle.limit(Limit::Clearance).unwrap_or(0.0)
            + OVER_THE_CLEARANCE_M.min(height_range_m(vehicle) / 2.0);
        let path = points.iter().map(|&point| {
            let mut point = terrain.frame().point_to_grid(point);
            if !point.z.is_finite() {
                point.z = terrain.height_m(point.xy().into()).unwrap_or(f64::NAN) + height_m;
            }
            point
        });
        let draft =
            MissionDraft::along(terrain, vehicle, &Vec::from_iter(path)).map_err(bad_mission)?;
        let blank = Mission {
            autopilot,
            goes_on_without_link: true,
            ..Mission::default()
        };
        let draft = draft.with_long_legs_split(terrain, vehicle, autopilot);
        draft
            .to_mission(terrain, vehicle, &blank, Altitude::Home)
            .map_err(bad_mission)
    }

    /// The same mission for another autopilot, or with `None` for both ArduPilot and PX4. It refuses one with an action
    /// that the other cannot be told. It is not checked, so pass it to [`Planner::lift`].
    pub fn convert_mission(
        &self,
        mission: &Mission,
        autopilot: Option<Autopilot>,
    ) -> Result<Mission> {
        let is_for_mavlink = autopilot.is_none_or(Autopilot::speaks_mavlink);
        if mission.autopilot == autopilot || mission.is_mavlink() && autopilot.is_none() {
            return Ok(mission.clone());
        }
        autopilot.map_or(Ok(()), |it| it.suits(self.vehicle(), Altitude::Home))?;
        if mission.is_mavlink() && is_for_mavlink {
            let mut converted = Mission {
                autopilot,
                ..mission.clone()
            };
            if autopilot == Some(Autopilot::Px4) {
                converted.suit_px4();
            }
            return Ok(converted);
        }
        let refusal = |problem: Message| {
            Error::setting(
                Setting::Autopilot,
                message!("the mission cannot be converted, as {}", problem),
            )
        };
        if !mission.further_routes.is_empty() {
            return Err(refusal(
                "its file holds several routes. Save each in a file of its own".into(),
            ));
        }
        let (waypoints, finish) = mission.as_waypoints().map_err(refusal)?;
        let mut converted = Mission {
            home: mission.home_place(),
            home_m: Some(mission.home_point(self.terrain()).map_err(bad_mission)?.z),
            items: waypoints,
            finish,
            launch: Launch::default(),
            autopilot,
            airframe: Some(Airframe::Rotorcraft),
            goes_on_without_link: true,
            parameters: Parameters::default(),
            rally_points: Vec::new(),
            kept: Kept::Nothing,
            ..mission.clone()
        };
        let speed_m_s = self.vehicle().spec(Spec::Speed);
        match is_for_mavlink {
            true => converted.spell_out(speed_m_s),
            false => self
                .suit_dji(&mut converted, speed_m_s)
                .map_err(bad_mission)?,
        }
        Ok(converted)
    }

    /// DJI and Litchi take off under their first waypoint, and Litchi has bounds on a leg.
    fn suit_dji(&self, mission: &mut Mission, speed_m_s: f64) -> Result<(), Message> {
        let grid = self.terrain().frame();
        let run_m = |from: LatLon, to: LatLon| {
            Ok::<_, Message>(grid.run_m(
                in_cells(self.terrain(), from)?,
                in_cells(self.terrain(), to)?,
            ))
        };
        let first = mission.items[0].clone();
        let over_home = Item {
            at: mission.home.unwrap_or(first.at),
            params: [0.0; 4],
            camera: CameraWork::default(),
            ..first
        };
        let is_litchi = mission.autopilot == Some(Autopilot::Litchi);
        if is_litchi && mission.finish == Finish::ReturnHome {
            let last = mission.items[mission.items.len() - 1].clone();
            mission.items.push(Item {
                at: over_home.at,
                params: [0.0; 4],
                camera: CameraWork::default(),
                ..last
            });
        }
        let mut items = vec![over_home];
        for item in std::mem::take(&mut mission.items) {
            let before = items[items.len() - 1].clone();
            let length_m = run_m(before.at, item.at)?;
            let is_bare = before.camera == CameraWork::default() && before.params[0] == 0.0;
            if length_m.hypot(item.altitude_m - before.altitude_m) < LITCHI_LEGS_M[0] && is_bare {
                items.pop();
            }
            let pieces = if is_litchi {
                (length_m / (0.9 * LITCHI_LEGS_M[1])).ceil()
            } else {
                1.0
            };
            items.extend((1..pieces as u32).map(|piece| {
                let between = |from: f64, to: f64| from + (to - from) * f64::from(piece) / pieces;
                let at = LatLon::new(
                    between(before.at.lat, item.at.lat),
                    between(before.at.lon, item.at.lon),
                );
                let mut added = Item::new(
                    command::WAYPOINT,
                    before.frame,
                    at,
                    between(before.altitude_m, item.altitude_m),
                );
                (added.speed_m_s, added.camera.photo_every_m) =
                    (before.speed_m_s, before.camera.photo_every_m);
                added
            }));
            items.push(item);
        }
        for item in &mut items {
            item.speed_m_s = item.speed_m_s.filter(|&it| it > 0.0).or(Some(speed_m_s));
        }
        mission.items = items;
        mission.fit_curves(self.terrain());
        Ok(())
    }
}

impl Mission {
    /// Whether its altitudes can be written as they are. Those of one that was converted may not.
    pub(super) fn has_frames_of_its_autopilot(&self) -> bool {
        let is_own = |item: &Item| match self.kept {
            Kept::Nothing => item.frame == frame::HOME,
            _ => true,
        };
        self.is_mavlink() || self.items.iter().all(is_own)
    }

    /// Respells what PX4 has in another form, and drops what it has no need of.
    fn suit_px4(&mut self) {
        for item in &mut self.items {
            if item.command == command::SPLINE {
                item.command = command::WAYPOINT;
            }
            let placeless = Item {
                frame: frame::NONE,
                ..item.clone()
            };
            if !px4_takes(item) && px4_takes(&placeless) {
                *item = placeless;
            }
        }
        let is_needless = |item: &Item| {
            item.command == command::RETURN_PATH_START
                || item.command == command::CHANGE_SPEED && item.params[0] >= CLIMB_SPEED
        };
        while let Some(index) = self.items.iter().position(is_needless) {
            self.remove(index);
        }
    }

    /// Its waypoints, each with its wait, its speed and its camera's work, and what follows the last.
    fn as_waypoints(&self) -> Result<(Vec<Item>, Finish), Message> {
        let mut waypoints: Vec<Item> = Vec::new();
        let (mut finish, mut speed_m_s, mut camera) = (self.finish, None, CameraWork::default());
        for (index, item) in self.items.iter().enumerate() {
            let [first, second, third, _] =
                item.params.map(|it| if it.is_finite() { it } else { 0.0 });
            let untold = |what: String| {
                Err(message!(
                    "{} has {what}, which the other autopilot cannot be told. Remove that first",
                    self.label(index)
                ))
            };
            // What comes before the first waypoint is done there.
            let last = waypoints.last_mut();
            let (work, speed, mut wait_s) = match last {
                Some(last) => (
                    &mut last.camera,
                    &mut last.speed_m_s,
                    Some(&mut last.params[0]),
                ),
                None => (&mut camera, &mut speed_m_s, None),
            };
            match (item.command, item.place(), &item.camera.other) {
                (_, _, Some(action)) => return untold(format!("the action {action}")),
                (command::WAYPOINT | command::SPLINE | command::LOITER_TIME, Some(at), _) => {
                    let carried = CameraWork {
                        photo_every_m: work.photo_every_m,
                        ..CameraWork::default()
                    };
                    let work = if wait_s.is_none() {
                        work.clone()
                    } else {
                        carried
                    };
                    let mut waypoint = Item::new(
                        command::WAYPOINT,
                        frame::plain(item.frame),
                        at,
                        item.altitude_m,
                    );
                    waypoint.params[0] = first;
                    waypoint.speed_m_s = item.speed_m_s.or(*speed);
                    waypoint.camera = if self.is_mavlink() {
                        work
                    } else {
                        item.camera.clone()
                    };
                    waypoints.push(waypoint);
                }
                (command::LAND, at, _) if index + 1 == self.items.len() => {
                    let above = waypoints.last().zip(at).filter(|(last, at)| last.at != *at);
                    waypoints.extend(above.map(|(last, at)| {
                        Item::new(command::WAYPOINT, last.frame, at, last.altitude_m)
                    }));
                    finish = Finish::Land;
                }
                (command::RETURN_TO_LAUNCH, ..) => finish = Finish::ReturnHome,
                (command::CHANGE_SPEED, ..) if first < CLIMB_SPEED && second > 0.0 => {
                    *speed = Some(second)
                }
                (command::DELAY, ..) => wait_s.iter_mut().for_each(|it| **it += first.max(0.0)),
                (command::CAMERA_BY_DISTANCE, ..) => {
                    work.photo_every_m = Some(first).filter(|&it| it > 0.0)
                }
                (command::STOP_PHOTOS, ..) => work.photo_every_m = None,
                (command::SHOOT, ..) => work.takes_photo = true,
                (command::TAKE_PHOTOS, ..) if third == 1.0 => work.takes_photo = true,
                (command::AIM_MOUNT | command::AIM_GIMBAL, ..) => work.pitch_deg = Some(first),
                (
                    command::TAKE_OFF
                    | command::CHANGE_SPEED
                    | command::CAMERA_MODE
                    | command::LAND_START,
                    ..,
                ) => {}
                (number, ..) => return untold(format!("command {number}")),
            }
        }
        match waypoints.is_empty() {
            true => Err("it has no waypoints".into()),
            false => Ok((waypoints, finish)),
        }
    }

    /// Turns waypoints that carry their own speeds and camera's work into MAVLink's items.
    pub(super) fn spell_out(&mut self, usual_m_s: f64) {
        let waypoints = std::mem::take(&mut self.items);
        let first = &waypoints[0];
        let take_off_frame = if first.frame == frame::SEA {
            frame::SEA
        } else {
            frame::HOME
        };
        self.items.push(Item::new(
            command::TAKE_OFF,
            take_off_frame,
            self.home.unwrap_or(first.at),
            first.altitude_m,
        ));
        let mut speed_m_s = first.speed_m_s.filter(|&it| it > 0.0).unwrap_or(usual_m_s);
        self.items.push(Item::speed(GROUND_SPEED, speed_m_s));
        let mut photo_every_m = None;
        for waypoint in &waypoints {
            self.items.push(Item {
                speed_m_s: None,
                camera: CameraWork::default(),
                ..waypoint.clone()
            });
            if let Some(new_m_s) = waypoint.speed_m_s.filter(|&it| it > 0.0 && it != speed_m_s) {
                speed_m_s = new_m_s;
                self.items.push(Item::speed(GROUND_SPEED, speed_m_s));
            }
            self.items
                .extend(camera_items(&waypoint.camera, &mut photo_every_m));
        }
        self.items
            .extend(camera_items(&CameraWork::default(), &mut photo_every_m));
        let last = &waypoints[waypoints.len() - 1];
        self.items.extend(match std::mem::take(&mut self.finish) {
            Finish::Unsaid => None,
            Finish::Land => Some(Item::new(command::LAND, frame::HOME, last.at, 0.0)),
            Finish::ReturnHome => Some(Item::aside(command::RETURN_TO_LAUNCH, [0.0; 4])),
            Finish::FirstWaypoint => Some(Item::new(
                command::WAYPOINT,
                first.frame,
                first.at,
                first.altitude_m,
            )),
        });
    }
}

/// MAVLink's items for the work at a waypoint. `photo_every_m` is what the camera has been doing on the way there.
pub(super) fn camera_items(work: &CameraWork, photo_every_m: &mut Option<f64>) -> Vec<Item> {
    let aim = |pitch_deg| Item {
        altitude_m: MOUNT_AT_ANGLES,
        ..Item::aside(command::AIM_MOUNT, [pitch_deg, 0.0, 0.0, 0.0])
    };
    let mut items = Vec::from_iter(work.pitch_deg.map(aim));
    items.extend(
        work.takes_photo
            .then(|| Item::aside(command::TAKE_PHOTOS, [0.0, 0.0, 1.0, 0.0])),
    );
    if std::mem::replace(photo_every_m, work.photo_every_m) != work.photo_every_m {
        // The third parameter takes a photo at once, so that both ends of a line have one.
        items.push(Item::aside(
            command::CAMERA_BY_DISTANCE,
            [work.photo_every_m.unwrap_or(0.0), 0.0, 1.0, 0.0],
        ));
    }
    items
}
