//! Files of shapes to zones, roads, destinations and routes.
//!
//! Each format's reader turns its file into features and hands them to a `Gatherer`, which filters them, converts
//! their coordinates and drops those far from the terrain. `zones` and `roads` then say what the rest mean.

mod extent;
pub(crate) mod feature;
pub(crate) mod fence;
mod filter;
pub(crate) mod format;
pub(crate) mod found;
pub(crate) mod gather;
mod geojson;
#[cfg(feature = "geopackage")]
mod geopackage;
mod gpx;
mod heights;
pub(crate) mod json;
mod kml;
mod locate;
mod openair;
pub(crate) mod opened_file;
#[cfg(feature = "osm")]
mod osm_pbf;
mod osm_tags;
mod points;
mod road_kinds;
mod roads;
mod shapes;
mod shp;
mod tidy;
mod values;
mod vector_file;
mod warnings;
pub(crate) mod waypoints;
mod wording;
mod zones;

pub(crate) use points::{ListedSite, points};
pub use road_kinds::RoadKinds;
pub use vector_file::{Loaded, VectorFile};
