//! A pass over poses. It builds its cost-to-go, unless an earlier pass has built the same one, and then searches.

use std::sync::{Arc, OnceLock};

use nalgebra::Point2;

use super::solver::{Candidate, Findings, Solver, Status, Tracks, Turns};
use crate::grid::Direction;
use crate::lattice::{
    Altitudes, CostToGo, CostToGoExtent, CostToGoSearch, DubinsPrimitives, LatticePrimitives,
    PenaltyRegions, Plane, PoseSearch, PosedPath, PrimitiveSet, Setup, Targets,
};
use crate::planner::budget::Budget;
use crate::planner::query::Query;
use crate::planner::strategy::{Motion, PosePass};
use crate::search::{AStar, Engine, ExplorationPenalty, Located};
use crate::smooth::ArcTrack;

/// A cost-to-go that has not covered the trip after this many expansions is given up.
const MOST_COST_TO_GO_EXPANSIONS: u64 = 6_000_000;
/// One with penalties may take this many times the expansions of the one before. A penalty that cannot be avoided
/// would otherwise make it cover the whole DEM.
const PENALISED_GROWTH: u64 = 4;
/// An exploring search has this many expansions free in each region...
const EXPLORATION_ALLOWANCE: u32 = 6;
/// ...and pays this fraction of the trip's cost each time that they double. A region is full after three or four
/// doublings, so the search leaves even a deep local minimum before it has filled it.
const EXPLORATION_FRACTION: f64 = 0.2;
/// Checking a move takes about as long as an expansion of the grid, and pricing it at each of its
/// levels takes this many times that.
const LEVELS_WORK: u64 = 4;

/// The heuristic that the passes of a query share, and the places where they got stuck.
#[derive(Default)]
pub(in crate::planner) struct HeuristicCache {
    /// The latest cost-to-go, which the next pass uses again if it wants the same.
    latest: Option<(HeuristicKey, HeuristicSlot)>,
    pub penalties: PenaltyRegions,
}

/// What identifies a cost-to-go: its direction, its extent and its number of penalty regions.
type HeuristicKey = (Direction, CostToGoExtent, usize);
/// Empty until a pass has made the cost-to-go.
type HeuristicSlot = Arc<OnceLock<Arc<CostToGo>>>;

impl HeuristicCache {
    pub fn bytes(&self) -> usize {
        self.latest().map_or(0, |heuristic| heuristic.bytes())
    }

    fn latest(&self) -> Option<&Arc<CostToGo>> {
        self.latest.as_ref().and_then(|(_, slot)| slot.get())
    }

    fn slot(&mut self, key: HeuristicKey) -> HeuristicSlot {
        self.latest.take_if(|(held, _)| *held != key);
        let (_, slot) = self
            .latest
            .get_or_insert_with(|| (key, HeuristicSlot::default()));
        slot.clone()
    }
}

pub(super) struct PoseSolver {
    query: Query,
    pass: PosePass,
    /// The targets in the order that the search meets them, which is reversed for a backward search.
    targets: Targets,
    plane: Plane,
    max_expansions: u64,
    cutoff: f64,
    heuristic: HeuristicSlot,
    heuristic_search: Option<CostToGoSearch>,
    max_heuristic_expansions: u64,
    search: Option<AStar<PoseSearch>>,
}

impl PoseSolver {
    pub fn new(
        query: &Query,
        pass: PosePass,
        heuristics: &mut HeuristicCache,
        max_expansions: u64,
        cutoff: f64,
    ) -> Self {
        let targets = match pass.direction {
            Direction::Forwards => Targets::clone(&query.targets),
            Direction::Backwards => query.targets.reversed(),
        };
        let mut heuristic = HeuristicSlot::default();
        let mut heuristic_search = None;
        let mut max_heuristic_expansions = MOST_COST_TO_GO_EXPANSIONS;
        if let Some(earlier) = heuristics.latest().filter(|_| pass.uses_penalties) {
            max_heuristic_expansions =
                max_heuristic_expansions.min(PENALISED_GROWTH * earlier.expanded());
        }
        if let Some(extent) = pass.heuristic {
            let penalties = if pass.uses_penalties {
                heuristics.penalties.clone()
            } else {
                PenaltyRegions::default()
            };
            heuristic = heuristics.slot((pass.direction, extent, penalties.count()));
            if heuristic.get().is_none() {
                heuristic_search = Some(CostToGoSearch::new(
                    &query.grid,
                    pass.direction,
                    &targets,
                    extent,
                    &penalties,
                ));
            }
        }
        Self {
            query: query.clone(),
            pass,
            plane: Plane::over(query.legs(), &query.targets),
            targets,
            max_expansions,
            cutoff,
            heuristic,
            heuristic_search,
            max_heuristic_expansions,
            search: None,
        }
    }

    fn start_search(&self) -> AStar<PoseSearch> {
        let legs = self.query.grid.legs(self.pass.direction);
        let primitive_set: Box<dyn PrimitiveSet> = match self.pass.motion {
            Motion::Lattice { stride, moves } => {
                let start = self.targets.starts_of(0)[0].at;
                Box::new(LatticePrimitives::new(self.plane, start, stride, moves))
            }
            Motion::Dubins { fineness } => Box::new(DubinsPrimitives::new(
                legs,
                self.plane,
                &self.targets,
                fineness,
            )),
        };
        let setup = Setup {
            legs: legs.clone(),
            targets: self.targets.clone(),
            plane: self.plane,
            primitive_set,
            altitudes: self.pass.altitudes,
            heuristic: self
                .heuristic
                .get()
                .filter(|heuristic| heuristic.whole_cost().is_some())
                .cloned(),
        };
        let weight = self.pass.weight.at_least(self.query.settings.weight);
        let whole_cost = setup
            .heuristic
            .as_ref()
            .and_then(|heuristic| heuristic.whole_cost());
        let exploration = whole_cost.filter(|_| self.pass.explores).map(|cost| {
            ExplorationPenalty::new(EXPLORATION_ALLOWANCE, EXPLORATION_FRACTION * cost)
        });
        PoseSearch::start(setup, weight, self.cutoff, exploration)
    }

    /// Whether a coarse cost-to-go found no path. A finer one may.
    fn is_too_coarse(&self) -> bool {
        let has_failed = self
            .heuristic
            .get()
            .is_some_and(|heuristic| heuristic.whole_cost().is_none());
        has_failed
            && self
                .pass
                .heuristic
                .is_some_and(|extent| extent.stride > 1.0)
    }

    /// Where an informed search that found no route came nearest to the goal.
    fn stuck_at(&self) -> Option<Point2<f64>> {
        let search = self.search.as_ref()?;
        let has_failed = self.heuristic.get().is_some() && search.solution().is_none();
        let stuck = has_failed.then(|| search.most_advanced()).flatten();
        stuck.map(PoseSearch::place)
    }

    fn candidate(&self, path: PosedPath) -> Candidate {
        let turns = match self.pass.motion {
            Motion::Lattice { .. } => Turns::Lattice,
            Motion::Dubins { .. } if self.plane.radius_m == 0.0 => Turns::LongLegs,
            Motion::Dubins { fineness } => {
                let goal = self.targets.ends_of(self.targets.stage_count() - 1)[path.goal];
                let primitives =
                    DubinsPrimitives::new(self.query.legs(), self.plane, &self.targets, fineness);
                Turns::Arcs {
                    bends: ArcTrack::of_path(self.plane, &path, &goal),
                    piece_m: primitives.step_m(),
                }
            }
        };
        let mut candidate = Candidate {
            tracks: path.tracks,
            goal: path.goal,
            points: path.points,
            turns,
        };
        if self.pass.direction == Direction::Backwards {
            candidate.goal = path.start;
            reverse_stages(&mut candidate.tracks);
            if let Some(points) = &mut candidate.points {
                reverse_stages(points);
            }
            if let Turns::Arcs { bends, .. } = &mut candidate.turns {
                *bends = bends.take().and_then(ArcTrack::reversed);
            }
        }
        candidate
    }
}

impl Solver for PoseSolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        if let Some(mut heuristic_search) = self.heuristic_search.take() {
            if budget.spend_on(&mut heuristic_search, self.max_heuristic_expansions, 1) {
                self.heuristic
                    .get_or_init(|| Arc::new(heuristic_search.into_cost_to_go()));
            } else if heuristic_search.expanded() >= self.max_heuristic_expansions {
                return Status::GaveUp;
            } else {
                self.heuristic_search = Some(heuristic_search);
            }
            return Status::Running;
        }
        let Some(search) = &mut self.search else {
            if self.is_too_coarse() {
                return Status::Exhausted;
            }
            self.search = Some(self.start_search());
            return Status::Running;
        };
        let mut work = search.problem().move_count();
        if self.pass.altitudes == Altitudes::Levels {
            work *= LEVELS_WORK;
        }
        let is_over = budget.spend_on(search, self.max_expansions, work);
        if let Some((states, _)) = search.solution() {
            let path = search.problem().path(&states);
            Status::Found(Box::new(self.candidate(path)))
        } else if is_over {
            Status::Exhausted
        } else if search.expanded() >= self.max_expansions {
            Status::GaveUp
        } else {
            Status::Running
        }
    }

    fn engine(&self) -> Option<&dyn Engine> {
        match &self.heuristic_search {
            Some(heuristic_search) => Some(heuristic_search),
            None => Some(self.search.as_ref()?),
        }
    }

    fn nearest(&self) -> Tracks {
        let is_forwards = self.pass.direction == Direction::Forwards;
        let Some(search) = self.search.as_ref().filter(|_| is_forwards) else {
            return Tracks::new();
        };
        let problem = search.problem();
        let states = search.path_to_nearest(|state| problem.distance_left_m(state));
        problem.path(&states).tracks
    }

    fn findings(&self) -> Findings {
        let in_heuristic = self
            .heuristic
            .get()
            .is_some_and(|heuristic| heuristic.met_obstacle());
        let in_search = self
            .search
            .as_ref()
            .is_some_and(|search| search.problem().met_obstacle());
        Findings {
            met_obstacle: in_heuristic || in_search,
            pivoting_cost: self
                .heuristic
                .get()
                .and_then(|heuristic| heuristic.whole_cost())
                .filter(|_| !self.pass.uses_penalties),
            stuck_at: self.stuck_at(),
            ..Findings::default()
        }
    }
}

fn reverse_stages<Point>(stages: &mut [Vec<Point>]) {
    stages.reverse();
    for stage in stages {
        stage.reverse();
    }
}
