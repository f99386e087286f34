//! Members that compete for delivery jobs, and help those that they trust. Nothing here knows of terrain or movement.

mod decide;
mod goap;
mod outcome;
mod rescue;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A column and a row.
pub(crate) type Spot = [f64; 2];

/// Each member decides on one tick in this many.
const DECIDE_EVERY_TICKS: u64 = 10;
/// How many of the nearest jobs, depots or members a decision looks at.
const FEW: usize = 3;
const FIRST_TRUST: f64 = 0.25;
/// Stands in for infinity, which JSON cannot hold.
const HUGE: f64 = 1e15;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Job {
    pub pickup: Spot,
    pub dropoff: Spot,
    /// It is offered from this time on.
    pub at_s: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub name: String,
    /// Fuel is metres of travel.
    pub tank_m: f64,
    pub fuel_m: f64,
    /// From 0 to 1: how readily it races for a job that another is fetching.
    pub greed: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Report {
    pub at: Spot,
    /// Since the last step.
    pub travelled_m: f64,
    /// True from a `GoTo` until the member has arrived, or has stopped short for want of a route.
    pub is_moving: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Order {
    GoTo(Spot),
    Stop,
}

/// A decision or an outcome, and why.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Note {
    pub member: usize,
    pub event: &'static str,
    pub reason: String,
    pub job: Option<usize>,
    pub other: Option<usize>,
}

/// Real route lengths.
pub(crate) trait Roads {
    /// Cheap when `to` is a depot, a pickup or a dropoff, and a full search otherwise.
    fn distance_m(&mut self, member: usize, from: Spot, to: Spot) -> Option<f64>;
}

/// One action of a plan, with the index of its job, depot or member.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Task {
    Fetch(usize),
    Deliver(usize),
    Refuel(usize),
    Help(usize),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Stranded {
    /// The fuel that it asks for, or 0 if no depot has a route from here.
    wants_m: f64,
    /// Who has said no, so that each refusal is noted once.
    refused_by: Vec<usize>,
    next_ask_tick: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Mind {
    at: Spot,
    /// The first task is under way.
    plan: Vec<Task>,
    planned_tick: u64,
    is_racing: bool,
    carrying: Option<usize>,
    stranded: Option<Stranded>,
    /// Tasks that it leaves alone, each until a tick.
    barred: Vec<(Task, u64)>,
    trust: Vec<f64>,
    delivered: u32,
}

impl Mind {
    fn is_idle(&self) -> bool {
        self.plan.is_empty() && self.carrying.is_none() && self.stranded.is_none()
    }

    fn allows(&self, task: Task) -> bool {
        self.barred.iter().all(|&(barred, _)| barred != task)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fleet {
    members: Vec<Member>,
    minds: Vec<Mind>,
    depots: Vec<Spot>,
    jobs: Vec<Job>,
    is_taken: Vec<bool>,
    seed: u64,
    time_s: f64,
}

/// What one step reads and writes outside the fleet.
struct Turn<'a> {
    tick: u64,
    roads: &'a mut dyn Roads,
    notes: &'a mut Vec<Note>,
    /// A member's last order replaces its earlier ones.
    orders: BTreeMap<usize, Order>,
}

impl Turn<'_> {
    fn note(
        &mut self,
        member: usize,
        event: &'static str,
        job: Option<usize>,
        other: Option<usize>,
        reason: String,
    ) {
        self.notes.push(Note {
            member,
            event,
            reason,
            job,
            other,
        });
    }

    fn distance_m(&mut self, member: usize, from: Spot, to: Spot) -> Option<f64> {
        self.roads
            .distance_m(member, from, to)
            .filter(|length_m| (0.0..HUGE).contains(length_m))
    }
}

impl Fleet {
    /// Figures out of range are brought into it. A depot or a job that is nowhere is never used.
    pub(crate) fn new(
        mut members: Vec<Member>,
        mut depots: Vec<Spot>,
        mut jobs: Vec<Job>,
        seed: u64,
    ) -> Self {
        for member in &mut members {
            member.tank_m = up_to(member.tank_m, HUGE);
            member.fuel_m = up_to(member.fuel_m, member.tank_m);
            member.greed = up_to(member.greed, 1.0);
        }
        depots.retain(|&depot| is_somewhere(depot));
        for job in &mut jobs {
            job.at_s = up_to(job.at_s, HUGE);
            if !is_somewhere(job.pickup) || !is_somewhere(job.dropoff) {
                *job = Job {
                    pickup: [0.0; 2],
                    dropoff: [0.0; 2],
                    at_s: f64::MAX,
                };
            }
        }
        let minds = vec![
            Mind {
                trust: vec![FIRST_TRUST; members.len()],
                ..Mind::default()
            };
            members.len()
        ];
        Self {
            is_taken: vec![false; jobs.len()],
            members,
            minds,
            depots,
            jobs,
            seed,
            time_s: 0.0,
        }
    }

    /// Takes one report for each member, and gives at most one order for each.
    pub(crate) fn step(
        &mut self,
        tick: u64,
        time_s: f64,
        reports: &[Report],
        roads: &mut dyn Roads,
        notes: &mut Vec<Note>,
    ) -> Vec<(usize, Order)> {
        self.time_s = up_to(time_s, HUGE);
        for ((member, mind), report) in self.members.iter_mut().zip(&mut self.minds).zip(reports) {
            member.fuel_m -= up_to(report.travelled_m, member.fuel_m);
            if is_somewhere(report.at) {
                mind.at = report.at;
            }
        }
        let mut turn = Turn {
            tick,
            roads,
            notes,
            orders: BTreeMap::new(),
        };
        let count = self.members.len().min(reports.len());
        // Outcomes come first: a report says nothing of an order that is given in this step.
        for (member, report) in reports.iter().enumerate().take(count) {
            self.follow_up(member, report.is_moving, &mut turn);
        }
        for member in
            ((tick % DECIDE_EVERY_TICKS) as usize..count).step_by(DECIDE_EVERY_TICKS as usize)
        {
            self.decide(member, &mut turn);
        }
        turn.orders.into_iter().collect()
    }

    pub(crate) fn fuel_m(&self, member: usize) -> f64 {
        self.members.get(member).map_or(0.0, |member| member.fuel_m)
    }

    pub(crate) fn activity(&self, member: usize) -> String {
        match self.minds.get(member) {
            Some(Mind {
                stranded: Some(_), ..
            }) => "stranded".into(),
            mind => mind
                .and_then(|mind| mind.plan.first())
                .map_or_else(|| "idle".into(), |&task| self.describe(task)),
        }
    }

    pub(crate) fn delivered(&self, member: usize) -> u32 {
        self.minds.get(member).map_or(0, |mind| mind.delivered)
    }

    /// Its trust in each member, from -1 to 1.
    pub(crate) fn trust(&self, member: usize) -> &[f64] {
        self.minds.get(member).map_or(&[], |mind| &mind.trust)
    }

    /// Those offered and not yet picked up.
    pub(crate) fn open_jobs(&self) -> impl Iterator<Item = &Job> {
        (0..self.jobs.len())
            .filter(|&job| self.is_open(job))
            .map(|job| &self.jobs[job])
    }

    pub(crate) fn depots(&self) -> &[Spot] {
        &self.depots
    }

    /// Whether a fleet that was read from a save has this many members, and all its indices and figures in range.
    pub(crate) fn is_sound(&self, members: usize) -> bool {
        let exists = |task: &Task| match *task {
            Task::Fetch(job) | Task::Deliver(job) => job < self.jobs.len(),
            Task::Refuel(depot) => depot < self.depots.len(),
            Task::Help(other) => other < members,
        };
        let is_sane = |mind: &Mind| {
            mind.trust.len() == members
                && mind.trust.iter().all(|trust| trust.abs() <= 1.0)
                && mind.plan.iter().all(exists)
                && mind.carrying.is_none_or(|job| job < self.jobs.len())
                && mind
                    .stranded
                    .as_ref()
                    .is_none_or(|stranded| stranded.wants_m >= 0.0)
        };
        self.members.len() == members
            && self.minds.len() == members
            && self.is_taken.len() == self.jobs.len()
            && self.members.iter().all(|member| {
                member.tank_m <= HUGE && (0.0..=member.tank_m).contains(&member.fuel_m)
            })
            && self.minds.iter().all(is_sane)
    }

    fn is_open(&self, job: usize) -> bool {
        !self.is_taken[job] && self.jobs[job].at_s <= self.time_s
    }

    /// The members whose plans include a task.
    fn planning(&self, task: Task) -> impl Iterator<Item = usize> {
        (0..self.minds.len()).filter(move |&member| self.minds[member].plan.contains(&task))
    }

    fn place(&self, task: Task) -> Spot {
        match task {
            Task::Fetch(job) => self.jobs[job].pickup,
            Task::Deliver(job) => self.jobs[job].dropoff,
            Task::Refuel(depot) => self.depots[depot],
            Task::Help(other) => self.minds[other].at,
        }
    }

    fn describe(&self, task: Task) -> String {
        match task {
            Task::Fetch(job) => format!("fetching job {job}"),
            Task::Deliver(job) => format!("delivering job {job}"),
            Task::Refuel(depot) => format!("refuelling at depot {depot}"),
            Task::Help(other) => format!("helping {}", self.members[other].name),
        }
    }

    /// Changes a member's trust in another, and says so.
    fn shift_trust(&mut self, member: usize, other: usize, change: f64) -> String {
        let trust = (self.minds[member].trust[other] + change).clamp(-1.0, 1.0);
        self.minds[member].trust[other] = trust;
        format!(
            "{}'s trust in {} is now {trust:.2}",
            self.members[member].name, self.members[other].name
        )
    }
}

fn up_to(value: f64, most: f64) -> f64 {
    if value > 0.0 { value.min(most) } else { 0.0 }
}

fn is_somewhere(spot: Spot) -> bool {
    spot.iter().all(|part| part.is_finite())
}

fn cells_between(a: Spot, b: Spot) -> f64 {
    let (across, down) = (a[0] - b[0], a[1] - b[1]);
    (across * across + down * down).sqrt()
}

/// The indices of `places`, nearest first as the crow flies.
fn by_nearness(
    from: Spot,
    places: impl Iterator<Item = (usize, Spot)>,
) -> impl Iterator<Item = usize> {
    let mut places: Vec<_> = places
        .map(|(index, spot)| (cells_between(from, spot), index))
        .collect();
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    places.into_iter().map(|(_, index)| index)
}
