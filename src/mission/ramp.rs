//! The time that a rotorcraft loses in speeding up, slowing down and turning.
//!
//! ArduCopter flies each leg as an S-curve from rest to rest. It starts the next leg before this one has ended, as early
//! as lets it pass the waypoint within a set radius. PX4 and DJI are taken to do the same.

use nalgebra::Vector3;

use super::flight_plan::FlightPlan;
use super::parameters::{WPNAV_ACCEL, WPNAV_ACCEL_Z};

/// `WPNAV_JERK`.
const JERK_M_S3: f64 = 1.0;
/// `WPNAV_RADIUS`.
const WAYPOINT_RADIUS_M: f64 = 2.0;
/// A parameter of 0 would never start the aircraft.
const LEAST_ACCELERATION_M_S2: f64 = 0.1;
const BISECTIONS: u32 = 20;

/// One leg, flown from rest to rest.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ramp {
    direction: Vector3<f64>,
    /// The time that it takes to reach its top speed, and again to stop.
    ramp_s: f64,
    /// How much longer the leg takes than at a steady speed.
    pub extra_s: f64,
}

impl Ramp {
    /// For a leg east, north and up, which takes `steady_s` at its full speed.
    pub fn of(leg_m: Vector3<f64>, steady_s: f64, flight_plan: &FlightPlan) -> Self {
        let (length_m, direction) = (leg_m.norm(), leg_m.normalize());
        let [along, up] =
            [WPNAV_ACCEL, WPNAV_ACCEL_Z].map(|it| flight_plan.get(it).max(LEAST_ACCELERATION_M_S2));
        let most_m_s2 = (along / direction.xy().norm()).min(up / direction.z.abs());
        let time_to_s = |speed_m_s: f64| match speed_m_s * JERK_M_S3 >= most_m_s2 * most_m_s2 {
            true => speed_m_s / most_m_s2 + most_m_s2 / JERK_M_S3,
            false => 2.0 * (speed_m_s / JERK_M_S3).sqrt(),
        };
        // A short leg ends before the full speed is reached.
        let mut speeds_m_s = [0.0, length_m / steady_s];
        for _ in 0..BISECTIONS {
            let speed_m_s = speeds_m_s[0].midpoint(speeds_m_s[1]);
            speeds_m_s[usize::from(speed_m_s * time_to_s(speed_m_s) > length_m)] = speed_m_s;
        }
        let ramp_s = time_to_s(speeds_m_s[1]);
        Self {
            direction,
            ramp_s,
            extra_s: length_m / speeds_m_s[1] + ramp_s - steady_s,
        }
    }

    /// The time that is saved by starting the next leg early, at a corner that may be cut by `curve_m`.
    pub fn overlap_s(&self, next: &Self, curve_m: f64) -> f64 {
        // Midway through the overlap, both legs are this far from the waypoint.
        let from_waypoint_m =
            WAYPOINT_RADIUS_M.max(curve_m) / (next.direction - self.direction).norm();
        let from_rest_s = (6.0 * from_waypoint_m / JERK_M_S3).cbrt();
        (2.0 * from_rest_s).min(self.ramp_s).min(next.ramp_s)
    }
}
