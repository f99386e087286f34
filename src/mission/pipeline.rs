//! The steps of planning a mission to one goal that every vehicle takes: search, set the altitudes, write and check.

use super::allowance::{Allowance, within};
use super::altitude::Altitude;
use super::altitude_solver::{AltitudeSolver, Outcome, Side};
use super::autopilot::Autopilot;
use super::draft::MissionDraft;
use super::fence_in::fences;
use super::mission_plan::MissionPlan;
use super::model::{Kept, Mission, command};
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::mission::Airframe;
use crate::mission::MissionOptions;
use crate::planner::{NoRoute, Place, Plan, Planner, Search, Trip};
use crate::route::{Fault, Route, wgs84};
use crate::terrain::Location;
use crate::vehicle::Limit;
use nalgebra::{Point2, Point3, Vector3};

/// Take-off, three speeds and landing.
const MOST_OTHER_ITEMS: usize = 5;
/// Each round halves the legs on which following the terrain breaks a limit.
const MOST_SPLITS: usize = 10;

/// The planning of a mission to one goal.
pub(super) struct Pipeline<'a> {
    pub planner: &'a Planner,
    pub trip: Trip,
    pub options: &'a MissionOptions,
    pub autopilot: Option<Autopilot>,
    pub allowance: Allowance,
    /// The mission that it is smoothed from, whose fences and rally points it keeps.
    pub source: Option<&'a Mission>,
}

impl<'a> Pipeline<'a> {
    /// Refuses a planner and options that no mission can come of.
    pub fn new(planner: &'a Planner, trip: Trip, options: &'a MissionOptions) -> Result<Self> {
        if wgs84::lat_lon(planner.terrain().frame(), Point2::origin()).is_none() {
            return Err(Error::setting(
                Setting::Dem,
                message!(
                    "has no known CRS, and a mission holds latitude and longitude. Give {}",
                    Setting::Crs
                ),
            ));
        }
        let needs_ardupilot = options.altitude == Altitude::Terrain && options.autopilot.is_none();
        let autopilot = if needs_ardupilot {
            Some(Autopilot::ArduPilot)
        } else {
            options.autopilot
        };
        autopilot.map_or(Ok(()), |it| it.suits(planner.vehicle(), options.altitude))?;
        Ok(Self {
            planner,
            trip,
            options,
            autopilot,
            allowance: Allowance::for_flight(planner.vehicle(), Airframe::of(planner.vehicle())),
            source: None,
        })
    }

    /// Fails at once if a rotorcraft cannot rise from the start, or sink to the goal, through the clearance.
    pub fn check_vertical_ends(&self) -> Result<()> {
        let clearance_m = self
            .planner
            .vehicle()
            .limit(Limit::Clearance)
            .unwrap_or(0.0);
        for (place, what) in [
            (self.trip.start(), "take-off"),
            (self.trip.goals()[0], "landing"),
        ] {
            let ground = self.ground_at(place)?;
            let above = ground + Vector3::z() * clearance_m;
            if let Some(breach) = self.planner.check_near_ground([ground, above])?.first() {
                return Err(self.no_mission(format!("in the {what}, {}", breach.fault)));
            }
        }
        Ok(())
    }

    /// For a vehicle that keeps to straight legs, the route is the mission.
    pub fn plan_along_route(&self) -> Result<MissionPlan> {
        let narrowed = self
            .allowance
            .narrow_planner(self.planner)
            .max_waypoints(self.most_waypoints());
        let trip = self
            .trip
            .with_places(|place| within(&narrowed, self.planner, place))?;
        let cruise = self.search(&narrowed, &trip)?.finish()?;
        let draft = self.draft_along(&self.path_of(&cruise))?;
        let zones = &cruise.route().obstacles().zones;
        let is_exact = !(zones.has_floors() || zones.has_tops());
        if is_exact || !self.planner.vehicle().flies() {
            return self.finish(draft, cruise, Vec::new());
        }
        // The search knows no allowance over or under a zone.
        match self.solve_altitudes(&draft, &[])? {
            Ok(solved) => self.finish(solved, cruise, Vec::new()),
            Err(at) => Err(self.no_heights(at)),
        }
    }

    /// Starts a search under narrowed limits, which may shut out an end that the user's own allow.
    pub fn search(&self, narrowed: &Planner, trip: &Trip) -> Result<Search> {
        match narrowed.search(trip) {
            Err(error @ Error::Setting { .. }) if self.planner.vehicle().flies() => Err(self
                .no_mission(message!(
                    "the limits leave no room for the flight's allowance ({})",
                    error.message()
                ))),
            search => search,
        }
    }

    /// A path's points as they stand, with a vertical take-off and landing if it is flown.
    pub fn draft_along(&self, path: &[Point3<f64>]) -> Result<MissionDraft> {
        let draft = MissionDraft::along(self.planner.terrain(), self.planner.vehicle(), path);
        Ok(self.split(draft.map_err(|problem| self.no_mission(problem))?))
    }

    /// A plan's route on the full DEM's grid, whichever it was found on.
    pub fn path_of(&self, plan: &Plan) -> Vec<Point3<f64>> {
        let grid = self.planner.terrain().frame();
        plan.route()
            .points()
            .iter()
            .map(|&point| grid.point_to_grid(point))
            .collect()
    }

    pub fn split(&self, draft: MissionDraft) -> MissionDraft {
        draft.with_long_legs_split(
            self.planner.terrain(),
            self.planner.vehicle(),
            self.autopilot,
        )
    }

    /// Sets the draft's heights for the flight, or else gives the place that has none. `pinned` points keep theirs.
    pub fn solve_altitudes(
        &self,
        draft: &MissionDraft,
        pinned: &[Point3<f64>],
    ) -> Result<Result<MissionDraft, Point2<f64>>> {
        let terrain = self.planner.terrain();
        let mission = draft.to_mission(terrain, self.planner.vehicle(), None, Altitude::Sea);
        let flight_plan = mission.and_then(|mission| {
            mission.flight_plan(terrain, self.planner.vehicle(), Autopilot::ArduPilot)
        });
        let flight_plan = flight_plan.map_err(|problem| self.no_mission(problem))?;
        let mut solver =
            AltitudeSolver::new(self.planner, self.allowance, &flight_plan, Side::Nearer);
        for (index, setpoint) in flight_plan.setpoints.iter().enumerate() {
            /// A place moves by less than this on its way through latitude and longitude.
            const SAME_CELLS: f64 = 1e-3;
            if pinned
                .iter()
                .any(|point| (point - setpoint.point()).norm() < SAME_CELLS)
            {
                solver.pin(index);
            }
        }
        Ok(match solver.solve()? {
            Outcome::Solved(setpoints) => Ok(draft.with_setpoints(&setpoints)),
            Outcome::Stuck(at) => Err(at),
        })
    }

    /// Writes the draft as a mission, which is returned only if it passes the check that anyone's would get.
    pub fn finish(
        &self,
        draft: MissionDraft,
        cruise: Plan,
        notes: Vec<Notice>,
    ) -> Result<MissionPlan> {
        let follows_terrain =
            self.options.altitude == Altitude::Terrain && self.planner.vehicle().flies();
        let allowance = if follows_terrain {
            self.allowance.halved()
        } else {
            self.allowance
        };
        let draft = if follows_terrain {
            self.split_for_terrain(draft, allowance)?
        } else {
            draft
        };
        if draft.waypoints.len() > self.most_waypoints() {
            let count = draft.waypoints.len();
            let reason = message!(
                "the mission needs {count} waypoints, and the autopilot or {} allows {}",
                Setting::MaxWaypoints,
                self.most_waypoints()
            );
            return Err(self.no_mission(reason));
        }
        let mut mission = self.mission_of(&draft)?;
        let (mut report, refusals) = self.planner.check_with_refusals(&mission)?;
        let mut breaches = report.breaches.iter();
        if let Some(breach) = breaches.find(|&breach| !refusals.contains(breach)) {
            let place = self.name(self.planner.terrain().frame().point_to_grid(breach.at).xy());
            return Err(self.no_mission(format!(
                "the best mission found breaks a limit at {place}: {}",
                breach.fault
            )));
        }
        // With no autopilot named, a planned mission must suit both.
        if let Some(refusal) = refusals.first() {
            return Err(self.no_mission(refusal.fault.message()));
        }
        if let Some(part) = report.unchecked.first() {
            return Err(self.no_mission(part));
        }
        if report.routes.is_empty() {
            report
                .routes
                .push(self.planner.route(&[self.planner.on_map(draft.home); 2])?);
        }
        mission.notes.push(mission.caution(self.options.altitude));
        mission
            .notes
            .extend(self.planner.vehicle().flies().then(|| allowance.note()));
        mission.notes.extend(notes);
        mission.notes.extend(report.routes[0].below_sea_warning());
        mission
            .notes
            .extend(report.routes[0].datum_note(allowance.side_m));
        if mission.fences.is_empty() && mission.is_mavlink() {
            self.add_fences(&mut mission, &draft, &report.routes[0])?;
        } else if !mission.fences.is_empty() && self.planner.zones().len() > mission.fences.len() {
            mission.notes.push(Notice::note(NoticeKind::Fence, "the mission keeps its own fences. The other zones are avoided, and are not added as fences"));
        }
        Ok(MissionPlan {
            mission,
            report,
            cruise,
            goal: 0,
            allowance,
        })
    }

    fn add_fences(&self, mission: &mut Mission, draft: &MissionDraft, route: &Route) -> Result<()> {
        let points = [draft.home]
            .into_iter()
            .chain(draft.take_off)
            .chain(draft.waypoints.iter().copied())
            .chain(draft.landing);
        let places: Vec<_> = points.map(|point| point.xy()).collect();
        let (fences, note) = fences(self.planner.zones(), route, &places);
        mission.fences = fences;
        // A fence's long side is not quite the zone's, so a flight that skirts the one may touch the other.
        if !mission.fences.is_empty() && !self.planner.check_mission(mission)?.keeps_every_limit() {
            mission.fences.clear();
            mission.notes.push(Notice::warning(
                NoticeKind::Fence,
                message!(
                    "the zones are not written as fences, as the flight might touch one. Give a {}",
                    Setting::Margin
                ),
            ));
        } else {
            mission.notes.extend(note);
        }
        Ok(())
    }

    /// Between waypoints above the terrain the vehicle rises and falls with it, so legs are halved until it may.
    fn split_for_terrain(
        &self,
        mut draft: MissionDraft,
        allowance: Allowance,
    ) -> Result<MissionDraft> {
        let narrowed = allowance.narrow_planner(self.planner);
        for _ in 0..MOST_SPLITS {
            let mission = self.mission_of(&draft)?;
            let first = mission
                .items
                .iter()
                .position(|item| item.command == command::WAYPOINT)
                .unwrap_or(0);
            let report = narrowed.check_mission(&mission)?;
            let waypoints = report
                .breaches
                .iter()
                .filter(|breach| !matches!(breach.fault, Fault::Refused { .. }))
                .filter_map(|breach| breach.leg.checked_sub(first));
            let mut faulty: Vec<_> = waypoints
                .filter(|&index| index < draft.waypoints.len())
                .collect();
            faulty.dedup();
            if faulty.is_empty() || draft.waypoints.len() > self.most_waypoints() {
                break;
            }
            for index in faulty.into_iter().rev() {
                let before = index
                    .checked_sub(1)
                    .map(|before| draft.waypoints[before])
                    .or(draft.take_off);
                let middle =
                    nalgebra::center(&before.unwrap_or(draft.home), &draft.waypoints[index]);
                draft.waypoints.insert(index, middle);
            }
        }
        Ok(draft)
    }

    fn mission_of(&self, draft: &MissionDraft) -> Result<Mission> {
        let mission = draft.to_mission(
            self.planner.terrain(),
            self.planner.vehicle(),
            self.autopilot,
            self.options.altitude,
        );
        let mut mission = mission.map_err(|problem| self.no_mission(problem))?;
        if let Some(source) = self.source {
            mission.fences.clone_from(&source.fences);
            if let Kept::Plan(document) = &source.kept {
                mission.kept = Kept::RallyPoints(document["rallyPoints"].clone());
            }
        }
        Ok(mission)
    }

    fn most_waypoints(&self) -> usize {
        let autopilot = self.autopilot.unwrap_or(Autopilot::Px4);
        let others = if autopilot.speaks_mavlink() {
            MOST_OTHER_ITEMS
        } else {
            0
        };
        (autopilot.most_items() - others).min(self.options.max_waypoints.unwrap_or(usize::MAX))
    }

    /// The ground at a place, in cells and metres.
    pub fn ground_at(&self, place: Place) -> Result<Point3<f64>> {
        let terrain = self.planner.terrain();
        let at = terrain.frame().locate(place.location())?;
        let ground_m = terrain.height_m(at).ok_or_else(|| {
            Error::setting(
                Setting::Point,
                format!("the DEM has no data at {}", place.location()),
            )
        })?;
        Ok(Point3::new(at.column, at.row, ground_m))
    }

    pub fn no_heights(&self, at: Point2<f64>) -> Error {
        self.no_mission(format!(
            "no heights were found that keep the limits, as the track is flown, near {}",
            self.name(at)
        ))
    }

    pub fn no_mission(&self, reason: impl Into<Message>) -> Error {
        let home = self
            .ground_at(self.trip.start())
            .map(|home| self.planner.on_map(home));
        match home.and_then(|home| self.planner.route(&[home, home])) {
            Ok(at_home) => Error::NoRoute(Box::new(NoRoute::new(
                crate::Cause::Mission,
                reason,
                at_home,
            ))),
            Err(error) => error,
        }
    }

    pub fn name(&self, at: Point2<f64>) -> String {
        let place = wgs84::lat_lon(self.planner.terrain().frame(), at)
            .map_or(Location::Grid(at.into()), Location::from);
        format!("{place:.5}")
    }
}
