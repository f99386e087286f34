//! A tile's edges to the eight neighbours, laid out so that a whole line of cells is relaxed at once.
//!
//! Every edge has its place, and a closed one costs infinity, so relaxing needs no branch. A diagonal is stored twice:
//! by rows and by columns.

use fearless_simd::prelude::*;
use nalgebra::Vector2;

use crate::grid::lines::{EVERY, Line, Lines, Side, transpose};
use crate::grid::tile::SIDE;

const CACHE_LINE_BYTES: usize = 64;

/// From each cell of a line, the costs to the cells before, level with and after it in a line beside, in that order.
pub(in crate::grid) type Fan = [Line; 3];

/// For each [`Side`], the fan of every line towards that side.
pub(in crate::grid) struct DenseTile {
    /// Has room to start the fans at a cache line. An aligned allocation would do, but glibc seldom reuses those.
    values: Vec<f32>,
    /// Where the fans start.
    first: usize,
}

impl DenseTile {
    pub const BYTES: usize = Side::ALL.len() * size_of::<[Fan; SIDE]>();

    /// A tile with no open edge.
    pub(super) fn closed() -> Self {
        let values = vec![f32::INFINITY; (Self::BYTES + CACHE_LINE_BYTES) / size_of::<f32>()];
        let bytes_to_cache_line = values.as_ptr().addr().wrapping_neg() % CACHE_LINE_BYTES;
        Self {
            values,
            first: bytes_to_cache_line / size_of::<f32>(),
        }
    }

    /// The fans of the rows towards the top or the bottom, or of the columns towards the left or the right.
    #[inline(always)]
    pub fn fans(&self, towards: Side) -> &[Fan; SIDE] {
        let (lines, _) = self.values[self.first..].as_chunks();
        let (fans, _) = lines.as_chunks();
        let (sides, _) = fans.as_chunks();
        &sides[towards as usize]
    }

    /// The cost of a move from a cell, by its index within the tile.
    pub fn cost(&self, index: usize, offset: Vector2<i32>) -> f32 {
        let column = index % SIDE;
        let row = index / SIDE;
        if offset.y == 0 {
            self.fans(left_or_right(offset))[column][place_in_fan(0)][row]
        } else {
            self.fans(top_or_bottom(offset))[row][place_in_fan(offset.x)][column]
        }
    }

    /// Stores the costs of one move from every cell, which are given by `rows`. `columns` is working memory.
    #[inline(always)]
    pub(super) fn set<S: Simd>(
        &mut self,
        simd: S,
        offset: Vector2<i32>,
        rows: &Lines,
        columns: &mut Lines,
    ) {
        if offset.y != 0 {
            self.store(top_or_bottom(offset), offset.x, rows);
        }
        if offset.x != 0 {
            transpose(simd, rows, columns, EVERY, EVERY);
            self.store(left_or_right(offset), offset.y, columns);
        }
    }

    #[inline(always)]
    fn store(&mut self, towards: Side, along: i32, costs: &Lines) {
        let (lines, _) = self.values[self.first..].as_chunks_mut();
        let (fans, _) = lines.as_chunks_mut();
        let (sides, _): (&mut [[Fan; SIDE]], _) = fans.as_chunks_mut();
        for (fan, line) in sides[towards as usize].iter_mut().zip(costs) {
            fan[place_in_fan(along)] = *line;
        }
    }
}

/// `along` is how far a move goes along its line: -1, 0 or 1.
#[inline(always)]
fn place_in_fan(along: i32) -> usize {
    (along + 1) as usize
}

#[inline(always)]
fn top_or_bottom(offset: Vector2<i32>) -> Side {
    if offset.y > 0 {
        Side::Bottom
    } else {
        Side::Top
    }
}

#[inline(always)]
fn left_or_right(offset: Vector2<i32>) -> Side {
    if offset.x > 0 {
        Side::Right
    } else {
        Side::Left
    }
}
