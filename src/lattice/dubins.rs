//! The geometry of turning: Dubins paths (1957) of an arc, a straight and an arc, and the points
//! that they are written as.
//!
//! Dubins's paths of three arcs are left out. They have no straight to hold a least leg, and the
//! search can put one together from its moves.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Vector2};

use super::targets::{Target, Targets};
use crate::legs::Constraints;
use crate::terrain::Metric;

/// The most that an arc turns at one point: 9 degrees. That is under the 10 allowed, since others
/// measure a turn from true north, which drifts along a long leg.
pub(super) const ARC_STEP: f64 = TAU / 40.0;
/// A turn of less than this many radians is rounding error.
const NO_TURN: f64 = 1e-5;
/// Two circles whose centres are closer than this are the same circle, and two that overlap by less only touch.
const NO_LENGTH_M: f64 = 1e-5;
/// A safety factor on lengths, since the map's scale is only sampled at a few places.
const SPARE_SCALE: f64 = 1.0005;
/// A route may stray from its places by this fraction of the distance across them.
const STRAYING_FRACTION: f64 = 0.25;

/// A place and, unless the vehicle may face any way there, a heading in radians on the [`Plane`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub at: Point2<f64>,
    pub heading: Option<f64>,
}

/// A Dubins path. Turns are signed radians.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct DubinsPath {
    pub first_turn: f64,
    pub straight_m: f64,
    pub last_turn: f64,
}

/// A turning circle, with the direction in which it is followed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Circle {
    pub centre: Point2<f64>,
    /// The sign of the turn, or 0 for a point at which the vehicle may face any way.
    pub side: f64,
}

/// The straight that leaves one circle and joins another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tangent {
    pub heading: f64,
    pub length_m: f64,
}

/// One flat approximation of the ground for a whole trip, so that arcs meet exactly.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Plane {
    pub metric: Metric,
    /// The vehicle's turn radius, enlarged to allow for the change of the map's scale over the trip.
    pub radius_m: f64,
    /// The vehicle's least leg, enlarged in the same way.
    pub min_leg_m: f64,
}

pub(crate) fn unit(heading: f64) -> Vector2<f64> {
    let (sine, cosine) = heading.sin_cos();
    Vector2::new(cosine, sine)
}

/// The unit vector from a pose towards the centre of a positive turn.
fn inwards(heading: f64) -> Vector2<f64> {
    let ahead = unit(heading);
    Vector2::new(-ahead.y, ahead.x)
}

/// The signed turn from one heading to another, the shorter way round.
pub(crate) fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

impl Circle {
    /// The signed turn from one heading to another, in the direction that this circle is followed.
    pub fn turn(&self, from: f64, to: f64) -> f64 {
        // A turn that is a hair under none must not become a full circle.
        let turn = (self.side * (to - from) + NO_TURN).rem_euclid(TAU) - NO_TURN;
        if turn > NO_TURN {
            self.side * turn
        } else {
            0.0
        }
    }
}

impl Plane {
    pub fn over(constraints: &Constraints, targets: &Targets) -> Self {
        let frame = constraints.terrain.frame();
        let places = || targets.rows.iter().flatten().map(|target| target.at);
        let low = places().fold(targets.rows[0][0].at, |low, at| low.inf(&at));
        let high = places().fold(low, |high, at| high.sup(&at));
        let straying = Vector2::repeat((high - low).norm() * STRAYING_FRACTION);
        let [low, high] = [low - straying, high + straying].map(|corner| frame.clamp(corner));
        let metric = frame.metric(nalgebra::center(&low, &high));
        let mut least_stretch: f64 = 1.0;
        for corner in [low, high, [low.x, high.y].into(), [high.x, low.y].into()] {
            let there = frame.metric(corner);
            least_stretch = least_stretch.min(there.least_stretch(&metric));
            least_stretch = least_stretch.min(metric.least_stretch(&there));
        }
        let spare = SPARE_SCALE / least_stretch;
        Self {
            metric,
            // Stretching one axis bends a circle by the square of the stretch.
            radius_m: constraints.turn_radius_m * spare * spare,
            min_leg_m: constraints.min_leg_m * spare,
        }
    }

    /// The heading of a step in cells.
    pub fn heading(&self, step: Vector2<f64>) -> f64 {
        let metres = self.metric.metres(step);
        metres.y.atan2(metres.x)
    }

    pub fn pose(&self, target: &Target) -> Pose {
        Pose {
            at: target.at,
            heading: target.facing.map(|step| self.heading(step)),
        }
    }

    /// The place `distance_m` ahead.
    pub fn ahead(&self, at: Point2<f64>, heading: f64, distance_m: f64) -> Point2<f64> {
        at + self.metric.cells(unit(heading) * distance_m)
    }

    /// The circle on which a vehicle at this pose turns to one side.
    pub fn circle(&self, pose: &Pose, side: f64) -> Circle {
        match pose.heading {
            Some(heading) => Circle {
                centre: pose.at + self.metric.cells(inwards(heading) * side * self.radius_m),
                side,
            },
            None => Circle {
                centre: pose.at,
                side: 0.0,
            },
        }
    }

    /// Where a vehicle that follows the circle has this heading.
    pub fn place_on(&self, circle: &Circle, heading: f64) -> Point2<f64> {
        circle.centre
            - self
                .metric
                .cells(inwards(heading) * circle.side * self.radius_m)
    }

    /// `None` if circles that turn opposite ways overlap, or a point lies within the other circle.
    pub fn tangent(&self, from: &Circle, to: &Circle) -> Option<Tangent> {
        let between = self.metric.metres(to.centre - from.centre);
        let offset_m = (to.side - from.side) * self.radius_m;
        if between.norm() < offset_m.abs() - NO_LENGTH_M {
            return None;
        }
        let length_m = (between.norm_squared() - offset_m * offset_m)
            .max(0.0)
            .sqrt();
        Some(Tangent {
            heading: between.y.atan2(between.x) - offset_m.atan2(length_m),
            length_m,
        })
    }

    pub fn keeps_least_leg(&self, straight: &Tangent) -> bool {
        straight.length_m >= self.min_leg_m - NO_LENGTH_M
    }

    pub fn length_m(&self, dubins: &DubinsPath) -> f64 {
        dubins.straight_m + self.radius_m * (dubins.first_turn.abs() + dubins.last_turn.abs())
    }

    /// The Dubins paths between two poses that keep the least leg, the shortest first.
    pub fn dubins_paths(&self, from: &Pose, to: &Pose) -> impl Iterator<Item = DubinsPath> + use<> {
        // With no heading or no radius both sides are the same, and only one is tried.
        let is_new =
            |pose: &Pose, side: f64| side > 0.0 || pose.heading.is_some() && self.radius_m > 0.0;
        let sides = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        let mut dubins_paths = sides.map(|[first, last]| {
            let is_tried = is_new(from, first) && is_new(to, last);
            is_tried
                .then(|| self.dubins(from, to, first, last))
                .flatten()
        });
        dubins_paths.sort_by_key(|dubins| {
            dubins.map_or(u64::MAX, |dubins| self.length_m(&dubins).to_bits())
        });
        dubins_paths.into_iter().flatten()
    }

    /// The Dubins path that leaves `from` turning to `first_side` and meets `to` turning to `last_side`.
    fn dubins(
        &self,
        from: &Pose,
        to: &Pose,
        first_side: f64,
        last_side: f64,
    ) -> Option<DubinsPath> {
        let first = self.circle(from, first_side);
        let last = self.circle(to, last_side);
        let mut tangent = self.tangent(&first, &last)?;
        let is_one_circle = first.side == last.side && tangent.length_m < NO_LENGTH_M;
        if is_one_circle {
            tangent.heading = to.heading.unwrap_or(0.0);
        } else if !self.keeps_least_leg(&tangent) {
            return None;
        }
        Some(DubinsPath {
            first_turn: first.turn(from.heading.unwrap_or(0.0), tangent.heading),
            straight_m: tangent.length_m,
            last_turn: last.turn(tangent.heading, to.heading.unwrap_or(0.0)),
        })
    }

    /// Appends the points of a Dubins path, without its start.
    pub fn trace(
        &self,
        from: &Pose,
        to: &Pose,
        dubins: &DubinsPath,
        places: &mut Vec<Point2<f64>>,
    ) {
        if let Some(heading) = from.heading {
            self.trace_arc(from.at, heading, dubins.first_turn, places);
        }
        if let Some(heading) = to.heading.filter(|_| dubins.last_turn != 0.0) {
            let circle = self.circle(to, dubins.last_turn.signum());
            let entry_heading = heading - dubins.last_turn;
            let entry = self.place_on(&circle, entry_heading);
            self.trace_arc(entry, entry_heading, dubins.last_turn, places);
        }
        places.push(to.at);
    }

    /// Adds the corners of an arc that begins at a place and a heading. They lie outside its
    /// circle, where its tangents meet, so that it leaves and arrives exactly on its headings.
    pub fn trace_arc(
        &self,
        start: Point2<f64>,
        heading: f64,
        turn: f64,
        places: &mut Vec<Point2<f64>>,
    ) {
        if self.radius_m == 0.0 || turn == 0.0 {
            return;
        }
        let count = ((turn.abs() - NO_TURN / 2.0) / ARC_STEP).ceil();
        let step = turn / count;
        let half_side_m = self.radius_m * (step.abs() / 2.0).tan();
        let rotation = nalgebra::Rotation2::new(step);
        let mut half_side = unit(heading) * half_side_m;
        let mut corner = start + self.metric.cells(half_side);
        for _ in 0..count as u32 {
            places.push(corner);
            half_side = rotation * half_side;
            corner += self.metric.cells(half_side * 2.0);
        }
    }
}
