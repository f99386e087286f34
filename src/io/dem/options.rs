//! What the user knows about a DEM that its file does not say, or says wrongly.

use std::path::Path;
use std::str::FromStr;

use crate::io::text::quoted;
use crate::message::{Setting, message};
use crate::{Crs, Error, Result};

/// The unit of a DEM's heights. It parses from `m`, `ft` and `us-ft`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightUnit {
    /// The metre.
    Metre,
    /// The international foot, 0.3048 m.
    Foot,
    /// The US survey foot, 1200/3937 m.
    UsSurveyFoot,
}

impl HeightUnit {
    pub(super) const fn length_m(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Foot => 0.3048,
            Self::UsSurveyFoot => 1200.0 / 3937.0,
        }
    }
}

/// The length of a unit of height as a file names it. `None` if the name says that there is none, and an error that
/// asks for the unit if it is not known.
pub(super) fn named_unit_m(path: &Path, name: &str) -> Option<Result<f64>> {
    Some(match name.trim().to_lowercase().trim_end_matches('s') {
        "" | "unknown" | "unspecified" | "none" => return None,
        "km" | "kilometre" | "kilometer" => Ok(1000.0),
        "dm" | "decimetre" | "decimeter" => Ok(0.1),
        "cm" | "centimetre" | "centimeter" => Ok(0.01),
        "mm" | "millimetre" | "millimeter" => Ok(0.001),
        _ => name.parse().map(HeightUnit::length_m).map_err(|_| {
            let problem = message!(
                "gives its heights in the unknown unit {}. Give {} m, ft or us-ft",
                quoted(name),
                Setting::ZUnit
            );
            Error::ambiguous(path, Setting::ZUnit, problem)
        }),
    })
}

impl FromStr for HeightUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let letters: String = text
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .collect();
        match letters.to_lowercase().as_str() {
            "m" | "metre" | "metres" | "meter" | "meters" => Ok(Self::Metre),
            "ft" | "foot" | "feet" | "internationalfoot" => Ok(Self::Foot),
            "usft" | "ftus" | "footus" | "ussurveyfoot" | "ussurveyfeet" => Ok(Self::UsSurveyFoot),
            _ => Err(Error::setting(
                Setting::ZUnit,
                format!("{text:?} is not a unit of height; write m, ft or us-ft"),
            )),
        }
    }
}

/// What a DEM's heights are measured from. It parses from `sea` and `ellipsoid`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightDatum {
    /// Sea level: the values are used as they are, even if the file calls them depths.
    Sea,
    /// The WGS84 ellipsoid: the heights are brought to sea level with the EGM96 geoid as they are read.
    Ellipsoid,
}

impl FromStr for HeightDatum {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "sea" => Ok(Self::Sea),
            "ellipsoid" => Ok(Self::Ellipsoid),
            _ => Err(Error::setting(
                Setting::Heights,
                format!("{text:?} is not known; write sea or ellipsoid"),
            )),
        }
    }
}

/// How a colour image holds heights. It parses from `terrarium` and `terrain-rgb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Mapzen's: 256 R + G + B / 256 - 32768 metres.
    Terrarium,
    /// Mapbox's: (65536 R + 256 G + B) / 10 - 10000 metres.
    TerrainRgb,
}

impl Encoding {
    pub(super) fn height_m(self, [red, green, blue]: [f32; 3]) -> f32 {
        let packed = f64::from(red) * 65536.0 + f64::from(green) * 256.0 + f64::from(blue);
        match self {
            Self::Terrarium => (packed / 256.0 - 32768.0) as f32,
            Self::TerrainRgb => (packed / 10.0 - 10000.0) as f32,
        }
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "terrarium" => Ok(Self::Terrarium),
            "terrainrgb" | "mapbox" => Ok(Self::TerrainRgb),
            _ => Err(Error::setting(
                Setting::Encoding,
                format!("{text:?} is not known; write terrarium or terrain-rgb"),
            )),
        }
    }
}

/// Settings for [`Terrain::open_with`](crate::Terrain::open_with), which checks them. They win over the file.
///
/// ```no_run
/// use switchback::{DemOptions, Terrain};
///
/// let options = DemOptions::default().cell_size_m(30.0).z_range_m(450.0, 4810.0);
/// let terrain = Terrain::open_with("heightmap.png", &options)?;
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct DemOptions {
    pub(super) crs: Option<Crs>,
    pub(super) cell_size_m: Option<f64>,
    pub(super) z_unit: Option<HeightUnit>,
    pub(super) heights: Option<HeightDatum>,
    pub(super) z_range_m: Option<(f64, f64)>,
    pub(super) encoding: Option<Encoding>,
    pub(super) nodata: Option<f64>,
    pub(super) zeros_are_ground: bool,
    pub(super) void_height_m: Option<f64>,
}

impl DemOptions {
    /// The CRS of the file's coordinates.
    pub fn crs(self, crs: Crs) -> Self {
        Self {
            crs: Some(crs),
            ..self
        }
    }

    /// The side of a cell, in place of any georeference: the lower left corner is at 0,0 and y points north.
    pub fn cell_size_m(self, cell_size_m: f64) -> Self {
        Self {
            cell_size_m: Some(cell_size_m),
            ..self
        }
    }

    /// The unit of the file's heights.
    pub fn z_unit(self, unit: HeightUnit) -> Self {
        Self {
            z_unit: Some(unit),
            ..self
        }
    }

    /// What the file's heights are measured from. Unless the file or this says otherwise, it is sea level.
    pub fn heights(self, datum: HeightDatum) -> Self {
        Self {
            heights: Some(datum),
            ..self
        }
    }

    /// The heights of an image's black and white.
    pub fn z_range_m(self, low_m: f64, high_m: f64) -> Self {
        Self {
            z_range_m: Some((low_m, high_m)),
            ..self
        }
    }

    /// How a colour image holds its heights.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self {
            encoding: Some(encoding),
            ..self
        }
    }

    /// A stored value that means no data, besides any that the file names.
    pub fn nodata(self, value: f64) -> Self {
        Self {
            nodata: Some(value),
            ..self
        }
    }

    /// Says that cells of exactly 0 are real ground, however high the cliffs round them.
    ///
    /// Without this, a route over zeros that look like missing data is an [`Error::Ambiguous`].
    pub fn zeros_are_ground(self) -> Self {
        Self {
            zeros_are_ground: true,
            ..self
        }
    }

    /// The height of cells with no data, such as 0 for the sea. Without it they are closed.
    pub fn void_height_m(self, height_m: f64) -> Self {
        Self {
            void_height_m: Some(height_m),
            ..self
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_height = |height_m: f64| (height_m as f32).is_finite();
        if let Some(size_m) = self
            .cell_size_m
            .filter(|size_m| !(1e-5..=1e6).contains(size_m))
        {
            return Err(Error::setting(
                Setting::CellSize,
                format!("is {size_m}; give metres from 0.00001 to 1000000"),
            ));
        }
        if self.cell_size_m.is_some() && self.crs.is_some() {
            return Err(Error::setting(
                Setting::CellSize,
                message!(
                    "gives the DEM no place on a map, so {} cannot apply; drop one",
                    Setting::Crs
                ),
            ));
        }
        if let Some((low, high)) = self
            .z_range_m
            .filter(|&(low, high)| !(is_height(low) && is_height(high) && low < high))
        {
            return Err(Error::setting(
                Setting::ZRange,
                format!("is {low},{high}; give LOW,HIGH in metres, the lower first"),
            ));
        }
        if self.z_range_m.is_some() && self.z_unit.is_some_and(|unit| unit != HeightUnit::Metre) {
            return Err(Error::setting(
                Setting::ZUnit,
                message!(
                    "cannot apply with {}, which is in metres; drop one",
                    Setting::ZRange
                ),
            ));
        }
        if self.encoding.is_some()
            && (self.z_range_m.is_some()
                || self.z_unit.is_some_and(|unit| unit != HeightUnit::Metre))
        {
            return Err(Error::setting(
                Setting::Encoding,
                message!(
                    "gives metres, so {} and {} cannot apply; drop one",
                    Setting::ZRange,
                    Setting::ZUnit
                ),
            ));
        }
        if let Some(height_m) = self.void_height_m.filter(|&height_m| !is_height(height_m)) {
            return Err(Error::setting(
                Setting::VoidHeight,
                format!("is {height_m}; give a height in metres, as 0"),
            ));
        }
        Ok(())
    }
}
