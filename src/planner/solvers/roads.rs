//! The pass that follows roads: A* over the grid of cells and the network of roads together.
//!
//! A node of a road is joined to the cells around it by checked legs, so a route joins or leaves a road anywhere.
//! Like the grid's own pass it turns on the spot, and searches one stage after another.

use std::cell::RefCell;

use nalgebra::Point2;

use super::solver::{Candidate, Findings, Solver, Status, Tracks, Turns};
use crate::grid::{Cell, Direction, HeldTiles};
use crate::layers::{Network, ON_ROAD_M};
use crate::planner::budget::Budget;
use crate::planner::query::Query;
use crate::search::{AStar, Engine, Located, Problem, Successors};

/// A node of a road is joined to the cells within this many columns and rows.
const JOIN_CELLS: f64 = 2.0;
/// Leaving a road is charged as this fraction of a cell, so that a route does not hop on and off for nothing.
const LEAVING_CELLS: f64 = 0.5;
/// An expansion here takes about as long as this many of the grid's own search.
const WORK: u64 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Spot {
    Start,
    Cell(Cell),
    Road(u32),
    Goal(usize),
}

#[derive(Clone, Copy)]
struct State {
    spot: Spot,
    at: Point2<f64>,
}

/// One stage of a trip.
struct Stage {
    query: Query,
    /// What the cost of going off the road is multiplied by.
    reluctance: f64,
    goals: Vec<Point2<f64>>,
    least_cost_per_m: f64,
    leaving_cost: f64,
    /// How near an end must be to a node of a road for one leg to be tried between them.
    end_reach_cells: f64,
    tiles: RefCell<HeldTiles>,
}

impl Stage {
    fn search(query: &Query, stage: usize, reluctance: f64) -> AStar<Self> {
        let legs = query.legs();
        let start = query.targets.starts_of(stage)[0].at;
        let metric = legs.terrain.frame().metric(start);
        let problem = Self {
            query: query.clone(),
            reluctance,
            goals: query
                .targets
                .ends_of(stage)
                .iter()
                .map(|goal| goal.at)
                .collect(),
            least_cost_per_m: legs.least_cost_per_m_with_roads(),
            leaving_cost: LEAVING_CELLS * metric.cell_m() * legs.typical_cost_per_m(),
            end_reach_cells: JOIN_CELLS + metric.span(ON_ROAD_M).max(),
            tiles: RefCell::default(),
        };
        let mut search = AStar::approximate(problem, query.settings.weight);
        search.add_start(
            State {
                spot: Spot::Start,
                at: start,
            },
            0.0,
        );
        search
    }

    fn network(&self) -> Option<&Network> {
        Some(self.query.legs().on_road.as_ref()?.set.network())
    }

    /// The cost of one leg, on a road or off.
    fn leg_cost(&self, from: Point2<f64>, to: Point2<f64>) -> Option<f64> {
        let legs = self.query.legs();
        let surface_parts = legs.surface_parts(legs.on_ground(from), legs.on_ground(to));
        let weighted = surface_parts.iter().map(|part| {
            let weight = if part.is_on_road() {
                1.0
            } else {
                self.reluctance
            };
            Some(legs.part_cost(part)? * weight)
        });
        weighted.sum()
    }

    /// The cells that are within this many columns and rows of a place.
    fn cells_near(&self, at: Point2<f64>, reach_cells: f64) -> impl Iterator<Item = State> {
        let last = self.query.legs().terrain.frame().last();
        let span = move |axis: usize| {
            (at[axis] - reach_cells).ceil() as u32..=(at[axis] + reach_cells).min(last[axis]) as u32
        };
        span(1).flat_map(move |row| span(0).map(move |column| on_cell(Cell::new(column, row))))
    }
}

fn on_cell(cell: Cell) -> State {
    State {
        spot: Spot::Cell(cell),
        at: cell.cast().into(),
    }
}

impl Problem for Stage {
    type State = State;
    type Key = Spot;

    fn key(&self, state: &State) -> Spot {
        state.spot
    }

    fn estimate(&self, state: &State) -> f64 {
        let shortest = self.query.legs().terrain.frame().metric_field().least;
        let distances_m = self
            .goals
            .iter()
            .map(|goal| shortest.length_m(goal - state.at));
        self.least_cost_per_m * distances_m.fold(f64::INFINITY, f64::min)
    }

    fn is_goal(&self, state: &State) -> bool {
        matches!(state.spot, Spot::Goal(_))
    }

    fn expand(&self, &State { spot, at }: &State, cost: f64, next: &mut Successors<'_, Self>) {
        let Some(network) = self.network() else {
            return;
        };
        let edges = self.query.grid.edges(Direction::Forwards);
        let move_reach_cells = f64::from(edges.moves.reach());
        let on_road = |node| State {
            spot: Spot::Road(node),
            at: network.place(node),
        };
        if let Spot::Cell(cell) = spot {
            self.tiles
                .borrow_mut()
                .leaving(edges, cell, |to, edge_cost| {
                    next.offer(on_cell(to), cost + edge_cost * self.reluctance);
                });
        }
        let mut try_leg = |to: State, charge: f64| {
            // The leg is not checked if even a free one would be no use.
            if !next.is_beaten(&to, cost + charge)
                && let Some(leg_cost) = self.leg_cost(at, to.at)
            {
                next.offer(to, cost + charge + leg_cost);
            }
        };
        match spot {
            Spot::Start => {
                network
                    .near(at, self.end_reach_cells)
                    .for_each(|node| try_leg(on_road(node), 0.0));
                self.cells_near(at, move_reach_cells)
                    .for_each(|cell| try_leg(cell, 0.0));
            }
            Spot::Cell(_) => network
                .near(at, JOIN_CELLS)
                .for_each(|node| try_leg(on_road(node), 0.0)),
            Spot::Road(node) => {
                network
                    .neighbours(node)
                    .for_each(|other| try_leg(on_road(other), 0.0));
                self.cells_near(at, JOIN_CELLS)
                    .for_each(|cell| try_leg(cell, self.leaving_cost));
            }
            Spot::Goal(_) => return,
        }
        for (index, &goal) in self.goals.iter().enumerate() {
            if (goal - at).amax() <= move_reach_cells.max(self.end_reach_cells) {
                try_leg(
                    State {
                        spot: Spot::Goal(index),
                        at: goal,
                    },
                    0.0,
                );
            }
        }
    }
}

impl Located for Stage {
    fn place(state: &State) -> Point2<f64> {
        state.at
    }
}

pub(super) struct RoadSolver {
    /// The stages that are done.
    found: Tracks,
    search: AStar<Stage>,
}

impl RoadSolver {
    pub fn new(query: &Query, reluctance: f64) -> Self {
        Self {
            found: Tracks::new(),
            search: Stage::search(query, 0, reluctance),
        }
    }
}

impl Solver for RoadSolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        if !budget.spend_on(&mut self.search, u64::MAX, WORK) {
            return Status::Running;
        }
        let Some((states, _)) = self.search.solution() else {
            return Status::Exhausted;
        };
        let goal = match states.last() {
            Some(State {
                spot: Spot::Goal(index),
                ..
            }) => *index,
            _ => 0,
        };
        self.found
            .push(states.iter().map(|state| state.at).collect());
        let Stage {
            query, reluctance, ..
        } = self.search.problem();
        if self.found.len() < query.targets.stage_count() {
            self.search = Stage::search(query, self.found.len(), *reluctance);
            return Status::Running;
        }
        let candidate = Candidate::loose(self.found.clone(), goal);
        Status::Found(Box::new(Candidate {
            turns: Turns::OnRoads,
            ..candidate
        }))
    }

    fn engine(&self) -> Option<&dyn Engine> {
        Some(&self.search)
    }

    fn nearest(&self) -> Tracks {
        let stage = self.search.problem();
        let mut tracks = self.found.clone();
        if tracks.len() < stage.query.targets.stage_count() {
            let away = |state: &State| {
                stage
                    .goals
                    .iter()
                    .map(|goal| (goal - state.at).norm())
                    .fold(f64::MAX, f64::min)
            };
            tracks.push(
                self.search
                    .path_to_nearest(away)
                    .iter()
                    .map(|state| state.at)
                    .collect(),
            );
        }
        tracks
    }

    fn findings(&self) -> Findings {
        Findings::default()
    }
}
