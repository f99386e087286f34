//! Chooses the altitudes of a ground track within a band, in four sweeps along it.
//!
//! 1. Forwards, the intervals within reach are carried from leg to leg, and the cheapest way over
//!    and under the zones is picked.
//! 2. Backwards, they are narrowed to the altitudes from which the end can still be reached.
//! 3. A string is pulled taut through those intervals (the funnel algorithm: Lee and Preparata,
//!    1984). It is the shortest and the gentlest profile that fits them.
//! 4. Forwards again, each point is put as near to that string as its leg allows.

use nalgebra::{Point2, Point3};

use super::band::{
    AltitudeState, Ends, Interval, ROUNDING_M, narrow, propagate_altitudes, propagate_back,
};
use crate::legs::{RaisedValidator, VerticalCorridor};
use crate::route::eased_legs;

/// The most branches over and under zones that are kept at one point.
const MOST_BRANCHES: usize = 16;
/// Rounding builds up along a track that has no room to spare, so a leg that fails is tried with
/// more slack. The most is half of what the exact check of a leg allows.
const SLACKS_M: [f64; 4] = [ROUNDING_M, 1e-5, 1e-4, 5e-4];
/// Keeps the grade of a leg with no run finite.
const LEAST_RUN_M: f64 = 1e-9;

/// One choice of over or under for each zone so far, with the state that it leads to.
#[derive(Clone, Copy)]
struct Branch {
    heights: AltitudeState,
    /// The index of its parent among the branches at the previous point.
    before: usize,
}

/// Gives each place of a track an altitude. It starts at `start_m`, and `allowed` has an interval
/// for each place. `None` if no profile keeps the limits.
pub(crate) fn lift_within_band(
    legs: &RaisedValidator,
    track: &[Point2<f64>],
    start_m: f64,
    allowed: &[Interval],
) -> Option<Vec<Point3<f64>>> {
    let path = Sweep::along(legs, track, start_m, allowed).lift(track)?;
    (path.len() == track.len()).then_some(path)
}

/// For each place of such a track, the altitudes that it can have there.
pub(crate) fn intervals_within_band(
    legs: &RaisedValidator,
    track: &[Point2<f64>],
    start_m: f64,
    allowed: &[Interval],
) -> Option<Vec<Interval>> {
    let intervals = Sweep::along(legs, track, start_m, allowed).narrowed_intervals()?;
    (intervals.len() == track.len()).then_some(intervals)
}

/// As much of a track as can be followed from `start_m`.
pub(crate) fn lift_as_far_as_it_goes(
    legs: &RaisedValidator,
    track: &[Point2<f64>],
    start_m: f64,
) -> Vec<Point3<f64>> {
    let sweep = Sweep::along(legs, track, start_m, &vec![Interval::ANY; track.len()]);
    sweep.lift(track).unwrap_or_default()
}

/// The first sweep, which stops where the track is closed.
struct Sweep<'a> {
    legs: &'a RaisedValidator,
    corridors: Vec<VerticalCorridor>,
    /// The branches at each point that was reached, the cheapest first.
    branches: Vec<Vec<Branch>>,
}

impl<'a> Sweep<'a> {
    fn along(
        legs: &'a RaisedValidator,
        track: &[Point2<f64>],
        start_m: f64,
        allowed: &[Interval],
    ) -> Self {
        let eased = eased_legs(legs, track);
        let start = Branch {
            heights: AltitudeState::at(start_m),
            before: 0,
        };
        let mut sweep = Self {
            legs,
            corridors: Vec::new(),
            branches: vec![vec![start]],
        };
        for (index, &leg) in track.array_windows().enumerate() {
            let mut corridor = VerticalCorridor::default();
            if !legs.corridor(leg, &mut corridor) {
                break;
            }
            corridor.is_eased = eased[index];
            let branches =
                branches_after(legs, &corridor, &sweep.branches[index], allowed[index + 1]);
            if branches.is_empty() {
                break;
            }
            sweep.corridors.push(corridor);
            sweep.branches.push(branches);
        }
        sweep
    }

    fn lift(&self, track: &[Point2<f64>]) -> Option<Vec<Point3<f64>>> {
        let intervals = self.narrowed_intervals()?;
        let string_m = taut_string_m(&self.corridors, &intervals);
        self.lift_towards(track, &intervals, &string_m)
    }

    fn lift_towards(
        &self,
        track: &[Point2<f64>],
        intervals: &[Interval],
        string_m: &[f64],
    ) -> Option<Vec<Point3<f64>>> {
        let mut altitude_m = intervals[0].low_m;
        let mut path = vec![track.first()?.coords.push(altitude_m).into()];
        for (index, corridor) in self.corridors.iter().enumerate() {
            let wanted = Ends {
                start: Interval::only(altitude_m),
                end: intervals[index + 1],
            };
            altitude_m = self.nearest_end_m(corridor, wanted, string_m[index + 1])?;
            // A place whose altitude was asked for has it exactly.
            if wanted.end.is_single() {
                altitude_m = wanted.end.low_m;
            }
            path.push(track[index + 1].coords.push(altitude_m).into());
        }
        Some(path)
    }

    /// Along the cheapest branch, the altitudes that are reachable from the start and from which the end is reachable.
    fn narrowed_intervals(&self) -> Option<Vec<Interval>> {
        let mut branch = *self.branches.last()?.first()?;
        let end_m = branch.heights.reachable.nearest_m(branch.heights.nominal_m);
        let mut interval = Interval::only(end_m);
        let mut intervals = vec![interval];
        for (corridor, branches) in self.corridors.iter().zip(&self.branches).rev() {
            branch = branches[branch.before];
            interval = propagate_back(self.legs, corridor, branch.heights.reachable, interval)?;
            intervals.push(interval);
        }
        intervals.reverse();
        Some(intervals)
    }

    /// The altitude nearest to `best_m` at which a leg can end.
    fn nearest_end_m(&self, corridor: &VerticalCorridor, wanted: Ends, best_m: f64) -> Option<f64> {
        SLACKS_M.into_iter().find_map(|slack_m| {
            let mut nearest_m: Option<f64> = None;
            narrow(self.legs, corridor, wanted, slack_m, &mut |ends| {
                let end_m = ends.end.nearest_m(best_m);
                if nearest_m.is_none_or(|other_m| (end_m - best_m).abs() < (other_m - best_m).abs())
                {
                    nearest_m = Some(end_m);
                }
            });
            nearest_m
        })
    }
}

/// The branches at the end of a leg, the cheapest first. One whose interval lies within a cheaper one's is dominated,
/// and dropped.
fn branches_after(
    legs: &RaisedValidator,
    corridor: &VerticalCorridor,
    branches: &[Branch],
    allowed: Interval,
) -> Vec<Branch> {
    let mut all = Vec::new();
    for (before, branch) in branches.iter().enumerate() {
        propagate_altitudes(legs, corridor, branch.heights, |heights| {
            let held = heights.restricted_to(legs, allowed);
            all.extend(held.map(|heights| Branch { heights, before }));
        });
    }
    all.sort_by(|a, b| a.heights.cost.total_cmp(&b.heights.cost));
    let mut kept: Vec<Branch> = Vec::new();
    for branch in all {
        let holds_it = |cheaper: &Branch| {
            cheaper
                .heights
                .reachable
                .holds(branch.heights.reachable, 0.0)
        };
        if kept.len() < MOST_BRANCHES && !kept.iter().any(holds_it) {
            kept.push(branch);
        }
    }
    kept
}

/// The altitude of a taut string at each interval. The first and the last are single altitudes.
fn taut_string_m(corridors: &[VerticalCorridor], intervals: &[Interval]) -> Vec<f64> {
    let mut distances_m = vec![0.0];
    for (index, corridor) in corridors.iter().enumerate() {
        distances_m.push(distances_m[index] + corridor.run_m.max(LEAST_RUN_M));
    }
    let mut string_m = vec![intervals[0].low_m];
    while string_m.len() < intervals.len() {
        let anchor = string_m.len() - 1;
        let anchor_m = string_m[anchor];
        let run_m = |index: usize| distances_m[index] - distances_m[anchor];
        let contact = next_contact(intervals, anchor, anchor_m, run_m);
        for index in anchor + 1..=contact.index {
            string_m.push(anchor_m + contact.grade * run_m(index));
        }
    }
    string_m
}

/// A line from the anchor that touches an end of the interval of this index.
#[derive(Clone, Copy)]
struct Contact {
    index: usize,
    grade: f64,
}

/// Looks ahead until no one line passes through all the intervals. The string bends at the
/// interval that shut the view.
fn next_contact(
    intervals: &[Interval],
    anchor: usize,
    anchor_m: f64,
    run_m: impl Fn(usize) -> f64,
) -> Contact {
    let towards = |index: usize, altitude_m: f64| Contact {
        index,
        grade: (altitude_m - anchor_m) / run_m(index),
    };
    let mut lowest = towards(anchor + 1, intervals[anchor + 1].low_m);
    let mut highest = towards(anchor + 1, intervals[anchor + 1].high_m);
    for (index, interval) in intervals.iter().enumerate().skip(anchor + 2) {
        let low = towards(index, interval.low_m);
        let high = towards(index, interval.high_m);
        if low.grade > highest.grade {
            return highest;
        }
        if high.grade < lowest.grade {
            return lowest;
        }
        if low.grade >= lowest.grade {
            lowest = low;
        }
        if high.grade <= highest.grade {
            highest = high;
        }
    }
    lowest
}
