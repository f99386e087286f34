//! What is painted on the ground: its shaded colours, and the overlays.

use nalgebra::{Point2, Vector2};
use rayon::prelude::*;

use super::stage::Stage;
use crate::legs::{Fit, Legs};
use crate::picture::palette::{Rgb, height_colour, ramp, relief, shaded};
use crate::{GridPoint, Limit};

const MOST_BASE_TEXELS: f64 = 2800.0;
const MOST_TINT_TEXELS: f64 = 1400.0;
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

/// An image that covers the squares of the stage's cells.
#[derive(Clone, PartialEq)]
pub(super) struct Skin {
    pub size: Vector2<usize>,
    pub texels: Vec<Texel>,
    corner: Point2<f64>,
    cells_per_texel: Vector2<f64>,
}

impl Skin {
    fn blank(stage: &Stage, texels_per_cell: f64, most_texels: f64) -> Self {
        let cells = stage.size().add_scalar(1.0);
        let size = (cells * texels_per_cell.min(most_texels / cells.max()))
            .map(|texels| (texels as usize).max(1));
        let (corner, cells_per_texel) = (
            stage.cells[0] - Vector2::repeat(0.5),
            cells.component_div(&size.cast()),
        );
        Self {
            size,
            texels: vec![[0; 4]; size.x * size.y],
            corner,
            cells_per_texel,
        }
    }

    /// An overlay with nothing on it, a texel to a cell where that is not too many.
    pub fn clear(stage: &Stage) -> Self {
        Self::blank(stage, 1.0, MOST_TINT_TEXELS)
    }

    /// The ground, coloured by height and lit from the north-west.
    pub fn shaded(stage: &Stage) -> Self {
        let skin = Self::blank(
            stage,
            (1200.0 / stage.size().max()).max(2.0),
            MOST_BASE_TEXELS,
        );
        let (spread, [low_m, high_m]) = (skin.cells_per_texel.max().max(0.75), stage.heights_m);
        let to_grades = stage
            .metres_per_cell
            .try_inverse()
            .unwrap_or_default()
            .transpose();
        skin.painted(|at| {
            // Beside a hole the nearest cell stands in, so that the hole's rim is not dark.
            let nearest = || {
                relief(
                    &stage.terrain,
                    Point2::from(at).map(f64::round).into(),
                    spread,
                )
            };
            let (height_m, gradient) = relief(&stage.terrain, at, spread)
                .or_else(nearest)
                .unwrap_or((low_m, Vector2::zeros()));
            Some(texel(
                shaded(
                    height_colour((height_m - low_m) / (high_m - low_m).max(1.0)),
                    to_grades * gradient,
                ),
                255,
            ))
        })
    }

    /// Paints each texel for which `colour` gives one.
    pub fn painted(mut self, colour: impl Fn(GridPoint) -> Option<Texel> + Sync) -> Self {
        let (corner, cells_per_texel) = (self.corner, self.cells_per_texel);
        self.texels
            .par_chunks_mut(self.size.x)
            .enumerate()
            .for_each(|(y, row)| {
                for (x, texel) in row.iter_mut().enumerate() {
                    let at = corner
                        + Vector2::new(x as f64 + 0.5, y as f64 + 0.5)
                            .component_mul(&cells_per_texel);
                    *texel = colour(at.into()).unwrap_or(*texel);
                }
            });
        self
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
    pub fn with_closed_ground(self, legs: &Legs) -> Self {
        let (climb, descent) = if legs.raised().is_some() {
            (f64::INFINITY, f64::INFINITY)
        } else {
            (legs.climb_grade, legs.descent_grade)
        };
        let steepest = climb
            .max(descent)
            .hypot(legs.side_grade)
            .min(legs.slope_grade);
        let ceiling_m = legs.vehicle.limit(Limit::Ceiling);
        self.painted(|at| {
            let grade = legs.terrain.slope_deg(at)?.to_radians().tan();
            if grade > steepest
                || ceiling_m
                    .zip(legs.terrain.height_m(at))
                    .is_some_and(|(top_m, ground_m)| {
                        ground_m + legs.band().map_or(0.0, |band| band.lowest_m) > top_m
                    })
            {
                return Some(texel(CLOSED, 190));
            }
            (grade > climb.min(descent).min(legs.side_grade)).then_some(texel(SOME_HEADINGS, 110))
        })
    }

    /// Marks the blocked cells and the zones.
    pub fn with_obstacles(self, legs: &Legs) -> Self {
        if !legs.obstacles.may_block && legs.obstacles.zones.is_empty() {
            return self;
        }
        self.painted(|at| {
            let mut in_zone = false;
            legs.zones_met([at.into(); 2], Fit::Inner, |_| in_zone = true);
            (in_zone
                || legs
                    .obstacles
                    .blocks(at.column.round() as i64, at.row.round() as i64))
            .then_some(texel(OBSTACLE, 215))
        })
    }
}
