//! The cost of one piece of a leg, with cost factors and a custom cost.

use nalgebra::Point2;

use super::constraints::Constraints;
use crate::terrain::Piece;
use crate::vehicle::Step;

impl Constraints {
    /// The cost of a piece whose grade changes linearly between `grades`. `altitude_m` gives the
    /// vehicle's altitude at a fraction of the piece, and is asked only for a custom cost.
    #[inline(always)]
    pub(super) fn piece_cost(
        &self,
        piece: &Piece,
        grades: [f64; 2],
        altitude_m: impl Fn(f64) -> f64,
    ) -> f64 {
        if piece.crossing.is_twin {
            return 0.0;
        }
        let [entry, exit] = grades.map(|grade| grade * self.sense());
        if !self.cost_varies() {
            return piece.run_m() * self.model.rate([entry, exit]);
        }
        // A cost factor holds over a cell's square, and a piece may cross three of those.
        let mut cost = 0.0;
        piece.crossing.squares(|column, row, fractions| {
            let grades = fractions.map(|t| entry + (exit - entry) * t);
            let run_m = piece.run_m() * (fractions[1] - fractions[0]);
            let square_cost = if self.custom.is_some() {
                let middle = (fractions[0] + fractions[1]) / 2.0;
                self.step_cost(&Step {
                    at: place_at(piece, middle).into(),
                    altitude_m: altitude_m(middle),
                    run_m,
                    rise_m: run_m * (grades[0] + grades[1]) / 2.0,
                    side_grade: side_grade_at(piece, middle),
                })
            } else {
                run_m * self.model.rate(grades)
            };
            cost += times_factor(square_cost, self.obstacles.factor(column, row));
        });
        cost
    }

    /// The cost of a step before any cost factor: infinite if a custom cost closes it.
    #[inline(never)]
    pub fn step_cost(&self, step: &Step) -> f64 {
        match &self.custom {
            Some(custom) => custom.of(step),
            None => self.model.cost(step.run_m, step.rise_m),
        }
    }

    /// What a piece adds to the price of a leg that may break limits, given its cost.
    pub(super) fn price_of(&self, piece: &Piece, cost: f64) -> f64 {
        let is_unknown = piece.patch.is_void() || cost.is_nan();
        if is_unknown { 0.0 } else { cost }
    }
}

/// A closed step stays closed where the factor is 0.
#[inline]
pub(super) fn times_factor(cost: f64, factor: f64) -> f64 {
    if cost == f64::INFINITY {
        cost
    } else {
        cost * factor
    }
}

fn place_at(piece: &Piece, t: f64) -> Point2<f64> {
    let crossing = piece.crossing;
    let within = crossing.within[0].lerp(&crossing.within[1], t);
    Point2::new(crossing.column as f64, crossing.row as f64) + within
}

fn side_grade_at(piece: &Piece, t: f64) -> f64 {
    let (_, [entry, exit]) = piece.grades();
    (entry + (exit - entry) * t).abs()
}
