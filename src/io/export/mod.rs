//! Routes, missions, zones and rasters to and from files.

pub(crate) mod csv;
mod drawing;
mod format;
pub(crate) mod geojson;
mod geopackage;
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
mod sorties;
mod write;

use std::path::Path;

use self::mission::ParameterFile;
pub use self::options::ExportOptions;
pub use self::read::{Travel, read_lines, read_route};
pub(crate) use self::{format::Format, sorties::Sorties, write::Subject};
pub(crate) use self::{lines::points_of, sorties::numbered, write::RoadTable};
use crate::error::Result;
use crate::io::output::{Output, Staged};
use crate::message::{Message, Notice, NoticeKind, message};

const ABOVE_SEA: &str = "metres above sea level, on the DEM's datum";

/// A file's content, and what its user should be told.
pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    pub notes: Vec<Notice>,
    pub beside: Vec<ParameterFile>,
}

impl Encoded {
    fn alone(bytes: Vec<u8>, notes: Vec<Notice>) -> Self {
        Self {
            bytes,
            notes,
            beside: Vec::new(),
        }
    }

    /// The file itself comes first.
    pub fn stage(&self, output: &Output) -> Result<Vec<Staged>> {
        let mut staged = vec![Staged::of_bytes(output, &self.bytes)?];
        for file in &self.beside {
            staged.extend(file.stage_beside(output)?);
        }
        Ok(staged)
    }

    fn save(mut self, path: &Path) -> Result<Vec<Notice>> {
        for (name, _) in Staged::keep_all(self.stage(&path.into())?)?.iter().skip(1) {
            let words = format!("load the parameters in {} before you fly", name.display());
            self.notes
                .push(Notice::warning(NoticeKind::Parameters, words));
        }
        Ok(self.notes)
    }
}

/// The only one of a file's parts, if it has one. To pick one of several would leave the rest unused.
fn only<T>(mut parts: Vec<T>, kind: &str) -> Result<Option<T>, Message> {
    match parts.len() {
        0 | 1 => Ok(parts.pop()),
        count => Err(message!(
            "holds {count} separate {kind}, and a route is one. Save each in a file of its own"
        )),
    }
}
