//! Routes, tracks and missions from files, whose content tells their format.

use std::path::Path;

use nalgebra::Point3;

use super::{csv, json, lines, mission, only};
use crate::error::{Error, Result};
use crate::io::vector;
use crate::io::vector::VectorFile;
use crate::io::vector::format::Format;
use crate::io::vector::found::Purpose;
use crate::io::vector::opened_file::OpenedFile;
use crate::message::{Message, Setting, message};
use crate::mission::Mission;
use crate::terrain::Terrain;
use crate::track::Line;

/// What a file of routes, tracks or a mission holds.
#[derive(Debug, Clone)]
pub enum Travel {
    /// Routes or recorded tracks.
    Lines(Vec<Line>),
    /// A mission.
    Mission(Box<Mission>),
}

/// Reads a route file as points in the DEM's coordinates and metres above sea level. A height that the file lacks
/// is NaN. The format is told by the content: any that [`Plan::save`](crate::Plan::save) writes but `.png` and
/// `.dxf`, a KMZ, a shapefile or a GeoPackage. `FILE::LAYER` and `FILE::KEY=VALUE` pick a part of a file of shapes.
///
/// A line's segments are joined, and a mission gives only the straight lines between its items. To check either as it
/// is travelled, use [`read_lines`] or [`Mission::open`].
pub fn read_route(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Vec<Point3<f64>>> {
    let path = path.as_ref();
    let points = Travel::open(path, terrain)?.into_points(terrain);
    terrain.heights().health()?;
    points.map_err(|problem| Error::file(path, problem))
}

/// Reads every line of a JSON, GeoJSON, GPX, KML, KMZ, CSV, shapefile or GeoPackage, for
/// [`Planner::check_lines`](crate::Planner::check_lines).
pub fn read_lines(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Vec<Line>> {
    match Travel::open(path.as_ref(), terrain)? {
        Travel::Lines(lines) => Ok(lines),
        Travel::Mission(_) => Err(Error::file(
            path,
            "is a mission. Read it with Mission::open",
        )),
    }
}

impl Travel {
    /// Reads any file that [`read_lines`] or [`Mission::open`] does.
    pub fn open(file: impl crate::AsInputFile, terrain: &Terrain) -> Result<Self> {
        let file = VectorFile::with_choices(&file.as_input_file());
        let input = OpenedFile::open_file_or_pipe(file.file())?;
        let content = Self::parse(&input, &file, terrain);
        terrain.heights().health()?;
        content.map_err(|problem| input.blame(problem))
    }

    /// `choices` says which layer and features are wanted of a file of shapes.
    fn parse(input: &OpenedFile, choices: &VectorFile, terrain: &Terrain) -> Result<Self, Message> {
        let format = Format::of(input)?;
        let content = match (mission::parse(input, format)?, format) {
            (Some(mission), _) => Self::Mission(Box::new(mission)),
            (_, Format::Foreign(other)) => return Err(other.not_a_route().into()),
            (_, Format::RouteJson) => {
                let document = vector::json::parse(input.text()?)?;
                Self::Lines(vec![Line::new(json::read(&document, terrain.frame())?)])
            }
            _ if format.may_be_table() => Self::Lines(vec![
                Line::new(csv::read(input.text()?, terrain)?).recorded(),
            ]),
            _ => {
                let gathered =
                    choices.gather_from(input, format, Some(terrain.frame()), Purpose::Route)?;
                return lines::lines(&gathered, terrain).map(Self::Lines);
            }
        };
        if choices.has_choices() {
            return Err("has no layers or attributes to pick from. Give only its path".into());
        }
        Ok(content)
    }

    /// A mission's home, or the start of the only line.
    pub(crate) fn home(&self) -> Option<crate::Location> {
        match self {
            Self::Mission(mission) => mission.home.map(Into::into),
            Self::Lines(lines) => {
                let start = lines
                    .first()
                    .filter(|_| lines.len() == 1)?
                    .segments
                    .first()?
                    .first()?;
                Some(crate::MapPoint::new(start.x, start.y).into())
            }
        }
    }

    /// As one list of points.
    pub(crate) fn into_points(self, terrain: &Terrain) -> Result<Vec<Point3<f64>>, Message> {
        match self {
            Self::Mission(mission) => mission.points(terrain, false),
            Self::Lines(lines) => {
                let kind = if lines.iter().all(|line| line.may_be_recorded) {
                    "tracks"
                } else {
                    "lines"
                };
                let line = only(lines, kind).map_err(|problem| {
                    message!("{}, or pick one with {}", problem, Setting::Line)
                })?;
                Ok(line.map_or_else(Vec::new, |line| line.segments.concat()))
            }
        }
    }
}
