//! A ground track under open sky, judged by the cost of the taut string over it.

use std::ops::Range;

use nalgebra::{Point2, Point3};

use super::string::{Skyline, TautString};
use crate::legs::{RaisedValidator, VerticalCorridor};

/// A ground track between two places whose altitudes are fixed.
#[derive(Clone)]
pub(crate) struct SkyTrack {
    pub(super) legs: RaisedValidator,
    pub(super) places: Vec<Point2<f64>>,
    /// For each place, whether the trip asked for it. Those never move.
    pub(super) is_pinned: Vec<bool>,
    /// One for each leg.
    pub(super) skylines: Vec<Skyline>,
    pub(super) start_m: f64,
    pub(super) goal_m: f64,
    /// Working memory.
    corridor: VerticalCorridor,
}

/// A change to a track that has been surveyed, and may be made.
pub(super) struct Detour {
    /// The legs that give way.
    replaced: Range<usize>,
    /// The places between the ends of those legs.
    between: Vec<Point2<f64>>,
    skylines: Vec<Skyline>,
    /// The string over the whole track as it would be.
    pub string: TautString,
    /// How many legs the track would have.
    pub leg_count: usize,
}

impl SkyTrack {
    /// Joins the tracks of stages end to end, unless a leg is closed.
    pub fn new(
        legs: &RaisedValidator,
        stages: &[Vec<Point2<f64>>],
        start_m: f64,
        goal_m: f64,
    ) -> Option<Self> {
        let mut track = Self {
            legs: legs.clone(),
            places: vec![*stages.first()?.first()?],
            is_pinned: vec![true],
            skylines: Vec::new(),
            start_m,
            goal_m,
            corridor: VerticalCorridor::default(),
        };
        for stage in stages {
            let skylines = track.survey(stage)?;
            track.skylines.extend(skylines);
            track.places.extend(&stage[1..]);
            track.is_pinned.resize(track.places.len(), false);
            track.is_pinned[track.places.len() - 1] = true;
        }
        Some(track)
    }

    /// The flight over the track, a path for each stage, unless it lacks run.
    pub fn lift(&self) -> Option<Vec<Vec<Point3<f64>>>> {
        let string = self.string();
        if string.lacking_m() > 0.0 {
            return None;
        }
        let mut stages = Vec::new();
        let mut stage = vec![self.places[0].coords.push(self.start_m).into()];
        let lifted = string.lift(&self.places, &self.skylines);
        for (points, &ends_stage) in lifted.iter().zip(&self.is_pinned[1..]) {
            stage.extend(points);
            if ends_stage {
                let next_stage = stage[stage.len() - 1..].to_vec();
                stages.push(std::mem::replace(&mut stage, next_stage));
            }
        }
        Some(stages)
    }

    /// Its places, a list for each stage.
    pub fn stages(&self) -> Vec<Vec<Point2<f64>>> {
        let pins: Vec<usize> = (0..self.places.len())
            .filter(|&index| self.is_pinned[index])
            .collect();
        pins.array_windows()
            .map(|&[first, last]| self.places[first..=last].to_vec())
            .collect()
    }

    pub(super) fn string(&self) -> TautString {
        TautString::over(&self.legs, self.skylines.iter(), self.start_m, self.goal_m)
    }

    /// What there would be if the `replaced` legs gave way to legs through the places `between`.
    /// `None` if one of those is closed, or a pinned place would be lost.
    pub(super) fn detour(
        &mut self,
        replaced: Range<usize>,
        between: &[Point2<f64>],
    ) -> Option<Detour> {
        if self.is_pinned[replaced.start + 1..replaced.end].contains(&true) {
            return None;
        }
        let first = self.places[replaced.start];
        let last = self.places[replaced.end];
        let skylines = self.survey(&[&[first], between, &[last]].concat())?;
        let before = self.skylines[..replaced.start].iter();
        let all = before
            .chain(&skylines)
            .chain(&self.skylines[replaced.end..]);
        Some(Detour {
            string: TautString::over(&self.legs, all, self.start_m, self.goal_m),
            leg_count: self.skylines.len() - replaced.len() + skylines.len(),
            between: between.to_vec(),
            replaced,
            skylines,
        })
    }

    pub(super) fn take(&mut self, detour: Detour) {
        let inner = detour.replaced.start + 1..detour.replaced.end;
        let unpinned = std::iter::repeat_n(false, detour.between.len());
        self.is_pinned.splice(inner.clone(), unpinned);
        self.places.splice(inner, detour.between);
        self.skylines.splice(detour.replaced, detour.skylines);
    }

    /// The skylines of the legs between these places, unless one is closed.
    pub(super) fn survey(&mut self, places: &[Point2<f64>]) -> Option<Vec<Skyline>> {
        let mut skylines = Vec::new();
        for &leg in places.array_windows() {
            let mut skyline = Skyline::default();
            if !skyline.survey(&self.legs, leg, &mut self.corridor) {
                return None;
            }
            skylines.push(skyline);
        }
        Some(skylines)
    }

    /// Becomes the same track from its other end.
    pub(super) fn reverse(&mut self) {
        self.legs = self.legs.reversed();
        self.places.reverse();
        self.is_pinned.reverse();
        self.skylines.reverse();
        self.skylines.iter_mut().for_each(Skyline::reverse);
        std::mem::swap(&mut self.start_m, &mut self.goal_m);
    }

    /// The run from the start to the place of this index.
    pub(super) fn run_to_m(&self, place: usize) -> f64 {
        let before = self.skylines[..place].iter();
        before.map(|skyline| skyline.run_m).sum()
    }
}
