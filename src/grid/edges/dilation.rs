//! Finds the moves that come near some squares, for a row of cells at once, by sliding [`Stencils`] along rows of bits.

use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::neighbourhood::{Flags, SPAN, shifted};
use super::stencil::Stencils;
use crate::grid::bits::bits_in;
use crate::grid::moves::LONGEST_REACH;
use crate::legs::{Hazard, LegValidator, Run};

pub(super) const WORD: usize = u64::BITS as usize;

/// Some squares, and the moves that come within some distance of them.
pub(super) struct Dilation {
    squares: Arc<Squares>,
    pub stencils: Arc<Stencils>,
    /// The cells that are that near.
    pub cells: Flags,
}

/// A bit for each square, reaching `border` squares past the neighbourhood all round.
pub(super) struct Squares {
    words: Vec<u64>,
    words_a_row: usize,
    border: usize,
}

impl Dilation {
    pub fn new(squares: Arc<Squares>, stencils: Arc<Stencils>) -> Self {
        let cells = std::array::from_fn(|row| squares.met(&stencils.disc, row) & bits_in(0..SPAN));
        Self {
            squares,
            stencils,
            cells,
        }
    }

    /// The cells of a row from which the move by `offset` comes that near.
    #[inline]
    pub fn met(&self, row: usize, offset: Vector2<i32>) -> u64 {
        self.cells[row] | shifted(&self.cells, row, offset) | self.met_between(row, offset)
    }

    /// The same, leaving out what is near either of its ends.
    #[inline]
    pub fn met_between(&self, row: usize, offset: Vector2<i32>) -> u64 {
        self.squares.met(self.stencils.between(offset), row)
    }
}

impl Squares {
    /// `None` if there are none. `origin` is the neighbourhood's first cell.
    pub fn read(
        legs: &LegValidator,
        hazard: Hazard,
        origin: Point2<f64>,
        margin_cells: usize,
    ) -> Option<Arc<Self>> {
        let (border, side) = Self::border_and_side(margin_cells);
        let first = origin.map(|cells| cells as i64 - border as i64);
        Self::from_words(margin_cells, |start, row| {
            let wanted = u64::MAX >> (start + WORD).saturating_sub(side);
            legs.hazard_bits(hazard, first.x + start as i64, first.y + row as i64) & wanted
        })
    }

    /// The squares that are kept on each side of a neighbourhood for a margin, and along a side in all.
    pub fn border_and_side(margin_cells: usize) -> (usize, usize) {
        // A stencil is slid along whole rows, also from cells whose moves would leave the neighbourhood.
        let border = margin_cells + LONGEST_REACH as usize;
        (border, SPAN + 2 * border)
    }

    /// `word` gives the bits that start at a column and a row, counted from the border's corner. `None` if none is set.
    #[inline(always)]
    pub fn from_words(
        margin_cells: usize,
        mut word: impl FnMut(usize, usize) -> u64,
    ) -> Option<Arc<Self>> {
        let (border, side) = Self::border_and_side(margin_cells);
        // Two spare words let any run be read as a pair.
        let words_a_row = side.div_ceil(WORD) + 2;
        let mut words = vec![0; words_a_row * side];
        for (row, line) in words.chunks_exact_mut(words_a_row).enumerate() {
            for (start, bits) in (0..side).step_by(WORD).zip(line) {
                *bits = word(start, row);
            }
        }
        words.iter().any(|&word| word != 0).then(|| {
            Arc::new(Self {
                words,
                words_a_row,
                border,
            })
        })
    }

    /// The cells of a row from which a stencil covers any square.
    #[inline]
    fn met(&self, stencil: &[Run], row: usize) -> u64 {
        let mut met = 0;
        for run in stencil {
            let line = &self.words
                [(row + self.border).wrapping_add_signed(run.row as isize) * self.words_a_row..];
            let mut start = self.border.wrapping_add_signed(run.first as isize);
            let end = self.border.wrapping_add_signed(run.last as isize) + 1;
            while start < end {
                // What is left of the pair after the shift must hold a row of cells and the run's width.
                let width = (end - start).min(WORD - start % WORD);
                let pair =
                    u128::from(line[start / WORD]) | u128::from(line[start / WORD + 1]) << WORD;
                met |= smeared(pair >> (start % WORD), width);
                start += width;
            }
        }
        met
    }
}

/// Bit `i` of the result returns whether any of the `width` bits from `i` up is set. Each step doubles the reach.
#[inline]
fn smeared(mut bits: u128, width: usize) -> u64 {
    let mut reach = 1;
    while reach < width {
        let step = reach.min(width - reach);
        bits |= bits >> step;
        reach += step;
    }
    bits as u64
}
