//! Why an autopilot would not accept a mission.

use std::fmt;

/// Why an autopilot, with its default settings, would not accept a mission.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Refusal {
    /// The mission has more items than the autopilot holds.
    #[non_exhaustive]
    TooManyItems {
        /// How many items it has.
        count: usize,
        /// How many the autopilot holds.
        most: usize,
    },
    /// An altitude is too far above or below the take-off.
    #[non_exhaustive]
    AltitudeOutOfRange {
        /// The least altitude that is accepted.
        lowest_m: f64,
        /// The greatest altitude that is accepted.
        highest_m: f64,
    },
    /// An altitude is above the terrain, and the autopilot has no such frame.
    TerrainFrame,
    /// The take-off is not the first move, or does not end above home.
    TakeOff,
    /// An aeroplane's approach does not descend, or is too steep.
    #[non_exhaustive]
    Approach {
        /// The approach's slope, positive downwards.
        slope_deg: f64,
        /// The steepest that is accepted.
        steepest_deg: f64,
    },
    /// An aeroplane's mission has no landing.
    NoLanding,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooManyItems { count, most } => {
                write!(f, "it has {count} items, over the cap of {most}")
            }
            Self::AltitudeOutOfRange {
                lowest_m,
                highest_m,
            } => write!(
                f,
                "an altitude is outside {lowest_m} to {highest_m} m from the take-off"
            ),
            Self::TerrainFrame => f.write_str("it has altitudes above the terrain"),
            Self::TakeOff => {
                f.write_str("its take-off is not first, or not to a height above home")
            }
            Self::Approach {
                slope_deg,
                steepest_deg,
            } => write!(
                f,
                "its approach slopes at {slope_deg:.1}°, not between 0° and {steepest_deg}°"
            ),
            Self::NoLanding => f.write_str("it has no landing"),
        }
    }
}
