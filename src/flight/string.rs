//! The best profile over a ground track with nothing overhead: a string pulled taut over the ground plus clearance.

use nalgebra::{Point2, Point3};

use crate::vehicle::{Corridor, Rules};

/// A bend this near a point of the track is at that point.
const SAME_PLACE_M: f64 = 1e-6;

/// A distance along a track and an altitude, in metres.
pub(super) type Peg = [f64; 2];

/// Whether a string from `before` to `after` passes over `peg` without touching it.
#[inline]
pub(super) fn passes_over(before: Peg, peg: Peg, after: Peg) -> bool {
    (peg[1] - before[1] - 1e-9) * (after[0] - before[0])
        <= (after[1] - before[1]) * (peg[0] - before[0])
}

#[inline]
fn stretch_to(string: &mut Vec<Peg>, next: Peg) {
    while let [.., before, peg] = string[..]
        && passes_over(before, peg, next)
    {
        string.pop();
    }
    string.push(next);
}

/// The only part of a leg's floor that a taut string can touch.
#[derive(Debug, Clone, Default)]
pub(super) struct Skyline {
    pub pegs: Vec<Peg>,
    pub run_m: f64,
    pub factor: f64,
}

impl Skyline {
    /// Becomes the skyline of a leg, and says whether the leg is open.
    pub fn survey(
        &mut self,
        rules: &Rules,
        leg: [Point2<f64>; 2],
        corridor: &mut Corridor,
    ) -> bool {
        if !rules.corridor(leg, corridor) {
            return false;
        }
        self.pegs.clear();
        corridor
            .floor
            .iter()
            .for_each(|&[t, floor_m]| stretch_to(&mut self.pegs, [t * corridor.run_m, floor_m]));
        (self.run_m, self.factor) = (corridor.run_m, corridor.factor);
        true
    }
}

pub(super) struct TautString {
    /// From the start to the end, counted from the track's start.
    pegs: Vec<Peg>,
    /// The run that must be added at the start to climb in time, and at the end to descend.
    pub lacking_m: [f64; 2],
    /// The distance from the start, and from the end, of the ground that calls for it.
    pub binding_m: [f64; 2],
    /// With the lacking run flown.
    pub cost: f64,
}

impl TautString {
    pub fn over<'a>(
        rules: &Rules,
        legs: impl Iterator<Item = &'a Skyline>,
        [start_m, goal_m]: [f64; 2],
    ) -> Self {
        let (mut floor, mut run_m, mut weighted_m) = (vec![[0.0, start_m]], 0.0, 0.0);
        for leg in legs {
            let pegs = leg
                .pegs
                .iter()
                .map(|&[along_m, floor_m]| [run_m + along_m, floor_m]);
            pegs.filter(|peg| peg[0] > SAME_PLACE_M)
                .for_each(|peg| stretch_to(&mut floor, peg));
            (run_m, weighted_m) = (run_m + leg.run_m, weighted_m + leg.run_m * leg.factor);
        }
        while floor.len() > 1
            && floor
                .last()
                .is_some_and(|peg| peg[0] > run_m - SAME_PLACE_M)
        {
            floor.pop();
        }
        stretch_to(&mut floor, [run_m, goal_m]);
        let (mut lacking_m, mut binding_m) = ([0.0; 2], [0.0; 2]);
        for &[along_m, floor_m] in &floor {
            let ends = [
                (start_m, rules.climb_grade, along_m),
                (goal_m, rules.descent_grade, run_m - along_m),
            ];
            for (end, (end_m, grade, available_m)) in ends.into_iter().enumerate() {
                let short_m = run_to_rise_m(floor_m - end_m, grade) - available_m;
                if short_m > lacking_m[end] + 1e-9 {
                    (lacking_m[end], binding_m[end]) = (short_m, available_m);
                }
            }
        }
        let mut pegs = vec![[-lacking_m[0], start_m]];
        floor[1..floor.len() - 1]
            .iter()
            .for_each(|&peg| stretch_to(&mut pegs, peg));
        stretch_to(&mut pegs, [run_m + lacking_m[1], goal_m]);
        let cost: f64 = pegs
            .array_windows()
            .map(|[a, b]| rules.model.cost(b[0] - a[0], b[1] - a[1]))
            .sum();
        let cost = if (lacking_m[0] + lacking_m[1]).is_finite() {
            cost
        } else {
            f64::INFINITY
        };
        Self {
            pegs,
            lacking_m,
            binding_m,
            cost: cost * if run_m > 0.0 { weighted_m / run_m } else { 1.0 },
        }
    }

    /// The track's points with their altitudes, and the bends of the string between them. `true` marks the former.
    pub fn lift(&self, track: &[Point2<f64>], legs: &[Skyline]) -> Vec<(Point3<f64>, bool)> {
        let at = |place: Point2<f64>, altitude_m: f64| Point3::new(place.x, place.y, altitude_m);
        let (mut path, mut start_m, mut next) =
            (vec![(at(track[0], self.pegs[0][1]), true)], 0.0, 1);
        for ([from, to], leg) in track.array_windows().zip(legs) {
            let end_m = start_m + leg.run_m;
            while next + 1 < self.pegs.len() && self.pegs[next][0] < end_m - SAME_PLACE_M {
                let [along_m, altitude_m] = self.pegs[next];
                if along_m > start_m + SAME_PLACE_M {
                    path.push((
                        at(from.lerp(to, (along_m - start_m) / leg.run_m), altitude_m),
                        false,
                    ));
                }
                next += 1;
            }
            let (before, after) = (self.pegs[next - 1], self.pegs[next]);
            let share = if after[0] > before[0] {
                ((end_m - before[0]) / (after[0] - before[0])).min(1.0)
            } else {
                1.0
            };
            path.push((at(*to, before[1] + (after[1] - before[1]) * share), true));
            start_m = end_m;
        }
        path
    }
}

/// The run that a rise needs at a grade, which may be 0 or infinite.
#[inline]
pub(super) fn run_to_rise_m(rise_m: f64, grade: f64) -> f64 {
    if rise_m > 1e-6 { rise_m / grade } else { 0.0 }
}
