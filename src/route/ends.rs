//! Tells an aircraft's take-off and landing from the rest of its path. The clearance cannot hold in those.

use std::ops::Range;

use nalgebra::{Point3, Vector2};

use super::allowance::HEIGHT_ALLOWANCE_M;
use super::survey::FORGIVEN_CELLS;
use crate::legs::LegValidator;
use crate::vehicle::Limit;

/// How far a take-off or a landing may seem to be off the ground, or under it: no strip is as even as its DEM.
pub(crate) const STRIP_SLACK_M: f64 = 1.0;
/// A climb-out or an approach is at least this steep, 2 degrees. Anything flatter is flying low.
const LEAST_STRIP_GRADE: f64 = 0.035;

/// The indices of a path without an aircraft's legs from and to the ground.
pub(crate) fn without_take_off_and_landing(
    legs: &LegValidator,
    path: &[Point3<f64>],
) -> Range<usize> {
    if !legs.vehicle.flies() || path.len() <= 2 {
        return 0..path.len();
    }
    let start = legs_off_the_ground(legs, path.iter().copied()).min(path.len() - 2);
    let landing_legs = legs_off_the_ground(legs, path.iter().rev().copied());
    start..(path.len() - landing_legs).max(start + 2)
}

/// How many legs it takes to rise to the clearance: straight up, or for an aeroplane in a steady climb from the ground.
fn legs_off_the_ground(
    legs: &LegValidator,
    path: impl Iterator<Item = Point3<f64>> + Clone,
) -> usize {
    let height_m = |point: Point3<f64>| point.z - legs.terrain.ground_m(point.xy());
    let clearance_m = legs
        .vehicle
        .limit(Limit::Clearance)
        .unwrap_or(0.0)
        .max(STRIP_SLACK_M);
    let is_low = |point| height_m(point) < clearance_m - HEIGHT_ALLOWANCE_M;
    let is_aeroplane = legs.vehicle.has_turn_radius();
    let may_slope = is_aeroplane
        && path
            .clone()
            .next()
            .is_some_and(|end| height_m(end) <= STRIP_SLACK_M);
    // Rounding is forgiven once for all the vertical legs, or many short ones could cover any distance.
    let mut drift = Vector2::zeros();
    let is_rising = |&(low, high): &(Point3<f64>, Point3<f64>)| {
        let least_rise_m = LEAST_STRIP_GRADE * legs.terrain.frame().run_m(low.xy(), high.xy());
        let is_climb_out = may_slope && high.z - low.z >= least_rise_m;
        if !is_climb_out {
            drift += high.xy() - low.xy();
        }
        is_low(low) && high.z > low.z && drift.norm() <= FORGIVEN_CELLS
    };
    path.clone().zip(path.skip(1)).take_while(is_rising).count()
}
