//! A*, and the means to watch a search and to run work in slices. Nothing here knows of slopes or
//! files.

mod astar;
mod engine;
mod exploration;
mod job;
mod sliced;
mod weight;

pub use astar::{AStar, Problem, Successors};
pub use engine::Expansion;
pub(crate) use engine::{Engine, Located, Nodes};
pub(crate) use exploration::{ExplorationPenalty, Region};
pub(crate) use job::{Job, all, pause, pause_in_a_slice, together};
pub use sliced::Sliced;
pub(crate) use weight::Weight;
