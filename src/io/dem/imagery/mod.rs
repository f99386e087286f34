//! Orthophotos and scanned maps, in any CRS, as a drape for a terrain.
//!
//! Nothing is kept but the file's header. Each picture reads only the part that it shows, from the smallest overview
//! that is fine enough, so a mosaic of many gigabytes costs about as much as a small one.

mod level;
mod plain;
mod warp;

use std::fmt;
use std::path::{Path, PathBuf};

use super::bytes::Bytes;
use super::{completion, geotiff, layer};
use crate::error::{Error, Result};
use crate::terrain::{Drape, Frame, Lattice, Rgba, Terrain};
pub(super) use level::Level;

struct Imagery {
    path: PathBuf,
    /// That of the first level.
    frame: Frame,
    /// The whole image, and then its overviews.
    levels: Vec<Box<dyn Level>>,
}

impl Terrain {
    /// The same ground, with an orthophoto or a map draped over it in pictures and in the viewer.
    ///
    /// The file is a GeoTIFF, or a PNG or a JPEG with a world file, in any CRS. One that names no CRS is taken to be
    /// in the DEM's. It has no bearing on any route.
    pub fn with_imagery(self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = Bytes::open(path)?;
        let sidecars = bytes.sidecars().clone();
        let (mut grid, levels) = if geotiff::is_tiff(&bytes.start()?) {
            geotiff::colours::read(bytes)?
        } else {
            plain::read(&bytes)?
        };
        completion::complete(&mut grid, &sidecars)?;
        let is_placed = grid.transform.get()?.is_some();
        let dem = self.native_frame();
        if !is_placed && (grid.width, grid.height) != (dem.width(), dem.height()) {
            let problem = "does not say where it lies. Put its world file and .prj beside it, or export it as a GeoTIFF";
            return Err(Error::file(path, problem));
        }
        let frame = layer::own_frame(&grid, dem)?;
        layer::require_overlap(path, &frame, dem)?;
        Ok(self.draped_with(Imagery {
            path: path.to_owned(),
            frame,
            levels,
        }))
    }
}

impl Drape for Imagery {
    fn colours(&self, frame: &Frame, lattice: Lattice) -> Result<Vec<Rgba>> {
        warp::warp(&self.levels, lattice, |at| {
            layer::convert(frame, &self.frame, at)
        })
    }
}

impl fmt::Debug for Imagery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Imagery").field(&self.path).finish()
    }
}
