//! Tells a GPS's jitter from a vehicle's turns.
//!
//! From one fix to the next, jitter turns a track every way. Over chords that are long enough it turns it little,
//! while a real turn stays what it is.

use nalgebra::{Point2, Point3, Vector2};

use crate::route::{Breach, Fault, Route, simplified};
use crate::vehicle::Limit;

/// Fewer points than this say too little about their noise, and are likelier to have been drawn.
const LEAST_POINTS: usize = 10;
/// So are points that lie further apart than this, as a median: a second of a fast aeroplane's flight.
const WIDEST_SPACING_M: f64 = 60.0;
/// Less than this is the rounding of a file that was computed.
const LEAST_JITTER_M: f64 = 0.02;
/// A receiver under open sky is within about 5 m. More than this is not forgiven.
const MOST_JITTER_M: f64 = 10.0;
/// The median size of a normal variable, in standard deviations.
const MEDIAN_DEVIATIONS: f64 = 0.6745;
/// The variance of a third difference of independent errors, in theirs: 1 + 9 + 9 + 1.
const THIRD_DIFFERENCE_VARIANCE: f64 = 20.0;
/// Jitter is taken to reach this many standard deviations.
const DEVIATIONS: f64 = 3.0;
/// A chord is looked for among this many points, which bounds the work where the vehicle stood still.
const MOST_POINTS_IN_A_CHORD: usize = 2000;

/// How far the track's points stray sideways, if it looks recorded. Third differences are nil on a straight and on an
/// arc, so their median measures the noise alone.
pub(super) fn estimate_m(route: &Route) -> Option<f64> {
    let grid = route.terrain().frame();
    let steps = route
        .in_cells()
        .array_windows()
        .map(|[from, to]| grid.offset_m(from.xy().into(), to.xy().into()));
    let steps_m: Vec<_> = steps.filter(|step_m| step_m.norm() > 0.0).collect();
    if steps_m.len() + 1 < LEAST_POINTS
        || median(steps_m.iter().map(Vector2::norm).collect())? > WIDEST_SPACING_M
    {
        return None;
    }
    let sideways_m = steps_m
        .array_windows()
        .filter_map(|[before, middle, after]| {
            let ahead = (before + middle + after).try_normalize(0.0)?;
            Some(ahead.perp(&(before - middle * 2.0 + after)).abs())
        });
    let deviation_m =
        median(sideways_m.collect())? / MEDIAN_DEVIATIONS / THIRD_DIFFERENCE_VARIANCE.sqrt();
    Some((DEVIATIONS * deviation_m).min(MOST_JITTER_M))
        .filter(|&jitter_m| jitter_m >= LEAST_JITTER_M)
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// The turns and the legs that break a limit even if every point is off by the jitter.
pub(super) fn breaches(route: &Route, jitter_m: f64) -> Vec<Breach> {
    let mut breaches = Vec::new();
    let vehicle = route.vehicle();
    let mut report = |leg: usize, limit, allowed, value| {
        breaches.push(Breach {
            fault: Fault::Limit {
                limit,
                allowed,
                value,
            },
            at: route.points()[leg],
            leg,
        });
    };
    if let Some(allowed) = vehicle
        .limit(Limit::TurnRadius)
        .filter(|&radius_m| radius_m > 0.0)
    {
        let radii_m: Vec<_> = (0..route.len())
            .map(|index| (index, widest_radius_m(route, index, allowed, jitter_m)))
            .collect();
        for turn in radii_m.split(|&(_, radius_m)| radius_m >= allowed) {
            if let Some(&(index, value)) = turn.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
                report(index, Limit::TurnRadius, allowed, value);
            }
        }
    } else if let Some(allowed) = vehicle.limit(Limit::MinLeg) {
        let grid = route.terrain().frame();
        let level: Vec<_> = route
            .in_cells()
            .iter()
            .map(|point| Point3::new(point.x, point.y, 0.0))
            .collect();
        for &[from, to] in simplified(grid, &level, 2.0 * jitter_m).array_windows() {
            let value = grid.run_m(level[from].xy(), level[to].xy());
            if value + 2.0 * jitter_m < allowed {
                report(from, Limit::MinLeg, allowed, value);
            }
        }
    }
    breaches
}

/// The widest radius on which the vehicle can have turned at a point, judged by a chord behind and one ahead.
fn widest_radius_m(route: &Route, index: usize, radius_m: f64, jitter_m: f64) -> f64 {
    let grid = route.terrain().frame();
    let path = route.in_cells();
    let here: Point2<f64> = path[index].xy();
    // An arc turns by a chord over the radius, and jitter by 4 jitters over a chord. This chord makes the sum least.
    let chord_m = (4.0 * jitter_m * radius_m).sqrt().max(4.0 * jitter_m);
    let chord_to = |point: &Point3<f64>| {
        Some(grid.offset_m(here.into(), point.xy().into())).filter(|it| it.norm() >= chord_m)
    };
    let behind = path[..index]
        .iter()
        .rev()
        .take(MOST_POINTS_IN_A_CHORD)
        .find_map(chord_to);
    let ahead = path[index + 1..]
        .iter()
        .take(MOST_POINTS_IN_A_CHORD)
        .find_map(chord_to);
    let Some((behind, ahead)) = behind.zip(ahead) else {
        return f64::INFINITY;
    };
    let doubt_rad = 2.0 * jitter_m * (1.0 / behind.norm() + 1.0 / ahead.norm());
    let turn_rad = ((-behind).angle(&ahead) - doubt_rad).max(0.0);
    (behind.norm() + ahead.norm()) / (4.0 * (turn_rad / 2.0).sin())
}
