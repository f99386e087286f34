//! Routes, tracks and missions from files, whose content tells their format.

use std::path::Path;

use nalgebra::Point3;
use serde_json::Value;

use super::{ZIP_MAGIC, csv, geojson, gpx, json, kml, mission, only};
use crate::error::{Error, Result};
use crate::mission::Mission;
use crate::terrain::Terrain;
use crate::text::{decode, read_bytes};
use crate::track::Line;
use crate::xml;

/// What a file holds.
pub(crate) enum Content {
    Lines(Vec<Line>),
    Mission(Box<Mission>),
}

/// Reads a route file as points in the DEM's coordinates and metres above sea level. A height that the file lacks
/// is NaN. The format is told by the content: any that [`Plan::save`](crate::Plan::save) writes but `.png`, or KMZ.
///
/// A line's segments are joined, and a mission gives only the straight lines between its items. To check either as it
/// is travelled, use [`read_lines`] or [`Mission::open`].
pub fn read_route(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Vec<Point3<f64>>> {
    let path = path.as_ref();
    let points = Content::read(path, terrain)?.into_points(terrain);
    terrain.heights().health()?;
    points.map_err(|problem| Error::file(path, problem))
}

/// Reads every line of a JSON, GeoJSON, GPX, KML, KMZ or CSV file, for
/// [`Planner::check_lines`](crate::Planner::check_lines).
pub fn read_lines(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Vec<Line>> {
    match Content::read(path.as_ref(), terrain)? {
        Content::Lines(lines) => Ok(lines),
        Content::Mission(_) => Err(Error::file(
            path,
            "is a mission. Read it with Mission::open",
        )),
    }
}

impl Content {
    pub fn read(path: &Path, terrain: &Terrain) -> Result<Self> {
        let bytes = read_bytes(path)?;
        let content = mission::parse(&bytes).and_then(|mission| match mission {
            Some(mission) => Ok(Self::Mission(Box::new(mission))),
            None => parse_lines(&bytes, terrain).map(Self::Lines),
        });
        terrain.heights().health()?;
        content.map_err(|problem| Error::file(path, problem))
    }

    /// As one list of points.
    pub fn into_points(self, terrain: &Terrain) -> Result<Vec<Point3<f64>>, String> {
        match self {
            Self::Mission(mission) => mission.points(terrain, false),
            Self::Lines(lines) => {
                let kind = if lines.iter().all(|line| line.may_be_recorded) {
                    "tracks"
                } else {
                    "lines"
                };
                let line = only(lines, kind)
                    .map_err(|problem| format!("{problem}, or pick one with --line"))?;
                Ok(line.map_or_else(Vec::new, |line| line.segments.concat()))
            }
        }
    }
}

fn parse_lines(bytes: &[u8], terrain: &Terrain) -> Result<Vec<Line>, String> {
    let text = if bytes.starts_with(ZIP_MAGIC) {
        decode(&kml::unzip(bytes)?)
    } else {
        decode(bytes)
    };
    let start = text.trim_start();
    if start.starts_with(['{', '[']) {
        let document: Value = serde_json::from_str(&text)
            .map_err(|cause| format!("is not JSON: {cause}. Export it again"))?;
        if document["type"].is_string() {
            return geojson::read(&document, terrain.frame());
        }
        return Ok(vec![Line::new(json::read(&document, terrain.frame())?)]);
    }
    if !start.starts_with('<') {
        return Ok(vec![Line::new(csv::read(&text, terrain)?).recorded()]);
    }
    let document = xml::parse(start)?;
    let root = document.root_element();
    match root.tag_name().name() {
        "gpx" => gpx::read(root, terrain.frame()),
        _ if xml::all(root, "missionConfig").next().is_some() => {
            Err("is one part of a DJI mission. Give the whole .kmz".to_owned())
        }
        "kml" | "Document" | "Folder" | "Placemark" => kml::read(root, terrain),
        other => Err(format!("is XML of the kind <{other}>. Give GPX or KML")),
    }
}
