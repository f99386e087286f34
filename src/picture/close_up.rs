//! Where a route's bends are too small for the map.

use nalgebra::Vector2;

use super::window::MapWindow;
use crate::GridPoint;

/// Legs shorter than this run together on the map.
const SHORTEST_CLEAR_LEG_PX: f64 = 6.0;
/// Half the side of the square of the map that is enlarged.
pub(super) const REACH_PX: f64 = 19.0;

pub(super) fn is_crowded(window: &MapWindow, places: &[GridPoint]) -> bool {
    let length_px: f64 = places
        .array_windows()
        .map(|&[from, to]| (window.pixel(to) - window.pixel(from)).norm())
        .sum();
    places.len() > 20 && length_px < SHORTEST_CLEAR_LEG_PX * places.len() as f64
}

/// The waypoint with the most turning near it.
pub(super) fn most_winding(window: &MapWindow, places: &[GridPoint]) -> Option<GridPoint> {
    let turns: Vec<(GridPoint, Vector2<f64>, f64)> = places
        .array_windows()
        .map(|&[before, at, after]| {
            let [a, b, c] = [before, at, after].map(|place| window.pixel(place));
            (at, b.coords, (b - a).angle(&(c - b)))
        })
        .collect();
    let turning = |centre: Vector2<f64>| -> f64 {
        turns
            .iter()
            .map(|(_, at, turn)| turn * (1.0 - (at - centre).norm() / REACH_PX).max(0.0))
            .sum()
    };
    // A few hundred candidates are enough, however many points there are.
    let candidates = turns
        .iter()
        .step_by(turns.len() / 500 + 1)
        .map(|&(place, at, _)| (place, turning(at)));
    candidates
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(place, _)| place)
}
