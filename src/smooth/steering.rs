//! The moves of a search with headings: a turn at the least radius, then a straight of at least the least leg.

use std::f64::consts::{PI, TAU};

use nalgebra::Point2;

use super::arcs::{ARC_STEP, Plane, Pose, Way, unit};
use crate::flight::{End, Steering};
use crate::vehicle::Rules;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Move {
    pub pose: Pose,
    way: Way,
    is_goal: bool,
}

impl Move {
    pub fn start(pose: Pose) -> Self {
        Self {
            pose,
            way: Way::default(),
            is_goal: false,
        }
    }

    /// The sign of the turn with which it began.
    pub fn first_side(&self) -> f64 {
        if self.way.first_turn < 0.0 { -1.0 } else { 1.0 }
    }
}

pub(crate) struct Curves<Guide> {
    plane: Plane,
    goal: Pose,
    end: [End; 1],
    guide: Guide,
    /// The least that a move travels.
    step_m: f64,
    /// Poses are told apart by squares of this side, and by headings this far apart.
    square_m: f64,
    angle: f64,
    turns: Vec<f64>,
}

impl<Guide: Fn(Point2<f64>) -> f64> Curves<Guide> {
    /// `guide` guesses the cost that is left from a place. A greater `fineness`, from 1, tries more poses.
    pub fn new(
        plane: Plane,
        goal: Pose,
        end: End,
        guide: Guide,
        shortest_step_m: f64,
        fineness: f64,
    ) -> Self {
        let Plane {
            radius_m,
            min_leg_m,
            ..
        } = plane;
        let step_m = (shortest_step_m.max(2.0 * ARC_STEP * radius_m) / fineness).max(min_leg_m);
        let angle = if radius_m > 0.0 { ARC_STEP } else { TAU / 72.0 } / fineness;
        let all = (0..=(PI / angle).round() as u32).map(|count| (count, angle * f64::from(count)));
        // With no straight between them, short turns add up to any longer one.
        let wanted = all.filter(|&(count, turn)| {
            min_leg_m > 0.0 || count < 3 || count % 2 == 1 && turn * radius_m <= 1.5 * step_m
        });
        let turns = wanted
            .flat_map(|(count, turn)| {
                [turn, -turn]
                    .into_iter()
                    .take(if count == 0 { 1 } else { 2 })
            })
            .collect();
        let square_m = if min_leg_m > 0.0 {
            (min_leg_m / 3.0).max(shortest_step_m / 2.0) / fineness
        } else {
            0.7 * step_m
        };
        Self {
            plane,
            goal,
            end: [end],
            guide,
            step_m,
            square_m: square_m.min(0.7 * step_m),
            angle,
            turns,
        }
    }
}

impl<Guide: Fn(Point2<f64>) -> f64> Steering for Curves<Guide> {
    type Pose = Move;
    type Key = (i32, i32, i16);

    fn place(state: &Move) -> Point2<f64> {
        state.pose.at
    }

    fn goal(state: &Move) -> Option<usize> {
        state.is_goal.then_some(0)
    }

    fn key(&self, state: &Move) -> Self::Key {
        let square = self.plane.metric.metres(state.pose.at.coords) / self.square_m;
        let heading = state.pose.heading.map_or(-1, |heading| {
            ((heading + self.angle / 2.0).rem_euclid(TAU) / self.angle) as i16
        });
        (
            square.x as i32,
            square.y as i32,
            if state.is_goal { -2 } else { heading },
        )
    }

    fn goals(&self) -> &[End] {
        &self.end
    }

    fn step_m(&self, _: &Rules) -> f64 {
        self.step_m.max(PI * self.plane.radius_m)
    }

    fn next(&self, from: &Move, mut visit: impl FnMut(Move, f64)) {
        let (plane, pose) = (&self.plane, from.pose);
        if plane.metric.length_m(self.goal.at - pose.at) <= 4.0 * (self.step_m + plane.radius_m) {
            for way in plane.ways(&pose, &self.goal).take(2) {
                let arriving = pose.heading.map_or_else(
                    || plane.heading(self.goal.at - pose.at),
                    |heading| heading + way.first_turn,
                );
                let heading = self
                    .goal
                    .heading
                    .or((plane.radius_m > 0.0).then_some(arriving));
                visit(
                    Move {
                        pose: Pose {
                            heading,
                            ..self.goal
                        },
                        way,
                        is_goal: true,
                    },
                    0.0,
                );
            }
        }
        // With no heading yet, or no radius, a turn is on the spot and is counted from the way to the goal.
        let radius_m = pose.heading.map_or(0.0, |_| plane.radius_m);
        let every_way = (0..(TAU / self.angle).round() as u32)
            .map(|count| self.angle * f64::from(count))
            .filter(|_| radius_m == 0.0);
        let is_allowed =
            |turn: &f64| radius_m > 0.0 && (plane.min_leg_m == 0.0 || turn * pose.side >= 0.0);
        let facing = pose
            .heading
            .unwrap_or_else(|| plane.heading(self.goal.at - pose.at));
        for turn in every_way.chain(self.turns.iter().copied().filter(is_allowed)) {
            let first_turn = if radius_m > 0.0 { turn } else { 0.0 };
            let (turned, direction) = (
                plane.after_turn(pose.at, facing, first_turn),
                plane.metric.cells(unit(facing + turn)),
            );
            let shortest_m = (self.step_m - radius_m * turn.abs()).max(plane.min_leg_m);
            for straight_m in [shortest_m, 1.45 * shortest_m]
                .into_iter()
                .take(if plane.min_leg_m > 0.0 { 2 } else { 1 })
            {
                let pose = Pose {
                    at: turned + direction * straight_m,
                    heading: (plane.radius_m > 0.0).then_some(facing + turn),
                    side: 0.0,
                };
                let charge_m = 0.05 * first_turn.abs() * self.step_m;
                visit(
                    Move {
                        pose,
                        way: Way {
                            first_turn,
                            straight_m,
                            last_turn: 0.0,
                        },
                        is_goal: false,
                    },
                    charge_m,
                );
            }
        }
    }

    fn trace(&self, from: &Move, to: &Move, places: &mut Vec<Point2<f64>>) {
        self.plane.trace(&from.pose, &to.pose, &to.way, places);
    }

    fn guess(&self, state: &Move) -> f64 {
        (self.guide)(state.pose.at)
    }
}
