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
use crate::search::{Engine, Weight};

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
    /// The count of expansions at which this phase next pauses to probe, or to switch to a flood.
    next_stop: u64,
    may_flood: bool,
}

impl GridSolver {
    pub fn new(query: &Query) -> Self {
        let may_flood = query.settings.weight == Weight::EXACT;
        Self {
            phase: first_phase(query, &[], may_flood),
            query: query.clone(),
            found: Vec::new(),
            next_stop: 0,
            may_flood,
        }
    }

    fn begin(&mut self, phase: Phase) {
        self.phase = phase;
        self.next_stop = 0;
    }

    fn begin_by_nodes(&mut self) {
        let search = stage_search(&self.query, &self.found, self.query.settings.weight);
        self.begin(Phase::Nodes(search));
    }

    fn engine_mut(&mut self) -> &mut dyn Engine {
        match &mut self.phase {
            Phase::Nodes(query) | Phase::Approach(query) => query.as_mut(),
            Phase::Tiles(query) => query.as_mut(),
        }
    }

    /// Probes for a goal that is cut off, and switches to a flood if A* has proved slow.
    fn take_stock(&mut self) {
        let stage = self.found.len();
        let expanded = self.engine_mut().expanded();
        let cells = self.query.targets.part(stage..stage + 1).cells();
        let will_flood = self.may_flood
            && matches!(self.phase, Phase::Nodes(_))
            && !is_within_a_move(&self.query, stage);
        if will_flood && expanded > 0 {
            self.begin(stage_flood(&self.query, &self.found));
        } else if self.is_cut_off(expanded / PROBE_ONE_IN) {
            self.phase = Phase::Approach(stage_search(&self.query, &self.found, Weight::INFLATED));
            self.next_stop = APPROACH_EXPANSIONS + APPROACH_EXPANSIONS_A_CELL * cells as u64;
        } else if will_flood {
            self.next_stop = FLOOD_AFTER;
        } else {
            let first_probe = match self.phase {
                // A probe that came after the last expansion allowed would never be made.
                Phase::Tiles(_) => (self.query.settings.limits.max_expansions / 2)
                    .clamp(FIRST_PROBE, FIRST_PROBE_IN_FLOOD),
                _ => FIRST_PROBE,
            };
            self.next_stop = expanded.saturating_mul(PROBE_GROWTH).max(first_probe);
        }
    }

    /// Whether the landmarks, or a probe of this many expansions, show that no goal can be reached.
    fn is_cut_off(&self, expansions: u64) -> bool {
        let grid = &self.query.grid;
        let (start, goals) = ends_of(&self.query, self.found.len());
        if is_within_a_move(&self.query, self.found.len()) {
            return false;
        }
        if expansions > 0 {
            return is_shut_in(grid, &goals, start, expansions);
        }
        // A vehicle that strays often has no way into the very place that was asked for.
        if grid.landmarks.is_none() && self.query.legs().tolerance_m > 0.0 {
            return is_shut_in(grid, &goals, start, 1 + AREA as u64 / 2);
        }
        grid.landmarks.as_ref().is_some_and(|landmarks| {
            let cells = |at: Point2<f64>, is_leaving: bool| {
                let joins = grid.edges(Direction::Forwards).joins(at, is_leaving);
                joins.into_iter().map(|(cell, _)| cell)
            };
            let entries: Vec<_> = cells(start, true).collect();
            let exits: Vec<_> = goals.iter().flat_map(|&goal| cells(goal, false)).collect();
            landmarks.separate(&entries, &exits)
        })
    }

    fn end_stage(&mut self) -> Status {
        let track = match &self.phase {
            Phase::Nodes(query) | Phase::Approach(query) => query.found(),
            Phase::Tiles(query) => query.found(),
        };
        let Some(track) = track else {
            return Status::Exhausted;
        };
        let goal = track.goal;
        self.found.push(track);
        if self.found.len() < self.query.targets.stage_count() {
            self.begin(first_phase(&self.query, &self.found, self.may_flood));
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
            if matches!(self.phase, Phase::Tiles(_)) {
                self.begin_by_nodes();
            }
        }
        let next_stop = self.next_stop;
        if budget.spend_on(self.engine_mut(), next_stop, 1) {
            return self.end_stage();
        }
        if self.engine_mut().expanded() >= next_stop {
            if matches!(self.phase, Phase::Approach(_)) {
                return Status::Exhausted;
            }
            self.take_stock();
        }
        Status::Running
    }

    fn engine(&self) -> Option<&dyn Engine> {
        Some(match &self.phase {
            Phase::Nodes(query) | Phase::Approach(query) => query.as_ref(),
            Phase::Tiles(query) => query.as_ref(),
        })
    }

    fn nearest(&self) -> Tracks {
        let mut tracks = self.tracks();
        if tracks.len() < self.query.targets.stage_count() {
            tracks.push(match &self.phase {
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

/// For the stage that follows those which are `found`, as are the next three.
fn first_phase(query: &Query, found: &[GridTrack], may_flood: bool) -> Phase {
    let (start, goals) = ends_of(query, found.len());
    let is_far = |goal: &Point2<f64>| (goal - start).norm() > LONG_STAGE_CELLS;
    if may_flood && goals.iter().all(is_far) {
        stage_flood(query, found)
    } else {
        Phase::Nodes(stage_search(query, found, query.settings.weight))
    }
}

fn stage_flood(query: &Query, found: &[GridTrack]) -> Phase {
    Phase::Tiles(Box::new(FloodQuery::new(
        &query.grid,
        stage_joins(query, found),
    )))
}

fn stage_search(query: &Query, found: &[GridTrack], weight: Weight) -> Box<GridQuery> {
    Box::new(GridQuery::joined_by(
        &query.grid,
        Direction::Forwards,
        stage_joins(query, found),
        weight,
    ))
}

fn stage_joins(query: &Query, found: &[GridTrack]) -> Joins {
    let (start, goals) = ends_of(query, found.len());
    let edges = query.grid.edges(Direction::Forwards);
    Joins::new(edges, &[start], &goals).after(edges, last_step(found))
}

/// The step by which some stages come to their end, unless they never move.
pub(super) fn last_step(stages: &[GridTrack]) -> Option<Vector2<f64>> {
    let mut legs = stages.iter().flat_map(|track| track.places.array_windows());
    legs.rfind(|[from, to]| from != to)
        .map(|[from, to]| to - from)
}
