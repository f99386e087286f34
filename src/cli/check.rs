//! `check`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::embedded::{Made, call};
use super::flags::downloads::places_in;
use super::flags::{DemFlags, VehicleFlags, place};
use super::print::Printer;
use super::{Status, progress, summary};
use crate::error::{Error, Result};
use crate::export::json::{figures, point};
use crate::export::{Content, Format};
use crate::mission::Mission;
use crate::output::write_whole;
use crate::picture::render_report;
use crate::route::{Breach, Report, wgs84};
use crate::terrain::{Frame, Terrain};

#[derive(Args)]
pub(super) struct Check {
    /// Draw the map and the profile, with each breach marked
    #[arg(short, long, value_name = "FILE.png")]
    pub output: Option<PathBuf>,
    /// Check only this line of the file, from 1
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    #[command(flatten)]
    mission: MissionFlags,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    dem: DemFlags,
    /// The route, track or mission: a .json, .geojson, .gpx, .kml, .kmz, .csv, .plan or .waypoints file
    route: PathBuf,
}

/// What a mission's file may leave unsaid.
#[derive(Args)]
pub(super) struct MissionFlags {
    /// What flies the mission. Without it, that is whichever the file names, or else both ArduPilot and PX4
    #[arg(long, value_name = "ardupilot|px4|dji|litchi")]
    pub autopilot: Option<String>,
    /// Where the mission takes off, in place of the file's home. DJI's and Litchi's files have none
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    pub home: Option<String>,
}

impl MissionFlags {
    pub fn apply(&self, mut mission: Mission, terrain: &Terrain) -> Result<Mission> {
        if let Some(name) = &self.autopilot {
            mission = mission.flown_by(name.parse()?)?;
        }
        if let Some(text) = &self.home {
            let home = place("--home", text)?;
            if home.has_height() {
                return Err(Error::setting(
                    "--home",
                    "is on the ground. Drop its height",
                ));
            }
            let at = terrain
                .frame()
                .locate(home.location())
                .map_err(|error| error.for_setting("--home"))?;
            let at = wgs84::lat_lon(terrain.frame(), at.into());
            mission =
                mission.launched_from(at.ok_or_else(|| Error::setting("--home", wgs84::NO_CRS))?);
        }
        Ok(mission)
    }

    fn refuse_for_lines(&self) -> Result<()> {
        let flags = [("--autopilot", &self.autopilot), ("--home", &self.home)];
        match flags.into_iter().find(|(_, value)| value.is_some()) {
            Some((flag, _)) => Err(Error::setting(
                flag,
                "is for a mission, and the file is a plain line. Drop it",
            )),
            None => Ok(()),
        }
    }
}

impl Check {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        if let Some(path) = self
            .output
            .as_ref()
            .filter(|path| !matches!(Format::of(path), Ok(Format::Png)))
        {
            return Err(Error::file(
                path,
                "a check is drawn as a picture. Name it .png",
            ));
        }
        let terrain = self.dem.open(printer, || places_in(&self.route))?;
        let content = with_line_picked(Content::read(&self.route, &terrain)?, self.line)?;
        if let Some(home) = content.home() {
            self.vehicle.take_off_at(home);
        }
        let (report, mission) = match content {
            Content::Mission(mission) => {
                // Home is on the real ground, which a coarser grid would raise.
                let (planner, coarse) = self.vehicle.full_and_coarse_planners(&terrain)?;
                if coarse.is_some() {
                    printer.note(
                        "note: a mission is checked on the full DEM, whatever --resolution is",
                    );
                }
                let mission = self.mission.apply(*mission, &terrain)?;
                (
                    progress::during("checking", || planner.check_mission(&mission)),
                    Some(mission),
                )
            }
            Content::Lines(lines) => {
                self.mission.refuse_for_lines()?;
                let planner = self.vehicle.planner(&terrain)?;
                (
                    progress::during("checking", || planner.check_lines(&lines)),
                    None,
                )
            }
        };
        let report = report.map_err(|error| blame_file(error, &self.route))?;
        if let Some(path) = &self.output {
            write_whole(&[(path, &render_report(&report, mission.as_ref())?)])?;
            printer.note(format!("wrote {}", path.display()));
        }
        for note in report.notes() {
            printer.note(note);
        }
        call::keep(|| Made::Checked(terrain.clone(), report.clone(), mission));
        printer.json(&report_json(&report));
        printer.text(format!("{}\n", summary::vehicle(&self.vehicle.vehicle()?)));
        printer.text(format!(
            "{}\n{}",
            summary::of_report(&report),
            verdict(&report, terrain.frame())
        ));
        Ok(
            match (report.breaches().is_empty(), report.unchecked().is_empty()) {
                (false, _) => Status::Refused,
                (true, false) => Status::BadInput,
                (true, true) => Status::Done,
            },
        )
    }
}

/// The content with only one of its lines, if one is asked for.
pub(super) fn with_line_picked(content: Content, number: Option<usize>) -> Result<Content> {
    match (content, number) {
        (content, None) => Ok(content),
        (Content::Mission(_), Some(_)) => Err(Error::setting(
            "--line",
            "is for a file of lines, and this one is a mission. Drop it",
        )),
        (Content::Lines(mut lines), Some(number)) if (1..=lines.len()).contains(&number) => {
            Ok(Content::Lines(vec![lines.swap_remove(number - 1)]))
        }
        (Content::Lines(lines), Some(number)) => Err(Error::setting(
            "--line",
            format!("is {number}; the file's lines are 1 to {}", lines.len()),
        )),
    }
}

/// An error about a route's points names the file that they came from.
pub(super) fn blame_file(error: Error, path: &Path) -> Error {
    match error {
        Error::Setting { setting, problem } if setting == "route" => Error::file(path, problem),
        other => other,
    }
}

pub(super) fn result(breaches: &[Breach]) -> Value {
    let entries = breaches.iter().map(|breach| {
        let (allowed, value) = breach.fault.figures().unzip();
        json!({"limit": breach.fault.name(), "allowed": allowed, "value": value, "at": point(breach.at), "leg": breach.leg})
    });
    json!({"status": if breaches.is_empty() { "ok" } else { "breach" }, "breaches": entries.collect::<Value>()})
}

fn report_json(report: &Report) -> Value {
    let mut document = result(report.breaches());
    for (index, label) in report.labels.iter().enumerate() {
        document["breaches"][index]["where"] = label.as_str().into();
    }
    if report.breaches().is_empty() && !report.unchecked().is_empty() {
        document["status"] = "incomplete".into();
    }
    document["unchecked"] = report.unchecked().into();
    document["notes"] = report.notes().into();
    document["route"] = figures(&report.measures());
    document["route"]["least_clearance_at"] = report.low_point().map(|low| point(low.at)).into();
    document["route"]["parts"] = report.routes().len().into();
    document
}

fn verdict(report: &Report, grid: &Frame) -> String {
    if report.keeps_every_limit() {
        return "The route keeps every limit.".to_owned();
    }
    let unchecked: String = report
        .unchecked()
        .iter()
        .map(|words| format!("{words}\n"))
        .collect();
    if report.breaches().is_empty() {
        return format!("{unchecked}The check is incomplete. No breach was found in the rest.");
    }
    unchecked + &labelled_listing(report.breaches(), report.labels.iter().cloned(), grid)
}

pub(super) fn listing(breaches: &[Breach], grid: &Frame) -> String {
    labelled_listing(
        breaches,
        breaches
            .iter()
            .map(|breach| format!("leg {}", breach.leg + 1)),
        grid,
    )
}

pub(super) fn labelled_listing(
    breaches: &[Breach],
    labels: impl Iterator<Item = String>,
    grid: &Frame,
) -> String {
    let line = |(breach, label): (&Breach, String)| {
        format!(
            "{label} at {}: {}\n",
            summary::place(grid, breach.at),
            breach.fault
        )
    };
    let lines: String = breaches.iter().zip(labels).map(line).collect();
    let noun = if breaches.len() == 1 {
        "breach"
    } else {
        "breaches"
    };
    format!("{lines}{} {noun}.", breaches.len())
}
