//! Cuts a leg into strips one patch wide, so that each lane of a vector has the same work to do.
//!
//! The grid's axes are first swapped and mirrored so that the leg runs forwards along `u`, and less steeply along `v`,
//! as Bresenham's line is reduced to one octant. In each strip the leg then crosses one patch, or two.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use nalgebra::{Point2, Vector2};

/// The number of strips that are tested together, one in each SIMD lane.
pub(super) const STRIPS: f64 = 8.0;
/// A leg that passes this near a corner may meet other patches than it seems to.
const NEAR_CORNER_CELLS: f32 = 2e-4;

/// The change from columns and rows to `u` and `v`.
#[derive(Clone, Copy)]
pub(super) struct Axes {
    /// Whether `u` counts rows, and `v` columns.
    is_swapped: bool,
    /// -1 for each of the grid's axes that is mirrored, and else 1.
    signs: Vector2<f64>,
}

impl Axes {
    /// For a leg that changes its column and row by so much.
    #[inline(always)]
    fn along(change: Vector2<f64>) -> Self {
        Self {
            is_swapped: change.y.abs() > change.x.abs(),
            signs: change.map(|change| 1.0_f64.copysign(change)),
        }
    }

    /// Columns and rows as `u` and `v`.
    #[inline(always)]
    pub fn turned(self, on_grid: Vector2<f64>) -> Vector2<f64> {
        self.swapped(on_grid.component_mul(&self.signs))
    }

    /// A whole `u` and `v` as a column and a row.
    #[inline(always)]
    pub fn cell(self, u: f64, v: f64) -> [i64; 2] {
        let on_grid = self.swapped(Vector2::new(u, v)).component_mul(&self.signs);
        [on_grid.x as i64, on_grid.y as i64]
    }

    #[inline(always)]
    fn swapped(self, vector: Vector2<f64>) -> Vector2<f64> {
        if self.is_swapped { vector.yx() } else { vector }
    }
}

/// A leg in its own axes.
pub(super) struct TurnedLeg {
    pub axes: Axes,
    pub start_u: f64,
    start_v: f64,
    /// How far it runs along `u`.
    pub span_u: f64,
    pub end_u: f64,
    /// The change of `v` for each unit of `u`, from 0 to 1.
    slant: f64,
}

/// Eight places, each within its own patch, from 0 to 1 each way.
#[derive(Clone, Copy)]
pub(super) struct Within<S: Simd> {
    pub u: f32x8<S>,
    pub v: f32x8<S>,
}

/// Where a leg enters and leaves one patch in each of eight strips.
#[derive(Clone, Copy)]
pub(super) struct Pieces<S: Simd> {
    pub entry: Within<S>,
    pub exit: Within<S>,
}

/// The pieces of a leg in eight adjacent strips.
pub(super) struct Strips<S: Simd> {
    /// The `v` of the first patch of the first strip.
    pub first_v: f64,
    /// For each strip, the offset along `v` of its first patch from `first_v`.
    pub v_offsets: f32x8<S>,
    /// The strips that the leg enters before it ends.
    pub is_entered: mask32x8<S>,
    /// The strips in which the leg stays away from corners, so that it is certain which patches it crosses.
    pub is_clear: mask32x8<S>,
    /// Those in which it crosses into a second patch.
    pub has_second: mask32x8<S>,
    pub first: Pieces<S>,
    pub second: Pieces<S>,
}

impl TurnedLeg {
    #[inline(always)]
    pub fn new(from: Point2<f64>, to: Point2<f64>) -> Self {
        let axes = Axes::along(to - from);
        let start = axes.turned(from.coords);
        let span = axes.turned(to - from);
        Self {
            axes,
            start_u: start.x,
            start_v: start.y,
            span_u: span.x,
            end_u: start.x + span.x,
            slant: span.y / span.x,
        }
    }

    /// The eight strips from `first_u`, a whole number. Places are made small in double precision, and only then cast.
    #[inline(always)]
    pub fn strips<S: Simd>(&self, simd: S, first_u: f64) -> Strips<S> {
        let lanes = f32x8::from_fn(simd, |lane| lane as f32);
        let zero = f32x8::splat(simd, 0.0);
        let one = f32x8::splat(simd, 1.0);
        let slant = self.slant as f32;

        // The leg may start or end within a strip.
        let entry_u = (zero + (self.start_u - first_u) as f32 - lanes).max(0.0);
        let exit_u = (zero + (self.end_u - first_u) as f32 - lanes).min(1.0);
        let is_entered = exit_u.simd_gt(entry_u);

        let run_u = first_u - self.start_u;
        let first_v = (self.start_v + self.slant * run_u.max(0.0)).floor();
        let v_at_first_u = (self.start_v + self.slant * run_u - first_v) as f32;
        let from_first_v = ((lanes + entry_u) * slant + v_at_first_u).max(0.0);
        let v_offsets = from_first_v.floor();
        let entry_v = from_first_v - v_offsets;
        // Over 1 if it leaves by the second patch.
        let exit_v = entry_v + (exit_u - entry_u) * slant;
        let border_u = exit_u.min(entry_u + (one - entry_v) * (1.0 / self.slant) as f32);

        let to_corner = entry_v
            .min(one - entry_v)
            .min((exit_v - 1.0).abs())
            .min(exit_u - entry_u);
        Strips {
            first_v,
            v_offsets,
            is_entered,
            is_clear: to_corner.simd_gt(NEAR_CORNER_CELLS) & is_entered,
            has_second: exit_v.simd_gt(1.0) & is_entered,
            first: Pieces {
                entry: Within::new(entry_u, entry_v),
                exit: Within::new(border_u, exit_v.min(1.0)),
            },
            second: Pieces {
                entry: Within::new(border_u, zero),
                exit: Within::new(exit_u, exit_v - 1.0),
            },
        }
    }
}

impl<S: Simd> Within<S> {
    #[inline(always)]
    fn new(u: f32x8<S>, v: f32x8<S>) -> Self {
        Self { u, v }
    }
}
