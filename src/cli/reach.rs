//! `reach`.

use std::path::PathBuf;
use std::time::Instant;

use clap::{ArgGroup, Args};
use serde_json::json;

use super::embedded::{Made, call};
use super::flags::sites::{self, Site};
use super::flags::{DemFlags, SpreadFlags, VehicleFlags, length_m, spread};
use super::output::keep_all;
use super::print::{Printer, warn};
use super::{Status, progress, summary};
use crate::error::{Error, Result};
use crate::export::json;
use crate::export::reach::{Format, noting_ignored};
use crate::export::regions::require_crs;
use crate::planner::{self, Place, Planner, Snap};
use crate::terrain::{Crs, Frame};
use crate::vehicle::{Objective, Spec, Vehicle};

/// So that a reach at top speed over level ground still ends short of the edge.
const RANGE_TO_SPARE: f64 = 1.1;
const MOST_RANGE_M: f64 = 100_000.0;

#[derive(Args)]
#[command(group(ArgGroup::new("origins").required(true)))]
pub(super) struct Reach {
    /// A start, or a CSV file or point layer of them. If there are several, a cost is from the cheapest. May be repeated
    #[arg(
        long,
        value_name = "POINT|FILE",
        allow_hyphen_values = true,
        group = "origins"
    )]
    from: Vec<String>,
    /// A goal, or a file of them, in place of --from: map the cost from everywhere to the cheapest. May be repeated
    #[arg(
        long,
        value_name = "POINT|FILE",
        allow_hyphen_values = true,
        group = "origins"
    )]
    to: Vec<String>,
    /// Write the costs as a GeoTIFF (.tif), isochrones as polygons (.geojson), or a map (.png). May be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Write which start or goal is cheapest, numbered from 1, as a GeoTIFF (.tif) or polygons (.geojson). May be repeated
    #[arg(long, value_name = "FILE")]
    nearest: Vec<PathBuf>,
    /// The costs of the polygons in a .geojson, as in 30min,1h,2h [default: up to ten round steps]
    #[arg(
        long,
        value_name = "COST,...",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    isochrones: Vec<String>,
    /// Go no further than this: metres, seconds or joules, or with a unit, as in 5km, 90min, 2h or 3kWh
    #[arg(long, value_name = "COST", allow_hyphen_values = true)]
    max_cost: Option<String>,
    /// Move a place that is shut in by up to this, to the nearest from which open ground can be reached
    #[arg(long, value_parser = length_m, value_name = "METRES", allow_hyphen_values = true)]
    snap: Option<f64>,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SpreadFlags,
    #[command(flatten)]
    dem: DemFlags,
}

impl Reach {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        let polygon_files = self.polygon_files()?;
        let vehicle = self.vehicle.vehicle()?;
        let kind = self.vehicle.cost_kind()?;
        let max_cost = spread::max_cost(self.max_cost.as_deref(), kind)?;
        let levels = self.levels(kind, max_cost)?;
        let terrain = self
            .dem
            .open_within(range_m(&vehicle, max_cost), printer, || {
                Ok(sites::locations(&self.sites(None)?))
            })?;
        for path in polygon_files {
            require_crs(path, terrain.frame())?;
        }
        let sites = self.sites(Some(terrain.frame()))?;
        let planner = self.vehicle.planner(&terrain)?.cache_bytes(0);
        let planner = self.search.apply(planner)?.snap_m(self.snap.unwrap_or(0.0));

        let began = Instant::now();
        let mut places = sites::places(&sites, &terrain, &vehicle);
        let moves = progress::during("snapping", || self.snap_all(&planner, &mut places))?;
        let reach = progress::during("searching", || match self.to[..] {
            [] => planner.reach_from_any(&places, max_cost),
            _ => planner.reach_to_any(&places, max_cost),
        })?;
        let seconds = began.elapsed().as_secs_f64();
        warn(reach.warnings());
        if self.dem.is_auto() && touches_the_edge(&reach) {
            warn([
                "it reaches the edge of the area, and may go further. Raise --surround, or lower --max-cost",
            ]);
        }

        let names: Vec<_> = sites.iter().map(|site| &*site.name).collect();
        let outputs = self.output.iter();
        let outputs = outputs.map(|path| reach.stage(path, levels.as_deref()));
        let nearest = self.nearest.iter();
        let nearest = nearest.map(|path| reach.stage_nearest(path, &names));
        keep_all(outputs.chain(nearest), printer)?;
        summarise(&reach, &names, &moves, seconds, printer);
        call::keep(|| Made::Reach(reach, names.into_iter().map(str::to_owned).collect()));
        Ok(Status::Done)
    }

    fn sites(&self, frame: Option<&Frame>) -> Result<Vec<Site>> {
        match self.to[..] {
            [] => sites::sites("--from", &self.from, frame),
            _ => sites::sites("--to", &self.to, frame),
        }
    }

    /// Moves the places that are shut in. Gives each move with the index of its place.
    fn snap_all(&self, planner: &Planner, places: &mut [Place]) -> Result<Vec<(usize, Snap)>> {
        let mut moves = Vec::new();
        for (index, place) in places.iter_mut().enumerate() {
            let snap = match self.to[..] {
                [] => planner.snap_start(*place)?,
                _ => planner.snap_goal(*place)?,
            };
            if let Some(snap) = snap {
                *place = place.moved_to(snap.to());
                moves.push((index, snap));
            }
        }
        Ok(moves)
    }

    /// The outputs that are GeoJSON. An unknown format is refused before any work is done.
    fn polygon_files(&self) -> Result<Vec<&PathBuf>> {
        let outputs = self.output.iter().map(|path| (path, Format::of(path)));
        let nearest = self
            .nearest
            .iter()
            .map(|path| (path, Format::of_nearest(path)));
        let mut files = Vec::new();
        for (path, format) in outputs.chain(nearest) {
            if format? == Format::GeoJson {
                files.push(path);
            }
        }
        Ok(files)
    }

    /// The costs of `--isochrones`, if it is given.
    fn levels(&self, kind: planner::CostKind, max_cost: f64) -> Result<Option<Vec<f64>>> {
        const FLAG: &str = "--isochrones";
        if self.isochrones.is_empty() {
            return Ok(None);
        }
        let is_geojson = |path: &PathBuf| Format::of(path).ok() == Some(Format::GeoJson);
        if !self.output.iter().any(is_geojson) {
            return Err(Error::setting(
                FLAG,
                "are written as polygons. Add -o FILE.geojson",
            ));
        }
        let has_unit = |text: &String| text.trim_end().ends_with(char::is_alphabetic);
        if self.isochrones.iter().any(has_unit) && !self.isochrones.iter().all(has_unit) {
            let problem = "give each cost its unit, as in 1h,2h, and write decimals with a point";
            return Err(Error::setting(FLAG, problem));
        }
        let level = |text: &String| spread::level(FLAG, text, kind, max_cost);
        let levels: Result<_> = self.isochrones.iter().map(level).collect();
        levels.map(Some)
    }
}

/// How far from its sites a reach can go, for the ground of `auto`.
fn range_m(vehicle: &Vehicle, max_cost: f64) -> Option<f64> {
    let range_m = match vehicle.objective() {
        Objective::Distance => max_cost,
        Objective::Time => max_cost * vehicle.spec(Spec::Speed),
        Objective::Energy | Objective::Earthwork => return None,
    };
    (range_m > 0.0 && range_m.is_finite()).then(|| (range_m * RANGE_TO_SPARE).min(MOST_RANGE_M))
}

fn touches_the_edge(reach: &planner::Reach) -> bool {
    let last = reach.terrain().frame().last();
    let mut outline = reach.coverage().outline.into_iter();
    outline.any(|at| at.column.min(at.row) == 0.0 || at.column == last.x || at.row == last.y)
}

fn summarise(
    reach: &planner::Reach,
    names: &[&str],
    moves: &[(usize, Snap)],
    seconds: f64,
    printer: &Printer,
) {
    let coverage = reach.coverage();
    let frame = reach.terrain().frame();
    let (kind, ignored) = (reach.cost_kind(), reach.ignored_limits());
    let cells = frame.width() as u64 * frame.height() as u64;
    let mut result = json!({
        "status": "ok", "version": 1, "crs": frame.crs().map(Crs::name),
        "objective": kind.name(), "unit": reach.unit(), "sites": names,
        "cells": cells, "reached_cells": coverage.cells, "area_m2": coverage.area_m2,
        "greatest_cost": coverage.greatest_cost, "search": {"seconds": seconds},
    });
    let mut snapped = Vec::new();
    for (index, snap) in moves {
        let name = names[*index].replace(char::is_control, " ");
        printer.note(format!("{} ({name})", summary::of_snap(frame, snap)));
        let mut entry = json::snap(snap);
        entry["site"] = (index + 1).into();
        snapped.push(entry);
    }
    if !snapped.is_empty() {
        result["snapped"] = snapped.into();
    }
    printer.json(&noting_ignored(result, &ignored));
    printer.text(format!(
        "Reached {}{}{} of {cells} cells ({:.1}%), {:.2} km². The greatest {} is {}.",
        if reach.is_inward() { "from " } else { "" },
        if ignored.is_empty() { "" } else { "at most " },
        coverage.cells,
        100.0 * coverage.cells as f64 / cells as f64,
        coverage.area_m2 / 1e6,
        kind.name(),
        kind.show(coverage.greatest_cost),
    ));
}
