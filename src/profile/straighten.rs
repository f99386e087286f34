//! Improves a ground track under open sky by local search on the cost of its taut string.
//!
//! Ever longer runs of corners are cut out. Then, in ever smaller steps, each corner that is left
//! is dropped or slid (coordinate descent), and each leg may be given a new corner.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use super::string::TautString;
use super::track::SkyTrack;
use crate::search::pause;

/// Run that is lacking costs this much more than run that is flown, so that a wider track is
/// preferred to a circuit.
const LACK_SURCHARGE: f64 = 0.25;
/// What a corner must save, as a fraction of the whole cost.
const CORNER_PRICE_FRACTION: f64 = 1.5e-4;
/// A change must gain this fraction of a corner's price, or rounding could keep the search going.
const LEAST_GAIN_FRACTION: f64 = 0.01;
/// The step of each round, as a fraction of the legs beside a corner. The steps grow once more
/// halfway, since the corners have room again once their neighbours have settled.
const STEP_FRACTIONS: [f64; 8] = [0.2, 0.1, 0.05, 0.02, 0.05, 0.02, 0.008, 0.003];
/// A new corner that bends a leg by less than this fraction of its length never pays.
const LEAST_NEW_CORNER_FRACTION: f64 = 0.02;
/// Enough to cross a leg at the largest step; the next, smaller step finishes the job.
const MOST_STRIDES: usize = 6;

impl SkyTrack {
    /// Removes the corners that do not pay, and moves the others to where they cost least.
    pub async fn straighten(&mut self) {
        let mut descent = CoordinateDescent::new(self);
        let mut span = 2;
        while span < 2 * descent.track.skylines.len() {
            descent.cut_corners(span);
            span *= 2;
            pause().await;
        }
        for fraction in STEP_FRACTIONS {
            descent.move_corners(fraction);
            pause().await;
        }
    }
}

struct CoordinateDescent<'a> {
    track: &'a mut SkyTrack,
    corner_price: f64,
    /// The track's cost, with the prices of its corners and of the run that it lacks.
    score: f64,
}

impl<'a> CoordinateDescent<'a> {
    fn new(track: &'a mut SkyTrack) -> Self {
        let string = track.string();
        let mut descent = Self {
            corner_price: CORNER_PRICE_FRACTION * string.cost,
            score: 0.0,
            track,
        };
        descent.score = descent.score_of(&string, descent.track.skylines.len());
        descent
    }

    /// Tries one leg in place of each run of `span` legs.
    fn cut_corners(&mut self, span: usize) {
        let mut first = 0;
        while first + 1 < self.track.skylines.len() {
            let end = (first + span).min(self.track.skylines.len());
            let was_cut = self.take_if_cheaper(first..end, &[]);
            first += if was_cut { 1 } else { span / 2 };
        }
    }

    fn move_corners(&mut self, fraction: f64) {
        let mut corner = 1;
        while corner < self.track.places.len() {
            if fraction >= LEAST_NEW_CORNER_FRACTION {
                self.bend_leg(corner - 1, fraction);
            }
            if !self.track.is_pinned[corner] {
                let was_dropped = self.take_if_cheaper(corner - 1..corner + 1, &[]);
                if !was_dropped {
                    self.move_corner(corner, fraction);
                }
            }
            corner += 1;
        }
    }

    /// Tries a new corner to either side of a leg's middle.
    fn bend_leg(&mut self, leg: usize, fraction: f64) {
        let from = self.track.places[leg];
        let to = self.track.places[leg + 1];
        let aside = at_right_angles(to - from) * fraction / 2.0;
        let middle = nalgebra::center(&from, &to);
        if !self.take_if_cheaper(leg..leg + 1, &[middle + aside]) {
            self.take_if_cheaper(leg..leg + 1, &[middle - aside]);
        }
    }

    /// Slides a corner across the track, and then along each of its legs.
    fn move_corner(&mut self, corner: usize, fraction: f64) {
        let places = &self.track.places;
        let arriving = places[corner] - places[corner - 1];
        let leaving = places[corner + 1] - places[corner];
        let size = fraction * (arriving.norm() * leaving.norm()).sqrt();
        let along = arriving.normalize() * size;
        let onward = leaving.normalize() * size;
        let across = at_right_angles(along + onward) / 2.0;
        for step in [across, along, onward] {
            if !self.slide_corner(corner, step) {
                self.slide_corner(corner, -step);
            }
        }
    }

    /// Line search: moves a corner by `step` for as long as that pays. Returns whether it moved.
    fn slide_corner(&mut self, corner: usize, step: Vector2<f64>) -> bool {
        let mut strides = 0;
        while strides < MOST_STRIDES
            && self.take_if_cheaper(corner - 1..corner + 1, &[self.track.places[corner] + step])
        {
            strides += 1;
        }
        strides > 0
    }

    /// Returns whether the `replaced` legs gave way to legs through the places `between`.
    fn take_if_cheaper(&mut self, replaced: Range<usize>, between: &[Point2<f64>]) -> bool {
        let Some(detour) = self.track.detour(replaced, between) else {
            return false;
        };
        let score = self.score_of(&detour.string, detour.leg_count);
        let is_cheaper = score < self.score - self.corner_price * LEAST_GAIN_FRACTION;
        if is_cheaper {
            self.score = score;
            self.track.take(detour);
        }
        is_cheaper
    }

    fn score_of(&self, string: &TautString, leg_count: usize) -> f64 {
        let mut score = string.cost + self.corner_price * leg_count as f64;
        if string.lacking_m() > 0.0 {
            let lacking_cost = self.track.legs.model.cost(string.lacking_m(), 0.0);
            score += self.corner_price + LACK_SURCHARGE * lacking_cost;
        }
        score
    }
}

fn at_right_angles(step: Vector2<f64>) -> Vector2<f64> {
    Vector2::new(-step.y, step.x)
}
