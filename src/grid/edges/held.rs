//! The grid's edges for a search that is not the grid's own.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::Edges;
use super::sparse::EdgeTile;
use crate::grid::tile::{Cell, Tile, index_of, tile_of};

/// The tiles that one search has reached. The shared cache may keep none, and each is needed many times.
#[derive(Default)]
pub(crate) struct HeldTiles(FxHashMap<Tile, Arc<EdgeTile>>);

impl HeldTiles {
    /// Visits the far end and the cost of each edge from a cell.
    pub fn leaving(&mut self, edges: &Edges, cell: Cell, mut visit: impl FnMut(Cell, f64)) {
        let tile = self
            .0
            .entry(tile_of(cell))
            .or_insert_with_key(|&tile| edges.tile(tile));
        for edge in tile.leaving(index_of(cell)) {
            visit(edge.hop().after(cell), edge.cost().into());
        }
    }
}
