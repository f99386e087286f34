//! The wind as a search meets it: how much longer each course on the grid takes than in still air.

use nalgebra::{Matrix2, Point2, Vector2};

use super::constraints::Constraints;
use crate::terrain::Terrain;
use crate::vehicle::{Objective, Vehicle};

#[derive(Debug, Clone, Copy)]
pub(crate) struct GridWind {
    /// From columns and rows to metres east and north, in the middle of the terrain.
    to_compass: Matrix2<f64>,
    /// The slowness straight downwind.
    least_slowness: f64,
}

impl GridWind {
    /// `None` unless the wind changes what is minimised.
    pub(super) fn of(terrain: &Terrain, vehicle: &Vehicle, objective: Objective) -> Option<Self> {
        if !vehicle.wind().blows() || objective.of_travel() == Objective::Distance {
            return None;
        }
        let frame = terrain.frame();
        let middle = Point2::from(frame.last() / 2.0);
        let steps_m = [Vector2::x(), Vector2::y()]
            .map(|step| frame.offset_m(middle.into(), (middle + step).into()));
        Some(Self {
            to_compass: Matrix2::from_columns(&steps_m),
            least_slowness: vehicle.slowness_in_wind(vehicle.wind().velocity_m_s()),
        })
    }
}

impl Constraints {
    /// The metres of air that are flown through for each metre of ground along a step, which is in cells.
    #[inline]
    pub fn slowness(&self, step: Vector2<f64>) -> f64 {
        match &self.wind {
            Some(wind) => self
                .vehicle
                .slowness_in_wind(wind.to_compass * step * self.sense()),
            None => 1.0,
        }
    }

    /// The least of that on any course.
    #[inline]
    pub fn least_slowness(&self) -> f64 {
        self.wind.map_or(1.0, |wind| wind.least_slowness)
    }

    /// The least air that is flown through by a way of `run_m` whose ends are `step` and `straight_m` apart. It is
    /// a close estimate, and no bound, if the way is far from straight.
    #[inline]
    pub fn least_air_run_m(&self, step: Vector2<f64>, straight_m: f64, run_m: f64) -> f64 {
        if self.wind.is_none() {
            return run_m;
        }
        let slowness = self.slowness(step);
        straight_m * slowness + (run_m - straight_m) * slowness.min(1.0)
    }
}
