//! Count-based exploration: a penalty on the states of regions where a search has already expanded many.
//!
//! A heuristic that points along a path which the vehicle cannot take draws the search into a local minimum, and A*
//! would expand every state there before looking elsewhere. With this penalty it first samples that region thinly and
//! moves on, and comes back only as the other paths grow expensive. States are delayed, never lost. Expansive-space
//! trees explore by the same idea (Hsu, Latombe and Motwani, 1997).

use rustc_hash::FxHashMap;

/// A region of a problem's states. Any number will do that is the same for all of them.
pub(crate) type Region = u64;

pub(crate) struct ExplorationPenalty {
    /// This many expansions in a region are free.
    allowance: u32,
    /// Added to the estimate of a region's states each time that its expansions double.
    penalty: f64,
    expansions: FxHashMap<Region, u32>,
}

impl ExplorationPenalty {
    pub fn new(allowance: u32, penalty: f64) -> Self {
        Self {
            allowance,
            penalty,
            expansions: FxHashMap::default(),
        }
    }

    /// What a state of this region would have to pay now.
    pub(super) fn penalty(&self, region: Region) -> f64 {
        let expansions = self.expansions.get(&region).copied().unwrap_or(0);
        let doublings = (expansions / self.allowance + 1).ilog2();
        self.penalty * f64::from(doublings)
    }

    pub(super) fn count_expansion(&mut self, region: Region) {
        *self.expansions.entry(region).or_default() += 1;
    }
}
