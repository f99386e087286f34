//! The choices that a mission leaves open.

use super::altitude::Altitude;
use super::autopilot::Autopilot;
use crate::planner::Planner;

/// How [`Planner::plan_mission`] plans.
#[derive(Clone, Default)]
#[must_use]
pub struct MissionOptions {
    pub(super) autopilot: Option<Autopilot>,
    pub(super) altitude: Altitude,
    pub(super) max_waypoints: Option<usize>,
    pub(super) coarse: Option<Planner>,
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

    /// Keeps to this many waypoints, besides take-off, speed and landing. The autopilot's own cap always holds.
    pub fn max_waypoints(self, max_waypoints: usize) -> Self {
        Self {
            max_waypoints: Some(max_waypoints),
            ..self
        }
    }

    /// Looks for the track with this planner first: the same vehicle and obstacles on a
    /// [coarsened](crate::Terrain::coarsened) terrain. Home, heights and the check still use the full one.
    pub fn search_first_with(self, coarse: Planner) -> Self {
        Self {
            coarse: Some(coarse),
            ..self
        }
    }
}
