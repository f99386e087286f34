//! A scenario in motion.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::agent::{Agent, Mode};
use super::fleet::{Fleet, Order, Report, Roads};
use super::follower::bearing_deg;
use super::hunt::{Chase, Situation, share_searches};
use super::scenario::spot;
use super::spacing::{Conduct, Room};
use super::{Body, Crowd, Scenario};
use crate::threads;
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
    pub(super) teams: Vec<Vec<usize>>,
    pub(super) maps: HashMap<(usize, [u64; 2]), Option<Reach>>,
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Simulation");
        fields
            .field("tick", &self.state.tick)
            .field("vehicles", &self.state.agents.len())
            .finish_non_exhaustive()
    }
}

impl Simulation {
    /// At its first step.
    pub fn new(scenario: Scenario) -> Self {
        let agents = (0..scenario.roles.len()).map(|index| Agent::starting(&scenario, index));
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
        let (roles, mut teams) = (&scenario.roles, vec![Vec::new(); scenario.teams.len()]);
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
        let threads = self.scenario.ground.threads().clone();
        threads.run(|| self.step_on_its_threads())
    }

    fn step_on_its_threads(&mut self) -> Vec<Event> {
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
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| (tick + *index as u64).is_multiple_of(period));
        threads::map(deciders, |(index, agent)| situation.decide(index, agent));
        state.shared_searches += share_searches(scenario, &mut state.agents, &mut state.chases);

        let fleet = &state.fleet;
        let conducts = Vec::from_iter(state.agents.iter().map(Conduct::of));
        let widest_m = scenario
            .roles
            .iter()
            .map(|role| role.radius_m)
            .fold(0.0, f64::max);
        let gone_m = threads::map(state.agents.iter_mut().enumerate(), |(index, agent)| {
            let fuel_m = members
                .binary_search(&index)
                .map_or(f64::INFINITY, |member| fleet.fuel_m(member));
            situation.travel(
                index,
                agent,
                &Room::new(&situation, &conducts, index, widest_m),
                fuel_m,
            )
        });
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

    /// What it started from, with the vehicles and the edits that it has had since.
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
                at: agent
                    .goal
                    .filter(|_| agent.is_beside_goal)
                    .unwrap_or(spot(agent.follower.at())),
                travelled_m: gone_m[index],
                is_moving: agent.is_under_way() || agent.is_commanded(),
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
                _ if agent.is_commanded() => {}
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

impl Situation<'_> {
    /// Lets a vehicle search and move for one step, and gives the metres that it went.
    fn travel(&self, me: usize, agent: &mut Agent, room: &Room, fuel_m: f64) -> f64 {
        let Scenario {
            step_s,
            search_budget,
            ..
        } = *self.scenario;
        let planner = &self.scenario.planners[self.scenario.roles[me].planner];
        let (frame, from, was_under_way) = (
            planner.terrain().frame(),
            agent.follower.at(),
            agent.is_under_way(),
        );
        agent.plan(planner, search_budget);
        let watched = agent
            .prey
            .filter(|_| !agent.is_under_way() && agent.goal.is_none());
        if let Some(bearing_deg) =
            watched.and_then(|prey| bearing_deg(frame, from, self.crowd.bodies()[prey].at))
        {
            agent.follower.face(bearing_deg, step_s);
        }
        if agent.mode == Mode::Driven {
            let [throttle, steering] = agent.controls;
            let may_move = fuel_m > 0.0 && room.allows(agent.follower.heading_deg(), throttle);
            agent.follower.drive(
                planner,
                step_s,
                if may_move { throttle } else { 0.0 },
                steering,
            );
        }
        let most_m = room.make_way(agent).min(fuel_m);
        let followed_m = agent.follower.advance(planner, step_s, most_m);
        let gone_m = followed_m.max(frame.distance_m(from, agent.follower.at()).min(fuel_m));
        agent.travelled_m += gone_m;
        if agent.mode == Mode::Ordered
            && was_under_way
            && !agent.is_under_way()
            && agent.goal.is_some()
            && !agent.is_partial
        {
            agent.log(
                "arrived",
                None,
                if agent.is_beside_goal {
                    "beside others who stand on its goal"
                } else {
                    "at its goal"
                },
            );
        }
        gone_m
    }
}

fn place([column, row]: [f64; 2]) -> GridPoint {
    GridPoint::new(column, row)
}

pub(super) fn crowd(scenario: &Scenario, agents: &[Agent]) -> Crowd {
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
    Crowd::among(&scenario.ground, bodies.collect())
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
