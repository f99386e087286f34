//! What a mission does on its way: passes along which the camera runs, and sites at which it waits or takes a photo.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use nalgebra::{Point2, Point3, Vector2};

use super::airframe::Airframe;
use super::altitude_solver::Aims;
use super::convert::camera_items;
use super::draft::MissionDraft;
use super::flight_plan::FlightPlan;
use super::model::{CameraWork, Item, Mission, command};
use super::pipeline::Pipeline;
use super::sequencer::speeds::GROUND_SPEED;
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::route::wgs84::in_cells;
use crate::vehicle::Spec;

/// A waypoint that is this near to a place is at it.
const AT_PLACE_M: f64 = 0.25;
const STRAIGHT_DOWN_DEG: f64 = -90.0;
/// Litchi's 14 waits of 32 s are the least that any autopilot holds.
const LONGEST_HOLD_S: f64 = 448.0;
/// MAVLink starts and stops the camera, and changes the speed twice.
pub(crate) const ITEMS_OF_A_PASS: usize = 4;

/// The altitude, at a place in cells, from which a pass's height is measured.
pub(crate) type Datum = Arc<dyn Fn(Point2<f64>) -> Option<f64> + Send + Sync>;

/// A stretch that is flown as it is drawn, with the camera running.
#[derive(Clone)]
pub(crate) struct Pass {
    /// In cells. It has two points or more.
    pub track: Vec<Point2<f64>>,
    pub datum: Datum,
    pub height_m: f64,
    pub photo_every_m: f64,
    pub speed_m_s: f64,
}

/// Where a photo of a pass is taken, in cells and metres.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Photo {
    pub at: Point3<f64>,
    /// A metre east and north along the pass.
    pub course: Vector2<f64>,
}

/// What is done at one waypoint.
#[derive(Default)]
struct Work {
    camera: CameraWork,
    hold_s: f64,
    speed_m_s: Option<f64>,
}

impl Pipeline<'_> {
    /// Refuses a hold that cannot be flown.
    pub(super) fn allow_work(&self) -> Result<()> {
        let is_aeroplane = Airframe::of(self.planner.vehicle()) == Airframe::Aeroplane;
        for (number, via) in (1..).zip(self.trip.vias()) {
            let problem = match via.hold_s {
                0.0 => continue,
                _ if is_aeroplane => {
                    message!("point {number} has a hold, and an aeroplane cannot wait. Drop it")
                }
                0.0..=LONGEST_HOLD_S => continue,
                hold_s => {
                    message!("point {number} has a hold of {hold_s} s; give 0 to {LONGEST_HOLD_S}")
                }
            };
            return Err(Error::setting(Setting::Via, problem));
        }
        Ok(())
    }

    /// The most items that the work adds to a mission for ArduPilot or PX4.
    pub(super) fn items_of_work(&self) -> usize {
        let photos = self.trip.vias().iter().filter(|it| it.takes_photo).count();
        photos + ITEMS_OF_A_PASS * self.passes.len() + usize::from(!self.passes.is_empty())
    }

    /// For each of some places in order, the index of the next waypoint that is there.
    fn indices_of(
        &self,
        places: impl Iterator<Item = Point2<f64>>,
        waypoints: &[Point2<f64>],
    ) -> Result<Vec<usize>> {
        let grid = self.planner.terrain().frame();
        let mut index = 0;
        let find = |at: Point2<f64>| {
            let later = waypoints[index..]
                .iter()
                .position(|&it| grid.run_m(it, at) <= AT_PLACE_M);
            index += later.ok_or_else(|| {
                self.no_mission(format!("the mission has no waypoint at {}", self.name(at)))
            })?;
            Ok(index)
        };
        places.map(find).collect()
    }

    /// For each pass, the indices of its first waypoint and its last.
    fn spans_of_passes(&self, waypoints: &[Point2<f64>]) -> Result<Vec<RangeInclusive<usize>>> {
        let indices = self.indices_of(
            self.passes.iter().flat_map(|pass| pass.track.clone()),
            waypoints,
        )?;
        let mut rest = &indices[..];
        let span = |pass: &Pass| {
            let own;
            (own, rest) = rest.split_at(pass.track.len());
            own[0]..=own[own.len() - 1]
        };
        Ok(self.passes.iter().map(span).collect())
    }

    /// Aims at each pass's height, however many waypoints that takes.
    pub(super) fn aim_at_passes(&self, aims: &mut Aims, flight_plan: &FlightPlan) -> Result<()> {
        if self.passes.is_empty() {
            return Ok(());
        }
        let places = Vec::from_iter(flight_plan.setpoints.iter().map(|it| it.at));
        (aims.meant_m, aims.datums) = (vec![None; places.len()], vec![None; places.len()]);
        aims.most_setpoints = usize::MAX;
        for (pass, span) in self.passes.iter().zip(self.spans_of_passes(&places)?) {
            for setpoint in span.skip(1) {
                aims.meant_m[setpoint] = Some(pass.height_m);
                aims.datums[setpoint] = Some(pass.datum.clone());
            }
        }
        Ok(())
    }

    /// Those of the passes, which have one at each end.
    pub(super) fn photos(&self, draft: &MissionDraft) -> Result<Vec<Photo>> {
        let grid = self.planner.terrain().frame();
        let places = Vec::from_iter(draft.waypoints.iter().map(Point3::xy));
        let mut photos = Vec::new();
        for (pass, span) in self.passes.iter().zip(self.spans_of_passes(&places)?) {
            let (mut due_m, mut last) = (0.0, None);
            for [from, to] in draft.waypoints[span].array_windows() {
                let leg_m = grid.offset_m(from.xy().into(), to.xy().into());
                let Some(course) = leg_m.try_normalize(0.0) else {
                    continue;
                };
                while due_m < leg_m.norm() {
                    photos.push(Photo {
                        at: from.lerp(to, due_m / leg_m.norm()),
                        course,
                    });
                    due_m += pass.photo_every_m;
                }
                due_m -= leg_m.norm();
                last = Some(Photo { at: *to, course });
            }
            photos.extend(last);
        }
        Ok(photos)
    }

    /// By the index of the waypoint.
    fn work_at(&self, waypoints: &[Point2<f64>]) -> Result<BTreeMap<usize, Work>> {
        let vehicle = self.planner.vehicle();
        let mut work = BTreeMap::<usize, Work>::new();
        let sites = Vec::from_iter(self.trip.vias().iter().filter(|it| it.has_work()));
        let places = sites
            .iter()
            .map(|&&site| Ok(self.ground_at(site)?.xy()))
            .collect::<Result<Vec<_>>>()?;
        for (site, index) in sites
            .iter()
            .zip(self.indices_of(places.into_iter(), waypoints)?)
        {
            let here = work.entry(index).or_default();
            here.hold_s += site.hold_s;
            here.camera.takes_photo |= site.takes_photo;
        }
        for (pass, span) in self.passes.iter().zip(self.spans_of_passes(waypoints)?) {
            for index in span.clone() {
                let (here, goes_on) = (work.entry(index).or_default(), index < *span.end());
                here.camera.photo_every_m = goes_on.then_some(pass.photo_every_m);
                here.speed_m_s = Some(if goes_on {
                    pass.speed_m_s
                } else {
                    vehicle.spec(Spec::Speed)
                });
            }
        }
        // The gimbal turns on the way out. An aeroplane's camera is taken to be fixed.
        if !self.passes.is_empty() && Airframe::of(vehicle) == Airframe::Rotorcraft {
            work.entry(0).or_default().camera.pitch_deg = Some(STRAIGHT_DOWN_DEG);
        }
        Ok(work)
    }

    /// Gives a mission of bare waypoints its holds, its speeds and its camera's work.
    pub(super) fn add_work(&self, mission: &mut Mission) -> Result<()> {
        if self.passes.is_empty() && !self.trip.vias().iter().any(|it| it.has_work()) {
            return Ok(());
        }
        let terrain = self.planner.terrain();
        let is_waypoint = |item: &Item| item.command == command::WAYPOINT;
        let places = mission
            .items
            .iter()
            .filter(|it| is_waypoint(it))
            .map(|it| in_cells(terrain, it.at));
        let places = places
            .collect::<Result<Vec<_>, _>>()
            .map_err(|problem| self.no_mission(problem))?;
        let mut work = self.work_at(&places)?;
        let (mut index, mut photo_every_m, mut speed_m_s) =
            (0, None, self.planner.vehicle().spec(Spec::Speed));
        for mut item in std::mem::take(&mut mission.items) {
            if !is_waypoint(&item) {
                mission.items.push(item);
                continue;
            }
            let here = work.remove(&index).unwrap_or_default();
            index += 1;
            item.params[0] = here.hold_s;
            let new_m_s = here.speed_m_s.filter(|&it| it != speed_m_s);
            speed_m_s = new_m_s.unwrap_or(speed_m_s);
            if mission.is_mavlink() {
                mission.items.push(item);
                mission
                    .items
                    .extend(new_m_s.map(|it| Item::speed(GROUND_SPEED, it)));
                mission
                    .items
                    .extend(camera_items(&here.camera, &mut photo_every_m));
            } else {
                mission.items.push(Item {
                    camera: here.camera,
                    speed_m_s: Some(speed_m_s),
                    curve_m: 0.0,
                    ..item
                });
            }
        }
        if !mission.is_mavlink() {
            mission.fit_curves(terrain);
        }
        Ok(())
    }
}
