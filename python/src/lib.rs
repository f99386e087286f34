//! `switchback._native`: the commands of `switchback::cli::embedded`, run without the GIL.
//!
//! Everything that users see is written in Python, beside this crate. `_native.pyi` documents these classes.

#![forbid(unsafe_code)]

mod runner;

use std::ffi::OsString;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use switchback::cli::embedded;

use crate::runner::{Ran, Runner};

/// As in the binary, it spares most page faults. Python's own memory does not pass through it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CELL_BYTES: usize = size_of::<f32>();

#[pyclass(frozen, module = "switchback._native")]
struct Session(embedded::Session);

#[pymethods]
impl Session {
    #[new]
    fn new() -> Self {
        Self(embedded::Session::default())
    }

    /// `bytes` cannot change, so any thread may read the cells where they lie.
    #[expect(clippy::too_many_arguments, reason = "one for each field of an array")]
    fn with_array(
        &self,
        name: String,
        shape: [usize; 2],
        cells: PyBackedBytes,
        transform: Option<[f64; 6]>,
        crs: Option<String>,
        nodata: Option<f64>,
        unit: Option<String>,
    ) -> PyResult<Self> {
        let [height, width] = shape;
        if width.saturating_mul(height).saturating_mul(CELL_BYTES) != cells.len() {
            return Err(PyValueError::new_err("the cells do not fill the shape"));
        }
        Ok(Self(self.0.with_array(embedded::Array {
            name: name.into(),
            width,
            height,
            cells: Arc::new(cells),
            transform,
            crs,
            nodata,
            unit,
        })))
    }

    fn with_terrain(&self, runner: &Bound<Runner>, flags: Vec<String>) -> Ran<Self> {
        let session = self.0.clone();
        runner::run(runner, move |call| {
            session.with_terrain(call, &flags).map(Self)
        })
    }

    fn with_planner(&self, runner: &Bound<Runner>, flags: Vec<String>, prepare: bool) -> Ran<Self> {
        let session = self.0.clone();
        runner::run(runner, move |call| {
            session.with_planner(call, &flags, prepare).map(Self)
        })
    }

    fn run(&self, runner: &Bound<Runner>, arguments: Vec<String>) -> Ran<Product> {
        let session = self.0.clone();
        runner::run(runner, move |call| {
            session.run(call, &arguments).map(Product)
        })
    }

    fn terrain(&self) -> Option<Product> {
        self.0.terrain().map(Product)
    }
}

#[pyclass(frozen, module = "switchback._native")]
struct Product(embedded::Product);

#[pymethods]
impl Product {
    fn ask(&self, runner: &Bound<Runner>, question: String) -> PyResult<String> {
        let product = self.0.clone();
        let (transcript, _) = runner::run(runner, move |call| {
            product.ask(call, &question);
            Some(())
        })?;
        Ok(transcript)
    }

    fn raster<'py>(
        &self,
        runner: &Bound<'py, Runner>,
        name: String,
    ) -> Ran<Bound<'py, PyByteArray>> {
        let product = self.0.clone();
        let (transcript, cells) = runner::run(runner, move |call| product.raster(call, &name))?;
        let bytes = cells.map(|cells| to_bytes(runner.py(), &cells));
        Ok((transcript, bytes.transpose()?))
    }
}

fn to_bytes<'py>(py: Python<'py>, cells: &[f32]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, cells.len() * CELL_BYTES, |bytes| {
        for (place, cell) in bytes.as_chunks_mut().0.iter_mut().zip(cells) {
            *place = cell.to_le_bytes();
        }
        Ok(())
    })
}

#[pyfunction]
fn flag_table() -> String {
    embedded::flag_table()
}

#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| switchback::cli::run_as_program(&arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Product, Runner, Session, flag_table, main};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
