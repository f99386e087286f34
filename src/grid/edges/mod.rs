//! The graph's edges: which moves are open from each cell, and what they cost.
//!
//! [`Edges`] returns a tile of edges from its `cache`, or has `build` make one. Building copies the ground around the
//! tile into a `neighbourhood`, and runs the `kernel` on each move. The kernel is the leg check for many cells at once:
//! it tests `grades` against the `limits`, using each row's `headings`.
//!
//! With a tolerance it tests each move's whole `swath`, or its `wide_swath` on fine ground. `facings` keeps pivots safe.
//!
//! The `obstacle_filter` module picks out the few moves near obstacles that need the exact check, and `walls` settles most of
//! those near zones. `choices` leaves out needless long moves, and `sectors` spares most tests of the others. A tile is
//! stored `sparse` for A*, and `dense` with its `links` for the flood.

mod build;
mod cache;
mod choices;
mod dense;
mod dilation;
mod facings;
mod grades;
mod graph;
mod headings;
mod held;
mod kernel;
mod limits;
mod links;
mod neighbourhood;
mod obstacle_filter;
mod packed;
mod sectors;
mod sparse;
mod stencil;
mod swath;
#[cfg(test)]
mod tests;
mod walls;
mod wide_swath;

pub(super) use dense::{DenseTile, Fan, NARROW_FAN, WIDE_FAN};
pub(crate) use graph::Edges;
pub(crate) use held::HeldTiles;
pub(super) use links::{Link, Links};
pub(super) use packed::{Edge, Hop};
pub(super) use sparse::{EdgeTile, PaddedEdges};
