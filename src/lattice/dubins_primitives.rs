//! The motion primitives of a vehicle with a turn radius or a least leg, as in Hybrid A* (Dolgov, Thrun, Montemerlo and
//! Diebel, 2008).
//!
//! A primitive is an arc at the least radius and then a straight of at least the least leg, so both constraints hold by
//! construction. Poses are continuous, and two that fall in one bin are merged. Near its target a pose also tries
//! *shots*: Dubins paths straight to the target, which Hybrid A* calls analytic expansions.

use std::f64::consts::{PI, TAU};

use nalgebra::Point2;

use super::dubins::{ARC_STEP, DubinsPath, Plane, Pose};
use super::primitives::{Bin, Primitive, PrimitiveSet};
use super::targets::{Target, Targets};
use crate::legs::LegValidator;

/// The straight of a flight or a road, in turn radii.
const RAISED_STEP_RADII: f64 = 1.5;
/// A move on the ground, in cells: just enough to leave its patch in most directions.
const GROUND_STEP_CELLS: f64 = 1.3;
/// The side of a bin for long primitives, as a fraction of their step.
const LONG_MOVE_SQUARE_FRACTION: f64 = 1.0 / 3.0;
/// The side of a bin for short primitives, as a fraction of their step. It is small enough that a diagonal one leaves
/// its bin.
const SHORT_MOVE_SQUARE_FRACTION: f64 = 0.7;
/// A short move turns for at most this many steps' length. Longer turns are made of several.
const SHORT_MOVE_ARC_STEPS: f64 = 1.5;
/// Every move ends in at least this fraction of a step of straight, so that no two arcs share a circle.
const LEAST_STRAIGHT_FRACTION: f64 = 0.05;
/// A reversal in one long move is charged as at least this many radii, which keeps a flight straight.
const REVERSAL_RADII: f64 = 0.7;
/// Headings of a vehicle that pivots matter only for the price of a reversal.
const PIVOTING_SECTORS: f64 = 4.0;
/// Shots are taken from within this many steps and radii of the target.
const SHOT_REACH: f64 = 4.0;
/// The number of Dubins paths that are tried to a target, the shortest first.
const SHOTS: usize = 2;
/// Beyond this many radii the Dubins distance is as good as the straight one.
const DUBINS_REACH_RADII: f64 = 8.0;
/// A flight under open sky crosses a long trip in about this many moves.
const MOVES_A_TRIP: f64 = 60.0;
/// A primitive is lengthened only where every target is at least this many of the longer steps away.
const MOVES_FROM_A_TARGET: f64 = 6.0;

pub(crate) struct DubinsPrimitives {
    plane: Plane,
    /// The signed turns that a move may begin with: each side's in growing order.
    turns: Vec<f64>,
    /// The least angle between two moves.
    angle: f64,
    /// If true, a primitive is a whole turn followed by a whole step. If false, it is one step long including its arc.
    are_long: bool,
    step_m: f64,
    square_m: f64,
    sector: f64,
    reversal_m: f64,
    /// How many times the step may be doubled far from the `places` of the trip.
    most_doublings: u8,
    places: Vec<Point2<f64>>,
}

impl DubinsPrimitives {
    /// A greater `fineness`, from 1, makes moves shorter and bins smaller in proportion.
    pub fn new(legs: &LegValidator, plane: Plane, targets: &Targets, fineness: f64) -> Self {
        let cell_m = plane.metric.cell_m();
        // The ground's slope ahead changes from patch to patch, so a vehicle on it steers often.
        let (wanted_m, longest_m) = match legs.band() {
            Some(band) => {
                let trip_m = targets.run_m(legs.terrain.frame());
                let longest_m = band.depth_m().min(trip_m / MOVES_A_TRIP);
                ((RAISED_STEP_RADII * plane.radius_m).max(cell_m), longest_m)
            }
            None => {
                let turning_m =
                    (2.0 * plane.radius_m).clamp(cell_m / 2.0, GROUND_STEP_CELLS * cell_m);
                (turning_m.max(2.0 * ARC_STEP * plane.radius_m), 0.0)
            }
        };
        let step_m = (wanted_m / fineness).max(plane.min_leg_m);
        let are_long = legs.raised().is_some() || plane.min_leg_m > 0.0;
        let angle = ARC_STEP / fineness;
        let mut curves = Self {
            plane,
            turns: Vec::new(),
            angle,
            are_long,
            step_m,
            square_m: step_m * SHORT_MOVE_SQUARE_FRACTION,
            sector: angle,
            reversal_m: legs.reversal_price_m(),
            most_doublings: (longest_m / fineness / step_m).log2().max(0.0) as u8,
            places: targets.rows.iter().flatten().map(|end| end.at).collect(),
        };
        if are_long {
            curves.square_m = wanted_m.max(plane.min_leg_m) * LONG_MOVE_SQUARE_FRACTION / fineness;
            curves.sector = 2.0 * angle;
            curves.reversal_m = curves.reversal_m.max(REVERSAL_RADII * plane.radius_m);
        }
        if plane.radius_m == 0.0 {
            curves.sector = TAU / PIVOTING_SECTORS;
        }
        curves.turns = curves.turns();
        curves
    }

    fn turns(&self) -> Vec<f64> {
        let is_wanted = |count: u32, turn: f64| {
            let arc_m = turn * self.plane.radius_m;
            let fits_step = arc_m <= SHORT_MOVE_ARC_STEPS * self.step_m;
            // Small turns steer finely. Of the larger ones, every other will do.
            self.are_long || count <= 2 || count % 2 == 1 && fits_step
        };
        let counts = 1..=(PI / self.angle).round() as u32;
        let sizes = counts.map(|count| (count, self.angle * f64::from(count)));
        let sizes: Vec<f64> = sizes
            .filter_map(|(count, turn)| is_wanted(count, turn).then_some(turn))
            .collect();
        let other_side = sizes.iter().map(|turn| -turn);
        [0.0]
            .into_iter()
            .chain(sizes.clone())
            .chain(other_side)
            .collect()
    }

    /// How many times the step is doubled at a place.
    fn doublings(&self, at: Point2<f64>) -> u8 {
        if self.most_doublings == 0 {
            return 0;
        }
        let metric = &self.plane.metric;
        let distances_m = self.places.iter().map(|place| metric.length_m(place - at));
        let steps = distances_m.fold(f64::INFINITY, f64::min) / self.step_m;
        ((steps / MOVES_FROM_A_TARGET).log2().max(0.0) as u8).min(self.most_doublings)
    }

    /// The penalty for a turn. It grows with the square of the angle, so a reversal is expensive and a slight bend
    /// nearly free.
    fn penalty_m(&self, turn: f64) -> f64 {
        self.reversal_m * (turn / PI).powi(2)
    }

    fn add_shots(&self, from: &Pose, target: usize, to: Pose, primitives: &mut Vec<Primitive>) {
        for dubins in self.plane.dubins_paths(from, &to).take(SHOTS) {
            let straight_heading = match from.heading {
                Some(heading) => heading + dubins.first_turn,
                None => self.plane.heading(to.at - from.at),
            };
            primitives.push(Primitive {
                pose: Pose {
                    at: to.at,
                    heading: to.heading.or(Some(straight_heading)),
                },
                dubins,
                run_m: self.plane.length_m(&dubins),
                penalty_m: self.penalty_m(dubins.first_turn) + self.penalty_m(dubins.last_turn),
                target: Some(target),
            });
        }
    }

    fn add_turns(&self, from: &Pose, heading: f64, step_m: f64, primitives: &mut Vec<Primitive>) {
        let plane = &self.plane;
        let circles = [1.0, -1.0].map(|side| plane.circle(from, side));
        for &turn in &self.turns {
            let arc_m = plane.radius_m * turn.abs();
            let straight_m = if self.are_long {
                step_m
            } else {
                (step_m - arc_m).max(LEAST_STRAIGHT_FRACTION * step_m)
            };
            let exit = plane.place_on(&circles[usize::from(turn < 0.0)], heading + turn);
            primitives.push(Primitive {
                pose: Pose {
                    at: plane.ahead(exit, heading + turn, straight_m),
                    heading: Some(heading + turn),
                },
                dubins: DubinsPath {
                    first_turn: turn,
                    straight_m,
                    last_turn: 0.0,
                },
                run_m: arc_m + straight_m,
                penalty_m: self.penalty_m(turn),
                target: None,
            });
        }
    }

    /// Adds the primitives from a start that has no heading: a straight in every direction, beginning with the one
    /// towards the target.
    fn add_departures(&self, from: Point2<f64>, to: Point2<f64>, primitives: &mut Vec<Primitive>) {
        let direct = self.plane.heading(to - from);
        for count in 0..(TAU / self.angle).round() as u32 {
            let heading = direct + self.angle * f64::from(count);
            primitives.push(Primitive {
                pose: Pose {
                    at: self.plane.ahead(from, heading, self.step_m),
                    heading: Some(heading),
                },
                dubins: DubinsPath {
                    straight_m: self.step_m,
                    ..DubinsPath::default()
                },
                run_m: self.step_m,
                penalty_m: 0.0,
                target: None,
            });
        }
    }
}

impl PrimitiveSet for DubinsPrimitives {
    fn primitives(&self, from: &Pose, ends: &[Target], primitives: &mut Vec<Primitive>) {
        let step_m = self.step_m * f64::from(1_u32 << self.doublings(from.at));
        match from.heading {
            Some(heading) => self.add_turns(from, heading, step_m, primitives),
            None => self.add_departures(from.at, ends[0].at, primitives),
        }
        let reach_m = SHOT_REACH * (step_m + self.plane.radius_m);
        for (index, end) in ends.iter().enumerate() {
            if self.plane.metric.length_m(end.at - from.at) <= reach_m {
                self.add_shots(from, index, self.plane.pose(end), primitives);
            }
        }
    }

    fn trace(&self, from: &Pose, to: &Pose, dubins: &DubinsPath, places: &mut Vec<Point2<f64>>) {
        self.plane.trace(from, to, dubins, places);
    }

    fn move_count(&self) -> usize {
        self.turns.len()
    }

    fn bin(&self, pose: &Pose) -> Bin {
        let scale = self.doublings(pose.at);
        let square_m = self.square_m * f64::from(1_u32 << scale);
        let squares = self.plane.metric.metres(pose.at.coords) / square_m;
        // Half a move's angle keeps the headings that moves give off the borders of sectors.
        let sector =
            |heading: f64| ((heading + self.angle / 2.0).rem_euclid(TAU) / self.sector) as u16;
        Bin {
            square: squares.map(|square| square as i32).into(),
            sector: pose.heading.map_or(u16::MAX, sector),
            scale,
        }
    }

    fn step_m(&self) -> f64 {
        self.step_m
    }

    fn loop_m(&self) -> f64 {
        2.0 * self.step_m + TAU * self.plane.radius_m
    }

    fn least_run_m(&self, from: &Pose, to: &Target) -> f64 {
        let straight_m = self.plane.metric.length_m(to.at - from.at);
        if straight_m > DUBINS_REACH_RADII * self.plane.radius_m {
            return straight_m;
        }
        let shortest = self.plane.dubins_paths(from, &self.plane.pose(to)).next();
        shortest.map_or(straight_m, |dubins| self.plane.length_m(&dubins))
    }
}
