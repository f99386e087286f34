//! The ground around one tile of edges, laid out for checking a row of cells at once.

use nalgebra::{Point2, Vector2};

use super::edges::SIDE;
use super::moves::LONGEST_REACH;
use crate::terrain::Raster;
use crate::vehicle::Rules;

/// The cells kept before a tile's first column and row: short moves are checked a whole reach around the tile.
pub(super) const APRON: usize = LONGEST_REACH as usize + 4;
pub(super) const SPAN: usize = SIDE + 2 * APRON;
/// A row of cells is also a `u64` of flags.
pub(super) const STRIDE: usize = 64;
const CELLS: usize = (SPAN + 1) * STRIDE;

pub(super) type Plane = [f32; CELLS];
pub(super) type Flags = [u64; SPAN];

/// Planes and flags are indexed by a cell, or by the patch whose top left corner it is.
pub(super) struct Surroundings {
    /// The raster's cell at index 0.
    pub origin: Vector2<i64>,
    heights: Plane,
    pub east: Plane,
    pub south: Plane,
    pub twist: Plane,
    pub factor: Plane,
    /// Cells at which a move may start or end.
    pub standing: Flags,
    pub void_patches: Option<Flags>,
    pub blocked_cells: Option<Flags>,
}

impl Surroundings {
    pub fn new() -> Box<Self> {
        let plane = [0.0; CELLS];
        Box::new(Self {
            origin: Vector2::zeros(),
            heights: plane,
            east: plane,
            south: plane,
            twist: plane,
            factor: plane,
            standing: [0; SPAN],
            void_patches: None,
            blocked_cells: None,
        })
    }

    /// Reads the tile and `reach` cells around it.
    #[inline(always)]
    pub fn read(&mut self, rules: &Rules, tile: Vector2<u32>, reach: usize) {
        self.origin = tile.map(|index| i64::from(index) * SIDE as i64 - APRON as i64);
        let (first, end) = (APRON - reach, APRON + SIDE + reach);
        let frame = rules.terrain.frame();
        let size = Vector2::new(frame.width() as i64, frame.height() as i64);
        let [columns, rows] = [0, 1].map(|axis| {
            (-self.origin[axis]).max(first as i64) as usize
                ..(size[axis] - self.origin[axis]).min(end as i64) as usize
        });
        let origin = self.origin;
        let copy = |raster: &Raster, plane: &mut Plane| {
            for row in first..end {
                raster.copy_row(
                    origin.x + first as i64,
                    origin.y + row as i64,
                    &mut plane[row * STRIDE..][first..end],
                );
            }
        };
        let inside = |row: usize| {
            if rows.contains(&row) {
                (1 << columns.end) - (1 << columns.start)
            } else {
                0
            }
        };

        let mut blocked = [0; SPAN];
        for mask in &rules.obstacles.masks {
            copy(mask.values(), &mut self.heights);
            rows.clone().for_each(|row| {
                blocked[row] |= flags(&self.heights, row, |value| value != 0.0) & inside(row)
            });
        }
        if let Some(factors) = &rules.obstacles.factors {
            copy(factors.values(), &mut self.factor);
            if rules.obstacles.may_block {
                rows.clone().for_each(|row| {
                    blocked[row] |= flags(&self.factor, row, f32::is_nan) & inside(row)
                });
            }
        }
        copy(rules.terrain.heights(), &mut self.heights);
        let highest_m = (rules.ceiling_m - rules.lowest_m + 0.01) as f32;
        self.standing = std::array::from_fn(|row| match inside(row) {
            0 => 0,
            inside => inside & flags(&self.heights, row, |height_m| height_m <= highest_m),
        });
        self.extend_past_edges(
            [columns.start, rows.start],
            [columns.end, rows.end],
            [first, end],
        );

        let (mut void, needed) = ([0; SPAN], (1 << (end - 1)) - (1 << first));
        for (row, void) in void.iter_mut().enumerate().take(end - 1).skip(first) {
            let (upper, lower) = (
                &self.heights[row * STRIDE..][..SPAN + 1],
                &self.heights[(row + 1) * STRIDE..][..SPAN + 1],
            );
            let [east, south, twist] = [&mut self.east, &mut self.south, &mut self.twist]
                .map(|p| &mut p[row * STRIDE..][..SPAN]);
            for x in 0..SPAN {
                east[x] = upper[x + 1] - upper[x];
                south[x] = lower[x] - upper[x];
                twist[x] = (lower[x + 1] - lower[x]) - (upper[x + 1] - upper[x]);
            }
            *void = flags(&self.twist, row, f32::is_nan) & needed;
        }
        [self.void_patches, self.blocked_cells] =
            [void, blocked].map(|all| Some(all).filter(|all| *all != [0; SPAN]));
    }

    /// A move along the raster's edge has ground on one side only. Carrying the slope on for one cell makes
    /// the other side agree with it.
    fn extend_past_edges(&mut self, start: [usize; 2], stop: [usize; 2], [first, end]: [usize; 2]) {
        for (axis, (next, beside)) in [(1, STRIDE), (STRIDE, 1)].into_iter().enumerate() {
            for line in (first..end).map(|line| line * beside) {
                let at = |index: usize| line + index * next;
                if start[axis] > first {
                    let edge = start[axis];
                    self.heights[at(edge - 1)] =
                        2.0 * self.heights[at(edge)] - self.heights[at(edge + 1)];
                }
                if stop[axis] < end {
                    let edge = stop[axis] - 1;
                    self.heights[at(edge + 1)] =
                        2.0 * self.heights[at(edge)] - self.heights[at(edge - 1)];
                }
            }
        }
    }

    pub fn place(&self, column: usize, row: usize) -> Point2<f64> {
        Point2::new(
            (self.origin.x + column as i64) as f64,
            (self.origin.y + row as i64) as f64,
        )
    }
}

#[inline(always)]
fn flags(plane: &Plane, row: usize, test: impl Fn(f32) -> bool) -> u64 {
    let half =
        |values: &[f32]| (0..32).fold(0_u32, |flags, x| flags | u32::from(test(values[x])) << x);
    u64::from(half(&plane[row * STRIDE..][..32]))
        | u64::from(half(&plane[row * STRIDE + 32..][..32])) << 32
}

/// Finds the moves that pass near something which the row check knows nothing of: a ceiling, a margin or a zone.
pub(super) struct Doubts {
    /// A summed-area table of such cells, over the surroundings and `room` more cells all round.
    sums: Vec<u32>,
    side: usize,
    room: usize,
}

impl Doubts {
    pub fn find(rules: &Rules, around: &Surroundings) -> Option<Self> {
        let (has_ceiling, shuns_steep) = (rules.ceiling_m.is_finite(), rules.shuns_steep_ground());
        let shuns_blocked = rules.margin_m > 0.0 && rules.obstacles.may_block;
        if !(has_ceiling || shuns_steep || shuns_blocked) && rules.obstacles.zones.is_empty() {
            return None;
        }
        let frame = rules.terrain.frame();
        let room = frame
            .metric(around.place(SPAN / 2, SPAN / 2))
            .span(rules.margin_m * 1.05)
            .max() as usize
            + 2;
        let (side, corner) = (
            SPAN + 2 * room + 1,
            around.place(0, 0) - Vector2::repeat(room as f64),
        );
        let far = corner + Vector2::repeat(side as f64);
        let zones = rules.obstacles.zones.iter().map(|zone| {
            [
                zone.bounds[0].map(f64::floor),
                zone.bounds[1].map(f64::ceil),
            ]
        });
        let zones: Vec<_> = zones
            .filter(|[low, high]| *low <= far && *high >= corner)
            .collect();
        let mut sums = vec![0; side * side];
        for y in 1..side {
            let mut in_row = 0;
            for x in 1..side {
                let at = corner + Vector2::new(x as f64 - 1.0, y as f64 - 1.0);
                let (column, row) = (at.x as i64, at.y as i64);
                let doubtful = frame.holds(at)
                    && (has_ceiling
                        && f64::from(rules.terrain.heights().get(column, row)) + rules.lowest_m
                            > rules.ceiling_m
                        || shuns_blocked && rules.obstacles.blocks(column, row)
                        || shuns_steep && rules.is_steep(column, row))
                    || zones.iter().any(|[low, high]| *low <= at && at <= *high);
                in_row += u32::from(doubtful);
                sums[y * side + x] = sums[(y - 1) * side + x] + in_row;
            }
        }
        (sums[side * side - 1] > 0).then_some(Self { sums, side, room })
    }

    pub fn cover(&self, column: usize, row: usize, step: Vector2<i32>) -> bool {
        let range = |at: usize, step: i32| {
            let end = at.wrapping_add_signed(step as isize);
            (at.min(end), at.max(end) + 2 * self.room + 1)
        };
        let ((left, right), (top, bottom)) = (range(column, step.x), range(row, step.y));
        let sum = |x: usize, y: usize| self.sums[y * self.side + x];
        sum(right, bottom) + sum(left, top) > sum(left, bottom) + sum(right, top)
    }
}
