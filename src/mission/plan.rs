//! Plans a trip as a mission: from the ground to the ground, and within the limits as it is flown.

use std::borrow::Cow;

use super::mission_plan::MissionPlan;
use super::pipeline::Pipeline;
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::mission::Airframe;
use crate::mission::MissionOptions;
use crate::planner::{Planner, Trip};
use crate::route::Fault;

impl Planner {
    /// Plans a trip from the ground to the ground, as a mission that keeps the limits as it is flown.
    ///
    /// An aircraft with a turn radius gets a climb-out and an approach, on the trip's headings or on ones that suit
    /// the ground and the wind. Any other rises and lands vertically. Finding no mission is [`Error::NoRoute`].
    ///
    /// The mission holds the [parameters](crate::Mission::parameter_changes) that make its returns safe. An
    /// aeroplane's may have to be for ArduPilot alone for that, unless another autopilot is named.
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
        if let Cow::Owned(timed) = self.timed() {
            return timed.plan_mission(trip, options);
        }
        if self.may_change_places_of(trip) {
            // The places are settled first, since a take-off and a landing are laid out from them.
            let settled = Pipeline::new(self, trip.clone(), options)?.settle()?;
            let mut plan = self
                .clone()
                .snap_m(0.0)
                .plan_mission(&settled.trip, options)?;
            plan.goal = settled.goal;
            plan.cruise.set_snaps(&settled.snaps);
            return Ok(plan);
        }
        // Bad input is named in the user's own limits, before any is narrowed.
        self.search(trip)?;
        let mut best: Option<MissionPlan> = None;
        let mut first_failure = None;
        for (goal, &place) in trip.goals().iter().enumerate() {
            let pipeline = Pipeline::new(self, trip.clone().between(trip.start(), place), options)?;
            match pipeline.run() {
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
            first_failure.unwrap_or_else(|| Error::setting(Setting::To, "a mission needs a goal"))
        })
    }
}

impl Pipeline<'_> {
    pub(super) fn run(&self) -> Result<MissionPlan> {
        self.allow_work()?;
        let vehicle = self.planner.vehicle();
        if let Some(fault) = Fault::of_wind(vehicle) {
            return Err(self.no_mission(fault.message()));
        }
        if Airframe::of(vehicle) == Airframe::Aeroplane {
            return self.plan_for_aeroplane();
        }
        if vehicle.flies() {
            self.check_vertical_ends()?;
        }
        self.plan_along_route()
    }
}
