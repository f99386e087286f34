//! Routes, missions, zones and rasters to and from files.

pub(crate) mod csv;
mod dxf;
mod format;
pub(crate) mod geojson;
pub(crate) mod geotiff;
mod gpx;
pub(crate) mod json;
mod kml;
mod lines;
mod mission;
mod options;
pub(crate) mod raster;
pub(crate) mod reach;
mod read;
pub(crate) mod regions;
mod write;

use std::path::Path;

pub use self::options::ExportOptions;
#[cfg(feature = "cli")]
pub(crate) use self::read::Content;
pub use self::read::{read_lines, read_route};
#[cfg(any(feature = "cli", feature = "viewer"))]
pub(crate) use self::{format::Format, write::Subject};
use crate::error::Result;
use crate::output::write_whole;

const ABOVE_SEA: &str = "metres above sea level, on the DEM's datum";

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

/// The only one of a file's parts, if it has one. To pick one of several would leave the rest unused.
fn only<T>(mut parts: Vec<T>, kind: &str) -> Result<Option<T>, String> {
    match parts.len() {
        0 | 1 => Ok(parts.pop()),
        count => Err(format!(
            "holds {count} separate {kind}, and a route is one. Save each in a file of its own"
        )),
    }
}
