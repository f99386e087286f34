//! Files of shapes to zones and roads.
//!
//! Each format's reader turns its file into features and hands them to a `Gatherer`, which filters them, converts
//! their coordinates and drops those far from the terrain. `zones` and `roads` then say what the rest mean.

mod extent;
mod feature;
mod fence;
mod filter;
mod format;
mod gather;
mod geojson;
mod geopackage;
mod heights;
mod json;
mod kml;
mod locate;
mod openair;
#[cfg(feature = "cli")]
mod points;
mod roads;
mod shp;
mod values;
mod vector_file;
mod warnings;
mod wording;
mod zones;

#[cfg(feature = "cli")]
pub(crate) use points::points;
pub use vector_file::{Loaded, VectorFile};
