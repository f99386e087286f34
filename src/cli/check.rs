//! `check`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::flags::{DemFlags, VehicleFlags};
use super::print::Printer;
use super::{Status, progress, summary};
use crate::export::json::point;
use crate::{Breach, Error, Fault, Frame, Result};

#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    dem: DemFlags,
    /// The route: a .json, .geojson, .gpx, .kml, .kmz, .csv, .plan or .waypoints file
    route: PathBuf,
}

impl Check {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        let terrain = self.dem.open(printer)?;
        let planner = self.vehicle.planner(&terrain)?;
        let points = crate::read_route(&self.route, &terrain)?;
        let breaches = progress::during("checking", || planner.check(&points))
            .map_err(|error| blame_file(error, &self.route))?;
        printer.json(&result(&breaches));
        printer.text(format!("{}\n", summary::vehicle(planner.vehicle())));
        if !breaches.is_empty() {
            printer.text(listing(&breaches, terrain.frame()));
            return Ok(Status::Refused);
        }
        printer.text(format!(
            "{}\nThe route keeps every limit.",
            summary::table(&[("route", &planner.route(&points)?)])
        ));
        Ok(Status::Done)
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
        let (allowed, value) = if let Fault::Limit { allowed, value, .. } = breach.fault { (Some(allowed), Some(value)) } else { (None, None) };
        json!({"limit": breach.fault.name(), "allowed": allowed, "value": value, "at": point(breach.at), "leg": breach.leg})
    });
    json!({"status": if breaches.is_empty() { "ok" } else { "breach" }, "breaches": entries.collect::<Value>()})
}

pub(super) fn listing(breaches: &[Breach], frame: &Frame) -> String {
    let lines = breaches.iter().map(|breach| {
        format!(
            "leg {} at {}: {}\n",
            breach.leg + 1,
            summary::place(frame, breach.at),
            breach.fault
        )
    });
    format!(
        "{}{} {}.",
        lines.collect::<String>(),
        breaches.len(),
        if breaches.len() == 1 {
            "breach"
        } else {
            "breaches"
        }
    )
}
