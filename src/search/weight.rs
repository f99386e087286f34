//! The weight of weighted A* (Pohl, 1970), which orders nodes by `g + weight * h`.
//!
//! Over 1 it expands fewer nodes, and finds a path that costs at most that many times the least.

/// How much the heuristic counts: 0 is Dijkstra, 1 is A*, and infinity is greedy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Weight(pub f64);

impl Weight {
    pub const EXACT: Self = Self(1.0);

    /// Whether the cheapest path is still found.
    pub fn is_exact(self) -> bool {
        self.0 <= 1.0
    }

    /// What `g` and `h` are multiplied by, in that order. Neither is over 1, so that infinity works.
    pub fn scales(self) -> (f64, f64) {
        if self.is_exact() {
            (1.0, self.0)
        } else {
            (1.0 / self.0, 1.0)
        }
    }
}
