//! Whether a ground track crosses itself or another, which a road must never do.

use nalgebra::{Point2, Point3};

/// The ground track of a path.
pub(crate) fn seen_from_above(path: &[Point3<f64>]) -> Vec<Point2<f64>> {
    path.iter().map(|point| point.xy()).collect()
}

/// Whether two legs cross. Legs that only touch, as neighbours do, do not.
#[inline]
pub(crate) fn legs_cross(a: [Point2<f64>; 2], b: [Point2<f64>; 2]) -> bool {
    // Without this, rounding could make two legs on one line seem to cross.
    let boxes_overlap = a[0].inf(&a[1]) <= b[0].sup(&b[1]) && b[0].inf(&b[1]) <= a[0].sup(&a[1]);
    boxes_overlap && parts(a, b) && parts(b, a)
}

/// Whether the ends of `other` lie on opposite sides of the line through `leg`.
#[inline]
fn parts(leg: [Point2<f64>; 2], other: [Point2<f64>; 2]) -> bool {
    let [first, last] = other.map(|end| (leg[1] - leg[0]).perp(&(end - leg[0])));
    first * last < 0.0
}

/// Whether any leg of one track crosses any leg of another.
pub(crate) fn tracks_cross(track: &[Point2<f64>], other: &[Point2<f64>]) -> bool {
    let Some(&first) = track.first() else {
        return false;
    };
    let low = track.iter().fold(first, |low, place| low.inf(place));
    let high = track.iter().fold(first, |high, place| high.sup(place));
    let is_near =
        |leg: &&[Point2<f64>; 2]| leg[0].inf(&leg[1]) <= high && low <= leg[0].sup(&leg[1]);
    other.array_windows().filter(is_near).any(|&theirs| {
        let mut legs = track.array_windows();
        legs.any(|&ours| legs_cross(ours, theirs))
    })
}

/// Whether a track crosses itself. Halving it keeps the work near linear, as most legs are far
/// from the other half.
pub(crate) fn crosses_itself(track: &[Point2<f64>]) -> bool {
    // Two legs that share a point cannot cross.
    if track.len() <= 3 {
        return false;
    }
    let first_half = &track[..=track.len() / 2];
    let second_half = &track[track.len() / 2..];
    tracks_cross(first_half, second_half)
        || crosses_itself(first_half)
        || crosses_itself(second_half)
}
