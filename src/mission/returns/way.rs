//! The path of one return.
//!
//! A rotorcraft climbs where it is, and flies level. An aeroplane turns, climbs no faster than it can, and circles at
//! the end.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Point3, Rotation2, Vector2};

use super::rule::Haven;
use super::start::Start;
use crate::mission::Airframe;
use crate::mission::aeroplane::{HEIGHT_LAG_S, NIMBLE_TURN_M_S2, air_density_fraction, turn_rad};
use crate::mission::altitude_solver::asked_grades;
use crate::mission::autopilot::Autopilot;
use crate::mission::flight_plan::FlightPlan;
use crate::terrain::Frame;
use crate::vehicle::{Limit, Spec, Vehicle};

/// An aeroplane goes straight on for this long as it banks.
const ROLL_S: f64 = 1.5;
/// Its guidance eases out of a turn, which makes that this much wider than its radius.
const EASED_TURN: f64 = 1.25;
/// A turn within this of a full reversal may be made either way.
const EITHER_WAY_RAD: f64 = 0.35;
const SIDES_OF_A_CIRCLE: u32 = 24;
/// `ALT_SLOPE_MIN`: ArduPlane makes a smaller descent at once, and not along the way.
const LEAST_SLOPE_M: f64 = 15.0;

/// How far a return has come.
#[derive(Debug, Clone, Copy)]
pub(super) struct Progress {
    pub flown_m: f64,
    /// The fraction of the distance to the haven that has been closed.
    pub closed: f64,
    pub is_circling: bool,
}

impl Progress {
    pub fn towards(self, next: Self, t: f64) -> Self {
        Self {
            flown_m: self.flown_m + (next.flown_m - self.flown_m) * t,
            closed: self.closed + (next.closed - self.closed) * t,
            ..next
        }
    }
}

pub(super) struct Way {
    /// In cells.
    pub corners: Vec<(Point2<f64>, Progress)>,
    pub haven: Haven,
    /// The altitude that it makes for, or minus infinity if it keeps the one that it has.
    aim_m: f64,
    /// Whether it comes down to that.
    descends: bool,
    climb_grade: f64,
    /// How far it flies before it climbs, and the grade at which it may go on sinking until then.
    lag_m: f64,
    sink_grade: f64,
}

/// Each way in which the return may be flown.
pub(super) fn ways(
    flight_plan: &FlightPlan,
    vehicle: &Vehicle,
    grid: &Frame,
    start: &Start,
) -> Vec<Way> {
    let haven = flight_plan.haven(grid, start.point, start.home);
    let to_haven_m = grid.offset_m(start.point.xy().into(), haven.at.into());
    let is_aeroplane = flight_plan.airframe == Airframe::Aeroplane;
    let descends = is_aeroplane && flight_plan.autopilot == Autopilot::ArduPilot;
    let speed_m_s = vehicle.spec(Spec::Speed) / air_density_fraction(start.point.z).sqrt()
        + vehicle.wind().speed_m_s();
    let run_m = grid.run_m(start.point.xy(), (start.point + start.step).xy());
    let way = |offsets_m: Vec<Vector2<f64>>, circle_from: usize| {
        let (mut flown_m, mut last_m) = (0.0, Vector2::zeros());
        let corner = |(index, offset_m): (usize, Vector2<f64>)| {
            flown_m += (offset_m - std::mem::replace(&mut last_m, offset_m)).norm();
            let is_circling = index >= circle_from;
            let closed =
                (offset_m.dot(&to_haven_m) / to_haven_m.norm_squared().max(1.0)).clamp(0.0, 1.0);
            // Each is placed from the nearer end, since a grid's scale changes over a long way.
            let at = match offset_m.norm() < (offset_m - to_haven_m).norm() {
                true => grid.moved(start.point.xy().into(), offset_m),
                false => grid.moved(haven.at.into(), offset_m - to_haven_m),
            };
            let closed = if is_circling { 1.0 } else { closed };
            (
                at.into(),
                Progress {
                    flown_m,
                    closed,
                    is_circling,
                },
            )
        };
        Way {
            corners: offsets_m.into_iter().enumerate().map(corner).collect(),
            haven,
            aim_m: if descends || haven.level_m > start.point.z {
                haven.level_m
            } else {
                f64::NEG_INFINITY
            },
            descends,
            climb_grade: if is_aeroplane {
                asked_grades(vehicle, to_haven_m).up
            } else {
                f64::INFINITY
            },
            lag_m: if is_aeroplane {
                HEIGHT_LAG_S * speed_m_s
            } else {
                -1.0
            },
            sink_grade: if is_aeroplane {
                (start.step.z / run_m.max(1.0)).min(0.0)
            } else {
                0.0
            },
        }
    };
    if !is_aeroplane {
        return vec![way(vec![Vector2::zeros(), to_haven_m], usize::MAX)];
    }
    let own_m_s = vehicle.spec(Spec::Speed);
    let nimble_m = own_m_s * own_m_s / NIMBLE_TURN_M_S2;
    let rated_m = vehicle
        .limit(Limit::TurnRadius)
        .unwrap_or(0.0)
        .max(nimble_m)
        * (speed_m_s / own_m_s).powi(2);
    let turn = turn_rad(start.course, to_haven_m);
    let senses = [turn.signum(), -turn.signum()];
    let senses = &senses[..1 + usize::from(turn.abs() > PI - EITHER_WAY_RAD)];
    let turns = senses
        .iter()
        .flat_map(|&sense| [(sense, nimble_m), (sense, EASED_TURN * rated_m)]);
    turns
        .map(|(sense, radius_m)| {
            let mut offsets_m = turning(
                start.course,
                ROLL_S * speed_m_s,
                sense * radius_m,
                to_haven_m,
            );
            offsets_m.push(to_haven_m);
            let circle_from = offsets_m.len();
            let spoke = |side| {
                Rotation2::new(TAU * f64::from(side) / f64::from(SIDES_OF_A_CIRCLE)) * Vector2::x()
            };
            offsets_m
                .extend((0..=SIDES_OF_A_CIRCLE).map(|side| to_haven_m + spoke(side) * radius_m));
            way(offsets_m, circle_from)
        })
        .collect()
}

/// The corners of a turn until the aeroplane faces a place, in metres east and north. A positive radius is to the left.
fn turning(
    mut course: Vector2<f64>,
    straight_m: f64,
    radius_m: f64,
    to_m: Vector2<f64>,
) -> Vec<Vector2<f64>> {
    let step_rad = TAU / f64::from(SIDES_OF_A_CIRCLE);
    let half_step = Rotation2::new(step_rad.copysign(radius_m) / 2.0);
    let mut at_m = course * straight_m;
    let mut corners_m = vec![Vector2::zeros(), at_m];
    for _ in 0..SIDES_OF_A_CIRCLE {
        if turn_rad(course, to_m - at_m).abs() <= step_rad {
            break;
        }
        at_m += half_step * course * radius_m.abs() * step_rad;
        course = half_step * half_step * course;
        corners_m.push(at_m);
    }
    corners_m
}

impl Way {
    /// Its altitude, if it starts at `start_m`.
    pub fn altitude_m(&self, start_m: f64, progress: Progress) -> f64 {
        let altitude_m = match self.aim_m - start_m {
            drop_m @ ..0.0 if self.descends && drop_m <= -LEAST_SLOPE_M => {
                start_m + drop_m * progress.closed
            }
            ..0.0 if self.descends => self.aim_m,
            _ => self
                .aim_m
                .max(start_m)
                .min(self.highest_m(start_m, progress)),
        };
        altitude_m.min(self.cap_m(progress))
    }

    /// The highest that it can have climbed to, whatever it is set to.
    pub fn highest_m(&self, start_m: f64, progress: Progress) -> f64 {
        let sunk_m = start_m + self.sink_grade * progress.flown_m.min(self.lag_m);
        (sunk_m + self.climb_grade * (progress.flown_m - self.lag_m).max(0.0))
            .min(self.cap_m(progress))
    }

    /// The lowest altitude to make for that has it at `wanted_m` or more, if it can climb so fast.
    pub fn least_aim_m(&self, start_m: f64, progress: Progress, wanted_m: f64) -> f64 {
        match start_m - wanted_m {
            spare_m if self.descends && spare_m >= LEAST_SLOPE_M => {
                start_m - spare_m / progress.closed
            }
            spare_m if self.descends || spare_m < 0.0 => wanted_m,
            _ => f64::NEG_INFINITY,
        }
    }

    /// How much higher it must start to be at `wanted_m`, as it is set.
    pub fn raise_m(&self, start_m: f64, progress: Progress, wanted_m: f64) -> f64 {
        /// Nearer than this to the end of a slope, its start has little say.
        const LEAST_SAY: f64 = 0.05;
        let short_m = wanted_m - self.altitude_m(start_m, progress);
        match () {
            () if short_m <= 0.0 => 0.0,
            () if progress.is_circling && self.descends && self.aim_m < wanted_m
                || self.cap_m(progress) < wanted_m =>
            {
                f64::INFINITY
            }
            () if self.descends && self.aim_m < start_m => {
                short_m / (1.0 - progress.closed).max(LEAST_SAY)
            }
            () if self.aim_m >= wanted_m => short_m,
            () => short_m.max(wanted_m - start_m),
        }
    }

    /// In cells and metres, with the top of its climb.
    pub fn path(&self, start: Point3<f64>) -> Vec<Point3<f64>> {
        let point =
            |at: Point2<f64>, progress| Point3::new(at.x, at.y, self.altitude_m(start.z, progress));
        let top_m = self.lag_m + (self.aim_m - start.z) / self.climb_grade;
        let mut path = vec![start, point(start.xy(), self.corners[0].1)];
        for &[(from, before), (to, after)] in self.corners.array_windows() {
            let t = (top_m - before.flown_m) / (after.flown_m - before.flown_m);
            path.extend(
                (0.0 < t && t < 1.0).then(|| point(from.lerp(&to, t), before.towards(after, t))),
            );
            path.push(point(to, after));
        }
        path.dedup();
        path
    }

    fn cap_m(&self, progress: Progress) -> f64 {
        if progress.is_circling {
            self.haven.circle_m
        } else {
            f64::INFINITY
        }
    }
}
