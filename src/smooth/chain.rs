//! The cheapest chain through layers of candidate waypoints: the one step from which all refinement
//! of straight legs is built.
//!
//! Each waypoint of the present chain, with some variants of it, is a layer. A leg may join any
//! candidate to one in a later layer, within a span. The cheapest way through is a shortest path in
//! an acyclic graph, found a layer at a time by dynamic programming (Bellman, 1957). Checking a leg
//! is what takes the time, so the legs into a candidate are tried in the order of a quick estimate.

use std::hint::select_unpredictable;

use nalgebra::Point3;
use rayon::prelude::*;

use super::connector::Connector;

/// Where estimates are unreliable, this many valid legs into a candidate are compared.
const LEGS_COMPARED: usize = 2;
/// Estimates with less relative error than this are trusted to pick the best leg.
const SMALL_ERROR: f64 = 0.01;
/// The legs into a candidate that are checked before it is given up.
const LEGS_TRIED: usize = 10;
/// A variant that lengthens the chain is of use only to make room for a neighbour's move, so only
/// one in this many is tried.
const LONGER_VARIANT_EVERY: usize = 3;
/// The legs in a stretch that one core works on: enough that its fixed ends hold little back.
const STRETCH_LEGS: usize = 14;
/// The cuts between stretches move on by this many legs each round. It shares no factor with their
/// length, so they fall everywhere in turn.
const CUT_SHIFT: usize = 5;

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

/// Waypoints, and the cost of the leg from each to the next. Those legs are trusted and never
/// checked again.
#[derive(Debug, Clone)]
pub(super) struct Chain {
    pub points: Vec<Point3<f64>>,
    pub costs: Vec<f64>,
}

impl Chain {
    pub fn starting_at(point: Point3<f64>) -> Self {
        Self {
            points: vec![point],
            costs: Vec::new(),
        }
    }

    pub fn push(&mut self, point: Point3<f64>, cost: f64) {
        self.points.push(point);
        self.costs.push(cost);
    }

    pub fn cost(&self) -> f64 {
        self.costs.iter().sum()
    }

    /// Its cost, with the prices of its reversals and `price` for each waypoint.
    pub fn score(&self, connector: &Connector, price: f64) -> f64 {
        let corners = self.points.array_windows();
        let corner_prices =
            corners.map(|&[before, at, after]| connector.corner_price(before, at, after));
        self.cost() + corner_prices.sum::<f64>() + price * self.costs.len() as f64
    }

    /// The chain of the least score when each inner waypoint may be kept, skipped, or traded for
    /// one that `add_variants` gives for its index. It is never worse than this one.
    pub fn improved(
        &self,
        connector: &Connector,
        skipping: Skipping,
        price: f64,
        mut add_variants: impl FnMut(usize, &mut Vec<Point3<f64>>),
    ) -> Self {
        let mut table = Table::new(self, connector, skipping, price);
        let mut variants = Vec::new();
        for layer in 1..self.points.len() {
            variants.clear();
            if layer + 1 < self.points.len() {
                add_variants(layer, &mut variants);
            }
            table.add_layer(layer, &variants);
        }
        // The table keeps one path to each candidate, whatever corner comes next, so its result may be worse.
        self.or_better(connector, price, table.best_chain())
    }

    /// The `rival` if it scores no worse and may be used, or else this chain.
    pub fn or_better(&self, connector: &Connector, price: f64, rival: Self) -> Self {
        let is_worse = rival.score(connector, price) > self.score(connector, price);
        if is_worse || connector.is_tangled(&rival.points) {
            self.clone()
        } else {
            rival
        }
    }

    /// Applies `work` to stretches of the chain, on all cores. It is given each one's first index.
    /// The cuts depend only on `round`, so the result does not depend on the number of cores.
    pub fn by_stretches(
        &self,
        connector: &Connector,
        round: usize,
        work: impl Fn(usize, Self) -> Self + Sync,
    ) -> Self {
        let leg_count = self.costs.len();
        if leg_count < 2 * STRETCH_LEGS {
            return work(0, self.clone());
        }
        let first_cut = STRETCH_LEGS / 2 + round * CUT_SHIFT % STRETCH_LEGS;
        let mut cuts = vec![0];
        cuts.extend((first_cut..leg_count - STRETCH_LEGS / 3).step_by(STRETCH_LEGS));
        cuts.push(leg_count);
        let stretches = cuts.par_windows(2);
        let worked: Vec<_> = stretches
            .map(|cut| work(cut[0], self.stretch(cut[0], cut[1])))
            .collect();
        let mut whole = Self::starting_at(self.points[0]);
        for (mut stretch, &[first, last]) in worked.into_iter().zip(cuts.array_windows()) {
            // The work on a stretch of road knew nothing of the rest.
            let road = || {
                [
                    &whole.points,
                    &stretch.points[1..],
                    &self.points[last + 1..],
                ]
                .concat()
            };
            let joints = [
                &whole.points[whole.points.len().saturating_sub(2)..],
                &stretch.points[1..],
                &self.points[last + 1..][..usize::from(last < leg_count)],
            ];
            if connector.is_road() && connector.is_tangled(&road())
                || connector.legs.has_unsafe_pivot(&joints.concat())
            {
                stretch = self.stretch(first, last);
            }
            whole.points.extend(&stretch.points[1..]);
            whole.costs.extend(stretch.costs);
        }
        whole
    }

    fn stretch(&self, first: usize, last: usize) -> Self {
        Self {
            points: self.points[first..=last].to_vec(),
            costs: self.costs[first..last].to_vec(),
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

/// A leg into a candidate, before it is checked.
#[derive(Clone, Copy)]
struct Approach {
    from: usize,
    /// The score up to the leg's start, with the prices of the corner there and of the candidate.
    score_before: f64,
    estimate: f64,
}

struct Table<'a> {
    chain: &'a Chain,
    connector: &'a Connector<'a>,
    skipping: Skipping,
    price: f64,
    candidates: Vec<Candidate>,
    layers: Vec<Layer>,
    /// Working memory.
    approaches: Vec<Approach>,
}

impl<'a> Table<'a> {
    fn new(chain: &'a Chain, connector: &'a Connector<'a>, skipping: Skipping, price: f64) -> Self {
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
            approaches: Vec::new(),
        }
    }

    fn add_layer(&mut self, layer: usize, variants: &[Point3<f64>]) {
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
        self.rank_approaches(layer, point, Some(previous.first));
        let kept = self.best_of_approaches(as_it_is);
        self.candidates.push(kept);

        for (index, &point) in variants.iter().enumerate() {
            self.rank_approaches(layer, point, None);
            let turn = layer + index + 1 + self.chain.points.len();
            if self.surely_lengthens(&kept, point) && !turn.is_multiple_of(LONGER_VARIANT_EVERY) {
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

    /// Lists the legs into a point of a layer, but for one that is known, and puts the most promising first.
    fn rank_approaches(&mut self, layer: usize, to: Point3<f64>, known: Option<usize>) {
        let here = self.layers[layer];
        let earliest = self.layers[layer.saturating_sub(self.skipping.span)].first;
        self.approaches.clear();
        for from in (earliest..here.first).filter(|&from| Some(from) != known) {
            let candidate = &self.candidates[from];
            if self.is_out_of_sight(candidate.layer, layer) {
                continue;
            }
            let there = self.layers[candidate.layer];
            let mut scale = 0.0;
            if here.estimated > there.estimated {
                scale = (here.cost - there.cost) / (here.estimated - there.estimated);
            }
            self.approaches.push(Approach {
                from,
                score_before: self.score_before(from, to),
                estimate: scale,
            });
        }
        // In a loop of their own, with no branch to mispredict, the processor works on several at once.
        for approach in &mut self.approaches {
            approach.estimate *= self
                .connector
                .estimate(self.candidates[approach.from].point, to);
        }
        self.rank_next(0);
    }

    /// Brings the most promising of the approaches from `rank` on to that place. It is a step of selection sort,
    /// since only the first few are ever tried.
    fn rank_next(&mut self, rank: usize) {
        let mut best = (rank, f64::INFINITY);
        for (index, approach) in self.approaches.iter().enumerate().skip(rank) {
            let expected = approach.score_before + approach.estimate;
            best = select_unpredictable(expected < best.1, (index, expected), best);
        }
        if best.0 != rank {
            self.approaches.swap(rank, best.0);
        }
    }

    /// Whether legs from an earlier layer to the latest are no longer worth trying.
    fn is_out_of_sight(&self, earlier: usize, latest: usize) -> bool {
        earlier + 1 < latest && self.layers[earlier].refusals >= self.skipping.most_refusals
    }

    /// Whether a variant, whose approaches are ranked, is worse than the waypoint that is `kept`.
    fn surely_lengthens(&self, kept: &Candidate, variant: Point3<f64>) -> bool {
        let Some(best) = self.approaches.first() else {
            return false;
        };
        let next = self.chain.points[kept.layer + 1];
        let onward =
            self.connector.estimate(variant, next) - self.connector.estimate(kept.point, next);
        self.connector.estimate_error() < SMALL_ERROR
            && best.score_before + best.estimate + onward > kept.score + self.price
    }

    /// Checks the approaches in order of their estimates, and returns the candidate with the best valid one.
    fn best_of_approaches(&mut self, mut best: Candidate) -> Candidate {
        let estimate_error = self.connector.estimate_error();
        let mut left_to_compare = if estimate_error < SMALL_ERROR {
            1
        } else {
            LEGS_COMPARED
        };
        let mut left_to_try = LEGS_TRIED.max(self.skipping.span);
        for rank in 0..self.approaches.len() {
            if left_to_compare == 0 || left_to_try == 0 {
                break;
            }
            if rank > 0 {
                self.rank_next(rank);
            }
            let approach = self.approaches[rank];
            let at_best = approach.score_before + approach.estimate * (1.0 - estimate_error);
            if at_best >= best.score {
                break;
            }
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
            if approach.score_before + cost < best.score {
                best.score = approach.score_before + cost;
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

    fn best_chain(&self) -> Chain {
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
