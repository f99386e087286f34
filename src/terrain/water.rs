//! The surface of a sea or a lake, over a DEM that holds its bed.

use std::str::FromStr;

use nalgebra::Point2;

use super::{EARTH_GRAVITY_M_S2, Layer, Source, Terrain, Window};
use crate::error::{Error, Result};
use crate::message::Setting;

/// No water on Earth stands further than this from sea level.
const FARTHEST_LEVEL_M: f64 = 11_000.0;
/// Bilinear ground over a cell's square is lowest at one of the nine places that these offsets give.
const SQUARE_OFFSETS: [f64; 3] = [-0.5, 0.0, 0.5];

/// Where water stands over a DEM. It parses from a length such as `0` or `-1400ft`, and from `none`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WaterLevel {
    /// There is none: ground below sea level is dry land, as in Death Valley.
    Dry,
    /// The height of its surface above sea level, in metres.
    At(f64),
}

impl FromStr for WaterLevel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self::Dry);
        }
        crate::units::length_m(text).map(Self::At).ok_or_else(|| {
            let fix = "give the water's height, such as 0 for the sea, or none for dry land";
            Error::setting(
                Setting::WaterLevel,
                format!("{text:?} is not a height; {fix}"),
            )
        })
    }
}

impl Terrain {
    /// The same ground, known to be dry land even where it lies below sea level.
    ///
    /// Without this or [`Terrain::flooded_to`], a mission that goes more than 10 m below sea level is refused, since
    /// the DEM may hold a sea bed.
    pub fn dry(&self) -> Self {
        Self {
            is_water_known: true,
            ..self.clone()
        }
    }

    /// Whether its ground below sea level may be the bed of a sea.
    pub(crate) fn may_hold_a_sea_bed(&self) -> bool {
        !self.is_water_known && self.frame().gravity_m_s2() == EARTH_GRAVITY_M_S2
    }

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
            ..self.dry()
        })
    }

    /// A mask of the cells of which any part lies under `level_m`: what a land vehicle must keep out of.
    pub fn under_water(&self, level_m: f64) -> Result<Layer> {
        check_level(level_m)?;
        let bed = self.clone();
        Ok(Layer::from_fixed_fn(self.frame(), move |column, row| {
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
    Err(Error::setting(Setting::WaterLevel, problem))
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
