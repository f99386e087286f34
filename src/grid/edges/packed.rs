//! An edge in 32 bits, so that one vector loads eight of them and a search reads little memory.
//!
//! ```text
//!        31        30                            10 9        5 4        0
//! | other facing | the high bits of an f32: cost  | rows + 16 | columns + 16 |
//! ```
//!
//! The low ten bits are laid out as a cell's index within its tile is, so they can be added to one in place.

use nalgebra::Vector2;

use crate::grid::tile::cell_of;
use crate::grid::tile::{AREA, Cell, SIDE, cell_beyond, twin_of};

/// A move's offset in ten bits, and in the next whether it ends at a node of the other facing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::grid) struct Hop(u16);

impl Hop {
    /// Added to the columns and to the rows, so that neither is negative.
    pub const BIAS: u32 = SIDE as u32 / 2;
    /// Where the rows start.
    pub const ROW_SHIFT: u32 = SIDE.ilog2();
    pub const COLUMN_BITS: u32 = SIDE as u32 - 1;
    pub const ROW_BITS: u32 = Self::COLUMN_BITS << Self::ROW_SHIFT;
    pub const TO_TWIN: u32 = AREA as u32;
    /// No move at all.
    pub const STAY: Self = Self::new(0, 0);

    #[inline(always)]
    pub const fn new(columns: i32, rows: i32) -> Self {
        let columns = columns + Self::BIAS as i32;
        let rows = rows + Self::BIAS as i32;
        Self((rows << Self::ROW_SHIFT | columns) as u16)
    }

    /// The same move, if it ends at a node of the other facing.
    #[inline(always)]
    pub const fn to_twin(self) -> Self {
        Self(self.0 | Self::TO_TWIN as u16)
    }

    pub fn between(from: Cell, to: Cell) -> Self {
        let offset = cell_of(to).cast::<i32>() - cell_of(from).cast();
        let hop = Self::new(offset.x, offset.y);
        if hop.after(from) == to {
            hop
        } else {
            hop.to_twin()
        }
    }

    fn faced(self, node: Cell) -> Cell {
        if self == self.to_twin() {
            twin_of(node)
        } else {
            node
        }
    }

    pub fn offset(self) -> Vector2<i32> {
        let columns = u32::from(self.0) & Self::COLUMN_BITS;
        let rows = (u32::from(self.0) & Self::ROW_BITS) >> Self::ROW_SHIFT;
        Vector2::new(columns as i32, rows as i32).add_scalar(-(Self::BIAS as i32))
    }

    /// Where it ends, if it starts at `cell`.
    pub fn after(self, cell: Cell) -> Cell {
        self.faced(cell_beyond(cell, self.offset()))
    }

    /// Where it starts, if it ends at `cell`.
    pub fn before(self, cell: Cell) -> Cell {
        self.faced(cell_beyond(cell, -self.offset()))
    }
}

/// A [`Hop`] and its cost. The cost is rounded up to make room, by 1 part in 8,192 at most, so estimates stay under it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::grid) struct Edge(pub u32);

impl Edge {
    const HOP_BITS: u32 = Hop::ROW_BITS | Hop::COLUMN_BITS;
    pub const COST_BITS: u32 = (u32::MAX >> 1) & !Self::HOP_BITS;
    /// From [`Hop::TO_TWIN`] up to the sign's bit, which no cost needs.
    pub const TWIN_SHIFT: u32 = Hop::TO_TWIN.leading_zeros();

    #[inline(always)]
    pub const fn new(hop: Hop, cost: f32) -> Self {
        let rounded_up = cost.to_bits().wrapping_add(Self::HOP_BITS) & Self::COST_BITS;
        let bits = hop.0 as u32;
        Self(rounded_up | (bits & Self::HOP_BITS) | (bits & Hop::TO_TWIN) << Self::TWIN_SHIFT)
    }

    #[inline(always)]
    pub fn hop(self) -> Hop {
        Hop(((self.0 & Self::HOP_BITS) | (self.0 >> Self::TWIN_SHIFT) & Hop::TO_TWIN) as u16)
    }

    pub fn cost(self) -> f32 {
        f32::from_bits(self.0 & Self::COST_BITS)
    }
}
