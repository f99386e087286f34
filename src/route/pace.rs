//! How fast a route is travelled, place by place.

use nalgebra::Point3;

use super::Route;
use super::measure::measure;
use super::sample::Sample;
use crate::legs::{Constraints, LegValidator};

impl Route {
    /// The speed from each sample of its profile to the next, by the model that gives its time. Where the next is no
    /// further on, and at the last, it is the speed before.
    pub fn speeds_m_s(&self, samples: &[Sample]) -> Vec<f64> {
        let constraints =
            Constraints::new(&self.terrain, &self.vehicle, self.obstacles.clone(), None);
        let legs = LegValidator::new(constraints);
        let point =
            |sample: Sample| Point3::new(sample.at.column, sample.at.row, sample.altitude_m);
        let mut speed_m_s = self.measures.length_m / self.measures.time_s.max(f64::MIN_POSITIVE);
        let mut speeds_m_s = Vec::with_capacity(samples.len());
        for step in samples.array_windows::<2>() {
            let (measures, _) = measure(&legs, &step.map(point));
            if measures.time_s > 0.0 {
                speed_m_s = measures.length_m / measures.time_s;
            }
            speeds_m_s.push(speed_m_s);
        }
        speeds_m_s.push(speed_m_s);
        speeds_m_s
    }
}
