//! A terrain's grid and its heights.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::json;
use switchback::{Crs, Error, MapPoint, Place, Setting, Stopped};

use crate::call;

const CELL_BYTES: usize = 4;
/// 4 GiB of heights. A larger DEM is opened to be searched, and could not be held whole.
const MOST_CELLS: usize = 1 << 30;

#[pyclass(frozen, module = "switchback._native")]
pub(crate) struct Terrain(pub switchback::Terrain);

#[pymethods]
impl Terrain {
    fn frame(&self) -> String {
        let frame = self.0.frame();
        let facts = json!({
            "shape": [frame.height(), frame.width()], "cell_m": frame.cell_m(), "transform": frame.transform(),
            "crs": frame.crs().map(Crs::definition), "crs_name": frame.crs().map(Crs::name),
        });
        facts.to_string()
    }

    fn lat_lon(&self, x: f64, y: f64) -> Option<(f64, f64)> {
        let at = self.0.frame().to_lat_lon(MapPoint::new(x, y))?;
        Some((at.lat, at.lon))
    }

    fn height_at(&self, py: Python, place: String) -> PyResult<Option<f64>> {
        let terrain = self.0.clone();
        call::run(py, move |_| {
            terrain.read_height_m(place.parse::<Place>()?.location())
        })
    }

    fn heights<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let terrain = self.0.clone();
        let heights_m = call::run(py, move |call| {
            let (width, height) = (terrain.frame().width(), terrain.frame().height());
            if width.saturating_mul(height) > MOST_CELLS {
                let problem =
                    format!("has {width} x {height} cells, too many for one array. Cut it down");
                return Err(Error::setting(Setting::Dem, problem));
            }
            let mut heights_m = vec![0.0; width * height];
            for (row, line) in heights_m.chunks_exact_mut(width).enumerate() {
                if call.cancel.is_cancelled() {
                    return Err(Error::Stopped(Stopped::Cancelled));
                }
                terrain.read_row_m(row, line)?;
            }
            Ok(heights_m)
        })?;
        to_bytes(py, &heights_m, f32::to_le_bytes)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let terrain = self.0.clone();
        call::run(py, move |_| terrain.save(path))
    }
}

pub(crate) fn to_bytes<'py, Cell: Copy>(
    py: Python<'py>,
    cells: &[Cell],
    encode: impl Fn(Cell) -> [u8; CELL_BYTES],
) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, cells.len() * CELL_BYTES, |bytes| {
        for (place, &cell) in bytes.as_chunks_mut().0.iter_mut().zip(cells) {
            *place = encode(cell);
        }
        Ok(())
    })
}
