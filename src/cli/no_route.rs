//! What `plan` prints and writes when there is no route.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::embedded::{Made, call};
use super::print::Printer;
use super::{Status, failure};
use crate::export::Format;
use crate::export::json::key;
use crate::output::write_whole;
use crate::planner::HEADING_FLAGS;
use crate::{Diagnosis, Error, Remedy, Result};

/// Of the `outputs`, only the pictures are written.
pub(super) fn deliver(
    diagnosis: &Diagnosis,
    outputs: &[PathBuf],
    printer: &Printer,
) -> Result<Status> {
    let error = Error::NoRoute(Box::new(diagnosis.failure().clone()));
    let (status, mut result) = failure(&error);
    result["works_with"] = Value::Object(diagnosis.remedies().iter().flat_map(settings).collect());
    let Some(why) = diagnosis.explanation() else {
        printer.json(&result);
        printer.note(error.to_string());
        return Ok(status);
    };
    let pictures: Vec<_> = outputs
        .iter()
        .filter(|path| matches!(Format::of(path), Ok(Format::Png)))
        .collect();
    if !pictures.is_empty() {
        let png = why.to_png()?;
        let files: Vec<(&Path, &[u8])> = pictures
            .iter()
            .map(|path| (path.as_path(), &*png))
            .collect();
        write_whole(&files)?;
        pictures
            .iter()
            .for_each(|path| printer.note(format!("wrote {}", path.display())));
    }
    let sides = why.surroundings().iter();
    result["reason"] = why.to_string().replace('\n', " ").into();
    result["distance_left_m"] = why.distance_left_m().into();
    result["shut_in"] = why.shut_in().map(|side| key(side.point())).into();
    result["reachable"] = sides
        .map(|side| json!({"point": key(side.point()), "area_m2": side.area_m2(), "whole": side.is_whole()}))
        .collect();
    result["works_with_snap_m"] = why.working_snap_m().into();
    result["trials_cut_short"] = why.was_cut_short().into();
    call::keep(|| Made::NoRoute(why.clone()));
    printer.json(&result);
    printer.note(error.to_string());
    Ok(status)
}

/// A remedy's values, by the names of their flags. A distance for snapping has a field of its own.
fn settings(remedy: &Remedy) -> Vec<(String, Value)> {
    match remedy {
        Remedy::Snap { .. } => Vec::new(),
        Remedy::MaxWaypoints(count) => vec![("max-waypoints".to_owned(), json!(count))],
        Remedy::Limits(values) => {
            let named = values
                .iter()
                .map(|(limit, value)| (limit.name().to_owned(), json!(value)));
            named.collect()
        }
        Remedy::Headings(headings_deg) => {
            let names = HEADING_FLAGS.map(|flag| flag.trim_start_matches('-').to_owned());
            names
                .into_iter()
                .zip(headings_deg.map(Value::from))
                .collect()
        }
    }
}
