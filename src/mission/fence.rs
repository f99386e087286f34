//! A mission's own fences: areas to stay in or out of, at every height.

use nalgebra::Point2;

use super::course::in_cells;
use crate::terrain::{Frame, LatLon, Terrain};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fence {
    /// The vehicle must stay inside it. Otherwise it must stay out.
    pub is_inclusion: bool,
    pub shape: FenceShape,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FenceShape {
    Polygon(Vec<LatLon>),
    Circle { centre: LatLon, radius_m: f64 },
}

impl FenceShape {
    pub fn corner_count(&self) -> usize {
        match self {
            Self::Polygon(corners) => corners.len(),
            Self::Circle { .. } => 1,
        }
    }
}

impl Fence {
    /// The index of each leg of a path that breaks the fence, with the share of the leg at which it first does.
    pub(super) fn breaks(
        &self,
        terrain: &Terrain,
        path: &[Point2<f64>],
    ) -> Result<Vec<(usize, f64)>, String> {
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

    fn breaks_polygon(&self, corners: &[Point2<f64>], [from, to]: [Point2<f64>; 2]) -> Option<f64> {
        let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
        // The even-odd rule, on a ray along the row.
        let crosses_ray = |&(a, b): &(&Point2<f64>, &Point2<f64>)| {
            (a.y > from.y) != (b.y > from.y)
                && from.x < a.x + (b.x - a.x) * (from.y - a.y) / (b.y - a.y)
        };
        let starts_inside = sides().filter(crosses_ray).count() % 2 == 1;
        if starts_inside != self.is_inclusion {
            return Some(0.0);
        }
        let crossings = sides().filter_map(|(a, b)| {
            let across = (to - from).perp(&(b - a));
            let leg_share = (a - from).perp(&(b - a)) / across;
            let side_share = (a - from).perp(&(to - from)) / across;
            [leg_share, side_share]
                .iter()
                .all(|share| (0.0..=1.0).contains(share))
                .then_some(leg_share)
        });
        crossings.reduce(f64::min)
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
        let nearest = (-from_m.dot(&travel_m) / travel_m.norm_squared().max(f64::MIN_POSITIVE))
            .clamp(0.0, 1.0);
        let is_wrong =
            |share: &f64| ((from_m + travel_m * *share).norm() <= radius_m) != self.is_inclusion;
        [0.0, nearest, 1.0].into_iter().find(is_wrong)
    }
}
