//! The graph of cells, and the two searches that run on it.
//!
//! A node is a cell's centre, and an edge is a move that keeps the vehicle's limits. The graph is never stored whole:
//! its edges, and a search's state, are made a tile at a time as the search spreads.
//!
//! In the order of reading:
//!
//! - `tile` and `moves` say what a cell and a move are. A move costs what [`LegValidator::track_cost`](crate::legs::LegValidator::track_cost) says.
//! - `edges` checks the moves of a tile with SIMD, and keeps the results.
//! - `heuristic` and `landmarks` bound the cost that is left.
//! - `astar` searches node by node. `flood` searches tile by tile, which is quicker, but is always exact and cannot be stepped.
//! - `pivots` searches for a vehicle with a turn radius, to guide a search over poses.
//! - `whole` holds what a planner's queries share, and `query` joins a stage's ends to a search.
//! - `terrain_graph` and `petgraph_traits` show the same graph to petgraph.
//!
//! # SIMD
//!
//! `dispatch!` compiles its body once for each instruction set and picks one at run time. Only code that is inlined
//! into that body gets those instructions, so every function on the way to a vector operation is `#[inline(always)]`,
//! and vector operations are kept out of closures, which the compiler may leave out of line.

mod approach;
mod astar;
mod bits;
mod edges;
mod flood;
mod heuristic;
mod landmarks;
mod lines;
mod moves;
mod petgraph_traits;
mod pivots;
mod query;
mod terrain_graph;
mod tile;
mod whole;

pub(crate) use approach::{End, approach};
pub(crate) use edges::HeldTiles;
pub(crate) use flood::Flood;
pub(crate) use landmarks::{Field, Landmarks};
pub use moves::Moves;
pub(crate) use pivots::PivotField;
pub(crate) use query::{FloodQuery, GridQuery, GridTrack, centre, is_shut_in};
pub use terrain_graph::{GraphEdge, Node, TerrainGraph};
pub(crate) use tile::{AREA, Cell, SIDE};
pub(crate) use whole::{Direction, Grid};
