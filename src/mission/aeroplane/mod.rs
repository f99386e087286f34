//! How an aeroplane follows a flight plan: a point that banks with a lag, and steers by L1 guidance
//! (Park, Deyst and How, "A New Nonlinear Guidance Logic for Trajectory Tracking", 2004) with the autopilots' default settings.
//!
//! Directions and offsets are east and north, in metres. A positive turn is to the left.

mod control;

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::{Point2, Point3, Vector2};

use super::airframe::UpDown;
use super::autopilot::Autopilot;
use super::flight::{Flight, Phase};
use super::flight_plan::{Action, Circle, FlightPlan, SAME_PLACE_M, Setpoint, Until};
use super::parameters::NAV_ACC_RAD;
use crate::terrain::Terrain;
use crate::vehicle::{Spec, Vehicle};

/// The time constants of the bank and of the altitude, as fitted to flights in ArduPlane's simulator.
const BANK_LAG_S: f64 = 0.5;
pub(super) const HEIGHT_LAG_S: f64 = 3.0;
/// `NAVL1_PERIOD`, `NAVL1_DAMPING` and `WP_RADIUS`.
const GUIDANCE_PERIOD_S: f64 = 17.0;
const GUIDANCE_DAMPING: f64 = 0.75;
const ARDUPLANE_TURN_M: f64 = 90.0;
/// `WP_LOITER_RAD`.
const ARDUPLANE_CIRCLE_M: f64 = 60.0;
/// Under this height above home ArduPlane climbs at once, not along the leg.
pub(super) const ARDUPLANE_LOW_M: f64 = 20.0;
/// What ArduPlane asks of an airframe that can give it: a bank of 45 degrees, 5 m/s up and down, and 15 degrees at take-off.
pub(super) const NIMBLE_TURN_M_S2: f64 = 9.81;
const NIMBLE_RATE_M_S: f64 = 5.0;
pub(super) const NIMBLE_TAKE_OFF_GRADE: f64 = 0.268;
/// Some versions of PX4 turn `NAV_ACC_RAD` before a waypoint, and others at least this far before it.
const PX4_EARLY_TURN_M: f64 = 45.0;
/// `LAND_FLARE_SEC`, twice `LAND_FLARE_ALT`, and `TECS_LAND_SINK`.
const FLARE_S: f64 = 2.0;
const HIGHEST_AIM_M: f64 = 6.0;
const FLARE_SINK_M_S: f64 = 0.25;
/// `NAV_LOITER_RAD`, which is also how far before a waypoint PX4 means to have its altitude.
pub(super) const PX4_CIRCLE_M: f64 = 80.0;
/// `FW_T_CLMB_R_SP` and `FW_T_SINK_R_SP`.
pub(super) const PX4_RATES_M_S: UpDown = UpDown { up: 3.0, down: 2.0 };
/// `NAV_FW_ALT_RAD`: further than this from a waypoint's altitude, PX4 circles there.
const PX4_ALTITUDE_SLACK_M: f64 = 10.0;
/// A circle is left within this of its altitude, and of the heading for the next setpoint.
const CIRCLE_ALTITUDE_SLACK_M: f64 = 5.0;
const CIRCLE_EXIT_RAD: f64 = 0.17;
/// Later laps retrace these, so only their time counts.
const MOST_LAPS_TRACED: f64 = 3.0;

/// What is not known about an aeroplane's handling, taken each way.
#[derive(Clone, Copy, PartialEq)]
enum Handling {
    /// It keeps to its turn radius, pitch and rates.
    Rated,
    /// It is as quick as the autopilot asks.
    Nimble,
    /// As rated, and faster over the ground by the thinness of the air, which widens its turns.
    InThinAir,
    /// As rated, in a version of PX4 that turns early whatever its parameter.
    TurningEarly,
}

pub(super) fn flights(
    flight_plan: &FlightPlan,
    terrain: &Terrain,
    vehicle: &Vehicle,
    autopilots: &[Autopilot],
) -> Vec<Flight> {
    let first = [Handling::Rated, Handling::Nimble, Handling::InThinAir]
        .map(|handling| (autopilots[0], handling));
    let others = autopilots[1..]
        .iter()
        .map(|&autopilot| (autopilot, Handling::Rated));
    let may_turn_late =
        autopilots.contains(&Autopilot::Px4) && flight_plan.get(NAV_ACC_RAD) < PX4_EARLY_TURN_M;
    let others = others.chain(may_turn_late.then_some((Autopilot::Px4, Handling::TurningEarly)));
    let fly = |(autopilot, handling)| {
        let mut aeroplane = Aeroplane {
            flight_plan,
            terrain,
            vehicle,
            autopilot,
            handling,
            may_lead: autopilots.contains(&Autopilot::Px4),
            point: flight_plan.home,
            heading: Vector2::y(),
            airspeed_m_s: vehicle.spec(Spec::Speed),
            turning_m_s2: 0.0,
            ticks: 0,
            recorded_heading: Vector2::y(),
            flight: Flight::from_home(flight_plan),
        };
        for index in 0..flight_plan.setpoints.len() {
            aeroplane.visit(index);
        }
        aeroplane.flight
    };
    first.into_iter().chain(others).map(fly).collect()
}

/// The signed angle from one direction to another.
pub(super) fn turn_rad(from: Vector2<f64>, to: Vector2<f64>) -> f64 {
    from.perp(&to).atan2(from.dot(&to))
}

/// How far ahead the guidance looks.
pub(super) fn look_ahead_m(ground_speed_m_s: f64) -> f64 {
    GUIDANCE_DAMPING * GUIDANCE_PERIOD_S * ground_speed_m_s / PI
}

/// The point that ArduPlane's glide aims at, where it means to flare: how far before the landing, and how far above it.
/// It lies under the straight glide, since the flare sinks more slowly.
pub(super) fn aim_point_m(run_m: f64, drop_m: f64, ground_speed_m_s: f64) -> [f64; 2] {
    let sink_m_s = (drop_m / run_m * ground_speed_m_s).max(FLARE_SINK_M_S);
    let height_m = (FLARE_S * sink_m_s).min(HIGHEST_AIM_M);
    let before_m = ground_speed_m_s * height_m / sink_m_s.midpoint(FLARE_SINK_M_S);
    [before_m.min(run_m / 2.0), height_m.min(drop_m / 2.0)]
}

/// The density of the International Standard Atmosphere, as a fraction of that at sea level.
pub(super) fn air_density_fraction(altitude_m: f64) -> f64 {
    const LAPSE_PER_M: f64 = 2.255_77e-5;
    const EXPONENT: f64 = 4.255_9;
    const TROPOPAUSE_M: f64 = 11_000.0;
    (1.0 - LAPSE_PER_M * altitude_m.clamp(0.0, TROPOPAUSE_M)).powf(EXPONENT)
}

/// What the autopilot wants during one tick.
struct Demand {
    direction: Vector2<f64>,
    /// How far the aeroplane is to the left of the line that it should be on.
    left_m: f64,
    /// The curvature of that line.
    curvature_per_m: f64,
    altitude_m: f64,
    /// The altitude that PX4 would be aiming for, or on a glide the lowest that is aimed for.
    leading_m: f64,
    fraction: f64,
}

struct Aeroplane<'a> {
    flight_plan: &'a FlightPlan,
    terrain: &'a Terrain,
    vehicle: &'a Vehicle,
    autopilot: Autopilot,
    handling: Handling,
    may_lead: bool,
    point: Point3<f64>,
    /// Through the air, as a unit vector.
    heading: Vector2<f64>,
    airspeed_m_s: f64,
    turning_m_s2: f64,
    /// Since the last fix.
    ticks: u32,
    recorded_heading: Vector2<f64>,
    flight: Flight,
}

impl Aeroplane<'_> {
    fn visit(&mut self, index: usize) {
        let setpoint = self.flight_plan.setpoints[index];
        let thinness = if self.handling == Handling::InThinAir {
            air_density_fraction(self.point.z)
        } else {
            1.0
        };
        self.airspeed_m_s = setpoint.speed_m_s / thinness.sqrt();
        match setpoint.action {
            _ if setpoint.follows_gap => self.appear(index, setpoint.point(), Phase::Gap),
            Action::Rise | Action::Sink => {
                self.flight.time_s +=
                    super::vtol::delay_s(self.vehicle, setpoint.altitude_m - self.point.z);
                self.appear(index, setpoint.point(), Phase::NearGround);
            }
            Action::ClimbOut => self.climb_out(index),
            _ => self.leg(index),
        }
        let is_off_altitude = (self.point.z - setpoint.altitude_m).abs() > PX4_ALTITUDE_SLACK_M;
        match setpoint.action {
            Action::Circle(circle) => self.circle(index, circle),
            Action::Pass { .. }
                if self.autopilot == Autopilot::Px4
                    && is_off_altitude
                    && !setpoint.follows_ground =>
            {
                self.circle(
                    index,
                    Circle {
                        radius_m: None,
                        is_clockwise: true,
                        until: Until::Altitude,
                    },
                );
            }
            _ => {}
        }
        self.flight.time_s += setpoint.hold_s;
    }

    /// Gets to a point by some other means than its wings, and faces the next setpoint.
    fn appear(&mut self, index: usize, point: Point3<f64>, phase: Phase) {
        self.point = point;
        let onwards = self
            .flight_plan
            .setpoints
            .get(index + 1)
            .map(|next| self.offset_m(point.xy(), next.at));
        self.face(onwards.unwrap_or(self.heading));
        self.record(index, 1.0, point.z, phase);
    }

    /// Heads so that the wind carries it along a course.
    fn face(&mut self, course: Vector2<f64>) {
        let wind = self.vehicle.wind();
        let course = course.try_normalize(SAME_PLACE_M).unwrap_or(self.heading);
        let over_ground = course * wind.ground_speed_m_s(course, self.airspeed_m_s);
        self.heading = (over_ground - wind.velocity_m_s())
            .try_normalize(0.0)
            .unwrap_or(course);
        self.turning_m_s2 = 0.0;
    }

    /// A take-off holds its course, and ends wherever it reaches its altitude.
    fn climb_out(&mut self, index: usize) {
        let setpoint = self.flight_plan.setpoints[index];
        let slowest_m = self.offset_m(self.point.xy(), setpoint.at);
        let rise_m = (setpoint.altitude_m - self.point.z).max(0.0);
        let fraction = match self.handling {
            Handling::Nimble => (rise_m / NIMBLE_TAKE_OFF_GRADE / slowest_m.norm()).min(1.0),
            _ => 1.0,
        };
        self.face(slowest_m);
        self.flight.time_s += fraction * slowest_m.norm() / self.velocity_m_s().norm();
        let at = self.point.xy().lerp(&setpoint.at, fraction);
        self.point = Point3::new(at.x, at.y, self.point.z + rise_m);
        self.record(index, 1.0, self.point.z, Phase::NearGround);
    }

    fn leg(&mut self, index: usize) {
        let setpoint = self.flight_plan.setpoints[index];
        let before = index
            .checked_sub(1)
            .map(|before| self.flight_plan.setpoints[before]);
        let listed_start = before.map_or(self.flight_plan.home, |before| before.point());
        let starts_at_waypoint =
            before.is_some_and(|before| matches!(before.action, Action::Pass { .. }));
        let start = if starts_at_waypoint {
            listed_start
        } else {
            self.point
        };
        let listed_length_m = self.offset_m(listed_start.xy(), setpoint.at).norm();
        let length_m = self.offset_m(start.xy(), setpoint.at).norm();
        let is_low = self.point.z < self.flight_plan.home.z + ARDUPLANE_LOW_M;
        let climbs_at_once =
            is_low && setpoint.altitude_m > start.z && self.handling != Handling::Nimble;
        let corner_rad = self
            .flight_plan
            .setpoints
            .get(index + 1)
            .map_or(0.0, |next| {
                turn_rad(
                    self.offset_m(start.xy(), setpoint.at),
                    self.offset_m(setpoint.at, next.at),
                )
                .abs()
            });
        while length_m > SAME_PLACE_M && !self.flight.is_cut_short() {
            // The leg is straight in the grid, so its direction is taken where the aeroplane is.
            let here = self.point.xy();
            let half_m = (setpoint.at - start.xy()) / length_m / 2.0;
            let direction = self.offset_m(here - half_m, here + half_m).normalize();
            let to_go = setpoint.at - here;
            let remaining_m = self.offset_m(here - to_go / 2.0, here + to_go / 2.0);
            let ahead_m = remaining_m.dot(&direction);
            if ahead_m <= 0.0 || remaining_m.norm() <= self.switching_m(&setpoint, corner_rad) {
                break;
            }
            let flown_m = length_m - ahead_m;
            let even_m = self.altitude_along_m(start, &setpoint, flown_m / length_m);
            let leading_m = match setpoint.action {
                Action::Glide => {
                    let drop_m = start.z - setpoint.altitude_m;
                    let [before_m, height_m] =
                        aim_point_m(length_m, drop_m, self.velocity_m_s().norm());
                    let above_m = match ahead_m > before_m {
                        true => {
                            height_m
                                + (drop_m - height_m) * (ahead_m - before_m) / (length_m - before_m)
                        }
                        false => height_m * ahead_m / before_m,
                    };
                    match self.autopilot {
                        Autopilot::Px4 => even_m,
                        _ => even_m.min(setpoint.altitude_m + above_m),
                    }
                }
                Action::Circle(Circle {
                    until: Until::Altitude,
                    ..
                }) => start.z,
                _ if length_m <= PX4_CIRCLE_M => self.altitude_along_m(start, &setpoint, 1.0),
                _ => self.altitude_along_m(start, &setpoint, flown_m / (length_m - PX4_CIRCLE_M)),
            };
            let altitude_m = match self.autopilot {
                Autopilot::Px4 => leading_m,
                _ if climbs_at_once => self.altitude_along_m(start, &setpoint, 1.0),
                _ => even_m,
            };
            let left_m = -direction.perp(&remaining_m);
            let fraction = (1.0 - ahead_m / listed_length_m).clamp(0.0, 1.0);
            self.tick(
                index,
                &Demand {
                    direction,
                    left_m,
                    curvature_per_m: 0.0,
                    altitude_m,
                    leading_m,
                    fraction,
                },
            );
        }
        if setpoint.action == Action::Glide {
            self.record(index, 1.0, self.point.z, Phase::NearGround);
        } else if self
            .flight_plan
            .setpoints
            .get(index + 1)
            .is_none_or(|next| next.action.touches_ground())
        {
            // The clearance holds right up to the approach.
            self.record(index, 1.0, self.point.z, Phase::Cruise);
        }
    }

    /// The altitude to be at when `fraction` of a leg's change of height has been made.
    fn altitude_along_m(&self, start: Point3<f64>, setpoint: &Setpoint, fraction: f64) -> f64 {
        let even = |from_m: f64, to_m: f64| from_m + (to_m - from_m) * fraction.clamp(0.0, 1.0);
        let ground_m = |at: Point2<f64>| self.terrain.height_m(at.into());
        let lift_m = || {
            Some(ground_m(self.point.xy())? - even(ground_m(start.xy())?, ground_m(setpoint.at)?))
        };
        let over_ground_m = if setpoint.follows_ground {
            lift_m()
        } else {
            None
        };
        even(start.z, setpoint.altitude_m)
            + over_ground_m.unwrap_or(0.0) * self.flight_plan.altimeter.scale()
    }

    /// How far from a setpoint the autopilot turns its mind to what comes next.
    fn switching_m(&self, setpoint: &Setpoint, corner_rad: f64) -> f64 {
        let look_ahead_m = look_ahead_m(self.velocity_m_s().norm());
        match (setpoint.action, self.autopilot) {
            (Action::Glide, _) => 0.0,
            (Action::Circle(circle), _) => self.radius_m(circle) + look_ahead_m,
            _ if self.handling == Handling::TurningEarly => PX4_EARLY_TURN_M,
            (_, Autopilot::Px4) => self.flight_plan.get(NAV_ACC_RAD),
            (Action::Pass { curve_m }, _) if curve_m > 0.0 => curve_m,
            _ => ARDUPLANE_TURN_M.min(look_ahead_m) * (corner_rad / FRAC_PI_2).min(1.0),
        }
    }

    fn radius_m(&self, circle: Circle) -> f64 {
        match self.autopilot {
            Autopilot::Px4 => circle.radius_m.unwrap_or(PX4_CIRCLE_M),
            // ArduPlane widens a circle so as to keep the bank that it would have at sea level.
            _ => circle.radius_m.unwrap_or(ARDUPLANE_CIRCLE_M) / air_density_fraction(self.point.z),
        }
    }

    fn circle(&mut self, index: usize, circle: Circle) {
        let setpoint = self.flight_plan.setpoints[index];
        let next = self.flight_plan.setpoints.get(index + 1).copied();
        let lap_s = TAU * self.radius_m(circle) / self.airspeed_m_s;
        let asked_laps = match circle.until {
            Until::Laps(laps) => laps,
            Until::Seconds(seconds) => seconds / lap_s,
            Until::Altitude => 0.0,
        };
        self.flight.time_s += (asked_laps - MOST_LAPS_TRACED).max(0.0) * lap_s;
        let mut laps = 0.0;
        let mut laps_since_done = 0.0;
        while !self.flight.is_cut_short() {
            let outwards_m = self.offset_m(setpoint.at, self.point.xy());
            let has_altitude =
                (self.point.z - setpoint.altitude_m).abs() <= CIRCLE_ALTITUDE_SLACK_M;
            let is_done = has_altitude && laps >= asked_laps.min(MOST_LAPS_TRACED);
            let faces_next = next.is_some_and(|next| {
                turn_rad(self.velocity_m_s(), self.offset_m(self.point.xy(), next.at)).abs()
                    <= CIRCLE_EXIT_RAD
            });
            // It never faces a setpoint that is inside the circle, and leaves after one more lap.
            if is_done && (faces_next || laps_since_done >= 1.0) {
                break;
            }
            let radius_m = self.radius_m(circle);
            let outwards = outwards_m
                .try_normalize(SAME_PLACE_M)
                .unwrap_or(self.heading);
            let demand = Demand {
                direction: Vector2::new(-outwards.y, outwards.x) * circle.sense(),
                left_m: (radius_m - outwards_m.norm()) * circle.sense(),
                curvature_per_m: circle.sense() / radius_m.max(outwards_m.norm()),
                altitude_m: setpoint.altitude_m,
                leading_m: self.point.z,
                fraction: 1.0,
            };
            self.tick(index, &demand);
            let swept =
                turn_rad(outwards_m, self.offset_m(setpoint.at, self.point.xy())).abs() / TAU;
            laps += swept;
            laps_since_done += if is_done { swept } else { 0.0 };
        }
        self.record(index, 1.0, self.point.z, Phase::Cruise);
    }

    fn velocity_m_s(&self) -> Vector2<f64> {
        self.heading * self.airspeed_m_s + self.vehicle.wind().velocity_m_s()
    }

    fn offset_m(&self, from: Point2<f64>, to: Point2<f64>) -> Vector2<f64> {
        self.terrain.frame().offset_m(from.into(), to.into())
    }

    fn record(&mut self, setpoint: usize, fraction: f64, leading_m: f64, phase: Phase) {
        self.ticks = 0;
        self.recorded_heading = self.heading;
        let is_gliding = self.flight_plan.setpoints[setpoint].action == Action::Glide;
        let lead_m = if self.may_lead || is_gliding {
            leading_m - self.point.z
        } else {
            0.0
        };
        if self.point != self.flight.last().point {
            let stray = &mut self
                .flight
                .push(self.point, setpoint, fraction, phase)
                .stray;
            (stray.low_m, stray.high_m) = (lead_m.min(0.0), lead_m.max(0.0));
        }
    }
}
