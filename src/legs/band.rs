//! The range of heights that a flight, or a road to be built, must stay within.

use crate::vehicle::{Limit, Vehicle};

/// Heights are stored as `f32`, so one that is exactly at a limit is computed up to this far from it.
pub(crate) const HEIGHT_SLACK_M: f64 = 1e-3;

/// The heights that a route may have. A missing limit is infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct HeightBand {
    /// The least height above the ground: negative for a road, which may lie in a cutting.
    pub lowest_m: f64,
    /// The greatest height above the ground.
    pub highest_m: f64,
    /// The greatest altitude.
    pub ceiling_m: f64,
}

impl HeightBand {
    /// `None` for a vehicle that stays on the ground.
    pub(super) fn of(vehicle: &Vehicle) -> Option<Self> {
        if vehicle.flies() {
            return Some(Self {
                lowest_m: vehicle.limit(Limit::Clearance).unwrap_or(0.0),
                highest_m: vehicle.limit(Limit::MaxAgl).unwrap_or(f64::INFINITY),
                ceiling_m: vehicle.limit(Limit::Ceiling).unwrap_or(f64::INFINITY),
            });
        }
        let cut_and_fill_m = vehicle.limit(Limit::MaxCutFill)?;
        vehicle.has_own_heights().then_some(Self {
            lowest_m: -cut_and_fill_m,
            highest_m: cut_and_fill_m,
            ceiling_m: f64::INFINITY,
        })
    }

    /// Whether the route must follow the ground, and not only clear it.
    pub fn follows_ground(&self) -> bool {
        self.highest_m.is_finite()
    }

    pub fn depth_m(&self) -> f64 {
        self.highest_m - self.lowest_m
    }

    #[inline]
    pub(super) fn is_too_low(&self, height_m: f64) -> bool {
        // Ground with no data gives NaN, which is too low.
        height_m.is_nan() || height_m < self.lowest_m - HEIGHT_SLACK_M
    }

    #[inline]
    pub(super) fn is_too_high(&self, height_m: f64) -> bool {
        height_m > self.highest_m + HEIGHT_SLACK_M
    }
}
