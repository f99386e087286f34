//! The flags that say where a route starts, passes and ends.

use std::path::Path;

use clap::Args;

use super::maybe;
use crate::cli::print::warn;
use crate::error::{Error, Result};
use crate::layers::VectorFile;
use crate::planner::{Place, Trip};
use crate::terrain::{Location, Terrain};
use crate::vehicle::{Limit, Vehicle};

#[derive(Args)]
pub(crate) struct TripFlags {
    /// The start
    #[arg(
        long,
        value_name = "POINT",
        required = true,
        allow_hyphen_values = true
    )]
    pub from: Option<String>,
    /// The goal, or a file of lines and areas to end anywhere on. If it is repeated, the route ends at the cheapest
    #[arg(
        long,
        value_name = "POINT|FILE",
        required = true,
        allow_hyphen_values = true
    )]
    pub to: Vec<String>,
    /// A place to pass on the way. May be repeated
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    via: Vec<String>,
    /// With a turn radius: the heading at the start, clockwise from north
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    from_heading: Option<f64>,
    /// With a turn radius: the heading at the goal
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    to_heading: Option<f64>,
}

pub(crate) fn place(flag: &str, text: &str) -> Result<Place> {
    text.parse().map_err(|error: Error| error.for_setting(flag))
}

/// Whether a goal names a file of shapes. A point has no extension of letters, and no choice of features.
pub(crate) fn is_file(text: &str) -> bool {
    let path = Path::new(text.split("::").next().unwrap_or(text));
    let extension = path.extension().and_then(|extension| extension.to_str());
    let is_named_as_one = extension.is_some_and(|it| it.starts_with(char::is_alphabetic));
    text.parse::<Place>().is_err() && (is_named_as_one || path.exists())
}

impl TripFlags {
    /// The trip to those of its goals that are points. See [`Self::completed`].
    pub fn trip(&self) -> Result<Trip> {
        let (Some(from), [_, ..]) = (&self.from, &self.to[..]) else {
            return Err(Error::setting("--from and --to", "a route needs both"));
        };
        let mut trip = Trip::towards(place("--from", from)?, []);
        for to in self.to.iter().filter(|to| !is_file(to)) {
            trip = trip.or_to(place("--to", to)?);
        }
        for via in &self.via {
            trip = trip.via(place("--via", via)?);
        }
        trip = maybe(trip, self.from_heading, Trip::leaving_deg);
        Ok(maybe(trip, self.to_heading, Trip::arriving_deg))
    }

    /// The same with what only the DEM can tell: the goals that are in files, and where its cells are.
    pub fn completed(&self, mut trip: Trip, dem: &Terrain, vehicle: &Vehicle) -> Result<Trip> {
        for argument in self.to.iter().filter(|to| is_file(to)) {
            let loaded = VectorFile::with_choices(Path::new(argument)).destinations(dem)?;
            warn(&loaded.warnings);
            trip = trip.or_towards(loaded.items);
        }
        trip.with_places(|place| Ok(on_the_dem(place, dem, vehicle)))
    }
}

/// A footprint changes the grid unasked, so a cell is still one of the DEM's own.
pub(crate) fn on_the_dem(place: Place, dem: &Terrain, vehicle: &Vehicle) -> Place {
    match (place.location(), vehicle.limit(Limit::Footprint)) {
        (Location::Grid(cell), Some(_)) => place.moved_to(dem.frame().to_map(cell)),
        _ => place,
    }
}
