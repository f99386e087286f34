//! A place on a route's profile.

use crate::terrain::GridPoint;

/// A place on a route's profile.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The distance from the start, seen from above.
    pub distance_m: f64,
    /// The place.
    pub at: GridPoint,
    /// The route's altitude.
    pub altitude_m: f64,
    /// The height of the ground; NaN where there is no data.
    pub ground_m: f64,
    /// The grade along the route, positive uphill: 0.1 is 10%.
    pub grade: f64,
    /// The grade of the ground across the route.
    pub side_grade: f64,
    /// The index of the route's point, if this is one.
    pub waypoint: Option<usize>,
}
