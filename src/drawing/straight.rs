//! The straight line from the start towards the goal, as far as the vehicle can follow it.

use nalgebra::{Point2, Point3};

use crate::error::Result;
use crate::planner::{Place, Planner};
use crate::route::Fault;
use crate::vehicle::Limit;

/// The fraction of the line to within which its first fault is found.
const PRECISION: f64 = 1e-6;

/// The straight line from a start towards a goal, and where a vehicle on it would first break a limit.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Straight {
    /// All of the line, at the heights that the vehicle would have.
    pub line: Vec<Point3<f64>>,
    /// The first fault and its place, if it has one.
    pub stop: Option<(Point3<f64>, Fault)>,
}

impl Straight {
    /// Finds the first fault by bisection, since a check gives the worst place of a fault and not the first.
    pub fn attempt(planner: &Planner, start: Place, goal: Place) -> Result<Self> {
        let planner = planner.trying(planner.vehicle().clone().without(Limit::MinLeg));
        let legs = planner.legs()?;
        let frame = planner.terrain().frame();
        let point = |place: Place| -> Result<Point3<f64>> {
            let at = Point2::from(frame.locate(place.location())?);
            let given_m = place.altitude_over_m(legs.terrain.ground_m(at));
            Ok(at
                .coords
                .push(given_m.unwrap_or(legs.resting_height_m(at)))
                .into())
        };
        let start = point(start)?;
        let end = point(goal)?;
        let as_far_as =
            |fraction: f64| [start, start.lerp(&end, fraction)].map(|at| frame.point_to_map(at));
        let mut fault = planner
            .check(&as_far_as(1.0))?
            .first()
            .map(|breach| breach.fault);
        let mut kept = 0.0;
        let mut broken = 1.0;
        while fault.is_some() && broken - kept > PRECISION {
            let fraction = f64::midpoint(kept, broken);
            match planner.check(&as_far_as(fraction))?.first() {
                Some(breach) => {
                    broken = fraction;
                    fault = Some(breach.fault);
                }
                None => kept = fraction,
            }
        }
        let stopped = planner.route(&as_far_as(broken))?.in_cells()[1];
        let samples = planner.route(&as_far_as(1.0))?.profile().into_iter();
        let line =
            samples.map(|sample| Point3::new(sample.at.column, sample.at.row, sample.altitude_m));
        Ok(Self {
            line: line.collect(),
            stop: fault.map(|fault| (stopped, fault)),
        })
    }
}
