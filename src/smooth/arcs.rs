//! The geometry of turning: an arc, a straight and an arc, and the points that they are written as.

use std::f64::consts::TAU;

use nalgebra::{Point2, Vector2};

use crate::Frame;
use crate::terrain::Metric;

/// Under the 10 degrees allowed, since others measure a turn from true north, which drifts along a long leg.
pub(super) const ARC_STEP: f64 = TAU / 40.0;
/// A smaller turn is rounding.
const NO_TURN: f64 = 1e-5;

/// A place and, unless the vehicle may face any way there, a heading in radians on the [`Plane`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub at: Point2<f64>,
    pub heading: Option<f64>,
    /// The sign of the turn that it is in, or 0 if that is open.
    pub side: f64,
}

/// Signed turns in radians, and the metres between them.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Way {
    pub first_turn: f64,
    pub straight_m: f64,
    pub last_turn: f64,
}

/// One flat approximation of the ground for a whole trip, so that arcs meet exactly.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Plane {
    pub metric: Metric,
    /// The vehicle's, enlarged by as much as the true scale differs anywhere on the trip.
    pub radius_m: f64,
    pub min_leg_m: f64,
}

pub(super) fn unit(heading: f64) -> Vector2<f64> {
    Vector2::new(heading.cos(), heading.sin())
}

fn left_of(heading: f64) -> Vector2<f64> {
    Vector2::new(-heading.sin(), heading.cos())
}

impl Plane {
    pub fn over(frame: &Frame, places: &[Point2<f64>], radius_m: f64, min_leg_m: f64) -> Self {
        let metric = frame.metric(places[places.len() / 2]);
        let stretches = places.iter().map(|&at| frame.metric(at)).map(|there| {
            there
                .least_stretch(&metric)
                .min(metric.least_stretch(&there))
        });
        let spare = 1.0005 / stretches.fold(1.0, f64::min);
        Self {
            metric,
            radius_m: radius_m * spare * spare,
            min_leg_m: min_leg_m * spare,
        }
    }

    pub fn heading(&self, step: Vector2<f64>) -> f64 {
        let metres = self.metric.metres(step);
        metres.y.atan2(metres.x)
    }

    /// The pose at a corner, halfway through the turn that it makes.
    pub fn pose_at_corner(&self, [before, at, after]: [Point2<f64>; 3]) -> (Pose, f64) {
        let (arriving, leaving) = (self.heading(at - before), self.heading(after - at));
        let turn = (leaving - arriving + TAU / 2.0).rem_euclid(TAU) - TAU / 2.0;
        (
            Pose {
                at,
                heading: Some(arriving + turn / 2.0),
                side: turn.signum(),
            },
            turn,
        )
    }

    pub(super) fn length_m(&self, way: &Way) -> f64 {
        way.straight_m + self.radius_m * (way.first_turn.abs() + way.last_turn.abs())
    }

    /// The way that leaves one pose turning to `sides[0]` and meets another turning to `sides[1]`.
    pub(super) fn way(&self, from: &Pose, to: &Pose, sides: [f64; 2]) -> Option<Way> {
        let signed_radius =
            |pose: &Pose, side: f64| pose.heading.map_or(0.0, |_| side * self.radius_m);
        let (first_m, last_m) = (signed_radius(from, sides[0]), signed_radius(to, sides[1]));
        let centre = |pose: &Pose, radius_m: f64| left_of(pose.heading.unwrap_or(0.0)) * radius_m;
        let between =
            self.metric.metres(to.at - from.at) + centre(to, last_m) - centre(from, first_m);
        let (squared, offset_m) = (between.norm_squared(), last_m - first_m);
        let is_one_circle = offset_m == 0.0 && squared < 1e-10;
        let straight_m = Some(squared - offset_m * offset_m)
            .filter(|&squared| squared > -1e-8)?
            .max(0.0)
            .sqrt();
        let heading = if is_one_circle {
            to.heading.unwrap_or(0.0)
        } else {
            between.y.atan2(between.x) - offset_m.atan2(straight_m)
        };
        let turn = |change: Option<f64>, side: f64| {
            side * change
                .map(|change| (side * change + NO_TURN).rem_euclid(TAU) - NO_TURN)
                .filter(|&turn| turn > NO_TURN)
                .unwrap_or(0.0)
        };
        let (first_turn, last_turn) = (
            turn(from.heading.map(|start| heading - start), sides[0]),
            turn(to.heading.map(|end| end - heading), sides[1]),
        );
        (is_one_circle && from.heading.is_some() || straight_m >= self.min_leg_m).then_some(Way {
            first_turn,
            straight_m,
            last_turn,
        })
    }

    /// The ways between two poses, the shortest first.
    pub(super) fn ways(&self, from: &Pose, to: &Pose) -> impl Iterator<Item = Way> + use<> {
        // With a least leg a turn may not change sides at a pose, as that would be two arcs with no straight between.
        let is_open = |pose: &Pose, side: f64| {
            pose.heading.map_or(side > 0.0, |_| {
                self.min_leg_m == 0.0 || pose.side * side >= 0.0
            })
        };
        let all = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        let mut ways = all.map(|sides| {
            (is_open(from, sides[0]) && is_open(to, sides[1]))
                .then(|| self.way(from, to, sides))
                .flatten()
        });
        ways.sort_by_key(|way| way.map_or(u64::MAX, |way| self.length_m(&way).to_bits()));
        ways.into_iter().flatten()
    }

    /// Where a turn from a place and a heading ends.
    pub(super) fn after_turn(&self, at: Point2<f64>, heading: f64, turn: f64) -> Point2<f64> {
        at + self
            .metric
            .cells((left_of(heading) - left_of(heading + turn)) * (self.radius_m * turn.signum()))
    }

    /// Adds the points of a way after its first. An arc's points lie outside its circle, where its tangents meet,
    /// so that the way leaves and arrives exactly on its headings.
    pub(super) fn trace(&self, from: &Pose, to: &Pose, way: &Way, places: &mut Vec<Point2<f64>>) {
        let mut arc = |at: Point2<f64>, heading: f64, turn: f64| {
            let count = (turn.abs() / ARC_STEP - 1e-9).ceil().max(0.0);
            let (step, mut at) = (turn / count, at);
            let side_m = self.radius_m * (step.abs() / 2.0).tan();
            for index in 0..count as u32 {
                at += self.metric.cells(
                    unit(heading + step * f64::from(index))
                        * side_m
                        * if index == 0 { 1.0 } else { 2.0 },
                );
                places.push(at);
            }
        };
        from.heading
            .filter(|_| self.radius_m > 0.0)
            .inspect(|&heading| arc(from.at, heading, way.first_turn));
        if let Some(heading) = to.heading.filter(|_| self.radius_m > 0.0) {
            let start = self.after_turn(to.at, heading + TAU / 2.0, -way.last_turn);
            arc(start, heading - way.last_turn, way.last_turn);
        }
        places.push(to.at);
    }
}
