//! Cells, and the square tiles in which all that is known of them is kept.

use nalgebra::Vector2;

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

/// The tile that holds a cell.
#[inline]
pub(super) fn tile_of(cell: Cell) -> Tile {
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
