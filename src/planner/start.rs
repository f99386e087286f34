//! The start of a query: checks its settings, and makes the [`Search`] for its first attempt.

use std::sync::Arc;

use super::coarse_to_fine::Refinement;
use super::driver::Search;
use super::front::Planner;
use super::itinerary::Rejection;
use super::outcome::Plan;
use super::query::Query;
use super::snap::allow_distance;
use super::{Attempt, Cause, Place, Stopped, Trip};
use crate::clock::HAS_CLOCK;
use crate::error::{Error, Result};
use crate::grid::Direction;
use crate::legs::LegValidator;
use crate::message::{Setting, message};
use crate::route::Fault;
use crate::search::{Job, Weight};
use crate::smooth::Smoothing;
use crate::vehicle::{Limit, Objective};

impl Planner {
    /// Plans from one place to another. Finding no route is [`Error::NoRoute`].
    pub fn plan(&self, from: impl Into<Place>, to: impl Into<Place>) -> Result<Plan> {
        self.plan_trip(&Trip::new(from, to))
    }

    /// Plans a trip.
    pub fn plan_trip(&self, trip: &Trip) -> Result<Plan> {
        self.search(trip)?.finish()
    }

    /// Starts a search that the caller runs a step or a slice at a time.
    pub fn search(&self, trip: &Trip) -> Result<Search> {
        self.threads().run(|| self.timed().search_in_time(trip))
    }

    fn search_in_time(&self, trip: &Trip) -> Result<Search> {
        self.validate()?;
        self.make_room_for(2 + trip.vias().len())?;
        let legs = self.legs()?;
        let attempt = Attempt::first(self, &legs, trip)?;
        let search = match self.search_attempt(attempt.clone()) {
            // A place with no data is bad input only if no snapping mends it.
            Err(error @ Error::Setting { .. }) if attempt.may_snap() => {
                let cancel = &self.settings.limits.cancel;
                let snapping = Job::new(attempt.snapped(self.settings.snap_m));
                let snapped = snapping.finish_unless(|| cancel.is_cancelled());
                let snapped = snapped.ok_or(Error::Stopped(Stopped::Cancelled))?;
                self.search_attempt(snapped.ok_or(error)?)?
            }
            search => search?,
        };
        let search = Refinement::begin(self, trip, search)?;
        Ok(search.or_else_saving(self.energy_saver(), trip))
    }

    /// Refuses settings that are wrong for every trip. It reads no ground.
    pub fn validate(&self) -> Result<()> {
        let Weight(weight) = self.settings.weight;
        if !(0.0..).contains(&weight) {
            let problem = format!(
                "{weight} is not allowed; give 0 for Dijkstra, 1 for A*, or more to be greedier"
            );
            return Err(Error::setting(Setting::Weight, problem));
        }
        if self.settings.limits.max_time.is_some() && !HAS_CLOCK {
            let problem = message!(
                "needs a clock, and there is none here. Give {}",
                Setting::MaxExpansions
            );
            return Err(Error::setting(Setting::MaxTime, problem));
        }
        allow_distance(self.settings.snap_m)?;
        self.allow_no_smoothing(&self.legs()?)
    }

    pub(super) fn search_attempt(&self, attempt: Attempt) -> Result<Search> {
        let grid = self.grid()?;
        let legs = grid.legs(Direction::Forwards);
        let inherited_bytes = legs.bytes();
        let itinerary = attempt.trip.settle(legs)?;
        let query = Query {
            targets: Arc::new(itinerary.targets(legs)),
            settings: self.settings.clone(),
            grid,
        };
        let gale = Fault::of_wind(self.vehicle()).map(|fault| Rejection {
            cause: Cause::Wind,
            reason: fault.message(),
        });
        let search = match gale.or_else(|| itinerary.first_blocked(query.legs())) {
            Some(rejection) => Search::refused(query, rejection),
            None => Search::new(query).renewable_from(&self.graph_cache, inherited_bytes),
        };
        Ok(search.in_attempt(attempt))
    }

    /// The planner to ask if a route takes more than the battery has: one that minimises energy.
    fn energy_saver(&self) -> Option<Self> {
        let vehicle = self.vehicle();
        let may_help =
            vehicle.usable_energy_j().is_some() && vehicle.objective() != Objective::Energy;
        may_help.then(|| self.trying(vehicle.clone().minimizing(Objective::Energy)))
    }

    fn allow_no_smoothing(&self, legs: &LegValidator) -> Result<()> {
        if self.settings.smoothing != Smoothing::Off || !legs.needs_shaping() {
            return Ok(());
        }
        let limit = if legs.turn_radius_m > 0.0 {
            Limit::TurnRadius
        } else {
            Limit::MinLeg
        };
        let problem = message!(
            "returns the raw path, which cannot keep {}. Drop one of the two",
            limit.setting()
        );
        Err(Error::setting(Setting::Smooth, problem))
    }
}
