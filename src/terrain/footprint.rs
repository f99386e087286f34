//! The ground as a vehicle of some size feels it, on a grid a few cells to its footprint.
//!
//! A plane is fitted, by least squares, to the DEM under the footprint at each new cell. The plane's
//! height is that cell's, so slopes are taken over the vehicle's size. What is left over is
//! roughness. Where that is more than the vehicle can step, the spot furthest from the plane is
//! marked, and a footprint that keeps off the marks never stands on such ground.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::{Footing, Frame, Layer, Source, Terrain, Window};
use crate::message::Setting;
use crate::{Error, Result};

/// A footprint is about so many new cells wide.
const CELLS_A_FOOTPRINT: f64 = 3.0;
/// The most cells of the DEM that a footprint may span.
const WIDEST_CELLS: f64 = 1000.0;
/// About so many rows of the DEM are read at once.
const BAND_ROWS: usize = 512;
/// Lets a centre that lies on the footprint's rim count as under it.
const RIM_FRACTION: f64 = 1.000_001;

impl Terrain {
    pub(crate) fn footing(&self) -> Option<&Footing> {
        self.footing.as_deref()
    }

    /// The ground under a disc `size_m` across, which can take steps of `step_m`.
    pub(crate) fn under_footprint(&self, size_m: f64, step_m: f64) -> Result<Self> {
        let mut footing = Footing {
            size_m,
            step_m,
            roughness: None,
            unsmoothed: None,
        };
        let fine = self.frame();
        let cell_m = Vector2::from(fine.cell_m());
        if size_m / 2.0 * RIM_FRACTION < cell_m.max() {
            return Ok(Self {
                footing: Some(Arc::new(footing)),
                ..self.clone()
            });
        }
        let size = Vector2::new(fine.width(), fine.height());
        let spans = cell_m.map(|cell_m| size_m / cell_m);
        if spans.max() > WIDEST_CELLS || (0..2).any(|axis| spans[axis] + 2.0 > size[axis] as f64) {
            let problem = format!(
                "{size_m} m is wider than the DEM, or than {WIDEST_CELLS} of its cells. Give the vehicle's size in metres"
            );
            return Err(Error::setting(Setting::Footprint, problem));
        }
        let factors = spans.map(|cells| ((cells / CELLS_A_FOOTPRINT).round() as usize).max(1));
        let frame = fine.coarsened(factors.into())?;
        let fitting = Arc::new(Fitting {
            fine: self.clone(),
            disc: Disc::new(spans / 2.0, factors),
            factors,
            frame: frame.clone(),
        });
        footing.unsmoothed = Some((self.clone(), factors));
        footing.roughness = Some(Layer::from_source(&frame, Marks(fitting.clone(), step_m)));
        Ok(Self {
            footing: Some(Arc::new(footing)),
            ..self.derived(frame, Heights(fitting))
        })
    }
}

/// The fine cells under a footprint, counted from the top left of the box round them.
struct Disc {
    /// The columns in each row.
    rows: Vec<Range<usize>>,
    size: Vector2<usize>,
    /// From the box's corner to its middle.
    middle: Vector2<f64>,
    count: f64,
    /// The sums of the squares of their offsets from the middle.
    moments: Vector2<f64>,
}

impl Disc {
    /// A coarse cell's centre lies between fine ones along an axis whose factor is even.
    fn new(radii: Vector2<f64>, factors: Vector2<usize>) -> Self {
        let radii = radii * RIM_FRACTION;
        let half = factors.map(|factor| if factor % 2 == 0 { 0.5 } else { 0.0 });
        let middle = (radii - half).map(f64::floor) + half;
        let size = middle.map(|cells| (2.0 * cells) as usize + 1);
        let mut disc = Self {
            rows: Vec::new(),
            size,
            middle,
            count: 0.0,
            moments: Vector2::zeros(),
        };
        for row in 0..size.y {
            let down = row as f64 - middle.y;
            let reach = radii.x * (1.0 - (down / radii.y).powi(2)).sqrt();
            let first = (middle.x - reach).ceil() as usize;
            for column in first..size.x - first {
                disc.count += 1.0;
                disc.moments += Vector2::new(column as f64 - middle.x, down).map(|it| it * it);
            }
            disc.rows.push(first..size.x - first);
        }
        disc
    }
}

/// A part of the DEM that has been read.
struct HeightWindow {
    window: Window,
    heights_m: Vec<f32>,
}

/// The DEM under one footprint, and the plane that fits it.
struct Stand<'a> {
    disc: &'a Disc,
    band: &'a HeightWindow,
    /// That of the disc's box, in the DEM.
    corner: Vector2<usize>,
    /// At the disc's middle. NaN if any cell has no data.
    height_m: f64,
    /// In metres a fine column and row.
    gradient: Vector2<f64>,
}

impl<'a> Stand<'a> {
    fn new(disc: &'a Disc, band: &'a HeightWindow, corner: Vector2<usize>) -> Self {
        let mut stand = Self {
            disc,
            band,
            corner,
            height_m: 0.0,
            gradient: Vector2::zeros(),
        };
        let mut sum_m = 0.0;
        let mut moments_m = Vector2::zeros();
        for (first, heights_m) in stand.rows() {
            let mut row_sum_m = 0.0;
            let mut right = first.x;
            for &height_m in heights_m {
                row_sum_m += f64::from(height_m);
                moments_m.x += f64::from(height_m) * right;
                right += 1.0;
            }
            sum_m += row_sum_m;
            moments_m.y += row_sum_m * first.y;
        }
        // The disc is symmetric, so the three unknowns part.
        stand.height_m = sum_m / disc.count;
        stand.gradient = moments_m.component_div(&disc.moments);
        stand
    }

    /// The heights of each row, with the offset of its first from the middle.
    fn rows(&self) -> impl Iterator<Item = (Vector2<f64>, &'a [f32])> + use<'a> {
        let Self {
            disc, band, corner, ..
        } = *self;
        disc.rows.iter().enumerate().map(move |(row, columns)| {
            let start = (corner.y + row - band.window.row) * band.window.width + corner.x
                - band.window.column;
            let first = Vector2::new(columns.start, row).cast() - disc.middle;
            (
                first,
                &band.heights_m[start + columns.start..start + columns.end],
            )
        })
    }

    fn middle(&self) -> Point2<f64> {
        (self.corner.cast() + self.disc.middle).into()
    }

    /// From the lowest hollow under the plane to the highest bump over it, and the fine cell that is furthest from it.
    fn roughness(&self) -> (f64, Point2<f64>) {
        let mut range_m = [0.0_f64; 2];
        let mut worst = (0.0, Vector2::zeros());
        for (mut offset, heights_m) in self.rows() {
            let mut plane_m = self.height_m + self.gradient.dot(&offset);
            for &height_m in heights_m {
                let above_m = f64::from(height_m) - plane_m;
                if above_m < range_m[0] || above_m > range_m[1] {
                    range_m[usize::from(above_m > 0.0)] = above_m;
                    if above_m.abs() > worst.0 {
                        worst = (above_m.abs(), offset);
                    }
                }
                offset.x += 1.0;
                plane_m += self.gradient.x;
            }
        }
        (range_m[1] - range_m[0], self.middle() + worst.1)
    }
}

struct Fitting {
    fine: Terrain,
    disc: Disc,
    factors: Vector2<usize>,
    frame: Frame,
}

impl Fitting {
    /// A coarse cell's centre, in fine cells.
    fn centre(&self, cell: Vector2<usize>) -> Point2<f64> {
        let factors: Vector2<f64> = self.factors.cast();
        (cell.cast().component_mul(&factors) + factors.add_scalar(-1.0) / 2.0).into()
    }

    /// Where the box of a coarse cell's disc begins. At the DEM's edge it is moved in.
    fn corner(&self, cell: Vector2<usize>) -> Vector2<usize> {
        let frame = self.fine.frame();
        let last = Vector2::new(frame.width(), frame.height()) - self.disc.size;
        let corner = self.centre(cell).coords - self.disc.middle;
        corner.map(|cells| cells.round() as usize).inf(&last)
    }

    /// Visits the coarse cells from `first` to `last`.
    fn visit(
        &self,
        [first, last]: [Vector2<usize>; 2],
        mut visit: impl FnMut(Vector2<usize>, Stand),
    ) -> Result<()> {
        let rows_a_band = (BAND_ROWS / self.factors.y).max(1);
        for top in (first.y..=last.y).step_by(rows_a_band) {
            let bottom = last.y.min(top + rows_a_band - 1);
            let low = self.corner(Vector2::new(first.x, top));
            let size = self.corner(Vector2::new(last.x, bottom)) + self.disc.size - low;
            let mut band = HeightWindow {
                window: Window {
                    column: low.x,
                    row: low.y,
                    width: size.x,
                    height: size.y,
                },
                heights_m: vec![0.0; size.x * size.y],
            };
            let heights = self.fine.heights();
            heights.read_without_keeping(band.window, &mut band.heights_m)?;
            for row in top..=bottom {
                for column in first.x..=last.x {
                    let cell = Vector2::new(column, row);
                    visit(cell, Stand::new(&self.disc, &band, self.corner(cell)));
                }
            }
        }
        Ok(())
    }
}

fn corners(window: Window) -> [Vector2<usize>; 2] {
    let first = Vector2::new(window.column, window.row);
    [
        first,
        first + Vector2::new(window.width - 1, window.height - 1),
    ]
}

struct Heights(Arc<Fitting>);

impl Source for Heights {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let [first, last] = corners(window);
        self.0.visit([first, last], |cell, stand| {
            let rise_m = stand.gradient.dot(&(self.0.centre(cell) - stand.middle()));
            let at = cell - first;
            values[at.y * window.width + at.x] = (stand.height_m + rise_m) as f32;
        })
    }
}

/// With the highest step that is not marked.
struct Marks(Arc<Fitting>, f64);

impl Source for Marks {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let Self(fitting, step_m) = self;
        let [first, last] = corners(window);
        // Footprints that stand outside the window may reach into it.
        let around = fitting
            .disc
            .size
            .component_div(&fitting.factors)
            .add_scalar(1);
        let last_of_all = fitting.frame.last().map(|cells| cells as usize);
        let stood_on = [
            first.sup(&around) - around,
            (last + around).inf(&last_of_all),
        ];
        values.fill(0.0);
        fitting.visit(stood_on, |_, stand| {
            let (roughness_m, worst) = stand.roughness();
            let worst = worst.coords.map(|cells| cells.round() as usize);
            let cell = worst.component_div(&fitting.factors).inf(&last_of_all);
            if roughness_m > *step_m && first <= cell && cell <= last {
                let value = &mut values[(cell.y - first.y) * window.width + cell.x - first.x];
                *value = value.max(roughness_m as f32);
            }
        })
    }
}
