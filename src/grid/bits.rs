//! Small sets of cells, kept as the bits of a word.

use std::ops::Range;

use super::tile::LANES;

/// A bit for each lane of a vector.
pub(super) const ALL_LANES: u64 = (1 << LANES) - 1;

/// A word in which just these bits are set.
#[inline(always)]
pub(super) const fn bits_in(range: Range<usize>) -> u64 {
    (1 << range.end) - (1 << range.start)
}

/// The positions of a word's set bits, lowest first. It takes a turn for each set bit and none for a clear one.
pub(super) struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros() as usize;
        // Subtracting 1 clears the lowest set bit, and sets only bits that were clear.
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

/// A vector's worth of cells that lie side by side in a row.
pub(super) struct Group {
    /// The column of the first.
    pub first: usize,
    /// A bit for each that is wanted.
    pub lanes: u64,
}

/// Covers a row's set bits with as few vectors as can be: each starts at the lowest bit that is left.
pub(super) struct Groups(pub u64);

impl Iterator for Groups {
    type Item = Group;

    #[inline(always)]
    fn next(&mut self) -> Option<Group> {
        if self.0 == 0 {
            return None;
        }
        let first = self.0.trailing_zeros() as usize;
        let lanes = (self.0 >> first) & ALL_LANES;
        self.0 &= !(ALL_LANES << first);
        Some(Group { first, lanes })
    }
}
