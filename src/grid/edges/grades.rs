//! The limits on the ground's grade, tested for one move from a whole slab of cells.
//!
//! A move crosses the same patches at the same places from every cell, so the lanes of a vector differ only in the
//! ground that they load. On a bilinear patch a grade changes linearly along a line, so it is tested at the entry and
//! the exit alone.
//!
//! A *slab* is eight rows of the cells within reach of a tile. It fills one vector, as a word for each row. A byte of
//! that is a *run* of eight cells, which is tested at once.

use fearless_simd::{f32x8, prelude::*, u8x64, u64x8};
use nalgebra::Vector2;

use super::headings::{RowHeading, RowHeadings};
use super::limits::GradeLimits;
use super::neighbourhood::{Flags, Neighbourhood, SPAN, STRIDE, WITHIN_REACH};
use super::sectors::Sector;
use crate::grid::bits::SetBits;
use crate::grid::moves::Part;
use crate::grid::tile::LANES;

/// The rows in a slab, and the runs that each one's word has room for.
pub(super) const SLAB_ROWS: usize = 8;
/// The column at which a row's first run starts.
const FIRST_COLUMN: usize = WITHIN_REACH.start;

/// The grades at the two ends of a [`Part`], from each of eight cells.
#[derive(Clone, Copy)]
pub(super) struct Grades<S: Simd> {
    pub entry: f32x8<S>,
    pub exit: f32x8<S>,
}

impl<S: Simd> Grades<S> {
    /// Towards `direction`, on a part of the moves from the eight cells which start at index `at` of the sheets.
    #[inline(always)]
    pub fn on(
        simd: S,
        around: &Neighbourhood,
        part: &Part,
        at: usize,
        direction: Vector2<f32>,
    ) -> Self {
        let at =
            at.wrapping_add_signed(part.patch.y as isize * STRIDE as isize + part.patch.x as isize);
        let east_m = f32x8::from_slice(simd, &around.east_m[at..at + LANES]);
        let south_m = f32x8::from_slice(simd, &around.south_m[at..at + LANES]);
        let twist_m = f32x8::from_slice(simd, &around.twist_m[at..at + LANES]);
        let Part { entry, exit, .. } = part;
        Self {
            entry: (east_m + twist_m * entry.y) * direction.x
                + (south_m + twist_m * entry.x) * direction.y,
            exit: (east_m + twist_m * exit.y) * direction.x
                + (south_m + twist_m * exit.x) * direction.y,
        }
    }

    /// The grades at a fraction of the way.
    #[inline(always)]
    pub fn at(self, fraction: f32) -> f32x8<S> {
        self.entry + (self.exit - self.entry) * fraction
    }
}

/// The cells of one slab from which a move has not yet been ruled out.
pub(super) struct Slab<S: Simd> {
    first_row: usize,
    /// A word for each row, whose lowest bit is for [`FIRST_COLUMN`].
    cells: u64x8<S>,
}

impl<S: Simd> Slab<S> {
    #[inline(always)]
    pub fn of(simd: S, cells: &Flags, first_row: usize) -> Self {
        let words = u64x8::from_slice(simd, &cells[first_row..][..SLAB_ROWS]);
        Self {
            first_row,
            cells: words >> FIRST_COLUMN as u32,
        }
    }

    #[inline(always)]
    pub fn store(self, cells: &mut Flags) {
        let words = self.cells << FIRST_COLUMN as u32;
        words.store_slice(&mut cells[self.first_row..][..SLAB_ROWS]);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        runs_with_any(self.cells) == 0
    }

    /// Drops the cells from which a move crosses a patch that is closed to its sector.
    #[inline(always)]
    pub fn sift(&mut self, parts: &[Part], sector: &Sector) {
        for part in parts {
            self.cells &= !self.flags_of(&sector.closed, part.patch);
        }
    }

    /// Drops the cells from which a move meets a grade over a limit. `headings` are those of the slab's rows.
    #[inline(always)]
    pub fn test(
        &mut self,
        around: &Neighbourhood,
        limits: GradeLimits,
        parts: &[Part],
        sector: &Sector,
        headings: &RowHeadings,
    ) {
        let simd = self.cells.simd;
        let mut runs = self.cells.bitcast::<u8x64<S>>().to_array();
        let mut runs_left = runs_with_any(self.cells);
        for part in parts {
            let undecided = self.cells & !self.flags_of(&sector.open, part.patch);
            for run in SetBits(runs_with_any(undecided) & runs_left) {
                let row = run / SLAB_ROWS;
                let at = (self.first_row + row) * STRIDE + FIRST_COLUMN + run % SLAB_ROWS * LANES;
                runs[run] &= gentle_lanes(simd, around, limits, part, at, &headings.of_row(row));
                runs_left ^= u64::from(runs[run] == 0) << run;
            }
        }
        self.cells = u8x64::from_slice(simd, &runs).bitcast();
    }

    /// The flags of the patches that lie `by` from the slab's cells, each in the place of its cell.
    #[inline(always)]
    fn flags_of(&self, flags: &Flags, by: Vector2<i32>) -> u64x8<S> {
        // Shifted up first, so that the shift by a varying amount is always down.
        const HEADROOM: i32 = (STRIDE - SPAN) as i32;
        let rows = &flags[self.first_row.wrapping_add_signed(by.y as isize)..][..SLAB_ROWS];
        let words = u64x8::from_slice(self.cells.simd, rows) << HEADROOM as u32;
        words >> (HEADROOM + FIRST_COLUMN as i32 + by.x) as u32
    }
}

/// A bit for each run of a slab that has any cell.
#[inline(always)]
fn runs_with_any<S: Simd>(cells: u64x8<S>) -> u64 {
    !cells.bitcast::<u8x64<S>>().simd_eq(0).to_bitmask()
}

/// A bit for each of the eight cells from index `at` whose move keeps the limits on one of its parts.
#[inline(always)]
fn gentle_lanes<S: Simd>(
    simd: S,
    around: &Neighbourhood,
    limits: GradeLimits,
    part: &Part,
    at: usize,
    heading: &RowHeading,
) -> u8 {
    let along = Grades::on(simd, around, part, at, heading.along);
    let across = Grades::on(simd, around, part, at, heading.across);
    let highest = along.entry.max(along.exit);
    let lowest = along.entry.min(along.exit);
    let tilt = across.entry.abs().max(across.exit.abs());
    let mut kept =
        highest.simd_le(limits.climb) & lowest.simd_ge(-limits.descent) & tilt.simd_le(limits.side);
    if limits.slope_squared.is_finite() {
        let at_entry = along.entry * along.entry + across.entry * across.entry;
        let at_exit = along.exit * along.exit + across.exit * across.exit;
        kept &= at_entry.max(at_exit).simd_le(limits.slope_squared);
    }
    kept.to_bitmask() as u8
}
