//! Chooses a flight plan's altitudes, and adds waypoints along its legs, until every flight of it keeps the limits.
//!
//! This is iterative learning control: fly the flight plan, see where and by how much each flight leaves the open air,
//! close that much more of the envelope there, draw the profile again, and repeat. The envelope only ever narrows.

mod aims;
mod learn;

use nalgebra::{Point2, Point3, Vector2};

use self::aims::Effort;
pub(super) use self::aims::{Aims, solve};
use super::aeroplane::{ARDUPLANE_LOW_M, PX4_CIRCLE_M, PX4_RATES_M_S, look_ahead_m};
use super::airframe::{UpDown, aeroplane_grades, pitch_grades};
use super::allowance::{Allowance, height_range_m};
use super::altitude_envelope::{AltitudeLead, Knot, Leg, Station, profile};
use super::autopilot::STEEPEST_APPROACH_DEG;
use super::flight::Flight;
use super::flight_plan::{Action, FlightPlan, Setpoint};
use super::simulate::flights;
use crate::error::Result;
use crate::mission::Airframe;
use crate::planner::Planner;
use crate::profile::Interval;
use crate::route::Fault;
use crate::vehicle::{Limit, Vehicle, Wind};

/// Most flight plans settle in under ten rounds.
const MOST_ROUNDS: usize = 40;
/// Stations are half a cell apart, within these bounds, and further only to keep to the most stations.
const STATION_SPACING_M: std::ops::RangeInclusive<f64> = 1.0..=10.0;
/// On a slope, the ground between two stations takes up some of the open air. So there are this many stations at least
/// in a run as long as that air is deep.
const STATIONS_PER_DEPTH: f64 = 12.0;
const MOST_STATIONS: f64 = 200_000.0;
/// A flight that is further than this from its profile needs other waypoints, not a narrower envelope.
const MOST_CORRECTION_M: f64 = 20.0;
/// The fractions of its steepest grades that an aeroplane is asked for. The rest makes up for lag and thin air.
pub(super) const AEROPLANE_GRADE_FRACTIONS: UpDown = UpDown {
    up: 0.88,
    down: 0.98,
};
/// Keeps a rotorcraft's steepest leg inside its limit when the scale changes along it.
const ROTORCRAFT_GRADE_FRACTION: f64 = 0.998;

/// Which way a zone that is in the way is passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Side {
    #[default]
    Nearer,
    Over,
    Under,
}

pub(super) enum Outcome {
    /// The setpoints with their new altitudes, and those added.
    Solved(Vec<Setpoint>),
    Stuck(Trouble),
}

/// Why no heights were found.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trouble {
    /// In cells.
    pub at: Point2<f64>,
    pub fault: Fault,
}

/// The altitudes that keep the clearance, the greatest height and the ceiling all along a leg, given in cells.
pub(super) fn open_air(planner: &Planner, leg: [Point2<f64>; 2]) -> Result<Interval> {
    let at_sea_level = leg.map(|end| planner.on_map(Point3::new(end.x, end.y, 0.0)));
    let measures = *planner.route(&at_sea_level)?.measures();
    let limit = |limit| planner.vehicle().limit(limit);
    let low_m = measures
        .least_clearance_m
        .map(|least_m| limit(Limit::Clearance).unwrap_or(0.0) - least_m);
    let under_max_agl_m = limit(Limit::MaxAgl)
        .zip(measures.greatest_clearance_m)
        .map(|(most_m, greatest_m)| most_m - greatest_m);
    let high_m = under_max_agl_m
        .into_iter()
        .chain(limit(Limit::Ceiling))
        .fold(f64::INFINITY, f64::min);
    Ok(Interval {
        low_m: low_m.unwrap_or(f64::NEG_INFINITY),
        high_m,
    })
}

/// The steepest grades that are asked of an aeroplane on a course, whichever autopilot flies it.
pub(super) fn asked_grades(vehicle: &Vehicle, course: Vector2<f64>) -> UpDown {
    let most = aeroplane_grades(vehicle, PX4_RATES_M_S, course);
    UpDown {
        up: most.up * AEROPLANE_GRADE_FRACTIONS.up,
        down: most.down * AEROPLANE_GRADE_FRACTIONS.down,
    }
}

/// The steepest approach of an aeroplane on a course.
pub(super) fn approach_grade(vehicle: &Vehicle, course: Vector2<f64>) -> f64 {
    aeroplane_grades(vehicle, UpDown::UNLIMITED, course)
        .down
        .min(STEEPEST_APPROACH_DEG.to_radians().tan())
}

struct AltitudeSolver<'a> {
    given: &'a Planner,
    /// With the allowance in its limits.
    narrowed: Planner,
    allowance: Allowance,
    flight_plan: &'a FlightPlan,
    aims: &'a Aims,
    effort: Effort,
    stations: Vec<Station>,
    legs: Vec<Leg>,
}

impl<'a> AltitudeSolver<'a> {
    fn new(
        planner: &'a Planner,
        allowance: Allowance,
        flight_plan: &'a FlightPlan,
        aims: &'a Aims,
        effort: Effort,
    ) -> Self {
        let narrowed = allowance.narrow_planner(planner);
        let mut solver = Self {
            narrowed,
            allowance,
            flight_plan,
            given: planner,
            aims,
            effort,
            stations: Vec::new(),
            legs: Vec::new(),
        };
        let grid = planner.terrain().frame();
        let length_m: f64 = flight_plan
            .setpoints
            .array_windows()
            .map(|[from, to]| from.run_to_m(to, grid))
            .sum();
        let [width_m, height_m] = grid.cell_m();
        let spacing_m = (width_m.min(height_m) / 2.0)
            .clamp(*STATION_SPACING_M.start(), *STATION_SPACING_M.end());
        let meant_depth_m = effort
            .meant_fraction
            .map_or(f64::INFINITY, |_| 2.0 * solver.least_room_m());
        let depth_m = height_range_m(solver.narrowed.vehicle()).min(meant_depth_m);
        let spacing_m = match flight_plan.airframe {
            Airframe::Aeroplane => spacing_m,
            _ => spacing_m.min(depth_m / STATIONS_PER_DEPTH),
        };
        for index in 0..flight_plan.setpoints.len() {
            solver.add_leg(index, spacing_m.max(length_m / MOST_STATIONS));
        }
        aims.pinned
            .iter()
            .for_each(|&setpoint| solver.pin(setpoint));
        solver
    }

    /// Keeps a setpoint at the altitude that it has.
    fn pin(&mut self, setpoint: usize) {
        self.stations[*self.legs[setpoint].stations.end()].open =
            Interval::only(self.flight_plan.setpoints[setpoint].altitude_m);
    }

    fn add_leg(&mut self, index: usize, spacing_m: f64) {
        let vehicle = self.narrowed.vehicle();
        let grid = self.narrowed.terrain().frame();
        let setpoint = &self.flight_plan.setpoints[index];
        let before = &self.flight_plan.setpoints[index.saturating_sub(1)];
        let run_m = before.run_to_m(setpoint, grid);
        let heading = before.offset_to_m(setpoint, grid);
        let is_aeroplane = self.flight_plan.airframe == Airframe::Aeroplane;
        let grades = match setpoint.action {
            Action::Rise | Action::Sink | Action::ClimbOut => UpDown::UNLIMITED,
            Action::Glide => UpDown {
                up: 0.0,
                down: approach_grade(vehicle, heading),
            },
            _ if is_aeroplane => asked_grades(vehicle, heading),
            _ => pitch_grades(vehicle)
                .times(ROTORCRAFT_GRADE_FRACTION * vehicle.pitch_fraction_in_wind(heading)),
        };
        // A waypoint on a spline would change the track, and one on a glide the landing.
        let may_split = matches!(setpoint.action, Action::Pass { .. } | Action::Circle(_));
        let count = if may_split {
            (run_m / spacing_m).ceil().max(1.0)
        } else {
            1.0
        };
        let step_m = run_m / count;
        let change = |grade: f64| {
            if grade.is_infinite() {
                grade
            } else {
                grade * step_m
            }
        };
        let station = Station {
            air: Interval::ANY,
            open: Interval::ANY,
            change_m: UpDown {
                up: change(grades.up),
                down: change(grades.down),
            },
        };
        let first = self.stations.len().saturating_sub(1);
        self.stations
            .extend(std::iter::repeat_n(station, count as usize));
        let turn_m = if is_aeroplane {
            look_ahead_m(setpoint.speed_m_s + vehicle.wind().speed_m_s())
        } else {
            0.0
        };
        let curve_m = match setpoint.action {
            Action::Pass { curve_m } => 2.0 * curve_m,
            Action::Circle(circle) => circle.radius_m.unwrap_or(turn_m),
            _ => 0.0,
        };
        let lead = AltitudeLead {
            lead_stations: PX4_CIRCLE_M / step_m,
            // The flight may be lower than its profile when the leg begins.
            prompt_under_m: self.flight_plan.home.z + ARDUPLANE_LOW_M + MOST_CORRECTION_M,
            prompt_climb_m: aeroplane_grades(vehicle, UpDown::UNLIMITED, Vector2::zeros()).up
                * step_m,
        };
        let ground_m = self.datum_m(index, setpoint.at);
        let meant_m = self.meant_m(index).zip(ground_m).filter(|_| {
            !matches!(
                setpoint.action,
                Action::Sink | Action::Glide | Action::ClimbOut
            )
        });
        self.legs.push(Leg {
            stations: first..=self.stations.len() - 1,
            wanted_m: meant_m.map_or(setpoint.altitude_m, |(meant_m, ground_m)| {
                ground_m + meant_m
            }),
            stations_in_turn: ((turn_m + curve_m) / step_m).min(count).ceil() as usize,
            lead: is_aeroplane.then_some(lead),
        });
        // An aeroplane's take-off ends elsewhere if it is given another altitude, and its return has none to give.
        let is_return = matches!(setpoint.action, Action::Circle(_))
            && self.flight_plan.setpoints.len() == index + 1
            && self.flight_plan.is_endless;
        if matches!(
            setpoint.action,
            Action::Sink | Action::Glide | Action::ClimbOut
        ) || is_return && is_aeroplane
        {
            self.pin(index);
        }
    }

    fn solve(mut self) -> Result<Outcome> {
        let own = |leg: &Leg| Knot {
            station: *leg.stations.end(),
            altitude_m: leg.wanted_m,
        };
        let mut knots: Vec<_> = self.legs.iter().map(own).collect();
        let mut trouble = 0;
        for round in 0..MOST_ROUNDS {
            let flight_plan = FlightPlan {
                setpoints: self.setpoints(&knots),
                ..self.flight_plan.clone()
            };
            let mut first_fault = None;
            let flights = self.flights(&flight_plan);
            for flight in &flights {
                first_fault =
                    first_fault.or(self.learn(flight, &flight_plan, &knots, round > 0)?);
            }
            if round > 0 {
                first_fault =
                    first_fault.or(self.learn_from_returns(&flights[0], &flight_plan, &knots)?);
            }
            match first_fault {
                None if round > 0 => return Ok(Outcome::Solved(flight_plan.setpoints)),
                found => trouble = found.unwrap_or(trouble),
            }
            knots = match profile(&self.stations, &self.legs) {
                Ok(knots) => knots,
                Err((station, limit)) => return self.stuck(station, limit),
            };
        }
        self.stuck(trouble, Limit::MaxClimb)
    }

    /// `limit` is the one of pitch that is to blame, if there is open air at the station.
    fn stuck(&self, station: usize, limit: Limit) -> Result<Outcome> {
        let at = self.place_of(station);
        let open = open_air(&self.narrowed, [at; 2])?;
        let vehicle = self.narrowed.vehicle();
        let has_pitch = self.flight_plan.airframe == Airframe::Aeroplane
            || self.stations[station].change_m.up.is_finite();
        let limit = match vehicle.limit(Limit::Ceiling) {
            _ if !self.stations[station].air.is_empty() && has_pitch => Some(limit),
            _ if self.stations[station].air.low_m == f64::MAX => None,
            Some(ceiling_m) if open.high_m == ceiling_m => Some(Limit::Ceiling),
            _ => Some(Limit::MaxAgl).filter(|&it| vehicle.limit(it).is_some()),
        };
        let fault = Fault::NoAltitude { limit };
        Ok(Outcome::Stuck(Trouble { at, fault }))
    }

    /// An aeroplane is flown in calm air too, since a forecast wind may not come.
    fn flights(&self, flight_plan: &FlightPlan) -> Vec<Flight> {
        let mut vehicles = vec![self.narrowed.vehicle().clone()];
        if vehicles[0].wind().blows() && flight_plan.airframe == Airframe::Aeroplane {
            vehicles.push(vehicles[0].clone().in_wind(Wind::default()));
        }
        vehicles
            .iter()
            .flat_map(|vehicle| {
                flights(
                    flight_plan,
                    self.narrowed.terrain(),
                    vehicle,
                    &self.aims.autopilots,
                )
            })
            .collect()
    }

    fn leg_of(&self, station: usize) -> usize {
        self.legs
            .partition_point(|leg| *leg.stations.end() < station)
    }

    fn place_of(&self, station: usize) -> Point2<f64> {
        let index = self.leg_of(station);
        let (first, last) = self.legs[index].stations.clone().into_inner();
        let to = self.flight_plan.setpoints[index].at;
        if station == last {
            return to;
        }
        self.flight_plan.setpoints[index - 1]
            .at
            .lerp(&to, (station - first) as f64 / (last - first) as f64)
    }

    fn setpoints(&self, knots: &[Knot]) -> Vec<Setpoint> {
        let setpoint_at = |knot: &Knot| {
            let index = self.leg_of(knot.station);
            let own = Setpoint {
                altitude_m: knot.altitude_m,
                follows_ground: false,
                ..self.flight_plan.setpoints[index]
            };
            if knot.station == *self.legs[index].stations.end() {
                return own;
            }
            Setpoint {
                action: Action::PASS,
                at: self.place_of(knot.station),
                hold_s: 0.0,
                is_listed: false,
                ..own
            }
        };
        knots.iter().map(setpoint_at).collect()
    }
}
