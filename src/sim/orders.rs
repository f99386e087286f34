//! What a program can do to a simulation as it runs: add vehicles, give them orders, and change their world.

use super::agent::{Agent, Mode};
use super::hunt::Situation;
use super::scenario::{METRES, Role, allow, refuse_unsimulated, resting_point};
use super::simulation::crowd;
use super::{RangeFinder, Scenario, Simulation};
use crate::message::Setting;
use crate::{Edit, Error, GridPoint, Location, Result, Vehicle};

/// A vehicle for [`Simulation::spawn`]. Its settings and their defaults are those of a scenario file's vehicles.
#[derive(Debug, Clone)]
#[must_use]
pub struct Spawn {
    role: Role,
    vehicle: Vehicle,
    start: Location,
    patrol: Vec<Location>,
    team: Option<String>,
    prey: Vec<String>,
    engage_m: Option<f64>,
}

impl Spawn {
    /// One that stands at a place with no orders. Events call it by its name.
    pub fn new(name: impl Into<String>, vehicle: Vehicle, start: impl Into<Location>) -> Self {
        Self {
            role: Role::new(name.into(), &vehicle, GridPoint::new(0.0, 0.0)),
            vehicle,
            start: start.into(),
            patrol: Vec::new(),
            team: None,
            prey: Vec::new(),
            engage_m: None,
        }
    }

    /// Puts it in a team, which need not exist yet.
    pub fn team(mut self, team: impl Into<String>) -> Self {
        self.team = Some(team.into());
        self
    }

    /// Makes it hunt those of a team that it knows of.
    pub fn hunting(mut self, team: impl Into<String>) -> Self {
        self.prey.push(team.into());
        self
    }

    /// Gives it points to visit in turn, over and over.
    pub fn patrol(mut self, points: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        self.patrol = points.into_iter().map(Into::into).collect();
        self
    }

    /// Sets its first heading, clockwise from north.
    pub fn heading_deg(mut self, heading_deg: f64) -> Self {
        self.role.heading_deg = heading_deg;
        self
    }

    /// Sets the radius of its body. With 0 it passes through others.
    pub fn radius_m(mut self, radius_m: f64) -> Self {
        self.role.radius_m = radius_m;
        self
    }

    /// Lets it sense the vehicles that it can see within a radius.
    pub fn neighbours_m(mut self, radius_m: f64) -> Self {
        self.role.neighbours_m = Some(radius_m);
        self
    }

    /// Gives it a range finder with three rays.
    pub fn range_finder_m(mut self, range_m: f64) -> Self {
        (self.role.range_finder, self.role.range_finder_m) =
            (Some(RangeFinder::new(range_m)), Some(range_m));
        self
    }

    /// Lets it know where its closest opponent is without sensing it.
    pub fn always_knows(mut self) -> Self {
        self.role.always_knows = true;
        self
    }

    /// Sets how near a target must be for it to engage.
    pub fn engage_m(mut self, range_m: f64) -> Self {
        self.engage_m = Some(range_m);
        self
    }
}

impl Scenario {
    /// Changes nothing that matters if the vehicle is refused.
    fn add(
        &mut self,
        Spawn {
            mut role,
            vehicle,
            start,
            patrol,
            team,
            prey,
            engage_m,
        }: Spawn,
    ) -> Result<()> {
        refuse_unsimulated(&vehicle)?;
        if self.roles.iter().any(|other| other.name == role.name) {
            let problem = format!(
                "there is already a vehicle named '{}'; choose another name",
                role.name
            );
            return Err(Error::setting(Setting::Vehicle, problem));
        }
        role.engage_m = engage_m
            .or(role.neighbours_m.map(|it| it / 4.0))
            .unwrap_or(role.engage_m);
        allow("the heading", role.heading_deg, -360.0..=360.0)?;
        allow("the radius", role.radius_m, METRES)?;
        for range_m in [role.neighbours_m, role.range_finder_m, Some(role.engage_m)]
            .into_iter()
            .flatten()
        {
            allow("a range", range_m, METRES)?;
        }
        let known = self.planners.len();
        role.planner = self.planner_for(vehicle);
        let planner = &self.planners[role.planner];
        let stand = |place: Location| {
            let at = planner.terrain().frame().locate(place)?;
            let problem = || {
                format!(
                    "the vehicle cannot stand at {place}: it is blocked, too high or has no data. Move the point"
                )
            };
            resting_point(planner, at)
                .map(|_| at)
                .ok_or_else(|| Error::setting(Setting::Point, problem()))
        };
        let places = [start]
            .into_iter()
            .chain(patrol)
            .map(stand)
            .collect::<Result<Vec<_>>>();
        role.patrol = places.inspect_err(|_| self.planners.truncate(known))?;
        role.start = role.patrol.remove(0);
        role.team = self.team(team);
        role.prey_teams = prey.into_iter().map(|name| self.team(Some(name))).collect();
        self.roles.push(role);
        Ok(())
    }

    fn team(&mut self, name: Option<String>) -> usize {
        self.teams
            .iter()
            .position(|known| *known == name)
            .unwrap_or_else(|| {
                self.teams.push(name);
                self.teams.len() - 1
            })
    }
}

impl Simulation {
    /// Adds a vehicle, and gives its index.
    ///
    /// ```
    /// use switchback::sim::{Scenario, Simulation, Spawn};
    /// use switchback::{Frame, GridPoint, Terrain, Vehicle};
    ///
    /// let flat = Terrain::from_fn(Frame::local(40, 40, 5.0)?, |_, _| 0.0);
    /// let mut simulation = Simulation::new(Scenario::on(&flat));
    /// let scout = simulation.spawn(Spawn::new("scout", Vehicle::tank(), GridPoint::new(5.0, 5.0)))?;
    /// simulation.send(scout, GridPoint::new(30.0, 20.0))?;
    /// assert!((0..600).flat_map(|_| simulation.step()).any(|event| event.event == "arrived"));
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn spawn(&mut self, spawn: Spawn) -> Result<usize> {
        self.scenario.add(spawn)?;
        let index = self.state.agents.len();
        self.state
            .agents
            .push(Agent::starting(&self.scenario, index));
        self.teams.resize(self.scenario.teams.len(), Vec::new());
        self.teams[self.scenario.roles[index].team].push(index);
        self.crowd = crowd(&self.scenario, &self.state.agents);
        Ok(index)
    }

    /// Sends a vehicle to a place, where it waits. It neither patrols nor hunts until it is [released](Self::release).
    pub fn send(&mut self, vehicle: usize, goal: impl Into<Location>) -> Result<()> {
        let goal = self.scenario.terrain.frame().locate(goal.into())?;
        let planner = self.take_over(vehicle)?;
        self.state.agents[vehicle].go_to(&self.scenario.planners[planner], goal);
        Ok(())
    }

    /// Stops a vehicle, which likewise waits.
    pub fn halt(&mut self, vehicle: usize) -> Result<()> {
        let planner = self.take_over(vehicle)?;
        self.state.agents[vehicle].stop(&self.scenario.planners[planner], 0.0);
        Ok(())
    }

    /// Gives the index of its planner.
    fn take_over(&mut self, vehicle: usize) -> Result<usize> {
        let count = self.state.agents.len();
        let problem = || format!("there are {count} vehicles, and none has the index {vehicle}");
        let agent = self
            .state
            .agents
            .get_mut(vehicle)
            .ok_or_else(|| Error::setting(Setting::Vehicle, problem()))?;
        (agent.mode, agent.prey) = (Mode::Ordered, None);
        Ok(self.scenario.roles[vehicle].planner)
    }

    /// Changes the world, as [`Planner::edit`](crate::Planner::edit) does. A vehicle whose route is broken halts and plans
    /// again. If the edit is refused, nothing changes.
    pub fn edit(&mut self, edit: &Edit) -> Result<()> {
        let Self {
            scenario, state, ..
        } = self;
        let (mut ground, mut planners) = (scenario.ground.clone(), scenario.planners.clone());
        ground.edit(edit)?;
        let changes = planners
            .iter_mut()
            .map(|planner| planner.edit(edit))
            .collect::<Result<Vec<_>>>()?;
        for (agent, role) in state.agents.iter_mut().zip(&scenario.roles) {
            agent.heed(&planners[role.planner], &changes[role.planner]);
        }
        for chase in &mut state.chases {
            chase.reach = None;
        }
        (scenario.terrain, scenario.edits) = (ground.terrain().clone(), scenario.edits + 1);
        (scenario.ground, scenario.planners) = (ground, planners);
        self.maps.clear();
        self.crowd = crowd(&self.scenario, &self.state.agents);
        Ok(())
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

    /// Hands a vehicle that is driven or ordered back to its own orders.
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
            .filter(|agent| agent.is_commanded())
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
}
