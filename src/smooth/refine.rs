//! Tightens a path of straight legs, moves its waypoints off the grid, and drops those that do not
//! pay. Each round is one [`Chain::improved`], with other variants and another price on a waypoint.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use nalgebra::Point3;

use super::chain::{Chain, Skipping};
use super::connector::Connector;
use super::variants::{Variants, random_in};
use crate::search::pause;

/// The fraction of the best cost found that is given up for fewer waypoints...
pub(super) const SPENT_ON_WAYPOINTS: f64 = 0.003;
/// ...and for fewer corners of a road, since each is a curve that has to be built.
const SPENT_ON_ROAD_CORNERS: f64 = 0.01;
/// While the cost is being lowered, all the waypoints together are priced at this fraction of it.
const BASE_PRICE_FRACTION: f64 = 4e-4;
/// A path with fewer waypoints is priced as if it had this many, or each would be too dear.
const FEWEST_PRICED: usize = 4;

/// Tightening may skip this many points: two corners and the points put on their legs.
const TIGHTENING: Skipping = Skipping::thorough(7);
/// Perturbing may drop one waypoint at a time...
const PERTURBING: Skipping = Skipping::hasty(2);
/// ...and thinning three.
const THINNING: Skipping = Skipping::thorough(4);

/// Refinement stops after this many passes...
const MOST_PASSES: usize = 6;
/// ...or one that gains less than this fraction of the cost.
const LEAST_PASS_GAIN: f64 = 0.0012;
/// A stretch whose pass gains less than this fraction is settled.
const LEAST_STRETCH_GAIN: f64 = 0.001;
/// A stretch is left alone when fewer than one in this many of its waypoints are unsettled.
const UNSETTLED_ONE_IN: usize = 5;
/// The size of the moves in each round of a pass, as a fraction of the legs beside a waypoint.
const MOVE_FRACTIONS: [f64; 6] = [0.3, 0.15, 0.07, 0.03, 0.012, 0.005];
/// Smaller moves make no room for corners to be cut.
const LEAST_FRACTION_TO_TIGHTEN: f64 = 0.05;
/// How far along its legs a corner is cut.
const CUT_FRACTIONS: Range<f64> = 0.1..0.45;

/// Thinning doubles the price of a waypoint until the path first costs too much. It then lowers
/// the price by this factor...
const PRICE_BACKING_OFF: f64 = 0.7;
/// ...and creeps up by this one until it costs too much again.
const PRICE_CREEPING: f64 = 1.2;
/// The size of the moves that take up the slack that a dropped waypoint leaves.
const THINNING_MOVE_FRACTIONS: Range<f64> = 0.03..0.13;
/// A path with fewer waypoints than this is perturbed even when none was dropped, as that costs little.
const FEW_WAYPOINTS: usize = 28;
/// The largest moves of a squeeze, as a fraction of the legs beside a waypoint.
const SQUEEZING_FRACTION: f64 = 0.6;

/// The price of a waypoint while the cost is being lowered. It is just enough to remove one that does nothing.
pub(super) fn base_price(cost: f64, waypoints: usize) -> f64 {
    BASE_PRICE_FRACTION * cost / waypoints.max(FEWEST_PRICED) as f64
}

/// A generator of its own for each stretch and round, whichever core works on it.
fn generator(round: usize, first: usize) -> Rng {
    Rng::with_seed((round as u64) << u32::BITS | first as u64)
}

impl Chain {
    pub fn base_price(&self) -> f64 {
        base_price(self.cost(), self.points.len())
    }

    /// Cuts corners, between points `fraction` of the way along the path's own legs.
    pub fn tightened(&self, connector: &Connector, fraction: f64, price: f64) -> Self {
        let dense = self.subdivided(connector, &[fraction, 1.0 - fraction]);
        let tightened = dense.improved(connector, TIGHTENING, price, |_, _| {});
        self.or_better(connector, price, tightened)
    }

    /// Tries a new waypoint beside the middle of each leg. Where the cost is not the length, a
    /// longer way may be a cheaper one, and no cut corner finds that.
    fn bowed(&self, connector: &Connector, fraction: f64, price: f64, random: &mut Rng) -> Self {
        let bowed = self
            .subdivided(connector, &[0.5])
            .perturbed(connector, fraction, price, random);
        self.or_better(connector, price, bowed)
    }

    /// The same path with more waypoints, at these fractions of each leg.
    fn subdivided(&self, connector: &Connector, fractions: &[f64]) -> Self {
        // The parts of a leg may be under the least length, so with one no leg is parted. On ground
        // that costs nothing a waypoint has no price, and the new ones would never be dropped.
        if connector.min_leg_m > 0.0 || self.cost() == 0.0 {
            return self.clone();
        }
        let mut dense = Self::starting_at(self.points[0]);
        for &[from, to] in self.points.array_windows() {
            let inner = fractions
                .iter()
                .map(|&fraction| connector.legs.settled(from.lerp(&to, fraction)));
            for end in inner.chain([to]) {
                let start = dense.points[dense.costs.len()];
                dense.push(end, connector.legs.price(start, end));
            }
        }
        dense
    }

    /// Lowers the cost by moving waypoints in ever smaller steps, and cutting corners in between.
    pub async fn refined(mut self, connector: &Connector<'_>) -> Self {
        let mut settled: Vec<Point3<f64>> = Vec::new();
        for pass in 0..MOST_PASSES {
            let price = self.base_price();
            let score_before = self.score(connector, 0.0);
            let newly_settled = Mutex::new(Vec::new());
            self = self.by_stretches(connector, pass, |first, stretch| {
                let unsettled = stretch
                    .points
                    .iter()
                    .filter(|point| !settled.contains(point));
                if unsettled.count() * UNSETTLED_ONE_IN < stretch.points.len() {
                    return stretch;
                }
                let better = stretch.after_a_pass(connector, price, &mut generator(pass, first));
                let gain = 1.0 - better.score(connector, 0.0) / stretch.score(connector, 0.0);
                if gain < LEAST_STRETCH_GAIN {
                    let mut points = newly_settled.lock().unwrap_or_else(PoisonError::into_inner);
                    points.extend_from_slice(&better.points);
                }
                better
            });
            settled.extend(
                newly_settled
                    .into_inner()
                    .unwrap_or_else(PoisonError::into_inner),
            );
            pause().await;
            if self.score(connector, 0.0) >= score_before * (1.0 - LEAST_PASS_GAIN) {
                break;
            }
        }
        self
    }

    fn after_a_pass(&self, connector: &Connector, price: f64, random: &mut Rng) -> Self {
        let mut chain = self.clone();
        for fraction in MOVE_FRACTIONS {
            chain = chain.perturbed(connector, fraction, price, random);
            if fraction > LEAST_FRACTION_TO_TIGHTEN {
                chain = chain.tightened(connector, random_in(random, CUT_FRACTIONS), price);
                if connector.may_gain_by_bowing() {
                    chain = chain.bowed(connector, fraction, price, random);
                }
            }
        }
        chain
    }

    /// The path with the fewest waypoints found that costs at most `allowed`. They stay in place
    /// unless they `may_move`.
    pub async fn thinned(
        mut self,
        connector: &Connector<'_>,
        allowed: f64,
        may_move: bool,
    ) -> Self {
        // No waypoint is worth more than all that may be spent.
        let dearest = 2.0 * fraction_to_spend(connector) * allowed;
        let mut price = 2.0 * self.base_price();
        let mut has_overshot = false;
        let mut round = 0;
        while self.points.len() > 2 && price > 0.0 && price < dearest {
            round += 1;
            let thinner = self.thinned_once(connector, round, price, may_move);
            pause().await;
            if thinner.cost() <= allowed {
                self = thinner;
                price *= if has_overshot { PRICE_CREEPING } else { 2.0 };
            } else if has_overshot {
                break;
            } else {
                has_overshot = true;
                price *= PRICE_BACKING_OFF;
            }
        }
        self
    }

    fn thinned_once(
        &self,
        connector: &Connector,
        round: usize,
        price: f64,
        may_move: bool,
    ) -> Self {
        self.by_stretches(connector, round, |first, stretch| {
            let thinner = stretch.improved(connector, THINNING, price, |index, out| {
                if may_move {
                    Variants::of(connector, &stretch, index, out).add_simpler();
                }
            });
            let has_lost_one = thinner.points.len() < stretch.points.len();
            if !may_move || !has_lost_one && self.points.len() >= FEW_WAYPOINTS {
                return thinner;
            }
            let mut random = generator(round, first);
            let fraction = random_in(&mut random, THINNING_MOVE_FRACTIONS);
            thinner.perturbed(connector, fraction, price, &mut random)
        })
    }

    /// A *squeeze*: one round of wide random moves, made to remove waypoints that cost `price` each.
    pub fn squeezed(&self, connector: &Connector, price: f64, random: &mut Rng) -> Self {
        let fraction = SQUEEZING_FRACTION * random.f64().powi(2);
        let perturbed = self.perturbed(connector, fraction, price, random);
        perturbed.improved(connector, THINNING, price, |index, out| {
            let mut variants = Variants::of(connector, &perturbed, index, out);
            variants.add_wide(random);
            variants.add_simpler();
        })
    }

    /// One round of moves, each about `fraction` of the legs beside the waypoint.
    fn perturbed(
        &self,
        connector: &Connector,
        fraction: f64,
        price: f64,
        random: &mut Rng,
    ) -> Self {
        self.improved(connector, PERTURBING, price, |index, out| {
            let mut variants = Variants::of(connector, self, index, out);
            variants.add_near(fraction, random);
            variants.add_simpler();
        })
    }
}

/// The fraction of a path's cost that is given up for fewer waypoints.
pub(super) fn fraction_to_spend(connector: &Connector) -> f64 {
    match connector.is_road() {
        true => SPENT_ON_ROAD_CORNERS,
        false => SPENT_ON_WAYPOINTS,
    }
}
