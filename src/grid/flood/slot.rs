//! A tile that the flood has touched, and the offers that pass between such tiles.

use std::sync::Arc;

use fearless_simd::{f32x8, prelude::*};

use super::block::{Block, Rim};
use super::sweep::VECTORS;
use crate::grid::edges::DenseTile;
use crate::grid::estimate::Estimate;
use crate::grid::lines::{BySide, Line};
use crate::grid::tile::{LANES, SIDE, Tile};

/// What a tile's new rim is worth, which decides how soon the tile is relaxed.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    /// The least of the costs that fell.
    pub g: f32,
    /// The least that a path through those cells and on to a goal can cost.
    pub f: f32,
}

impl Offer {
    pub const NONE: Self = Self {
        g: f32::INFINITY,
        f: f32::INFINITY,
    };
    /// Puts a tile in the first round.
    pub const START: Self = Self { g: 0.0, f: 0.0 };

    pub fn is_some(self) -> bool {
        self.f.is_finite()
    }

    /// The offer of a border's cells that have fallen from `before`, to less than some cell beside them in the rim.
    #[inline(always)]
    pub fn of_border<S: Simd>(
        simd: S,
        border: &Line,
        before: &Line,
        rim: &Rim,
        estimates: &Line,
    ) -> Self {
        let none = f32x8::splat(simd, f32::INFINITY);
        let mut g = none;
        let mut f = none;
        for vector in 0..VECTORS {
            let x = vector * LANES;
            let costs = f32x8::from_slice(simd, &border[x..x + LANES]);
            let dearest_beside = f32x8::from_slice(simd, &rim[x..][..LANES])
                .max(f32x8::from_slice(simd, &rim[x + 1..][..LANES]))
                .max(f32x8::from_slice(simd, &rim[x + 2..][..LANES]));
            let to_beat = dearest_beside.min(f32x8::from_slice(simd, &before[x..x + LANES]));
            let helpful = costs.simd_lt(to_beat).select(costs, none);
            g = g.min(helpful);
            f = f.min(helpful + f32x8::from_slice(simd, &estimates[x..x + LANES]));
        }
        Self {
            g: g.reduce_min(),
            f: f.reduce_min(),
        }
    }
}

pub(super) struct Slot {
    pub tile: Tile,
    pub block: Box<Block>,
    /// Whether a cost in it has ever fallen.
    pub is_entered: bool,
    /// Those of the block's borders. They are let go with the edges.
    estimates: Option<Box<BySide<Line>>>,
    /// Held while the front is near.
    pub edges: Option<Arc<DenseTile>>,
    /// The last round in which the edges were fetched or used.
    pub used_in_round: u32,
    /// The best of the offers since it was last relaxed.
    pub waiting: Offer,
    /// Whether it is listed for a later round.
    pub is_deferred: bool,
}

impl Slot {
    pub fn new(tile: Tile) -> Self {
        Self {
            tile,
            block: Box::new(Block::UNREACHED),
            is_entered: false,
            estimates: None,
            edges: None,
            used_in_round: 0,
            waiting: Offer::NONE,
            is_deferred: false,
        }
    }

    /// The estimates of its outermost cells, which are 0 in a flood that has no goal.
    #[inline(always)]
    pub fn border_estimates(&mut self, estimate: Option<&Estimate>) -> &BySide<Line> {
        self.estimates.get_or_insert_with(|| {
            let mut rows = [[0.0; SIDE]; SIDE];
            if let Some(estimate) = estimate {
                estimate.fill(self.tile, rows.as_flattened_mut());
            }
            Box::new(BySide::borders_of_rows(&rows))
        })
    }

    /// Lets go of all that can be worked out again.
    pub fn release(&mut self) {
        self.edges = None;
        self.estimates = None;
    }

    /// The costs of its cells, row by row.
    pub fn costs(&self) -> &[f32] {
        self.block.rows.as_flattened()
    }
}
