//! A zone's floor and top, and what they are measured from.

use std::fmt;

pub(crate) use crate::units::METRES_PER_FOOT as FOOT_M;

/// A flight level counts hundreds of feet.
pub(crate) const FLIGHT_LEVEL_M: f64 = 100.0 * FOOT_M;

/// What a height is measured from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Datum {
    Sea,
    /// The ground beneath the aircraft.
    Ground,
    /// The level of standard pressure, which is taken to be at sea level.
    Pressure,
    /// The file does not say, and sea level is assumed.
    Unstated,
}

/// A floor or a top. It is infinite where there is none.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Level {
    pub height_m: f64,
    pub datum: Datum,
}

impl Level {
    pub const NO_FLOOR: Self = Self::new(f64::NEG_INFINITY, Datum::Sea);
    pub const NO_TOP: Self = Self::new(f64::INFINITY, Datum::Sea);

    pub const fn new(height_m: f64, datum: Datum) -> Self {
        Self { height_m, datum }
    }

    pub fn exists(self) -> bool {
        self.height_m.is_finite()
    }

    pub fn follows_ground(self) -> bool {
        self.datum == Datum::Ground && self.exists()
    }

    /// Its altitude where the ground is at `ground_m`.
    pub fn altitude_m(self, ground_m: f64) -> f64 {
        if self.follows_ground() {
            ground_m + self.height_m
        } else {
            self.height_m
        }
    }

    fn raised(self, by_m: f64) -> Self {
        Self::new(self.height_m + by_m, self.datum)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.datum {
            Datum::Ground => write!(f, "{:.0} m AGL", self.height_m),
            Datum::Pressure => write!(f, "FL{:.0}", self.height_m / FLIGHT_LEVEL_M),
            Datum::Sea | Datum::Unstated => write!(f, "{:.0} m", self.height_m),
        }
    }
}

/// The lowest and the highest ground along a stretch. Both are infinite where the ground is unknown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Relief {
    pub lowest_m: f64,
    pub highest_m: f64,
}

impl Relief {
    pub const UNKNOWN: Self = Self {
        lowest_m: f64::NEG_INFINITY,
        highest_m: f64::INFINITY,
    };

    pub fn with(self, other: Self) -> Self {
        Self {
            lowest_m: self.lowest_m.min(other.lowest_m),
            highest_m: self.highest_m.max(other.highest_m),
        }
    }

    pub fn widened(self, by_m: f64) -> Self {
        Self {
            lowest_m: self.lowest_m - by_m,
            highest_m: self.highest_m + by_m,
        }
    }

    pub fn range_m(self) -> f64 {
        self.highest_m - self.lowest_m
    }
}

/// The heights between a floor and a top.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Extent {
    pub floor: Level,
    pub top: Level,
}

impl Extent {
    pub const EVERY_HEIGHT: Self = Self {
        floor: Level::NO_FLOOR,
        top: Level::NO_TOP,
    };

    pub fn is_every_height(self) -> bool {
        !self.floor.exists() && !self.top.exists()
    }

    pub fn follows_ground(self) -> bool {
        self.floor.follows_ground() || self.top.follows_ground()
    }

    /// Whether the floor is not under the top, whatever the ground.
    pub fn is_upside_down(self) -> bool {
        let is_comparable = self.floor.follows_ground() == self.top.follows_ground();
        let is_in_order = self.floor.height_m < self.top.height_m;
        let is_sound = self.floor.height_m < f64::INFINITY && self.top.height_m > f64::NEG_INFINITY;
        !is_sound || is_comparable && !is_in_order
    }

    /// With the floor lowered and the top raised.
    pub fn widened(self, by_m: f64) -> Self {
        Self {
            floor: self.floor.raised(-by_m),
            top: self.top.raised(by_m),
        }
    }

    /// The altitudes that it takes in anywhere along a stretch.
    pub fn anywhere_m(self, relief: Relief) -> [f64; 2] {
        [
            self.floor.altitude_m(relief.lowest_m),
            self.top.altitude_m(relief.highest_m),
        ]
    }

    /// The altitudes that it takes in all along a stretch: out of order if there are none.
    pub fn everywhere_m(self, relief: Relief) -> [f64; 2] {
        [
            self.floor.altitude_m(relief.highest_m),
            self.top.altitude_m(relief.lowest_m),
        ]
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.floor.exists(), self.top.exists()) {
            (true, true) => write!(f, "{} to {}", self.floor, self.top),
            (true, false) => write!(f, "above {}", self.floor),
            (false, true) => write!(f, "up to {}", self.top),
            (false, false) => write!(f, "at every height"),
        }
    }
}
