//! What a ring encloses, which way it runs, and its area. A ring's last corner need not repeat its first.

use geo::{Area, LineString, Orientation, Polygon};
use nalgebra::Point2;

use super::segment::intersection;
use super::{Segment, coord, orientation};

/// The sides of a ring, the closing one included.
pub(crate) fn sides<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

/// Whether a point is inside the rings that have these sides, by the even-odd rule, which autopilots apply to fences.
/// A point on a side is taken to lie a vanishing step further along x, as in [`winding_change`].
pub(crate) fn encloses(sides: impl IntoIterator<Item = Segment>, point: Point2<f64>) -> bool {
    let crosses_ray = |&[from, to]: &Segment| {
        (from.y > point.y) != (to.y > point.y) && is_left([from, to], point, 1.0) == (to.y > from.y)
    };
    sides.into_iter().filter(crosses_ray).count() % 2 == 1
}

/// How much one side changes its ring's winding number from one end of a path to the other.
///
/// The tests are exact, and ties are broken as if the path lay a vanishing step along x and a smaller one along y
/// (Edelsbrunner and Mücke's simulation of simplicity, 1990). So all paths to a point agree, even through corners
/// and along sides.
#[inline]
pub(crate) fn winding_change(side: Segment, path: Segment) -> i32 {
    let ends_left = is_left(side, path[1], 1.0);
    if is_left(side, path[0], 1.0) == ends_left
        || is_left(path, side[0], -1.0) == is_left(path, side[1], -1.0)
    {
        return 0;
    }
    if ends_left { 1 } else { -1 }
}

/// Whether a point is left of a line, when it is nudged a vanishing step forwards (1) or backwards (-1).
#[inline]
fn is_left([from, to]: Segment, point: Point2<f64>, nudge: f64) -> bool {
    match orientation([from, to], point) {
        Orientation::CounterClockwise => true,
        Orientation::Clockwise => false,
        Orientation::Collinear if from.y != to.y => (from.y - to.y) * nudge > 0.0,
        Orientation::Collinear => (to.x - from.x) * nudge > 0.0,
    }
}

/// Whether two sides of a ring cross. Sides that only touch, as neighbours do, do not. It tries every pair.
pub(crate) fn ring_crosses_itself(ring: &[Point2<f64>]) -> bool {
    sides(ring).enumerate().any(|(index, one)| {
        let mut meetings = sides(ring)
            .take(index)
            .filter_map(|other| intersection(one, other));
        meetings.any(|meeting| meeting.is_proper())
    })
}

/// Whether a ring runs anticlockwise, with y pointing up.
pub(crate) fn is_anticlockwise(ring: impl IntoIterator<Item = Point2<f64>>) -> bool {
    let outline: LineString = ring.into_iter().map(coord).collect();
    Polygon::new(outline, Vec::new()).signed_area() > 0.0
}

/// A ring's signed area where a unit square's own area, `weight`, varies from place to place. This is the shoelace
/// formula, with each strip weighted at its middle.
pub(crate) fn weighted_area(ring: &[Point2<f64>], weight: impl Fn(Point2<f64>) -> f64) -> f64 {
    let strip = |[from, to]: Segment| {
        let base = ring[0].x;
        let side = nalgebra::center(&from, &to);
        (side.x - base) * (to.y - from.y) * weight(Point2::new(base.midpoint(side.x), side.y))
    };
    sides(ring).map(strip).sum()
}
