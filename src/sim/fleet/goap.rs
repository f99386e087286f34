//! The action planner: the shortest series of tasks that reaches a goal with fuel in hand.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::{FEW, Fleet, Spot, Task, Turn, by_nearness};
use crate::{AStar, Problem, Successors};

/// The route driven can be longer than the one measured.
const MARGIN: f64 = 1.1;
const MOST_EXPANSIONS: u64 = 500;

#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    /// Deliver any one of these jobs, or the one on board.
    Deliver(&'a [usize]),
    Help {
        other: usize,
        gift_m: f64,
    },
    Refuel,
}

pub(super) struct Plan {
    pub tasks: Vec<Task>,
    pub length_m: f64,
}

#[derive(Clone, Copy)]
struct World {
    at: Spot,
    fuel_m: f64,
    carrying: Option<usize>,
    is_done: bool,
    reached_by: Option<Task>,
}

struct Errand<'a, 'b> {
    fleet: &'a Fleet,
    member: usize,
    goal: Goal<'a>,
    turn: RefCell<&'a mut Turn<'b>>,
    measured_m: RefCell<BTreeMap<[[u64; 2]; 2], Option<f64>>>,
}

impl Errand<'_, '_> {
    fn distance_m(&self, from: Spot, to: Spot) -> Option<f64> {
        let key = [from.map(f64::to_bits), to.map(f64::to_bits)];
        let measure = || self.turn.borrow_mut().distance_m(self.member, from, to);
        *self
            .measured_m
            .borrow_mut()
            .entry(key)
            .or_insert_with(measure)
    }

    /// The world after a task and the task's cost, if its preconditions hold.
    fn apply(&self, world: &World, task: Task) -> Option<(World, f64)> {
        let mut after = World {
            at: self.fleet.place(task),
            reached_by: Some(task),
            ..*world
        };
        let length_m = self.distance_m(world.at, after.at)?;
        // Making straight for a depot is better than being stranded, however close it is.
        let is_dash = world.reached_by.is_none() && matches!(task, Task::Refuel(_));
        after.fuel_m -= length_m * if is_dash { 1.0 } else { MARGIN };
        if after.fuel_m < 0.0 {
            return None;
        }
        match (task, self.goal) {
            (Task::Fetch(job), _) => after.carrying = Some(job),
            (Task::Deliver(_), _) => (after.carrying, after.is_done) = (None, true),
            (Task::Refuel(_), goal) => {
                (after.fuel_m, after.is_done) = (
                    self.fleet.members[self.member].tank_m,
                    matches!(goal, Goal::Refuel),
                );
            }
            (Task::Help(_), Goal::Help { gift_m, .. }) => {
                (after.fuel_m, after.is_done) = (after.fuel_m - gift_m, true)
            }
            (Task::Help(_), _) => return None,
        }
        (!after.is_done || self.can_reach_depot(&after)).then_some((after, length_m))
    }

    fn can_reach_depot(&self, world: &World) -> bool {
        let is_in_range = |depot: usize| {
            self.distance_m(world.at, self.fleet.depots[depot])
                .is_some_and(|far_m| far_m * MARGIN <= world.fuel_m)
        };
        self.fleet.depots.is_empty()
            || self
                .fleet
                .depots_near(self.member, world.at)
                .any(is_in_range)
    }
}

impl Problem for Errand<'_, '_> {
    type State = World;
    type Key = ([u64; 2], Option<usize>, bool);

    fn key(&self, world: &World) -> Self::Key {
        (world.at.map(f64::to_bits), world.carrying, world.is_done)
    }

    fn covers(&self, world: &World, other: &World) -> bool {
        world.fuel_m >= other.fuel_m
    }

    fn estimate(&self, _: &World) -> f64 {
        0.0
    }

    fn is_goal(&self, world: &World) -> bool {
        world.is_done
    }

    fn expand(&self, world: &World, cost: f64, next: &mut Successors<'_, Self>) {
        let mut tasks: Vec<_> = self
            .fleet
            .depots_near(self.member, world.at)
            .map(Task::Refuel)
            .collect();
        match (self.goal, world.carrying) {
            (Goal::Deliver(_), Some(job)) => tasks.push(Task::Deliver(job)),
            (Goal::Deliver(jobs), None) => tasks.extend(jobs.iter().copied().map(Task::Fetch)),
            (Goal::Help { other, .. }, None) => tasks.push(Task::Help(other)),
            _ => {}
        }
        for (after, length_m) in tasks.into_iter().filter_map(|task| self.apply(world, task)) {
            next.offer(after, cost + length_m);
        }
    }
}

impl Fleet {
    pub(super) fn plan(&self, member: usize, goal: Goal, turn: &mut Turn) -> Option<Plan> {
        let (mind, fuel_m) = (&self.minds[member], self.members[member].fuel_m);
        let start = World {
            at: mind.at,
            fuel_m,
            carrying: mind.carrying,
            is_done: false,
            reached_by: None,
        };
        let errand = Errand {
            fleet: self,
            member,
            goal,
            turn: RefCell::new(turn),
            measured_m: RefCell::default(),
        };
        let mut search = AStar::new(errand, [start]);
        search.run(MOST_EXPANSIONS);
        let (worlds, length_m) = search.solution()?;
        Some(Plan {
            tasks: worlds.iter().filter_map(|world| world.reached_by).collect(),
            length_m,
        })
    }

    /// How far the nearest depot is by road.
    pub(super) fn depot_distance_m(&self, member: usize, turn: &mut Turn) -> Option<f64> {
        let at = self.minds[member].at;
        self.depots_near(member, at)
            .filter_map(|depot| turn.distance_m(member, at, self.depots[depot]))
            .reduce(f64::min)
    }

    fn depots_near(&self, member: usize, at: Spot) -> impl Iterator<Item = usize> {
        let depots = self.depots.iter().copied().enumerate();
        by_nearness(
            at,
            depots.filter(move |&(depot, _)| self.minds[member].allows(Task::Refuel(depot))),
        )
        .take(FEW)
    }
}
