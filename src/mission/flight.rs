//! The path that a vehicle takes over a course, in each way that its autopilot might fly it.

use nalgebra::{Point2, Point3};

use super::airframe::Airframe;
use super::autopilot::Autopilot;
use super::stop::Course;
use super::{aeroplane, rotorcraft};
use crate::terrain::Terrain;
use crate::vehicle::Vehicle;

/// A flight is followed this far: 5,000 km of an aeroplane's, which is beyond any that flies such a mission.
pub(super) const MOST_FIXES: usize = 500_000;

/// Which limits hold on a stretch of a flight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// All of them.
    Cruise,
    /// A take-off or a landing: all but the clearance and the pitch.
    NearGround,
    /// None, as the way is unknown.
    Gap,
}

/// A point of a flight, and the stretch that ends there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fix {
    /// In cells and metres.
    pub point: Point3<f64>,
    /// How far above that it may be instead, or below if this is negative, when it leads its leg's altitude.
    pub lead_m: f64,
    /// The index of the stop that it is making for.
    pub stop: usize,
    /// How far along the leg to that stop it is, from 0 to 1.
    pub share: f64,
    pub phase: Phase,
}

impl Fix {
    pub fn place(&self) -> Point2<f64> {
        self.point.xy()
    }

    pub fn lowest_m(&self) -> f64 {
        self.point.z + self.lead_m.min(0.0)
    }

    pub fn highest_m(&self) -> f64 {
        self.point.z + self.lead_m.max(0.0)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Flight {
    pub fixes: Vec<Fix>,
    pub time_s: f64,
}

impl Flight {
    pub fn from_home(course: &Course) -> Self {
        let home = Fix {
            point: course.home,
            lead_m: 0.0,
            stop: 0,
            share: 0.0,
            phase: Phase::Gap,
        };
        Self {
            fixes: vec![home],
            time_s: 0.0,
        }
    }

    pub fn last(&self) -> Fix {
        self.fixes[self.fixes.len() - 1]
    }

    pub fn is_cut_short(&self) -> bool {
        self.fixes.len() >= MOST_FIXES
    }

    /// The longest runs of stretches in one phase. Each starts at the fix that ends the one before.
    pub fn runs(&self) -> impl Iterator<Item = (Phase, &[Fix])> {
        let mut start = 0;
        self.fixes[1..]
            .chunk_by(|one, next| one.phase == next.phase)
            .map(move |run| {
                let with_start = &self.fixes[start..=start + run.len()];
                start += run.len();
                (run[0].phase, with_start)
            })
    }
}

/// Every way in which one of these autopilots might fly the course. The first is the likeliest.
pub(super) fn flights(
    course: &Course,
    terrain: &Terrain,
    vehicle: &Vehicle,
    autopilots: &[Autopilot],
) -> Vec<Flight> {
    match course.airframe {
        Airframe::Aeroplane => aeroplane::flights(course, terrain, vehicle, autopilots),
        Airframe::Rotorcraft | Airframe::Rover => rotorcraft::flights(course, terrain, vehicle),
    }
}
