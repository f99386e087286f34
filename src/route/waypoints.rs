//! The numbered points of a route or a mission, with the way to each.

use nalgebra::Point3;

use super::measure::measure;
use super::{Report, Route};
use crate::legs::{Constraints, LegValidator};

/// A point of a route, or a mission's item that has a place.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// From 1. A mission's is the one that its ground station shows.
    pub number: usize,
    /// In the DEM's coordinates and metres.
    pub at: Point3<f64>,
    /// Above the ground, where that is known.
    pub height_m: Option<f64>,
    /// From the start, seen from above.
    pub distance_m: f64,
    /// Since the start.
    pub time_s: f64,
    /// Used since the start.
    pub energy_j: f64,
}

impl Report {
    /// Its waypoints, in the order in which they are reached.
    pub fn waypoints(&self) -> Vec<Waypoint> {
        match &self.waypoints[..] {
            [] => self.routes.iter().flat_map(Route::waypoints).collect(),
            of_mission => of_mission.to_vec(),
        }
    }
}

impl Route {
    fn waypoints(&self) -> Vec<Waypoint> {
        let legs = LegValidator::new(Constraints::new(
            &self.terrain,
            &self.vehicle,
            self.obstacles.clone(),
            None,
        ));
        let (grid, path) = (self.terrain.frame(), self.in_cells());
        let (mut distance_m, mut time_s, mut energy_j) = (0.0, 0.0, 0.0);
        let waypoint = |(index, &point): (usize, &Point3<f64>)| {
            if let Some(&before) = index.checked_sub(1).map(|it| &path[it]) {
                let (leg, _) = measure(&legs, &[before, point]);
                distance_m += grid.run_m(before.xy(), point.xy());
                time_s += leg.time_s;
                energy_j += leg.energy_j;
            }
            Waypoint {
                number: index + 1,
                at: grid.point_to_map(point),
                height_m: self
                    .terrain
                    .height_m(point.xy().into())
                    .map(|ground_m| point.z - ground_m),
                distance_m,
                time_s,
                energy_j,
            }
        };
        path.iter().enumerate().map(waypoint).collect()
    }
}
