//! `smooth`.

use std::path::PathBuf;

use clap::Args;
use nalgebra::Point3;

use super::flags::downloads::places_in;
use super::flags::{DemFlags, VehicleFlags};
use super::output::OutputFlags;
use super::print::Printer;
use super::{Status, check, plan, progress};
use crate::error::{Error, Result};
use crate::export::Content;
use crate::terrain::Frame;

/// A mission that smoothing cuts to under this share of its length was drawn to cover ground, not to get somewhere.
const LEAST_SHARE_KEPT: f64 = 0.5;
const USE_LIFT: &str = "To keep its track and mend only its heights, use `switchback lift`";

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
        let refuse = |problem: &str| Error::file(&self.route, format!("{problem}. {USE_LIFT}"));
        let content = check::with_line_picked(Content::read(&self.route, &terrain)?, self.line)?;
        let is_mission = matches!(content, Content::Mission(_));
        if matches!(&content, Content::Mission(mission) if mission.has_work_on_the_way()) {
            return Err(refuse(
                "has camera or other commands along its way, which smoothing would drop",
            ));
        }
        let points = content
            .into_points(&terrain)
            .map_err(|problem| Error::file(&self.route, problem))?;
        let smoothed = progress::during("smoothing", || planner.smooth(&points));
        if let Err(Error::Breaches(breaches)) = &smoothed {
            printer.text(check::listing(breaches, terrain.frame()));
        }
        let smoothed = smoothed.map_err(|error| check::blame_file(error, &self.route))?;
        let [before_m, after_m] =
            [&points, smoothed.route().points()].map(|path| run_m(terrain.frame(), path));
        if is_mission && after_m < LEAST_SHARE_KEPT * before_m {
            return Err(refuse(&format!(
                "looks like a survey: smoothing would cut its {before_m:.0} m to {after_m:.0} m"
            )));
        }
        plan::deliver(&smoothed, &self.output, printer)
    }
}

/// The length of a path in the DEM's coordinates, seen from above.
fn run_m(grid: &Frame, path: &[Point3<f64>]) -> f64 {
    let in_cells = |point| grid.point_to_grid(point).xy();
    path.array_windows()
        .map(|&[from, to]| grid.run_m(in_cells(from), in_cells(to)))
        .sum()
}
