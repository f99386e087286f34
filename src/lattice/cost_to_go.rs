//! The heuristic of the pose search: the cost-to-go of a relaxed vehicle that can turn on the spot. Hybrid A* calls
//! this the holonomic-with-obstacles heuristic.
//!
//! Each stage has a field of costs-to-go, found by a backward search from the stage's end. The last stage is searched
//! first. Each search goes on for a while after it reaches the stage's start, so that it also covers the detours that a
//! turn radius may force. A vehicle on the ground uses a [`PivotField`], and any other a [`PitchHeuristic`].
//!
//! The heuristic is not admissible, since it adds penalties for turns and zigzags. It trades the optimum for speed.

use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::penalty_regions::PenaltyRegions;
use super::pitch_heuristic::{PitchHeuristic, PitchNode};
use super::targets::Targets;
use crate::grid::{Direction, Grid, PivotField};
use crate::legs::{LegValidator, Rate};
use crate::profile::AltitudeState;
use crate::search::{AStar, Engine, Expansion, Nodes, Weight};

/// The penalty for a turn that the grid has no room for, in turn radii.
const PIVOT_PRICE_RADII: f64 = 20.0;
/// A field's coverage is widened by this many turn radii and least legs, so that even a very short stage has room to
/// turn.
const COVERED_TURNS: f64 = 8.0;

/// The resolution and the coverage of a cost-to-go field.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct CostToGoExtent {
    /// The cells between the nodes of a [`PitchHeuristic`].
    pub stride: f64,
    /// It covers the places on routes that cost up to this many times the best.
    pub coverage: f64,
}

/// The cost-to-go from the places of one stage, through the stage's end, to the goal.
struct StageField {
    search: FieldSearch,
    /// What the later stages cost, if the search does not count that itself.
    later_cost: f64,
    /// The cost from the stage's start, once that has been reached.
    from_start: Option<AltitudeState>,
    /// A route through a place that the field does not cover costs at least this.
    covered_cost: f64,
}

enum FieldSearch {
    Ground(Box<PivotField>),
    Raised(Box<AStar<PitchHeuristic>>),
}

pub(crate) struct CostToGo {
    legs: LegValidator,
    targets: Targets,
    /// One field for each stage, in reverse order.
    fields: Vec<StageField>,
}

impl CostToGo {
    /// The cost-to-go from the trip's start. `None` if the backward search did not reach it.
    pub fn whole_cost(&self) -> Option<f64> {
        let first_stage = self.fields.get(self.targets.stage_count() - 1)?;
        first_stage.from_start.map(|heights| heights.cost)
    }

    /// Whether any edge was blocked, so that a finer field might find a gap that this one missed.
    pub fn met_obstacle(&self) -> bool {
        self.fields.iter().any(|field| match &field.search {
            FieldSearch::Ground(_) => false,
            FieldSearch::Raised(search) => search.problem().met_obstacle(),
        })
    }

    /// The expansions that it took to build.
    pub fn expanded(&self) -> u64 {
        self.fields
            .iter()
            .map(|field| field.engine().expanded())
            .sum()
    }

    pub fn bytes(&self) -> usize {
        self.fields.iter().map(|field| field.engine().bytes()).sum()
    }

    /// The cost-to-go from a place in a stage. `heights` holds the vehicle's reachable altitudes there, and `facing`
    /// its direction as a vector in cells.
    pub fn estimate(
        &self,
        stage: usize,
        at: Point2<f64>,
        facing: Option<Vector2<f64>>,
        heights: &AltitudeState,
    ) -> f64 {
        let Some(field) = self.fields.get(self.targets.stage_count() - 1 - stage) else {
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
                let heuristic = search.problem();
                for node in heuristic.nodes_around(at) {
                    let Some(label) = search.label_with(&(Some(node), false)) else {
                        continue;
                    };
                    let run_m = metric.length_m(label.state.at - at);
                    let rate = Rate {
                        factor: self.legs.least_factor,
                        slowness: self.legs.slowness(label.state.at - at),
                    };
                    let joined =
                        heuristic.bridge(label.state.heights, run_m, rate, heights.reachable);
                    least = least.min(joined.cost);
                }
            }
        }
        if least.is_finite() {
            return least;
        }
        let starts = self.targets.starts_of(stage).iter();
        let from_starts_m =
            starts.map(|start| metric.length_m(at - start.at) * self.legs.slowness(at - start.at));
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

    /// Records the cost from the stage's start and raises the search's bound, so that it covers more ground. Returns
    /// false if the search did not reach the start.
    fn widen(&mut self, coverage: f64, spare_cost: f64) -> bool {
        self.from_start = match &self.search {
            FieldSearch::Ground(pivots) => pivots
                .arrival()
                .map(|cost| AltitudeState::at(0.0).with_cost(self.later_cost + cost)),
            FieldSearch::Raised(search) => {
                let solution = search.solution();
                solution.and_then(|(points, _)| Some(points.last()?.heights))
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

/// The backward searches that build a [`CostToGo`], one stage after another.
pub(crate) struct CostToGoSearch {
    grid: Arc<Grid>,
    /// The direction in which the fields are searched, which is opposite to that of the pose search.
    direction: Direction,
    extent: CostToGoExtent,
    penalties: PenaltyRegions,
    heuristic: CostToGo,
    is_over: bool,
}

impl CostToGoSearch {
    /// Starts building the heuristic for a pose search of `targets` that runs in `direction`.
    pub fn new(
        grid: &Arc<Grid>,
        direction: Direction,
        targets: &Targets,
        extent: CostToGoExtent,
        penalties: &PenaltyRegions,
    ) -> Self {
        let mut search = Self {
            grid: grid.clone(),
            direction: direction.reversed(),
            extent,
            penalties: penalties.clone(),
            heuristic: CostToGo {
                legs: grid.legs(direction).clone(),
                targets: targets.clone(),
                fields: Vec::new(),
            },
            is_over: false,
        };
        search.begin_field(None);
        search
    }

    /// The cost-to-go fields, as far as they have been built.
    pub fn into_cost_to_go(mut self) -> CostToGo {
        for field in &mut self.heuristic.fields {
            if let FieldSearch::Ground(pivots) = &mut field.search {
                pivots.release();
            }
        }
        self.heuristic
    }

    /// Starts the search of the next field. `cost_to_go` is the cost-to-go at the end of its stage, or `None` for the last
    /// stage.
    fn begin_field(&mut self, cost_to_go: Option<AltitudeState>) {
        let targets = &self.heuristic.targets;
        let stage = targets.stage_count() - 1 - self.heuristic.fields.len();
        let starts = targets.starts_of(stage);
        let ends = targets.ends_of(stage);
        let search = match self.grid.legs(self.direction) {
            LegValidator::Ground(legs) => {
                let [starts, ends]: [Vec<_>; 2] =
                    [starts, ends].map(|row| row.iter().map(|target| target.at).collect());
                let edges = self.grid.edges(self.direction).clone();
                let pivot_price =
                    PIVOT_PRICE_RADII * legs.turn_radius_m * legs.typical_cost_per_m();
                let penalties = self.penalties.clone();
                let factor_at = Box::new(move |at| penalties.factor(at));
                let pivots = PivotField::new(edges, &ends, &starts, pivot_price, factor_at);
                FieldSearch::Ground(Box::new(pivots))
            }
            LegValidator::Raised(legs) => {
                let heuristic = PitchHeuristic::new(
                    legs.clone(),
                    self.extent.stride,
                    starts,
                    self.penalties.clone(),
                );
                let mut search = AStar::approximate(heuristic, Weight::EXACT);
                for end in ends {
                    let at_goal = || AltitudeState::at(end.altitudes.low_m);
                    let point = PitchNode {
                        at: end.at,
                        is_start: false,
                        heights: cost_to_go.unwrap_or_else(at_goal),
                    };
                    search.add_start(point, point.heights.cost);
                }
                FieldSearch::Raised(Box::new(search))
            }
        };
        self.heuristic.fields.push(StageField {
            search,
            later_cost: cost_to_go.map_or(0.0, |heights| heights.cost),
            from_start: None,
            covered_cost: 0.0,
        });
    }

    /// Called when a field's search ends. It widens that field, starts the next one, or finishes.
    fn advance(&mut self) {
        let legs = &self.heuristic.legs;
        let turning_m = COVERED_TURNS * (legs.turn_radius_m + legs.min_leg_m);
        let spare_cost = turning_m * legs.typical_cost_per_m();
        let is_first_stage = self.heuristic.fields.len() == self.heuristic.targets.stage_count();
        let coverage = self.extent.coverage;
        let field = self.field_mut();
        match field.from_start {
            None => self.is_over = !field.widen(coverage, spare_cost),
            Some(_) if is_first_stage => self.is_over = true,
            cost_to_go => self.begin_field(cost_to_go),
        }
    }

    fn field_mut(&mut self) -> &mut StageField {
        let last = self.heuristic.fields.len() - 1;
        &mut self.heuristic.fields[last]
    }
}

impl Engine for CostToGoSearch {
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
        self.heuristic.expanded()
    }

    fn bytes(&self) -> usize {
        self.heuristic.bytes()
    }

    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_> {
        let latest = self.heuristic.fields.last().into_iter();
        Box::new(latest.flat_map(move |field| field.engine().nodes(which)))
    }
}
