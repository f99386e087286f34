//! `view`.

use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::check::blame_file;
use super::flags::downloads::{locations, places_in};
use super::flags::{DemFlags, SearchFlags, TripFlags, VehicleFlags};
use super::output::OutputFlags;
use super::print::Printer;
use crate::{Result, Viewer};

#[derive(Args)]
#[command(mut_arg("from", |from| from.required(false).requires("to")), mut_arg("to", |to| to.required(false).requires("from")))]
#[command(mut_arg("vehicle", |vehicle| vehicle.required(false).default_value("helicopter")))]
#[command(mut_arg("output", |output| output.help("Where the route is saved: by the W key, or with --screenshot. May be repeated")))]
pub(super) struct View {
    #[command(flatten)]
    trip: TripFlags,
    /// Also show a saved route. May be repeated
    #[arg(long, value_name = "FILE")]
    route: Vec<PathBuf>,
    /// Save the view as a PNG and open no window. Needs no display
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    dem: DemFlags,
}

impl View {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        self.output.validate()?;
        let trip = self
            .trip
            .from
            .is_some()
            .then(|| self.trip.trip())
            .transpose()?;
        let terrain = self.dem.open(printer, || {
            let mut places = Vec::from_iter(trip.iter().flat_map(locations));
            for path in &self.route {
                places.extend(places_in(path)?);
            }
            Ok(places)
        })?;
        let planner = self
            .output
            .capped(self.search.apply(self.vehicle.planner(&terrain)?)?)
            .cache_bytes(256 << 20);
        let vehicle = planner.vehicle();
        let trip = trip.map(|trip| self.trip.completed(trip, &terrain, vehicle));
        let mut trip = trip.transpose()?;
        if let Some(to_shapes) = trip.as_ref().filter(|it| !it.destinations().is_empty()) {
            // The window's goal is a point that can be dragged.
            trip = planner.plan_trip(to_shapes)?.trip().cloned();
        }
        let mut viewer = self.output.output.iter().fold(
            Viewer::new(planner.clone()).export_options(self.output.options()?),
            Viewer::save_to,
        );
        for path in &self.route {
            let route = planner
                .route(&crate::read_route(path, &terrain)?)
                .map_err(|error| blame_file(error, path))?;
            viewer = viewer.route(path.display().to_string(), route);
        }
        viewer = trip.iter().cloned().fold(viewer, Viewer::trip);
        let Some(path) = &self.screenshot else {
            return viewer.show().map(|()| Status::Done);
        };
        viewer.screenshot(path)?;
        printer.note(format!("wrote {}", path.display()));
        // The picture shows a failure too, but the exit status must not pass one off as a route.
        match trip {
            Some(trip) => super::plan::deliver(&planner.plan_trip(&trip)?, &self.output, printer),
            None => Ok(Status::Done),
        }
    }
}
