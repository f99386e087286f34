//! Refines a path whose turns are arcs, by moving the poses that it passes through.

use std::cell::RefCell;
use std::f64::consts::TAU;
use std::sync::atomic::Ordering;

use nalgebra::{Point2, Point3};

use super::arcs::{Plane, Pose, Way, unit};
use super::chain::{Chain, Joiner, Scatter};
use super::refine::SPENT_ON_WAYPOINTS;
use super::{Smoother, Smoothing};
use crate::vehicle::Rules;

/// A ground track, and the poses on it by their indices.
pub(crate) type Posed = (Vec<Point2<f64>>, Vec<(usize, Pose)>);

/// A path with arcs, and the poses on it, each with the index of its point.
pub(crate) struct Curved {
    pub path: Vec<Point3<f64>>,
    pub poses: Vec<(usize, Pose)>,
}

#[derive(Clone, Copy)]
struct Knot {
    pose: Pose,
    altitude_m: f64,
    /// Its index among the poses first given, unless it has been moved.
    given: Option<usize>,
}

struct Turning<'a> {
    rules: &'a Rules,
    plane: Plane,
    places: RefCell<Vec<Point2<f64>>>,
    /// Those of the way last joined.
    points: RefCell<Vec<Point3<f64>>>,
}

impl Joiner for Turning<'_> {
    type Knot = Knot;

    fn join(&self, from: &Knot, to: &Knot, budget: f64) -> Option<f64> {
        let (places, points) = (
            &mut *self.places.borrow_mut(),
            &mut *self.points.borrow_mut(),
        );
        let way = self.plane.ways(&from.pose, &to.pose).next()?;
        places.clear();
        places.push(from.pose.at);
        self.plane.trace(&from.pose, &to.pose, &way, places);
        let runs_m = || {
            places
                .array_windows()
                .map(|&[a, b]| self.plane.metric.length_m(b - a))
        };
        let (grade, mut altitude_m) = (
            (to.altitude_m - from.altitude_m) / runs_m().sum::<f64>().max(1e-9),
            from.altitude_m,
        );
        points.clear();
        points.extend(
            places
                .iter()
                .zip([0.0].into_iter().chain(runs_m()))
                .map(|(at, run_m)| {
                    altitude_m += grade * run_m;
                    Point3::new(at.x, at.y, altitude_m)
                }),
        );
        // Set outright, or a way with no run would skip its climb.
        points.last_mut()?.z = to.altitude_m;
        points.array_windows().try_fold(0.0, |cost, &[a, b]| {
            Some(cost + self.rules.leg_within(a, b, budget - cost)?)
        })
    }

    fn guess(&self, from: &Knot, to: &Knot) -> f64 {
        let run_m = self
            .plane
            .ways(&from.pose, &to.pose)
            .next()
            .map_or(1e12, |way| self.plane.length_m(&way));
        self.rules
            .model
            .cost(run_m, to.altitude_m - from.altitude_m)
    }

    fn doubt(&self) -> f64 {
        if self.rules.cost_varies() { 0.1 } else { 0.002 }
    }
}

impl Turning<'_> {
    fn shake(
        &self,
        chain: &Chain<Knot>,
        share: f64,
        price: f64,
        scatter: &mut Scatter,
    ) -> Chain<Knot> {
        let (rules, plane) = (self.rules, &self.plane);
        chain.improved(self, 2, price, |index, knots| {
            let [before, knot, after] =
                [index - 1, index, index + 1].map(|index| chain.knots[index]);
            let (Pose { at, side, .. }, heading) = (knot.pose, knot.pose.heading.unwrap_or(0.0));
            let [back_m, on_m] =
                [before, after].map(|other| plane.metric.length_m(other.pose.at - at).max(1e-6));
            let mut add = |at: Point2<f64>, heading: f64, side: f64, lift_m: f64| {
                let altitude_m = if rules.own_heights {
                    knot.altitude_m + lift_m
                } else {
                    rules.terrain.ground_m(at)
                };
                knots.push(Knot {
                    pose: Pose {
                        at,
                        heading: Some(heading),
                        side,
                    },
                    altitude_m,
                    given: None,
                });
            };
            // The middle of the turn that it is in, or would be in if it were a corner.
            let turns = |from: &Knot, to: &Knot| {
                plane
                    .ways(&from.pose, &to.pose)
                    .next()
                    .unwrap_or(Way::default())
            };
            let (entering, leaving) = (
                turns(&before, &knot).last_turn,
                turns(&knot, &after).first_turn,
            );
            let slide = (leaving - entering) / 2.0;
            add(
                if entering * leaving < 0.0 {
                    at
                } else {
                    plane.after_turn(
                        at,
                        heading
                            + if slide * (entering + leaving) < 0.0 {
                                TAU / 2.0
                            } else {
                                0.0
                            },
                        slide,
                    )
                },
                heading + slide,
                side,
                0.0,
            );
            let corner = plane.pose_at_corner([before.pose.at, at, after.pose.at]).0;
            add(at, corner.heading.unwrap_or(heading), corner.side, 0.0);
            let size_m = share * (back_m * on_m).sqrt() * (0.4 + 1.2 * scatter.next());
            for direction in [heading - entering, heading + leaving, TAU * scatter.next()] {
                let step = plane.metric.cells(unit(direction) * size_m);
                let swing = share * (2.0 * scatter.next() - 1.0) * scatter.next();
                let grade = if scatter.next() < 0.5 {
                    (knot.altitude_m - before.altitude_m) / back_m
                } else {
                    (after.altitude_m - knot.altitude_m) / on_m
                };
                let lift_m = grade * size_m * (direction - heading).cos();
                add(at + step, heading + swing, side, lift_m);
                add(at - step, heading - swing, side, -lift_m);
            }
            if rules.own_heights {
                let lift_m = (size_m * 0.2).min((rules.highest_m - rules.lowest_m) * share * 2.0)
                    * (0.2 + scatter.next());
                [lift_m, -lift_m]
                    .into_iter()
                    .for_each(|lift_m| add(at, heading, side, lift_m));
            }
        })
    }
}

impl Smoother<'_> {
    /// The points of a path with arcs, after its poses have been moved to where they cost least.
    pub fn smooth_curved(&self, plane: Plane, curved: &Curved) -> Vec<Point3<f64>> {
        let (rules, Curved { path, poses }) = (self.rules, curved);
        let turning = Turning {
            rules,
            plane,
            places: RefCell::default(),
            points: RefCell::default(),
        };
        let given = |index: usize| &path[poses[index].0..=poses[index + 1].0];
        let knots = poses
            .iter()
            .enumerate()
            .map(|(index, &(point, pose))| Knot {
                pose,
                altitude_m: path[point].z,
                given: Some(index),
            });
        let costs = (0..poses.len() - 1).map(|index| rules.path_price(given(index)));
        let (mut chain, mut scatter) = (
            Chain {
                knots: knots.collect(),
                costs: costs.collect(),
            },
            Scatter::default(),
        );
        let token_price =
            |chain: &Chain<Knot>| 5e-4 * chain.cost() / chain.knots.len().max(4) as f64;
        for _ in 0..6 {
            let before = chain.cost();
            for _ in 0..2 {
                chain = chain.improved(&turning, 10, token_price(&chain), |_, _| {});
            }
            for share in [0.3, 0.15, 0.15, 0.07, 0.03, 0.01]
                .into_iter()
                .filter(|_| self.smoothing == Smoothing::Full)
            {
                if !self.is_stopped.load(Ordering::Relaxed) {
                    chain = turning.shake(&chain, share, token_price(&chain), &mut scatter);
                }
            }
            if chain.cost() > before * 0.999 {
                break;
            }
        }
        let allowed = chain.cost() * (1.0 + SPENT_ON_WAYPOINTS);
        for dearer in [3.0, 6.0, 12.0] {
            let thinner = turning.shake(&chain, 0.05, dearer * token_price(&chain), &mut scatter);
            chain = if thinner.cost() <= allowed {
                thinner
            } else {
                chain
            };
        }
        let mut points = vec![path[0]];
        for [from, to] in chain.knots.array_windows() {
            match from.given.filter(|&index| to.given == Some(index + 1)) {
                Some(index) => points.extend(&given(index)[1..]),
                None => points.extend(
                    turning
                        .join(from, to, f64::INFINITY)
                        .iter()
                        .flat_map(|_| turning.points.borrow()[1..].to_vec()),
                ),
            }
        }
        points.splice(points.len() - 1.., path.last().copied());
        without_idle_points(rules, &plane, &points)
    }
}

/// Drops each point that lies on the line between its neighbours.
fn without_idle_points(rules: &Rules, plane: &Plane, points: &[Point3<f64>]) -> Vec<Point3<f64>> {
    let mut kept = vec![points[0]];
    for &[at, after] in points[1..].array_windows() {
        let before = kept[kept.len() - 1];
        let [part, whole] = [at, after].map(|point| plane.metric.metres(point.xy() - before.xy()));
        let share = part.dot(&whole) / whole.norm_squared();
        let is_in_line = (0.0..=1.0).contains(&share)
            && (part - whole * share).norm() < 1e-7 * (1.0 + whole.norm() / 100.0);
        // One that only bends the profile can go too, if the leg past it keeps the limits.
        if !(is_in_line
            && (!rules.own_heights
                || rules
                    .leg_within(
                        before,
                        after,
                        rules.path_price(&[before, at, after]) * (1.0 + 1e-9),
                    )
                    .is_some()))
        {
            kept.push(at);
        }
    }
    kept.push(points[points.len() - 1]);
    kept
}

impl Plane {
    /// The track through poses by the shortest ways, and each pose's index in it.
    pub(crate) fn through(&self, poses: &[Pose]) -> Option<Posed> {
        let (mut places, mut indexed) = (vec![poses[0].at], vec![(0, poses[0])]);
        for [from, to] in poses.array_windows() {
            self.trace(from, to, &self.ways(from, to).next()?, &mut places);
            indexed.push((places.len() - 1, *to));
        }
        Some((places, indexed))
    }
}
