//! The search for a flight with nothing overhead but a ceiling.
//!
//! A state is a place and a stage, and its altitude follows from the taut string over the track
//! that led there. Where the ground rises faster than the aircraft, the run that it lacks is
//! charged, to be flown as a circuit at the start.
//!
//! The cost of a taut string is not a sum over its legs. So A* is given, as the cost so far, the optimistic cost of the
//! whole flight minus the heuristic.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use nalgebra::{Point2, Vector2};

use super::STAGE_DISTANCE_M;
use super::lattice_primitives::LatticePrimitives;
use super::targets::Targets;
use crate::legs::{RaisedValidator, Rate, VerticalCorridor, run_to_rise_m};
use crate::profile::{HullVertex, Skyline, passes_over};
use crate::search::{AStar, Located, Problem, Successors, Weight};
use crate::threads::lock;

/// While the climb is the binding constraint, all tracks have the same optimistic cost. Adding this fraction of the
/// cost so far lets the shorter track win the tie.
const TIE_BREAK_FRACTION: f64 = 1e-6;
/// The index of the contact at the start, where every string begins.
const FIRST_CONTACT: usize = 0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Flight {
    at: Point2<f64>,
    /// The number of stages that it has finished.
    stage: usize,
    /// The index of the last target that it passed, within that target's row.
    pub target: usize,
    /// The horizontal distance flown, including circuits.
    run_m: f64,
    /// The same through the air, times the cost factors.
    weighted_m: f64,
    /// The lowest that the aircraft can have come down to.
    lowest_m: f64,
    last_contact: usize,
}

/// A place where a string touches the floor. Strings that begin alike share their contacts.
#[derive(Clone, Copy)]
struct Contact {
    vertex: HullVertex,
    /// The cost of the string up to here.
    cost: f64,
    before: usize,
}

/// The straight way from a flight, through any via points, to a goal.
struct WayLeft {
    /// The goal's altitude.
    goal_m: f64,
    run_m: f64,
    air_run_m: f64,
}

pub(crate) struct OpenSky {
    legs: RaisedValidator,
    /// Only its start and its goals have altitudes.
    targets: Targets,
    primitives: LatticePrimitives,
    start_m: f64,
    /// For each stage, the least run from its end to the start of the last stage.
    between_m: Vec<f64>,
    /// The same through the air.
    air_between_m: Vec<f64>,
    contacts: Mutex<Vec<Contact>>,
    /// Working memory.
    scratch: Mutex<(VerticalCorridor, Skyline)>,
    /// Whether any move was closed, so that a coarse lattice may have missed a gap.
    met_obstacle: AtomicBool,
}

impl OpenSky {
    /// A search that leaves out all that would cost `cutoff` or more.
    pub fn start(
        legs: &RaisedValidator,
        targets: Targets,
        primitives: LatticePrimitives,
        weight: Weight,
        cutoff: f64,
    ) -> AStar<Self> {
        let start = targets.starts_of(0)[0];
        let start_m = start.altitudes.low_m;
        let before_last = targets.part(0..targets.stage_count() - 1);
        let problem = Self {
            legs: legs.clone(),
            between_m: before_last.later_sums(|stage| stage.run_m(legs.terrain.frame())),
            air_between_m: before_last.later_sums(|stage| {
                let [from, to] = stage.ends();
                stage.run_m(legs.terrain.frame()) * legs.slowness(to - from)
            }),
            targets,
            primitives,
            start_m,
            contacts: Mutex::new(vec![Contact {
                vertex: HullVertex::new(0.0, start_m),
                cost: 0.0,
                before: FIRST_CONTACT,
            }]),
            scratch: Mutex::default(),
            met_obstacle: AtomicBool::new(false),
        };
        let mut search = AStar::approximate(problem, weight);
        search.set_cutoff(cutoff);
        let first = Flight {
            at: start.at,
            stage: 0,
            target: 0,
            run_m: 0.0,
            weighted_m: 0.0,
            lowest_m: start_m,
            last_contact: FIRST_CONTACT,
        };
        search.add_start(first, 0.0);
        search
    }

    /// The ground track of each stage that these states, which begin at the start, have begun.
    pub fn tracks(flights: &[&Flight]) -> Vec<Vec<Point2<f64>>> {
        let mut tracks: Vec<Vec<Point2<f64>>> = Vec::new();
        for &[from, to] in flights.array_windows() {
            if from.stage == tracks.len() {
                tracks.push(vec![from.at]);
            }
            if to.at != from.at {
                tracks[from.stage].push(to.at);
            }
        }
        tracks
    }

    pub fn met_obstacle(&self) -> bool {
        self.met_obstacle.load(Ordering::Relaxed)
    }

    /// Orders states by how near they have come to the goal.
    pub fn distance_left_m(&self, flight: &Flight) -> f64 {
        let stages_left = self.targets.stage_count() - flight.stage;
        self.least_air_run_left_m(flight) + STAGE_DISTANCE_M * stages_left as f64
    }

    /// The least way to each goal that the flight may end at.
    fn ways_left(&self, flight: &Flight) -> impl Iterator<Item = WayLeft> {
        let legs = &self.legs;
        let runs_m = |from: Point2<f64>, to: Point2<f64>| {
            Vector2::new(1.0, legs.slowness(to - from)) * legs.terrain.frame().run_m(from, to)
        };
        let last_stage = self.targets.stage_count() - 1;
        let mut last_place = flight.at;
        let mut before_m = Vector2::zeros();
        if flight.stage < last_stage {
            let via = self.targets.ends_of(flight.stage)[0].at;
            let between_m = Vector2::new(
                self.between_m[flight.stage],
                self.air_between_m[flight.stage],
            );
            before_m = runs_m(flight.at, via) + between_m;
            last_place = self.targets.starts_of(last_stage)[0].at;
        }
        let mut goals = self.targets.ends_of(last_stage);
        if self.is_goal(flight) {
            goals = &goals[flight.target..=flight.target];
        }
        goals.iter().map(move |goal| {
            let [run_m, air_run_m] = (before_m + runs_m(last_place, goal.at)).into();
            WayLeft {
                goal_m: goal.altitudes.low_m,
                run_m,
                air_run_m,
            }
        })
    }

    fn least_air_run_left_m(&self, flight: &Flight) -> f64 {
        let runs_m = self.ways_left(flight).map(|way| way.air_run_m);
        runs_m.fold(f64::INFINITY, f64::min)
    }

    /// Extends the string that ends at contact `last` to `vertex`, and returns the new contact.
    fn extend_string(&self, contacts: &[Contact], mut last: usize, vertex: HullVertex) -> Contact {
        while last != FIRST_CONTACT
            && passes_over(
                contacts[contacts[last].before].vertex,
                contacts[last].vertex,
                vertex,
            )
        {
            last = contacts[last].before;
        }
        Contact {
            vertex,
            cost: contacts[last].cost + contacts[last].vertex.cost_to(&self.legs, vertex),
            before: last,
        }
    }

    /// Extends a flight by one leg. `next` is the state before the leg, with its position already moved to the leg's
    /// end.
    fn fly(&self, mut next: Flight, skyline: &Skyline) -> Flight {
        let legs = &self.legs;
        let contacts = &mut *lock(&self.contacts);
        let descended_m = |altitude_m: f64, run_m: f64| {
            // No run times no limit is NaN, which `max` passes over.
            altitude_m - (legs.descent_grade * run_m).max(0.0)
        };
        let flown_before_m = next.run_m;
        next.lowest_m = descended_m(next.lowest_m, skyline.run_m);
        for vertex in skyline
            .vertices
            .iter()
            .filter(|vertex| vertex.along_m > 0.0)
        {
            let climbing_m = run_to_rise_m(vertex.altitude_m - self.start_m, legs.climb_grade);
            next.run_m = next.run_m.max(climbing_m - vertex.along_m);
            let after_vertex_m = descended_m(vertex.altitude_m, skyline.run_m - vertex.along_m);
            next.lowest_m = next.lowest_m.max(after_vertex_m);
            let on_track = HullVertex::new(next.run_m + vertex.along_m, vertex.altitude_m);
            contacts.push(self.extend_string(contacts, next.last_contact, on_track));
            next.last_contact = contacts.len() - 1;
        }
        next.run_m += skyline.run_m;
        let circuits_m = next.run_m - flown_before_m - skyline.run_m;
        next.weighted_m +=
            (circuits_m + skyline.run_m * skyline.rate.slowness) * skyline.rate.factor;
        next
    }

    /// The cost of the whole flight, if from here it could go straight to a goal.
    fn optimistic_cost(&self, flight: &Flight) -> f64 {
        let legs = &self.legs;
        let contacts = lock(&self.contacts);
        let costs = self.ways_left(flight).map(|way| {
            let WayLeft {
                goal_m,
                run_m: left_m,
                ..
            } = way;
            let descending_m = run_to_rise_m(flight.lowest_m - goal_m, legs.descent_grade);
            let climbing_m = run_to_rise_m(goal_m - self.start_m, legs.climb_grade);
            let run_m = (flight.run_m + left_m.max(descending_m)).max(climbing_m);
            let air_left_m = run_m - flight.run_m + (way.air_run_m - left_m);
            let weighted_m = flight.weighted_m + air_left_m * legs.least_factor;
            let factor = if run_m > 0.0 { weighted_m / run_m } else { 1.0 };
            let end = self.extend_string(
                &contacts,
                flight.last_contact,
                HullVertex::new(run_m, goal_m),
            );
            end.cost * factor
        });
        costs.fold(f64::INFINITY, f64::min)
    }

    /// What A* takes as the cost so far.
    fn cost_so_far(&self, flight: &Flight) -> f64 {
        self.optimistic_cost(flight) - self.estimate(flight)
    }
}

impl Problem for OpenSky {
    type State = Flight;
    /// The bits of the place, and the stage.
    type Key = ([u64; 2], usize);

    fn key(&self, flight: &Flight) -> Self::Key {
        (flight.at.coords.map(f64::to_bits).into(), flight.stage)
    }

    fn estimate(&self, flight: &Flight) -> f64 {
        let legs = &self.legs;
        legs.least_factor * legs.model.cost(self.least_air_run_left_m(flight), 0.0)
    }

    fn is_goal(&self, flight: &Flight) -> bool {
        flight.stage == self.targets.stage_count()
    }

    fn expand(&self, from: &Flight, cost: f64, next: &mut Successors<Self>) {
        let (corridor, skyline) = &mut *lock(&self.scratch);
        let frame = self.legs.terrain.frame();
        let ends = self.targets.ends_of(from.stage);
        self.primitives.visit_next(from.at, ends, |at, target| {
            if !frame.holds(at) {
                return;
            }
            let moved = Flight {
                at,
                stage: from.stage + usize::from(target.is_some()),
                target: target.unwrap_or(from.target),
                ..*from
            };
            // Ground can only raise the hoped cost, so a move that fails without any is not walked.
            let no_ground = Skyline {
                vertices: Vec::new(),
                run_m: frame.run_m(from.at, at),
                rate: Rate {
                    factor: self.legs.least_factor,
                    slowness: self.legs.slowness(at - from.at),
                },
            };
            let at_best = self.fly(moved, &no_ground);
            if next.is_beaten(&at_best, self.cost_so_far(&at_best)) {
                return;
            }
            if !skyline.survey_roughly(&self.legs, [from.at, at], corridor) {
                self.met_obstacle.store(true, Ordering::Relaxed);
                return;
            }
            let flight = self.fly(moved, skyline);
            if flight.run_m.is_finite() {
                let tie_break = TIE_BREAK_FRACTION * (cost + skyline.run_m);
                next.offer(flight, self.cost_so_far(&flight) + tie_break);
            }
        });
    }
}

impl Located for OpenSky {
    fn place(flight: &Flight) -> Point2<f64> {
        flight.at
    }
}
