//! `smooth`.

use std::path::PathBuf;

use clap::Args;

use super::embedded::{Made, call};
use super::flags::downloads::places_in;
use super::flags::{DemFlags, VehicleFlags};
use super::output::OutputFlags;
use super::print::Printer;
use super::{Status, check, plan, progress};
use crate::error::{Error, Result};
use crate::export::Content;

#[derive(Args)]
pub(super) struct Smooth {
    #[command(flatten)]
    output: OutputFlags,
    /// Which line of the file, from 1, if it has several
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    dem: DemFlags,
    /// The path: a .json, .geojson, .gpx, .kml, .kmz, .csv, .plan or .waypoints file
    route: PathBuf,
}

impl Smooth {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        self.output.validate()?;
        let terrain = self.dem.open(printer, || places_in(&self.route))?;
        let planner = self.output.capped(self.vehicle.planner(&terrain)?);
        let content = check::with_line_picked(Content::read(&self.route, &terrain)?, self.line)?;
        let explain = |error: Error| {
            if let Error::Breaches(breaches) = &error {
                printer.text(check::listing(breaches, terrain.frame()));
            }
            check::blame_file(error, &self.route)
        };
        let options = self.output.mission_options()?;
        if let Content::Mission(mission) = &content {
            let smoothed = progress::during("smoothing", || planner.smooth_mission(mission));
            let smoothed = smoothed.map_err(explain)?;
            if let Some(options) = options {
                return plan::deliver_mission(
                    &smoothed.to_mission(&options)?,
                    &self.output,
                    printer,
                );
            }
            let status = plan::deliver(smoothed.plan(), &self.output, printer)?;
            call::keep(|| Made::Smoothed(smoothed));
            return Ok(status);
        }
        let points = content.into_points(&terrain);
        let points = points.map_err(|problem| Error::file(&self.route, problem))?;
        let smoothed =
            progress::during("smoothing", || planner.smooth(&points)).map_err(explain)?;
        match options {
            Some(options) => {
                plan::deliver_mission(&smoothed.to_mission(&options)?, &self.output, printer)
            }
            None => plan::deliver(&smoothed, &self.output, printer),
        }
    }
}
