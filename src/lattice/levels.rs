//! Single altitudes in place of intervals, for a custom cost, which may depend on the altitude in
//! any way. A move then has one grade, and is priced exactly where it is flown.

use nalgebra::{Point2, Point3};

use crate::legs::RaisedValidator;
use crate::profile::Interval;
use crate::vehicle::Step;

/// A band is cut into at least this many levels.
const LEVELS_IN_A_BAND: f64 = 6.0;
/// A move keeps this fraction of the pitch limits, since the map's scale changes along it.
const PITCH_FRACTION: f64 = 0.995;
/// Under open sky a custom cost is sampled at these heights above the floor.
const SAMPLED_HEIGHTS_M: [f64; 12] = [
    0.0, 10.0, 20.0, 40.0, 70.0, 110.0, 160.0, 240.0, 360.0, 550.0, 900.0, 1600.0,
];

/// The height between two levels, for moves of about this run.
pub(super) fn spacing_m(legs: &RaisedValidator, run_m: f64) -> f64 {
    let grades = [legs.climb_grade, legs.descent_grade].into_iter();
    let gentlest = grades.filter(|&grade| grade > 0.0).fold(1.0, f64::min);
    (run_m * gentlest * PITCH_FRACTION).min(legs.band.depth_m() / LEVELS_IN_A_BAND)
}

/// The altitudes at which a move may end: level, a level up or down, and following the ground,
/// each brought within those `allowed` there and within the pitch limits.
pub(super) fn next_altitudes_m(
    legs: &RaisedValidator,
    altitude_m: f64,
    ground_rise_m: f64,
    run_m: f64,
    allowed: Interval,
) -> Vec<f64> {
    let in_time = Interval::only(altitude_m).after_run(legs, run_m * PITCH_FRACTION);
    let Some(open) = in_time.overlap(allowed, 0.0) else {
        return Vec::new();
    };
    let level_m = spacing_m(legs, run_m);
    let rises_m = [0.0, level_m, -level_m, ground_rise_m];
    let mut altitudes_m = rises_m
        .map(|rise_m| open.nearest_m(altitude_m + rise_m))
        .to_vec();
    altitudes_m.sort_by(f64::total_cmp);
    altitudes_m.dedup();
    altitudes_m
}

/// The points of a track that is flown at one grade between two altitudes.
pub(super) fn at_one_grade(
    legs: &RaisedValidator,
    track: &[Point2<f64>],
    [from_m, to_m]: [f64; 2],
) -> Vec<Point3<f64>> {
    let frame = legs.terrain.frame();
    let runs_m = || track.array_windows().map(|&[a, b]| frame.run_m(a, b));
    let whole_m: f64 = runs_m().sum();
    let mut points = vec![track[0].coords.push(from_m).into()];
    let mut flown_m = 0.0;
    for (place, run_m) in track[1..].iter().zip(runs_m()) {
        flown_m += run_m;
        let fraction = if flown_m < whole_m {
            flown_m / whole_m
        } else {
            1.0
        };
        let altitude_m = to_m - (to_m - from_m) * (1.0 - fraction);
        points.push(place.coords.push(altitude_m).into());
    }
    points
}

/// Samples a custom cost above a place. Gives the least that a level metre costs there, and the
/// part of `room` that may be open, unless none is.
pub(super) fn sample_custom_cost(
    legs: &RaisedValidator,
    at: Point2<f64>,
    room: Interval,
) -> Option<(f64, Interval)> {
    let last = SAMPLED_HEIGHTS_M.len() - 1;
    let altitude_m = |index: usize| {
        if room.high_m.is_finite() {
            room.low_m + (room.high_m - room.low_m) * index as f64 / last as f64
        } else {
            room.low_m + SAMPLED_HEIGHTS_M[index]
        }
    };
    let costs: [f64; SAMPLED_HEIGHTS_M.len()] = std::array::from_fn(|index| {
        legs.step_cost(&Step {
            at: at.into(),
            altitude_m: altitude_m(index),
            run_m: 1.0,
            rise_m: 0.0,
            side_grade: 0.0,
        })
    });
    let lowest = costs.iter().position(|cost| cost.is_finite())?;
    let highest = costs.iter().rposition(|cost| cost.is_finite())?;
    // What lies between an open sample and a closed one is taken as open.
    let open = Interval {
        low_m: altitude_m(lowest.saturating_sub(1)),
        high_m: if highest == last {
            room.high_m
        } else {
            altitude_m(highest + 1)
        },
    };
    Some((costs.into_iter().fold(f64::INFINITY, f64::min), open))
}
