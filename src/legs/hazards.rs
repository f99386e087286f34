//! What legs keep away from, as a bit for each square of the grid. Tiles of bits are made on first touch.
//!
//! A run of 64 squares is then tested at once, and each patch's slope is worked out once and not for every leg.

use std::sync::{Arc, OnceLock};

use nalgebra::Vector2;

use super::floor::Floor;
use super::peaks::Peaks;
use crate::terrain::{Terrain, Window};

pub(super) const WORD: i64 = u64::BITS as i64;
pub(super) const TILE: i64 = 256;
pub(super) const WORDS_A_ROW: usize = (TILE / WORD) as usize;

pub(super) type Bits = [[u64; WORDS_A_ROW]; TILE as usize];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hazard {
    /// A cell that a mask or a cost factor closes.
    Blocked,
    /// A patch that is somewhere over the greatest slope.
    Steep,
    /// A patch with a corner too high to clear under the ceiling.
    High,
    /// A cell that a side of a zone passes through.
    ZoneSide,
    /// A cell of which a zone may close some part, at some height.
    NearZone,
    /// A cell that is wholly inside a zone, at every height.
    InZone,
}

const KINDS: usize = Hazard::InZone as usize + 1;

impl Hazard {
    /// From a place to the same in a grid whose lines are the sides of its squares. A patch starts at a cell's
    /// centre, and a cell's own square half a cell before that.
    pub fn shift(self) -> Vector2<f64> {
        match self {
            Self::Steep | Self::High => Vector2::zeros(),
            _ => Vector2::repeat(0.5),
        }
    }
}

/// The tiles of each kind of hazard, row by row. A kind that is never asked for takes no memory.
#[derive(Default)]
pub(crate) struct Hazards {
    pub(super) kinds: [OnceLock<Vec<OnceLock<Arc<Bits>>>>; KINDS],
    /// The highest ground, which is an aircraft's hazard.
    pub(super) peaks: Peaks,
    pub(super) floor: OnceLock<Option<Floor>>,
}

impl Hazards {
    /// The tiles that do not meet a window, for a terrain that is the same outside it.
    pub(super) fn outside(&self, window: Window, terrain: &Terrain) -> Self {
        let across = terrain.frame().width().div_ceil(TILE as usize);
        let mut kinds = self.kinds.clone();
        for tiles in kinds.iter_mut().filter_map(OnceLock::get_mut) {
            for block in window.blocks(TILE as usize) {
                tiles[block.y * across + block.x].take();
            }
        }
        let floor = self.floor.get().and_then(Option::as_ref);
        Self {
            kinds,
            peaks: Peaks::default(),
            floor: floor.map_or_else(OnceLock::new, |it| it.outside(window, terrain).into()),
        }
    }
}
