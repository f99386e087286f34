//! A window of a terrain on smaller cells. A bilinear patch cut into smaller ones is the same surface.

use nalgebra::Point2;

use super::{Frame, Layer, Terrain, Window};
use crate::Result;

/// A window of a grid, with each cell cut into so many each way. The count is odd, so that the new cells' squares tile
/// the old ones' and the old centres are among the new.
#[derive(Clone)]
pub(crate) struct Subdivision {
    pub frame: Frame,
    first: Point2<f64>,
    parts: f64,
}

impl Subdivision {
    pub fn new(coarse: &Frame, window: Window, parts: usize) -> Result<Self> {
        let first = Point2::new(window.column as f64, window.row as f64);
        let [width, height] = [window.width, window.height].map(|cells| (cells - 1) * parts + 1);
        let parts = parts as f64;
        let corner = coarse.to_map(first.map(|cells| cells - 0.5 / parts).into());
        let [_, x_per_column, x_per_row, _, y_per_column, y_per_row] =
            coarse.transform().map(|it| it / parts);
        let transform = [
            corner.x,
            x_per_column,
            x_per_row,
            corner.y,
            y_per_column,
            y_per_row,
        ];
        Ok(Self {
            frame: Frame::new(width, height, transform, coarse.crs().cloned())?,
            first,
            parts,
        })
    }

    pub fn to_fine(&self, at: Point2<f64>) -> Point2<f64> {
        ((at - self.first) * self.parts).into()
    }

    pub fn to_coarse(&self, at: Point2<f64>) -> Point2<f64> {
        self.first + at.coords / self.parts
    }

    pub fn terrain(&self, coarse: &Terrain) -> Terrain {
        let (own, coarse) = (self.clone(), coarse.clone());
        Terrain::from_fixed_fn(self.frame.clone(), move |column, row| {
            coarse.ground_m(own.to_coarse(Point2::new(column as f64, row as f64))) as f32
        })
    }

    pub fn layer(&self, coarse: &Layer) -> Layer {
        let (own, coarse) = (self.clone(), coarse.clone());
        Layer::from_fixed_fn(&self.frame, move |column, row| {
            let cell = own
                .to_coarse(Point2::new(column as f64, row as f64))
                .map(f64::round);
            coarse.values().get(cell.x as i64, cell.y as i64)
        })
    }
}
