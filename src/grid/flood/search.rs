//! The loop of the flood: relax the next tile, and hand the costs that fell along its borders to its neighbours.
//!
//! It keeps no parents. A path is found afterwards, by walking back along the edges that account for each cost.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Vector2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::Block;
use super::rounds::Rounds;
use super::slot::{Offer, Slot};
use crate::grid::edges::{DenseTile, Edges};
use crate::grid::estimate::Estimate;
use crate::grid::lines::{BySide, Cut, LAST, Line, Lines, Side};
use crate::grid::tile::{AREA, Cell, SIDE, Tile, cell_at, cell_beyond, index_of, tile_of};

/// A tile's edges are let go when it has rested for so many rounds, so that memory follows the front.
const RESTING_ROUNDS: u32 = 3;
/// The width of a round, as a share of the cost of crossing a level tile.
/// Wider rounds relax tiles less often, but enter more of them and hold more edges.
const WINDOW_TILES: f64 = 0.35;
/// One tile is built too soon to be worth handing to another thread.
const LEAST_TILES_PER_THREAD: usize = 2;

/// An end of a tile's top or bottom border, which touches the tile diagonal to it.
struct Corner {
    /// That tile's offset in columns.
    aside: i32,
    /// The corner's place in the border.
    in_border: usize,
    /// The place of that tile's nearest cell in this one's rim.
    in_own_rim: usize,
    /// The corner's place in that tile's rim.
    in_other_rim: usize,
}

const CORNERS: [Corner; 2] = [
    Corner {
        aside: -1,
        in_border: 0,
        in_own_rim: 0,
        in_other_rim: SIDE + 1,
    },
    Corner {
        aside: 1,
        in_border: LAST,
        in_own_rim: SIDE + 1,
        in_other_rim: 0,
    },
];

/// What relaxing a tile did to its outermost cells.
struct Change {
    slot: usize,
    before: BySide<Line>,
    after: BySide<Line>,
    estimates: BySide<Line>,
}

/// One flood of the grid, which is run a tile at a time.
pub(crate) struct Flood {
    /// The graph with its edges turned round: those that leave a cell here are the ways into it.
    incoming: Arc<Edges>,
    /// With none it spreads evenly.
    estimate: Option<Estimate>,
    level: Level,
    last_tile: Tile,
    slots: Vec<Slot>,
    slot_of: FxHashMap<Tile, usize>,
    /// Each with the cost that a path has there.
    starts: Vec<(Cell, f32)>,
    rounds: Rounds,
    /// The slots that hold their edges.
    holding: Vec<usize>,
    /// How many tiles it has entered.
    entered: u64,
    /// Working memory for [`Block::relax`].
    columns: Box<Lines>,
}

impl Flood {
    /// `incoming` is the graph with its edges turned round, and its moves are to neighbours.
    pub fn new(incoming: Arc<Edges>, starts: Vec<(Cell, f32)>, estimate: Option<Estimate>) -> Self {
        let legs = &incoming.legs;
        let frame = legs.terrain.frame();
        let tile_m = SIDE as f64 * frame.middle_metric().cell_m();
        let window = WINDOW_TILES * legs.model.cost(tile_m, 0.0) * legs.obstacles.mean_factor;
        let last_tile = tile_of(frame.last().map(|cells| cells as u32));
        let mut flood = Self {
            incoming,
            estimate,
            level: Level::new(),
            last_tile,
            slots: Vec::new(),
            slot_of: FxHashMap::default(),
            starts: Vec::new(),
            rounds: Rounds::new(window as f32),
            holding: Vec::new(),
            entered: 0,
            columns: Box::new(Block::UNREACHED.rows),
        };
        for (cell, cost) in starts {
            flood.add_start(cell, cost);
        }
        flood
    }

    /// Relaxes one tile, unless no path through any that waits can cost less than `bound`. Says whether it did.
    pub fn advance(&mut self, bound: f32) -> bool {
        loop {
            if let Some(slot) = self.rounds.next_due(&self.slots, bound) {
                self.hold_edges(slot);
                dispatch!(self.level, simd => self.relax(simd, slot));
                return true;
            }
            let is_over = !self.rounds.begin(&mut self.slots, bound);
            self.release_resting_edges(is_over);
            if is_over {
                return false;
            }
        }
    }

    /// The least cost found to a cell.
    pub fn cost_to(&self, cell: Cell) -> Option<f32> {
        let cost = self.tile(tile_of(cell))?[index_of(cell)];
        cost.is_finite().then_some(cost)
    }

    /// The costs of a tile's cells, row by row: infinite where they are not reached.
    pub fn tile(&self, tile: Tile) -> Option<&[f32]> {
        let slot = *self.slot_of.get(&tile)?;
        Some(self.slots[slot].costs())
    }

    /// Each tile that has been touched, with its costs.
    pub fn tiles(&self) -> impl Iterator<Item = (Tile, [f32; AREA])> + '_ {
        let copy = |slot: &Slot| std::array::from_fn(|index| slot.costs()[index]);
        self.slots.iter().map(move |slot| (slot.tile, copy(slot)))
    }

    /// Every cell that has been reached, with its cost.
    pub fn reached(&self) -> impl Iterator<Item = (Cell, f32)> + '_ {
        let cells = self.slots.iter().flat_map(|slot| {
            let costs = slot.costs().iter().enumerate();
            costs.map(|(index, &cost)| (cell_at(slot.tile, index), cost))
        });
        cells.filter(|(_, cost)| cost.is_finite())
    }

    /// The cells from a start to one that has been reached, along edges that account for its cost exactly.
    pub fn path_to(&self, cell: Cell) -> Vec<Cell> {
        // A depth-first search: where edges cost nothing they account for each other in circles, and it must back out.
        let mut path = vec![cell];
        let mut seen = FxHashSet::from_iter([cell]);
        let mut tile = tile_of(cell);
        let mut edges = self.incoming.dense_tile(tile);
        while let Some(&at) = path.last()
            && let Some(cost) = self.cost_to(at)
            && !self.starts.contains(&(at, cost))
        {
            if tile != tile_of(at) {
                tile = tile_of(at);
                edges = self.incoming.dense_tile(tile);
            }
            let parent = self
                .parents(at, cost, &edges)
                .find(|from| !seen.contains(from));
            if let Some(parent) = parent {
                seen.insert(parent);
                path.push(parent);
            } else {
                path.pop();
            }
        }
        path.reverse();
        path
    }

    /// The cells of the tiles that it has entered.
    pub fn expanded(&self) -> u64 {
        self.entered * AREA as u64
    }

    pub fn bytes(&self) -> usize {
        self.slots.len() * (size_of::<Slot>() + size_of::<Block>())
            + self.holding.len() * DenseTile::BYTES
    }

    /// The neighbours by way of which a cell costs `cost`. `edges` are those of its tile.
    fn parents(&self, cell: Cell, cost: f32, edges: &DenseTile) -> impl Iterator<Item = Cell> {
        self.incoming.moves.list().iter().filter_map(move |way| {
            let from = cell_beyond(cell, way.offset);
            let by_this_way = self.cost_to(from)? + edges.cost(index_of(cell), way.offset);
            (by_this_way <= cost).then_some(from)
        })
    }

    fn add_start(&mut self, cell: Cell, cost: f32) {
        let slot = self.touch(tile_of(cell));
        let block = &mut self.slots[slot].block;
        let known = &mut block.rows.as_flattened_mut()[index_of(cell)];
        *known = known.min(cost);
        block.is_seeded = true;
        self.rounds.offer(&mut self.slots, slot, Offer::START);
        self.starts.push((cell, cost));
    }

    /// A tile's slot, which is made if this is its first touch.
    fn touch(&mut self, tile: Tile) -> usize {
        *self.slot_of.entry(tile).or_insert_with(|| {
            self.slots.push(Slot::new(tile));
            self.slots.len() - 1
        })
    }

    /// Gives a slot its edges. If they must be built, so are those of the other tiles that are due, on all cores.
    fn hold_edges(&mut self, slot: usize) {
        if self.slots[slot].edges.is_some() {
            return;
        }
        let found = match self.incoming.kept_dense_tile(self.slots[slot].tile) {
            Some(edges) => vec![(slot, edges)],
            None => self.build_edges(self.rounds.due().chain([slot])),
        };
        for (index, edges) in found {
            self.slots[index].edges = Some(edges);
            self.slots[index].used_in_round = self.rounds.number();
            self.holding.push(index);
        }
    }

    /// The edges of those of `slots` that wait and have none.
    fn build_edges(&self, slots: impl Iterator<Item = usize>) -> Vec<(usize, Arc<DenseTile>)> {
        let lacks_edges = |&index: &usize| {
            let slot = &self.slots[index];
            slot.edges.is_none() && slot.waiting.is_some()
        };
        let mut wanted: Vec<_> = slots.filter(lacks_edges).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let build = |&index: &usize| (index, self.incoming.dense_tile(self.slots[index].tile));
        let shared_out = wanted.par_iter().with_min_len(LEAST_TILES_PER_THREAD);
        shared_out.map(build).collect()
    }

    /// Lets go of the edges of the tiles that the front has left behind, or of all if the flood is over.
    fn release_resting_edges(&mut self, is_over: bool) {
        for &index in &self.holding {
            let slot = &mut self.slots[index];
            if is_over || self.rounds.number() - slot.used_in_round > RESTING_ROUNDS {
                slot.release();
            }
        }
        self.holding
            .retain(|&index| self.slots[index].edges.is_some());
    }

    /// Relaxes a tile, and gives its neighbours the costs that fell along its borders.
    #[inline(always)]
    fn relax<S: Simd>(&mut self, simd: S, index: usize) {
        let slot = &mut self.slots[index];
        slot.waiting = Offer::NONE;
        slot.used_in_round = self.rounds.number();
        let Some(edges) = &slot.edges else { return };
        let Some(borders) = slot.block.relax(simd, edges, &mut self.columns) else {
            return;
        };
        self.entered += u64::from(!slot.is_entered);
        slot.is_entered = true;
        let change = Change {
            slot: index,
            before: std::mem::replace(&mut slot.block.borders, borders),
            after: borders,
            estimates: *slot.border_estimates(self.estimate.as_ref()),
        };
        for side in Side::ALL {
            self.pass_border(simd, &change, side);
            // The top and the bottom also carry the corners.
            if matches!(side.cut(), Cut::Rows) {
                for corner in &CORNERS {
                    self.pass_corner(&change, side, corner);
                }
            }
        }
    }

    /// Makes a border the rim of the tile beyond it, if that could lower a cost there.
    #[inline(always)]
    fn pass_border<S: Simd>(&mut self, simd: S, change: &Change, side: Side) {
        let border = &change.after[side];
        let rim = &self.slots[change.slot].block.rims[side];
        let offer = Offer::of_border(
            simd,
            border,
            &change.before[side],
            rim,
            &change.estimates[side],
        );
        if let Some(next) = self.offer_to_neighbour(change.slot, side.outwards(), offer) {
            next.rims[side.opposite()][1..=SIDE].copy_from_slice(border);
        }
    }

    /// The same for the one cell that a diagonal neighbour touches.
    #[inline(always)]
    fn pass_corner(&mut self, change: &Change, side: Side, corner: &Corner) {
        let g = change.after[side][corner.in_border];
        let has_fallen = g < change.before[side][corner.in_border];
        let could_help = g < self.slots[change.slot].block.rims[side][corner.in_own_rim];
        if has_fallen && could_help {
            let f = g + change.estimates[side][corner.in_border];
            let offset = Vector2::new(corner.aside, side.outwards().y);
            if let Some(next) = self.offer_to_neighbour(change.slot, offset, Offer { g, f }) {
                next.rims[side.opposite()][corner.in_other_rim] = g;
            }
        }
    }

    /// Makes an offer to the tile that lies `offset` from a slot's, if there are both, and gives that tile's block.
    fn offer_to_neighbour(
        &mut self,
        slot: usize,
        offset: Vector2<i32>,
        offer: Offer,
    ) -> Option<&mut Block> {
        let tile = cell_beyond(self.slots[slot].tile, offset);
        let is_on_terrain = tile <= self.last_tile;
        if !offer.is_some() || !is_on_terrain {
            return None;
        }
        let next = self.touch(tile);
        self.rounds.offer(&mut self.slots, next, offer);
        Some(&mut self.slots[next].block)
    }
}
