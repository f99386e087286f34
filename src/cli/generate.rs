//! `generate`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use switchback::sim::Landscape;
use switchback::{Error, Progress, Result, Setting, Status, refuse_to_write};

use super::console::Console;

/// Make terrain from a seed, with or without a city, as a GeoTIFF
#[derive(Args)]
pub(super) struct Generate {
    /// The same seed and settings give the same file
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: u64,
    /// The GeoTIFF to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Columns and rows [default: 512,512]
    #[arg(long, value_name = "W,H", allow_hyphen_values = true)]
    size: Option<String>,
    /// The side of a cell [default: 10]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    cell_size: Option<f64>,
    /// From the lowest cell to the highest [default: 300]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    relief: Option<f64>,
    /// From 0 for smooth hills to 1 for crags [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    roughness: Option<f64>,
    /// Lay streets over gentle ground, and write the blocks as a mask, NAME-blocks.tif
    #[arg(long)]
    city: bool,
}

impl Generate {
    pub fn run(&self, console: &Console) -> Result<Status> {
        refuse_to_write(&[&self.output], &[])?;
        let landscape = self.landscape()?;
        console.progress.show(Progress::Doing("making the ground"));
        let generated = landscape.generate()?;
        let (terrain, frame) = (generated.terrain(), generated.terrain().frame());
        let relief_m = terrain
            .statistics()?
            .range
            .map_or(0.0, |(low, high)| high - low);
        let blocks_path = generated.save(&self.output)?;

        if self
            .relief
            .is_some_and(|asked_m| f64::from(relief_m) < asked_m * 0.999)
        {
            console.note(format!(
                "warning: --relief: lowered to {relief_m:.1} m so that cars can climb the streets. \
                 For more, raise --size or --cell-size"
            ));
        }
        let (columns, rows, cell_m) = (frame.width(), frame.height(), frame.transform()[1]);
        let (file, crossings) = (
            self.output.display().to_string(),
            generated.crossings().len(),
        );
        let blocks_file = blocks_path.map(|path| path.display().to_string());
        let mut text = format!(
            "wrote {file}: {columns} x {rows} cells of {cell_m} m, heights 0 to {relief_m:.1} m"
        );
        if let Some(file) = &blocks_file {
            text +=
                &format!("\nwrote {file}: the blocks between {crossings} crossings, for --avoid");
        }
        let result = json!({
            "status": "ok", "seed": self.seed, "file": file, "width": columns, "height": rows,
            "cell_m": [cell_m, cell_m], "relief_m": relief_m, "blocks_file": blocks_file, "crossings": crossings,
        });
        console.result(result, text);
        Ok(Status::Done)
    }

    fn landscape(&self) -> Result<Landscape> {
        let mut landscape = Landscape::new(self.seed).city(self.city);
        if let Some(text) = &self.size {
            let size = text
                .split_once(',')
                .and_then(|(w, h)| w.trim().parse().ok().zip(h.trim().parse().ok()));
            let problem = || {
                format!("{text} is not two whole numbers; give columns and rows, such as 512,256")
            };
            let (columns, rows) = size.ok_or_else(|| Error::setting(Setting::Size, problem()))?;
            landscape = landscape.size(columns, rows);
        }
        landscape = self
            .cell_size
            .map_or(landscape, |cell_m| landscape.cell_m(cell_m));
        landscape = self
            .relief
            .map_or(landscape, |relief_m| landscape.relief_m(relief_m));
        Ok(self
            .roughness
            .map_or(landscape, |roughness| landscape.roughness(roughness)))
    }
}
