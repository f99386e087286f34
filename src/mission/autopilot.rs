//! The autopilots, what each holds, and why each would refuse a mission.

use std::str::FromStr;

use super::airframe::Airframe;
use super::model::{Item, Mission, command, frame};
use super::options::Altitude;
use super::stop::{Action, Course};
use crate::error::{Error, Result};
use crate::terrain::Frame;
use crate::vehicle::{Spec, Vehicle};

/// PX4's default `FW_LND_ANG`.
pub(super) const STEEPEST_APPROACH_DEG: f64 = 5.0;
/// What PX4's `FeasibilityChecker` forgives beyond that.
const APPROACH_SLACK_DEG: f64 = 0.1;
/// The most that DJI's waypoint missions take.
const DJI_FASTEST_M_S: f64 = 15.0;
const LITCHI_ALTITUDES_M: std::ops::RangeInclusive<f64> = -200.0..=500.0;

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

    /// Its name, as `--autopilot` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ArduPilot => "ardupilot",
            Self::Px4 => "px4",
            Self::Dji => "dji",
            Self::Litchi => "litchi",
        }
    }

    /// Its name in a sentence.
    pub(super) fn title(self) -> &'static str {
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

    /// How many items it holds, as it comes.
    pub(super) fn most_items(self) -> usize {
        match self {
            Self::ArduPilot => 700,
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
                "--altitude",
                format!("{name} has no such altitudes. Give --altitude home"),
            ));
        }
        if self.speaks_mavlink() {
            return Ok(());
        }
        if Airframe::of(vehicle) != Airframe::Rotorcraft {
            let problem =
                format!("{name} flies only aircraft with no turn radius. Give ardupilot or px4");
            return Err(Error::setting("--autopilot", problem));
        }
        if vehicle.spec(Spec::Speed) > DJI_FASTEST_M_S {
            let problem =
                format!("{name} flies a mission at up to {DJI_FASTEST_M_S} m/s. Give that or less");
            return Err(Error::setting("--speed", problem));
        }
        Ok(())
    }

    /// Why it would not accept the mission, with its default settings.
    pub(super) fn refusals(self, mission: &Mission, course: &Course, grid: &Frame) -> Vec<String> {
        let mut reasons = Vec::new();
        if mission.items.len() > self.most_items() {
            reasons.push(format!(
                "it has {} items, over the cap of {}",
                mission.items.len(),
                self.most_items()
            ));
        }
        let is_out_of_range = |item: &Item| !LITCHI_ALTITUDES_M.contains(&item.altitude_m);
        if self == Self::Litchi && mission.items.iter().any(is_out_of_range) {
            let (low_m, high_m) = LITCHI_ALTITUDES_M.into_inner();
            reasons.push(format!(
                "an altitude is outside {low_m} to {high_m} m from the take-off"
            ));
        }
        if self == Self::Px4 && course.airframe != Airframe::Rover {
            reasons.extend(px4_refusals(mission, course, grid));
        }
        reasons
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
                "--autopilot",
                format!("'{text}' is unknown; give ardupilot, px4, dji or litchi"),
            )
        })
    }
}

impl Mission {
    /// The same mission, for ArduPilot alone or for PX4 alone. A DJI or Litchi mission stays what it is.
    pub fn flown_by(self, autopilot: Autopilot) -> Result<Self> {
        if self.autopilot == Some(autopilot) || self.is_mavlink() && autopilot.speaks_mavlink() {
            return Ok(Self {
                autopilot: Some(autopilot),
                ..self
            });
        }
        let problem = format!(
            "{} does not fly a mission of this kind. Drop the flag",
            autopilot.name()
        );
        Err(Error::setting("--autopilot", problem))
    }
}

/// The rules of PX4's `FeasibilityChecker` that bear on the path.
fn px4_refusals(mission: &Mission, course: &Course, grid: &Frame) -> Vec<String> {
    let mut reasons = Vec::new();
    let moves: Vec<_> = mission
        .items
        .iter()
        .filter(|item| !command::is_aside(item.command))
        .collect();
    if moves
        .iter()
        .any(|item| frame::plain(item.frame) == frame::TERRAIN)
    {
        reasons.push("it has altitudes above the terrain".to_owned());
    }
    let is_take_off =
        |item: &&Item| matches!(item.command, command::TAKE_OFF | command::VTOL_TAKE_OFF);
    let starts_low = course
        .stops
        .first()
        .is_some_and(|stop| stop.altitude_m <= course.home.z);
    if moves
        .iter()
        .position(is_take_off)
        .is_some_and(|position| position > 0 || starts_low)
    {
        reasons.push("its take-off is not first, or not to a height above home".to_owned());
    }
    if course.airframe != Airframe::Aeroplane {
        return reasons;
    }
    match &course.stops[..] {
        [.., before, last] if last.action == Action::Glide => {
            let slope_deg = (before.altitude_m - last.altitude_m)
                .atan2(before.run_to_m(last, grid))
                .to_degrees();
            if slope_deg <= 0.0 || slope_deg > STEEPEST_APPROACH_DEG + APPROACH_SLACK_DEG {
                reasons.push(format!("its approach slopes at {slope_deg:.1}°, not between 0° and {STEEPEST_APPROACH_DEG}°"));
            }
        }
        [.., last] if last.action == Action::Sink => {}
        _ => reasons.push("it has no landing".to_owned()),
    }
    reasons
}
