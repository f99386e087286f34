//! A vehicle's limits on the ground's grade, in single precision.

use crate::legs::{GRADE_SLACK, LegValidator};

/// The limits on the ground's grade. A missing one is infinite.
#[derive(Clone, Copy)]
pub(super) struct GradeLimits {
    pub climb: f32,
    pub descent: f32,
    pub side: f32,
    /// The square of the limit in any direction, which saves a root.
    pub slope_squared: f32,
}

impl GradeLimits {
    /// The limits, unless there is none at all.
    #[inline(always)]
    pub fn new(legs: &LegValidator) -> Option<Self> {
        // Half of the exact check's slack, so that whatever rounding lets through here passes there.
        let eased = |grade: f64| (grade + (1.0 + grade) * GRADE_SLACK / 2.0) as f32;
        // With heights of its own a route need not climb as the ground does.
        let pitch = |grade: f64| {
            if legs.raised().is_none() {
                eased(grade)
            } else {
                f32::INFINITY
            }
        };
        let slope = eased(legs.slope_grade);
        let limits = Self {
            climb: pitch(legs.climb_grade),
            descent: pitch(legs.descent_grade),
            side: eased(legs.side_grade),
            slope_squared: slope * slope,
        };
        let all = [
            limits.climb,
            limits.descent,
            limits.side,
            limits.slope_squared,
        ];
        all.into_iter().any(f32::is_finite).then_some(limits)
    }
}
