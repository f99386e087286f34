//! The flags that say how a DEM is downloaded, and what area `auto` covers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::maybe;
use crate::cli::embedded::call;
use crate::cli::print::Printer;
use crate::cli::progress;
use crate::dem::{Area, COPERNICUS_CREDIT, DemOptions, Downloads};
use crate::error::{Error, Result};
use crate::export::Content;
use crate::planner::{Place, Trip};
use crate::terrain::{Frame, LatLon, Location, MapPoint, Terrain};
use crate::{number, units};

#[derive(Args)]
pub(crate) struct DownloadFlags {
    /// How far the ground of `auto` reaches beyond the places given [default: 10km, or more if they are far apart]
    #[arg(long, value_parser = super::length_m, value_name = "METRES", allow_hyphen_values = true, help_heading = "Downloads")]
    pub surround: Option<f64>,
    /// Use only what is in the cache [env: SWITCHBACK_OFFLINE]
    #[arg(long, help_heading = "Downloads")]
    offline: bool,
    /// A mirror of the Copernicus DEM [env: SWITCHBACK_SOURCE]
    #[arg(long, value_name = "URL", help_heading = "Downloads")]
    source: Option<String>,
    /// Where downloads are kept [default: switchback, in your cache folder] [env: SWITCHBACK_CACHE]
    #[arg(long, value_name = "FOLDER", help_heading = "Downloads")]
    cache: Option<PathBuf>,
    /// The most that is kept [default: 2G] [env: SWITCHBACK_CACHE_SIZE]
    #[arg(long, value_name = "SIZE", value_parser = units::size_bytes, allow_hyphen_values = true, help_heading = "Downloads")]
    cache_size: Option<usize>,
    /// How long a server may be silent before it is tried again [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true, help_heading = "Downloads")]
    timeout: Option<Duration>,
}

impl DownloadFlags {
    pub fn downloads(&self) -> Downloads {
        let mut downloads = Downloads::default().on_progress(progress::count_download);
        downloads = maybe(downloads, self.offline.then_some(true), Downloads::offline);
        downloads = maybe(downloads, self.source.as_ref(), Downloads::source);
        downloads = maybe(downloads, self.cache.as_ref(), Downloads::cache_folder);
        let cache_bytes = self.cache_size.map(|bytes| bytes as u64);
        downloads = maybe(downloads, cache_bytes, Downloads::cache_bytes);
        call::watched(maybe(downloads, self.timeout, Downloads::timeout))
    }

    /// The area round some places. `surround_m` is the command's own default for `--surround`.
    pub fn area(&self, places: &[Location], surround_m: Option<f64>) -> Result<Area> {
        if places.is_empty() {
            let problem = "takes its ground from round the places that are given, and there are none. Give one";
            return Err(Error::setting("auto", problem));
        }
        let places = places.iter().map(in_degrees).collect::<Result<Vec<_>>>()?;
        match self.surround.or(surround_m) {
            Some(surround_m) => Area::bounding(&places)?.widened(surround_m),
            None => Area::around(&places),
        }
    }

    /// Opens the Copernicus DEM, and says what its user must know.
    pub fn copernicus(
        &self,
        area: Area,
        options: &DemOptions,
        printer: &Printer,
    ) -> Result<Terrain> {
        let terrain = Terrain::copernicus(area, options, &self.downloads())?;
        printer.note(format!(
            "Copernicus DEM GLO-30, {area}; --surround widens it.\n\
             {COPERNICUS_CREDIT}.\n\
             This model includes trees and buildings, as radar saw them, but no masts or wires."
        ));
        Ok(terrain)
    }
}

/// The Copernicus DEM's own coordinates are longitude and latitude.
fn in_degrees(place: &Location) -> Result<LatLon> {
    match *place {
        Location::LatLon(at) => Ok(at),
        Location::Map(at) => Ok(LatLon::new(at.y, at.x)),
        Location::Grid(_) => {
            let problem = format!("has no cells until its area is known. Give {place} as LAT,LON");
            Err(Error::setting("auto", problem))
        }
    }
}

/// The places of a trip.
pub(crate) fn locations(trip: &Trip) -> Vec<Location> {
    let places = [&[trip.start()], trip.vias(), trip.goals()].concat();
    places.iter().map(Place::location).collect()
}

/// The places that a route, a track or a mission passes, read before there is any terrain.
pub(crate) fn places_in(path: &Path) -> Result<Vec<Location>> {
    const DEGREE_CELLS: [f64; 6] = [-180.5, 1.0, 0.0, 89.5, 0.0, -1.0];
    let globe = Frame::new(361, 179, DEGREE_CELLS, Some("EPSG:4326".parse()?))?;
    let lines = match Content::read(path, &Terrain::from_fn(globe, |_, _| 0.0))? {
        Content::Mission(mission) => {
            return Ok(mission
                .places()
                .chain(mission.home)
                .map(Location::from)
                .collect());
        }
        Content::Lines(lines) => lines,
    };
    let points = lines.iter().flat_map(|line| &line.segments).flatten();
    Ok(points.map(|at| MapPoint::new(at.x, at.y).into()).collect())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    number::plain(text.trim().trim_end_matches('s').trim_end())
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds, such as 30")
}
