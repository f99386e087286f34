//! The search for a flight with nothing overhead but a ceiling.
//!
//! A node is a place, and its altitude follows from the taut string over the track that led there. Where the
//! ground rises faster than the aircraft, the run that it lacks is charged, to be flown as a circuit at the start.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use nalgebra::Point2;

use super::Lattice;
use super::string::{Peg, Skyline, passes_over, run_to_rise_m};
use crate::search::{Problem, Successors};
use crate::vehicle::{Corridor, Rules};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Flight {
    pub at: Point2<f64>,
    pub goal: Option<usize>,
    /// The floor here.
    pub altitude_m: f64,
    /// Circuits included.
    run_m: f64,
    /// The same, times the cost factors.
    weighted_m: f64,
    /// The lowest that the aircraft can have come down to.
    lowest_m: f64,
    last_contact: usize,
}

/// A place where a string touches the floor. Strings that begin alike share their contacts.
#[derive(Clone, Copy)]
struct Contact {
    peg: Peg,
    cost: f64,
    before: usize,
}

pub(crate) struct OpenSky {
    rules: Arc<Rules>,
    pub lattice: Lattice,
    contacts: RefCell<Vec<Contact>>,
    scratch: RefCell<(Corridor, Skyline)>,
    /// Whether any move was closed, so that a coarse lattice may have missed a gap.
    pub met_obstacle: Cell<bool>,
}

impl OpenSky {
    /// The problem and its first state.
    pub fn new(
        rules: Arc<Rules>,
        lattice: Lattice,
        at: Point2<f64>,
        altitude_m: f64,
    ) -> (Self, Flight) {
        let contacts = RefCell::new(vec![Contact {
            peg: [0.0, altitude_m],
            cost: 0.0,
            before: 0,
        }]);
        let start = Flight {
            at,
            goal: None,
            altitude_m,
            run_m: 0.0,
            weighted_m: 0.0,
            lowest_m: altitude_m,
            last_contact: 0,
        };
        (
            Self {
                rules,
                lattice,
                contacts,
                scratch: RefCell::default(),
                met_obstacle: Cell::new(false),
            },
            start,
        )
    }

    /// The contact that a string ending at `last` makes when it is drawn on to `peg`.
    fn draw(&self, contacts: &[Contact], mut last: usize, peg: Peg) -> Contact {
        while last != 0 && passes_over(contacts[contacts[last].before].peg, contacts[last].peg, peg)
        {
            last = contacts[last].before;
        }
        let from = contacts[last];
        Contact {
            peg,
            cost: from.cost
                + self
                    .rules
                    .model
                    .cost(peg[0] - from.peg[0], peg[1] - from.peg[1]),
            before: last,
        }
    }

    fn fly(&self, from: &Flight, at: Point2<f64>, goal: Option<usize>, leg: &Skyline) -> Flight {
        let (rules, contacts) = (&self.rules, &mut *self.contacts.borrow_mut());
        let mut next = Flight { at, goal, ..*from };
        let descended = |altitude_m: f64, run_m: f64| {
            if run_m > 0.0 {
                altitude_m - rules.descent_grade * run_m
            } else {
                altitude_m
            }
        };
        next.lowest_m = descended(from.lowest_m, leg.run_m);
        for &[along_m, floor_m] in leg.pegs.iter().filter(|peg| peg[0] > 0.0) {
            next.run_m = next
                .run_m
                .max(run_to_rise_m(floor_m - contacts[0].peg[1], rules.climb_grade) - along_m);
            next.lowest_m = next.lowest_m.max(descended(floor_m, leg.run_m - along_m));
            contacts.push(self.draw(contacts, next.last_contact, [next.run_m + along_m, floor_m]));
            (next.last_contact, next.altitude_m) = (contacts.len() - 1, floor_m);
        }
        next.run_m += leg.run_m;
        next.weighted_m += (next.run_m - from.run_m) * leg.factor;
        next
    }

    /// The cost of the whole flight, if from here it could go straight to a goal.
    fn hoped_cost(&self, flight: &Flight) -> f64 {
        let (rules, contacts) = (&self.rules, self.contacts.borrow());
        let goals = self.lattice.runs_left_m(rules, flight.at).enumerate();
        let costs = goals
            .filter(|(index, _)| flight.goal.is_none_or(|goal| goal == *index))
            .map(|(_, (goal, left_m))| {
                let goal_m = goal.altitudes_m[0];
                let run_m = (flight.run_m
                    + left_m.max(run_to_rise_m(flight.lowest_m - goal_m, rules.descent_grade)))
                .max(run_to_rise_m(
                    goal_m - contacts[0].peg[1],
                    rules.climb_grade,
                ));
                let factor =
                    (flight.weighted_m + (run_m - flight.run_m) * rules.least_factor) / run_m;
                self.draw(&contacts, flight.last_contact, [run_m, goal_m])
                    .cost
                    * if run_m > 0.0 { factor } else { 1.0 }
            });
        costs.fold(f64::INFINITY, f64::min)
    }
}

impl Problem for OpenSky {
    type State = Flight;
    type Key = (u64, u64, Option<usize>);

    fn key(&self, flight: &Flight) -> Self::Key {
        Lattice::key(flight.at, flight.goal)
    }

    fn estimate(&self, flight: &Flight) -> f64 {
        let left_m = self
            .lattice
            .runs_left_m(&self.rules, flight.at)
            .map(|(_, left_m)| left_m)
            .fold(f64::INFINITY, f64::min);
        self.rules.least_factor * self.rules.model.cost(left_m, 0.0)
    }

    fn is_goal(&self, flight: &Flight) -> bool {
        flight.goal.is_some()
    }

    fn expand(&self, from: &Flight, cost: f64, next: &mut Successors<Self>) {
        let (corridor, leg) = &mut *self.scratch.borrow_mut();
        let frame = self.rules.terrain.frame();
        self.lattice.next(from.at, |at, goal| {
            if !frame.holds(at) {
                return;
            }
            // Flying on can only raise the hoped cost, so a move that fails over bare sea level need not be walked.
            let bare = Skyline {
                pegs: Vec::new(),
                run_m: frame.run_m(from.at, at),
                factor: self.rules.least_factor,
            };
            let hoped = self.fly(from, at, goal, &bare);
            if next.is_beaten(&hoped, self.hoped_cost(&hoped) - self.estimate(&hoped)) {
                return;
            }
            if !leg.survey(&self.rules, [from.at, at], corridor) {
                return self.met_obstacle.set(true);
            }
            let flight = self.fly(from, at, goal, leg);
            // While height is what is lacking, all tracks hope for the same cost. The shorter one wins such a tie.
            let tie_break = 1e-6 * (cost + leg.run_m);
            if flight.run_m.is_finite() {
                next.offer(
                    flight,
                    self.hoped_cost(&flight) - self.estimate(&flight) + tie_break,
                );
            }
        });
    }
}
