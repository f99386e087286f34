//! Rasters that another program holds in memory and names as if they were files, as with GDAL's `/vsimem/`.
//!
//! They go through the same settings, checks and alignment as a file's raster does.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::grid::{Grid, Stated};
use super::options::named_unit_m;
use crate::error::Result;
use crate::terrain::{Crs, Source, Window};

thread_local! {
    static OFFERED: RefCell<Vec<Array>> = const { RefCell::new(Vec::new()) };
}

/// A raster in memory. It is cheap to clone.
#[derive(Clone)]
pub struct Array {
    /// What stands for it where a path is expected.
    pub name: PathBuf,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// Little-endian 32-bit floats, row by row from the top left, with NaN for no data.
    pub cells: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// As [`Frame::new`](crate::Frame::new) takes it.
    pub transform: Option<[f64; 6]>,
    /// As [`Crs::parse`] takes it.
    pub crs: Option<String>,
    /// A value that also means no data.
    pub nodata: Option<f64>,
    /// The unit of its values, as GDAL names a band's.
    pub unit: Option<String>,
}

impl Source for Array {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let (cells, _) = (*self.cells).as_ref().as_chunks();
        for (row, line) in (window.row..).zip(values.chunks_exact_mut(window.width)) {
            let stored = &cells[row * self.width + window.column..][..window.width];
            for (value, &bytes) in line.iter_mut().zip(stored) {
                *value = f32::from_le_bytes(bytes);
            }
        }
        Ok(())
    }
}

/// Lets this thread open these arrays by their names, in place of any that it could before.
pub(crate) fn offer(arrays: Vec<Array>) {
    OFFERED.set(arrays);
}

/// The array of this name, if one is on offer.
pub(super) fn read(name: &Path) -> Option<Result<Grid>> {
    let is_named = |array: &&Array| array.name == name;
    let array = OFFERED.with_borrow(|arrays| arrays.iter().find(is_named).cloned())?;
    Some(describe(array))
}

fn describe(array: Array) -> Result<Grid> {
    Grid::check_size(&array.name, array.width, array.height)?;
    let crs = array.crs.as_deref().map(Crs::parse);
    let unit_m = array
        .unit
        .as_ref()
        .and_then(|unit| named_unit_m(&array.name, unit));
    Ok(Grid {
        height_unit_m: unit_m.map_or(Stated::Absent, Stated::from),
        transform: array.transform.map_or(Stated::Absent, Stated::Known),
        crs: crs.map_or(Stated::Absent, Stated::from),
        nodata: array.nodata,
        ..Grid::new(&array.name, array.width, array.height, array.clone())
    })
}
