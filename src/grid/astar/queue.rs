//! The open list: a bucket queue (Dial, 1969), with a binary heap for the keys that lie beyond its buckets.
//!
//! Keys are rounded to whole buckets, so pushing and popping take constant time. With a consistent estimate the least key
//! never falls, and so the buckets form a ring whose emptied ones are used again for the keys ahead.
//!
//! Nothing is ever removed or lowered. A node that is reached for less is pushed again, and the old entry goes stale.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The buckets in the ring. They span several edges at the finest grain, so few keys go to the heap.
const RING: usize = 4096;
/// Adding this to a float leaves its nearest whole number in the low bits, which is quicker than a cast.
/// A bucket's number is all the bits of that sum.
const ROUNDER: f64 = (1_u64 << 52) as f64;

/// A node, and the cost at which it was reached.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    pub node: u32,
    pub g: f32,
}

/// An entry of the heap. The least key leaves first, and of equal keys the one that has come farthest.
/// Costs are held as bits, since floats that are not negative sort as integers do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    key_bits: Reverse<u32>,
    g_bits: u32,
    node: u32,
}

impl Ranked {
    fn new(key: f32, entry: Entry) -> Self {
        Self {
            key_bits: Reverse(key.to_bits()),
            g_bits: entry.g.to_bits(),
            node: entry.node,
        }
    }

    fn key(self) -> f32 {
        f32::from_bits(self.key_bits.0)
    }

    fn entry(self) -> Entry {
        Entry {
            node: self.node,
            g: f32::from_bits(self.g_bits),
        }
    }
}

/// Entries leave in the order of their buckets. Within one the order is that of arrival, so a search that
/// wants the optimum must be ready to reopen a node, and must empty the bucket that holds its goal's cost.
pub(super) struct Queue {
    ring: Box<[Vec<Entry>; RING]>,
    /// Emptied buckets. The latest is still in the cache, so it is used first.
    spare: Vec<Vec<Entry>>,
    /// The bucket that is being emptied.
    current: u64,
    /// How many of its entries have left.
    taken: usize,
    /// No bucket after this one holds anything.
    farthest: u64,
    /// With 0 every entry goes to the heap, which is exact and takes keys in any order.
    buckets_per_cost: f64,
    /// How many buckets from the current one are in use: all of the ring, or none.
    reach: u64,
    heap: BinaryHeap<Ranked>,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            ring: Box::new([const { Vec::new() }; RING]),
            spare: Vec::new(),
            current: 0,
            taken: 0,
            farthest: 0,
            buckets_per_cost: 0.0,
            reach: 0,
            heap: BinaryHeap::new(),
        }
    }
}

impl Queue {
    /// Empties it for a new search, and keeps its memory. With no `buckets_per_cost` it is a plain heap.
    pub fn reset(&mut self, buckets_per_cost: f64) {
        for bucket in self.current..=self.farthest {
            self.recycle(bucket);
        }
        self.heap.clear();
        self.current = ROUNDER.to_bits();
        self.taken = 0;
        self.farthest = 0;
        self.buckets_per_cost = buckets_per_cost;
        self.reach = if buckets_per_cost > 0.0 {
            RING as u64
        } else {
            0
        };
    }

    /// The bucket in which a key belongs.
    #[inline(always)]
    pub fn bucket(&self, key: f32) -> u64 {
        // Rounding may put a key just behind the current bucket.
        self.nearest_bucket(key).max(self.current)
    }

    #[inline(always)]
    pub fn push(&mut self, key: f32, entry: Entry) {
        self.push_to(self.bucket(key), key, entry);
    }

    /// As [`Self::push`], for a caller that has worked out the key's bucket.
    #[inline(always)]
    pub fn push_to(&mut self, bucket: u64, key: f32, entry: Entry) {
        let entries = &mut self.ring[bucket as usize % RING];
        if bucket - self.current < self.reach && entries.len() < entries.capacity() {
            entries.push(entry);
        } else {
            self.push_slowly(key, entry);
        }
    }

    /// Moves up to `most` entries of the lowest bucket to `out`, unless every key that is left is `bound` or more.
    pub fn take(&mut self, bound: f32, most: usize, out: &mut Vec<Entry>) {
        if self.reach == 0 {
            if let Some(next) = self.heap.pop()
                && next.key() < bound
            {
                out.push(next.entry());
            }
            return;
        }
        while self.waiting_in_current().is_empty() {
            if !self.advance() {
                return;
            }
        }
        if self.current <= self.nearest_bucket(bound) {
            let waiting = self.waiting_in_current();
            let count = waiting.len().min(most);
            out.extend_from_slice(&waiting[..count]);
            self.taken += count;
        }
    }

    /// Every entry that is waiting, in no order.
    pub fn waiting(&self) -> impl Iterator<Item = Entry> + '_ {
        let buckets = self.current..=self.farthest;
        let near = buckets.flat_map(|bucket| &self.ring[bucket as usize % RING]);
        let far = self.heap.iter().map(|ranked| ranked.entry());
        near.skip(self.taken).copied().chain(far)
    }

    #[inline(always)]
    fn nearest_bucket(&self, key: f32) -> u64 {
        (f64::from(key) * self.buckets_per_cost + ROUNDER).to_bits()
    }

    #[inline(always)]
    fn waiting_in_current(&self) -> &[Entry] {
        &self.ring[self.current as usize % RING][self.taken..]
    }

    /// The rare pushes: beyond the ring, or to a bucket that needs memory.
    #[inline(never)]
    fn push_slowly(&mut self, key: f32, entry: Entry) {
        let bucket = self.bucket(key);
        if bucket - self.current >= self.reach {
            self.heap.push(Ranked::new(key, entry));
            return;
        }
        let entries = &mut self.ring[bucket as usize % RING];
        if entries.capacity() == 0 {
            *entries = self.spare.pop().unwrap_or_default();
            self.farthest = self.farthest.max(bucket);
        }
        entries.push(entry);
    }

    /// Leaves the emptied bucket for the next that may hold anything. Returns whether there is one.
    #[inline(always)]
    fn advance(&mut self) -> bool {
        self.recycle(self.current);
        self.taken = 0;
        if self.current < self.farthest {
            self.current += 1;
        } else if let Some(next) = self.heap.peek() {
            self.current = self.bucket(next.key());
        } else {
            return false;
        }
        while let Some(&next) = self.heap.peek()
            && self.bucket(next.key()) == self.current
        {
            self.heap.pop();
            self.push_to(self.current, next.key(), next.entry());
        }
        true
    }

    /// Empties a bucket, and keeps its memory for another.
    fn recycle(&mut self, bucket: u64) {
        let mut entries = std::mem::take(&mut self.ring[bucket as usize % RING]);
        if entries.capacity() > 0 {
            entries.clear();
            self.spare.push(entries);
        }
    }
}
