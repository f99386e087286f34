//! A tile's edges to the eight neighbours, laid out so that a whole line of cells is relaxed at once.

use fearless_simd::{f32x4, prelude::*};
use nalgebra::Vector2;

use super::edges::SIDE;

/// A value for each cell of a row, or of a column.
pub(crate) type Line = [f32; SIDE];
pub(crate) type Lines = [Line; SIDE];
/// From each cell of a line, the costs to the cell before, level with and after it in a line beside.
pub(crate) type Fan = [Line; 3];

/// The fans of every row upwards and downwards, then of every column leftwards and rightwards. A closed edge is infinite.
pub(crate) struct DenseTile {
    /// Has room to start the fans at a cache line. An aligned allocation would do, but glibc seldom reuses those.
    values: Vec<f32>,
    first: usize,
}

impl DenseTile {
    pub const BYTES: usize = 4 * size_of::<[Fan; SIDE]>();

    pub(super) fn closed() -> Self {
        const CACHE_LINE_BYTES: usize = 64;
        let values = vec![f32::INFINITY; (Self::BYTES + CACHE_LINE_BYTES) / size_of::<f32>()];
        Self {
            first: values.as_ptr().addr().wrapping_neg() % CACHE_LINE_BYTES / size_of::<f32>(),
            values,
        }
    }

    #[inline(always)]
    pub fn fans(&self, side: usize) -> &[Fan; SIDE] {
        &self.values[self.first..]
            .as_chunks()
            .0
            .as_chunks()
            .0
            .as_chunks()
            .0[side]
    }

    /// Stores the costs of one step from every cell, which are given by rows.
    #[inline(always)]
    pub(super) fn set<S: Simd>(
        &mut self,
        simd: S,
        step: Vector2<i32>,
        rows: &Lines,
        columns: &mut Lines,
    ) {
        let mut store = |side: usize, aside: i32, lines: &Lines| {
            let sides: &mut [[Fan; SIDE]] = self.values[self.first..]
                .as_chunks_mut()
                .0
                .as_chunks_mut()
                .0
                .as_chunks_mut()
                .0;
            sides[side]
                .iter_mut()
                .zip(lines)
                .for_each(|(fan, line)| fan[(aside + 1) as usize] = *line);
        };
        if step.y != 0 {
            store(usize::from(step.y > 0), step.x, rows);
        }
        if step.x != 0 {
            transpose(simd, rows, columns, u32::MAX, u32::MAX);
            store(2 + usize::from(step.x > 0), step.y, columns);
        }
    }

    /// The cost of a step from a cell, by its index within the tile.
    pub fn cost(&self, index: usize, step: Vector2<i32>) -> f32 {
        match step.y {
            0 => self.fans(2 + usize::from(step.x > 0))[index % SIDE][1][index / SIDE],
            _ => self.fans(usize::from(step.y > 0))[index / SIDE][(step.x + 1) as usize]
                [index % SIDE],
        }
    }
}

/// Turns lines into lines across them, at least where both the line's bit and the place's are set.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, from: &Lines, to: &mut Lines, lines: u32, places: u32) {
    let fours = |bits: u32| (bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x1111_1111;
    let mut lines = fours(lines);
    while lines != 0 {
        let (y, mut places) = (lines.trailing_zeros() as usize & (SIDE - 4), fours(places));
        lines &= lines - 1;
        while places != 0 {
            let x = places.trailing_zeros() as usize & (SIDE - 4);
            places &= places - 1;
            let (a, b) = (
                f32x4::from_slice(simd, &from[y][x..x + 4]),
                f32x4::from_slice(simd, &from[y + 1][x..x + 4]),
            );
            let c = f32x4::from_slice(simd, &from[y + 2][x..x + 4]);
            let d = f32x4::from_slice(simd, &from[y + 3][x..x + 4]);
            let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
            let ((one, two), (three, four)) =
                (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
            one.store_slice(&mut to[x][y..y + 4]);
            two.store_slice(&mut to[x + 1][y..y + 4]);
            three.store_slice(&mut to[x + 2][y..y + 4]);
            four.store_slice(&mut to[x + 3][y..y + 4]);
        }
    }
}
