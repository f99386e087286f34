//! The numbers that describe a vehicle, by name, and how users write them.

use crate::{Error, Result};

/// A limit that a route keeps at every point. Angles are degrees and lengths are metres.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Limit {
    /// The steepest climb: of the ground on land, of the leg in the air or on a built road.
    MaxClimb,
    /// The steepest descent, likewise.
    MaxDescent,
    /// The steepest ground across the direction of travel.
    MaxSideSlope,
    /// The steepest ground in any direction.
    MaxSlope,
    /// How far a road that is yet to be built may lie above or below the ground.
    MaxCutFill,
    /// The least height above the ground.
    Clearance,
    /// The greatest height above the ground.
    MaxAgl,
    /// The greatest altitude.
    Ceiling,
    /// The distance kept from obstacles, and in the air the radius within which the clearance holds.
    Margin,
    /// The radius of the tightest turn.
    TurnRadius,
    /// The shortest leg, seen from above.
    MinLeg,
}

impl Limit {
    pub(super) const COUNT: usize = 11;
    /// Every limit.
    pub const ALL: &[Self] = &[
        Self::MaxClimb,
        Self::MaxDescent,
        Self::MaxSideSlope,
        Self::MaxSlope,
        Self::MaxCutFill,
        Self::Clearance,
        Self::MaxAgl,
        Self::Ceiling,
        Self::Margin,
        Self::TurnRadius,
        Self::MinLeg,
    ];

    /// Its key in a vehicle file, which is also its flag without the dashes.
    pub fn name(self) -> &'static str {
        match self {
            Self::MaxClimb => "max-climb",
            Self::MaxDescent => "max-descent",
            Self::MaxSideSlope => "max-side-slope",
            Self::MaxSlope => "max-slope",
            Self::MaxCutFill => "max-cut-fill",
            Self::Clearance => "clearance",
            Self::MaxAgl => "max-agl",
            Self::Ceiling => "ceiling",
            Self::Margin => "margin",
            Self::TurnRadius => "turn-radius",
            Self::MinLeg => "min-leg",
        }
    }

    /// Whether it is in degrees. The others are in metres.
    pub fn is_angle(self) -> bool {
        matches!(
            self,
            Self::MaxClimb | Self::MaxDescent | Self::MaxSideSlope | Self::MaxSlope
        )
    }

    /// Whether it means anything for an aircraft, or for a land vehicle.
    pub fn applies(self, flies: bool) -> bool {
        match self {
            Self::MaxSideSlope | Self::MaxSlope | Self::MaxCutFill => !flies,
            Self::Clearance | Self::MaxAgl | Self::Ceiling => flies,
            _ => true,
        }
    }

    /// Reads a value as users write it: `12`, `12 deg` or `20%` for an angle, `50` or `50 m` for a length.
    pub fn parse(self, text: &str) -> Result<f64> {
        let tidy = text.trim().to_lowercase();
        let number = |units: &[&str]| {
            units
                .iter()
                .find_map(|unit| tidy.strip_suffix(unit))
                .unwrap_or(&tidy)
                .trim()
                .parse::<f64>()
                .ok()
        };
        let value = match (self.is_angle(), tidy.ends_with('%')) {
            (true, true) => number(&["%"])
                .filter(|grade| grade.is_finite())
                .map(|grade| (grade / 100.0).atan().to_degrees()),
            (true, false) => number(&["°", "deg", "degrees"]),
            (false, _) => number(&["m"]),
        };
        let value = value.ok_or_else(|| self.refuse(&format!("'{text}'")))?;
        self.validate(value).map(|()| value)
    }

    /// A value with its unit: `31° (60%)` or `50 m`.
    pub fn show(self, value: f64) -> String {
        let short = |value: f64| (value * 100.0).round() / 100.0 + 0.0;
        match self.is_angle() {
            true if value < 89.5 => format!(
                "{}° ({:.0}%)",
                short(value),
                100.0 * value.to_radians().tan()
            ),
            true => format!("{}°", short(value)),
            false => format!("{} m", short(value)),
        }
    }

    pub(crate) fn flag(self) -> String {
        format!("--{}", self.name())
    }

    pub(super) fn validate(self, value: f64) -> Result<()> {
        let range = match self {
            Self::Ceiling => -LONGEST_M..=LONGEST_M,
            Self::Margin => 0.0..=WIDEST_MARGIN_M,
            _ if self.is_angle() => 0.0..=90.0,
            _ => 0.0..=LONGEST_M,
        };
        if range.contains(&value) {
            Ok(())
        } else {
            Err(self.refuse(&value.to_string()))
        }
    }

    fn refuse(self, value: &str) -> Error {
        let wanted = match self {
            Self::Ceiling => "an altitude in metres, such as 2400".to_owned(),
            Self::Margin => format!("metres from 0 to {WIDEST_MARGIN_M}, such as 12.5"),
            _ if self.is_angle() => {
                "degrees from 0 to 90, such as 12.5, or a grade, such as 10%".to_owned()
            }
            _ => format!("metres from 0 to {LONGEST_M}, such as 12.5"),
        };
        Error::setting(
            self.flag(),
            format!("{value} is not allowed; give {wanted}"),
        )
    }
}

const LONGEST_M: f64 = 100_000.0;
const WIDEST_MARGIN_M: f64 = 5_000.0;

/// A figure of the model that gives a vehicle's time and energy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Spec {
    /// The top speed, in metres a second.
    Speed,
    /// The mass, in kilograms.
    Mass,
    /// In watts: the most at the wheels of a land vehicle, or what an aircraft or a walker uses on the level.
    Power,
    /// The rolling resistance of a land vehicle, as a share of its weight.
    RollingResistance,
    /// How fast an aircraft climbs, in metres a second.
    ClimbRate,
    /// How fast an aircraft descends, in metres a second.
    DescentRate,
}

impl Spec {
    pub(super) const COUNT: usize = 6;
    /// Every figure.
    pub const ALL: &[Self] = &[
        Self::Speed,
        Self::Mass,
        Self::Power,
        Self::RollingResistance,
        Self::ClimbRate,
        Self::DescentRate,
    ];

    /// Its key in a vehicle file, which is also its flag without the dashes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Speed => "speed",
            Self::Mass => "mass",
            Self::Power => "power",
            Self::RollingResistance => "rolling-resistance",
            Self::ClimbRate => "climb-rate",
            Self::DescentRate => "descent-rate",
        }
    }

    pub(super) fn validate(self, value: f64) -> Result<()> {
        if (1e-6..=1e9).contains(&value) {
            return Ok(());
        }
        Err(Error::setting(
            format!("--{}", self.name()),
            format!("{value} is not allowed; give a number above 0"),
        ))
    }
}
