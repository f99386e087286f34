//! [`Trajectory`]: where a vehicle is on its route, and how it moves there, by time or by distance.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Point3, Vector3};

use super::survey::FORGIVEN_CELLS;
use super::timing::{Phase, Stretch, Timing};
use super::{Route, Sample};
use crate::mission::Airframe;
use crate::terrain::{GridPoint, Terrain};
use crate::vehicle::Spec;

/// A corner is taken at the speed of an arc that would pass this near to it in the air...
const CORNER_CUT_IN_AIR_M: f64 = 2.0;
/// ...or this near on land.
const CORNER_CUT_ON_LAND_M: f64 = 0.5;
/// A leg or a run that is shorter has no direction.
const SHORTEST_M: f64 = 1e-3;
/// A leg that cannot be travelled, as into a gale, still takes a finite time.
const SLOWEST_M_S: f64 = 1e-3;

/// A vehicle at one moment of a [`Trajectory`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// The seconds since the start.
    pub time_s: f64,
    /// The distance from the start, in three dimensions.
    pub distance_m: f64,
    /// The place, which is on the route.
    pub at: GridPoint,
    /// The same in the DEM's coordinates, with its altitude in metres.
    pub point: Point3<f64>,
    /// The speed over the ground.
    pub speed_m_s: f64,
    /// That speed's parts to the east, to the north and upwards.
    pub velocity_m_s: Vector3<f64>,
    /// The direction of travel, clockwise from north.
    pub heading_deg: f64,
    /// The slope of the ground ahead, or of a flight's path. It is positive upwards.
    pub pitch_deg: f64,
    /// The tilt of the ground, or an aircraft's bank in a balanced turn. It is positive with the right side down.
    pub roll_deg: f64,
    /// The radians that the heading turns in a metre, positive to the right.
    pub curvature_per_m: f64,
}

/// A route with its times, from [`Route::trajectory`].
///
/// The vehicle keeps to the speeds of its model of time, and to its [`Spec::Acceleration`], [`Spec::LateralAcceleration`]
/// and [`Spec::TurnRate`]. It starts and ends at rest. An aeroplane does not, and does not slow down to turn.
///
/// Its place never leaves the route, since only that was checked. At a corner its heading and its velocity swing round
/// evenly, as on an arc that passes within 2 m of the corner in the air and 0.5 m on land.
#[derive(Debug, Clone)]
pub struct Trajectory {
    terrain: Terrain,
    flies: bool,
    has_own_heights: bool,
    samples: Vec<Sample>,
    /// How far along each sample is, in three dimensions.
    distances_m: Vec<f64>,
    legs: Vec<Leg>,
    timing: Timing,
}

/// Angles are radians.
#[derive(Debug, Clone, Copy, Default)]
struct Leg {
    start_m: f64,
    length_m: f64,
    heading: f64,
    /// It is 0 on land, where the ground gives the pitch.
    climb: f64,
    /// The turn onto it, to the right.
    turn: f64,
    /// That turn is spread over this distance before its start, and as much after.
    half_turn_m: f64,
    /// The most speed in that turn.
    turn_m_s: f64,
}

fn direction(heading: f64, climb: f64) -> Vector3<f64> {
    Vector3::new(
        heading.sin() * climb.cos(),
        heading.cos() * climb.cos(),
        climb.sin(),
    )
}

impl Route {
    /// Its places, speeds and attitudes by time or by distance.
    ///
    /// ```
    /// use switchback::{Frame, GridPoint, Planner, Spec, Terrain, Vehicle};
    ///
    /// let flat = Terrain::from_fn(Frame::local(60, 60, 10.0)?, |_, _| 0.0);
    /// let rover = Vehicle::land().with_spec(Spec::Speed, 10.0).with_spec(Spec::Acceleration, 1.0);
    /// let plan = Planner::new(&flat, rover).plan(GridPoint::new(5.0, 30.0), GridPoint::new(55.0, 30.0))?;
    /// let trajectory = plan.route().trajectory();
    /// assert_eq!(trajectory.duration_s().round(), 60.0);
    /// assert_eq!(trajectory.at_time(4.0).distance_m.round(), 8.0);
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn trajectory(&self) -> Trajectory {
        let samples = self.profile();
        let (mut distances_m, mut tops_m_s) = (vec![0.0], Vec::new());
        for [length_m, time_s] in self.lengths_and_times(&samples) {
            distances_m.push(distances_m[tops_m_s.len()] + length_m.max(0.0));
            tops_m_s.push(
                (length_m / time_s)
                    .clamp(SLOWEST_M_S, f64::MAX)
                    .max(SLOWEST_M_S),
            );
        }
        let legs = self.legs_with_turns(&samples, &distances_m);
        let turn_ends_m = legs
            .iter()
            .flat_map(|leg| [-1.0, 1.0].map(|side| leg.start_m + side * leg.half_turn_m));
        let mut ends_m = Vec::from_iter(distances_m.iter().copied().chain(turn_ends_m));
        ends_m.sort_by(f64::total_cmp);
        ends_m.dedup();
        let stretch = |&[from_m, to_m]: &[f64; 2]| {
            let middle_m = from_m.midpoint(to_m);
            let top_m_s = tops_m_s[step_at(&distances_m, middle_m)];
            Stretch {
                length_m: to_m - from_m,
                top_m_s: turn_at(&legs, middle_m)
                    .map_or(top_m_s, |[_, onto]| onto.turn_m_s.min(top_m_s)),
            }
        };
        let stretches = Vec::from_iter(ends_m.array_windows().map(stretch));
        let can_stop = Airframe::of(&self.vehicle) != Airframe::Aeroplane;
        Trajectory {
            terrain: self.terrain.clone(),
            flies: self.vehicle.flies(),
            has_own_heights: self.vehicle.has_own_heights(),
            timing: Timing::new(&stretches, self.vehicle.spec(Spec::Acceleration), can_stop),
            samples,
            distances_m,
            legs,
        }
    }

    fn legs_with_turns(&self, samples: &[Sample], distances_m: &[f64]) -> Vec<Leg> {
        let vehicle = &self.vehicle;
        let waypoints = Vec::from_iter(
            samples
                .iter()
                .zip(distances_m)
                .filter(|(it, _)| it.waypoint.is_some()),
        );
        let (mut legs, mut headings) = (Vec::new(), Vec::new());
        for &[(from, &start_m), (to, &end_m)] in waypoints.array_windows() {
            let run = self.terrain.frame().offset_m(from.at, to.at);
            let rise_m = if vehicle.flies() {
                to.altitude_m - from.altitude_m
            } else {
                0.0
            };
            if end_m - start_m >= SHORTEST_M {
                headings.push((run.norm() >= SHORTEST_M).then(|| run.x.atan2(run.y)));
                legs.push(Leg {
                    start_m,
                    length_m: end_m - start_m,
                    climb: rise_m.atan2(run.norm()),
                    ..Leg::default()
                });
            }
        }
        // A vertical leg keeps the heading before it, or has the first that there is.
        let mut heading = headings.iter().flatten().next().copied().unwrap_or(0.0);
        for (leg, own) in legs.iter_mut().zip(headings) {
            heading = own.unwrap_or(heading);
            leg.heading = heading;
        }
        let cut_m = if vehicle.has_turn_radius() {
            f64::INFINITY
        } else if vehicle.flies() {
            CORNER_CUT_IN_AIR_M
        } else {
            CORNER_CUT_ON_LAND_M
        };
        for index in 1..legs.len() {
            let (before, leg) = (legs[index - 1], &mut legs[index]);
            leg.turn = (leg.heading - before.heading + PI).rem_euclid(TAU) - PI;
            let bend = leg.turn.hypot(leg.climb - before.climb).min(PI);
            // An arc that turns by `bend` and passes this near its corner leaves the legs so far from it.
            leg.half_turn_m =
                (cut_m / (bend / 4.0).tan()).min(before.length_m.min(leg.length_m) / 2.0);
            let by_grip_m_s =
                (vehicle.spec(Spec::LateralAcceleration) * 2.0 * leg.half_turn_m / bend).sqrt();
            let by_rate_m_s =
                vehicle.spec(Spec::TurnRate).to_radians() * 2.0 * leg.half_turn_m / leg.turn.abs();
            leg.turn_m_s = match Airframe::of(vehicle) {
                Airframe::Aeroplane => f64::INFINITY,
                _ => by_grip_m_s.min(by_rate_m_s),
            };
        }
        legs
    }
}

/// The index of the sample from which the step that holds a distance leads. There are two samples or more.
fn step_at(distances_m: &[f64], distance_m: f64) -> usize {
    let inner = &distances_m[1..distances_m.len() - 1];
    inner.partition_point(|&it| it <= distance_m)
}

fn leg_at(legs: &[Leg], distance_m: f64) -> usize {
    legs.partition_point(|leg| leg.start_m <= distance_m)
        .saturating_sub(1)
}

/// The legs before and after the turn that holds a distance, if one does.
fn turn_at(legs: &[Leg], distance_m: f64) -> Option<[Leg; 2]> {
    let near = legs
        .array_windows()
        .skip(leg_at(legs, distance_m).saturating_sub(1))
        .take(2);
    near.copied()
        .find(|[_, onto]| (distance_m - onto.start_m).abs() <= onto.half_turn_m)
}

impl Trajectory {
    /// The seconds from start to end. With acceleration and turns, that is more than the route's `time_s`.
    pub fn duration_s(&self) -> f64 {
        self.timing.end.time_s
    }

    /// Its length in three dimensions.
    pub fn length_m(&self) -> f64 {
        self.timing.end.distance_m
    }

    /// The motion so many seconds after the start. A time outside the trajectory gives its nearer end.
    pub fn at_time(&self, time_s: f64) -> Motion {
        self.motion(self.timing.at_time(time_s))
    }

    /// The same so many metres from the start, in three dimensions.
    pub fn at_distance(&self, distance_m: f64) -> Motion {
        self.motion(self.timing.at_distance(distance_m))
    }

    /// The same at a sample of the route's profile.
    pub(crate) fn at_sample(&self, index: usize) -> Motion {
        self.at_distance(self.distances_m[index])
    }

    fn motion(
        &self,
        Phase {
            time_s,
            distance_m,
            speed_m_s,
            ..
        }: Phase,
    ) -> Motion {
        let index = step_at(&self.distances_m, distance_m);
        let [first_m, last_m] = [index, index + 1].map(|it| self.distances_m[it]);
        let share =
            ((distance_m - first_m) / (last_m - first_m).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let step = [index, index + 1].map(|it| self.samples[it]);
        let [from, to] = step.map(|it| Point3::new(it.at.column, it.at.row, it.altitude_m));
        let mut at = from.lerp(&to, share);

        let leg = self
            .legs
            .get(leg_at(&self.legs, distance_m))
            .copied()
            .unwrap_or_default();
        let (mut heading, mut pitch, mut curvature_per_m) = (leg.heading, leg.climb, 0.0);
        if let Some([before, onto]) = turn_at(&self.legs, distance_m) {
            let done = 0.5 + (distance_m - onto.start_m) / (2.0 * onto.half_turn_m);
            heading = before.heading + done * onto.turn;
            pitch = before.climb + done * (onto.climb - before.climb);
            curvature_per_m = onto.turn / (2.0 * onto.half_turn_m);
        }
        let frame = self.terrain.frame();
        let mut roll = 0.0;
        if self.flies {
            roll =
                (speed_m_s.powi(2) * pitch.cos() * curvature_per_m / frame.gravity_m_s2()).atan();
        } else if self.has_own_heights || step.iter().any(|it| it.altitude_m != it.ground_m) {
            // It is on a road to be built, on a bridge or in a tunnel.
            pitch = step[0].grade.atan();
        } else {
            at.z = self.terrain.ground_m(at.xy());
            [pitch, roll] = self
                .grades([from.xy(), to.xy()], share)
                .unwrap_or([step[0].grade, 0.0])
                .map(f64::atan);
        }
        Motion {
            time_s,
            distance_m,
            at: at.xy().into(),
            point: frame.point_to_map(at),
            speed_m_s,
            velocity_m_s: direction(heading, pitch) * speed_m_s,
            heading_deg: heading.to_degrees().rem_euclid(360.0),
            pitch_deg: pitch.to_degrees(),
            roll_deg: roll.to_degrees(),
            curvature_per_m,
        }
    }

    /// The grade of the ground ahead and to the left, part of the way along a step within one patch.
    fn grades(&self, step: [Point2<f64>; 2], share: f64) -> Option<[f64; 2]> {
        let (frame, mut grades) = (self.terrain.frame(), None);
        self.terrain.walk(step, FORGIVEN_CELLS, |piece| {
            let (along, across) = piece.grades();
            // Which side is across depends on which way the rows run.
            let [ahead, aside] = [piece.heading.along, piece.heading.across]
                .map(|it| frame.offset_m(step[0].into(), (step[0] + it).into()));
            let leftward = across.map(|grade| grade * ahead.perp(&aside).signum());
            grades = Some([along, leftward].map(|[first, last]| first + (last - first) * share));
            false
        });
        grades.filter(|grades| grades.iter().all(|it| it.is_finite()))
    }
}
