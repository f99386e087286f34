//! A* over states of any kind. Nothing here knows of slopes or files.

mod astar;
mod weight;

pub(crate) use astar::Labelled;
pub use astar::{AStar, Problem, Successors};
pub(crate) use weight::Weight;
