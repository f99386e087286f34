//! The estimate that steers a search over poses: what the rest of the trip would cost a vehicle
//! that could turn on the spot.
//!
//! Each stage has a field of such costs, found by a search back from its end, the last stage first.
//! That search goes on for a while after it has reached the stage's start, so that it also covers
//! the places that a vehicle with a turn radius may have to stray to. On the ground it is a
//! [`PivotField`], and otherwise a [`PitchGuide`].

use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::course::Course;
use super::pitch_guide::{GuidePoint, PitchGuide};
use super::snags::Snags;
use crate::grid::{Direction, Grid, PivotField};
use crate::legs::Legs;
use crate::profile::Carried;
use crate::search::{AStar, Engine, Expansion, Nodes, Weight};

/// A turn that the grid has no room for is priced as this many turn radii.
const PIVOT_PRICE_RADII: f64 = 20.0;
/// A field's coverage is widened by this many turn radii and least legs, for a stage that is short beside those.
const COVERED_TURNS: f64 = 8.0;

/// How fine and how wide a guide is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct GuideExtent {
    /// The cells between the nodes of a [`PitchGuide`].
    pub stride: f64,
    /// It covers the places on routes that cost up to this many times the best.
    pub coverage: f64,
}

/// The costs from places to the end of one stage, and on from there to the goal.
struct StageField {
    search: FieldSearch,
    /// What the later stages cost, if the search does not count that itself.
    later_cost: f64,
    /// The cost from the stage's start, once that has been reached.
    from_start: Option<Carried>,
    /// A route through a place that the field does not cover costs at least this.
    covered_cost: f64,
}

enum FieldSearch {
    Ground(Box<PivotField>),
    Raised(Box<AStar<PitchGuide>>),
}

pub(crate) struct Guide {
    legs: Legs,
    course: Course,
    /// The last stage's first.
    fields: Vec<StageField>,
}

impl Guide {
    /// The cost of the whole trip, unless it has found no way.
    pub fn whole_cost(&self) -> Option<f64> {
        let first_stage = self.fields.get(self.course.stage_count() - 1)?;
        first_stage.from_start.map(|carried| carried.cost)
    }

    /// Whether a finer guide might find a gap that this one has missed.
    pub fn met_obstacle(&self) -> bool {
        self.fields.iter().any(|field| match &field.search {
            FieldSearch::Ground(_) => false,
            FieldSearch::Raised(search) => search.problem().met_obstacle(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.fields.iter().map(|field| field.engine().bytes()).sum()
    }

    /// The cost from a place in a stage to the goal, for a vehicle that has these heights there, and that faces along a step in cells if it is given.
    pub(super) fn estimate(
        &self,
        stage: usize,
        at: Point2<f64>,
        facing: Option<Vector2<f64>>,
        heights: &Carried,
    ) -> f64 {
        let Some(field) = self.fields.get(self.course.stage_count() - 1 - stage) else {
            return 0.0;
        };
        let metric = self.legs.terrain.frame().metric_field().least;
        let cost_per_m = self.legs.least_factor * self.legs.model.least(1.0, 0.0);
        let mut least = f64::INFINITY;
        match &field.search {
            FieldSearch::Ground(pivots) => {
                let corner = at.coords.map(|cells| cells as u32);
                for step in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                    let cell = corner + Vector2::from(step);
                    let Some(cost) = pivots.cost_to(cell, facing.map(|step| -step)) else {
                        continue;
                    };
                    let joining = cost_per_m * metric.length_m(cell.cast() - at.coords);
                    least = least.min(field.later_cost + cost + joining);
                }
            }
            FieldSearch::Raised(search) => {
                let guide = search.problem();
                for node in guide.nodes_around(at) {
                    let Some(label) = search.label_with(&(Some(node), false)) else {
                        continue;
                    };
                    let run_m = metric.length_m(label.state.at - at);
                    let factor = self.legs.least_factor;
                    let joined = guide.bridge(label.state.carried, run_m, factor, heights.within);
                    least = least.min(joined.cost);
                }
            }
        }
        if least.is_finite() {
            return least;
        }
        let starts = self.course.starts_of(stage).iter();
        let from_starts_m = starts.map(|start| metric.length_m(at - start.at));
        field.covered_cost - cost_per_m * from_starts_m.fold(f64::MAX, f64::min)
    }
}

impl StageField {
    fn engine(&self) -> &dyn Engine {
        match &self.search {
            FieldSearch::Ground(pivots) => pivots.as_ref(),
            FieldSearch::Raised(search) => search.as_ref(),
        }
    }

    fn engine_mut(&mut self) -> &mut dyn Engine {
        match &mut self.search {
            FieldSearch::Ground(pivots) => pivots.as_mut(),
            FieldSearch::Raised(search) => search.as_mut(),
        }
    }

    /// When the search has reached the stage's start, notes the cost and lets it go on for a while.
    /// Says false if it has not.
    fn widen(&mut self, coverage: f64, spare_cost: f64) -> bool {
        self.from_start = match &self.search {
            FieldSearch::Ground(pivots) => pivots
                .arrival()
                .map(|cost| Carried::at(0.0).costing(self.later_cost + cost)),
            FieldSearch::Raised(search) => {
                let solution = search.solution();
                solution.and_then(|(points, _)| Some(points.last()?.carried))
            }
        };
        let Some(from_start) = self.from_start else {
            return false;
        };
        let stage_cost = (from_start.cost - self.later_cost) * coverage + spare_cost;
        self.covered_cost = self.later_cost + stage_cost;
        match &mut self.search {
            FieldSearch::Ground(pivots) => pivots.widen(stage_cost),
            FieldSearch::Raised(search) => {
                search.forget_goal();
                search.set_cutoff(self.covered_cost);
            }
        }
        true
    }
}

/// The searches that make a [`Guide`], run one after another.
pub(crate) struct GuideSearch {
    grid: Arc<Grid>,
    /// The way that the fields are searched: against the search that they will guide.
    direction: Direction,
    extent: GuideExtent,
    snags: Snags,
    guide: Guide,
    is_over: bool,
}

impl GuideSearch {
    /// For a search of `course` that runs in this direction.
    pub fn new(
        grid: &Arc<Grid>,
        direction: Direction,
        course: &Course,
        extent: GuideExtent,
        snags: &Snags,
    ) -> Self {
        let mut search = Self {
            grid: grid.clone(),
            direction: direction.reversed(),
            extent,
            snags: snags.clone(),
            guide: Guide {
                legs: grid.legs(direction).clone(),
                course: course.clone(),
                fields: Vec::new(),
            },
            is_over: false,
        };
        search.begin_field(None);
        search
    }

    /// The guide, as far as it has got.
    pub fn into_guide(mut self) -> Guide {
        for field in &mut self.guide.fields {
            if let FieldSearch::Ground(pivots) = &mut field.search {
                pivots.release();
            }
        }
        self.guide
    }

    /// `onward` is what the next stage's field found at the end of this one.
    fn begin_field(&mut self, onward: Option<Carried>) {
        let course = &self.guide.course;
        let stage = course.stage_count() - 1 - self.guide.fields.len();
        let starts = course.starts_of(stage);
        let ends = course.ends_of(stage);
        let search = match self.grid.legs(self.direction) {
            Legs::Ground(legs) => {
                let [starts, ends]: [Vec<_>; 2] =
                    [starts, ends].map(|row| row.iter().map(|target| target.at).collect());
                let edges = self.grid.edges(self.direction).clone();
                let pivot_price =
                    PIVOT_PRICE_RADII * legs.turn_radius_m * legs.typical_cost_per_m();
                let snags = self.snags.clone();
                let factor_at = Box::new(move |at| snags.factor(at));
                let pivots = PivotField::new(edges, &ends, &starts, pivot_price, factor_at);
                FieldSearch::Ground(Box::new(pivots))
            }
            Legs::Raised(legs) => {
                let guide =
                    PitchGuide::new(legs.clone(), self.extent.stride, starts, self.snags.clone());
                let mut search = AStar::approximate(guide, Weight::EXACT);
                for end in ends {
                    let at_goal = || Carried::at(end.altitudes.low_m);
                    let point = GuidePoint {
                        at: end.at,
                        is_start: false,
                        carried: onward.unwrap_or_else(at_goal),
                    };
                    search.add_start(point, point.carried.cost);
                }
                FieldSearch::Raised(Box::new(search))
            }
        };
        self.guide.fields.push(StageField {
            search,
            later_cost: onward.map_or(0.0, |carried| carried.cost),
            from_start: None,
            covered_cost: 0.0,
        });
    }

    /// Goes on to what comes after the search that has just ended.
    fn advance(&mut self) {
        let legs = &self.guide.legs;
        let turning_m = COVERED_TURNS * (legs.turn_radius_m + legs.min_leg_m);
        let spare_cost = turning_m * legs.typical_cost_per_m();
        let is_first_stage = self.guide.fields.len() == self.guide.course.stage_count();
        let coverage = self.extent.coverage;
        let field = self.field_mut();
        match field.from_start {
            None => self.is_over = !field.widen(coverage, spare_cost),
            Some(_) if is_first_stage => self.is_over = true,
            onward => self.begin_field(onward),
        }
    }

    fn field_mut(&mut self) -> &mut StageField {
        let last = self.guide.fields.len() - 1;
        &mut self.guide.fields[last]
    }
}

impl Engine for GuideSearch {
    fn run(&mut self, count: u64) -> bool {
        let mut left = count;
        while !self.is_over && left > 0 {
            let engine = self.field_mut().engine_mut();
            let before = engine.expanded();
            let has_ended = engine.run(left);
            left -= engine.expanded() - before;
            if has_ended {
                self.advance();
            }
        }
        self.is_over
    }

    fn step(&mut self) -> Option<Expansion> {
        while !self.is_over {
            match self.field_mut().engine_mut().step() {
                Some(node) => return Some(node),
                None => self.advance(),
            }
        }
        None
    }

    fn expanded(&self) -> u64 {
        let fields = self.guide.fields.iter();
        fields.map(|field| field.engine().expanded()).sum()
    }

    fn bytes(&self) -> usize {
        self.guide.bytes()
    }

    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_> {
        let latest = self.guide.fields.last().into_iter();
        Box::new(latest.flat_map(move |field| field.engine().nodes(which)))
    }
}
