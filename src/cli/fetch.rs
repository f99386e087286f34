//! `fetch`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::Status;
use super::flags::downloads::places_in;
use super::flags::{DownloadFlags, place, sites};
use super::output::keep_all;
use super::print::Printer;
use super::progress::Progress;
use crate::dem::{COPERNICUS_CREDIT, DemOptions};
use crate::error::{Error, Result};
use crate::export::raster;
use crate::terrain::{Location, Terrain};

/// The file takes 1 GiB, and as much memory while it is made.
const MOST_CELLS: usize = 1 << 28;
/// The bar advances by squares of this many cells a side.
const STEP_CELLS: usize = 256;

#[derive(Args)]
#[command(mut_arg("surround", |flag| flag.help("How far the area reaches beyond the places given. With 0, two places are its corners [default: 10km, or more if they are far apart]")))]
pub(super) struct Fetch {
    /// A place that the area must hold, or a route, track, mission or table of them. May be repeated
    #[arg(
        long,
        value_name = "POINT|FILE",
        required = true,
        allow_hyphen_values = true
    )]
    around: Vec<String>,
    /// The GeoTIFF to write
    #[arg(short, long, value_name = "FILE.tif")]
    output: PathBuf,
    #[command(flatten)]
    downloads: DownloadFlags,
}

impl Fetch {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        raster::check_name(&self.output)?;
        let area = self.downloads.area(&self.places()?, None)?;
        let terrain = self
            .downloads
            .copernicus(area, &DemOptions::default(), printer)?;
        printer.warn_of(&terrain);
        let frame = terrain.frame();
        let (columns, rows) = (frame.width(), frame.height());
        if columns * rows > MOST_CELLS {
            let problem = format!(
                "the area has {columns} x {rows} cells, and a file may have {MOST_CELLS}. Fetch it in parts, into one folder"
            );
            return Err(Error::setting("--around", problem));
        }
        read_all(&terrain)?;
        keep_all(
            std::iter::once_with(|| terrain.stage(&self.output)),
            printer,
        )?;

        let cell_m = frame.cell_m();
        let [south, west, north, east] = area.sides_deg();
        printer.json(&json!({
            "status": "ok", "file": self.output.to_string_lossy(), "width": columns, "height": rows, "cell_m": cell_m,
            "south": south, "west": west, "north": north, "east": east, "credit": COPERNICUS_CREDIT,
        }));
        printer.text(format!(
            "{columns} x {rows} cells, {:.1} x {:.1} km.",
            columns as f64 * cell_m[0] / 1e3,
            rows as f64 * cell_m[1] / 1e3,
        ));
        Ok(Status::Done)
    }

    fn places(&self) -> Result<Vec<Location>> {
        let mut places = Vec::new();
        for value in &self.around {
            match place("--around", value) {
                Ok(place) => places.push(place.location()),
                Err(_) if sites::looks_like_a_file(value) => {
                    places.extend(places_in(Path::new(value))?)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(places)
    }
}

/// Reads every height under a progress bar, and ends at the first failure.
fn read_all(terrain: &Terrain) -> Result<()> {
    let frame = terrain.frame();
    let steps = |cells: usize| (0..cells as i64).step_by(STEP_CELLS);
    let count = steps(frame.width()).count() * steps(frame.height()).count();
    let bar = Progress::bar("squares", count as u64);
    for row in steps(frame.height()) {
        for column in steps(frame.width()) {
            terrain.heights().get(column, row);
            terrain.heights().health()?;
            bar.advance();
        }
    }
    Ok(())
}
