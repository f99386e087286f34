//! What a search knows of each cell, in flat arrays that grow by a tile when it first touches one.
//!
//! Each touched tile gets the next slot, and a cell's node is the number `slot * AREA + its index in the tile`.
//! A slot remembers its neighbours' first nodes, so following an edge needs no hashing.
//!
//! Where nodes have facings, a tile gets two slots in a row, so that one bit of a node's number is its facing.
//!
//! Slots 0 and 1 stand for every tile that has not been touched. All of their cells are unreached, so an edge into such a tile
//! always looks like an improvement, and only then is the tile made.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::grid::edges::{EdgeTile, Edges, Hop, PaddedEdges};
use crate::grid::heuristic::Heuristic;
use crate::grid::tile::{
    AREA, Cell, SIDE, Tile, cell_at, first_tile_of, index_of, tile_of, twin_tile_of,
};

/// The first node of slot 0, and the neighbour that a slot has where it has not met one yet.
const UNTOUCHED: u32 = 0;
const STAND_INS: u32 = 2 * AREA as u32;

/// A node as the search expanded it, or as it waits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Visit {
    pub cell: Cell,
    /// The cell from which it was reached, unless it is a start.
    pub parent: Option<Cell>,
    /// The cost from the start.
    pub g: f32,
    /// The estimate of the cost that is left.
    pub h: f32,
}

/// A node's two costs, side by side because they are read together.
#[derive(Clone, Copy)]
pub(super) struct Costs {
    /// The least found so far. A weighted search closes a node for good by negating it, as no offer is then lower.
    pub g: f32,
    pub h: f32,
}

impl Costs {
    /// `g`, whether or not the node is closed. It is infinite if the node has not been reached.
    pub fn least(self) -> f32 {
        self.g.abs()
    }
}

/// The first nodes of the tiles in which a move from one quarter of a tile can end. No move is long enough to leave
/// by a side that is not that quarter's.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub own: u32,
    /// To the left or the right.
    pub beside: u32,
    /// Above or below.
    pub stacked: u32,
    pub diagonal: u32,
}

/// A tile that the search has touched.
struct Slot {
    tile: Tile,
    /// For each [`quarter`].
    neighbours: [Neighbours; 4],
    /// Held from when a node is first expanded until they have been idle for a while.
    edges: Option<Arc<EdgeTile>>,
    /// Whether the edges have been used since idle ones were last let go.
    is_busy: bool,
    has_exit: bool,
}

#[derive(Default)]
pub(super) struct Nodes {
    slots: Vec<Slot>,
    slot_of: FxHashMap<Tile, u32>,
    pub costs: Vec<Costs>,
    /// The hop by which each node was reached.
    pub arrived_by: Vec<Hop>,
    /// The memory of the tiles of edges that the slots hold.
    edge_bytes: usize,
    /// The bit of a node's number that marks its second facing, or 0 if there are no facings.
    pub facing_bit: u32,
}

impl Nodes {
    /// Forgets every node, and keeps the memory for a new search.
    pub fn reset(&mut self, has_facings: bool) {
        self.facing_bit = if has_facings { Hop::TO_TWIN } else { 0 };
        self.slots.clear();
        self.slot_of.clear();
        self.costs.clear();
        self.arrived_by.clear();
        self.edge_bytes = 0;
        self.add_slot(Tile::zeros(), None);
        self.add_slot(Tile::zeros(), None);
    }

    /// A cell's node, if its tile has been touched.
    pub fn find(&self, cell: Cell) -> Option<u32> {
        let slot = self.slot_of.get(&tile_of(cell))?;
        Some(slot * AREA as u32 + index_of(cell) as u32)
    }

    /// A cell's node, whose tile is made if this is its first touch.
    pub fn touch(&mut self, cell: Cell, heuristic: Option<&Heuristic>) -> u32 {
        loop {
            if let Some(node) = self.find(cell) {
                return node;
            }
            let first = first_tile_of(tile_of(cell));
            let count = 1 + usize::from(self.facing_bit != 0);
            for tile in [first, twin_tile_of(first)].into_iter().take(count) {
                let slot = self.add_slot(tile, heuristic);
                self.slot_of.insert(tile, slot);
            }
        }
    }

    /// Whether a node is only a stand-in, which [`Self::link`] must replace.
    #[inline(always)]
    pub fn is_stand_in(node: u32) -> bool {
        node < STAND_INS
    }

    /// The node at the end of a hop into a tile that the source's has not met yet. They are neighbours from now on.
    #[cold]
    pub fn link(&mut self, source: u32, hop: Hop, heuristic: Option<&Heuristic>) -> u32 {
        let cell = hop.after(self.cell(source));
        let target = self.touch(cell, heuristic);
        let tile = first_tile_of(tile_of(cell));
        let slot = &mut self.slots[source as usize / AREA];
        let neighbours = &mut slot.neighbours[quarter(source)];
        let neighbour = match (tile.x == slot.tile.x, tile.y == first_tile_of(slot.tile).y) {
            (true, true) => &mut neighbours.own,
            (false, true) => &mut neighbours.beside,
            (true, false) => &mut neighbours.stacked,
            (false, false) => &mut neighbours.diagonal,
        };
        *neighbour = (target - target % AREA as u32) & !self.facing_bit;
        target
    }

    #[inline(always)]
    pub fn neighbours(&self, node: u32) -> &Neighbours {
        &self.slot(node).neighbours[quarter(node)]
    }

    pub fn cell(&self, node: u32) -> Cell {
        cell_at(self.slot(node).tile, node as usize % AREA)
    }

    pub fn visit(&self, node: u32) -> Visit {
        let cell = self.cell(node);
        let hop = self.arrived_by[node as usize];
        let costs = self.costs[node as usize];
        Visit {
            cell,
            parent: (hop != Hop::STAY).then(|| hop.before(cell)),
            g: costs.least(),
            h: costs.h,
        }
    }

    /// Every node that has been reached.
    pub fn reached(&self) -> impl Iterator<Item = Visit> + '_ {
        (STAND_INS as usize..self.costs.len())
            .filter(|&node| self.costs[node].g.is_finite())
            .map(|node| self.visit(node as u32))
    }

    pub fn mark_exit(&mut self, node: u32) {
        self.slots[node as usize / AREA].has_exit = true;
    }

    /// Whether any node of its tile is an exit. This spares most nodes a look in the table of exits.
    #[inline(always)]
    pub fn may_be_exit(&self, node: u32) -> bool {
        self.slot(node).has_exit
    }

    /// The edges of a node's tile, which are fetched from the graph if the slot does not hold them.
    #[inline(always)]
    pub fn hold_edges(&mut self, node: u32, graph: &Edges) -> &EdgeTile {
        let slot = &mut self.slots[node as usize / AREA];
        slot.is_busy = true;
        slot.edges.get_or_insert_with(|| {
            let edges = graph.tile(slot.tile);
            self.edge_bytes += edges.bytes();
            edges
        })
    }

    /// The tile of a node's first facing, unless its edges are held.
    pub fn unheld_tile(&self, node: u32) -> Option<Tile> {
        let slot = self.slot(node);
        slot.edges.is_none().then(|| first_tile_of(slot.tile))
    }

    /// Holds the edges of both facings of a tile that has been touched.
    pub fn hold_built(&mut self, first: Tile, built: Arc<EdgeTile>) {
        let twin = built.twin.clone().map(|edges| (twin_tile_of(first), edges));
        for (tile, edges) in twin.into_iter().chain([(first, built)]) {
            let slot = &mut self.slots[self.slot_of[&tile] as usize];
            slot.edges.get_or_insert_with(|| {
                self.edge_bytes += edges.bytes();
                edges
            });
        }
    }

    /// The edges that leave a node, after [`Self::hold_edges`].
    #[inline(always)]
    pub fn leaving(&self, node: u32) -> PaddedEdges<'_> {
        match &self.slot(node).edges {
            Some(edges) => edges.leaving_padded(node as usize),
            None => PaddedEdges::default(),
        }
    }

    /// Lets go of the edges that have not been used since the last call.
    #[cold]
    pub fn release_idle_edges(&mut self) {
        for slot in &mut self.slots {
            if !slot.is_busy
                && let Some(edges) = slot.edges.take()
            {
                self.edge_bytes -= edges.bytes();
            }
            slot.is_busy = false;
        }
    }

    pub fn release_edges(&mut self) {
        for slot in &mut self.slots {
            slot.edges = None;
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.costs[..])
            + size_of_val(&self.arrived_by[..])
            + size_of_val(&self.slots[..])
            + self.edge_bytes
    }

    #[inline(always)]
    fn slot(&self, node: u32) -> &Slot {
        &self.slots[node as usize / AREA]
    }

    /// Adds a tile of unreached nodes, and gives its slot.
    fn add_slot(&mut self, tile: Tile, heuristic: Option<&Heuristic>) -> u32 {
        let first = self.costs.len();
        let mut estimates = [0.0; AREA];
        if let Some(heuristic) = heuristic {
            heuristic.fill(tile, &mut estimates);
        }
        let unreached = |&h: &f32| Costs {
            g: f32::INFINITY,
            h,
        };
        self.costs.extend(estimates.iter().map(unreached));
        self.arrived_by.resize(first + AREA, Hop::STAY);
        let alone = Neighbours {
            own: first as u32 & !self.facing_bit,
            beside: UNTOUCHED,
            stacked: UNTOUCHED,
            diagonal: UNTOUCHED,
        };
        self.slots.push(Slot {
            tile,
            neighbours: [alone; 4],
            edges: None,
            is_busy: false,
            has_exit: false,
        });
        (first / AREA) as u32
    }
}

/// The quarter of its tile that a node is in, counted row by row.
#[inline(always)]
fn quarter(node: u32) -> usize {
    let right_half = node as usize / (SIDE / 2) % 2;
    let lower_half = node as usize / (AREA / 2) % 2;
    right_half + 2 * lower_half
}
