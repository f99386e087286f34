//! Missions to and from their files, a module for each format.

mod litchi;
mod qgc_plan;
mod waypoints;
mod wpml_read;
mod wpml_write;

use std::path::Path;

use serde_json::Value;

use super::format::Format;
use super::{Encoded, ZIP_MAGIC};
use crate::error::{Error, Result};
use crate::mission::{Autopilot, Mission};
use crate::text::{decode, read_bytes};

/// More than any autopilot holds.
const MOST_ITEMS: usize = 100_000;

impl Mission {
    /// Reads a QGroundControl `.plan`, a Mission Planner `.waypoints`, a DJI `.kmz` or a Litchi `.csv`.
    /// The content tells the format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let not_one = "is not a mission. Give a .plan, a .waypoints, a DJI .kmz or a Litchi .csv";
        let mission =
            parse(&read_bytes(path)?).and_then(|mission| mission.ok_or(not_one.to_owned()));
        mission.map_err(|problem| Error::file(path, problem))
    }

    /// Writes it, whole or not at all, in the format that the extension names, which must be one of its autopilot's.
    /// Returns the notes and warnings to show to whoever flies it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = path.as_ref();
        encode(self, Format::of(path)?, path)?.save(path)
    }
}

/// The mission in a file, or `None` if the file is of some other kind.
pub(super) fn parse(bytes: &[u8]) -> Result<Option<Mission>, String> {
    let mission = if bytes.starts_with(ZIP_MAGIC) {
        wpml_read::read(bytes)?
    } else {
        parse_text(&decode(bytes))?
    };
    match mission.as_ref().map(Mission::item_count) {
        Some(count) if count > MOST_ITEMS => Err(format!(
            "has {count} items, and up to {MOST_ITEMS} are read. Split it"
        )),
        _ => Ok(mission),
    }
}

fn parse_text(text: &str) -> Result<Option<Mission>, String> {
    let start = text.trim_start();
    if start.starts_with('{') {
        if !text.contains("\"fileType\"") {
            return Ok(None);
        }
        let document: Value = serde_json::from_str(text)
            .map_err(|cause| format!("is not JSON: {cause}. Export it again"))?;
        return (!document["fileType"].is_null())
            .then(|| qgc_plan::read(document))
            .transpose();
    }
    if start.starts_with("QGC WPL") {
        return waypoints::read(text).map(Some);
    }
    if start.starts_with(['<', '[']) {
        Ok(None)
    } else {
        litchi::read(text)
    }
}

pub(super) fn encode(mission: &Mission, format: Format, path: &Path) -> Result<Encoded> {
    let mut notes = mission.notes.clone();
    if !mission.fences.is_empty() && format != Format::QgcPlan {
        notes.push("warning: a file of this kind holds no fences. A .plan does".to_owned());
    }
    let bytes = match (format, mission.autopilot()) {
        (Format::QgcPlan, _) if mission.is_mavlink() => {
            qgc_plan::write(mission, &mut notes).map(String::into_bytes)
        }
        (Format::Waypoints, _) if mission.is_mavlink() => {
            waypoints::write(mission).map(String::into_bytes)
        }
        (Format::Kmz, Some(Autopilot::Dji)) => wpml_write::write(mission, &mut notes),
        (Format::Csv, Some(Autopilot::Litchi)) => litchi::write(mission, &mut notes),
        (_, autopilot) => Err(Format::advice_for(autopilot)),
    };
    Ok(Encoded {
        bytes: bytes.map_err(|problem| Error::file(path, problem))?,
        notes,
    })
}

/// A pattern that lists no waypoints has no MAVLink items to write.
fn refuse_patterns(mission: &Mission) -> Result<(), String> {
    let pattern = mission
        .items
        .iter()
        .find(|item| item.command == crate::mission::model::command::PATTERN);
    pattern.map_or(Ok(()), |item| {
        Err(format!(
            "cannot be written, as {}. Remove it first",
            item.describe()
        ))
    })
}
