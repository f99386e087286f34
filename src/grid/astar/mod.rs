//! A* over the cells of the grid (Hart, Nilsson and Raphael, 1968).
//!
//! A node's `g` is the least cost found from the start, and its `h` is an estimate of the cost that is left. The node
//! with the least `g + h` is expanded next: each of its edges offers its target a lower `g`.
//!
//! A search of millions of cells waits mostly for memory and on branches that cannot be foreseen, so:
//!
//! - `nodes` keeps `g` and `h` in flat tiles, and finds a neighbour by arithmetic and not by hashing;
//! - `queue` sorts nodes into buckets and not into a heap;
//! - `batch` takes a bucket's nodes together, and tests their edges eight at a time with no branch;
//! - `search` is the loop that joins them.

mod batch;
mod nodes;
mod queue;
mod search;

pub(crate) use nodes::Visit;
pub(crate) use search::{GridMemory, GridSearch};
