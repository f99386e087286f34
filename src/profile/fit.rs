//! A profile that hugs the ground under a road's track, and an estimate of what the road then costs.
//!
//! The altitudes at which each cross-section is least are smoothed, and then held to the grade
//! limits: the profile runs midway between the lowest such line that is nowhere under them and the
//! highest that is nowhere over them. That halves the worst departure, and splits it between cut and
//! fill. It reads the ground only at samples, so [`lift_towards`](super::lift_towards) has the last word.

use nalgebra::Point2;

use crate::legs::{EarthPrice, HEIGHT_SLACK_M, RaisedValidator};

/// Samples are about this far apart...
const SAMPLE_CELLS: f64 = 0.7;
/// ...but within this range.
const SAMPLE_RANGE_M: [f64; 2] = [3.0, 12.0];
const MOST_SAMPLES_A_LEG: f64 = 64.0;
/// The ground is averaged over so much road to either side, which rounds the profile's crests and sags.
const SMOOTHING_M: f64 = 20.0;
/// Long legs are moved towards their least-squares fit this many times.
const CORRECTIONS: usize = 2;

/// The ground at the middle of one part of a leg.
struct Sample {
    leg: usize,
    t: f64,
    run_m: f64,
    ground_m: f64,
    side_grade: f64,
    /// The altitude at which the road moves least earth.
    best_m: f64,
}

/// Samples of the ground along a track.
pub(crate) struct GroundSamples<'a> {
    legs: &'a RaisedValidator,
    earth: Option<EarthPrice>,
    samples: Vec<Sample>,
    /// For each place, from the first.
    distances_m: Vec<f64>,
    /// For each leg, its mean cost factor.
    factors: Vec<f64>,
}

impl<'a> GroundSamples<'a> {
    /// `None` if a sample shows the track to be closed.
    pub fn along(
        legs: &'a RaisedValidator,
        earth: Option<EarthPrice>,
        track: &[Point2<f64>],
    ) -> Option<Self> {
        let frame = legs.terrain.frame();
        let metric = frame.metric(track[track.len() / 2]);
        let last_patch = frame.last().add_scalar(-1.0);
        let [least_m, most_m] = SAMPLE_RANGE_M;
        let spacing_m = (SAMPLE_CELLS * metric.cell_m()).clamp(least_m, most_m);
        let mut sampled = Self {
            legs,
            earth,
            samples: Vec::with_capacity(2 * track.len()),
            distances_m: vec![0.0],
            factors: Vec::with_capacity(track.len()),
        };
        for (leg, &[from, to]) in track.array_windows().enumerate() {
            if !frame.holds(to) {
                return None;
            }
            let heading = metric.heading(to - from);
            let count = (heading.run_m / spacing_m).ceil().min(MOST_SAMPLES_A_LEG);
            let mut factor = 0.0;
            for index in 0..count as u32 {
                let t = (f64::from(index) + 0.5) / count;
                let at = from.lerp(&to, t);
                let corner = at
                    .coords
                    .map(|cells| f64::from(cells as u32))
                    .inf(&last_patch);
                let patch = legs.terrain.patch(corner.x as i64, corner.y as i64);
                let side_grade = patch
                    .gradient(at.coords - corner)
                    .dot(&heading.across)
                    .abs();
                if patch.is_void() || side_grade > legs.side_grade {
                    return None;
                }
                let ground_m = patch.height(at.coords - corner);
                let depth_m = earth.map_or(0.0, |earth| earth.section.best_depth_m(side_grade));
                sampled.samples.push(Sample {
                    leg,
                    t,
                    run_m: heading.run_m / count,
                    ground_m,
                    side_grade,
                    best_m: ground_m - depth_m,
                });
                factor += legs
                    .obstacles
                    .factor((at.x + 0.5) as i64, (at.y + 0.5) as i64)
                    / count;
            }
            sampled.factors.push(factor);
            sampled
                .distances_m
                .push(sampled.distances_m[leg] + heading.run_m);
        }
        Some(sampled)
    }

    /// The cost of each leg with these altitudes at its ends.
    pub fn costs(&self, altitudes_m: &[f64]) -> Vec<f64> {
        let lengths = altitudes_m
            .array_windows()
            .enumerate()
            .map(|(leg, [from_m, to_m])| {
                self.factors[leg] * self.legs.model.cost(self.run_m(leg), to_m - from_m)
            });
        let mut costs: Vec<f64> = lengths.collect();
        if let Some(earth) = self.earth {
            for sample in &self.samples {
                let depth_m = sample.ground_m - sample.on(altitudes_m);
                costs[sample.leg] += sample.run_m * earth.per_m(depth_m, sample.side_grade);
            }
        }
        costs
    }

    /// An altitude for each place, between those of its `ends_m`. `None` if the grade cannot join them.
    pub fn fit(&self, ends_m: [f64; 2], eased: &[bool]) -> Option<Vec<f64>> {
        let mut wanted_m = self.smoothed_m(ends_m);
        for _ in 0..CORRECTIONS {
            self.correct(&mut wanted_m);
        }
        self.within_grades(wanted_m, eased)
    }

    fn run_m(&self, leg: usize) -> f64 {
        self.distances_m[leg + 1] - self.distances_m[leg]
    }

    /// The mean of the best altitudes round each place.
    fn smoothed_m(&self, [start_m, end_m]: [f64; 2]) -> Vec<f64> {
        let length_m = self.distances_m[self.factors.len()];
        // The distance at which each sample's part begins, and the integral of the best altitude up to there.
        let mut sums = Vec::with_capacity(self.samples.len());
        let mut distance_m = 0.0;
        let mut sum_m2 = 0.0;
        for sample in &self.samples {
            sums.push((distance_m, sum_m2));
            distance_m += sample.run_m;
            sum_m2 += sample.run_m * sample.best_m;
        }
        let integral_m2 = |to_m: f64| {
            let index = sums.partition_point(|sum| sum.0 <= to_m).max(1) - 1;
            sums[index].1 + (to_m - sums[index].0) * self.samples[index].best_m
        };
        let inner = self.distances_m[1..self.factors.len()].iter().map(|&at_m| {
            let reach_m = SMOOTHING_M.min(at_m).min(length_m - at_m);
            (integral_m2(at_m + reach_m) - integral_m2(at_m - reach_m)) / (2.0 * reach_m)
        });
        [start_m].into_iter().chain(inner).chain([end_m]).collect()
    }

    /// One Jacobi step of least squares. It is damped, so that short legs keep their smoothness.
    fn correct(&self, altitudes_m: &mut [f64]) {
        let mut pulls_m2 = vec![0.0; altitudes_m.len()];
        for sample in &self.samples {
            let pull_m2 = sample.run_m * (sample.best_m - sample.on(altitudes_m));
            pulls_m2[sample.leg] += pull_m2 * (1.0 - sample.t);
            pulls_m2[sample.leg + 1] += pull_m2 * sample.t;
        }
        for place in 1..altitudes_m.len() - 1 {
            let weight_m = self.run_m(place - 1).midpoint(self.run_m(place));
            let damping = weight_m / (weight_m + SMOOTHING_M);
            altitudes_m[place] += damping * pulls_m2[place] / weight_m;
        }
    }

    fn within_grades(&self, wanted_m: Vec<f64>, eased: &[bool]) -> Option<Vec<f64>> {
        let last = wanted_m.len() - 1;
        let room = |leg: usize| {
            self.legs
                .grades(eased[leg])
                .map(|grade| grade * self.run_m(leg))
        };
        let rooms_m: Vec<[f64; 2]> = (0..last).map(room).collect();
        // The highest and the lowest profile between the two ends.
        let mut roof_m = vec![f64::INFINITY; last + 1];
        let mut floor_m = vec![f64::NEG_INFINITY; last + 1];
        for end in [0, last] {
            roof_m[end] = wanted_m[end];
            floor_m[end] = wanted_m[end];
        }
        lower_to_grades(&mut roof_m, &rooms_m);
        raise_to_grades(&mut floor_m, &rooms_m);
        if roof_m[last] < floor_m[last] - HEIGHT_SLACK_M {
            return None;
        }
        let clamped = |place: usize| wanted_m[place].max(floor_m[place]).min(roof_m[place]);
        let mut under_m: Vec<f64> = (0..=last).map(clamped).collect();
        let mut over_m = under_m.clone();
        lower_to_grades(&mut under_m, &rooms_m);
        raise_to_grades(&mut over_m, &rooms_m);
        let pairs = under_m.into_iter().zip(over_m);
        Some(
            pairs
                .map(|(under_m, over_m)| under_m.midpoint(over_m))
                .collect(),
        )
    }
}

impl Sample {
    fn on(&self, altitudes_m: &[f64]) -> f64 {
        let from_m = altitudes_m[self.leg];
        from_m + (altitudes_m[self.leg + 1] - from_m) * self.t
    }
}

/// Lowers altitudes as little as it takes for no leg to climb or descend by more than its room.
fn lower_to_grades(altitudes_m: &mut [f64], rooms_m: &[[f64; 2]]) {
    for (leg, [climb_m, _]) in rooms_m.iter().enumerate() {
        altitudes_m[leg + 1] = altitudes_m[leg + 1].min(altitudes_m[leg] + climb_m);
    }
    for (leg, [_, descent_m]) in rooms_m.iter().enumerate().rev() {
        altitudes_m[leg] = altitudes_m[leg].min(altitudes_m[leg + 1] + descent_m);
    }
}

/// The same by raising them.
fn raise_to_grades(altitudes_m: &mut [f64], rooms_m: &[[f64; 2]]) {
    for (leg, [_, descent_m]) in rooms_m.iter().enumerate() {
        altitudes_m[leg + 1] = altitudes_m[leg + 1].max(altitudes_m[leg] - descent_m);
    }
    for (leg, [climb_m, _]) in rooms_m.iter().enumerate().rev() {
        altitudes_m[leg] = altitudes_m[leg].max(altitudes_m[leg + 1] - climb_m);
    }
}
