//! The three ways in which a vehicle follows a mission, and how fast it can change its height.

use nalgebra::Vector2;

use crate::vehicle::{Limit, Spec, Vehicle};

/// The kind of vehicle that a mission is planned for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Airframe {
    /// It needs speed to stay up: it climbs out, turns in arcs, circles to wait and glides in.
    Aeroplane,
    /// It rises and lands vertically, and keeps to straight legs.
    Rotorcraft,
    /// It stays on the ground.
    Rover,
}

impl Airframe {
    /// An aircraft with a turn radius is an aeroplane.
    pub fn of(vehicle: &Vehicle) -> Self {
        let has_radius = vehicle.has_turn_radius();
        match (vehicle.flies(), has_radius) {
            (false, _) => Self::Rover,
            (true, true) => Self::Aeroplane,
            (true, false) => Self::Rotorcraft,
        }
    }
}

/// A value for going up and one for going down, both positive.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct UpDown {
    pub up: f64,
    pub down: f64,
}

impl UpDown {
    pub const UNLIMITED: Self = Self::both(f64::INFINITY);

    pub const fn both(value: f64) -> Self {
        Self {
            up: value,
            down: value,
        }
    }

    pub fn min(self, other: Self) -> Self {
        Self {
            up: self.up.min(other.up),
            down: self.down.min(other.down),
        }
    }

    pub fn times(self, factor: f64) -> Self {
        Self {
            up: self.up * factor,
            down: self.down * factor,
        }
    }
}

/// The vehicle's steepest grades in still air.
pub(super) fn pitch_grades(vehicle: &Vehicle) -> UpDown {
    let grade = |limit| match vehicle.limit(limit) {
        Some(degrees) if degrees < 90.0 => degrees.to_radians().tan(),
        _ => f64::INFINITY,
    };
    UpDown {
        up: grade(Limit::MaxClimb),
        down: grade(Limit::MaxDescent),
    }
}

/// The vehicle's rates of climb and descent.
pub(super) fn rates_m_s(vehicle: &Vehicle) -> UpDown {
    UpDown {
        up: vehicle.spec(Spec::ClimbRate),
        down: vehicle.spec(Spec::DescentRate),
    }
}

/// An aeroplane's steepest grades over the ground on a course, by both its pitch and its rates.
pub(super) fn aeroplane_grades(
    vehicle: &Vehicle,
    most_m_s: UpDown,
    course: Vector2<f64>,
) -> UpDown {
    let by_rates = rates_m_s(vehicle)
        .min(most_m_s)
        .times(1.0 / vehicle.spec(Spec::Speed));
    pitch_grades(vehicle)
        .min(by_rates)
        .times(vehicle.pitch_fraction_in_wind(course))
}
