//! The grid's edges for a search that is not the grid's own.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::Edges;
use super::sparse::EdgeTile;
use crate::grid::tile::{Cell, Tile, cell_of, index_of, tile_of};

/// The tiles that one search has reached. The shared cache may keep none, and each is needed many times.
#[derive(Default)]
pub(crate) struct HeldTiles(FxHashMap<Tile, Arc<EdgeTile>>);

impl HeldTiles {
    /// Visits the far end and the cost of each edge from a cell.
    pub fn leaving(&mut self, edges: &Edges, cell: Cell, mut visit: impl FnMut(Cell, f64)) {
        let held = self.0.entry(tile_of(cell_of(cell)));
        let first = held.or_insert_with_key(|&tile| edges.tile(tile));
        let tile = first
            .twin
            .as_ref()
            .filter(|_| cell != cell_of(cell))
            .unwrap_or(first);
        for edge in tile.leaving(index_of(cell)) {
            visit(edge.hop().after(cell), edge.cost().into());
        }
    }
}
