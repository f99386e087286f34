//! A reach as a file.

use std::path::Path;

use super::geotiff::Band;
use crate::output::Staged;
use crate::{Error, Objective, Reach, Result};

const UNREACHED: f32 = -9999.0;

impl Reach {
    /// Writes it, whole or not at all: the costs as a GeoTIFF for `.tif`, or a map with isochrones for `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        stage(self, path.as_ref())?.keep()
    }
}

pub(crate) enum Format {
    GeoTiff,
    Png,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("tif" | "tiff") => Ok(Self::GeoTiff),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::file(
                path,
                "the extension picks the format. Use .tif for the costs or .png for a picture",
            )),
        }
    }
}

pub(crate) fn stage(reach: &Reach, path: &Path) -> Result<Staged> {
    match Format::of(path)? {
        Format::Png => Staged::of_bytes(path, &crate::picture::reach::render(reach)?),
        Format::GeoTiff => {
            let name = reach.objective().map_or("cost", Objective::name);
            let band = Band {
                name,
                unit: reach.unit(),
                nodata: Some(UNREACHED),
            };
            band.stage(path, reach.terrain().frame(), |row, costs| {
                reach.copy_row(row, UNREACHED, costs)
            })
        }
    }
}
