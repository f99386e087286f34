//! A path of straight legs with their costs, and the rounds of work that replace it by a better one.

use nalgebra::Point3;

use super::connector::Connector;
use super::table::{Skipping, Table};
use crate::search::{Job, all, pause_in_a_slice};

/// The legs in a stretch that one core works on: enough that its fixed ends hold little back.
const STRETCH_LEGS: usize = 14;
/// The cuts between stretches move on by this many legs each round. It shares no factor with their
/// length, so they fall everywhere in turn.
const CUT_SHIFT: usize = 5;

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
    pub async fn improved(
        &self,
        connector: &Connector<'_>,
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
            pause_in_a_slice().await;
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
    pub async fn by_stretches<Work: Future<Output = Self> + Send>(
        &self,
        connector: &Connector<'_>,
        round: usize,
        work: impl Fn(usize, Self) -> Work,
    ) -> Self {
        let leg_count = self.costs.len();
        if leg_count < 2 * STRETCH_LEGS {
            return work(0, self.clone()).await;
        }
        let first_cut = STRETCH_LEGS / 2 + round * CUT_SHIFT % STRETCH_LEGS;
        let mut cuts = vec![0];
        cuts.extend((first_cut..leg_count - STRETCH_LEGS / 3).step_by(STRETCH_LEGS));
        cuts.push(leg_count);
        let mut jobs = Vec::new();
        for &[first, last] in cuts.array_windows() {
            jobs.push(Job::new(work(first, self.stretch(first, last))));
        }
        let worked = all(jobs).await;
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
