//! The least costs with 4 or 8 moves, found a whole tile at a time, which is several times faster than by nodes.
//!
//! The costs that it settles on are the one solution of the graph's equations, whatever the order of the work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use nalgebra::Vector2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::Block;
use crate::graph::{Cell, DenseTile, Edges, Estimate, Line, Lines, SIDE, tile_of};

type Tile = Vector2<u32>;

const AREA: usize = SIDE * SIDE;
/// A tile's edges are let go when it has rested for so many rounds.
const RESTING_ROUNDS: u32 = 3;
/// Wider rounds relax tiles less often, but enter more of them and hold more edges.
const WINDOW_TILES: f64 = 0.35;
/// The steps to the tiles above, below, left and right.
const SIDES: [[i32; 2]; 4] = [[0, -1], [0, 1], [-1, 0], [1, 0]];

pub(crate) struct Flood {
    /// The graph with its edges turned round: those that leave a cell here are the ways into it.
    incoming: Arc<Edges>,
    estimate: Option<Estimate>,
    level: Level,
    last_tile: Tile,
    slots: Vec<Slot>,
    slot_of: FxHashMap<Tile, usize>,
    starts: Vec<(Cell, f32)>,
    /// A round takes the tiles whose `f` is within this of the least.
    window: f32,
    round: u32,
    /// The greatest `f` of this round.
    limit: f32,
    /// This round's slots by the bits of their `g`: in that order a tile is seldom relaxed again.
    due: BinaryHeap<Reverse<(u32, usize)>>,
    /// The slots that were given a rim which is past the limit.
    deferred: Vec<usize>,
    /// The slots that hold their edges.
    holding: Vec<usize>,
    entered: u64,
    columns: Box<Lines>,
}

struct Slot {
    tile: Tile,
    block: Box<Block>,
    is_entered: bool,
    /// Those of the block's borders. They are let go with the edges.
    estimates: Option<Box<[Line; 4]>>,
    edges: Option<Arc<DenseTile>>,
    used_in_round: u32,
    waiting: Offer,
    is_deferred: bool,
}

/// Of some cells whose costs fell: the least cost, and the least that a path on to a goal can cost.
#[derive(Clone, Copy)]
struct Offer {
    g: f32,
    f: f32,
}

impl Offer {
    const NONE: Self = Self {
        g: f32::INFINITY,
        f: f32::INFINITY,
    };
}

impl Flood {
    pub fn new(incoming: Arc<Edges>, starts: Vec<(Cell, f32)>, estimate: Option<Estimate>) -> Self {
        let (rules, frame) = (&incoming.rules, incoming.rules.terrain.frame());
        let tile_cost = rules
            .model
            .cost(SIDE as f64 * frame.middle_metric().cell_m(), 0.0);
        let mut flood = Self {
            window: (WINDOW_TILES * tile_cost * rules.obstacles.mean_factor) as f32,
            last_tile: tile_of(frame.last().map(|cells| cells as u32)).0,
            incoming,
            estimate,
            level: Level::new(),
            slots: Vec::new(),
            slot_of: FxHashMap::default(),
            starts: Vec::new(),
            round: 0,
            limit: 0.0,
            due: BinaryHeap::new(),
            deferred: Vec::new(),
            holding: Vec::new(),
            entered: 0,
            columns: Box::new(Block::UNREACHED.rows),
        };
        for &(cell, cost) in &starts {
            let (tile, index) = tile_of(cell);
            let slot = flood.touch(tile);
            let block = &mut flood.slots[slot].block;
            let known = &mut block.rows.as_flattened_mut()[index];
            (*known, block.is_seeded) = (known.min(cost), true);
            flood.offer(slot, Offer { g: 0.0, f: 0.0 });
        }
        Self { starts, ..flood }
    }

    /// Relaxes one tile, unless no path through any that waits can cost less than `bound`.
    pub fn advance(&mut self, bound: f32) -> bool {
        loop {
            let Some(Reverse((g, slot))) = self.due.pop() else {
                if self.begin_round(bound) {
                    continue;
                }
                return false;
            };
            let waiting = self.slots[slot].waiting;
            if waiting.g.to_bits() == g && waiting.f < bound {
                self.hold_edges(slot);
                dispatch!(self.level, simd => self.relax(simd, slot));
                return true;
            }
        }
    }

    /// The least cost found to a cell.
    pub fn cost_to(&self, cell: Cell) -> Option<f32> {
        let (tile, index) = tile_of(cell);
        self.tile(tile)
            .map(|costs| costs[index])
            .filter(|cost| cost.is_finite())
    }

    /// The costs of a tile's cells, row by row: infinite where they are not reached.
    pub fn tile(&self, tile: Tile) -> Option<&[f32]> {
        self.slot_of
            .get(&tile)
            .map(|&slot| self.slots[slot].block.rows.as_flattened())
    }

    /// Each tile that has been touched, with its costs.
    pub fn tiles(&self) -> impl Iterator<Item = (Tile, [f32; AREA])> + '_ {
        self.slots.iter().map(|slot| {
            (
                slot.tile,
                std::array::from_fn(|index| slot.block.rows.as_flattened()[index]),
            )
        })
    }

    /// Every cell that has been reached, with its cost.
    pub fn reached(&self) -> impl Iterator<Item = (Cell, f32)> + '_ {
        let cells = self.slots.iter().flat_map(|slot| {
            let cell = |index: u32| slot.tile * SIDE as u32 + Cell::new(index % 32, index / 32);
            (0..)
                .map(cell)
                .zip(slot.block.rows.as_flattened().iter().copied())
        });
        cells.filter(|(_, cost)| cost.is_finite())
    }

    /// The cells from a start to one that has been reached, along edges that account for its cost exactly.
    pub fn path_to(&self, cell: Cell) -> Vec<Cell> {
        // Where edges cost nothing they account for each other in circles, so dead ends are backed out of.
        let (mut path, mut seen) = (vec![cell], FxHashSet::from_iter([cell]));
        let mut edges = (tile_of(cell).0, self.incoming.dense_tile(tile_of(cell).0));
        while let Some((at, cost)) = path.last().and_then(|&at| Some((at, self.cost_to(at)?)))
            && !self.starts.contains(&(at, cost))
        {
            let (tile, index) = tile_of(at);
            if tile != edges.0 {
                edges = (tile, self.incoming.dense_tile(tile));
            }
            let ways_in = self.incoming.moves.list().iter().map(|step| {
                (
                    (at.cast() + step.step).map(|index: i32| index as u32),
                    edges.1.cost(index, step.step),
                )
            });
            let accounts = |&(from, step_cost): &(Cell, f32)| {
                self.cost_to(from)
                    .is_some_and(|before| before + step_cost <= cost)
            };
            match ways_in
                .filter(accounts)
                .find(|&(from, _)| seen.insert(from))
            {
                Some((from, _)) => path.push(from),
                None => drop(path.pop()),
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

    /// Says whether any tile is due.
    fn begin_round(&mut self, bound: f32) -> bool {
        let Self {
            slots,
            deferred,
            due,
            holding,
            ..
        } = self;
        let least = deferred
            .iter()
            .map(|&slot| slots[slot].waiting.f)
            .fold(f32::INFINITY, f32::min);
        (self.round, self.limit) = (self.round + 1, least + self.window);
        holding.retain(|&slot| {
            let slot = &mut slots[slot];
            if least >= bound || self.round - slot.used_in_round > RESTING_ROUNDS {
                (slot.edges, slot.estimates) = (None, None);
            }
            slot.edges.is_some()
        });
        deferred.retain(|&index| {
            let slot = &mut slots[index];
            let is_due = slot.waiting.f <= self.limit && slot.waiting.f < bound;
            due.extend(is_due.then_some(Reverse((slot.waiting.g.to_bits(), index))));
            slot.is_deferred = !is_due && slot.waiting.f.is_finite();
            slot.is_deferred
        });
        least < bound
    }

    /// If the slot's edges must be built, so are those of the other tiles that are due, on all cores.
    fn hold_edges(&mut self, slot: usize) {
        let (slots, incoming) = (&mut self.slots, &self.incoming);
        if slots[slot].edges.is_some() {
            return;
        }
        let found = match incoming.kept_dense_tile(slots[slot].tile) {
            Some(edges) => vec![(slot, edges)],
            None => {
                let due = self.due.iter().map(|Reverse((_, slot))| *slot);
                let lacks = |slot: &usize| {
                    slots[*slot].edges.is_none() && slots[*slot].waiting.f.is_finite()
                };
                let mut wanted: Vec<_> = due.chain([slot]).filter(lacks).collect();
                wanted.sort_unstable();
                wanted.dedup();
                let build = |&slot: &usize| (slot, incoming.dense_tile(slots[slot].tile));
                wanted.par_iter().with_min_len(2).map(build).collect()
            }
        };
        for (slot, edges) in found {
            (slots[slot].edges, slots[slot].used_in_round) = (Some(edges), self.round);
            self.holding.push(slot);
        }
    }

    /// Relaxes a tile, and gives its neighbours the costs that fell along its borders.
    #[inline(always)]
    fn relax<S: Simd>(&mut self, simd: S, index: usize) {
        let slot = &mut self.slots[index];
        (slot.waiting, slot.used_in_round) = (Offer::NONE, self.round);
        let Some(edges) = &slot.edges else { return };
        let Some(borders) = slot.block.relax(simd, edges, &mut self.columns) else {
            return;
        };
        self.entered += u64::from(!std::mem::replace(&mut slot.is_entered, true));
        let (tile, before) = (
            slot.tile,
            std::mem::replace(&mut slot.block.borders, borders),
        );
        let estimates = **slot
            .estimates
            .get_or_insert_with(|| border_estimates(self.estimate.as_ref(), tile).into());
        for (side, [right, down]) in SIDES.into_iter().enumerate() {
            let (border, facing) = (&borders[side], side ^ 1);
            let offer = best_offer(
                simd,
                border,
                &before[side],
                &self.slots[index].block.rims[side],
                &estimates[side],
            );
            if let Some(next) = self.neighbour(tile, [right, down], offer) {
                self.slots[next].block.rims[facing][1..=SIDE].copy_from_slice(border);
            }
            // The top and the bottom also carry the corners.
            for (aside, along, outside) in [(-1, 0, 0), (1, SIDE - 1, SIDE + 1)]
                .into_iter()
                .filter(|_| down != 0)
            {
                let g = border[along];
                let helps =
                    g < before[side][along] && g < self.slots[index].block.rims[side][outside];
                let offer = if helps {
                    Offer {
                        g,
                        f: g + estimates[side][along],
                    }
                } else {
                    Offer::NONE
                };
                if let Some(next) = self.neighbour(tile, [aside, down], offer) {
                    self.slots[next].block.rims[facing][SIDE + 1 - outside] = g;
                }
            }
        }
    }

    /// Makes an offer to the tile that lies `step` away, if there are both, and gives its slot.
    fn neighbour(&mut self, tile: Tile, [right, down]: [i32; 2], offer: Offer) -> Option<usize> {
        let next = Tile::new(
            tile.x.wrapping_add_signed(right),
            tile.y.wrapping_add_signed(down),
        );
        let slot = (offer.f.is_finite() && next <= self.last_tile).then(|| self.touch(next))?;
        self.offer(slot, offer);
        Some(slot)
    }

    fn offer(&mut self, index: usize, offer: Offer) {
        let slot = &mut self.slots[index];
        let before = slot.waiting;
        slot.waiting = Offer {
            g: before.g.min(offer.g),
            f: before.f.min(offer.f),
        };
        if slot.waiting.f > self.limit {
            self.deferred
                .extend((!std::mem::replace(&mut slot.is_deferred, true)).then_some(index));
        } else if offer.g < before.g || offer.f < before.f {
            self.due.push(Reverse((slot.waiting.g.to_bits(), index)));
        }
    }

    fn touch(&mut self, tile: Tile) -> usize {
        *self.slot_of.entry(tile).or_insert_with(|| {
            let (block, waiting) = (Box::new(Block::UNREACHED), Offer::NONE);
            self.slots.push(Slot {
                tile,
                block,
                is_entered: false,
                estimates: None,
                edges: None,
                used_in_round: 0,
                waiting,
                is_deferred: false,
            });
            self.slots.len() - 1
        })
    }
}

fn border_estimates(estimate: Option<&Estimate>, tile: Tile) -> [Line; 4] {
    let mut rows = [[0.0; SIDE]; SIDE];
    estimate.inspect(|estimate| estimate.fill(tile, rows.as_flattened_mut()));
    [
        rows[0],
        rows[SIDE - 1],
        std::array::from_fn(|row| rows[row][0]),
        std::array::from_fn(|row| rows[row][SIDE - 1]),
    ]
}

/// Of a border's cells that have fallen to less than some cell beside them in the rim.
#[inline(always)]
fn best_offer<S: Simd>(
    simd: S,
    border: &Line,
    before: &Line,
    rim: &[f32; SIDE + 2],
    estimates: &Line,
) -> Offer {
    let none = f32x8::splat(simd, f32::INFINITY);
    let (mut g, mut f) = (none, none);
    for x in [0, 8, 16, 24] {
        let costs = f32x8::from_slice(simd, &border[x..x + 8]);
        let beside = f32x8::from_slice(simd, &rim[x..x + 8])
            .max(f32x8::from_slice(simd, &rim[x + 1..x + 9]))
            .max(f32x8::from_slice(simd, &rim[x + 2..x + 10]));
        let costs = costs
            .simd_lt(beside.min(f32x8::from_slice(simd, &before[x..x + 8])))
            .select(costs, none);
        (g, f) = (
            g.min(costs),
            f.min(costs + f32x8::from_slice(simd, &estimates[x..x + 8])),
        );
    }
    Offer {
        g: g.reduce_min(),
        f: f.reduce_min(),
    }
}
