//! Which moves are edges from each cell of a tile.
//!
//! They are chosen shortest first, so that it is known where a long move's halves already join its ends. Those halves
//! start up to a whole reach outside the tile, where not every move is checked. That may keep a spare edge, and never
//! loses one.
//!
//! Where a move is allowed just when its reverse is, only the one that heads down the rows is checked.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::facings::Facings;
use super::kernel::Kernel;
use super::neighbourhood::{
    Flags, NO_FLAGS, OWN, OWN_COLUMNS, SPAN, WITHIN_REACH, and_shifted, beside_shifted,
};
use super::sectors::Sector;
use crate::grid::bits::bits_in;
use crate::grid::moves::{LONGEST_REACH, Move, Moves, SECTOR_COUNT};

/// The rows from which every move ends in the neighbourhood.
const INNER_ROWS: Range<usize> = LONGEST_REACH as usize..SPAN - LONGEST_REACH as usize;
/// The rows from which a move that heads down can start or end in the tile.
const OWN_AND_ABOVE: Range<usize> = WITHIN_REACH.start..OWN.end;

pub(super) struct Choices {
    /// For each move, the cells from which it is an edge. Some may lie outside the tile.
    pub kept: Vec<Flags>,
    /// For each move, the cells from which it is an edge or shorter edges lead to the same cell.
    joined: Vec<Flags>,
    sectors: Box<[Sector; SECTOR_COUNT]>,
}

impl Choices {
    pub fn new() -> Self {
        Self {
            kept: Vec::new(),
            joined: Vec::new(),
            sectors: Box::new([Sector::UNKNOWN; SECTOR_COUNT]),
        }
    }

    /// Starts on a tile. Each of its moves is then to be [chosen](Self::choose), in order.
    #[inline(always)]
    pub fn begin<S: Simd>(&mut self, kernel: &Kernel<S>, moves: Moves, list: &[Move]) {
        for flags in [&mut self.kept, &mut self.joined] {
            flags.clear();
            flags.resize(list.len(), NO_FLAGS);
        }
        if moves == Moves::Adaptive {
            kernel.survey(&mut self.sectors);
        }
    }

    #[inline(always)]
    pub fn choose<S: Simd>(
        &mut self,
        kernel: &Kernel<S>,
        moves: Moves,
        list: &[Move],
        index: usize,
        facings: Option<&Facings>,
    ) {
        let (grid_move, is_adaptive) = (&list[index], moves == Moves::Adaptive);
        let in_pairs = is_adaptive && kernel.is_reversible();
        let heads_down = grid_move.sector < SECTOR_COUNT / 2;
        if in_pairs && !heads_down {
            return;
        }
        let mut cells = NO_FLAGS;
        let rows = if !is_adaptive {
            cells[OWN].fill(OWN_COLUMNS);
            OWN
        } else if index < moves.always_kept() {
            cells[WITHIN_REACH].fill(bits_in(WITHIN_REACH));
            WITHIN_REACH
        } else {
            self.find_unjoined(list, index, in_pairs, facings, &mut cells)
        };
        if let Some(facings) = facings {
            facings.keep_faced(grid_move, &mut cells);
        }
        if cells.iter().fold(0, |any, row| any | row) == 0 {
            return;
        }
        let sector = if is_adaptive {
            &self.sectors[grid_move.sector]
        } else {
            &Sector::UNKNOWN
        };
        kernel.keep_allowed(grid_move, sector, rows.clone(), &mut cells);
        self.record(index, &cells);
        if in_pairs {
            self.record(grid_move.reverse, &ends_of(grid_move, rows, &cells));
        }
    }

    /// Marks in `cells` where a long move must be checked, for its own sake or `in_pairs` for its reverse's too.
    /// Gives the rows that those are in.
    #[inline(always)]
    fn find_unjoined(
        &mut self,
        list: &[Move],
        index: usize,
        in_pairs: bool,
        facings: Option<&Facings>,
        cells: &mut Flags,
    ) -> Range<usize> {
        let grid_move = &list[index];
        *cells = self.join_by_halves(list, index, facings);
        if !in_pairs {
            return OWN;
        }
        let from_ends = self.join_by_halves(list, grid_move.reverse, facings);
        for (cells, ends) in beside_shifted(cells, OWN_AND_ABOVE, &from_ends, grid_move.offset) {
            *cells |= ends;
        }
        OWN_AND_ABOVE
    }

    /// Records where a long move's halves join its ends, in either order. Gives the tile's cells where they do not.
    #[inline(always)]
    fn join_by_halves(&mut self, list: &[Move], index: usize, facings: Option<&Facings>) -> Flags {
        let (shorter, rest) = self.joined.split_at_mut(index);
        let joined = &mut rest[0];
        if let Some([one, other]) = list[index].halves {
            // The second half is of use only where the vehicle may turn onto it.
            let turnable = facings
                .map(|it| [one, other].map(|half| it.free_in(list[index].sector, &shorter[half])));
            let [one_second, other_second] = turnable
                .as_ref()
                .map_or([&shorter[one], &shorter[other]], <[_; 2]>::each_ref);
            joined[INNER_ROWS].copy_from_slice(&shorter[one][INNER_ROWS]);
            and_shifted(joined, INNER_ROWS, other_second, list[one].offset);
            let other_first = beside_shifted(joined, INNER_ROWS, one_second, list[other].offset);
            for ((joined, second), first) in other_first.zip(&shorter[other][INNER_ROWS]) {
                *joined |= first & second;
            }
        }
        let mut unjoined = NO_FLAGS;
        for row in OWN {
            unjoined[row] = OWN_COLUMNS & !joined[row];
        }
        unjoined
    }

    /// Makes a move an edge from the cells where it is `allowed`, but for those where it is needless.
    #[inline(always)]
    fn record(&mut self, index: usize, allowed: &Flags) {
        let known = self.kept[index].iter_mut().zip(&mut self.joined[index]);
        for ((kept, joined), allowed) in known.zip(allowed) {
            *kept = allowed & !*joined;
            *joined |= allowed;
        }
    }
}

/// The cells at which a move ends, from `starts` in these rows.
#[inline(always)]
fn ends_of(grid_move: &Move, rows: Range<usize>, starts: &Flags) -> Flags {
    let down = grid_move.offset.y as usize;
    let mut ends = NO_FLAGS;
    let end_rows = rows.start + down..rows.end + down;
    for (end, start) in beside_shifted(&mut ends, end_rows, starts, -grid_move.offset) {
        *end = start;
    }
    ends
}
