//! The graph's edges: which moves are open from each cell, and what they cost.
//!
//! [`Edges`] hands out a tile of them from its `cache`, or has `build` make it: that copies the ground around the tile
//! into a `neighbourhood` and runs the `kernel`, the leg check for eight cells at once, on each move. The few moves
//! about which there are `doubts` go through the exact check. A tile is stored `sparse` for A*, and `dense` for the flood.

mod build;
mod cache;
mod dense;
mod doubts;
mod graph;
mod held;
mod kernel;
mod neighbourhood;
mod packed;
mod sparse;
mod stencil;
#[cfg(test)]
mod tests;

pub(super) use dense::{DenseTile, Fan};
pub(crate) use graph::Edges;
pub(crate) use held::HeldTiles;
pub(super) use packed::{Edge, Hop};
pub(super) use sparse::{EdgeTile, PaddedEdges};
