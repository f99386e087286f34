//! The flags that say where a route starts, passes and ends.

use clap::Args;

use super::maybe;
use crate::error::{Error, Result};
use crate::planner::{Place, Trip};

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
    /// The goal. If it is repeated, the route ends at the cheapest
    #[arg(
        long,
        value_name = "POINT",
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

impl TripFlags {
    pub fn trip(&self) -> Result<Trip> {
        let (Some(from), [to, others @ ..]) = (&self.from, &self.to[..]) else {
            return Err(Error::setting("--from and --to", "a route needs both"));
        };
        let mut trip = Trip::new(place("--from", from)?, place("--to", to)?);
        trip = others
            .iter()
            .try_fold(trip, |trip, to| place("--to", to).map(|to| trip.or_to(to)))?;
        trip = self.via.iter().try_fold(trip, |trip, via| {
            place("--via", via).map(|via| trip.via(via))
        })?;
        trip = maybe(trip, self.from_heading, Trip::leaving_deg);
        Ok(maybe(trip, self.to_heading, Trip::arriving_deg))
    }
}
