//! A steady wind, the same everywhere, and the wind triangle.

use std::str::FromStr;

use nalgebra::Vector2;

use crate::error::{Error, Result};
use crate::message::Setting;
use crate::units;

/// Stronger than any gust that has been measured.
const STRONGEST_M_S: f64 = 150.0;

/// A steady wind. It parses from `FROM_DEG,SPEED`, as in `270,6` or `270,12kt`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Wind {
    from_deg: f64,
    speed_m_s: f64,
}

impl Wind {
    /// A wind that blows from so many degrees clockwise from true north.
    pub fn new(from_deg: f64, speed_m_s: f64) -> Result<Self> {
        if (0.0..=360.0).contains(&from_deg) && (0.0..=STRONGEST_M_S).contains(&speed_m_s) {
            return Ok(Self {
                from_deg,
                speed_m_s,
            });
        }
        let problem = format!(
            "{from_deg},{speed_m_s} is not a wind; give 0 to 360 degrees and 0 to {STRONGEST_M_S} m/s"
        );
        Err(Error::setting(Setting::Wind, problem))
    }

    /// Where it blows from, in degrees clockwise from north.
    pub fn from_deg(&self) -> f64 {
        self.from_deg
    }

    /// Its speed in metres a second.
    pub fn speed_m_s(&self) -> f64 {
        self.speed_m_s
    }

    /// Whether it is anything but a calm.
    pub fn blows(&self) -> bool {
        self.speed_m_s > 0.0
    }

    /// East and north.
    pub(crate) fn velocity_m_s(&self) -> Vector2<f64> {
        let from_rad = self.from_deg.to_radians();
        -Vector2::new(from_rad.sin(), from_rad.cos()) * self.speed_m_s
    }

    /// The speed made good along a course, east and north, by an aircraft that heads so as to hold it.
    /// It is 0 where the course cannot be held, and the airspeed where the course has no length.
    pub(crate) fn ground_speed_m_s(&self, course: Vector2<f64>, airspeed_m_s: f64) -> f64 {
        let Some(course) = course.try_normalize(f64::EPSILON).filter(|_| self.blows()) else {
            return airspeed_m_s;
        };
        let tail_m_s = self.velocity_m_s().dot(&course);
        let cross_m_s = self.velocity_m_s().perp(&course);
        // With too much cross wind the root is NaN, which `max` turns into 0.
        ((airspeed_m_s * airspeed_m_s - cross_m_s * cross_m_s).sqrt() + tail_m_s).max(0.0)
    }
}

impl FromStr for Wind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once(',').and_then(|(from, speed)| {
            let from_deg = from.trim().trim_end_matches('°').parse().ok()?;
            Some(Self::new(from_deg, units::speed_m_s(speed)?))
        });
        let problem = format!(
            "'{text}' is not FROM_DEG,SPEED. For 6 m/s from the west write 270,6 or 270,12kt"
        );
        parsed.unwrap_or_else(|| Err(Error::setting(Setting::Wind, problem)))
    }
}
