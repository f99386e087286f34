//! The small files that describe a raster from beside it, or from the same archive.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::grid::{Grid, Stated};
use super::{format, gdal_sidecar};
use crate::text::decode;
use crate::{Crs, Error, Result};

pub(super) const MOST_SIDECAR_BYTES: u64 = 1 << 22;

#[derive(Clone)]
pub(super) struct Sidecars {
    /// Where the raster is, or would be once unpacked.
    raster: PathBuf,
    /// Names in lower case, and content.
    packed: Vec<(String, Vec<u8>)>,
}

impl Sidecars {
    pub fn beside(raster: &Path) -> Self {
        Self::packed(raster, Vec::new())
    }

    pub fn packed(raster: &Path, packed: Vec<(String, Vec<u8>)>) -> Self {
        Self {
            raster: raster.to_owned(),
            packed,
        }
    }

    pub fn raster(&self) -> &Path {
        &self.raster
    }

    /// The path and text of the first that exists.
    pub fn text(&self, extensions: &[&str]) -> Result<Option<(PathBuf, String)>> {
        for path in extensions
            .iter()
            .map(|extension| self.raster.with_extension(extension))
        {
            if let Some((_, content)) = self.packed.iter().find(|(name, _)| path.ends_with(name)) {
                return Ok(Some((path, decode(content))));
            }
        }
        let Some(path) = self.on_disk(extensions) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&path)
            .and_then(|file| file.take(MOST_SIDECAR_BYTES).read_to_end(&mut bytes));
        read.map_err(|cause| Error::unreadable(&path, &cause))?;
        Ok(Some((path, decode(&bytes))))
    }

    fn on_disk(&self, extensions: &[&str]) -> Option<PathBuf> {
        let spellings = extensions
            .iter()
            .flat_map(|&own| [own.to_owned(), own.to_lowercase(), own.to_uppercase()]);
        let mut paths = spellings.map(|extension| self.raster.with_extension(extension));
        paths.find(|other| *other != self.raster && other.is_file())
    }
}

/// Applies GDAL's sidecars, then fills in what is still missing.
pub(super) fn complete(grid: &mut Grid, sidecars: &Sidecars) -> Result<()> {
    let own = sidecars
        .raster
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
        let extension = format::extension(&sidecars.raster);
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

pub(super) fn unusable_crs(path: &Path) -> Error {
    Error::ambiguous(
        path,
        "--crs",
        "does not hold a CRS that can be used. Give --crs",
    )
}

fn world_file(path: &Path, text: &str) -> Result<[f64; 6]> {
    let number = |word: &str| {
        word.trim_end_matches(',')
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|v: &f64| v.is_finite())
    };
    let numbers: Option<Vec<f64>> = text.split_whitespace().take(6).map(number).collect();
    let Some(&[x_per_column, y_per_column, x_per_row, y_per_row, x, y]) = numbers.as_deref() else {
        return Err(Error::file(
            path,
            "is not a world file of six numbers, one a line. Mend it, or give --cell-size",
        ));
    };
    Ok(super::grid::centre_to_corner([
        x,
        x_per_column,
        x_per_row,
        y,
        y_per_column,
        y_per_row,
    ]))
}
