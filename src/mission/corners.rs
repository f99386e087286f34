//! Turns a route's arcs into a few fly-by corners: the polygon that is drawn round them.
//!
//! An autopilot follows each leg as a line, so it runs wide on an arc of short legs. At one corner it turns early, and
//! flies much the arc that the corner replaces.

use nalgebra::Point3;

use super::aeroplane::turn_rad;
use super::flight_plan::SAME_PLACE_M;
use crate::route::{distance_from_leg_m, simplified};
use crate::terrain::Frame;

/// Up to this angle ArduPlane turns early enough to meet the next leg without crossing it far.
const SHARPEST_CORNER_DEG: f64 = 61.0;
/// How far outside its arc a corner may lie, in turn radii: that of 60 degrees does by 0.155.
const FARTHEST_OUT: f64 = 0.16;
/// A point this close to the line between its neighbours is dropped: the aeroplane would not fly it anyway.
const NOTICED_M: f64 = 3.0;

/// The corners for a path in cells and metres. Its ends, and the points at `kept`, stay as they are.
pub(super) fn fly_by(
    grid: &Frame,
    path: &[Point3<f64>],
    kept: &[usize],
    radius_m: f64,
) -> Vec<Point3<f64>> {
    let mut ends = [&[0, path.len() - 1], kept].concat();
    ends.sort_unstable();
    ends.dedup();
    let mut waypoints = vec![path[0]];
    for &[first, last] in ends.array_windows() {
        let mut section = path[first..=last].to_vec();
        section.dedup_by(|next, one| {
            grid.distance_m(one.xy().into(), next.xy().into()) < SAME_PLACE_M
        });
        let corners = circumscribed(grid, &section, radius_m);
        let noticed = simplified(grid, &corners, NOTICED_M)
            .into_iter()
            .map(|index| corners[index])
            .collect();
        waypoints.extend(
            without_crowded_heights(grid, noticed, radius_m)
                .into_iter()
                .skip(1),
        );
    }
    waypoints
}

fn circumscribed(grid: &Frame, path: &[Point3<f64>], radius_m: f64) -> Vec<Point3<f64>> {
    let mut corners = vec![path[0]];
    let mut first = 1;
    while first < path.len() {
        let mut corner = path[first];
        let mut next = first + 1;
        while let Some(merged) = path
            .get(first - 1..=next + 1)
            .and_then(|turn| corner_of(grid, turn, radius_m))
        {
            corner = merged;
            next += 1;
        }
        corners.push(corner);
        first = next;
    }
    corners
}

/// Where the first and the last leg of a turn meet, if that one corner can stand for it.
fn corner_of(grid: &Frame, turn: &[Point3<f64>], radius_m: f64) -> Option<Point3<f64>> {
    let inner = &turn[1..turn.len() - 1];
    let entry = inner[0];
    let exit = inner[inner.len() - 1];
    let arriving = entry.xy() - turn[0].xy();
    let leaving = turn[turn.len() - 1].xy() - exit.xy();
    let metric = grid.metric(entry.xy());
    let legs_m: Vec<_> = turn
        .array_windows()
        .map(|[from, to]| metric.metres(to.xy() - from.xy()))
        .collect();
    let turned_rad: f64 = legs_m
        .array_windows()
        .map(|&[one, next]| turn_rad(one, next).abs())
        .sum();
    let chord = exit.xy() - entry.xy();
    let ahead = chord.perp(&leaving) / arriving.perp(&leaving);
    let behind = arriving.perp(&chord) / arriving.perp(&leaving);
    if !(turned_rad <= SHARPEST_CORNER_DEG.to_radians()
        && ahead >= 0.0
        && behind >= 0.0
        && ahead.is_finite())
    {
        return None;
    }
    let at = entry.xy() + arriving * ahead;
    let corner = Point3::new(at.x, at.y, (entry.z + exit.z) / 2.0);
    let out_m = inner
        .array_windows()
        .map(|&leg| distance_from_leg_m(grid, corner, leg))
        .fold(f64::INFINITY, f64::min);
    (out_m <= FARTHEST_OUT * radius_m).then_some(corner)
}

/// Drops the points that change only the height and are within a radius of another, where they would delay its turn.
fn without_crowded_heights(
    grid: &Frame,
    path: Vec<Point3<f64>>,
    radius_m: f64,
) -> Vec<Point3<f64>> {
    let level = |point: Point3<f64>| Point3::new(point.x, point.y, 0.0);
    let mut kept = vec![path[0]];
    for &[point, next] in path[1..].array_windows() {
        let before = kept[kept.len() - 1];
        let is_straight =
            distance_from_leg_m(grid, level(point), [before, next].map(level)) <= NOTICED_M;
        let is_crowded = [before, next]
            .iter()
            .any(|other| grid.distance_m(point.xy().into(), other.xy().into()) < radius_m);
        if !(is_straight && is_crowded) {
            kept.push(point);
        }
    }
    kept.extend(path.last().filter(|_| path.len() > 1));
    kept
}
