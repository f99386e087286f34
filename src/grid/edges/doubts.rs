//! Finds the moves that pass near something which the kernel knows nothing of: a ceiling, a margin or a zone.
//!
//! Such cells are counted in a summed-area table (Crow, 1984), in which four look-ups give the count in any rectangle.
//! A move is doubtful if there is one in its bounding box, widened by the margin.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use super::neighbourhood::{Neighbourhood, SPAN};
use crate::legs::{Band, Legs};

/// The margin is measured in cells at the tile's middle. This covers the change of scale from there.
const SCALE_ALLOWANCE: f64 = 1.05;
/// One for rounding the margin down to whole cells, and one for the width of a square or a patch.
const SPARE_CELLS: usize = 2;

/// The doubtful cells in and around one neighbourhood.
pub(super) struct Doubts {
    /// At `y * side + x`, the count of them above row `y` and left of column `x`.
    sums: Vec<u32>,
    side: usize,
    /// How many cells the table reaches past the neighbourhood all round, and how near a move a cell must be to matter.
    room: usize,
}

/// What makes a cell doubtful.
struct Causes<'a> {
    legs: &'a Legs,
    /// The band, if it has a ceiling.
    capped: Option<Band>,
    shuns_blocked: bool,
    shuns_steep: bool,
    /// Whether a zone may be anywhere in the neighbourhood.
    is_near_zone: bool,
}

impl<'a> Causes<'a> {
    /// With no zones yet. There are none at all if these legs never doubt a move.
    fn new(legs: &'a Legs) -> Option<Self> {
        let causes = Self {
            legs,
            capped: legs.band().filter(|band| band.ceiling_m.is_finite()),
            shuns_blocked: legs.margin_m > 0.0 && legs.obstacles.may_block,
            shuns_steep: legs.shuns_steep_ground(),
            is_near_zone: false,
        };
        let doubts_ground = causes.capped.is_some() || causes.shuns_blocked || causes.shuns_steep;
        (doubts_ground || !legs.obstacles.zones.is_empty()).then_some(causes)
    }

    fn add_zones_between(&mut self, corner: Point2<f64>, far_corner: Point2<f64>) {
        self.is_near_zone = self.legs.obstacles.zones.may_close([corner, far_corner]);
    }

    fn apply_at(&self, at: Point2<f64>) -> bool {
        let around = [at - Vector2::repeat(0.5), at + Vector2::repeat(0.5)];
        let is_on_terrain = self.legs.terrain.frame().holds(at);
        (is_on_terrain && self.apply_to_ground(at.x as i64, at.y as i64))
            || (self.is_near_zone && self.legs.obstacles.zones.may_close(around))
    }

    fn apply_to_ground(&self, column: i64, row: i64) -> bool {
        let legs = self.legs;
        let is_too_high = |band: Band| {
            f64::from(legs.terrain.heights().get(column, row)) + band.lowest_m > band.ceiling_m
        };
        self.capped.is_some_and(is_too_high)
            || (self.shuns_blocked && legs.obstacles.blocks(column, row))
            || (self.shuns_steep && legs.is_steep(column, row))
    }
}

impl Doubts {
    /// The doubts of a neighbourhood, unless it has none.
    pub fn find(legs: &Legs, around: &Neighbourhood) -> Option<Self> {
        let mut causes = Causes::new(legs)?;
        let middle = around.place(SPAN / 2, SPAN / 2);
        let metric = legs.terrain.frame().metric(middle);
        let margin_cells = metric.span(legs.margin_m * SCALE_ALLOWANCE).max();
        let room = margin_cells as usize + SPARE_CELLS;
        let side = SPAN + 2 * room + 1;
        let corner = around.place(0, 0) - Vector2::repeat(room as f64);
        causes.add_zones_between(corner, corner + Vector2::repeat(side as f64));

        let mut sums = vec![0; side * side];
        for y in 1..side {
            let mut in_row = 0;
            for x in 1..side {
                let at = corner + Vector2::new(x as f64 - 1.0, y as f64 - 1.0);
                in_row += u32::from(causes.apply_at(at));
                sums[y * side + x] = sums[(y - 1) * side + x] + in_row;
            }
        }
        let total = sums[side * side - 1];
        (total > 0).then_some(Self { sums, side, room })
    }

    /// Whether the move by `offset` from a cell of the neighbourhood is doubtful.
    pub fn cover(&self, column: usize, row: usize, offset: Vector2<i32>) -> bool {
        let columns = self.widened(column, offset.x);
        let rows = self.widened(row, offset.y);
        let sum = |x: usize, y: usize| self.sums[y * self.side + x];
        let added = sum(columns.end, rows.end) + sum(columns.start, rows.start);
        let taken = sum(columns.start, rows.end) + sum(columns.end, rows.start);
        added > taken
    }

    /// The table's columns or rows that are within `room` of a move. The table itself starts `room` earlier.
    fn widened(&self, start: usize, offset: i32) -> Range<usize> {
        let end = start.wrapping_add_signed(offset as isize);
        start.min(end)..start.max(end) + 2 * self.room + 1
    }
}
