//! Goal sampling: turns goals that are lines and areas into points, since the searches take only points.
//!
//! A route cares little where on a distant line it ends, so the points are spaced in proportion to their distance.
//! A second search then chooses among close points round the end that the first one found.

use nalgebra::Point2;
use rustc_hash::FxHashSet;

use super::trip::Place;
use crate::geometry::{first_contact, nearest_fraction};
use crate::layers::{Border, Destination};
use crate::legs::LegValidator;
use crate::message::Setting;
use crate::terrain::{Frame, GridPoint};

/// Points are at first this fraction of their distance apart.
const FIRST_FRACTION: f64 = 1.0 / 16.0;
/// The same for a road of least earthwork, which has no second search.
const DESIGN_FRACTION: f64 = 1.0 / 100.0;
/// No two are nearer.
const LEAST_SPACING_CELLS: f64 = 0.5;
/// Each goal slows a search a little, so the first attempt has no more than this many...
const MOST_AT_FIRST: usize = 256;
/// ...and an attempt that follows a failure no more than this many.
const MOST_AFTER_FAILURE: usize = 4096;
/// The points round a route's end reach this fraction of its distance to either side.
const CLOSE_REACH_FRACTION: f64 = 1.0 / 8.0;
/// They are this fraction of that reach apart.
const CLOSE_SPACING_FRACTION: f64 = 1.0 / 16.0;
const MOST_CLOSE: usize = 128;
/// Spacings grow by this until there are few enough points.
const THINNING: f64 = 1.5;

/// A place at which a route may end, and the index of the destination that it is on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GoalSample {
    pub place: Place,
    pub destination: usize,
}

/// The destinations of a trip on the terrain.
pub(crate) struct GoalSampler<'a> {
    legs: &'a LegValidator,
    destinations: &'a [Destination],
    borders: Vec<Border>,
    /// Where the trip's last stage starts.
    origin: Point2<f64>,
}

impl<'a> GoalSampler<'a> {
    pub fn new(
        legs: &'a LegValidator,
        destinations: &'a [Destination],
        origin: Point2<f64>,
    ) -> Self {
        let frame = legs.terrain.frame();
        Self {
            legs,
            destinations,
            borders: destinations.iter().map(|it| it.border(frame)).collect(),
            origin,
        }
    }

    /// The samples for the first attempt.
    pub fn sparse(&self) -> Vec<GoalSample> {
        let fraction = if self.legs.earth.is_some() {
            DESIGN_FRACTION
        } else {
            FIRST_FRACTION
        };
        let spacing = |at: Point2<f64>| Some(fraction * (at - self.origin).norm());
        self.spaced(spacing, MOST_AT_FIRST)
    }

    /// The samples for an attempt after a failure, as close together as they can be.
    pub fn dense(&self) -> Vec<GoalSample> {
        self.spaced(|_| Some(LEAST_SPACING_CELLS), MOST_AFTER_FAILURE)
    }

    /// Samples around the end of a track that has been found, and one where it first meets a destination.
    pub fn close_to(&self, track: &[Point2<f64>]) -> Vec<GoalSample> {
        let end = track[track.len() - 1];
        let reach = (CLOSE_REACH_FRACTION * (end - self.origin).norm()).max(1.0);
        let spacing = |at: Point2<f64>| {
            ((at - end).norm() <= reach).then_some(CLOSE_SPACING_FRACTION * reach)
        };
        let mut samples = self.spaced(spacing, MOST_CLOSE);
        let meeting = track.array_windows().find_map(|&leg| {
            self.sides().find_map(|(destination, side)| {
                let fraction = first_contact(side, leg)?;
                self.sample(destination, side[0].lerp(&side[1], fraction))
            })
        });
        samples.extend(meeting);
        samples
    }

    fn frame(&self) -> &Frame {
        self.legs.terrain.frame()
    }

    fn sides(&self) -> impl Iterator<Item = (usize, [Point2<f64>; 2])> {
        let borders = self.borders.iter().enumerate();
        borders.flat_map(|(index, border)| {
            let sides = border.sides_within(self.frame());
            sides.map(move |side| (index, side))
        })
    }

    /// The sample at a place, or `None` if the vehicle cannot be there.
    fn sample(&self, destination: usize, at: Point2<f64>) -> Option<GoalSample> {
        let mut place = Place::new(GridPoint::from(at));
        if self.legs.vehicle.is_road()
            && let Some(altitude_m) = self.destinations[destination].altitude_m(self.frame(), at)
        {
            place = place.above_sea_m(altitude_m);
        }
        let stop = place.settle_as_end(self.legs, Setting::To).ok()?;
        (!stop.is_blocked).then_some(GoalSample { place, destination })
    }

    /// The nearest point, and others about `spacing` cells apart. Where `spacing` returns `None` there are no samples.
    fn spaced(&self, spacing: impl Fn(Point2<f64>) -> Option<f64>, most: usize) -> Vec<GoalSample> {
        let mut enclosing = self.borders.iter();
        if let Some(destination) = enclosing.position(|border| border.encloses(self.origin))
            && let Some(here) = self.sample(destination, self.origin)
        {
            return vec![here];
        }
        let mut scale = 1.0;
        loop {
            let scaled = |at| Some(scale * spacing(at)?.max(LEAST_SPACING_CELLS));
            if let Some(mut samples) = self.one_to_a_square(scaled, most) {
                samples.extend(self.nearest());
                return samples;
            }
            scale *= THINNING;
        }
    }

    /// The first open point in each square, whose side is about the spacing. `None` if there are over `most`.
    fn one_to_a_square(
        &self,
        spacing: impl Fn(Point2<f64>) -> Option<f64>,
        most: usize,
    ) -> Option<Vec<GoalSample>> {
        let mut taken = FxHashSet::default();
        let mut samples = Vec::new();
        for (destination, [from, to]) in self.sides() {
            let steps = ((to - from).norm() / LEAST_SPACING_CELLS).ceil().max(1.0);
            for step in 0..=steps as u64 {
                let at = from.lerp(&to, step as f64 / steps);
                let Some(level) = spacing(at).map(|cells| cells.log2().round()) else {
                    continue;
                };
                let square = (level as i32, (at / level.exp2()).map(|index| index as i64));
                if !taken.contains(&square)
                    && let Some(sample) = self.sample(destination, at)
                {
                    taken.insert(square);
                    samples.push(sample);
                }
                if samples.len() > most {
                    return None;
                }
            }
        }
        Some(samples)
    }

    fn nearest(&self) -> Option<GoalSample> {
        let metric = self.frame().metric(self.origin);
        let feet = self.sides().map(|(destination, [from, to])| {
            let fraction =
                nearest_fraction(metric.metres(self.origin - from), metric.metres(to - from));
            (destination, from.lerp(&to, fraction))
        });
        let away_m = |at: Point2<f64>| metric.length_m(at - self.origin);
        let (destination, at) = feet.min_by(|a, b| away_m(a.1).total_cmp(&away_m(b.1)))?;
        self.sample(destination, at)
    }
}
