//! A tile seen as lines, which are its rows or its columns.
//!
//! A vector holds values that are side by side in memory. To work along columns, a tile is first transposed.

use fearless_simd::{f32x4, prelude::*};

use super::bits::SetBits;
use super::tile::SIDE;

/// The index of a tile's last line, and of a line's last cell.
pub(super) const LAST: usize = SIDE - 1;
/// A bit for each line of a tile, or for each place along a line.
pub(super) const EVERY: u32 = u32::MAX;

/// A value for each cell of a row, or of a column.
pub(super) type Line = [f32; SIDE];
/// A value for each cell of a tile, by rows or by columns.
pub(super) type Lines = [Line; SIDE];

/// Some cells of a tile, known only by the rows and the columns that have any: a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Marks {
    pub rows: u32,
    pub columns: u32,
}

impl Marks {
    /// Marks the cell that has this index in the tile.
    #[inline(always)]
    pub fn add_cell(&mut self, index: usize) {
        self.rows |= 1 << (index / SIDE % SIDE);
        self.columns |= 1 << (index % SIDE);
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.rows |= other.rows;
        self.columns |= other.columns;
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.rows == 0
    }
}

/// Which way a tile is cut into lines.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    Rows,
    Columns,
}

impl Cut {
    #[inline(always)]
    pub fn other(self) -> Self {
        match self {
            Self::Rows => Self::Columns,
            Self::Columns => Self::Rows,
        }
    }

    /// The side on which the first line lies.
    #[inline(always)]
    pub fn first_side(self) -> Side {
        match self {
            Self::Rows => Side::Top,
            Self::Columns => Side::Left,
        }
    }
}

/// A side of a tile, or of a cell.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Top,
    Bottom,
    Left,
    Right,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Top, Self::Bottom, Self::Left, Self::Right];

    #[inline(always)]
    pub fn opposite(self) -> Self {
        match self {
            Self::Top => Self::Bottom,
            Self::Bottom => Self::Top,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// A tile is transposed in squares of this side, which fill four short vectors.
const SQUARE: usize = 4;

/// Turns rows into columns or columns into rows, at least where both the line's bit and the place's are set.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, from: &Lines, to: &mut Lines, lines: u32, places: u32) {
    // It changes no index, but shows the compiler that a square is in bounds.
    const IN_BOUNDS: usize = SIDE - SQUARE;
    for line in square_starts(lines) {
        for place in square_starts(places) {
            transpose_square(simd, from, to, line & IN_BOUNDS, place & IN_BOUNDS);
        }
    }
}

/// The first index of each run of [`SQUARE`] bits in which any is set.
#[inline(always)]
fn square_starts(bits: u32) -> SetBits {
    const EVERY_FOURTH: u32 = 0x1111_1111;
    let any_of_four = bits | bits >> 1 | bits >> 2 | bits >> 3;
    SetBits(u64::from(any_of_four & EVERY_FOURTH))
}

/// Two rounds of interleaving transpose four vectors of four.
#[inline(always)]
fn transpose_square<S: Simd>(simd: S, from: &Lines, to: &mut Lines, y: usize, x: usize) {
    let a = f32x4::from_slice(simd, &from[y][x..x + SQUARE]);
    let b = f32x4::from_slice(simd, &from[y + 1][x..x + SQUARE]);
    let c = f32x4::from_slice(simd, &from[y + 2][x..x + SQUARE]);
    let d = f32x4::from_slice(simd, &from[y + 3][x..x + SQUARE]);
    let (ac_low, ac_high) = a.interleave(c);
    let (bd_low, bd_high) = b.interleave(d);
    let (first, second) = ac_low.interleave(bd_low);
    let (third, fourth) = ac_high.interleave(bd_high);
    first.store_slice(&mut to[x][y..y + SQUARE]);
    second.store_slice(&mut to[x + 1][y..y + SQUARE]);
    third.store_slice(&mut to[x + 2][y..y + SQUARE]);
    fourth.store_slice(&mut to[x + 3][y..y + SQUARE]);
}
