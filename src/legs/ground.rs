//! The exact check of a leg that lies on the ground.
//!
//! Within a patch the grades along and across a leg change linearly, so the limits hold on a piece
//! if they hold at its two ends.

use std::ops::Deref;
use std::sync::Arc;

use nalgebra::Point2;

use super::collision::Strictness;
use super::constraints::{Constraints, with_slack};
use crate::terrain::{Piece, TOUCH_CELLS};

/// The legs of a vehicle that drives or walks on the ground as it is.
#[derive(Clone)]
pub(crate) struct GroundValidator {
    constraints: Arc<Constraints>,
}

impl GroundValidator {
    pub(super) fn new(constraints: Arc<Constraints>) -> Self {
        Self { constraints }
    }

    /// The cost of a leg, if it keeps the limits and costs no more than `budget`.
    pub fn cost_within(&self, leg: [Point2<f64>; 2], budget: f64) -> Option<f64> {
        let frame = self.terrain.frame();
        if !frame.holds(leg[0]) || !frame.holds(leg[1]) {
            return None;
        }
        let cost = self.cost_within_slopes(leg, budget)?;
        (cost.is_finite() && self.holds_when_strayed(leg) && self.is_clear(leg)).then_some(cost)
    }

    /// The cost of a leg whatever limits it breaks.
    pub fn price(&self, leg: [Point2<f64>; 2]) -> f64 {
        let mut price = 0.0;
        self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            let (along, _) = piece.grades();
            price += self.price_of(piece, self.varying_cost(piece, along));
            true
        });
        price
    }

    /// Whether a leg keeps away from every obstacle.
    #[inline]
    pub fn is_clear(&self, leg: [Point2<f64>; 2]) -> bool {
        self.first_closed_cell(leg, Strictness::Planning).is_none() && !self.is_shut_by_zone(leg)
    }

    #[inline(never)]
    fn cost_within_slopes(&self, leg: [Point2<f64>; 2], budget: f64) -> Option<f64> {
        let constraints: &Constraints = self;
        let climb = with_slack(constraints.climb_grade);
        let descent = with_slack(constraints.descent_grade);
        let cost_varies = constraints.cost_varies();
        let sense = constraints.sense();
        let mut cost = 0.0;
        let is_kept = constraints.terrain.walk(
            leg,
            TOUCH_CELLS,
            #[inline(always)]
            |piece| {
                let (along, across) = piece.grades();
                let [entry, exit] = along;
                cost += if cost_varies || piece.crossing.is_twin {
                    self.varying_cost(piece, along)
                } else {
                    piece.run_m() * constraints.model.rate([entry * sense, exit * sense])
                };
                // `&` and not `&&`: one branch a piece is quicker than six.
                let climb_is_kept = (entry <= climb) & (exit <= climb);
                let descent_is_kept = (-entry <= descent) & (-exit <= descent);
                let tilt_is_kept = constraints.tilt_allows(along, across);
                climb_is_kept & descent_is_kept & tilt_is_kept & (cost <= budget)
            },
        );
        is_kept.then_some(cost)
    }

    /// Out of line, to keep the common loop small.
    #[inline(never)]
    fn varying_cost(&self, piece: &Piece, grades: [f64; 2]) -> f64 {
        self.piece_cost(piece, grades, |t| piece.ground().at(t))
    }
}

impl Deref for GroundValidator {
    type Target = Constraints;

    #[inline]
    fn deref(&self) -> &Constraints {
        &self.constraints
    }
}
