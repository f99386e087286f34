//! The exact check of a leg that has heights of its own: a flight, or a road to be built.
//!
//! Within a patch the ground under a leg is a parabola and the leg's altitude a line, so the least
//! and the greatest height above the ground are each at an end of the piece or at one vertex.

use std::ops::Deref;
use std::sync::Arc;

use nalgebra::{Point2, Point3};

use super::band::{HEIGHT_SLACK_M, HeightBand};
use super::collision::Strictness;
use super::constraints::{Constraints, with_slack};
use super::pricing::times_factor;
use crate::terrain::{Piece, TOUCH_CELLS};
use crate::vehicle::Step;

/// The map's scale, and so the pitch, changes a little along a long leg. Where the run falls under
/// this fraction of the mean, the pitch is checked again.
const STEADY_RUN_FRACTION: f64 = 0.9995;
/// Lets a leg of no run be level in spite of rounding.
const LEVEL_M: f64 = 1e-9;

/// The legs of an aircraft, or of a road to be built.
#[derive(Clone)]
pub(crate) struct RaisedValidator {
    constraints: Arc<Constraints>,
    pub band: HeightBand,
}

impl RaisedValidator {
    pub(super) fn new(constraints: Arc<Constraints>, band: HeightBand) -> Self {
        Self { constraints, band }
    }

    /// The legs by which a search from the goal finds the same routes.
    pub fn reversed(&self) -> Self {
        Self::new(Arc::new(self.constraints.reversed()), self.band)
    }

    /// The same legs with only this fraction of the climb and the descent.
    pub fn with_pitch_fraction(&self, fraction: f64) -> Self {
        let gentler = Constraints {
            climb_grade: self.climb_grade * fraction,
            descent_grade: self.descent_grade * fraction,
            ..Constraints::clone(self)
        };
        Self::new(Arc::new(gentler), self.band)
    }

    /// Whether these are a road's, which is built once and so must never cross itself.
    pub fn is_road(&self) -> bool {
        !self.vehicle.flies()
    }

    /// The least altitude at a place, zones aside.
    pub fn floor_m(&self, at: Point2<f64>) -> f64 {
        self.highest_near_m(at) + self.band.lowest_m
    }

    /// The cost of a leg, if it keeps the limits and costs no more than `budget`.
    pub fn cost_within(&self, from: Point3<f64>, to: Point3<f64>, budget: f64) -> Option<f64> {
        let frame = self.terrain.frame();
        let leg = [from.xy(), to.xy()];
        if !frame.holds(leg[0]) || !frame.holds(leg[1]) {
            return None;
        }
        let run_m = frame.run_m(leg[0], leg[1]);
        let rise_m = to.z - from.z;
        let is_under_ceiling = from.z.max(to.z) <= self.band.ceiling_m + HEIGHT_SLACK_M;
        if !is_under_ceiling || !self.pitch_allows(run_m, rise_m) {
            return None;
        }
        let cost = if is_vertical(from, to) {
            self.vertical_cost_within_band(from, to)?
        } else {
            self.cost_within_band(from, to, run_m, budget)?
        };
        let is_kept = cost.is_finite()
            && cost <= budget
            && self.clears_ground_beside(from, to)
            && self
                .first_obstacle(from, to, Strictness::Planning)
                .is_none();
        is_kept.then_some(cost)
    }

    /// The cost of a leg whatever limits it breaks.
    pub fn price(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        if is_vertical(from, to) {
            return self.vertical_cost(from, to);
        }
        let mut price = 0.0;
        let leg = [from.xy(), to.xy()];
        let slowness = self.slowness(leg[1] - leg[0]);
        self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            price += self.price_of(piece, self.sloping_cost(piece, from.z, to.z, slowness));
            true
        });
        price
    }

    /// Whether the ground of a piece is level enough. An aircraft does not care.
    #[inline]
    pub fn tilt_allows_piece(&self, piece: &Piece) -> bool {
        if self.vehicle.flies() {
            return true;
        }
        let (along, across) = piece.grades();
        self.tilt_allows(along, across)
    }

    fn pitch_allows(&self, run_m: f64, rise_m: f64) -> bool {
        let is_within = |rise_m: f64, grade: f64| {
            grade.is_infinite() || rise_m <= with_slack(grade) * run_m + LEVEL_M
        };
        is_within(rise_m, self.climb_grade) && is_within(-rise_m, self.descent_grade)
    }

    fn cost_within_band(
        &self,
        from: Point3<f64>,
        to: Point3<f64>,
        run_m: f64,
        budget: f64,
    ) -> Option<f64> {
        let band = self.band;
        let rise_m = to.z - from.z;
        let cost_varies = self.cost_varies();
        let mut walked_m = 0.0;
        let mut cost = 0.0;
        let leg = [from.xy(), to.xy()];
        let slowness = self.slowness(leg[1] - leg[0]);
        let is_kept = self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            if !piece.crossing.is_twin {
                walked_m += piece.run_m();
            }
            if cost_varies {
                cost += self.sloping_cost(piece, from.z, to.z, slowness);
            }
            let [entry_m, exit_m] = piece.crossing.t.map(|t| from.z + rise_m * t);
            let depth = piece.ground().above(entry_m, exit_m);
            let (_, deepest_m) = depth.highest();
            if band.is_too_low(-deepest_m) {
                return false;
            }
            if band.follows_ground() && band.is_too_high(depth.negated().highest().1) {
                return false;
            }
            let run_here_m = piece.heading.run_m;
            let pitch_is_kept =
                run_here_m >= run_m * STEADY_RUN_FRACTION || self.pitch_allows(run_here_m, rise_m);
            pitch_is_kept && self.tilt_allows_piece(piece) && cost <= budget
        });
        if !cost_varies {
            cost = self.model.cost(walked_m * slowness, rise_m * self.sense());
        }
        is_kept.then_some(cost)
    }

    /// The cost of one piece of a leg from one altitude to another.
    fn sloping_cost(&self, piece: &Piece, from_m: f64, to_m: f64, slowness: f64) -> f64 {
        let rise_m = to_m - from_m;
        let grade = rise_m / (piece.heading.run_m * slowness);
        slowness * self.piece_cost(piece, [grade; 2], |t| from_m + rise_m * piece.t(t))
    }

    fn vertical_cost_within_band(&self, from: Point3<f64>, to: Point3<f64>) -> Option<f64> {
        let is_in_band = |end: Point3<f64>| {
            let height_m = end.z - self.terrain.ground_m(end.xy());
            !self.band.is_too_low(height_m) && !self.band.is_too_high(height_m)
        };
        (is_in_band(from) && is_in_band(to)).then(|| self.vertical_cost(from, to))
    }

    /// A custom cost is asked in steps no longer than a cell, as it is on any other leg.
    fn vertical_cost(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        /// Bounds the work on a leg that is absurdly tall for its cells.
        const MOST_STEPS: f64 = 4096.0;
        let rise_m = to.z - from.z;
        let cell_m = self.terrain.frame().metric(from.xy()).cell_m();
        let steps = match self.custom {
            Some(_) => (rise_m.abs() / cell_m).ceil().clamp(1.0, MOST_STEPS),
            None => 1.0,
        };
        let step_costs = (0..steps as u32).map(|index| {
            self.step_cost(&Step {
                at: from.xy().into(),
                altitude_m: from.z + rise_m * (f64::from(index) + 0.5) / steps,
                run_m: 0.0,
                rise_m: rise_m * self.sense() / steps,
                side_grade: 0.0,
            })
        });
        let cell = from.map(|cells| cells.round() as i64);
        times_factor(step_costs.sum(), self.obstacles.factor(cell.x, cell.y))
    }
}

impl Deref for RaisedValidator {
    type Target = Constraints;

    #[inline]
    fn deref(&self) -> &Constraints {
        &self.constraints
    }
}

fn is_vertical(from: Point3<f64>, to: Point3<f64>) -> bool {
    (to.xy() - from.xy()).norm() <= TOUCH_CELLS
}
