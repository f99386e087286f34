//! `lift`.

use std::path::PathBuf;

use clap::Args;

use super::check::{self, MissionFlags};
use super::embedded::{Made, call};
use super::flags::downloads::places_in;
use super::flags::{DemFlags, VehicleFlags};
use super::output::write_all;
use super::print::Printer;
use super::{Status, progress, summary};
use crate::error::{Error, Result};
use crate::export::{ExportOptions, Format, Subject};
use crate::mission::Mission;

#[derive(Args)]
pub(super) struct Lift {
    /// Write the mission, in a format of its own autopilot; or its flight as .json, .geojson, .gpx, .kml or .png. May be repeated
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    #[command(flatten)]
    flags: MissionFlags,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    dem: DemFlags,
    /// The mission: a .plan, a .waypoints, a DJI .kmz or a Litchi .csv
    mission: PathBuf,
}

impl Lift {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        for path in &self.output {
            Format::of(path)?;
        }
        let terrain = self.dem.open(printer, || places_in(&self.mission))?;
        let (planner, _) = self.vehicle.full_and_coarse_planners(&terrain)?;
        let given = self.flags.apply(Mission::open(&self.mission)?, &terrain)?;
        let lifted = match progress::during("lifting", || planner.lift(&given)) {
            Err(Error::Breaches(breaches)) => {
                printer.json(&check::result(&breaches));
                let labels = breaches.iter().map(|breach| given.label(breach.leg));
                printer.text(check::labelled_listing(&breaches, labels, terrain.frame()));
                printer.note("no heights were found that keep the limits on this track; the first breach is the nearest to the trouble. Move the track there, or loosen the limit");
                return Ok(Status::Refused);
            }
            lifted => lifted.map_err(|error| check::blame_file(error, &self.mission))?,
        };
        let report = planner.check_mission(&lifted)?;
        if report.routes().is_empty() {
            return Err(Error::file(&self.mission, "goes nowhere. Add waypoints"));
        }
        let subject = Subject::Lifted(&lifted, &report);
        write_all(
            &self.output,
            subject,
            &ExportOptions::new(),
            report.notes(),
            printer,
        )?;
        let mut result = subject.json();
        result["mission"]["items_before"] = given.item_count().into();
        call::keep(|| Made::Lifted(lifted.clone(), report.clone()));
        printer.json(&result);
        printer.text(summary::of_mission(&lifted, &report));
        printer.text(format!("It had {} items.", given.item_count()));
        Ok(Status::Done)
    }
}
