//! The choices that a mission leaves open.

use std::str::FromStr;

use super::autopilot::Autopilot;
use super::model::frame;
use crate::error::{Error, Result};
use crate::planner::Planner;

/// What a mission's altitudes are measured from. Other formats always hold heights above sea level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Altitude {
    /// Sea level, on the DEM's datum.
    Sea,
    /// The ground at the route's start. It holds even where the autopilot's datum is not the DEM's.
    #[default]
    Home,
    /// The ground beneath, as the autopilot knows it. PX4 has no such frame.
    Terrain,
}

impl Altitude {
    /// As `--altitude` takes it.
    #[cfg(feature = "viewer")]
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sea => "sea",
            Self::Home => "home",
            Self::Terrain => "terrain",
        }
    }

    pub(super) fn frame(self) -> u16 {
        match self {
            Self::Sea => frame::SEA,
            Self::Home => frame::HOME,
            Self::Terrain => frame::TERRAIN,
        }
    }
}

impl FromStr for Altitude {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "sea" => Ok(Self::Sea),
            "home" => Ok(Self::Home),
            "terrain" => Ok(Self::Terrain),
            _ => Err(Error::setting(
                "--altitude",
                format!("'{text}' is unknown; give sea or home, or terrain"),
            )),
        }
    }
}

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
