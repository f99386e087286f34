//! The pass on a grid finer than the DEM's, round a short trip. It finds the gaps that lie between nodes.

use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::grid::GridSolver;
use super::solver::{Findings, Solver, Status, Tracks};
use crate::grid::Siting;
use crate::lattice::{Target, Targets};
use crate::planner::budget::Budget;
use crate::planner::graph_cache::{GraphCache, GraphConfig};
use crate::planner::query::Query;
use crate::search::Engine;
use crate::terrain::{Subdivision, Window};

/// The window reaches beyond the trip's places by this fraction of its length, and by at least this many cells.
const AROUND_FRACTION: f64 = 0.5;
const LEAST_AROUND_CELLS: f64 = 8.0;

/// Goals that lie far apart would make a larger window.
const MOST_NODES: usize = 500_000;

pub(super) struct FinerSolver {
    subdivision: Subdivision,
    /// On the DEM's own cells.
    targets: Arc<Targets>,
    solver: GridSolver,
}

impl FinerSolver {
    /// Each cell is cut into so many `parts` each way. `None` if the planner cannot be moved onto such cells.
    pub fn new(query: &Query, parts: usize) -> Option<Self> {
        let legs = query.legs();
        let frame = legs.terrain.frame();
        let places = query.targets.rows.iter().flatten().map(|target| target.at);
        let (low, high) = places.fold(
            (Point2::from(frame.last()), Point2::origin()),
            |(low, high), at| (low.inf(&at), high.sup(&at)),
        );
        let around =
            Vector2::repeat((AROUND_FRACTION * query.targets.cells()).max(LEAST_AROUND_CELLS));
        let [first, last] =
            [low - around, high + around].map(|at| frame.clamp(at).map(|cells| cells as usize));
        let window = Window {
            column: first.x,
            row: first.y,
            width: last.x - first.x + 1,
            height: last.y - first.y + 1,
        };
        let subdivision = Subdivision::new(frame, window, parts)
            .ok()
            .filter(|it| it.frame.width() * it.frame.height() <= MOST_NODES)?;

        let mut config = legs.origin.as_ref()?.downcast_ref::<GraphConfig>()?.clone();
        config.terrain = subdivision.terrain(&legs.terrain);
        // These hold the land cover and the rules of sight too.
        config.masks = legs
            .obstacles
            .masks
            .iter()
            .map(|mask| subdivision.layer(mask))
            .collect();
        config.factors = legs
            .obstacles
            .factors
            .as_ref()
            .map(|it| subdivision.layer(it));
        config.surfaces = Default::default();
        config.observers.clear();
        config.wants_landmarks = false;
        let grid = GraphCache::new(config).grid(&query.settings.limits).ok()?;
        let finer = |target: &Target| Target {
            at: subdivision.to_fine(target.at),
            ..*target
        };
        let rows = query
            .targets
            .rows
            .iter()
            .map(|row| row.iter().map(finer).collect());
        let fine = Query {
            grid,
            targets: Arc::new(Targets {
                rows: rows.collect(),
            }),
            settings: query.settings.clone(),
        };
        Some(Self {
            solver: GridSolver::new(&fine.sited(Siting::Middles)),
            subdivision,
            targets: query.targets.clone(),
        })
    }

    fn coarse(&self, mut tracks: Tracks) -> Tracks {
        let own = |at: Point2<f64>| {
            self.targets
                .rows
                .iter()
                .flatten()
                .map(|it| it.at)
                .find(|&it| self.subdivision.to_fine(it) == at)
        };
        for track in &mut tracks {
            let last = track.len().saturating_sub(1);
            for (index, at) in track.iter_mut().enumerate() {
                // The trip's places come back exactly.
                *at = (index == 0 || index == last)
                    .then(|| own(*at))
                    .flatten()
                    .unwrap_or(self.subdivision.to_coarse(*at));
            }
        }
        tracks
    }
}

impl Solver for FinerSolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        let mut status = self.solver.run(budget);
        if let Some(seen) = &mut budget.seen {
            seen.at = self.subdivision.to_coarse(seen.at.into()).into();
            seen.parent = seen
                .parent
                .map(|at| self.subdivision.to_coarse(at.into()).into());
        }
        if let Status::Found(candidate) = &mut status {
            candidate.tracks = self.coarse(std::mem::take(&mut candidate.tracks));
        }
        status
    }

    /// Its nodes are not on the DEM's cells, so it shows none.
    fn engine(&self) -> Option<&dyn Engine> {
        None
    }

    fn nearest(&self) -> Tracks {
        self.coarse(self.solver.nearest())
    }

    fn findings(&self) -> Findings {
        Findings::default()
    }
}
