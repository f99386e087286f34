//! The neighbourhood of the local search over arcs: changes that may shorten a track or remove a bend.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use fastrand::Rng;
use nalgebra::{Point2, Vector2};

use super::bends::{ArcTrack, Bend, Pin};
use super::variants::random_in;
use crate::lattice::{Circle, Pose, turn_between, unit};

/// Each move is this many times the size asked for, at random, so that no two rounds try the same.
const SIZE_SPREAD: Range<f64> = 0.4..1.6;
/// The straights on either side of a sharper turn than this meet too far away to be of use.
const SHARPEST_MERGED_TURN: f64 = 0.85 * PI;
/// Straights that differ by less, in radians, are too near to parallel to meet.
const LEAST_MERGED_TURN: f64 = 1e-3;
/// A corner is cut no further than this fraction of the way along its straights.
const FARTHEST_CUT: f64 = 0.9;

/// A change to a track: the bends in the range `replaced` give way to `bends`.
pub(super) struct Change {
    pub replaced: Range<usize>,
    pub bends: Vec<Bend>,
}

/// A change, worked out on a copy of the few bends around it so that it can be checked before it is applied.
pub(super) struct Proposal {
    /// The index in the whole track of its first bend.
    offset: usize,
    pub bends: ArcTrack,
    /// The sections that changed, as indices into `bends`.
    pub sections: Range<usize>,
    /// The sections that they replace, as indices into the whole track.
    pub replaced: Range<usize>,
}

impl ArcTrack {
    /// Works out a change. `None` if two of its circles have no valid tangent.
    pub(super) fn propose(&self, change: Change) -> Option<Proposal> {
        let Range { start, end } = change.replaced;
        // The arcs on the bends to either side change too, and those need their own neighbours.
        let offset = start.saturating_sub(2);
        let replaced = start.saturating_sub(1)..(end + 1).min(self.bends.len());
        let after = &self.bends[end..(end + 2).min(self.bends.len())];
        let bends = [&self.bends[offset..start], &change.bends, after].concat();
        let sections = replaced.start - offset..bends.len() - usize::from(after.len() == 2);
        let mut bends = ArcTrack::new(self.plane, bends)?;

        // A neighbour that turned a little one way may now have to turn a little the other.
        let first = (start > 0).then_some((sections.start, replaced.start, true));
        let last = (!after.is_empty()).then_some((sections.end - 1, end, false));
        for (in_proposal, in_track, keeps_entry) in first.into_iter().chain(last) {
            if bends.loops_at(in_proposal) && !self.loops_at(in_track) {
                bends.bends[in_proposal] = self.mirrored(in_track, keeps_entry)?;
                bends = ArcTrack::new(self.plane, bends.bends)?;
            }
        }
        Some(Proposal {
            offset,
            bends,
            sections,
            replaced,
        })
    }

    pub(super) fn apply(&mut self, proposal: Proposal) {
        let count = proposal.bends.bends.len() + proposal.replaced.len() - proposal.sections.len();
        let old = proposal.offset..proposal.offset + count;
        self.straights
            .splice(old.start..old.end - 1, proposal.bends.straights);
        self.bends.splice(old, proposal.bends.bends);
    }

    /// The changes that remove a run of bends starting at `index`, one for each of `counts`, and the change that merges
    /// two.
    pub(super) fn shortcuts(&self, index: usize, counts: &[usize]) -> Vec<Change> {
        let later = self.bends[index..].iter();
        let free_count = later.take_while(|bend| bend.pin.is_none()).count();
        let counts = counts.iter().copied().filter(|&count| count <= free_count);
        let mut changes: Vec<Change> = counts
            .map(|count| Change {
                replaced: index..index + count,
                bends: Vec::new(),
            })
            .collect();
        if free_count >= 2 {
            changes.extend(self.merged(index));
        }
        changes
    }

    /// The changes that move this bend by about `fraction` of the sections beside it.
    pub(super) fn moves(&self, index: usize, fraction: f64, random: &mut Rng) -> Vec<Change> {
        match self.bends[index].pin {
            None => self.slides(index, fraction, random),
            Some(pin) => self.swings(index, pin, fraction, random),
        }
    }

    fn slides(&self, index: usize, fraction: f64, random: &mut Rng) -> Vec<Change> {
        let typical_m =
            fraction * (self.run_m(index - 1..index) * self.run_m(index..index + 1)).sqrt();
        let [entry, exit] = self.headings(index);
        let side = self.bends[index].circle.side;
        let inwards = entry + self.turn(index) / 2.0 + side * PI / 2.0;
        let any_way = TAU * random.f64();
        let mut changes = Vec::new();
        // Sliding along a straight keeps that straight within the limits.
        for heading in [
            inwards,
            entry,
            entry + PI,
            exit,
            exit + PI,
            any_way,
            any_way + PI,
        ] {
            let size_m = typical_m * random_in(random, SIZE_SPREAD);
            let step = self.plane.metric.cells(unit(heading) * size_m);
            changes.push(self.slid(index..index + 1, step));
            // The two bends of a hairpin or an S hold each other back unless they move together.
            if self.bends[index + 1].pin.is_none() && random.bool() {
                changes.push(self.slid(index..index + 2, step));
            }
        }
        changes.extend(self.cut(index, typical_m * random_in(random, SIZE_SPREAD)));
        changes
    }

    fn slid(&self, replaced: Range<usize>, step: Vector2<f64>) -> Change {
        let moved = self.bends[replaced.clone()].iter().map(|bend| {
            Bend::free(Circle {
                centre: bend.circle.centre + step,
                ..bend.circle
            })
        });
        Change {
            bends: moved.collect(),
            replaced,
        }
    }

    /// The changes to a pinned bend. Its place is fixed, but the vehicle may turn the other way there, and may pass a
    /// via point on another heading.
    fn swings(&self, index: usize, pin: Pin, fraction: f64, random: &mut Rng) -> Vec<Change> {
        let Some(heading) = pin.pose.heading else {
            return Vec::new();
        };
        let side = self.bends[index].circle.side;
        let mut wanted = vec![(heading, -side)];
        if index > 0 && index + 1 < self.bends.len() {
            let [entry, exit] = self.headings(index);
            let turn = turn_between(entry, exit);
            let swing = fraction * random_in(random, SIZE_SPREAD);
            wanted.push((entry + turn / 2.0, turn.signum()));
            wanted.push((heading + swing, side));
            wanted.push((heading - swing, side));
        }
        let change = |(heading, side)| {
            let pose = Pose {
                heading: Some(heading),
                ..pin.pose
            };
            Change {
                replaced: index..index + 1,
                bends: vec![Bend::pinned(&self.plane, Pin { pose, ..pin }, side)],
            }
        };
        wanted.into_iter().map(change).collect()
    }

    /// Two bends in place of one, each about `size_m` along one of its straights.
    fn cut(&self, index: usize, size_m: f64) -> Option<Change> {
        let circle = self.bends[index].circle;
        let [entry, exit] = self.headings(index);
        let along = |heading: f64, straight: usize| {
            let distance_m = size_m.min(FARTHEST_CUT * self.straights[straight].length_m);
            let centre = self.plane.ahead(circle.centre, heading, distance_m);
            Bend::free(Circle { centre, ..circle })
        };
        (self.turn(index) != 0.0).then(|| Change {
            replaced: index..index + 1,
            bends: vec![along(entry + PI, index - 1), along(exit, index)],
        })
    }

    /// One bend in place of this one and the next, between the same straights.
    fn merged(&self, index: usize) -> Option<Change> {
        let entry = self.headings(index)[0];
        let exit = self.headings(index + 1)[1];
        let turn = self.turn(index) + self.turn(index + 1);
        if !(LEAST_MERGED_TURN..SHARPEST_MERGED_TURN).contains(&turn.abs()) {
            return None;
        }
        // The centre lies a radius inside both straights.
        let centre_beside = |at: Point2<f64>, heading: f64| {
            let heading = Some(heading);
            self.plane.circle(&Pose { at, heading }, turn.signum())
        };
        let first = centre_beside(self.entry(index), entry);
        let second = centre_beside(self.exit(index + 1), exit);
        let between = self.plane.metric.metres(second.centre - first.centre);
        let ahead_m = between.perp(&unit(exit)) / unit(entry).perp(&unit(exit));
        let centre = self.plane.ahead(first.centre, entry, ahead_m);
        Some(Change {
            replaced: index..index + 2,
            bends: vec![Bend::free(Circle { centre, ..first })],
        })
    }

    /// The mirror image of a bend: it turns the other way, and touches the same entry straight (`keeps_entry`) or exit
    /// straight. `None` for a via point, which has to stay on its circle.
    pub(super) fn mirrored(&self, index: usize, keeps_entry: bool) -> Option<Bend> {
        let bend = self.bends[index];
        let side = -bend.circle.side;
        if let Some(pin) = bend.pin {
            let is_end = index == 0 || index + 1 == self.bends.len();
            return is_end.then(|| Bend::pinned(&self.plane, pin, side));
        }
        let [entry, exit] = self.headings(index);
        let heading = if keeps_entry { entry } else { exit };
        let pose = Pose {
            at: self.plane.place_on(&bend.circle, heading),
            heading: Some(heading),
        };
        Some(Bend::free(self.plane.circle(&pose, side)))
    }
}
