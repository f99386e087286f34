//! Fits a road's line and its profile to the ground together, by local search.
//!
//! Each bend in turn is removed, moved, or given a neighbour. The few sections that a change touches get a new profile
//! between the altitudes at their ends, and a quick estimate of their cost. If the estimate is lower, the altitudes are
//! worked out exactly, so the road is valid after every step.

use std::f64::consts::PI;
use std::ops::Range;

use fastrand::Rng;
use nalgebra::{Point2, Point3};

use super::bend_moves::{Change, Proposal};
use super::bends::{ArcTrack, Section};
use super::straight::Smoothing;
use crate::geometry::nearest_fraction;
use crate::lattice::{Target, turn_between};
use crate::legs::{EarthPrice, LegValidator, RaisedValidator};
use crate::profile::{GroundSamples, Interval, lift_towards};
use crate::route::{Banks, eased_legs, seen_from_above};
use crate::search::pause;

/// The size of the moves in each sweep of a pass, as a fraction of a typical straight.
const MOVE_FRACTIONS: [f64; 4] = [0.4, 0.2, 0.1, 0.04];
/// A typical straight is the least leg, or this many cells or turn radii if that is more.
const TYPICAL_CELLS: f64 = 2.0;
const TYPICAL_RADII: f64 = 2.0;
/// The search stops after this many passes...
const MOST_PASSES: usize = 8;
/// ...or one that gains less than this fraction of the cost.
const LEAST_PASS_GAIN: f64 = 0.005;
/// A bend is moved again while that pays, up to this many times in a sweep.
const MOST_STRIDES: usize = 3;
/// A bend must save as much as this fraction of a typical straight costs...
const BEND_PRICE_FRACTION: f64 = 0.02;
/// ...and any change this fraction of that, or rounding could keep the search going.
const LEAST_GAIN_FRACTION: f64 = 0.05;
/// The grade may change this often along a straight, where no least leg forbids it.
const PIECE_M: f64 = 20.0;
/// Lets a straight of a whole number of pieces have them all.
const ROUNDING: f64 = 1e-6;
/// A point of the search's road is on the track if it is this close.
const ON_TRACK_CELLS: f64 = 1e-5;
/// The bends between two pauses.
const BENDS_A_SLICE: usize = 8;

/// A section with its heights.
#[derive(Clone)]
struct GradedSection {
    /// The points from the start of this arc to the start of the next.
    points: Vec<Point3<f64>>,
    /// The index in `points` of the target that it passes, if any.
    target: Option<usize>,
    cost: f64,
}

pub(crate) struct EarthworkOptimizer<'a> {
    /// With no price on earth, which would only slow the exact lift.
    legs: RaisedValidator,
    earth: Option<EarthPrice>,
    banks: Banks,
    targets: &'a [Target],
    track: ArcTrack,
    /// One for each bend.
    graded: Vec<GradedSection>,
    typical_m: f64,
    bend_price: f64,
    reversal_price: f64,
    random: Rng,
}

impl<'a> EarthworkOptimizer<'a> {
    /// `found` is the road that a search found along the track, with its altitudes. `None` unless the vehicle is a
    /// road.
    pub fn new(
        legs: &LegValidator,
        targets: &'a [Target],
        track: ArcTrack,
        found: &[Point3<f64>],
    ) -> Option<Self> {
        let typical_m = (TYPICAL_CELLS * track.plane.metric.cell_m())
            .max(TYPICAL_RADII * legs.turn_radius_m)
            .max(legs.min_leg_m);
        let mut optimizer = Self {
            legs: LegValidator::new(legs.by_length()).raised()?.clone(),
            earth: legs.earth,
            banks: Banks::near(legs, targets[0].at)?,
            targets,
            track,
            graded: Vec::new(),
            typical_m,
            bend_price: BEND_PRICE_FRACTION * typical_m * legs.typical_cost_per_m(),
            reversal_price: legs.reversal_price_m() * legs.typical_cost_per_m(),
            random: Rng::with_seed(0),
        };
        // A road at its limits may keep them only if its grade changes just where the search had it.
        let fresh = optimizer.grade_whole(f64::INFINITY);
        optimizer.graded = fresh.or_else(|| optimizer.in_sections(found))?;
        Some(optimizer)
    }

    /// Cuts a road along the track into the track's sections. `None` if it strays from the track.
    fn in_sections(&self, road: &[Point3<f64>]) -> Option<Vec<GradedSection>> {
        let mut road = road.to_vec();
        let mut graded = Vec::new();
        let mut first = 0;
        for index in 0..self.track.bends.len() {
            let section = self.section(&self.track, index);
            let target = match section.target {
                Some((place, _)) => Some(cut_at(&mut road, first, section.places[place])? - first),
                None => None,
            };
            let last = cut_at(&mut road, first, *section.places.last()?)?;
            let points = road[first..=last].to_vec();
            let sampled = GroundSamples::along(&self.legs, self.earth, &seen_from_above(&points))?;
            let legs_cost: f64 = sampled.costs(&altitudes_m(&points)).iter().sum();
            graded.push(GradedSection {
                points,
                target,
                cost: legs_cost + self.price_of_bend(&self.track, index),
            });
            first = last;
        }
        (first + 1 == road.len()).then_some(graded)
    }

    /// The best road found, as a path for each stage.
    pub async fn refine(mut self, smoothing: Smoothing) -> Vec<Vec<Point3<f64>>> {
        let passes = if smoothing == Smoothing::Full {
            MOST_PASSES
        } else {
            0
        };
        for _ in 0..passes {
            let before = cost_of(&self.graded);
            for fraction in MOVE_FRACTIONS {
                self.sweep(fraction).await;
                // A change cannot move the altitudes at its own ends, and this can.
                if let Some(graded) = self.grade_whole(cost_of(&self.graded)) {
                    self.graded = graded;
                }
            }
            if cost_of(&self.graded) > before * (1.0 - LEAST_PASS_GAIN) {
                break;
            }
        }
        self.stages()
    }

    async fn sweep(&mut self, fraction: f64) {
        let mut index = 0;
        while index < self.track.bends.len() {
            while self.apply_first_cheaper(self.track.shortcuts(index, &[2, 1])) {}
            for _ in 0..MOST_STRIDES {
                let mut changes =
                    self.track
                        .nudges(index, fraction * self.typical_m, &mut self.random);
                if self.track.bends[index].pin.is_some() {
                    changes.extend(self.track.moves(index, fraction, &mut self.random));
                }
                if !self.apply_first_cheaper(changes) {
                    break;
                }
            }
            index += 1;
            if index % BENDS_A_SLICE == 0 {
                pause().await;
            }
        }
    }

    /// Applies the first valid change that lowers the cost, and returns whether there was one.
    fn apply_first_cheaper(&mut self, changes: Vec<Change>) -> bool {
        for change in changes {
            let Some(proposal) = self.track.propose(change) else {
                continue;
            };
            let Proposal { replaced, .. } = &proposal;
            let most_cost =
                cost_of(&self.graded[replaced.clone()]) - self.bend_price * LEAST_GAIN_FRACTION;
            if let Some(graded) = self.grade(
                &proposal.bends,
                proposal.sections.clone(),
                replaced.clone(),
                most_cost,
            ) {
                self.graded.splice(replaced.clone(), graded);
                self.track.apply(proposal);
                return true;
            }
        }
        false
    }

    fn grade_whole(&self, most_cost: f64) -> Option<Vec<GradedSection>> {
        let all = 0..self.track.bends.len();
        self.grade(&self.track, all, 0..self.graded.len(), most_cost)
    }

    /// Gives heights to some `sections` of a track, to stand in place of those that are `replaced`.
    /// `None` unless they keep the limits and cost under `most_cost`.
    fn grade(
        &self,
        track: &ArcTrack,
        sections: Range<usize>,
        replaced: Range<usize>,
        most_cost: f64,
    ) -> Option<Vec<GradedSection>> {
        let before = &self.graded[..replaced.start];
        let after = &self.graded[replaced.end..];
        let goal = self.targets[self.targets.len() - 1];
        let start_m = before.last().map_or(self.targets[0].altitudes.low_m, |it| {
            it.points[it.points.len() - 1].z
        });
        let end_m = after
            .first()
            .map_or(goal.altitudes.low_m, |it| it.points[0].z);

        let prices: Vec<f64> = sections
            .clone()
            .map(|index| self.price_of_bend(track, index))
            .collect();
        let sections: Vec<Section> = sections.map(|index| self.section(track, index)).collect();
        let mut places = vec![sections[0].places[0]];
        for section in &sections {
            places.extend(&section.places[1..]);
        }
        if places.len() < 2 {
            return None;
        }
        let sampled = GroundSamples::along(&self.legs, self.earth, &places)?;
        let eased = self.eased_between(before.last(), &places, after.first())?;
        let wanted_m = sampled.fit([start_m, end_m], &eased)?;
        let pays = |costs: &[f64]| costs.iter().chain(&prices).sum::<f64>() < most_cost;
        if !pays(&sampled.costs(&wanted_m)) {
            return None;
        }

        let mut allowed = vec![Interval::ANY; places.len()];
        allowed[places.len() - 1] = Interval::only(end_m);
        let points = lift_towards(&self.legs, &places, &allowed, &eased, &wanted_m, start_m)?;
        let costs = sampled.costs(&altitudes_m(&points));
        if !pays(&costs) || self.is_crowded(before, &points, after) {
            return None;
        }
        let mut first = 0;
        let graded = sections.iter().zip(&prices).map(|(section, price)| {
            let legs = first..first + section.places.len() - 1;
            first = legs.end;
            GradedSection {
                points: points[legs.start..=legs.end].to_vec(),
                target: section.target.map(|(place, _)| place),
                cost: price + costs[legs].iter().sum::<f64>(),
            }
        });
        Some(graded.collect())
    }

    /// A section with its straight in as many pieces as it may have.
    fn section(&self, track: &ArcTrack, index: usize) -> Section {
        let plane = &track.plane;
        let least_m = match (plane.radius_m > 0.0, plane.min_leg_m > 0.0) {
            (true, _) => PIECE_M,
            (false, true) => plane.min_leg_m,
            (false, false) => plane.metric.cell_m(),
        };
        let length_m = track.straights.get(index).map_or(least_m, |it| it.length_m);
        let pieces = (length_m / least_m + ROUNDING).floor().max(1.0);
        track.section(index, length_m.max(least_m) / pieces)
    }

    /// The penalty for a bend. As in the search, it grows with the square of the turn.
    fn price_of_bend(&self, track: &ArcTrack, index: usize) -> f64 {
        let [entry, exit] = track.headings(index);
        let turn = match track.plane.radius_m > 0.0 {
            true => track.turn(index),
            false => turn_between(entry, exit),
        };
        self.bend_price + self.reversal_price * (turn / PI).powi(2)
    }

    /// Which legs between some places are in tight curves. `None` if the corners at their ends make a
    /// tight curve of a leg beyond them that is too steep for one.
    fn eased_between(
        &self,
        before: Option<&GradedSection>,
        places: &[Point2<f64>],
        after: Option<&GradedSection>,
    ) -> Option<Vec<bool>> {
        if self.legs.curve_grade.is_infinite() {
            return Some(vec![false; places.len() - 1]);
        }
        let [before, after] = [before, after].map(|it| it.map_or(&[][..], |it| &it.points));
        let mut track = seen_from_above(before);
        track.pop();
        let own = track.len()..track.len() + places.len() - 1;
        track.extend(places);
        track.extend(after.iter().skip(1).map(Point3::xy));
        let eased = eased_legs(&self.legs, &track);
        let beyond = before.array_windows().zip(&eased);
        let mut beyond = beyond.chain(after.array_windows().zip(&eased[own.end..]));
        beyond
            .all(|(&[from, to], &is_eased)| !is_eased || self.legs.suits_a_curve(from, to))
            .then(|| eased[own].to_vec())
    }

    fn is_crowded(
        &self,
        before: &[GradedSection],
        points: &[Point3<f64>],
        after: &[GradedSection],
    ) -> bool {
        let mut road = Vec::new();
        for graded in before {
            road.extend(&graded.points[..graded.points.len() - 1]);
        }
        let legs = road.len()..road.len() + points.len() - 1;
        road.extend(points);
        for graded in after {
            road.extend(&graded.points[1..]);
        }
        self.banks.are_crowded(&self.banks.posts(&road), legs)
    }

    fn stages(&self) -> Vec<Vec<Point3<f64>>> {
        let mut stages: Vec<Vec<Point3<f64>>> = Vec::new();
        for graded in &self.graded {
            for (index, &point) in graded.points.iter().enumerate() {
                if let Some(stage) = stages.last_mut().filter(|_| index > 0) {
                    stage.push(point);
                }
                if graded.target == Some(index) {
                    stages.push(vec![point]);
                }
            }
        }
        // The goal begins no stage.
        stages.pop();
        stages
    }
}

/// The index of a road's point at a place, from `first` on. The point is added if the place is within a leg.
fn cut_at(road: &mut Vec<Point3<f64>>, first: usize, place: Point2<f64>) -> Option<usize> {
    let is_there = |point: Point3<f64>| (point.xy() - place).amax() < ON_TRACK_CELLS;
    for index in first..road.len() {
        let from = road[index];
        if is_there(from) {
            return Some(index);
        }
        let to = *road.get(index + 1)?;
        let fraction = nearest_fraction(place - from.xy(), to.xy() - from.xy());
        let nearest = from.lerp(&to, fraction);
        if is_there(nearest) && !is_there(to) {
            road.insert(index + 1, nearest);
            return Some(index + 1);
        }
    }
    None
}

fn altitudes_m(points: &[Point3<f64>]) -> Vec<f64> {
    points.iter().map(|point| point.z).collect()
}

fn cost_of(sections: &[GradedSection]) -> f64 {
    sections.iter().map(|graded| graded.cost).sum()
}
