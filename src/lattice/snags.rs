//! Places at which a search over poses has got stuck, which later guides steer clear of.
//!
//! A guide does not know all that a turn radius rules out, so its best way may be a false lead. A
//! search that follows one gives up at the point where it came nearest by the guide's reckoning.
//! Making that point dear turns the next guide to the next best way.

use nalgebra::Point2;

use crate::legs::Rules;

/// A snag reaches this many turn radii and least legs from its place...
const REACH_TURNS: f64 = 2.0;
/// ...and at least this many cells, so that a long move cannot hop over it.
const LEAST_REACH_CELLS: f64 = 4.5;
/// Travel within it costs this many times as much. It is not closed, as there may be no other way.
const SURCHARGE: f64 = 200.0;

#[derive(Debug, Clone, Default)]
pub(crate) struct Snags {
    places: Vec<Point2<f64>>,
    reach_cells: f64,
}

impl Snags {
    pub fn add(&mut self, rules: &Rules, at: Point2<f64>) {
        let cell_m = rules.terrain.frame().metric(at).cell_m();
        let reach_m = REACH_TURNS * (rules.turn_radius_m + rules.min_leg_m);
        self.reach_cells = (reach_m / cell_m).max(LEAST_REACH_CELLS);
        self.places.push(at);
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// What a guide multiplies the cost of travel at a place by.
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
