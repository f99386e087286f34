//! The integration tests, as one binary because each binary is slow to link.

mod analyses;
#[cfg(feature = "cli")]
mod analysis_commands;
#[cfg(feature = "cli")]
mod batch;
mod changing_files;
#[cfg(feature = "cli")]
mod commands;
mod dem_formats;
#[cfg(feature = "cli")]
mod downloads;
mod edits;
#[cfg(feature = "cli")]
mod every_flag;
mod every_limit;
mod exports;
mod generate;
mod geotiff;
mod graph;
mod grids;
mod heightmap;
mod hosts;
mod imagery;
#[cfg(feature = "cli")]
mod jobs;
mod known_answers;
mod layers;
mod leg_check;
mod many_queries;
mod missions;
mod no_route;
#[cfg(feature = "cli")]
mod nothing_lost;
mod picture;
mod planted;
mod reach;
#[cfg(feature = "cli")]
mod requests;
mod resolution;
mod roads;
mod route_files;
mod search;
mod sensors;
mod sight;
mod simulation;
mod simulation_orders;
mod smoothing;
mod support;
mod tolerance;
mod trajectory;
mod vehicle_files;
mod vehicles;
mod whole_trip;
mod wind;
mod zone_files;
