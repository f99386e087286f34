//! The costs of one tile of a flood, and their relaxation until none falls.
//!
//! They are swept down and up the rows, and right and left along the columns, by turns. Only the lines in which a cost
//! has fallen are swept again. When the sweeps have settled, the long edges are followed, and so on.

use fearless_simd::prelude::*;

use super::sweep::{BACKWARDS, FORWARDS, sweep};
use crate::grid::edges::{DenseTile, Links, NARROW_FAN, WIDE_FAN};
use crate::grid::lines::{Cut, EVERY, LAST, Lines, Marks, transpose};
use crate::grid::tile::{AREA, SIDE};

/// The costs of a tile's cells. It is aligned to a vector.
#[repr(align(32))]
pub(super) struct Block {
    pub rows: Lines,
}

/// The lines of one cut whose costs have yet to be passed on, a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
struct Due {
    forwards: u32,
    backwards: u32,
}

impl Due {
    #[inline(always)]
    fn both_ways(lines: u32) -> Self {
        Self {
            forwards: lines,
            backwards: lines,
        }
    }
}

impl Block {
    pub const UNREACHED: Self = Self {
        rows: [[f32::INFINITY; SIDE]; SIDE],
    };

    /// Passes on the costs of the cells that have been `lowered`, as far as they go within the tile.
    /// Gives those cells together with all that fell. `columns` is working memory.
    #[inline(always)]
    pub fn relax<S: Simd>(
        &mut self,
        simd: S,
        edges: &DenseTile,
        lowered: Marks,
        columns: &mut Self,
    ) -> Marks {
        let columns = &mut columns.rows;
        transpose(simd, &self.rows, columns, EVERY, EVERY);
        let mut changed = Marks::default();
        let mut unswept = lowered;
        let mut is_downwards = lowered.rows & 1 == 1;
        loop {
            let mut unlinked = unswept;
            unlinked.add(if edges.has_wide_fans() {
                self.settle::<S, WIDE_FAN>(simd, edges, columns, unswept)
            } else {
                self.settle::<S, NARROW_FAN>(simd, edges, columns, unswept)
            });
            changed.add(unlinked);
            unswept = self.follow(&edges.links, unlinked.rows, is_downwards);
            if unswept.is_empty() {
                return changed;
            }
            transpose(simd, &self.rows, columns, unswept.rows, unswept.columns);
            is_downwards = !is_downwards;
        }
    }

    /// Sweeps each cut by turns until nothing is due, and marks what fell. It keeps `columns` the same as the rows.
    #[inline(always)]
    fn settle<S: Simd, const WIDTH: usize>(
        &mut self,
        simd: S,
        edges: &DenseTile,
        columns: &mut Lines,
        unswept: Marks,
    ) -> Marks {
        // Costs that have come in by one side lie in few of the lines along it, and head across those.
        let mut cut = if unswept.columns.count_ones() < unswept.rows.count_ones() {
            Cut::Columns
        } else {
            Cut::Rows
        };
        let mut backlog = [unswept.rows, unswept.columns].map(Due::both_ways);
        let mut fallen = [0; 2];
        while backlog != [Due::default(); 2] {
            let (lines, across) = match cut {
                Cut::Rows => (&mut self.rows, &mut *columns),
                Cut::Columns => (&mut *columns, &mut self.rows),
            };
            let due = backlog[cut as usize];
            let onwards = edges.fans(cut.first_side().opposite());
            let homewards = edges.fans(cut.first_side());
            let out = sweep::<S, FORWARDS, WIDTH>(simd, lines, onwards, due.forwards);
            let back =
                sweep::<S, BACKWARDS, WIDTH>(simd, lines, homewards, due.backwards | out.lines);
            let places = out.places | back.places;
            transpose(simd, lines, across, out.lines | back.lines, places);
            // What fell on the way back has not been passed forwards.
            backlog[cut as usize] = Due {
                forwards: back.lines,
                backwards: 0,
            };
            fallen[cut as usize] |= out.lines | back.lines;
            // A place in this cut is a line in the other.
            cut = cut.other();
            backlog[cut as usize].forwards |= places;
            backlog[cut as usize].backwards |= places;
            fallen[cut as usize] |= places;
        }
        Marks {
            rows: fallen[Cut::Rows as usize],
            columns: fallen[Cut::Columns as usize],
        }
    }

    /// Follows the long edges from some rows, and from those further on that this lowers. Marks what fell.
    #[inline(always)]
    fn follow(&mut self, links: &Links, rows: u32, is_downwards: bool) -> Marks {
        let mut fallen = Marks::default();
        if !links.has_any_within() {
            return fallen;
        }
        let costs = self.rows.as_flattened_mut();
        for turn in 0..SIDE {
            let row = if is_downwards { turn } else { LAST - turn };
            if (rows | fallen.rows) >> row & 1 == 0 {
                continue;
            }
            for link in links.within_from(row) {
                // The remainders change nothing, but spare the checks of bounds.
                let offered = costs[usize::from(link.from) % AREA] + link.cost;
                let known = &mut costs[usize::from(link.to) % AREA];
                if offered < *known {
                    *known = offered;
                    fallen.add_cell(link.to.into());
                }
            }
        }
        fallen
    }
}
