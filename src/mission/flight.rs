//! The path that a vehicle takes over a flight plan, in each way that its autopilot might fly it.

use nalgebra::{Point2, Point3};

use super::flight_plan::FlightPlan;
use crate::profile::Interval;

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
    /// How far under and over that it may be instead, when it leads its leg's altitude or holds coarser ground.
    pub stray: Interval,
    /// Since the launch.
    pub time_s: f64,
    /// The index of the setpoint that it is making for.
    pub setpoint: usize,
    /// How far along the leg to that setpoint it is, from 0 to 1.
    pub fraction: f64,
    pub phase: Phase,
}

impl Fix {
    pub fn place(&self) -> Point2<f64> {
        self.point.xy()
    }

    pub fn lowest_m(&self) -> f64 {
        self.point.z + self.stray.low_m
    }

    pub fn highest_m(&self) -> f64 {
        self.point.z + self.stray.high_m
    }
}

#[derive(Debug, Clone)]
pub(super) struct Flight {
    pub fixes: Vec<Fix>,
    pub time_s: f64,
}

impl Flight {
    pub fn from_home(flight_plan: &FlightPlan) -> Self {
        let home = Fix {
            point: flight_plan.home,
            stray: Interval::only(0.0),
            time_s: 0.0,
            setpoint: 0,
            fraction: 0.0,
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

    /// Goes on to a point, which it reaches now.
    pub fn push(
        &mut self,
        point: Point3<f64>,
        setpoint: usize,
        fraction: f64,
        phase: Phase,
    ) -> &mut Fix {
        self.fixes.push_mut(Fix {
            point,
            stray: Interval::only(0.0),
            time_s: self.time_s,
            setpoint,
            fraction,
            phase,
        })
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
