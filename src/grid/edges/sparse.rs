//! A tile's open edges in compressed sparse row form: all in one list, cell by cell, with the start of each cell's.

use std::sync::Arc;

use prefetch_index::prefetch_index;

use super::packed::{Edge, Hop};
use crate::grid::tile::{AREA, LANES};

/// Lets the last edges be loaded as a whole vector. It leads nowhere, so its targets are in bounds.
const PADDING: [u32; LANES] = [Edge::new(Hop::STAY, 0.0).0; LANES];

/// The edges that leave the cells of one tile.
///
/// Its methods take a cell's index modulo [`AREA`], so the number of a search's node serves as well.
#[derive(Debug, PartialEq)]
pub(in crate::grid) struct EdgeTile {
    /// Where each cell's edges start, and where the last one's end.
    starts: [u32; AREA + 1],
    /// The bits of each [`Edge`], then [`PADDING`].
    edges: Box<[u32]>,
    /// Those that leave the second facings of the same cells, if this is of the first.
    pub twin: Option<Arc<Self>>,
}

/// The edges that leave one cell, ready to be loaded as vectors.
#[derive(Clone, Copy, Default)]
pub(in crate::grid) struct PaddedEdges<'a> {
    /// The bits of each [`Edge`], followed by at least a vector's worth that are not this cell's.
    pub bits: &'a [u32],
    pub count: usize,
}

impl EdgeTile {
    pub fn new(starts: [u32; AREA + 1], edges: &[u32]) -> Self {
        Self {
            starts,
            edges: [edges, &PADDING].concat().into(),
            twin: None,
        }
    }

    /// The edges that leave a cell.
    pub fn leaving(&self, index: usize) -> impl Iterator<Item = Edge> {
        let PaddedEdges { bits, count } = self.leaving_padded(index);
        bits[..count].iter().copied().map(Edge)
    }

    #[inline(always)]
    pub fn leaving_padded(&self, index: usize) -> PaddedEdges<'_> {
        let start = self.starts[index % AREA] as usize;
        let end = self.starts[index % AREA + 1] as usize;
        PaddedEdges {
            bits: &self.edges[start..],
            count: end - start,
        }
    }

    /// Asks for the memory that [`Self::leaving_padded`] will read.
    #[inline(always)]
    pub fn prefetch_start(&self, index: usize) {
        prefetch_index(&self.starts[..], index % AREA);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.edges)
    }
}

impl PaddedEdges<'_> {
    /// Asks for the memory of the first vector and of the last.
    #[inline(always)]
    pub fn prefetch(self) {
        prefetch_index(self.bits, 0);
        prefetch_index(self.bits, self.count | (LANES - 1));
    }
}
