//! The surface of a sea or a lake, over a DEM that holds its bed.

use nalgebra::Point2;

use super::{Layer, Source, Terrain, Window};
use crate::error::{Error, Result};

/// No water on Earth stands further than this from sea level.
const FARTHEST_LEVEL_M: f64 = 11_000.0;
/// Bilinear ground over a cell's square is lowest at one of the nine places that these offsets give.
const SQUARE_OFFSETS: [f64; 3] = [-0.5, 0.0, 0.5];

impl Terrain {
    /// The same ground, raised to `level_m` wherever it is lower: what an aircraft must clear over water.
    pub fn flooded_to(&self, level_m: f64) -> Result<Self> {
        check_level(level_m)?;
        let surface = Surface {
            bed: self.clone(),
            level_m: level_m as f32,
        };
        let flooded = Self::from_source(self.frame().clone(), surface);
        Ok(Self {
            heights: flooded.heights,
            ..self.clone()
        })
    }

    /// A mask of the cells of which any part lies under `level_m`: what a land vehicle must keep out of.
    pub fn under_water(&self, level_m: f64) -> Result<Layer> {
        check_level(level_m)?;
        let bed = self.clone();
        Ok(Layer::from_fn(self.frame(), move |column, row| {
            let is_wet = |right: f64, down: f64| {
                let place = Point2::new(column as f64 + right, row as f64 + down);
                bed.ground_m(bed.frame().clamp(place)) < level_m
            };
            let is_wet_across = |down| SQUARE_OFFSETS.into_iter().any(|right| is_wet(right, down));
            f32::from(SQUARE_OFFSETS.into_iter().any(is_wet_across))
        }))
    }
}

fn check_level(level_m: f64) -> Result<()> {
    if level_m.abs() <= FARTHEST_LEVEL_M {
        return Ok(());
    }
    let problem =
        format!("{level_m} is not allowed; give the water's height, such as 0 for the sea");
    Err(Error::setting("--water-level", problem))
}

struct Surface {
    bed: Terrain,
    level_m: f32,
}

impl Source for Surface {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.bed.heights().read_without_keeping(window, values)?;
        // No data is under nothing, and stays no data.
        for value in values.iter_mut().filter(|value| **value < self.level_m) {
            *value = self.level_m;
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.bed.heights().block()
    }
}
