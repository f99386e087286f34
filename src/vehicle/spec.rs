//! The figures of a vehicle's model of time and energy, by name.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::units;

/// Wide enough for any vehicle, and narrow enough that products and quotients of figures stay finite.
const ALLOWED: RangeInclusive<f64> = 1e-6..=1e9;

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
    pub(super) const COUNT: usize = Self::ALL.len();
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

    /// Reads a value as users write it.
    pub(super) fn parse(self, text: &str) -> Result<f64> {
        let (value, wanted) = match self {
            Self::Speed | Self::ClimbRate | Self::DescentRate => (
                units::speed_m_s(text),
                "a number such as 12.5, 45km/h or 110kt",
            ),
            _ => (text.trim().parse().ok(), "a number such as 12.5"),
        };
        let value = value.ok_or_else(|| self.refuse(format!("'{text}' is not {wanted}")))?;
        self.validate(value)?;
        Ok(value)
    }

    pub(super) fn validate(self, value: f64) -> Result<()> {
        if ALLOWED.contains(&value) {
            return Ok(());
        }
        Err(self.refuse(format!("{value} is not allowed; give a number above 0")))
    }

    fn refuse(self, problem: String) -> Error {
        Error::setting(format!("--{}", self.name()), problem)
    }
}
