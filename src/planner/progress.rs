//! What the passes of a query have found so far, and from that, which pass is worth running next
//! and how the query ends.

use std::sync::Arc;

use super::budget::Stopped;
use super::cause::{Cause, TripPoint};
use super::finish::{Finished, Stages, joined, lift_partial, price};
use super::outcome::NoRoute;
use super::query::Query;
use super::solvers::{Findings, Tracks};
use super::strategy::{Method, Motion, Pass, When};
use crate::grid::{Direction, Moves};
use crate::legs::LegValidator;
use crate::message::{Message, Setting, message};
use crate::route::{Pvi, Route};
use crate::smooth::Connector;
use crate::vehicle::Limit;

/// A route counts as a zigzag if the penalty for its reversals is over this fraction of its cost.
const ZIGZAG_FRACTION: f64 = 0.1;

/// The best route so far. It keeps every limit, but may have more points than the cap.
pub(super) struct Best {
    pub raw: Stages,
    pub route: Stages,
    pub goal: usize,
    pub cost: f64,
    /// What its reversals are worth, if it has a least leg: see [`reversals_price`].
    reversals_price: f64,
    /// How many points it has over the cap.
    pub excess_points: usize,
    pub pvis: Option<Arc<[Pvi]>>,
    pub next_best_fraction: Option<f64>,
}

impl Best {
    fn priced_cost(&self) -> f64 {
        self.cost + self.reversals_price
    }

    fn is_zigzag(&self) -> bool {
        self.reversals_price > ZIGZAG_FRACTION * self.cost
    }
}

/// How the latest pass ended without a route.
#[derive(Clone, Copy)]
pub(super) struct Failure {
    pub pass: Pass,
    pub is_exhausted: bool,
}

pub(super) struct Progress {
    pub best: Option<Best>,
    pub failure: Option<Failure>,
    /// Why the passes were cut short, if they were.
    pub stopped: Option<Stopped>,
    /// Whether a pass with a cost-to-go has found a path. A greedy probe's path may have many needless reversals.
    pub has_informed_path: bool,
    /// A lower bound, or nearly, on the cost of any route.
    least_cost: f64,
    /// The least that a route was found to cost without its arcs and long legs.
    pivoting_cost: Option<f64>,
    /// The heuristic's estimate of the same.
    heuristic_cost: Option<f64>,
    /// With fixed moves, the path that those gave and its goal. It stays the raw path.
    fixed_raw: Option<(Stages, usize)>,
    met_obstacle: bool,
    /// The tracks that came nearest to the goal in the passes that failed.
    nearest: Tracks,
}

impl Progress {
    pub fn new(query: &Query) -> Self {
        Self {
            best: None,
            failure: None,
            stopped: None,
            has_informed_path: false,
            least_cost: query.targets.least_cost(query.legs()),
            pivoting_cost: None,
            heuristic_cost: None,
            fixed_raw: None,
            met_obstacle: false,
            nearest: Tracks::new(),
        }
    }

    /// Whether a pass with this condition is worth running now.
    pub fn calls_for(&self, query: &Query, when: When) -> bool {
        let Some(best) = &self.best else {
            let was_dead_end = self.failure.is_some_and(|failure| failure.is_exhausted);
            return match when {
                When::AfterDeadEnd => was_dead_end,
                When::ToPolish(_) => false,
                _ => true,
            };
        };
        if query.settings.takes_any_route && best.excess_points == 0 {
            return false;
        }
        if best.is_zigzag() && !self.has_informed_path {
            return when != When::AfterDeadEnd;
        }
        let is_in_doubt = self.met_obstacle || query.legs().cost_varies();
        match when {
            When::NoRoute | When::AfterDeadEnd => false,
            When::AboveLeast(ratio) | When::ToPolish(ratio) => best.cost > ratio * self.least_cost,
            When::InDoubt(ratio) => is_in_doubt && best.cost > ratio * self.least_cost,
            When::AbovePivoting(ratio) => {
                let pivoting_cost = self.pivoting_cost.or(self.heuristic_cost);
                best.cost > ratio * pivoting_cost.unwrap_or(self.least_cost)
            }
        }
    }

    /// The bound for later passes: a path that costs this much or more cannot improve the route.
    pub fn cutoff(&self) -> f64 {
        let within_cap = self.best.as_ref().filter(|best| best.excess_points == 0);
        within_cap.map_or(f64::INFINITY, Best::priced_cost)
    }

    pub fn learn(&mut self, findings: Findings) {
        self.heuristic_cost = findings.pivoting_cost.or(self.heuristic_cost);
        self.met_obstacle |= findings.met_obstacle;
        self.least_cost = self.least_cost.max(findings.least_cost);
    }

    /// Considers a finished candidate. It replaces the best route so far only if it is better.
    pub fn consider(&mut self, query: &Query, finished: Finished) {
        let Finished {
            mut raw,
            route,
            goal,
            pivoting_cost,
            pvis,
            next_best_fraction,
        } = finished;
        if let Some(cost) = pivoting_cost {
            self.pivoting_cost = Some(self.pivoting_cost.map_or(cost, |least| least.min(cost)));
            if query.grid.moves() != Moves::Adaptive {
                self.fixed_raw.get_or_insert_with(|| (raw.clone(), goal));
            }
        }
        let Some(route) = route else {
            return;
        };
        if let Some((fixed, _)) = self
            .fixed_raw
            .as_ref()
            .filter(|(_, fixed_goal)| *fixed_goal == goal)
        {
            raw.clone_from(fixed);
        }
        let new = Best {
            cost: price(query.legs(), &route),
            reversals_price: reversals_price(query.legs(), &route),
            excess_points: joined(&route)
                .len()
                .saturating_sub(query.settings.max_waypoints),
            raw,
            route,
            goal,
            pvis,
            next_best_fraction,
        };
        let rank = |best: &Best| (best.excess_points, best.priced_cost());
        if self
            .best
            .as_ref()
            .is_none_or(|best| rank(&new) < rank(best))
        {
            self.best = Some(new);
        }
    }

    /// Remembers these tracks if they come nearer to the goal than any before.
    pub fn approach(&mut self, query: &Query, tracks: Tracks) {
        self.nearest = nearer(query, std::mem::take(&mut self.nearest), tracks);
    }

    /// The raw path as far as it has got, given the tracks of the pass that is running.
    pub fn partial(&self, query: &Query, running: Tracks) -> Route {
        let legs = query.legs();
        if let Some(best) = &self.best {
            return Route::new(legs, joined(&best.raw));
        }
        let start = query.targets.starts_of(0)[0];
        let start = start.at.coords.push(start.altitudes.low_m).into();
        let tracks = nearer(query, self.nearest.clone(), running);
        Route::new(legs, lift_partial(legs, start, &tracks))
    }

    /// Why there is no route, when the passes have ended with none within the cap.
    pub fn no_route(&self, query: &Query) -> NoRoute {
        if let Some(best) = &self.best {
            return over_cap(query.legs(), &best.route, query.settings.max_waypoints);
        }
        let (cause, reason) = self.cause_and_reason(query);
        NoRoute::new(cause, reason, self.partial(query, Tracks::new()))
    }

    fn cause_and_reason(&self, query: &Query) -> (Cause, Message) {
        let legs = query.legs();
        let shaping = [
            (Limit::TurnRadius, legs.turn_radius_m),
            (Limit::MinLeg, legs.min_leg_m),
        ];
        let shaping = shaping.into_iter().filter(|(_, limit_m)| *limit_m > 0.0);
        let settings = Message::join(shaping.map(|(limit, _)| limit.setting()), " and ");
        let exists_without = match self.pivoting_cost {
            Some(_) => message!("one exists without {}, but ", &settings),
            None => Message::default(),
        };
        let Some(failure) = self.failure.filter(|failure| failure.is_exhausted) else {
            return (
                Cause::GaveUp,
                message!(
                    "{}the search gave up before it had tried every way",
                    exists_without
                ),
            );
        };
        let is_on_curves = matches!(failure.pass.method, Method::Poses(pass) if matches!(pass.motion, Motion::Dubins { .. }));
        if !is_on_curves {
            let reach = query.grid.moves().reach();
            let plural = if reach == 1 { "" } else { "s" };
            let cause = match failure.is_dead_end_at_goal() {
                true => Cause::DeadEnd(TripPoint::Goal),
                false => Cause::Exhausted,
            };
            return (
                cause,
                message!("none was found with moves of up to {reach} cell{plural}"),
            );
        }
        let targets = &query.targets;
        let (point, way, end, heading) = if failure.is_dead_end_at_goal() {
            (
                TripPoint::Goal,
                "into the goal",
                targets.ends_of(targets.stage_count() - 1)[0],
                Setting::ToHeading,
            )
        } else {
            (
                TripPoint::Start,
                "from the start",
                targets.starts_of(0)[0],
                Setting::FromHeading,
            )
        };
        let on_heading = end
            .facing
            .map(|_| message!(" on {}", heading))
            .unwrap_or_default();
        let reason = message!(
            "{}every way {way}{} that keeps {} was tried, and is a dead end",
            exists_without,
            on_heading,
            settings
        );
        (Cause::DeadEnd(point), reason)
    }
}

impl Failure {
    fn is_dead_end_at_goal(self) -> bool {
        let is_backwards = matches!(self.pass.method, Method::Poses(pass) if pass.direction == Direction::Backwards);
        self.is_exhausted && is_backwards
    }
}

/// With a least leg, routes of one length can differ by dozens of reversals, so these are counted.
fn reversals_price(legs: &LegValidator, route: &Stages) -> f64 {
    let points = joined(route);
    let Some(&start) = points.first().filter(|_| legs.min_leg_m > 0.0) else {
        return 0.0;
    };
    let connector = Connector::new(legs, start, legs.min_leg_m);
    let corners = points.windows(3);
    corners
        .map(|three| connector.corner_price(three[0], three[1], three[2]))
        .sum()
}

/// The failure of a route that has more points than the cap.
pub(super) fn over_cap(legs: &LegValidator, route: &Stages, most: usize) -> NoRoute {
    let points = joined(route);
    let count = points.len();
    let reason = message!(
        "the fewest points found that keep the limits are {count}, and {} is {most}",
        Setting::MaxWaypoints
    );
    NoRoute::new(
        Cause::TooManyWaypoints,
        reason,
        Route::new(legs, points[..most].to_vec()),
    )
}

/// Of two partial paths, the one that has come further through the trip.
fn nearer(query: &Query, first: Tracks, second: Tracks) -> Tracks {
    let targets = &query.targets;
    let left = |tracks: &Tracks| {
        let stage = tracks.len().saturating_sub(1);
        let start = targets.starts_of(stage)[0].at;
        let end = tracks
            .last()
            .and_then(|track| track.last())
            .unwrap_or(&start);
        let frame = query.legs().terrain.frame();
        let distances_m = targets
            .ends_of(stage)
            .iter()
            .map(|goal| frame.run_m(*end, goal.at));
        (
            targets.stage_count() - stage,
            distances_m.fold(f64::MAX, f64::min),
        )
    };
    if left(&second) < left(&first) {
        second
    } else {
        first
    }
}
