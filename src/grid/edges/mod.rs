//! The graph's edges: which moves are open from each cell, and what they cost.
//!
//! [`Edges`] hands out a tile of them from its `cache`, or has `build` make it: that copies the ground around the tile
//! into a `neighbourhood` and runs the `kernel`, the leg check for many cells at once, on each move. It tests `grades`
//! by each row's `aims`. The few moves about which there are `doubts` go through the exact check, unless the `walls` of
//! zones settle them. `choices` leaves out the long moves that are needless, and `sectors` spares most tests of the
//! others. A tile is stored `sparse` for A*, and `dense` with its `links` for the flood.

mod aims;
mod build;
mod cache;
mod choices;
mod dense;
mod doubts;
mod grades;
mod graph;
mod held;
mod kernel;
mod limits;
mod links;
mod neighbourhood;
mod packed;
mod sectors;
mod sparse;
mod stencil;
#[cfg(test)]
mod tests;
mod walls;

pub(super) use dense::{DenseTile, Fan, NARROW_FAN, WIDE_FAN};
pub(crate) use graph::Edges;
pub(crate) use held::HeldTiles;
pub(super) use links::{Link, Links};
pub(super) use packed::{Edge, Hop};
pub(super) use sparse::{EdgeTile, PaddedEdges};
