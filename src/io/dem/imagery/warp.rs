//! Resamples an image onto a lattice: a box filter down to about the lattice's spacing, then bilinear interpolation.

use nalgebra::{Point2, Vector2, Vector4};
use rayon::prelude::*;

use super::level::Level;
use crate::error::Result;
use crate::terrain::{Lattice, Rgba, Window};

/// Places are projected exactly this far apart, and interpolated in between.
const EXACT_EVERY: usize = 16;
/// An overview may be this much coarser than the lattice, since the next finer has four times the pixels.
const COARSER_FRACTION: f64 = 1.2;
/// Reading fewer rows than this at a time wastes more in calls than it saves in memory.
const FEWEST_ROWS_READ: usize = 64;
const CLEAR: Rgba = [0; 4];

/// `to_image` gives the pixel of the first level at a place of the lattice. Whole numbers are the centres of pixels.
pub(super) fn warp(
    levels: &[Box<dyn Level>],
    lattice: Lattice,
    to_image: impl Fn(Point2<f64>) -> Option<Point2<f64>>,
) -> Result<Vec<Rgba>> {
    let mut colours = vec![CLEAR; lattice.size.product()];
    let knots = Knots::new(lattice, to_image);
    let Some(reduced) = Reduced::read(levels, &knots)? else {
        return Ok(colours);
    };
    let rows = colours.par_chunks_mut(lattice.size.x).enumerate();
    rows.for_each(|(y, row)| {
        for (x, colour) in row.iter_mut().enumerate() {
            *colour = reduced.colour_at(knots.place(x, y));
        }
    });
    Ok(colours)
}

/// Where some places of the lattice are on the first level, in pixels from its corner. NaN where there is no telling.
struct Knots {
    across: usize,
    places: Vec<Point2<f64>>,
}

impl Knots {
    fn new(lattice: Lattice, to_image: impl Fn(Point2<f64>) -> Option<Point2<f64>>) -> Self {
        let count = lattice.size.map(|side| side.div_ceil(EXACT_EVERY) + 1);
        let place = |index: usize| {
            let steps = Vector2::new(index % count.x, index / count.x) * EXACT_EVERY;
            let pixel = to_image(lattice.first + lattice.steps * steps.cast::<f64>());
            pixel.unwrap_or(Point2::new(f64::NAN, f64::NAN)) + Vector2::repeat(0.5)
        };
        Self {
            across: count.x,
            places: (0..count.product()).map(place).collect(),
        }
    }

    fn place(&self, x: usize, y: usize) -> Point2<f64> {
        let first = y / EXACT_EVERY * self.across + x / EXACT_EVERY;
        let [right, down] = [x, y].map(|steps| (steps % EXACT_EVERY) as f64 / EXACT_EVERY as f64);
        let in_row = |first: usize| self.places[first].lerp(&self.places[first + 1], right);
        in_row(first).lerp(&in_row(first + self.across), down)
    }

    /// The least and the greatest corner of a box round them, if any is known.
    fn bounds(&self) -> Option<[Point2<f64>; 2]> {
        let known = self.places.iter().filter(|at| at.coords.sum().is_finite());
        known
            .map(|&at| [at; 2])
            .reduce(|[low, high], [at, _]| [low.inf(&at), high.sup(&at)])
    }

    /// The pixels from one place of the lattice to the next, if the box round the lattice were full of them.
    fn spacing(&self, [low, high]: [Point2<f64>; 2]) -> f64 {
        let squares = (self.across - 1) * (self.places.len() / self.across - 1);
        ((high - low).product() / squares as f64).sqrt() / EXACT_EVERY as f64
    }
}

/// The part of an image under a lattice, with about a pixel for each of its places.
struct Reduced {
    size: Vector2<usize>,
    pixels: Vec<Rgba>,
    /// The corners of what it covers, and the size of each of its pixels, in pixels of the first level.
    bounds: [Point2<f64>; 2],
    pixel_size: Vector2<f64>,
}

impl Reduced {
    /// `None` if the lattice is off the image.
    fn read(levels: &[Box<dyn Level>], knots: &Knots) -> Result<Option<Self>> {
        let Some([low, high]) = knots.bounds() else {
            return Ok(None);
        };
        let spacing = knots.spacing([low, high]);
        let whole = levels[0].size().cast::<f64>();
        let shrinkage = |level: &dyn Level| whole.component_div(&level.size().cast());
        let fine_enough = levels
            .iter()
            .filter(|level| shrinkage(level.as_ref()).max() <= spacing * COARSER_FRACTION);
        let level = fine_enough.min_by_key(|level| level.size().x);
        let level = level.unwrap_or(&levels[0]).as_ref();
        let shrinkage = shrinkage(level);

        // A pixel more on each side, for the interpolation. The casts stop at 0.
        let on_level = |at: Point2<f64>, more: f64| {
            let pixel = at.coords.component_div(&shrinkage).add_scalar(more);
            pixel.map(|along| along as usize).inf(&level.size())
        };
        let first = on_level(low, -1.0);
        let end = on_level(high, 2.0);
        if first.x >= end.x || first.y >= end.y {
            return Ok(None);
        }
        let window = Window {
            column: first.x,
            row: first.y,
            width: end.x - first.x,
            height: end.y - first.y,
        };
        let side = ((spacing / shrinkage.max()).round() as usize).clamp(1, level.size().max());
        Ok(Some(Self {
            size: (end - first).map(|pixels| pixels.div_ceil(side)),
            pixels: box_filtered(level, window, side)?,
            bounds: [first, end].map(|corner| corner.cast().component_mul(&shrinkage).into()),
            pixel_size: shrinkage * side as f64,
        }))
    }

    fn colour_at(&self, at: Point2<f64>) -> Rgba {
        let [low, high] = self.bounds;
        if !(at >= low && at <= high) {
            return CLEAR;
        }
        let from_corner = (at - low).component_div(&self.pixel_size);
        let centred = from_corner.map(|pixels| (pixels - 0.5).max(0.0));
        let last = self.size.map(|side| side - 1);
        let before = centred.map(|pixels| pixels as usize).inf(&last);
        let after = before.add_scalar(1).inf(&last);
        let fraction = centred.map(f64::fract);
        let mut mean = Mean::default();
        for (row, down) in [(before.y, 1.0 - fraction.y), (after.y, fraction.y)] {
            for (column, across) in [(before.x, 1.0 - fraction.x), (after.x, fraction.x)] {
                mean.add(self.pixels[row * self.size.x + column], down * across);
            }
        }
        mean.colour()
    }
}

/// The mean of each square of `side` pixels in a window. Only one strip of the image is in memory at a time.
fn box_filtered(level: &dyn Level, window: Window, side: usize) -> Result<Vec<Rgba>> {
    let strip_rows = FEWEST_ROWS_READ.next_multiple_of(level.rows_at_once());
    let bottom = window.row + window.height;
    let mut means = vec![Mean::default(); window.width.div_ceil(side)];
    let mut filtered = Vec::new();
    let mut row = window.row;
    while row < bottom {
        let height = (row + 1).next_multiple_of(strip_rows).min(bottom) - row;
        let strip = level.read(Window {
            row,
            height,
            ..window
        })?;
        for line in strip.chunks_exact(window.width) {
            for (mean, pixels) in means.iter_mut().zip(line.chunks(side)) {
                for &pixel in pixels {
                    mean.add(pixel, 1.0);
                }
            }
            row += 1;
            if (row - window.row).is_multiple_of(side) || row == bottom {
                filtered.extend(means.iter_mut().map(|mean| std::mem::take(mean).colour()));
            }
        }
    }
    Ok(filtered)
}

/// A mean of colours in which a clear pixel lends none, so that an image's black collar leaves no dark rim.
#[derive(Clone, Default)]
struct Mean {
    /// Red, green and blue, each times alpha, and then alpha.
    sums: Vector4<f64>,
    weight: f64,
}

impl Mean {
    #[inline]
    fn add(&mut self, [red, green, blue, alpha]: Rgba, weight: f64) {
        let cover = f64::from(alpha) * weight;
        self.sums.x += f64::from(red) * cover;
        self.sums.y += f64::from(green) * cover;
        self.sums.z += f64::from(blue) * cover;
        self.sums.w += cover;
        self.weight += weight;
    }

    fn colour(&self) -> Rgba {
        let [red, green, blue, cover] = self.sums.into();
        let means = [
            red / cover,
            green / cover,
            blue / cover,
            cover / self.weight,
        ];
        // With no cover the first three are NaN, which the cast makes 0.
        means.map(|mean| (mean + 0.5) as u8)
    }
}
