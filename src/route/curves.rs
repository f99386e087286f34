//! The tight curves of a road, in which its grade is eased, and its hairpins.

use std::f64::consts::PI;

use nalgebra::Point2;

use super::corners::{Corner, corners};
use crate::legs::Constraints;

/// A curve of less radius is tight.
pub(crate) const TIGHT_RADIUS_M: f64 = 50.0;
/// A corner of more radians is a tight curve that is yet to be drawn: 60 degrees.
pub(crate) const SHARP_CORNER: f64 = PI / 3.0;
/// A hairpin turns by more than this, 120 degrees...
const HAIRPIN_TURN: f64 = 2.0 * PI / 3.0;
/// ...within so much road...
const HAIRPIN_M: f64 = 100.0;
/// ...or within half a circle of the turn radius, if that is longer.
const HAIRPIN_RADII: f64 = PI;

/// For each leg of a track, whether the limit on the grade in curves holds on it.
pub(crate) fn eased_legs(constraints: &Constraints, track: &[Point2<f64>]) -> Vec<bool> {
    let mut eased = vec![false; track.len().saturating_sub(1)];
    if constraints.curve_grade.is_infinite() {
        return eased;
    }
    for [from, to] in corners(constraints, track).array_windows() {
        let least_turn = from.turn.abs().min(to.turn.abs()).min(SHARP_CORNER);
        if constraints.turn_radius_m > 0.0 && to.run_m < TIGHT_RADIUS_M * least_turn {
            eased[from.index..to.index].fill(true);
        }
        if to.turn.abs() > SHARP_CORNER {
            // A point may be repeated, and the leg that leaves the corner starts at the last.
            let at = track[to.index];
            let repeats = track[to.index + 1..].iter().take_while(|&&next| next == at);
            let leaving = (to.index + repeats.count()).min(eased.len() - 1);
            eased[to.index - 1..=leaving].fill(true);
        }
    }
    eased
}

pub(super) fn hairpins(constraints: &Constraints, track: &[Point2<f64>]) -> usize {
    let longest_m = HAIRPIN_M.max(HAIRPIN_RADII * constraints.turn_radius_m);
    let corners = corners(constraints, track);
    let mut count = 0;
    let mut first = 0;
    while first < corners.len() {
        match hairpin_length(&corners[first..], longest_m) {
            Some(length) => {
                count += 1;
                first += length;
            }
            None => first += 1,
        }
    }
    count
}

/// How many of the corners make a hairpin from the first on, if any do.
fn hairpin_length(corners: &[Corner], longest_m: f64) -> Option<usize> {
    let mut turned = 0.0;
    let mut run_m = -corners[0].run_m;
    let within = corners.iter().take_while(|corner| {
        run_m += corner.run_m;
        run_m <= longest_m
    });
    for (index, corner) in within.enumerate() {
        turned += corner.turn;
        if f64::abs(turned) > HAIRPIN_TURN {
            return Some(index + 1);
        }
    }
    None
}
