//! The costs of one tile of a flood, and their relaxation until none falls.
//!
//! Costs enter from the rims, the cells just outside the tile. They are then swept down and up the rows, and right and
//! left along the columns, by turns. Only the lines in which a cost has fallen are swept again.

use fearless_simd::{f32x8, prelude::*};

use super::sweep::{BACKWARDS, FORWARDS, VECTORS, sweep};
use crate::grid::edges::{DenseTile, Fan};
use crate::grid::lines::{BySide, Cut, EVERY, Line, Lines, Side, transpose};
use crate::grid::tile::{LANES, SIDE};

/// The costs of the cells just outside one side, from one before the tile to one after.
pub(super) type Rim = [f32; SIDE + 2];

/// The costs of a tile's cells and of those around it. It is aligned to a vector.
#[repr(align(32))]
pub(super) struct Block {
    pub rows: Lines,
    /// The costs of its outermost cells, as its neighbours were last told them.
    pub borders: BySide<Line>,
    /// What its neighbours last told it.
    pub rims: BySide<Rim>,
    /// Whether a cost within has been lowered from outside the flood, as a start's is.
    pub is_seeded: bool,
}

/// The lines of one cut whose costs have yet to be passed on, a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
struct Due {
    forwards: u32,
    backwards: u32,
}

impl Due {
    #[inline(always)]
    fn add(&mut self, lines: u32) {
        self.forwards |= lines;
        self.backwards |= lines;
    }
}

/// What is due in each [`Cut`].
#[derive(Default, PartialEq)]
struct Backlog([Due; 2]);

impl Backlog {
    #[inline(always)]
    fn of(&mut self, cut: Cut) -> &mut Due {
        &mut self.0[cut as usize]
    }
}

impl Block {
    pub const UNREACHED: Self = Self {
        rows: [[f32::INFINITY; SIDE]; SIDE],
        borders: BySide::all([f32::INFINITY; SIDE]),
        rims: BySide::all([f32::INFINITY; SIDE + 2]),
        is_seeded: false,
    };

    /// Lowers its costs as far as the rims allow, and gives the new borders unless nothing fell.
    /// The edges that leave a cell of `incoming` are the ways into it. `columns` is working memory.
    #[inline(always)]
    pub fn relax<S: Simd>(
        &mut self,
        simd: S,
        incoming: &DenseTile,
        columns: &mut Lines,
    ) -> Option<BySide<Line>> {
        let mut backlog = Backlog::default();
        if std::mem::take(&mut self.is_seeded) {
            backlog.of(Cut::Rows).add(EVERY);
            backlog.of(Cut::Columns).add(EVERY);
        }
        let mut fell = BySide::all(0);
        for side in Side::ALL {
            let mut border = self.borders[side];
            let ways_in = &incoming.fans(side)[side.outermost()];
            fell[side] = pull_from_rim(simd, &mut border, &self.rims[side], ways_in);
            if fell[side] != 0 {
                self.lower_outermost(side, &border);
                backlog.of(side.cut()).add(1 << side.outermost());
                backlog.of(side.cut().other()).add(fell[side]);
            }
        }
        if backlog == Backlog::default() {
            return None;
        }
        // The first sweeps go the way that most of the new costs are heading.
        let from_the_sides = (fell[Side::Left] | fell[Side::Right]).count_ones();
        let from_the_ends = (fell[Side::Top] | fell[Side::Bottom]).count_ones();
        let first_cut = if from_the_sides > from_the_ends {
            Cut::Columns
        } else {
            Cut::Rows
        };
        self.settle(simd, incoming, columns, backlog, first_cut);
        Some(BySide::borders(&self.rows, columns))
    }

    /// Lowers the cells on one side to `border`.
    #[inline(always)]
    fn lower_outermost(&mut self, side: Side, border: &Line) {
        for (along, &cost) in border.iter().enumerate() {
            let known = match side.cut() {
                Cut::Rows => &mut self.rows[side.outermost()][along],
                Cut::Columns => &mut self.rows[along][side.outermost()],
            };
            // One instruction, where `f32::min` would also look for NaN.
            *known = if cost < *known { cost } else { *known };
        }
    }

    /// Sweeps each cut by turns until nothing is due. It leaves the same costs in `columns` as in the rows.
    #[inline(always)]
    fn settle<S: Simd>(
        &mut self,
        simd: S,
        incoming: &DenseTile,
        columns: &mut Lines,
        mut backlog: Backlog,
        mut cut: Cut,
    ) {
        transpose(simd, &self.rows, columns, EVERY, EVERY);
        while backlog != Backlog::default() {
            let (lines, across) = match cut {
                Cut::Rows => (&mut self.rows, &mut *columns),
                Cut::Columns => (&mut *columns, &mut self.rows),
            };
            let due = *backlog.of(cut);
            let from_before = incoming.fans(cut.first_side());
            let from_after = incoming.fans(cut.first_side().opposite());
            let out = sweep::<S, FORWARDS>(simd, lines, from_before, due.forwards);
            let back = sweep::<S, BACKWARDS>(simd, lines, from_after, due.backwards | out.lines);
            let places = out.places | back.places;
            transpose(simd, lines, across, out.lines | back.lines, places);
            // What fell on the way back has not been passed forwards. A place in this cut is a line in the other.
            *backlog.of(cut) = Due {
                forwards: back.lines,
                backwards: 0,
            };
            cut = cut.other();
            backlog.of(cut).add(places);
        }
    }
}

/// Lowers a border to what it costs by way of the rim, and gives a bit for each cell that fell.
#[inline(always)]
fn pull_from_rim<S: Simd>(simd: S, border: &mut Line, rim: &Rim, ways_in: &Fan) -> u32 {
    let mut fell = 0;
    for vector in 0..VECTORS {
        let x = vector * LANES;
        let known = f32x8::from_slice(simd, &border[x..x + LANES]);
        let mut least = known;
        for (aside, costs) in ways_in.iter().enumerate() {
            let outside = f32x8::from_slice(simd, &rim[x + aside..][..LANES]);
            least = least.min(outside + f32x8::from_slice(simd, &costs[x..x + LANES]));
        }
        least.store_slice(&mut border[x..x + LANES]);
        fell |= (least.simd_lt(known).to_bitmask() as u32) << x;
    }
    fell
}
