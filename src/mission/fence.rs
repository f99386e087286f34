//! A mission's own fences: areas to stay in or out of, at every height.

use nalgebra::Point2;

use super::airframe::Airframe;
use crate::geometry::{Segment, encloses, first_contact, nearest_fraction, sides};
use crate::message::Message;
use crate::route::wgs84::in_cells;
use crate::terrain::{Frame, LatLon, Terrain};

/// An area that a [`Mission`](crate::Mission) must stay in or out of, at every height.
#[derive(Debug, Clone, PartialEq)]
pub struct Fence {
    /// The vehicle must stay inside it. Otherwise it must stay out.
    pub is_inclusion: bool,
    /// Its outline.
    pub shape: FenceShape,
}

/// The outline of a [`Fence`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum FenceShape {
    /// A polygon, by its corners in order. The first is not repeated at the end.
    Polygon(Vec<LatLon>),
    /// A circle.
    Circle {
        /// Its centre.
        centre: LatLon,
        /// Its radius on the ground.
        radius_m: f64,
    },
}

impl FenceShape {
    pub(crate) fn corner_count(&self) -> usize {
        match self {
            Self::Polygon(corners) => corners.len(),
            Self::Circle { .. } => 1,
        }
    }
}

/// The storage that ArduPilot has for fences on a usual board, for a copter and for a plane.
const STORAGE_BYTES: [usize; 2] = [560, 672];

/// What fences take of ArduPilot's storage, and what that holds.
pub(super) fn storage_bytes<'a>(
    fences: impl IntoIterator<Item = &'a Fence>,
    airframe: Airframe,
) -> [usize; 2] {
    const HEADER_BYTES: usize = 4;
    let bytes = |fence: &Fence| match &fence.shape {
        FenceShape::Polygon(corners) => 2 + 8 * corners.len(),
        FenceShape::Circle { .. } => 13,
    };
    let most_bytes = STORAGE_BYTES[usize::from(airframe == Airframe::Aeroplane)];
    [
        HEADER_BYTES + fences.into_iter().map(bytes).sum::<usize>(),
        most_bytes,
    ]
}

impl Fence {
    pub(super) fn placed<'a>(&'a self, terrain: &'a Terrain) -> Result<PlacedFence<'a>, Message> {
        let places = match &self.shape {
            FenceShape::Polygon(corners) => &corners[..],
            FenceShape::Circle { centre, .. } => std::slice::from_ref(centre),
        };
        let corners = places.iter().map(|&at| in_cells(terrain, at));
        Ok(PlacedFence {
            fence: self,
            grid: terrain.frame(),
            corners: corners.collect::<Result<_, _>>()?,
        })
    }
}

/// A fence on a DEM's grid.
pub(super) struct PlacedFence<'a> {
    fence: &'a Fence,
    grid: &'a Frame,
    /// A circle has its centre.
    pub corners: Vec<Point2<f64>>,
}

impl PlacedFence<'_> {
    /// The fraction of a leg at which it first breaks the fence. Touching a side breaks either kind.
    pub fn first_break(&self, leg: Segment) -> Option<f64> {
        let is_inclusion = self.fence.is_inclusion;
        let FenceShape::Circle { radius_m, .. } = self.fence.shape else {
            if encloses(sides(&self.corners), leg[0]) != is_inclusion {
                return Some(0.0);
            }
            let contacts = sides(&self.corners).filter_map(|side| first_contact(leg, side));
            return contacts.reduce(f64::min);
        };
        let [from_m, to_m] = leg.map(|end| self.grid.offset_m(self.corners[0].into(), end.into()));
        let travel_m = to_m - from_m;
        let nearest = nearest_fraction(-from_m, travel_m);
        let is_wrong =
            |fraction: &f64| ((from_m + travel_m * *fraction).norm() <= radius_m) != is_inclusion;
        [0.0, nearest, 1.0].into_iter().find(is_wrong)
    }
}
