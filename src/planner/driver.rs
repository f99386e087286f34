//! The driver of a query, which is an anytime search. It runs the passes that [`strategy`] lists one after another on
//! one budget, turns each path that they find into a route, and keeps the best route so far.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use super::attempt::Attempt;
use super::budget::{Budget, ROUND_OF_WORK, SLICE, Stopped, round_of_work};
use super::cause::Cause;
use super::coarse_to_fine::Refinement;
use super::finish::{Finished, Stages, finish, finish_design, joined};
use super::front::Planner;
use super::graph_cache::GraphCache;
use super::itinerary::Rejection;
use super::on_roads::finish_on_roads;
use super::outcome::{NoRoute, Plan};
use super::progress::{Failure, Progress};
use super::query::Query;
use super::solvers::{HeuristicCache, Solver, Status, solver_for};
use super::strategy::{Pass, strategy, with_design, with_roads};
use super::trip::Trip;
use crate::clock::{self, Stopwatch};
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::route::{Fault, Route};
use crate::search::{Expansion, Job, Nodes, pause};
use crate::threads;

/// A query that runs out of memory starts again on fresh tiles if earlier queries' tiles took more than the limit
/// divided by this.
const INHERITED_PART: usize = 16;

enum Phase {
    Searching(Pass),
    Finishing(Job<'static, Option<Finished>>),
    /// Working out the places for the next attempt, if there is to be one.
    Preparing(Job<'static, Option<Attempt>>),
    /// The trip was refused before any search, for this reason.
    Refused(Rejection),
    Over,
}

/// A search that can be stepped, watched, and run in slices. [`Search::finish`] gives the plan.
///
/// ```
/// use switchback::{Frame, GridPoint, Planner, Terrain, Trip, Vehicle};
///
/// let flat = Terrain::from_fn(Frame::local(12, 9, 1.0)?, |_, _| 0.0);
/// let trip = Trip::new(GridPoint::new(1.0, 4.0), GridPoint::new(10.0, 4.0));
/// let mut search = Planner::new(&flat, Vehicle::land()).search(&trip)?;
/// while let Some(node) = search.step() {
///     assert!((node.f() - 9.0).abs() < 0.01);
/// }
/// assert_eq!(search.finish()?.route().len(), 2);
/// # Ok::<(), switchback::Error>(())
/// ```
pub struct Search {
    query: Query,
    /// The source of a fresh grid. It is set only if the query inherited enough tiles from earlier queries to fill the
    /// memory.
    renewal: Option<GraphCache>,
    /// The query to make instead, if the route takes more than the battery has.
    energy_saver: Option<(Planner, Trip)>,
    /// `None` for a query that is nested in another, and once no attempt can follow.
    attempt: Option<Attempt>,
    /// What follows, if this search is on coarse ground or in a strip.
    refinement: Option<Box<Refinement>>,
    earlier: Earlier,
    passes: VecDeque<Pass>,
    phase: Phase,
    /// The solver of the latest pass.
    solver: Option<Box<dyn Solver>>,
    heuristics: HeuristicCache,
    progress: Progress,
    ledger: Ledger,
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Search");
        fields
            .field("expanded", &self.expanded())
            .field("is_over", &self.is_over())
            .finish_non_exhaustive()
    }
}

/// The results of the earlier attempts.
#[derive(Default)]
struct Earlier {
    best: Option<Plan>,
    /// The failure of the first attempt, which searched the trip as it was asked for.
    failure: Option<NoRoute>,
}

/// What a query has spent.
#[derive(Default)]
struct Ledger {
    expanded: u64,
    /// In the units of [`Budget::work`].
    work: u64,
    search_time: Duration,
    finishing_time: Duration,
}

impl Search {
    pub(super) fn new(query: Query) -> Self {
        let began = Stopwatch::start();
        let mut search = Self::idle(query, Phase::Over);
        let query = &search.query;
        let mut passes = strategy(
            query.legs(),
            &query.targets,
            query.grid.moves(),
            query.grid.sitings(),
        );
        if query.settings.follows_roads && query.legs().on_road.is_some() {
            passes = with_roads(query.legs(), passes, query.grid.sitings());
        }
        if query.legs().needs_design() {
            passes = with_design(query.legs(), passes, query.settings.takes_any_route);
        }
        search.passes = passes.into();
        search.begin_next_pass();
        search.ledger.search_time = began.elapsed();
        search
    }

    /// A search that has no route for this reason.
    pub(super) fn refused(query: Query, rejection: Rejection) -> Self {
        Self::idle(query, Phase::Refused(rejection))
    }

    fn idle(query: Query, phase: Phase) -> Self {
        Self {
            renewal: None,
            energy_saver: None,
            attempt: None,
            refinement: None,
            earlier: Earlier::default(),
            passes: VecDeque::new(),
            phase,
            solver: None,
            heuristics: HeuristicCache::default(),
            progress: Progress::new(&query),
            ledger: Ledger::default(),
            query,
        }
    }

    /// Lets the search start again on fresh tiles, if the `inherited_bytes` from earlier queries may be what fills the
    /// memory.
    pub(super) fn renewable_from(
        mut self,
        graph_cache: &GraphCache,
        inherited_bytes: usize,
    ) -> Self {
        if inherited_bytes > self.query.settings.limits.max_memory_bytes / INHERITED_PART {
            self.renewal = Some(graph_cache.clone());
        }
        self
    }

    pub(super) fn in_attempt(mut self, attempt: Attempt) -> Self {
        self.attempt = Some(attempt);
        self.prepare_next_attempt_if_over();
        self
    }

    pub(super) fn refined_by(mut self, refinement: Refinement) -> Self {
        self.refinement = Some(Box::new(refinement));
        self.refine_if_over();
        self
    }

    pub(super) fn or_else_saving(mut self, energy_saver: Option<Planner>, trip: &Trip) -> Self {
        self.energy_saver = energy_saver.map(|planner| (planner, trip.clone()));
        self
    }

    /// Expands one node, unless the search is over. Any smoothing that comes first is done too.
    ///
    /// On a long trip [`Search::run`] relaxes whole tiles, which have no order of nodes to show.
    /// A step makes the search go by nodes, from the stage's start if need be, and it may then find
    /// another path of the same cost.
    pub fn step(&mut self) -> Option<Expansion> {
        self.query.settings.limits.threads.clone().run(|| {
            let mut seen = None;
            while seen.is_none() && !self.is_over() {
                seen = self.advance(Budget::watched());
            }
            seen
        })
    }

    /// Expands up to `expansions` nodes, and returns whether the search is over. When a pass finds a
    /// path, that is smoothed too, however long it takes.
    pub fn run(&mut self, expansions: u64) -> bool {
        let end = self.ledger.expanded.saturating_add(expansions);
        self.query.settings.limits.threads.clone().run(|| {
            while !self.is_over() {
                let is_searching = matches!(self.phase, Phase::Searching(_));
                if is_searching && self.ledger.expanded >= end {
                    break;
                }
                self.advance(self.slice_until(end));
            }
        });
        self.is_over()
    }

    /// Works on this thread for about this long, at searching or at smoothing, and returns whether the search is over.
    /// It always does a little, and where there is no clock no more than that. However the work is sliced, the plan is
    /// the same.
    pub fn run_for(&mut self, duration: Duration) -> bool {
        self.run_until(clock::spent_after(duration))
    }

    /// The same until `is_spent` says so, which is asked after each small step. It lets a host use a clock of its own.
    pub fn run_until(&mut self, mut is_spent: impl FnMut() -> bool) -> bool {
        loop {
            threads::in_a_slice(|| self.advance(self.slice_until(u64::MAX)));
            if self.is_over() || is_spent() {
                return self.is_over();
            }
        }
    }

    /// How many nodes have been expanded.
    pub fn expanded(&self) -> u64 {
        self.ledger.expanded
    }

    /// The nodes that have been reached and not yet expanded.
    pub fn open(&self) -> impl Iterator<Item = Expansion> + '_ {
        self.nodes(Nodes::Open)
    }

    /// Every node that the latest pass of the search has reached, open or closed.
    pub fn reached(&self) -> impl Iterator<Item = Expansion> + '_ {
        self.nodes(Nodes::Reached)
    }

    /// The raw path so far, to the place reached that is nearest to the goal. It need not reach the
    /// goal.
    pub fn partial(&self) -> Route {
        let running = self.solver.as_ref().map(|solver| solver.nearest());
        self.progress
            .partial(&self.query, running.unwrap_or_default())
    }

    /// The best plan so far, if a pass has given one. It keeps every limit, and later passes can
    /// only better it. It is still there when the search has been cancelled.
    pub fn best(&self) -> Option<Plan> {
        let best = self.best_of_all_rounds()?;
        match &self.refinement {
            Some(refinement) => refinement.accept(best),
            None => Some(best),
        }
    }

    fn best_of_all_rounds(&self) -> Option<Plan> {
        let plans = self.earlier.best.clone().into_iter().chain(self.own_best());
        let best = plans.min_by(|a, b| a.route.cost().total_cmp(&b.route.cost()))?;
        Some(Plan {
            expanded: self.ledger.expanded,
            search_time: self.ledger.search_time,
            smoothing_time: self.ledger.finishing_time,
            stopped: self.progress.stopped,
            ..best
        })
    }

    /// The best plan of this attempt, without the counts and times of the whole query.
    fn own_best(&self) -> Option<Plan> {
        let best = self
            .progress
            .best
            .as_ref()
            .filter(|best| best.excess_points == 0)?;
        let legs = self.query.legs();
        let raw = Route::new(legs, joined(&best.raw));
        let route = if best.route == best.raw {
            raw.clone()
        } else {
            Route::new(legs, joined(&best.route))
        };
        legs.health().ok()?;
        let mut plan = Plan {
            raw,
            route: route.with_pvis(best.pvis.clone()),
            alternatives: Vec::new(),
            next_best_fraction: best.next_best_fraction,
            goal: best.goal,
            trip: None,
            destinations: Default::default(),
            snaps: Vec::new(),
            expanded: 0,
            search_time: Duration::ZERO,
            smoothing_time: Duration::ZERO,
            stopped: None,
            settings: self.query.settings.clone(),
        };
        if let Some(attempt) = &self.attempt {
            attempt.annotate(&mut plan);
        }
        Some(plan)
    }

    /// Runs the search and the smoothing to their end.
    pub fn finish(mut self) -> Result<Plan> {
        self.run(u64::MAX);
        let plan = self.best();
        // Ground that could not be read looks closed, so no answer can be trusted.
        self.query.legs().health()?;
        if self.query.settings.limits.cancel.is_cancelled() {
            return Err(Error::Stopped(Stopped::Cancelled));
        }
        if let Some(Plan { route, .. }) = &plan {
            route.terrain().refuse_unmarked_zeros(route.points())?;
        }
        match (plan, self.progress.stopped) {
            (Some(plan), _) => self.within_battery(plan),
            (None, Some(why)) => Err(Error::Stopped(why)),
            (None, None) => Err(Error::NoRoute(Box::new(NoRoute {
                work: self.ledger.work,
                ..self.failure()
            }))),
        }
    }

    /// Why the trip as it was asked for has no route.
    fn failure(&mut self) -> NoRoute {
        match (self.earlier.failure.take(), &self.phase) {
            (Some(failure), _) => failure,
            (None, Phase::Refused(it)) => NoRoute::new(it.cause, &it.reason, self.partial()),
            (None, _) => self.progress.no_route(&self.query),
        }
    }

    fn prepare_next_attempt_if_over(&mut self) {
        if !self.is_over() || self.progress.stopped.is_some() {
            return;
        }
        let best = self.progress.best.as_ref();
        let has_route = best.is_some_and(|best| best.excess_points == 0);
        let attempt = self.attempt.as_ref();
        let Some(attempt) = attempt.filter(|it| it.may_be_followed(has_route)).cloned() else {
            return;
        };
        self.earlier.best = self.best_of_all_rounds();
        if self.earlier.best.is_none() {
            self.earlier.failure = Some(self.failure());
        }
        self.phase = Phase::Preparing(Job::new(attempt.next(self.earlier.best.clone())));
    }

    fn refine_if_over(&mut self) {
        if self.refinement.is_none() || !self.is_over() || self.progress.stopped.is_some() {
            return;
        }
        let found = self.best_of_all_rounds();
        let goes_on = |it: &mut Box<Refinement>| found.is_none() || !it.is_in_a_strip();
        if let Some(refinement) = self.refinement.take_if(goes_on) {
            let over = std::mem::replace(self, refinement.next(found));
            self.ledger = over.ledger;
            self.energy_saver = over.energy_saver.or(self.energy_saver.take());
        }
    }

    fn begin_attempt(&mut self, attempt: Option<Attempt>) {
        self.phase = Phase::Over;
        let search = attempt.map(|attempt| attempt.planner.clone().search_attempt(attempt));
        let Some(Ok(mut next)) = search else {
            // This attempt's plan is already stored with the earlier ones, which win a tie.
            self.attempt = None;
            return;
        };
        next.earlier.best = self.earlier.best.take();
        next.earlier.failure = self.earlier.failure.take();
        next.ledger = std::mem::take(&mut self.ledger);
        next.energy_saver = self.energy_saver.take();
        next.refinement = self.refinement.take();
        *self = next;
    }

    fn within_battery(&self, plan: Plan) -> Result<Plan> {
        let used_j = plan.route.measures().energy_j;
        let Some(fault) = Fault::of_battery(plan.route.vehicle(), used_j) else {
            return Ok(plan);
        };
        if let Some((planner, trip)) = &self.energy_saver {
            return planner.plan_trip(trip);
        }
        let reason = message!(
            "even at the least energy found, {fault}. Give a larger {} or a smaller {}",
            Setting::Battery,
            Setting::Reserve
        );
        Err(Error::NoRoute(Box::new(NoRoute::new(
            Cause::Battery,
            reason,
            plan.route,
        ))))
    }

    /// How much it has done, in units of about a microsecond.
    pub(crate) fn work(&self) -> u64 {
        self.ledger.work
    }

    /// The budget of the next slice, which stops when `end` nodes have been expanded in all.
    fn slice_until(&self, end: u64) -> Budget {
        let end = end.min(self.query.settings.limits.max_expansions);
        Budget::of(end.saturating_sub(self.ledger.expanded).min(SLICE))
    }

    pub(crate) fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over | Phase::Refused(_))
    }

    fn nodes(&self, which: Nodes) -> impl Iterator<Item = Expansion> + '_ {
        let engine = self.solver.as_ref().and_then(|solver| solver.engine());
        engine
            .into_iter()
            .flat_map(move |engine| engine.nodes(which))
    }

    /// Does one slice of a search or of finishing. Returns the node that was expanded, if the budget is watched.
    fn advance(&mut self, mut budget: Budget) -> Option<Expansion> {
        let began = Stopwatch::start();
        match &mut self.phase {
            Phase::Searching(pass) => {
                let pass = *pass;
                self.search(pass, &mut budget);
                self.ledger.search_time += began.elapsed();
            }
            Phase::Finishing(_) | Phase::Preparing(_)
                if self.query.settings.limits.cancel.is_cancelled() =>
            {
                self.stop(Stopped::Cancelled);
            }
            Phase::Finishing(_) | Phase::Preparing(_)
                if let Some(why) = self.query.settings.limits.lateness()
                    && (self.progress.best.is_some() || self.earlier.best.is_some()) =>
            {
                self.stop(why);
            }
            Phase::Preparing(job) => {
                let attempt = job.resume();
                self.ledger.work += round_of_work();
                self.ledger.search_time += began.elapsed();
                if let Some(attempt) = attempt {
                    self.begin_attempt(attempt);
                }
            }
            Phase::Finishing(job) => {
                let finished = job.resume();
                self.ledger.work += round_of_work();
                self.ledger.finishing_time += began.elapsed();
                if let Some(finished) = finished {
                    self.end_finishing(finished);
                }
            }
            Phase::Refused(_) | Phase::Over => {}
        }
        self.prepare_next_attempt_if_over();
        self.refine_if_over();
        budget.seen
    }

    fn search(&mut self, pass: Pass, budget: &mut Budget) {
        let limits = &self.query.settings.limits;
        if let Some(why) = limits.reached(self.ledger.expanded, || self.bytes()) {
            return self.stop(why);
        }
        let Some(solver) = &mut self.solver else {
            return self.begin_next_pass();
        };
        let status = solver.run(budget);
        self.ledger.expanded += budget.expanded;
        self.ledger.work += budget.work;
        let is_exhausted = matches!(status, Status::Exhausted);
        match status {
            Status::Running => {}
            Status::Found(_) if pass.only_refutes => {
                self.progress.failure = None;
                self.begin_next_pass();
            }
            Status::Designed(design) => {
                self.progress.failure = None;
                self.progress.has_informed_path = true;
                self.phase = Phase::Finishing(Job::new(finish_design(self.query.clone(), *design)));
            }
            Status::Found(candidate) => {
                self.progress.learn(solver.findings());
                self.progress.failure = None;
                self.progress.has_informed_path |= pass.is_informed();
                let query = self.query.clone();
                self.phase = Phase::Finishing(if pass.follows_roads() {
                    Job::new(finish_on_roads(query, candidate, route_in_rounds))
                } else {
                    Job::new(finish(query, candidate))
                });
            }
            Status::Exhausted | Status::GaveUp => {
                let findings = solver.findings();
                if let Some(stuck_at) = findings.stuck_at {
                    self.heuristics.penalties.add(self.query.legs(), stuck_at);
                }
                self.progress.learn(findings);
                self.progress.failure = Some(Failure { pass, is_exhausted });
                if self.progress.best.is_none() {
                    self.progress.approach(&self.query, solver.nearest());
                }
                if is_exhausted && pass.is_complete && self.progress.best.is_none() {
                    // A complete pass without roads rules out every later pass except those that follow roads.
                    self.passes
                        .retain(|later| later.follows_roads() && !pass.follows_roads());
                }
                self.begin_next_pass();
            }
        }
    }

    fn end_finishing(&mut self, finished: Option<Finished>) {
        if let Some(finished) = finished {
            self.progress.consider(&self.query, finished);
        }
        self.begin_next_pass();
    }

    /// Begins the next pass that is worth running, or ends the query.
    fn begin_next_pass(&mut self) {
        self.phase = Phase::Over;
        while let Some(pass) = self.passes.pop_front() {
            if self.query.legs().health().is_ok() && self.progress.calls_for(&self.query, pass.when)
            {
                // The last solver's memory is freed before the next takes its own.
                self.solver = None;
                let cutoff = self.progress.cutoff() * pass.leeway;
                self.solver = solver_for(&pass, &self.query, &mut self.heuristics, cutoff);
                if self.solver.is_some() {
                    self.phase = Phase::Searching(pass);
                    return;
                }
            }
        }
    }

    fn stop(&mut self, why: Stopped) {
        let renewal = self
            .renewal
            .take()
            .filter(|_| matches!(why, Stopped::Memory(_)));
        let limits = &self.query.settings.limits;
        let Some(Ok(grid)) =
            renewal.map(|graph_cache| graph_cache.renewed(&self.query.grid, limits))
        else {
            self.progress.stopped = Some(why);
            self.phase = Phase::Over;
            return;
        };
        let fresh = Self::new(Query {
            grid,
            ..self.query.clone()
        });
        let stale = std::mem::replace(self, fresh);
        self.ledger = stale.ledger;
        self.energy_saver = stale.energy_saver;
        self.attempt = stale.attempt;
        self.refinement = stale.refinement;
        self.earlier = stale.earlier;
        self.progress.best = stale.progress.best;
    }

    fn bytes(&self) -> usize {
        let engine = self.solver.as_ref().and_then(|solver| solver.engine());
        engine.map_or(0, |engine| engine.bytes())
            + self.heuristics.bytes()
            + self.query.grid.bytes()
    }
}

/// Answers a query that is nested in the finishing of another, pausing between slices.
async fn route_in_rounds(query: Query) -> Option<Stages> {
    let mut search = Search::new(query);
    while !search.is_over() {
        search.advance(search.slice_until(search.expanded() + ROUND_OF_WORK));
        pause().await;
    }
    search.progress.best.map(|best| best.route)
}
