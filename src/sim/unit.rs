//! One vehicle of a simulation, as it is now.

use nalgebra::Point3;

use super::agent::Agent;
use super::scenario::Role;
use super::simulation::Event;
use super::{Body, Mode, Neighbour, Ranges, Simulation};
use crate::{GridPoint, Planner};

/// A view of one vehicle. Its sensors are read when they are asked for.
#[derive(Debug, Clone, Copy)]
pub struct Unit<'a> {
    pub(super) simulation: &'a Simulation,
    pub(super) index: usize,
}

impl<'a> Unit<'a> {
    /// Its name.
    pub fn name(&self) -> &'a str {
        &self.role().name
    }

    /// The index of its team, in the order of their names in a scenario file, where those with no team come last. Teams
    /// that a [`Spawn`](super::Spawn) brings follow in turn.
    pub fn team(&self) -> usize {
        self.role().team
    }

    /// The planner that knows its limits and its obstacles.
    pub fn planner(&self) -> &'a Planner {
        &self.simulation.scenario.planners[self.role().planner]
    }

    /// Its place, its heading and the altitude of its eye.
    pub fn body(&self) -> Body {
        self.simulation.crowd.bodies()[self.index]
    }

    /// Its place in the DEM's coordinates, and its altitude in metres.
    pub fn point(&self) -> Point3<f64> {
        let at = self.planner().terrain().frame().to_map(self.body().at);
        Point3::new(at.x, at.y, self.agent().follower.altitude_m(self.planner()))
    }

    /// What it is doing.
    pub fn mode(&self) -> Mode {
        self.agent().mode
    }

    /// What it is making for, in words.
    pub fn activity(&self) -> String {
        let (agent, roles) = (self.agent(), &self.simulation.scenario.roles);
        let goal = match (self.member(), agent.prey, agent.goal()) {
            (Some(member), ..) => self.simulation.state.fleet.activity(member),
            (_, Some(prey), _) => roles[prey].name.clone(),
            (_, _, Some(goal)) => format!("cell {:.0},{:.0}", goal.column, goal.row),
            _ => String::new(),
        };
        if agent.is_partial {
            format!("{goal} (partial)")
        } else {
            goal
        }
    }

    /// Where it is making for.
    pub fn goal(&self) -> Option<GridPoint> {
        self.agent().goal()
    }

    /// Whether its route stops short of its goal.
    pub fn is_partial(&self) -> bool {
        self.agent().is_partial
    }

    /// Whether its search is part way through, and goes on in the next step.
    pub fn is_searching(&self) -> bool {
        self.agent().searched.is_some()
    }

    /// The last 4,096 waypoints that it has passed, and then where it is, as [`Planner::check`] takes them.
    pub fn track(&self) -> Vec<Point3<f64>> {
        self.agent()
            .follower
            .track(self.planner().terrain().frame())
    }

    /// Where it is, and then each waypoint ahead.
    pub fn way_ahead(&self) -> Vec<Point3<f64>> {
        self.agent()
            .follower
            .way_ahead(self.planner().terrain().frame())
    }

    /// The metres that it has travelled.
    pub fn travelled_m(&self) -> f64 {
        self.agent().travelled_m
    }

    /// How many engagements it has reported.
    pub fn engagements(&self) -> u64 {
        self.agent().engagements
    }

    /// The metres that its fuel will take it, if it is in the fleet.
    pub fn fuel_m(&self) -> Option<f64> {
        self.member()
            .map(|member| self.simulation.state.fleet.fuel_m(member))
    }

    /// The jobs that it has delivered, if it is in the fleet.
    pub fn delivered(&self) -> Option<u32> {
        self.member()
            .map(|member| self.simulation.state.fleet.delivered(member))
    }

    /// Its trust, from -1 to 1, in each other vehicle of the fleet, by name.
    pub fn trust(&self) -> Vec<(&'a str, f64)> {
        let Simulation {
            scenario,
            state,
            members,
            ..
        } = self.simulation;
        let scores = self
            .member()
            .into_iter()
            .flat_map(|member| members.iter().zip(state.fleet.trust(member)));
        scores
            .filter(|(other, _)| **other != self.index)
            .map(|(&other, &trust)| (scenario.roles[other].name.as_str(), trust))
            .collect()
    }

    /// What its range finder reads, if it has one, and each ray's bearing from its heading in degrees.
    pub fn ranges(&self) -> Option<(Ranges, Vec<f64>)> {
        let finder = self.role().range_finder.as_ref()?;
        Some((
            finder.read(self.planner(), &self.body()).ok()?,
            finder.bearings_deg(),
        ))
    }

    /// The range of its range finder in metres, if it has one.
    pub fn range_m(&self) -> Option<f64> {
        self.role().range_finder_m
    }

    /// The radius in metres within which it senses neighbours, if it does.
    pub fn neighbours_m(&self) -> Option<f64> {
        self.role().neighbours_m
    }

    /// The vehicles that it senses, nearest first, if it has that sensor.
    pub fn neighbours(&self) -> Option<Vec<Neighbour>> {
        self.role()
            .neighbours_m
            .map(|radius_m| self.simulation.crowd.neighbours(self.index, radius_m))
    }

    /// How many vehicles are in each of its sectors, if it has them.
    pub fn sectors(&self) -> Option<Vec<usize>> {
        self.role()
            .sectors
            .as_ref()
            .map(|sectors| sectors.count(&self.simulation.crowd, self.index))
    }

    fn role(&self) -> &'a Role {
        &self.simulation.scenario.roles[self.index]
    }

    fn agent(&self) -> &'a Agent {
        &self.simulation.state.agents[self.index]
    }

    fn member(&self) -> Option<usize> {
        self.simulation.members.binary_search(&self.index).ok()
    }
}

impl Simulation {
    /// Its vehicles, in the scenario's order.
    pub fn vehicles(&self) -> impl ExactSizeIterator<Item = Unit<'_>> {
        (0..self.state.agents.len()).map(|index| Unit {
            simulation: self,
            index,
        })
    }

    pub(super) fn take_events(&mut self) -> Vec<Event> {
        let (tick, time_s, mut events) = (self.state.tick, self.time_s(), Vec::new());
        for index in 0..self.state.agents.len() {
            for deed in std::mem::take(&mut self.state.agents[index].deeds) {
                let (name, at): (_, Point3<f64>) = (
                    |index: usize| self.scenario.roles[index].name.clone(),
                    Unit {
                        simulation: self,
                        index,
                    }
                    .point(),
                );
                events.push(Event {
                    tick,
                    time_s,
                    vehicle: name(index),
                    event: deed.event,
                    other: deed.other.map(name),
                    reason: deed.reason,
                    at: at.into(),
                });
            }
        }
        events
    }
}
