//! The steps of planning a mission to one goal that every vehicle takes: search, set the altitudes, write and check.

use super::allowance::{Allowance, within};
use super::altitude::Altitude;
use super::altitude_solver::{Aims, Outcome, Trouble, solve};
use super::autopilot::Autopilot;
use super::check::Scope;
use super::draft::{MissionDraft, SAME_CELLS};
use super::fence_in::fences;
use super::flight_plan::FlightPlan;
use super::mission_plan::MissionPlan;
use super::model::{Item, Mission, command};
use super::onboard_terrain::OnboardTerrain;
use super::sequencer::speeds::CLIMB_SPEED;
use super::work::Pass;
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::mission::Airframe;
use crate::mission::MissionOptions;
use crate::planner::{Cause, NoRoute, Place, Plan, Planner, Search, Trip};
use crate::route::{Breach, Fault, Route, wgs84};
use crate::terrain::{Frame, Location};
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
    pub allowance: Allowance,
    /// The mission with all but its items: its autopilot, its parameters, and any fences and rally points that it keeps.
    pub blank: Mission,
    /// Those of a survey. Their corners are the trip's via points.
    pub passes: &'a [Pass],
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
        let (vehicle, airframe) = (planner.vehicle(), Airframe::of(planner.vehicle()));
        let needs_ardupilot =
            (options.altitude == Altitude::Terrain).then_some(Autopilot::ArduPilot);
        let autopilot = options
            .autopilot
            .or(options.parameters.autopilot())
            .or(needs_ardupilot);
        autopilot.map_or(Ok(()), |it| it.suits(vehicle, options.altitude))?;
        let mut blank = Mission {
            autopilot,
            goes_on_without_link: true,
            ..Mission::default()
        }
        .with_parameters(options.parameters.clone())?;
        if let Some(aircraft) = options.aircraft {
            blank = blank.for_aircraft(aircraft)?;
        }
        // A mission that is ArduPilot's alone commands its own rates.
        blank.items.extend(
            (autopilot == Some(Autopilot::ArduPilot)).then(|| Item::speed(CLIMB_SPEED, 0.0)),
        );
        blank.set_handling(vehicle, airframe);
        blank.items.clear();
        if !options.rally.is_empty() && !options.has_safe_return {
            blank.use_rally_points(airframe);
        }
        Ok(Self {
            planner,
            trip,
            options,
            allowance: Allowance::for_flight(vehicle, airframe),
            blank,
            passes: &[],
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
        let cruise = self.cruise(&self.with_safe_returns(narrowed)?, &trip, u64::MAX);
        let cruise = cruise
            .map_err(|error| self.blame_returns(error))?
            .ok_or_else(|| self.no_mission("no route was found"))?;
        if !self.planner.vehicle().flies() {
            return self.finish_for_rover(cruise);
        }
        let draft = self.draft_along(&self.path_of(&cruise))?;
        let needs_solving = has_levels(cruise.route())
            || self.follows_terrain()
            || !self.passes.is_empty()
            || self.options.has_safe_return;
        let draft = match needs_solving {
            true => self
                .solve_altitudes(&draft, &[])?
                .map_err(|trouble| self.no_heights(trouble))?,
            false => self.improved(draft)?,
        };
        self.finish(draft, cruise, Vec::new())
    }

    /// A draft that keeps the limits, with other altitudes if it needs them to keep those in other air too.
    pub fn improved(&self, draft: MissionDraft) -> Result<MissionDraft> {
        let mission = self.mission_of(&draft)?;
        let (report, _) = self.planner.check_within(&mission, Scope::OtherAir)?;
        let spread_k = self
            .flight_plan(&mission, mission.autopilots()[0])?
            .altimeter
            .spread_k;
        let is_enough = report.temperatures.is_none_or(|it| {
            (it.assumed_c - it.coldest_c)
                .min(it.warmest_c - it.assumed_c)
                .round()
                >= spread_k
        });
        if is_enough && !self.follows_terrain() && !self.options.has_safe_return {
            return Ok(draft);
        }
        Ok(self.solve_altitudes(&draft, &[])?.unwrap_or(draft))
    }

    fn follows_terrain(&self) -> bool {
        self.options.altitude == Altitude::Terrain && self.planner.vehicle().flies()
    }

    pub fn flight_plan(&self, mission: &Mission, autopilot: Autopilot) -> Result<FlightPlan> {
        let flight_plan =
            mission.flight_plan(self.planner.terrain(), self.planner.vehicle(), autopilot);
        flight_plan.map_err(|problem| self.no_mission(problem))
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
            self.blank.autopilot,
        )
    }

    /// Sets the draft's heights for the flight, or else gives the place that has none. `pinned` points keep theirs.
    pub fn solve_altitudes(
        &self,
        draft: &MissionDraft,
        pinned: &[Point3<f64>],
    ) -> Result<Result<MissionDraft, Trouble>> {
        let returns = match self.options.has_safe_return {
            true => self.return_rules(draft)?,
            false => Vec::new(),
        };
        self.solve_with_returns(draft, pinned, returns)
    }

    /// The same, so that every return by these rules is safe.
    pub fn solve_with_returns(
        &self,
        draft: &MissionDraft,
        pinned: &[Point3<f64>],
        returns: Vec<FlightPlan>,
    ) -> Result<Result<MissionDraft, Trouble>> {
        let terrain = self.planner.terrain();
        // DJI's and Litchi's missions have no take-off of their own to set.
        let blank = Mission {
            autopilot: self.blank.autopilot.filter(|it| it.speaks_mavlink()),
            ..self.blank.clone()
        };
        let mission = draft.to_mission(terrain, self.planner.vehicle(), &blank, Altitude::Sea);
        let flight_plan = self.flight_plan(
            &mission.map_err(|problem| self.no_mission(problem))?,
            blank.autopilots()[0],
        )?;
        let is_pinned = |index: &usize| {
            pinned
                .iter()
                .any(|point| (point - flight_plan.setpoints[*index].point()).norm() < SAME_CELLS)
        };
        let mut aims = Aims {
            autopilots: blank.autopilots(),
            pinned: (0..flight_plan.setpoints.len()).filter(is_pinned).collect(),
            onboard: (self.follows_terrain() && self.blank.is_mavlink())
                .then(|| OnboardTerrain::new(terrain, &flight_plan)),
            returns,
            // The take-off and the landing are no waypoints.
            most_setpoints: self.most_waypoints().saturating_add(2),
            ..Aims::default()
        };
        self.aim_at_passes(&mut aims, &flight_plan)?;
        Ok(
            match solve(self.planner, self.allowance, &flight_plan, &aims)? {
                Outcome::Solved(setpoints) => Ok(draft.with_setpoints(&setpoints)),
                Outcome::Stuck(trouble) => Err(trouble),
            },
        )
    }

    /// Writes the draft as a mission, which is returned only if it passes the check that anyone's would get.
    pub fn finish(
        &self,
        draft: MissionDraft,
        cruise: Plan,
        notes: Vec<Notice>,
    ) -> Result<MissionPlan> {
        let follows_terrain = self.follows_terrain();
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
            return Err(self.too_much(Cause::TooManyWaypoints, reason));
        }
        let mut mission = self.mission_of(&draft)?;
        self.add_work(&mut mission)?;
        let (flown, _) = self.planner.check_within(&mission, Scope::Flight)?;
        if let Some(route) = flown.routes.first().filter(|_| flown.breaches.is_empty()) {
            self.add_fences(&mut mission, &draft, route)?;
            mission.set_fences(Airframe::of(self.planner.vehicle()));
            if !self.options.has_safe_return {
                self.planner
                    .make_returns_safe(&mut mission, flown.measures().energy_j)?;
            }
        }
        let (mut report, refusals) = self.planner.check_within(&mission, Scope::Returns)?;
        let is_of_return = |breach: &&Breach| matches!(breach.fault, Fault::Return { .. });
        let mut breaches = report
            .breaches
            .iter()
            .filter(|breach| !is_of_return(breach));
        if let Some(breach) = breaches.find(|&breach| !refusals.contains(breach)) {
            return Err(self.breaks(breach));
        }
        // With no autopilot named, a planned mission must suit both.
        if let Some(refusal) = refusals.first() {
            return Err(self.no_mission(refusal.fault.message()));
        }
        if let Some(part) = report.unchecked.first() {
            return Err(self.no_mission(part));
        }
        self.allow_returns(&mut mission, &report)?;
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
        mission.notes.extend(
            report
                .notes
                .iter()
                .filter(|it| it.kind == NoticeKind::Operation && !mission.notes.contains(it))
                .cloned()
                .collect::<Vec<_>>(),
        );
        mission
            .notes
            .extend(report.routes[0].datum_note(allowance.side_m));
        Ok(MissionPlan {
            mission,
            report,
            cruise,
            goal: 0,
            allowance,
            photos: self.photos(&draft)?,
        })
    }

    fn breaks(&self, breach: &Breach) -> Error {
        let grid = self.planner.terrain().frame();
        let place = name_of(grid, grid.point_to_grid(breach.at).xy());
        let reason = message!(
            "the best mission found breaks a limit at {place}: {}",
            breach.fault.message()
        );
        match breach.fault {
            Fault::Temperature { .. } => self.failure(
                Cause::Temperature,
                message!("{}. {}", reason, temperature_advice(self.planner)),
            ),
            Fault::Battery { .. } => self.too_much(Cause::Battery, reason),
            _ => self.no_mission(reason),
        }
    }

    fn too_much(&self, cause: Cause, reason: Message) -> Error {
        self.failure(
            if self.options.is_sortie {
                cause
            } else {
                Cause::Mission
            },
            reason,
        )
    }

    fn add_fences(&self, mission: &mut Mission, draft: &MissionDraft, route: &Route) -> Result<()> {
        if !mission.fences.is_empty() && self.planner.zones().len() > mission.fences.len() {
            let words = "the mission keeps its own fences. The other zones are avoided, and are not added as fences";
            mission.notes.push(Notice::note(NoticeKind::Fence, words));
        }
        if !mission.fences.is_empty() || !mission.is_mavlink() {
            return Ok(());
        }
        let points = [draft.home]
            .into_iter()
            .chain(draft.take_off)
            .chain(draft.waypoints.iter().copied())
            .chain(draft.landing);
        let places: Vec<_> = points.map(|point| point.xy()).collect();
        let (fences, note) = fences(self.planner.zones(), route, &places);
        mission.fences = fences;
        // A fence's long side is not quite the zone's, so a flight that skirts the one may touch the other.
        if !mission.fences.is_empty()
            && !self
                .planner
                .check_within(mission, Scope::Flight)?
                .0
                .keeps_every_limit()
        {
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
            let (report, _) = narrowed.check_within(&mission, Scope::Flight)?;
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

    pub fn mission_of(&self, draft: &MissionDraft) -> Result<Mission> {
        let mission = draft.to_mission(
            self.planner.terrain(),
            self.planner.vehicle(),
            &self.blank,
            self.options.altitude,
        );
        let mission = mission.map_err(|problem| self.no_mission(problem))?;
        self.planner.with_rally_places(mission, &self.options.rally)
    }

    pub fn most_waypoints(&self) -> usize {
        let autopilot = self.blank.autopilot.unwrap_or(Autopilot::Px4);
        let others = if autopilot.speaks_mavlink() {
            MOST_OTHER_ITEMS + self.items_of_work()
        } else {
            0
        };
        autopilot
            .most_items()
            .saturating_sub(others)
            .min(self.options.max_waypoints.unwrap_or(usize::MAX))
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

    pub fn no_heights(&self, trouble: Trouble) -> Error {
        let mut reason = message!(
            "no heights were found that keep the limits, as the track is flown, near {}: {}",
            self.name(trouble.at),
            trouble.fault.message()
        );
        if self.follows_terrain() && self.blank.is_mavlink() {
            reason.push(message!(". The coarse ground that the aircraft holds takes up some of the room, and with {} it takes none", Setting::Altitude.at("home")));
        }
        self.blame_returns(self.no_mission(reason))
    }

    pub fn no_mission(&self, reason: impl Into<Message>) -> Error {
        self.failure(Cause::Mission, reason)
    }

    pub fn failure(&self, cause: Cause, reason: impl Into<Message>) -> Error {
        let home = self
            .ground_at(self.trip.start())
            .map(|home| self.planner.on_map(home));
        match home.and_then(|home| self.planner.route(&[home, home])) {
            Ok(at_home) => Error::NoRoute(Box::new(NoRoute::new(cause, reason, at_home))),
            Err(error) => error,
        }
    }

    pub fn name(&self, at: Point2<f64>) -> String {
        name_of(self.planner.terrain().frame(), at)
    }
}

/// A place in cells, as it can be typed.
pub(crate) fn name_of(grid: &Frame, at: Point2<f64>) -> String {
    let place = wgs84::lat_lon(grid, at).map_or(Location::Grid(at.into()), Location::from);
    format!("{place:.5}")
}

/// Whether a route may pass over or under a zone, where neither its search nor its check knows of the allowance.
pub(super) fn has_levels(route: &Route) -> bool {
    let zones = &route.obstacles().zones;
    zones.has_floors() || zones.has_tops()
}

/// What to do about a breach named `temperature`.
fn temperature_advice(planner: &Planner) -> Message {
    match planner.vehicle().temperature() {
        None => message!(
            "Give {} in degrees Celsius at home, so that the altitudes can be corrected for it",
            Setting::Temperature
        ),
        Some(_) => message!(
            "Widen the band of heights, or give {} that take heights from GPS",
            Setting::Params
        ),
    }
}
