//! A set of squares of a grid, whose memory follows the part that is used.

use rustc_hash::FxHashMap;

pub(super) type Square = [i64; 2];

/// The squares along the side of a block, whose bits then fill a `u64`.
const SIDE: i64 = 8;

/// A bit a square, in blocks.
#[derive(Clone, Default)]
pub(super) struct Squares(FxHashMap<Square, u64>);

impl Squares {
    /// Returns whether it is new.
    pub fn insert(&mut self, square: Square) -> bool {
        let (block, bit) = split(square);
        let bits = self.0.entry(block).or_default();
        let is_new = *bits & bit == 0;
        *bits |= bit;
        is_new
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

/// A square's block, and its bit in that.
fn split([x, y]: Square) -> (Square, u64) {
    let block = [x.div_euclid(SIDE), y.div_euclid(SIDE)];
    let index = y.rem_euclid(SIDE) * SIDE + x.rem_euclid(SIDE);
    (block, 1 << index)
}
