//! A folder of tiles as one raster: which files are tiles, and where each lies.

use std::path::{Path, PathBuf};

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, Unread};
use super::mosaic::{Mosaic, Tile};
use super::{archive, format, xyz};
use crate::{Error, MapPoint, Result, Window};

/// How far off the common grid a tile's corner may lie, as coordinates are rounded.
const OFF_GRID_CELLS: f64 = 0.05;
/// Rasters and headers that only describe another file.
const SIDECARS: [&str; 6] = ["ovr", "msk", "aux", "rrd", "hdr", "xml"];

pub(super) fn read(folder: &Path, purpose: Purpose) -> Result<Grid> {
    let listing = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| Error::unreadable(folder, &cause))?;
    paths.sort();
    let (mut grids, mut warnings) = (Vec::new(), Vec::new());
    for path in paths {
        grids.extend(header(&path, purpose, &mut warnings)?);
    }
    let Some(first) = grids.first() else {
        return Err(Error::file(
            folder,
            "holds no DEM tiles with a georeference. Give the folder that they are in, or a file",
        ));
    };
    let origin = transform(first)?;
    let corners = grids
        .iter()
        .map(|grid| corner_cells(grid, first))
        .collect::<Result<Vec<_>>>()?;
    let (left, top) = corners
        .iter()
        .fold((0.0_f64, 0.0_f64), |(left, top), &(x, y)| {
            (left.min(x), top.min(y))
        });
    let tile = |(grid, (column, row)): (&Grid, (f64, f64))| Tile {
        path: grid.path.clone(),
        place: Window {
            column: (column - left) as usize,
            row: (row - top) as usize,
            width: grid.width,
            height: grid.height,
        },
    };
    let tiles: Vec<Tile> = grids.iter().zip(corners).map(tile).collect();
    let width = tiles
        .iter()
        .map(|tile| tile.place.column.saturating_add(tile.place.width))
        .max()
        .unwrap_or(0);
    let height = tiles
        .iter()
        .map(|tile| tile.place.row.saturating_add(tile.place.height))
        .max()
        .unwrap_or(0);
    Grid::check_size(folder, width, height)?;
    let [x, x_per_column, x_per_row, y, y_per_column, y_per_row] = origin;
    let (x, y) = (
        x + left * x_per_column + top * x_per_row,
        y + left * y_per_column + top * y_per_row,
    );
    let mut told = Vec::new();
    for (grid, warning) in grids
        .iter()
        .flat_map(|grid| grid.warnings.iter().map(move |warning| (grid, warning)))
    {
        if !told.contains(&warning) {
            told.push(warning);
            warnings.push(format!("{}: {warning}", name(&grid.path)));
        }
    }
    Ok(Grid {
        path: folder.to_owned(),
        width,
        height,
        source: Box::new(Mosaic::new(tiles, purpose)),
        transform: Stated::Known([x, x_per_column, x_per_row, y, y_per_column, y_per_row]),
        nodata: None,
        warnings,
        ..grids.swap_remove(0)
    })
}

fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// What a tile says of itself, with its file closed again. `None` for a file that is no tile.
fn header(path: &Path, purpose: Purpose, warnings: &mut Vec<String>) -> Result<Option<Grid>> {
    let extension = format::extension(path);
    let is_other = !path.is_file() && (path.is_dir() || !format::is_raster_extension(&extension));
    if is_other || name(path).starts_with('.') || SIDECARS.contains(&extension.as_str()) {
        return Ok(None);
    }
    let bytes = Bytes::open(path)?.for_header();
    let is_archive = matches!(&*extension, "zip" | "gz");
    if is_archive && !matches!(*bytes.start()?, [0x1F, 0x8B, ..] | [b'P', b'K', ..]) {
        return Err(bytes.damaged("it is not an archive"));
    }
    let Some(bytes) = archive::unpacked(bytes)? else {
        return Ok(None);
    };
    let (extension, start) = (bytes.extension(), bytes.start()?);
    // Previews and tables lie among tiles, and only reading them tells them apart.
    let is_doubtful = if extension == "png" {
        bytes
            .sidecars()
            .text(&["pgw", "pngw", "wld", "png.aux.xml"])?
            .is_none()
    } else if format::is_raster_extension(&extension) || format::has_signature(&start) {
        false
    } else if xyz::is_xyz(&start) {
        true
    } else {
        return Ok(None);
    };
    match format::read_unpacked(bytes, purpose) {
        Ok(grid) if !is_doubtful || matches!(grid.transform, Stated::Known(_)) => Ok(Some(Grid {
            source: Box::new(Unread),
            ..grid
        })),
        Err(error) if !is_doubtful => Err(error),
        _ => {
            warnings.push(format!(
                "{} is passed over, as it is not a grid with a georeference",
                name(path)
            ));
            Ok(None)
        }
    }
}

fn transform(grid: &Grid) -> Result<[f64; 6]> {
    let problem = "has no georeference, so it has no place among the tiles. Add a world file, or move it out of the folder";
    grid.transform
        .get()?
        .ok_or_else(|| Error::file(&grid.path, problem))
}

/// The column and row of a tile's first cell on the grid of `first`.
fn corner_cells(grid: &Grid, first: &Grid) -> Result<(f64, f64)> {
    let misfit = |how: String| {
        let fix = "Move one out of the folder, or merge them with gdalwarp";
        Err(Error::file(
            &grid.path,
            format!("does not fit {}: {how}. {fix}", name(&first.path)),
        ))
    };
    let ([x0, a, b, y0, c, d], own) = (transform(first)?, transform(grid)?);
    let (crs, first_crs) = (
        grid.crs.get().ok().flatten(),
        first.crs.get().ok().flatten(),
    );
    let is_same_crs = match (&crs, &first_crs) {
        (Some(one), Some(other)) => one.agrees_with(other, MapPoint::new(x0, y0)),
        (one, other) => one.is_none() && other.is_none(),
    };
    if !is_same_crs {
        let [one, other] =
            [&crs, &first_crs].map(|crs| crs.as_ref().map_or("none", |crs| crs.name()));
        return misfit(format!("their CRSs differ ({one} and {other})"));
    }
    let heights = |grid: &Grid| {
        let unit_m = grid
            .height_unit_m
            .get()
            .ok()
            .flatten()
            .or_else(|| grid.crs.get().ok()??.height_unit_m());
        (
            grid.scale,
            grid.offset,
            unit_m.unwrap_or(1.0),
            grid.white.filter(|_| grid.is_picture),
        )
    };
    if heights(grid) != heights(first) {
        return misfit("their heights differ in unit, scale or offset".to_owned());
    }
    let on_grid = |column: f64, row: f64| {
        let (x, y) = (
            own[0] - x0 + column * own[1] + row * own[2],
            own[3] - y0 + column * own[4] + row * own[5],
        );
        (
            (d * x - b * y) / (a * d - b * c) - column,
            (a * y - c * x) / (a * d - b * c) - row,
        )
    };
    let is_near = |one: (f64, f64), other: (f64, f64)| {
        (one.0 - other.0).hypot(one.1 - other.1) <= OFF_GRID_CELLS
    };
    let corner = on_grid(0.0, 0.0);
    let whole = (corner.0.round(), corner.1.round());
    if !(is_near(on_grid(grid.width as f64, 0.0), corner)
        && is_near(on_grid(0.0, grid.height as f64), corner))
    {
        misfit(format!(
            "their cells differ ({} x {} and {a} x {})",
            own[1], -own[5], -d
        ))
    } else if !is_near(corner, whole) {
        misfit(format!(
            "its cells lie {:.2}, {:.2} of a cell off that tile's",
            corner.0 - whole.0,
            corner.1 - whole.1
        ))
    } else {
        Ok(whole)
    }
}
