//! Adds the run that a flight lacks to gain or lose its height, as a few long legs near one end.

use std::f64::consts::TAU;

use nalgebra::{Point2, Vector2};

use super::Track;
use super::string::{TautString, run_to_rise_m};

const DIRECTIONS: usize = 48;
const MOST_CIRCUITS: usize = 200;
/// Added to the run that is lacking, so that rounding leaves none.
const SPARE_M: f64 = 1e-3;

impl Track<'_> {
    /// The track with circuits added where it lacks run, unless there is no room for them.
    pub fn with_circuits(mut self) -> Option<Self> {
        let (rules, reversed) = (self.rules, self.rules.reversed());
        // Lengthening one end changes the ground under it, which may call for more at the other.
        for _ in 0..4 {
            match self.string().lacking_m {
                [0.0, 0.0] => return Some(self),
                [0.0, _] => self = self.reversed(&reversed).with_climb_out()?.reversed(rules),
                _ => self = self.with_climb_out()?,
            }
        }
        None
    }

    fn with_climb_out(mut self) -> Option<Self> {
        // The circuits so far lead from the start back to it, and end at this place of the track.
        let mut home = 0;
        for _ in 0..MOST_CIRCUITS {
            let string = self.string();
            if !string.cost.is_finite() {
                return None;
            }
            if string.lacking_m[0] == 0.0 || self.add_dog_leg(home, &string) {
                return Some(self);
            }
            home += self.add_circuit(home, string.lacking_m[0] + SPARE_M)?;
        }
        None
    }

    /// Tries two legs in place of the track's first stretch, just so much longer as is lacking.
    fn add_dog_leg(&mut self, home: usize, string: &TautString) -> bool {
        let (start, flown_m) = (self.places[home], self.run_to_m(home));
        let metric = self.rules.terrain.frame().metric(start);
        let beyond =
            (home + 1..self.places.len()).find(|&index| self.run_to_m(index) > string.binding_m[0]);
        let beyond = beyond.unwrap_or(self.legs.len());
        let mut best: Option<(f64, usize, Vec<_>, _)> = None;
        for share in [1.0, 0.9, 0.5, 0.2] {
            // The track is joined again on the way to the ground that binds.
            let join_m = flown_m + (string.binding_m[0] - flown_m) * share;
            let end = (home + 1..beyond)
                .find(|&index| self.run_to_m(index) >= join_m)
                .unwrap_or(beyond);
            let short = ((self.run_to_m(end) - join_m) / self.legs[end - 1].run_m).clamp(0.0, 1.0);
            let join = if short > 1e-6 {
                self.places[end].lerp(&self.places[end - 1], short)
            } else {
                self.places[end]
            };
            let chord = metric.metres(join - start);
            let both_m = (join_m - flown_m + string.lacking_m[0]) * 1.0002 + SPARE_M;
            for direction in directions().step_by(2) {
                // The places that make the two legs that long lie on an ellipse.
                let first_m = (both_m * both_m - chord.norm_squared())
                    / (2.0 * (both_m - chord.dot(&direction)));
                let between = [start + metric.cells(direction * first_m), join];
                let between = &between[..if join == self.places[end] { 1 } else { 2 }];
                let Some((legs, tried)) = self.try_between(home..end, between) else {
                    continue;
                };
                // Of those that cost the same, the one whose legs are most alike is the widest.
                let score = tried.cost * (1.0 + 1e-3 * (first_m / both_m - 0.5).abs());
                if tried.lacking_m[0] == 0.0
                    && best.as_ref().is_none_or(|(least, ..)| score < *least)
                {
                    best = Some((score, end, between.to_vec(), legs));
                }
            }
        }
        let best = best.filter(|(score, ..)| *score < string.cost * 1.01);
        best.map(|(_, end, between, legs)| self.replace(home..end, &between, legs))
            .is_some()
    }

    /// Adds the longest circuit of at most `wanted_m` that can be flown from `home`, and counts its legs.
    fn add_circuit(&mut self, home: usize, wanted_m: f64) -> Option<usize> {
        let (rules, start, flown_m) = (self.rules, self.places[home], self.run_to_m(home));
        let metric = rules.terrain.frame().metric(start);
        let mut can_fly = |corners: &[Point2<f64>]| {
            let (legs, mut run_m) = (
                self.survey(&[&[start], corners, &[start]].concat())?,
                flown_m,
            );
            for leg in &legs {
                let in_time = |peg: &[f64; 2]| {
                    run_to_rise_m(peg[1] - self.ends_m[0], rules.climb_grade)
                        <= run_m + peg[0] + 1e-9
                };
                leg.pegs.iter().all(in_time).then_some(())?;
                run_m += leg.run_m;
            }
            Some(run_m - flown_m)
        };
        let mut best: Option<(f64, Vec<Point2<f64>>)> = None;
        for direction in directions() {
            let beside = nalgebra::Rotation2::new(TAU / 3.0) * direction;
            // A triangle is preferred to a leg out and back, whose turns are about-faces.
            for (rays, perimeter, liking) in [
                (&[direction, beside][..], 2.0 + 3.0_f64.sqrt(), 1.5),
                (&[direction], 2.0, 1.0),
            ] {
                let sizes_m =
                    std::iter::successors(Some(wanted_m / perimeter * 1.0005), |size_m| {
                        Some(size_m * 0.8)
                    });
                let to_beat_m = best
                    .as_ref()
                    .map_or(metric.cell_m().min(wanted_m) / 20.0, |(score, _)| *score);
                let flown = sizes_m
                    .take_while(|size_m| size_m * perimeter * liking > to_beat_m)
                    .find_map(|size_m| {
                        let corners: Vec<_> = rays
                            .iter()
                            .map(|ray| start + metric.cells(ray * size_m))
                            .collect();
                        Some((can_fly(&corners)? * liking, corners))
                    });
                best = flown.or(best);
            }
        }
        let between = [best?.1, vec![start]].concat();
        let (legs, _) = self.try_between(home..home + 1, &between)?;
        self.replace(home..home + 1, &between, legs);
        Some(between.len())
    }

    fn run_to_m(&self, place: usize) -> f64 {
        self.legs[..place].iter().map(|leg| leg.run_m).sum()
    }
}

fn directions() -> impl Iterator<Item = Vector2<f64>> {
    (0..DIRECTIONS)
        .map(|index| TAU * index as f64 / DIRECTIONS as f64)
        .map(|angle| Vector2::new(angle.cos(), angle.sin()))
}
