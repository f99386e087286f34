//! Heights between a floor and a roof: the altitudes within reach after each straight leg are an interval.

use nalgebra::{Point2, Point3};

use crate::vehicle::{Corridor, Rules};

const ROUNDING_M: f64 = 1e-7;
/// Stands in for the rise of a leg with no pitch limit.
const ANY_RISE_M: f64 = 1e5;
const MOST_CORNERS: usize = 12;

/// A least and a greatest altitude.
pub(crate) type Interval = [f64; 2];

/// The pairs of altitudes at a leg's two ends that keep the limits: a convex polygon.
struct Pairs {
    corners: [[f64; 2]; MOST_CORNERS],
    count: usize,
}

impl Pairs {
    /// Keeps the pairs whose altitude at share `t` of the leg is `bound_m` or more; with `sign` -1, or less.
    #[inline]
    fn keep(&mut self, t: f64, bound_m: f64, sign: f64) -> bool {
        let room = |[start_m, end_m]: [f64; 2]| {
            sign * (start_m + (end_m - start_m) * t - bound_m) + ROUNDING_M
        };
        if self.corners[..self.count]
            .iter()
            .all(|&corner| room(corner) >= 0.0)
        {
            return self.count > 0;
        }
        let (old, count) = (self.corners, std::mem::take(&mut self.count));
        for index in 0..count {
            let (from, to) = (
                old[index],
                old[if index + 1 == count { 0 } else { index + 1 }],
            );
            let (here, there) = (room(from), room(to));
            let cut =
                || [0, 1].map(|end| from[end] + (to[end] - from[end]) * (here / (here - there)));
            for corner in [
                (here >= 0.0).then_some(from),
                ((here >= 0.0) != (there >= 0.0)).then(cut),
            ]
            .into_iter()
            .flatten()
            {
                // Dropping a corner only shrinks the polygon, which is safe.
                self.corners[self.count.min(MOST_CORNERS - 1)] = corner;
                self.count = (self.count + 1).min(MOST_CORNERS);
            }
        }
        self.count > 0
    }
}

/// The altitudes at the start and at the end of a leg, within those given, that some straight profile joins.
pub(crate) fn narrow(
    rules: &Rules,
    corridor: &Corridor,
    [start, end]: [Interval; 2],
) -> Option<[Interval; 2]> {
    let [up_m, down_m] = [rules.climb_grade, rules.descent_grade]
        .map(|grade| (grade * corridor.run_m).min(ANY_RISE_M));
    let mut pairs = Pairs {
        corners: [[0.0; 2]; MOST_CORNERS],
        count: 4,
    };
    let [low_m, high_m] = start;
    pairs.corners[..4].copy_from_slice(&[
        [low_m, low_m - down_m],
        [high_m, high_m - down_m],
        [high_m, high_m + up_m],
        [low_m, low_m + up_m],
    ]);
    // The far end's bounds cut the most, so they go first.
    let kept = pairs.keep(1.0, end[0], 1.0)
        && pairs.keep(1.0, end[1].min(rules.ceiling_m), -1.0)
        && corridor
            .floor
            .last()
            .is_none_or(|&[t, floor_m]| pairs.keep(t, floor_m, 1.0))
        && corridor
            .roof
            .iter()
            .rev()
            .filter(|bound| bound[0] > 1e-9)
            .all(|&[t, roof_m]| pairs.keep(t, roof_m, -1.0))
        && corridor
            .floor
            .iter()
            .filter(|bound| bound[0] > 1e-9)
            .all(|&[t, floor_m]| pairs.keep(t, floor_m, 1.0));
    let range = |end: usize| {
        let altitudes = pairs.corners[..pairs.count]
            .iter()
            .map(|corner| corner[end]);
        altitudes.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], z| {
            [low.min(z), high.max(z)]
        })
    };
    kept.then(|| [range(0), range(1)])
}

pub(crate) const ANY_ALTITUDE: Interval = [f64::NEG_INFINITY, f64::INFINITY];

/// Gives each place of a track an altitude, as level as the band allows, from and to those of `ends_m`.
pub(crate) fn lift(
    rules: &Rules,
    track: &[Point2<f64>],
    ends_m: [f64; 2],
) -> Option<Vec<Point3<f64>>> {
    let (mut corridor, mut reach) = (Corridor::default(), vec![[ends_m[0]; 2]]);
    let mut through = |leg: usize, ends: [Interval; 2]| {
        rules
            .corridor([track[leg], track[leg + 1]], &mut corridor)
            .then(|| narrow(rules, &corridor, ends))?
    };
    for leg in 0..track.len() - 1 {
        reach.push(through(leg, [reach[leg], ANY_ALTITUDE])?[1]);
    }
    let mut path: Vec<_> = track
        .iter()
        .map(|at| Point3::new(at.x, at.y, ends_m[1]))
        .collect();
    for leg in (0..track.len() - 1).rev() {
        let next_m = path[leg + 1].z;
        let [low_m, high_m] = through(leg, [reach[leg], [next_m - 1e-5, next_m + 1e-5]])?[0];
        path[leg].z = next_m.max(low_m).min(high_m);
    }
    Some(path)
}

/// As much of a track as can be flown from `start_m` with no circuit, ending as low as it can.
pub(crate) fn lift_partial(rules: &Rules, track: &[Point2<f64>], start_m: f64) -> Vec<Point3<f64>> {
    let (mut corridor, mut reach_m) = (Corridor::default(), [start_m; 2]);
    let flown = track.array_windows().map_while(|&leg| {
        reach_m = rules
            .corridor(leg, &mut corridor)
            .then(|| narrow(rules, &corridor, [reach_m, ANY_ALTITUDE]))??[1];
        Some(())
    });
    let count = flown.count() + 1;
    lift(rules, &track[..count], [start_m, reach_m[0]]).unwrap_or_default()
}
