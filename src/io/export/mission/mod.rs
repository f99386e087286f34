//! Missions to and from their files, a module for each format.

mod litchi;
mod qgc_plan;
mod waypoints;
mod wpml_read;
mod wpml_write;

use std::path::Path;

use super::Encoded;
use super::format::Format;
use crate::error::{Error, Result};
use crate::io::text::require_intact;
use crate::io::vector::format::Format as InputFormat;
use crate::io::vector::json;
use crate::io::vector::opened_file::OpenedFile;
use crate::message::{Message, Notice, NoticeKind, message};
use crate::mission::model::Kept;
use crate::mission::{Autopilot, Mission};

/// More than any autopilot holds.
const MOST_ITEMS: usize = 100_000;

impl Mission {
    /// Reads a QGroundControl `.plan`, a Mission Planner `.waypoints`, a DJI `.kmz` or a Litchi `.csv`.
    /// The content tells the format.
    pub fn open(file: impl crate::AsInputFile) -> Result<Self> {
        let input = OpenedFile::open_file_or_pipe(&file.as_input_file())?;
        let not_one = "is not a mission. Give a .plan, a .waypoints, a DJI .kmz or a Litchi .csv";
        InputFormat::of(&input)
            .and_then(|format| parse(&input, format)?.ok_or(not_one.into()))
            .map_err(|problem| input.blame(problem))
    }

    /// Writes it, whole or not at all, in the format that the extension names, which must be one of its autopilot's.
    /// Returns the notes and warnings to show to whoever flies it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Notice>> {
        let path = path.as_ref();
        encode(self, Format::of(path)?, path)?.save(path)
    }
}

/// The mission in a file, or `None` if the file is of some other kind.
pub(super) fn parse(input: &OpenedFile, format: InputFormat) -> Result<Option<Mission>, Message> {
    let mission = match format {
        InputFormat::DjiMission => Some(wpml_read::read(input)?),
        InputFormat::QgcPlan => Some(qgc_plan::read(json::parse(input.text()?)?)?),
        InputFormat::Waypoints => Some(waypoints::read(input.text()?)?),
        _ if format.may_be_table() => litchi::read(input.text()?)?,
        _ => None,
    };
    match mission.as_ref().map(Mission::item_count) {
        Some(count) if count > MOST_ITEMS => Err(message!(
            "has {count} items, and up to {MOST_ITEMS} are read. Split it"
        )),
        _ => Ok(mission),
    }
}

/// Refuses to write back a letter of the mission's own file that could not be decoded.
fn require_intact_source(mission: &Mission) -> Result<(), Message> {
    require_intact(&match &mission.kept {
        Kept::Nothing => String::new(),
        Kept::Plan(document) | Kept::RallyPoints(document) => document.to_string(),
        Kept::LitchiHeader(names) => names.join(","),
        Kept::Dji { config, .. } => config.clone(),
    })?;
    let mut kept = mission.items.iter().flat_map(|item| &item.kept);
    kept.try_for_each(|text| require_intact(text))
}

pub(super) fn encode(mission: &Mission, format: Format, path: &Path) -> Result<Encoded> {
    require_intact_source(mission).map_err(|problem| {
        Error::file(
            path,
            message!(
                "cannot be written, as in the mission's own file {}",
                problem
            ),
        )
    })?;
    let mut notes = mission.notes.clone();
    if !mission.fences.is_empty() && format != Format::QgcPlan {
        notes.push(Notice::warning(
            NoticeKind::Fence,
            "a file of this kind holds no fences. A .plan does",
        ));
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
        (_, autopilot) => Err(Format::advice_for(autopilot).into()),
    };
    Ok(Encoded {
        bytes: bytes.map_err(|problem| Error::file(path, problem))?,
        notes,
    })
}
