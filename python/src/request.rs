//! Requests, and the runner that keeps a terrain and a planner for them.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;
use switchback::{Array, InputFile, Setting, Task, Value};

use crate::call::{self, exception};
use crate::outcome::Outcome;
use crate::terrain::Terrain;

/// A value of `_arguments.py`. `bytes` cannot change, so any thread may read them where they lie.
#[derive(FromPyObject)]
enum Given {
    Text(String),
    /// One that is not Unicode.
    Path(PathBuf),
    Document {
        name: PathBuf,
        content: PyBackedBytes,
    },
    Array {
        name: PathBuf,
        shape: [usize; 2],
        cells: PyBackedBytes,
        transform: Option<[f64; 6]>,
        crs: Option<String>,
        nodata: Option<f64>,
        unit: Option<String>,
    },
}

impl From<Given> for Value {
    fn from(given: Given) -> Self {
        Self::File(match given {
            Given::Text(text) => return Self::Text(text),
            Given::Path(path) => InputFile::Path(path),
            Given::Document { name, content } => InputFile::bytes(name, content),
            Given::Array {
                name,
                shape: [height, width],
                cells,
                transform,
                crs,
                nodata,
                unit,
            } => InputFile::Array(Array {
                name,
                width,
                height,
                cells: Arc::new(cells),
                transform,
                crs,
                nodata,
                unit,
            }),
        })
    }
}

#[pyclass(frozen, module = "switchback._native")]
pub(crate) struct Request(pub switchback::Request);

#[pymethods]
impl Request {
    #[new]
    fn new(py: Python, task: &str, values: Vec<(String, Given)>) -> PyResult<Self> {
        let unknown = |name: &str| PyValueError::new_err(format!("{name} is unknown"));
        let mut request = switchback::Request::new(Task::named(task).ok_or_else(|| unknown(task))?);
        for (key, value) in values {
            let setting = Setting::with_key(&key).ok_or_else(|| unknown(&key))?;
            let set = request.set(setting, value);
            set.map_err(|error| exception(py, error))?;
        }
        Ok(Self(request))
    }

    fn is_for_mission(&self, py: Python) -> PyResult<bool> {
        let options = self.0.mission_options();
        Ok(options.map_err(|error| exception(py, error))?.is_some())
    }

    fn refuse_to_write(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let request = self.0.clone();
        call::run(py, move |_| request.refuse_to_write(&[&path]))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let request = self.0.clone();
        call::run(py, move |_| request.save(path))
    }
}

#[pyclass(frozen, module = "switchback._native")]
pub(crate) struct Runner(switchback::Runner);

#[pymethods]
impl Runner {
    #[new]
    fn new() -> Self {
        Self(switchback::Runner::new())
    }

    fn with_terrain_of(&self, py: Python, request: &Request) -> PyResult<Self> {
        let (runner, request) = (self.0.clone(), request.0.clone());
        call::run(py, move |call| match request.has_auto_dem() {
            true => Ok(Self(runner)),
            false => call.directing(runner).with_terrain_of(&request).map(Self),
        })
    }

    fn with_planner_of(&self, py: Python, request: &Request) -> PyResult<Self> {
        let (runner, request) = (self.0.clone(), request.0.clone());
        call::run(py, move |call| match request.has_auto_dem() {
            true => request.read_vehicle().map(|_| Self(runner)),
            false => call.directing(runner).with_planner_of(&request).map(Self),
        })
    }

    fn edited(
        &self,
        py: Python,
        request: &Request,
        edit: crate::edit::Given,
    ) -> PyResult<(Self, crate::edit::Change)> {
        let (runner, request) = (self.0.clone(), request.0.clone());
        let (runner, change) =
            call::run(py, move |call| edit.apply(call.directing(runner), &request))?;
        Ok((Self(runner), change))
    }

    fn terrain(&self) -> Option<Terrain> {
        self.0.terrain().cloned().map(Terrain)
    }

    fn run(&self, py: Python, request: &Request) -> PyResult<(Outcome, String)> {
        let (runner, request) = (self.0.clone(), request.0.clone());
        call::run(py, move |call| {
            Ok(Outcome::with_facts(call.directing(runner).run(&request)))
        })
    }

    fn run_all(
        &self,
        py: Python,
        requests: Vec<Bound<Request>>,
        batch: &Request,
    ) -> PyResult<Vec<(Outcome, String)>> {
        let requests = Vec::from_iter(requests.iter().map(|it| it.get().0.clone()));
        let (runner, threads) = (self.0.clone(), batch.0.threads);
        call::run(py, move |call| {
            let outcomes = call.directing(runner).run_all(&requests, threads)?;
            Ok(outcomes.into_par_iter().map(Outcome::with_facts).collect())
        })
    }
}
