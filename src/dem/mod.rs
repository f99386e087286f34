//! Files to terrain. Each format's reader describes its file as a [`Grid`], and `ground` or `layer` interprets that.

mod archive;
mod ascii;
mod bil;
mod bytes;
mod completion;
mod dted;
mod folder;
mod format;
mod gdal_sidecar;
mod geotiff;
mod grid;
mod ground;
mod header;
mod heightmap;
mod hgt;
mod imagery;
#[cfg(feature = "cli")]
pub(crate) mod in_memory;
mod layer;
mod mosaic;
mod names;
mod options;
mod raw;
#[cfg(feature = "download")]
mod remote;
mod resample;
mod sidecar;
mod tiling;
mod untagged;
mod usgs;
mod vrt;
mod xyz;

use std::path::Path;

use self::bytes::Bytes;
use self::grid::{Grid, Purpose};
pub use self::options::{DemOptions, Encoding, HeightDatum, HeightUnit};
#[cfg(feature = "cli")]
pub(crate) use self::remote::is_url;
#[cfg(all(fuzzing, feature = "download"))]
pub use self::remote::parses_as_server_text;
#[cfg(feature = "download")]
pub use self::remote::{Area, COPERNICUS_CREDIT, Downloads};
use crate::{Layer, Result, Terrain};

impl Terrain {
    /// Opens a DEM, or a folder of tiles as one: GeoTIFF, SRTM `.hgt`, USGS `.dem`, DTED, ESRI ASCII, BIL, FLT, XYZ
    /// or PNG, also zipped or gzipped, or a GDAL VRT of those.
    /// Binary formats and tiles are read as their heights are needed.
    ///
    /// ```
    /// let terrain = switchback::Terrain::open("dem/st_helens.tif")?;
    /// assert_eq!(terrain.frame().crs().map(|crs| crs.name()), Some("EPSG:26710"));
    /// # Ok::<(), switchback::Error>(())
    /// ```
    ///
    /// A file that can be read in more than one way is an [`Error::Ambiguous`](crate::Error::Ambiguous), for
    /// [`Terrain::open_with`] to settle.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &DemOptions::default())
    }

    /// Opens a DEM with settings that add to or replace what its file says.
    pub fn open_with(path: impl AsRef<Path>, options: &DemOptions) -> Result<Self> {
        options.check()?;
        ground::terrain(
            read(
                path.as_ref(),
                options.encoding.map_or(Purpose::Heights, Purpose::Colours),
                options.nodata,
            )?,
            options,
        )
    }

    /// Opens a GeoTIFF that is part of the program, as from `include_bytes!`.
    pub fn from_geotiff_bytes(bytes: &'static [u8]) -> Result<Self> {
        let grid = geotiff::read(
            Bytes::in_memory("the embedded GeoTIFF", bytes),
            Purpose::Heights,
        )?;
        ground::terrain(grid, &DemOptions::default())
    }
}

impl Layer {
    /// Opens a mask of blocked cells, on any grid and CRS. A cell of the terrain is blocked if any part of it is.
    /// Ground that the file does not cover is open.
    pub fn open_mask(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Self> {
        layer::layer(
            read(path.as_ref(), Purpose::Layer, None)?,
            terrain,
            layer::Meaning::Mask,
        )
    }

    /// Opens a raster of cost factors, on any grid and CRS. A cell of the terrain takes their mean over its square.
    /// Ground that the file does not cover has no data, which blocks it.
    pub fn open_factors(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Self> {
        layer::layer(
            read(path.as_ref(), Purpose::Layer, None)?,
            terrain,
            layer::Meaning::Factors,
        )
    }
}

/// Opens a raster of classes as factors: `factor` is applied to each stored value, and then as for
/// [`Layer::open_factors`]. A cell that any negative factor touches takes the least of them.
pub(crate) fn open_classes(
    path: &Path,
    terrain: &Terrain,
    factor: impl Fn(f32) -> f32 + Send + Sync + 'static,
) -> Result<Layer> {
    let grid = layer::mapped(read(path, Purpose::Layer, None)?, factor);
    layer::layer(grid, terrain, layer::Meaning::Factors)
}

/// `nodata` is a stored value that means no data. Where tiles are resampled, it must be taken out before that.
fn read(path: &Path, purpose: Purpose, nodata: Option<f64>) -> Result<Grid> {
    #[cfg(feature = "cli")]
    if let Some(grid) = in_memory::read(path) {
        return grid;
    }
    if path.is_dir() {
        return folder::read(path, purpose, nodata);
    }
    let bytes = Bytes::open(path)?;
    if vrt::is_vrt(&bytes.start()?) {
        vrt::read(&bytes, purpose, nodata)
    } else {
        format::read(bytes, purpose)
    }
}
