//! The two searches of the grid, each with the legs that join the trip's ends to it.

use std::sync::{Arc, PoisonError};

use nalgebra::Point2;

use super::Shared;
use super::engine::centre;
use crate::grid::{Cell, Edges, Estimate, Flood, GridSearch, track_cost};
use crate::search::Weight;

/// A search of the grid, and the legs that join its ends to it.
pub(super) struct GridQuery {
    pub search: GridSearch,
    pub start: Point2<f64>,
    goals: Vec<Point2<f64>>,
    /// A goal so near that one leg joins it to the start.
    direct: Option<(usize, f32)>,
}

impl GridQuery {
    /// With no goals it searches everywhere.
    pub fn new(
        shared: &Shared,
        edges: &Arc<Edges>,
        start: Point2<f64>,
        goals: &[Point2<f64>],
        weight: Weight,
    ) -> Self {
        let rules = &edges.rules;
        let (entries, exits) = (
            edges.joins(start, true),
            goals
                .iter()
                .map(|&goal| edges.joins(goal, false))
                .collect::<Vec<_>>(),
        );
        let estimate = (weight.0 > 0.0 && !goals.is_empty())
            .then(|| estimate(shared, edges, &entries, goals, &exits));
        let cell_cost = rules
            .model
            .cost(rules.terrain.frame().metric(start).cell_m(), 0.0);
        let typical_cost = cell_cost * rules.least_factor.max(rules.obstacles.mean_factor / 4.0);
        let memory = shared
            .spare_memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop()
            .unwrap_or_default();
        let mut search = GridSearch::new(edges.clone(), estimate, weight, typical_cost, memory);
        entries
            .into_iter()
            .for_each(|(cell, cost)| search.add_start(cell, cost));
        let mut direct: Option<(usize, f32)> = None;
        for (index, &goal) in goals.iter().enumerate() {
            exits[index]
                .iter()
                .for_each(|&(cell, cost)| search.add_exit(cell, index, cost));
            let is_off_grid = [start, goal].iter().all(|end| *end != end.map(f64::round));
            let cost = (is_off_grid && (goal - start).amax() <= edges.moves.reach().into())
                .then(|| track_cost(rules, start, goal));
            direct = direct
                .into_iter()
                .chain(cost.flatten().map(|cost| (index, cost as f32)))
                .min_by(|a, b| a.1.total_cmp(&b.1));
        }
        direct.inspect(|&(_, cost)| search.set_bound(cost));
        Self {
            search,
            start,
            goals: goals.to_vec(),
            direct,
        }
    }

    /// From the start to a cell that has been reached.
    pub fn places_to(&self, cell: Cell) -> Vec<Point2<f64>> {
        from_start(self.start, self.search.path_to(cell))
    }

    pub fn found(&self) -> Option<(Vec<Point2<f64>>, usize)> {
        let arrival = self
            .search
            .arrival()
            .filter(|arrival| self.direct.is_none_or(|(_, cost)| arrival.cost < cost));
        let by_grid = arrival.map(|arrival| (self.places_to(arrival.cell), arrival.goal));
        let (mut places, goal) =
            by_grid.or(self.direct.map(|(goal, _)| (vec![self.start], goal)))?;
        places.push(self.goals[goal]);
        Some((places, goal))
    }

    /// Hands its memory to the next query.
    pub fn recycle(self, shared: &Shared) {
        shared
            .spare_memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(self.search.into_memory());
    }
}

/// The same query, answered a tile at a time. Its ends must be further apart than one move.
pub(super) struct FloodQuery {
    pub flood: Flood,
    start: Point2<f64>,
    goals: Vec<Point2<f64>>,
    /// The cells from which a goal is reached, each with the goal's index and the last cost.
    exits: Vec<(Cell, usize, f32)>,
    /// The expansions that it has been allowed. It enters whole tiles, so it may be ahead of them.
    allowed: u64,
    is_over: bool,
}

impl FloodQuery {
    pub fn new(shared: &Shared, start: Point2<f64>, goals: &[Point2<f64>]) -> Self {
        let edges = &shared.edges;
        let (entries, exits) = (
            edges.joins(start, true),
            goals
                .iter()
                .map(|&goal| edges.joins(goal, false))
                .collect::<Vec<_>>(),
        );
        let estimate = estimate(shared, edges, &entries, goals, &exits);
        let exits = (0..).zip(exits).flat_map(|(goal, exits)| {
            exits
                .into_iter()
                .map(move |(cell, cost)| (cell, goal, cost))
        });
        let flood = Flood::new(shared.edges_from_goal().clone(), entries, Some(estimate));
        Self {
            flood,
            start,
            goals: goals.to_vec(),
            exits: exits.collect(),
            allowed: 0,
            is_over: false,
        }
    }

    /// Allows it `count` more expansions, and says whether the search is over.
    pub fn run(&mut self, count: u64) -> bool {
        self.allowed = self.allowed.saturating_add(count);
        while !self.is_over && self.flood.expanded() <= self.allowed {
            self.is_over = !self
                .flood
                .advance(self.arrival().map_or(f32::INFINITY, |(_, _, cost)| cost));
        }
        self.is_over
    }

    pub fn expanded(&self) -> u64 {
        self.flood.expanded().min(self.allowed)
    }

    pub fn places_to(&self, cell: Cell) -> Vec<Point2<f64>> {
        from_start(self.start, self.flood.path_to(cell))
    }

    pub fn found(&self) -> Option<(Vec<Point2<f64>>, usize)> {
        self.arrival().map(|(cell, goal, _)| {
            (
                [self.places_to(cell), vec![self.goals[goal]]].concat(),
                goal,
            )
        })
    }

    fn arrival(&self) -> Option<(Cell, usize, f32)> {
        let reached = self.exits.iter().filter_map(|&(cell, goal, last_cost)| {
            Some((cell, goal, self.flood.cost_to(cell)? + last_cost))
        });
        reached.min_by(|a, b| a.2.total_cmp(&b.2))
    }
}

fn estimate(
    shared: &Shared,
    edges: &Edges,
    entries: &[(Cell, f32)],
    goals: &[Point2<f64>],
    exits: &[Vec<(Cell, f32)>],
) -> Estimate {
    let estimate = Estimate::new(
        edges,
        goals
            .iter()
            .map(|&goal| edges.rules.on_ground(goal))
            .collect(),
    );
    match (
        shared.landmarks.as_ref().filter(|_| !edges.rules.backwards),
        entries.first(),
    ) {
        (Some(landmarks), Some(&(entry, _))) => {
            estimate.with_landmarks(landmarks, entry, &exits.concat())
        }
        _ => estimate,
    }
}

fn from_start(start: Point2<f64>, cells: Vec<Cell>) -> Vec<Point2<f64>> {
    let mut places: Vec<_> = [start]
        .into_iter()
        .chain(cells.into_iter().map(centre))
        .collect();
    places.dedup();
    places
}
