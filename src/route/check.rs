//! Finds each place where a path breaks a limit, allowing for rounding in files.

use std::fmt;

use nalgebra::{Point2, Point3};

use super::survey::{FORGIVEN_CELLS, Peak, Survey};
use crate::legs::{Fit, Legs};
use crate::terrain::TOUCH_CELLS;
use crate::{Frame, Limit};

const ANGLE_ALLOWANCE_DEG: f64 = 0.1;
pub(super) const HEIGHT_ALLOWANCE_M: f64 = 0.05;
const RADIUS_ALLOWANCE: f64 = 0.02;
const LEG_ALLOWANCE: f64 = 0.01;
/// The most that an arc turns at one of its points.
const ARC_STEP_DEG: f64 = 10.0;
/// Legs that differ by less are one leg.
const COLLINEAR_DEG: f64 = 0.05;

/// What a path does wrong.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// It breaks one of the vehicle's limits.
    #[non_exhaustive]
    Limit {
        /// The limit.
        limit: Limit,
        /// The limit's value, in degrees or metres.
        allowed: f64,
        /// The path's worst value there.
        value: f64,
    },
    /// It leaves the DEM.
    OffMap,
    /// It crosses ground with no data.
    NoData,
    /// It touches a blocked cell or a zone, or comes within the margin of one or of ground that is too steep. Or it takes a step that a custom cost closes.
    Obstacle,
}

impl Fault {
    /// The limit's name, or `off-map`, `no-data` or `avoid`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Limit { limit, .. } => limit.name(),
            Self::OffMap => "off-map",
            Self::NoData => "no-data",
            Self::Obstacle => "avoid",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Limit {
                limit,
                allowed,
                value,
            } => {
                write!(
                    f,
                    "{} is {}, the route has {}",
                    limit.name(),
                    limit.show(allowed),
                    limit.show(value)
                )
            }
            Self::OffMap => f.write_str("the route leaves the DEM"),
            Self::NoData => f.write_str("the route crosses ground with no data"),
            Self::Obstacle => f.write_str("the route meets an obstacle, or its margin"),
        }
    }
}

/// One fault on one leg, at its worst.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Breach {
    /// What is wrong.
    pub fault: Fault,
    /// Where, in the DEM's coordinates and metres.
    pub at: Point3<f64>,
    /// The index of the point at which the leg starts.
    pub leg: usize,
}

/// `path` is in cells.
pub(crate) fn check(legs: &Legs, path: &[Point3<f64>]) -> Vec<Breach> {
    let frame = legs.terrain.frame();
    let flown = without_take_off_and_landing(legs, path);
    let mut breaches = Vec::new();
    let mut report = |leg: usize, t: f64, fault: Fault| {
        let at = legs.settled(path[leg].lerp(&path[(leg + 1).min(path.len() - 1)], t));
        breaches.push(Breach {
            fault,
            at: frame.point_to_map(at),
            leg,
        });
    };
    for leg in flown.start..flown.end.saturating_sub(1) {
        check_leg(legs, path[leg], path[leg + 1], |t, fault| {
            report(leg, t, fault)
        });
    }
    let corners = corners(frame, path, flown);
    check_turns(legs, &corners, |leg, fault| report(leg, 0.0, fault));
    check_leg_lengths(legs, &corners, |leg, fault| report(leg, 0.0, fault));
    breaches.sort_by_key(|breach| breach.leg);
    breaches
}

/// The indices of a path without an aircraft's vertical legs from and to the ground.
pub(crate) fn without_take_off_and_landing(
    legs: &Legs,
    path: &[Point3<f64>],
) -> std::ops::Range<usize> {
    let is_lift = |low: usize, high: usize| {
        legs.vehicle.flies()
            && (path[high].xy() - path[low].xy()).norm() <= FORGIVEN_CELLS
            && path[high].z > path[low].z
            && path[low].z
                < legs.terrain.ground_m(path[low].xy())
                    + legs.band().map_or(0.0, |band| band.lowest_m).max(1.0)
                    - HEIGHT_ALLOWANCE_M
    };
    let mut flown = 0..path.len();
    while flown.len() > 2 && is_lift(flown.start, flown.start + 1) {
        flown.start += 1;
    }
    while flown.len() > 2 && is_lift(flown.end - 1, flown.end - 2) {
        flown.end -= 1;
    }
    flown
}

fn check_leg(legs: &Legs, from: Point3<f64>, to: Point3<f64>, mut report: impl FnMut(f64, Fault)) {
    let frame = legs.terrain.frame();
    let ends = [from, to].map(|end| Point3::from(frame.clamp(end.xy()).coords.push(end.z)));
    if let Some(end) = (0..2).find(|&end| (ends[end].xy() - [from, to][end].xy()).amax() > 0.5) {
        return report(end as f64, Fault::OffMap);
    }
    let survey = Survey::of(legs, ends[0], ends[1]);
    if let Some(t) = survey.first_void_t {
        report(t, Fault::NoData);
    }
    if let Some(t) = legs.first_obstacle(ends[0], ends[1], Fit::Inner) {
        report(t, Fault::Obstacle);
    } else if legs.custom.is_some() && legs.price(ends[0], ends[1]).is_infinite() {
        report(0.5, Fault::Obstacle);
    }
    let degrees = |peak: Peak| Peak {
        value: peak.value.atan().to_degrees(),
        ..peak
    };
    let worst = [
        (Limit::MaxClimb, degrees(survey.climb)),
        (Limit::MaxDescent, degrees(survey.descent)),
        (Limit::MaxSideSlope, degrees(survey.side)),
        (Limit::MaxSlope, degrees(survey.slope)),
        (
            Limit::MaxCutFill,
            if survey.depth.value > survey.height.value {
                survey.depth
            } else {
                survey.height
            },
        ),
        (Limit::Clearance, survey.depth),
        (Limit::MaxAgl, survey.height),
        (
            Limit::Ceiling,
            Peak {
                value: from.z.max(to.z),
                t: f64::from(u8::from(to.z > from.z)),
            },
        ),
    ];
    for (limit, peak) in worst {
        // An aircraft with no clearance still stays out of the ground.
        let implied = (limit == Limit::Clearance && legs.vehicle.flies()).then_some(0.0);
        let Some(allowed) = legs.vehicle.limit(limit).or(implied) else {
            continue;
        };
        let sign = if limit == Limit::Clearance { -1.0 } else { 1.0 };
        if peak.value - sign * allowed
            > if limit.is_angle() {
                ANGLE_ALLOWANCE_DEG
            } else {
                HEIGHT_ALLOWANCE_M
            }
        {
            report(
                peak.t,
                Fault::Limit {
                    limit,
                    allowed,
                    value: sign * peak.value,
                },
            );
        }
    }
}

/// A point at which the path turns, seen from above, or one of its ends.
struct Corner {
    index: usize,
    /// Signed radians.
    turn: f64,
    /// The distance from the corner before.
    run_m: f64,
}

fn corners(frame: &Frame, path: &[Point3<f64>], range: std::ops::Range<usize>) -> Vec<Corner> {
    let mut places: Vec<(usize, Point2<f64>)> =
        range.map(|index| (index, path[index].xy())).collect();
    places.dedup_by(|later, earlier| (later.1 - earlier.1).norm() <= TOUCH_CELLS);
    let (mut corners, mut run_m, mut turn) = (Vec::new(), 0.0, 0.0);
    for (position, &(index, at)) in places.iter().enumerate() {
        let (before, after) = (
            position.checked_sub(1).map(|before| places[before].1),
            places.get(position + 1),
        );
        run_m += before.map_or(0.0, |before| frame.run_m(before, at));
        if let (Some(before), Some(&(_, after))) = (before, after) {
            let [arriving, leaving] =
                [at - before, after - at].map(|step| frame.metric(at).metres(step));
            turn += arriving.perp(&leaving).atan2(arriving.dot(&leaving));
            if turn.abs() < COLLINEAR_DEG.to_radians() {
                continue;
            }
        }
        corners.push(Corner {
            index,
            turn: std::mem::take(&mut turn),
            run_m: std::mem::take(&mut run_m),
        });
    }
    corners
}

/// No stretch may turn by more than its length over the radius, plus one step of an arc.
fn check_turns(legs: &Legs, corners: &[Corner], mut report: impl FnMut(usize, Fault)) {
    let (allowed, step) = (
        legs.turn_radius_m,
        (ARC_STEP_DEG + ANGLE_ALLOWANCE_DEG).to_radians(),
    );
    if allowed == 0.0 {
        return;
    }
    let (mut turned, mut stretch_m) = (0.0, 0.0);
    let mut tightest: Option<(usize, f64)> = None;
    for corner in corners {
        stretch_m += corner.run_m;
        if turned <= stretch_m / (allowed * (1.0 - RADIUS_ALLOWANCE)) {
            (turned, stretch_m) = (0.0, 0.0);
            tightest.take().inspect(|&(index, value)| {
                report(
                    index,
                    Fault::Limit {
                        limit: Limit::TurnRadius,
                        allowed,
                        value,
                    },
                )
            });
        }
        turned += corner.turn.abs();
        let needed_m = if corner.turn.abs() > step {
            0.0
        } else {
            stretch_m / (turned - step)
        };
        if turned > step
            && needed_m
                < tightest.map_or(allowed * (1.0 - RADIUS_ALLOWANCE), |(_, radius_m)| radius_m)
        {
            tightest = Some((corner.index, needed_m));
        }
    }
    tightest.inspect(|&(index, value)| {
        report(
            index,
            Fault::Limit {
                limit: Limit::TurnRadius,
                allowed,
                value,
            },
        )
    });
}

fn check_leg_lengths(legs: &Legs, corners: &[Corner], mut report: impl FnMut(usize, Fault)) {
    let longest_arc_side_m = 2.0 * legs.turn_radius_m * ARC_STEP_DEG.to_radians();
    for (position, [from, to]) in corners.array_windows().enumerate() {
        let is_end = position == 0 || position + 2 == corners.len();
        let is_in_arc = from.turn * to.turn > 0.0 && to.run_m <= longest_arc_side_m;
        let is_exempt = legs.turn_radius_m > 0.0 && (is_end || is_in_arc);
        if !is_exempt && to.run_m < legs.min_leg_m * (1.0 - LEG_ALLOWANCE) {
            report(
                from.index,
                Fault::Limit {
                    limit: Limit::MinLeg,
                    allowed: legs.min_leg_m,
                    value: to.run_m,
                },
            );
        }
    }
}
