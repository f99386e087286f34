//! An outcome's files, routes, rasters and regions.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::{Value, json};
use switchback::{
    Answer, Error, MapPoint, Output, Place, Reach, Region, Result, Route, Setting, Watcher,
};

use crate::call;
use crate::request::Request;
use crate::terrain::{Terrain, to_bytes};
use crate::trajectory::Trajectory;
use crate::words::{facts, notes};

/// The fields of `analyses.NextStep`.
type Step = ([f64; 2], f64, f64, bool);

#[pyclass(frozen, module = "switchback._native")]
pub(crate) struct Outcome(Arc<switchback::Outcome>);

impl Outcome {
    pub fn with_facts(outcome: switchback::Outcome) -> (Self, String) {
        let facts = facts(&outcome);
        (Self(Arc::new(outcome)), facts)
    }

    fn ask<Made: Send + 'static>(
        &self,
        py: Python,
        question: impl FnOnce(&Answer) -> Result<Made> + Send + 'static,
    ) -> PyResult<Made> {
        let outcome = self.0.clone();
        call::run(py, move |_| {
            question(outcome.answer.as_ref().map_err(Error::clone)?)
        })
    }
}

#[pymethods]
impl Outcome {
    fn terrain(&self) -> Option<Terrain> {
        self.0.answer.as_ref().ok()?.terrain().cloned().map(Terrain)
    }

    fn write(&self, py: Python, request: &Request) -> PyResult<Vec<String>> {
        let (outcome, request) = (self.0.clone(), request.0.clone());
        call::run(py, move |call| {
            let (_, notices) = outcome.write(&request)?;
            notices.iter().for_each(|notice| call.notice(notice));
            Ok(notes(&notices))
        })
    }

    fn encode(
        &self,
        py: Python,
        request: &Request,
        name: PathBuf,
    ) -> PyResult<Vec<(String, Vec<u8>)>> {
        let (outcome, mut request) = (self.0.clone(), request.0.clone());
        request.output = vec![Output::Memory(name)];
        call::run(py, move |_| {
            let files = outcome.write(&request)?.0.into_iter();
            Ok(files
                .filter_map(|file| Some((file.name.to_string_lossy().into_owned(), file.bytes?)))
                .collect())
        })
    }

    fn routes(&self, py: Python) -> PyResult<String> {
        self.ask(py, |answer| {
            Ok(Value::from_iter(answer.routes().into_iter().map(Route::to_json)).to_string())
        })
    }

    fn geometry(&self, py: Python, index: usize) -> PyResult<String> {
        self.ask(py, move |answer| {
            let route = answer.routes().get(index).copied();
            Ok(json!(route.and_then(Route::to_geojson_geometry)).to_string())
        })
    }

    fn trajectory(&self, py: Python) -> PyResult<Option<Trajectory>> {
        self.ask(py, |answer| {
            Ok(answer
                .routes()
                .first()
                .map(|route| Trajectory(route.trajectory())))
        })
    }

    fn next_step(&self, py: Python, place: String, heading_deg: f64) -> PyResult<Option<Step>> {
        // It is too quick to be worth another thread.
        let step = || {
            let reach = reach(self.0.answer.as_ref().map_err(Error::clone)?)?;
            let step = reach.next_step(place.parse::<Place>()?, heading_deg)?;
            Ok(step.map(|it| {
                let to = reach.terrain().frame().to_map(it.to);
                ([to.x, to.y], it.heading_deg, it.cost_left, it.is_last)
            }))
        };
        py.detach(step).map_err(|error| call::exception(py, error))
    }

    fn raster<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let cells = self.ask(py, |answer| match answer {
            Answer::Corridor(corridor) => corridor.excess_percent(),
            other => reach(other)?.costs(),
        })?;
        to_bytes(py, &cells, f32::to_le_bytes)
    }

    fn nearest<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let sites = self.ask(py, |answer| reach(answer)?.nearest())?;
        to_bytes(py, &sites, i32::to_le_bytes)
    }

    fn costs_at(&self, py: Python, places: Vec<String>) -> PyResult<Vec<Option<f64>>> {
        self.ask(py, move |answer| {
            let cost = |place: &String| Ok(reach(answer)?.cost_at(place.parse::<Place>()?));
            places.iter().map(cost).collect()
        })
    }

    fn path(&self, py: Python, place: String) -> PyResult<String> {
        self.ask(py, move |answer| {
            let route = reach(answer)?.path(place.parse::<Place>()?);
            let both = route.map(|route| (route.to_json(), route.to_geojson_geometry()));
            Ok(json!(both).to_string())
        })
    }

    fn regions(&self, py: Python) -> PyResult<String> {
        self.ask(py, |answer| {
            let regions = match answer {
                Answer::Corridor(corridor) => vec![corridor.region()],
                other => reach(other)?.catchments()?,
            };
            Ok(Value::from_iter(regions.iter().map(|it| describe(answer, it))).to_string())
        })
    }

    fn isochrones(&self, py: Python, costs: Vec<String>) -> PyResult<String> {
        self.ask(py, move |answer| {
            let reach = reach(answer)?;
            let levels = reach.parse_levels(&costs)?;
            let isochrone = |(region, &cost): (&Region, &f64)| {
                let mut facts = describe(answer, region);
                facts["cost"] = cost.into();
                facts["name"] = reach.cost_kind().show(cost).into();
                facts
            };
            let regions = reach.isochrones(&levels)?;
            Ok(Value::from_iter(regions.iter().zip(&levels).map(isochrone)).to_string())
        })
    }

    fn save_isochrones(&self, py: Python, path: PathBuf, costs: Vec<String>) -> PyResult<()> {
        self.ask(py, move |answer| {
            let reach = reach(answer)?;
            reach.save_isochrones(path, &reach.parse_levels(&costs)?)
        })
    }
}

fn reach(answer: &Answer) -> Result<&Reach> {
    match answer {
        Answer::Reach(sites) => Ok(&sites.reach),
        _ => Err(Error::setting(Setting::Values, "only a reach has these")),
    }
}

/// Its `polygons` in the DEM's coordinates, the same in `degrees` if the DEM has a known CRS, and its `area_m2`.
fn describe(answer: &Answer, region: &Region) -> Value {
    let ring = |ring: &Vec<MapPoint>| Value::from_iter(ring.iter().map(|at| json!([at.x, at.y])));
    let polygon = |rings: &Vec<Vec<MapPoint>>| Value::from_iter(rings.iter().map(ring));
    json!({
        "polygons": Value::from_iter(region.polygons().iter().map(polygon)),
        "degrees": answer.terrain().and_then(|terrain| region.in_wgs84(terrain.frame())),
        "area_m2": region.area_m2(),
    })
}
