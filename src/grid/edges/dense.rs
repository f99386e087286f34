//! A tile's edges as the flood reads them.
//!
//! The short moves are laid out in *fans*, so that a whole line of cells is relaxed at once. Each has its place there,
//! and a closed one costs infinity, so relaxing needs no branch. The rest are few, and are listed as [`Links`].

use std::sync::Arc;

use fearless_simd::prelude::*;
use nalgebra::Vector2;

use super::links::Links;
use crate::grid::lines::{Cut, EVERY, Line, Lines, Side, transpose};
use crate::grid::moves::Moves;
use crate::grid::tile::SIDE;

const CACHE_LINE_BYTES: usize = 64;

/// The moves in a fan of 4 or 8 moves...
pub(in crate::grid) const NARROW_FAN: usize = 3;
/// ...and in one that has the knight's moves too.
pub(in crate::grid) const WIDE_FAN: usize = 5;

/// From each cell of a line, the costs of the moves that head most nearly towards one side. In order, they go to the
/// next line one place earlier, level and one place later, and then to the line after it one place earlier and later.
pub(in crate::grid) type Fan<const WIDTH: usize> = [Line; WIDTH];

/// For each [`Side`], the fan of every line towards that side.
pub(in crate::grid) struct DenseTile {
    /// Has room to start the fans at a cache line. An aligned allocation would do, but glibc seldom reuses those.
    values: Vec<f32>,
    /// Where the fans start.
    first: usize,
    fan_width: usize,
    pub links: Links,
    /// The edges that end at a node of the other facing.
    pub links_to_twins: Option<Box<Links>>,
    /// The edges that leave the second facings of the same cells, if this is of the first.
    pub twin: Option<Arc<Self>>,
}

impl DenseTile {
    /// A tile with no open edge.
    pub(super) fn closed(moves: Moves) -> Self {
        let fan_width = if moves.are_to_neighbours() {
            NARROW_FAN
        } else {
            WIDE_FAN
        };
        let line_count = Side::ALL.len() * SIDE * fan_width;
        let spare = CACHE_LINE_BYTES / size_of::<f32>();
        let values = vec![f32::INFINITY; line_count * SIDE + spare];
        let bytes_to_cache_line = values.as_ptr().addr().wrapping_neg() % CACHE_LINE_BYTES;
        Self {
            values,
            first: bytes_to_cache_line / size_of::<f32>(),
            fan_width,
            links: Links::default(),
            links_to_twins: None,
            twin: None,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.values[..])
            + self.links.bytes()
            + self.links_to_twins.as_ref().map_or(0, |it| it.bytes())
    }

    pub fn has_wide_fans(&self) -> bool {
        self.fan_width == WIDE_FAN
    }

    /// The fans of the rows towards the top or the bottom, or of the columns towards the left or the right.
    /// `WIDTH` is the tile's own.
    #[inline(always)]
    pub fn fans<const WIDTH: usize>(&self, towards: Side) -> &[Fan<WIDTH>; SIDE] {
        let (lines, _) = self.values[self.first..].as_chunks();
        let (fans, _) = lines.as_chunks();
        let (sides, _) = fans.as_chunks();
        &sides[towards as usize]
    }

    /// The cost of a short move from a cell, by its index within the tile.
    pub fn cost(&self, index: usize, offset: Vector2<i32>) -> f32 {
        let column = index % SIDE;
        let row = index / SIDE;
        let in_rows = self.start_of(Cut::Rows, offset, row);
        let in_columns = || self.start_of(Cut::Columns, offset, column);
        let at = in_rows.map(|start| start + column);
        let at = at.or_else(|| Some(in_columns()? + row));
        at.map_or(f32::INFINITY, |at| self.values[at])
    }

    /// Stores the costs of one short move from every cell, which are given by `rows`. A diagonal is in two fans.
    /// `columns` is working memory.
    #[inline(always)]
    pub(super) fn set<S: Simd>(
        &mut self,
        simd: S,
        offset: Vector2<i32>,
        rows: &Lines,
        columns: &mut Lines,
    ) {
        self.store(Cut::Rows, offset, rows);
        if offset.x.abs() >= offset.y.abs() {
            transpose(simd, rows, columns, EVERY, EVERY);
            self.store(Cut::Columns, offset, columns);
        }
    }

    #[inline(always)]
    fn store(&mut self, cut: Cut, offset: Vector2<i32>, lines: &Lines) {
        let Some(first) = self.start_of(cut, offset, 0) else {
            return;
        };
        let fans = self.values[first..].chunks_mut(self.fan_width * SIDE);
        for (fan, line) in fans.zip(lines) {
            fan[..SIDE].copy_from_slice(line);
        }
    }

    /// Where the costs of a move from one line of a cut start, if that cut's fans have the move.
    #[inline(always)]
    fn start_of(&self, cut: Cut, offset: Vector2<i32>, line: usize) -> Option<usize> {
        let (ahead, along) = match cut {
            Cut::Rows => (offset.y, offset.x),
            Cut::Columns => (offset.x, offset.y),
        };
        let place_in_fan = match (ahead.abs(), along) {
            (1, -1) => 0,
            (1, 0) => 1,
            (1, 1) => 2,
            (2, -1) => 3,
            (2, 1) => 4,
            _ => return None,
        };
        let towards = if ahead > 0 {
            cut.first_side().opposite()
        } else {
            cut.first_side()
        };
        let fan = towards as usize * SIDE + line;
        Some(self.first + (fan * self.fan_width + place_in_fan) * SIDE)
    }
}
