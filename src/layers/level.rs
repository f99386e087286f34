//! A zone's floor and top, and what they are measured from.

use std::fmt;

pub(crate) use crate::units::METRES_PER_FOOT as FOOT_M;

/// A flight level counts hundreds of feet.
pub(crate) const FLIGHT_LEVEL_M: f64 = 100.0 * FOOT_M;

/// 500 ft. Lower tops are those of drone zones and obstacles, which are usually given above the ground.
pub(crate) const LOWEST_AIRSPACE_TOP_M: f64 = 500.0 * FOOT_M;

/// What a height is measured from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Datum {
    Sea,
    /// The ground beneath the aircraft.
    Ground,
    /// Sea level, for a flight level whose height already allows for the weather.
    Pressure {
        flight_level: f64,
    },
    /// The ground, or this altitude where the ground is lower. At 0 it is the higher of AGL and AMSL.
    GroundAtLeast {
        altitude_m: f64,
    },
    /// The ground, or this altitude where the ground is higher. At 0 it is the lower of AGL and AMSL.
    GroundAtMost {
        altitude_m: f64,
    },
}

impl Datum {
    /// Whether it stands for a height that its file gave with no datum.
    pub fn is_unstated(self) -> bool {
        matches!(
            self,
            Self::GroundAtLeast { altitude_m: 0.0 } | Self::GroundAtMost { altitude_m: 0.0 }
        )
    }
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
        !matches!(self.datum, Datum::Sea | Datum::Pressure { .. }) && self.exists()
    }

    /// Its altitude where the ground is at `ground_m`.
    pub fn altitude_m(self, ground_m: f64) -> f64 {
        let datum_m = match self.datum {
            _ if !self.exists() => 0.0,
            Datum::Sea | Datum::Pressure { .. } => 0.0,
            Datum::Ground => ground_m,
            Datum::GroundAtLeast { altitude_m } => ground_m.max(altitude_m),
            Datum::GroundAtMost { altitude_m } => ground_m.min(altitude_m),
        };
        datum_m + self.height_m
    }

    fn raised(self, by_m: f64) -> Self {
        Self::new(self.height_m + by_m, self.datum)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let height_m = self.height_m;
        match self.datum {
            Datum::Sea => write!(f, "{height_m:.0} m"),
            Datum::Ground => write!(f, "{height_m:.0} m AGL"),
            Datum::Pressure { flight_level } => write!(f, "FL{flight_level:.0} ({height_m:.0} m)"),
            Datum::GroundAtLeast { altitude_m } | Datum::GroundAtMost { altitude_m } => {
                write!(f, "{height_m:.0} m AGL or {:.0} m", altitude_m + height_m)
            }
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
        let datums = [self.floor.datum, self.top.datum];
        let is_comparable = !self.follows_ground()
            || datums == [Datum::Ground; 2]
            || datums.into_iter().all(Datum::is_unstated);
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
