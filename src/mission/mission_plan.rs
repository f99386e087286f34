//! What planning a mission gives.

use super::allowance::Allowance;
use super::model::Mission;
use super::work::Photo;
use crate::message::Notice;
use crate::planner::Plan;
use crate::route::{Report, Route};

/// A mission that keeps every limit, and the route that it flies.
#[derive(Debug, Clone)]
pub struct MissionPlan {
    pub(super) mission: Mission,
    pub(super) report: Report,
    pub(super) cruise: Plan,
    pub(super) goal: usize,
    pub(super) allowance: Allowance,
    /// Those of its passes, if it is a sortie of a survey.
    pub(crate) photos: Vec<Photo>,
}

impl MissionPlan {
    /// What the autopilot is told.
    pub fn mission(&self) -> &Mission {
        &self.mission
    }

    /// The path that is flown or driven, from the ground to the ground.
    pub fn route(&self) -> &Route {
        &self.report.routes[0]
    }

    /// Its check. That has no breach, unless a request wrote an aeroplane's `.waypoints` for no autopilot in particular,
    /// and ArduPlane cannot climb over the ground on some return.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The plan that it was made from, which leaves out the take-off and the landing and keeps to narrower limits.
    pub fn cruise(&self) -> &Plan {
        &self.cruise
    }

    /// Which of the trip's goals it ends at, from 0.
    pub fn goal(&self) -> usize {
        self.goal
    }

    /// The notes and warnings to show to whoever flies it.
    pub fn notes(&self) -> &[Notice] {
        &self.mission.notes
    }

    /// How far inside each limit of height the flight is kept, in metres.
    pub fn height_allowance_m(&self) -> f64 {
        self.allowance.height_m
    }

    /// How far beyond the margin it is kept from ground and zones at its sides, in metres.
    pub fn side_allowance_m(&self) -> f64 {
        self.allowance.side_m
    }
}
