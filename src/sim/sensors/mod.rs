//! What a vehicle can tell of the ground and of other vehicles.

mod crowd;
mod range_finder;
mod sectors;

pub use crowd::{Crowd, Neighbour};
pub use range_finder::{RangeFinder, Ranges};
pub use sectors::Sectors;

use crate::GridPoint;

/// The most rays or sectors of a sensor: one for each tenth of a degree.
const MOST_DIRECTIONS: usize = 3600;

/// A vehicle, as sensors know it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Where it is.
    pub at: GridPoint,
    /// The altitude of its eye, on the DEM's datum. Others see it at the same point.
    pub altitude_m: f64,
    /// Where it faces, clockwise from north.
    pub heading_deg: f64,
    /// Its radius, seen from above.
    pub radius_m: f64,
}

impl Body {
    /// A body with each of its fields.
    pub fn new(at: GridPoint, altitude_m: f64, heading_deg: f64, radius_m: f64) -> Self {
        Self {
            at,
            altitude_m,
            heading_deg,
            radius_m,
        }
    }

    fn eye(&self) -> (GridPoint, f64) {
        (self.at, self.altitude_m)
    }
}
