//! Makes a path shorter and simpler without breaking a limit or raising its cost.

mod arcs;
mod chain;
mod refine;
mod shortcut;
mod steering;
mod turning;

use std::sync::atomic::AtomicBool;

use nalgebra::Point3;

use crate::vehicle::Rules;
pub(crate) use arcs::{Plane, Pose};
use refine::{SPENT_ON_WAYPOINTS, Straight};
pub(crate) use steering::{Curves, Move};
pub(crate) use turning::{Curved, Posed};

/// How much is done to the path that the search returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Smoothing {
    /// Nothing: the route is the raw path.
    Off,
    /// Line-of-sight shortcuts, then corners cut between points on the path. It keeps to the path's own course.
    LineOfSight,
    /// The same, then waypoints are moved off the grid to wherever they cost least.
    #[default]
    Full,
}

/// One smoothing job. Paths are in cells.
pub(crate) struct Smoother<'a> {
    pub rules: &'a Rules,
    pub smoothing: Smoothing,
    pub is_stopped: &'a AtomicBool,
}

impl Smoother<'_> {
    /// Smooths a path whose legs keep the limits, to cost at most `most_cost` if it did before.
    pub fn smooth(&self, path: &[Point3<f64>], most_cost: f64, min_leg_m: f64) -> Vec<Point3<f64>> {
        let costs: Vec<f64> = path
            .array_windows()
            .map(|&[from, to]| self.rules.price(from, to))
            .collect();
        self.smooth_priced(path, &costs, most_cost, min_leg_m)
    }

    /// Raises the price of a waypoint until the stages of a trip have `most` between them, or no more can go.
    pub fn cap(&self, stages: &[Vec<Point3<f64>>], most: usize) -> Vec<Vec<Point3<f64>>> {
        const ROUNDS: i32 = 120;
        let priced = |path: &Vec<Point3<f64>>| {
            let costs = path
                .array_windows()
                .map(|&[from, to]| self.rules.price(from, to))
                .collect();
            chain::Chain {
                knots: path.clone(),
                costs,
            }
        };
        let mut chains: Vec<_> = stages.iter().map(priced).collect();
        let count = |chains: &[chain::Chain<Point3<f64>>]| {
            1 + chains.iter().map(|chain| chain.costs.len()).sum::<usize>()
        };
        let (leg_cost, mut scatter) = (
            chains.iter().map(|chain| chain.cost()).sum::<f64>() / count(&chains) as f64,
            chain::Scatter::default(),
        );
        // Legs that run into arcs cannot be moved one at a time.
        for round in (0..ROUNDS).filter(|_| self.rules.turn_radius_m == 0.0) {
            if count(&chains) <= most || self.is_stopped.load(std::sync::atomic::Ordering::Relaxed)
            {
                break;
            }
            for chain in &mut chains {
                let straight = Straight::new(self.rules, chain.knots[0], self.rules.min_leg_m);
                *chain = straight.squeeze(
                    chain,
                    leg_cost * 0.01 * 1.2_f64.powi(round.min(50)),
                    &mut scatter,
                );
            }
        }
        chains.into_iter().map(|chain| chain.knots).collect()
    }

    /// Smooths a path whose legs cost `costs`: infinity for one that breaks a limit, which stays if it cannot be bypassed.
    pub fn smooth_priced(
        &self,
        path: &[Point3<f64>],
        costs: &[f64],
        most_cost: f64,
        min_leg_m: f64,
    ) -> Vec<Point3<f64>> {
        if self.smoothing == Smoothing::Off || path.len() < 3 {
            return path.to_vec();
        }
        let straight = Straight::new(self.rules, path[path.len() / 2], min_leg_m);
        let (whole, is_full) = (
            chain::Chain {
                knots: path.to_vec(),
                costs: costs.to_vec(),
            },
            self.smoothing == Smoothing::Full,
        );
        // The farthest point in sight may lie past a bend that was better taken closely, so that is tried beside it.
        let closely = || {
            let closer = whole.improved(
                &straight,
                12,
                1e-3 * whole.cost() / path.len() as f64,
                |_, _| {},
            );
            shortcut::shortcut(&straight, &closer.knots, &closer.costs)
        };
        let (mut chain, closer) = rayon::join(
            || shortcut::shortcut(&straight, path, costs),
            || (is_full && whole.cost().is_finite()).then(closely),
        );
        if !chain.cost().is_finite() {
            return chain.knots;
        }
        if is_full {
            chain = closer
                .filter(|closer| closer.cost() < chain.cost())
                .unwrap_or(chain);
            chain = straight.refine(chain, self.is_stopped);
        } else {
            chain = [0.3, 0.15, 0.4, 0.05]
                .into_iter()
                .fold(chain, |chain, share| {
                    straight.tighten(&chain, share, refine::token_price(&chain))
                });
        }
        let allowed = (chain.cost() * (1.0 + SPENT_ON_WAYPOINTS)).min(most_cost);
        let thinned = straight.thin(chain, allowed, is_full);
        // The chain's own costs are rough.
        if self.rules.path_price(&thinned.knots) <= most_cost * (1.0 + 1e-9)
            || costs.iter().sum::<f64>() > most_cost
        {
            return thinned.knots;
        }
        shortcut::shortcut(&straight, path, costs).knots
    }
}
