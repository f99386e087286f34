//! The cheapest order in which to visit some sites between two ends: an asymmetric travelling salesman's path.
//!
//! A few sites are solved exactly, by Held and Karp's dynamic programme. More are solved by iterated local search, with
//! 2-opt and Or-opt moves and a double bridge as the kick.

/// Up to this many sites, the order is the best one.
pub(super) const MOST_SOLVED_EXACTLY: usize = 12;
/// The pairs of sites that the kicks may look at in all, and the most kicks.
const EFFORT: usize = 15_000_000;
const MOST_KICKS: usize = 1500;
/// The longest run of sites that is moved elsewhere.
const LONGEST_MOVED: usize = 3;
/// A smaller gain, as a fraction of the cost, may be mere rounding.
const LEAST_GAIN: f64 = 1e-12;

/// A row for each stop. The first stop is the start, and the last is the end.
pub(super) type Costs = [Vec<f64>];

pub(super) fn cost_of(costs: &Costs, path: &[usize]) -> f64 {
    path.array_windows()
        .map(|&[from, to]| costs[from][to])
        .sum()
}

/// Every stop in order. `path` is one to start from.
pub(super) fn cheapest(costs: &Costs, mut path: Vec<usize>) -> Vec<usize> {
    let sites = costs.len() - 2;
    if sites <= MOST_SOLVED_EXACTLY {
        return exactly(costs);
    }
    improve(costs, &mut path);
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..(EFFORT / (sites * sites)).min(MOST_KICKS) {
        let mut cuts = [(); 3].map(|()| rng.u32(1..=sites as u32 + 1) as usize);
        cuts.sort_unstable();
        let mut kicked = path.clone();
        kicked[cuts[0]..cuts[2]].rotate_left(cuts[1] - cuts[0]);
        improve(costs, &mut kicked);
        if cost_of(costs, &kicked) < cost_of(costs, &path) {
            path = kicked;
        }
    }
    path
}

fn exactly(costs: &Costs) -> Vec<usize> {
    let (sites, end) = (costs.len() - 2, costs.len() - 1);
    let bit = |site: usize| 1_usize << (site - 1);
    // By the set of sites that have been visited, and the stop: the least cost of getting there, and the stop before.
    let mut best = vec![vec![(f64::INFINITY, 0); costs.len()]; 1 << sites];
    best[0][0].0 = 0.0;
    let all = best.len() - 1;
    for visited in 0..=all {
        for last in 0..end {
            for next in (1..=end).filter(|&next| {
                if next == end {
                    visited == all
                } else {
                    visited & bit(next) == 0
                }
            }) {
                let cost = best[visited][last].0 + costs[last][next];
                let there = &mut best[(visited | bit(next)) & all][next];
                if cost < there.0 {
                    *there = (cost, last);
                }
            }
        }
    }
    let (mut path, mut visited, mut stop) = (vec![end], all, end);
    while stop != 0 {
        (stop, visited) = (best[visited][stop].1, visited & !bit(stop));
        path.push(stop);
    }
    path.reverse();
    path
}

fn improve(costs: &Costs, path: &mut [usize]) {
    let least_gain = LEAST_GAIN * cost_of(costs, path);
    while reverse_runs(costs, path, least_gain) | move_runs(costs, path, least_gain) {}
}

/// 2-opt. Says whether it changed anything.
fn reverse_runs(costs: &Costs, path: &mut [usize], least_gain: f64) -> bool {
    let mut is_changed = false;
    for first in 1..path.len() - 2 {
        // What the run itself costs more when it is travelled backwards.
        let mut backwards = 0.0;
        for last in first + 1..path.len() - 1 {
            backwards += costs[path[last]][path[last - 1]] - costs[path[last - 1]][path[last]];
            let [before, head, tail, after] =
                [first - 1, first, last, last + 1].map(|index| path[index]);
            if costs[before][head] + costs[tail][after]
                - costs[before][tail]
                - costs[head][after]
                - backwards
                > least_gain
            {
                path[first..=last].reverse();
                is_changed = true;
                break;
            }
        }
    }
    is_changed
}

/// Or-opt. Says whether it changed anything.
fn move_runs(costs: &Costs, path: &mut [usize], least_gain: f64) -> bool {
    let mut is_changed = false;
    for length in 1..=LONGEST_MOVED {
        for first in 1..path.len() - length {
            let [before, head, tail, after] =
                [first - 1, first, first + length - 1, first + length].map(|index| path[index]);
            let saved = costs[before][head] + costs[tail][after] - costs[before][after];
            let is_better = |&gap: &usize| {
                let (from, to) = (path[gap - 1], path[gap]);
                saved + costs[from][to] - costs[from][head] - costs[tail][to] > least_gain
            };
            match (1..first)
                .chain(first + length + 1..path.len())
                .find(is_better)
            {
                Some(gap) if gap < first => path[gap..first + length].rotate_right(length),
                Some(gap) => path[first..gap].rotate_left(length),
                None => continue,
            }
            is_changed = true;
        }
    }
    is_changed
}
