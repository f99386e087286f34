//! A reach or a corridor as a file.

use std::path::Path;

use serde_json::{Value, json};

use super::geotiff::OutputBand;
use super::regions;
use crate::analysis::{Corridor, Reach};
use crate::error::{Error, Result};
use crate::grid::Cell;
use crate::io::output::{Output, Staged};
use crate::picture;
use crate::picture::reach::band_step;
use crate::vehicle::Limit;

const UNREACHED: f32 = -9999.0;
/// Unless isochrones are chosen, there are at most so many.
const MOST_ISOCHRONES: f64 = 10.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    GeoTiff,
    GeoJson,
    Png,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("tif" | "tiff") => Ok(Self::GeoTiff),
            Some("geojson") => Ok(Self::GeoJson),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::file(
                path,
                "the extension picks the format. Use .tif for a raster, .geojson for polygons or .png for a picture",
            )),
        }
    }

    /// The nearest origins have no picture.
    pub fn of_nearest(path: &Path) -> Result<Self> {
        let format = Self::of(path).ok().filter(|&format| format != Self::Png);
        let problem =
            "the extension picks the format. Use .tif for a raster or .geojson for polygons";
        format.ok_or_else(|| Error::file(path, problem))
    }
}

/// An object with the field `ignored_limits`, if its costs do not keep some.
pub(crate) fn noting_ignored(mut object: Value, ignored: &[Limit]) -> Value {
    if !ignored.is_empty() {
        object["ignored_limits"] = ignored.iter().map(|limit| limit.name()).collect();
    }
    object
}

impl Reach {
    /// Writes it, whole or not at all: the costs as a GeoTIFF for `.tif`, isochrones at [`Reach::default_levels`] for
    /// `.geojson`, or a map with isochrones for `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.stage(&path.as_ref().into(), None)?.keep()
    }

    /// Writes the isochrones at these costs to a `.geojson` file, whole or not at all.
    pub fn save_isochrones(&self, path: impl AsRef<Path>, costs: &[f64]) -> Result<()> {
        let path = path.as_ref();
        if Format::of(path).ok() != Some(Format::GeoJson) {
            let problem = "is written as GeoJSON. End its name with .geojson";
            return Err(Error::file(path, problem));
        }
        self.stage(&path.into(), Some(costs))?.keep()
    }

    /// Writes which origin is cheapest, whole or not at all: a GeoTIFF for `.tif`, or [`Reach::catchments`] for
    /// `.geojson`. In both the origins are numbered from 1.
    pub fn save_nearest(&self, path: impl AsRef<Path>) -> Result<()> {
        self.stage_nearest(&path.as_ref().into(), &[])?.keep()
    }

    /// Up to ten round costs in even steps for isochrones. The last holds all that was reached.
    pub fn default_levels(&self) -> Vec<f64> {
        let greatest_cost = self.coverage().greatest_cost;
        if greatest_cost == 0.0 {
            return Vec::new();
        }
        let step = band_step(greatest_cost / MOST_ISOCHRONES, self.cost_kind());
        let count = (greatest_cost / step).ceil() as u32;
        let level = |number| (f64::from(number) * step).min(self.max_cost());
        (1..=count).map(level).collect()
    }

    /// `levels` are the costs of the isochrones in GeoJSON.
    pub(crate) fn stage(&self, path: &Output, levels: Option<&[f64]>) -> Result<Staged> {
        match Format::of(path)? {
            Format::Png => Staged::of_bytes(path, &picture::reach::render(self)?),
            Format::GeoJson => {
                let levels = levels.map_or_else(|| self.default_levels(), <[f64]>::to_vec);
                self.stage_isochrones(path, levels)
            }
            Format::GeoTiff => {
                let name = match self.cost_kind().name() {
                    name if self.ignored_limits().is_empty() => name.to_owned(),
                    name => format!("lower bound of {name}"),
                };
                let band = OutputBand {
                    name: &name,
                    unit: self.unit(),
                    nodata: Some(UNREACHED),
                };
                band.stage(path, self.terrain().frame(), |row, costs| {
                    self.copy_row(row, UNREACHED, costs)
                })
            }
        }
    }

    fn stage_isochrones(&self, path: &Output, mut levels: Vec<f64>) -> Result<Staged> {
        // The largest first, so that a map draws the others over it.
        levels.sort_by(|a, b| b.total_cmp(a));
        levels.dedup();
        let properties = levels.iter().map(|&cost| {
            let name = self.cost_kind().show(cost);
            let properties = json!({"name": name, "cost": cost, "unit": self.unit()});
            noting_ignored(properties, &self.ignored_limits())
        });
        let isochrones = self.isochrones(&levels)?.into_iter().zip(properties);
        regions::stage(path, self.terrain().frame(), isochrones)
    }

    /// `names` are those of the origins, if they have any.
    pub(crate) fn stage_nearest(&self, path: &Output, names: &[&str]) -> Result<Staged> {
        let frame = self.terrain().frame();
        if Format::of_nearest(path)? == Format::GeoJson {
            let properties =
                (0..).map(|index| json!({"number": index + 1, "name": names.get::<usize>(index)}));
            return regions::stage(path, frame, self.catchments()?.into_iter().zip(properties));
        }
        let nearest = self.nearest_field()?;
        let band = OutputBand {
            name: if self.is_inward() {
                "nearest goal"
            } else {
                "nearest start"
            },
            unit: "",
            nodata: Some(0),
        };
        band.stage(path, frame, |row, numbers| {
            nearest.copy_row(row, numbers, |index| index + 1)
        })
    }
}

impl Corridor {
    /// Writes it, whole or not at all: [`Corridor::excess_percent`] as a GeoTIFF for `.tif`, its polygons for
    /// `.geojson`, or a map for `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.stage(&path.as_ref().into())?.keep()
    }

    pub(crate) fn stage(&self, path: &Output) -> Result<Staged> {
        let frame = self.terrain().frame();
        match Format::of(path)? {
            Format::Png => Staged::of_bytes(path, &picture::corridor::render(self)?),
            Format::GeoJson => {
                let properties = json!({
                    "within_percent": self.within_percent(), "best_cost": self.best_cost(), "unit": self.unit(),
                });
                let properties = noting_ignored(properties, &self.ignored_limits());
                regions::stage(path, frame, [(self.region(), properties)])
            }
            Format::GeoTiff => {
                let band = OutputBand {
                    name: "cost over the best",
                    unit: "%",
                    nodata: Some(UNREACHED),
                };
                band.stage(path, frame, |row, values| {
                    for (column, value) in (0..).zip(values) {
                        let excess = self.excess_of(Cell::new(column, row as u32));
                        *value = excess.unwrap_or(UNREACHED);
                    }
                })
            }
        }
    }
}
