//! A vehicle's limits, by name, and how users write them.

use crate::error::{Error, Result};
use crate::message::Setting;
use crate::units;

/// No length or altitude is greater: a larger number is a mistake of units.
const LONGEST_M: f64 = 100_000.0;
/// The work of checking a leg grows with the square of the margin.
const WIDEST_MARGIN_M: f64 = 5_000.0;
const VERTICAL_DEG: f64 = 90.0;
/// From here up an angle's grade is too large to be worth showing.
const NEAR_VERTICAL_DEG: f64 = 89.5;

/// Declares the enum and the list of its variants together, so that the list cannot miss one.
macro_rules! listed {
    ($(#[$attribute:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$attribute])*
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

listed! {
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
        /// The steepest grade, up or down, in a tight curve of a road to be built.
        MaxCurveGrade,
        /// The width of the disc that a land vehicle stands on. See [`Terrain::for_vehicle`](crate::Terrain::for_vehicle).
        Footprint,
        /// The most that the ground within the footprint may vary about a plane.
        MaxStep,
        /// How far a land vehicle may be off its line. The limits of slope and the obstacles hold that far from it.
        Tolerance,
        /// The least radius of a crest or a sag of a road to be built, if that has a turn radius.
        VerticalRadius,
        /// The steepest grade, up or down, within 15 m of either end of such a road.
        MaxEndGrade,
    }
}

impl Limit {
    pub(super) const COUNT: usize = Self::ALL.len();

    /// Its key in a vehicle file.
    pub fn name(self) -> &'static str {
        self.setting().key()
    }

    /// The setting that gives it.
    pub fn setting(self) -> Setting {
        match self {
            Self::MaxClimb => Setting::MaxClimb,
            Self::MaxDescent => Setting::MaxDescent,
            Self::MaxSideSlope => Setting::MaxSideSlope,
            Self::MaxSlope => Setting::MaxSlope,
            Self::MaxCutFill => Setting::MaxCutFill,
            Self::Clearance => Setting::Clearance,
            Self::MaxAgl => Setting::MaxAgl,
            Self::Ceiling => Setting::Ceiling,
            Self::Margin => Setting::Margin,
            Self::TurnRadius => Setting::TurnRadius,
            Self::MinLeg => Setting::MinLeg,
            Self::MaxCurveGrade => Setting::MaxCurveGrade,
            Self::Footprint => Setting::Footprint,
            Self::MaxStep => Setting::MaxStep,
            Self::Tolerance => Setting::Tolerance,
            Self::VerticalRadius => Setting::VerticalRadius,
            Self::MaxEndGrade => Setting::MaxEndGrade,
        }
    }

    /// Whether it is in degrees. The others are in metres.
    pub fn is_angle(self) -> bool {
        matches!(
            self,
            Self::MaxClimb
                | Self::MaxDescent
                | Self::MaxSideSlope
                | Self::MaxSlope
                | Self::MaxCurveGrade
                | Self::MaxEndGrade
        )
    }

    /// Whether it means anything for an aircraft, or for a land vehicle.
    pub fn applies(self, flies: bool) -> bool {
        match self {
            Self::MaxSideSlope | Self::MaxSlope | Self::MaxCutFill => !flies,
            Self::MaxCurveGrade | Self::Footprint | Self::MaxStep | Self::Tolerance => !flies,
            Self::VerticalRadius | Self::MaxEndGrade => !flies,
            Self::Clearance | Self::MaxAgl | Self::Ceiling => flies,
            _ => true,
        }
    }

    /// Reads a value as users write it: `12`, `12 deg` or `20%` for an angle, `50` or `50 m` for a length.
    pub fn parse(self, text: &str) -> Result<f64> {
        let tidy = text.trim().to_lowercase();
        let value = if !self.is_angle() {
            units::length_m(&tidy)
        } else if tidy.ends_with('%') {
            let percent = number(&tidy, &["%"]).filter(|percent| percent.is_finite());
            percent.map(|percent| (percent / 100.0).atan().to_degrees())
        } else {
            number(&tidy, &["°", "deg", "degrees"])
        };
        let value = value.ok_or_else(|| self.refuse(&format!("'{text}'")))?;
        self.validate(value)?;
        Ok(value)
    }

    /// A value with its unit: `31° (60%)` or `50 m`.
    pub fn show(self, value: f64) -> String {
        // To two decimals. Adding 0 turns -0 into 0.
        let short = (value * 100.0).round() / 100.0 + 0.0;
        if !self.is_angle() {
            format!("{short} m")
        } else if value < NEAR_VERTICAL_DEG {
            let percent = 100.0 * value.to_radians().tan();
            format!("{short}° ({percent:.0}%)")
        } else {
            format!("{short}°")
        }
    }

    pub(super) fn validate(self, value: f64) -> Result<()> {
        let range = match self {
            Self::Ceiling => -LONGEST_M..=LONGEST_M,
            Self::Margin | Self::Footprint | Self::Tolerance => 0.0..=WIDEST_MARGIN_M,
            _ if self.is_angle() => 0.0..=VERTICAL_DEG,
            _ => 0.0..=LONGEST_M,
        };
        if range.contains(&value) {
            Ok(())
        } else {
            Err(self.refuse(&value.to_string()))
        }
    }

    /// The error for a bad value, which says what is wanted.
    fn refuse(self, value: &str) -> Error {
        let wanted = match self {
            Self::Ceiling => "an altitude in metres, such as 2400".to_owned(),
            Self::Margin | Self::Footprint | Self::Tolerance => {
                format!("metres from 0 to {WIDEST_MARGIN_M}, such as 12.5")
            }
            _ if self.is_angle() => {
                "degrees from 0 to 90, such as 12.5, or a grade, such as 10%".to_owned()
            }
            _ => format!("metres from 0 to {LONGEST_M}, such as 12.5"),
        };
        let problem = format!("{value} is not allowed; give {wanted}");
        Error::setting(self.setting(), problem)
    }
}

/// The number in a text that may end with one of `units`.
fn number(text: &str, units: &[&str]) -> Option<f64> {
    let without_unit = units.iter().find_map(|unit| text.strip_suffix(unit));
    without_unit.unwrap_or(text).trim().parse().ok()
}
