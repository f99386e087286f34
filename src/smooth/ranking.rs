//! Ranks the legs into a waypoint by a quick estimate, eight at a time and in single precision, so that only the most
//! promising are checked.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use nalgebra::{Point3, Vector2, Vector3};

use super::connector::Connector;

const LANES: usize = 8;

/// A waypoint from which a leg may start.
pub(super) struct Departure {
    pub point: Point3<f64>,
    /// The waypoint before it, which makes a corner with the leg.
    pub before: Point3<f64>,
    /// The score that the leg adds to.
    pub score: f64,
    /// What an estimate is multiplied by to come near the true cost of a leg from there.
    pub scale: f64,
}

/// A leg that has not been checked.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    /// The index of its departure.
    pub from: usize,
    /// The score that is expected at its end.
    pub score: f64,
    /// The part of that which is its own cost.
    pub estimate: f64,
}

/// Eight departures. Places and scores are counted from those of the ranking, which keeps them small.
#[derive(Clone, Copy, Default)]
struct Eight {
    place_m: [[f32; LANES]; 3],
    /// The direction in which each is reached, as a unit vector or nothing.
    arriving: [[f32; LANES]; 2],
    score: [f32; LANES],
    scale: [f32; LANES],
}

pub(super) struct Ranking {
    level: Level,
    origin: Point3<f64>,
    usual_score: f64,
    /// The index of the first departure, and how many there are.
    first: usize,
    count: usize,
    departures: Vec<Eight>,
    /// For the leg from each departure. A score is infinite once its leg has been left out.
    scores: Vec<[f32; LANES]>,
    estimates: Vec<[f32; LANES]>,
}

impl Ranking {
    pub fn new() -> Self {
        Self {
            level: Level::new(),
            origin: Point3::origin(),
            usual_score: 0.0,
            first: 0,
            count: 0,
            departures: Vec::new(),
            scores: Vec::new(),
            estimates: Vec::new(),
        }
    }

    /// Takes the departures, which are numbered from `first`, for legs that end `near` a place with about `usual_score`.
    pub fn begin(
        &mut self,
        connector: &Connector,
        first: usize,
        departures: impl ExactSizeIterator<Item = Departure>,
        near: Point3<f64>,
        usual_score: f64,
    ) {
        (self.origin, self.usual_score) = (near, usual_score);
        (self.first, self.count) = (first, departures.len());
        let vectors = self.count.div_ceil(LANES);
        self.departures.resize(vectors, Eight::default());
        self.scores.resize(vectors, [0.0; LANES]);
        self.estimates.resize(vectors, [0.0; LANES]);
        for (index, departure) in departures.enumerate() {
            let (eight, lane) = (&mut self.departures[index / LANES], index % LANES);
            let place_m: Vector3<f32> = connector.metres(departure.point - near).cast();
            let arriving_m: Vector2<f32> = connector
                .metres(departure.point - departure.before)
                .xy()
                .cast();
            let arriving = arriving_m / arriving_m.norm().max(f32::MIN_POSITIVE);
            for axis in 0..3 {
                eight.place_m[axis][lane] = place_m[axis];
            }
            (eight.arriving[0][lane], eight.arriving[1][lane]) = (arriving.x, arriving.y);
            eight.score[lane] = (departure.score - usual_score) as f32;
            eight.scale[lane] = departure.scale as f32;
        }
    }

    /// Estimates the leg from each departure to a place.
    pub fn rank(&mut self, connector: &Connector, to: Point3<f64>) {
        let to_m = connector.metres(to - self.origin).cast();
        dispatch!(self.level, simd => self.estimate(simd, connector, to_m));
    }

    #[inline(always)]
    fn estimate<S: Simd>(&mut self, simd: S, connector: &Connector, to_m: Vector3<f32>) {
        let results = self.scores.iter_mut().zip(&mut self.estimates);
        for (eight, (scores, estimates)) in self.departures.iter().zip(results) {
            let x_m = -f32x8::from_slice(simd, &eight.place_m[0]) + to_m.x;
            let y_m = -f32x8::from_slice(simd, &eight.place_m[1]) + to_m.y;
            let rises_m = -f32x8::from_slice(simd, &eight.place_m[2]) + to_m.z;
            let mut runs_m = (x_m * x_m + y_m * y_m).sqrt();
            let onward_m = x_m * f32x8::from_slice(simd, &eight.arriving[0])
                + y_m * f32x8::from_slice(simd, &eight.arriving[1]);
            let reversals = (-onward_m).max(0.0) / runs_m.max(f32::MIN_POSITIVE);
            if connector.legs.wind.is_some() {
                for (lane, run_m) in runs_m.as_mut_array().iter_mut().enumerate() {
                    let step_m = Vector2::new(x_m.as_array()[lane], y_m.as_array()[lane]);
                    *run_m *= connector.slowness_along(step_m.cast()) as f32;
                }
            }
            let costs =
                connector.legs.model.costs(runs_m, rises_m) * f32x8::from_slice(simd, &eight.scale);
            costs.store_slice(estimates);
            let before =
                f32x8::from_slice(simd, &eight.score) + reversals * connector.reversal_price as f32;
            (before + costs).store_slice(scores);
        }
    }

    /// The most promising leg that has not been left out.
    #[inline]
    pub fn best(&self) -> Option<Approach> {
        let mut best = (0, f32::INFINITY);
        for (index, &score) in self.scores.as_flattened()[..self.count].iter().enumerate() {
            best = select_unpredictable(score < best.1, (index, score), best);
        }
        best.1.is_finite().then(|| Approach {
            from: self.first + best.0,
            score: self.usual_score + f64::from(best.1),
            estimate: self.estimates.as_flattened()[best.0].into(),
        })
    }

    #[inline]
    pub fn leave_out(&mut self, from: usize) {
        self.scores.as_flattened_mut()[from - self.first] = f32::INFINITY;
    }
}
