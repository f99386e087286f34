//! The [facings](crate::grid::facing) of the nodes within reach of a tile, as flags.

use std::sync::Arc;

use super::graph::Edges;
use super::neighbourhood::{Flags, NO_FLAGS, Neighbourhood, SPAN, WITHIN_REACH, shifted};
use crate::grid::bits::{SetBits, bits_in};
use crate::grid::facing::{EVERY_WAY, Sectors, sectors_of};
use crate::grid::moves::{Move, SECTOR_COUNT};
use crate::grid::tile::{AREA, Tile, index_of, tile_of};
use crate::search::pause_in_a_slice;

/// The facings of each cell of a tile. The nine tiles round it all need them.
pub(super) type FacingTile = [[Sectors; 2]; AREA];

pub(super) struct Facings {
    /// For each sector, the nodes at which it is in either facing...
    open: [Flags; SECTOR_COUNT],
    /// ...and those at which it is in the second.
    second: [Flags; SECTOR_COUNT],
}

impl Facings {
    pub async fn read(graph: &Edges, around: &Neighbourhood) -> Box<Self> {
        let mut facings = Box::new(Self {
            open: [NO_FLAGS; SECTOR_COUNT],
            second: [NO_FLAGS; SECTOR_COUNT],
        });
        let mut held: Option<(Tile, Arc<FacingTile>)> = None;
        for row in WITHIN_REACH {
            let mut gentle = 0;
            for column in SetBits(around.standing[row] & bits_in(WITHIN_REACH)) {
                let cell = around.place(column, row).coords.map(|cells| cells as u32);
                let tile = match &held {
                    Some((which, tile)) if *which == tile_of(cell) => tile,
                    _ => {
                        &held
                            .insert((tile_of(cell), graph.facing_tile(tile_of(cell)).await))
                            .1
                    }
                };
                let [first, second] = tile[index_of(cell)];
                if [first, second] == EVERY_WAY {
                    gentle |= 1 << column;
                    continue;
                }
                for sector in 0..SECTOR_COUNT {
                    facings.open[sector][row] |=
                        u64::from((first | second) >> sector & 1) << column;
                    facings.second[sector][row] |= u64::from(second >> sector & 1) << column;
                }
            }
            facings.open.iter_mut().for_each(|open| open[row] |= gentle);
            pause_in_a_slice().await;
        }
        facings
    }

    /// Keeps those of `cells` from which a move has a facing at both ends.
    pub fn keep_faced(&self, grid_move: &Move, cells: &mut Flags) {
        let open = either(&self.open, grid_move);
        for (row, cells) in cells.iter_mut().enumerate() {
            *cells &= open[row] & shifted(&open, row, grid_move.offset);
        }
    }

    /// Those of `cells` at which a vehicle may pivot between any headings of a sector.
    pub fn free_in(&self, sector: usize, cells: &Flags) -> Flags {
        std::array::from_fn(|row| cells[row] & self.open[sector][row])
    }

    /// Of the cells from which a move is `kept`, those where it leaves a node of one facing: first the edges that end at
    /// a node of the same facing, and then those that end at one of the other.
    pub fn split(&self, grid_move: &Move, kept: &Flags, is_second: bool) -> [Flags; 2] {
        let second = either(&self.second, grid_move);
        let flip = if is_second { 0 } else { u64::MAX };
        let mut both = [NO_FLAGS; 2];
        for row in 0..SPAN {
            let leaving = kept[row] & (second[row] ^ flip);
            let ends_alike = shifted(&second, row, grid_move.offset) ^ flip;
            both[0][row] = leaving & ends_alike;
            both[1][row] = leaving & !ends_alike;
        }
        both
    }
}

fn either(by_sector: &[Flags; SECTOR_COUNT], grid_move: &Move) -> Flags {
    let [one, other] = sectors_of(grid_move).map(|sector| &by_sector[sector]);
    std::array::from_fn(|row| one[row] | other[row])
}
