//! A tile that the flood has touched, and the offers that pass between such tiles.

use std::sync::{Arc, OnceLock};

use super::block::Block;
use crate::grid::edges::Hop;
use crate::grid::edges::{DenseTile, Link};
use crate::grid::heuristic::Heuristic;
use crate::grid::lines::Marks;
use crate::grid::tile::{AREA, Tile};

/// What the costs that have fallen in a tile are worth, which decides how soon it is relaxed.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    /// The least of those costs.
    pub g: f32,
    /// The least that a path through those cells and on to a goal can cost.
    pub f: f32,
}

impl Offer {
    pub const NONE: Self = Self {
        g: f32::INFINITY,
        f: f32::INFINITY,
    };

    pub fn is_some(self) -> bool {
        self.f.is_finite()
    }
}

pub(super) struct Slot {
    pub tile: Tile,
    pub block: Box<Block>,
    /// The cells whose costs have been lowered from outside since it was last relaxed.
    pub lowered: Marks,
    /// How many of its cells had been reached when it was last relaxed.
    pub reached_count: u32,
    /// Those of its cells. They are let go with the edges.
    estimates: Option<Box<[f32; AREA]>>,
    /// Held while the front is near.
    pub edges: Option<Arc<DenseTile>>,
    /// The last round in which the edges were fetched or used.
    pub used_in_round: u32,
    /// The best of the offers since it was last relaxed.
    pub waiting: Offer,
    /// Whether it is listed for a later round.
    pub is_deferred: bool,
    /// From the parent of each cell to the cell, once that has been asked for.
    pub hops: OnceLock<Box<[Hop]>>,
}

impl Slot {
    pub fn new(tile: Tile) -> Self {
        Self {
            tile,
            block: Box::new(Block::UNREACHED),
            lowered: Marks::default(),
            reached_count: 0,
            estimates: None,
            edges: None,
            used_in_round: 0,
            waiting: Offer::NONE,
            is_deferred: false,
            hops: OnceLock::new(),
        }
    }

    /// Lowers its costs by `links` from the tile whose costs are `beside`.
    #[inline(always)]
    pub fn receive(
        &mut self,
        links: &[Link],
        beside: &[f32; AREA],
        heuristic: Option<&Heuristic>,
    ) -> Offer {
        let costs = self.block.rows.as_flattened_mut();
        // The remainders change nothing, but spare the checks of bounds.
        let offered_by = |link: &Link| beside[usize::from(link.from) % AREA] + link.cost;
        let target_of = |link: &Link| usize::from(link.to) % AREA;
        let is_of_use = |link: &Link| offered_by(link) < costs[target_of(link)];
        let Some(first) = links.iter().position(is_of_use) else {
            return Offer::NONE;
        };

        let estimates = match heuristic {
            Some(heuristic) => &**self
                .estimates
                .get_or_insert_with(|| estimates_of(self.tile, heuristic)),
            None => &[0.0; AREA],
        };
        let mut offer = Offer::NONE;
        for link in &links[first..] {
            let offered = offered_by(link);
            let target = target_of(link);
            if offered < costs[target] {
                costs[target] = offered;
                self.lowered.add_cell(target);
                offer.g = lesser(offer.g, offered);
                offer.f = lesser(offer.f, offered + estimates[target]);
            }
        }
        offer
    }

    /// Lets go of all that can be worked out again.
    pub fn release(&mut self) {
        self.edges = None;
        self.estimates = None;
    }

    /// The costs of its cells, row by row.
    #[inline(always)]
    pub fn costs(&self) -> &[f32; AREA] {
        let (whole, _) = self.block.rows.as_flattened().as_chunks();
        &whole[0]
    }
}

fn estimates_of(tile: Tile, heuristic: &Heuristic) -> Box<[f32; AREA]> {
    let mut estimates = Box::new([0.0; AREA]);
    heuristic.fill(tile, &mut *estimates);
    estimates
}

/// One instruction, where `f32::min` would also look for NaN.
#[inline(always)]
fn lesser(one: f32, other: f32) -> f32 {
    if other < one { other } else { one }
}
