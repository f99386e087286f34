//! The loop of A*: take a batch of nodes from the queue, apply their offers, and queue the targets.
//!
//! A goal need not be a cell, so the search has exits: cells from which a goal is reached for a last cost. It ends when
//! no key in the queue is under the cheapest arrival. With a weight over 1 it is weighted A* (Pohl, 1970), which never
//! reopens a node.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashMap;

use super::batch::Batch;
use super::nodes::{Nodes, Visit};
use super::queue::{Entry, Queue};
use crate::grid::edges::{EdgeTile, Edges, Hop};
use crate::grid::heuristic::Heuristic;
use crate::grid::tile::{AREA, Cell, Tile};
use crate::search::{Job, Weight};
use crate::threads;

/// Edges that no expansion has used for this many are let go, so that memory follows the front and not the area.
const EDGES_IDLE_EXPANSIONS: u64 = 1 << 18;
/// The `g` of an entry that is stale from the start: no node has it.
const STALE: f32 = f32::MAX;

/// A grid of no more cells than this stays in the cache, and gains nothing from long batches.
const SMALL_GRID_CELLS: usize = 4 * AREA;

/// How many of the queue's buckets span the cost of a typical edge.
///
/// Wide buckets make long batches, at the price of a few nodes expanded twice. The better the estimate, the closer
/// together the keys of the front lie, and the narrower the buckets can be.
mod buckets_per_edge {
    pub const WITHOUT_ESTIMATE: f64 = 4.0;
    pub const WITH_ESTIMATE: f64 = 16.0;
    pub const WITH_LANDMARKS: f64 = 256.0;
    pub const ON_SMALL_GRID: f64 = 1024.0;
}

/// What a search allocates, which the next one can take over.
#[derive(Default)]
pub(crate) struct GridMemory {
    nodes: Nodes,
    queue: Queue,
}

/// The cheapest way out of the graph found so far.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arrival {
    /// The exit.
    pub cell: Cell,
    /// The index that [`GridSearch::add_exit`] was given.
    pub goal: usize,
    /// From the start to the goal.
    pub cost: f32,
}

/// A way from a node to a goal.
#[derive(Clone, Copy)]
struct Exit {
    goal: usize,
    cost: f32,
}

/// What `g` and `h` are multiplied by to make a key.
#[derive(Clone, Copy)]
struct Scales {
    g: f32,
    h: f32,
}

impl Scales {
    #[inline(always)]
    fn key(self, g: f32, h: f32) -> f32 {
        g * self.g + h * self.h
    }
}

/// An entry on its way into the queue.
#[derive(Clone, Copy, Default)]
struct Keyed {
    key: f32,
    bucket: u64,
    entry: Entry,
}

/// One search of the grid, which can be run in slices. However it is sliced, the result is the same.
pub(crate) struct GridSearch {
    edges: Arc<Edges>,
    /// With none it is Dijkstra's algorithm.
    heuristic: Option<Heuristic>,
    nodes: Nodes,
    queue: Queue,
    scales: Scales,
    /// Whether a node that has been expanded can still be reached for less.
    reopens: bool,
    /// The cheapest exit of each node that has one.
    exits: FxHashMap<u32, Exit>,
    arrival: Option<Arrival>,
    /// No node with this key or more is worth expanding.
    bound: f32,
    expanded: u64,
    batch: Batch,
    /// A tile whose edges are being built over several slices of time.
    building: Option<(Tile, Job<'static, Arc<EdgeTile>>)>,
    /// Working memory for [`Self::apply`].
    keyed: Vec<Keyed>,
    level: Level,
}

impl GridSearch {
    /// `typical_edge_cost` sets the queue's grain: it affects the speed and never the cost that is found.
    pub fn new(
        edges: Arc<Edges>,
        heuristic: Option<Heuristic>,
        weight: Weight,
        typical_edge_cost: f64,
        mut memory: GridMemory,
    ) -> Self {
        let buckets_per_cost = grain(&edges, heuristic.as_ref()) / typical_edge_cost;
        // A weighted search's keys fall as it nears the goal, which only the heap allows.
        let has_buckets = weight.is_exact() && buckets_per_cost.is_finite();
        memory
            .queue
            .reset(if has_buckets { buckets_per_cost } else { 0.0 });
        memory.nodes.reset(edges.has_facings);
        let (g_scale, h_scale) = weight.scales();
        Self {
            edges,
            heuristic,
            nodes: memory.nodes,
            queue: memory.queue,
            scales: Scales {
                g: g_scale as f32,
                h: h_scale as f32,
            },
            reopens: weight.is_exact(),
            exits: FxHashMap::default(),
            arrival: None,
            bound: f32::INFINITY,
            expanded: 0,
            batch: Batch::default(),
            building: None,
            keyed: Vec::new(),
            level: Level::new(),
        }
    }

    /// Paths may start at this cell, having cost `cost` already.
    pub fn add_start(&mut self, cell: Cell, cost: f32) {
        let node = self.nodes.touch(cell, self.heuristic.as_ref());
        let known = &mut self.nodes.costs[node as usize];
        if cost < known.g {
            known.g = cost;
            self.nodes.arrived_by[node as usize] = Hop::STAY;
            let key = self.scales.key(cost, known.h);
            self.queue.push(key, Entry { node, g: cost });
        }
    }

    /// From this cell the goal is reached for `cost` more.
    pub fn add_exit(&mut self, cell: Cell, goal: usize, cost: f32) {
        let node = self.nodes.touch(cell, self.heuristic.as_ref());
        self.nodes.mark_exit(node);
        let exit = Exit { goal, cost };
        let cheapest = self.exits.entry(node).or_insert(exit);
        if cost < cheapest.cost {
            *cheapest = exit;
        }
    }

    /// Ignores every path that costs this much or more.
    pub fn set_bound(&mut self, cost: f32) {
        self.bound = cost * self.scales.g;
    }

    /// Expands up to `count` nodes, and returns whether the search is over. Within a slice of time it may stop short, having
    /// built a part of a tile's edges.
    pub fn run(&mut self, mut count: u64) -> bool {
        while count > 0 {
            if threads::is_in_a_slice() && self.builds_edges() {
                return false;
            }
            if !self.find_work() {
                return true;
            }
            count -= self.expand(count);
        }
        false
    }

    /// Expands one node, unless the search is over.
    pub fn step(&mut self) -> Option<Visit> {
        if !self.find_work() {
            return None;
        }
        let visit = self.nodes.visit(self.batch.waiting()[0].node);
        self.expand(1);
        Some(visit)
    }

    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    pub fn arrival(&self) -> Option<Arrival> {
        self.arrival
    }

    pub fn parent_of(&self, cell: Cell) -> Option<Cell> {
        self.nodes.visit(self.nodes.find(cell)?).parent
    }

    /// The cells from a start to a cell that has been reached.
    pub fn path_to(&self, cell: Cell) -> Vec<Cell> {
        let backwards = std::iter::successors(Some(cell), |&cell| self.parent_of(cell));
        let mut path: Vec<_> = backwards.collect();
        path.reverse();
        path
    }

    /// Every cell that has been reached.
    pub fn reached(&self) -> impl Iterator<Item = Visit> + '_ {
        self.nodes.reached()
    }

    /// The cells that are reached and not yet expanded.
    pub fn open(&self) -> impl Iterator<Item = Visit> + '_ {
        let in_batch = self.batch.waiting().iter().copied();
        let waiting = self.queue.waiting().chain(in_batch);
        waiting
            .filter(|entry| self.nodes.costs[entry.node as usize].g == entry.g)
            .map(|entry| self.nodes.visit(entry.node))
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes()
    }

    /// Gives up its memory for another search to use. It must not be run again.
    pub fn take_memory(&mut self) -> GridMemory {
        self.nodes.release_edges();
        GridMemory {
            nodes: std::mem::take(&mut self.nodes),
            queue: std::mem::take(&mut self.queue),
        }
    }

    /// Refills the batch if it is done, and returns whether any node waits in it.
    fn find_work(&mut self) -> bool {
        let has_work = self.batch.refill(&mut self.queue, self.bound, &self.nodes);
        if has_work && !self.batch.has_offers {
            dispatch!(self.level, simd => self.batch.find_offers(simd, &mut self.nodes, &self.edges));
        }
        has_work
    }

    /// Takes one step of building the edges that the next batch lacks, if it lacks any.
    fn builds_edges(&mut self) -> bool {
        if let Some((first, job)) = &mut self.building {
            if let Some(built) = job.resume() {
                self.nodes.hold_built(*first, built);
                self.building = None;
            }
            return true;
        }
        if self.batch.refill(&mut self.queue, self.bound, &self.nodes) && !self.batch.has_offers {
            let mut unheld = self
                .batch
                .entries
                .iter()
                .filter_map(|entry| self.nodes.unheld_tile(entry.node));
            self.building = unheld
                .find(|&first| self.edges.kept_tile(first).is_none())
                .map(|first| {
                    let edges = self.edges.clone();
                    (first, Job::new(async move { edges.new_tile(first).await }))
                });
        }
        self.building.is_some()
    }

    /// Expands up to `most` nodes of the batch, and counts them.
    #[inline(always)]
    fn expand(&mut self, most: u64) -> u64 {
        let first = self.batch.done;
        let end = first
            .saturating_add(most as usize)
            .min(self.batch.entries.len());
        for index in first..end {
            self.close(self.batch.entries[index]);
        }
        let offers = self.batch.offers_of(first..end);
        self.link_new_tiles(offers.clone());
        self.apply(offers);
        self.batch.done = end;

        let count = (end - first) as u64;
        let period = self.expanded / EDGES_IDLE_EXPANSIONS;
        self.expanded += count;
        if self.expanded / EDGES_IDLE_EXPANSIONS != period {
            self.nodes.release_idle_edges();
        }
        count
    }

    /// Closes a node unless the search reopens them, and takes its exit if it has one.
    #[inline(always)]
    fn close(&mut self, Entry { node, g }: Entry) {
        if !self.reopens {
            self.nodes.costs[node as usize].g = -g;
        }
        if self.nodes.may_be_exit(node) {
            self.try_exit(node, g);
        }
    }

    #[inline(never)]
    fn try_exit(&mut self, node: u32, g: f32) {
        let Some(exit) = self.exits.get(&node) else {
            return;
        };
        let cost = g + exit.cost;
        if self.arrival.is_none_or(|best| cost < best.cost) {
            self.arrival = Some(Arrival {
                cell: self.nodes.cell(node),
                goal: exit.goal,
                cost,
            });
            self.bound = self.bound.min(cost * self.scales.g);
        }
    }

    /// Gives a true target to each offer that leads into a tile which its source's had not met.
    #[inline(always)]
    fn link_new_tiles(&mut self, offers: Range<usize>) {
        for offer in offers {
            if Nodes::is_stand_in(self.batch.targets[offer]) {
                let source = self.batch.source(offer);
                let hop = self.batch.hop(offer);
                self.batch.targets[offer] = self.nodes.link(source, hop, self.heuristic.as_ref());
            }
        }
    }

    /// Lowers the costs of the offers' targets, and queues them.
    ///
    /// An earlier offer of the batch may have done better since this one was sifted, which no branch could foresee.
    /// So the old values are written back, and the entry is queued all the same, to be found stale. Queueing branches,
    /// and so has a pass of its own.
    #[inline(always)]
    fn apply(&mut self, offers: Range<usize>) {
        if self.keyed.len() < offers.len() {
            self.keyed.resize(offers.len(), Keyed::default());
        }
        let keyed = &mut self.keyed[..offers.len()];
        let costs = &mut self.nodes.costs[..];
        let arrived_by = &mut self.nodes.arrived_by[..];
        let scales = self.scales;
        for (keyed, offer) in keyed.iter_mut().zip(offers) {
            let node = self.batch.targets[offer];
            let offered = self.batch.costs[offer];
            let known = &mut costs[node as usize];
            let hop = &mut arrived_by[node as usize];
            let improves = offered < known.g;
            known.g = select_unpredictable(improves, offered, known.g);
            *hop = select_unpredictable(improves, self.batch.hop(offer), *hop);
            let key = scales.key(offered, known.h);
            let g = select_unpredictable(improves, offered, STALE);
            *keyed = Keyed {
                key,
                bucket: self.queue.bucket(key),
                entry: Entry { node, g },
            };
        }
        for keyed in keyed {
            self.queue.push_to(keyed.bucket, keyed.key, keyed.entry);
        }
    }
}

/// The [`buckets_per_edge`] that suit a search.
fn grain(edges: &Edges, heuristic: Option<&Heuristic>) -> f64 {
    let frame = edges.legs.terrain.frame();
    if frame.width() * frame.height() <= SMALL_GRID_CELLS {
        return buckets_per_edge::ON_SMALL_GRID;
    }
    match heuristic {
        Some(heuristic) if heuristic.is_sharp() => buckets_per_edge::WITH_LANDMARKS,
        Some(_) => buckets_per_edge::WITH_ESTIMATE,
        None => buckets_per_edge::WITHOUT_ESTIMATE,
    }
}
