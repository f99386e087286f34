//! Finds the setting that binds, and a value of it that gives a route, by planning again.

use super::engine::{Engine, GridQuery};
use super::explain_proof::{Barrier, Proof, prove};
use super::{Planner, Stopped, Trip};
use crate::search::Weight;
use crate::{Error, Limit, Result, Smoothing, Vehicle};

/// Budgets are in expansions, so that the answer does not depend on the computer.
const ALL_TRIALS: u64 = 5_000_000;
const ONE_TRIAL: u64 = 700_000;
const CONFIRMATION: u64 = 3_000_000;
const BACKWARD_LOOK: u64 = 40_000;
/// For fitting arcs or long legs in one trial. A pose takes far longer to expand than a cell.
const SHAPING: u64 = 120_000;
/// Charged for that fitting, whose expansions a failed plan does not report.
const SHAPING_CHARGE: u64 = 250_000;
const GREEDY: Weight = Weight(3.0);

/// What planning again with looser settings showed.
#[derive(Debug, Clone)]
pub(super) enum Finding {
    /// These values give a route with the user's other settings.
    Limits(Vec<(Limit, f64)>),
    Waypoints(usize),
    /// There is a route with no limits at all, but none was confirmed for the limits that were tried.
    Several,
    /// There is none with no limits at all. The barriers are those of a proof, if there is one.
    NotLimits(Vec<Barrier>),
    OutOfBudget,
}

pub(super) struct Trials<'a> {
    planner: &'a Planner,
    trip: &'a Trip,
    /// The stage that failed.
    stage: usize,
    expansions_left: u64,
    was_cut_short: bool,
}

impl<'a> Trials<'a> {
    pub fn new(planner: &'a Planner, trip: &'a Trip, stage: usize) -> Self {
        Self {
            planner,
            trip,
            stage,
            expansions_left: ALL_TRIALS,
            was_cut_short: false,
        }
    }

    /// Whether a budget ended any trial before it had an answer.
    pub fn was_cut_short(&self) -> bool {
        self.was_cut_short
    }

    pub fn run(&mut self) -> Result<Finding> {
        let has = |limit: &Limit| !self.ladder(&[*limit]).is_empty();
        let limits: Vec<Limit> = Limit::ALL.iter().copied().filter(has).collect();
        let loosest: Vec<_> = limits
            .iter()
            .filter_map(|&limit| Some((limit, self.ladder(&[limit]).pop()?)))
            .collect();
        let free = self.with(&loosest).max_waypoints(usize::MAX);
        if let Some(barriers) = self.barriers_to(&free)? {
            return Ok(Finding::NotLimits(barriers));
        }
        if self.planner.max_waypoints < usize::MAX
            && let Some(count) = self.confirm(self.with(&[]).max_waypoints(usize::MAX))?
            && self.confirm(self.with(&[]).max_waypoints(count))?.is_some()
        {
            return Ok(Finding::Waypoints(count));
        }
        let mut groups: Vec<Vec<Limit>> = limits.iter().map(|&limit| vec![limit]).collect();
        let slopes: Vec<Limit> = limits
            .iter()
            .copied()
            .filter(|limit| limit.is_angle())
            .collect();
        let pitches = slopes
            .iter()
            .copied()
            .filter(|limit| matches!(limit, Limit::MaxClimb | Limit::MaxDescent));
        for group in [pitches.collect(), slopes] {
            if group.len() > 1 && !groups.contains(&group) {
                groups.push(group);
            }
        }
        for group in groups {
            if let Some(values) = self.loosen(&group)? {
                return Ok(Finding::Limits(values));
            }
        }
        Ok(match self.routes(free)? {
            _ if self.was_cut_short => Finding::OutOfBudget,
            true => Finding::Several,
            false => Finding::NotLimits(Vec::new()),
        })
    }

    /// What is proved to stop this planner, if anything is.
    fn barriers_to(&self, planner: &Planner) -> Result<Option<Vec<Barrier>>> {
        let rules = &planner.shared()?.rules;
        let Ok(itinerary) = self.trip.settle(rules) else {
            return Ok(None);
        };
        let (from, to) = itinerary.ends_of(self.stage);
        // An end in a zone is left to the trials: another clearance may take it out.
        Ok(match prove(rules, from, to, &planner.cancel)? {
            Some(Proof::Parted(barriers)) => Some(Vec::from_iter(barriers)).filter(|barriers| {
                barriers
                    .iter()
                    .all(|barrier| matches!(barrier, Barrier::Void | Barrier::Blocked))
            }),
            Some(Proof::OnObstacle { .. })
                if !rules.vehicle.flies() || rules.obstacles.zones.is_empty() =>
            {
                Some(vec![Barrier::Blocked])
            }
            _ => None,
        })
    }

    /// The tightest round values of these limits that were seen to give a route.
    fn loosen(&mut self, group: &[Limit]) -> Result<Option<Vec<(Limit, f64)>>> {
        let (ladder, vehicle) = (self.ladder(group), &self.planner.vehicle);
        let values = |rung: usize| -> Vec<(Limit, f64)> {
            let loosens =
                |limit: &Limit| !limit.is_angle() || vehicle.limit(*limit) < Some(ladder[rung]);
            group
                .iter()
                .copied()
                .filter(loosens)
                .map(|limit| (limit, ladder[rung]))
                .collect()
        };
        let last = ladder.len() - 1;
        if !self.routes(self.with(&values(last)))? {
            return Ok(None);
        }
        let (mut low, mut high) = (0, last);
        while low < high {
            let middle = (low + high) / 2;
            if self.routes(self.with(&values(middle)))? {
                high = middle
            } else {
                low = middle + 1
            }
        }
        let mut rungs = vec![high, (high + 2).min(last), last];
        rungs.dedup();
        for rung in rungs {
            if self.confirm(self.with(&values(rung)))?.is_some() {
                return Ok(Some(values(rung)));
            }
        }
        Ok(None)
    }

    /// Round values looser than the tightest of the group, ending with one that as good as lifts it.
    fn ladder(&self, group: &[Limit]) -> Vec<f64> {
        let tightest = group
            .iter()
            .filter_map(|&limit| self.planner.vehicle.limit(limit))
            .reduce(f64::min);
        let Some(now) = tightest else {
            return Vec::new();
        };
        let up = |step: f64, top: f64| -> Vec<f64> {
            ((now / step).floor() as i64 + 1..=(top / step) as i64)
                .map(|rung| rung as f64 * step)
                .collect()
        };
        let down = |bottom: f64| -> Vec<f64> {
            let step = if now > 100.0 { 5.0 } else { 1.0 };
            let rungs = (0..(now / step).ceil() as i64).rev();
            rungs
                .map(|rung| (rung as f64 * step).max(bottom))
                .filter(|&value| value < now)
                .collect()
        };
        match group[0] {
            limit if limit.is_angle() => up(1.0, 90.0),
            Limit::Ceiling | Limit::MaxAgl => up(10.0, (now.max(0.0) + 10_000.0).min(100_000.0)),
            Limit::MaxCutFill if now > 0.0 => up(1.0, 100.0),
            Limit::MaxCutFill => Vec::new(),
            // A heading means nothing without a radius.
            Limit::TurnRadius if self.trip.has_heading() => down(1.0),
            _ => down(0.0),
        }
    }

    fn with(&self, values: &[(Limit, f64)]) -> Planner {
        let set = |vehicle: Vehicle, &(limit, value): &(Limit, f64)| vehicle.with(limit, value);
        self.planner
            .clone()
            .with_vehicle(values.iter().fold(self.planner.vehicle.clone(), set))
    }

    /// Whether a quick plan finds a route.
    fn routes(&mut self, planner: Planner) -> Result<bool> {
        let shared = planner.shared()?;
        let Ok(itinerary) = self.trip.settle(&shared.rules) else {
            return Ok(false);
        };
        if self.expansions_left == 0 {
            self.was_cut_short = true;
            return Ok(false);
        }
        // A goal in a small pocket is found out at once from its own side.
        if let (from, [to]) = itinerary.ends_of(self.stage)
            && (!shared.rules.own_heights || shared.rules.has_roof())
        {
            let query = GridQuery::new(
                &shared,
                &shared.backward_edges,
                to.point.xy(),
                &[from.point.xy()],
                GREEDY,
            );
            let mut look = Engine::Grid(Box::new(query));
            let is_over = look.run(BACKWARD_LOOK);
            self.charge(look.expanded());
            if is_over && look.found(&[from.end()]).is_none() {
                return Ok(false);
            }
        }
        let mut quick = planner.heuristic_weight(GREEDY.0).max_expansions(ONE_TRIAL);
        if !shared.rules.needs_shaping() && quick.max_waypoints == usize::MAX {
            quick = quick.smoothing(Smoothing::Off);
        }
        let Ok(mut search) = quick.search(self.trip) else {
            return Ok(false);
        };
        search.run(u64::MAX);
        let is_shaped =
            shared.rules.needs_shaping() && search.stages.len() == itinerary.targets.len();
        self.charge(search.expanded());
        if is_shaped {
            search.planner.max_expansions = search.expanded() + SHAPING;
            self.charge(SHAPING_CHARGE);
        }
        Ok(self.points_of(search.finish())?.is_some())
    }

    /// The number of points in the route that the user's own settings give.
    fn confirm(&mut self, planner: Planner) -> Result<Option<usize>> {
        let budget = planner.max_expansions.min(CONFIRMATION);
        let points = self.points_of(planner.max_expansions(budget).plan_trip(self.trip))?;
        self.charge(if points.is_none() { ONE_TRIAL } else { 0 });
        Ok(points)
    }

    fn points_of(&mut self, plan: Result<super::Plan>) -> Result<Option<usize>> {
        match plan {
            _ if self.planner.cancel.is_cancelled() => Err(Error::Stopped(Stopped::Cancelled)),
            Ok(plan) => Ok(Some(plan.route().len())),
            Err(Error::Stopped(_)) => {
                self.was_cut_short = true;
                Ok(None)
            }
            Err(Error::NoRoute(_) | Error::Setting { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn charge(&mut self, expansions: u64) {
        self.expansions_left = self.expansions_left.saturating_sub(expansions);
    }
}
