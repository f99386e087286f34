//! The search for a road's line among candidate circles. It carries the cost at every level along each road that it
//! tries, so the line and the profile are chosen together.
//!
//! A state is an arrival on a circle by one straight. A road is dropped where others have entered the same straight for
//! less at each of its levels. Roads are extended in order of cost, and where there are too many for the effort allowed,
//! those that are nearest to the goal go first: a beam search that can go back to what it passed over.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use nalgebra::Vector2;
use rustc_hash::FxHashMap;

use super::circle::{Circle, Straight, within_a_turn};
use super::levels::{Ladder, Levels};
use super::line::{Bend, Line, Pin};
use super::site::{Ground, Site};
use crate::lattice::unit;
use crate::search::pause;

/// A free bend turns by at least this many radians, so that it can be staked...
const LEAST_TURN: f64 = 0.02;
/// ...and by no more than this on an arc, or this at a corner. Its two arms would leave no room for a bank.
const MOST_TURN: f64 = 3.6;
const MOST_CORNER: f64 = 2.65;
/// An arc is sampled at least this often, in radians.
const ARC_SAMPLE_TURN: f64 = 0.5;
/// A round takes in the roads that cost up to this much more, in metres of typical road.
pub(super) const ROUND_M: f64 = 40.0;
/// The steps between two pauses.
const STEPS_A_SLICE: u64 = 10_000;
const NONE: u32 = u32::MAX;

/// The circles that a search may use, each with a key of its own.
pub(super) trait Candidates {
    fn bend(&self, key: u64) -> Bend;

    /// The keys of the road's first places.
    fn starts(&self) -> Range<u64>;

    /// Visits the keys of the circles that may follow one.
    fn after(&self, key: u64, visit: impl FnMut(u64));

    /// An estimate of the cost from a circle to the goal.
    fn cost_to_go(&self, key: u64) -> f64;
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Effort {
    /// A step is one sample of the ground.
    pub steps_a_round: u64,
    pub most_steps: u64,
    /// A road must beat those before it by this many metres of typical road.
    pub gain_m: f64,
    /// No road that costs more is wanted.
    pub most_cost: f64,
    /// A road competes for a straight only within this many metres of typical road of the best there.
    pub spread_m: f64,
    /// The weight of the cost-to-go in choosing among the roads that a round has taken in.
    pub greed: f32,
    /// The fraction of the cost-to-go that is trusted, to drop a road that cannot win.
    pub trust: f32,
    /// Whether the line is to be built as it is found. Only then do its arcs get the exact check.
    pub is_final: bool,
}

struct Node {
    key: u64,
    bend: Bend,
    cost_to_go: Option<f32>,
    /// In the order in which a road round its circle meets them.
    exits: Option<Range<u32>>,
}

/// A straight that leaves a node.
struct Exit {
    to: u32,
    heading: f32,
    ground: Ground,
    /// The index of the least costs at which it has been entered, and the least of those.
    known: u32,
    least: f32,
    is_open: Option<bool>,
}

struct Arrival<const COUNT: usize> {
    levels: Levels<COUNT>,
    node: u32,
    exit: u32,
    parent: u32,
}

/// The least first. The bits of costs, which are not negative, are in the order of their values.
type Queue = BinaryHeap<Reverse<(u32, u32)>>;

pub(super) struct LineSearch<'a, Set, const COUNT: usize> {
    site: &'a Site,
    ladder: &'a Ladder<COUNT>,
    candidates: &'a Set,
    effort: Effort,
    node_of_key: FxHashMap<u64, u32>,
    nodes: Vec<Node>,
    exits: Vec<Exit>,
    known: Vec<[f32; COUNT]>,
    arrivals: Vec<Arrival<COUNT>>,
    waiting: Queue,
    taken_in: Queue,
    steps: u64,
    best_cost: f32,
    best: Option<u32>,
}

impl<'a, Set: Candidates, const COUNT: usize> LineSearch<'a, Set, COUNT> {
    pub fn new(
        site: &'a Site,
        ladder: &'a Ladder<COUNT>,
        candidates: &'a Set,
        effort: Effort,
    ) -> Self {
        let mut search = Self {
            site,
            ladder,
            candidates,
            effort,
            node_of_key: FxHashMap::default(),
            nodes: Vec::new(),
            exits: Vec::new(),
            known: Vec::new(),
            arrivals: Vec::new(),
            waiting: Queue::new(),
            taken_in: Queue::new(),
            steps: 0,
            best_cost: effort.most_cost as f32,
            best: None,
        };
        for key in candidates.starts() {
            let node = search.node(key);
            if let Some(Pin::End { altitude_m, .. }) = search.nodes[node as usize].bend.pin {
                let mut levels = ladder.start(altitude_m);
                ladder.withhold(&mut levels, site.lost_at_an_end_m());
                search.add(Arrival {
                    levels,
                    node,
                    exit: NONE,
                    parent: NONE,
                });
            }
        }
        search
    }

    pub async fn run(mut self) -> Option<Line> {
        let round = (ROUND_M * self.site.typical_cost_per_m) as f32;
        let mut horizon = 0.0;
        let mut next_pause = STEPS_A_SLICE;
        while self.steps < self.effort.most_steps {
            let next = self.waiting.peek().map(|it| f32::from_bits(it.0.0));
            horizon = match (self.taken_in.is_empty(), next) {
                (true, None) => break,
                (true, Some(next)) => next.max(horizon + round),
                (false, _) if self.best.is_some() && horizon > self.best_cost => break,
                (false, _) => horizon + round,
            };
            let round_end = (self.steps + self.effort.steps_a_round).min(self.effort.most_steps);
            while self.steps < round_end
                && let Some(arrival) = self.next_within(horizon)
            {
                self.extend(arrival);
                self.site.expanded.fetch_add(1, Ordering::Relaxed);
                if self.steps >= next_pause {
                    next_pause += STEPS_A_SLICE;
                    pause().await;
                }
            }
        }
        self.line()
    }

    fn next_within(&mut self, horizon: f32) -> Option<u32> {
        while let Some(&Reverse((cost, index))) = self.waiting.peek()
            && f32::from_bits(cost) <= horizon
        {
            self.waiting.pop();
            let cost_to_go = self.cost_to_go(self.arrivals[index as usize].node);
            let rank = f32::from_bits(cost) + self.effort.greed * cost_to_go;
            self.taken_in.push(Reverse((rank.to_bits(), index)));
        }
        Some(self.taken_in.pop()?.0.1)
    }

    fn cost_to_go(&mut self, node: u32) -> f32 {
        let node = &mut self.nodes[node as usize];
        *node
            .cost_to_go
            .get_or_insert_with(|| self.candidates.cost_to_go(node.key).max(0.0) as f32)
    }

    fn node(&mut self, key: u64) -> u32 {
        *self.node_of_key.entry(key).or_insert_with(|| {
            self.nodes.push(Node {
                key,
                bend: self.candidates.bend(key),
                cost_to_go: None,
                exits: None,
            });
            self.nodes.len() as u32 - 1
        })
    }

    fn add(&mut self, arrival: Arrival<COUNT>) {
        let cost = match self.nodes[arrival.node as usize].bend.pin {
            Some(Pin::End { altitude_m, .. }) if arrival.parent != NONE => {
                self.ladder.cost_at(&arrival.levels, altitude_m)
            }
            _ => arrival.levels.least(),
        };
        if cost + self.effort.trust * self.cost_to_go(arrival.node) < self.best_cost {
            self.waiting
                .push(Reverse((cost.to_bits(), self.arrivals.len() as u32)));
            self.arrivals.push(arrival);
        }
    }

    fn heading(&self, arrival: &Arrival<COUNT>) -> Option<f64> {
        Some(f64::from(self.exits.get(arrival.exit as usize)?.heading))
    }

    fn exits_of(&mut self, node: u32) -> Range<u32> {
        let Node {
            key,
            bend,
            ref exits,
            ..
        } = self.nodes[node as usize];
        if let Some(exits) = exits {
            return exits.clone();
        }
        let first = self.exits.len();
        let (site, candidates) = (self.site, self.candidates);
        let [climb, descent] = site.legs.grades(false);
        let depth_m = site.legs.band.depth_m();
        candidates.after(key, |next| {
            self.steps += 1;
            let Some(straight) = bend.straight_to(&candidates.bend(next), site) else {
                return;
            };
            let Some(ground) = site.ground(straight.ends[0], straight.ahead) else {
                return;
            };
            let Some(beyond) = site.ground(straight.ends[1], straight.ahead) else {
                return;
            };
            let rise_m = f64::from(beyond.height_m - ground.height_m);
            if rise_m - depth_m > climb * straight.length_m
                || -rise_m - depth_m > descent * straight.length_m
            {
                return;
            }
            let to = self.node(next);
            let heading = straight.heading() as f32;
            self.exits.push(Exit {
                to,
                heading,
                ground,
                known: NONE,
                least: f32::INFINITY,
                is_open: None,
            });
        });
        let order = |exit: &Exit| {
            (within_a_turn(bend.circle.side() * f64::from(exit.heading)) as f32).to_bits()
        };
        self.exits[first..].sort_by_cached_key(order);
        let exits = first as u32..self.exits.len() as u32;
        self.nodes[node as usize].exits = Some(exits.clone());
        exits
    }

    fn straight(&self, from: u32, to: u32) -> Option<Straight> {
        let [from, to] = [from, to].map(|node| &self.nodes[node as usize].bend);
        from.straight_to(to, self.site)
    }

    /// The exact check of the arc and the straight that led to an arrival, which is left until it is extended.
    fn came_by_open_ground(&mut self, index: u32) -> bool {
        let Arrival {
            node, exit, parent, ..
        } = self.arrivals[index as usize];
        let Some(before) = self.arrivals.get(parent as usize) else {
            return true;
        };
        let is_open = self.exits[exit as usize].is_open.unwrap_or_else(|| {
            self.straight(before.node, node)
                .is_some_and(|it| it.length_m == 0.0 || self.site.is_open(it.ends))
        });
        self.exits[exit as usize].is_open = Some(is_open);
        let Some(entry) = self
            .heading(before)
            .filter(|_| is_open && self.effort.is_final)
        else {
            return is_open;
        };
        let circle = self.nodes[before.node as usize].bend.circle;
        let turn = circle.turn(entry, f64::from(self.exits[exit as usize].heading));
        let mut from = circle.facing(unit(entry));
        self.site
            .arc(circle, entry, turn)
            .all(|to| self.site.is_open([std::mem::replace(&mut from, to), to]))
    }

    /// Goes round the circle of an arrival, and along each straight that leaves it.
    fn extend(&mut self, index: u32) {
        let arrival = &self.arrivals[index as usize];
        let (node, mut levels, entry) = (arrival.node, arrival.levels, self.heading(arrival));
        let Bend { circle, pin } = self.nodes[node as usize].bend;
        self.steps += 1;
        if levels.least() + self.effort.trust * self.cost_to_go(node) >= self.best_cost
            || !self.came_by_open_ground(index)
        {
            return;
        }
        if let (Some(Pin::End { altitude_m, .. }), Some(_)) = (pin, entry) {
            let cost = self.ladder.cost_at(&levels, altitude_m);
            if cost < self.best_cost {
                (self.best_cost, self.best) = (cost, Some(index));
            }
            return;
        }
        let exits = self.exits_of(node);
        let turn_to = |heading: f64| entry.map_or(0.0, |entry| circle.turn(entry, heading));
        let least_turn = match pin {
            Some(Pin::Via { heading, .. }) if circle.radius_m != 0.0 => turn_to(heading),
            Some(_) => 0.0,
            None => LEAST_TURN,
        };
        let order = |heading: f64| within_a_turn(circle.side() * heading);
        let passed = self.exits[exits.start as usize..exits.end as usize].partition_point(|exit| {
            order(f64::from(exit.heading)) < order(entry.unwrap_or(0.0)) - 1e-5
        }) as u32;
        let radius_m = circle.radius_m.abs();
        let sample_turn = (self.site.sample_m / radius_m).min(ARC_SAMPLE_TURN);
        let grades = self.ladder.usable(self.site.grades_on(&circle));
        let (mut turned, mut least) = (0.0, levels.least());
        for exit in (exits.start + passed..exits.end).chain(exits.start..exits.start + passed) {
            let turn = turn_to(f64::from(self.exits[exit as usize].heading));
            if radius_m > 0.0 && turn > MOST_TURN {
                return;
            }
            if turn < least_turn || radius_m == 0.0 && turn > MOST_CORNER {
                continue;
            }
            while radius_m > 0.0 && turned + sample_turn < turn {
                turned += sample_turn;
                let ahead = unit(entry.unwrap_or(0.0) + circle.side() * turned);
                let Some(next) = self.step(&levels, &circle, ahead, sample_turn * radius_m, grades)
                else {
                    return;
                };
                (levels, least) = (next, next.least());
            }
            let price = self.site.price_of_bend(&circle, turn, self.effort.is_final) as f32;
            let Exit {
                ground,
                least: rival,
                ..
            } = self.exits[exit as usize];
            let most = rival + (self.effort.spread_m * self.site.typical_cost_per_m) as f32;
            if least + price < most
                && let Some(mut leaving) = self.ladder.step(
                    &levels,
                    &ground,
                    ((turn - turned) * radius_m) as f32,
                    grades,
                )
                && self.enters(exit, &mut leaving, price, most)
            {
                self.ladder.withhold(
                    &mut leaving,
                    self.site.lost_beside_m(&circle, turn, self.effort.is_final),
                );
                self.follow(index, exit, leaving);
            }
        }
    }

    fn step(
        &mut self,
        levels: &Levels<COUNT>,
        circle: &Circle,
        ahead: Vector2<f64>,
        run_m: f64,
        grades: [f32; 2],
    ) -> Option<Levels<COUNT>> {
        self.steps += 1;
        self.ladder.step(
            levels,
            &self.site.ground(circle.facing(ahead), ahead)?,
            run_m as f32,
            grades,
        )
    }

    fn enters(&mut self, exit: u32, levels: &mut Levels<COUNT>, price: f32, most: f32) -> bool {
        self.steps += 1;
        let exit = &mut self.exits[exit as usize];
        if exit.is_open == Some(false) {
            return false;
        }
        if exit.known == NONE {
            exit.known = self.known.len() as u32;
            self.known.push([f32::INFINITY; COUNT]);
        }
        let gain = (self.effort.gain_m * self.site.typical_cost_per_m) as f32;
        let has_won = levels.compete(price, &mut self.known[exit.known as usize], gain, most);
        exit.least = exit.least.min(levels.least());
        has_won
    }

    fn follow(&mut self, parent: u32, exit: u32, mut levels: Levels<COUNT>) -> Option<()> {
        let node = self.exits[exit as usize].to;
        let Straight {
            ends: [from, to],
            ahead,
            length_m,
        } = self.straight(self.arrivals[parent as usize].node, node)?;
        if matches!(self.nodes[node as usize].bend.pin, Some(Pin::End { .. })) {
            self.ladder
                .withhold(&mut levels, self.site.lost_at_an_end_m());
        }
        let grades = self.ladder.usable(self.site.legs.grades(false));
        let samples = (length_m / self.site.sample_m) as u32 + 1;
        let run_m = length_m / f64::from(samples);
        for sample in 1..=samples {
            let at = from.lerp(&to, f64::from(sample) / f64::from(samples));
            levels = self.step(&levels, &Circle::corner(at), ahead, run_m, grades)?;
        }
        self.add(Arrival {
            levels,
            node,
            exit,
            parent,
        });
        Some(())
    }

    fn line(&self) -> Option<Line> {
        let last = &self.arrivals[self.best? as usize];
        let arrivals =
            std::iter::successors(Some(last), |it| self.arrivals.get(it.parent as usize));
        let costed = |it: &Arrival<COUNT>| {
            (
                self.nodes[it.node as usize].bend,
                f64::from(it.levels.least()),
            )
        };
        let (mut bends, mut costs): (Vec<_>, Vec<_>) = arrivals.map(costed).unzip();
        costs[0] = f64::from(self.best_cost);
        bends.reverse();
        costs.reverse();
        Some(Line { bends, costs })
    }
}
