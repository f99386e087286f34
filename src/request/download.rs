//! Downloads a request's DEM, and chooses the area that `auto` covers.

use super::ground::maybe;
use super::outcome::Answer;
use super::runner::{Progress, Run};
use super::task::Task;
use super::value::AUTO;
use crate::error::{Error, Result};
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::{
    Area, COPERNICUS_CREDIT, CostKind, DemOptions, Downloads, LatLon, Location, Objective, Spec,
    Stopped, Terrain,
};

/// How far the ground of a description reaches beyond its points. All of it is read, for the range of its heights.
const INFO_SURROUND_M: f64 = 1000.0;
/// So that a reach at top speed over level ground still ends short of the edge.
const RANGE_TO_SPARE: f64 = 1.1;
const MOST_RANGE_M: f64 = 100_000.0;
/// A fetched file takes 1 GiB, and as much memory while it is made.
const MOST_FETCHED_CELLS: usize = 1 << 28;
/// A fetch advances by squares of this many cells a side.
const STEP_CELLS: usize = 256;

impl Run<'_> {
    /// Reads every height first, so that the download shows its progress and ends at its first failure.
    pub fn fetch(&self) -> Result<Answer> {
        let terrain = self.dem()?;
        let (columns, rows) = (terrain.frame().width(), terrain.frame().height());
        if columns * rows > MOST_FETCHED_CELLS {
            let problem = message!(
                "the area has {columns} x {rows} cells, and a file may have {MOST_FETCHED_CELLS}. Fetch it in parts, into one folder"
            );
            return Err(Error::setting(Setting::Around, problem));
        }
        let steps = |cells: usize| (0..cells as i64).step_by(STEP_CELLS);
        let squares: Vec<_> = steps(rows)
            .flat_map(|row| steps(columns).map(move |column| (column, row)))
            .collect();
        for (done, &(column, row)) in (0..).zip(&squares) {
            let total = squares.len() as u64;
            self.progress(Progress::Counting {
                things: "squares",
                done,
                total,
            });
            if self.runner.cancel.is_cancelled() {
                return Err(Error::Stopped(Stopped::Cancelled));
            }
            terrain.heights().get(column, row);
            terrain.heights().health()?;
        }
        Ok(Answer::Fetched {
            sides_deg: self.area()?.sides_deg(),
            terrain,
        })
    }

    /// `name` is `auto` or a URL.
    pub fn download(&self, name: &str, options: &DemOptions) -> Result<Terrain> {
        if name != AUTO {
            return Terrain::open_url(name, options, &self.downloads());
        }
        let area = self.area()?;
        let terrain = Terrain::copernicus(area, options, &self.downloads())?;
        let words = message!(
            "Copernicus DEM GLO-30, {area}; {} widens it.\n{COPERNICUS_CREDIT}.\n\
             This model includes trees and buildings, as radar saw them, but no masts or wires.",
            Setting::Surround
        );
        self.tell([Notice::note(NoticeKind::Credit, words)]);
        Ok(terrain)
    }

    fn downloads(&self) -> Downloads {
        let request = self.request;
        let (watcher, cancel) = (self.runner.watcher.clone(), self.runner.cancel.clone());
        let mut downloads = Downloads::default()
            .on_progress(move |bytes| watcher.downloaded(bytes))
            .stop_when(move || cancel.is_cancelled());
        downloads = maybe(downloads, request.offline, Downloads::offline);
        downloads = maybe(downloads, request.source.as_ref(), Downloads::source);
        downloads = maybe(downloads, request.cache.as_ref(), Downloads::cache_folder);
        let cache_bytes = request.cache_bytes.map(|bytes| bytes as u64);
        downloads = maybe(downloads, cache_bytes, Downloads::cache_bytes);
        maybe(downloads, request.timeout, Downloads::timeout)
    }

    fn area(&self) -> Result<Area> {
        let places = self.all_places()?;
        if places.is_empty() {
            let problem = "`auto` takes its ground from round the places that are given, and there are none. Give one";
            return Err(Error::setting(Setting::Dem, problem));
        }
        let places = places.iter().map(in_degrees).collect::<Result<Vec<_>>>()?;
        let usual_m = match self.request.task {
            Task::Info => Some(INFO_SURROUND_M),
            Task::Reach => self.range_m()?,
            _ => None,
        };
        match self.request.surround_m.or(usual_m) {
            Some(surround_m) => Area::bounding(&places)?.widened(surround_m),
            None => Area::around(&places),
        }
    }

    /// How far from its sites a reach can go, if that is known.
    fn range_m(&self) -> Result<Option<f64>> {
        let range_m = match self.cost_kind()? {
            CostKind::Plain(Objective::Distance) => self.max_cost()?,
            CostKind::Plain(Objective::Time) => {
                self.max_cost()? * self.vehicle()?.spec(Spec::Speed)
            }
            _ => return Ok(None),
        };
        let is_known = range_m > 0.0 && range_m.is_finite();
        Ok(is_known.then(|| (range_m * RANGE_TO_SPARE).min(MOST_RANGE_M)))
    }
}

/// The Copernicus DEM's own coordinates are longitude and latitude.
fn in_degrees(place: &Location) -> Result<LatLon> {
    match *place {
        Location::LatLon(at) => Ok(at),
        Location::Map(at) => Ok(LatLon::new(at.y, at.x)),
        Location::Grid(_) => {
            let problem =
                format!("`auto` has no cells until its area is known. Give {place} as LAT,LON");
            Err(Error::setting(Setting::Dem, problem))
        }
    }
}
