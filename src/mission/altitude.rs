//! The frames that a mission's altitudes may be in.

use std::str::FromStr;

use crate::error::{Error, Result};
use crate::message::Setting;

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
    /// Its name, which it also parses from: `sea`, `home` or `terrain`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sea => "sea",
            Self::Home => "home",
            Self::Terrain => "terrain",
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
                Setting::Altitude,
                format!("'{text}' is unknown; give sea or home, or terrain"),
            )),
        }
    }
}
