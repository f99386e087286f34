//! Carries a cost, and the altitudes within reach, along ground tracks.

use nalgebra::Point2;

use super::dubins::ARC_STEP;
use crate::legs::{Corridor, Legs};
use crate::profile::{Carried, carry};
use crate::route::TIGHT_RADIUS_M;

/// Two tracks that are traced apart may differ by this much where they are the same.
const SAME_PLACE_CELLS: f64 = 1e-9;
/// The ways over and under zones that are kept within one move.
const MOST_WAYS: usize = 8;
/// A side of an arc is at most this many times as long as the arc that it stands for.
const LONGEST_ARC_SIDE: f64 = 1.05;

/// Follows one track after another from one start. It remembers the last, so the part that the next
/// has in common with it, such as the start of a longer arc, is not checked again.
pub(crate) struct Follower {
    legs: Legs,
    /// The places of the last track, as far as it was followed.
    trail: Vec<Footprint>,
    /// What was carried to each of them, one after another.
    carried: Vec<Carried>,
    /// Working memory.
    corridor: Corridor,
    /// A leg of up to this length is eased, as one in a tight curve must be.
    pub eased_within_m: f64,
    /// The highest floor, or top of a zone, that any leg has met.
    pub highest_floor_m: f64,
    /// Whether any leg was closed at every height.
    pub met_obstacle: bool,
}

#[derive(Clone, Copy)]
struct Footprint {
    at: Point2<f64>,
    /// Where its entries in `carried` begin and end. There are none if it was not reached.
    first: usize,
    end: usize,
}

impl Follower {
    pub fn new(legs: &Legs) -> Self {
        let has_tight_arcs = legs.turn_radius_m < TIGHT_RADIUS_M;
        let arc_side_m = LONGEST_ARC_SIDE * ARC_STEP * legs.turn_radius_m;
        Self {
            eased_within_m: if has_tight_arcs { arc_side_m } else { 0.0 },
            legs: legs.clone(),
            trail: Vec::new(),
            carried: Vec::new(),
            corridor: Corridor::default(),
            highest_floor_m: f64::NEG_INFINITY,
            met_obstacle: false,
        }
    }

    /// Sets where the tracks that follow begin.
    pub fn start(&mut self, at: Point2<f64>, carried: Carried) {
        self.trail.clear();
        self.trail.push(Footprint {
            at,
            first: 0,
            end: 1,
        });
        self.carried.clear();
        self.carried.push(carried);
    }

    /// What is carried to the end of a track: one for each way over or under its zones, and none
    /// if it is closed. `places` are those after the start.
    pub fn follow(&mut self, places: &[Point2<f64>]) -> &[Carried] {
        let is_same = |&(known, place): &(&Footprint, &Point2<f64>)| {
            (known.at - place).amax() < SAME_PLACE_CELLS
        };
        let shared = self.trail[1..]
            .iter()
            .zip(places)
            .take_while(is_same)
            .count();
        self.trail.truncate(shared + 1);
        let mut last = self.trail[shared];
        self.carried.truncate(last.end);
        for &place in &places[shared..] {
            if last.first == last.end {
                break;
            }
            self.follow_leg(last, place);
            last = Footprint {
                at: place,
                first: last.end,
                end: self.carried.len(),
            };
            self.trail.push(last);
        }
        &self.carried[last.first..last.end]
    }

    fn follow_leg(&mut self, from: Footprint, to: Point2<f64>) {
        match &self.legs {
            Legs::Ground(legs) => {
                let mut carried = self.carried[from.first];
                if let Some(cost) = legs.screened_cost([from.at, to], f64::INFINITY) {
                    carried.cost += cost;
                    self.carried.push(carried);
                }
            }
            Legs::Raised(legs) => {
                if !legs.corridor([from.at, to], &mut self.corridor) {
                    self.met_obstacle = true;
                    return;
                }
                self.corridor.is_eased = self.corridor.run_m <= self.eased_within_m;
                if !legs.band.follows_ground() {
                    self.highest_floor_m = self.highest_floor_m.max(self.corridor.highest_m());
                }
                for index in from.first..from.end {
                    carry(legs, &self.corridor, self.carried[index], |carried| {
                        self.carried.push(carried);
                    });
                }
                self.carried.truncate(from.end + MOST_WAYS);
            }
        }
    }
}
