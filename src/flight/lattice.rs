//! The moves of a ground track: between cell centres, or every few of them.

use nalgebra::{Point2, Vector2};

use crate::Moves;
use crate::vehicle::Rules;

/// Where a track must start or end.
#[derive(Debug, Clone, Copy)]
pub(crate) struct End {
    pub at: Point2<f64>,
    /// The least and the greatest altitude that will do there.
    pub altitudes_m: [f64; 2],
}

#[derive(Clone)]
pub(crate) struct Lattice {
    origin: Point2<f64>,
    /// The cells between nodes.
    pub stride: f64,
    moves: Moves,
    pub goals: Vec<End>,
}

impl Lattice {
    pub fn new(start: Point2<f64>, goals: Vec<End>, stride: f64, moves: Moves) -> Self {
        Self {
            origin: start.map(f64::round),
            stride,
            moves,
            goals,
        }
    }

    /// The places that can follow `from`, each with the index of the goal that it is, if any.
    pub fn next(&self, from: Point2<f64>, mut visit: impl FnMut(Point2<f64>, Option<usize>)) {
        let (reach, nodes) = (self.moves.reach(), (from - self.origin) / self.stride);
        if nodes == nodes.map(f64::round) {
            self.moves
                .list()
                .iter()
                .for_each(|step| visit(from + step.offset.cast() * self.stride, None));
        } else {
            let steps = (-reach..=reach)
                .flat_map(|y| (-reach..=reach).map(move |x| Vector2::new(x, y).cast()));
            let joins = steps
                .map(|step| nodes.map(f64::round) + step)
                .filter(|node| (node - nodes).amax() <= reach.into());
            joins.for_each(|node| visit(self.origin + node * self.stride, None));
        }
        for (index, goal) in self.goals.iter().enumerate() {
            let is_node = self.stride == 1.0 && goal.at == goal.at.map(f64::round);
            if (goal.at - from).amax()
                <= if is_node {
                    0.0
                } else {
                    f64::from(reach) * self.stride
                }
            {
                visit(goal.at, Some(index));
            }
        }
    }

    /// What tells one place of a search from another.
    pub fn key(at: Point2<f64>, goal: Option<usize>) -> (u64, u64, Option<usize>) {
        (at.x.to_bits(), at.y.to_bits(), goal)
    }

    /// The least run from a place to each goal.
    pub fn runs_left_m<'a>(
        &'a self,
        rules: &'a Rules,
        at: Point2<f64>,
    ) -> impl Iterator<Item = (&'a End, f64)> {
        self.goals
            .iter()
            .map(move |goal| (goal, rules.terrain.frame().run_m(at, goal.at)))
    }
}
