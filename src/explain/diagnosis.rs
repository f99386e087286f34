//! Why a trip has no route or no mission, with the changes that are known to give one.

use super::explanation::Explanation;
use super::remedy::Remedy;
use crate::error::{Error, Result};
use crate::message::message;
use crate::mission::{Airframe, MissionOptions};
use crate::planner::{NoRoute, Planner, Stopped, Trip};
use crate::vehicle::{Limit, Vehicle};

/// A mission keeps inside its limits, so one that just gives a route is loosened further: by these fractions of the
/// change so far, in turn.
const FURTHER_FRACTIONS: [f64; 3] = [0.0, 0.25, 1.0];
/// More than any allowance in height, so that a small change is loosened far enough.
const LEAST_FURTHER_M: f64 = 40.0;
/// The same for a cap on waypoints.
const LEAST_FURTHER_WAYPOINTS: f64 = 8.0;

/// Why a trip failed, and what was tried that mends it.
#[derive(Debug, Clone)]
pub struct Diagnosis {
    failure: NoRoute,
    explanation: Option<Explanation>,
    remedies: Vec<Remedy>,
}

impl Diagnosis {
    /// The failure, with all that was found out as its reason.
    pub fn failure(&self) -> &NoRoute {
        &self.failure
    }

    /// The details and the picture of a trip that has no route. There are none if only the mission failed, or if the
    /// failure's own reason says everything, as that of a gale does.
    pub fn explanation(&self) -> Option<&Explanation> {
        self.explanation.as_ref()
    }

    /// Changes that were each planned with, and gave what was asked for.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    fn plain(failure: &NoRoute) -> Self {
        Self {
            failure: failure.clone(),
            explanation: None,
            remedies: Vec::new(),
        }
    }

    fn of(why: Explanation) -> Self {
        Self {
            failure: why.to_no_route(),
            remedies: why.remedies(),
            explanation: Some(why),
        }
    }
}

impl Vehicle {
    /// The same vehicle with these values of limits, as a [`Remedy::Limits`] gives them.
    #[must_use]
    pub fn with_limits(self, values: &[(Limit, f64)]) -> Self {
        values
            .iter()
            .fold(self, |vehicle, &(limit, value)| vehicle.with(limit, value))
    }
}

impl Planner {
    /// Explains a failure of [`Planner::plan_trip`] as [`Planner::explain`] does, unless it needs no explaining.
    pub fn explain_route(&self, trip: &Trip, failure: &NoRoute) -> Result<Diagnosis> {
        if failure.is_explained() {
            return Ok(Diagnosis::plain(failure));
        }
        self.explain(trip, failure).map(Diagnosis::of)
    }

    /// Explains a failure of [`Planner::plan_mission`]. Each remedy has been confirmed by planning the mission with it.
    pub fn explain_mission(
        &self,
        trip: &Trip,
        options: &MissionOptions,
        failure: &NoRoute,
    ) -> Result<Diagnosis> {
        if failure.is_explained() {
            return Ok(Diagnosis::plain(failure));
        }
        // If not even a bare route exists, the reason for that is the one to act on.
        let bare = self
            .clone()
            .max_waypoints(options.max_waypoints.unwrap_or(usize::MAX));
        let mut hasty = bare.clone();
        hasty.settings.takes_any_route = true;
        match hasty.plan_trip(trip) {
            Ok(_) => self.explain_mission_alone(trip, options, failure),
            Err(Error::NoRoute(failure)) if failure.is_explained() => {
                Ok(Diagnosis::plain(&failure))
            }
            Err(Error::NoRoute(failure)) => {
                let confirm = |remedy: &Remedy| {
                    self.first_with_a_mission(&loosened(remedy, self.vehicle()), trip, options)
                };
                bare.explain(trip, &failure)?
                    .for_a_mission(confirm)
                    .map(Diagnosis::of)
            }
            Err(error) if ends_the_trials(&error) => Err(error),
            Err(_) => Ok(Diagnosis::plain(failure)),
        }
    }

    /// For a trip that has a route. It tries the settings that leave a mission less room than they leave a route.
    fn explain_mission_alone(
        &self,
        trip: &Trip,
        options: &MissionOptions,
        failure: &NoRoute,
    ) -> Result<Diagnosis> {
        let vehicle = self.vehicle();
        let mut present = Vec::from_iter(options.max_waypoints.map(Remedy::MaxWaypoints));
        // An aeroplane's mission that fails takes too long to be planned again for each limit.
        if Airframe::of(vehicle) == Airframe::Rotorcraft {
            let as_it_is = |limit| Some(Remedy::Limits(vec![(limit, vehicle.limit(limit)?)]));
            present.extend(
                [Limit::Ceiling, Limit::MaxAgl]
                    .into_iter()
                    .filter_map(as_it_is),
            );
        }
        let has_headings = trip.headings_deg() != [None; 2];
        let mut trials = Vec::from_iter(has_headings.then_some(Remedy::Headings([None; 2])));
        trials.extend(
            present
                .iter()
                .flat_map(|setting| loosened(setting, vehicle).split_off(1)),
        );
        let remedy = self.first_with_a_mission(&trials, trip, options)?;
        let found = remedy
            .as_ref()
            .map(|it| message!(". With {} a mission was found", it.message()));
        let reason = message!(
            "{}. A bare route exists; a mission needs a take-off, a landing and room for how it is flown{}",
            failure.reason(),
            found.unwrap_or_default()
        );
        Ok(Diagnosis {
            failure: failure.clone().reworded(reason),
            explanation: None,
            remedies: Vec::from_iter(remedy),
        })
    }

    fn first_with_a_mission(
        &self,
        remedies: &[Remedy],
        trip: &Trip,
        options: &MissionOptions,
    ) -> Result<Option<Remedy>> {
        for remedy in remedies {
            let (mut planner, mut trip, mut options) =
                (self.clone(), trip.clone(), options.clone());
            match *remedy {
                Remedy::Snap { within_m } => planner = planner.snap_m(within_m),
                Remedy::Headings(headings_deg) => trip = trip.on_headings_deg(headings_deg),
                Remedy::MaxWaypoints(count) => options = options.max_waypoints(count),
                Remedy::Limits(ref values) => {
                    planner = planner.trying(self.vehicle().clone().with_limits(values));
                }
            }
            match planner.plan_mission(&trip, &options) {
                Ok(_) => return Ok(Some(remedy.clone())),
                Err(error) if ends_the_trials(&error) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(None)
    }
}

/// Whether an error is more than the failure of one trial.
fn ends_the_trials(error: &Error) -> bool {
    matches!(
        error,
        Error::Stopped(Stopped::Cancelled) | Error::File { .. }
    )
}

/// The remedy itself, and then what goes further the same way.
fn loosened(remedy: &Remedy, vehicle: &Vehicle) -> Vec<Remedy> {
    let further = |fraction: f64| match *remedy {
        Remedy::Limits(ref values) => {
            let loosened = values.iter().map(|&(limit, value)| {
                let change = value - vehicle.limit(limit).unwrap_or(value);
                let least = if limit.is_angle() {
                    0.0
                } else {
                    LEAST_FURTHER_M
                };
                let step = (fraction * change.abs().max(least)).ceil();
                (limit, (value + step.copysign(change)).max(value.min(0.0)))
            });
            Remedy::Limits(loosened.collect())
        }
        Remedy::MaxWaypoints(count) => {
            let step = fraction * (count as f64).max(LEAST_FURTHER_WAYPOINTS);
            Remedy::MaxWaypoints(count.saturating_add(step.ceil() as usize))
        }
        _ => remedy.clone(),
    };
    let mut remedies = FURTHER_FRACTIONS.map(further).to_vec();
    remedies.dedup();
    remedies
}
