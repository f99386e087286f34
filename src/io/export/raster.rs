//! A terrain or a layer as a GeoTIFF.

use std::path::Path;

use super::geotiff::OutputBand;
use crate::io::output::{Output, Staged};
use crate::message::Setting;
use crate::terrain::Raster;
use crate::{Error, Frame, Layer, Result, Terrain};

impl Terrain {
    /// Writes the heights as a GeoTIFF of 32-bit floats, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.stage(&path.as_ref().into())?.keep()
    }

    pub(crate) fn stage(&self, path: &Output) -> Result<Staged> {
        stage(self.heights(), "height", "m", path, self.frame())
    }
}

impl Layer {
    /// Writes the values as a GeoTIFF of 32-bit floats, whole or not at all. `frame` is the one it was made for.
    pub fn save(&self, path: impl AsRef<Path>, frame: &Frame) -> Result<()> {
        self.stage(&path.as_ref().into(), frame)?.keep()
    }

    /// The bytes that [`Layer::save`] would write.
    pub fn to_geotiff(&self, frame: &Frame) -> Result<Vec<u8>> {
        let staged = self.stage(&Output::Memory("layer.tif".into()), frame)?;
        let mut kept = Staged::keep_all(vec![staged])?;
        Ok(kept.pop().and_then(|(_, bytes)| bytes).unwrap_or_default())
    }

    pub(crate) fn stage(&self, path: &Output, frame: &Frame) -> Result<Staged> {
        if !self.fits(frame) {
            return Err(Error::setting(
                Setting::Frame,
                "the layer was made for another grid; give the frame it was made with",
            ));
        }
        stage(self.values(), "value", "", path, frame)
    }
}

pub(crate) fn check_name(path: &Path) -> Result<()> {
    match path
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
    {
        Some("tif" | "tiff") => Ok(()),
        _ => Err(Error::file(
            path,
            "is written as a GeoTIFF. End its name with .tif",
        )),
    }
}

fn stage(raster: &Raster, name: &str, unit: &str, path: &Output, frame: &Frame) -> Result<Staged> {
    check_name(path)?;
    let band = OutputBand {
        name,
        unit,
        nodata: Some(f32::NAN),
    };
    let staged = band.stage(path, frame, |row, values| {
        raster.copy_row(0, row as i64, values)
    })?;
    raster.health().map(|()| staged)
}
