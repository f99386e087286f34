//! A query in progress: for each stage of the trip, searches from the quickest to the most thorough.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nalgebra::Point2;

use super::engine::{Engine, Expansion, FloodQuery, Found, GridQuery};
use super::trip::{Itinerary, Stop};
use super::{NoRoute, Plan, Planner, Shared, finish};
use crate::flight::{End, Lattice, Track};
use crate::search::Weight;
use crate::{Error, Moves, Result, Route};

/// Limits and the cancel signal are looked at this often.
const SLICE: u64 = 2048;
/// A coarse lattice has about this many nodes between the ends.
const OPEN_SKY_NODES: f64 = 40.0;
const BAND_NODES: f64 = 90.0;
/// A* with 4 or 8 moves gives way to a flood after so many expansions.
const FLOOD_AFTER: u64 = 1024;
/// After so many expansions, and each time that they have grown fourfold, a search asks whether its goal is shut in.
const FIRST_PROBE: u64 = 16_384;
/// A probe may take this share of the expansions so far.
const PROBE_SHARE: u64 = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Method {
    /// The grid's ground track is the answer, or under open sky a rival to the one already found.
    Grid,
    /// Takes over from the grid's A* when the search proves not to be a small one.
    Flood,
    /// The goal is known to be cut off, and this only finds how near it can be approached.
    Approach,
    /// If no ground track is open at any height, no more need be tried.
    GridGate,
    OpenSky,
    Band,
    /// If the band is soon exhausted from the goal's side, no more need be tried.
    BandGate,
}

#[derive(Debug, Clone, Copy)]
struct Attempt {
    method: Method,
    stride: f64,
    moves: Moves,
    /// It is given up after so many expansions.
    patience: u64,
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
    pub(super) planner: Planner,
    pub(super) shared: Arc<Shared>,
    pub(super) itinerary: Itinerary,
    /// Whether heights are searched as intervals, and not as a taut string.
    pub(super) banded: bool,
    pub(super) stages: Vec<Found>,
    attempts: VecDeque<Attempt>,
    running: Option<(Attempt, Engine)>,
    /// The stage's best track so far.
    candidate: Option<Found>,
    /// The track that came nearest in the attempts that failed.
    nearest: Vec<Point2<f64>>,
    outcome: Option<Result<()>>,
    next_probe: u64,
    pub(super) expanded_before: u64,
    pub(super) spent: Duration,
}

impl Search {
    pub(super) fn new(
        planner: Planner,
        shared: Arc<Shared>,
        itinerary: Itinerary,
        banded: bool,
    ) -> Self {
        let began = Instant::now();
        let mut search = Self {
            banded: shared.rules.own_heights && (banded || shared.rules.has_roof()),
            planner,
            shared,
            itinerary,
            stages: Vec::new(),
            attempts: VecDeque::new(),
            running: None,
            candidate: None,
            nearest: Vec::new(),
            outcome: None,
            next_probe: 0,
            expanded_before: 0,
            spent: Duration::ZERO,
        };
        search.begin_stage();
        search.spent = began.elapsed();
        search
    }

    /// Expands one node, unless the search is over.
    ///
    /// With 4 or 8 moves [`Search::run`] relaxes whole tiles, which have no order of nodes to show. A step makes the
    /// search go by nodes, from the stage's start if need be, and it may then find another path of the same cost.
    pub fn step(&mut self) -> Option<Expansion> {
        let began = Instant::now();

        if self
            .attempts
            .pop_front_if(|next| next.method == Method::Flood)
            .is_some()
        {
            self.running
                .iter_mut()
                .for_each(|(attempt, _)| attempt.patience = u64::MAX);
        } else if let Some((attempt, Engine::Flood(_))) =
            self.running.as_ref().filter(|_| self.outcome.is_none())
        {
            self.attempts.push_front(Attempt {
                method: Method::Grid,
                ..*attempt
            });
            self.next_attempt();
        }
        let mut node = None;
        while node.is_none() && self.may_expand() > 0 {
            node = self.running.as_mut()?.1.step();
            if node.is_none() {
                self.end_attempt(true);
            }
        }
        self.spent += began.elapsed();
        node
    }

    /// Expands up to `expansions` nodes, and says whether the search is over.
    pub fn run(&mut self, expansions: u64) -> bool {
        let (began, end) = (Instant::now(), self.expanded().saturating_add(expansions));
        loop {
            let count = self
                .may_expand()
                .min(SLICE)
                .min(end.saturating_sub(self.expanded()));
            let Some((_, engine)) = self.running.as_mut().filter(|_| count > 0) else {
                break;
            };
            if engine.run(count) {
                self.end_attempt(true);
            }
        }
        self.spent += began.elapsed();
        self.outcome.is_some()
    }

    /// How many nodes have been expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded_before
            + self
                .running
                .as_ref()
                .map_or(0, |(_, engine)| engine.expanded())
    }

    /// The nodes that have been reached and not yet expanded.
    pub fn open(&self) -> impl Iterator<Item = Expansion> + '_ {
        self.running
            .iter()
            .flat_map(|(_, engine)| engine.nodes(true))
    }

    /// Every node that the latest pass of the search has reached, open or closed.
    pub fn reached(&self) -> impl Iterator<Item = Expansion> + '_ {
        self.running
            .iter()
            .flat_map(|(_, engine)| engine.nodes(false))
    }

    /// The raw path so far, to the place reached that is nearest to the goal. It need not reach the goal.
    pub fn partial(&self) -> Route {
        let mut tracks: Vec<_> = self
            .stages
            .iter()
            .map(|stage| stage.places.clone())
            .collect();
        if self.stages.len() < self.itinerary.targets.len() {
            tracks.push(self.nearest_track());
        }
        Route::new(&self.shared.rules, finish::lift_partial(self, &tracks))
    }

    /// Runs the search to its end, then smooths the path.
    pub fn finish(self) -> Result<Plan> {
        let (planner, itinerary) = (self.planner.clone(), self.itinerary.clone());
        // A zone with a floor and a top is passed over. A second search passes under all such zones instead.
        let under = self.shared.passing_under.clone();
        match (self.finish_one_way(), under) {
            (over @ (Ok(_) | Err(Error::NoRoute(_))), Some(under)) => {
                match (
                    over,
                    Self::new(planner, under, itinerary, true).finish_one_way(),
                ) {
                    (Ok(over), Ok(under)) if under.route.cost() < over.route.cost() => Ok(under),
                    (over, Err(Error::NoRoute(_))) | (over @ Ok(_), Ok(_)) => over,
                    (_, under) => under,
                }
            }
            (over, _) => over,
        }
    }

    pub(super) fn finish_one_way(mut self) -> Result<Plan> {
        self.run(u64::MAX);
        self.shared.rules.health()?;
        self.outcome.take().unwrap_or(Ok(()))?;
        self.retire();
        finish::plan(&self)
    }

    pub(super) fn no_route(&self, reason: impl Into<String>) -> Error {
        Error::NoRoute(Box::new(NoRoute {
            reason: reason.into(),
            proved: false,
            partial: self.partial(),
        }))
    }

    /// Where the stage of this index starts.
    pub(super) fn stop(&self, stage: usize) -> Stop {
        stage.checked_sub(1).map_or(self.itinerary.start, |before| {
            self.itinerary.targets[before][self.stages[before].goal]
        })
    }

    /// How many more nodes the running attempt may expand: 0 only when the search is over.
    fn may_expand(&mut self) -> u64 {
        while self.outcome.is_none()
            && let Some((attempt, engine)) = &self.running
        {
            if let Some(why) =
                self.planner
                    .must_stop(&self.shared.rules, self.expanded(), engine.bytes())
            {
                self.outcome = Some(Err(Error::Stopped(why)));
            } else if engine.expanded() >= self.next_probe {
                let budget = engine.expanded() / PROBE_SHARE;
                self.next_probe = engine.expanded().max(FIRST_PROBE / 4).saturating_mul(4);
                if self.is_cut_off(budget) {
                    self.approach();
                }
            } else if engine.expanded() < attempt.patience {
                return (attempt.patience.min(self.next_probe) - engine.expanded())
                    .min(self.planner.max_expansions - self.expanded());
            } else {
                self.end_attempt(false);
            }
        }
        0
    }

    /// Whether the landmarks, or a short search back from each goal, show that no goal can be reached.
    fn is_cut_off(&self, budget: u64) -> bool {
        let (shared, start, goals) = (
            &self.shared,
            self.stop(self.stages.len()).point.xy(),
            self.goals(),
        );
        if goals
            .iter()
            .any(|goal| (goal.at - start).amax() <= f64::from(self.planner.moves.reach()))
        {
            return false;
        }
        let cells = |at: Point2<f64>, leaving: bool| {
            shared
                .edges
                .joins(at, leaving)
                .into_iter()
                .map(|(cell, _)| cell)
        };
        if let Some(landmarks) = shared.landmarks.as_ref().filter(|_| budget == 0) {
            let exits: Vec<_> = goals
                .iter()
                .flat_map(|goal| cells(goal.at, false))
                .collect();
            return landmarks.separate(&cells(start, true).collect::<Vec<_>>(), &exits);
        }
        budget > 0
            && goals.iter().all(|goal| {
                let mut probe = GridQuery::new(
                    shared,
                    shared.edges_from_goal(),
                    goal.at,
                    &[start],
                    Weight(0.0),
                );
                let is_shut_in = probe.search.run(budget) && probe.search.arrival().is_none();
                probe.recycle(shared);
                is_shut_in
            })
    }

    fn approach(&mut self) {
        let start = self.stop(self.stages.len()).point.xy();
        let cells = self
            .goals()
            .iter()
            .map(|goal| (goal.at - start).norm())
            .fold(f64::MAX, f64::min);
        self.nearest = self.nearest_track();
        self.attempts = [Attempt {
            method: Method::Approach,
            stride: 1.0,
            moves: self.planner.moves,
            patience: 2000 + 20 * cells as u64,
        }]
        .into();
        self.next_attempt();
    }

    fn goals(&self) -> Vec<End> {
        let targets =
            &self.itinerary.targets[self.stages.len().min(self.itinerary.targets.len() - 1)];
        targets
            .iter()
            .map(if self.banded {
                Stop::end
            } else {
                Stop::end_at_rest
            })
            .collect()
    }

    fn begin_stage(&mut self) {
        let (rules, start, moves) = (
            &self.shared.rules,
            self.stop(self.stages.len()),
            self.planner.moves,
        );
        let targets = &self.itinerary.targets[self.stages.len()];
        self.nearest = vec![start.point.xy()];
        if start.is_blocked || targets.iter().all(|target| target.is_blocked) {
            let place = if start.is_blocked {
                "start"
            } else if targets[0].has_height {
                "goal"
            } else {
                "via point"
            };
            self.retire();
            self.outcome = Some(Err(self.no_route(format!(
                "the {place} is on an obstacle, or within the margin of one"
            ))));
            return;
        }
        let cells = targets
            .iter()
            .map(|target| (target.point.xy() - start.point.xy()).norm())
            .fold(f64::MAX, f64::min);
        let attempt = |method, stride: f64, moves, patience| Attempt {
            method,
            stride: stride.floor().max(1.0),
            moves,
            patience,
        };
        let thorough = |method, moves| attempt(method, 1.0, moves, u64::MAX);
        let band_cells = (rules.highest_m - rules.lowest_m)
            / rules.terrain.frame().metric(start.point.xy()).cell_m();
        self.attempts = match (rules.own_heights, self.banded, moves) {
            (false, ..)
                if moves.are_to_neighbours()
                    && self.planner.weight == Weight::EXACT
                    && cells > 2.0 =>
            {
                vec![
                    attempt(Method::Grid, 1.0, moves, FLOOD_AFTER),
                    thorough(Method::Flood, moves),
                ]
            }
            (false, ..) => vec![thorough(Method::Grid, moves)],
            (_, false, Moves::Adaptive) => {
                vec![
                    attempt(
                        Method::OpenSky,
                        cells / OPEN_SKY_NODES,
                        Moves::Sixteen,
                        30_000,
                    ),
                    thorough(Method::Grid, moves),
                ]
            }
            (_, true, Moves::Adaptive) => vec![
                attempt(
                    Method::Band,
                    (cells / BAND_NODES).min(band_cells.max(2.0)),
                    Moves::Sixteen,
                    150_000,
                ),
                thorough(Method::GridGate, moves),
                attempt(Method::BandGate, 1.0, moves, 20_000),
                thorough(Method::Band, Moves::ThirtyTwo),
                thorough(Method::Band, moves),
            ],
            (_, false, _) => vec![thorough(Method::OpenSky, moves)],
            (_, true, _) => vec![thorough(Method::Band, moves)],
        }
        .into();
        self.next_attempt();
    }

    fn next_attempt(&mut self) {
        let Some(attempt) = self.attempts.pop_front() else {
            return self.end_stage();
        };
        self.retire();
        let (shared, goals, weight) = (&self.shared, self.goals(), self.planner.weight);
        let stop = self.stop(self.stages.len());
        let start = End {
            at: stop.point.xy(),
            altitudes_m: self
                .stages
                .last()
                .map_or([stop.point.z; 2], |last| last.reach_m),
        };
        let lattice =
            |from: End, to: Vec<End>| Lattice::new(from.at, to, attempt.stride, attempt.moves);
        let places: Vec<_> = goals.iter().map(|goal| goal.at).collect();
        let engine = match attempt.method {
            Method::Grid | Method::GridGate | Method::Approach => {
                let weight = if attempt.method == Method::Grid {
                    weight
                } else {
                    Weight(weight.0.max(3.0))
                };
                Engine::Grid(Box::new(GridQuery::new(
                    shared,
                    &shared.edges,
                    start.at,
                    &places,
                    weight,
                )))
            }
            Method::Flood => Engine::Flood(Box::new(FloodQuery::new(shared, start.at, &places))),
            Method::OpenSky => {
                Engine::open_sky(&shared.rules, stop.point, lattice(start, goals), weight)
            }
            Method::Band => Engine::band(&shared.rules, start, lattice(start, goals), weight),
            Method::BandGate if goals.len() > 1 || goals[0].altitudes_m[0].is_infinite() => {
                return self.next_attempt();
            }
            Method::BandGate => Engine::band(
                &shared.backward_edges.rules,
                goals[0],
                lattice(goals[0], vec![start]),
                Weight(3.0),
            ),
        };
        self.next_probe = if matches!(
            attempt.method,
            Method::Grid | Method::GridGate | Method::Flood
        ) {
            0
        } else {
            u64::MAX
        };
        self.running = Some((attempt, engine));
    }

    /// `is_exhausted` is false if the attempt ran out of patience.
    fn end_attempt(&mut self, is_exhausted: bool) {
        let Some((attempt, engine)) = &self.running else {
            return;
        };
        let found = if attempt.method == Method::BandGate {
            engine.found(&[self.stop(0).end()])
        } else {
            engine.found(&self.goals())
        };
        let is_settled = match (attempt.method, found.filter(|_| is_exhausted)) {
            (Method::Grid, None) if !is_exhausted => false,
            (Method::GridGate | Method::BandGate, Some(_)) => false,
            (Method::BandGate, None) => is_exhausted,
            (method, None) => {
                self.nearest = self.nearest_track();
                matches!(method, Method::Grid | Method::GridGate)
            }
            (_, Some(found)) => {
                // A coarse lattice may have missed a gap or a cheap lane, which the grid would find.
                let is_doubtful = matches!(engine, Engine::OpenSky(search) if search.problem().met_obstacle.get());
                let is_doubtful = attempt.method == Method::OpenSky
                    && (is_doubtful || self.shared.rules.cost_varies());
                let rivals = self.candidate.take().into_iter().chain([found]).collect();
                self.candidate = self.best_flight(rivals);
                !is_doubtful
            }
        };
        if is_settled {
            self.end_stage()
        } else {
            self.next_attempt()
        }
    }

    fn best_flight(&self, mut rivals: Vec<Found>) -> Option<Found> {
        if rivals.len() == 1 {
            return rivals.pop();
        }
        let (start_m, goals) = (self.stop(self.stages.len()).point.z, self.goals());
        let priced = rivals.into_iter().filter_map(|found| {
            let ends_m = [start_m, goals[found.goal].altitudes_m[0]];
            let mut track = Track::new(
                &self.shared.rules,
                std::slice::from_ref(&found.places),
                ends_m,
            )?;
            track.improve();
            Some((track.cost(), found))
        });
        priced
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, found)| found)
    }

    fn end_stage(&mut self) {
        let Some(found) = self.candidate.take() else {
            let reach = self.planner.moves.reach();
            let reason = format!(
                "none was found with moves of up to {reach} cell{}",
                if reach == 1 { "" } else { "s" }
            );
            self.outcome = Some(Err(self.no_route(reason)));
            return;
        };
        self.stages.push(found);
        if self.stages.len() == self.itinerary.targets.len() {
            self.outcome = Some(Ok(()))
        } else {
            self.begin_stage()
        }
    }

    fn nearest_track(&self) -> Vec<Point2<f64>> {
        let goals = self.goals();
        let running = self
            .running
            .as_ref()
            .filter(|(attempt, _)| !matches!(attempt.method, Method::BandGate));
        let tracks = running
            .map(|(_, engine)| engine.nearest(&self.shared.rules, &goals))
            .into_iter()
            .chain([self.nearest.clone()]);
        let away_m = |track: &Vec<Point2<f64>>| {
            let distances = track
                .last()
                .into_iter()
                .flat_map(|&end| goals.iter().map(move |goal| (end, goal.at)));
            distances
                .map(|(end, goal)| self.planner.terrain.frame().run_m(end, goal))
                .fold(f64::MAX, f64::min)
        };
        tracks
            .min_by(|a, b| away_m(a).total_cmp(&away_m(b)))
            .unwrap_or_default()
    }

    fn retire(&mut self) {
        self.expanded_before = self.expanded();
        if let Some((_, Engine::Grid(query))) = self.running.take() {
            query.recycle(&self.shared);
        }
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.retire();
    }
}
