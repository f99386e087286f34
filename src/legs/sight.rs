//! Rules of sight as obstacles: closed cells on the ground, and floors and roofs in the air.

use nalgebra::Point3;

use super::constraints::Constraints;
use super::obstacles::Obstacles;
use crate::layers::{Sight, Stay};
use crate::terrain::Terrain;
use crate::vehicle::Vehicle;

/// How far into a shadow, or out of one, a checked route may be rounded.
const SLACK_M: f64 = 0.05;

impl Obstacles {
    pub fn with_sights(mut self, terrain: &Terrain, vehicle: &Vehicle, sights: Vec<Sight>) -> Self {
        self.sights = sights.into();
        if vehicle.flies() {
            self.zones = self.zones.with_sights(self.sights.clone());
        } else {
            self.masks
                .extend(self.sights.iter().map(|sight| sight.mask(terrain)));
            self.may_block |= !self.sights.is_empty();
        }
        self
    }
}

impl Constraints {
    /// A rule of sight that a leg breaks, and the fraction of the leg at which it first does.
    pub fn broken_sight(&self, from: Point3<f64>, to: Point3<f64>) -> Option<(Stay, f64)> {
        self.obstacles.sights.iter().find_map(|sight| {
            let mut first_t = None;
            sight.met([from.xy(), to.xy()], |fractions, [floor_m, top_m]| {
                let [entry_m, exit_m] = fractions.map(|t| from.z + (to.z - from.z) * t);
                let passes = entry_m.min(exit_m) >= top_m - SLACK_M
                    || entry_m.max(exit_m) <= floor_m + SLACK_M;
                // On the ground, a roof over a hidden vehicle is no matter.
                let is_kept = if self.vehicle.flies() {
                    passes
                } else {
                    floor_m.is_finite()
                };
                if !is_kept {
                    first_t.get_or_insert(fractions[0]);
                }
            });
            Some((sight.stay, first_t?))
        })
    }
}
