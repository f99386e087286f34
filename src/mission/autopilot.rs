//! The autopilots, and what each can fly and hold.

use std::str::FromStr;

use super::altitude::Altitude;
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::mission::Airframe;
use crate::vehicle::{Spec, Vehicle};

/// PX4's default `FW_LND_ANG`.
pub(super) const STEEPEST_APPROACH_DEG: f64 = 5.0;
/// The most that DJI's waypoint missions take.
pub(super) const DJI_FASTEST_M_S: f64 = 15.0;

/// What flies a mission. It parses from `ardupilot`, `px4`, `dji` and `litchi`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Autopilot {
    /// ArduPlane, ArduCopter or Rover, from a `.plan` or a `.waypoints` file.
    ArduPilot,
    /// PX4, from a `.plan` or a `.waypoints` file.
    Px4,
    /// A DJI aircraft, from WPML in a `.kmz` file.
    Dji,
    /// A DJI aircraft under the Litchi app, from a `.csv` file.
    Litchi,
}

impl Autopilot {
    const ALL: [Self; 4] = [Self::ArduPilot, Self::Px4, Self::Dji, Self::Litchi];

    /// Its name, as the setting for the autopilot takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ArduPilot => "ardupilot",
            Self::Px4 => "px4",
            Self::Dji => "dji",
            Self::Litchi => "litchi",
        }
    }

    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::ArduPilot => "ArduPilot",
            Self::Px4 => "PX4",
            Self::Dji => "DJI",
            Self::Litchi => "Litchi",
        }
    }

    pub(crate) fn speaks_mavlink(self) -> bool {
        matches!(self, Self::ArduPilot | Self::Px4)
    }

    /// How many items it holds besides home. ArduPilot's is that of a copter on a board with 16 KB of storage.
    pub(super) fn most_items(self) -> usize {
        match self {
            Self::ArduPilot => 648,
            Self::Px4 => 500,
            Self::Dji => usize::from(u16::MAX),
            Self::Litchi => 99,
        }
    }

    /// Refuses a vehicle or a kind of altitude that it cannot fly.
    pub(super) fn suits(self, vehicle: &Vehicle, altitude: Altitude) -> Result<()> {
        let name = self.title();
        if matches!(
            (self, altitude),
            (Self::Px4, Altitude::Terrain) | (Self::Litchi, Altitude::Sea)
        ) {
            return Err(Error::setting(
                Setting::Altitude,
                message!(
                    "{name} has no such altitudes. Give {}",
                    Setting::Altitude.at("home")
                ),
            ));
        }
        if self.speaks_mavlink() {
            return Ok(());
        }
        if Airframe::of(vehicle) != Airframe::Rotorcraft {
            let problem =
                format!("{name} flies only aircraft with no turn radius. Give ardupilot or px4");
            return Err(Error::setting(Setting::Autopilot, problem));
        }
        if vehicle.spec(Spec::Speed) > DJI_FASTEST_M_S {
            let problem =
                format!("{name} flies a mission at up to {DJI_FASTEST_M_S} m/s. Give that or less");
            return Err(Error::setting(Setting::Speed, problem));
        }
        Ok(())
    }
}

impl FromStr for Autopilot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL
            .into_iter()
            .find(|it| it.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| {
            Error::setting(
                Setting::Autopilot,
                format!("'{text}' is unknown; give ardupilot, px4, dji or litchi"),
            )
        })
    }
}
