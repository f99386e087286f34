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
        let mut speed_m_s = self.measures.length_m / self.measures.time_s.max(f64::MIN_POSITIVE);
        let mut speeds_m_s = Vec::with_capacity(samples.len());
        for [length_m, time_s] in self.lengths_and_times(samples) {
            if time_s > 0.0 {
                speed_m_s = length_m / time_s;
            }
            speeds_m_s.push(speed_m_s);
        }
        speeds_m_s.push(speed_m_s);
        speeds_m_s
    }

    /// The metres and the seconds from each sample to the next.
    pub(super) fn lengths_and_times(&self, samples: &[Sample]) -> Vec<[f64; 2]> {
        let constraints =
            Constraints::new(&self.terrain, &self.vehicle, self.obstacles.clone(), None);
        let legs = LegValidator::new(constraints);
        let point =
            |sample: Sample| Point3::new(sample.at.column, sample.at.row, sample.altitude_m);
        let steps = samples
            .array_windows::<2>()
            .map(|step| measure(&legs, &step.map(point)).0);
        steps
            .map(|measures| [measures.length_m, measures.time_s])
            .collect()
    }
}
