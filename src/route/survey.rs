//! The worst of everything along one leg, and where it occurs.

use nalgebra::{Point2, Point3};

use super::allowance::HEIGHT_ALLOWANCE_M;
use crate::legs::{LegValidator, Strictness};

/// Rounding in a file may make a leg clip a patch that it was planned to miss.
pub(super) const FORGIVEN_CELLS: f64 = 0.999e-3;

/// The greatest of some values, and the fraction of the leg at which it was seen.
#[derive(Debug, Clone, Copy)]
pub(super) struct Peak {
    pub value: f64,
    pub t: f64,
}

impl Default for Peak {
    fn default() -> Self {
        Self {
            value: f64::NEG_INFINITY,
            t: 0.0,
        }
    }
}

impl Peak {
    /// A grade as an angle.
    pub fn in_degrees(self) -> Self {
        Self {
            value: self.value.atan().to_degrees(),
            ..self
        }
    }

    fn see(&mut self, value: f64, t: f64) {
        if value > self.value {
            *self = Self { value, t };
        }
    }
}

/// Slopes are grades.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub climb: Peak,
    pub descent: Peak,
    pub side: Peak,
    pub slope: Peak,
    /// Metres under the ground, which in the air is the highest within the margin.
    pub depth: Peak,
    /// The same, without the margin.
    pub depth_beneath: Peak,
    /// Metres over the ground.
    pub height: Peak,
    pub first_void_t: Option<f64>,
    pub ascent_m: f64,
}

impl Survey {
    pub fn of(legs: &LegValidator, from: Point3<f64>, to: Point3<f64>) -> Self {
        let (mut survey, leg, rise_m) = (Self::default(), [from.xy(), to.xy()], to.z - from.z);
        let mut moved = false;
        legs.terrain.walk(leg, FORGIVEN_CELLS, |piece| {
            moved = true;
            let t = piece.crossing.t;
            if piece.patch.is_void() {
                survey.first_void_t.get_or_insert(t[0]);
                return true;
            }
            let ((along, across), ground) = (piece.grades(), piece.ground());
            for end in 0..2 {
                let pitch = if legs.raised().is_some() {
                    rise_m / piece.heading.run_m
                } else {
                    along[end]
                };
                survey.climb.see(pitch, t[end]);
                survey.descent.see(-pitch, t[end]);
                survey.side.see(across[end].abs(), t[end]);
                survey.slope.see(
                    (along[end] * along[end] + across[end] * across[end]).sqrt(),
                    t[end],
                );
            }
            if legs.raised().is_some() {
                let ground = ground.above(from.z + rise_m * t[0], from.z + rise_m * t[1]);
                for (peak, (fraction, value)) in [
                    (&mut survey.depth, ground.highest()),
                    (&mut survey.height, ground.negated().highest()),
                ] {
                    peak.see(value, piece.t(fraction));
                }
            } else if !piece.crossing.is_twin {
                let (top_m, bottom_m) = (ground.highest().1, -ground.negated().highest().1);
                let travelled_m = 2.0 * (top_m - bottom_m) - (ground.exit - ground.entry).abs();
                survey.ascent_m += (travelled_m + ground.exit - ground.entry) / 2.0;
            }
            true
        });
        if !moved {
            survey.stand(legs, from, to);
        }
        survey.depth_beneath = survey.depth;
        if let Some(legs) = legs.raised() {
            survey.ascent_m = rise_m.max(0.0);
            legs.ground_beside(leg, Strictness::Checking, |t, ground_m| {
                survey.depth.see(ground_m - (from.z + rise_m * t), t);
                true
            });
        }
        survey
    }

    /// The slopes within the tolerance of a leg on the ground, wherever they may be over a limit.
    pub fn beside(legs: &LegValidator, leg: [Point2<f64>; 2]) -> Self {
        let mut survey = Self::default();
        legs.ground_in_doubt(leg, Strictness::Checking, |it| {
            if it.along.is_nan() {
                survey.first_void_t.get_or_insert(it.t);
            }
            survey.climb.see(it.along, it.t);
            survey.descent.see(-it.along, it.t);
            survey.side.see(it.across.abs(), it.t);
            survey.slope.see(it.along.hypot(it.across), it.t);
            true
        });
        survey
    }

    /// The deepest cut or the highest fill, whichever is greater.
    pub fn off_the_ground(&self) -> Peak {
        if self.depth.value > self.height.value {
            self.depth
        } else {
            self.height
        }
    }

    /// A leg that is a single place seen from above.
    fn stand(&mut self, legs: &LegValidator, from: Point3<f64>, to: Point3<f64>) {
        let ground_m = legs.terrain.ground_m(from.xy());
        self.first_void_t = ground_m.is_nan().then_some(0.0);
        if legs.raised().is_some() {
            for (t, end) in [(0.0, from), (1.0, to)] {
                self.depth.see(ground_m - end.z, t);
                self.height.see(end.z - ground_m, t);
            }
            if (to.z - from.z).abs() > HEIGHT_ALLOWANCE_M {
                if to.z > from.z {
                    &mut self.climb
                } else {
                    &mut self.descent
                }
                .see(f64::INFINITY, 0.0);
            }
        }
    }
}
