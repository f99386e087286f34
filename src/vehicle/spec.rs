//! The figures of a vehicle's model of time and energy, by name.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::message::Setting;
use crate::units;

/// Wide enough for any vehicle, and narrow enough that products and quotients of figures stay finite.
const ALLOWED: RangeInclusive<f64> = 1e-6..=1e9;

/// No road is wider, and no bank flatter: a larger number is a mistake of units.
const WIDEST_ROAD_M: f64 = 200.0;
const FLATTEST_BANK: f64 = 20.0;

/// A figure of the model that gives a vehicle's time and energy, or a road's earthwork.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Spec {
    /// The top speed, in metres a second.
    Speed,
    /// How fast a rotorcraft can go through the air, where that is more than its speed. It is 0 unless set.
    MaxAirspeed,
    /// The mass, in kilograms.
    Mass,
    /// In watts: the most at the wheels of a land vehicle, or what an aircraft or a walker uses on the level.
    Power,
    /// In watts, what an aeroplane uses on rotors of its own. One that has this is a VTOL. It is 0 unless set.
    HoverPower,
    /// The rolling resistance of a land vehicle, as a fraction of its weight.
    RollingResistance,
    /// How fast an aircraft climbs, in metres a second.
    ClimbRate,
    /// How fast an aircraft or a land vehicle may lose height, in metres a second.
    DescentRate,
    /// How fast it gains or loses speed in a [`Trajectory`](crate::Trajectory), in metres a second squared.
    Acceleration,
    /// The most sideways acceleration in a trajectory's turns, likewise.
    LateralAcceleration,
    /// How fast it turns in a trajectory or a simulation, in degrees a second.
    TurnRate,
    /// The width of a road to be built, in metres.
    RoadWidth,
    /// The metres across for each metre up of the bank of a cutting.
    CutSlope,
    /// The same for the bank of a fill.
    FillSlope,
    /// Where earthwork is minimised, the cubic metres that it is worth moving to save a metre of road.
    LengthPrice,
}

impl Spec {
    pub(super) const COUNT: usize = Self::ALL.len();
    /// Every figure.
    pub const ALL: &[Self] = &[
        Self::Speed,
        Self::MaxAirspeed,
        Self::Mass,
        Self::Power,
        Self::HoverPower,
        Self::RollingResistance,
        Self::ClimbRate,
        Self::DescentRate,
        Self::Acceleration,
        Self::LateralAcceleration,
        Self::TurnRate,
        Self::RoadWidth,
        Self::CutSlope,
        Self::FillSlope,
        Self::LengthPrice,
    ];

    /// Its key in a vehicle file.
    pub fn name(self) -> &'static str {
        self.setting().key()
    }

    /// The setting that gives it.
    pub fn setting(self) -> Setting {
        match self {
            Self::Speed => Setting::Speed,
            Self::MaxAirspeed => Setting::MaxAirspeed,
            Self::Mass => Setting::Mass,
            Self::Power => Setting::Power,
            Self::HoverPower => Setting::HoverPower,
            Self::RollingResistance => Setting::RollingResistance,
            Self::ClimbRate => Setting::ClimbRate,
            Self::DescentRate => Setting::DescentRate,
            Self::Acceleration => Setting::Acceleration,
            Self::LateralAcceleration => Setting::LateralAcceleration,
            Self::TurnRate => Setting::TurnRate,
            Self::RoadWidth => Setting::RoadWidth,
            Self::CutSlope => Setting::CutSlope,
            Self::FillSlope => Setting::FillSlope,
            Self::LengthPrice => Setting::LengthPrice,
        }
    }

    /// Its value unless a preset has its own.
    pub(super) fn usual(self) -> f64 {
        match self {
            Self::RoadWidth | Self::LengthPrice => 5.0,
            Self::Acceleration => 2.0,
            Self::LateralAcceleration => 3.0,
            Self::TurnRate => 60.0,
            Self::CutSlope => 1.0,
            Self::FillSlope => 1.5,
            _ => 0.0,
        }
    }

    /// Reads a value as users write it.
    pub(super) fn parse(self, text: &str) -> Result<f64> {
        let (value, wanted) = match self {
            Self::Speed | Self::MaxAirspeed | Self::ClimbRate | Self::DescentRate => (
                units::speed_m_s(text),
                "a number such as 12.5, 45km/h or 110kt",
            ),
            Self::RoadWidth => (units::length_m(text), "a width such as 5 or 16ft"),
            Self::CutSlope | Self::FillSlope => (
                bank_slope(text),
                "the metres across for one up, such as 1.5, 1.5:1 or 1V:1.5H",
            ),
            _ => (text.trim().parse().ok(), "a number such as 12.5"),
        };
        let value = value.ok_or_else(|| self.refuse(format!("'{text}' is not {wanted}")))?;
        self.validate(value)?;
        Ok(value)
    }

    pub(super) fn validate(self, value: f64) -> Result<()> {
        let most = match self {
            Self::RoadWidth => WIDEST_ROAD_M,
            Self::CutSlope | Self::FillSlope => FLATTEST_BANK,
            _ => f64::INFINITY,
        };
        if value > most {
            return Err(self.refuse(format!("{value} is not allowed; give {most} or less")));
        }
        if ALLOWED.contains(&value)
            || matches!(self, Self::MaxAirspeed | Self::HoverPower) && value == 0.0
        {
            return Ok(());
        }
        Err(self.refuse(format!("{value} is not allowed; give a number above 0")))
    }

    fn refuse(self, problem: String) -> Error {
        Error::setting(self.setting(), problem)
    }
}

/// Engineers write a ratio either way round, so one with no `H` and `V` must end in 1.
fn bank_slope(text: &str) -> Option<f64> {
    let text = text.to_lowercase().replace("to", ":");
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let Some((first, second)) = text.split_once(':') else {
        return number(&text);
    };
    let marked =
        |text: &str, mark: char| number(text.trim().strip_suffix(mark)?).filter(|it| *it > 0.0);
    let ratio = |across: &str, up: &str| Some(marked(across, 'h')? / marked(up, 'v')?);
    let plain = || number(first).filter(|_| number(second) == Some(1.0));
    ratio(first, second).or(ratio(second, first)).or_else(plain)
}
