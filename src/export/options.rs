//! The choices that a route file leaves open.

use std::str::FromStr;

use crate::{Error, Result};

/// What a mission's altitudes are measured from. Other formats always hold heights above sea level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Altitude {
    /// Sea level, on the DEM's datum.
    Sea,
    /// The ground at the route's start. It holds even where the autopilot's datum is not the DEM's.
    #[default]
    Home,
}

impl FromStr for Altitude {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "sea" => Ok(Self::Sea),
            "home" => Ok(Self::Home),
            _ => Err(Error::setting(
                "--altitude",
                format!("'{text}' is unknown; give sea or home"),
            )),
        }
    }
}

/// How [`Plan::save_with`](crate::Plan::save_with) and [`Route::save_with`](crate::Route::save_with) write a file.
#[derive(Debug, Clone)]
pub struct ExportOptions {
    pub(super) altitude: Altitude,
    pub(super) max_waypoints: usize,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            altitude: Altitude::default(),
            max_waypoints: usize::MAX,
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
        Self { altitude, ..self }
    }

    /// Adds no point along a leg that would take a file past this many points or mission items.
    /// The route's own points, home, take-off and landing are always written.
    #[must_use]
    pub fn max_waypoints(self, max_waypoints: usize) -> Self {
        Self {
            max_waypoints,
            ..self
        }
    }
}
