//! The order in which a flood relaxes its tiles.
//!
//! A round takes the tiles whose `f`, the estimate of a whole path, is within a window of the least. That keeps the
//! flood heading for its goal. Within the round they go by `g`, the cost from the start, as costs flow outwards and in
//! that order a tile is seldom relaxed again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::slot::{Offer, Slot};

/// A tile's turn in a round. It is stale if the tile has been relaxed since, or offered less.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    /// Floats that are not negative sort as their bits do.
    g_bits: u32,
    slot: usize,
}

/// The slots that wait to be relaxed, by their indices.
pub(super) struct Rounds {
    /// A round takes the tiles whose `f` is within this of the least.
    window: f32,
    /// How many rounds have begun.
    number: u32,
    /// The greatest `f` of this round.
    limit: f32,
    due: BinaryHeap<Reverse<Turn>>,
    /// The slots whose offers are past the limit.
    deferred: Vec<usize>,
}

impl Rounds {
    pub fn new(window: f32) -> Self {
        Self {
            window,
            number: 0,
            limit: 0.0,
            due: BinaryHeap::new(),
            deferred: Vec::new(),
        }
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// The greatest `f` that the next round takes, if it follows on from this one.
    pub fn horizon(&self) -> f32 {
        self.limit + self.window
    }

    /// Adds an offer to those that a slot has, and lists the slot for this round or a later one.
    pub fn offer(&mut self, slots: &mut [Slot], index: usize, offer: Offer) {
        let slot = &mut slots[index];
        let is_better = offer.g < slot.waiting.g || offer.f < slot.waiting.f;
        slot.waiting.g = slot.waiting.g.min(offer.g);
        slot.waiting.f = slot.waiting.f.min(offer.f);
        if slot.waiting.f > self.limit {
            if !slot.is_deferred {
                slot.is_deferred = true;
                self.deferred.push(index);
            }
        } else if is_better {
            self.due.push(turn(index, slot));
        }
    }

    /// The next slot of this round through which a path may cost less than `bound`.
    pub fn next_due(&mut self, slots: &[Slot], bound: f32) -> Option<usize> {
        while let Some(Reverse(turn)) = self.due.pop() {
            let waiting = slots[turn.slot].waiting;
            if waiting.g.to_bits() == turn.g_bits && waiting.f < bound {
                return Some(turn.slot);
            }
        }
        None
    }

    /// The slots that have turns left in this round, stale or not, in no order.
    pub fn due(&self) -> impl Iterator<Item = usize> + '_ {
        self.due.iter().map(|Reverse(turn)| turn.slot)
    }

    /// Begins the next round, and returns whether any slot is due in it.
    pub fn begin(&mut self, slots: &mut [Slot], bound: f32) -> bool {
        let offers = self.deferred.iter().map(|&index| slots[index].waiting.f);
        let least = offers.fold(f32::INFINITY, f32::min);
        self.number += 1;
        self.limit = least + self.window;
        for &index in &self.deferred {
            let slot = &mut slots[index];
            let is_due = slot.waiting.f <= self.limit && slot.waiting.f < bound;
            if is_due {
                self.due.push(turn(index, slot));
            }
            slot.is_deferred = !is_due && slot.waiting.is_some();
        }
        self.deferred.retain(|&index| slots[index].is_deferred);
        least < bound
    }
}

fn turn(index: usize, slot: &Slot) -> Reverse<Turn> {
    Reverse(Turn {
        g_bits: slot.waiting.g.to_bits(),
        slot: index,
    })
}
