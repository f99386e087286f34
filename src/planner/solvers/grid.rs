//! The pass on the grid of cells. A vehicle on it turns on the spot and has no altitude to carry,
//! so nothing is lost by searching one stage after another.
//!
//! A search whose goal is shut in would have to cover all the ground that it can reach to learn
//! that. So a long one now and then runs a short *probe* back from its goal.

use nalgebra::{Point2, Vector2};

use super::solver::{Candidate, Findings, Solver, Status, Tracks};
use crate::grid::{AREA, Direction, FloodQuery, GridQuery, GridTrack, Joins, Moves, is_shut_in};
use crate::planner::budget::Budget;
use crate::planner::query::Query;
use crate::search::{Engine, Job, Weight};

/// A stage of more than this many cells is flooded from the first.
const LONG_STAGE_CELLS: f64 = 48.0;
/// On a shorter one, A* gives way to a flood once the search proves not to be a small one.
const FLOOD_AFTER: u64 = 1024;
/// The first probe comes after this many expansions of A*, or of a flood, which are quicker...
const FIRST_PROBE: u64 = 16_384;
const FIRST_PROBE_IN_FLOOD: u64 = 65_536;
/// ...and another each time that they have grown by this factor.
const PROBE_GROWTH: u64 = 4;
/// A probe may take the search's expansions divided by this.
const PROBE_ONE_IN: u64 = 32;
/// To show how near a goal that is cut off can be approached, a greedy search may expand this many
/// nodes...
const APPROACH_EXPANSIONS: u64 = 2000;
/// ...and this many more for each cell between the ends.
const APPROACH_EXPANSIONS_A_CELL: u64 = 20;
/// A path of 16 moves or more is at most this many times as long as the best at any angle.
const GRID_EXCESS: f64 = 1.03;

enum Phase {
    /// The stage's ends are being joined to the graph.
    Joining(Job<'static, Joins>),
    Nodes(Box<GridQuery>),
    Tiles(Box<FloodQuery>),
    /// The goal is known to be cut off.
    Approach(Box<GridQuery>),
}

pub(super) struct GridSolver {
    query: Query,
    /// The stages that are done.
    found: Vec<GridTrack>,
    phase: Phase,
    /// It finds out whether the goal is cut off, and the search waits for it.
    probe: Option<Job<'static, bool>>,
    /// The count of expansions at which this phase next pauses to probe, or to switch to a flood.
    next_stop: u64,
    may_flood: bool,
}

impl GridSolver {
    pub fn new(query: &Query) -> Self {
        Self {
            phase: joining(query, &[]),
            query: query.clone(),
            found: Vec::new(),
            probe: None,
            next_stop: 0,
            may_flood: query.settings.weight == Weight::EXACT,
        }
    }

    fn begin(&mut self, phase: Phase) {
        self.phase = phase;
        self.probe = None;
        self.next_stop = 0;
    }

    fn begin_stage(&mut self, joins: Joins) {
        let (start, goals) = ends_of(&self.query, self.found.len());
        let is_far = |goal: &Point2<f64>| (goal - start).norm() > LONG_STAGE_CELLS;
        if self.may_flood && goals.iter().all(is_far) {
            self.begin_by_tiles(joins);
        } else {
            self.begin_by_nodes(joins);
        }
    }

    fn begin_by_nodes(&mut self, joins: Joins) {
        self.begin(Phase::Nodes(
            self.by_nodes(joins, self.query.settings.weight),
        ));
    }

    fn begin_by_tiles(&mut self, joins: Joins) {
        self.begin(Phase::Tiles(Box::new(FloodQuery::new(
            &self.query.grid,
            joins,
        ))));
    }

    fn by_nodes(&self, joins: Joins, weight: Weight) -> Box<GridQuery> {
        Box::new(GridQuery::joined_by(
            &self.query.grid,
            Direction::Forwards,
            joins,
            weight,
        ))
    }

    fn joins(&self) -> Option<Joins> {
        match &self.phase {
            Phase::Joining(_) => None,
            Phase::Nodes(query) | Phase::Approach(query) => Some(query.joins.clone()),
            Phase::Tiles(query) => Some(query.joins.clone()),
        }
    }

    fn expanded(&self) -> u64 {
        self.engine().map_or(0, Engine::expanded)
    }

    fn will_flood(&self) -> bool {
        self.may_flood
            && matches!(self.phase, Phase::Nodes(_))
            && !is_within_a_move(&self.query, self.found.len())
    }

    /// Switches to a flood if A* has proved slow, and otherwise probes for a goal that is cut off.
    fn take_stock(&mut self, joins: Joins) {
        if self.will_flood() && self.expanded() > 0 {
            return self.begin_by_tiles(joins);
        }
        let expansions = self.expanded() / PROBE_ONE_IN;
        self.probe = Some(Job::new(is_cut_off(
            self.query.clone(),
            self.found.len(),
            joins,
            expansions,
        )));
    }

    fn end_probe(&mut self, is_cut_off: bool) {
        self.probe = None;
        if let Some(joins) = is_cut_off.then(|| self.joins()).flatten() {
            let stage = self.found.len();
            let cells = self.query.targets.part(stage..stage + 1).cells();
            self.phase = Phase::Approach(self.by_nodes(joins, Weight::INFLATED));
            self.next_stop = APPROACH_EXPANSIONS + APPROACH_EXPANSIONS_A_CELL * cells as u64;
        } else if self.will_flood() {
            self.next_stop = FLOOD_AFTER;
        } else {
            let first_probe = match self.phase {
                // A probe that came after the last expansion allowed would never be made.
                Phase::Tiles(_) => (self.query.settings.limits.max_expansions / 2)
                    .clamp(FIRST_PROBE, FIRST_PROBE_IN_FLOOD),
                _ => FIRST_PROBE,
            };
            self.next_stop = self
                .expanded()
                .saturating_mul(PROBE_GROWTH)
                .max(first_probe);
        }
    }

    fn end_stage(&mut self) -> Status {
        let track = match &self.phase {
            Phase::Joining(_) => None,
            Phase::Nodes(query) | Phase::Approach(query) => query.found(),
            Phase::Tiles(query) => query.found(),
        };
        let Some(track) = track else {
            return Status::Exhausted;
        };
        let goal = track.goal;
        self.found.push(track);
        if self.found.len() < self.query.targets.stage_count() {
            self.begin(joining(&self.query, &self.found));
            return Status::Running;
        }
        Status::Found(Box::new(Candidate::loose(self.tracks(), goal)))
    }

    fn tracks(&self) -> Tracks {
        let found = self.found.iter();
        found.map(|track| track.places.clone()).collect()
    }
}

impl Solver for GridSolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        // Tiles have no order of nodes to show.
        if budget.is_watched {
            self.may_flood = false;
            if let Phase::Tiles(query) = &self.phase {
                self.begin_by_nodes(query.joins.clone());
            }
        }
        if let Some(probe) = &mut self.probe {
            if let Some(is_cut_off) = probe.resume() {
                self.end_probe(is_cut_off);
            }
            return Status::Running;
        }
        let engine: &mut dyn Engine = match &mut self.phase {
            Phase::Joining(job) => {
                if let Some(joins) = job.resume() {
                    self.begin_stage(joins);
                }
                return Status::Running;
            }
            Phase::Nodes(query) | Phase::Approach(query) => query.as_mut(),
            Phase::Tiles(query) => query.as_mut(),
        };
        if budget.spend_on(engine, self.next_stop, 1) {
            return self.end_stage();
        }
        if self.expanded() >= self.next_stop {
            match self.joins() {
                Some(joins) if !matches!(self.phase, Phase::Approach(_)) => self.take_stock(joins),
                _ => return Status::Exhausted,
            }
        }
        Status::Running
    }

    fn engine(&self) -> Option<&dyn Engine> {
        match &self.phase {
            Phase::Joining(_) => None,
            Phase::Nodes(query) | Phase::Approach(query) => Some(query.as_ref()),
            Phase::Tiles(query) => Some(query.as_ref()),
        }
    }

    fn nearest(&self) -> Tracks {
        let mut tracks = self.tracks();
        if tracks.len() < self.query.targets.stage_count() {
            tracks.push(match &self.phase {
                Phase::Joining(_) => vec![ends_of(&self.query, tracks.len()).0],
                Phase::Nodes(query) | Phase::Approach(query) => query.nearest(),
                Phase::Tiles(query) => query.nearest(),
            });
        }
        tracks
    }

    fn findings(&self) -> Findings {
        // Off the ground the grid prices each track as level, which is the least that it can cost.
        let legs = self.query.legs();
        let is_bound = legs.raised().is_some()
            && legs.custom.is_none()
            && self.query.grid.moves() == Moves::Adaptive
            && self.query.settings.weight.is_exact();
        let cost: f64 = self.found.iter().map(|track| track.cost).sum();
        Findings {
            least_cost: if is_bound { cost / GRID_EXCESS } else { 0.0 },
            ..Findings::default()
        }
    }
}

fn ends_of(query: &Query, stage: usize) -> (Point2<f64>, Vec<Point2<f64>>) {
    let goals = query.targets.ends_of(stage).iter().map(|goal| goal.at);
    (query.targets.starts_of(stage)[0].at, goals.collect())
}

/// Whether one leg may join a stage's ends, which a flood would not see.
fn is_within_a_move(query: &Query, stage: usize) -> bool {
    let (start, goals) = ends_of(query, stage);
    let reach = f64::from(query.grid.moves().reach());
    goals.iter().any(|goal| (goal - start).amax() <= reach)
}

/// Whether the landmarks, or a probe of this many expansions, show that no goal of a stage can be reached.
async fn is_cut_off(query: Query, stage: usize, joins: Joins, expansions: u64) -> bool {
    let (start, goals) = ends_of(&query, stage);
    match &query.grid.landmarks {
        _ if is_within_a_move(&query, stage) => false,
        _ if expansions > 0 => is_shut_in(&query.grid, &goals, start, expansions).await,
        Some(landmarks) => joins.are_separated(landmarks),
        // A vehicle that strays often has no way into the very place that was asked for.
        None => {
            query.legs().tolerance_m > 0.0
                && is_shut_in(&query.grid, &goals, start, 1 + AREA as u64 / 2).await
        }
    }
}

/// The first phase of the stage that follows those which are `found`.
fn joining(query: &Query, found: &[GridTrack]) -> Phase {
    let (start, goals) = ends_of(query, found.len());
    let (edges, arriving) = (
        query.grid.edges(Direction::Forwards).clone(),
        last_step(found),
    );
    Phase::Joining(Job::new(async move {
        Joins::find(&edges, &[start], &goals)
            .await
            .after(&edges, arriving)
    }))
}

/// The step by which some stages come to their end, unless they never move.
pub(super) fn last_step(stages: &[GridTrack]) -> Option<Vector2<f64>> {
    let mut legs = stages.iter().flat_map(|track| track.places.array_windows());
    legs.rfind(|[from, to]| from != to)
        .map(|[from, to]| to - from)
}
