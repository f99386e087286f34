//! The open list of a grid search: a ring of narrow buckets, and a heap for what lies beyond it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const RING: usize = 4096;
/// Adding this to a float leaves its nearest whole number in the low bits, which is quicker than a cast.
const ROUNDER: f64 = (1_u64 << 52) as f64;

/// A node, and the cost at which it was reached.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub node: u32,
    pub g: f32,
}

/// Entries leave in the order of their buckets. Within one the order is that of arrival, so a search that
/// wants the optimum must be ready to reopen a node, and must empty the bucket that holds its goal's cost.
pub(super) struct Queue {
    ring: Box<[Vec<Entry>; RING]>,
    /// Emptied buckets. The latest is still in the cache, so it is used first.
    spare: Vec<Vec<Entry>>,
    /// The bucket that is being emptied.
    current: u64,
    taken: usize,
    /// No bucket after this one holds anything.
    farthest: u64,
    /// With 0 every entry goes to the heap, which is exact and takes keys in any order.
    buckets_per_cost: f64,
    /// How many buckets from the current one are in use: all of the ring, or none.
    reach: u64,
    /// By key and then by the greater cost so far, as bits: floats that are not negative sort as integers.
    heap: BinaryHeap<(Reverse<u32>, u32, u32)>,
}

impl Default for Queue {
    fn default() -> Self {
        let (ring, heap) = (Box::new([const { Vec::new() }; RING]), BinaryHeap::new());
        Self {
            ring,
            spare: Vec::new(),
            current: 0,
            taken: 0,
            farthest: 0,
            buckets_per_cost: 0.0,
            reach: 0,
            heap,
        }
    }
}

impl Queue {
    pub fn reset(&mut self, buckets_per_cost: f64) {
        (self.current..=self.farthest).for_each(|bucket| self.recycle(bucket));
        self.heap.clear();
        (self.current, self.farthest, self.taken) = (ROUNDER.to_bits(), 0, 0);
        (self.buckets_per_cost, self.reach) = (
            buckets_per_cost,
            if buckets_per_cost > 0.0 {
                RING as u64
            } else {
                0
            },
        );
    }

    #[inline(always)]
    pub fn push(&mut self, key: f32, entry: Entry) {
        self.push_to(self.bucket(key), key, entry);
    }

    /// `bucket` is the key's.
    #[inline(always)]
    pub fn push_to(&mut self, bucket: u64, key: f32, entry: Entry) {
        let entries = &mut self.ring[bucket as usize % RING];
        if bucket - self.current < self.reach && entries.len() < entries.capacity() {
            entries.push(entry);
        } else {
            self.push_slowly(key, entry);
        }
    }

    #[inline(never)]
    fn push_slowly(&mut self, key: f32, entry: Entry) {
        let bucket = self.bucket(key);
        if bucket - self.current >= self.reach {
            return self
                .heap
                .push((Reverse(key.to_bits()), entry.g.to_bits(), entry.node));
        }
        let entries = &mut self.ring[bucket as usize % RING];
        if entries.capacity() == 0 {
            *entries = self.spare.pop().unwrap_or_default();
            self.farthest = self.farthest.max(bucket);
        }
        entries.push(entry);
    }

    /// Moves up to `most` entries of the lowest bucket to `out`, unless every key that is left is `bound` or more.
    pub fn take(&mut self, bound: f32, most: usize, out: &mut Vec<Entry>) {
        if self.reach == 0 {
            let next = self
                .heap
                .pop()
                .filter(|(Reverse(key), ..)| f32::from_bits(*key) < bound);
            return out.extend(next.map(|(_, g, node)| Entry {
                node,
                g: f32::from_bits(g),
            }));
        }
        while self.taken == self.ring[self.current as usize % RING].len() {
            self.recycle(self.current);
            self.taken = 0;
            self.current = match self.heap.peek() {
                _ if self.current < self.farthest => self.current + 1,
                Some(&(Reverse(key), ..)) => self.bucket(f32::from_bits(key)),
                None => return,
            };
            while let Some(&(Reverse(key), g, node)) = self.heap.peek()
                && self.bucket(f32::from_bits(key)) == self.current
            {
                self.heap.pop();
                self.push(
                    0.0,
                    Entry {
                        node,
                        g: f32::from_bits(g),
                    },
                );
            }
        }
        if self.current <= (f64::from(bound) * self.buckets_per_cost + ROUNDER).to_bits() {
            let waiting = &self.ring[self.current as usize % RING][self.taken..];
            out.extend_from_slice(&waiting[..waiting.len().min(most)]);
            self.taken += waiting.len().min(most);
        }
    }

    #[inline(always)]
    pub fn bucket(&self, key: f32) -> u64 {
        // Rounding may put a key just behind the current bucket.
        (f64::from(key) * self.buckets_per_cost + ROUNDER)
            .to_bits()
            .max(self.current)
    }

    fn recycle(&mut self, bucket: u64) {
        let mut entries = std::mem::take(&mut self.ring[bucket as usize % RING]);
        entries.clear();
        self.spare
            .extend(Some(entries).filter(|entries| entries.capacity() > 0));
    }

    /// Every entry that is waiting, in no order.
    pub fn waiting(&self) -> impl Iterator<Item = Entry> + '_ {
        let near = (self.current..=self.farthest)
            .flat_map(|bucket| &self.ring[bucket as usize % RING])
            .skip(self.taken);
        near.copied()
            .chain(self.heap.iter().map(|&(_, g, node)| Entry {
                node,
                g: f32::from_bits(g),
            }))
    }
}
