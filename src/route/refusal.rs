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
    /// An aeroplane's approach starts from an item that is neither a waypoint nor a loiter to an altitude.
    ApproachStart,
    /// The autopilot does not know a command, or does not take it in the frame that it has.
    #[non_exhaustive]
    Command {
        /// Its number in `MAV_CMD`.
        number: u16,
        /// Its number in `MAV_FRAME`.
        frame: u16,
    },
    /// An aeroplane's mission marks a landing or a return path, and ArduPlane is set to use neither.
    UnusedMark,
    /// A leg is too short or too long.
    #[non_exhaustive]
    LegLength {
        /// Its length.
        length_m: f64,
        /// The shortest and the longest that are accepted.
        allowed_m: [f64; 2],
    },
    /// A speed is too high.
    #[non_exhaustive]
    Speed {
        /// The speed.
        speed_m_s: f64,
        /// The highest that is accepted.
        most_m_s: f64,
    },
    /// Its fences take more storage than the autopilot has for them.
    #[non_exhaustive]
    FenceSize {
        /// What they take.
        bytes: usize,
        /// What it has.
        most_bytes: usize,
    },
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
            Self::ApproachStart => f.write_str("its approach starts from neither a waypoint nor a loiter to an altitude"),
            Self::Command { number, frame } => write!(f, "it takes no command {number} in frame {frame}"),
            Self::UnusedMark => f.write_str("it does not arm with DO_LAND_START or DO_RETURN_PATH_START while RTL_AUTOLAND is 0"),
            Self::LegLength { length_m, allowed_m: [least_m, most_m] } => write!(f, "a leg is {length_m:.2} m long, not {least_m} to {most_m} m"),
            Self::Speed { speed_m_s, most_m_s } => write!(f, "a speed is {speed_m_s} m/s, over the cap of {most_m_s}"),
            Self::FenceSize { bytes, most_bytes } => write!(f, "its fences take {bytes} bytes, and there is room for {most_bytes}"),
        }
    }
}
