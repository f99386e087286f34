//! A user's own cost, as legs ask it: one step at a time, or eight at once.

use std::sync::Arc;

use nalgebra::Point2;

use crate::terrain::GridPoint;
use crate::vehicle::{Step, StepCost};

const LANES: usize = 8;

/// The same stretch of a move from eight cells that lie side by side in a row.
pub(crate) struct Steps {
    /// A bit for each that is wanted. The others may lie off the terrain.
    pub lanes: u8,
    /// The middle of the first.
    pub first: Point2<f64>,
    pub run_m: f32,
    pub altitudes_m: [f32; LANES],
    pub rises_m: [f32; LANES],
    pub side_grades: [f32; LANES],
}

/// Its loop is compiled together with the user's function, so that a step needs no call.
trait InEights: StepCost {
    fn costs(&self, steps: &Steps) -> [f32; LANES];
}

impl<Cost: StepCost> InEights for Cost {
    fn costs(&self, steps: &Steps) -> [f32; LANES] {
        let mut costs = [0.0; LANES];
        for (lane, cost) in costs.iter_mut().enumerate() {
            if steps.lanes >> lane & 1 == 1 {
                *cost = self.cost(&Step {
                    at: GridPoint::new(steps.first.x + lane as f64, steps.first.y),
                    altitude_m: steps.altitudes_m[lane].into(),
                    run_m: steps.run_m.into(),
                    rise_m: steps.rises_m[lane].into(),
                    side_grade: steps.side_grades[lane].into(),
                }) as f32;
            }
        }
        costs
    }
}

#[derive(Clone)]
pub(crate) struct CustomCost {
    cost: Arc<dyn InEights>,
    pub least_per_m: f64,
    pub is_fixed: bool,
}

impl CustomCost {
    pub fn new(cost: impl StepCost + 'static) -> Self {
        Self {
            least_per_m: cost.least_per_m(),
            is_fixed: cost.is_fixed(),
            cost: Arc::new(cost),
        }
    }

    /// It is infinite if the step is closed, and never under the least.
    #[inline]
    pub fn of(&self, step: &Step) -> f64 {
        match self.cost.cost(step) {
            cost if cost.is_nan() => f64::INFINITY,
            cost => cost.max(self.least_per_m * step.length_m()),
        }
    }

    /// The same for each of eight steps.
    #[inline(always)]
    pub fn of_eight(&self, steps: &Steps) -> [f32; LANES] {
        let mut costs = self.cost.costs(steps);
        for (cost, rise_m) in costs.iter_mut().zip(steps.rises_m) {
            let least =
                self.least_per_m as f32 * (steps.run_m * steps.run_m + rise_m * rise_m).sqrt();
            *cost = if cost.is_nan() {
                f32::INFINITY
            } else {
                cost.max(least)
            };
        }
        costs
    }
}
