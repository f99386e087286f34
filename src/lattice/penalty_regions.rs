//! Penalty regions: places where a pose search got stuck, which later heuristics make expensive.
//!
//! The cost-to-go ignores much of what a turn radius forbids, so its best path may be a dead end. A search that follows
//! it gives up at the state with the lowest heuristic. A penalty there makes the next cost-to-go prefer the next best
//! path.

use nalgebra::Point2;

use crate::legs::Constraints;

/// A region's radius is this many turn radii and least legs...
const REACH_TURNS: f64 = 2.0;
/// ...and at least this many cells, so that a long move cannot hop over it.
const LEAST_REACH_CELLS: f64 = 4.5;
/// Travel within it costs this many times as much. It is not closed, as there may be no other way.
const SURCHARGE: f64 = 200.0;

#[derive(Debug, Clone, Default)]
pub(crate) struct PenaltyRegions {
    places: Vec<Point2<f64>>,
    reach_cells: f64,
}

impl PenaltyRegions {
    pub fn around(places: Vec<Point2<f64>>, reach_cells: f64) -> Self {
        Self {
            places,
            reach_cells,
        }
    }

    pub fn add(&mut self, constraints: &Constraints, at: Point2<f64>) {
        let cell_m = constraints.terrain.frame().metric(at).cell_m();
        let reach_m = REACH_TURNS * (constraints.turn_radius_m + constraints.min_leg_m);
        self.reach_cells = (reach_m / cell_m).max(LEAST_REACH_CELLS);
        self.places.push(at);
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// The factor on the cost of travel at a place.
    #[inline]
    pub fn factor(&self, at: Point2<f64>) -> f64 {
        let is_near = |place: &Point2<f64>| (place - at).norm_squared() < self.reach_cells.powi(2);
        if self.places.iter().any(is_near) {
            SURCHARGE
        } else {
            1.0
        }
    }
}
