//! Moves a vehicle along routes at its own speed and rate of turn, without ever leaving their legs.

use std::collections::VecDeque;

use nalgebra::{Point3, Vector2};
use serde::{Deserialize, Serialize};

use crate::geometry::nearest_fraction;
use crate::message::Setting;
use crate::route::ARC_STEP_DEG;
use crate::{Error, Result};
use crate::{Frame, GridPoint, Limit, Place, Planner, Route, Spec};

/// A column, a row and an altitude in metres.
pub(super) type Point = [f64; 3];

/// The most waypoints that a track keeps.
const LONGEST_TRACK: usize = 4096;
/// A route joins if it starts this near. Hosts often keep places in single precision.
const JOIN_CELLS: f64 = 2e-3;
const JOIN_HEIGHT_M: f64 = 0.1;
/// With a turn radius, a route must go on within this angle of the way that it joins.
const JOIN_DEG: f64 = 1.5 * ARC_STEP_DEG;
/// A vehicle slows in step with the angle between its heading and its leg, and from this angle turns on the spot.
const STANDING_TURN_DEG: f64 = 100.0;
/// Its speed is set anew each time that it has turned so far.
const TURN_STEP_DEG: f64 = 2.0;

/// A vehicle on its way. It can be used alone: give it routes, and advance it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Follower {
    /// The latest waypoints that it has passed. The last is the start of its leg.
    passed: VecDeque<Point>,
    ahead: VecDeque<Point>,
    /// How much of the leg is behind it.
    share: f64,
    heading_deg: f64,
    turn_deg_s: f64,
    /// The leg's seconds, metres and heading, once they are known.
    leg: Option<[f64; 3]>,
}

pub(super) fn cell([column, row, _]: Point) -> GridPoint {
    GridPoint::new(column, row)
}

pub(super) fn on_map(frame: &Frame, point: Point) -> Point3<f64> {
    let at = frame.to_map(cell(point));
    Point3::new(at.x, at.y, point[2])
}

pub(super) fn between(from: Point, to: Point, share: f64) -> Point {
    Point3::from(from).lerp(&to.into(), share).into()
}

fn is_same(one: Point, other: Point, by_height_too: bool) -> bool {
    let apart = Point3::from(one) - Point3::from(other);
    apart.xy().norm() <= JOIN_CELLS && (!by_height_too || apart.z.abs() <= JOIN_HEIGHT_M)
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
    /// At rest, facing a heading in degrees clockwise from north. It turns at `turn_deg_s`.
    pub fn new(at: GridPoint, altitude_m: f64, heading_deg: f64, turn_deg_s: f64) -> Self {
        let passed = VecDeque::from([[at.column, at.row, altitude_m]]);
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

    /// The place at which its route ends, from which the next can go on.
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
            .chain(self.passed.back())
            .copied()
            .map(cell);
        let end = backwards.next().unwrap_or(self.at());
        backwards
            .find_map(|before| bearing_deg(frame, before, end))
            .unwrap_or(self.heading_deg)
    }

    /// Takes a route that starts at its [`end`](Self::end), where it is now, or anywhere on its way between those. What
    /// lay beyond that start is dropped. Any other route is refused, since the way to it has not been checked.
    pub fn follow(&mut self, route: &Route) -> Result<()> {
        let (frame, vehicle) = (route.terrain().frame(), route.vehicle());
        let points = Vec::from_iter(route.in_cells().iter().map(|&it| Point::from(it)));
        let refuse = |problem: String| {
            let problem = format!(
                "{problem}. Plan from the follower's `end`, with its `end_heading_deg` if it has a turn radius"
            );
            Error::setting(Setting::Route, problem)
        };
        let Some(mut way) = self.way_to(points[0], vehicle.has_own_heights()) else {
            let away_m = frame
                .distance_m(self.at(), cell(points[0]))
                .hypot(points[0][2] - self.point()[2]);
            return Err(refuse(format!(
                "starts {away_m:.1} m from the follower, and not on its way"
            )));
        };
        let join = way.len() - 1;
        for &point in &points[1..] {
            if !is_same(way[way.len() - 1], point, true) {
                way.push(point);
            }
        }
        let bearing = |leg: &[Point]| bearing_deg(frame, cell(*leg.first()?), cell(*leg.get(1)?));
        let is_moving = !self.has_arrived() || self.passed.len() > 1;
        if is_moving && vehicle.has_turn_radius() {
            let arriving_deg = way[..=join]
                .windows(2)
                .rev()
                .find_map(bearing)
                .unwrap_or(self.heading_deg);
            let kink_deg = bearing(&way[join..])
                .map_or(0.0, |leaving_deg| turn_deg(arriving_deg, leaving_deg).abs());
            if kink_deg > JOIN_DEG {
                return Err(refuse(format!(
                    "leaves {kink_deg:.0} degrees off the follower's heading"
                )));
            }
        }
        // It need not leave the leg that it is on.
        if join == 0 || self.ahead.front() != way.get(1) {
            self.halt();
        }
        self.ahead = way[1..].iter().copied().collect();
        Ok(())
    }

    /// Its way from where it is as far as a point, if that is on it.
    fn way_to(&self, point: Point, has_own_heights: bool) -> Option<Vec<Point>> {
        let mut way = self.way();
        if is_same(way[way.len() - 1], point, has_own_heights) {
            return Some(way);
        }
        let (index, join) = way
            .array_windows()
            .enumerate()
            .find_map(|(index, &[from, to])| {
                let [offset, travel] =
                    [point, to].map(|it| (Point3::from(it) - Point3::from(from)).xy());
                let share = nearest_fraction(offset, travel);
                let nearest = between(from, to, share);
                is_same(nearest, point, has_own_heights).then_some((index, nearest))
            })?;
        way.truncate(index + 1);
        way.extend((!is_same(way[index], join, has_own_heights)).then_some(join));
        Some(way)
    }

    /// Drops its route, and stays where it is.
    pub fn halt(&mut self) {
        if self.share > 0.0 {
            self.pass(self.point());
        }
        (self.share, self.leg) = (0.0, None);
        self.ahead.clear();
    }

    /// Goes another way from where it is, which the caller has checked.
    pub(super) fn divert(&mut self, ahead: impl IntoIterator<Item = Point>) {
        self.halt();
        self.ahead.extend(ahead);
    }

    /// Where it is and each waypoint ahead.
    pub(super) fn way(&self) -> Vec<Point> {
        Vec::from_iter([self.point()].into_iter().chain(self.ahead.iter().copied()))
    }

    /// The waypoint that it last came from, if it has moved.
    pub(super) fn came_from(&self) -> Option<Point> {
        self.passed
            .iter()
            .rev()
            .nth(usize::from(self.share == 0.0))
            .copied()
    }

    fn pass(&mut self, point: Point) {
        if self.passed.len() >= LONGEST_TRACK {
            self.passed.pop_front();
        }
        self.passed.push_back(point);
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
            let off_deg = turn_deg(self.heading_deg, heading_deg).abs();
            let (mut taken_s, mut pace) = (seconds, 1.0);
            // In an arc the turn costs no speed.
            if off_deg > 1e-9 && planner.vehicle().limit(Limit::TurnRadius).is_none() {
                taken_s = seconds.min(off_deg.min(TURN_STEP_DEG) / self.turn_deg_s);
                pace = (1.0 - (off_deg - taken_s * self.turn_deg_s / 2.0) / STANDING_TURN_DEG)
                    .max(0.0);
            }
            let (by_time, by_room) = (pace * taken_s / leg_s, (most_m - gone_m) / leg_m);
            let share = by_time.min(by_room).min(1.0 - self.share);
            let ends_leg = share == 1.0 - self.share;
            if ends_leg {
                taken_s = share * leg_s / pace.max(f64::MIN_POSITIVE);
            }
            self.face(heading_deg, taken_s);
            (self.share, gone_m) = (self.share + share, gone_m + share * leg_m);
            seconds -= taken_s;
            if ends_leg {
                self.ahead.pop_front();
                self.pass(to);
                (self.share, self.leg) = (0.0, None);
            } else if share == by_room || taken_s.is_nan() || taken_s <= 0.0 {
                break;
            }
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
        self.halt();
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
        if let Some(to) = to {
            self.pass(to);
        }
        if to.is_some() || radius_m.is_none() {
            self.heading_deg = heading_deg.rem_euclid(360.0);
        }
    }

    /// Where it has been, in the DEM's coordinates and metres: the last 4,096 waypoints passed, and then where it is.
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
        self.way()
            .into_iter()
            .map(|point| on_map(frame, point))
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
        self.passed.back().copied().unwrap_or_default()
    }

    fn point(&self) -> Point {
        self.ahead.front().map_or(self.leg_start(), |&to| {
            between(self.leg_start(), to, self.share)
        })
    }
}
