//! Adds to a raster's description what its sidecars say.

use std::path::Path;

use super::gdal_sidecar::{self, unusable_crs};
use super::grid::{Grid, Stated, centre_to_corner};
use super::names::extension;
use super::sidecar::Sidecars;
use crate::error::{Error, Result};
use crate::io::number;
use crate::message::{Setting, message};
use crate::terrain::Crs;

/// Applies GDAL's sidecars, then fills in what is still missing.
pub(super) fn complete(grid: &mut Grid, sidecars: &Sidecars) -> Result<()> {
    let own = sidecars
        .raster()
        .extension()
        .unwrap_or_default()
        .to_string_lossy();
    let added = |suffix: &str| format!("{own}.{suffix}").trim_start_matches('.').to_owned();
    if let Some((path, xml)) = sidecars.text(&[&added("aux.xml")])? {
        gdal_sidecar::apply_metadata(grid, &path, &xml)?;
    }
    if let Some(path) = sidecars.on_disk(&[&added("msk")]) {
        gdal_sidecar::apply_mask(grid, &path)?;
    }
    if matches!(grid.transform, Stated::Absent) {
        let extension = extension(sidecars.raster());
        let ends: String = extension
            .chars()
            .take(1)
            .chain(extension.chars().last())
            .collect();
        if let Some((path, text)) =
            sidecars.text(&[&format!("{ends}w"), &format!("{extension}w"), "wld"])?
        {
            grid.transform = world_file(&path, &text).into();
        }
    }
    if !matches!(grid.crs, Stated::Known(_))
        && let Some((path, text)) = sidecars.text(&["prj"])?
    {
        grid.crs = Crs::parse(&text).map_err(|_| unusable_crs(&path)).into();
    }
    Ok(())
}

fn world_file(path: &Path, text: &str) -> Result<[f64; 6]> {
    let number =
        |word: &str| number::plain(word.trim_end_matches(',')).filter(|value| value.is_finite());
    let numbers: Option<Vec<f64>> = text.split_whitespace().take(6).map(number).collect();
    let Some(&[x_per_column, y_per_column, x_per_row, y_per_row, x, y]) = numbers.as_deref() else {
        let problem = message!(
            "is not a world file of six numbers, one a line. Mend it, or give {}",
            Setting::CellSize
        );
        return Err(Error::file(path, problem));
    };
    Ok(centre_to_corner([
        x,
        x_per_column,
        x_per_row,
        y,
        y_per_column,
        y_per_row,
    ]))
}
