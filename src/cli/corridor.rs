//! `corridor`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::embedded::{Made, call};
use super::flags::{DemFlags, SpreadFlags, VehicleFlags, on_the_dem, place};
use super::output::keep_all;
use super::print::{Printer, warn};
use super::{Status, progress};
use crate::error::Result;
use crate::export::json;
use crate::export::reach::{Format, noting_ignored};
use crate::export::regions::require_crs;
use crate::number;
use crate::terrain::Crs;

#[derive(Args)]
pub(super) struct Corridor {
    /// The start
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    from: String,
    /// The goal
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    to: String,
    /// How much dearer than the best a route may be
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = percent, allow_hyphen_values = true)]
    within: f64,
    /// Write the percent over the best as a GeoTIFF (.tif), the corridor as polygons (.geojson), or a map (.png). May be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SpreadFlags,
    #[command(flatten)]
    dem: DemFlags,
}

impl Corridor {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        let formats = self.output.iter().map(|path| Format::of(path));
        let formats = formats.collect::<Result<Vec<_>>>()?;
        let from = place("--from", &self.from)?;
        let to = place("--to", &self.to)?;
        let terrain = self
            .dem
            .open(printer, || Ok(vec![from.location(), to.location()]))?;
        for (path, format) in self.output.iter().zip(formats) {
            if format == Format::GeoJson {
                require_crs(path, terrain.frame())?;
            }
        }
        let planner = self.vehicle.planner(&terrain)?.cache_bytes(0);
        let planner = self.search.apply(planner)?;
        let [from, to] = [from, to].map(|it| on_the_dem(it, &terrain, planner.vehicle()));
        let corridor = progress::during("searching", || planner.corridor(from, to, self.within))?;
        warn(corridor.warnings());
        keep_all(self.output.iter().map(|path| corridor.stage(path)), printer)?;

        let (kind, ignored) = (corridor.cost_kind(), corridor.ignored_limits());
        let area_m2 = corridor.region().area_m2();
        let result = json!({
            "status": "ok", "version": 1, "crs": terrain.frame().crs().map(Crs::name),
            "objective": kind.name(), "unit": corridor.unit(), "best_cost": corridor.best_cost(),
            "within_percent": self.within, "area_m2": area_m2, "raw": json::path(corridor.best_path()),
        });
        printer.json(&noting_ignored(result, &ignored));
        printer.text(format!(
            "The least {}{} is {}. Routes within {}% of that cover {:.2} km².",
            kind.name(),
            if ignored.is_empty() {
                ""
            } else {
                ", with turns left free,"
            },
            kind.show(corridor.best_cost()),
            self.within,
            area_m2 / 1e6,
        ));
        call::keep(|| Made::Corridor(corridor));
        Ok(Status::Done)
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    number::plain(text.trim().trim_end_matches('%').trim_end())
        .filter(|percent| (0.0..f64::INFINITY).contains(percent))
        .ok_or("give a percentage of 0 or more, such as 5%")
}
