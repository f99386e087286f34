//! Route planning for land and air vehicles over real elevation data.
//!
//! Open a [`Terrain`], choose a [`Vehicle`], and ask a [`Planner`]. A route that it returns keeps the vehicle's
//! limits at every point of every leg.
//!
//! ```
//! use switchback::{LatLon, Planner, Terrain, Vehicle};
//!
//! let terrain = Terrain::open("dem/st_helens.tif")?;
//! let (from, to) = (LatLon::new(46.2005, -122.2420), LatLon::new(46.2005, -122.1350));
//! let plan = Planner::new(&terrain, Vehicle::helicopter()).plan(from, to)?;
//! println!("{} points became {}", plan.raw().len(), plan.route().len());
//! # Ok::<(), switchback::Error>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod dem;
mod error;
mod export;
mod foreign;
mod grid;
mod lattice;
mod layers;
mod legs;
mod mission;
mod number;
mod output;
mod picture;
mod planner;
mod profile;
mod route;
mod search;
pub mod sim;
mod smooth;
mod terrain;
mod text;
mod track;
mod units;
mod vehicle;
#[cfg(feature = "viewer")]
mod viewer;
mod xml;

pub use {nalgebra, petgraph};

#[cfg(feature = "download")]
pub use dem::{Area, COPERNICUS_CREDIT, Downloads};
pub use dem::{DemOptions, Encoding, HeightDatum, HeightUnit};
pub use error::{Error, Result};
pub use export::{ExportOptions, read_lines, read_route};
pub use grid::{GraphEdge, Moves, Node, TerrainGraph};
pub use layers::{Classes, Destination, LandCover, Loaded, Road, VectorFile, Zone};
pub use mission::{Altitude, Autopilot, Mission, MissionOptions, MissionPlan};
pub use planner::{
    Cancel, Corridor, CostMatrix, Explanation, NoRoute, Place, Plan, Planner, Reach, Region,
    Search, Snap, Stopped, Surroundings, Trip, TripPoint,
};
pub use route::{Breach, Fault, LowPoint, Measures, Report, Route, Sample, Station};
pub use search::{AStar, Expansion, Problem, Successors};
pub use smooth::Smoothing;
pub use terrain::{
    Coarsening, Crs, Frame, GridPoint, LatLon, Layer, Location, MapPoint, Source, Statistics,
    Terrain, Window,
};
pub use track::Line;
pub use vehicle::{Limit, Objective, Spec, Step, StepCost, Vehicle, Wind};
#[cfg(feature = "viewer")]
pub use viewer::Viewer;

/// The ids of the sound rows of a table of trips or sites. It lets a fuzz target reach a parser that only the command line uses.
#[cfg(fuzzing)]
pub fn sound_query_ids(bytes: &[u8], has_crs: bool) -> Vec<String> {
    let text = text::decode(bytes);
    let trips = export::csv::queries::Queries::new(&text, has_crs);
    let trips = trips.iter().flat_map(|table| table.rows());
    let sites = export::csv::queries::Queries::of_sites(&text, has_crs);
    let sites = sites.iter().flat_map(|table| table.rows());
    let trips = trips.filter(|row| row.ends.is_ok()).map(|row| row.id);
    let sites = sites.filter(|row| row.ends.is_ok()).map(|row| row.id);
    trips.chain(sites).collect()
}

/// Whether a server's text parses as a list of tiles, and as a `Content-Range`. It lets a fuzz target reach both.
#[cfg(all(fuzzing, feature = "download"))]
pub use dem::parses_as_server_text;
pub(crate) fn tune(name: &str, default: f64) -> f64 {
    static ALL: std::sync::LazyLock<Vec<(String, f64)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("T_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    ALL.iter()
        .find(|(k, _)| k == name)
        .map_or(default, |(_, v)| *v)
}

thread_local! { static COUNTS: std::cell::Cell<[f64; 6]> = const { std::cell::Cell::new([0.0; 6]) }; static LAST: std::cell::Cell<Option<std::time::Instant>> = const { std::cell::Cell::new(None) }; }
pub(crate) fn count(kind: usize, cells: f64) {
    let mut c = COUNTS.get();
    c[kind] += 1.0;
    c[kind + 3] += cells;
    COUNTS.set(c);
}
pub(crate) fn trace(stage: &str, cost: f64, points: usize) {
    if tune("TRACE", 0.0) > 0.0 {
        let us = LAST.get().map_or(0, |last| last.elapsed().as_micros());
        let c = COUNTS.take();
        eprintln!(
            "TRACE {stage} {cost} {points} {us} {} {} {} {} {} {}",
            c[0], c[1], c[2], c[3], c[4], c[5]
        );
        LAST.set(Some(std::time::Instant::now()));
    }
}
