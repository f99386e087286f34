//! Tightens a path of straight legs, moves its waypoints off the grid, and drops those that do not pay.

use std::f64::consts::TAU;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use nalgebra::{Point3, Vector2, Vector3};

use super::chain::{Chain, Joiner, Scatter};
use crate::terrain::Metric;
use crate::vehicle::Rules;

/// The share of the best cost found that is given up for fewer waypoints.
pub(super) const SPENT_ON_WAYPOINTS: f64 = 0.003;
/// While the cost is being lowered, all the waypoints together are priced at this share of it.
const TOKEN_PRICE: f64 = 4e-4;

type Path = Chain<Point3<f64>>;

/// Joins waypoints by one leg.
pub(super) struct Straight<'a> {
    pub rules: &'a Rules,
    pub min_leg_m: f64,
    metric: Metric,
}

impl Joiner for Straight<'_> {
    type Knot = Point3<f64>;

    fn join(&self, from: &Point3<f64>, to: &Point3<f64>, budget: f64) -> Option<f64> {
        let is_short = self.min_leg_m > 0.0
            && self.rules.terrain.frame().run_m(from.xy(), to.xy()) < self.min_leg_m;
        if is_short {
            None
        } else {
            self.rules.screened_leg(*from, *to, budget)
        }
    }

    fn guess(&self, from: &Point3<f64>, to: &Point3<f64>) -> f64 {
        self.rules
            .model
            .cost(self.metric.length_m(to.xy() - from.xy()), to.z - from.z)
    }

    fn doubt(&self) -> f64 {
        match (self.rules.cost_varies(), self.rules.own_heights) {
            (true, _) => 0.1,
            (false, true) => 0.0,
            (false, false) => 0.002,
        }
    }
}

impl<'a> Straight<'a> {
    pub fn new(rules: &'a Rules, near: Point3<f64>, min_leg_m: f64) -> Self {
        Self {
            rules,
            min_leg_m,
            metric: rules.terrain.frame().metric(near.xy()),
        }
    }

    /// Cuts corners, between points on the path's own legs.
    pub fn tighten(&self, path: &Path, share: f64, price: f64) -> Path {
        let mut dense = Path {
            knots: vec![path.knots[0]],
            costs: Vec::new(),
        };
        for ([from, to], &cost) in path.knots.array_windows().zip(&path.costs) {
            let mut before = *from;
            // The parts of a leg may be under the least length, so with one they are reached by new legs only.
            for t in [share, 1.0 - share]
                .into_iter()
                .filter(|_| self.min_leg_m == 0.0 && cost.is_finite())
            {
                let knot = self.settle(from.lerp(to, t));
                dense.costs.push(self.rules.price(before, knot));
                dense.knots.push(knot);
                before = knot;
            }
            dense.costs.push(if before == *from {
                cost
            } else {
                self.rules.price(before, *to)
            });
            dense.knots.push(*to);
        }
        let tightened = dense.improved(self, 7, price, |_, _| {});
        let score = |chain: &Path| chain.cost() + price * chain.costs.len() as f64;
        if score(&tightened) < score(path) {
            tightened
        } else {
            path.clone()
        }
    }

    /// Lowers the cost by moving waypoints in ever smaller steps, and cutting corners in between.
    pub fn refine(&self, mut path: Path, is_stopped: &AtomicBool) -> Path {
        // The waypoints of the stretches whose last pass gained next to nothing.
        let mut settled = Vec::new();
        for pass in 0..6 {
            let (before, price, newly_settled) =
                (path.cost(), token_price(&path), Mutex::new(Vec::new()));
            path = path.by_stretches(pass, |first, mut stretch| {
                let (before, mut scatter) = (stretch.cost(), Scatter((pass << 32 | first) as u64));
                if stretch
                    .knots
                    .iter()
                    .filter(|knot| !settled.contains(*knot))
                    .count()
                    * 5
                    < stretch.knots.len()
                {
                    return stretch;
                }
                for share in [0.3, 0.15, 0.07, 0.03, 0.012, 0.005]
                    .into_iter()
                    .take_while(|_| !is_stopped.load(Ordering::Relaxed))
                {
                    stretch = self.shake(&stretch, share, price, &mut scatter);
                    if share > 0.05 {
                        stretch = self.tighten(&stretch, 0.1 + 0.35 * scatter.next(), price);
                    }
                }
                if stretch.cost() > before * 0.999 {
                    newly_settled
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .extend_from_slice(&stretch.knots);
                }
                stretch
            });
            settled.extend(
                newly_settled
                    .into_inner()
                    .unwrap_or_else(PoisonError::into_inner),
            );
            if path.cost() > before * 0.9988 {
                break;
            }
        }
        path
    }

    /// The path with the fewest waypoints found that costs at most `allowed`. They stay in place unless `moves`.
    pub fn thin(&self, mut path: Path, allowed: f64, moves: bool) -> Path {
        let (mut round, mut price) = (0, 2.0 * token_price(&path));
        let mut overshot = 0;
        while path.knots.len() > 2
            && overshot < 2
            && price > 0.0
            && price < allowed * SPENT_ON_WAYPOINTS * 2.0
        {
            round += 1;
            let thinner = path.by_stretches(round, |first, stretch| {
                let thinner = stretch.improved(self, 4, price, |index, knots| {
                    knots.extend(self.simpler(&stretch, index).filter(|_| moves))
                });
                let mut scatter = Scatter((round << 32 | first) as u64);
                let is_worth_moving =
                    moves && (thinner.knots.len() < stretch.knots.len() || path.knots.len() < 28);
                if is_worth_moving {
                    self.shake(&thinner, 0.03 + 0.1 * scatter.next(), price, &mut scatter)
                } else {
                    thinner
                }
            });
            if thinner.cost() <= allowed {
                (path, price) = (thinner, price * if overshot == 0 { 2.0 } else { 1.2 });
            } else {
                (overshot, price) = (overshot + 1, price * 0.7);
            }
        }
        path
    }

    /// One round of wide moves, made to be rid of waypoints that cost `price` each.
    pub fn squeeze(&self, path: &Path, price: f64, scatter: &mut Scatter) -> Path {
        let shaken = self.shake(path, 0.6 * scatter.next().powi(2), price, scatter);
        shaken.improved(self, 4, price, |index, knots| {
            let [before, at, after] =
                [index - 1, index, index + 1].map(|index| shaken.knots[index]);
            let reach_m = self.metres(after - before).xy().norm() * 0.7;
            for _ in 0..8 {
                let (angle, size_m) = (TAU * scatter.next(), reach_m * scatter.next());
                let step = self
                    .metric
                    .cells(Vector2::new(angle.cos(), angle.sin()) * size_m);
                let lift_m = (size_m * 0.2).min(self.rules.highest_m - self.rules.lowest_m)
                    * (scatter.next() - 0.3);
                knots.push(self.settle(at + step.push(lift_m)));
            }
            knots.extend(self.simpler(&shaken, index));
        })
    }

    /// One round of moves, each about `share` of the legs beside the waypoint.
    pub fn shake(&self, path: &Path, share: f64, price: f64, scatter: &mut Scatter) -> Path {
        let rules = self.rules;
        path.improved(self, 2, price, |index, knots| {
            let [before, at, after] = [index - 1, index, index + 1].map(|index| path.knots[index]);
            let [back_m, on_m] =
                [before, after].map(|other| self.metres(other - at).norm().max(1e-9));
            let mut size_m = || share * (back_m * on_m).sqrt() * (0.4 + 1.2 * scatter.next());
            // Sliding along one leg keeps that leg within the limits, which a step in any other direction may not.
            for (other, length_m) in [(before, back_m), (after, on_m)] {
                let t = (size_m() / length_m).min(0.9);
                knots.extend([t, -t].map(|t| self.settle(at.lerp(&other, t))));
            }
            let (size_m, angle, tilt) = (size_m(), TAU * scatter.next(), scatter.next());
            let step = self
                .metric
                .cells(Vector2::new(angle.cos(), angle.sin()) * size_m);
            for step in [step, -step] {
                let follows = rules.highest_m.is_finite() && tilt < 0.7;
                let rise_m = if follows {
                    rules.terrain.ground_m(at.xy() + step) - rules.terrain.ground_m(at.xy())
                } else {
                    0.0
                };
                knots.push(self.settle(at + step.push(rise_m)));
            }
            if rules.own_heights {
                let lift_m = (size_m * 0.3).min((rules.highest_m - rules.lowest_m) * share * 2.0)
                    * (0.2 + tilt);
                knots.extend([lift_m, -lift_m].map(|lift_m| at + Vector3::z() * lift_m));
            }
            knots.extend(self.simpler(path, index));
        })
    }

    /// Places for a waypoint that may let a neighbour go.
    fn simpler(&self, path: &Path, index: usize) -> impl Iterator<Item = Point3<f64>> {
        // Taking the two legs in the other order turns a sawtooth into fewer, longer legs.
        let [before, at, after] = [index - 1, index, index + 1].map(|index| path.knots[index]);
        let is_tooth = (at - before).xy().angle(&(after - at).xy()) > 0.8;
        self.merged(path, index)
            .into_iter()
            .chain(is_tooth.then(|| self.settle(before + (after - at))))
    }

    /// Where the legs before and after the one that starts at `index` would meet, to do without that leg.
    fn merged(&self, path: &Path, index: usize) -> Option<Point3<f64>> {
        let &[before, first, second, after] = path.knots.get(index - 1..index + 3)? else {
            return None;
        };
        let flat = if self.rules.own_heights { 1.0 } else { 0.0 };
        let [onward, backward, gap] =
            [first - before, second - after, second - first].map(|step| {
                self.metres(step)
                    .component_mul(&Vector3::new(1.0, 1.0, flat))
            });
        let normal = onward.cross(&backward);
        let [t, u] =
            [backward, onward].map(|other| gap.cross(&other).dot(&normal) / normal.norm_squared());
        let (a, b) = (first + (first - before) * t, second + (second - after) * u);
        let meeting = Point3::new((a.x + b.x) / 2.0, (a.y + b.y) / 2.0, a.z.max(b.z));
        (t > -1.0 && u > -1.0 && self.rules.terrain.frame().holds(meeting.xy()))
            .then(|| self.settle(meeting))
    }

    fn metres(&self, step: Vector3<f64>) -> Vector3<f64> {
        self.metric.metres(step.xy()).push(step.z)
    }

    fn settle(&self, at: Point3<f64>) -> Point3<f64> {
        if self.rules.own_heights {
            at
        } else {
            self.rules.on_ground(at.xy())
        }
    }
}

pub(super) fn token_price(path: &Path) -> f64 {
    TOKEN_PRICE * path.cost() / path.knots.len().max(4) as f64
}
