//! The circles that a road turns on, and the straights between them. Places are in metres.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Vector2};

use crate::lattice::unit;

/// A turn this far the wrong way, in radians, is rounding and not a whole circle.
const ROUNDING: f64 = 1e-5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Circle {
    pub centre: Point2<f64>,
    /// Positive if the heading grows round it. A corner has none.
    pub radius_m: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Straight {
    pub ends: [Point2<f64>; 2],
    /// A metre along it.
    pub ahead: Vector2<f64>,
    pub length_m: f64,
}

impl Straight {
    pub fn heading(&self) -> f64 {
        heading_of(self.ahead)
    }
}

impl Circle {
    pub fn corner(at: Point2<f64>) -> Self {
        Self {
            centre: at,
            radius_m: 0.0,
        }
    }

    /// The circle that passes a place on a heading.
    pub fn through(at: Point2<f64>, heading: f64, radius_m: f64) -> Self {
        Self {
            centre: at + across(unit(heading)) * radius_m,
            radius_m,
        }
    }

    pub fn side(&self) -> f64 {
        if self.radius_m < 0.0 { -1.0 } else { 1.0 }
    }

    /// Where a road on it faces this way.
    #[inline]
    pub fn facing(&self, ahead: Vector2<f64>) -> Point2<f64> {
        self.centre - across(ahead) * self.radius_m
    }

    #[inline]
    pub fn straight_to(&self, next: &Self) -> Option<Straight> {
        let between = next.centre - self.centre;
        let offset_m = next.radius_m - self.radius_m;
        let length_m2 = between.norm_squared() - offset_m * offset_m;
        (length_m2 > 0.0).then(|| {
            let length_m = length_m2.sqrt();
            let ahead = (between * length_m - across(between) * offset_m) / between.norm_squared();
            Straight {
                ends: [self.facing(ahead), next.facing(ahead)],
                ahead,
                length_m,
            }
        })
    }

    /// How far it turns from one heading to another, in radians. A corner turns the shorter way.
    #[inline]
    pub fn turn(&self, from: f64, to: f64) -> f64 {
        let turn = within_a_turn(self.side() * (to - from) + ROUNDING) - ROUNDING;
        match self.radius_m == 0.0 && turn > PI {
            true => TAU - turn,
            false => turn.max(0.0),
        }
    }
}

#[inline]
pub(super) fn within_a_turn(angle: f64) -> f64 {
    // Quicker than `rem_euclid`, for the angles of under four turns that it is given.
    let angle = angle + 4.0 * TAU;
    angle - TAU * f64::from((angle / TAU) as i32)
}

pub(super) fn heading_of(ahead: Vector2<f64>) -> f64 {
    ahead.y.atan2(ahead.x)
}

/// The vector a quarter turn on.
#[inline]
pub(super) fn across(ahead: Vector2<f64>) -> Vector2<f64> {
    Vector2::new(-ahead.y, ahead.x)
}
