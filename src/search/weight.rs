//! Weighted A* (Pohl, 1970), which trades the optimum for speed.

/// How much the heuristic counts: 0 is Dijkstra, 1 is A*, and infinity is greedy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Weight(pub f64);

impl Weight {
    pub const EXACT: Self = Self(1.0);
    /// For a search that only has to learn whether there is a way.
    pub const INFLATED: Self = Self(3.0);

    /// Whether the cheapest path is still found.
    pub fn is_exact(self) -> bool {
        self.0 <= 1.0
    }

    /// The greedier of the two.
    pub fn at_least(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// What g and h are multiplied by. Neither is over 1, so that infinity works.
    pub fn scales(self) -> (f64, f64) {
        if self.is_exact() {
            (1.0, self.0)
        } else {
            (1.0 / self.0, 1.0)
        }
    }
}
