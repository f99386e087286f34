//! Crossings in plain floating point, for the inner loops of the searches and of smoothing.

use nalgebra::{Point2, Vector2};

use super::Segment;

/// Where the ends of one segment are from the line through another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ends {
    /// On one side, and out of reach.
    BeyondRoom,
    Astride,
    Near,
}

/// Where the ends of `other` are from the line through `line`, which is widened by `room` along each axis.
#[inline]
pub(crate) fn ends_from_line(line: Segment, other: Segment, room: Vector2<f64>) -> Ends {
    let travel = line[1] - line[0];
    // All three are distances from the line, times the segment's length.
    let [first, second] = offsets(line, other);
    let room = room.x * travel.y.abs() + room.y * travel.x.abs();
    let is_astride = first * second < 0.0;
    // If both ends are near the line, rounding may have put them astride.
    match (first.abs() > room, second.abs() > room) {
        (true, _) | (_, true) if is_astride => Ends::Astride,
        (true, true) => Ends::BeyondRoom,
        _ => Ends::Near,
    }
}

#[inline]
fn offsets([from, to]: Segment, other: Segment) -> [f64; 2] {
    other.map(|end| (to - from).perp(&(end - from)))
}

/// Whether two segments cross. Those that only touch, as neighbours do, do not.
#[inline]
pub(crate) fn segments_cross(a: Segment, b: Segment) -> bool {
    // Without this, rounding could make two segments on one line seem to cross.
    let boxes_overlap = a[0].inf(&a[1]) <= b[0].sup(&b[1]) && b[0].inf(&b[1]) <= a[0].sup(&a[1]);
    let is_astride = |[first, second]: [f64; 2]| first * second < 0.0;
    boxes_overlap && is_astride(offsets(a, b)) && is_astride(offsets(b, a))
}

/// Whether any leg of one track crosses any leg of another.
pub(crate) fn tracks_cross(track: &[Point2<f64>], other: &[Point2<f64>]) -> bool {
    let Some(&first) = track.first() else {
        return false;
    };
    let low = track.iter().fold(first, |low, place| low.inf(place));
    let high = track.iter().fold(first, |high, place| high.sup(place));
    let is_near = |leg: &&Segment| leg[0].inf(&leg[1]) <= high && low <= leg[0].sup(&leg[1]);
    other.array_windows().filter(is_near).any(|&theirs| {
        let mut legs = track.array_windows();
        legs.any(|&ours| segments_cross(ours, theirs))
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
