//! The steps of smoothing a path of straight legs: shortcuts, refinement and thinning.

use fastrand::Rng;
use nalgebra::Point3;

use super::chain::Chain;
use super::connector::Connector;
use super::refine::fraction_to_spend;
use super::shortcut::{rough_shortcut, shortcut};
use super::table::Skipping;
use crate::legs::LegValidator;
use crate::search::{Job, all, pause};

/// The farthest point in sight may lie past a bend that was better taken closely. So a second
/// start is made from the cheapest chain whose legs skip at most this many points...
const CLOSE_SPAN: usize = 6;
/// ...with a waypoint priced at this fraction of a mean leg.
const CLOSE_PRICE_FRACTION: f64 = 1e-3;
/// Where corners are cut, in turn, when waypoints must stay on the path's own course.
const LINE_OF_SIGHT_CUTS: [f64; 4] = [0.3, 0.15, 0.4, 0.05];
/// A route may cost this fraction more than it is allowed to, which is rounding.
const ROUNDING: f64 = 1e-9;

/// The rounds of squeezing that a road gets. Its grade and its banks hold each corner so tightly
/// that thinning's small moves seldom free one.
const ROAD_SQUEEZES: i32 = 20;
/// In a squeeze, a waypoint is first priced at this fraction of a mean leg...
const FIRST_SQUEEZE_PRICE_FRACTION: f64 = 0.01;
/// ...and this many times more expensive in each round...
const SQUEEZE_PRICE_GROWTH: f64 = 1.2;
/// ...up to this round, when it is worth about 90 legs.
const DEAREST_SQUEEZE_ROUND: i32 = 50;
/// The rounds after which a cap is given up.
const MOST_CAP_ROUNDS: i32 = 120;

/// How much is done to the path that the search returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Smoothing {
    /// Nothing: the route is the raw path.
    Off,
    /// Line-of-sight shortcuts, then corners cut between points on the path. It keeps to the path's
    /// own course.
    LineOfSight,
    /// The same, then waypoints are moved off the grid to wherever they cost least.
    #[default]
    Full,
}

/// Smooths paths of straight legs. They are in cells.
#[derive(Clone, Copy)]
pub(crate) struct Smoother<'a> {
    pub legs: &'a LegValidator,
    pub smoothing: Smoothing,
    /// No leg that it makes is shorter.
    pub min_leg_m: f64,
}

impl Smoother<'_> {
    /// Smooths a path whose legs keep the limits, to cost at most `most_cost` if it did before.
    pub async fn smooth(self, path: &[Point3<f64>], most_cost: f64) -> Vec<Point3<f64>> {
        self.smooth_priced(path, self.prices(path), most_cost).await
    }

    /// The same for a path whose legs cost `costs`. A leg that costs infinity breaks a limit, and
    /// stays if it cannot be bypassed.
    pub async fn smooth_priced(
        self,
        path: &[Point3<f64>],
        costs: Vec<f64>,
        most_cost: f64,
    ) -> Vec<Point3<f64>> {
        if self.smoothing == Smoothing::Off || path.len() < 3 {
            return path.to_vec();
        }
        let connector = Connector::new(self.legs, path[path.len() / 2], self.min_leg_m);
        let given = Chain {
            points: path.to_vec(),
            costs,
        };
        let is_full = self.smoothing == Smoothing::Full;
        let (farthest, closer) = if !is_full || !given.cost().is_finite() {
            (shortcut(&connector, &given).await, None)
        } else if self.legs.raised().is_none() && !connector.may_gain_by_bowing() {
            // The shortest way over the ground gains nothing from a second start.
            (rough_shortcut(&connector, &given).await, None)
        } else {
            let farthest = Job::new(rough_shortcut(&connector, &given));
            let mut both = all(vec![
                farthest,
                Job::new(close_shortcuts(&connector, &given)),
            ])
            .await;
            (both.remove(0), both.pop())
        };
        pause().await;
        if !farthest.cost().is_finite() {
            return farthest.points;
        }

        let mut chain = farthest.clone();
        if is_full {
            if let Some(closer) = closer {
                chain = chain.or_better(&connector, 0.0, closer);
            }
            chain = chain.refined(&connector).await;
        } else {
            for fraction in LINE_OF_SIGHT_CUTS {
                chain = chain
                    .tightened(&connector, fraction, chain.base_price())
                    .await;
                pause().await;
            }
        }
        let allowed = (chain.cost() * (1.0 + fraction_to_spend(&connector))).min(most_cost);
        chain = chain.thinned(&connector, allowed, is_full).await;
        if is_full && connector.is_road() {
            chain = with_fewer_corners(&connector, chain, allowed).await;
        }

        // The chain's own costs are rough, and it may have paid to be rid of reversals.
        let is_too_dear = self.legs.path_price(&chain.points) > most_cost * (1.0 + ROUNDING);
        if is_too_dear && given.cost() <= most_cost {
            return farthest.points;
        }
        chain.points
    }

    /// Raises the price of a waypoint until the stages of a trip have `most` between them, or no
    /// more can go.
    pub async fn cap(self, stages: &[Vec<Point3<f64>>], most: usize) -> Vec<Vec<Point3<f64>>> {
        let priced = |path: &Vec<Point3<f64>>| Chain {
            points: path.clone(),
            costs: self.prices(path),
        };
        let mut chains: Vec<Chain> = stages.iter().map(priced).collect();
        let count =
            |chains: &[Chain]| 1 + chains.iter().map(|chain| chain.costs.len()).sum::<usize>();
        let leg_cost = chains.iter().map(Chain::cost).sum::<f64>() / count(&chains) as f64;
        let mut random = Rng::with_seed(0);
        for round in 0..MOST_CAP_ROUNDS {
            if count(&chains) <= most {
                break;
            }
            let price = squeeze_price(leg_cost, round);
            for chain in &mut chains {
                let connector = Connector::new(self.legs, chain.points[0], self.min_leg_m);
                *chain = chain.squeezed(&connector, price, &mut random).await;
            }
            pause().await;
        }
        chains.into_iter().map(|chain| chain.points).collect()
    }

    /// The price of each leg of a path.
    pub fn prices(self, path: &[Point3<f64>]) -> Vec<f64> {
        let legs = path.array_windows();
        legs.map(|&[from, to]| self.legs.price(from, to)).collect()
    }
}

/// What a waypoint is worth in a round of squeezing, where a mean leg costs `leg_cost`.
fn squeeze_price(leg_cost: f64, round: i32) -> f64 {
    let growth = SQUEEZE_PRICE_GROWTH.powi(round.min(DEAREST_SQUEEZE_ROUND));
    leg_cost * FIRST_SQUEEZE_PRICE_FRACTION * growth
}

/// Squeezes a road, as far as it then costs at most `allowed`.
async fn with_fewer_corners(connector: &Connector<'_>, mut road: Chain, allowed: f64) -> Chain {
    let leg_cost = road.cost() / road.costs.len() as f64;
    let mut random = Rng::with_seed(0);
    for round in 0..ROAD_SQUEEZES {
        let squeezed = road
            .squeezed(connector, squeeze_price(leg_cost, round), &mut random)
            .await;
        if squeezed.cost() <= allowed {
            road = squeezed;
        }
        pause().await;
    }
    road
}

async fn close_shortcuts(connector: &Connector<'_>, path: &Chain) -> Chain {
    let price = CLOSE_PRICE_FRACTION * path.cost() / path.points.len() as f64;
    let close = path
        .improved(connector, Skipping::thorough(CLOSE_SPAN), price, |_, _| {})
        .await;
    rough_shortcut(connector, &close).await
}
