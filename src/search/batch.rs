//! Nodes that have left the queue together, and those of their edges that improve a target, found eight at a time.
//!
//! The work is cut into short passes. A store whose address waits on a slow load holds up the loads behind it, so one
//! pass writes its results in place and the next packs them.

use std::ops::Range;

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};

use super::grid::Costs;
use super::queue::Entry;
use crate::graph::{Edge, Step};

pub(super) const MOST_NODES: usize = 64;
const LANES: usize = 8;

/// Up to eight edges of one entry.
#[derive(Clone, Copy, Default)]
struct Sifted {
    targets: [u32; LANES],
    costs: [f32; LANES],
    edges: [u32; LANES],
    improves: u8,
    entry: u8,
}

#[derive(Default)]
pub(super) struct Batch {
    pub entries: Vec<Entry>,
    /// How many of them have been expanded.
    pub done: usize,
    sifted: Vec<Sifted>,
    /// Where each entry's offers start, and the last one's end.
    starts: Vec<usize>,
    pub targets: Vec<u32>,
    pub costs: Vec<f32>,
    edges: Vec<u32>,
}

impl Batch {
    /// Drops the entries whose nodes have since been reached for less.
    #[inline(always)]
    pub fn drop_stale(&mut self, costs: &[Costs]) {
        let is_current =
            |entry: &Entry| u64::from(costs[entry.node as usize].g.to_bits() == entry.g.to_bits());
        let (mut current, mut count) = (
            self.entries
                .iter()
                .rev()
                .fold(0, |flags, entry| flags << 1 | is_current(entry)),
            0,
        );
        while current != 0 {
            self.entries[count] = self.entries[current.trailing_zeros() as usize];
            (current, count) = (current & (current - 1), count + 1);
        }
        self.entries.truncate(count);
    }

    /// Compares an entry's edges with the costs known. Entries are sifted in order.
    /// `neighbours` are the first nodes of its tile and of the three that its edges can reach.
    #[inline(always)]
    pub fn sift<S: Simd>(
        &mut self,
        simd: S,
        entry: usize,
        (edges, count): (&[u32], usize),
        neighbours: &[u32; 4],
        costs: &[Costs],
    ) {
        let (Entry { node, g }, mut first) = (self.entries[entry], 0);
        let first_node = |neighbour: usize| u32x8::splat(simd, neighbours[neighbour]);
        loop {
            let edges = u32x8::from_slice(simd, &edges[first..first + LANES]);
            let columns = (edges & 31) + (node % 32).wrapping_sub(Step::BIAS);
            let rows = (edges & (31 << 5)) + (node & 31 << 5).wrapping_sub(Step::BIAS << 5);
            let (same_column, same_row) =
                ((columns & 32).simd_eq(0), (rows & (32 << 5)).simd_eq(0));
            let tiles = same_row.select(
                same_column.select(first_node(0), first_node(1)),
                same_column.select(first_node(2), first_node(3)),
            );
            let targets = (tiles | rows & (31 << 5) | columns & 31).to_array();
            let offered = f32x8::from_bits(edges & !Edge::STEP_BITS) + g;
            let mut known = [0.0; LANES];
            for (known, &target) in known.iter_mut().zip(&targets) {
                *known = costs[target as usize].g;
            }
            let is_real: mask32x8<S> =
                u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]).simd_lt((count - first) as u32);
            let improves =
                (offered.simd_lt(f32x8::from_slice(simd, &known)) & is_real).to_bitmask() as u8;
            self.sifted.push(Sifted {
                targets,
                costs: offered.to_array(),
                edges: edges.to_array(),
                improves,
                entry: entry as u8,
            });
            first += LANES;
            if first >= count {
                break;
            }
        }
    }

    /// Packs the edges that improve their targets into offers.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, simd: S) {
        let (room, mut end) = (self.targets.len().max(self.sifted.len() * LANES), 0);
        self.targets.resize(room, 0);
        self.costs.resize(room, 0.0);
        self.edges.resize(room, 0);
        self.starts.resize(MOST_NODES + 1, 0);
        let (targets, costs, edges) = (
            &mut self.targets[..room],
            &mut self.costs[..room],
            &mut self.edges[..room],
        );
        for sifted in &self.sifted {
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

    pub fn offers_of(&self, entries: Range<usize>) -> Range<usize> {
        self.starts[entries.start]..self.starts[entries.end]
    }

    #[inline(always)]
    pub fn step(&self, offer: usize) -> Step {
        Edge(self.edges[offer]).step()
    }

    /// The node that an offer comes from.
    pub fn source(&self, offer: usize) -> u32 {
        self.entries[self.starts[1..=self.entries.len()].partition_point(|&end| end <= offer)].node
    }
}
