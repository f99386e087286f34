//! The ground of a survey, on a map in metres, and how its relief narrows what the camera sees.

use std::sync::Arc;

use nalgebra::{Matrix2, Point2, Vector2};

use super::track::{Track, across};
use crate::mission::Datum;
use crate::terrain::Terrain;

/// The edge of what is seen is looked for in this many steps to a level half swath, and this many half swaths out.
const STEPS_OF_A_HALF: u32 = 6;
const MOST_HALVES: u32 = 2;
/// The ground between two lines is sampled this many times.
const SAMPLES_BETWEEN_LINES: u32 = 6;

#[derive(Clone)]
pub(super) struct Ground {
    pub terrain: Terrain,
    /// In cells.
    origin: Point2<f64>,
    to_metres: Matrix2<f64>,
    to_cells: Matrix2<f64>,
}

impl Ground {
    pub fn around(terrain: &Terrain, origin: Point2<f64>) -> Self {
        let to_metres = terrain.frame().to_metres(origin);
        let to_cells = to_metres.try_inverse().unwrap_or_default();
        Self {
            terrain: terrain.clone(),
            origin,
            to_metres,
            to_cells,
        }
    }

    pub fn metres(&self, cells: Point2<f64>) -> Point2<f64> {
        (self.to_metres * (cells - self.origin)).into()
    }

    pub fn cells(&self, metres: Point2<f64>) -> Point2<f64> {
        self.origin + self.to_cells * metres.coords
    }

    pub fn in_cells(&self, track: &[Point2<f64>]) -> Track {
        track.iter().map(|&at| self.cells(at)).collect()
    }

    pub fn height_m(&self, at: Point2<f64>) -> Option<f64> {
        self.terrain.height_m(self.cells(at).into())
    }

    /// Along a direction, the length over which a camera that follows the ground sees a place, as a fraction of that on
    /// level ground. On a ridge it is under 1, since the camera sinks on both sides.
    pub fn view_fraction(
        &self,
        at: Point2<f64>,
        direction: Vector2<f64>,
        height_m: f64,
        footprint_m: f64,
    ) -> f64 {
        let Some(own_m) = self.height_m(at) else {
            return 1.0;
        };
        let halves = |sign: f64| {
            // How much further out the place would still be seen, in half swaths.
            let mut spare = 1.0;
            for step in 1..=MOST_HALVES * STEPS_OF_A_HALF {
                let out = f64::from(step) / f64::from(STEPS_OF_A_HALF);
                let ground_m = self
                    .height_m(at + direction * (sign * out * footprint_m / 2.0))
                    .unwrap_or(own_m);
                let before =
                    std::mem::replace(&mut spare, (ground_m + height_m - own_m) / height_m - out);
                if spare < 0.0 {
                    return out + spare / (before - spare) / f64::from(STEPS_OF_A_HALF);
                }
            }
            f64::from(MOST_HALVES)
        };
        (halves(1.0) + halves(-1.0)) / 2.0
    }

    /// The ground under a line, less the depth of any gully between it and the next, which would be seen from too high.
    pub fn datum(&self, course: Vector2<f64>, spacing_m: f64) -> Datum {
        let (terrain, to_next) = (
            self.terrain.clone(),
            self.to_cells * across(course) * spacing_m,
        );
        Arc::new(move |at| {
            let own_m = terrain.height_m(at.into())?;
            let depth_m = |sign: f64| {
                let beside_m = |sample: u32| {
                    let place = at
                        + to_next * (sign * f64::from(sample) / f64::from(SAMPLES_BETWEEN_LINES));
                    terrain.height_m(place.into()).unwrap_or(own_m)
                };
                let rim_m = own_m.min(beside_m(SAMPLES_BETWEEN_LINES));
                rim_m
                    - (1..SAMPLES_BETWEEN_LINES)
                        .map(beside_m)
                        .fold(rim_m, f64::min)
            };
            Some(own_m - depth_m(1.0).max(depth_m(-1.0)))
        })
    }
}
