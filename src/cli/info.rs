//! `info`.

use clap::Args;
use serde_json::{Value, json};

use super::Status;
use super::flags::{DemFlags, place};
use super::print::Printer;
use super::{progress, summary};
use crate::error::Result;
use crate::terrain::Location;

/// How far the ground of `auto` reaches beyond the points. All of it is read, for the range of its heights.
const SURROUND_M: f64 = 1000.0;

#[derive(Args)]
pub(super) struct Info {
    /// Also give the height at this point. May be repeated
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    at: Vec<String>,
    #[command(flatten)]
    dem: DemFlags,
}

impl Info {
    fn locations(&self) -> Result<Vec<Location>> {
        let location = |text: &String| Ok(place("--at", text)?.location());
        self.at.iter().map(location).collect()
    }

    pub fn run(&self, printer: &Printer) -> Result<Status> {
        let terrain = self
            .dem
            .open_within(Some(SURROUND_M), printer, || self.locations())?;
        let frame = terrain.frame();
        let locate = |text: &String| {
            frame
                .locate(place("--at", text)?.location())
                .map_err(|error| error.for_setting("--at"))
        };
        let places = self.at.iter().map(locate).collect::<Result<Vec<_>>>()?;
        let statistics = progress::during("reading the heights", || terrain.statistics())?;
        let (crs, [width_m, height_m]) = (frame.crs().map(|crs| crs.name()), frame.cell_m());
        let (columns, rows) = (frame.width(), frame.height());
        let mut lines = vec![
            format!(
                "size     {columns} x {rows} cells, {:.2} x {:.2} km",
                columns as f64 * width_m / 1e3,
                rows as f64 * height_m / 1e3
            ),
            format!("cell     {width_m:.2} x {height_m:.2} m"),
            format!("CRS      {}", crs.unwrap_or("none; coordinates are metres")),
            format!("covers   {}", frame.extent()),
            statistics
                .range
                .map_or("heights  none".into(), |(low, high)| {
                    format!("heights  {low:.1} to {high:.1} m")
                }),
            format!(
                "no data  {} cells ({:.1}%)",
                statistics.void_cells,
                100.0 * statistics.void_cells as f64 / (columns * rows) as f64
            ),
        ];
        let mut at = Vec::new();
        for cell in places {
            let (map, ground_m, slope_deg) = (
                frame.to_map(cell),
                terrain.height_m(cell),
                terrain.slope_deg(cell),
            );
            let (lat, lon) = frame.to_lat_lon(map).map(|at| (at.lat, at.lon)).unzip();
            at.push(json!({"lat": lat, "lon": lon, "x": map.x, "y": map.y, "column": cell.column, "row": cell.row,
                           "height_m": ground_m, "slope_deg": slope_deg}));
            let ground = ground_m.map_or("no data".into(), |ground_m| format!("{ground_m:.1} m"));
            let slope = slope_deg
                .map(|slope_deg| format!(", slope {}", summary::angle(slope_deg)))
                .unwrap_or_default();
            let place = summary::place(frame, nalgebra::Point3::new(map.x, map.y, 0.0));
            lines.push(format!(
                "at       {place} (cell:{:.1},{:.1}): {ground}{slope}",
                cell.column, cell.row
            ));
        }
        let (min_m, max_m) = statistics.range.unzip();
        printer.json(&json!({
            "status": "ok", "width": columns, "height": rows, "cell_m": [width_m, height_m], "crs": crs,
            "min_m": min_m, "max_m": max_m, "void_cells": statistics.void_cells, "at": Value::from(at),
        }));
        printer.text(lines.join("\n"));
        Ok(Status::Done)
    }
}
