//! A*, and the means to watch a search and to run work in slices. Nothing here knows of slopes or
//! files.

mod astar;
mod crowding;
mod engine;
mod job;
mod weight;

pub use astar::{AStar, Problem, Successors};
pub(crate) use crowding::{Crowding, Region};
pub use engine::Expansion;
pub(crate) use engine::{Engine, Located, Nodes};
pub(crate) use job::{Job, pause};
pub(crate) use weight::Weight;
