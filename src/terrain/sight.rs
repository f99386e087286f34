//! Lines of sight over the bilinear ground.

use super::walk::Parabola;
use super::{GridPoint, TOUCH_CELLS, Terrain, crossings};
use crate::geometry::clipped;

/// A line that dips no further than this only grazes the ground.
const GRAZE_M: f64 = 1e-6;

impl Terrain {
    /// The fraction of the straight line between two places, each with its altitude in metres, at which it first goes
    /// under the ground. No data, and what lies off the map, hide nothing. The earth is taken as flat.
    ///
    /// ```
    /// use switchback::{Frame, GridPoint, Terrain};
    ///
    /// let ramp = Terrain::from_fn(Frame::local(50, 50, 10.0)?, |column, _| column as f32);
    /// let hit = ramp.first_hit((GridPoint::new(0.0, 7.0), 10.0), (GridPoint::new(40.0, 7.0), 10.0));
    /// assert!(hit.is_some_and(|share| (share - 0.25).abs() < 1e-9));
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn first_hit(&self, from: (GridPoint, f64), to: (GridPoint, f64)) -> Option<f64> {
        let last = self.frame().last();
        let (leg, [start_t, end_t]) = clipped([from.0.into(), to.0.into()], last)?;
        let whole_t = |t: f64| start_t + (end_t - start_t) * t;
        let altitude_m = |t: f64| from.1 + (to.1 - from.1) * whole_t(t);
        if (leg[1] - leg[0]).norm() <= TOUCH_CELLS {
            let ground_m = self.ground_m(leg[0]);
            let level = Parabola {
                entry: ground_m,
                exit: ground_m,
                bulge: 0.0,
            };
            return first_over_zero(level.above(altitude_m(0.0), altitude_m(1.0))).map(whole_t);
        }
        let mut hit_t = None;
        crossings(leg, last, 0.0, |crossing| {
            let ground = self
                .patch(crossing.column, crossing.row)
                .along(crossing.within);
            let [entry_t, exit_t] = crossing.t;
            let fraction = first_over_zero(ground.above(altitude_m(entry_t), altitude_m(exit_t)));
            hit_t = fraction.map(|fraction| entry_t + (exit_t - entry_t) * fraction);
            hit_t.is_none()
        });
        hit_t.map(whole_t)
    }

    /// Whether the straight line between two places, each with its altitude in metres, never goes under the ground.
    pub fn can_see(&self, from: (GridPoint, f64), to: (GridPoint, f64)) -> bool {
        self.first_hit(from, to).is_none()
    }
}

/// Where a depth under the ground first rises through zero. A depth of NaN never does.
#[inline]
fn first_over_zero(depth: Parabola) -> Option<f64> {
    if depth.entry > GRAZE_M {
        return Some(0.0);
    }
    (depth.highest().1 > GRAZE_M).then(|| {
        let (entry, rate) = (depth.entry.min(0.0), depth.exit - depth.entry + depth.bulge);
        let root = (rate * rate + 4.0 * depth.bulge * entry).max(0.0).sqrt();
        // Of the two forms of the same root, the one that subtracts nothing.
        let fraction = if rate > 0.0 {
            -2.0 * entry / (rate + root)
        } else {
            (rate - root) / (2.0 * depth.bulge)
        };
        fraction.clamp(0.0, 1.0)
    })
}
