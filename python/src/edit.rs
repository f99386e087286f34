//! Edits of a runner's planner, and what they touched.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use switchback::nalgebra::Point3;
use switchback::{Edit, Error, Planner, Request, Result, Runner, Setting, Window};

use crate::call;

/// A value of `_edits.py`.
#[derive(FromPyObject)]
pub(crate) enum Given {
    Cells {
        layer: String,
        corner: [usize; 2],
        shape: [usize; 2],
        cells: PyBackedBytes,
    },
    /// The zones of the request are added under this name.
    Added {
        added: String,
    },
    Removed {
        removed: String,
    },
}

impl Given {
    pub fn apply(self, runner: Runner, request: &Request) -> Result<(Runner, Change)> {
        let edits = match self {
            Self::Cells {
                layer,
                corner: [row, column],
                shape: [height, width],
                cells,
            } => {
                let window = Window::new(column, row, width, height);
                let values = cells
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| f32::from_le_bytes(bytes));
                vec![match layer.as_str() {
                    "heights" => Edit::Heights(window, values.collect()),
                    "costs" => Edit::CostFactors(window, values.collect()),
                    _ => Edit::Mask(window, values.map(|value| value != 0.0).collect()),
                }]
            }
            Self::Added { added } => {
                let zones = runner.zones(request)?.into_iter();
                zones
                    .map(|zone| Edit::AddZone(zone.named(&added)))
                    .collect()
            }
            Self::Removed { removed } => vec![Edit::RemoveZone(removed)],
        };
        if edits.is_empty() {
            return Err(Error::setting(
                Setting::Avoid,
                "holds no zone on this DEM. Give polygons, or set the mask",
            ));
        }
        let (mut runner, mut changes) = (runner, Vec::new());
        for edit in &edits {
            let (edited, change) = runner.edited(request, edit)?;
            changes.extend(change);
            runner = edited;
        }
        let planner = runner.planner().cloned();
        Ok((runner, Change { planner, changes }))
    }
}

#[pyclass(frozen, module = "switchback._native")]
pub(crate) struct Change {
    planner: Option<Planner>,
    changes: Vec<switchback::Change>,
}

#[pymethods]
impl Change {
    fn breaks(&self, py: Python, points: Vec<[f64; 3]>) -> PyResult<bool> {
        let points = Vec::from_iter(points.into_iter().map(Point3::from));
        let verdicts = self
            .planner
            .iter()
            .flat_map(|planner| self.changes.iter().map(move |change| (planner, change)));
        let mut verdicts = verdicts.map(|(planner, change)| planner.is_broken_by(change, &points));
        let first = py.detach(|| verdicts.find(|verdict| !matches!(verdict, Ok(false))));
        first
            .unwrap_or(Ok(false))
            .map_err(|error| call::exception(py, error))
    }
}
