//! Ground tracks: a leg seen from above, which is all of it that the grid knows.
//!
//! On the ground the track is the whole leg. A flight or a road to be built has heights of its own, which are chosen
//! later, so its track is open if it is open at some height, and is priced as if it were level.

use nalgebra::{Point2, Point3};

use crate::vehicle::{Corridor, Rules};

/// Where a route with its own heights may be.
#[derive(Clone, Copy)]
pub(super) struct Band {
    /// The least height above the ground. It is negative for a road, which may be cut into it.
    pub lowest_m: f64,
    /// The greatest height above the ground.
    pub highest_m: f64,
    /// The greatest altitude.
    pub ceiling_m: f64,
}

/// The band, unless the route lies on the ground.
#[inline(always)]
pub(super) fn band(rules: &Rules) -> Option<Band> {
    rules.own_heights.then_some(Band {
        lowest_m: rules.lowest_m,
        highest_m: rules.highest_m,
        ceiling_m: rules.ceiling_m,
    })
}

/// Whether the route rises and falls with the ground.
#[inline(always)]
pub(super) fn follows_ground(rules: &Rules) -> bool {
    band(rules).is_none()
}

/// The cost of a leg's ground track, unless it is closed. This is the exact check, of one leg at a time.
pub(crate) fn track_cost(rules: &Rules, from: Point2<f64>, to: Point2<f64>) -> Option<f64> {
    if follows_ground(rules) {
        let at_any_height = |at: Point2<f64>| Point3::new(at.x, at.y, 0.0);
        return rules.leg(at_any_height(from), at_any_height(to));
    }
    let mut corridor = Corridor::default();
    let is_open = rules.corridor([from, to], &mut corridor);
    is_open.then(|| corridor.factor * rules.model.cost(corridor.run_m, 0.0))
}
