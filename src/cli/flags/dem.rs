//! The flags that say which DEM to open, and how.

use std::path::PathBuf;

use clap::Args;

use super::{DownloadFlags, maybe};
use crate::cli::embedded::call;
use crate::cli::print::Printer;
use crate::cli::progress;
use crate::dem::{DemOptions, is_url};
use crate::error::{Error, Result};
use crate::terrain::{Location, Terrain};

#[derive(Args)]
pub(crate) struct DemFlags {
    /// The elevation data: GeoTIFF, .hgt, .dem, DTED, ESRI ASCII, BIL, FLT, XYZ, PNG, VRT, a folder of tiles, the URL of a GeoTIFF, or `auto` to download the Copernicus DEM round the places given
    #[arg(value_name = "DEM")]
    pub dem: PathBuf,
    /// The DEM's CRS, where the file lacks it or has it wrong: EPSG:32610, WKT or a PROJ string
    #[arg(long, help_heading = "DEM")]
    crs: Option<String>,
    /// The size of a cell, for a file with no georeference
    #[arg(
        long,
        value_parser = super::length_m, value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    cell_size: Option<f64>,
    /// The unit of the heights: m, ft or us-ft
    #[arg(long, value_name = "UNIT", help_heading = "DEM")]
    z_unit: Option<String>,
    /// What the heights are measured from, where the file does not say: sea or ellipsoid
    #[arg(long, value_name = "sea|ellipsoid", help_heading = "DEM")]
    heights: Option<String>,
    /// The heights of an image's black and white, in metres
    #[arg(
        long,
        value_name = "LOW,HIGH",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    z_range: Option<String>,
    /// How a colour image holds heights: terrarium or terrain-rgb
    #[arg(long, value_name = "NAME", help_heading = "DEM")]
    encoding: Option<String>,
    /// A stored value that means no data, or none to say that cells of exactly 0 are real ground
    #[arg(
        long,
        value_name = "VALUE",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    nodata: Option<String>,
    /// The height to assume where there is no data (0 for the sea); without it such ground is closed
    #[arg(
        long,
        value_parser = super::length_m, value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    void_height: Option<f64>,
    /// An orthophoto or a map to drape over the ground in pictures: a GeoTIFF, or a PNG or JPEG with a world file, in any CRS
    #[arg(long, value_name = "FILE", help_heading = "DEM")]
    imagery: Option<PathBuf>,
    #[command(flatten)]
    downloads: DownloadFlags,
}

impl DemFlags {
    /// `places` are those that the command is given. They are asked for only if the DEM is `auto`.
    pub fn open(
        &self,
        printer: &Printer,
        places: impl FnOnce() -> Result<Vec<Location>>,
    ) -> Result<Terrain> {
        self.open_within(None, printer, places)
    }

    /// The same for a command that knows how far beyond its places it will look.
    pub fn open_within(
        &self,
        surround_m: Option<f64>,
        printer: &Printer,
        places: impl FnOnce() -> Result<Vec<Location>>,
    ) -> Result<Terrain> {
        if let Some(terrain) = call::terrain() {
            return Ok(terrain);
        }
        let options = self.options()?;
        let terrain = if self.is_auto() {
            let area = self.downloads.area(&places()?, surround_m)?;
            self.downloads.copernicus(area, &options, printer)
        } else if self.downloads.surround.is_some() {
            Err(Error::setting(
                "--surround",
                "is for `auto` as the DEM. Drop it",
            ))
        } else {
            progress::during("reading the DEM", || match self.dem.to_str() {
                Some(url) if is_url(url) => {
                    Terrain::open_url(url, &options, &self.downloads.downloads())
                }
                _ => Terrain::open_with(&self.dem, &options),
            })
        }?;
        printer.warn_of(&terrain);
        match &self.imagery {
            Some(path) => progress::during("reading the imagery", || terrain.with_imagery(path)),
            None => Ok(terrain),
        }
    }

    /// A file of that name is given as `./auto`.
    pub fn is_auto(&self) -> bool {
        self.dem.as_os_str() == "auto"
    }

    fn options(&self) -> Result<DemOptions> {
        let z_range = self.z_range.as_deref().map(|text| {
            let range = text.split_once(',').and_then(|(low, high)| {
                Some((low.trim().parse().ok()?, high.trim().parse().ok()?))
            });
            range.ok_or_else(|| {
                Error::setting(
                    "--z-range",
                    format!("'{text}' is not LOW,HIGH in metres, such as 450,4810"),
                )
            })
        });
        let mut options = DemOptions::default();
        options = maybe(
            options,
            self.crs.as_deref().map(str::parse).transpose()?,
            DemOptions::crs,
        );
        options = maybe(options, self.cell_size, DemOptions::cell_size_m);
        options = maybe(
            options,
            self.z_unit.as_deref().map(str::parse).transpose()?,
            DemOptions::z_unit,
        );
        options = maybe(options, z_range.transpose()?, |options, (low, high)| {
            options.z_range_m(low, high)
        });
        options = maybe(
            options,
            self.encoding.as_deref().map(str::parse).transpose()?,
            DemOptions::encoding,
        );
        let heights = self.heights.as_deref().map(str::parse).transpose()?;
        options = maybe(options, heights, DemOptions::heights);
        if let Some(text) = &self.nodata {
            options = options.nodata_from_text(text)?;
        }
        Ok(maybe(options, self.void_height, DemOptions::void_height_m))
    }
}
