//! Other places that a waypoint might have. They are drawn from a seeded generator, so the same
//! path always gets the same ones.

use std::f64::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use nalgebra::{Point3, Vector3};

use super::chain::Chain;
use super::connector::Connector;

/// Each move is this many times the size asked for, at random, so that no two rounds try the same.
const SIZE_SPREAD: Range<f64> = 0.4..1.6;
/// A waypoint slides no further than this fraction of the way to its neighbour.
const FARTHEST_SLIDE: f64 = 0.9;
/// The fraction of sideways moves in a band that keep their height above the ground.
const FOLLOWING_FRACTION: f64 = 0.7;
/// A move up or down is this fraction of one sideways, as legs are seldom steep...
const LIFT_FRACTION: f64 = 0.3;
/// ...times this, at random.
const LIFT_SPREAD: Range<f64> = 0.2..1.2;
/// The wide moves that are tried for a waypoint.
const WIDE_MOVES: usize = 8;
/// They go up to this fraction of the distance between its neighbours...
const WIDE_REACH_FRACTION: f64 = 0.7;
/// ...and rise by this fraction of that, at random. Up is more often the way past something.
const WIDE_LIFT_FRACTION: f64 = 0.2;
const WIDE_LIFT_SPREAD: Range<f64> = -0.3..0.7;
/// A corner of more than this, in radians, may be a tooth of a zigzag.
const TOOTH_ANGLE: f64 = 0.8;
/// Keeps the fraction of a leg with no length finite.
const LEAST_LENGTH_M: f64 = 1e-9;

pub(super) fn random_in(random: &mut Rng, range: Range<f64>) -> f64 {
    range.start + (range.end - range.start) * random.f64()
}

/// An inner waypoint of a chain, and where its variants go.
pub(super) struct Variants<'a> {
    connector: &'a Connector<'a>,
    chain: &'a Chain,
    index: usize,
    before: Point3<f64>,
    at: Point3<f64>,
    after: Point3<f64>,
    out: &'a mut Vec<Point3<f64>>,
}

impl<'a> Variants<'a> {
    pub fn of(
        connector: &'a Connector<'a>,
        chain: &'a Chain,
        index: usize,
        out: &'a mut Vec<Point3<f64>>,
    ) -> Self {
        Self {
            connector,
            chain,
            index,
            before: chain.points[index - 1],
            at: chain.points[index],
            after: chain.points[index + 1],
            out,
        }
    }

    /// Moves of about `fraction` of the legs beside the waypoint.
    pub fn add_near(&mut self, fraction: f64, random: &mut Rng) {
        let at = self.at;
        let [back_m, on_m] = [self.before, self.after]
            .map(|other| self.connector.metres(other - at).norm().max(LEAST_LENGTH_M));
        let typical_m = fraction * (back_m * on_m).sqrt();

        // Sliding along one leg keeps that leg within the limits, which no other move is sure to.
        for (other, length_m) in [(self.before, back_m), (self.after, on_m)] {
            let size_m = typical_m * random_in(random, SIZE_SPREAD);
            let slide = (size_m / length_m).min(FARTHEST_SLIDE);
            self.add(at.lerp(&other, slide));
            self.add(at.lerp(&other, -slide));
        }

        let size_m = typical_m * random_in(random, SIZE_SPREAD);
        let aside = self.connector.step(TAU * random.f64(), size_m);
        let band = self.connector.legs.band();
        let follows =
            band.is_some_and(|band| band.follows_ground()) && random.f64() < FOLLOWING_FRACTION;
        let terrain = &self.connector.legs.terrain;
        for step in [aside, -aside] {
            let mut rise_m = 0.0;
            if follows {
                rise_m = terrain.ground_m(at.xy() + step) - terrain.ground_m(at.xy());
            }
            self.add(at + step.push(rise_m));
        }

        if let Some(band) = band {
            let most_m = (size_m * LIFT_FRACTION).min(2.0 * fraction * band.depth_m());
            let lift = Vector3::z() * most_m * random_in(random, LIFT_SPREAD);
            self.add(at + lift);
            self.add(at - lift);
        }
    }

    /// Moves as wide as the waypoint's legs are long.
    pub fn add_wide(&mut self, random: &mut Rng) {
        let across_m = self.connector.metres(self.after - self.before).xy().norm();
        for _ in 0..WIDE_MOVES {
            let size_m = across_m * WIDE_REACH_FRACTION * random.f64();
            let step = self.connector.step(TAU * random.f64(), size_m);
            let most_m = (size_m * WIDE_LIFT_FRACTION).min(self.connector.band_depth_m());
            self.add(self.at + step.push(most_m * random_in(random, WIDE_LIFT_SPREAD)));
        }
    }

    /// Places that may let a neighbour go.
    pub fn add_simpler(&mut self) {
        if let Some(meeting) = self.where_outer_legs_meet() {
            self.add(meeting);
        }
        // Taking the two legs in the other order turns a sawtooth into fewer, longer legs.
        let arriving = self.at - self.before;
        let leaving = self.after - self.at;
        if arriving.xy().angle(&leaving.xy()) > TOOTH_ANGLE {
            self.add(self.before + leaving);
        }
    }

    /// Where the legs before and after the one that the waypoint starts would meet, or pass nearest.
    fn where_outer_legs_meet(&self) -> Option<Point3<f64>> {
        let beyond = *self.chain.points.get(self.index + 2)?;
        let onward = self.at - self.before;
        let backward = self.after - beyond;
        // On the ground the legs meet as seen from above.
        let height_weight = f64::from(self.connector.legs.raised().is_some());
        let [onward_m, backward_m, gap_m] = [onward, backward, self.after - self.at].map(|step| {
            let metres = self.connector.metres(step);
            metres.xy().push(metres.z * height_weight)
        });
        let normal = onward_m.cross(&backward_m);
        let onward_fraction = gap_m.cross(&backward_m).dot(&normal) / normal.norm_squared();
        let backward_fraction = gap_m.cross(&onward_m).dot(&normal) / normal.norm_squared();
        let on_first = self.at + onward * onward_fraction;
        let on_second = self.after + backward * backward_fraction;
        let middle = nalgebra::center(&on_first.xy(), &on_second.xy());
        let keeps_both_legs = onward_fraction > -1.0 && backward_fraction > -1.0;
        let is_on_map = self.connector.legs.terrain.frame().holds(middle);
        (keeps_both_legs && is_on_map)
            .then(|| middle.coords.push(on_first.z.max(on_second.z)).into())
    }

    fn add(&mut self, point: Point3<f64>) {
        self.out.push(self.connector.legs.settled(point));
    }
}
