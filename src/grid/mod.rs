//! The graph of cells, and the two searches that run on it.
//!
//! A node is a cell's centre or a patch's middle, and an edge is a move that keeps the vehicle's limits. The graph is never stored whole:
//! its edges, and a search's state, are made a tile at a time as the search spreads.
//!
//! In the order of reading:
//!
//! - `tile` and `moves` say what a cell and a move are. A move costs what [`LegValidator::track_cost`](crate::legs::LegValidator::track_cost) says.
//! - `facing` gives a cell on steep ground two nodes, so that no path pivots through a heading that breaks a limit.
//! - `edges` checks the moves of a tile with SIMD, and keeps the results.
//! - `heuristic` and `landmarks` bound the cost that is left.
//! - `astar` searches node by node. `flood` searches tile by tile, which is quicker, but is always exact and cannot be stepped.
//! - `road_flood` runs the flood together with a search of the roads.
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
mod facing;
mod flood;
mod heuristic;
mod landmarks;
mod lines;
mod moves;
mod petgraph_traits;
mod pivots;
mod query;
mod road_flood;
mod terrain_graph;
mod tile;
mod whole;

pub(crate) use approach::{End, approach};
pub(crate) use edges::{Edges, HeldTiles};
pub(crate) use flood::Flood;
pub(crate) use landmarks::{Field, Landmarks};
pub use moves::Moves;
pub(crate) use pivots::PivotField;
pub(crate) use query::{FloodQuery, GridQuery, GridTrack, Joins, centre, is_shut_in};
pub(crate) use road_flood::{LastLegs, Leaning, RoadFlood, Spot, cells_round};
pub use terrain_graph::{GraphEdge, Node, TerrainGraph};
pub(crate) use tile::{AREA, Cell, SIDE, Siting, cell_of, tile_of, twin_of};
pub(crate) use whole::{Direction, Grid};
