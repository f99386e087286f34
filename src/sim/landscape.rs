//! Terrain and cities made from a seed.

use super::noise::fractal;
use super::random::hash;
use super::streets::{self, LEAST_SIDE_CELLS};
use crate::message::Setting;
use crate::threads;
use crate::{Error, Frame, GridPoint, Layer, Result, Terrain};

const LONGEST_SIDE_CELLS: usize = 10_000;
/// The wavelength of the largest hills, as a share of the longer side.
const HILL_SHARE: f64 = 0.4;
const FINEST_HILL_CELLS: usize = 3;
const FINEST_CITY_HILL_CELLS: usize = 48;
const STEEPEST_CITY_GRADE: f64 = 0.06;

/// The recipe for a terrain. The same one gives the same heights on every platform.
///
/// ```
/// let town = switchback::sim::Landscape::new(7).size(100, 80).city(true).generate()?;
/// assert!(town.blocks().is_some() && town.crossings().len() > 4);
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Landscape {
    seed: u64,
    columns: usize,
    rows: usize,
    cell_m: f64,
    relief_m: f64,
    roughness: f64,
    city: bool,
}

impl Landscape {
    /// 512 x 512 cells of 10 m, with 300 m of relief and a roughness of 0.5. `generate` reports a bad setting.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            columns: 512,
            rows: 512,
            cell_m: 10.0,
            relief_m: 300.0,
            roughness: 0.5,
            city: false,
        }
    }

    /// Sets the number of cells: 2 to 10,000 a side, and at least 14 for a city.
    #[must_use]
    pub fn size(self, columns: usize, rows: usize) -> Self {
        Self {
            columns,
            rows,
            ..self
        }
    }

    /// Sets the side of a cell.
    #[must_use]
    pub fn cell_m(self, cell_m: f64) -> Self {
        Self { cell_m, ..self }
    }

    /// Sets the height of the highest cell. The lowest is at 0. A city gets less if it would be steeper than 6%.
    #[must_use]
    pub fn relief_m(self, relief_m: f64) -> Self {
        Self { relief_m, ..self }
    }

    /// Sets how much fine detail there is, from 0 for smooth hills to 1 for crags.
    #[must_use]
    pub fn roughness(self, roughness: f64) -> Self {
        Self { roughness, ..self }
    }

    /// Lays a connected grid of streets over ground that is gentle enough for a car.
    #[must_use]
    pub fn city(self, city: bool) -> Self {
        Self { city, ..self }
    }

    /// Makes it, on a local frame with no CRS.
    pub fn generate(&self) -> Result<Generated> {
        self.validate()?;
        let frame = Frame::local(self.columns, self.rows, self.cell_m)?;
        let (mask, crossings) = self
            .city
            .then(|| streets::lay_out(hash(self.seed, 1), self.columns, self.rows))
            .unzip();
        Ok(Generated {
            blocks: mask
                .map(|mask| Layer::from_values(&frame, mask))
                .transpose()?,
            crossings: crossings.unwrap_or_default(),
            terrain: Terrain::from_heights(frame, self.heights_m())?,
        })
    }

    fn heights_m(&self) -> Vec<f32> {
        let hill_cells =
            (self.columns.max(self.rows) as f64 * HILL_SHARE).max(FINEST_HILL_CELLS as f64);
        let finest_cells = if self.city {
            FINEST_CITY_HILL_CELLS
        } else {
            FINEST_HILL_CELLS
        };
        let octaves = (hill_cells as usize / finest_cells).max(1).ilog2() + 1;
        // At 0.5 each layer of detail is about as steep as the one before, as on real ground.
        let (seed, gain) = (
            hash(self.seed, 0),
            self.roughness * (1.1 - 0.4 * self.roughness),
        );
        let mut heights = vec![0.0; self.columns * self.rows];
        threads::map(
            heights.chunks_mut(self.columns).enumerate(),
            |(row, line)| {
                for (column, height) in line.iter_mut().enumerate() {
                    *height = fractal(
                        seed,
                        [column, row].map(|cells| cells as f64 / hill_cells),
                        octaves,
                        gain,
                    ) as f32;
                }
            },
        );
        let (low, high) = heights
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), &at| {
                (low.min(at), high.max(at))
            });
        let (low, span) = (
            f64::from(low),
            (f64::from(high) - f64::from(low)).max(1e-12),
        );
        let mut scale_m = self.relief_m / span;
        if self.city {
            scale_m = scale_m
                .min(STEEPEST_CITY_GRADE * self.cell_m / steepest_rise(&heights, self.columns));
        }
        heights
            .iter_mut()
            .for_each(|height| *height = ((f64::from(*height) - low) * scale_m) as f32);
        heights
    }

    fn validate(&self) -> Result<()> {
        let (Self { columns, rows, .. }, least) =
            (*self, if self.city { LEAST_SIDE_CELLS } else { 2 });
        if columns.min(rows) < least || columns.max(rows) > LONGEST_SIDE_CELLS {
            let problem = format!(
                "{columns},{rows} is not allowed; give {least} to {LONGEST_SIDE_CELLS} cells a side"
            );
            return Err(Error::setting(Setting::Size, problem));
        }
        for (setting, value, least, most, unit) in [
            (Setting::CellSize, self.cell_m, 0.01, 10_000.0, " m"),
            (Setting::Relief, self.relief_m, 0.0, 8_000.0, " m"),
            (Setting::Roughness, self.roughness, 0.0, 1.0, ""),
        ] {
            if !(least..=most).contains(&value) {
                return Err(Error::setting(
                    setting,
                    format!("{value} is not allowed; give {least} to {most}{unit}"),
                ));
            }
        }
        Ok(())
    }
}

/// The most that bilinear ground rises in a cell's width, in any direction. It does so at a patch's corner.
fn steepest_rise(heights: &[f32], columns: usize) -> f64 {
    let lines = || heights.chunks_exact(columns);
    let patches = lines()
        .zip(lines().skip(1))
        .flat_map(|(top, bottom)| top.windows(2).zip(bottom.windows(2)));
    let squared = patches.map(|(top, bottom)| {
        let across = (top[1] - top[0]).abs().max((bottom[1] - bottom[0]).abs());
        let down = (bottom[0] - top[0]).abs().max((bottom[1] - top[1]).abs());
        across * across + down * down
    });
    f64::from(squared.fold(0.0, f32::max)).sqrt()
}

/// What a [`Landscape`] makes.
#[derive(Debug, Clone)]
pub struct Generated {
    terrain: Terrain,
    blocks: Option<Layer>,
    crossings: Vec<GridPoint>,
}

impl Generated {
    /// Writes the ground as a GeoTIFF, and any blocks as a mask beside it, `NAME-blocks.tif`, whose path it gives.
    /// Both are complete before either moves into place.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<Option<std::path::PathBuf>> {
        let path = path.as_ref();
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push("-blocks.tif");
        let blocks_path = path.with_file_name(name);
        let mut staged = vec![self.terrain().stage(&path.into())?];
        if let Some(blocks) = self.blocks() {
            staged.push(blocks.stage(&blocks_path.as_path().into(), self.terrain().frame())?);
        }
        crate::io::output::Staged::keep_all(staged)?;
        Ok(self.blocks().map(|_| blocks_path))
    }

    /// The ground.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// A city's mask for [`Planner::avoid`](crate::Planner::avoid): 1 on blocks and 0 on streets.
    pub fn blocks(&self) -> Option<&Layer> {
        self.blocks.as_ref()
    }

    /// The middle of each of a city's crossings, row by row. Each can be reached from every other.
    pub fn crossings(&self) -> &[GridPoint] {
        &self.crossings
    }
}
