//! What a check forgives, because files round their numbers.

/// What a file's rounding may add to an angle, a height, a radius and a leg.
pub(crate) const ANGLE_ALLOWANCE_DEG: f64 = 0.1;
pub(crate) const HEIGHT_ALLOWANCE_M: f64 = 0.05;
pub(super) const RADIUS_ALLOWANCE: f64 = 0.02;
pub(super) const LEG_ALLOWANCE: f64 = 0.01;
