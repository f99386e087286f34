//! Patrol, hunt and rejoin.

use serde::{Deserialize, Serialize};

use super::agent::{Agent, Mode};
use super::follower::{bearing_deg, turn_deg};
use super::scenario::{Role, spot};
use super::{Crowd, Scenario};
use crate::{GridPoint, Limit, Planner, Reach};

/// Prey that has not been sensed for this long is lost.
const MEMORY_S: f64 = 8.0;
const BETWEEN_ENGAGEMENTS_S: f64 = 5.0;
/// How long a vehicle waits before it asks again for a route that stopped short.
const RETRY_S: f64 = 5.0;
/// A route is planned again when the prey has left its end by this share of the distance between them.
const STALE_SHARE: f64 = 0.2;
/// A hunter stops closing in at this share of its range.
const CLOSE_SHARE: f64 = 0.7;
/// The least range, as a multiple of the distance at which two bodies touch.
const NEAR_TOUCHING: f64 = 1.6;
/// So many hunters of one kind and one prey share a search.
const PACK: usize = 3;

/// What a vehicle knows when it decides.
pub(super) struct Situation<'a> {
    pub scenario: &'a Scenario,
    pub crowd: &'a Crowd,
    /// The vehicles of each team.
    pub teams: &'a [Vec<usize>],
    pub tick: u64,
}

impl Situation<'_> {
    fn after(&self, seconds: f64) -> u64 {
        self.tick
            .saturating_add((seconds / self.scenario.step_s).ceil() as u64)
    }

    fn distance_m(&self, from: GridPoint, to: GridPoint) -> f64 {
        self.scenario.terrain.frame().distance_m(from, to)
    }

    fn closest_prey(&self, me: usize, role: &Role) -> Option<usize> {
        if role.prey_teams.is_empty() {
            return None;
        }
        if role.always_knows {
            let (bodies, prey) = (
                self.crowd.bodies(),
                role.prey_teams.iter().flat_map(|&team| &self.teams[team]),
            );
            let distances = prey
                .filter(|&&other| other != me)
                .map(|&other| (self.distance_m(bodies[me].at, bodies[other].at), other));
            return distances
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map(|(_, other)| other);
        }
        let is_prey = |other: usize| role.prey_teams.contains(&self.scenario.roles[other].team);
        self.crowd
            .nearest(me, role.neighbours_m?, is_prey)
            .map(|neighbour| neighbour.index)
    }

    pub fn decide(&self, me: usize, agent: &mut Agent) {
        let role = &self.scenario.roles[me];
        let planner = &self.scenario.planners[role.planner];
        match (agent.mode, self.closest_prey(me, role)) {
            (Mode::Work | Mode::Driven | Mode::Ordered, _) => {}
            (_, Some(prey)) => self.hunt(me, agent, planner, prey),
            (Mode::Hunt, None)
                if self.tick.saturating_sub(agent.prey_seen_tick) as f64 * self.scenario.step_s
                    >= MEMORY_S =>
            {
                self.give_up(role, agent, planner)
            }
            (Mode::Patrol | Mode::Rejoin, None) if !agent.is_under_way() => {
                self.patrol(role, agent, planner)
            }
            _ => {}
        }
    }

    fn hunt(&self, me: usize, agent: &mut Agent, planner: &Planner, prey: usize) {
        let (role, terrain) = (&self.scenario.roles[me], &self.scenario.terrain);
        let [own, theirs] = [me, prey].map(|index| self.crowd.bodies()[index]);
        let distance_m = self
            .distance_m(own.at, theirs.at)
            .hypot(theirs.altitude_m - own.altitude_m);
        if agent.prey.replace(prey) != Some(prey) {
            agent.log(
                "hunt",
                Some(prey),
                format!("the closest opponent that it knows of, {distance_m:.0} m away"),
            );
            agent.next_request_tick = 0;
            agent.forget_goal();
        }
        (agent.mode, agent.prey_seen_tick) = (Mode::Hunt, self.tick);
        // Bodies keep apart, so a shorter range could never be met.
        let engage_m = role
            .engage_m
            .max(NEAR_TOUCHING * (own.radius_m + theirs.radius_m));
        let is_in_range = distance_m <= engage_m && self.crowd.is_in_sight(me, prey);
        let off_deg = bearing_deg(terrain.frame(), own.at, theirs.at)
            .map_or(0.0, |bearing_deg| turn_deg(own.heading_deg, bearing_deg));
        if is_in_range
            && off_deg.abs() <= role.engage_cone_deg / 2.0
            && self.tick >= agent.next_engagement_tick
        {
            agent.log(
                "engage",
                Some(prey),
                format!(
                    "in range at {distance_m:.0} m, {:.0} degrees off its heading",
                    off_deg.abs()
                ),
            );
            (agent.engagements, agent.next_engagement_tick) =
                (agent.engagements + 1, self.after(BETWEEN_ENGAGEMENTS_S));
        }
        if is_in_range
            && distance_m <= CLOSE_SHARE * engage_m
            && planner.vehicle().limit(Limit::TurnRadius).is_none()
        {
            return agent.stop(planner, 0.0);
        }
        let stale_m = (STALE_SHARE * distance_m).max(role.radius_m);
        let is_stale = agent
            .goal()
            .is_none_or(|goal| self.distance_m(goal, theirs.at) > stale_m)
            || !agent.is_under_way();
        if is_stale
            && agent.searched.is_none()
            && (!agent.is_partial || self.tick >= agent.next_request_tick)
        {
            agent.go_to(planner, theirs.at);
            agent.next_request_tick = self.after(RETRY_S);
        }
    }

    fn give_up(&self, role: &Role, agent: &mut Agent, planner: &Planner) {
        let prey = agent.prey.take();
        agent.log("lost", prey, format!("not sensed for {MEMORY_S} s"));
        agent.stop(planner, 0.0);
        agent.mode = Mode::Idle;
        self.rejoin(role, agent, planner);
    }

    /// Heads for the nearest point of its patrol, if it has one.
    pub fn rejoin(&self, role: &Role, agent: &mut Agent, planner: &Planner) {
        let distances = role
            .patrol
            .iter()
            .map(|&point| self.distance_m(agent.follower.at(), point));
        if let Some((nearest, _)) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            (agent.mode, agent.next_patrol_point) =
                (Mode::Rejoin, (nearest + 1) % role.patrol.len());
            agent.go_to(planner, role.patrol[nearest]);
        }
    }

    fn patrol(&self, role: &Role, agent: &mut Agent, planner: &Planner) {
        if agent.mode == Mode::Rejoin && !agent.is_partial {
            agent.log("rejoined", None, "back on its patrol");
            agent.mode = Mode::Patrol;
        }
        if let Some(&point) = role
            .patrol
            .get(agent.next_patrol_point)
            .filter(|_| !agent.is_partial || self.tick >= agent.next_request_tick)
        {
            agent.go_to(planner, point);
            (agent.next_patrol_point, agent.next_request_tick) = (
                (agent.next_patrol_point + 1) % role.patrol.len(),
                self.after(RETRY_S),
            );
        }
    }
}

/// One search back from a prey, from which each hunter of a pack reads its route.
#[derive(Serialize, Deserialize)]
pub(super) struct Chase {
    pub planner: usize,
    pub prey: usize,
    origin: [f64; 2],
    max_cost: f64,
    #[serde(skip)]
    pub reach: Option<Reach>,
}

/// Serves the packs' new requests from shared searches. A hunter that one does not reach keeps its own.
pub(super) fn share_searches(
    scenario: &Scenario,
    agents: &mut [Agent],
    chases: &mut Vec<Chase>,
) -> u64 {
    let mut packs = std::collections::BTreeMap::<_, Vec<usize>>::new();
    for (index, (agent, role)) in agents.iter().zip(&scenario.roles).enumerate() {
        let vehicle = scenario.planners[role.planner].vehicle();
        if let Some(prey) = agent
            .prey
            .filter(|_| !vehicle.has_own_heights() && vehicle.limit(Limit::TurnRadius).is_none())
        {
            packs.entry((role.planner, prey)).or_default().push(index);
        }
    }
    packs.retain(|_, pack| pack.len() >= PACK);
    chases.retain(|chase| packs.contains_key(&(chase.planner, chase.prey)));
    let mut searches = 0;
    for ((kind, prey), pack) in packs {
        let (planner, frame, quarry) = (
            &scenario.planners[kind],
            scenario.terrain.frame(),
            agents[prey].follower.at(),
        );
        let askers: Vec<_> = pack
            .iter()
            .copied()
            .filter(|&index| agents[index].searched == Some(0))
            .collect();
        let away_m = |index: &usize| frame.distance_m(agents[*index].follower.at(), quarry);
        let Some(nearest_m) = askers.iter().map(away_m).reduce(f64::min) else {
            continue;
        };
        let is_fresh = |chase: &Chase| {
            frame.distance_m(GridPoint::new(chase.origin[0], chase.origin[1]), quarry)
                <= STALE_SHARE / 2.0 * nearest_m
        };
        chases.retain(|chase| (chase.planner, chase.prey) != (kind, prey) || is_fresh(chase));
        let index = chases
            .iter()
            .position(|chase| (chase.planner, chase.prey) == (kind, prey))
            .unwrap_or_else(|| {
                let straight_cost = |index: &usize| {
                    let line = [agents[*index].follower.at(), quarry]
                        .map(|at| frame.to_map(at))
                        .map(|at| [at.x, at.y, 0.0].into());
                    planner.route(&line).map_or(0.0, |route| route.cost())
                };
                chases.push(Chase {
                    planner: kind,
                    prey,
                    origin: spot(quarry),
                    max_cost: 2.0 * pack.iter().map(straight_cost).fold(0.0, f64::max),
                    reach: None,
                });
                searches += 1;
                chases.len() - 1
            });
        let chase = &mut chases[index];
        chase.reach = chase.reach.take().or_else(|| {
            planner
                .reach_to(
                    GridPoint::new(chase.origin[0], chase.origin[1]),
                    chase.max_cost,
                )
                .ok()
        });
        for agent in askers {
            let agent = &mut agents[agent];
            let path = chase
                .reach
                .as_ref()
                .and_then(|reach| reach.path(agent.follower.end(planner)));
            if let Some(plan) = path.and_then(|path| planner.smooth(path.points()).ok()) {
                agent.goal = Some(chase.origin);
                agent.take_route(plan.route());
            }
        }
    }
    searches
}
