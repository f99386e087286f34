//! Finds the moves that pass near something which the kernel knows nothing of: a ceiling, a margin or a zone.
//!
//! Such cells are counted in a summed-area table (Crow, 1984), in which four look-ups give the count in any rectangle.
//! A move is doubtful if there is one in its bounding box, widened by the margin.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use super::neighbourhood::{Neighbourhood, SPAN};
use crate::grid::track::{Band, band};
use crate::vehicle::Rules;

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
    rules: &'a Rules,
    /// The band, if it has a ceiling.
    capped: Option<Band>,
    shuns_blocked: bool,
    shuns_steep: bool,
    /// The least and the greatest corner of each zone nearby, in whole cells.
    zones: Vec<[Point2<f64>; 2]>,
}

impl<'a> Causes<'a> {
    /// With no zones yet. There are none at all if these rules never doubt a move.
    fn new(rules: &'a Rules) -> Option<Self> {
        let causes = Self {
            rules,
            capped: band(rules).filter(|band| band.ceiling_m.is_finite()),
            shuns_blocked: rules.margin_m > 0.0 && rules.obstacles.may_block,
            shuns_steep: rules.shuns_steep_ground(),
            zones: Vec::new(),
        };
        let doubts_ground = causes.capped.is_some() || causes.shuns_blocked || causes.shuns_steep;
        (doubts_ground || !rules.obstacles.zones.is_empty()).then_some(causes)
    }

    fn add_zones_between(&mut self, corner: Point2<f64>, far_corner: Point2<f64>) {
        for zone in self.rules.obstacles.zones.iter() {
            let [low, high] = zone.bounds;
            let low = low.map(f64::floor);
            let high = high.map(f64::ceil);
            if low <= far_corner && high >= corner {
                self.zones.push([low, high]);
            }
        }
    }

    fn apply_at(&self, at: Point2<f64>) -> bool {
        let is_in_zone = |[low, high]: &[Point2<f64>; 2]| *low <= at && at <= *high;
        let is_on_terrain = self.rules.terrain.frame().holds(at);
        (is_on_terrain && self.apply_to_ground(at.x as i64, at.y as i64))
            || self.zones.iter().any(is_in_zone)
    }

    fn apply_to_ground(&self, column: i64, row: i64) -> bool {
        let rules = self.rules;
        let is_too_high = |band: Band| {
            f64::from(rules.terrain.heights().get(column, row)) + band.lowest_m > band.ceiling_m
        };
        self.capped.is_some_and(is_too_high)
            || (self.shuns_blocked && rules.obstacles.blocks(column, row))
            || (self.shuns_steep && rules.is_steep(column, row))
    }
}

impl Doubts {
    /// The doubts of a neighbourhood, unless it has none.
    pub fn find(rules: &Rules, around: &Neighbourhood) -> Option<Self> {
        let mut causes = Causes::new(rules)?;
        let middle = around.place(SPAN / 2, SPAN / 2);
        let metric = rules.terrain.frame().metric(middle);
        let margin_cells = metric.span(rules.margin_m * SCALE_ALLOWANCE).max();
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
