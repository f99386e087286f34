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

#![warn(missing_docs, missing_debug_implementations)]
#![forbid(unsafe_code)]

// The front ends name the library as any other program does.
extern crate self as switchback;

mod analysis;
// The front ends are tested in `tests/front_ends.rs`, where only the public API is in their reach.
#[cfg(all(feature = "cli", not(test)))]
#[doc(hidden)]
pub mod cli;
mod clock;
mod design;
pub mod drawing;
mod error;
mod explain;
mod geometry;
mod grid;
mod io;
mod lattice;
mod layers;
mod legs;
mod message;
mod mission;
mod names;
mod picture;
mod planner;
mod profile;
mod request;
mod route;
mod search;
pub mod sim;
mod smooth;
mod survey;
mod terrain;
mod threads;
mod track;
mod units;
mod vehicle;
#[cfg(all(feature = "viewer", not(test)))]
mod viewer;
#[cfg(all(feature = "viewer", not(test)))]
mod viewing;

pub use {nalgebra, petgraph, rayon};

pub use analysis::{Amounts, Corridor, CostKind, CostMatrix, NextStep, Reach, Region, Served};
pub use error::{Error, Result};
pub use explain::Diagnosis;
pub use explain::{Explanation, Remedy, Surroundings};
pub use grid::{GraphEdge, Moves, Node, TerrainGraph};
#[cfg(feature = "download")]
pub use io::dem::{Area, COPERNICUS_CREDIT, Downloads};
pub use io::dem::{DemOptions, Encoding, HeightDatum, HeightUnit};
pub use io::export::{ExportOptions, Travel, read_lines, read_route};
pub use io::input_file::{Array, AsInputFile, InputFile, SharedBytes};
pub use io::output::{Output, discard_unfinished_files, refuse_to_write, write_whole};
pub use io::vector::{Loaded, RoadKinds, VectorFile};
pub use layers::{Classes, Destination, LandCover, Road, Traffic, Zone};
pub use message::{Group, Level, Mention, Message, Notice, NoticeKind, Setting, Spelling};
pub use mission::{
    Airframe, Altitude, Autopilot, Command, DjiAircraft, Fence, FenceShape, Mission, MissionItem,
    MissionOptions, MissionPlan, ParameterChange, Parameters, RallyPoint, SmoothedMission,
};
pub use planner::{
    Cancel, Cause, Change, Edit, NoRoute, Place, Plan, Planner, Search, Snap, Stopped, Trip,
    TripPoint,
};
pub use request::{
    Answer, CostTable, DemInfo, Form, Input, Obstacle, Outcome, Progress, Request, Row, Runner,
    Shard, Site, SiteReach, Spot, Status, Tally, Task, Value, Watcher, Written, comparison,
};
pub use route::{
    Breach, Fault, LowPoint, Measures, Motion, Refusal, Report, ReturnHazard, ReturnStretch,
    Returns, Route, Sample, Station, TemperatureRange, Trajectory, Waypoint,
};
pub use search::{AStar, Expansion, Problem, Sliced, Successors};
pub use smooth::Smoothing;
pub use survey::{Camera, PhotoCover, Photography, Scale, Survey, SurveyPlan, SurveyShape};
pub use terrain::{
    Crs, Frame, GridPoint, LatLon, Layer, Location, MapPoint, Source, Statistics, Terrain,
    WaterLevel, Window,
};
pub use track::Line;
pub use vehicle::{Declared, Limit, Objective, Spec, Step, StepCost, Temperature, Vehicle, Wind};
#[cfg(all(feature = "viewer", not(test)))]
pub use viewer::Viewer;

/// The ids of the sound rows of a table of trips or sites. It lets a fuzz target reach a parser that only the command line uses.
#[cfg(feature = "fuzzing")]
pub fn sound_query_ids(bytes: &[u8], has_crs: bool) -> Vec<String> {
    let text = io::text::decode(bytes);
    let trips = io::export::csv::queries::Queries::new(&text, has_crs);
    let trips = trips.iter().flat_map(|table| table.rows());
    let sites = io::export::csv::queries::Queries::of_sites(&text, has_crs);
    let sites = sites.iter().flat_map(|table| table.rows());
    let trips = trips.filter(|row| row.ends.is_ok()).map(|row| row.id);
    let sites = sites.filter(|row| row.ends.is_ok()).map(|row| row.id);
    trips.chain(sites).collect()
}

/// Whether a server's text parses as a list of tiles, and as a `Content-Range`. It lets a fuzz target reach both.
#[cfg(all(feature = "fuzzing", feature = "download"))]
pub use io::dem::parses_as_server_text;

/// The manual's Rust programs run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/analyses.md")]
#[doc = include_str!("../docs/guides/game-loop.md")]
#[doc = include_str!("../docs/rust.md")]
#[doc = include_str!("../docs/simulation.md")]
#[doc = include_str!("../docs/sensors.md")]
struct Manual;
