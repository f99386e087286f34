//! `plan` and `smooth`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanCount;

use super::flags::{DemFlags, SearchFlags, TripFlags, VehicleFlags};
use super::print::Printer;
use super::progress::{self, Progress};
use super::{Status, check, no_route, summary};
use crate::export::{self, Format};
use crate::output::write_whole;
use crate::{Error, ExportOptions, Plan, Planner, Result, Route, Trip};

const EXPANSIONS_PER_REPORT: u64 = 200_000;

#[derive(Args, Clone, Default)]
pub(super) struct OutputFlags {
    /// Write the result, in the format that the extension names: .json, .geojson, .gpx, .kml, .csv, .plan or .waypoints for a mission, or .png for a picture. May be repeated
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// What a mission's altitudes are measured from [default: home]
    #[arg(long, value_name = "sea|home")]
    pub altitude: Option<String>,
    /// Return a route of at most this many points that keeps every limit, or none
    #[arg(long, value_name = "N")]
    pub max_waypoints: Option<usize>,
}

impl OutputFlags {
    /// Refuses an unknown format before any work is done.
    pub fn validate(&self) -> Result<()> {
        self.options()?;
        self.output
            .iter()
            .try_for_each(|path| Format::of(path).map(drop))
    }

    pub fn options(&self) -> Result<ExportOptions> {
        let altitude = self
            .altitude
            .as_deref()
            .map(str::parse)
            .transpose()?
            .unwrap_or_default();
        Ok(ExportOptions::new()
            .altitude(altitude)
            .max_waypoints(self.max_waypoints.unwrap_or(usize::MAX)))
    }

    pub fn capped(&self, planner: Planner) -> Planner {
        planner.max_waypoints(self.max_waypoints.unwrap_or(usize::MAX))
    }

    /// A picture also shows the `others`.
    pub fn write(&self, plan: &Plan, others: &[(&str, &Route)], printer: &Printer) -> Result<()> {
        let options = self.options()?;
        let encoded = self
            .output
            .iter()
            .map(|path| export::encode(plan, others, path, &options));
        let encoded = progress::during("writing", || encoded.collect::<Result<Vec<_>>>())?;
        let files: Vec<(&Path, &[u8])> = self
            .output
            .iter()
            .zip(&encoded)
            .map(|(path, file)| (&**path, &*file.bytes))
            .collect();
        write_whole(&files)?;
        self.output
            .iter()
            .for_each(|path| printer.note(format!("wrote {}", path.display())));
        let mut said = HashSet::new();
        let notes = encoded.iter().flat_map(|file| &file.notes);
        notes
            .filter(|&note| said.insert(note))
            .for_each(|note| printer.note(note));
        Ok(())
    }
}

#[derive(Args)]
pub(super) struct PlanRoute {
    #[command(flatten)]
    trip: TripFlags,
    /// If there is no route, say so at once: look for no proof, try no looser limits and draw no picture
    #[arg(long)]
    no_explain: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    dem: DemFlags,
}

impl PlanRoute {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        self.output.validate()?;
        let trip = self.trip.trip()?;
        let terrain = self.dem.open(printer)?;
        let planner = self
            .output
            .capped(self.search.apply(self.vehicle.planner(&terrain)?)?)
            .cache_bytes(0);
        match plan_in_view(&planner, &trip) {
            Err(Error::NoRoute(failure)) if !self.no_explain => {
                let why = progress::during("no route; finding out why", || {
                    planner.explain(&trip, &failure)
                })?;
                no_route::deliver(&why, &self.output.output, printer)
            }
            plan => deliver(&plan?, &self.output, printer),
        }
    }
}

fn plan_in_view(planner: &Planner, trip: &Trip) -> Result<Plan> {
    let spinner = Progress::spinner("searching");
    let mut search = planner.search(trip)?;
    while !search.run(EXPANSIONS_PER_REPORT) {
        spinner.say(format!(
            "searching: {} nodes expanded",
            HumanCount(search.expanded())
        ));
    }
    spinner.say("smoothing");
    search.finish()
}

#[derive(Args)]
pub(super) struct Smooth {
    #[command(flatten)]
    output: OutputFlags,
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
        let terrain = self.dem.open(printer)?;
        let planner = self.output.capped(self.vehicle.planner(&terrain)?);
        let points = crate::read_route(&self.route, &terrain)?;
        let smoothed = progress::during("smoothing", || planner.smooth(&points));
        if let Err(Error::Breaches(breaches)) = &smoothed {
            printer.text(check::listing(breaches, terrain.frame()));
        }
        deliver(
            &smoothed.map_err(|error| check::blame_file(error, &self.route))?,
            &self.output,
            printer,
        )
    }
}

pub(super) fn deliver(plan: &Plan, output: &OutputFlags, printer: &Printer) -> Result<Status> {
    output.write(plan, &[], printer)?;
    printer.json(&result(plan));
    printer.text(summary::of_plan(plan));
    Ok(Status::Done)
}

pub(super) fn result(plan: &Plan) -> serde_json::Value {
    let mut result = export::json::plan(plan);
    result["search"]["seconds"] = plan.search_time().as_secs_f64().into();
    result["search"]["smoothing_seconds"] = plan.smoothing_time().as_secs_f64().into();
    result
}
