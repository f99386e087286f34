//! A climb or a descent that is cut into vertical steps, each so small that it might be rounding.

use nalgebra::Point3;

use super::allowance::{ANGLE_ALLOWANCE_DEG, HEIGHT_ALLOWANCE_M};
use crate::legs::LegValidator;
use crate::terrain::TOUCH_CELLS;
use crate::vehicle::Limit;

/// Follows a path leg by leg, and adds up the height that its steps gain beyond one limit of pitch. The allowance
/// for rounding is given once to the sum, so legs between the steps make up for them only by being less steep.
pub(super) struct Staircase {
    pub limit: Limit,
    /// 1 for a climb and -1 for a descent.
    sign: f64,
    /// Of the stretch that ends with the latest leg and is furthest over the limit.
    rise_m: f64,
    run_m: f64,
    excess_m: f64,
}

impl Staircase {
    pub fn up_and_down() -> [Self; 2] {
        [(Limit::MaxClimb, 1.0), (Limit::MaxDescent, -1.0)].map(|(limit, sign)| Self {
            limit,
            sign,
            rise_m: 0.0,
            run_m: 0.0,
            excess_m: 0.0,
        })
    }

    /// Takes the next leg, on which the limit is `allowed_deg`. If that brings the sum over the allowance, it gives
    /// the pitch of the stretch in degrees.
    pub fn add(
        &mut self,
        legs: &LegValidator,
        [from, to]: [Point3<f64>; 2],
        allowed_deg: Option<f64>,
    ) -> Option<f64> {
        legs.raised()?;
        let rise_m = self.sign * (to.z - from.z);
        let is_vertical = (to.xy() - from.xy()).norm() <= TOUCH_CELLS;
        let was_over = self.excess_m > HEIGHT_ALLOWANCE_M;
        if is_vertical {
            // A higher step is no rounding, and is a breach by itself.
            self.excess_m += if rise_m > HEIGHT_ALLOWANCE_M {
                0.0
            } else {
                rise_m
            };
        } else if self.excess_m > 0.0 {
            let run_m = legs.terrain.frame().run_m(from.xy(), to.xy());
            let steepest_deg = allowed_deg.map_or(90.0, |it| it + ANGLE_ALLOWANCE_DEG);
            let allowed_m = run_m * steepest_deg.min(90.0).to_radians().tan();
            self.excess_m += (rise_m - allowed_m).min(0.0);
            self.run_m += run_m;
        }
        self.rise_m += rise_m;
        if self.excess_m <= 0.0 {
            (self.rise_m, self.run_m, self.excess_m) = (0.0, 0.0, 0.0);
        }
        let is_newly_over = !was_over && self.excess_m > HEIGHT_ALLOWANCE_M;
        is_newly_over.then(|| self.rise_m.atan2(self.run_m).to_degrees())
    }
}

/// The path with each point that has not measurably left the place of the one before put at that place. A leg that
/// is too short to walk then adds its length to the next, and no ground is crossed unseen.
pub(super) fn without_creep(path: &[Point3<f64>]) -> Vec<Point3<f64>> {
    let mut path = path.to_vec();
    for index in 1..path.len() {
        let before = path[index - 1].xy();
        if (path[index].xy() - before).norm() <= TOUCH_CELLS {
            path[index] = before.coords.push(path[index].z).into();
        }
    }
    path
}
