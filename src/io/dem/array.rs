//! A raster that is already numbers in memory.

use super::grid::{Grid, Stated};
use super::options::named_unit_m;
use crate::Array;
use crate::error::Result;
use crate::terrain::{Crs, Source, Window};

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

pub(super) fn read(array: &Array) -> Result<Grid> {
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
