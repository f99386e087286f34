//! Changes that might fit a road's line more closely to the ground.
//!
//! A search leaves most straights at the least leg, so one bend can hardly move alone. Its
//! neighbours are pushed along like the links of a chain.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Range;

use fastrand::Rng;

use super::bend_moves::Change;
use super::bends::{ArcTrack, Bend};
use super::variants::random_in;
use crate::lattice::{Plane, Pose, turn_between, unit};

/// Each move is this many times the size asked for, at random, so that no two sweeps try the same.
const SIZE_SPREAD: Range<f64> = 0.5..1.5;
/// A straight that is too short is made this many times the least leg, since a neighbour may yet change sides.
const SPARE_LENGTH: f64 = 1.004;
/// Pushing one pair apart may crowd the next, so the chain is gone over this many times.
const SETTLING_ROUNDS: usize = 3;
/// The most bends that move aside together.
const MOST_SHIFTED: usize = 4;

impl ArcTrack {
    /// The changes that move this bend, or some from it on, by about `size_m`, or that add one after it.
    pub(super) fn nudges(&self, index: usize, size_m: f64, random: &mut Rng) -> Vec<Change> {
        let mut changes = Vec::new();
        if self.bends[index].pin.is_none() {
            let [entry, exit] = self.headings(index);
            let across = entry + turn_between(entry, exit) / 2.0 + FRAC_PI_2;
            let shifted = random.usize(2..=MOST_SHIFTED);
            for (count, heading) in [(1, across), (shifted, across), (1, TAU * random.f64())] {
                let size_m = size_m * random_in(random, SIZE_SPREAD);
                for heading in [heading, heading + PI] {
                    changes.push(self.shifted(index..index + count, heading, size_m));
                }
            }
        }
        for side in [1.0, -1.0] {
            changes.extend(self.bowed(index, side, size_m, random));
        }
        changes
    }

    /// Moves as many of these bends as are free.
    fn shifted(&self, moved: Range<usize>, heading: f64, size_m: f64) -> Change {
        let is_free = |index: &usize| self.bends[*index].pin.is_none();
        let first = moved.start - usize::from(is_free(&(moved.start - 1)));
        let end = moved.start + (moved.start..=moved.end).take_while(is_free).count();
        let step = self.plane.metric.cells(unit(heading) * size_m);
        let mut bends = self.bends[first..end].to_vec();
        for (index, bend) in (first..).zip(&mut bends) {
            if moved.contains(&index) {
                bend.circle.centre += step;
            }
        }
        self.settled(first..end, bends)
    }

    /// Adds a bend that turns to one side, beside the straight after this one, if that is long enough to part.
    fn bowed(&self, index: usize, side: f64, size_m: f64, random: &mut Rng) -> Option<Change> {
        let straight = self.straights.get(index)?;
        let least_m = self.plane.min_leg_m.max(self.plane.metric.cell_m());
        let spare_m = straight.length_m - 2.0 * least_m;
        if spare_m < -size_m {
            return None;
        }
        let along_m = straight.length_m / 2.0 + spare_m.max(0.0) * (random.f64() - 0.5);
        let on_straight = self
            .plane
            .ahead(self.exit(index), straight.heading, along_m);
        let aside_m = size_m * random_in(random, SIZE_SPREAD);
        let pose = Pose {
            at: self
                .plane
                .ahead(on_straight, straight.heading - side * FRAC_PI_2, aside_m),
            heading: Some(straight.heading),
        };
        let mut bends = vec![Bend::free(self.plane.circle(&pose, side))];
        let next = self.bends[index + 1];
        bends.extend(next.pin.is_none().then_some(next));
        Some(self.settled(index + 1..index + bends.len(), bends))
    }

    /// The change to these bends, each turning the short way round and as far from the next as the least leg needs.
    fn settled(&self, replaced: Range<usize>, bends: Vec<Bend>) -> Change {
        let ends = [replaced.start - 1, replaced.end].map(|index| self.bends[index]);
        let mut chain = [&ends[..1], &bends, &ends[1..]].concat();
        let inner = 1..chain.len() - 1;
        for _ in 0..SETTLING_ROUNDS {
            let mut has_changed = self.turn_the_short_way(&mut chain);
            for index in inner.clone() {
                has_changed |= self.push_away(chain[index - 1], &mut chain[index]);
            }
            for index in inner.clone().rev() {
                has_changed |= self.push_away(chain[index + 1], &mut chain[index]);
            }
            if !has_changed {
                break;
            }
        }
        Change {
            replaced,
            bends: chain[inner].to_vec(),
        }
    }

    /// Mirrors each inner bend that would be a loop. Returns whether there was one.
    fn turn_the_short_way(&self, chain: &mut [Bend]) -> bool {
        let any_length = Plane {
            min_leg_m: 0.0,
            ..self.plane
        };
        let has_arcs = self.plane.radius_m > 0.0;
        let Some(track) = has_arcs
            .then(|| Self::new(any_length, chain.to_vec()))
            .flatten()
        else {
            return false;
        };
        let mut has_changed = false;
        for index in (1..chain.len() - 1).filter(|&index| track.loops_at(index)) {
            chain[index] = track.mirrored(index, true).unwrap_or(chain[index]);
            has_changed = true;
        }
        has_changed
    }

    /// Moves a bend away from a neighbour until the straight between them is long enough. Returns whether it had to.
    fn push_away(&self, neighbour: Bend, bend: &mut Bend) -> bool {
        let plane = &self.plane;
        let offset_m = (bend.circle.side - neighbour.circle.side) * plane.radius_m;
        let between = bend.circle.centre - neighbour.circle.centre;
        let apart_m = plane.metric.length_m(between);
        let is_too_near = apart_m > 0.0 && apart_m < plane.min_leg_m.hypot(offset_m);
        if is_too_near {
            let wanted_m = (plane.min_leg_m * SPARE_LENGTH).hypot(offset_m);
            bend.circle.centre = neighbour.circle.centre + between * (wanted_m / apart_m);
        }
        is_too_near
    }
}
