//! Nodes that have left the queue together, and their offers: the edges that would lower a target's cost.
//!
//! The front of a search is too long for the cache, and no branch could guess which entries are stale or which edges
//! improve. So the work is cut into short passes, each of which asks for the memory that the next needs and filters by
//! masks (stream compaction). A store whose address waits on a slow load holds up the loads behind it, so one pass
//! writes its results in place and the next packs them.

use std::ops::Range;

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};
use prefetch_index::prefetch_index;

use super::nodes::{Costs, Neighbours, Nodes};
use super::queue::{Entry, Queue};
use crate::grid::bits::SetBits;
use crate::grid::edges::{Edge, Edges, Hop, PaddedEdges};
use crate::grid::tile::{LANES, SIDE};

/// A batch's entries have a bit each in a `u64`.
const MOST_ENTRIES: usize = u64::BITS as usize;
const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7];
/// The bit above a column's, which is set when a sum has left the tile to the left or to the right.
const COLUMN_CARRY: u32 = SIDE as u32;
/// The same for a row, which has left by the top or the bottom.
const ROW_CARRY: u32 = COLUMN_CARRY << Hop::ROW_SHIFT;

/// Up to eight edges of one entry, compared with the costs known.
#[derive(Clone, Copy, Default)]
struct Sifted {
    targets: [u32; LANES],
    /// The cost from the start by way of each edge.
    costs: [f32; LANES],
    edges: [u32; LANES],
    /// A bit for each edge that is an offer.
    improves: u8,
    /// The entry's index in the batch.
    entry: u8,
}

#[derive(Default)]
pub(super) struct Batch {
    pub entries: Vec<Entry>,
    /// How many of them have been expanded.
    pub done: usize,
    /// Whether their offers have been found.
    pub has_offers: bool,
    sifted: Vec<Sifted>,
    /// Where each entry's offers start, and the last one's end.
    starts: Vec<usize>,
    /// The node that each offer is made to.
    pub targets: Vec<u32>,
    /// The cost from the start that each offers.
    pub costs: Vec<f32>,
    /// The bits of each offer's [`Edge`].
    edges: Vec<u32>,
}

impl Batch {
    /// The entries that have not been expanded.
    #[inline(always)]
    pub fn waiting(&self) -> &[Entry] {
        &self.entries[self.done..]
    }

    /// If none waits, takes the next entries whose keys are under `bound`. Returns whether any waits then.
    #[inline(always)]
    pub fn refill(&mut self, queue: &mut Queue, bound: f32, nodes: &Nodes) -> bool {
        if !self.waiting().is_empty() {
            return true;
        }
        (self.done, self.has_offers) = (0, false);
        self.entries.clear();
        while self.entries.is_empty() {
            queue.take(bound, MOST_ENTRIES, &mut self.entries);
            if self.entries.is_empty() {
                return false;
            }
            self.drop_stale(&nodes.costs);
        }
        true
    }

    #[inline(always)]
    pub fn find_offers<S: Simd>(&mut self, simd: S, nodes: &mut Nodes, graph: &Edges) {
        self.prefetch(nodes, graph);
        for index in 0..self.entries.len() {
            self.sift(simd, index, nodes);
        }
        self.pack(simd);
        self.has_offers = true;
    }

    /// The offers that a run of entries makes.
    pub fn offers_of(&self, entries: Range<usize>) -> Range<usize> {
        self.starts[entries.start]..self.starts[entries.end]
    }

    #[inline(always)]
    pub fn hop(&self, offer: usize) -> Hop {
        Edge(self.edges[offer]).hop()
    }

    /// The node that an offer comes from.
    pub fn source(&self, offer: usize) -> u32 {
        let ends = &self.starts[1..=self.entries.len()];
        self.entries[ends.partition_point(|&end| end <= offer)].node
    }

    /// Drops the entries whose nodes have since been reached for less.
    #[inline(always)]
    fn drop_stale(&mut self, costs: &[Costs]) {
        let mut current = 0;
        for entry in self.entries.iter().rev() {
            let is_current = costs[entry.node as usize].g.to_bits() == entry.g.to_bits();
            current = current << 1 | u64::from(is_current);
        }
        let mut count = 0;
        for index in SetBits(current) {
            self.entries[count] = self.entries[index];
            count += 1;
        }
        self.entries.truncate(count);
    }

    /// Asks for the entries' edges, and for the costs in the rows above and below them.
    #[inline(always)]
    fn prefetch(&self, nodes: &mut Nodes, graph: &Edges) {
        for entry in &self.entries {
            let node = entry.node as usize;
            nodes.hold_edges(entry.node, graph).prefetch_start(node);
            prefetch_index(&nodes.costs[..], node - SIDE);
            prefetch_index(&nodes.costs[..], node + SIDE);
        }
        // Where the edges lie is known only once their starts have arrived.
        for entry in &self.entries {
            nodes.leaving(entry.node).prefetch();
        }
    }

    /// Compares an entry's edges with the costs known. Entries are sifted in order.
    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, index: usize, nodes: &Nodes) {
        let Entry { node, g } = self.entries[index];
        let PaddedEdges { bits, count } = nodes.leaving(node);
        let neighbours = nodes.neighbours(node);
        let costs = &nodes.costs[..];
        let mut first = 0;
        // An entry with no edges is sifted too, as `pack` marks the end of its offers from that.
        loop {
            let edges = u32x8::from_slice(simd, &bits[first..first + LANES]);
            let facings = ((edges >> Edge::TWIN_SHIFT) & Hop::TO_TWIN) ^ (node & nodes.facing_bit);
            let targets = (targets(simd, node, edges, neighbours) | facings).to_array();
            let offered = f32x8::from_bits(edges & Edge::COST_BITS) + g;
            let mut known = [0.0; LANES];
            for (known, &target) in known.iter_mut().zip(&targets) {
                *known = costs[target as usize].g;
            }
            let is_own: mask32x8<S> =
                u32x8::from_slice(simd, &LANE_NUMBERS).simd_lt((count - first) as u32);
            let improves = offered.simd_lt(f32x8::from_slice(simd, &known)) & is_own;
            self.sifted.push(Sifted {
                targets,
                costs: offered.to_array(),
                edges: edges.to_array(),
                improves: improves.to_bitmask() as u8,
                entry: index as u8,
            });
            first += LANES;
            if first >= count {
                break;
            }
        }
    }

    /// Packs the sifted edges that improve their targets into offers.
    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S) {
        // The lists only grow, so they are seldom filled with zeros.
        let room = self.targets.len().max(self.sifted.len() * LANES);
        self.targets.resize(room, 0);
        self.costs.resize(room, 0.0);
        self.edges.resize(room, 0);
        self.starts.resize(MOST_ENTRIES + 1, 0);
        // With one length for all three, one check of bounds serves.
        let targets = &mut self.targets[..room];
        let costs = &mut self.costs[..room];
        let edges = &mut self.edges[..room];

        let mut end = 0;
        for sifted in &self.sifted {
            // A whole vector is stored, offers first. The next one overwrites the rest.
            let improves = mask32x8::from_bitmask(simd, sifted.improves.into());
            u32x8::from_slice(simd, &sifted.targets)
                .compress(improves)
                .store_slice(&mut targets[end..end + LANES]);
            f32x8::from_slice(simd, &sifted.costs)
                .compress(improves)
                .store_slice(&mut costs[end..end + LANES]);
            u32x8::from_slice(simd, &sifted.edges)
                .compress(improves)
                .store_slice(&mut edges[end..end + LANES]);
            end += sifted.improves.count_ones() as usize;
            self.starts[usize::from(sifted.entry) + 1] = end;
        }
        self.sifted.clear();
    }
}

/// The nodes at which eight edges from `node` end.
///
/// A hop and a node keep their column and their row in the same bits, so each is added where it lies. A sum that
/// leaves the tile wraps round to the right place in the next one, and its carry picks that tile.
#[inline(always)]
fn targets<S: Simd>(simd: S, node: u32, edges: u32x8<S>, neighbours: &Neighbours) -> u32x8<S> {
    let column = (node & Hop::COLUMN_BITS).wrapping_sub(Hop::BIAS);
    let row = (node & Hop::ROW_BITS).wrapping_sub(Hop::BIAS << Hop::ROW_SHIFT);
    let columns = (edges & Hop::COLUMN_BITS) + column;
    let rows = (edges & Hop::ROW_BITS) + row;

    let stays_in_columns = (columns & COLUMN_CARRY).simd_eq(0);
    let stays_in_rows = (rows & ROW_CARRY).simd_eq(0);
    let if_in_rows = stays_in_columns.select(
        u32x8::splat(simd, neighbours.own),
        u32x8::splat(simd, neighbours.beside),
    );
    let if_out_of_rows = stays_in_columns.select(
        u32x8::splat(simd, neighbours.stacked),
        u32x8::splat(simd, neighbours.diagonal),
    );
    let first_nodes = stays_in_rows.select(if_in_rows, if_out_of_rows);
    first_nodes | (rows & Hop::ROW_BITS) | (columns & Hop::COLUMN_BITS)
}
