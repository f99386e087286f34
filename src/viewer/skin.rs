//! What is painted on the ground: its shaded colours, and the overlays.

use nalgebra::{Matrix2, Point2, Vector2};
use rayon::prelude::*;
use switchback::drawing::{
    Cover, Crossing, Hindrance, Lattice, Overlays, Rgb, ZONE, draped, height_colour, mix, ramp,
    relief, shaded,
};
use switchback::{GridPoint, Result};

use super::stage::{Cells, Stage};

/// The least and the most texels along a side of bare ground, which has two to a cell between those.
const BARE_TEXELS: [f64; 2] = [1200.0, 2400.0];
/// Imagery and contours have finer detail than any cell.
const FINE_TEXELS: f64 = 2048.0;
const MOST_TINT_TEXELS: f64 = 1400.0;
const CONTOUR: Rgb = [74, 52, 30];
/// Every so many contours one is heavier.
pub(super) const INDEX_CONTOUR_EVERY: f64 = 5.0;
/// Contours that are closer than this, in texels, fade, or they would blacken a cliff.
const CLOSEST_CONTOURS: f64 = 5.0;
pub(super) const OUT_OF_BOUNDS: Rgb = [20, 50, 90];
pub(super) const SLOW: Rgb = [20, 84, 40];
pub(super) const SLOPE_RAMP: [Rgb; 4] = [
    [253, 240, 170],
    [244, 160, 70],
    [170, 50, 110],
    [50, 10, 80],
];
pub(super) const STEEPEST_SHOWN_DEG: f64 = 45.0;
pub(super) const CLOSED: Rgb = [110, 20, 90];
pub(super) const SOME_HEADINGS: Rgb = [240, 228, 66];
pub(super) const SEARCHED: Rgb = [86, 180, 233];
pub(super) const OPEN: Rgb = [240, 228, 66];
pub(super) const OBSTACLE: Rgb = [25, 25, 30];

/// A colour, and how far it hides the ground, from 0 to 255.
pub(super) type Texel = [u8; 4];

pub(super) fn texel([red, green, blue]: Rgb, cover: u8) -> Texel {
    [red, green, blue, cover]
}

/// What the ground's own colours show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Look {
    /// If the terrain has any.
    pub shows_imagery: bool,
    /// The interval between contours.
    pub contours_m: Option<f64>,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            shows_imagery: true,
            contours_m: None,
        }
    }
}

/// An image that covers the squares of some cells.
#[derive(Clone, PartialEq)]
pub(super) struct Skin {
    pub cells: Cells,
    pub size: Vector2<usize>,
    pub texels: Vec<Texel>,
    corner: Point2<f64>,
    cells_per_texel: Vector2<f64>,
}

impl Skin {
    /// It has `texels` along its longer side.
    fn blank(cells: Cells, texels: f64) -> Self {
        let extent = (cells[1] - cells[0]).add_scalar(1.0);
        let size = (extent * texels / extent.max()).map(|texels| (texels.round() as usize).max(1));
        Self {
            cells,
            size,
            texels: vec![[0; 4]; size.x * size.y],
            corner: cells[0] - Vector2::repeat(0.5),
            cells_per_texel: extent.component_div(&size.cast()),
        }
    }

    fn clear_over(cells: Cells) -> Self {
        Self::blank(
            cells,
            ((cells[1] - cells[0]).max() + 1.0).min(MOST_TINT_TEXELS),
        )
    }

    /// An overlay with nothing on it, a texel to a cell where that is not too many.
    pub fn clear(stage: &Stage) -> Self {
        Self::clear_over(stage.cells)
    }

    /// The same overlay, over only these cells.
    pub fn part(&self, cells: Cells) -> Self {
        if cells == self.cells {
            return self.clone();
        }
        Self::clear_over(cells).painted(|at| Some(self.texels[self.index_at(at)]))
    }

    fn index_at(&self, at: GridPoint) -> usize {
        let texel = (Point2::from(at) - self.corner).component_div(&self.cells_per_texel);
        let texel = texel.zip_map(&self.size, |along, side| (along as usize).min(side - 1));
        texel.y * self.size.x + texel.x
    }

    /// The ground, coloured by height or by its imagery, and lit from the north-west.
    pub fn ground(stage: &Stage, cells: Cells, look: Look) -> Result<Self> {
        let terrain = &stage.terrain;
        let shows_imagery = look.shows_imagery && terrain.has_imagery();
        let texels = if shows_imagery || look.contours_m.is_some() {
            FINE_TEXELS
        } else {
            (2.0 * (cells[1] - cells[0]).max()).clamp(BARE_TEXELS[0], BARE_TEXELS[1])
        };
        let mut skin = Self::blank(cells, texels);
        if shows_imagery && let Some(imagery) = terrain.imagery_at(skin.lattice())? {
            skin.texels = imagery;
        }
        let cells_per_texel = skin.cells_per_texel;
        let spread = cells_per_texel.max().max(0.75);
        let [low_m, high_m] = stage.heights_m;
        let to_grades = stage
            .metres_per_cell
            .try_inverse()
            .unwrap_or_default()
            .transpose();
        Ok(skin.repainted(|at, photo| {
            // Beside a hole the nearest cell stands in, so that the hole's rim is not dark.
            let nearest = || relief(terrain, Point2::from(at).map(f64::round).into(), spread);
            let found = relief(terrain, at, spread).or_else(nearest);
            let (height_m, gradient) = found.unwrap_or((low_m, Vector2::zeros()));
            let grades = to_grades * gradient;
            let mut colour = shaded(
                height_colour((height_m - low_m) / (high_m - low_m).max(1.0)),
                grades,
            );
            if photo[3] > 0 {
                colour = draped(colour, photo, grades);
            }
            if let Some(interval_m) = look.contours_m {
                let texel_rise_m = gradient.component_mul(&cells_per_texel).norm();
                colour = mix(
                    colour,
                    CONTOUR,
                    contour_share(height_m, texel_rise_m, interval_m),
                );
            }
            texel(colour, u8::MAX)
        }))
    }

    /// The places of the centres of its texels.
    fn lattice(&self) -> Lattice {
        Lattice {
            size: self.size,
            first: self.corner + self.cells_per_texel / 2.0,
            steps: Matrix2::from_diagonal(&self.cells_per_texel),
        }
    }

    /// Gives each texel a new colour, from its place and its old one.
    fn repainted(mut self, colour: impl Fn(GridPoint, Texel) -> Texel + Sync) -> Self {
        let Lattice { first, steps, .. } = self.lattice();
        let rows = self.texels.par_chunks_mut(self.size.x).enumerate();
        rows.for_each(|(y, row)| {
            for (x, texel) in row.iter_mut().enumerate() {
                let at = GridPoint::new(
                    first.x + x as f64 * steps.m11,
                    first.y + y as f64 * steps.m22,
                );
                *texel = colour(at, *texel);
            }
        });
        self
    }

    /// Paints each texel for which `colour` gives one.
    pub fn painted(self, colour: impl Fn(GridPoint) -> Option<Texel> + Sync) -> Self {
        self.repainted(|at, old| colour(at).unwrap_or(old))
    }

    /// Paints the texel at a place, and those within `radius` columns and rows of it.
    pub fn dab(&mut self, at: GridPoint, radius: Vector2<f64>, colour: Texel) {
        let centre = (Point2::from(at) - self.corner).component_div(&self.cells_per_texel);
        let radius = radius.component_div(&self.cells_per_texel);
        let span = |axis: usize| {
            (centre[axis] - radius[axis]) as usize
                ..((centre[axis] + radius[axis] + 1.0) as usize).min(self.size[axis])
        };
        for (x, y) in span(1).flat_map(|y| span(0).map(move |x| (x, y))) {
            let offset = Vector2::new(x as f64 + 0.5, y as f64 + 0.5) - centre;
            if offset.amax() <= 0.5 || offset.component_div(&radius).norm() <= 1.0 {
                self.texels[y * self.size.x + x] = colour;
            }
        }
    }

    /// Lays another overlay of the same stage over this one.
    pub fn cover_with(&mut self, other: &Self) {
        self.texels
            .iter_mut()
            .zip(&other.texels)
            .filter(|(_, over)| over[3] > 0)
            .for_each(|(under, over)| *under = *over);
    }

    pub fn with_slopes(self, stage: &Stage) -> Self {
        self.painted(|at| {
            Some(texel(
                ramp(
                    &SLOPE_RAMP,
                    stage.terrain.slope_deg(at)? / STEEPEST_SHOWN_DEG,
                ),
                200,
            ))
        })
    }

    /// Marks the ground that the vehicle cannot cross, and that which it can cross only on some headings.
    pub fn with_closed_ground(self, overlays: &Overlays) -> Self {
        self.painted(|at| match overlays.crossing(at)? {
            Crossing::Open => None,
            Crossing::SomeHeadings => Some(texel(SOME_HEADINGS, 110)),
            Crossing::Closed => Some(texel(CLOSED, 190)),
        })
    }

    /// Marks blocked cells, slow land cover, and where the vehicle at its lowest would break a rule of sight.
    pub fn with_obstacles(self, overlays: &Overlays) -> Self {
        self.painted(|at| {
            Some(match overlays.hindrance(at)? {
                Hindrance::Sight => texel(OUT_OF_BOUNDS, 130),
                Hindrance::Blocked => texel(OBSTACLE, 215),
                Hindrance::Slow(lost_fraction) => texel(SLOW, (170.0 * lost_fraction) as u8),
            })
        })
    }

    /// Marks the ground in and under zones, for when they are not all drawn as volumes.
    pub fn with_zones(self, overlays: &Overlays) -> Self {
        self.painted(|at| match overlays.zone_cover(at) {
            Cover::Open => None,
            Cover::Partly => Some(texel(ZONE, 70)),
            Cover::Closed => Some(texel(ZONE, 170)),
        })
    }
}

/// How much of a contour's colour a texel takes, from its distance to the nearest one.
fn contour_share(height_m: f64, texel_rise_m: f64, interval_m: f64) -> f64 {
    if texel_rise_m == 0.0 {
        return 0.0;
    }
    let number = (height_m / interval_m).round();
    let off_texels = (height_m - number * interval_m).abs() / texel_rise_m;
    let (reach_texels, strength, apart_m) = if number % INDEX_CONTOUR_EVERY == 0.0 {
        (1.4, 0.6, interval_m * INDEX_CONTOUR_EVERY)
    } else {
        (1.0, 0.38, interval_m)
    };
    let room = (apart_m / texel_rise_m / CLOSEST_CONTOURS).min(1.0);
    (reach_texels - off_texels).clamp(0.0, 1.0) * strength * room
}
