//! A scenario: its ground, its vehicles and their orders.

use std::ops::RangeInclusive;

use nalgebra::Point3;

use super::fleet::{Job, Member};
use super::{RangeFinder, Sectors};
use crate::message::Setting;
use crate::{Error, GridPoint, Limit, Planner, Result, Spec, Terrain, Vehicle};

pub(super) const METRES: RangeInclusive<f64> = 0.0..=1e7;
pub(super) const STEPS_S: RangeInclusive<f64> = 0.001..=10.0;

/// What a simulation starts from. The same scenario always runs the same way.
#[derive(Debug, Clone)]
pub struct Scenario {
    pub(super) terrain: Terrain,
    /// It knows the obstacles, and the vehicles' planners are made from it.
    pub(super) ground: Planner,
    /// How many edits it has had.
    pub(super) edits: u64,
    /// Their names. That of the vehicles with no team is `None`.
    pub(super) teams: Vec<Option<String>>,
    /// One for each group of vehicles.
    pub(super) planners: Vec<Planner>,
    pub(super) roles: Vec<Role>,
    pub(super) depots: Vec<[f64; 2]>,
    pub(super) jobs: Vec<Job>,
    pub(super) seed: u64,
    pub(super) step_s: f64,
    pub(super) search_budget: u64,
    pub(super) ticks: u64,
    pub(super) files: Vec<std::path::PathBuf>,
}

/// What never changes about one vehicle.
#[derive(Debug, Clone)]
pub(super) struct Role {
    pub name: String,
    pub team: usize,
    pub prey_teams: Vec<usize>,
    pub planner: usize,
    pub start: GridPoint,
    pub heading_deg: f64,
    pub turn_deg_s: f64,
    pub radius_m: f64,
    pub patrol: Vec<GridPoint>,
    pub neighbours_m: Option<f64>,
    pub range_finder: Option<RangeFinder>,
    pub range_finder_m: Option<f64>,
    pub sectors: Option<Sectors>,
    pub always_knows: bool,
    pub engage_m: f64,
    pub engage_cone_deg: f64,
    pub member: Option<Member>,
}

impl Role {
    /// A vehicle with no team, orders or sensors.
    pub fn new(name: String, vehicle: &Vehicle, start: GridPoint) -> Self {
        Self {
            name,
            team: 0,
            prey_teams: Vec::new(),
            planner: 0,
            start,
            heading_deg: 0.0,
            turn_deg_s: vehicle.spec(Spec::TurnRate),
            radius_m: 2.0,
            patrol: Vec::new(),
            neighbours_m: None,
            range_finder: None,
            range_finder_m: None,
            sectors: None,
            always_knows: false,
            engage_m: 25.0,
            engage_cone_deg: 60.0,
            member: None,
        }
    }
}

impl Scenario {
    /// One with no vehicles yet, on your own terrain. [`Simulation::spawn`](super::Simulation::spawn) adds them.
    pub fn on(terrain: &Terrain) -> Self {
        Self::among(&Planner::new(terrain, Vehicle::land()))
    }

    /// The same with a planner's terrain, obstacles, costs, settings and threads. Its vehicle plays no part.
    pub fn among(planner: &Planner) -> Self {
        Self {
            terrain: planner.terrain().clone(),
            ground: planner.clone(),
            edits: 0,
            teams: Vec::new(),
            planners: Vec::new(),
            roles: Vec::new(),
            depots: Vec::new(),
            jobs: Vec::new(),
            seed: 0,
            step_s: 0.1,
            search_budget: 2000,
            ticks: 600,
            files: Vec::new(),
        }
    }

    /// Sets the simulated seconds of one step, from 0.001 to 10. It is 0.1 unless set.
    pub fn with_step_s(self, step_s: f64) -> Result<Self> {
        allow("the step", step_s, STEPS_S)?;
        Ok(Self { step_s, ..self })
    }

    /// Sets how many nodes a vehicle's search may expand in one step, which is at least 1. It is 2,000 unless set.
    #[must_use]
    pub fn with_search_budget(self, expansions: u64) -> Self {
        Self {
            search_budget: expansions.max(1),
            ..self
        }
    }

    /// The index of the planner for a vehicle. Those that are alike share one, and with it the edges that it has checked.
    pub(super) fn planner_for(&mut self, vehicle: Vehicle) -> usize {
        let known = self
            .planners
            .iter()
            .position(|planner| *planner.vehicle() == vehicle);
        known.unwrap_or_else(|| {
            self.planners
                .push(self.ground.clone().with_vehicle(vehicle));
            self.planners.len() - 1
        })
    }

    /// The files that it may read: its own, and those that it names.
    pub fn files(&self) -> &[std::path::PathBuf] {
        &self.files
    }

    /// How many steps it asks to be run for.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The simulated seconds of one step.
    pub fn step_s(&self) -> f64 {
        self.step_s
    }

    /// Its ground.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }
}

/// Where a vehicle rests at a place, in cells and metres, if it can.
pub(super) fn resting_point(planner: &Planner, at: GridPoint) -> Option<Point3<f64>> {
    planner
        .resting_altitude_m(at)
        .ok()
        .flatten()
        .map(|altitude_m| Point3::new(at.column, at.row, altitude_m))
}

pub(super) fn spot(at: GridPoint) -> [f64; 2] {
    [at.column, at.row]
}

pub(super) fn allow(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    let problem = || {
        format!(
            "{what} is {value}; give {} to {}",
            range.start(),
            range.end()
        )
    };
    range
        .contains(&value)
        .then_some(())
        .ok_or_else(|| Error::setting(Setting::Values, problem()))
}

/// Refuses a vehicle that has a limit which is not simulated.
pub(super) fn refuse_unsimulated(vehicle: &Vehicle) -> Result<()> {
    vehicle.validate()?;
    let limits = [Limit::Footprint, Limit::MinLeg, Limit::MaxCutFill];
    match limits
        .into_iter()
        .find(|&limit| vehicle.limit(limit).is_some())
    {
        Some(Limit::Footprint) => Err(Error::setting(
            Setting::Footprint,
            "is not simulated; give a margin in its place",
        )),
        Some(limit) => {
            let problem = format!(
                "is for laying out a road, not for driving. Drop it, in a scenario file with settings = {{ {} = \"none\" }}",
                limit.name()
            );
            Err(Error::setting(limit.setting(), problem))
        }
        None => Ok(()),
    }
}
