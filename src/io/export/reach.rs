//! A reach or a corridor as a file.

use std::path::Path;

use serde_json::{Value, json};

use super::csv::{number_field, text_field};
use super::geotiff::OutputBand;
use super::regions;
use crate::analysis::{Corridor, Reach, Served};
use crate::error::{Error, Result};
use crate::grid::Cell;
use crate::io::output::{Output, Staged};
use crate::message::{Setting, message};
use crate::picture;
use crate::picture::reach::band_step;
use crate::vehicle::Limit;

const UNREACHED: f32 = -9999.0;
/// Unless isochrones are chosen, there are at most so many.
const MOST_ISOCHRONES: f64 = 10.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    GeoTiff,
    /// Polygons, which a `.gpkg` holds as a GeoPackage.
    GeoJson,
    Png,
    /// The table of what was counted.
    Csv,
}

/// What a reach's files show besides its costs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Details<'a> {
    /// The costs of the isochrones, if they were chosen.
    pub levels: Option<&'a [f64]>,
    /// Those of the origins, if they have any.
    pub names: &'a [String],
    pub served: Option<&'a Served>,
}

pub(crate) fn nothing_counted(path: &Path) -> Error {
    Error::file(
        path,
        message!(
            "is the table of what a reach counts. Give reach {}, or write a .tif, .geojson or .png",
            Setting::Count
        ),
    )
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("tif" | "tiff") => Ok(Self::GeoTiff),
            Some("geojson" | "gpkg") => Ok(Self::GeoJson),
            Some("csv") => Ok(Self::Csv),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::file(
                path,
                "the extension picks the format. Use .tif for a raster, .geojson or .gpkg for polygons, .png for a picture or .csv for counts",
            )),
        }
    }

    /// The nearest origins have no picture.
    pub fn of_nearest(path: &Path) -> Result<Self> {
        let format = Self::of(path)
            .ok()
            .filter(|&format| matches!(format, Self::GeoTiff | Self::GeoJson));
        let problem = "the extension picks the format. Use .tif for a raster, or .geojson or .gpkg for polygons";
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
        self.stage(&path.as_ref().into(), Details::default())?
            .keep()
    }

    /// Writes the isochrones at these costs to a `.geojson` file, whole or not at all.
    pub fn save_isochrones(&self, path: impl AsRef<Path>, costs: &[f64]) -> Result<()> {
        let path = path.as_ref();
        if Format::of(path).ok() != Some(Format::GeoJson) {
            let problem = "is written as polygons. End its name with .geojson or .gpkg";
            return Err(Error::file(path, problem));
        }
        self.stage(
            &path.into(),
            Details {
                levels: Some(costs),
                ..Details::default()
            },
        )?
        .keep()
    }

    /// Writes which origin is cheapest, whole or not at all: a GeoTIFF for `.tif`, or [`Reach::catchments`] for
    /// `.geojson`. In both the origins are numbered from 1.
    pub fn save_nearest(&self, path: impl AsRef<Path>) -> Result<()> {
        self.stage_nearest(&path.as_ref().into(), Details::default())?
            .keep()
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

    pub(crate) fn stage(&self, path: &Output, details: Details) -> Result<Staged> {
        match Format::of(path)? {
            Format::Png => Staged::of_bytes(
                path,
                &picture::reach::render(self, details.levels, details.names)?,
            ),
            Format::GeoJson => {
                let levels = details
                    .levels
                    .map_or_else(|| self.default_levels(), <[f64]>::to_vec);
                self.stage_isochrones(path, levels, details.served)
            }
            Format::Csv => {
                let served = details.served.ok_or_else(|| nothing_counted(path))?;
                Staged::of_bytes(path, self.table_of(served, details.names).as_bytes())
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

    /// A row for each site and band, and one for what was not reached, so that the counts add up to the whole.
    fn table_of(&self, served: &Served, names: &[String]) -> String {
        let cost = self.cost_kind().column_name();
        let mut table = format!("site,name,over_{cost},up_to_{cost},count\n");
        for (index, bands) in served.by_site.iter().enumerate() {
            let name = text_field(names.get(index).map_or("", String::as_str));
            let bounds = Vec::from_iter(
                [0.0]
                    .iter()
                    .chain(&served.levels)
                    .chain([&f64::NAN])
                    .map(|&it| number_field(it)),
            );
            let rows = bounds.array_windows().zip(bands);
            for ([over, up_to], &count) in
                rows.filter(|&([_, up_to], &count)| !up_to.is_empty() || count != 0.0)
            {
                table += &format!(
                    "{},{name},{over},{up_to},{}\n",
                    index + 1,
                    number_field(count)
                );
            }
        }
        table + &format!(",not reached,,,{}\n", number_field(served.unreached))
    }

    fn stage_isochrones(
        &self,
        path: &Output,
        mut levels: Vec<f64>,
        served: Option<&Served>,
    ) -> Result<Staged> {
        // The largest first, so that a map draws the others over it.
        levels.sort_by(|a, b| b.total_cmp(a));
        levels.dedup();
        let properties = levels.iter().map(|&cost| {
            let name = self.cost_kind().show(cost);
            let mut properties = json!({"name": name, "cost": cost, "unit": self.unit()});
            if let Some(served) = served {
                properties["count"] = served.within(cost).into();
            }
            noting_ignored(properties, &self.ignored_limits())
        });
        let isochrones = self.isochrones(&levels)?.into_iter().zip(properties);
        regions::stage(path, self.terrain().frame(), isochrones)
    }

    pub(crate) fn stage_nearest(&self, path: &Output, details: Details) -> Result<Staged> {
        let frame = self.terrain().frame();
        if Format::of_nearest(path)? == Format::GeoJson {
            let properties = (0..).map(|index: usize| {
                let mut properties = json!({"number": index + 1, "name": details.names.get(index)});
                if let Some(bands) = details.served.and_then(|it| it.by_site.get(index)) {
                    properties["count"] = bands.iter().sum::<f64>().into();
                }
                properties
            });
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
            Format::Csv => Err(nothing_counted(path)),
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
