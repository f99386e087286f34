//! Plans a trip as a mission: from the ground to the ground, and within the limits as it is flown.

use nalgebra::Point2;

use super::airframe::Airframe;
use super::allowance::Allowance;
use super::autopilot::Autopilot;
use super::job::Job;
use super::model::Mission;
use super::options::{Altitude, MissionOptions};
use crate::error::{Error, Result};
use crate::planner::{Plan, Planner, Trip};
use crate::route::{Report, Route, wgs84};
use crate::vehicle::Limit;

/// A mission that keeps every limit, and the route that it flies.
#[derive(Debug, Clone)]
pub struct MissionPlan {
    pub(super) mission: Mission,
    pub(super) report: Report,
    pub(super) cruise: Plan,
    pub(super) goal: usize,
    pub(super) allowance: Allowance,
}

impl MissionPlan {
    /// What the autopilot is told.
    pub fn mission(&self) -> &Mission {
        &self.mission
    }

    /// The path that is flown or driven, from the ground to the ground.
    pub fn route(&self) -> &Route {
        &self.report.routes[0]
    }

    /// Its check, which has no breach.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The plan that it was made from, which leaves out the take-off and the landing and keeps to narrower limits.
    pub fn cruise(&self) -> &Plan {
        &self.cruise
    }

    /// Which of the trip's goals it ends at, from 0.
    pub fn goal(&self) -> usize {
        self.goal
    }

    /// The notes and warnings to show to whoever flies it.
    pub fn notes(&self) -> &[String] {
        &self.mission.notes
    }

    /// How far inside each limit of height the flight is kept, in metres.
    pub fn height_allowance_m(&self) -> f64 {
        self.allowance.height_m
    }

    /// How far beyond the margin it is kept from ground and zones at its sides, in metres.
    pub fn side_allowance_m(&self) -> f64 {
        self.allowance.side_m
    }
}

impl Planner {
    /// Plans a trip from the ground to the ground, as a mission that keeps the limits as it is flown.
    ///
    /// An aircraft with a turn radius gets a climb-out and an approach, on the trip's headings or on ones that suit
    /// the ground and the wind. Any other rises and lands vertically. Finding no mission is [`Error::NoRoute`].
    ///
    /// ```
    /// use switchback::{LatLon, MissionOptions, Planner, Terrain, Trip, Vehicle};
    ///
    /// let terrain = Terrain::open("dem/st_helens.tif")?;
    /// let planner = Planner::new(&terrain, Vehicle::multirotor());
    /// let trip = Trip::new(LatLon::new(46.2005, -122.2420), LatLon::new(46.21, -122.23));
    /// let plan = planner.plan_mission(&trip, &MissionOptions::new())?;
    /// assert!(planner.check_mission(plan.mission())?.keeps_every_limit());
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn plan_mission(&self, trip: &Trip, options: &MissionOptions) -> Result<MissionPlan> {
        if self.vehicle().limit(Limit::Footprint).is_some() {
            let problem = "plans on smoothed ground, and a mission on the DEM's own. Drop it, or save the route as .gpx";
            return Err(Error::setting("--footprint", problem));
        }
        if self.terrain().is_coarsened() {
            let problem = "a coarsened DEM does not give the height of home. \
                           Plan on the full one, and pass this planner to MissionOptions::search_first_with";
            return Err(Error::setting("--resolution", problem));
        }
        if wgs84::lat_lon(self.terrain().frame(), Point2::origin()).is_none() {
            return Err(Error::setting("a mission", wgs84::NO_CRS));
        }
        let needs_ardupilot = options.altitude == Altitude::Terrain && options.autopilot.is_none();
        let autopilot = if needs_ardupilot {
            Some(Autopilot::ArduPilot)
        } else {
            options.autopilot
        };
        autopilot.map_or(Ok(()), |it| it.suits(self.vehicle(), options.altitude))?;
        if self.may_change_places_of(trip) {
            // The places are settled by a bare route, since a take-off and a landing are laid out from them.
            let bare = self.plan_trip(trip)?;
            let settled = bare.trip().unwrap_or(trip);
            let mut plan = self.clone().snap_m(0.0).plan_mission(settled, options)?;
            plan.goal = bare.goal();
            plan.cruise.take_snaps_of(&bare);
            return Ok(plan);
        }
        // Bad input is named in the user's own limits, before any is narrowed.
        self.search(trip)?;
        let mut best: Option<MissionPlan> = None;
        let mut first_failure = None;
        for (goal, &place) in trip.goals().iter().enumerate() {
            let allowance = Allowance::for_flight(self.vehicle(), Airframe::of(self.vehicle()));
            let job = Job {
                planner: self,
                trip: trip.clone().between(trip.start(), place),
                options,
                autopilot,
                allowance,
            };
            match job.run() {
                Ok(plan)
                    if best
                        .as_ref()
                        .is_some_and(|best| best.route().cost() <= plan.route().cost()) => {}
                Ok(plan) => best = Some(MissionPlan { goal, ..plan }),
                Err(failure @ Error::NoRoute(_)) => drop(first_failure.get_or_insert(failure)),
                Err(error) => return Err(error),
            }
        }
        best.ok_or_else(|| {
            first_failure.unwrap_or_else(|| Error::setting("--to", "a mission needs a goal"))
        })
    }
}
