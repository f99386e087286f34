//! Drops the points of a line that add nothing to its shape (Douglas and Peucker, 1973).

use nalgebra::{Point3, Vector3};

use crate::geometry::nearest_fraction;
use crate::terrain::Frame;

/// The indices of the points to keep, so that none is further than `tolerance_m` from the line through them.
/// `path` is in cells and metres. Its ends are always kept.
pub(crate) fn simplified(grid: &Frame, path: &[Point3<f64>], tolerance_m: f64) -> Vec<usize> {
    let mut kept = vec![0];
    // The ends of the stretches that are still to be looked at, the nearest last.
    let mut ends: Vec<usize> = (path.len() > 1)
        .then(|| path.len() - 1)
        .into_iter()
        .collect();
    while let Some(&end) = ends.last() {
        let start = kept[kept.len() - 1];
        let off_m = |index: usize| distance_from_leg_m(grid, path[index], [path[start], path[end]]);
        let farthest = (start + 1..end)
            .map(|index| (index, off_m(index)))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        match farthest {
            Some((index, distance_m)) if distance_m > tolerance_m => ends.push(index),
            _ => kept.extend(ends.pop()),
        }
    }
    kept
}

/// In three dimensions.
pub(crate) fn distance_from_leg_m(
    grid: &Frame,
    point: Point3<f64>,
    [from, to]: [Point3<f64>; 2],
) -> f64 {
    let metric = grid.metric(point.xy());
    let in_metres = |step: Vector3<f64>| metric.metres(step.xy()).push(step.z);
    let leg = in_metres(to - from);
    let offset = in_metres(point - from);
    (offset - leg * nearest_fraction(offset, leg)).norm()
}
