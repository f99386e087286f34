//! The temperature of the air, on which a barometer's heights depend.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::message::Setting;

/// Wider than has been measured anywhere. A value beyond it is in kelvins or in Fahrenheit.
const ON_EARTH_C: RangeInclusive<f64> = -90.0..=60.0;

/// The temperature of the air at a mission's home. It parses from `standard`, `-10`, `-10C` or `14F`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Temperature {
    /// That of the standard atmosphere: 15 °C at sea level, and 6.5 degrees less for each 1000 m.
    Standard,
    /// So many degrees Celsius.
    Celsius(f64),
}

impl Temperature {
    pub(super) fn validate(self) -> Result<Self> {
        match self {
            Self::Celsius(degrees) if !ON_EARTH_C.contains(&degrees) => Err(Error::setting(
                Setting::Temperature,
                format!("{degrees} °C is not allowed; give -90 to 60, or Fahrenheit as 86F"),
            )),
            _ => Ok(self),
        }
    }
}

impl FromStr for Temperature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.to_lowercase().replace(['°', 'º'], "");
        let degrees = |text: &str| text.trim().replace('\u{2212}', "-").parse::<f64>().ok();
        let celsius = match plain.trim() {
            "standard" | "isa" => return Ok(Self::Standard),
            plain => match plain.strip_suffix('f') {
                Some(fahrenheit) => degrees(fahrenheit).map(|it| (it - 32.0) / 1.8),
                None => degrees(plain.strip_suffix('c').unwrap_or(plain)),
            },
        };
        let problem = format!("is '{text}'; give degrees Celsius such as -10, or 14F, or standard");
        Self::Celsius(celsius.ok_or(Error::setting(Setting::Temperature, problem))?).validate()
    }
}

/// As it parses.
impl fmt::Display for Temperature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("standard"),
            Self::Celsius(degrees) => degrees.fmt(f),
        }
    }
}
