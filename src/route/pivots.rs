//! How far a vehicle tilts to one side while it turns on the spot.

use nalgebra::{Point2, Vector2};

use super::survey::FORGIVEN_CELLS;
use crate::terrain::Terrain;

/// The steepest grade across any heading that a turn at `at` sweeps. It stands on the patches by
/// which it arrives and leaves, which are those that the legs' limits hold on.
pub(super) fn tilt_grade(terrain: &Terrain, [before, at, after]: [Point2<f64>; 3]) -> Option<f64> {
    let metric = terrain.frame().metric(at);
    let [arriving, leaving] = [at - before, after - at].map(|step| metric.heading(step));
    let tilt = |gradient: Vector2<f64>| {
        // Between a climb and a descent it faces along the contour.
        if gradient.dot(&arriving.along) * gradient.dot(&leaving.along) < 0.0 {
            return metric.grade(gradient);
        }
        let [first, last] = [arriving, leaving].map(|it| gradient.dot(&it.across).abs());
        first.max(last)
    };
    let mut steepest = f64::NAN;
    for neighbour in [before, after] {
        let mut first_t = None;
        // A leg along a border has two first pieces.
        terrain.walk([at, neighbour], FORGIVEN_CELLS, |piece| {
            let is_first = *first_t.get_or_insert(piece.crossing.t[0]) == piece.crossing.t[0];
            if is_first {
                steepest = steepest.max(tilt(piece.patch.gradient(piece.crossing.within[0])));
            }
            is_first
        });
    }
    Some(steepest).filter(|grade| !grade.is_nan())
}
