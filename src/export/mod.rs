//! Routes, zones and rasters to and from files.

pub(crate) mod csv;
mod geojson;
pub(crate) mod geotiff;
mod gpx;
pub(crate) mod json;
mod kml;
mod mission;
mod options;
mod qgc_plan;
pub(crate) mod raster;
pub(crate) mod reach;
mod waypoints;
mod wgs84;

use std::path::Path;

use nalgebra::Point3;
use serde_json::Value;

use self::mission::Mission;
pub use self::options::{Altitude, ExportOptions};
use crate::output::write_whole;
use crate::text::{decode, read_bytes};
use crate::xml;
use crate::{Error, Plan, Result, Route, Terrain};

const ABOVE_SEA: &str = "metres above sea level, on the DEM's datum";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    GeoJson,
    Gpx,
    Kml,
    Csv,
    QgcPlan,
    Waypoints,
    Png,
}

impl Format {
    const BY_EXTENSION: [(&str, Self); 8] = [
        ("json", Self::Json),
        ("geojson", Self::GeoJson),
        ("gpx", Self::Gpx),
        ("kml", Self::Kml),
        ("csv", Self::Csv),
        ("plan", Self::QgcPlan),
        ("waypoints", Self::Waypoints),
        ("png", Self::Png),
    ];

    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let known = Self::BY_EXTENSION
            .iter()
            .find(|(name, _)| extension == *name)
            .map(|&(_, format)| format);
        known.ok_or_else(|| {
            let names = Self::BY_EXTENSION
                .map(|(name, _)| format!(".{name}"))
                .join(", ");
            Error::file(
                path,
                format!(
                    "the extension picks the format, and this one is unknown. Use one of {names}"
                ),
            )
        })
    }
}

/// A file's content, and what its user should be told.
pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    pub notes: Vec<String>,
}

impl Encoded {
    fn save(self, path: &Path) -> Result<Vec<String>> {
        write_whole(&[(path, &self.bytes)]).map(|()| self.notes)
    }
}

impl Plan {
    /// Writes the plan, whole or not at all, in the format that the extension names: `.json`, `.geojson`, `.gpx`,
    /// `.kml`, `.csv`, `.plan`, `.waypoints`, or `.png` for a picture of its map and profile.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &ExportOptions::new()).map(drop)
    }

    /// As [`Plan::save`], with options. Returns the notes and warnings to show to whoever uses the file.
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        options: &ExportOptions,
    ) -> Result<Vec<String>> {
        encode(self, &[], path.as_ref(), options)?.save(path.as_ref())
    }
}

impl Route {
    /// Writes the route in any format of [`Plan::save`] but `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &ExportOptions::new()).map(drop)
    }

    /// As [`Route::save`], with options. Returns the notes and warnings to show to whoever uses the file.
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        options: &ExportOptions,
    ) -> Result<Vec<String>> {
        encode_route(self, None, path.as_ref(), options)?.save(path.as_ref())
    }
}

/// A picture also shows the `others`.
pub(crate) fn encode(
    plan: &Plan,
    others: &[(&str, &Route)],
    path: &Path,
    options: &ExportOptions,
) -> Result<Encoded> {
    match Format::of(path)? {
        Format::Png => Ok(Encoded {
            bytes: crate::picture::render(plan, others)?,
            notes: Vec::new(),
        }),
        _ => encode_route(plan.route(), Some(plan), path, options),
    }
}

fn encode_route(
    route: &Route,
    plan: Option<&Plan>,
    path: &Path,
    options: &ExportOptions,
) -> Result<Encoded> {
    let (format, mut notes) = (Format::of(path)?, Vec::new());
    let mut line = || wgs84::line(route, options.max_waypoints, &mut notes);
    let text = match format {
        Format::Json => Ok(format!(
            "{}\n",
            plan.map_or_else(|| json::route(route), json::plan)
        )),
        Format::GeoJson => {
            line().and_then(|line| geojson::write(route, &line, plan.map(Plan::raw)))
        }
        Format::Gpx => line().map(|line| gpx::write(route, &line)),
        Format::Kml => line().map(|line| kml::write(route, &line)),
        Format::Csv => Ok(csv::write(route, options.max_waypoints)),
        Format::QgcPlan => {
            Mission::of(route, options, &mut notes).map(|it| qgc_plan::write(&it, route.vehicle()))
        }
        Format::Waypoints => {
            Mission::of(route, options, &mut notes).map(|it| waypoints::write(&it))
        }
        Format::Png => Err(
            "a picture shows a whole plan. Save the plan, or choose another extension".to_owned(),
        ),
    };
    Ok(Encoded {
        bytes: text
            .map_err(|problem| Error::file(path, problem))?
            .into_bytes(),
        notes,
    })
}

/// Reads a route file as points in the DEM's coordinates and metres above sea level. A height that the file lacks
/// is NaN. The format is told by the content: any that [`Plan::save`] writes but `.png`, or KMZ.
pub fn read_route(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Vec<Point3<f64>>> {
    let path = path.as_ref();
    let points = parse(&read_bytes(path)?, terrain);
    terrain.heights().health()?;
    points.map_err(|problem| Error::file(path, problem))
}

fn parse(bytes: &[u8], terrain: &Terrain) -> Result<Vec<Point3<f64>>, String> {
    let text = if bytes.starts_with(b"PK\x03\x04") {
        decode(&kml::unzip(bytes)?)
    } else {
        decode(bytes)
    };
    let start = text.trim_start();
    if start.starts_with(['{', '[']) {
        let document: Value = serde_json::from_str(&text)
            .map_err(|cause| format!("is not JSON: {cause}. Export it again"))?;
        if !document["fileType"].is_null() {
            qgc_plan::read(&document)?.path(terrain)
        } else if document["type"].is_string() {
            geojson::read(&document, terrain.frame())
        } else {
            json::read(&document, terrain.frame())
        }
    } else if start.starts_with('<') {
        let document = xml::parse(start)?;
        match document.root_element().tag_name().name() {
            "gpx" => gpx::read(document.root_element(), terrain.frame()),
            "kml" | "Document" | "Folder" | "Placemark" => {
                kml::read(document.root_element(), terrain)
            }
            other => Err(format!("is XML of the kind <{other}>. Give GPX or KML")),
        }
    } else if start.starts_with("QGC WPL") {
        waypoints::read(&text)?.path(terrain)
    } else {
        csv::read(&text, terrain)
    }
}

/// The only line of a file, if it has one. To pick one of several would leave the rest unchecked.
fn only<T>(mut lines: Vec<T>, kind: &str) -> Result<Option<T>, String> {
    match lines.len() {
        0 | 1 => Ok(lines.pop()),
        count => Err(format!(
            "holds {count} separate {kind}, and a route is one. Save each in a file of its own"
        )),
    }
}

fn finite(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// To the micrometre, so that even a very short leg keeps its pitch.
fn rounded_m(metres: f64) -> f64 {
    (metres * 1e6).round() / 1e6 + 0.0
}
