//! Shortens a track of arcs and straights by local search: each bend in turn is dropped or moved,
//! and the change is kept if the three or so sections that it touches keep the limits and cost less.
//!
//! Heights are not fixed while it works. A sweep carries the altitudes within reach along the new
//! track, and a change must leave one from which the old track can still go on to the goal.

use std::ops::Range;

use fastrand::Rng;
use nalgebra::{Point2, Point3};

use super::bend_moves::{Change, Draft};
use super::bends::{Bends, Section};
use super::refine::{SPENT_ON_WAYPOINTS, token_price};
use super::straight::Smoothing;
use crate::geometry::{crosses_itself, tracks_cross};
use crate::lattice::{Follower, Target};
use crate::legs::Legs;
use crate::profile::{Carried, Interval, intervals_within_band};
use crate::route::Banks;
use crate::search::pause;

/// How many bends in a row a shortcut may leave out, in the order that they are tried.
const DROPPED_COUNTS: [usize; 8] = [24, 12, 8, 6, 4, 3, 2, 1];
/// The size of the moves in each sweep of a pass, as a share of the sections beside a bend.
const MOVE_SHARES: [f64; 5] = [0.3, 0.15, 0.07, 0.03, 0.01];
/// Refinement stops after so many passes...
const MOST_PASSES: usize = 6;
/// ...or one that gains less than this share of the length.
const LEAST_PASS_GAIN: f64 = 0.002;
/// The size of the moves in the last sweep, which is there to be rid of bends.
const THINNING_SHARE: f64 = 0.05;
/// A change is checked only if its track is shorter. Where a longer one may cost less, it may be
/// this many times as long.
const LONGEST_CHEAPER_TRACK: f64 = 1.1;
/// A change must gain this share of a bend's price, or rounding could keep it going.
const LEAST_GAIN_SHARE: f64 = 0.01;
/// Intervals that are this near meet. It is well within what lifting the track then forgives.
const MEETING_M: f64 = 1e-6;
/// A point this near the line between its neighbours, seen from above, is on it...
const ON_LINE_M: f64 = 1e-7;
/// ...with this share of the line's length added, for the rounding of far places.
const ON_LINE_SHARE: f64 = 1e-9;
/// A bend of a profile that was fitted to the ground is needed if it lifts the road by more than this.
const ON_GRADE_M: f64 = 0.05;
/// A leg that costs the same as two, but for this share, replaces them.
const ROUNDING: f64 = 1e-9;

pub(crate) struct Curver<'a> {
    legs: &'a Legs,
    /// The places of the trip.
    targets: &'a [Target],
    /// The length of the pieces that a profile can bend between.
    piece_m: f64,
    track: Bends,
    /// The track as it was before the last sweep. A sweep that leaves no height to spare can be
    /// found wanting by rounding, and is then undone.
    sound: Option<Bends>,
    /// For each bend, the altitudes at its entry from which the track can go on to the goal.
    onward: Vec<Interval>,
    /// For a road, the places of each section, which a change must not cross.
    laid: Vec<Vec<Point2<f64>>>,
    follower: Follower,
    random: Rng,
}

impl<'a> Curver<'a> {
    pub fn new(legs: &'a Legs, targets: &'a [Target], piece_m: f64, track: Bends) -> Self {
        Self {
            legs,
            targets,
            piece_m,
            track,
            sound: None,
            onward: Vec::new(),
            laid: Vec::new(),
            follower: Follower::new(legs),
            random: Rng::with_seed(0),
        }
    }

    /// The best track found. It keeps the limits if the one given did.
    pub async fn refine(mut self, smoothing: Smoothing) -> Bends {
        // A search leaves a bend at every move, and most of them go at once.
        for _ in 0..2 {
            self.sweep(0.0, self.token_price()).await;
        }
        if smoothing != Smoothing::Full {
            return self.into_sound_track();
        }
        for _ in 0..MOST_PASSES {
            let before_m = self.run_m();
            for share in MOVE_SHARES {
                self.sweep(share, self.token_price()).await;
            }
            if (self.run_m() - before_m).abs() < before_m * LEAST_PASS_GAIN {
                break;
            }
        }
        let whole_cost = self.run_m() * self.legs.typical_cost_per_m();
        let price = SPENT_ON_WAYPOINTS * whole_cost / self.track.bends.len() as f64;
        self.sweep(THINNING_SHARE, price).await;
        self.into_sound_track()
    }

    fn into_sound_track(mut self) -> Bends {
        self.undo_if_unsound();
        self.track
    }

    /// Surveys the track, or else the one before it. `None` if neither keeps the limits.
    fn undo_if_unsound(&mut self) -> Option<()> {
        if self.survey().is_none() {
            self.track = self.sound.take()?;
            self.survey()?;
        }
        self.sound = Some(self.track.clone());
        Some(())
    }

    fn run_m(&self) -> f64 {
        self.track.run_m(0..self.track.bends.len())
    }

    fn token_price(&self) -> f64 {
        let whole_cost = self.run_m() * self.legs.typical_cost_per_m();
        token_price(whole_cost, self.track.bends.len())
    }

    /// Tries to drop each bend, and to move it by `share`. Each costs `price`. `None` if the track
    /// turns out not to keep the limits.
    async fn sweep(&mut self, share: f64, price: f64) -> Option<()> {
        /// The bends between two pauses.
        const BENDS_A_SLICE: usize = 32;
        self.undo_if_unsound()?;
        // What is carried to the entry of the bend before the one at work.
        let mut behind = Carried::at(self.targets[0].altitudes.low_m);
        let mut index = 0;
        while index < self.track.bends.len() {
            while self.take_first_cheaper(
                self.track.shortcuts(index, &DROPPED_COUNTS),
                behind,
                price,
            ) {}
            if share > 0.0 {
                let moves = self.track.moves(index, share, &mut self.random);
                self.take_first_cheaper(moves, behind, price);
            }
            if index > 0 {
                let passed = [self.track.section(index - 1, self.piece_m)];
                behind = self.carry(&passed, behind, self.onward[index])?;
            }
            index += 1;
            if index % BENDS_A_SLICE == 0 {
                pause().await;
            }
        }
        pause().await;
        Some(())
    }

    /// Finds the altitudes from which the track can go on at each bend.
    fn survey(&mut self) -> Option<()> {
        let Legs::Raised(legs) = self.legs else {
            self.onward = vec![Interval::ANY; self.track.bends.len()];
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
            if let Some((place, stop)) = section.stop {
                allowed[entry + place] = self.targets[stop].altitudes;
            }
        }
        let start_m = self.targets[0].altitudes.low_m;
        let intervals = intervals_within_band(legs, &places, start_m, &allowed)?;
        self.onward = entries.into_iter().map(|entry| intervals[entry]).collect();
        if legs.is_road() {
            self.laid = sections.into_iter().map(|section| section.places).collect();
        }
        Some(())
    }

    /// Makes the first of the changes that pays, and says whether there was one. All begin at one
    /// bend, and `behind` is carried to the entry of the bend before it.
    fn take_first_cheaper(&mut self, changes: Vec<Change>, behind: Carried, price: f64) -> bool {
        // The present cost of the sections up to each bend, found when it is first needed.
        let mut present: Vec<Carried> = vec![behind];
        for change in changes {
            let Some(draft) = self.track.draft(change) else {
                continue;
            };
            let added_price = price * (draft.sections.len() as f64 - draft.replaced.len() as f64);
            if !self.might_pay(&draft, added_price) {
                continue;
            }
            let sections: Vec<Section> = (draft.sections.clone())
                .map(|index| draft.bends.section(index, self.piece_m))
                .collect();
            let onward = self.onward_from(draft.replaced.end);
            let Some(mut new) = self.carry(&sections, behind, onward) else {
                continue;
            };
            let Some(old) = self.carry_present(draft.replaced.clone(), &mut present) else {
                return false;
            };
            if let Legs::Raised(legs) = self.legs {
                new = new.reckoned_from(legs, old.reckoned_m);
            }
            let pays = new.cost + added_price < old.cost - price * LEAST_GAIN_SHARE;
            if pays && !self.would_cross(&draft, &sections) {
                self.take(draft, sections);
                return true;
            }
        }
        false
    }

    /// Whether a draft is short enough to be worth checking.
    fn might_pay(&self, draft: &Draft, added_price: f64) -> bool {
        let legs = self.legs;
        let mut most_m = self.track.run_m(draft.replaced.clone());
        if legs.cost_varies() || !legs.model.is_symmetric() {
            most_m *= LONGEST_CHEAPER_TRACK;
        }
        let added_m = draft.bends.run_m(draft.sections.clone()) - most_m;
        added_m * legs.typical_cost_per_m() + added_price < 0.0
    }

    /// The altitudes that will do at the entry of a bend. Any will after the last.
    fn onward_from(&self, index: usize) -> Interval {
        self.onward.get(index).copied().unwrap_or(Interval::ANY)
    }

    /// What the present track carries to the end of some sections. `known` has that for the first
    /// few, and is added to.
    fn carry_present(
        &mut self,
        sections: Range<usize>,
        known: &mut Vec<Carried>,
    ) -> Option<Carried> {
        while known.len() <= sections.len() {
            let index = sections.start + known.len() - 1;
            let section = [self.track.section(index, self.piece_m)];
            known.push(self.carry(
                &section,
                known[known.len() - 1],
                self.onward_from(index + 1),
            )?);
        }
        Some(known[sections.len()])
    }

    /// The cheapest that is carried along sections and ends within reach of the `onward` altitudes.
    fn carry(&mut self, sections: &[Section], from: Carried, onward: Interval) -> Option<Carried> {
        let mut carried = from;
        let mut places = vec![sections[0].places[0]];
        for section in sections {
            let mut rest = &section.places[1..];
            if let (Some((place, stop)), Legs::Raised(legs)) = (section.stop, self.legs) {
                places.extend(&rest[..place]);
                rest = &rest[place..];
                let allowed = self.targets[stop].altitudes;
                if allowed != Interval::ANY {
                    carried = self
                        .cheapest(&places, carried, allowed)?
                        .held_to(legs, allowed)?;
                    places.drain(..places.len() - 1);
                }
            }
            places.extend(rest);
        }
        self.cheapest(&places, carried, onward)
    }

    fn cheapest(
        &mut self,
        places: &[Point2<f64>],
        from: Carried,
        allowed: Interval,
    ) -> Option<Carried> {
        self.follower.start(places[0], from);
        let arrivals = self.follower.follow(&places[1..]).iter().copied();
        arrivals
            .filter(|carried| carried.within.overlap(allowed, MEETING_M).is_some())
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// Whether a road would cross itself, or crowd its own banks, with these sections in it.
    fn would_cross(&self, draft: &Draft, sections: &[Section]) -> bool {
        let banks = Banks::near(self.legs, self.targets[0].at);
        let (Some(banks), Some(legs)) = (banks, self.legs.raised()) else {
            return false;
        };
        let mut places = vec![sections[0].places[0]];
        for section in sections {
            places.extend(&section.places[1..]);
        }
        let before = self.laid[..draft.replaced.start].iter();
        let mut others = before.chain(&self.laid[draft.replaced.end..]);
        if crosses_itself(&places) || others.any(|other| tracks_cross(other, &places)) {
            return true;
        }
        let mut posts = Vec::new();
        for other in &self.laid[..draft.replaced.start] {
            banks.add_loose_posts(legs, &other[..other.len() - 1], &mut posts);
        }
        let changed = posts.len()..posts.len() + places.len() - 1;
        banks.add_loose_posts(legs, &places, &mut posts);
        for other in &self.laid[draft.replaced.end..] {
            banks.add_loose_posts(legs, &other[1..], &mut posts);
        }
        banks.are_crowded(&posts, changed)
    }

    fn take(&mut self, draft: Draft, sections: Vec<Section>) {
        let replaced = draft.replaced.clone();
        // A later change ends no sooner than this one did, so these are only passed through.
        let unknown = std::iter::repeat_n(Interval::ANY, sections.len() - 1);
        self.onward
            .splice(replaced.start + 1..replaced.end, unknown);
        self.track.take(draft);
        if !self.laid.is_empty() {
            let laid = sections.into_iter().map(|section| section.places);
            self.laid.splice(replaced, laid);
        }
    }
}

/// Drops each point that lies on the line between its neighbours, seen from above, unless it is
/// needed as a bend of the profile.
pub(crate) fn without_idle_points(legs: &Legs, points: &[Point3<f64>]) -> Vec<Point3<f64>> {
    let metric = legs.terrain.frame().metric(points[0].xy());
    let mut kept = vec![points[0]];
    for &[at, after] in points[1..].array_windows() {
        let before = kept[kept.len() - 1];
        let part = metric.metres(at.xy() - before.xy());
        let whole = metric.metres(after.xy() - before.xy());
        let share = part.dot(&whole) / whole.norm_squared();
        let off_line_m = (part - whole * share).norm();
        let off_grade_m = (before.z + (after.z - before.z) * share - at.z).abs();
        let is_in_line =
            (0.0..=1.0).contains(&share) && off_line_m < ON_LINE_M + ON_LINE_SHARE * whole.norm();
        let is_idle = is_in_line
            && match legs {
                Legs::Ground(_) => true,
                Legs::Raised(_) if legs.earth.is_some() && off_grade_m > ON_GRADE_M => false,
                Legs::Raised(raised) => {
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
