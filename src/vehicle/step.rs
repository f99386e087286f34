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
    #[inline]
    pub fn length_m(&self) -> f64 {
        (self.run_m * self.run_m + self.rise_m * self.rise_m).sqrt()
    }
}

/// A cost of your own, for [`Planner::custom_cost`](crate::Planner::custom_cost). A leg costs the sum of its steps.
///
/// ```
/// use switchback::{Frame, GridPoint, Planner, Step, StepCost, Terrain, Vehicle};
///
/// let flat = Terrain::from_fn(Frame::local(40, 40, 10.0)?, |_, _| 0.0);
/// let mud = |step: &Step| step.length_m() * if step.at.row < 20.0 { 3.0 } else { 1.0 };
/// let planner = Planner::new(&flat, Vehicle::land()).custom_cost(mud.at_least_per_m(1.0).fixed());
/// let plan = planner.plan(GridPoint::new(2.0, 18.0), GridPoint::new(38.0, 18.0))?;
/// assert!(plan.route().cost() < 500.0);
/// # Ok::<(), switchback::Error>(())
/// ```
pub trait StepCost: Send + Sync {
    /// The cost of a step, which should grow in proportion to its length. Infinity closes the step.
    fn cost(&self, step: &Step) -> f64;

    /// The least that a metre can cost. The search is fastest when this is as high as it can truly be.
    /// A step that costs less is counted at this rate.
    fn least_per_m(&self) -> f64 {
        0.0
    }

    /// Whether a step keeps its cost until the planner is given an [`Edit::CustomCost`](crate::Edit::CustomCost). Only then
    /// are its answers kept from one query to the next, which is quicker.
    fn is_fixed(&self) -> bool {
        false
    }

    /// The same cost, with this [`least_per_m`](Self::least_per_m).
    fn at_least_per_m(self, least_per_m: f64) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared {
            is_fixed: self.is_fixed(),
            least_per_m,
            cost: self,
        }
    }

    /// The same cost, with the promise that it [is fixed](Self::is_fixed).
    fn fixed(self) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared {
            is_fixed: true,
            least_per_m: self.least_per_m(),
            cost: self,
        }
    }
}

impl<Cost: Fn(&Step) -> f64 + Send + Sync> StepCost for Cost {
    #[inline]
    fn cost(&self, step: &Step) -> f64 {
        self(step)
    }
}

/// A cost with what has been declared about it by [`StepCost::at_least_per_m`] or [`StepCost::fixed`].
#[derive(Debug, Clone)]
pub struct Declared<Cost> {
    cost: Cost,
    least_per_m: f64,
    is_fixed: bool,
}

impl<Cost: StepCost> StepCost for Declared<Cost> {
    #[inline]
    fn cost(&self, step: &Step) -> f64 {
        self.cost.cost(step)
    }

    fn least_per_m(&self) -> f64 {
        self.least_per_m
    }

    fn is_fixed(&self) -> bool {
        self.is_fixed
    }
}
