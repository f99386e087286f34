//! A set of squares of a grid, whose memory follows the part that is used.

use rustc_hash::FxHashMap;

pub(super) type Square = [i64; 2];

/// A bit a square, in blocks of 8 by 8.
#[derive(Clone, Default)]
pub(super) struct Squares(FxHashMap<Square, u64>);

impl Squares {
    /// Says whether it is new.
    pub fn insert(&mut self, square: Square) -> bool {
        let (block, bit) = split(square);
        let bits = self.0.entry(block).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    pub fn contains(&self, square: Square) -> bool {
        let (block, bit) = split(square);
        self.0.get(&block).is_some_and(|bits| bits & bit != 0)
    }
}

impl std::fmt::Debug for Squares {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} squares",
            self.0
                .values()
                .map(|bits| u64::from(bits.count_ones()))
                .sum::<u64>()
        )
    }
}

fn split([x, y]: Square) -> (Square, u64) {
    ([x >> 3, y >> 3], 1 << ((y & 7) * 8 + (x & 7)))
}
