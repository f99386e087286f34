//! Shortens a track of arcs and straights by local search. Each bend in turn is removed or moved. A change is kept if
//! the few sections that it touches are still valid and cost less.
//!
//! Altitudes are not chosen here. Instead two intervals are known at each bend: the altitudes that are *reachable* from
//! the start, which a sweep propagates forwards, and those that are *viable*, from which the rest of the track can
//! still reach the goal. A change is valid only if the two overlap where it rejoins the old track.

use std::ops::Range;

use fastrand::Rng;
use nalgebra::{Point2, Point3};

use super::bend_moves::{Change, Proposal};
use super::bends::{ArcTrack, Section};
use super::refine::{SPENT_ON_WAYPOINTS, base_price};
use super::straight::Smoothing;
use crate::geometry::{crosses_itself, tracks_cross};
use crate::lattice::{Propagator, Target};
use crate::legs::LegValidator;
use crate::profile::{AltitudeState, Interval, intervals_within_band};
use crate::route::Banks;
use crate::search::{pause, pause_in_a_slice};

/// How many bends in a row a shortcut may leave out, in the order that they are tried.
const DROPPED_COUNTS: [usize; 8] = [24, 12, 8, 6, 4, 3, 2, 1];
/// The size of the moves in each sweep of a pass, as a fraction of the sections beside a bend.
const MOVE_FRACTIONS: [f64; 5] = [0.3, 0.15, 0.07, 0.03, 0.01];
/// Refinement stops after this many passes...
const MOST_PASSES: usize = 6;
/// ...or one that gains less than this fraction of the length.
const LEAST_PASS_GAIN: f64 = 0.002;
/// The size of the moves in the last sweep, whose purpose is to remove bends.
const THINNING_FRACTION: f64 = 0.05;
/// Where cost is not just length, a change may lengthen its sections by this factor and still be worth checking.
const LONGEST_CHEAPER_TRACK: f64 = 1.1;
/// A change must gain this fraction of a bend's price, or rounding could keep it going.
const LEAST_GAIN_FRACTION: f64 = 0.01;
/// Two intervals this close count as overlapping. The later choice of altitudes tolerates a much larger gap.
const OVERLAP_SLACK_M: f64 = 1e-6;
/// A point this near the line between its neighbours, seen from above, is on it...
const ON_LINE_M: f64 = 1e-7;
/// ...with this fraction of the line's length added, for the rounding of far places.
const ON_LINE_FRACTION: f64 = 1e-9;
/// One leg replaces two if it costs the same to within this fraction.
const ROUNDING: f64 = 1e-9;

pub(crate) struct ArcOptimizer<'a> {
    legs: &'a LegValidator,
    /// The places of the trip.
    targets: &'a [Target],
    /// Straights are cut into pieces of about this length, and the grade may change between pieces.
    piece_m: f64,
    track: ArcTrack,
    /// The track before the last sweep. If a sweep leaves no height to spare, rounding can make its result invalid, and
    /// this one is restored.
    last_valid: Option<ArcTrack>,
    /// For each bend, the altitudes at its entry from which the rest of the track can reach the goal.
    viable: Vec<Interval>,
    /// For a road, the places of each section, which a change must not cross.
    road_sections: Vec<Vec<Point2<f64>>>,
    propagator: Propagator,
    random: Rng,
}

impl<'a> ArcOptimizer<'a> {
    pub fn new(
        legs: &'a LegValidator,
        targets: &'a [Target],
        piece_m: f64,
        track: ArcTrack,
    ) -> Self {
        Self {
            legs,
            targets,
            piece_m,
            track,
            last_valid: None,
            viable: Vec::new(),
            road_sections: Vec::new(),
            propagator: Propagator::new(legs),
            random: Rng::with_seed(0),
        }
    }

    /// The best track found. It keeps the limits if the one given did.
    pub async fn refine(mut self, smoothing: Smoothing) -> ArcTrack {
        // A search leaves a bend at every move, and most of them go at once.
        for _ in 0..2 {
            self.sweep(0.0, self.base_price()).await;
        }
        if smoothing != Smoothing::Full {
            return self.into_valid_track();
        }
        for _ in 0..MOST_PASSES {
            let before_m = self.run_m();
            for fraction in MOVE_FRACTIONS {
                self.sweep(fraction, self.base_price()).await;
            }
            if (self.run_m() - before_m).abs() < before_m * LEAST_PASS_GAIN {
                break;
            }
        }
        let whole_cost = self.run_m() * self.legs.typical_cost_per_m();
        let price = SPENT_ON_WAYPOINTS * whole_cost / self.track.bends.len() as f64;
        self.sweep(THINNING_FRACTION, price).await;
        self.into_valid_track()
    }

    fn into_valid_track(mut self) -> ArcTrack {
        self.undo_if_invalid();
        self.track
    }

    /// Updates the viable altitudes, and restores the previous track if this one is invalid. `None` if both are.
    fn undo_if_invalid(&mut self) -> Option<()> {
        if self.update_viable().is_none() {
            self.track = self.last_valid.take()?;
            self.update_viable()?;
        }
        self.last_valid = Some(self.track.clone());
        Some(())
    }

    fn run_m(&self) -> f64 {
        self.track.run_m(0..self.track.bends.len())
    }

    fn base_price(&self) -> f64 {
        let whole_cost = self.run_m() * self.legs.typical_cost_per_m();
        base_price(whole_cost, self.track.bends.len())
    }

    /// Tries to remove each bend, and to move it by `fraction` of its sections. `price` is the cost added for each bend.
    /// `None` if the track turns out to be invalid.
    async fn sweep(&mut self, fraction: f64, price: f64) -> Option<()> {
        /// The bends between two pauses.
        const BENDS_A_SLICE: usize = 32;
        self.undo_if_invalid()?;
        // The state at the entry of bend `index - 1`, where any change to bend `index` begins.
        let mut entry_state = AltitudeState::at(self.targets[0].altitudes.low_m);
        let mut index = 0;
        while index < self.track.bends.len() {
            while self.apply_first_cheaper(
                self.track.shortcuts(index, &DROPPED_COUNTS),
                entry_state,
                price,
            ) {}
            if fraction > 0.0 {
                let moves = self.track.moves(index, fraction, &mut self.random);
                self.apply_first_cheaper(moves, entry_state, price);
            }
            if index > 0 {
                let passed = [self.track.section(index - 1, self.piece_m)];
                entry_state = self.propagate(&passed, entry_state, self.viable[index])?;
            }
            index += 1;
            if index % BENDS_A_SLICE == 0 {
                pause().await;
            }
            pause_in_a_slice().await;
        }
        pause().await;
        Some(())
    }

    /// Finds the viable altitudes at each bend. `None` if no profile over the track keeps the limits.
    fn update_viable(&mut self) -> Option<()> {
        let LegValidator::Raised(legs) = self.legs else {
            self.viable = vec![Interval::ANY; self.track.bends.len()];
            return Some(());
        };
        let sections = self.track.sections(self.piece_m);
        let mut places = vec![self.targets[0].at];
        let mut allowed = vec![Interval::ANY];
        let mut entries = Vec::new();
        for section in &sections {
            let entry = places.len() - 1;
            entries.push(entry);
            places.extend(&section.places[1..]);
            allowed.resize(places.len(), Interval::ANY);
            if let Some((place, target)) = section.target {
                allowed[entry + place] = self.targets[target].altitudes;
            }
        }
        let start_m = self.targets[0].altitudes.low_m;
        let intervals = intervals_within_band(legs, &places, start_m, &allowed)?;
        self.viable = entries.into_iter().map(|entry| intervals[entry]).collect();
        if legs.is_road() {
            self.road_sections = sections.into_iter().map(|section| section.places).collect();
        }
        Some(())
    }

    /// Applies the first valid change that lowers the cost, and returns whether there was one. All the changes begin at
    /// the same bend, and `entry_state` is the state at the entry of the bend before it.
    fn apply_first_cheaper(
        &mut self,
        changes: Vec<Change>,
        entry_state: AltitudeState,
        price: f64,
    ) -> bool {
        // The present cost of the sections up to each bend, found when it is first needed.
        let mut unchanged: Vec<AltitudeState> = vec![entry_state];
        for change in changes {
            let Some(proposal) = self.track.propose(change) else {
                continue;
            };
            let added_price =
                price * (proposal.sections.len() as f64 - proposal.replaced.len() as f64);
            if !self.might_pay(&proposal, added_price) {
                continue;
            }
            let sections: Vec<Section> = (proposal.sections.clone())
                .map(|index| proposal.bends.section(index, self.piece_m))
                .collect();
            let viable = self.viable_at(proposal.replaced.end);
            let Some(mut new) = self.propagate(&sections, entry_state, viable) else {
                continue;
            };
            let Some(old) = self.propagate_unchanged(proposal.replaced.clone(), &mut unchanged)
            else {
                return false;
            };
            if let LegValidator::Raised(legs) = self.legs {
                new = new.with_nominal(legs, old.nominal_m);
            }
            let pays = new.cost + added_price < old.cost - price * LEAST_GAIN_FRACTION;
            if pays && !self.would_cross(&proposal, &sections) {
                self.apply(proposal, sections);
                return true;
            }
        }
        false
    }

    /// Whether a proposal is short enough to be worth checking.
    fn might_pay(&self, proposal: &Proposal, added_price: f64) -> bool {
        let legs = self.legs;
        let mut most_m = self.track.run_m(proposal.replaced.clone());
        if legs.cost_varies() || !legs.model.is_symmetric() {
            most_m *= LONGEST_CHEAPER_TRACK;
        }
        let added_m = proposal.bends.run_m(proposal.sections.clone()) - most_m;
        added_m * legs.typical_cost_per_m() + added_price < 0.0
    }

    /// The viable altitudes at the entry of a bend. After the last bend, any altitude is viable.
    fn viable_at(&self, index: usize) -> Interval {
        self.viable.get(index).copied().unwrap_or(Interval::ANY)
    }

    /// The state at the end of some sections of the unchanged track. `known` caches the state after each of them.
    fn propagate_unchanged(
        &mut self,
        sections: Range<usize>,
        known: &mut Vec<AltitudeState>,
    ) -> Option<AltitudeState> {
        while known.len() <= sections.len() {
            let index = sections.start + known.len() - 1;
            let section = [self.track.section(index, self.piece_m)];
            known.push(self.propagate(
                &section,
                known[known.len() - 1],
                self.viable_at(index + 1),
            )?);
        }
        Some(known[sections.len()])
    }

    /// Propagates a state along sections, and returns the cheapest result that overlaps the `viable` altitudes.
    fn propagate(
        &mut self,
        sections: &[Section],
        from: AltitudeState,
        viable: Interval,
    ) -> Option<AltitudeState> {
        let mut heights = from;
        let mut places = vec![sections[0].places[0]];
        for section in sections {
            let mut rest = &section.places[1..];
            if let (Some((place, target)), LegValidator::Raised(legs)) = (section.target, self.legs)
            {
                places.extend(&rest[..place]);
                rest = &rest[place..];
                let allowed = self.targets[target].altitudes;
                if allowed != Interval::ANY {
                    heights = self
                        .cheapest(&places, heights, allowed)?
                        .restricted_to(legs, allowed)?;
                    places.drain(..places.len() - 1);
                }
            }
            places.extend(rest);
        }
        self.cheapest(&places, heights, viable)
    }

    fn cheapest(
        &mut self,
        places: &[Point2<f64>],
        from: AltitudeState,
        allowed: Interval,
    ) -> Option<AltitudeState> {
        self.propagator.start(places[0], from);
        let arrivals = self.propagator.propagate(&places[1..]).iter().copied();
        arrivals
            .filter(|heights| {
                heights
                    .reachable
                    .overlap(allowed, OVERLAP_SLACK_M)
                    .is_some()
            })
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// Whether a road would cross itself, or crowd its own banks, with these sections in it.
    fn would_cross(&self, proposal: &Proposal, sections: &[Section]) -> bool {
        let banks = Banks::near(self.legs, self.targets[0].at);
        let (Some(banks), Some(legs)) = (banks, self.legs.raised()) else {
            return false;
        };
        let mut places = vec![sections[0].places[0]];
        for section in sections {
            places.extend(&section.places[1..]);
        }
        let before = self.road_sections[..proposal.replaced.start].iter();
        let mut others = before.chain(&self.road_sections[proposal.replaced.end..]);
        if crosses_itself(&places) || others.any(|other| tracks_cross(other, &places)) {
            return true;
        }
        let mut posts = Vec::new();
        for other in &self.road_sections[..proposal.replaced.start] {
            banks.add_loose_posts(legs, &other[..other.len() - 1], &mut posts);
        }
        let changed = posts.len()..posts.len() + places.len() - 1;
        banks.add_loose_posts(legs, &places, &mut posts);
        for other in &self.road_sections[proposal.replaced.end..] {
            banks.add_loose_posts(legs, &other[1..], &mut posts);
        }
        banks.are_crowded(&posts, changed)
    }

    fn apply(&mut self, proposal: Proposal, sections: Vec<Section>) {
        let replaced = proposal.replaced.clone();
        // No later change of this sweep ends inside these sections, so their viable altitudes are not needed.
        let unknown = std::iter::repeat_n(Interval::ANY, sections.len() - 1);
        self.viable
            .splice(replaced.start + 1..replaced.end, unknown);
        self.track.apply(proposal);
        if !self.road_sections.is_empty() {
            let road_sections = sections.into_iter().map(|section| section.places);
            self.road_sections.splice(replaced, road_sections);
        }
    }
}

/// Drops each point that lies on the line between its neighbours, seen from above, unless it is
/// needed as a bend of the profile.
pub(crate) fn without_idle_points(legs: &LegValidator, points: &[Point3<f64>]) -> Vec<Point3<f64>> {
    let metric = legs.terrain.frame().metric(points[0].xy());
    let mut kept = vec![points[0]];
    for &[at, after] in points[1..].array_windows() {
        let before = kept[kept.len() - 1];
        let part = metric.metres(at.xy() - before.xy());
        let whole = metric.metres(after.xy() - before.xy());
        let fraction = part.dot(&whole) / whole.norm_squared();
        let off_line_m = (part - whole * fraction).norm();
        let is_in_line = (0.0..=1.0).contains(&fraction)
            && off_line_m < ON_LINE_M + ON_LINE_FRACTION * whole.norm();
        let is_idle = is_in_line
            && match legs {
                LegValidator::Ground(_) => true,
                LegValidator::Raised(raised) => {
                    let budget = legs.path_price(&[before, at, after]) * (1.0 + ROUNDING);
                    raised.cost_within(before, after, budget).is_some()
                }
            };
        if !is_idle {
            kept.push(at);
        }
    }
    kept.push(points[points.len() - 1]);
    kept
}
