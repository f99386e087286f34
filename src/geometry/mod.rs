//! Segments and rings in a plane.
//!
//! Whether two things meet, and which side a point is on, are decided exactly, by `geo`. The module `quick` has the
//! forms that the searches call too often for that. A *share* is a place on a segment: 0 at its start, 1 at its end.

mod quick;
mod ring;
mod segment;

use geo::{Coord, Kernel, Orientation, kernels::RobustKernel};
use nalgebra::Point2;

pub(crate) use quick::{Ends, crosses_itself, ends_from_line, segments_cross, tracks_cross};
pub(crate) use ring::{
    encloses, is_anticlockwise, ring_crosses_itself, sides, weighted_area, winding_change,
};
pub use segment::clipped;
pub(crate) use segment::{crossing_fraction, first_contact, nearest_fraction, nearest_point};

/// A straight line between two points.
pub(crate) type Segment = [Point2<f64>; 2];

#[inline]
fn coord(point: Point2<f64>) -> Coord {
    Coord {
        x: point.x,
        y: point.y,
    }
}

/// Which way a path turns that follows a segment and goes on to a point. It is exact (Shewchuk, 1997).
#[inline]
fn orientation([from, to]: Segment, point: Point2<f64>) -> Orientation {
    RobustKernel::orient2d(coord(from), coord(to), coord(point))
}
