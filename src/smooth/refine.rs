//! Tightens a path of straight legs, moves its waypoints off the grid, and drops those that do not
//! pay. Each round is one [`Chain::improved`], with other variants and another price on a waypoint.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use nalgebra::Point3;

use super::chain::Chain;
use super::connector::Connector;
use super::table::Skipping;
use super::variants::{Variants, random_in};
use crate::search::{pause, pause_in_a_slice};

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
const LEAST_STRETCH_GAIN: f64 = 0.0015;
/// A stretch is left alone when fewer than one in this many of its waypoints are unsettled.
const UNSETTLED_ONE_IN: usize = 5;
/// The size of the moves in each round of a pass, as a fraction of the legs beside a waypoint.
const MOVE_FRACTIONS: [f64; 5] = [0.3, 0.15, 0.07, 0.03, 0.012];
/// Corners are cut after this round, once the large moves have made room for that.
const TIGHTENING_ROUND: usize = 1;
/// A leg that is bowed by less gains too little to pay for its new waypoint.
const LEAST_FRACTION_TO_BOW: f64 = 0.05;
/// How far along its legs a corner is cut.
const CUT_FRACTIONS: Range<f64> = 0.1..0.45;

/// Thinning begins at this many times the base price.
const FIRST_THINNING_PRICES: f64 = 4.0;
/// It doubles the price of a waypoint until the path first costs too much. It then lowers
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
    pub async fn tightened(&self, connector: &Connector<'_>, fraction: f64, price: f64) -> Self {
        let dense = self
            .subdivided(connector, &[fraction, 1.0 - fraction])
            .await;
        let tightened = dense
            .improved(connector, TIGHTENING, price, |_, _| {})
            .await;
        self.or_better(connector, price, tightened)
    }

    /// Tries a new waypoint beside the middle of each leg. Where the cost is not the length, a
    /// longer way may be a cheaper one, and no cut corner finds that.
    async fn bowed(
        &self,
        connector: &Connector<'_>,
        fraction: f64,
        price: f64,
        random: &mut Rng,
    ) -> Self {
        let halved = self.subdivided(connector, &[0.5]).await;
        let bowed = halved.perturbed(connector, fraction, price, random).await;
        self.or_better(connector, price, bowed)
    }

    /// The same path with more waypoints, at these fractions of each leg.
    async fn subdivided(&self, connector: &Connector<'_>, fractions: &[f64]) -> Self {
        // The parts of a leg may be under the least length, so with one no leg is parted. On ground
        // that costs nothing a waypoint has no price, and the new ones would never be dropped.
        if connector.min_leg_m > 0.0 || self.cost() == 0.0 {
            return self.clone();
        }
        let mut dense = Self::starting_at(self.points[0]);
        for &[from, to] in self.points.array_windows() {
            for index in 0..=fractions.len() {
                let inner = fractions.get(index).map(|&it| from.lerp(&to, it));
                let end = inner.map_or(to, |at| connector.legs.settled(at));
                let start = dense.points[dense.costs.len()];
                dense.push(end, connector.legs.price(start, end));
            }
            pause_in_a_slice().await;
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
            let (already_settled, settling) = (&settled, &newly_settled);
            let improve = |first, stretch: Self| async move {
                let settled_count = stretch
                    .points
                    .iter()
                    .filter(|it| already_settled.contains(it))
                    .count();
                if (stretch.points.len() - settled_count) * UNSETTLED_ONE_IN < stretch.points.len()
                {
                    return stretch;
                }
                let mut random = generator(pass, first);
                let better = stretch.after_a_pass(connector, price, &mut random).await;
                let gain = 1.0 - better.score(connector, 0.0) / stretch.score(connector, 0.0);
                if gain < LEAST_STRETCH_GAIN {
                    let mut points = settling.lock().unwrap_or_else(PoisonError::into_inner);
                    points.extend_from_slice(&better.points);
                }
                better
            };
            self = self.by_stretches(connector, pass, improve).await;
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

    async fn after_a_pass(&self, connector: &Connector<'_>, price: f64, random: &mut Rng) -> Self {
        let mut chain = self.clone();
        let may_bow = connector.may_gain_by_bowing();
        for (round, fraction) in MOVE_FRACTIONS.into_iter().enumerate() {
            // Bowing moves the waypoints too, so half of these rounds would gain nothing beside it.
            if !may_bow || round % 2 == 0 {
                chain = chain.perturbed(connector, fraction, price, random).await;
            }
            if round == TIGHTENING_ROUND {
                let cut_fraction = random_in(random, CUT_FRACTIONS);
                chain = chain.tightened(connector, cut_fraction, price).await;
            }
            if may_bow && fraction > LEAST_FRACTION_TO_BOW {
                chain = chain.bowed(connector, fraction, price, random).await;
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
        let mut price = FIRST_THINNING_PRICES * self.base_price();
        let mut has_overshot = false;
        let mut round = 0;
        while self.points.len() > 2 && price > 0.0 && price < dearest {
            round += 1;
            let thinner = self.thinned_once(connector, round, price, may_move).await;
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

    async fn thinned_once(
        &self,
        connector: &Connector<'_>,
        round: usize,
        price: f64,
        may_move: bool,
    ) -> Self {
        let thin = |first, stretch: Self| async move {
            let add_variants = |index, out: &mut Vec<_>| {
                if may_move {
                    Variants::of(connector, &stretch, index, out).add_simpler();
                }
            };
            let thinner = stretch
                .improved(connector, THINNING, price, add_variants)
                .await;
            let has_lost_one = thinner.points.len() < stretch.points.len();
            if !may_move || !has_lost_one && self.points.len() >= FEW_WAYPOINTS {
                return thinner;
            }
            let mut random = generator(round, first);
            let fraction = random_in(&mut random, THINNING_MOVE_FRACTIONS);
            thinner
                .perturbed(connector, fraction, price, &mut random)
                .await
        };
        self.by_stretches(connector, round, thin).await
    }

    /// A *squeeze*: one round of wide random moves, made to remove waypoints that cost `price` each.
    pub async fn squeezed(&self, connector: &Connector<'_>, price: f64, random: &mut Rng) -> Self {
        let fraction = SQUEEZING_FRACTION * random.f64().powi(2);
        let perturbed = self.perturbed(connector, fraction, price, random).await;
        let add_variants = |index, out: &mut Vec<_>| {
            let mut variants = Variants::of(connector, &perturbed, index, out);
            variants.add_wide(random);
            variants.add_simpler();
        };
        perturbed
            .improved(connector, THINNING, price, add_variants)
            .await
    }

    /// One round of moves, each about `fraction` of the legs beside the waypoint.
    async fn perturbed(
        &self,
        connector: &Connector<'_>,
        fraction: f64,
        price: f64,
        random: &mut Rng,
    ) -> Self {
        let add_variants = |index, out: &mut Vec<_>| {
            let mut variants = Variants::of(connector, self, index, out);
            variants.add_near(fraction, random);
            variants.add_simpler();
        };
        self.improved(connector, PERTURBING, price, add_variants)
            .await
    }
}

/// The fraction of a path's cost that is given up for fewer waypoints.
pub(super) fn fraction_to_spend(connector: &Connector) -> f64 {
    match connector.is_road() {
        true => SPENT_ON_ROAD_CORNERS,
        false => SPENT_ON_WAYPOINTS,
    }
}
