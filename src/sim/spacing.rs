//! Keeps vehicles apart.
//!
//! In a step each vehicle may use half of the gap between its body and each other's, so no two meet whatever the others
//! do. One that is held up steps aside, by legs that are checked as any route's are.

use nalgebra::{Rotation2, Vector2};

use super::agent::{Agent, Mode};
use super::follower::{Point, between, cell, on_map};
use super::hunt::Situation;
use crate::mission::Airframe;
use crate::{Frame, GridPoint, Planner, Spec};

/// Downhill or with the wind, a vehicle may pass its speed by up to this factor.
const SPEED_SLACK: f64 = 2.0;
/// A vehicle is held up if it has room for less than this share of a step.
const HELD_SHARE: f64 = 0.5;
/// How often one that is held up looks for a way round.
const BETWEEN_TRIES_S: f64 = 0.3;
/// After so long with no way round, as in a narrow street, it squeezes past.
const PATIENCE_S: f64 = 10.0;
/// A crowd of n is at most this times the root of n bodies wide, from its middle to its edge.
const CROWD_SHARE: f64 = 0.6;
/// One that has been held up for so long by the crowd round its goal gives up getting nearer.
const JOSTLING_S: f64 = 3.0;
/// The turns that it tries, to the right first so that two who meet choose different sides.
const SIDESTEPS_DEG: [f64; 8] = [35.0, -35.0, 65.0, -65.0, 95.0, -95.0, 130.0, -130.0];
/// A sidestep is this many times as long as the distance at which two bodies touch...
const SIDESTEP_SHARE: f64 = 1.15;
/// ...runs beside the route for so many sidesteps, if there is room to come back after that...
const PASSING_SIDESTEPS: f64 = 2.0;
/// ...and ends on the route so many sidesteps further on.
const REJOIN_SIDESTEPS: f64 = 4.0;

/// What the others know of a vehicle at the start of a step.
#[derive(Clone, Copy)]
pub(super) struct Conduct {
    is_under_way: bool,
    is_hunting: bool,
    /// The goal at which it has come to rest.
    rests_at: Option<GridPoint>,
}

impl Conduct {
    pub fn of(agent: &Agent) -> Self {
        Self {
            is_under_way: agent.is_under_way(),
            is_hunting: agent.mode == Mode::Hunt,
            rests_at: agent
                .goal()
                .filter(|_| !agent.is_under_way() && !agent.is_partial),
        }
    }
}

/// Another vehicle's claim on the room round this one.
#[derive(Clone, Copy)]
struct Border {
    other: usize,
    towards: Vector2<f64>,
    /// How far this one may go towards it.
    room_m: f64,
    touching_m: f64,
}

impl Border {
    /// The share of a move, in metres from the vehicle, that stays on its own side.
    fn share_of(&self, [from, to]: [Vector2<f64>; 2]) -> f64 {
        let [first_m, last_m] = [from, to].map(|it| it.dot(&self.towards));
        match last_m > self.room_m && last_m > first_m {
            true => ((self.room_m - first_m) / (last_m - first_m)).max(0.0),
            false => 1.0,
        }
    }
}

/// One vehicle's room in one step.
pub(super) struct Room<'a> {
    situation: &'a Situation<'a>,
    conducts: &'a [Conduct],
    planner: &'a Planner,
    step_m: f64,
    borders: Vec<Border>,
}

impl<'a> Room<'a> {
    /// `widest_m` is the greatest radius of any vehicle.
    pub fn new(
        situation: &'a Situation,
        conducts: &'a [Conduct],
        me: usize,
        widest_m: f64,
    ) -> Self {
        let Situation {
            scenario, crowd, ..
        } = situation;
        let planner = &scenario.planners[scenario.roles[me].planner];
        let (own, step_m) = (
            crowd.bodies()[me],
            planner.vehicle().spec(Spec::Speed) * scenario.step_s,
        );
        // An aeroplane cannot wait.
        let yields = own.radius_m > 0.0 && Airframe::of(planner.vehicle()) != Airframe::Aeroplane;
        let reach_m = own.radius_m + widest_m + 2.0 * SPEED_SLACK * step_m;
        let border = |(distance_m, other, offset_m): (f64, usize, Vector2<f64>)| {
            let theirs = crowd.bodies()[other];
            let touching_m = own.radius_m + theirs.radius_m;
            let one_flies = [me, other].iter().any(|&it| {
                scenario.planners[scenario.roles[it].planner]
                    .vehicle()
                    .flies()
            });
            if theirs.radius_m == 0.0
                || one_flies && (theirs.altitude_m - own.altitude_m).abs() > touching_m
            {
                return None;
            }
            // Of two in the very same place, the later lets the earlier go ahead.
            let ahead =
                || (other < me && conducts[other].is_under_way).then(|| course(own.heading_deg));
            Some(Border {
                other,
                towards: offset_m.try_normalize(1e-9).or_else(ahead)?,
                room_m: (distance_m - touching_m).max(0.0) / 2.0,
                touching_m,
            })
        };
        let near = if yields {
            crowd.near(me, reach_m, |_| true)
        } else {
            Vec::new()
        };
        Self {
            situation,
            conducts,
            planner,
            step_m,
            borders: near.into_iter().filter_map(border).collect(),
        }
    }

    /// Whether a vehicle that is driven by hand has room for a step at this throttle.
    pub fn allows(&self, heading_deg: f64, throttle: f64) -> bool {
        self.is_open(course(heading_deg) * throttle * self.step_m)
    }

    /// How far the vehicle may go along its route in this step. If it is held up, it may be given another way first.
    pub fn make_way(&self, agent: &mut Agent) -> f64 {
        let Some((room_m, border)) = self.first_border(agent) else {
            agent.held_s = 0.0;
            return f64::INFINITY;
        };
        if room_m >= HELD_SHARE * self.step_m {
            agent.held_s = 0.0;
            return room_m;
        }
        let (step_s, theirs) = (self.situation.scenario.step_s, self.conducts[border.other]);
        let is_a_try = |held_s: f64| {
            (held_s / BETWEEN_TRIES_S).floor() != ((held_s - step_s) / BETWEEN_TRIES_S).floor()
        };
        let tries = is_a_try(agent.held_s);
        agent.held_s += step_s;
        if agent.mode != Mode::Hunt
            && agent.searched.is_none()
            && self.is_goal_taken(agent, &border)
        {
            agent.follower.halt();
            agent.is_beside_goal = true;
            return 0.0;
        }
        // A search starts at the end of the route, which a sidestep keeps.
        if tries && self.step_aside(agent, &border).is_some() {
            return self
                .first_border(agent)
                .map_or(f64::INFINITY, |(room_m, _)| room_m);
        }
        if agent.held_s < PATIENCE_S || agent.mode == Mode::Hunt || theirs.is_hunting {
            return room_m;
        }
        if agent.held_s - step_s < PATIENCE_S {
            agent.log(
                "squeeze",
                Some(border.other),
                format!("no way round for {PATIENCE_S} s, so it passes too close"),
            );
        }
        f64::INFINITY
    }

    fn frame(&self) -> &Frame {
        self.planner.terrain().frame()
    }

    fn is_open(&self, move_m: Vector2<f64>) -> bool {
        self.borders
            .iter()
            .all(|border| border.share_of([Vector2::zeros(), move_m]) >= 1.0)
    }

    /// The first border that the vehicle's route crosses, and after how many metres.
    fn first_border(&self, agent: &Agent) -> Option<(f64, Border)> {
        self.borders.first()?;
        let (at, mut gone_m) = (agent.follower.at(), 0.0);
        for leg in agent.follower.way().array_windows() {
            let leg = leg.map(|it| self.frame().offset_m(at, cell(it)));
            let run_m = (leg[1] - leg[0]).norm();
            let shares = self
                .borders
                .iter()
                .map(|border| (border.share_of(leg), *border));
            if let Some((share, border)) = shares
                .filter(|it| it.0 < 1.0)
                .min_by(|a, b| a.0.total_cmp(&b.0))
            {
                return Some((gone_m + share * run_m, border));
            }
            gone_m += run_m;
            if gone_m > SPEED_SLACK * self.step_m {
                break;
            }
        }
        None
    }

    /// Whether the one in its way stands on its goal, or has come to rest in a crowd round it.
    fn is_goal_taken(&self, agent: &mut Agent, border: &Border) -> bool {
        let Some(goal) = agent.goal().filter(|_| !agent.is_partial) else {
            return false;
        };
        let away_m = |at: GridPoint| self.frame().distance_m(at, goal);
        let is_in_crowd = |it: &Conduct| {
            it.rests_at
                .is_some_and(|at| away_m(at) <= border.touching_m)
        };
        let theirs = self.conducts[border.other];
        if !is_in_crowd(&theirs) {
            return !theirs.is_hunting
                && away_m(self.situation.crowd.bodies()[border.other].at) <= border.touching_m;
        }
        agent.jostled_s += self.situation.scenario.step_s;
        let count = self.conducts.iter().filter(|it| is_in_crowd(it)).count() as f64;
        agent.jostled_s > JOSTLING_S
            || away_m(agent.follower.at()) <= border.touching_m * (1.0 + CROWD_SHARE * count.sqrt())
    }

    fn step_aside(&self, agent: &mut Agent, border: &Border) -> Option<()> {
        if self.planner.vehicle().has_turn_radius() {
            return None;
        }
        let (frame, way) = (self.frame(), agent.follower.way());
        let (here, aside_m) = (way[0], SIDESTEP_SHARE * border.touching_m);
        let onward = beyond(frame, &way, REJOIN_SIDESTEPS * aside_m);
        let ahead = frame
            .offset_m(cell(here), cell(way[1]))
            .try_normalize(0.0)?;
        let moved = |by_m: Vector2<f64>| {
            let at = frame.moved(cell(here), by_m);
            [at.column, at.row, here[2]]
        };
        let keeps_limits = |detour: &Vec<Point>| {
            let line = agent
                .follower
                .came_from()
                .into_iter()
                .chain([here])
                .chain(detour.iter().copied());
            let line = Vec::from_iter(
                line.chain(onward.iter().take(2).copied())
                    .map(|it| on_map(frame, it)),
            );
            self.planner
                .check(&line)
                .is_ok_and(|breaches| breaches.is_empty())
        };
        let has_far_to_go =
            frame.distance_m(cell(here), cell(onward[0])) > (PASSING_SIDESTEPS + 1.0) * aside_m;
        let sides = SIDESTEPS_DEG
            .iter()
            .map(|deg| Rotation2::new(-deg.to_radians()) * ahead);
        let detour = sides
            .filter(|side| self.is_open(side * self.step_m.min(aside_m)))
            .flat_map(|side| {
                let [out, past] =
                    [side * aside_m, (side + PASSING_SIDESTEPS * ahead) * aside_m].map(moved);
                has_far_to_go
                    .then(|| vec![out, past])
                    .into_iter()
                    .chain([vec![out]])
            })
            .find(keeps_limits)?;
        agent.follower.divert(detour.into_iter().chain(onward));
        Some(())
    }
}

fn course(heading_deg: f64) -> Vector2<f64> {
    let (east, north) = heading_deg.to_radians().sin_cos();
    Vector2::new(east, north)
}

/// The part of a way from so many metres along it, or else only its end.
fn beyond(frame: &Frame, way: &[Point], mut metres: f64) -> Vec<Point> {
    for (index, &[from, to]) in way.array_windows().enumerate() {
        let run_m = frame.distance_m(cell(from), cell(to));
        if metres < 0.99 * run_m {
            return [&[between(from, to, metres / run_m)], &way[index + 1..]].concat();
        }
        metres = (metres - run_m).max(0.0);
    }
    way[way.len() - 1..].to_vec()
}
