//! A* over the cells of a grid, with its state in flat tiles that are made on first touch.

use std::hint::select_unpredictable;
use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Vector2;
use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::Weight;
use super::batch::{Batch, MOST_NODES};
use super::queue::{Entry, Queue};
use crate::graph::{Cell, EdgeTile, Edges, Estimate, SIDE, Step, tile_of};

const AREA: usize = SIDE * SIDE;

/// Edges that no expansion has used for this many are let go, so that memory follows the front and not the area.
const EDGES_IDLE_EXPANSIONS: u64 = 1 << 18;

struct Slot {
    tile: Vector2<u32>,
    /// For each quarter of the tile: the first node of this tile, and of those beside, above or below, and diagonal
    /// to that quarter. Each is 0 until that tile is touched.
    neighbours: [[u32; 4]; 4],
    edges: Option<Arc<EdgeTile>>,
    used: bool,
    has_exit: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Costs {
    /// The least found so far; negated when a weighted search closes the node for good.
    pub g: f32,
    h: f32,
}

/// What a search allocates, which the next one can take over.
#[derive(Default)]
pub(crate) struct GridMemory {
    /// Slot 0 stands for every tile that has not been touched: all of its cells are unreached.
    slots: Vec<Slot>,
    slot_of: FxHashMap<Vector2<u32>, u32>,
    costs: Vec<Costs>,
    /// The step by which each node was reached.
    parent: Vec<Step>,
    queue: Queue,
}

/// A node as the search expanded it, or as it waits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Visit {
    pub cell: Cell,
    pub parent: Option<Cell>,
    pub g: f32,
    pub h: f32,
}

/// The cheapest way out of the graph found so far.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arrival {
    pub cell: Cell,
    pub goal: usize,
    pub cost: f32,
}

pub(crate) struct GridSearch {
    edges: Arc<Edges>,
    estimate: Option<Estimate>,
    memory: GridMemory,
    /// What g and h are multiplied by to make a key.
    scales: (f32, f32),
    reopens: bool,
    exits: FxHashMap<u32, (usize, f32)>,
    arrival: Option<Arrival>,
    /// No node with this key or more is worth expanding.
    bound: f32,
    expanded: u64,
    /// The memory of the tiles of edges that it holds.
    edge_bytes: usize,
    batch: Batch,
    /// The offers being applied, each with its key and bucket.
    keys: Vec<(f32, u64, Entry)>,
    level: Level,
}

impl GridSearch {
    /// `typical_edge_cost` sets the queue's grain: it affects the speed and never the cost that is found.
    pub fn new(
        edges: Arc<Edges>,
        estimate: Option<Estimate>,
        weight: Weight,
        typical_edge_cost: f64,
        mut memory: GridMemory,
    ) -> Self {
        let (g_scale, h_scale) = weight.scales();
        // Wide buckets make long batches, at the price of a few nodes expanded twice. A small grid needs neither.
        let frame = edges.rules.terrain.frame();
        let buckets_per_edge = match &estimate {
            _ if frame.width() * frame.height() <= 4 * AREA => 1024.0,
            Some(estimate) if estimate.is_sharp() => 256.0,
            Some(_) => 16.0,
            None => 4.0,
        };
        let grain = buckets_per_edge / typical_edge_cost;
        memory
            .queue
            .reset(if weight.is_exact() && grain.is_finite() {
                grain
            } else {
                0.0
            });
        memory.slots.clear();
        memory.slot_of.clear();
        memory.costs.clear();
        memory.parent.clear();
        let mut search = Self {
            edges,
            estimate,
            memory,
            scales: (g_scale as f32, h_scale as f32),
            reopens: weight.is_exact(),
            exits: FxHashMap::default(),
            arrival: None,
            bound: f32::INFINITY,
            expanded: 0,
            edge_bytes: 0,
            batch: Batch::default(),
            keys: Vec::new(),
            level: Level::new(),
        };
        search.add_slot(Vector2::zeros());
        search
    }

    pub fn add_start(&mut self, cell: Cell, cost: f32) {
        let node = self.touch(cell);
        if cost < self.memory.costs[node as usize].g {
            self.reach(node, cost, Step::STAY);
        }
    }

    /// From this cell the goal is reached for `cost` more.
    pub fn add_exit(&mut self, cell: Cell, goal: usize, cost: f32) {
        let node = self.touch(cell);
        self.memory.slots[node as usize / AREA].has_exit = true;
        let exit = self.exits.entry(node).or_insert((goal, cost));
        if cost < exit.1 {
            *exit = (goal, cost);
        }
    }

    /// Goes on when a goal is reached, so that the goals only steer the search.
    pub fn run_past_goals(&mut self) {
        self.exits.clear();
    }

    /// Ignores every path that costs this much or more.
    pub fn set_bound(&mut self, cost: f32) {
        self.bound = cost * self.scales.0;
    }

    /// Expands up to `count` nodes, and says whether the search is over.
    pub fn run(&mut self, mut count: u64) -> bool {
        while count > 0 {
            if !self.has_work() {
                return true;
            }
            count -= self.expand(count);
        }
        false
    }

    /// Expands one node, unless the search is over.
    pub fn step(&mut self) -> Option<Visit> {
        let visit = self
            .has_work()
            .then(|| self.visit(self.batch.entries[self.batch.done].node))?;
        self.expand(1);
        Some(visit)
    }

    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    pub fn arrival(&self) -> Option<Arrival> {
        self.arrival
    }

    /// The least cost found to a cell.
    pub fn cost_to(&self, cell: Cell) -> Option<f32> {
        self.node(cell)
            .map(|node| self.memory.costs[node as usize].g.abs())
            .filter(|cost| cost.is_finite())
    }

    /// Fills a row with `map` of each cell's least cost, which is infinite if it was not reached.
    pub fn copy_row(&self, row: u32, values: &mut [f32], map: impl Fn(f32) -> f32) {
        for (column, values) in (0..).step_by(SIDE).zip(values.chunks_mut(SIDE)) {
            let costs =
                &self.memory.costs[self.node(Cell::new(column, row)).unwrap_or(0) as usize..];
            values
                .iter_mut()
                .zip(costs)
                .for_each(|(value, costs)| *value = map(costs.g.abs()));
        }
    }

    pub fn parent_of(&self, cell: Cell) -> Option<Cell> {
        self.visit(self.node(cell)?).parent
    }

    pub fn release_edges(&mut self) {
        self.memory
            .slots
            .iter_mut()
            .for_each(|slot| slot.edges = None);
    }

    /// The cells from a start to a cell that has been reached.
    pub fn path_to(&self, cell: Cell) -> Vec<Cell> {
        let mut path: Vec<_> =
            std::iter::successors(Some(cell), |&cell| self.parent_of(cell)).collect();
        path.reverse();
        path
    }

    /// Every cell that has been reached.
    pub fn reached(&self) -> impl Iterator<Item = Visit> + '_ {
        (AREA..self.memory.costs.len())
            .filter(|&node| self.memory.costs[node].g.is_finite())
            .map(|node| self.visit(node as u32))
    }

    /// Each tile that has been touched, with the least costs found to its cells.
    pub fn tiles(&self) -> impl Iterator<Item = (Vector2<u32>, [f32; AREA])> + '_ {
        let tiles = self
            .memory
            .slots
            .iter()
            .zip(self.memory.costs.as_chunks::<AREA>().0)
            .skip(1);
        tiles.map(|(slot, costs)| (slot.tile, costs.map(|costs| costs.g.abs())))
    }

    /// The cells that are reached and not yet expanded.
    pub fn open(&self) -> impl Iterator<Item = Visit> + '_ {
        let waiting = self
            .memory
            .queue
            .waiting()
            .chain(self.batch.entries[self.batch.done..].iter().copied());
        waiting
            .filter(|entry| self.memory.costs[entry.node as usize].g == entry.g)
            .map(|entry| self.visit(entry.node))
    }

    pub fn bytes(&self) -> usize {
        let GridMemory {
            costs,
            parent,
            slots,
            ..
        } = &self.memory;
        size_of_val(&costs[..])
            + size_of_val(&parent[..])
            + size_of_val(&slots[..])
            + self.edge_bytes
    }

    pub fn into_memory(mut self) -> GridMemory {
        self.memory.slots.clear();
        self.memory
    }

    /// Takes the next entries from the queue, and finds the edges that would improve their targets.
    ///
    /// The front of a search is too long for the cache, and no branch could guess which entries are stale.
    /// So each pass here asks for the memory that the next needs, and sifts without branching.
    #[inline(always)]
    fn next_batch<S: Simd>(&mut self, simd: S) -> bool {
        let (
            batch,
            GridMemory {
                queue,
                costs,
                slots,
                ..
            },
        ) = (&mut self.batch, &mut self.memory);
        batch.done = 0;
        batch.entries.clear();
        while batch.entries.is_empty() {
            queue.take(self.bound, MOST_NODES, &mut batch.entries);
            if batch.entries.is_empty() {
                return false;
            }
            batch.drop_stale(costs);
        }
        let entries = &batch.entries;
        for node in entries.iter().map(|entry| entry.node as usize) {
            let slot = &mut slots[node / AREA];
            slot.used = true;
            let edges = slot.edges.get_or_insert_with(|| {
                let edges = self.edges.tile(slot.tile);
                self.edge_bytes += edges.bytes();
                edges
            });
            edges.prefetch_start(node);
            prefetch_index(&*costs, node - SIDE);
            prefetch_index(&*costs, node + SIDE);
        }
        let leaving = |node: usize| {
            slots[node / AREA]
                .edges
                .as_ref()
                .map_or((&[][..], 0), |tile| tile.leaving_padded(node))
        };
        for (edges, count) in entries.iter().map(|entry| leaving(entry.node as usize)) {
            prefetch_index(edges, 0);
            prefetch_index(edges, count | 7);
        }
        for index in 0..entries.len() {
            let node = batch.entries[index].node as usize;
            batch.sift(
                simd,
                index,
                leaving(node),
                &slots[node / AREA].neighbours[quarter(node)],
                costs,
            );
        }
        batch.pack(simd);
        true
    }

    /// Expands up to `most` nodes of the batch, and counts them. However a batch is cut, the result is the same.
    #[inline(always)]
    fn expand(&mut self, most: u64) -> u64 {
        let first = self.batch.done;
        let end = self
            .batch
            .entries
            .len()
            .min(first.saturating_add(most as usize));
        for index in first..end {
            let Entry { node, g } = self.batch.entries[index];
            if !self.reopens {
                self.memory.costs[node as usize].g = -g;
            }
            if self.memory.slots[node as usize / AREA].has_exit {
                self.try_exit(node, g);
            }
        }
        let offers = self.batch.offers_of(first..end);
        for offer in offers.clone() {
            if self.batch.targets[offer] < AREA as u32 {
                self.batch.targets[offer] =
                    self.link(self.batch.source(offer), self.batch.step(offer));
            }
        }
        let (
            batch,
            GridMemory {
                costs,
                parent,
                queue,
                ..
            },
        ) = (&self.batch, &mut self.memory);
        let (costs, parent, scales) = (&mut costs[..], &mut parent[..], self.scales);
        self.keys.clear();
        self.keys.extend(offers.map(|offer| {
            let (node, g) = (batch.targets[offer], batch.costs[offer]);
            let (known, step) = (&mut costs[node as usize], &mut parent[node as usize]);
            // An earlier offer of the batch may have done better. This one is then queued all the same, and found stale.
            let improves = g < known.g;
            known.g = select_unpredictable(improves, g, known.g);
            *step = select_unpredictable(improves, batch.step(offer), *step);
            let key = g * scales.0 + known.h * scales.1;
            (
                key,
                queue.bucket(key),
                Entry {
                    node,
                    g: select_unpredictable(improves, g, f32::MAX),
                },
            )
        }));
        self.keys
            .iter()
            .for_each(|&(key, bucket, entry)| queue.push_to(bucket, key, entry));
        let (before, count) = (self.expanded, (end - first) as u64);
        (self.batch.done, self.expanded) = (end, before + count);
        if self.expanded / EDGES_IDLE_EXPANSIONS != before / EDGES_IDLE_EXPANSIONS {
            self.release_idle_edges();
        }
        count
    }

    fn has_work(&mut self) -> bool {
        self.batch.done < self.batch.entries.len()
            || dispatch!(self.level, simd => self.next_batch(simd))
    }

    #[inline(always)]
    fn reach(&mut self, node: u32, g: f32, step: Step) {
        let memory = &mut self.memory;
        let costs = &mut memory.costs[node as usize];
        costs.g = g;
        memory.parent[node as usize] = step;
        memory.queue.push(
            g * self.scales.0 + costs.h * self.scales.1,
            Entry { node, g },
        );
    }

    #[inline(never)]
    fn try_exit(&mut self, node: u32, g: f32) {
        if let Some(&(goal, last_cost)) = self.exits.get(&node)
            && self.arrival.is_none_or(|best| g + last_cost < best.cost)
        {
            self.arrival = Some(Arrival {
                cell: self.cell(node),
                goal,
                cost: g + last_cost,
            });
            self.bound = self.bound.min((g + last_cost) * self.scales.0);
        }
    }

    #[cold]
    fn release_idle_edges(&mut self) {
        for slot in &mut self.memory.slots {
            if !std::mem::take(&mut slot.used) {
                self.edge_bytes -= slot.edges.take().map_or(0, |edges| edges.bytes());
            }
        }
    }

    /// The node at the end of a move into a tile that the source's has not met yet.
    #[cold]
    fn link(&mut self, source: u32, step: Step) -> u32 {
        let cell = step.after(self.cell(source));
        let target = self.touch(cell);
        let slot = &mut self.memory.slots[source as usize / AREA];
        let tile = tile_of(cell).0;
        let neighbour = usize::from(tile.x != slot.tile.x) + 2 * usize::from(tile.y != slot.tile.y);
        slot.neighbours[quarter(source as usize)][neighbour] = target - target % AREA as u32;
        target
    }

    /// A cell's node, whose tile is made if this is its first touch.
    fn touch(&mut self, cell: Cell) -> u32 {
        self.node(cell).unwrap_or_else(|| {
            let (tile, index) = tile_of(cell);
            let slot = self.add_slot(tile);
            self.memory.slot_of.insert(tile, slot);
            slot * AREA as u32 + index as u32
        })
    }

    fn add_slot(&mut self, tile: Vector2<u32>) -> u32 {
        let GridMemory {
            slots,
            costs,
            parent,
            ..
        } = &mut self.memory;
        let (first, mut estimates) = (costs.len(), [0.0; AREA]);
        if let Some(estimate) = self.estimate.as_ref().filter(|_| first > 0) {
            estimate.fill(tile, &mut estimates);
        }
        costs.extend(estimates.iter().map(|&h| Costs {
            g: f32::INFINITY,
            h,
        }));
        parent.resize(first + AREA, Step::STAY);
        let neighbours = [[first as u32, 0, 0, 0]; 4];
        slots.push(Slot {
            tile,
            neighbours,
            edges: None,
            used: false,
            has_exit: false,
        });
        (first / AREA) as u32
    }

    fn node(&self, cell: Cell) -> Option<u32> {
        let (tile, index) = tile_of(cell);
        self.memory
            .slot_of
            .get(&tile)
            .map(|slot| slot * AREA as u32 + index as u32)
    }

    fn cell(&self, node: u32) -> Cell {
        self.memory.slots[node as usize / AREA].tile * SIDE as u32
            + Cell::new(node % 32, node / 32 % 32)
    }

    fn visit(&self, node: u32) -> Visit {
        let (cell, GridMemory { costs, parent, .. }) = (self.cell(node), &self.memory);
        let step = parent[node as usize];
        Visit {
            cell,
            parent: (step != Step::STAY).then(|| step.before(cell)),
            g: costs[node as usize].g.abs(),
            h: costs[node as usize].h,
        }
    }
}

/// The quarter of its tile that a node is in. No move is long enough to leave by a side that is not that quarter's.
#[inline(always)]
fn quarter(node: usize) -> usize {
    node >> 4 & 1 | node >> 8 & 2
}
