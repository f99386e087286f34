//! Saves what the window shows, in any format, and saves and opens the request that gives it.

use std::path::{Path, PathBuf};

use switchback::{Autopilot, Error, Input, Output, Request, Result, Runner, Setting, write_whole};

use super::Planning;
use super::draft::{Draft, MissionChoice};
use super::request::PAINTED;
use crate::viewer::scene::unused_name;

/// Each with its extension, and the autopilot that it needs if the extension does not say.
pub(super) const FORMATS: [(&str, &str, Option<Autopilot>); 12] = [
    ("JSON", "json", None),
    ("GeoJSON", "geojson", None),
    ("GPX", "gpx", None),
    ("KML", "kml", None),
    ("CSV profile", "csv", None),
    ("DXF", "dxf", None),
    ("picture", "png", None),
    ("brief", "html", None),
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
    /// The request's file, as it is typed.
    pub request_name: String,
    /// Files that were asked for, written here, or warned of.
    may_replace: Vec<PathBuf>,
}

impl Saving {
    pub fn new(request: &Request, request_file: Option<&Path>) -> Self {
        let paths = Vec::from_iter(request.output.iter().map(|it| it.to_path_buf()));
        let typed = |path: Option<&Path>| path.map_or(String::new(), |it| it.display().to_string());
        let of_request = request_file.map(|path| [path.to_owned(), path.with_extension(PAINTED)]);
        Self {
            name: typed(paths.first().map(PathBuf::as_path)),
            further: paths.iter().skip(1).cloned().collect(),
            extension: None,
            request_name: typed(request_file),
            may_replace: paths
                .into_iter()
                .chain(of_request.into_iter().flatten())
                .collect(),
        }
    }

    pub fn paths(&self, mission: Option<MissionChoice>) -> Vec<PathBuf> {
        let first = match (self.name.trim(), mission) {
            ("", None) => unused_name("route", self.extension.unwrap_or("json")),
            ("", Some(_)) => {
                let name = |extension| unused_name("mission", extension);
                let mut usual = ["plan", "kmz", "csv"].into_iter().map(name);
                let suiting = || usual.find(|path| suits(path, mission));
                self.extension
                    .map(name)
                    .or_else(suiting)
                    .unwrap_or_default()
            }
            (name, _) => name.into(),
        };
        [first].into_iter().chain(self.further.clone()).collect()
    }

    pub fn request_path(&self) -> PathBuf {
        match self.request_name.trim() {
            "" => unused_name("job", "toml"),
            name => name.into(),
        }
    }

    /// Refuses, the first time only, to replace a stranger's file.
    fn allow_replacing(&mut self, paths: &[PathBuf]) -> Result<()> {
        let is_foreign = |path: &&PathBuf| path.exists() && !self.may_replace.contains(path);
        let foreign = paths.iter().find(is_foreign);
        match foreign {
            Some(path) => self.may_replace.push(path.clone()),
            None => self.may_replace.extend_from_slice(paths),
        }
        foreign.map_or(Ok(()), |path| {
            Err(Error::file(path, "exists. Save again to replace it"))
        })
    }

    /// The draft's request with its outputs. A file that would make it plan something else is left out.
    fn request_of(&self, draft: &Draft) -> Result<Request> {
        let mut request = draft.request()?;
        let paths = self.paths(draft.mission).into_iter();
        request.output = paths
            .filter(|path| suits(path, draft.mission))
            .map(Output::Path)
            .collect();
        request.legs = draft.base.request.legs;
        // The choice of a feature for each leg waits for a format that has features.
        let refusal = request.validate_outputs().err();
        if refusal.is_some_and(|error| error.blamed_setting() == Some(Setting::Legs)) {
            request.legs = None;
        }
        Ok(request)
    }

    /// Drawn zones go inside the file, and painted cells beside it. Gives the files that were written.
    pub fn write_request(&mut self, draft: &Draft) -> Result<Vec<PathBuf>> {
        let path = self.request_path();
        let mut request = self.request_of(draft)?;
        if self.name.trim().is_empty() {
            request
                .output
                .retain(|output| self.further.iter().any(|it| **it == **output));
            request.legs.take_if(|_| request.output.is_empty());
        }
        request.avoid.extend(draft.zones_file().map(Input::File));
        let mut files = Vec::new();
        if let Some(bytes) = draft.paint.to_geotiff(draft.base.dem.frame())? {
            let beside = path.with_extension(PAINTED);
            request.refuse_to_write(&[&beside])?;
            request.avoid.push(Input::path(&beside));
            files.push((beside, bytes));
        }
        files.push((path.clone(), request.to_toml(&path)?.into_bytes()));
        let paths = Vec::from_iter(files.iter().map(|(path, _)| path.clone()));
        self.allow_replacing(&paths)?;
        write_whole(&Vec::from_iter(
            files.iter().map(|(path, bytes)| (&**path, &**bytes)),
        ))?;
        self.request_name = path.display().to_string();
        Ok(paths)
    }
}

/// The mission that some files ask for, when `present` is the one that is chosen.
fn mission_of(paths: &[PathBuf], present: Option<MissionChoice>) -> Result<Option<MissionChoice>> {
    let mut request = Request::default();
    request
        .output
        .extend(paths.iter().cloned().map(Output::Path));
    MissionChoice::put(present, &mut request);
    MissionChoice::of(&request)
}

fn suits(path: &Path, mission: Option<MissionChoice>) -> bool {
    mission_of(&[path.to_owned()], mission).is_ok_and(|needed| needed == mission)
}

fn saved(paths: &[PathBuf]) -> String {
    let names = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
    format!("Saved {}", names.join(", "))
}

impl Planning {
    /// The one that is planned, or the one that ticking the box would give.
    pub(super) fn mission_or_usual(&self) -> MissionChoice {
        self.draft().mission.unwrap_or(MissionChoice {
            autopilot: None,
            altitude: self.draft().base.request.altitude.unwrap_or_default(),
        })
    }

    /// What must be planned for the files to be saved: `present`, unless its autopilot cannot read them.
    fn mission_needed(&self, present: Option<MissionChoice>) -> Result<Option<MissionChoice>> {
        let paths = self.saving.paths(present);
        let any = present.map(|it| MissionChoice {
            autopilot: None,
            ..it
        });
        let needed = mission_of(&paths, present).or_else(|_| mission_of(&paths, any))?;
        let altitude = self.mission_or_usual().altitude;
        Ok(needed.map(|it| MissionChoice { altitude, ..it }))
    }

    /// Picking a mission's format plans that mission at once.
    pub(super) fn pick_format(&mut self, extension: &'static str, autopilot: Option<Autopilot>) {
        self.saving.extension = Some(extension);
        if !self.saving.name.trim().is_empty() {
            let path = Path::new(self.saving.name.trim()).with_extension(extension);
            self.saving.name = path.display().to_string();
        }
        let mut mission = self.draft().mission;
        if autopilot.is_some() {
            mission = Some(MissionChoice {
                autopilot,
                ..self.mission_or_usual()
            });
        } else if let Some(choice) = &mut mission {
            // Its autopilot would turn the format that was picked into another of the same extension.
            choice.autopilot.take_if(|&mut own| {
                FORMATS
                    .iter()
                    .any(|&(_, other, needs)| (other, needs) == (extension, Some(own)))
            });
        }
        match self.mission_needed(mission) {
            Ok(mission) => self.edit(None, |draft| draft.mission = mission),
            Err(error) => self.scene.notice = self.dialect.say_error(&error),
        }
    }

    /// Tells the user what came of an action, or `failure` and the reason.
    fn report(&mut self, failure: &str, action: impl FnOnce(&mut Self) -> Result<String>) {
        self.scene.notice = action(self)
            .unwrap_or_else(|error| format!("{failure}: {}", self.dialect.say_error(&error)));
    }

    pub(super) fn save(&mut self) {
        self.report("Not saved", Self::try_to_save);
    }

    fn try_to_save(&mut self) -> Result<String> {
        let shown = self.draft().mission;
        let needed = self.mission_needed(shown)?;
        if needed != shown {
            self.edit(None, |draft| draft.mission = needed);
            return Ok("Not saved yet: that file needs its own mission, which is now planned. Look it over and save again.".to_owned());
        }
        if self.is_planning() {
            return Ok("Not saved: the route is still being planned".to_owned());
        }
        let Some(reply) = self.answer.as_ref().filter(|it| it.plan().is_some()) else {
            return Ok("Not saved: there is no route".to_owned());
        };
        let request = self.saving.request_of(self.draft())?;
        request.validate_outputs()?;
        let paths = Vec::from_iter(request.output.iter().map(|it| it.to_path_buf()));
        self.saving.allow_replacing(&paths)?;
        let (files, notices) = reply.outcome.write(&request)?;
        let mut lines = vec![saved(&Vec::from_iter(files.into_iter().map(|it| it.name)))];
        lines.extend(notices.iter().map(|it| it.spelled(&self.dialect.spell)));
        Ok(lines.join("\n"))
    }

    pub(super) fn save_request(&mut self) {
        self.report("Not saved", |view| {
            Ok(saved(&view.saving.write_request(view.history.present())?))
        });
    }

    /// It is one more change to the draft, so it can be undone.
    pub(super) fn open_request(&mut self) {
        self.report("Not opened", |view| {
            let path = match view.saving.request_name.trim() {
                "" => return Ok("Type the name of a request file first".to_owned()),
                name => PathBuf::from(name),
            };
            let request = Request::open(&path)?;
            let draft = Draft::of(request.clone(), &Runner::new())?;
            view.saving = Saving::new(&request, Some(&path));
            view.history.record(draft, None);
            (view.chosen_stop, view.chosen_spot) = (None, None);
            view.outline.clear();
            Ok(format!("Opened {}", path.display()))
        });
    }

    pub(super) fn copy_command(&mut self) {
        self.report("Not copied", |view| {
            view.scene.wanted_copy = view.command(unused_name)?;
            Ok(match view.scene.wanted_copy {
                Some(_) => String::new(),
                None => "Not copied: no command gives this plan".to_owned(),
            })
        });
    }

    /// For a POSIX shell. What was drawn or painted is first saved, to files that `name` gives for a stem and an
    /// extension.
    pub(super) fn command(&self, name: impl Fn(&str, &str) -> PathBuf) -> Result<Option<String>> {
        let draft = self.draft();
        let Some(words) = self.dialect.words else {
            return Ok(None);
        };
        let mut request = self.saving.request_of(draft)?;
        request.validate()?;
        let zones = draft.zones_text().map(String::into_bytes);
        let painted = draft.paint.to_geotiff(draft.base.dem.frame())?;
        for (path, bytes) in [
            (name("zones", "geojson"), zones),
            (name("painted", "tif"), painted),
        ] {
            if let Some(bytes) = bytes {
                request.refuse_to_write(&[&path])?;
                write_whole(&[(&path, &bytes)])?;
                request.avoid.push(Input::path(path));
            }
        }
        if let Some(text) = draft.survey.as_ref().and_then(|it| it.area_text()) {
            let path = name("area", "geojson");
            request.refuse_to_write(&[&path])?;
            write_whole(&[(&path, text.as_bytes())])?;
            request.shape = Some(Input::path(path));
        }
        Ok(
            words(&request)
                .and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok()),
        )
    }
}
