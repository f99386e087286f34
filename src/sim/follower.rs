//! Moves a vehicle along routes at its own speed and rate of turn, without ever leaving their legs.

use std::collections::VecDeque;

use nalgebra::{Point3, Vector2};
use serde::{Deserialize, Serialize};

use crate::{Frame, GridPoint, Limit, Place, Planner, Route, Spec};

/// A column, a row and an altitude in metres.
type Point = [f64; 3];

/// A vehicle on its way. It can be used alone: give it routes that start at its [`end`](Self::end), and advance it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Follower {
    /// Each waypoint that it has passed. The last is the start of its leg.
    passed: Vec<Point>,
    ahead: VecDeque<Point>,
    /// How much of the leg is behind it.
    share: f64,
    heading_deg: f64,
    turn_deg_s: f64,
    /// The leg's seconds, metres and heading, once they are known.
    leg: Option<[f64; 3]>,
}

fn cell([column, row, _]: Point) -> GridPoint {
    GridPoint::new(column, row)
}

fn on_map(frame: &Frame, point: Point) -> Point3<f64> {
    let at = frame.to_map(cell(point));
    Point3::new(at.x, at.y, point[2])
}

fn between(from: Point, to: Point, share: f64) -> Point {
    Point3::from(from).lerp(&to.into(), share).into()
}

/// The compass bearing from one place to another, unless they are the same.
pub(super) fn bearing_deg(frame: &Frame, from: GridPoint, to: GridPoint) -> Option<f64> {
    Some(frame.offset_m(from, to))
        .filter(|offset| offset.norm() > 1e-6)
        .map(|offset| offset.x.atan2(offset.y).to_degrees())
}

/// From one heading to another the short way, positive to the right.
pub(super) fn turn_deg(from_deg: f64, to_deg: f64) -> f64 {
    (to_deg - from_deg + 180.0).rem_euclid(360.0) - 180.0
}

impl Follower {
    /// At rest, facing a heading in degrees clockwise from north. It turns on the spot at `turn_deg_s`.
    pub fn new(at: GridPoint, altitude_m: f64, heading_deg: f64, turn_deg_s: f64) -> Self {
        let passed = vec![[at.column, at.row, altitude_m]];
        Self {
            passed,
            ahead: VecDeque::new(),
            share: 0.0,
            heading_deg,
            turn_deg_s,
            leg: None,
        }
    }

    /// Where it is.
    pub fn at(&self) -> GridPoint {
        cell(self.point())
    }

    /// Its altitude in metres.
    pub fn altitude_m(&self, planner: &Planner) -> f64 {
        planner
            .terrain()
            .height_m(self.at())
            .filter(|_| !planner.vehicle().has_own_heights())
            .unwrap_or(self.point()[2])
    }

    /// The way that it faces, in degrees clockwise from north.
    pub fn heading_deg(&self) -> f64 {
        self.heading_deg
    }

    /// Whether it has nowhere left to go.
    pub fn has_arrived(&self) -> bool {
        self.ahead.is_empty()
    }

    /// The place at which its route ends, which is where the next must start.
    pub fn end(&self, planner: &Planner) -> Place {
        let end = self.ahead.back().copied().unwrap_or(self.point());
        let ground_m = planner
            .terrain()
            .height_m(cell(end))
            .filter(|_| planner.vehicle().flies());
        ground_m
            .into_iter()
            .fold(Place::new(cell(end)), |place, ground_m| {
                place.above_ground_m(end[2] - ground_m)
            })
    }

    /// The heading on which its route ends.
    pub fn end_heading_deg(&self, frame: &Frame) -> f64 {
        let mut backwards = self
            .ahead
            .iter()
            .rev()
            .chain(self.passed.last())
            .copied()
            .map(cell);
        let end = backwards.next().unwrap_or(self.at());
        backwards
            .find_map(|before| bearing_deg(frame, before, end))
            .unwrap_or(self.heading_deg)
    }

    /// Adds a route that starts at its [`end`](Self::end).
    pub fn follow(&mut self, route: &Route) {
        let frame = route.terrain().frame();
        let mut last = self.ahead.back().copied().unwrap_or(self.point());
        for point in &route.points()[1..] {
            let at = frame.to_grid(crate::MapPoint::new(point.x, point.y));
            let point = [at.column, at.row, point.z];
            if (Point3::from(point) - Point3::from(last)).amax() > 1e-3 {
                self.ahead.push_back(point);
                last = point;
            }
        }
    }

    /// Ends its route after about so many more seconds, at a point from which another can go on.
    pub fn cut_short(&mut self, planner: &Planner, seconds: f64) {
        let frame = planner.terrain().frame();
        // An arc that starts too soon after a corner would turn too tightly with it.
        let clear_m = 0.08 * planner.vehicle().limit(Limit::TurnRadius).unwrap_or(0.0);
        let (mut left_m, mut from, mut done) = (
            seconds * planner.vehicle().spec(Spec::Speed),
            self.leg_start(),
            self.share,
        );
        for index in 0..self.ahead.len() {
            let (to, run_m) = (
                self.ahead[index],
                frame.distance_m(cell(from), cell(self.ahead[index])),
            );
            let share = (done * run_m + left_m.max(0.0)).max(clear_m).max(0.01) / run_m;
            if share < 0.999 {
                self.ahead.truncate(index);
                self.ahead.push_back(between(from, to, share));
                if index == 0 {
                    (self.share, self.leg) = (done / share, None);
                }
                return;
            }
            (left_m, from, done) = (left_m - (1.0 - done) * run_m, to, 0.0);
        }
    }

    /// Turns and travels for so many seconds, or until it has gone `most_m`, and gives the metres gone.
    pub fn advance(&mut self, planner: &Planner, mut seconds: f64, most_m: f64) -> f64 {
        let (frame, mut gone_m) = (planner.terrain().frame(), 0.0);
        while let Some(&to) = self
            .ahead
            .front()
            .filter(|_| seconds > 0.0 && gone_m < most_m)
        {
            let from = self.leg_start();
            let [leg_s, leg_m, heading_deg] = *self.leg.get_or_insert_with(|| {
                let measures = planner
                    .route(&[from, to].map(|end| on_map(frame, end)))
                    .map(|leg| *leg.measures())
                    .unwrap_or_default();
                [
                    measures.time_s.max(1e-9),
                    measures.length_m.max(1e-9),
                    bearing_deg(frame, cell(from), cell(to)).unwrap_or(self.heading_deg),
                ]
            });
            // In an arc the turn is made on the move.
            let turning_s = self.face(heading_deg, seconds);
            seconds -= if planner.vehicle().limit(Limit::TurnRadius).is_some() {
                0.0
            } else {
                turning_s
            };
            let share = (seconds / leg_s).min((most_m - gone_m) / leg_m);
            if share < 1.0 - self.share {
                self.share += share;
                return gone_m + share * leg_m;
            }
            (seconds, gone_m) = (
                seconds - (1.0 - self.share) * leg_s,
                gone_m + (1.0 - self.share) * leg_m,
            );
            self.passed.extend(self.ahead.pop_front());
            (self.share, self.leg) = (0.0, None);
        }
        gone_m
    }

    /// Turns towards a heading for up to so many seconds, and gives the seconds taken.
    pub fn face(&mut self, heading_deg: f64, seconds: f64) -> f64 {
        let turn_deg = turn_deg(self.heading_deg, heading_deg);
        let taken_s = (turn_deg.abs() / self.turn_deg_s).min(seconds);
        self.heading_deg =
            (self.heading_deg + turn_deg.signum() * taken_s * self.turn_deg_s).rem_euclid(360.0);
        taken_s
    }

    /// Drops its route and is steered by hand, both from -1 to 1. It stays put where the move would break a limit.
    pub fn drive(&mut self, planner: &Planner, seconds: f64, throttle: f64, steering: f64) {
        let (frame, vehicle, from) = (planner.terrain().frame(), planner.vehicle(), self.point());
        if self.share > 0.0 {
            self.passed.push(from);
        }
        (self.share, self.leg) = (0.0, None);
        self.ahead.clear();
        let radius_m = vehicle.limit(Limit::TurnRadius);
        let step_m = throttle.clamp(if radius_m.is_some() { 0.0 } else { -1.0 }, 1.0)
            * vehicle.spec(Spec::Speed)
            * seconds;
        let sharpest_deg = radius_m.map_or(f64::INFINITY, |radius_m| {
            (step_m / radius_m).to_degrees().min(9.0)
        });
        let heading_deg = self.heading_deg
            + steering.clamp(-1.0, 1.0) * (self.turn_deg_s * seconds).min(sharpest_deg);
        let at = frame.moved(
            cell(from),
            Vector2::new(
                heading_deg.to_radians().sin(),
                heading_deg.to_radians().cos(),
            ) * step_m,
        );
        let pitch = |limit: Limit| {
            vehicle
                .limit(limit)
                .unwrap_or(45.0)
                .min(45.0)
                .to_radians()
                .tan()
                * step_m.abs()
        };
        // A flight keeps a little above its clearance, and climbs where it cannot.
        let wanted_m = planner
            .resting_altitude_m(at)
            .ok()
            .flatten()
            .map(|lowest_m| lowest_m + 0.3 * vehicle.limit(Limit::Clearance).unwrap_or(0.0));
        let to = wanted_m.map(|wanted_m| {
            [
                at.column,
                at.row,
                wanted_m.clamp(
                    from[2] - pitch(Limit::MaxDescent),
                    from[2] + pitch(Limit::MaxClimb),
                ),
            ]
        });
        let is_open = |to: &Point| {
            step_m != 0.0
                && planner
                    .check(&[from, *to].map(|end| on_map(frame, end)))
                    .is_ok_and(|breaches| breaches.is_empty())
        };
        let to = to.filter(is_open);
        self.passed.extend(to);
        if to.is_some() || radius_m.is_none() {
            self.heading_deg = heading_deg.rem_euclid(360.0);
        }
    }

    /// Everywhere that it has been, in the DEM's coordinates and metres: each waypoint passed, and then where it is.
    pub fn track(&self, frame: &Frame) -> Vec<Point3<f64>> {
        let now = Some(self.point()).filter(|_| self.share > 0.0 || self.passed.len() < 2);
        self.passed
            .iter()
            .copied()
            .chain(now)
            .map(|point| on_map(frame, point))
            .collect()
    }

    /// Where it is and each waypoint ahead, likewise.
    pub fn way_ahead(&self, frame: &Frame) -> Vec<Point3<f64>> {
        [self.point()]
            .iter()
            .chain(&self.ahead)
            .map(|&point| on_map(frame, point))
            .collect()
    }

    /// Whether one that was read from a file makes sense on this ground.
    pub(super) fn is_sound(&self, frame: &Frame) -> bool {
        let mut points = self.passed.iter().chain(&self.ahead);
        !self.passed.is_empty()
            && (0.0..=1.0).contains(&self.share)
            && self.turn_deg_s > 0.0
            && self
                .leg
                .is_none_or(|[seconds, metres, _]| seconds > 0.0 && metres > 0.0)
            && points.all(|&point| frame.locate(cell(point)).is_ok())
    }

    fn leg_start(&self) -> Point {
        self.passed.last().copied().unwrap_or_default()
    }

    fn point(&self) -> Point {
        self.ahead.front().map_or(self.leg_start(), |&to| {
            between(self.leg_start(), to, self.share)
        })
    }
}
