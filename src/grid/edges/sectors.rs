//! Settles most crossings of a patch by a bit, so that the limits on grades are tested only where they are in doubt.
//!
//! The short moves cut the compass into sectors. A heading within one is a mix of the sector's two sides, whose fractions
//! add up to 1 or a little more, and a grade is linear in the heading. So where a whole patch breaks one limit at both
//! sides, it breaks it at every heading between them; and where it keeps all with that little to spare, it keeps them.

use fearless_simd::{f32x8, prelude::*};

use super::headings::RowHeading;
use super::limits::GradeLimits;
use super::neighbourhood::{Flags, NO_FLAGS, Neighbourhood, SPAN, STRIDE, WITHIN_REACH};
use crate::grid::moves::{SECTOR_COUNT, sector_sides};
use crate::grid::tile::LANES;
use crate::terrain::{Frame, Metric};

/// The sectors of half the compass. Each of the others is opposite to one of them.
const HALF: usize = SECTOR_COUNT / 2;
/// Covers rounding, as a fraction of a patch's steepest grade.
const ROUNDING_FRACTION: f64 = 1e-4;

/// What is known of the patches within reach of a tile, for every heading of one sector.
#[derive(Clone, Copy)]
pub(super) struct Sector {
    /// Those whose every point breaks a limit.
    pub closed: Flags,
    /// Those whose every point keeps all.
    pub open: Flags,
}

impl Sector {
    pub const UNKNOWN: Self = Self {
        closed: NO_FLAGS,
        open: NO_FLAGS,
    };
}

/// The least and the greatest of a grade on each of eight patches.
#[derive(Clone, Copy)]
struct Span<S: Simd> {
    least: f32x8<S>,
    greatest: f32x8<S>,
}

impl<S: Simd> Span<S> {
    /// The same, facing the other way.
    #[inline(always)]
    fn reversed(self) -> Self {
        Self {
            least: -self.greatest,
            greatest: -self.least,
        }
    }
}

/// The grades along and across one side of a sector.
#[derive(Clone, Copy)]
struct SideGrades<S: Simd> {
    pitch: Span<S>,
    tilt: Span<S>,
}

impl<S: Simd> SideGrades<S> {
    #[inline(always)]
    fn reversed(self) -> Self {
        Self {
            pitch: self.pitch.reversed(),
            tilt: self.tilt.reversed(),
        }
    }
}

/// Eight patches in a row.
#[derive(Clone, Copy)]
struct Patches<S: Simd> {
    /// The rises at their middles.
    east_m: f32x8<S>,
    south_m: f32x8<S>,
    /// The most by which either rise differs from that elsewhere, with the doubt in the map's scale.
    spread_m: f32x8<S>,
}

impl<S: Simd> Patches<S> {
    #[inline(always)]
    fn at(simd: S, around: &Neighbourhood, at: usize, relative_error: f32) -> Self {
        let half_twist_m = f32x8::from_slice(simd, &around.twist_m[at..at + LANES]) * 0.5;
        let east_m = f32x8::from_slice(simd, &around.east_m[at..at + LANES]) + half_twist_m;
        let south_m = f32x8::from_slice(simd, &around.south_m[at..at + LANES]) + half_twist_m;
        let steepest_m = east_m.abs() + south_m.abs() + half_twist_m.abs() * 2.0;
        Self {
            east_m,
            south_m,
            spread_m: half_twist_m.abs() + steepest_m * relative_error,
        }
    }

    #[inline(always)]
    fn grades(self, heading: &RowHeading) -> SideGrades<S> {
        SideGrades {
            pitch: self.span(heading.along.x, heading.along.y),
            tilt: self.span(heading.across.x, heading.across.y),
        }
    }

    #[inline(always)]
    fn span(self, per_east_m: f32, per_south_m: f32) -> Span<S> {
        let middle = self.east_m * per_east_m + self.south_m * per_south_m;
        let spread = self.spread_m * (per_east_m.abs() + per_south_m.abs());
        Span {
            least: middle - spread,
            greatest: middle + spread,
        }
    }
}

/// Fills in every sector. The second half is left as it is unless the limits `differ_by_direction`.
#[inline(always)]
pub(super) fn survey<S: Simd>(
    simd: S,
    frame: &Frame,
    around: &Neighbourhood,
    limits: GradeLimits,
    differ_by_direction: bool,
    sectors: &mut [Sector; SECTOR_COUNT],
) {
    let [first, middle, last] =
        [0, SPAN / 2, SPAN].map(|row| frame.metric(around.place(SPAN / 2, row)));
    let relative_error = scale_error(&middle, &first).max(scale_error(&middle, &last)) as f32;
    let headings: [RowHeading; HALF] =
        std::array::from_fn(|side| RowHeading::of(&middle, sector_sides()[side]));
    let spare_fractions: [f32; HALF] =
        std::array::from_fn(|sector| spare_fraction(&middle, sector));
    let (onward, back) = sectors.split_at_mut(HALF);
    onward.fill(Sector::UNKNOWN);
    if differ_by_direction {
        back.fill(Sector::UNKNOWN);
    }

    for row in WITHIN_REACH {
        for column in WITHIN_REACH.step_by(LANES) {
            let patches = Patches::at(simd, around, row * STRIDE + column, relative_error);
            let any_way = classify_by_slope(patches, &middle, limits);
            let first_side = patches.grades(&headings[0]);
            let mut one = first_side;
            for sector in 0..HALF {
                let other = match headings.get(sector + 1) {
                    Some(heading) => patches.grades(heading),
                    None => first_side.reversed(),
                };
                let spare_fraction = spare_fractions[sector];
                let classified = classify([one, other], limits, spare_fraction).and(any_way);
                classified.mark(&mut onward[sector], row, column);
                if differ_by_direction {
                    let sides = [one.reversed(), other.reversed()];
                    let classified = classify(sides, limits, spare_fraction).and(any_way);
                    classified.mark(&mut back[sector], row, column);
                }
                one = other;
            }
        }
    }
}

/// A bit for each of eight patches.
#[derive(Clone, Copy)]
struct Classified {
    closed: u64,
    open: u64,
}

impl Classified {
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self {
            closed: self.closed | other.closed,
            open: self.open & other.open,
        }
    }

    #[inline(always)]
    fn mark(self, sector: &mut Sector, row: usize, column: usize) {
        sector.closed[row] |= self.closed << column;
        sector.open[row] |= self.open << column;
    }
}

/// By the limits that depend on the heading.
#[inline(always)]
fn classify<S: Simd>(
    [one, other]: [SideGrades<S>; 2],
    limits: GradeLimits,
    spare_fraction: f32,
) -> Classified {
    let least_rise = one.pitch.least.min(other.pitch.least);
    let greatest_rise = one.pitch.greatest.max(other.pitch.greatest);
    let least_tilt = one.tilt.least.min(other.tilt.least);
    let greatest_tilt = one.tilt.greatest.max(other.tilt.greatest);
    let is_closed = least_rise.simd_gt(limits.climb)
        | greatest_rise.simd_lt(-limits.descent)
        | least_tilt.max(-greatest_tilt).simd_gt(limits.side);
    let is_open = greatest_rise.simd_le(limits.climb * spare_fraction)
        & least_rise.simd_ge(-limits.descent * spare_fraction)
        & greatest_tilt
            .max(-least_tilt)
            .simd_le(limits.side * spare_fraction);
    Classified {
        closed: is_closed.to_bitmask(),
        open: is_open.to_bitmask(),
    }
}

/// By the limit on the slope in any direction.
#[inline(always)]
fn classify_by_slope<S: Simd>(
    patches: Patches<S>,
    metric: &Metric,
    limits: GradeLimits,
) -> Classified {
    let per_column_m = 1.0 / metric.column_m;
    let per_row_m = 1.0 / metric.row_m;
    let skew = -metric.skew_m * per_column_m * per_row_m;
    let rightwards = patches.span(per_column_m as f32, 0.0);
    let downwards = patches.span(skew as f32, per_row_m as f32);
    let least_right = rightwards.least.max(-rightwards.greatest).max(0.0);
    let least_down = downwards.least.max(-downwards.greatest).max(0.0);
    let most_right = rightwards.greatest.max(-rightwards.least);
    let most_down = downwards.greatest.max(-downwards.least);
    let least_squared = least_right * least_right + least_down * least_down;
    let most_squared = most_right * most_right + most_down * most_down;
    Classified {
        closed: least_squared.simd_gt(limits.slope_squared).to_bitmask(),
        open: most_squared.simd_le(limits.slope_squared).to_bitmask(),
    }
}

/// The fraction of a patch's steepest grade by which any grade on it may differ between two metrics.
pub(super) fn scale_error(one: &Metric, other: &Metric) -> f64 {
    /// A change of scale both stretches a move and turns it, and the cells may be oblong.
    const EFFECTS: f64 = 2.0;
    let stretch = one.least_stretch(other).min(other.least_stretch(one));
    let longer_m = one.column_m.max(one.row_m) + one.skew_m.abs();
    let oblongness = longer_m / one.column_m.min(one.row_m);
    EFFECTS * oblongness * (1.0 / stretch - 1.0) + ROUNDING_FRACTION
}

/// The fraction of a limit that both sides of a sector must keep within, for all headings between them to keep it:
/// the cosine of half the angle between them.
fn spare_fraction(metric: &Metric, sector: usize) -> f32 {
    let [one, other] = [sector, sector + 1].map(|side| metric.metres(sector_sides()[side].cast()));
    (one.angle(&other) / 2.0).cos() as f32
}
