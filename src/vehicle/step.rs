//! The hook for a user's own cost.

use crate::terrain::GridPoint;

/// A short straight stretch of a leg, within one cell's square.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its middle.
    pub at: GridPoint,
    /// The altitude of its middle, in metres.
    pub altitude_m: f64,
    /// Its length seen from above, in metres.
    pub run_m: f64,
    /// The height that it gains, in metres; negative downhill.
    pub rise_m: f64,
    /// The grade of the ground across it: 0.1 is 10%.
    pub side_grade: f64,
}

impl Step {
    /// Its length in three dimensions, in metres.
    pub fn length_m(&self) -> f64 {
        self.run_m.hypot(self.rise_m)
    }
}

/// A cost of your own, for [`Planner::custom_cost`](crate::Planner::custom_cost). A leg costs the sum of its steps.
pub trait StepCost: Send + Sync {
    /// The cost of a step, which should grow in proportion to its length. Infinity closes the step.
    fn cost(&self, step: &Step) -> f64;

    /// The least that a metre can cost. The search is fastest when this is as high as it can truly be.
    /// A step that costs less is counted at this rate.
    fn least_per_m(&self) -> f64 {
        0.0
    }
}
