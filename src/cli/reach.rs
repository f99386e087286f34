//! `reach`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::json;

use super::embedded::{Made, call};
use super::flags::{DemFlags, VehicleFlags, maybe, place};
use super::memory::MemoryFlag;
use super::print::Printer;
use super::{Status, progress};
use crate::export::reach::{Format, stage};
use crate::output::Staged;
use crate::picture::reach::cost_in_words;
use crate::{Crs, Error, Moves, Objective, Planner, Result};

const UNITS: [(&str, Objective, f64); 8] = [
    ("m", Objective::Distance, 1.0),
    ("km", Objective::Distance, 1e3),
    ("s", Objective::Time, 1.0),
    ("min", Objective::Time, 60.0),
    ("h", Objective::Time, 3600.0),
    ("J", Objective::Energy, 1.0),
    ("Wh", Objective::Energy, 3600.0),
    ("kWh", Objective::Energy, 3.6e6),
];

#[derive(Args)]
pub(super) struct Reach {
    /// The start
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    from: String,
    /// Write the costs as a GeoTIFF (.tif), or a map with isochrones (.png). May be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Go no further than this: metres, seconds or joules, or with a unit, as in 5km, 90min, 2h or 3kWh
    #[arg(long, value_name = "COST", allow_hyphen_values = true)]
    max_cost: Option<String>,
    #[command(flatten)]
    vehicle: VehicleFlags,
    /// Fix the grid's moves (4, 8, 16, 32 or 48); each cost is then that graph's exact optimum
    #[arg(long, value_name = "N", help_heading = "Search")]
    moves: Option<String>,
    /// Stop, with exit status 3, after expanding this many nodes
    #[arg(long, value_name = "N", help_heading = "Search")]
    max_expansions: Option<u64>,
    #[command(flatten)]
    memory: MemoryFlag,
    #[command(flatten)]
    dem: DemFlags,
}

impl Reach {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        self.output
            .iter()
            .try_for_each(|path| Format::of(path).map(drop))?;
        let (from, objective) = (
            place("--from", &self.from)?,
            self.vehicle.vehicle()?.objective(),
        );
        let max_cost = self
            .max_cost
            .as_deref()
            .map_or(Ok(f64::INFINITY), |text| cost(text, objective))?;
        let mut planner = self
            .vehicle
            .planner(&self.dem.open(printer)?)?
            .cache_bytes(0);
        planner = maybe(
            planner,
            self.moves.as_deref().map(str::parse::<Moves>).transpose()?,
            Planner::moves,
        );
        planner = maybe(planner, self.max_expansions, Planner::max_expansions)
            .max_memory_bytes(self.memory.bytes());

        let began = Instant::now();
        let reach = progress::during("searching", || planner.reach_within(from, max_cost))?;
        let seconds = began.elapsed().as_secs_f64();
        reach
            .warnings()
            .iter()
            .for_each(|warning| printer.note(format!("warning: {warning}")));
        let staged = self.output.iter().map(|path| stage(&reach, path));
        let staged = progress::during("writing", || staged.collect::<Result<Vec<_>>>())?;
        staged.into_iter().try_for_each(Staged::keep)?;
        self.output
            .iter()
            .for_each(|path| printer.note(format!("wrote {}", path.display())));

        let (coverage, frame) = (reach.coverage(), reach.terrain().frame());
        let cells = frame.width() as u64 * frame.height() as u64;
        printer.json(&json!({
            "status": "ok", "version": 1, "crs": frame.crs().map(Crs::name),
            "objective": objective.name(), "unit": reach.unit(),
            "cells": cells, "reached_cells": coverage.cells, "area_m2": coverage.area_m2,
            "greatest_cost": coverage.greatest_cost, "search": {"seconds": seconds},
        }));
        printer.text(format!(
            "Reached {} of {cells} cells ({:.1}%), {:.2} km². The greatest {} is {}.",
            coverage.cells,
            100.0 * coverage.cells as f64 / cells as f64,
            coverage.area_m2 / 1e6,
            objective.name(),
            cost_in_words(coverage.greatest_cost, Some(objective)),
        ));
        call::keep(|| Made::Reach(reach));
        Ok(Status::Done)
    }
}

fn cost(text: &str, objective: Objective) -> Result<f64> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let (unit, units) = (
        &text.trim()[number.len()..],
        UNITS.iter().filter(|unit| unit.1 == objective),
    );
    let size = units
        .clone()
        .find(|known| unit.is_empty() || known.0.eq_ignore_ascii_case(unit));
    size.zip(number.trim().parse::<f64>().ok())
        .map(|(unit, number)| number * unit.2)
        .ok_or_else(|| {
            let (name, units) = (
                objective.name(),
                units.map(|unit| unit.0).collect::<Vec<_>>().join(", "),
            );
            let fix = format!("Give a number and one of {units}, or change --minimize");
            Error::setting(
                "--max-cost",
                format!("'{text}' is not an amount of {name}, which this vehicle minimises. {fix}"),
            )
        })
}
