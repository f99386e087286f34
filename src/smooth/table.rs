//! The cheapest chain through layers of candidate waypoints: the one step from which all refinement
//! of straight legs is built.
//!
//! Each waypoint of the present chain, with some variants of it, is a layer. A leg may join any
//! candidate to one in a later layer, within a span. The cheapest way through is a shortest path in
//! an acyclic graph, found a layer at a time by dynamic programming (Bellman, 1957). Checking a leg
//! is what takes the time, so the legs into a candidate are tried in the order of a quick estimate.

use nalgebra::Point3;

use super::chain::Chain;
use super::connector::Connector;
use super::ranking::{Approach, Departure, Ranking};

/// Where costs vary from cell to cell, this many valid legs into a candidate are compared.
const LEGS_COMPARED: usize = 2;
/// Estimates with less relative error than this are trusted to tell that a variant is longer.
const SMALL_ERROR: f64 = 0.01;
/// The legs into a candidate that are checked before it is given up.
const LEGS_TRIED: usize = 7;
/// A variant that lengthens the chain is of use only to make room for a neighbour's move, so only
/// one in this many is tried.
const LONGER_VARIANT_EVERY: usize = 3;

/// Which legs that skip waypoints are tried.
#[derive(Clone, Copy)]
pub(super) struct Skipping {
    /// A leg spans at most this many of the present ones.
    span: usize,
    /// After this many invalid legs in a row past the same waypoints, the rest are not tried.
    most_refusals: usize,
}

impl Skipping {
    pub const fn thorough(span: usize) -> Self {
        Self {
            span,
            most_refusals: usize::MAX,
        }
    }

    /// A corner is there for an obstacle, which stops nearly every leg that would cut it. Where
    /// dropping waypoints is not the aim, a few refusals are proof enough.
    pub const fn hasty(span: usize) -> Self {
        Self {
            span,
            most_refusals: 4,
        }
    }
}

/// A waypoint that the new chain may have, with the best path to it.
#[derive(Clone, Copy)]
struct Candidate {
    point: Point3<f64>,
    layer: usize,
    /// The score of the best chain that ends here.
    score: f64,
    /// The cost of that chain's last leg.
    last_cost: f64,
    /// The index of the candidate that the leg comes from.
    before: usize,
}

/// The candidates for one waypoint of the present chain.
#[derive(Clone, Copy, Default)]
struct Layer {
    /// The index of the first, which is that waypoint itself.
    first: usize,
    /// The true cost of the present chain up to here, and the sum of the estimates at it. Their ratio
    /// scales the estimates at new legs nearby.
    cost: f64,
    estimated: f64,
    /// The legs in a row from here to the latest layer that have been refused.
    refusals: usize,
}

pub(super) struct Table<'a> {
    chain: &'a Chain,
    connector: &'a Connector<'a>,
    skipping: Skipping,
    price: f64,
    candidates: Vec<Candidate>,
    layers: Vec<Layer>,
    ranking: Ranking,
}

impl<'a> Table<'a> {
    pub fn new(
        chain: &'a Chain,
        connector: &'a Connector<'a>,
        skipping: Skipping,
        price: f64,
    ) -> Self {
        let start = Candidate {
            point: chain.points[0],
            layer: 0,
            score: 0.0,
            last_cost: 0.0,
            before: 0,
        };
        Self {
            chain,
            connector,
            skipping,
            price,
            candidates: vec![start],
            layers: vec![Layer::default()],
            ranking: Ranking::new(),
        }
    }

    pub fn add_layer(&mut self, layer: usize, variants: &[Point3<f64>]) {
        let previous = self.layers[layer - 1];
        let point = self.chain.points[layer];
        let last_cost = self.chain.costs[layer - 1];
        for earlier in &mut self.layers[layer.saturating_sub(self.skipping.span)..] {
            earlier.refusals = 0;
        }
        self.layers.push(Layer {
            first: self.candidates.len(),
            cost: previous.cost + last_cost,
            estimated: previous.estimated
                + self.connector.estimate(self.chain.points[layer - 1], point),
            refusals: 0,
        });

        let as_it_is = Candidate {
            point,
            layer,
            score: self.score_before(previous.first, point) + last_cost,
            last_cost,
            before: previous.first,
        };
        self.list_departures(layer, as_it_is.score);
        self.ranking.rank(self.connector, point);
        self.ranking.leave_out(previous.first);
        let kept = self.best_of_approaches(as_it_is);
        self.candidates.push(kept);

        for (index, &point) in variants.iter().enumerate() {
            self.ranking.rank(self.connector, point);
            let turn = layer + index + 1 + self.chain.points.len();
            if !turn.is_multiple_of(LONGER_VARIANT_EVERY) && self.surely_lengthens(&kept, point) {
                continue;
            }
            let variant = self.best_of_approaches(Candidate {
                point,
                score: f64::INFINITY,
                ..as_it_is
            });
            if variant.score.is_finite() {
                self.candidates.push(variant);
            }
        }
    }

    #[inline]
    fn score_before(&self, from: usize, to: Point3<f64>) -> f64 {
        let from = &self.candidates[from];
        let before = self.candidates[from.before].point;
        from.score + self.connector.corner_price(before, from.point, to) + self.price
    }

    /// Gives the ranking the candidates from which a leg may lead into a layer, whose scores are near `usual_score`.
    fn list_departures(&mut self, layer: usize, usual_score: f64) {
        let here = self.layers[layer];
        let earliest = self.layers[layer.saturating_sub(self.skipping.span)].first;
        let departure = |candidate: &Candidate| {
            let there = self.layers[candidate.layer];
            let mut scale = 0.0;
            if here.estimated > there.estimated {
                scale = (here.cost - there.cost) / (here.estimated - there.estimated);
            }
            Departure {
                point: candidate.point,
                before: self.candidates[candidate.before].point,
                score: candidate.score + self.price,
                scale,
            }
        };
        let departures = self.candidates[earliest..here.first].iter().map(departure);
        let near = self.chain.points[layer];
        self.ranking
            .begin(self.connector, earliest, departures, near, usual_score);
    }

    /// Whether legs from an earlier layer to the latest are no longer worth trying.
    fn is_out_of_sight(&self, earlier: usize, latest: usize) -> bool {
        earlier + 1 < latest && self.layers[earlier].refusals >= self.skipping.most_refusals
    }

    /// Whether a variant, whose approaches are ranked, is worse than the waypoint that is `kept`.
    fn surely_lengthens(&self, kept: &Candidate, variant: Point3<f64>) -> bool {
        if self.connector.estimate_error() >= SMALL_ERROR {
            return false;
        }
        let Some(best) = self.ranking.best() else {
            return false;
        };
        let next = self.chain.points[kept.layer + 1];
        let onward =
            self.connector.estimate(variant, next) - self.connector.estimate(kept.point, next);
        best.score + onward > kept.score + self.price
    }

    /// Checks the approaches in order of their estimates, and returns the candidate with the best valid one.
    fn best_of_approaches(&mut self, mut best: Candidate) -> Candidate {
        let estimate_error = self.connector.estimate_error();
        let mut left_to_compare = if self.connector.legs.cost_varies() {
            LEGS_COMPARED
        } else {
            1
        };
        let mut left_to_try = LEGS_TRIED.max(self.skipping.span);
        while left_to_compare > 0
            && left_to_try > 0
            && let Some(approach) = self.ranking.best()
        {
            let Approach {
                score, estimate, ..
            } = approach;
            if score - estimate * estimate_error >= best.score {
                break;
            }
            self.ranking.leave_out(approach.from);
            let from = self.candidates[approach.from];
            if self.is_out_of_sight(from.layer, best.layer) {
                continue;
            }
            left_to_try -= 1;
            if self.connector.legs.checks_pivots && !self.may_pivot(approach.from, &best) {
                continue;
            }
            let Some(cost) = self.connector.join(from.point, best.point, f64::INFINITY) else {
                self.layers[from.layer].refusals += 1;
                continue;
            };
            self.layers[from.layer].refusals = 0;
            left_to_compare -= 1;
            let score = self.score_before(approach.from, best.point) + cost;
            if score < best.score {
                best.score = score;
                best.last_cost = cost;
                best.before = approach.from;
            }
        }
        best
    }

    /// Whether the vehicle may turn onto the leg from one candidate to another, and off it again. At a waypoint of the
    /// present chain it keeps its facing, so that the present legs can still be used there.
    fn may_pivot(&self, from: usize, to: &Candidate) -> bool {
        let points = &self.chain.points;
        let start = &self.candidates[from];
        let leg = [start.point, to.point];
        let known = match from == self.layers[start.layer].first {
            true => [start.point, points[start.layer + 1]],
            false => [self.candidates[start.before].point, start.point],
        };
        let is_variant = self.candidates.len() > self.layers[to.layer].first;
        self.connector.may_pivot(start.point, [known, leg])
            && (is_variant
                || self
                    .connector
                    .may_pivot(to.point, [leg, [points[to.layer - 1], to.point]]))
    }

    pub fn best_chain(&self) -> Chain {
        let mut chosen = Vec::new();
        let mut candidate = &self.candidates[self.candidates.len() - 1];
        while candidate.layer > 0 {
            chosen.push(candidate);
            candidate = &self.candidates[candidate.before];
        }
        let mut chain = Chain::starting_at(candidate.point);
        for candidate in chosen.into_iter().rev() {
            chain.push(candidate.point, candidate.last_cost);
        }
        chain
    }
}
