//! What a member with nothing to do does next.

use super::goap::{Goal, Plan};
use super::{FEW, Fleet, Order, Task, Turn, by_nearness};
use crate::sim::random::chance;

const PASS_TRUST: f64 = 0.2;
const TRUST_FOR_A_PASS: f64 = 0.1;
/// Another is better placed if its way to the pickup is under this share of one's own.
const BETTER_PLACED: f64 = 0.7;
/// An idle member refuels below this share of its tank.
const LOW_TANK: f64 = 0.5;
/// Jobs with no plan are set aside this long, so that they do not hide those behind them.
const SET_ASIDE_TICKS: u64 = 600;

impl Fleet {
    pub(super) fn decide(&mut self, member: usize, turn: &mut Turn) {
        let mind = &mut self.minds[member];
        mind.barred
            .retain(|&(_, until_tick)| turn.tick < until_tick);
        if mind.stranded.is_some() {
            return self.ask_for_help(member, turn);
        }
        if !mind.plan.is_empty() {
            return;
        }
        let Some(job) = mind.carrying else {
            if !self.take_job(member, turn) {
                self.see_to_fuel(member, turn);
            }
            return;
        };
        if let Some(plan) = self.plan(member, Goal::Deliver(&[]), turn) {
            turn.note(
                member,
                "resume",
                Some(job),
                None,
                self.explain(member, &plan),
            );
            self.adopt(member, plan, turn);
        } else if !self.see_to_fuel(member, turn) {
            self.minds[member].carrying = None;
            turn.note(
                member,
                "give-up",
                Some(job),
                None,
                "no plan reaches the dropoff and then a depot".into(),
            );
        }
    }

    pub(super) fn adopt(&mut self, member: usize, plan: Plan, turn: &mut Turn) {
        let mind = &mut self.minds[member];
        (mind.plan, mind.planned_tick, mind.is_racing) = (plan.tasks, turn.tick, false);
        self.set_off(member, turn);
    }

    pub(super) fn set_off(&self, member: usize, turn: &mut Turn) {
        let order = self.minds[member]
            .plan
            .first()
            .map_or(Order::Stop, |&task| Order::GoTo(self.place(task)));
        turn.orders.insert(member, order);
    }

    pub(super) fn explain(&self, member: usize, plan: &Plan) -> String {
        let tasks: Vec<_> = plan.tasks.iter().map(|&task| self.describe(task)).collect();
        let (tasks, fuel_m) = (tasks.join(", then "), self.fuel_m(member));
        format!(
            "with fuel for {fuel_m:.0} m, the shortest plan is {:.0} m: {tasks}",
            plan.length_m
        )
    }

    /// Says whether the member is now going to a depot, or stranded.
    fn see_to_fuel(&mut self, member: usize, turn: &mut Turn) -> bool {
        let (fuel_m, tank_m) = (self.members[member].fuel_m, self.members[member].tank_m);
        let depot_m = self.depot_distance_m(member, turn);
        if depot_m.map_or(fuel_m <= 0.0, |depot_m| depot_m > fuel_m) {
            self.strand(member, turn);
            return true;
        }
        let is_low = fuel_m < tank_m * LOW_TANK;
        let Some(plan) = is_low
            .then(|| self.plan(member, Goal::Refuel, turn))
            .flatten()
        else {
            return false;
        };
        turn.note(member, "low-fuel", None, None, self.explain(member, &plan));
        self.adopt(member, plan, turn);
        true
    }

    /// Says whether the member now has a job.
    fn take_job(&mut self, member: usize, turn: &mut Turn) -> bool {
        let mind = &self.minds[member];
        let open =
            (0..self.jobs.len()).filter(|&job| self.is_open(job) && mind.allows(Task::Fetch(job)));
        let near = by_nearness(mind.at, open.map(|job| (job, self.jobs[job].pickup)));
        let jobs: Vec<_> = near
            .filter(|&job| self.would_go_for(member, job, turn))
            .take(FEW)
            .collect();
        if jobs.is_empty() {
            return false;
        }
        let Some(plan) = self.plan(member, Goal::Deliver(&jobs), turn) else {
            let until_tick = turn.tick.saturating_add(SET_ASIDE_TICKS);
            self.minds[member]
                .barred
                .extend(jobs.iter().map(|&job| (Task::Fetch(job), until_tick)));
            return false;
        };
        let Some(&Task::Deliver(job)) = plan.tasks.last() else {
            return false;
        };
        let rival = self.planning(Task::Fetch(job)).next();
        let reason = self.explain(member, &plan);
        if let Some(rival) = rival {
            let reason = format!(
                "nearer the pickup than {}, who is fetching it; {reason}",
                self.members[rival].name
            );
            turn.note(member, "race", Some(job), Some(rival), reason);
        } else if self.pass_on(member, job, turn) {
            return false;
        } else {
            turn.note(member, "fetch", Some(job), None, reason);
        }
        self.adopt(member, plan, turn);
        self.minds[member].is_racing = rival.is_some();
        true
    }

    fn would_go_for(&self, member: usize, job: usize, turn: &mut Turn) -> bool {
        let mut rivals = self.planning(Task::Fetch(job));
        let Some(rival) = rivals.next() else {
            return true;
        };
        // One draw for each claim: with one for each decision, the least greed would win in the end.
        let draw = chance([
            self.seed,
            self.minds[rival].planned_tick,
            member as u64,
            job as u64,
        ]);
        rivals.next().is_none()
            && draw < self.members[member].greed
            && (self
                .pickup_m(member, job, turn)
                .zip(self.pickup_m(rival, job, turn)))
            .is_some_and(|(own_m, rival_m)| own_m < rival_m)
    }

    fn pickup_m(&self, member: usize, job: usize, turn: &mut Turn) -> Option<f64> {
        turn.distance_m(member, self.minds[member].at, self.jobs[job].pickup)
    }

    /// Says whether a trusted member that is better placed took the job.
    fn pass_on(&mut self, member: usize, job: usize, turn: &mut Turn) -> bool {
        let Some(own_m) = self.pickup_m(member, job, turn) else {
            return false;
        };
        let trusted = self.minds.iter().enumerate().filter(|&(other, mind)| {
            other != member
                && mind.is_idle()
                && mind.allows(Task::Fetch(job))
                && self.trust(member)[other] >= PASS_TRUST
        });
        let near = by_nearness(
            self.jobs[job].pickup,
            trusted.map(|(other, mind)| (other, mind.at)),
        );
        let taker = near.take(FEW).find_map(|other| {
            let other_m = self
                .pickup_m(other, job, turn)
                .filter(|&other_m| other_m < own_m * BETTER_PLACED)?;
            Some((
                other,
                other_m,
                self.plan(other, Goal::Deliver(&[job]), turn)?,
            ))
        });
        let Some((other, other_m, plan)) = taker else {
            return false;
        };
        let thanks = self.shift_trust(other, member, TRUST_FOR_A_PASS);
        let (name, trust) = (&self.members[other].name, self.trust(member)[other]);
        let reason = format!(
            "{name}, trusted at {trust:.2}, is {other_m:.0} m away against {own_m:.0} m; {thanks}"
        );
        turn.note(member, "pass", Some(job), Some(other), reason);
        turn.note(
            other,
            "fetch",
            Some(job),
            Some(member),
            self.explain(other, &plan),
        );
        self.adopt(other, plan, turn);
        true
    }
}
