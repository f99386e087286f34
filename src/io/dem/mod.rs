//! Files to terrain. Each format's reader describes its file as a [`Grid`], and `ground` or `layer` interprets that.

mod amounts;
mod archive;
mod array;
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

use std::path::{Path, PathBuf};

use self::bytes::Bytes;
use self::grid::{Grid, Purpose};
pub use self::options::{DemOptions, Encoding, HeightDatum, HeightUnit};
#[cfg(all(feature = "fuzzing", feature = "download"))]
pub use self::remote::parses_as_server_text;
#[cfg(feature = "download")]
pub use self::remote::{Area, COPERNICUS_CREDIT, Downloads};
use crate::{InputFile, Layer, Result, Terrain};

/// The extensions of the files that may describe a raster or a shapefile from beside it.
const SIDECARS: [&str; 12] = [
    "prj", "hdr", "tfw", "tifw", "pgw", "pngw", "wld", "blw", "jgw", "dbf", "shx", "cpg",
];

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
    pub fn open(path: impl crate::AsInputFile) -> Result<Self> {
        Self::open_with(path, &DemOptions::default())
    }

    /// Opens a DEM with settings that add to or replace what its file says.
    pub fn open_with(path: impl crate::AsInputFile, options: &DemOptions) -> Result<Self> {
        options.check()?;
        ground::terrain(
            read(
                &path.as_input_file(),
                options.encoding.map_or(Purpose::Heights, Purpose::Colours),
                options.nodata,
            )?,
            options,
        )
    }
}

impl Layer {
    /// Opens a mask of blocked cells, on any grid and CRS. A cell of the terrain is blocked if any part of it is.
    /// Ground that the file does not cover is open.
    pub fn open_mask(path: impl crate::AsInputFile, terrain: &Terrain) -> Result<Self> {
        layer::layer(
            read(&path.as_input_file(), Purpose::Layer, None)?,
            terrain,
            layer::Meaning::Mask,
        )
    }

    /// Opens a raster of cost factors, on any grid and CRS. A cell of the terrain takes their mean over its square.
    /// Ground that the file does not cover has no data, which blocks it.
    pub fn open_factors(path: impl crate::AsInputFile, terrain: &Terrain) -> Result<Self> {
        layer::layer(
            read(&path.as_input_file(), Purpose::Layer, None)?,
            terrain,
            layer::Meaning::Factors,
        )
    }
}

/// Opens a raster of classes as factors: `factor` is applied to each stored value, and then as for
/// [`Layer::open_factors`]. A cell that any negative factor touches takes the least of them.
pub(crate) fn open_classes(
    path: &InputFile,
    terrain: &Terrain,
    factor: impl Fn(f32) -> f32 + Send + Sync + 'static,
) -> Result<Layer> {
    let grid = layer::mapped(read(path, Purpose::Layer, None)?, factor);
    layer::layer(grid, terrain, layer::Meaning::Factors)
}

impl crate::Amounts {
    /// Opens a raster that holds an amount in each cell, such as its people, on any grid and CRS. A cell with no data
    /// holds none.
    ///
    /// Each of its cells is shared among the terrain's by area, so the total over the terrain is kept.
    pub fn open(file: impl crate::AsInputFile, terrain: &Terrain) -> Result<Self> {
        let grid = read(&file.as_input_file(), Purpose::Layer, None)?;
        Self::new(terrain.frame(), amounts::on_cells(grid, terrain)?)
    }
}

/// Every path that opening this one may read: itself, the files that a VRT names, and the sidecars of each.
pub(crate) fn files_of(path: &Path) -> Vec<PathBuf> {
    let mut files = vrt::sources(path);
    files.push(path.to_owned());
    let beside = |file: &PathBuf| SIDECARS.map(|extension| file.with_extension(extension));
    let sidecars = Vec::from_iter(files.iter().flat_map(beside));
    [files, sidecars].concat()
}

/// `nodata` is a stored value that means no data. Where tiles are resampled, it must be taken out before that.
fn read(file: &InputFile, purpose: Purpose, nodata: Option<f64>) -> Result<Grid> {
    let bytes = match file {
        InputFile::Array(array) => return array::read(array),
        InputFile::Path(path) if path.is_dir() => return folder::read(path, purpose, nodata),
        InputFile::Path(path) => Bytes::open(path)?,
        InputFile::Bytes { name, bytes } => Bytes::in_memory(name, bytes.clone()),
    };
    if vrt::is_vrt(&bytes.start()?) {
        vrt::read(&bytes, purpose, nodata)
    } else {
        format::read(bytes, purpose)
    }
}
