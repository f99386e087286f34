//! One question to a planner, with all that answering it needs.

use std::sync::Arc;

use super::budget::SearchLimits;
use crate::grid::{Direction, Grid, Siting};
use crate::lattice::Targets;
use crate::legs::LegValidator;
use crate::search::Weight;
use crate::smooth::Smoothing;
use crate::terrain::Terrain;

/// The settings of a planner that its shared graph does not depend on.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub weight: Weight,
    pub smoothing: Smoothing,
    pub max_waypoints: usize,
    /// How far a place may be moved.
    pub snap_m: f64,
    /// The ground that is searched first, and the size in metres that its cells were asked to have.
    pub coarse_ground: Option<(Terrain, f64)>,
    pub limits: SearchLimits,
    /// Whether the first route that keeps the limits will do, as it does for a trial.
    pub takes_any_route: bool,
    /// Whether roads are used. They are not for the part of a trip that lies between two roads.
    pub follows_roads: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            weight: Weight::EXACT,
            smoothing: Smoothing::default(),
            max_waypoints: usize::MAX,
            snap_m: 0.0,
            coarse_ground: None,
            limits: SearchLimits::default(),
            takes_any_route: false,
            follows_roads: true,
        }
    }
}

/// The graph, the targets and the settings of one search. It is cheap to clone.
#[derive(Clone)]
pub(super) struct Query {
    pub grid: Arc<Grid>,
    pub targets: Arc<Targets>,
    pub settings: Settings,
}

impl Query {
    /// The same with no price on earthwork, and with a profile that may bend as it likes.
    pub fn by_length(&self) -> Self {
        let legs = LegValidator::new(self.legs().by_length());
        Self {
            grid: Arc::new(Grid::new(legs, self.grid.moves(), 0)),
            ..self.clone()
        }
    }

    /// The same on the graph whose nodes are sited so.
    pub fn sited(&self, siting: Siting) -> Self {
        Self {
            grid: self.grid.sited(siting).clone(),
            ..self.clone()
        }
    }

    /// The validator for legs in the direction of travel.
    pub fn legs(&self) -> &LegValidator {
        self.grid.legs(Direction::Forwards)
    }
}
