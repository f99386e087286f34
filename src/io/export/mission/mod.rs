//! Missions to and from their files, a module for each format.

mod litchi;
mod parameters;
mod pilot_kml;
mod qgc_plan;
mod waypoints;
mod wpml_elements;
mod wpml_read;
mod wpml_write;

use std::path::Path;

pub(super) use self::parameters::ParameterFile;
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
    /// The content tells the format. It takes the aircraft's parameters from any `.param` or `.params` file beside it.
    pub fn open(file: impl crate::AsInputFile) -> Result<Self> {
        let input = OpenedFile::open_file_or_pipe(&file.as_input_file())?;
        let not_one = "is not a mission. Give a .plan, a .waypoints, a DJI .kmz or a Litchi .csv";
        InputFormat::of(&input)
            .and_then(|format| parse(&input, format)?.ok_or(not_one.into()))
            .map_err(|problem| input.blame(problem))
    }

    /// Writes it, whole or not at all, in the format that the extension names, which must be one of its autopilot's.
    /// Any parameters that it needs are written beside it. Returns the notes and warnings to show to whoever flies it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Notice>> {
        let path = path.as_ref();
        encode(self, Format::of(path)?, path)?.save(path)
    }
}

/// The mission in a file, or `None` if the file is of some other kind.
pub(super) fn parse(input: &OpenedFile, format: InputFormat) -> Result<Option<Mission>, Message> {
    let mut mission = match format {
        InputFormat::DjiMission => Some(wpml_read::read(input)?),
        InputFormat::QgcPlan => Some(qgc_plan::read(json::parse(input.text()?)?)?),
        InputFormat::Waypoints => Some(waypoints::read(input.text()?)?),
        InputFormat::Kml => pilot_kml::read(input.text()?)?,
        _ if format.may_be_table() => litchi::read(input.text()?)?,
        _ => None,
    };
    if let Some((mission, path)) = mission
        .as_mut()
        .filter(|it| it.is_mavlink())
        .zip(input.path_on_disk())
    {
        parameters::read_beside(path, mission)?;
    }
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
        Kept::Nothing | Kept::Dji(_) => String::new(),
        Kept::Plan(document) => document.to_string(),
        Kept::LitchiHeader(names) => names.join(","),
    })?;
    let mut kept = mission.items.iter().flat_map(|item| &item.kept);
    kept.try_for_each(|text| require_intact(text))
}

/// For a mission whose returns have been checked, which holds only if its rally points are flown with it.
pub(super) fn encode_checked(mission: &Mission, format: Format, path: &Path) -> Result<Encoded> {
    if format == Format::Waypoints && !mission.rally_points.is_empty() {
        return Err(Error::file(
            path,
            "cannot hold the mission's rally points. Name it .plan",
        ));
    }
    encode(mission, format, path)
}

fn encode(mission: &Mission, format: Format, path: &Path) -> Result<Encoded> {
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
    if mission.fences.len() + mission.rally_points.len() > 0 && format != Format::QgcPlan {
        notes.push(Notice::warning(
            NoticeKind::Fence,
            "a file of this kind holds no fences or rally points. A .plan does",
        ));
    }
    let is_new = mission.kept == Kept::Nothing;
    let untold = mission
        .items
        .iter()
        .find_map(|it| it.camera.other.as_ref())
        .filter(|_| is_new);
    if let Some(action) = untold {
        return Err(Error::file(
            path,
            format!("cannot hold the mission's action {action}. Remove that first"),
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
        beside: parameters::files(mission, format == Format::QgcPlan),
    })
}
