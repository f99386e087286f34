//! A penalty on the states of regions that a search has already worked hard in.
//!
//! A guide that shows a way which the vehicle cannot take draws the search into a basin, and A*
//! would fill that with every state it can tell apart before looking elsewhere. With this penalty it
//! first samples the basin thinly and moves on, and comes back for more detail only as the other
//! ways grow dear. No state is lost, only put off. It is count-based exploration, as planners by
//! random trees use it (Hsu, Latombe and Motwani, 1997).

use rustc_hash::FxHashMap;

/// A region of a problem's states. Any number will do that is the same for all of them.
pub(crate) type Region = u64;

pub(crate) struct Crowding {
    /// So many expansions in a region are free.
    allowance: u32,
    /// Added to the estimate of a region's states each time that its expansions double.
    penalty: f64,
    expansions: FxHashMap<Region, u32>,
}

impl Crowding {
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
