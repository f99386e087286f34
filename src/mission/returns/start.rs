//! The points of a flight from which returns are flown.

use nalgebra::{Point3, Vector2, Vector3};

use crate::mission::Airframe;
use crate::mission::flight::{Fix, Flight, Phase};
use crate::mission::flight_plan::FlightPlan;
use crate::terrain::Frame;

/// In a vertical climb or descent, a return starts this often.
const VERTICAL_STEP_M: f64 = 5.0;

/// A moment of the flight at which the aircraft turns for home.
#[derive(Debug, Clone, Copy)]
pub(in crate::mission) struct Start {
    /// The stretch of the flight that it is on, with its own `fraction` and `time_s`.
    pub fix: Fix,
    /// The lowest that the aircraft may be, in cells and metres.
    pub point: Point3<f64>,
    /// From there to the next start, which is no more than a cell.
    pub step: Vector3<f64>,
    /// East and north. It is 0 in a vertical climb or descent.
    pub course: Vector2<f64>,
    /// From the launch, seen from above.
    pub along_m: f64,
    pub home: Point3<f64>,
}

impl Start {
    /// Whether it is in a take-off or a landing, where the aircraft is under its clearance already.
    pub fn is_near_ground(&self) -> bool {
        self.fix.phase == Phase::NearGround
    }
}

/// An aeroplane finishes its take-off and its landing before it heeds a failsafe, so those have no starts.
pub(in crate::mission) fn starts<'a>(
    flight_plan: &'a FlightPlan,
    flight: &'a Flight,
    grid: &'a Frame,
) -> impl Iterator<Item = Start> + 'a {
    let mut flown_m = 0.0;
    flight.fixes.array_windows().flat_map(move |&[from, to]| {
        let lowest = |fix: Fix| Point3::new(fix.point.x, fix.point.y, fix.lowest_m());
        let leg = lowest(to) - lowest(from);
        let run_m = grid.offset_m(from.place().into(), to.place().into());
        let (before_m, length_m) = (flown_m, run_m.norm());
        flown_m += length_m * f64::from(to.phase != Phase::Gap);
        let has_starts = to.phase == Phase::Cruise
            || to.phase == Phase::NearGround && flight_plan.airframe == Airframe::Rotorcraft;
        let by_height = if leg.xy().norm() < 1.0 {
            leg.z.abs() / VERTICAL_STEP_M
        } else {
            0.0
        };
        let count = leg.xy().norm().max(by_height).ceil().max(1.0);
        let from_fraction = if from.setpoint == to.setpoint {
            from.fraction
        } else {
            0.0
        };
        (0..count as u32 * u32::from(has_starts)).map(move |index| {
            let t = f64::from(index) / count;
            Start {
                fix: Fix {
                    fraction: from_fraction + (to.fraction - from_fraction) * t,
                    time_s: from.time_s + (to.time_s - from.time_s) * t,
                    ..to
                },
                point: lowest(from) + leg * t,
                step: leg / count,
                course: run_m.try_normalize(0.0).unwrap_or_default(),
                along_m: before_m + length_m * t,
                home: flight_plan.setpoints[to.setpoint].home,
            }
        })
    })
}
