//! Tests eight pieces of a leg against the limits on the ground's grade, with a margin for doubt.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use nalgebra::Vector2;

use super::strips::{Axes, Pieces, Within};
use crate::legs::rules::Rules;
use crate::terrain::Heading;
use crate::vehicle::GAUSS_SHARES;

/// Covers rounding, the exact check's slack and its other metric, as a share of a patch's steepest grade.
const DOUBT_SHARE: f32 = 4e-4;
/// The doubt that is left on level ground, as a grade.
const LEAST_DOUBT: f32 = DOUBT_SHARE / 8.0;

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

/// What was found of eight pieces. One near a limit, or on ground with no data, is neither kept nor broken.
pub(super) struct Judged<S: Simd> {
    pub is_kept: mask32x8<S>,
    pub is_broken: mask32x8<S>,
    /// For a metre of run to each unit of `u`.
    pub cost: f32x8<S>,
}

/// A vehicle's limits and a leg's heading, in single precision. A missing limit is infinite.
pub(super) struct Judge<'a> {
    rules: &'a Rules,
    climb_grade: f32,
    descent_grade: f32,
    side_grade: f32,
    slope_grade: f32,
    /// Its product with the rises along `u` and `v` is the grade along the leg.
    along: Vector2<f32>,
    /// The same for the grade across it.
    across: Vector2<f32>,
    /// The doubt in a grade for each metre that a patch rises.
    doubt_per_m: f32,
}

impl<'a> Judge<'a> {
    /// It must [face](Self::face) a heading before it judges.
    #[inline(always)]
    pub fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            climb_grade: rules.climb_grade as f32,
            descent_grade: rules.descent_grade as f32,
            side_grade: rules.side_grade as f32,
            slope_grade: rules.slope_grade as f32,
            along: Vector2::zeros(),
            across: Vector2::zeros(),
            doubt_per_m: 0.0,
        }
    }

    #[inline(always)]
    pub fn face(&mut self, heading: &Heading, axes: Axes) {
        self.along = axes.turned(heading.along).cast();
        self.across = axes.turned(heading.across).cast();
        self.doubt_per_m = DOUBT_SHARE * (self.along.abs() + self.across.abs()).max();
    }

    /// A grade changes linearly across a patch, so only the ends of a piece are tested.
    #[inline(always)]
    pub fn judge<S: Simd>(&self, simd: S, patches: Patches<S>, pieces: Pieces<S>) -> Judged<S> {
        let mut excess = f32x8::splat(simd, f32::NEG_INFINITY);
        let entry_grade = self.test(patches, pieces.entry, &mut excess);
        let exit_grade = self.test(patches, pieces.exit, &mut excess);
        // NaN on ground with no data, which then fails both comparisons.
        let steepest_m =
            patches.rise_u_m.abs() + patches.rise_v_m.abs() + patches.twist_m.abs() * 2.0;
        let doubt = steepest_m * self.doubt_per_m + LEAST_DOUBT;

        let sense = self.rules.sense() as f32;
        let entry = entry_grade * sense;
        let change = (exit_grade - entry_grade) * sense;
        let [early, late] = GAUSS_SHARES;
        let early_rate = self.rules.model.rates(entry + change * early as f32);
        let late_rate = self.rules.model.rates(entry + change * late as f32);
        Judged {
            is_kept: excess.simd_lt(-doubt),
            is_broken: excess.simd_gt(doubt),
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
