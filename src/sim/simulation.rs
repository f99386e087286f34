//! A scenario in motion.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::agent::{Agent, Mode};
use super::fleet::{Fleet, Order, Report, Roads};
use super::hunt::{Chase, Situation, share_searches};
use super::scenario::{resting_point, spot};
use super::{Body, Crowd, Follower, Scenario};
use crate::{GridPoint, Reach};

/// Each vehicle decides about this often, on a tick of its own.
const DECIDING_S: f64 = 0.5;
const EYE_HEIGHT_M: f64 = 2.0;
/// The most cells, in all, of the maps of costs to the fleet's places that are kept.
const MOST_MAPPED_CELLS: usize = 1 << 24;

/// Something that happened in a step.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The step, from 0.
    pub tick: u64,
    /// The simulated seconds at its start.
    pub time_s: f64,
    /// The vehicle's name.
    pub vehicle: String,
    /// What happened, such as `hunt`, `engage` or `deliver`.
    pub event: &'static str,
    /// The other vehicle, if it concerns one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
    /// Why, in words.
    pub reason: String,
    /// Where the vehicle is, in the DEM's coordinates and metres.
    pub at: [f64; 3],
}

/// All that changes, and so all that is saved.
#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub tick: u64,
    pub agents: Vec<Agent>,
    pub chases: Vec<Chase>,
    pub shared_searches: u64,
    pub fleet: Fleet,
}

/// Vehicles that sense, decide and move, in fixed steps.
///
/// ```
/// use switchback::sim::{Scenario, Simulation};
///
/// let mut simulation = Simulation::new(Scenario::open("examples/scenarios/horde.toml")?);
/// let events = simulation.step();
/// assert!(events.iter().any(|event| event.event == "hunt"));
/// # Ok::<(), switchback::Error>(())
/// ```
pub struct Simulation {
    pub(super) scenario: Scenario,
    pub(super) state: State,
    pub(super) crowd: Crowd,
    /// The vehicles of the fleet, and of each team.
    pub(super) members: Vec<usize>,
    teams: Vec<Vec<usize>>,
    maps: HashMap<(usize, [u64; 2]), Option<Reach>>,
}

impl Simulation {
    /// At its first step.
    pub fn new(scenario: Scenario) -> Self {
        let agents = scenario.roles.iter().map(|role| {
            let altitude_m =
                resting_point(&scenario.planners[role.planner], role.start).map_or(0.0, |at| at.z);
            let mode = if role.member.is_some() {
                Mode::Work
            } else if role.patrol.is_empty() {
                Mode::Idle
            } else {
                Mode::Patrol
            };
            Agent::new(
                Follower::new(role.start, altitude_m, role.heading_deg, role.turn_deg_s),
                mode,
            )
        });
        let members = scenario
            .roles
            .iter()
            .filter_map(|role| role.member.clone())
            .collect();
        let fleet = Fleet::new(
            members,
            scenario.depots.clone(),
            scenario.jobs.clone(),
            scenario.seed,
        );
        let state = State {
            tick: 0,
            agents: agents.collect(),
            chases: Vec::new(),
            shared_searches: 0,
            fleet,
        };
        Self::at(scenario, state)
    }

    pub(super) fn at(scenario: Scenario, state: State) -> Self {
        let (roles, mut teams) = (&scenario.roles, Vec::<Vec<usize>>::new());
        teams.resize(
            roles
                .iter()
                .flat_map(|role| role.prey_teams.iter().chain([&role.team]))
                .max()
                .map_or(0, |last| last + 1),
            Vec::new(),
        );
        roles
            .iter()
            .enumerate()
            .for_each(|(index, role)| teams[role.team].push(index));
        let members = (0..roles.len())
            .filter(|&index| roles[index].member.is_some())
            .collect();
        Self {
            crowd: crowd(&scenario, &state.agents),
            scenario,
            state,
            members,
            teams,
            maps: HashMap::new(),
        }
    }

    /// Advances by one step, and gives what happened in it. The result does not depend on the number of threads.
    pub fn step(&mut self) -> Vec<Event> {
        let Self {
            scenario,
            state,
            crowd: bodies,
            teams,
            members,
            ..
        } = self;
        let (situation, tick) = (
            Situation {
                scenario,
                crowd: bodies,
                teams,
                tick: state.tick,
            },
            state.tick,
        );
        let period = ((DECIDING_S / scenario.step_s).round() as u64).max(1);
        let deciders = state
            .agents
            .par_iter_mut()
            .enumerate()
            .filter(|(index, _)| (tick + *index as u64).is_multiple_of(period));
        deciders.for_each(|(index, agent)| situation.decide(index, agent));
        state.shared_searches += share_searches(scenario, &mut state.agents, &mut state.chases);

        let fleet = &state.fleet;
        let gone_m = state
            .agents
            .par_iter_mut()
            .zip(&scenario.roles)
            .enumerate()
            .map(|(index, (agent, role))| {
                let (planner, from) = (&scenario.planners[role.planner], agent.follower.at());
                let fuel_m = members
                    .binary_search(&index)
                    .map_or(f64::INFINITY, |member| fleet.fuel_m(member));
                agent.plan(planner, scenario.search_budget);
                if let Some(prey) = agent
                    .prey
                    .filter(|_| !agent.is_under_way() && agent.goal.is_none())
                {
                    let bearing_deg = super::follower::bearing_deg(
                        scenario.terrain.frame(),
                        from,
                        bodies.bodies()[prey].at,
                    );
                    bearing_deg
                        .map(|bearing_deg| agent.follower.face(bearing_deg, scenario.step_s));
                }
                if agent.mode == Mode::Driven {
                    agent.follower.drive(
                        planner,
                        scenario.step_s,
                        if fuel_m > 0.0 { agent.controls[0] } else { 0.0 },
                        agent.controls[1],
                    );
                }
                let gone_m = agent
                    .follower
                    .advance(planner, scenario.step_s, fuel_m)
                    .max(
                        scenario
                            .terrain
                            .frame()
                            .distance_m(from, agent.follower.at())
                            .min(fuel_m),
                    );
                agent.travelled_m += gone_m;
                gone_m
            });
        let gone_m: Vec<f64> = gone_m.collect();
        self.run_fleet(&gone_m);
        self.crowd = crowd(&self.scenario, &self.state.agents);
        let events = self.take_events();
        self.state.tick += 1;
        events
    }

    /// How many steps have been run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The simulated seconds so far.
    pub fn time_s(&self) -> f64 {
        (self.state.tick as f64 * self.scenario.step_s * 1e6).round() / 1e6
    }

    /// What it started from.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// How many searches packs of hunters have shared.
    pub fn shared_searches(&self) -> u64 {
        self.state.shared_searches
    }

    /// The fleet's depots.
    pub fn depots(&self) -> impl Iterator<Item = GridPoint> {
        self.state.fleet.depots().iter().copied().map(place)
    }

    /// Where jobs wait to be picked up.
    pub fn waiting_jobs(&self) -> impl Iterator<Item = GridPoint> {
        self.state.fleet.open_jobs().map(|job| place(job.pickup))
    }

    /// Steers a vehicle by hand from now on, with throttle and steering from -1 to 1. It still keeps its limits.
    pub fn drive(&mut self, vehicle: usize, throttle: f64, steering: f64) {
        if let Some((agent, role)) = self
            .state
            .agents
            .get_mut(vehicle)
            .zip(self.scenario.roles.get(vehicle))
        {
            agent.stop(&self.scenario.planners[role.planner], 0.0);
            (agent.mode, agent.prey) = (Mode::Driven, None);
            agent.controls = [throttle, steering].map(|control| {
                if control.is_nan() {
                    0.0
                } else {
                    control.clamp(-1.0, 1.0)
                }
            });
        }
    }

    /// Hands a driven vehicle back to its own orders.
    pub fn release(&mut self, vehicle: usize) {
        let Self {
            scenario,
            state,
            crowd,
            teams,
            ..
        } = self;
        if let Some(agent) = state
            .agents
            .get_mut(vehicle)
            .filter(|agent| agent.mode == Mode::Driven)
        {
            let role = &scenario.roles[vehicle];
            agent.mode = if role.member.is_some() {
                Mode::Work
            } else {
                Mode::Idle
            };
            if role.member.is_none() {
                Situation {
                    scenario,
                    crowd,
                    teams,
                    tick: state.tick,
                }
                .rejoin(role, agent, &scenario.planners[role.planner]);
            }
        }
    }

    fn run_fleet(&mut self, gone_m: &[f64]) {
        let (
            time_s,
            Self {
                scenario,
                state,
                members,
                maps,
                ..
            },
        ) = (self.time_s(), self);
        let report = |&index: &usize| {
            let agent = &state.agents[index];
            Report {
                at: spot(agent.follower.at()),
                travelled_m: gone_m[index],
                is_moving: agent.is_under_way() || agent.mode == Mode::Driven,
            }
        };
        let (reports, mut notes): (Vec<_>, _) = (members.iter().map(report).collect(), Vec::new());
        for (member, order) in state.fleet.step(
            state.tick,
            time_s,
            &reports,
            &mut Routes {
                scenario,
                members,
                maps,
            },
            &mut notes,
        ) {
            let (agent, planner) = (
                &mut state.agents[members[member]],
                &scenario.planners[scenario.roles[members[member]].planner],
            );
            match order {
                _ if agent.mode == Mode::Driven => {}
                Order::GoTo(goal) => agent.go_to(planner, place(goal)),
                Order::Stop => agent.stop(planner, 0.0),
            }
        }
        notes.into_iter().for_each(|note| {
            state.agents[members[note.member]].log(
                note.event,
                note.other.map(|other| members[other]),
                note.reason,
            )
        });
    }
}

fn place([column, row]: [f64; 2]) -> GridPoint {
    GridPoint::new(column, row)
}

fn crowd(scenario: &Scenario, agents: &[Agent]) -> Crowd {
    let bodies = agents
        .iter()
        .zip(&scenario.roles)
        .map(|(Agent { follower, .. }, role)| {
            Body::new(
                follower.at(),
                follower.altitude_m(&scenario.planners[role.planner]) + EYE_HEIGHT_M,
                follower.heading_deg(),
                role.radius_m,
            )
        });
    Crowd::new(&scenario.terrain, bodies.collect())
}

/// The lengths of real routes, for the fleet's decisions.
struct Routes<'a> {
    scenario: &'a Scenario,
    members: &'a [usize],
    maps: &'a mut HashMap<(usize, [u64; 2]), Option<Reach>>,
}

impl Roads for Routes<'_> {
    fn distance_m(&mut self, member: usize, from: [f64; 2], to: [f64; 2]) -> Option<f64> {
        let (kind, frame) = (
            self.scenario.roles[self.members[member]].planner,
            self.scenario.terrain.frame(),
        );
        let (planner, cells) = (
            &self.scenario.planners[kind],
            frame.width() * frame.height(),
        );
        if planner.vehicle().flies()
            || planner.vehicle().limit(crate::Limit::TurnRadius).is_some()
            || cells > MOST_MAPPED_CELLS / 64
        {
            return planner
                .plan(place(from), place(to))
                .ok()
                .map(|plan| plan.route().length_m());
        }
        if self.maps.len() * cells > MOST_MAPPED_CELLS {
            self.maps.clear();
        }
        let map = self
            .maps
            .entry((kind, to.map(f64::to_bits)))
            .or_insert_with(|| planner.reach_to(place(to), f64::INFINITY).ok());
        Some(map.as_ref()?.path(place(from))?.length_m())
    }
}
