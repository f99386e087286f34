//! A mission's own fences: areas to stay in or out of, at every height.

use nalgebra::Point2;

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

impl Fence {
    /// The index of each leg of a path that breaks the fence, with the fraction of the leg at which it first does.
    pub(super) fn breaks(
        &self,
        terrain: &Terrain,
        path: &[Point2<f64>],
    ) -> Result<Vec<(usize, f64)>, Message> {
        let legs = path.array_windows().enumerate();
        Ok(match &self.shape {
            FenceShape::Polygon(corners) => {
                let corners = corners
                    .iter()
                    .map(|&at| in_cells(terrain, at))
                    .collect::<Result<Vec<_>, _>>()?;
                legs.filter_map(|(index, &leg)| Some((index, self.breaks_polygon(&corners, leg)?)))
                    .collect()
            }
            &FenceShape::Circle { centre, radius_m } => {
                let centre = in_cells(terrain, centre)?;
                let broken = |leg| self.breaks_circle(terrain.frame(), centre, radius_m, leg);
                legs.filter_map(|(index, &leg)| Some((index, broken(leg)?)))
                    .collect()
            }
        })
    }

    /// Touching a side breaks either kind of fence.
    fn breaks_polygon(&self, corners: &[Point2<f64>], leg: Segment) -> Option<f64> {
        if encloses(sides(corners), leg[0]) != self.is_inclusion {
            return Some(0.0);
        }
        let contacts = sides(corners).filter_map(|side| first_contact(leg, side));
        contacts.reduce(f64::min)
    }

    fn breaks_circle(
        &self,
        grid: &Frame,
        centre: Point2<f64>,
        radius_m: f64,
        leg: [Point2<f64>; 2],
    ) -> Option<f64> {
        let [from_m, to_m] = leg.map(|end| grid.offset_m(centre.into(), end.into()));
        let travel_m = to_m - from_m;
        let nearest = nearest_fraction(-from_m, travel_m);
        let is_wrong = |fraction: &f64| {
            ((from_m + travel_m * *fraction).norm() <= radius_m) != self.is_inclusion
        };
        [0.0, nearest, 1.0].into_iter().find(is_wrong)
    }
}
