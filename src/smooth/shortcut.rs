//! Line-of-sight shortcuts: from each point to the farthest later one that the vehicle can reach
//! directly, for no more than the legs between them cost. This is the post-smoothing of Botea,
//! Müller and Schaeffer (2004), with the exact check of a leg as the test of sight.

use super::chain::Chain;
use super::connector::Connector;
use crate::search::pause_in_a_slice;

/// A shortcut that costs the same as the legs it replaces, but for rounding, is taken.
const ROUNDING: f64 = 1e-9;
/// Each later point is tried up to this far ahead. Beyond it every few are, which keeps long paths
/// quick.
const TRIED_SINGLY: usize = 256;
/// Fewer do where refinement follows, and where costs vary: a long leg is then seldom cheaper, and
/// is slow to refuse.
const FEW_TRIED_SINGLY: usize = 10;

/// A leg of `path` whose cost is infinite breaks a limit, and is bypassed if it can be.
pub(super) async fn shortcut(connector: &Connector<'_>, path: &Chain) -> Chain {
    let tried_singly = if connector.legs.cost_varies() {
        FEW_TRIED_SINGLY
    } else {
        TRIED_SINGLY
    };
    shortcut_trying(connector, path, tried_singly).await
}

/// The same, sooner, for a path that keeps the limits and is yet to be refined.
pub(super) async fn rough_shortcut(connector: &Connector<'_>, path: &Chain) -> Chain {
    shortcut_trying(connector, path, FEW_TRIED_SINGLY).await
}

async fn shortcut_trying(connector: &Connector<'_>, path: &Chain, tried_singly: usize) -> Chain {
    let sight = LineOfSight::along(connector, path, tried_singly);
    let leads_on = sight.leads_on();
    let mut chain = Chain::starting_at(path.points[0]);
    let mut from = 0;
    while from < path.costs.len() {
        let (mut to, mut cost) = (from + 1, path.costs[from]);
        for later in sight.farthest_first(from) {
            if (leads_on[later] || !leads_on[from])
                && let Some(joined) = sight.join(from, later)
            {
                (to, cost) = (later, joined);
                break;
            }
            pause_in_a_slice().await;
        }
        chain.push(path.points[to], cost);
        from = to;
    }
    // A path with a broken leg is of no use as it is, so its shortcuts are taken whatever they do.
    if path.cost().is_finite() && connector.is_tangled(&chain.points) {
        return path.clone();
    }
    chain
}

/// The legs of a path up to one of its points.
#[derive(Clone, Copy, Default)]
struct Total {
    /// The cost of those that are valid.
    cost: f64,
    broken: usize,
}

struct LineOfSight<'a> {
    connector: &'a Connector<'a>,
    path: &'a Chain,
    totals: Vec<Total>,
    tried_singly: usize,
}

impl<'a> LineOfSight<'a> {
    fn along(connector: &'a Connector<'a>, path: &'a Chain, tried_singly: usize) -> Self {
        let mut total = Total::default();
        let mut totals = vec![total];
        for &cost in &path.costs {
            if cost.is_finite() {
                total.cost += cost;
            } else {
                total.broken += 1;
            }
            totals.push(total);
        }
        Self {
            connector,
            path,
            totals,
            tried_singly,
        }
    }

    /// The cost of one leg between two points of the path, if it is allowed and no more expensive.
    fn join(&self, from: usize, to: usize) -> Option<f64> {
        let mut replaced = self.totals[to].cost - self.totals[from].cost;
        if self.totals[to].broken > self.totals[from].broken {
            replaced = f64::INFINITY;
        }
        if to == from + 1 {
            return replaced.is_finite().then_some(replaced);
        }
        let points = &self.path.points;
        let budget = replaced * (1.0 + ROUNDING);
        let leg = [points[from], points[to]];
        let cost = self.connector.join(leg[0], leg[1], budget)?;
        let may_turn = self
            .connector
            .may_pivot(leg[0], [[leg[0], points[from + 1]], leg])
            && self
                .connector
                .may_pivot(leg[1], [leg, [points[to - 1], leg[1]]]);
        may_turn.then_some(cost)
    }

    /// The later points that are tried.
    fn farthest_first(&self, from: usize) -> impl Iterator<Item = usize> {
        let tried_singly = self.tried_singly;
        let nearer = move |&to: &usize| to.checked_sub(1 + (to - from) / tried_singly);
        let last = self.path.costs.len();
        std::iter::successors(Some(last), nearer).take_while(move |&to| to > from)
    }

    /// For each point, whether the end can be reached from it. One from which it cannot is a trap,
    /// however far ahead it lies.
    fn leads_on(&self) -> Vec<bool> {
        let last = self.path.costs.len();
        let mut leads_on = vec![true; last + 1];
        let is_before_a_break = |&from: &usize| self.totals[from].broken < self.totals[last].broken;
        for from in (0..last).rev().filter(is_before_a_break) {
            let by_its_leg = self.path.costs[from].is_finite() && leads_on[from + 1];
            let mut later = self.farthest_first(from);
            leads_on[from] =
                by_its_leg || later.any(|to| leads_on[to] && self.join(from, to).is_some());
        }
        leads_on
    }
}
