//! Why a trip has no route or no mission, with the changes that are known to give one.

use std::fmt;

use super::options::MissionOptions;
use crate::error::{Error, Result};
use crate::planner::{Explanation, HEADING_FLAGS, NoRoute, Planner, Trip};
use crate::vehicle::{Limit, Vehicle};

/// A mission keeps inside its limits, so one that just gives a route is loosened further: by these shares of the
/// change so far, in turn.
const FURTHER_SHARES: [f64; 3] = [0.0, 0.25, 1.0];
/// More than any allowance in height, so that a small change is loosened far enough.
const LEAST_FURTHER_M: f64 = 40.0;

pub(crate) struct Diagnosis {
    /// With all that was found out as its reason.
    pub failure: NoRoute,
    pub remedies: Vec<Remedy>,
}

/// A change that gives a route, with every other setting as it was. It displays as its flags.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Remedy {
    Snap {
        within_m: f64,
    },
    Limits(Vec<(Limit, f64)>),
    /// At the start and at the goal. `None` leaves one free.
    Headings([Option<f64>; 2]),
    MaxWaypoints(usize),
}

impl Remedy {
    fn all_in(why: &Explanation) -> Vec<Self> {
        let limits = why.working_limits();
        let found = [
            why.working_snap_m().map(|within_m| Self::Snap { within_m }),
            (!limits.is_empty()).then(|| Self::Limits(limits.to_vec())),
            why.working_headings_deg().map(Self::Headings),
            why.working_max_waypoints().map(Self::MaxWaypoints),
        ];
        found.into_iter().flatten().collect()
    }

    /// Itself, and then what goes further the same way.
    fn and_looser(self, vehicle: &Vehicle) -> Vec<Self> {
        let Self::Limits(values) = &self else {
            return vec![self];
        };
        let further = |share: f64| {
            let loosened = values.iter().map(|&(limit, value)| {
                let change = value - vehicle.limit(limit).unwrap_or(value);
                let least = if limit.is_angle() {
                    0.0
                } else {
                    LEAST_FURTHER_M
                };
                let step = (share * change.abs().max(least)).ceil();
                (limit, (value + step.copysign(change)).max(value.min(0.0)))
            });
            Self::Limits(loosened.collect())
        };
        FURTHER_SHARES.map(further).into()
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags: Vec<_> = match self {
            Self::Snap { within_m } => vec![format!("--snap {within_m}")],
            Self::MaxWaypoints(count) => vec![format!("--max-waypoints {count}")],
            Self::Limits(values) => values
                .iter()
                .map(|(limit, value)| format!("{} {value}", limit.flag()))
                .collect(),
            Self::Headings(headings_deg) => {
                let given = HEADING_FLAGS.into_iter().zip(headings_deg);
                given
                    .filter_map(|(flag, &degrees)| Some(format!("{flag} {}", degrees?)))
                    .collect()
            }
        };
        f.write_str(&if flags.is_empty() {
            "free headings".to_owned()
        } else {
            flags.join(" ")
        })
    }
}

impl Vehicle {
    pub(crate) fn with_limits(self, values: &[(Limit, f64)]) -> Self {
        values
            .iter()
            .fold(self, |vehicle, &(limit, value)| vehicle.with(limit, value))
    }
}

impl Planner {
    /// Explains a failure of [`Planner::plan_trip`], or with options one of [`Planner::plan_mission`].
    pub(crate) fn diagnose(
        &self,
        trip: &Trip,
        mission: Option<&MissionOptions>,
        failure: &NoRoute,
    ) -> Result<Diagnosis> {
        if failure.is_explained {
            return Ok(Diagnosis {
                failure: failure.clone(),
                remedies: Vec::new(),
            });
        }
        let Some(options) = mission else {
            let why = self.explain(trip, failure)?;
            return Ok(Diagnosis {
                failure: why.to_no_route(),
                remedies: Remedy::all_in(&why),
            });
        };
        // If not even a bare route exists, the reason for that is the one to act on.
        let mut diagnosis = match self.plan_trip(trip) {
            Err(Error::NoRoute(bare)) => self.diagnose(trip, None, &bare)?,
            Err(error) => return Err(error),
            Ok(_) => {
                let has_headings = trip.headings_deg() != [None; 2];
                Diagnosis {
                    failure: failure.clone().though_a_bare_route_exists(),
                    remedies: Vec::from_iter(has_headings.then_some(Remedy::Headings([None; 2]))),
                }
            }
        };
        let for_a_mission = |remedy: Remedy| {
            let mut tried = remedy.and_looser(self.vehicle()).into_iter();
            tried.find(|remedy| self.has_mission_with(remedy, trip, options))
        };
        diagnosis.remedies = diagnosis
            .remedies
            .into_iter()
            .filter_map(for_a_mission)
            .collect();
        Ok(diagnosis)
    }

    fn has_mission_with(&self, remedy: &Remedy, trip: &Trip, options: &MissionOptions) -> bool {
        let mut planner = self.clone();
        let mut trip = trip.clone();
        let mut options = options.clone();
        match *remedy {
            Remedy::Snap { within_m } => planner = planner.snap_m(within_m),
            Remedy::Headings(headings_deg) => trip = trip.on_headings_deg(headings_deg),
            Remedy::MaxWaypoints(count) => options = options.max_waypoints(count),
            Remedy::Limits(ref values) => {
                planner = planner.trying(self.vehicle().clone().with_limits(values));
                options.coarse = options
                    .coarse
                    .map(|coarse| coarse.trying(planner.vehicle().clone()));
            }
        }
        planner.plan_mission(&trip, &options).is_ok()
    }
}
