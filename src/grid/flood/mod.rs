//! The flood: least costs found a whole tile at a time, which is several times faster than A*.
//!
//! It is a label-correcting search. The least costs are the one solution of Bellman's equations,
//!
//! ```text
//! cost(cell) = the least, over the edges into it, of cost(neighbour) + the edge's cost
//! ```
//!
//! so edges may be relaxed in any order until no cost falls. That frees the order to suit the processor:
//!
//! - `sweep` passes costs from one line of a tile to the next by the 16 short moves, a vector at a time, as the fast
//!   sweeping method does (Zhao, 2005);
//! - `block` sweeps a tile in all four directions, and follows its long edges, until it settles;
//! - `slot` keeps a tile's state, and `rounds` orders the tiles much as delta-stepping orders nodes (Meyer and
//!   Sanders, 2003), but by A*'s estimate of the whole path;
//! - `search` follows the edges that leave a tile into its neighbours;
//! - `backtrack` finds a path afterwards.

mod backtrack;
mod block;
mod rounds;
mod search;
mod slot;
mod sweep;

pub(crate) use search::Flood;
