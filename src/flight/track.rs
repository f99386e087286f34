//! A ground track under open sky, judged and improved by the cost of the taut string over it.

use std::ops::Range;

use nalgebra::{Point2, Point3, Vector2};

use super::string::{Skyline, TautString};
use crate::vehicle::{Corridor, Rules};

/// Run that is lacking costs this much more than run that is flown, so that a wider track is preferred to a circuit.
const LACK_SURCHARGE: f64 = 0.25;
/// What a turn must save, as a share of the whole cost.
const TURN_PRICE: f64 = 1.5e-4;

#[derive(Clone)]
pub(crate) struct Track<'a> {
    pub(super) rules: &'a Rules,
    pub(super) places: Vec<Point2<f64>>,
    /// The places that the trip asked for, which never move.
    pinned: Vec<bool>,
    pub(super) legs: Vec<Skyline>,
    pub(super) ends_m: [f64; 2],
    corridor: Corridor,
}

impl<'a> Track<'a> {
    /// Joins tracks end to end, unless a leg is closed. `ends_m` are the first and the last altitude.
    pub fn new(rules: &'a Rules, parts: &[Vec<Point2<f64>>], ends_m: [f64; 2]) -> Option<Self> {
        let (places, pinned) = (vec![*parts.first()?.first()?], vec![true]);
        let mut track = Self {
            rules,
            places,
            pinned,
            legs: Vec::new(),
            ends_m,
            corridor: Corridor::default(),
        };
        for part in parts {
            let legs = track.survey(part)?;
            track.legs.extend(legs);
            track.places.extend(&part[1..]);
            track
                .pinned
                .extend((1..part.len()).map(|index| index + 1 == part.len()));
        }
        Some(track)
    }

    pub fn places(&self) -> &[Point2<f64>] {
        &self.places
    }

    pub(super) fn string(&self) -> TautString {
        TautString::over(self.rules, self.legs.iter(), self.ends_m)
    }

    /// The cost, with any lacking run.
    pub fn cost(&self) -> f64 {
        self.string().cost
    }

    /// The flight over the track, split at the pinned places, unless it lacks run.
    pub fn lift(&self) -> Option<Vec<Vec<Point3<f64>>>> {
        let string = self.string();
        if string.lacking_m != [0.0; 2] {
            return None;
        }
        let (mut parts, mut part, mut pinned) = (Vec::new(), Vec::new(), self.pinned.iter());
        for (point, is_place) in string.lift(&self.places, &self.legs) {
            part.push(point);
            if is_place && pinned.next() == Some(&true) && part.len() > 1 {
                parts.push(std::mem::replace(&mut part, vec![point]));
            }
        }
        Some(parts)
    }

    /// Removes the turns that do not pay, and moves the others to where they cost least.
    pub fn improve(&mut self) {
        let price = TURN_PRICE * self.cost();
        let mut score = self.score(&self.string(), self.legs.len(), price);
        let mut attempt = |track: &mut Self, legs: Range<usize>, between: &[Point2<f64>]| {
            let Some((new_legs, string)) = track.try_between(legs.clone(), between) else {
                return false;
            };
            let new_score = track.score(
                &string,
                track.legs.len() - legs.len() + new_legs.len(),
                price,
            );
            let is_better = new_score < score - price * 1e-2;
            if is_better {
                score = new_score;
                track.replace(legs, between, new_legs);
            }
            is_better
        };
        let mut span = 2;
        while span < 2 * self.legs.len() {
            let mut first = 0;
            while first + 1 < self.legs.len() {
                let legs = first..(first + span).min(self.legs.len());
                first += if attempt(self, legs, &[]) {
                    1
                } else {
                    span / 2
                };
            }
            span *= 2;
        }
        for share in [0.2, 0.1, 0.05, 0.02, 0.05, 0.02, 0.008, 0.003] {
            let mut index = 1;
            while index < self.places.len() {
                let (before, at) = (self.places[index - 1], self.places[index]);
                let aside = Vector2::new(before.y - at.y, at.x - before.x) * share / 2.0;
                let middle = nalgebra::center(&before, &at);
                let _ = share >= 0.02
                    && [aside, -aside]
                        .iter()
                        .any(|aside| attempt(self, index - 1..index, &[middle + aside]));
                if !self.pinned[index] && !attempt(self, index - 1..index + 1, &[]) {
                    let (at, after) = (self.places[index], self.places[index + 1]);
                    let size = share * ((at - before).norm() * (after - at).norm()).sqrt();
                    let [along, onward] =
                        [at - before, after - at].map(|leg| leg.normalize() * size);
                    for step in [
                        Vector2::new(-along.y - onward.y, along.x + onward.x) / 2.0,
                        along,
                        onward,
                    ] {
                        let mut stride = |step: Vector2<f64>| {
                            let mut moved = |_: &u32| {
                                let to = self.places[index] + step;
                                attempt(self, index - 1..index + 1, &[to])
                            };
                            (0..6).take_while(&mut moved).count() > 0
                        };
                        let _ = stride(step) || stride(-step);
                    }
                }
                index += 1;
            }
        }
    }

    fn score(&self, string: &TautString, legs: usize, price: f64) -> f64 {
        let lacking_m = string.lacking_m[0] + string.lacking_m[1];
        let circuit = if lacking_m > 0.0 {
            price + LACK_SURCHARGE * self.rules.model.cost(lacking_m, 0.0)
        } else {
            0.0
        };
        string.cost + circuit + price * legs as f64
    }

    /// The legs and the string that there would be if `legs` gave way to legs through `between`.
    pub(super) fn try_between(
        &mut self,
        legs: Range<usize>,
        between: &[Point2<f64>],
    ) -> Option<(Vec<Skyline>, TautString)> {
        if legs.len() > 1 && self.pinned[legs.start + 1..legs.end].contains(&true) {
            return None;
        }
        let new_legs = self.survey(
            &[
                &[self.places[legs.start]],
                between,
                &[self.places[legs.end]],
            ]
            .concat(),
        )?;
        let all = self.legs[..legs.start]
            .iter()
            .chain(&new_legs)
            .chain(&self.legs[legs.end..]);
        let string = TautString::over(self.rules, all, self.ends_m);
        Some((new_legs, string))
    }

    pub(super) fn replace(
        &mut self,
        legs: Range<usize>,
        between: &[Point2<f64>],
        new_legs: Vec<Skyline>,
    ) {
        self.places
            .splice(legs.start + 1..legs.end, between.iter().copied());
        self.pinned
            .splice(legs.start + 1..legs.end, between.iter().map(|_| false));
        self.legs.splice(legs, new_legs);
    }

    pub(super) fn survey(&mut self, places: &[Point2<f64>]) -> Option<Vec<Skyline>> {
        let skylines = places.array_windows().map(|&leg| {
            let mut skyline = Skyline::default();
            skyline
                .survey(self.rules, leg, &mut self.corridor)
                .then_some(skyline)
        });
        skylines.collect()
    }

    /// The same track from its other end. `rules` must be this one's, reversed.
    pub(super) fn reversed<'b>(mut self, rules: &'b Rules) -> Track<'b> {
        self.places.reverse();
        self.pinned.reverse();
        self.legs.reverse();
        self.ends_m.reverse();
        for leg in &mut self.legs {
            leg.pegs = leg
                .pegs
                .iter()
                .rev()
                .map(|&[along_m, floor_m]| [leg.run_m - along_m, floor_m])
                .collect();
        }
        let Self {
            places,
            pinned,
            legs,
            ends_m,
            corridor,
            ..
        } = self;
        Track {
            rules,
            places,
            pinned,
            legs,
            ends_m,
            corridor,
        }
    }
}
