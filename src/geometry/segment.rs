//! Where a segment meets another, a box, or comes nearest to a point.

use geo::Line;
use geo::line_intersection::{LineIntersection, line_intersection};
use nalgebra::{Point2, SVector, Vector2};

use super::{Segment, coord};

pub(super) fn intersection(one: Segment, other: Segment) -> Option<LineIntersection<f64>> {
    let line = |[from, to]: Segment| Line::new(coord(from), coord(to));
    line_intersection(line(one), line(other))
}

/// The fraction of `segment` at which it first meets `other`. Touching counts, and either may be a single point.
pub(crate) fn first_contact(segment: Segment, other: Segment) -> Option<f64> {
    let [from, to] = segment;
    let fraction_of = |at: geo::Coord| nearest_fraction(Point2::new(at.x, at.y) - from, to - from);
    Some(match intersection(segment, other)? {
        LineIntersection::SinglePoint { is_proper, .. } if is_proper => {
            crossing_fraction(segment, other)
        }
        LineIntersection::SinglePoint { intersection, .. } => fraction_of(intersection),
        LineIntersection::Collinear { intersection } => {
            fraction_of(intersection.start).min(fraction_of(intersection.end))
        }
    })
}

/// The fraction of a segment at which it crosses another that it is known to cross.
#[inline]
pub(crate) fn crossing_fraction([from, to]: Segment, [a, b]: Segment) -> f64 {
    let fraction = (a - from).perp(&(b - a)) / (to - from).perp(&(b - a));
    // The two are parallel to within rounding, so any fraction is on both.
    if fraction.is_nan() {
        0.0
    } else {
        fraction.clamp(0.0, 1.0)
    }
}

/// The fraction of a segment that is nearest to a point, in any number of dimensions. `offset` leads from the
/// segment's start to the point, and `travel` to its end.
#[inline]
pub(crate) fn nearest_fraction<const D: usize>(
    offset: SVector<f64, D>,
    travel: SVector<f64, D>,
) -> f64 {
    (offset.dot(&travel) / travel.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The point of a segment that is nearest to `point`. An end is returned with no rounding.
pub(crate) fn nearest_point([from, to]: Segment, point: Point2<f64>) -> Point2<f64> {
    let fraction = nearest_fraction(point - from, to - from);
    if fraction < 1.0 {
        from + (to - from) * fraction
    } else {
        to
    }
}

/// The part of a segment in the box from 0,0 to `last`, and the fractions of the segment at its ends.
pub fn clipped([from, to]: Segment, last: Vector2<f64>) -> Option<(Segment, [f64; 2])> {
    let (change, mut span) = (to - from, [0.0_f64, 1.0]);
    for axis in 0..2 {
        if !change[axis].is_finite()
            || change[axis] == 0.0 && !(0.0..=last[axis]).contains(&from[axis])
        {
            return None;
        }
        if change[axis] != 0.0 {
            let [a, b] = [0.0, last[axis]].map(|side| (side - from[axis]) / change[axis]);
            span = [span[0].max(a.min(b)), span[1].min(a.max(b))];
        }
    }
    let place = |t: f64| Point2::from((from + change * t).coords.sup(&Vector2::zeros()).inf(&last));
    (span[0] <= span[1]).then(|| (span.map(place), span))
}
