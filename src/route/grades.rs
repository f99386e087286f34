//! The limits on a road's profile: its grade in tight curves and at its ends, and how fast its grade may change.

use nalgebra::Point3;

use super::allowance::{ANGLE_ALLOWANCE_DEG, RADIUS_ALLOWANCE};
use super::corners::seen_from_above;
use super::curves::eased_legs;
use super::fault::Fault;
use crate::legs::LegValidator;
use crate::vehicle::Limit;

/// The grade is eased for this far from each end, and from a sharp corner.
pub(crate) const EASED_END_M: f64 = 15.0;
/// A vertical curve has a point at least this often...
pub(crate) const VERTICAL_CHORD_M: f64 = 5.0;
/// ...so the grade may change at one point as it does along so much of the tightest curve.
const CHECKED_CHORD_M: f64 = 6.0;
/// A shorter leg has no grade to speak of, once its heights are rounded.
const LEAST_RUN_M: f64 = 0.25;

/// A point of vertical intersection, where two grades of a road's profile meet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pvi {
    pub station_m: f64,
    pub altitude_m: f64,
    /// The length of the parabola that is centred on it.
    pub curve_m: f64,
}

type Report<'a> = &'a mut dyn FnMut(usize, f64, Fault);

/// Each leg's stations at its two ends, and its rise.
fn stationed(legs: &LegValidator, path: &[Point3<f64>]) -> Vec<([f64; 2], f64)> {
    let mut station_m = 0.0;
    let leg = |[from, to]: &[Point3<f64>; 2]| {
        let from_m = station_m;
        station_m += legs.terrain.frame().run_m(from.xy(), to.xy());
        ([from_m, station_m], to.z - from.z)
    };
    path.array_windows().map(leg).collect()
}

fn check_eased(
    legs: &LegValidator,
    path: &[Point3<f64>],
    limit: Limit,
    is_eased: impl Fn(usize, [f64; 2]) -> bool,
    report: Report,
) {
    let Some(allowed) = legs.vehicle.limit(limit) else {
        return;
    };
    for (leg, ([from_m, to_m], rise_m)) in stationed(legs, path).into_iter().enumerate() {
        let value = rise_m.abs().atan2(to_m - from_m).to_degrees();
        if is_eased(leg, [from_m, to_m]) && value > allowed + ANGLE_ALLOWANCE_DEG {
            report(
                leg,
                0.5,
                Fault::Limit {
                    limit,
                    allowed,
                    value,
                },
            );
        }
    }
}

pub(super) fn check_curve_grades(legs: &LegValidator, path: &[Point3<f64>], report: Report) {
    if legs.curve_grade.is_finite() {
        let eased = eased_legs(legs, &seen_from_above(path));
        check_eased(
            legs,
            path,
            Limit::MaxCurveGrade,
            |leg, _| eased[leg],
            report,
        );
    }
}

/// A chord of the vertical curve that begins where the eased stretch ends may reach back into it, and is let off.
pub(super) fn check_end_grades(legs: &LegValidator, path: &[Point3<f64>], report: Report) {
    if legs.end_grade.is_finite() {
        let length_m = stationed(legs, path).last().map_or(0.0, |leg| leg.0[1]);
        let within_m = EASED_END_M - VERTICAL_CHORD_M;
        let is_eased =
            |_, [from_m, to_m]: [f64; 2]| from_m < within_m || to_m > length_m - within_m;
        check_eased(legs, path, Limit::MaxEndGrade, is_eased, report);
    }
}

/// Between any two legs the grade may change by the distance between them, plus one chord, over the radius.
pub(super) fn check_vertical_curves(legs: &LegValidator, path: &[Point3<f64>], report: Report) {
    let allowed = legs.vertical_radius_m;
    if allowed == 0.0 {
        return;
    }
    let least_m = allowed * (1.0 - RADIUS_ALLOWANCE);
    // For sags and for crests: the grade and the last station of the earlier leg that leaves least room.
    let mut tightest: [Option<(f64, f64)>; 2] = [None; 2];
    for (leg, ([from_m, to_m], rise_m)) in stationed(legs, path).into_iter().enumerate() {
        if to_m - from_m < LEAST_RUN_M {
            continue;
        }
        for (earlier, sign) in tightest.iter_mut().zip([1.0, -1.0]) {
            let grade = sign * rise_m / (to_m - from_m);
            if let Some((before, end_m)) = *earlier {
                let length_m = from_m - end_m + CHECKED_CHORD_M;
                if grade - before > length_m / least_m + 2.0 * ANGLE_ALLOWANCE_DEG.to_radians() {
                    let value = length_m / (grade - before);
                    report(
                        leg,
                        0.0,
                        Fault::Limit {
                            limit: Limit::VerticalRadius,
                            allowed,
                            value,
                        },
                    );
                } else if before + (to_m - end_m) / least_m < grade {
                    continue;
                }
            }
            *earlier = Some((grade, to_m));
        }
    }
}
