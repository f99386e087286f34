//! `view`.

mod look;
mod typed;

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args};

use super::check::{MissionFlags, blame_file};
use super::flags::downloads::{locations, places_in};
use super::flags::{DemFlags, SearchFlags, TripFlags, VehicleFlags};
use super::output::OutputFlags;
use super::print::Printer;
use super::{Status, plan};
use crate::error::{Error, Result};
use crate::export::Content;
use crate::planner::{Place, Planner, Trip};
use crate::terrain::{Location, Terrain};
use crate::vehicle::Vehicle;
use crate::viewer::origin::{Origin, Planners};
use crate::viewer::{Planned, Viewer};
use look::LookFlags;
use typed::Typed;

/// Checked edges are kept, since one trip is planned many times over.
const CACHE_BYTES: usize = 256 << 20;

#[derive(Args)]
#[command(mut_arg("from", |from| from.required(false).requires("to")), mut_arg("to", |to| to.required(false).requires("from")))]
#[command(mut_arg("vehicle", |vehicle| vehicle.required(false).default_value("helicopter")))]
#[command(mut_arg("output", |output| output.help("Where the plan is saved: from the window, or with --screenshot. A mission's file makes it a mission. May be repeated")))]
pub(super) struct View {
    #[command(flatten)]
    trip: TripFlags,
    /// Also show a route, a track or a mission, with its breaches. May be repeated
    #[arg(long, value_name = "FILE")]
    route: Vec<PathBuf>,
    /// Where each mission of --route takes off, in place of its file's home
    #[arg(
        long,
        value_name = "POINT",
        requires = "route",
        allow_hyphen_values = true
    )]
    home: Option<String>,
    /// Save the view as a PNG and open no window. Needs no display
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    dem: DemFlags,
    #[arg(skip)]
    pub typed: ArgMatches,
}

impl View {
    pub fn run(mut self, printer: &Printer) -> Result<Status> {
        let screenshot = self.screenshot.take();
        let output = self.output.clone();
        let viewer = self.viewer(printer)?;
        let Some(path) = &screenshot else {
            return viewer.show().map(|()| Status::Done);
        };
        let outcome = viewer.screenshot_of_plan(path)?;
        printer.note(format!("wrote {}", path.display()));
        // The picture shows a failure too, but the exit status must not pass one off as a route.
        match outcome.transpose()? {
            Some(Planned::Route(plan)) => plan::deliver(&plan, &output, printer),
            Some(Planned::Mission(plan)) => plan::deliver_mission(&plan, &output, printer),
            None => Ok(Status::Done),
        }
    }

    pub fn viewer(self, printer: &Printer) -> Result<Viewer> {
        self.output.validate()?;
        let presentation = self.look.presentation()?;
        let trip = self
            .trip
            .from
            .is_some()
            .then(|| self.trip.trip())
            .transpose()?;
        let vehicle = self.vehicle.vehicle()?;
        let target = presentation.viewpoint.target;
        let terrain = self
            .dem
            .open(printer, || self.places(trip.as_ref(), target))?;
        let is_mission = self.output.mission_options()?.is_some();
        let planners = planners(&self.vehicle, &self.search, &terrain, &vehicle, is_mission)?;
        let trip = trip
            .map(|trip| self.settled(trip, &terrain, &planners.main))
            .transpose()?;
        let routes = self
            .route
            .iter()
            .map(|path| self.read(path, &terrain, &planners.main));
        let routes = routes.collect::<Result<Vec<_>>>()?;

        let typed = Typed::new(&self.typed);
        let origin = Origin {
            vertical_buffer_m: typed.vertical_buffer_m(),
            arguments: typed.fixed_arguments(),
            goal_files: typed.goal_files(),
            vehicle_argument: self.vehicle.vehicle.clone().unwrap_or_default(),
            bare_vehicle: self.vehicle.bare_vehicle()?,
            vehicle_arguments: typed.fixed_vehicle_arguments(),
            make_planners: Box::new(move |vehicle, is_mission| {
                self::planners(&self.vehicle, &self.search, &terrain, vehicle, is_mission)
            }),
        };
        let mut viewer = Viewer::opened_by(origin, planners, presentation)
            .export_options(self.output.options()?);
        viewer = self.output.output.iter().fold(viewer, Viewer::save_to);
        viewer = trip.into_iter().fold(viewer, Viewer::trip);
        for (name, content) in names(&self.route).into_iter().zip(routes) {
            viewer = match content {
                Travel::Lines(lines) => viewer.lines(name, lines),
                Travel::Mission(mission) => viewer.mission(name, *mission),
            };
        }
        Ok(viewer)
    }

    /// The places that `auto` takes its ground from round.
    fn places(&self, trip: Option<&Trip>, target: Option<Place>) -> Result<Vec<Location>> {
        let mut places = trip.map(locations).unwrap_or_default();
        places.extend(target.map(|place| place.location()));
        for path in &self.route {
            places.extend(places_in(path)?);
        }
        Ok(places)
    }

    /// The window may change the grid, so a cell is turned into the place that it now is.
    fn settled(&self, trip: Trip, dem: &Terrain, planner: &Planner) -> Result<Trip> {
        let trip = self.trip.completed(trip, dem, planner.vehicle())?;
        trip.with_places(|place| Ok(place.off_the_grid(planner.terrain().frame())))
    }

    /// A file of `--route`. It is checked once here, so that one which cannot be is refused before a window opens.
    fn read(&self, path: &Path, dem: &Terrain, planner: &Planner) -> Result<Content> {
        let blame = |error: Error| blame_file(error, path);
        match Travel::open(path, dem)? {
            Travel::Lines(lines) => {
                planner.check_lines(&lines).map_err(blame)?;
                Ok(Travel::Lines(lines))
            }
            Travel::Mission(mission) => {
                // `--autopilot` is also that of the mission to be planned, so it need not suit this one.
                let autopilot = self.output.options()?.autopilot;
                let flown =
                    autopilot.and_then(|autopilot| mission.clone().flown_by(autopilot).ok());
                let flags = MissionFlags {
                    autopilot: None,
                    home: self.home.clone(),
                };
                let mission = flags.apply(flown.unwrap_or(*mission), dem)?;
                planner.check_mission(&mission).map_err(blame)?;
                Ok(Travel::Mission(Box::new(mission)))
            }
        }
    }
}

/// Those that `plan` would use.
fn planners(
    flags: &VehicleFlags,
    search: &SearchFlags,
    terrain: &Terrain,
    vehicle: &Vehicle,
    is_mission: bool,
) -> Result<Planners> {
    let (main, coarse) = if is_mission {
        flags.full_and_coarse_planners_for(terrain, vehicle.clone())?
    } else {
        (flags.planner_for(terrain, vehicle.clone())?, None)
    };
    let tuned = |planner| Ok(search.apply(planner)?.cache_bytes(CACHE_BYTES));
    Ok(Planners {
        main: tuned(main)?,
        coarse: coarse.map(tuned).transpose()?,
    })
}

/// Each file's own name, or its whole path if another has the same name.
fn names(paths: &[PathBuf]) -> Vec<String> {
    let name = |path: &PathBuf| {
        let namesakes = paths
            .iter()
            .filter(|other| other.file_name() == path.file_name());
        let short = path.file_name().filter(|_| namesakes.count() == 1);
        short.unwrap_or(path.as_os_str()).display().to_string()
    };
    paths.iter().map(name).collect()
}
