//! One question to a planner, with all that answering it needs.

use std::sync::Arc;

use super::budget::Limits;
use crate::grid::{Direction, Grid};
use crate::lattice::Course;
use crate::legs::Legs;
use crate::search::Weight;
use crate::smooth::Smoothing;

/// The settings of a planner that its shared graph does not depend on.
#[derive(Debug, Clone)]
pub(super) struct Settings {
    pub weight: Weight,
    pub smoothing: Smoothing,
    pub max_waypoints: usize,
    pub limits: Limits,
    /// Whether the first route that keeps the limits will do, as it does for a trial.
    pub takes_any_route: bool,
    /// Not for the part of a trip that lies between two roads.
    pub follows_roads: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            weight: Weight::EXACT,
            smoothing: Smoothing::default(),
            max_waypoints: usize::MAX,
            limits: Limits::default(),
            takes_any_route: false,
            follows_roads: true,
        }
    }
}

/// It is cheap to clone.
#[derive(Clone)]
pub(super) struct Query {
    pub grid: Arc<Grid>,
    pub course: Arc<Course>,
    pub settings: Settings,
}

impl Query {
    /// The legs as the vehicle travels them.
    pub fn legs(&self) -> &Legs {
        self.grid.legs(Direction::Forwards)
    }
}
