//! Propagates the cost and the reachable altitudes along ground tracks, checking each leg's validity on the way.

use nalgebra::Point2;

use super::dubins::ARC_STEP;
use crate::legs::{HEIGHT_SLACK_M, LegValidator, RaisedValidator, Strictness, VerticalCorridor};
use crate::profile::Interval;
use crate::profile::{AltitudeState, propagate_altitudes};
use crate::route::TIGHT_RADIUS_M;
use rustc_hash::FxHashMap;

/// Points of two tracks that are closer than this count as part of their common prefix.
const COMMON_PREFIX_CELLS: f64 = 1e-9;
/// The most branches over and under zones that are kept within one primitive.
const MOST_BRANCHES: usize = 8;
/// An arc is written as straight sides. Each is at most this many times as long as its part of the arc.
const LONGEST_ARC_SIDE: f64 = 1.05;
/// A start or a goal may rest on the exact floor, so the legs that end this near one are checked against that.
const EXACT_WITHIN_CELLS: f64 = 2.0;

/// Checks many tracks from one start. It remembers the last track, so a prefix that the next has in common with it,
/// such as the start of a longer arc, is not checked again.
pub(crate) struct Propagator {
    legs: LegValidator,
    /// The places of the last track, as far as it was followed.
    checkpoints: Vec<Checkpoint>,
    /// The states that reached each checkpoint, in one flat list.
    heights: Vec<AltitudeState>,
    /// Working memory.
    corridor: VerticalCorridor,
    highest: HighestGround,
    /// If it may use the rough floor: the places near which it may not.
    exact_near: Option<Vec<Point2<f64>>>,
    /// A leg up to this long is part of a tight curve, so the lower grade limit for curves applies to it.
    pub eased_within_m: f64,
    /// The highest floor, or top of a zone, that any leg has met.
    pub highest_floor_m: f64,
    /// Whether any leg was closed at every height.
    pub met_obstacle: bool,
}

/// The highest ground within the margin of the places that were asked about lately. Most legs begin at one of those, and
/// on a lattice most end at one.
#[derive(Default)]
struct HighestGround(FxHashMap<[u64; 2], f64>);

impl HighestGround {
    fn near_m(&mut self, legs: &RaisedValidator, at: Point2<f64>) -> f64 {
        const MOST_KEPT: usize = 14_000;
        if self.0.len() >= MOST_KEPT {
            self.0.clear();
        }
        let key = [at.x, at.y].map(f64::to_bits);
        *self
            .0
            .entry(key)
            .or_insert_with(|| legs.highest_in_margin_m(at, Strictness::Planning))
    }
}

#[derive(Clone, Copy)]
struct Checkpoint {
    at: Point2<f64>,
    /// Where its entries in `heights` begin and end. There are none if it was not reached.
    first: usize,
    end: usize,
}

impl Propagator {
    pub fn new(legs: &LegValidator) -> Self {
        let has_tight_arcs = legs.turn_radius_m < TIGHT_RADIUS_M;
        let arc_side_m = LONGEST_ARC_SIDE * ARC_STEP * legs.turn_radius_m;
        Self {
            eased_within_m: if has_tight_arcs { arc_side_m } else { 0.0 },
            legs: legs.clone(),
            checkpoints: Vec::new(),
            heights: Vec::new(),
            corridor: VerticalCorridor::default(),
            highest: HighestGround::default(),
            exact_near: None,
            highest_floor_m: f64::NEG_INFINITY,
            met_obstacle: false,
        }
    }

    /// The same for a search, which may lose the lowest metre or so of an interval, except near these places.
    pub fn rough_but_near(self, places: Vec<Point2<f64>>) -> Self {
        Self {
            exact_near: Some(places),
            ..self
        }
    }

    fn may_be_rough_at(&self, at: Point2<f64>) -> bool {
        let is_far = |place: &Point2<f64>| (place - at).amax() > EXACT_WITHIN_CELLS;
        self.exact_near
            .as_ref()
            .is_some_and(|places| places.iter().all(is_far))
    }

    /// The part of some altitudes that the margin and the zones leave at a place. `None` if they leave none.
    pub fn room_at(&mut self, at: Point2<f64>, mut wanted: Interval) -> Option<Interval> {
        let Some(legs) = self.legs.raised() else {
            return Some(wanted);
        };
        if legs.has_margin() {
            let floor = legs.floor().filter(|_| self.may_be_rough_at(at));
            let rough =
                floor.and_then(|floor| Some((floor.at(at)? + legs.band.lowest_m, floor.doubt_m)));
            let low_m = match rough {
                Some((low_m, doubt_m))
                    if low_m <= wanted.high_m || low_m - doubt_m > wanted.high_m =>
                {
                    low_m
                }
                _ => self.highest.near_m(legs, at) + legs.band.lowest_m,
            };
            wanted = wanted.overlap(
                Interval {
                    low_m,
                    high_m: f64::INFINITY,
                },
                HEIGHT_SLACK_M,
            )?;
        }
        // A place that a zone closes is left to the check of the leg, which records that it met an obstacle.
        Some(wanted.past_zones(legs, [at; 2]).unwrap_or(wanted))
    }

    /// Sets where the tracks that follow begin.
    pub fn start(&mut self, at: Point2<f64>, heights: AltitudeState) {
        self.checkpoints.clear();
        self.checkpoints.push(Checkpoint {
            at,
            first: 0,
            end: 1,
        });
        self.heights.clear();
        self.heights.push(heights);
    }

    /// The states at the end of a track: one for each branch over or under its zones, and none if the track is invalid.
    /// `places` leaves out the start.
    pub fn propagate(&mut self, places: &[Point2<f64>]) -> &[AltitudeState] {
        let is_same = |&(known, place): &(&Checkpoint, &Point2<f64>)| {
            (known.at - place).amax() < COMMON_PREFIX_CELLS
        };
        let shared = self.checkpoints[1..]
            .iter()
            .zip(places)
            .take_while(is_same)
            .count();
        self.checkpoints.truncate(shared + 1);
        let mut last = self.checkpoints[shared];
        self.heights.truncate(last.end);
        for &place in &places[shared..] {
            if last.first == last.end {
                break;
            }
            self.propagate_leg(last, place);
            last = Checkpoint {
                at: place,
                first: last.end,
                end: self.heights.len(),
            };
            self.checkpoints.push(last);
        }
        &self.heights[last.first..last.end]
    }

    fn propagate_leg(&mut self, from: Checkpoint, to: Point2<f64>) {
        match &self.legs {
            LegValidator::Ground(legs) => {
                let mut heights = self.heights[from.first];
                if let Some(cost) = legs.filtered_cost([from.at, to], f64::INFINITY) {
                    heights.cost += cost;
                    self.heights.push(heights);
                }
            }
            LegValidator::Raised(legs) => {
                let leg = [from.at, to];
                let mut doubt_m = None;
                let mut is_open = None;
                if let Some(floor) = legs.floor()
                    && leg.iter().all(|&end| self.may_be_rough_at(end))
                {
                    is_open = legs.rough_corridor(leg, &mut self.corridor);
                    doubt_m = is_open.and(Some(floor.doubt_m));
                }
                let mut exact = |corridor: &mut VerticalCorridor| {
                    legs.unsorted_corridor(leg, corridor, |at| self.highest.near_m(legs, at))
                };
                if !is_open.unwrap_or_else(|| exact(&mut self.corridor)) {
                    self.met_obstacle = true;
                    return;
                }
                let follow = |corridor: &mut VerticalCorridor, heights: &mut Vec<AltitudeState>| {
                    corridor.is_eased = corridor.run_m <= self.eased_within_m;
                    heights.truncate(from.end);
                    for index in from.first..from.end {
                        propagate_altitudes(legs, corridor, heights[index], |it| heights.push(it));
                    }
                    heights.truncate(from.end + MOST_BRANCHES);
                    heights.len() > from.end
                };
                if !legs.band.follows_ground() {
                    self.highest_floor_m = self.highest_floor_m.max(self.corridor.highest_m());
                }
                if !follow(&mut self.corridor, &mut self.heights)
                    && let Some(doubt_m) = doubt_m
                {
                    // A leg that only just fails over the rough floor gets the exact one.
                    for bound in &mut self.corridor.floor {
                        bound.altitude_m -= doubt_m;
                    }
                    let is_in_doubt = follow(&mut self.corridor, &mut self.heights);
                    self.heights.truncate(from.end);
                    if is_in_doubt && exact(&mut self.corridor) {
                        follow(&mut self.corridor, &mut self.heights);
                    }
                }
            }
        }
    }
}
