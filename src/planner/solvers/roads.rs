//! The pass that follows roads. Like the grid's own pass it turns on the spot, and searches one stage after another.

use nalgebra::Point2;

use super::grid::last_step;
use super::solver::{Candidate, Findings, Solver, Status, Tracks, Turns};
use crate::grid::{Direction, GridTrack, Joins, LastLegs, Leaning, RoadFlood, Spot};
use crate::planner::budget::Budget;
use crate::planner::query::Query;
use crate::search::{Engine, Expansion, Nodes};

/// Leaving a road is charged as this fraction of a cell, so that a route does not hop on and off for nothing.
const LEAVING_CELLS: f64 = 0.5;

/// The search of one stage of a trip.
struct Stage {
    search: RoadFlood,
    goals: Vec<(Point2<f64>, LastLegs)>,
    /// The expansions that it has been allowed. It enters whole tiles, so it may be ahead of them.
    allowed: u64,
    is_over: bool,
}

impl Stage {
    /// The stage that follows those which are `found`. The cost of going off the road is multiplied by `reluctance`.
    fn after(query: &Query, found: &[GridTrack], reluctance: f64) -> Self {
        let legs = query.legs();
        let start = query.targets.starts_of(found.len())[0].at;
        let goals = Vec::from_iter(
            query
                .targets
                .ends_of(found.len())
                .iter()
                .map(|goal| goal.at),
        );
        let cell_m = legs.terrain.frame().metric(start).cell_m();
        let leaning = Leaning {
            road_factor: 1.0 / reluctance,
            leaving_cost: (LEAVING_CELLS * cell_m * legs.typical_cost_per_m() / reluctance) as f32,
        };
        let mut search =
            RoadFlood::new(&query.grid, Direction::Forwards, &[start], &goals, leaning);
        let edges = query.grid.edges(Direction::Forwards);
        search.start(
            0,
            Joins::new(edges, &[start], &[])
                .after(edges, last_step(found))
                .entries,
        );
        let last_legs = |goal| {
            LastLegs::direct(&search, goal).and(&LastLegs::to(
                &query.grid,
                Direction::Forwards,
                goal,
                leaning,
            ))
        };
        Self {
            goals: goals
                .into_iter()
                .map(|goal| (goal, last_legs(goal)))
                .collect(),
            search,
            allowed: 0,
            is_over: false,
        }
    }

    /// The index of the goal that costs least so far, the spot before it, and the cost.
    fn arrival(&self) -> Option<(usize, Spot, f32)> {
        let goals = self.goals.iter().enumerate();
        let arrivals = goals.filter_map(|(goal, (_, legs))| {
            legs.cheapest(&self.search)
                .map(|(spot, cost)| (goal, spot, cost))
        });
        arrivals.min_by(|a, b| a.2.total_cmp(&b.2))
    }

    fn found(&self) -> Option<GridTrack> {
        let (goal, spot, cost) = self.arrival()?;
        let (_, mut places) = self.search.path_to(spot)?;
        places.push(self.goals[goal].0);
        Some(GridTrack {
            places,
            goal,
            cost: cost.into(),
        })
    }

    /// The spot reached that is nearest to a goal.
    fn nearest(&self) -> Spot {
        let search = &self.search;
        let away = |spot: Spot| {
            self.goals
                .iter()
                .map(|(goal, _)| (goal - search.place(spot)).norm_squared())
                .fold(f64::MAX, f64::min)
        };
        let on_roads = search.reached_roads().map(|(node, ..)| Spot::Road(node));
        let spots = search.flood.reached().map(Spot::Node).chain(on_roads);
        let nearer = |best: (Spot, f64), spot| {
            Some((spot, away(spot)))
                .filter(|it| it.1 < best.1)
                .unwrap_or(best)
        };
        spots
            .fold((Spot::Origin(0), away(Spot::Origin(0))), nearer)
            .0
    }
}

impl Engine for Stage {
    fn run(&mut self, count: u64) -> bool {
        // Within a slice of time it takes one step a call, so it may still owe what it was allowed before.
        let is_in_a_slice = crate::threads::is_in_a_slice();
        if !is_in_a_slice || self.search.expanded() > self.allowed {
            self.allowed = self.allowed.saturating_add(count);
        }
        while !self.is_over && self.search.expanded() <= self.allowed {
            let bound = self.arrival().map_or(f32::INFINITY, |(.., cost)| cost);
            self.is_over = !self.search.advance(bound);
            if is_in_a_slice {
                break;
            }
        }
        self.is_over
    }

    /// Tiles have no order of nodes to show, so it does a slice of work and shows where that began.
    fn step(&mut self) -> Option<Expansion> {
        let open = self.search.nodes(Nodes::Open).next();
        let start = Expansion {
            at: self.search.place(Spot::Origin(0)).into(),
            parent: None,
            g: 0.0,
            h: 0.0,
        };
        let bound = self.arrival().map_or(f32::INFINITY, |(.., cost)| cost);
        self.allowed += 1;
        self.is_over = self.is_over || !self.search.advance(bound);
        (!self.is_over).then(|| open.unwrap_or(start))
    }

    fn expanded(&self) -> u64 {
        self.search.expanded().min(self.allowed)
    }

    fn bytes(&self) -> usize {
        self.search.bytes()
    }

    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_> {
        Box::new(self.search.nodes(which))
    }
}

pub(super) struct RoadSolver {
    query: Query,
    reluctance: f64,
    /// The stages that are done.
    found: Vec<GridTrack>,
    stage: Stage,
}

impl RoadSolver {
    pub fn new(query: Query, reluctance: f64) -> Self {
        Self {
            stage: Stage::after(&query, &[], reluctance),
            found: Vec::new(),
            query,
            reluctance,
        }
    }

    fn tracks(&self) -> Tracks {
        self.found
            .iter()
            .map(|track| track.places.clone())
            .collect()
    }
}

impl Solver for RoadSolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        if !budget.spend_on(&mut self.stage, u64::MAX, 1) {
            return Status::Running;
        }
        let Some(track) = self.stage.found() else {
            return Status::Exhausted;
        };
        let goal = track.goal;
        self.found.push(track);
        if self.found.len() < self.query.targets.stage_count() {
            self.stage = Stage::after(&self.query, &self.found, self.reluctance);
            return Status::Running;
        }
        Status::Found(Box::new(Candidate {
            turns: Turns::OnRoads,
            ..Candidate::loose(self.tracks(), goal)
        }))
    }

    fn engine(&self) -> Option<&dyn Engine> {
        Some(&self.stage)
    }

    fn nearest(&self) -> Tracks {
        let mut tracks = self.tracks();
        if tracks.len() < self.query.targets.stage_count() {
            tracks.extend(
                self.stage
                    .search
                    .path_to(self.stage.nearest())
                    .map(|(_, places)| places),
            );
        }
        tracks
    }

    fn findings(&self) -> Findings {
        Findings::default()
    }
}
