//! The search whose states carry an interval of altitudes, or a heading, besides a place.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::band::{ANY_ALTITUDE, Interval, narrow};
use super::string::run_to_rise_m;
use super::{End, Lattice};
use crate::search::{Problem, Successors};
use crate::vehicle::{Corridor, Rules};

/// How a ground track may go on.
pub(crate) trait Steering {
    type Pose: Copy;
    type Key: Eq + Hash;

    fn place(pose: &Self::Pose) -> Point2<f64>;
    /// The index of the goal that the pose is at, if it ends the search.
    fn goal(pose: &Self::Pose) -> Option<usize>;
    fn key(&self, pose: &Self::Pose) -> Self::Key;
    fn goals(&self) -> &[End];
    /// About how far one move goes.
    fn step_m(&self, rules: &Rules) -> f64;
    /// Visits each pose that can follow, with a charge in metres that favours the simpler track.
    fn next(&self, from: &Self::Pose, visit: impl FnMut(Self::Pose, f64));
    /// Adds the places after `from`'s up to `to`'s.
    fn trace(&self, from: &Self::Pose, to: &Self::Pose, places: &mut Vec<Point2<f64>>);
    /// A better guess at the cost that is left than the straight line gives, if there is one.
    fn guess(&self, _pose: &Self::Pose) -> f64 {
        0.0
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Progress<Pose> {
    pub pose: Pose,
    /// The altitudes within reach.
    pub reach_m: Interval,
    /// An altitude that climbs and sinks only when it must, by which the cost is reckoned.
    pub altitude_m: f64,
    ground_m: f64,
}

pub(crate) struct Guided<S> {
    rules: Arc<Rules>,
    pub steering: S,
    /// Intervals that differ by less are the same.
    grain_m: f64,
    /// More height than this is of no use.
    useful_m: f64,
    scratch: RefCell<(Corridor, Vec<Point2<f64>>)>,
}

impl<S: Steering> Guided<S> {
    pub fn new(rules: Arc<Rules>, steering: S, start: &End) -> Self {
        let ends_m = steering
            .goals()
            .iter()
            .chain([start])
            .map(|end| end.altitudes_m[0])
            .fold(f64::MIN, f64::max);
        let mut useful_m = rules.ceiling_m;
        let mut room_m = rules.highest_m - rules.lowest_m;
        if rules.own_heights && room_m.is_infinite() {
            let (lowest_m, highest_m) = rules
                .terrain
                .statistics()
                .ok()
                .and_then(|all| all.range)
                .unwrap_or_default();
            let tops_m = rules
                .obstacles
                .zones
                .iter()
                .map(|zone| zone.top_m)
                .filter(|top_m| top_m.is_finite());
            useful_m = useful_m.min(
                tops_m.fold(ends_m.max(f64::from(highest_m) + rules.lowest_m), f64::max) + 1.0,
            );
            room_m = useful_m - f64::from(lowest_m);
        }
        // Going out and back must gain more than the grain, or circling would never be tried.
        let gentlest = [rules.climb_grade, rules.descent_grade]
            .into_iter()
            .filter(|&grade| grade > 0.0)
            .fold(f64::INFINITY, f64::min);
        let gained_m = 1.9 * steering.step_m(&rules) * gentlest;
        let grain_m = (room_m / 4.0).min(gained_m).max(room_m / 100.0);
        Self {
            rules,
            steering,
            grain_m,
            useful_m,
            scratch: RefCell::default(),
        }
    }

    pub fn start(&self, pose: S::Pose, reach_m: Interval) -> Progress<S::Pose> {
        Progress {
            pose,
            reach_m,
            altitude_m: reach_m[0],
            ground_m: self.rules.terrain.ground_m(S::place(&pose)),
        }
    }

    /// The places of a track through these states.
    pub fn places(&self, states: &[&Progress<S::Pose>]) -> Vec<Point2<f64>> {
        let mut places: Vec<_> = states
            .first()
            .map(|first| S::place(&first.pose))
            .into_iter()
            .collect();
        states
            .array_windows()
            .for_each(|[from, to]| self.steering.trace(&from.pose, &to.pose, &mut places));
        places
    }

    /// Moves `progress` along one leg, and gives the leg's cost.
    fn advance(
        &self,
        progress: &mut Progress<S::Pose>,
        leg: [Point2<f64>; 2],
        corridor: &mut Corridor,
    ) -> Option<f64> {
        let rules = &*self.rules;
        if !rules.own_heights {
            return crate::grid::track_cost(rules, leg[0], leg[1]);
        }
        rules.corridor(leg, corridor).then_some(())?;
        progress.reach_m = narrow(
            rules,
            corridor,
            [progress.reach_m, [ANY_ALTITUDE[0], self.useful_m]],
        )?[1];
        let wanted_m = progress
            .altitude_m
            .max(progress.reach_m[0])
            .min(progress.reach_m[1])
            - progress.altitude_m;
        let rise_m = wanted_m
            .min(rules.climb_grade * corridor.run_m)
            .max(-rules.descent_grade * corridor.run_m);
        progress.altitude_m += rise_m;
        Some(corridor.factor * rules.model.cost(corridor.run_m, rise_m * rules.sense()))
    }

    /// The state at `pose` if nothing lay between it and `from`, unless even that is out of reach.
    fn at_best(
        &self,
        from: &Progress<S::Pose>,
        pose: S::Pose,
        run_m: f64,
    ) -> Option<Progress<S::Pose>> {
        let rules = &*self.rules;
        let ground_m = rules.terrain.ground_m(S::place(&pose));
        let reach_m = [
            (ground_m + rules.lowest_m).max(from.reach_m[0] - rules.descent_grade * run_m),
            (ground_m + rules.highest_m)
                .min(from.reach_m[1] + rules.climb_grade * run_m)
                .min(self.useful_m),
        ];
        let is_open = !ground_m.is_nan() && (!rules.own_heights || reach_m[0] <= reach_m[1] + 1e-3);
        is_open.then_some(Progress {
            pose,
            reach_m,
            ground_m,
            ..*from
        })
    }
}

impl<S: Steering> Problem for Guided<S> {
    type State = Progress<S::Pose>;
    type Key = S::Key;

    fn key(&self, state: &Self::State) -> S::Key {
        self.steering.key(&state.pose)
    }

    fn covers(&self, state: &Self::State, other: &Self::State) -> bool {
        // In a band that follows the ground, poses that share a key are compared by their heights above it.
        let offset_m = if self.rules.highest_m.is_finite() {
            other.ground_m - state.ground_m
        } else {
            0.0
        };
        !self.rules.own_heights
            || state.reach_m[0] + offset_m <= other.reach_m[0] + self.grain_m
                && state.reach_m[1] + offset_m >= other.reach_m[1] - self.grain_m
    }

    fn estimate(&self, state: &Self::State) -> f64 {
        let (rules, at) = (&*self.rules, S::place(&state.pose));
        if self.is_goal(state) {
            return 0.0;
        }
        let costs = self.steering.goals().iter().map(|goal| {
            let ([low_m, high_m], altitude_m) = if rules.own_heights {
                (state.reach_m, state.altitude_m)
            } else {
                ([state.ground_m; 2], state.ground_m)
            };
            let run_m = (rules.terrain.frame().run_m(at, goal.at))
                .max(run_to_rise_m(
                    goal.altitudes_m[0] - high_m,
                    rules.climb_grade,
                ))
                .max(run_to_rise_m(
                    low_m - goal.altitudes_m[1],
                    rules.descent_grade,
                ));
            let rise_m = altitude_m.max(goal.altitudes_m[0]).min(goal.altitudes_m[1]) - altitude_m;
            if run_m.is_finite() {
                rules.least_factor * rules.model.least(run_m, rise_m * rules.sense())
            } else {
                f64::MAX
            }
        });
        costs
            .fold(f64::MAX, f64::min)
            .max(self.steering.guess(&state.pose))
    }

    fn is_goal(&self, state: &Self::State) -> bool {
        S::goal(&state.pose).is_some()
    }

    fn expand(&self, from: &Self::State, cost: f64, next: &mut Successors<Self>) {
        let (rules, (corridor, places)) = (&*self.rules, &mut *self.scratch.borrow_mut());
        let (frame, start) = (rules.terrain.frame(), S::place(&from.pose));
        let (metric, cost_per_m) = (
            frame.metric(start),
            rules.least_factor * rules.model.least(1.0, 0.0),
        );
        self.steering.next(&from.pose, |pose, charge_m| {
            if !frame.holds(S::place(&pose)) {
                return;
            }
            places.clear();
            places.push(start);
            self.steering.trace(&from.pose, &pose, places);
            let run_m: f64 = places
                .array_windows()
                .map(|[a, b]| metric.length_m(b - a))
                .sum();
            let cost = cost + charge_m * rules.obstacles.mean_factor * rules.model.cost(1.0, 0.0);
            let Some(best) = self.at_best(from, pose, run_m * 1.001) else {
                return;
            };
            // A vehicle that cannot climb, or cannot descend, may have put its goal out of reach for good.
            let is_hopeless = rules.climb_grade.min(rules.descent_grade) == 0.0
                && self.estimate(&best) >= f64::MAX;
            if is_hopeless || next.is_beaten(&best, cost + run_m * cost_per_m) {
                return;
            }
            let mut state = Progress {
                reach_m: from.reach_m,
                ..best
            };
            let costs = places
                .array_windows()
                .map(|&leg| self.advance(&mut state, leg, corridor));
            let Some(mut move_cost) = costs.sum::<Option<f64>>() else {
                return;
            };
            if let Some(goal) = S::goal(&pose).filter(|_| rules.own_heights) {
                let [low_m, high_m] = self.steering.goals()[goal].altitudes_m;
                if state.reach_m[0] > high_m + 1e-6 || state.reach_m[1] < low_m - 1e-6 {
                    return;
                }
                // What the reckoned altitude still has to gain or lose would have been spread over the way here.
                let rise_m =
                    (state.altitude_m.max(low_m).min(high_m) - state.altitude_m) * rules.sense();
                move_cost += rules.least_factor
                    * (rules.model.cost(5.0 * rise_m.abs(), rise_m)
                        - rules.model.cost(5.0 * rise_m.abs(), 0.0))
                    .max(0.0);
            }
            next.offer(state, cost + move_cost);
        });
    }
}

/// A node of a lattice, and the step that led to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Node {
    pub at: Point2<f64>,
    pub goal: Option<usize>,
    arriving: Vector2<f64>,
}

impl Node {
    pub fn start(at: Point2<f64>) -> Self {
        Self {
            at,
            goal: None,
            arriving: Vector2::zeros(),
        }
    }
}

/// A lattice on which turning is charged for, so that height is gained in long legs and not in a sawtooth.
pub(crate) struct Tacking {
    pub lattice: Lattice,
    pub about_face_m: f64,
}

impl Steering for Tacking {
    type Pose = Node;
    type Key = (u64, u64, Option<usize>);

    fn place(node: &Node) -> Point2<f64> {
        node.at
    }

    fn goal(node: &Node) -> Option<usize> {
        node.goal
    }

    fn key(&self, node: &Node) -> Self::Key {
        Lattice::key(node.at, node.goal)
    }

    fn goals(&self) -> &[End] {
        &self.lattice.goals
    }

    fn step_m(&self, rules: &Rules) -> f64 {
        self.lattice.stride * rules.terrain.frame().middle_metric().cell_m()
    }

    fn next(&self, from: &Node, mut visit: impl FnMut(Node, f64)) {
        self.lattice.next(from.at, |at, goal| {
            let arriving = (at - from.at).try_normalize(1e-9).unwrap_or(from.arriving);
            let turn = if from.arriving == Vector2::zeros() {
                0.0
            } else {
                (1.0 - arriving.dot(&from.arriving)) / 2.0
            };
            visit(Node { at, goal, arriving }, turn * self.about_face_m);
        });
    }

    fn trace(&self, from: &Node, to: &Node, places: &mut Vec<Point2<f64>>) {
        places.extend(Some(to.at).filter(|at| *at != from.at));
    }
}
