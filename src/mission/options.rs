//! The choices that a mission leaves open.

use super::altitude::Altitude;
use super::autopilot::Autopilot;

/// How [`Planner::plan_mission`](crate::Planner::plan_mission) plans.
#[derive(Clone, Default)]
#[must_use]
pub struct MissionOptions {
    pub(super) autopilot: Option<Autopilot>,
    pub(super) altitude: Altitude,
    pub(crate) max_waypoints: Option<usize>,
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
}
