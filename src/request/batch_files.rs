//! The files that a batch writes, a row at a time: GeoJSON with a feature for each row, and CSV of their figures.

use std::path::Path;

use serde_json::{Value, json};

use super::json::of_error;
use super::results::{Row, Written, keep_all};
use crate::error::{Error, Result};
use crate::io::export::csv::{number_field, text_field};
use crate::io::export::regions::require_crs;
use crate::io::export::{geojson, json};
use crate::io::output::{Output, Staged};
use crate::message::{Mention, Setting};
use crate::planner::Plan;
use crate::route::wgs84;
use crate::terrain::Frame;

/// The columns of the CSV, each named as its property in the GeoJSON is.
const COLUMNS: [&str; 21] = [
    "id",
    "status",
    "length_m",
    "cost",
    "time_s",
    "energy_j",
    "ascent_m",
    "climb_deg",
    "descent_deg",
    "side_slope_deg",
    "pivot_tilt_deg",
    "least_clearance_m",
    "greatest_clearance_m",
    "cut_m3",
    "fill_m3",
    "wall_m",
    "hairpins",
    "start_moved_m",
    "goal_moved_m",
    "waypoints",
    "reason",
];

#[derive(Clone, Copy)]
pub(super) enum Format {
    GeoJson,
    Csv,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("geojson") => Ok(Self::GeoJson),
            Some("csv") => Ok(Self::Csv),
            _ => Err(Error::file(
                path,
                "the extension picks the format. Use .geojson for the routes or .csv for their figures",
            )),
        }
    }

    fn start(self) -> String {
        match self {
            Self::GeoJson => r#"{"type":"FeatureCollection","features":["#.to_owned(),
            Self::Csv => COLUMNS.join(","),
        }
    }

    fn separator(self, is_first_row: bool) -> &'static str {
        match self {
            Self::GeoJson if !is_first_row => ",\n",
            _ => "\n",
        }
    }

    fn end(self) -> &'static str {
        match self {
            Self::GeoJson => "\n]}\n",
            Self::Csv => "\n",
        }
    }
}

/// Turns a row's answer into its text in each file. Any thread may use it.
pub(super) struct RowEncoder(Vec<Format>);

impl RowEncoder {
    pub fn encode(&self, Row { id, plan }: &Row) -> Vec<String> {
        let encode = |format: &Format| match format {
            Format::GeoJson => feature(id, plan).to_string(),
            Format::Csv => csv_row(&properties(id, plan)),
        };
        self.0.iter().map(encode).collect()
    }
}

/// The files, which move into place only when every row is in them.
pub(super) struct BatchFiles {
    files: Vec<(Format, Staged)>,
    is_empty: bool,
}

impl BatchFiles {
    pub fn create(paths: &[Output], frame: &Frame) -> Result<Self> {
        let create = |path: &Output| {
            let format = Format::of(path)?;
            if matches!(format, Format::GeoJson) {
                require_crs(path, frame)?;
            }
            Ok((format, Staged::of_bytes(path, format.start().as_bytes())?))
        };
        Ok(Self {
            files: paths.iter().map(create).collect::<Result<_>>()?,
            is_empty: true,
        })
    }

    pub fn encoder(&self) -> RowEncoder {
        RowEncoder(self.files.iter().map(|&(format, _)| format).collect())
    }

    /// Adds a row, as its [`RowEncoder`] gave it.
    pub fn add(&mut self, texts: &[String]) -> Result<()> {
        for ((format, file), text) in self.files.iter_mut().zip(texts) {
            file.append(&[format.separator(self.is_empty), text].concat())?;
        }
        self.is_empty = false;
        Ok(())
    }

    pub fn keep(self) -> Result<Vec<Written>> {
        let finish =
            |(format, mut file): (Format, Staged)| file.append(format.end()).map(|()| file);
        keep_all(self.files.into_iter().map(finish).collect::<Result<_>>()?)
    }
}

fn properties(id: &str, plan: &Result<Plan>) -> Value {
    let mut properties = json!({"id": id, "status": "ok"});
    match plan {
        Ok(plan) => {
            let figures = json::figures(plan.route().measures());
            for (name, figure) in figures.as_object().into_iter().flatten() {
                properties[name] = figure.clone();
            }
            for snap in plan.snaps() {
                let name = format!("{}_moved_m", json::key(snap.point()));
                properties[name] = snap.distance_m().into();
            }
            properties["waypoints"] = plan.route().len().into();
        }
        Err(error) => {
            let mut result = of_error(error, &Mention::plain);
            properties["status"] = result["status"].take();
            properties["reason"] = result["reason"].take();
        }
    }
    properties
}

/// A row with no route has no geometry.
fn feature(id: &str, plan: &Result<Plan>) -> Value {
    let line = match plan {
        Ok(plan) => wgs84::line(plan.route(), usize::MAX, &mut Vec::new()).map(Some),
        Err(_) => Ok(None),
    };
    match line {
        Ok(line) => {
            let geometry = line.map(|line| geojson::geometry(&line));
            json!({"type": "Feature", "properties": properties(id, plan), "geometry": geometry})
        }
        Err(problem) => feature(id, &Err(Error::setting(Setting::Output, problem))),
    }
}

fn csv_row(properties: &Value) -> String {
    let field = |name: &str| match &properties[name] {
        Value::String(text) => text_field(text),
        figure => number_field(figure.as_f64().unwrap_or(f64::NAN)),
    };
    COLUMNS.map(field).join(",")
}
