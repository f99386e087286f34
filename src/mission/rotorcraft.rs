//! How a rotorcraft or a rover follows a flight plan: along straight legs, but for circles, splines and cut corners.

use std::f64::consts::TAU;

use nalgebra::{Point3, Rotation2, Vector2, Vector3};

use super::flight::{Flight, Phase};
use super::flight_plan::{Action, Circle, FlightPlan, SAME_PLACE_M, Setpoint, Until};
use super::parameters::LAND_SPEED;
use super::ramp::Ramp;
use crate::mission::Airframe;
use crate::terrain::{TOUCH_CELLS, Terrain};
use crate::vehicle::Vehicle;

/// ArduCopter's default `CIRCLE_RADIUS`.
const USUAL_CIRCLE_M: f64 = 10.0;
/// Sides of 5 degrees stay within a thousandth of the radius.
const SIDES_OF_A_CIRCLE: f64 = 72.0;
const SIDES_OF_A_CURVE: u32 = 24;
/// How far a line that follows the ground may be from doing so: under what `check` forgives.
const FOLLOWING_SLACK_M: f64 = 0.02;
/// ArduCopter's `LAND_ALT_LOW`: the last of a landing, which is flown at the landing's own speed.
const SLOW_LANDING_M: f64 = 10.0;
const SLOWEST_LANDING_M_S: f64 = 0.1;
/// The time to spin up, and again to notice the ground.
const ON_THE_GROUND_S: f64 = 1.5;

/// Whether curves are flown is a matter of speed, or of a setting that is not in the file, so both ways are.
/// A leg that follows the ground has a fix at least every `step_m`.
pub(super) fn flights(
    flight_plan: &FlightPlan,
    terrain: &Terrain,
    vehicle: &Vehicle,
    step_m: f64,
) -> Vec<Flight> {
    let has_curves = flight_plan
        .setpoints
        .iter()
        .any(|setpoint| setpoint.action == Action::Spline || curve_m(setpoint) > 0.0);
    let ways: &[bool] = if has_curves { &[true, false] } else { &[false] };
    let fly = |&flies_curves: &bool| {
        let mut pilot = Pilot {
            flight_plan,
            terrain,
            vehicle,
            flies_curves,
            step_m,
            last_leg: None,
            flight: Flight::from_home(flight_plan),
        };
        // A rover that starts at its first waypoint has no leg from home, whatever height a built road has there.
        if let Some(first) = flight_plan
            .setpoints
            .first()
            .filter(|_| flight_plan.airframe == Airframe::Rover)
            && terrain
                .frame()
                .distance_m(first.at.into(), flight_plan.home.xy().into())
                < SAME_PLACE_M
        {
            pilot.flight.fixes[0].point = first.point();
        }
        for index in 0..flight_plan.setpoints.len() {
            pilot.visit(index);
        }
        pilot.flight
    };
    ways.iter().map(fly).collect()
}

fn curve_m(setpoint: &Setpoint) -> f64 {
    match setpoint.action {
        Action::Pass { curve_m } => curve_m,
        _ => 0.0,
    }
}

struct Pilot<'a> {
    flight_plan: &'a FlightPlan,
    terrain: &'a Terrain,
    vehicle: &'a Vehicle,
    flies_curves: bool,
    step_m: f64,
    /// The leg before, unless the vehicle has stopped since, and how far its last corner may be cut.
    last_leg: Option<(Ramp, f64)>,
    flight: Flight,
}

impl Pilot<'_> {
    fn visit(&mut self, index: usize) {
        let setpoint = &self.flight_plan.setpoints[index];
        if setpoint.follows_gap {
            self.flight.push(setpoint.point(), index, 1.0, Phase::Gap);
        }
        let began_s = self.flight.time_s;
        match setpoint.action {
            Action::Circle(circle) => self.circle(index, circle),
            _ if setpoint.follows_gap => {}
            Action::Spline if self.flies_curves && !setpoint.follows_ground => self.spline(index),
            Action::Pass { curve_m } if self.flies_curves && curve_m > 0.0 => {
                self.cut_corner(index, curve_m)
            }
            _ => self.leg(index, setpoint.point(), 1.0),
        }
        if self.flight_plan.airframe == Airframe::Rotorcraft {
            self.add_lost_time(index, self.flight.time_s - began_s);
        }
        self.flight.time_s += setpoint.hold_s;
    }

    /// Adds what the leg to a setpoint takes beyond `steady_s`, its time at a steady speed.
    fn add_lost_time(&mut self, index: usize, steady_s: f64) {
        let setpoints = &self.flight_plan.setpoints;
        let setpoint = &setpoints[index];
        let from = index
            .checked_sub(1)
            .map_or(self.flight_plan.home, |before| setpoints[before].point());
        let run_m = self
            .terrain
            .frame()
            .offset_m(from.xy().into(), setpoint.at.into());
        let leg_m = run_m.push(setpoint.altitude_m - from.z);
        if leg_m.norm() > SAME_PLACE_M && steady_s > 0.0 && steady_s.is_finite() {
            let ramp = Ramp::of(leg_m, steady_s, self.flight_plan);
            let before = self.last_leg.filter(|_| !setpoint.action.touches_ground());
            let saved_s = before.map_or(0.0, |(before, curve_m)| before.overlap_s(&ramp, curve_m));
            self.flight.time_s += ramp.extra_s - saved_s;
            self.last_leg = Some((ramp, curve_m(setpoint)));
        }
        if setpoint.action.touches_ground() {
            self.flight.time_s += ON_THE_GROUND_S;
        }
        if setpoint.action == Action::Sink {
            let slow_m_s = self.flight_plan.get(LAND_SPEED).max(SLOWEST_LANDING_M_S);
            let slower_s_per_m = (1.0 / slow_m_s - 1.0 / setpoint.rates_m_s.down).max(0.0);
            self.flight.time_s += slower_s_per_m * (-leg_m.z).clamp(0.0, SLOW_LANDING_M);
        }
        if setpoint.stops || setpoint.hold_s > 0.0 || setpoint.action.touches_ground() {
            self.last_leg = None;
        }
    }

    /// Goes straight to a point, as seen from above, which is `fraction` of the way to the setpoint.
    fn leg(&mut self, index: usize, to: Point3<f64>, fraction: f64) {
        let last = self.flight.last();
        let from = last.point;
        let from_fraction = if last.setpoint == index {
            last.fraction
        } else {
            0.0
        };
        let ground_m = |point: Point3<f64>| self.terrain.height_m(point.xy().into());
        let follows_ground =
            self.flight_plan.setpoints[index].follows_ground && self.vehicle.flies();
        if let (true, Some(start_m), Some(end_m)) = (follows_ground, ground_m(from), ground_m(to)) {
            for t in self.bends_of_ground(from, to) {
                let mut point = from.lerp(&to, t);
                let even_m = start_m + (end_m - start_m) * t;
                let over_even_m = ground_m(point).map_or(0.0, |ground_m| ground_m - even_m);
                point.z += over_even_m * self.flight_plan.altimeter.scale();
                self.reach(index, point, from_fraction + (fraction - from_fraction) * t);
            }
        }
        self.reach(index, to, fraction);
    }

    /// Shares of a leg between which the ground beneath is as good as straight.
    fn bends_of_ground(&self, from: Point3<f64>, to: Point3<f64>) -> Vec<f64> {
        let mut fractions = Vec::new();
        self.terrain
            .walk([from.xy(), to.xy()], TOUCH_CELLS, |piece| {
                if !piece.crossing.is_twin && !piece.patch.is_void() {
                    // A parabola departs from its chord by a quarter of its bulge.
                    let parts = (piece.ground().bulge.abs() / (4.0 * FOLLOWING_SLACK_M))
                        .sqrt()
                        .ceil()
                        .max(1.0);
                    fractions
                        .extend((1..=parts as u32).map(|part| piece.t(f64::from(part) / parts)));
                }
                true
            });
        fractions.pop();
        let steps = (self.terrain.frame().run_m(from.xy(), to.xy()) / self.step_m).ceil();
        fractions.extend((1..steps as u32).map(|step| f64::from(step) / steps));
        fractions.sort_by(f64::total_cmp);
        fractions
    }

    /// A quadratic Bézier curve with the waypoint as its middle control point.
    fn cut_corner(&mut self, index: usize, curve_m: f64) {
        let setpoints = &self.flight_plan.setpoints;
        let corner = setpoints[index].point();
        let (Some(before), Some(after)) = (
            index.checked_sub(1).map(|it| &setpoints[it]),
            setpoints.get(index + 1),
        ) else {
            return self.leg(index, corner, 1.0);
        };
        if before.action.touches_ground() || after.action.touches_ground() || after.follows_gap {
            return self.leg(index, corner, 1.0);
        }
        // Two curves share a leg, so neither takes more than half.
        let cut_fraction = |other: &Setpoint| {
            (curve_m / setpoints[index].run_to_m(other, self.terrain.frame())).min(0.5)
        };
        let entry_fraction = cut_fraction(before);
        let exit_fraction = cut_fraction(after);
        let entry = corner.lerp(&before.point(), entry_fraction);
        let exit = corner.lerp(&after.point(), exit_fraction);
        self.leg(index, entry, 1.0 - entry_fraction);
        for t in curve_fractions() {
            let point = entry.lerp(&corner, t).lerp(&corner.lerp(&exit, t), t);
            if t <= 0.5 {
                self.reach(index, point, 1.0 - entry_fraction * (1.0 - 2.0 * t));
            } else {
                self.reach(index + 1, point, exit_fraction * (2.0 * t - 1.0));
            }
        }
    }

    /// A cubic Hermite curve, which meets each waypoint along the line between its neighbours (Catmull and Rom).
    fn spline(&mut self, index: usize) {
        let from = self.flight.last().point;
        let to = self.flight_plan.setpoints[index].point();
        let length_m = self.length_m(from, to);
        let leaving = index
            .checked_sub(1)
            .map_or(Vector3::zeros(), |before| self.tangent(before))
            * length_m;
        let arriving = self.tangent(index) * length_m;
        for t in curve_fractions() {
            let point = from.lerp(&to, t * t * (3.0 - 2.0 * t))
                + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t));
            self.reach(index, point, t);
        }
    }

    /// A metre of travel through a setpoint, in cells and metres of height; none where the vehicle halts.
    fn tangent(&self, index: usize) -> Vector3<f64> {
        let setpoints = &self.flight_plan.setpoints;
        let setpoint = &setpoints[index];
        let (Some(before), Some(after)) = (
            index.checked_sub(1).map(|it| &setpoints[it]),
            setpoints.get(index + 1),
        ) else {
            return Vector3::zeros();
        };
        if setpoint.hold_s > 0.0
            || setpoint.follows_gap
            || after.follows_gap
            || after.action.touches_ground()
        {
            return Vector3::zeros();
        }
        // A straight leg on either side sets the direction.
        let from = if setpoint.action == Action::Spline && after.action != Action::Spline {
            setpoint
        } else {
            before
        };
        let to = if setpoint.action == Action::Spline {
            after
        } else {
            setpoint
        };
        (to.point() - from.point()) / self.length_m(from.point(), to.point()).max(1.0)
    }

    /// Joins a circle at its nearest point, and goes all the way round at least once.
    fn circle(&mut self, index: usize, circle: Circle) {
        let setpoint = self.flight_plan.setpoints[index];
        let grid = self.terrain.frame();
        let radius_m = circle.radius_m.unwrap_or(USUAL_CIRCLE_M);
        let outwards = grid.offset_m(setpoint.at.into(), self.flight.last().place().into());
        let outwards = outwards.try_normalize(TOUCH_CELLS).unwrap_or(Vector2::y());
        let on_circle = |laps: f64| {
            let at = grid.moved(
                setpoint.at.into(),
                Rotation2::new(circle.sense() * laps * TAU) * outwards * radius_m,
            );
            Point3::new(at.column, at.row, setpoint.altitude_m)
        };
        self.leg(index, on_circle(0.0), 1.0);
        let laps = if let Until::Laps(laps) = circle.until {
            laps
        } else {
            1.0
        };
        let traced_laps = 1.0 + laps.fract();
        let sides = (traced_laps * SIDES_OF_A_CIRCLE).ceil();
        for side in 1..=sides as u32 {
            self.leg(index, on_circle(traced_laps * f64::from(side) / sides), 1.0);
        }
        self.flight.time_s += (laps - traced_laps).max(0.0) * TAU * radius_m / setpoint.speed_m_s;
    }

    fn length_m(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        self.terrain
            .frame()
            .distance_m(from.xy().into(), to.xy().into())
            .hypot(to.z - from.z)
    }

    fn reach(&mut self, index: usize, point: Point3<f64>, fraction: f64) {
        let setpoint = &self.flight_plan.setpoints[index];
        let from = self.flight.last().point;
        if self.flight.is_cut_short() || point == from {
            return;
        }
        // The commanded speed is over the ground, so a tail wind gains nothing.
        let course = self
            .terrain
            .frame()
            .offset_m(from.xy().into(), point.xy().into());
        let fastest_m_s = self
            .vehicle
            .wind()
            .ground_speed_m_s(course, self.vehicle.top_airspeed_m_s());
        let along_m = match self.flight_plan.airframe {
            Airframe::Rover => self.length_m(from, point),
            _ => course.norm(),
        };
        let along_s = along_m / setpoint.speed_m_s.min(fastest_m_s);
        let rates = setpoint.rates_m_s;
        let rise_m = point.z - from.z;
        self.flight.time_s += along_s.max(rise_m / rates.up).max(-rise_m / rates.down);
        let phase = if setpoint.action.touches_ground() {
            Phase::NearGround
        } else {
            Phase::Cruise
        };
        self.flight.push(point, index, fraction, phase);
    }
}

fn curve_fractions() -> impl Iterator<Item = f64> {
    (1..=SIDES_OF_A_CURVE).map(|side| f64::from(side) / f64::from(SIDES_OF_A_CURVE))
}
