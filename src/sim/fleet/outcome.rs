//! What comes of a task: arriving, running dry, or finding no route.

use super::{Fleet, Task, Turn, cells_between};

/// A route may end at a cell's centre rather than at the very spot.
const ARRIVED_CELLS: f64 = 1.5;
/// Less than this is what rounding leaves in an empty tank.
const DRY_M: f64 = 1e-6;
const TRUST_FOR_A_THEFT: f64 = -0.6;

impl Fleet {
    pub(super) fn follow_up(&mut self, member: usize, is_moving: bool, turn: &mut Turn) {
        let Some(&task) = self.minds[member].plan.first() else {
            return;
        };
        let is_dry = self.fuel_m(member) < DRY_M;
        if is_moving && !is_dry {
            return;
        }
        if cells_between(self.minds[member].at, self.place(task)) <= ARRIVED_CELLS {
            self.minds[member].plan.remove(0);
            self.complete(member, task, turn);
            self.set_off(member, turn);
        } else if is_dry {
            self.strand(member, turn);
        } else {
            self.give_up(member, task, turn);
        }
    }

    pub(super) fn call_off(&mut self, member: usize, turn: &mut Turn) {
        self.minds[member].plan.clear();
        self.set_off(member, turn);
    }

    fn complete(&mut self, member: usize, task: Task, turn: &mut Turn) {
        let fuel_m = self.fuel_m(member);
        match task {
            Task::Fetch(job) => self.pick_up(member, job, turn),
            Task::Deliver(job) => {
                let mind = &mut self.minds[member];
                (mind.carrying, mind.delivered) = (None, mind.delivered.saturating_add(1));
                let taken_s = self.time_s - self.jobs[job].at_s;
                let reason = format!(
                    "at the dropoff {taken_s:.0} s after the offer, with fuel for {fuel_m:.0} m"
                );
                turn.note(member, "deliver", Some(job), None, reason);
            }
            Task::Refuel(depot) => {
                let tank_m = self.members[member].tank_m;
                self.members[member].fuel_m = tank_m;
                let reason = format!("filled from {fuel_m:.0} m to {tank_m:.0} m at depot {depot}");
                turn.note(member, "refuel", None, None, reason);
            }
            Task::Help(other) => self.hand_over_fuel(member, other, turn),
        }
    }

    fn pick_up(&mut self, member: usize, job: usize, turn: &mut Turn) {
        (self.is_taken[job], self.minds[member].carrying) = (true, Some(job));
        let reason = format!(
            "first at the pickup, {:.0} s after the offer",
            self.time_s - self.jobs[job].at_s
        );
        turn.note(member, "pickup", Some(job), None, reason);
        let losers: Vec<_> = self.planning(Task::Fetch(job)).collect();
        for loser in losers {
            if self.minds[loser].planned_tick <= self.minds[member].planned_tick
                && self.minds[member].is_racing
            {
                let grudge = self.shift_trust(loser, member, TRUST_FOR_A_THEFT);
                let reason = format!(
                    "{} was already fetching it; {grudge}",
                    self.members[loser].name
                );
                turn.note(member, "steal", Some(job), Some(loser), reason);
            } else {
                let reason = format!("{} reached the pickup first", self.members[member].name);
                turn.note(loser, "lose", Some(job), Some(member), reason);
            }
            self.call_off(loser, turn);
        }
    }

    /// The task is barred for good: the roads promised a route that is not there, and would again.
    fn give_up(&mut self, member: usize, task: Task, turn: &mut Turn) {
        let (job, other) = match task {
            Task::Fetch(job) | Task::Deliver(job) => (Some(job), None),
            Task::Refuel(_) => (None, None),
            Task::Help(other) => (None, Some(other)),
        };
        turn.note(
            member,
            "give-up",
            job,
            other,
            format!("stopped short with no route while {}", self.describe(task)),
        );
        match task {
            Task::Deliver(_) => self.minds[member].carrying = None,
            _ => self.minds[member].barred.push((task, u64::MAX)),
        }
        self.call_off(member, turn);
    }
}
