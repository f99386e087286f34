//! The choices that a mission leaves open.

use super::altitude::Altitude;
use super::autopilot::Autopilot;
use super::dji_aircraft::DjiAircraft;
use super::parameters::Parameters;
use crate::planner::Place;

/// How [`Planner::plan_mission`](crate::Planner::plan_mission) plans.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct MissionOptions {
    pub(crate) autopilot: Option<Autopilot>,
    pub(crate) altitude: Altitude,
    pub(crate) max_waypoints: Option<usize>,
    pub(crate) parameters: Parameters,
    pub(crate) rally: Vec<Place>,
    pub(crate) has_safe_return: bool,
    pub(crate) aircraft: Option<DjiAircraft>,
    /// Its file cannot say which autopilot it is for, so with none named it must stay one that both accept.
    pub(crate) stays_for_both: bool,
    /// It may be split, so a failure says whether the battery or the cap on items is to blame.
    pub(crate) is_sortie: bool,
}

impl MissionOptions {
    /// A mission that suits both ArduPilot and PX4, with altitudes above home.
    pub fn new() -> Self {
        Self::default()
    }

    /// Plans for this autopilot alone.
    pub fn autopilot(self, autopilot: Autopilot) -> Self {
        Self {
            autopilot: Some(autopilot),
            ..self
        }
    }

    /// Sets what altitudes are measured from.
    pub fn altitude(self, altitude: Altitude) -> Self {
        Self { altitude, ..self }
    }

    /// Plans for an aircraft that has these parameters. Those that would not do are changed, and written beside the
    /// mission's file.
    pub fn parameters(self, parameters: Parameters) -> Self {
        Self { parameters, ..self }
    }

    /// Adds a place that the aircraft may return to instead of home.
    pub fn rally(mut self, place: impl Into<Place>) -> Self {
        self.rally.push(place.into());
        self
    }

    /// Plans a mission from which the return is safe everywhere as the aircraft is set, and changes no parameter for it.
    pub fn safe_return(self, has_safe_return: bool) -> Self {
        Self {
            has_safe_return,
            ..self
        }
    }

    /// Sets the model that a DJI file names.
    pub fn aircraft(self, aircraft: DjiAircraft) -> Self {
        Self {
            aircraft: Some(aircraft),
            ..self
        }
    }

    /// Keeps to this many waypoints, besides take-off, speed and landing. The autopilot's own cap always holds.
    pub fn max_waypoints(self, max_waypoints: usize) -> Self {
        Self {
            max_waypoints: Some(max_waypoints),
            ..self
        }
    }
}
