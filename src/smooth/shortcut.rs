//! Line-of-sight shortcuts: from each point to the farthest later one that the vehicle can reach directly.

use nalgebra::Point3;

use super::chain::{Chain, Joiner};
use super::refine::Straight;

/// A shortcut that costs the same as the legs it replaces, but for rounding, is taken.
const ROUNDING: f64 = 1e-9;
/// Each later point is tried up to this far ahead. Beyond it every few are, which keeps long paths quick.
const TRIED_SINGLY: usize = 256;
const TRIED_SINGLY_IF_COST_VARIES: usize = 8;

/// `costs` are those of the path's legs: infinite for one that breaks a limit, which is bypassed if it can be.
pub(super) fn shortcut(
    straight: &Straight,
    path: &[Point3<f64>],
    costs: &[f64],
) -> Chain<Point3<f64>> {
    let (rules, last) = (straight.rules, path.len() - 1);
    let mut totals = vec![(0.0, 0)];
    for (index, &cost) in costs.iter().enumerate() {
        let (total, broken) = totals[index];
        totals.push(if cost.is_finite() {
            (total + cost, broken)
        } else {
            (total, broken + 1)
        });
    }
    let join = |from: usize, to: usize| {
        let replaced = if totals[to].1 > totals[from].1 {
            f64::INFINITY
        } else {
            totals[to].0 - totals[from].0
        };
        if to == from + 1 {
            Some(replaced).filter(|cost| cost.is_finite())
        } else {
            straight.join(&path[from], &path[to], replaced * (1.0 + ROUNDING))
        }
    };
    let singly = if rules.cost_varies() {
        TRIED_SINGLY_IF_COST_VARIES
    } else {
        TRIED_SINGLY
    };
    let later = |from: usize| {
        let farthest_first = std::iter::successors(Some(last), move |&to| {
            to.checked_sub(1 + (to - from) / singly)
        });
        farthest_first.take_while(move |&to| to > from)
    };
    // A point from which the end cannot be reached is a trap, however far ahead it lies.
    let mut leads_on = vec![true; path.len()];
    for from in (0..last)
        .rev()
        .filter(|&from| totals[from].1 < totals[last].1)
    {
        leads_on[from] = costs[from].is_finite() && leads_on[from + 1]
            || later(from).any(|to| leads_on[to] && join(from, to).is_some());
    }
    let (mut chain, mut from) = (
        Chain {
            knots: vec![path[0]],
            costs: Vec::new(),
        },
        0,
    );
    while from < last {
        let mut reached = later(from)
            .filter(|&to| leads_on[to] || !leads_on[from])
            .filter_map(|to| Some((to, join(from, to)?)));
        let (to, cost) = reached.next().unwrap_or((from + 1, costs[from]));
        chain.knots.push(path[to]);
        chain.costs.push(cost);
        from = to;
    }
    chain
}
