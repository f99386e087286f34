//! The part of a terrain that a map shows, north up and at one scale in every direction.

use nalgebra::{Matrix2, Point2, Vector2};

use super::canvas::Pixel;
use super::scale::span;
use crate::terrain::{Frame, GridPoint, Lattice};

/// The fraction of the map's width or height that the places fill.
const FILLED: f64 = 0.8;
/// So that a very short route still has ground round it.
const LEAST_CELLS_ACROSS: f64 = 12.0;

pub(crate) struct MapWindow {
    pub size_px: Vector2<f64>,
    pub pixel_m: f64,
    /// The place in the middle of the map, in cells.
    middle: Point2<f64>,
    /// From columns and rows to metres east and north, and back.
    to_metres: Matrix2<f64>,
    to_cells: Matrix2<f64>,
}

impl MapWindow {
    /// A window that holds these places with room round them.
    pub fn around(frame: &Frame, places: &[GridPoint], size_px: Vector2<f64>) -> Self {
        let points = || places.iter().map(|&at| Point2::from(at).coords);
        let [low, high] = bounds(points());
        let origin = frame.clamp(((low + high) / 2.0).into());
        let to_metres = frame.to_metres(origin);
        let to_cells = to_metres.try_inverse().unwrap_or_else(Matrix2::zeros);
        let metres = |cells: Vector2<f64>| to_metres * (cells - origin.coords);

        let [low_m, high_m] = bounds(points().map(metres));
        let (right, bottom) = (frame.last().x + 0.5, frame.last().y + 0.5);
        let corners = [(-0.5, -0.5), (right, -0.5), (-0.5, bottom), (right, bottom)];
        let [first_m, last_m] =
            bounds(corners.into_iter().map(|(x, y)| metres(Vector2::new(x, y))));
        let least_m = LEAST_CELLS_ACROSS * to_metres.determinant().abs().sqrt();
        let wanted_m = ((high_m - low_m) / FILLED).sup(&Vector2::repeat(least_m));
        // Gives up some room rather than show the ragged edge of a small DEM.
        let most_m = ((last_m - first_m) * 0.94).sup(&((high_m - low_m) / 0.88));
        let pixel_m = wanted_m.inf(&most_m).component_div(&size_px).max();

        // Slides towards the DEM's middle rather than show what lies beyond its edge, but keeps the places clear.
        let middle_m = Vector2::from_fn(|axis, _| {
            let half_m = size_px[axis] * pixel_m / 2.0;
            let (least, most) = (first_m[axis] + 1.06 * half_m, last_m[axis] - 1.06 * half_m);
            let centre = (low_m[axis] + high_m[axis]) / 2.0;
            let inside = if least <= most {
                centre.max(least).min(most)
            } else {
                (least + most) / 2.0
            };
            let slack_m = (0.9 * half_m - (high_m[axis] - low_m[axis]) / 2.0).max(0.0);
            inside.max(centre - slack_m).min(centre + slack_m)
        });
        Self {
            size_px,
            pixel_m,
            middle: origin + to_cells * middle_m,
            to_metres,
            to_cells,
        }
    }

    /// A square window on the ground within `reach_px` of a place on this one.
    pub(super) fn enlarged(&self, at: GridPoint, reach_px: f64, side_px: f64) -> Self {
        let pixel_m = self.pixel_m * 2.0 * reach_px / side_px;
        Self {
            size_px: Vector2::repeat(side_px),
            pixel_m,
            middle: at.into(),
            ..*self
        }
    }

    pub fn pixel(&self, at: GridPoint) -> Pixel {
        let east_north_px = self.to_metres * (Point2::from(at) - self.middle) / self.pixel_m;
        Pixel::new(
            self.size_px.x / 2.0 + east_north_px.x,
            self.size_px.y / 2.0 - east_north_px.y,
        )
    }

    pub fn place(&self, at: Pixel) -> GridPoint {
        let east_north_px = Vector2::new(at.x - self.size_px.x / 2.0, self.size_px.y / 2.0 - at.y);
        (self.middle + self.to_cells * east_north_px * self.pixel_m).into()
    }

    /// The places of the centres of its pixels.
    pub(super) fn lattice(&self) -> Lattice {
        let east_and_south_m = Matrix2::new(self.pixel_m, 0.0, 0.0, -self.pixel_m);
        Lattice {
            size: self.size_px.map(|side_px| side_px.ceil() as usize),
            first: self.place(Pixel::new(0.5, 0.5)).into(),
            steps: self.to_cells * east_and_south_m,
        }
    }

    pub(super) fn cells_per_pixel(&self) -> f64 {
        self.pixel_m * self.to_cells.determinant().abs().sqrt()
    }

    /// From the rise a column and a row to the grades to the east and the north.
    pub(super) fn grades(&self, rise_m: Vector2<f64>) -> Vector2<f64> {
        self.to_cells.tr_mul(&rise_m)
    }
}

fn bounds(points: impl Iterator<Item = Vector2<f64>> + Clone) -> [Vector2<f64>; 2] {
    let [x, y] = [0, 1].map(|axis| span(points.clone().map(|at| at[axis])).unwrap_or_default());
    [0, 1].map(|end| Vector2::new(x[end], y[end]))
}
