//! A pass over poses: first its guide, unless an earlier pass has made the same, then its search.

use std::sync::{Arc, OnceLock};

use nalgebra::Point2;

use super::solver::{Candidate, Findings, Solver, Status, Tracks, Turns};
use crate::grid::Direction;
use crate::lattice::{
    Altitudes, Course, Curves, Guide, GuideExtent, GuideSearch, Plane, PoseSearch, PosedPath,
    Setup, Snags, Steering, Tacks,
};
use crate::planner::budget::Budget;
use crate::planner::query::Query;
use crate::planner::strategy::{Motion, PosePass};
use crate::search::{AStar, Crowding, Engine, Located};
use crate::smooth::Bends;

/// A guide that has not covered the trip by now is of no use.
const GUIDE_PATIENCE: u64 = 6_000_000;
/// A roving search has so many expansions free in each region...
const CROWDING_ALLOWANCE: u32 = 6;
/// ...and pays this share of the trip's cost each time that they double. A region is full after
/// three or four doublings, so a basin as deep as most of the trip is left before that.
const CROWDING_SHARE: f64 = 0.2;
/// Checking a move takes about as long as an expansion of the grid, and pricing it at each of its
/// levels takes so many times that.
const LEVELS_WORK: u64 = 4;

/// What the passes of a query hand on to each other.
#[derive(Default)]
pub(in crate::planner) struct Guides {
    /// The latest guide, which the next pass uses again if it wants the same.
    latest: Option<(GuideKey, GuideSlot)>,
    pub snags: Snags,
}

/// A guide's direction and extent, how many snags it knows of, and whether it prices earthwork.
type GuideKey = (Direction, GuideExtent, usize, bool);
/// Empty until a pass has made the guide.
type GuideSlot = Arc<OnceLock<Arc<Guide>>>;

impl Guides {
    pub fn bytes(&self) -> usize {
        let made = self.latest.as_ref().and_then(|(_, slot)| slot.get());
        made.map_or(0, |guide| guide.bytes())
    }

    fn slot(&mut self, key: GuideKey) -> GuideSlot {
        self.latest.take_if(|(held, _)| *held != key);
        let (_, slot) = self
            .latest
            .get_or_insert_with(|| (key, GuideSlot::default()));
        slot.clone()
    }
}

pub(super) struct PoseSolver {
    query: Query,
    pass: PosePass,
    /// The trip as the search runs.
    course: Course,
    plane: Plane,
    patience: u64,
    cutoff: f64,
    guide: GuideSlot,
    guide_search: Option<GuideSearch>,
    search: Option<AStar<PoseSearch>>,
}

impl PoseSolver {
    pub fn new(
        query: &Query,
        pass: PosePass,
        guides: &mut Guides,
        patience: u64,
        cutoff: f64,
    ) -> Self {
        let course = match pass.direction {
            Direction::Forwards => Course::clone(&query.course),
            Direction::Backwards => query.course.reversed(),
        };
        let mut guide = GuideSlot::default();
        let mut guide_search = None;
        if let Some(extent) = pass.guide {
            let snags = if pass.avoids_snags {
                guides.snags.clone()
            } else {
                Snags::default()
            };
            let prices_earth = query.legs().earth.is_some();
            guide = guides.slot((pass.direction, extent, snags.count(), prices_earth));
            if guide.get().is_none() {
                guide_search = Some(GuideSearch::new(
                    &query.grid,
                    pass.direction,
                    &course,
                    extent,
                    &snags,
                ));
            }
        }
        Self {
            query: query.clone(),
            pass,
            plane: Plane::over(query.legs(), &query.course),
            course,
            patience,
            cutoff,
            guide,
            guide_search,
            search: None,
        }
    }

    fn start_search(&self) -> AStar<PoseSearch> {
        let legs = self.query.grid.legs(self.pass.direction);
        let steering: Box<dyn Steering> = match self.pass.motion {
            Motion::Tacks { stride, moves } => {
                let start = self.course.starts_of(0)[0].at;
                Box::new(Tacks::new(self.plane, start, stride, moves))
            }
            Motion::Curves { fineness } => {
                Box::new(Curves::new(legs, self.plane, &self.course, fineness))
            }
        };
        let setup = Setup {
            legs: legs.clone(),
            course: self.course.clone(),
            plane: self.plane,
            steering,
            altitudes: self.pass.altitudes,
            guide: self
                .guide
                .get()
                .filter(|guide| guide.whole_cost().is_some())
                .cloned(),
        };
        let weight = self.pass.weight.at_least(self.query.settings.weight);
        let whole_cost = setup.guide.as_ref().and_then(|guide| guide.whole_cost());
        let crowding = whole_cost
            .filter(|_| self.pass.roves)
            .map(|cost| Crowding::new(CROWDING_ALLOWANCE, CROWDING_SHARE * cost));
        PoseSearch::start(setup, weight, self.cutoff, crowding)
    }

    /// Whether a guide with room between its nodes has found no way. A finer one may.
    fn is_too_coarse(&self) -> bool {
        let has_failed = self
            .guide
            .get()
            .is_some_and(|guide| guide.whole_cost().is_none());
        has_failed && self.pass.guide.is_some_and(|extent| extent.stride > 1.0)
    }

    /// Where a search that followed a guide to no route came nearest.
    fn snag(&self) -> Option<Point2<f64>> {
        let search = self.search.as_ref()?;
        let has_failed = self.guide.get().is_some() && search.solution().is_none();
        let stuck = has_failed.then(|| search.most_advanced()).flatten();
        stuck.map(PoseSearch::place)
    }

    fn candidate(&self, path: PosedPath) -> Candidate {
        let turns = match self.pass.motion {
            Motion::Tacks { .. } => Turns::Tacks,
            Motion::Curves { .. } if self.plane.radius_m == 0.0 => Turns::LongLegs,
            Motion::Curves { fineness } => {
                let goal = self.course.ends_of(self.course.stage_count() - 1)[path.goal];
                let curves = Curves::new(self.query.legs(), self.plane, &self.course, fineness);
                Turns::Arcs {
                    bends: Bends::of_path(self.plane, &path, &goal),
                    piece_m: curves.step_m(),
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
                *bends = bends.take().and_then(Bends::reversed);
            }
        }
        candidate
    }
}

impl Solver for PoseSolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        if let Some(mut guide_search) = self.guide_search.take() {
            if budget.spend_on(&mut guide_search, GUIDE_PATIENCE, 1) {
                self.guide
                    .get_or_init(|| Arc::new(guide_search.into_guide()));
            } else if guide_search.expanded() >= GUIDE_PATIENCE {
                return Status::GaveUp;
            } else {
                self.guide_search = Some(guide_search);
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
        let is_over = budget.spend_on(search, self.patience, work);
        if let Some((states, _)) = search.solution() {
            let path = search.problem().path(&states);
            Status::Found(Box::new(self.candidate(path)))
        } else if is_over {
            Status::Exhausted
        } else if search.expanded() >= self.patience {
            Status::GaveUp
        } else {
            Status::Running
        }
    }

    fn engine(&self) -> Option<&dyn Engine> {
        match &self.guide_search {
            Some(guide_search) => Some(guide_search),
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
        let in_guide = self.guide.get().is_some_and(|guide| guide.met_obstacle());
        let in_search = self
            .search
            .as_ref()
            .is_some_and(|search| search.problem().met_obstacle());
        Findings {
            met_obstacle: in_guide || in_search,
            pivoting_cost: self
                .guide
                .get()
                .and_then(|guide| guide.whole_cost())
                .filter(|_| !self.pass.avoids_snags),
            snag: self.snag(),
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
