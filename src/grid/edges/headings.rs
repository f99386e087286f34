//! A move's [`Heading`](crate::terrain::Heading) from each row of a neighbourhood, in single precision. The map's scale
//! changes from row to row, and so does the heading.

use fearless_simd::{f32x8, prelude::*};
use nalgebra::Vector2;

use super::neighbourhood::{Neighbourhood, SPAN};
use crate::grid::moves::LONGEST_REACH;
use crate::grid::tile::LANES;
use crate::terrain::{Frame, Metric};

/// A move is measured at its middle, which is at most this many rows from its start.
const HALF_REACH: usize = LONGEST_REACH as usize / 2;
const SCALED_ROWS: usize = SPAN + 2 * HALF_REACH;

/// A move's heading from one row.
#[derive(Clone, Copy)]
pub(super) struct RowHeading {
    pub run_m: f32,
    /// Its product with a patch's rises is the grade along the move.
    pub along: Vector2<f32>,
    /// The same for the grade across it.
    pub across: Vector2<f32>,
}

impl RowHeading {
    #[inline(always)]
    pub fn of(metric: &Metric, offset: Vector2<i32>) -> Self {
        let heading = metric.heading(offset.cast());
        Self {
            run_m: heading.run_m as f32,
            along: heading.along.cast(),
            across: heading.across.cast(),
        }
    }
}

/// The [`Metric`] of each row, from [`HALF_REACH`] rows above a neighbourhood.
#[derive(Clone, Copy)]
struct RowScales {
    column_m: [f32; SCALED_ROWS],
    skew_m: [f32; SCALED_ROWS],
    row_m: [f32; SCALED_ROWS],
}

/// The map's scale down the middle of a neighbourhood: on each row, and halfway to the next.
pub(super) struct Scales([RowScales; 2]);

impl Scales {
    #[inline(always)]
    pub fn new(frame: &Frame, around: &Neighbourhood) -> Self {
        let top = around.place(SPAN / 2, 0) - Vector2::y() * HALF_REACH as f64;
        let mut both = [RowScales {
            column_m: [0.0; SCALED_ROWS],
            skew_m: [0.0; SCALED_ROWS],
            row_m: [0.0; SCALED_ROWS],
        }; 2];
        for (scales, below) in both.iter_mut().zip([0.0, 0.5]) {
            for row in 0..SCALED_ROWS {
                let metric = frame.metric(top + Vector2::y() * (row as f64 + below));
                scales.column_m[row] = metric.column_m as f32;
                scales.skew_m[row] = metric.skew_m as f32;
                scales.row_m[row] = metric.row_m as f32;
            }
        }
        Self(both)
    }

    /// The headings of a move from eight rows, from `first_row` down. It is [`Metric::heading`] on vectors.
    #[inline(always)]
    pub fn headings<S: Simd>(
        &self,
        simd: S,
        offset: Vector2<i32>,
        first_row: usize,
    ) -> RowHeadings {
        let scales = &self.0[offset.y.rem_euclid(2) as usize];
        let first = (first_row + HALF_REACH).wrapping_add_signed(offset.y.div_euclid(2) as isize);
        let column_m = f32x8::from_slice(simd, &scales.column_m[first..][..LANES]);
        let skew_m = f32x8::from_slice(simd, &scales.skew_m[first..][..LANES]);
        let row_m = f32x8::from_slice(simd, &scales.row_m[first..][..LANES]);

        let step: Vector2<f32> = offset.cast();
        let right_m = column_m * step.x + skew_m * step.y;
        let down_m = row_m * step.y;
        let run_m = (right_m * right_m + down_m * down_m).sqrt();
        let per_m = f32x8::splat(simd, 1.0) / run_m;
        let across_rows = -right_m * per_m / row_m;
        let across_columns = (down_m * per_m - skew_m * across_rows) / column_m;
        RowHeadings {
            run_m: run_m.to_array(),
            along: [(per_m * step.x).to_array(), (per_m * step.y).to_array()],
            across: [across_columns.to_array(), across_rows.to_array()],
        }
    }
}

/// The [`RowHeading`] of each of eight rows.
pub(super) struct RowHeadings {
    run_m: [f32; LANES],
    along: [[f32; LANES]; 2],
    across: [[f32; LANES]; 2],
}

impl RowHeadings {
    /// `row` is counted from the first of them.
    #[inline(always)]
    pub fn of_row(&self, row: usize) -> RowHeading {
        // The remainder changes nothing, but spares the checks of bounds.
        let row = row % LANES;
        RowHeading {
            run_m: self.run_m[row],
            along: Vector2::new(self.along[0][row], self.along[1][row]),
            across: Vector2::new(self.across[0][row], self.across[1][row]),
        }
    }
}
