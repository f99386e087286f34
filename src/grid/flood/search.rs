//! The loop of the flood: relax the next tile, and follow the edges that leave it into its neighbours.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Vector2;
use rustc_hash::FxHashMap;

use super::block::Block;
use super::rounds::Rounds;
use super::slot::{Offer, Slot};
use crate::grid::bits::bits_in;
use crate::grid::edges::{DenseTile, Edges, Link, Links};
use crate::grid::heuristic::Heuristic;
use crate::grid::moves::Moves;
use crate::grid::tile::{
    AREA, Cell, SIDE, Tile, cell_at, cell_beyond, first_tile_of, index_of, tile_of, twin_tile_of,
};
use crate::search::Job;
use crate::threads;

/// A flood holds this much of edges however long they have rested, as its way back will need some again...
const ALWAYS_HELD_BYTES: usize = 24 << 20;
/// ...and beyond it lets go of those that have rested for this many rounds, so that memory follows the front.
const RESTING_ROUNDS: u32 = 3;
/// The width of a round, as a fraction of the cost of crossing a level tile. Wide rounds relax tiles less often...
const EVEN_WINDOW_TILES: f64 = 0.7;
/// ...but enter more of them, which a flood that heads for a goal need not.
const STEERED_WINDOW_TILES: f64 = 0.15;
/// One tile of 4 or 8 moves is built too soon to be worth handing to another thread.
const LEAST_NARROW_TILES_PER_THREAD: usize = 2;

/// One flood of the grid, which is run a tile at a time.
pub(crate) struct Flood {
    graph: Arc<Edges>,
    /// With none it spreads evenly.
    pub(in crate::grid) heuristic: Option<Heuristic>,
    level: Level,
    pub(super) slots: Vec<Slot>,
    slot_of: FxHashMap<Tile, usize>,
    /// Each with the cost that a path has there, and the tag that it was given.
    starts: FxHashMap<Cell, (f32, u32)>,
    rounds: Rounds,
    /// The slots that hold their edges.
    holding: Vec<usize>,
    held_bytes: usize,
    /// Whether it has ever held more than `ALWAYS_HELD_BYTES`. From then on it holds only the front's edges.
    is_long: bool,
    /// The cells whose costs have been passed on.
    expanded: u64,
    /// The slot whose turn it is, while its edges are built over several slices of time.
    building: Option<(usize, Job<'static, Arc<DenseTile>>)>,
    /// Working memory for [`Block::relax`].
    columns: Box<Block>,
}

impl Flood {
    pub fn new(graph: Arc<Edges>, starts: Vec<(Cell, f32)>, heuristic: Option<Heuristic>) -> Self {
        let legs = &graph.legs;
        let tile_m = SIDE as f64 * legs.terrain.frame().middle_metric().cell_m();
        let window_tiles = match heuristic {
            Some(_) => STEERED_WINDOW_TILES,
            None => EVEN_WINDOW_TILES,
        };
        let window = window_tiles * legs.model.cost(tile_m, 0.0) * legs.obstacles.mean_factor;
        let mut flood = Self {
            graph,
            heuristic,
            level: Level::new(),
            slots: Vec::new(),
            slot_of: FxHashMap::default(),
            starts: FxHashMap::default(),
            rounds: Rounds::new(window as f32),
            holding: Vec::new(),
            held_bytes: 0,
            is_long: false,
            expanded: 0,
            building: None,
            columns: Box::new(Block::UNREACHED),
        };
        for (cell, cost) in starts {
            flood.add_start(cell, cost, 0, 0.0);
        }
        flood
    }

    /// Relaxes one tile, unless no path through any that waits can cost less than `bound`. Returns whether it did. Within a
    /// slice of time it may only build a part of that tile's edges.
    pub fn advance(&mut self, bound: f32) -> bool {
        self.relax_next(bound).is_some() || self.is_building()
    }

    pub fn is_building(&self) -> bool {
        self.building.is_some()
    }

    /// The greatest estimate of a whole path that the next round is likely to take.
    pub fn horizon(&self) -> f32 {
        self.rounds.horizon()
    }

    /// As [`Self::advance`], and gives the tile if it relaxed one.
    pub fn relax_next(&mut self, bound: f32) -> Option<Tile> {
        let slot = match self.building.take() {
            Some((slot, mut job)) => {
                let Some(edges) = job.resume() else {
                    self.building = Some((slot, job));
                    return None;
                };
                self.hold_both(first_tile_of(self.slots[slot].tile), edges);
                slot
            }
            None => self.next_due(bound)?,
        };
        let first = first_tile_of(self.slots[slot].tile);
        if threads::is_in_a_slice()
            && self.slots[slot].edges.is_none()
            && self.graph.kept_dense_tile(first).is_none()
        {
            let graph = self.graph.clone();
            self.building = Some((
                slot,
                Job::new(async move { graph.new_dense_tile(first).await }),
            ));
            return None;
        }
        let edges = self.hold_edges(slot, bound);
        dispatch!(self.level, simd => self.relax(simd, slot, &edges));
        Some(self.slots[slot].tile)
    }

    fn next_due(&mut self, bound: f32) -> Option<usize> {
        loop {
            if let Some(slot) = self.rounds.next_due(&self.slots, bound) {
                return Some(slot);
            }
            let is_over = !self.rounds.begin(&mut self.slots, bound);
            self.is_long |= self.held_bytes > ALWAYS_HELD_BYTES;
            if self.is_long {
                self.release_resting_edges(is_over);
            }
            if is_over {
                return None;
            }
        }
    }

    /// The least cost found to a cell.
    pub fn cost_to(&self, cell: Cell) -> Option<f32> {
        let cost = self.tile(tile_of(cell))?[index_of(cell)];
        cost.is_finite().then_some(cost)
    }

    /// The costs of a tile's cells, row by row: infinite where they are not reached.
    pub fn tile(&self, tile: Tile) -> Option<&[f32; AREA]> {
        Some(self.slot(tile)?.costs())
    }

    /// Each tile that has been touched, with its costs.
    pub fn tiles(&self) -> impl Iterator<Item = (Tile, &[f32; AREA])> + Clone {
        self.slots.iter().map(|slot| (slot.tile, slot.costs()))
    }

    /// Every cell that has been reached.
    pub fn reached(&self) -> impl Iterator<Item = Cell> + '_ {
        self.slots.iter().flat_map(reached_in)
    }

    /// The cells whose costs have been passed on.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    pub fn bytes(&self) -> usize {
        self.slots.len() * (size_of::<Slot>() + size_of::<Block>()) + self.held_bytes
    }

    pub(super) fn moves(&self) -> Moves {
        self.graph.moves
    }

    /// The tag of a cell whose cost is still that with which it was made a start.
    pub fn start_tag(&self, cell: Cell) -> Option<u32> {
        let &(cost, tag) = self.starts.get(&cell)?;
        (self.cost_to(cell) == Some(cost)).then_some(tag)
    }

    /// Each cell that has a [`Self::start_tag`], with that.
    pub fn tagged_starts(&self) -> impl Iterator<Item = (Cell, u32)> + '_ {
        self.starts
            .keys()
            .filter_map(|&cell| Some((cell, self.start_tag(cell)?)))
    }

    pub(super) fn is_start(&self, cell: Cell) -> bool {
        self.start_tag(cell).is_some()
    }

    /// A tile's costs, if it has been relaxed, so that other costs may have come from them.
    pub(super) fn passed_on_from(&self, tile: Tile) -> Option<&[f32; AREA]> {
        let slot = self.slot(tile)?;
        (slot.reached_count > 0).then(|| slot.costs())
    }

    pub(super) fn edges_of(&self, tile: Tile) -> Arc<DenseTile> {
        let held = self.slot(tile).and_then(|slot| slot.edges.clone());
        held.unwrap_or_else(|| self.graph.dense_tile(tile))
    }

    pub(super) fn slot(&self, tile: Tile) -> Option<&Slot> {
        Some(&self.slots[*self.slot_of.get(&tile)?])
    }

    /// Paths may start at a cell, having cost `cost` already. No whole path through it costs under `least_whole`.
    pub fn add_start(&mut self, cell: Cell, cost: f32, tag: u32, least_whole: f32) {
        let index = self.touch(tile_of(cell));
        let slot = &mut self.slots[index];
        let known = &mut slot.block.rows.as_flattened_mut()[index_of(cell)];
        if cost < *known {
            *known = cost;
            self.starts.insert(cell, (cost, tag));
            slot.lowered.add_cell(index_of(cell));
            self.rounds.offer(
                &mut self.slots,
                index,
                Offer {
                    g: cost.min(least_whole),
                    f: least_whole,
                },
            );
        }
    }

    /// A tile's slot, which is made if this is its first touch.
    fn touch(&mut self, tile: Tile) -> usize {
        *self.slot_of.entry(tile).or_insert_with(|| {
            self.slots.push(Slot::new(tile));
            self.slots.len() - 1
        })
    }

    /// A slot's edges. If they must be built, so are those of the rest of its round, on all cores.
    fn hold_edges(&mut self, slot: usize, bound: f32) -> Arc<DenseTile> {
        if let Some(held) = &self.slots[slot].edges {
            return held.clone();
        }
        let first = first_tile_of(self.slots[slot].tile);
        let found = match self.graph.kept_dense_tile(first) {
            Some(edges) => vec![(first, edges)],
            None => self.build_edges(slot, bound),
        };
        for (tile, edges) in found {
            self.hold_both(tile, edges);
        }
        self.edges_of(self.slots[slot].tile)
    }

    fn hold_both(&mut self, first: Tile, edges: Arc<DenseTile>) {
        if let Some(twin) = &edges.twin {
            self.hold(twin_tile_of(first), twin.clone());
        }
        self.hold(first, edges);
    }

    fn hold(&mut self, tile: Tile, edges: Arc<DenseTile>) {
        let index = self.touch(tile);
        let slot = &mut self.slots[index];
        slot.used_in_round = self.rounds.number();
        if slot.edges.is_none() {
            self.held_bytes += edges.bytes();
            slot.edges = Some(edges);
            self.holding.push(index);
        }
    }

    /// The edges of a slot, and of the others in its round that have none, by the tiles of their first facings.
    fn build_edges(&self, slot: usize, bound: f32) -> Vec<(Tile, Arc<DenseTile>)> {
        let others = self.rounds.due().filter(|_| !threads::is_alone());
        let mut wanted: Vec<_> = others.chain([slot]).collect();
        let least_per_thread = if self.moves().are_to_neighbours() {
            LEAST_NARROW_TILES_PER_THREAD
        } else {
            1
        };
        wanted.retain(|&index| {
            let slot = &self.slots[index];
            slot.edges.is_none() && slot.waiting.f < bound
        });
        let mut wanted = Vec::from_iter(
            wanted
                .into_iter()
                .map(|index| first_tile_of(self.slots[index].tile)),
        );
        wanted.sort_unstable_by_key(|tile| (tile.y, tile.x));
        wanted.dedup();
        let build = |&tile: &Tile| (tile, self.graph.dense_tile(tile));
        match wanted.len() < 2 * least_per_thread {
            true => wanted.iter().map(build).collect(),
            false => threads::map(&wanted, build),
        }
    }

    /// Lets go of the edges of the tiles that the front has left behind, or of all if the flood is over.
    fn release_resting_edges(&mut self, is_over: bool) {
        for &index in &self.holding {
            let slot = &mut self.slots[index];
            if is_over || self.rounds.number() - slot.used_in_round > RESTING_ROUNDS {
                self.held_bytes -= slot.edges.as_ref().map_or(0, |edges| edges.bytes());
                slot.release();
            }
        }
        self.holding
            .retain(|&index| self.slots[index].edges.is_some());
    }

    #[inline(always)]
    fn relax<S: Simd>(&mut self, simd: S, index: usize, edges: &DenseTile) {
        let slot = &mut self.slots[index];
        slot.waiting = Offer::NONE;
        slot.used_in_round = self.rounds.number();
        let lowered = std::mem::take(&mut slot.lowered);
        let changed = slot.block.relax(simd, edges, lowered, &mut self.columns);
        if slot.reached_count < AREA as u32 {
            let mut reached_count = 0;
            for &cost in slot.costs() {
                reached_count += u32::from(cost < f32::INFINITY);
            }
            self.expanded += u64::from(reached_count - slot.reached_count);
            slot.reached_count = reached_count;
        }

        let reach = self.moves().reach() as usize;
        let tile = self.slots[index].tile;
        let is_near = |offset: &Vector2<i32>| {
            changed.columns & lines_towards(offset.x, reach) != 0
                && changed.rows & lines_towards(offset.y, reach) != 0
        };
        for offset in Links::neighbours().filter(is_near) {
            self.pass_on(
                index,
                cell_beyond(tile, offset),
                edges.links.leading_into(offset),
            );
        }
        if let Some(links) = &edges.links_to_twins {
            for offset in Links::block().filter(is_near) {
                self.pass_on(
                    index,
                    cell_beyond(twin_tile_of(tile), offset),
                    links.leading_into(offset),
                );
            }
        }
    }

    /// Follows `links` from a slot's tile into another.
    #[inline(always)]
    fn pass_on(&mut self, index: usize, into: Tile, links: &[Link]) {
        let costs = self.slots[index].costs();
        let is_reached = |link: &Link| costs[usize::from(link.from) % AREA].is_finite();
        let Some(first) = links.iter().position(is_reached) else {
            return;
        };
        let next = self.touch(into);
        let Ok([own, other]) = self.slots.get_disjoint_mut([index, next]) else {
            return;
        };
        let offer = other.receive(&links[first..], own.costs(), self.heuristic.as_ref());
        if offer.is_some() {
            self.rounds.offer(&mut self.slots, next, offer);
        }
    }
}

pub(super) fn reached_in(slot: &Slot) -> impl Iterator<Item = Cell> + '_ {
    let reached = (0..AREA).filter(|&index| slot.costs()[index].is_finite());
    reached.map(|index| cell_at(slot.tile, index))
}

/// The lines of a tile from which a move can end in the tile that lies -1, 0 or 1 from it.
#[inline(always)]
fn lines_towards(tiles: i32, reach: usize) -> u32 {
    let lines = match tiles {
        -1 => 0..reach,
        0 => 0..SIDE,
        _ => SIDE - reach..SIDE,
    };
    bits_in(lines) as u32
}
