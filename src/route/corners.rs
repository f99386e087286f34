//! The points at which a track turns, with collinear legs joined.

use nalgebra::Point2;
use nalgebra::Point3;

use crate::legs::Constraints;
use crate::terrain::TOUCH_CELLS;

/// Legs that differ by less are one leg.
const COLLINEAR_DEG: f64 = 0.05;

/// A point at which the path turns, seen from above, or one of its ends.
pub(super) struct Corner {
    pub index: usize,
    /// Signed radians.
    pub turn: f64,
    /// The distance from the corner before.
    pub run_m: f64,
    /// How many times the wind widens a turn on the way from there.
    pub widening: f64,
}

pub(super) fn corners(legs: &Constraints, track: &[Point2<f64>]) -> Vec<Corner> {
    let frame = legs.terrain.frame();
    let mut places: Vec<(usize, Point2<f64>)> = track.iter().copied().enumerate().collect();
    places.dedup_by(|later, earlier| (later.1 - earlier.1).norm() <= TOUCH_CELLS);
    let mut corners = Vec::new();
    let mut run_m = 0.0;
    let mut turn = 0.0;
    for (position, &(index, at)) in places.iter().enumerate() {
        let before = position.checked_sub(1).map(|before| places[before].1);
        run_m += before.map_or(0.0, |before| frame.run_m(before, at));
        if let (Some(before), Some(&(_, after))) = (before, places.get(position + 1)) {
            let [arriving, leaving] =
                [at - before, after - at].map(|step| frame.metric(at).metres(step));
            turn += arriving.perp(&leaving).atan2(arriving.dot(&leaving));
            if turn.abs() < COLLINEAR_DEG.to_radians() {
                continue;
            }
        }
        let course = |before: Point2<f64>| frame.offset_m(before.into(), at.into());
        let in_wind = before.filter(|_| legs.vehicle.wind().blows());
        corners.push(Corner {
            index,
            turn: std::mem::take(&mut turn),
            run_m: std::mem::take(&mut run_m),
            widening: in_wind.map_or(1.0, |before| legs.vehicle.turn_widening_on(course(before))),
        });
    }
    corners
}

/// The ground track of a path.
pub(crate) fn seen_from_above(path: &[Point3<f64>]) -> Vec<Point2<f64>> {
    path.iter().map(|point| point.xy()).collect()
}
