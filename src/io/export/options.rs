//! The choices that a route file leaves open.

use crate::mission::{Altitude, Autopilot, MissionOptions};

/// How [`Plan::save_with`](crate::Plan::save_with) and [`Route::save_with`](crate::Route::save_with) write a file.
#[derive(Debug, Clone)]
pub struct ExportOptions {
    pub(crate) mission: MissionOptions,
    pub(crate) max_waypoints: usize,
    pub(crate) feature_per_leg: bool,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            mission: MissionOptions::new(),
            max_waypoints: usize::MAX,
            feature_per_leg: false,
        }
    }
}

impl ExportOptions {
    /// Missions above home, and as many points as the legs need.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what a mission's altitudes are measured from.
    #[must_use]
    pub fn altitude(self, altitude: Altitude) -> Self {
        Self {
            mission: self.mission.altitude(altitude),
            ..self
        }
    }

    /// Writes a mission for this autopilot alone. With Litchi, a `.csv` is its mission and not a profile.
    #[must_use]
    pub fn autopilot(self, autopilot: Autopilot) -> Self {
        Self {
            mission: self.mission.autopilot(autopilot),
            ..self
        }
    }

    /// Makes a mission's file with these options, in place of any altitude and autopilot that were set before.
    #[must_use]
    pub fn mission(self, mission: MissionOptions) -> Self {
        Self { mission, ..self }
    }

    /// In GeoJSON, writes a feature for each leg in place of the route and the raw path, so that a map can be styled
    /// by grade.
    #[must_use]
    pub fn feature_per_leg(self, feature_per_leg: bool) -> Self {
        Self {
            feature_per_leg,
            ..self
        }
    }

    /// Adds no point along a leg that would take a file past this many points. The route's own are always written.
    /// A mission that needs more waypoints than this is refused, since it would not be flown as it was checked.
    #[must_use]
    pub fn max_waypoints(self, max_waypoints: usize) -> Self {
        Self {
            max_waypoints,
            ..self
        }
    }

    pub(super) fn for_mission(&self, autopilot: Option<Autopilot>) -> MissionOptions {
        let options = self.mission.clone().max_waypoints(self.max_waypoints);
        autopilot
            .into_iter()
            .fold(options, MissionOptions::autopilot)
    }
}
