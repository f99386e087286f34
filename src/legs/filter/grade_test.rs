//! Tests eight pieces of a leg against the limits on the ground's grade. A piece within rounding error of a limit is
//! left undecided.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use nalgebra::Vector2;

use super::strips::{Axes, Pieces, Within};
use crate::legs::constraints::Constraints;
use crate::terrain::Heading;
use crate::vehicle::GAUSS_FRACTIONS;

/// The error bound, as a fraction of a patch's steepest grade. It covers rounding, the exact check's slack, and its
/// slightly different metric.
const RELATIVE_ERROR: f32 = 4e-4;
/// The error bound on level ground, as a grade.
const LEAST_ERROR: f32 = RELATIVE_ERROR / 8.0;

/// One side, along `u`, of each of eight patches.
#[derive(Clone, Copy)]
pub(super) struct PatchSides<S: Simd> {
    start_m: f32x8<S>,
    rise_m: f32x8<S>,
}

impl<S: Simd> PatchSides<S> {
    #[inline(always)]
    pub fn new(simd: S, [starts_m, ends_m]: &[[f32; 8]; 2]) -> Self {
        let start_m = f32x8::from_slice(simd, starts_m);
        Self {
            start_m,
            rise_m: f32x8::from_slice(simd, ends_m) - start_m,
        }
    }
}

/// Eight patches. The height on one is its corner's plus `rise_u_m * u + rise_v_m * v + twist_m * u * v`.
#[derive(Clone, Copy)]
pub(super) struct Patches<S: Simd> {
    rise_u_m: f32x8<S>,
    rise_v_m: f32x8<S>,
    twist_m: f32x8<S>,
}

impl<S: Simd> Patches<S> {
    #[inline(always)]
    pub fn between(near: PatchSides<S>, far: PatchSides<S>) -> Self {
        Self {
            rise_u_m: near.rise_m,
            rise_v_m: far.start_m - near.start_m,
            twist_m: far.rise_m - near.rise_m,
        }
    }
}

/// The results for eight pieces. A piece near a limit, or on ground with no data, is neither valid nor invalid.
pub(super) struct Tested<S: Simd> {
    pub is_valid: mask32x8<S>,
    pub is_invalid: mask32x8<S>,
    /// The cost of each piece, if one unit of `u` were a metre of run.
    pub cost: f32x8<S>,
}

/// A vehicle's limits and a leg's heading, in single precision. A missing limit is infinite.
pub(super) struct GradeTest<'a> {
    constraints: &'a Constraints,
    climb_grade: f32,
    descent_grade: f32,
    side_grade: f32,
    slope_grade: f32,
    /// The dot product of this with a patch's rises along `u` and `v` is the grade along the leg.
    along: Vector2<f32>,
    /// The same for the grade across it.
    across: Vector2<f32>,
    /// The error bound of a grade for each metre that a patch rises.
    error_per_m: f32,
}

impl<'a> GradeTest<'a> {
    /// Call [`Self::set_heading`] before testing any piece.
    #[inline(always)]
    pub fn new(constraints: &'a Constraints) -> Self {
        Self {
            constraints,
            climb_grade: constraints.climb_grade as f32,
            descent_grade: constraints.descent_grade as f32,
            side_grade: constraints.side_grade as f32,
            slope_grade: constraints.slope_grade as f32,
            along: Vector2::zeros(),
            across: Vector2::zeros(),
            error_per_m: 0.0,
        }
    }

    #[inline(always)]
    pub fn set_heading(&mut self, heading: &Heading, axes: Axes) {
        self.along = axes.turned(heading.along).cast();
        self.across = axes.turned(heading.across).cast();
        self.error_per_m = RELATIVE_ERROR * (self.along.abs() + self.across.abs()).max();
    }

    /// A grade changes linearly across a patch, so only the ends of a piece are tested.
    #[inline(always)]
    pub fn test_pieces<S: Simd>(
        &self,
        simd: S,
        patches: Patches<S>,
        pieces: Pieces<S>,
    ) -> Tested<S> {
        let mut excess = f32x8::splat(simd, f32::NEG_INFINITY);
        let entry_grade = self.test(patches, pieces.entry, &mut excess);
        let exit_grade = self.test(patches, pieces.exit, &mut excess);
        // NaN on ground with no data, which then fails both comparisons.
        let steepest_m =
            patches.rise_u_m.abs() + patches.rise_v_m.abs() + patches.twist_m.abs() * 2.0;
        let error = steepest_m * self.error_per_m + LEAST_ERROR;

        let sense = self.constraints.sense() as f32;
        let entry = entry_grade * sense;
        let change = (exit_grade - entry_grade) * sense;
        let [early, late] = GAUSS_FRACTIONS;
        let early_rate = self.constraints.model.rates(entry + change * early as f32);
        let late_rate = self.constraints.model.rates(entry + change * late as f32);
        Tested {
            is_valid: excess.simd_lt(-error),
            is_invalid: excess.simd_gt(error),
            cost: (early_rate + late_rate) * (pieces.exit.u - pieces.entry.u) * 0.5,
        }
    }

    /// Raises `excess` to the most by which a grade at these places is over its limit. Gives the grade along the leg.
    #[inline(always)]
    fn test<S: Simd>(&self, patches: Patches<S>, at: Within<S>, excess: &mut f32x8<S>) -> f32x8<S> {
        let by_u_m = patches.rise_u_m + patches.twist_m * at.v;
        let by_v_m = patches.rise_v_m + patches.twist_m * at.u;
        let along = by_u_m * self.along.x + by_v_m * self.along.y;
        let across = by_u_m * self.across.x + by_v_m * self.across.y;
        let over_pitch = (along - self.climb_grade).max(-along - self.descent_grade);
        *excess = excess.max(over_pitch.max(across.abs() - self.side_grade));
        if self.slope_grade.is_finite() {
            let slope = (along * along + across * across).sqrt();
            *excess = excess.max(slope - self.slope_grade);
        }
        along
    }
}
