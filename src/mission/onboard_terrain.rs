//! The ground as ArduPilot holds it, which is what an altitude above the terrain is measured from.
//!
//! It has heights only on a square grid, and interpolates between them. Where that grid's lines fall is unknown, so it
//! is tried at many offsets. The grid is also shifted up or down, to agree with the ground at home.

use nalgebra::{Point2, Vector2};

use super::flight_plan::FlightPlan;
use super::parameters::{TERRAIN_OFS_MAX, TERRAIN_SPACING};
use crate::profile::Interval;
use crate::terrain::Terrain;

/// The offsets that are tried along each axis of the grid.
const OFFSETS: usize = 8;
/// No terrain data is finer or coarser.
const SPACINGS_M: [f64; 2] = [1.0, 10_000.0];

#[derive(Clone)]
pub(super) struct OnboardTerrain {
    terrain: Terrain,
    home: Point2<f64>,
    spacing_m: f64,
    /// For each offset, how far the grid is shifted up.
    shifts_m: Vec<f64>,
}

impl OnboardTerrain {
    pub fn new(terrain: &Terrain, flight_plan: &FlightPlan) -> Self {
        let most_shift_m = flight_plan.get(TERRAIN_OFS_MAX).max(0.0);
        let mut onboard = Self {
            terrain: terrain.clone(),
            home: flight_plan.home.xy(),
            spacing_m: flight_plan
                .get(TERRAIN_SPACING)
                .clamp(SPACINGS_M[0], SPACINGS_M[1]),
            shifts_m: Vec::new(),
        };
        let shift_m = |error_m: f64| (-error_m).clamp(-most_shift_m, most_shift_m);
        onboard.shifts_m = onboard.grid_errors_m(onboard.home).map(shift_m).collect();
        onboard
    }

    /// The error is known this often along a leg.
    pub fn step_m(&self) -> f64 {
        self.spacing_m / OFFSETS as f64
    }

    /// How far under and over the DEM the ground on board may be at a place. It always holds 0.
    pub fn error_m(&self, at: Point2<f64>) -> Interval {
        let errors_m = self.grid_errors_m(at).zip(&self.shifts_m);
        errors_m.fold(Interval::only(0.0), |range, (error_m, shift_m)| Interval {
            low_m: range.low_m.min(error_m + shift_m),
            high_m: range.high_m.max(error_m + shift_m),
        })
    }

    /// For each offset, the grid's height less the DEM's.
    fn grid_errors_m(&self, at: Point2<f64>) -> impl Iterator<Item = f64> {
        let grid = self.terrain.frame();
        let ground_m = self.terrain.ground_m(grid.clamp(at));
        let from_home = grid.offset_m(self.home.into(), at.into()) / self.spacing_m;
        let [east, north] = [Vector2::x(), Vector2::y()]
            .map(|axis| Point2::from(grid.moved(at.into(), axis * self.spacing_m)) - at);
        (0..OFFSETS * OFFSETS).map(move |index| {
            let offset =
                Vector2::new(index % OFFSETS, index / OFFSETS).cast::<f64>() / OFFSETS as f64;
            let within = (from_home + offset).map(|squares| squares.rem_euclid(1.0));
            let corner_m = |right: f64, up: f64| {
                let corner = at + east * (right - within.x) + north * (up - within.y);
                let weight = (1.0 - (right - within.x).abs()) * (1.0 - (up - within.y).abs());
                // Where the DEM has nothing, nothing is known of the error.
                Some(self.terrain.ground_m(grid.clamp(corner)) - ground_m)
                    .filter(|rise_m| !rise_m.is_nan())
                    .map_or(0.0, |rise_m| weight * rise_m)
            };
            corner_m(0.0, 0.0) + corner_m(1.0, 0.0) + corner_m(0.0, 1.0) + corner_m(1.0, 1.0)
        })
    }
}
