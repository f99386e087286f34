//! A road that exists, for a land vehicle to follow.

use crate::terrain::Location;
use crate::vehicle::{Spec, Vehicle};

/// A vehicle up to this heavy is a robot, which may use paths...
const HEAVIEST_ROBOT_KG: f64 = 500.0;
/// ...and one over this is a heavy goods vehicle, as European law has it.
const HEAVIEST_CAR_KG: f64 = 3_500.0;

/// A kind of traffic that a road may be open to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Traffic {
    /// A walker.
    Foot,
    /// A vehicle of up to 500 kg.
    Robot,
    /// A vehicle of up to 3.5 t.
    Car,
    /// Any heavier vehicle.
    Truck,
}

impl Traffic {
    pub(crate) const ALL: [Self; 4] = [Self::Foot, Self::Robot, Self::Car, Self::Truck];

    /// The kind that a vehicle is.
    pub fn of(vehicle: &Vehicle) -> Self {
        match vehicle.spec(Spec::Mass) {
            _ if vehicle.walks() => Self::Foot,
            ..=HEAVIEST_ROBOT_KG => Self::Robot,
            ..=HEAVIEST_CAR_KG => Self::Car,
            _ => Self::Truck,
        }
    }
}

/// What carries a road off the ground.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Structure {
    Bridge,
    Tunnel,
}

/// A road's centre line. Unless it is told otherwise, any land vehicle may follow it either way, and join or leave it
/// anywhere.
///
/// On it the limits of slope, tolerance, turn radius and least leg do not apply, since a DEM does not resolve a road. It
/// crosses barriers and closed land cover, and never opens a mask. Only a bridge or a tunnel passes a polygon.
#[derive(Debug, Clone, PartialEq)]
pub struct Road {
    pub(crate) line: Vec<Location>,
    /// Along the line, and against it.
    pub(crate) speeds_m_s: [Option<f64>; 2],
    pub(crate) name: Option<String>,
    pub(crate) is_one_way: bool,
    pub(crate) structure: Option<Structure>,
    /// Indexed by [`Traffic`].
    pub(crate) is_open_to: [bool; Traffic::ALL.len()],
    pub(crate) heaviest_kg: f64,
}

impl Road {
    /// A road through these places, which need not lie within the DEM.
    pub fn new(line: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self {
            line: line.into_iter().map(Into::into).collect(),
            speeds_m_s: [None; 2],
            name: None,
            is_one_way: false,
            structure: None,
            is_open_to: [true; Traffic::ALL.len()],
            heaviest_kg: f64::INFINITY,
        }
    }

    /// The speed on it. See [`Planner::road_speed_m_s`](crate::Planner::road_speed_m_s) for a road that has none.
    #[must_use]
    pub fn speed_m_s(mut self, speed_m_s: f64) -> Self {
        self.speeds_m_s = [Some(speed_m_s); 2];
        self
    }

    /// Gives it a name, for pictures.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Wheels and tracks may follow it only from its first place towards its last.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self {
            is_one_way: true,
            ..self
        }
    }

    /// It runs at one grade between the ground at its two ends, is entered only there, and joins nothing that it crosses.
    /// It passes a zone that is [water](crate::Zone::water), or that is as narrow as a river.
    #[must_use]
    pub fn bridge(self) -> Self {
        Self {
            structure: Some(Structure::Bridge),
            ..self
        }
    }

    /// As [`Road::bridge`], under the ground.
    #[must_use]
    pub fn tunnel(self) -> Self {
        Self {
            structure: Some(Structure::Tunnel),
            ..self
        }
    }

    /// It is no road for this kind of traffic.
    #[must_use]
    pub fn closed_to(mut self, traffic: Traffic) -> Self {
        self.is_open_to[traffic as usize] = false;
        self
    }
}
