//! A route's motion, by time or by distance.

use pyo3::prelude::*;
use switchback::Motion;

#[pyclass(frozen, module = "switchback._native")]
pub(crate) struct Trajectory(pub switchback::Trajectory);

#[pymethods]
impl Trajectory {
    fn duration_s(&self) -> f64 {
        self.0.duration_s()
    }

    fn length_m(&self) -> f64 {
        self.0.length_m()
    }

    fn at_times(&self, py: Python, times_s: Vec<f64>) -> Vec<[f64; 13]> {
        py.detach(|| {
            times_s
                .into_iter()
                .map(|it| fields(self.0.at_time(it)))
                .collect()
        })
    }

    fn at_distances(&self, py: Python, distances_m: Vec<f64>) -> Vec<[f64; 13]> {
        py.detach(|| {
            distances_m
                .into_iter()
                .map(|it| fields(self.0.at_distance(it)))
                .collect()
        })
    }
}

/// In the order of `trajectory.MOTION`.
fn fields(motion: Motion) -> [f64; 13] {
    let Motion {
        point,
        velocity_m_s,
        ..
    } = motion;
    [
        motion.time_s,
        motion.distance_m,
        point.x,
        point.y,
        point.z,
        motion.speed_m_s,
        velocity_m_s.x,
        velocity_m_s.y,
        velocity_m_s.z,
        motion.heading_deg,
        motion.pitch_deg,
        motion.roll_deg,
        motion.curvature_per_m,
    ]
}
