//! A* and its queues. Nothing here knows of slopes or files.

mod astar;
mod batch;
mod block;
mod flood;
mod grid;
mod queue;

pub(crate) use astar::Labelled;
pub use astar::{AStar, Problem, Successors};
pub(crate) use flood::Flood;
pub(crate) use grid::{GridMemory, GridSearch, Visit};

/// How much the heuristic counts: 0 is Dijkstra, 1 is A*, and infinity is greedy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Weight(pub f64);

impl Weight {
    pub const EXACT: Self = Self(1.0);

    /// Whether the cheapest path is still found.
    pub fn is_exact(self) -> bool {
        self.0 <= 1.0
    }

    /// What g and h are multiplied by. Neither is over 1, so that infinity works.
    fn scales(self) -> (f64, f64) {
        if self.is_exact() {
            (1.0, self.0)
        } else {
            (1.0 / self.0, 1.0)
        }
    }
}
