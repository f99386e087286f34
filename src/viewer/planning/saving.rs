//! Saves what the window shows, in any format.

use std::path::{Path, PathBuf};

use super::Planning;
use super::draft::MissionChoice;
use super::job::Planned;
use crate::error::{Error, Result};
use crate::export::{ExportOptions, Format, Subject};
use crate::mission::{Altitude, Autopilot};
use crate::output::write_whole;
use crate::viewer::scene::unused_name;

/// Each with its extension, and the autopilot that it needs if the extension does not say.
pub(super) const FORMATS: [(&str, &str, Option<Autopilot>); 11] = [
    ("JSON", "json", None),
    ("GeoJSON", "geojson", None),
    ("GPX", "gpx", None),
    ("KML", "kml", None),
    ("CSV profile", "csv", None),
    ("DXF", "dxf", None),
    ("picture", "png", None),
    ("QGroundControl mission", "plan", None),
    ("Mission Planner mission", "waypoints", None),
    ("DJI mission", "kmz", None),
    ("Litchi mission", "csv", Some(Autopilot::Litchi)),
];

pub(super) struct Saving {
    /// The first file, as it is typed. If it is empty, each save goes to a new file.
    pub name: String,
    /// The further files that were asked for.
    pub further: Vec<PathBuf>,
    /// That of a new file, if one was picked.
    extension: Option<&'static str>,
    /// Files that were asked for, written here, or warned of.
    may_replace: Vec<PathBuf>,
    pub options: ExportOptions,
}

impl Saving {
    pub fn new(paths: Vec<PathBuf>, options: ExportOptions) -> Self {
        Self {
            name: paths
                .first()
                .map(|path| path.display().to_string())
                .unwrap_or_default(),
            further: paths.iter().skip(1).cloned().collect(),
            extension: None,
            may_replace: paths,
            options,
        }
    }

    /// The mission that the files and the options ask for, if any.
    pub fn mission_asked_for(&self) -> Result<Option<MissionChoice>> {
        let named = self.options.autopilot.map(|autopilot| MissionChoice {
            autopilot: Some(autopilot),
            altitude: self.altitude(),
        });
        self.mission_for(&self.paths(named), named)
    }

    pub fn altitude(&self) -> Altitude {
        self.options.altitude
    }

    pub fn paths(&self, mission: Option<MissionChoice>) -> Vec<PathBuf> {
        let first = match (self.name.trim(), mission) {
            ("", None) => unused_name("route", self.extension.unwrap_or("json")),
            ("", Some(choice)) => {
                unused_name("mission", self.extension.unwrap_or(own_extension(choice)))
            }
            (name, _) => name.into(),
        };
        [first]
            .into_iter()
            .chain(self.further.iter().cloned())
            .collect()
    }

    /// What must be planned for these files: `present`, if that will do.
    pub fn mission_for(
        &self,
        paths: &[PathBuf],
        present: Option<MissionChoice>,
    ) -> Result<Option<MissionChoice>> {
        // Twice, since a later file may name an autopilot that an earlier one does not suit.
        let suiting = |named| {
            let mut twice = paths.iter().chain(paths);
            twice.try_fold(named, |named, path| Format::autopilot_of(path, named))
        };
        let autopilot =
            suiting(present.and_then(|choice| choice.autopilot)).or_else(|_| suiting(None))?;
        let is_mission =
            |path: &PathBuf| Format::of(path).is_ok_and(|format| format.is_mission(autopilot));
        let altitude = present.map_or(self.altitude(), |choice| choice.altitude);
        Ok(
            (present.is_some() || paths.iter().any(is_mission)).then_some(MissionChoice {
                autopilot,
                altitude,
            }),
        )
    }
}

pub(super) fn own_extension(choice: MissionChoice) -> &'static str {
    match choice.autopilot {
        Some(Autopilot::Dji) => "kmz",
        Some(Autopilot::Litchi) => "csv",
        _ => "plan",
    }
}

impl Planning {
    /// Picking a mission's format plans that mission at once.
    pub(super) fn pick_format(&mut self, extension: &'static str, autopilot: Option<Autopilot>) {
        self.saving.extension = Some(extension);
        if !self.saving.name.trim().is_empty() {
            self.saving.name = Path::new(self.saving.name.trim())
                .with_extension(extension)
                .display()
                .to_string();
        }
        let mut mission = self.draft().mission;
        let altitude = mission.map_or(self.saving.altitude(), |choice| choice.altitude);
        if autopilot.is_some() {
            mission = Some(MissionChoice {
                autopilot,
                altitude,
            });
        } else if let Some(choice) = mission.as_mut().filter(|_| extension == "csv") {
            choice
                .autopilot
                .take_if(|autopilot| *autopilot == Autopilot::Litchi);
        }
        match self
            .saving
            .mission_for(&self.saving.paths(mission), mission)
        {
            Ok(mission) => self.edit(None, |draft| draft.mission = mission),
            Err(error) => self.scene.notice = error.to_string(),
        }
    }

    pub(super) fn save(&mut self) {
        self.scene.notice = self
            .try_to_save()
            .unwrap_or_else(|error| format!("Not saved: {error}"));
    }

    /// Gives what to tell the user.
    fn try_to_save(&mut self) -> Result<String> {
        let shown = self.draft().mission;
        let paths = self.saving.paths(shown);
        let needed = self.saving.mission_for(&paths, shown)?;
        if needed != shown {
            self.edit(None, |draft| draft.mission = needed);
            return Ok("Not saved yet: that file needs its own mission, which is now planned. Look it over and save again.".to_owned());
        }
        if self.is_planning() {
            return Ok("Not saved: the route is still being planned".to_owned());
        }
        let Some(Ok(planned)) = self.answer.as_ref().map(|answer| &answer.outcome) else {
            return Ok("Not saved: there is no route".to_owned());
        };
        let origin = self.outfit.origin.as_ref();
        let is_input = |path: &&PathBuf| origin.is_some_and(|origin| origin.reads(path));
        if let Some(path) = paths.iter().find(is_input) {
            let problem =
                "is an input of this plan, and writing it would destroy it. Give another name";
            return Err(Error::file(path, problem));
        }
        let is_foreign = |path: &&PathBuf| path.exists() && !self.saving.may_replace.contains(path);
        if let Some(path) = paths.iter().find(is_foreign) {
            self.saving.may_replace.push(path.clone());
            return Err(Error::file(path, "exists. Save again to replace it"));
        }
        let (subject, most_points) = match planned {
            Planned::Route(plan) => (Subject::Plan(plan, &[]), self.draft().max_waypoints),
            // The cap was on the mission's waypoints, and the line that it flies has more points.
            Planned::Mission(plan) => (Subject::Mission(plan), None),
        };
        let mut options = self
            .saving
            .options
            .clone()
            .max_waypoints(most_points.unwrap_or(usize::MAX));
        // A mission has its own, and without one a .csv is a profile.
        options.autopilot = None;
        let encoded = paths.iter().map(|path| subject.encode(path, &options));
        let encoded = encoded.collect::<Result<Vec<_>>>()?;
        let files = paths
            .iter()
            .zip(&encoded)
            .map(|(path, file)| (path.as_path(), file.bytes.as_slice()));
        write_whole(&files.collect::<Vec<_>>())?;
        let names: Vec<_> = paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        self.saving.may_replace.extend(paths);
        let mut lines = vec![format!("Saved {}", names.join(", "))];
        lines.extend(encoded.into_iter().flat_map(|file| file.notes));
        Ok(lines.join("\n"))
    }
}
