//! A request's outputs: what is refused before any work, and the writing of an outcome.

use std::collections::BTreeMap;
use std::path::Path;

use super::fields::Request;
use super::ground::{maybe, no_presets};
use super::input::{Input, without_choices};
use super::outcome::{Answer, Outcome};
use super::results::{Written, keep_all};
use super::task::Task;
use super::value::{Form, Value};
use crate::error::{Error, Result};
use crate::io::export::csv::{number_field, text_field};
use crate::io::export::{Format, RoadTable, Sorties, Subject, numbered, raster, reach};
use crate::io::output::{Staged, refuse_to_write};
use crate::message::{Notice, Setting, message};
use crate::picture::render_report;
use crate::{Autopilot, ExportOptions, InputFile, MissionOptions, Output, Parameters};

impl Request {
    /// What flies its mission: the autopilot that is named, or the one that an output's format implies.
    pub fn implied_autopilot(&self) -> Result<Option<Autopilot>> {
        // Twice, since a later file may name an autopilot that an earlier one does not suit.
        let mut twice = self.output.iter().chain(&self.output);
        twice.try_fold(self.autopilot, |named, output| {
            Format::autopilot_of(output, named)
        })
    }

    /// `None` unless it asks for a mission: by a setting that only a mission has, or by the format of an output.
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
        let options = maybe(options, self.read_parameters()?, MissionOptions::parameters);
        let options = maybe(options, self.safe_return, MissionOptions::safe_return);
        let options = maybe(options, self.aircraft, MissionOptions::aircraft);
        let options = self
            .rally
            .iter()
            .copied()
            .fold(options, MissionOptions::rally);
        let options = MissionOptions {
            stays_for_both: self.writes(Format::Waypoints) && self.task != Task::Survey,
            ..options
        };
        let is_asked_for = self.mission == Some(true)
            || self.task == Task::Survey
            || self.safe_return == Some(true)
            || Self::OF_MISSIONS
                .iter()
                .any(|&it| it != Setting::SafeReturn && self.has(it))
            || self.output.iter().any(is_mission);
        Ok(is_asked_for.then_some(options))
    }

    /// The settings that mean nothing for a bare route or a plain line.
    pub const OF_MISSIONS: [Setting; 7] = [
        Setting::Autopilot,
        Setting::Home,
        Setting::Params,
        Setting::ReturnAltitude,
        Setting::Rally,
        Setting::SafeReturn,
        Setting::Aircraft,
    ];

    /// What it says of the aircraft's parameters, if anything.
    pub(super) fn read_parameters(&self) -> Result<Option<Parameters>> {
        let mut all = self
            .return_altitude_m
            .map(|it| Parameters::new().with_return_altitude_m(it));
        for input in &self.params {
            let more = match input {
                Input::File(file) => Parameters::open(file)?,
                Input::Value(parameters) => parameters.clone(),
                Input::Named(name) => return Err(no_presets(Setting::Params, name)),
            };
            all = Some(all.unwrap_or_default().and(more));
        }
        Ok(all)
    }

    pub(super) fn writes(&self, format: Format) -> bool {
        self.output
            .iter()
            .any(|it| Format::of(it).is_ok_and(|own| own == format))
    }

    fn export_options(&self) -> Result<ExportOptions> {
        let options = ExportOptions::new().feature_per_leg(self.legs == Some(true));
        let options = maybe(options, self.mission_options()?, ExportOptions::mission);
        Ok(maybe(
            options,
            self.max_waypoints,
            ExportOptions::max_waypoints,
        ))
    }

    /// Refuses an output of the wrong format, or that cannot or must not be written.
    pub fn validate_outputs(&self) -> Result<()> {
        for output in &self.output {
            match self.task {
                Task::Plan | Task::Survey | Task::Smooth | Task::Lift => {
                    Format::of(output).map(drop)
                }
                Task::Check if matches!(Format::of(output), Ok(Format::Html)) => Ok(()),
                Task::Check => require_extension(
                    output,
                    "png",
                    "a check is an .html brief, or is drawn as a picture",
                ),
                Task::Matrix => require_extension(output, "csv", "is written as CSV"),
                Task::Reach | Task::Corridor => match reach::Format::of(output)? {
                    reach::Format::Csv if self.count.is_none() => {
                        Err(reach::nothing_counted(output))
                    }
                    _ => Ok(()),
                },
                Task::Batch => super::batch_files::Format::of(output).map(drop),
                Task::Info | Task::Fetch => raster::check_name(output),
            }?;
        }
        self.nearest
            .iter()
            .try_for_each(|output| reach::Format::of_nearest(output).map(drop))?;
        for output in self.curves.iter().chain(&self.stakes) {
            require_extension(output, "csv", "is written as CSV")?;
        }
        if matches!(self.task, Task::Plan | Task::Survey | Task::Smooth) {
            self.implied_autopilot()?;
        }
        if !self.rally.is_empty() && self.writes(Format::Waypoints) {
            return Err(Error::setting(
                Setting::Rally,
                "cannot be held by a .waypoints file. Write a .plan",
            ));
        }
        let has_features = self.writes(Format::GeoJson);
        let has_bands = has_features || self.writes(Format::Png) || self.count.is_some();
        let unused = [
            (Setting::Legs, self.legs == Some(true) && !has_features),
            (
                Setting::Isochrones,
                !self.isochrones.is_empty() && !has_bands,
            ),
        ];
        if let Some((setting, _)) = unused.into_iter().find(|&(_, is_unused)| is_unused) {
            let problem = message!(
                "shapes a GeoJSON file. Give {} too",
                Setting::Output.at("FILE.geojson")
            );
            return Err(Error::setting(setting, problem));
        }
        let outputs = self
            .output
            .iter()
            .chain(&self.nearest)
            .chain(&self.curves)
            .chain(&self.stakes);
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

impl crate::SiteReach {
    fn details<'a>(&'a self, levels: Option<&'a [f64]>) -> reach::Details<'a> {
        reach::Details {
            levels,
            names: &self.names,
            served: self.served.as_ref(),
        }
    }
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
        // Two files of one mission share the file of its parameters, and those of a .plan are the fuller.
        let mut beside = BTreeMap::new();
        for output in &request.output {
            let mut files = self
                .stage(answer, output, request, &mut notices)?
                .into_iter();
            staged.extend(files.next());
            for file in files {
                if matches!(Format::of(output), Ok(Format::QgcPlan))
                    || !beside.contains_key(file.name())
                {
                    beside.insert(file.name().to_owned(), file);
                }
            }
        }
        staged.extend(beside.into_values());
        for (table, output) in [
            (RoadTable::Curves, &request.curves),
            (RoadTable::Stakes, &request.stakes),
        ] {
            let has_route = !matches!(answer, Answer::NoRoute(_) | Answer::Unmended { .. });
            if let (Some(output), Some(route), true) = (output, answer.routes().first(), has_route)
            {
                let file = table.encode(route, output)?;
                staged.extend(file.stage(output)?);
                notices.extend(file.notes);
            }
        }
        if let Answer::Reach(sites) = answer {
            for output in &request.nearest {
                staged.push(sites.reach.stage_nearest(output, sites.details(None))?);
            }
        }
        Ok((keep_all(staged)?, notices))
    }

    /// The output itself, if the answer has one of its kind, and then any files that go beside it.
    fn stage(
        &self,
        answer: &Answer,
        output: &Output,
        request: &Request,
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Staged>> {
        if matches!(Format::of(output), Ok(Format::Html)) {
            let brief = self.brief(answer, request)?;
            return brief
                .iter()
                .map(|it| Staged::of_bytes(output, it.as_bytes()))
                .collect();
        }
        let beside = Vec::from_iter(
            self.beside
                .iter()
                .map(|(name, route)| (name.as_str(), route)),
        );
        let mut encode = |subject: Subject, options: ExportOptions| {
            let file = subject.encode(output, &options)?;
            notices.extend_from_slice(&file.notes);
            file.stage(output)
        };
        let staged = match answer {
            Answer::Plan(plan) => {
                let mut staged = encode(Subject::Plan(plan, &beside), request.export_options()?)?;
                for (number, route) in (1..)
                    .zip(plan.alternatives())
                    .filter(|_| !matches!(Format::of(output), Ok(Format::Png)))
                {
                    let output = numbered(output, number);
                    if let Output::Path(path) = &output {
                        request.refuse_to_write(&[path])?;
                    }
                    staged.extend(
                        Subject::Route(route)
                            .encode(&output, &request.export_options()?)?
                            .stage(&output)?,
                    );
                }
                return Ok(staged);
            }
            Answer::SmoothedMission(it) => {
                return encode(Subject::Smoothed(it), request.export_options()?);
            }
            // The cap was on the mission's waypoints, and the line that it flies has more points.
            Answer::Mission(plan) => {
                return encode(
                    Subject::Mission(plan),
                    request.export_options()?.max_waypoints(usize::MAX),
                );
            }
            Answer::Sorties {
                sorties,
                photography,
            } => {
                let job = Sorties(sorties, photography.as_deref());
                let outputs = job.outputs(output);
                let on_disk = outputs.iter().filter(|it| matches!(it, Output::Path(_)));
                request.refuse_to_write(&Vec::from_iter(on_disk.map(|it| &**it)))?;
                return job.stage(output, notices);
            }
            Answer::Lifted {
                mission, report, ..
            } => return encode(Subject::Lifted(mission, report), ExportOptions::new()),
            Answer::Checked {
                report, mission, ..
            } => Staged::of_bytes(output, &render_report(report, mission.as_ref())?),
            Answer::NoRoute(why) => match (why.explanation(), Format::of(output)?) {
                (Some(explanation), Format::Png) => {
                    Staged::of_bytes(output, &explanation.to_png()?)
                }
                _ => return Ok(Vec::new()),
            },
            Answer::Reach(sites) => {
                let is_chosen = !request.isochrones.is_empty();
                let levels = is_chosen.then(|| sites.reach.parse_levels(&request.isochrones));
                sites
                    .reach
                    .stage(output, sites.details(levels.transpose()?.as_deref()))
            }
            Answer::Corridor(corridor) => corridor.stage(output),
            Answer::Matrix(table) => {
                let corner = table.matrix.cost_kind().column_name();
                let lines = table.fields(corner, text_field, number_field);
                let csv = String::from_iter(lines.iter().map(|line| line.join(",") + "\n"));
                Staged::of_bytes(output, csv.as_bytes())
            }
            Answer::Fetched { terrain, .. } => terrain.stage(output),
            Answer::Unmended { .. } | Answer::Batch(_) | Answer::Info(_) => return Ok(Vec::new()),
        };
        Ok(vec![staged?])
    }
}
