//! The pass under open sky. A string is fixed at each place that has an altitude, so nothing is
//! lost by searching from one such place to the next. Other via points are inside the search.

use std::ops::Range;

use super::solver::{Candidate, Findings, Solver, Status, Tracks};
use crate::grid::Moves;
use crate::lattice::{LatticePrimitives, OpenSky, Plane};
use crate::planner::budget::Budget;
use crate::planner::query::Query;
use crate::search::{AStar, Engine};

/// An expansion walks 16 long legs, which takes about as long as this many of the grid's.
const WORK: u64 = 15;

pub(super) struct SkySolver {
    query: Query,
    stride: f64,
    moves: Moves,
    /// The expansions that the pass has left.
    max_expansions: u64,
    cutoff: f64,
    /// The stages of each section that has not been begun, the last first.
    sections_left: Vec<Range<usize>>,
    /// The stages that are done.
    tracks: Tracks,
    search: Option<AStar<OpenSky>>,
    met_obstacle: bool,
}

impl SkySolver {
    pub fn new(query: &Query, stride: f64, moves: Moves, max_expansions: u64, cutoff: f64) -> Self {
        let mut solver = Self {
            query: query.clone(),
            stride,
            moves,
            max_expansions,
            cutoff,
            sections_left: query.targets.sections().into_iter().rev().collect(),
            tracks: Vec::new(),
            search: None,
            met_obstacle: false,
        };
        solver.begin_section();
        solver
    }

    /// Starts the search of the next section. Returns false if there is none left.
    fn begin_section(&mut self) -> bool {
        let (Some(stages), Some(legs)) = (self.sections_left.pop(), self.query.legs().raised())
        else {
            return false;
        };
        let targets = self.query.targets.part(stages);
        let start = targets.starts_of(0)[0].at;
        let primitives =
            LatticePrimitives::new(Plane::over(legs, &targets), start, self.stride, self.moves);
        let weight = self.query.settings.weight;
        self.search = Some(OpenSky::start(
            legs,
            targets,
            primitives,
            weight,
            self.cutoff,
        ));
        true
    }
}

impl Solver for SkySolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        let Some(search) = &mut self.search else {
            return Status::Exhausted;
        };
        let is_over = budget.spend_on(search, self.max_expansions, WORK);
        self.met_obstacle |= search.problem().met_obstacle();
        let Some((flights, cost)) = search.solution() else {
            return if is_over {
                Status::Exhausted
            } else if search.expanded() >= self.max_expansions {
                Status::GaveUp
            } else {
                Status::Running
            };
        };
        let goal = flights.last().map_or(0, |flight| flight.target);
        self.tracks.extend(OpenSky::tracks(&flights));
        self.max_expansions -= search.expanded();
        self.cutoff -= cost;
        if self.begin_section() {
            return Status::Running;
        }
        Status::Found(Box::new(Candidate::loose(self.tracks.clone(), goal)))
    }

    fn engine(&self) -> Option<&dyn Engine> {
        Some(self.search.as_ref()?)
    }

    fn nearest(&self) -> Tracks {
        let mut tracks = self.tracks.clone();
        if let Some(search) = self
            .search
            .as_ref()
            .filter(|search| search.solution().is_none())
        {
            let flights = search.path_to_nearest(|flight| search.problem().distance_left_m(flight));
            tracks.extend(OpenSky::tracks(&flights));
        }
        tracks
    }

    fn findings(&self) -> Findings {
        Findings {
            met_obstacle: self.met_obstacle,
            ..Findings::default()
        }
    }
}
