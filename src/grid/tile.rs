//! Cells, and the square tiles in which all that is known of them is kept.

use nalgebra::{Point2, Vector2};

/// The cells along a tile's side. A line of them has a bit each in a `u32`, and fills four vectors.
pub(crate) const SIDE: usize = 32;
/// The cells in a tile. They are indexed row by row.
pub(crate) const AREA: usize = SIDE * SIDE;
/// The values in a SIMD vector.
pub(super) const LANES: usize = 8;

/// A cell's column and row.
pub(crate) type Cell = Vector2<u32>;
/// A tile's column and row, counted in tiles.
pub(crate) type Tile = Vector2<u32>;

/// The bit of a row that marks a node's second facing: see [`facing`](super::facing). Such nodes have tiles of their own.
const SECOND_FACING: u32 = 1 << 31;
const SECOND_FACING_TILES: u32 = SECOND_FACING / SIDE as u32;

/// The node of the same cell with the other facing.
#[inline]
pub(crate) fn twin_of(node: Cell) -> Cell {
    Cell::new(node.x, node.y ^ SECOND_FACING)
}

/// A node's own cell of the raster, whichever facing it has.
#[inline]
pub(crate) fn cell_of(node: Cell) -> Cell {
    Cell::new(node.x, node.y & !SECOND_FACING)
}

#[inline]
pub(super) fn twin_tile_of(tile: Tile) -> Tile {
    Tile::new(tile.x, tile.y ^ SECOND_FACING_TILES)
}

/// The tile of the same cells with their first facing.
#[inline]
pub(super) fn first_tile_of(tile: Tile) -> Tile {
    Tile::new(tile.x, tile.y & !SECOND_FACING_TILES)
}

/// Where the nodes of a graph are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Siting {
    /// At the cells' centres, so that a move fits through any gap in a mask.
    Centres,
    /// In the middles of the patches. Four patches meet at a centre, and a vehicle that strays must keep its limits on
    /// all of them, so these nodes find more ways over rough ground.
    Middles,
}

impl Siting {
    /// From a cell's centre to its node.
    #[inline]
    pub fn shift(self) -> Vector2<f64> {
        Vector2::repeat(if self == Self::Middles { 0.5 } else { 0.0 })
    }

    #[inline]
    pub fn place(self, node: Cell) -> Point2<f64> {
        Point2::from(cell_of(node).cast() + self.shift())
    }

    /// The cell whose node is just at this place, if there is one.
    pub fn cell_at(self, at: Point2<f64>) -> Option<Cell> {
        let cells = at.coords - self.shift();
        (cells == cells.map(f64::round)).then(|| cells.map(|index| index as u32))
    }
}

/// The tile that holds a cell.
#[inline]
pub(crate) fn tile_of(cell: Cell) -> Tile {
    cell / SIDE as u32
}

/// A cell's index within its tile.
#[inline]
pub(super) fn index_of(cell: Cell) -> usize {
    cell.y as usize % SIDE * SIDE + cell.x as usize % SIDE
}

/// The cell of a tile that has this index.
#[inline]
pub(super) fn cell_at(tile: Tile, index: usize) -> Cell {
    tile * SIDE as u32 + Cell::new((index % SIDE) as u32, (index / SIDE) as u32)
}

/// The cell that lies `offset` from another. Past the raster's top or left, it wraps round to one that no raster has.
#[inline]
pub(super) fn cell_beyond(cell: Cell, offset: Vector2<i32>) -> Cell {
    Cell::new(
        cell.x.wrapping_add_signed(offset.x),
        cell.y.wrapping_add_signed(offset.y),
    )
}
