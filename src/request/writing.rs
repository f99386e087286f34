//! A request's outputs: what is refused before any work, and the writing of an outcome.

use std::path::Path;

use super::fields::Request;
use super::ground::maybe;
use super::input::without_choices;
use super::outcome::{Answer, Outcome};
use super::results::{Written, keep_all};
use super::task::Task;
use super::value::{Form, Value};
use crate::error::{Error, Result};
use crate::io::export::csv::{number_field, text_field};
use crate::io::export::{Format, Subject, raster, reach};
use crate::io::output::{Staged, refuse_to_write};
use crate::message::{Notice, Setting, message};
use crate::picture::render_report;
use crate::{Autopilot, ExportOptions, InputFile, MissionOptions, Output};

impl Request {
    /// What flies its mission: the autopilot that is named, or the one that an output's format implies.
    pub fn implied_autopilot(&self) -> Result<Option<Autopilot>> {
        // Twice, since a later file may name an autopilot that an earlier one does not suit.
        let mut twice = self.output.iter().chain(&self.output);
        twice.try_fold(self.autopilot, |named, output| {
            Format::autopilot_of(output, named)
        })
    }

    /// `None` unless it asks for a mission: by its autopilot, or by the format of an output.
    pub fn mission_options(&self) -> Result<Option<MissionOptions>> {
        let autopilot = self.implied_autopilot()?;
        let is_mission =
            |output: &Output| Format::of(output).is_ok_and(|it| it.is_mission(autopilot));
        let options = maybe(
            MissionOptions::new(),
            self.altitude,
            MissionOptions::altitude,
        );
        let options = maybe(options, self.max_waypoints, MissionOptions::max_waypoints);
        let options = maybe(options, autopilot, MissionOptions::autopilot);
        let is_asked_for =
            self.mission == Some(true) || autopilot.is_some() || self.output.iter().any(is_mission);
        Ok(is_asked_for.then_some(options))
    }

    fn export_options(&self) -> Result<ExportOptions> {
        let options = ExportOptions::new().feature_per_leg(self.legs == Some(true));
        let options = maybe(options, self.altitude, ExportOptions::altitude);
        let options = maybe(options, self.max_waypoints, ExportOptions::max_waypoints);
        Ok(maybe(
            options,
            self.implied_autopilot()?,
            ExportOptions::autopilot,
        ))
    }

    /// Refuses an output of the wrong format, or that cannot or must not be written.
    pub fn validate_outputs(&self) -> Result<()> {
        for output in &self.output {
            match self.task {
                Task::Plan | Task::Smooth | Task::Lift => Format::of(output).map(drop),
                Task::Check => require_extension(output, "png", "a check is drawn as a picture"),
                Task::Matrix => require_extension(output, "csv", "is written as CSV"),
                Task::Reach | Task::Corridor => reach::Format::of(output).map(drop),
                Task::Batch => super::batch_files::Format::of(output).map(drop),
                Task::Info | Task::Fetch => raster::check_name(output),
            }?;
        }
        self.nearest
            .iter()
            .try_for_each(|output| reach::Format::of_nearest(output).map(drop))?;
        if matches!(self.task, Task::Plan | Task::Smooth) {
            self.implied_autopilot()?;
        }
        let has_geojson = self
            .output
            .iter()
            .any(|it| matches!(Format::of(it), Ok(Format::GeoJson)));
        let of_geojson = [
            (Setting::Legs, self.legs == Some(true)),
            (Setting::Isochrones, !self.isochrones.is_empty()),
        ];
        if let Some((setting, _)) = of_geojson
            .into_iter()
            .find(|&(_, is_given)| is_given && !has_geojson)
        {
            let problem = message!(
                "shapes a GeoJSON file. Give {} too",
                Setting::Output.at("FILE.geojson")
            );
            return Err(Error::setting(setting, problem));
        }
        let outputs = self.output.iter().chain(&self.nearest);
        let on_disk = outputs.filter(|output| matches!(output, Output::Path(_)));
        self.refuse_to_write(&Vec::from_iter(on_disk.map(|output| &**output)))
    }

    /// Refuses files that cannot be made, or that would destroy one of its inputs or be taken for a tile of one.
    pub fn refuse_to_write(&self, outputs: &[&Path]) -> Result<()> {
        if outputs.is_empty() {
            return Ok(());
        }
        let is_read = |&&setting: &&Setting| {
            Self::form_of(setting) != Form::Path || setting == Setting::Imagery
        };
        let values = Setting::ALL
            .iter()
            .filter(is_read)
            .flat_map(|&setting| self.get(setting));
        let mut inputs = Vec::new();
        for value in values {
            if let Some(Value::File(InputFile::Path(path))) = value {
                inputs.extend(crate::io::dem::files_of(without_choices(&path)));
            }
        }
        refuse_to_write(outputs, &inputs)
    }
}

fn require_extension(path: &Path, extension: &str, why: &str) -> Result<()> {
    if path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(extension))
    {
        return Ok(());
    }
    Err(Error::file(
        path,
        format!("{why}. End its name with .{extension}"),
    ))
}

impl Outcome {
    /// Writes it to the outputs of a request, with that request's choices for them: every file, or none.
    /// Gives the files, and what their user should know.
    ///
    /// Where there is no route, only pictures are written. A bare route is written to a mission's file as a mission,
    /// with its allowance and its check.
    pub fn write(&self, request: &Request) -> Result<(Vec<Written>, Vec<Notice>)> {
        let answer = self.answer.as_ref().map_err(Error::clone)?;
        if let Answer::Batch(tally) = answer {
            return Ok((tally.files.clone(), Vec::new()));
        }
        request.validate_outputs()?;
        let mut notices = Vec::new();
        let mut staged = Vec::new();
        for output in &request.output {
            staged.extend(self.stage(answer, output, request, &mut notices)?);
        }
        if let Answer::Reach(sites) = answer {
            let names = Vec::from_iter(sites.names.iter().map(String::as_str));
            for output in &request.nearest {
                staged.push(sites.reach.stage_nearest(output, &names)?);
            }
        }
        Ok((keep_all(staged)?, notices))
    }

    fn stage(
        &self,
        answer: &Answer,
        output: &Output,
        request: &Request,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Staged>> {
        let beside = Vec::from_iter(
            self.beside
                .iter()
                .map(|(name, route)| (name.as_str(), route)),
        );
        let mut encode = |subject: Subject, options: ExportOptions| {
            let file = subject.encode(output, &options)?;
            notices.extend(file.notes);
            Staged::of_bytes(output, &file.bytes)
        };
        let staged = match answer {
            Answer::Plan(plan) => encode(Subject::Plan(plan, &beside), request.export_options()?),
            Answer::SmoothedMission(it) => encode(Subject::Smoothed(it), request.export_options()?),
            // The cap was on the mission's waypoints, and the line that it flies has more points.
            Answer::Mission(plan) => encode(
                Subject::Mission(plan),
                request.export_options()?.max_waypoints(usize::MAX),
            ),
            Answer::Lifted {
                mission, report, ..
            } => encode(Subject::Lifted(mission, report), ExportOptions::new()),
            Answer::Checked {
                report, mission, ..
            } => Staged::of_bytes(output, &render_report(report, mission.as_ref())?),
            Answer::NoRoute(why) => match (why.explanation(), Format::of(output)?) {
                (Some(explanation), Format::Png) => {
                    Staged::of_bytes(output, &explanation.to_png()?)
                }
                _ => return Ok(None),
            },
            Answer::Reach(sites) => {
                let is_chosen = !request.isochrones.is_empty();
                let levels = is_chosen.then(|| sites.reach.parse_levels(&request.isochrones));
                sites.reach.stage(output, levels.transpose()?.as_deref())
            }
            Answer::Corridor(corridor) => corridor.stage(output),
            Answer::Matrix(table) => {
                let corner = table.matrix.cost_kind().column_name();
                let lines = table.fields(corner, text_field, number_field);
                let csv = String::from_iter(lines.iter().map(|line| line.join(",") + "\n"));
                Staged::of_bytes(output, csv.as_bytes())
            }
            Answer::Fetched { terrain, .. } => terrain.stage(output),
            Answer::Unmended { .. } | Answer::Batch(_) | Answer::Info(_) => return Ok(None),
        };
        staged.map(Some)
    }
}
