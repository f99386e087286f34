//! Finds the best corridor for a road, and the best that keeps away from that.

use std::sync::Arc;

use nalgebra::Point2;

use super::cloud::Guide;
use super::lattice::Lattice;
use super::levels::Ladder;
use super::line::Line;
use super::refinement::Refinement;
use super::search::{Effort, LineSearch, ROUND_M};
use super::site::Site;
use super::{Design, USUAL_BAND_M};
use crate::grid::{Direction, Grid, Moves};
use crate::lattice::{CostToGo, CostToGoExtent, CostToGoSearch, PenaltyRegions, Targets};
use crate::legs::LegValidator;
use crate::search::{Engine, pause, together};

/// The cost-to-go has this many nodes along the trip, no nearer than this, and covers roads of so many times the best.
const COST_TO_GO_NODES: f64 = 120.0;
const LEAST_STRIDE_M: f64 = 30.0;
const COVERAGE: f64 = 1.5;
const COST_TO_GO_SLICE: u64 = 1_000;
const MOST_COST_TO_GO_EXPANSIONS: u64 = 6_000_000;
/// The beam: each round may take so many steps, unless the whole would then take more than this.
const STEPS_A_ROUND: f64 = 30_000.0;
const MOST_STEPS: f64 = 15e6;
/// A search gives up after this many times the rounds that its cost-to-go foretells, and so many more.
const PATIENCE: f64 = 2.5;
const SPARE_ROUNDS: f64 = 20.0;
/// Another corridor keeps this fraction of the trip's straight length, and at least this far, from the middle third.
const APART_FRACTION: f64 = 0.06;
const LEAST_APART_M: f64 = 100.0;
const SECOND_BEAM_FRACTION: f64 = 0.5;
/// It is refined too if it is within this many times the first's cost on the lattice.
const CLOSE_SECOND: f64 = 1.02;

/// The road of least cost that is found in the whole country.
pub(crate) async fn design(site: &Site, targets: &Targets) -> Option<Design> {
    // Whatever is minimised, a road is likeliest to be found where it lies near the ground.
    let by_earth = LegValidator::new(site.legs.by_earthwork());
    let grid = &Arc::new(Grid::new(by_earth.clone(), Moves::Adaptive, 0));
    let mut on_the_lattice = Site::new(&by_earth, targets.ends())?;
    on_the_lattice.expanded = site.expanded.clone();
    let country = Country {
        site: &on_the_lattice,
        grid,
        targets,
    };
    let line = country.best_line(PenaltyRegions::default(), 1.0).await?;
    let refined = async |line: &Line| {
        let targets = targets.ending_at(line.goal());
        let refinement = Refinement::new(site, &targets, false);
        let design = refinement.run(Guide::of_line(site, line)?).await?;
        Some(Design {
            goal: line.goal(),
            ..design
        })
    };
    if site.legs.earth.is_none() {
        return refined(&line).await;
    }
    let (first, other) = together(refined(&line), country.best_away_from(&line)).await;
    let Some(other) = other else { return first };
    let mut gap = other.cost() / line.cost();
    let mut designs = Vec::from_iter(first);
    if designs.is_empty() || gap < CLOSE_SECOND {
        designs.extend(refined(&other).await);
        designs.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        gap = match &designs[..] {
            [best, next] => next.cost / best.cost,
            _ => f64::NAN,
        };
    }
    let next_best_fraction = Some(gap - 1.0).filter(|it| it.is_finite());
    Some(Design {
        next_best_fraction,
        ..designs.into_iter().next()?
    })
}

struct Country<'a> {
    site: &'a Site,
    grid: &'a Arc<Grid>,
    targets: &'a Targets,
}

impl Country<'_> {
    async fn cost_to_go(&self, closed: &PenaltyRegions) -> Option<CostToGo> {
        let stride = (self.targets.cells() / COST_TO_GO_NODES)
            .max(LEAST_STRIDE_M / self.site.metric.cell_m());
        let extent = CostToGoExtent {
            stride: stride.floor().max(1.0),
            coverage: COVERAGE,
        };
        let mut search =
            CostToGoSearch::new(self.grid, Direction::Forwards, self.targets, extent, closed);
        while !search.run(COST_TO_GO_SLICE) {
            if search.expanded() >= MOST_COST_TO_GO_EXPANSIONS {
                return None;
            }
            pause().await;
        }
        Some(search.into_cost_to_go())
    }

    async fn best_line(&self, closed: PenaltyRegions, beam_fraction: f64) -> Option<Line> {
        let site = self.site;
        let cost_to_go = self.cost_to_go(&closed).await?;
        let rounds = cost_to_go.whole_cost()? / (ROUND_M * site.typical_cost_per_m);
        let steps_a_round = beam_fraction * STEPS_A_ROUND.min(MOST_STEPS / rounds);
        let effort = Effort {
            steps_a_round: steps_a_round as u64 + 1,
            most_steps: (steps_a_round * (PATIENCE * rounds + SPARE_ROUNDS)) as u64,
            gain_m: 2.0,
            most_cost: f64::INFINITY,
            spread_m: 40.0,
            greed: 1.5,
            trust: 0.7,
            is_final: false,
        };
        let lattice = Lattice::new(site, self.targets, &cost_to_go, &closed);
        let shallow = Ladder::<16>::within(site, USUAL_BAND_M);
        let near_the_ground = LineSearch::new(site, &shallow, &lattice, effort).run();
        if site.legs.band.highest_m <= USUAL_BAND_M {
            return near_the_ground.await;
        }
        // A deep band fills the beam with dear roads, so the search that leaves it unused is made too.
        let deep = Ladder::<32>::within(site, f64::INFINITY);
        let (one, other) = together(
            near_the_ground,
            LineSearch::new(site, &deep, &lattice, effort).run(),
        )
        .await;
        one.into_iter()
            .chain(other)
            .min_by(|a, b| a.cost().total_cmp(&b.cost()))
    }

    async fn best_away_from(&self, line: &Line) -> Option<Line> {
        let site = self.site;
        let apart_m =
            (APART_FRACTION * self.targets.run_m(site.legs.terrain.frame())).max(LEAST_APART_M);
        let guide = Guide::of_line(site, line)?;
        let count = (guide.length_m() / 3.0 / apart_m).ceil();
        let along = |index: u32| {
            site.cells(
                guide
                    .pose_at(guide.length_m() * (1.0 + f64::from(index) / count) / 3.0)
                    .0,
            )
        };
        let closed = PenaltyRegions::around(
            (0..=count as u32).map(along).collect(),
            apart_m / site.metric.cell_m(),
        );
        let is_closed = |at: Point2<f64>| closed.factor(at) > 1.0;
        // Every road passes the trip's own places.
        if self
            .targets
            .rows
            .iter()
            .any(|row| row.iter().all(|it| is_closed(it.at)))
        {
            return None;
        }
        let other = self.best_line(closed.clone(), SECOND_BEAM_FRACTION).await?;
        // A straight from one end to the other has no circle that could be closed.
        let track = Guide::of_line(site, &other)?;
        let is_direct = other.bends.iter().all(|it| it.pin.is_some());
        (!is_direct || !is_closed(site.cells(track.pose_at(track.length_m() / 2.0).0)))
            .then_some(other)
    }
}
