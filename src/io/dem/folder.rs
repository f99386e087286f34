//! A folder of tiles as one raster: which of its files are tiles, and whether they belong together.

use std::path::{Path, PathBuf};

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, Unread};
use super::names::{extension, is_raster_extension, name};
use super::{archive, format, tiling, xyz};
use crate::error::{Error, Result};
use crate::message::{Message, message};
use crate::terrain::MapPoint;

/// Rasters and headers that only describe other files.
const SIDECARS: [&str; 7] = ["ovr", "msk", "aux", "rrd", "hdr", "xml", "vrt"];
/// The stored value of white in a picture of 8 bits.
const WHITE_OF_8_BITS: f64 = 255.0;

/// `nodata` is a stored value that the user says means no data.
pub(super) fn read(folder: &Path, purpose: Purpose, nodata: Option<f64>) -> Result<Grid> {
    let listing = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| Error::unreadable(folder, cause))?;
    paths.sort();
    let unpacked_names: Vec<String> = paths.iter().map(|path| name(path).to_lowercase()).collect();
    let mut grids = Vec::new();
    let mut warnings = Vec::new();
    for path in &paths {
        grids.extend(header(path, purpose, &unpacked_names, &mut warnings)?);
    }
    let Some(first) = grids.first() else {
        let problem =
            "holds no DEM tiles with a georeference. Give the folder that they are in, or a file";
        return Err(Error::file(folder, problem));
    };
    for grid in &grids {
        check_alike(grid, first, purpose)?;
    }
    let mut told = Vec::new();
    for grid in &grids {
        for warning in &grid.warnings {
            if !told.contains(&warning) {
                told.push(warning);
                warnings.push(message!("{}: {}", name(&grid.path), warning));
            }
        }
    }
    let laid = tiling::lay_out(folder, &grids, purpose, nodata)?;
    warnings.extend(laid.warning);
    Ok(Grid {
        path: folder.to_owned(),
        width: laid.size[0],
        height: laid.size[1],
        source: Box::new(laid.mosaic),
        transform: Stated::Known(laid.transform),
        nodata: None,
        warnings,
        ..grids.swap_remove(0)
    })
}

/// What a tile says of itself, with its file closed again. `None` for a file that is no tile.
fn header(
    path: &Path,
    purpose: Purpose,
    names: &[String],
    warnings: &mut Vec<Message>,
) -> Result<Option<Grid>> {
    let own_extension = extension(path);
    let is_other = !path.is_file() && (path.is_dir() || !is_raster_extension(&own_extension));
    if is_other || name(path).starts_with('.') || SIDECARS.contains(&own_extension.as_str()) {
        return Ok(None);
    }
    let bytes = Bytes::open(path)?.for_header();
    let is_archive = matches!(&*own_extension, "zip" | "gz");
    if is_archive && !matches!(*bytes.start()?, [0x1F, 0x8B, ..] | [b'P', b'K', ..]) {
        return Err(bytes.damaged("it is not an archive"));
    }
    let Some(bytes) = archive::unpacked(bytes)? else {
        return Ok(None);
    };
    if is_archive && names.contains(&bytes.name()) {
        // The download still lies beside what was unpacked from it.
        return Ok(None);
    }
    let start = bytes.start()?;
    // Previews and tables lie among tiles, and only reading them tells them apart.
    let is_doubtful = if bytes.extension() == "png" {
        bytes
            .sidecars()
            .text(&["pgw", "pngw", "wld", "png.aux.xml"])?
            .is_none()
    } else if is_raster_extension(&bytes.extension()) || format::has_signature(&start) {
        false
    } else if xyz::is_xyz(&start) {
        true
    } else {
        return Ok(None);
    };
    match format::read_unpacked(bytes, purpose) {
        Ok(grid) if !is_doubtful || matches!(grid.transform, Stated::Known(_)) => {
            let source = Box::new(Unread);
            Ok(Some(Grid { source, ..grid }))
        }
        Err(error) if !is_doubtful => Err(error),
        _ => {
            warnings.push(message!(
                "{} is passed over, as it is not a grid with a georeference",
                name(path)
            ));
            Ok(None)
        }
    }
}

/// Tiles must agree on their CRS, and on what their values mean.
fn check_alike(grid: &Grid, first: &Grid, purpose: Purpose) -> Result<()> {
    let [x, _, _, y, ..] = tiling::transform(first)?;
    let crs = grid.crs.get().ok().flatten();
    let first_crs = first.crs.get().ok().flatten();
    let is_same_crs = match (&crs, &first_crs) {
        (Some(one), Some(other)) => one.agrees_with(other, MapPoint::new(x, y)),
        (one, other) => one.is_none() && other.is_none(),
    };
    if !is_same_crs {
        let [one, other] =
            [&crs, &first_crs].map(|crs| crs.as_ref().map_or("none", |crs| crs.name()));
        return Err(tiling::misfit(
            grid,
            first,
            &format!("their CRSs differ ({one} and {other})"),
        ));
    }
    if grid.height_scale() != first.height_scale() {
        return Err(tiling::misfit(
            grid,
            first,
            "their heights differ in unit, scale, offset or vertical datum",
        ));
    }
    let is_8_bit = |grid: &Grid| grid.white == Some(WHITE_OF_8_BITS);
    if purpose == Purpose::Heights && is_8_bit(grid) != is_8_bit(first) {
        let [picture, other] = if is_8_bit(grid) {
            [grid, first]
        } else {
            [first, grid]
        };
        let problem = format!(
            "has 8 bits a cell and {} has more, so it looks like a hillshade or a mask and not like heights. \
             Give the DEM itself, or move such files out of the folder",
            name(&other.path)
        );
        return Err(Error::file(&picture.path, problem));
    }
    Ok(())
}
