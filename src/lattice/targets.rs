//! The waypoint constraints of a trip: where a route must start, pass and end.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use crate::legs::LegValidator;
use crate::profile::Interval;
use crate::terrain::Frame;

/// One place of a trip.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target {
    pub at: Point2<f64>,
    /// The altitudes allowed there. A start and a goal allow only one.
    pub altitudes: Interval,
    /// The direction that the vehicle must face there, as a vector in cells. `None` leaves it free.
    pub facing: Option<Vector2<f64>>,
}

/// A trip as rows of targets. A route starts at any of the first row, passes the one target of
/// each inner row, and ends at any of the last. Stage `n` leads from row `n` to the next.
#[derive(Debug, Clone)]
pub(crate) struct Targets {
    pub rows: Vec<Vec<Target>>,
}

impl Targets {
    pub fn stage_count(&self) -> usize {
        self.rows.len() - 1
    }

    /// Its first start and its first goal.
    pub fn ends(&self) -> [Point2<f64>; 2] {
        [0, self.stage_count()].map(|row| self.rows[row][0].at)
    }

    pub fn starts_of(&self, stage: usize) -> &[Target] {
        &self.rows[stage]
    }

    pub fn ends_of(&self, stage: usize) -> &[Target] {
        &self.rows[stage + 1]
    }

    /// The same trip from its goals to its start.
    pub fn reversed(&self) -> Self {
        let mut rows = self.rows.clone();
        rows.reverse();
        for target in rows.iter_mut().flatten() {
            target.facing = target.facing.map(|step| -step);
        }
        Self { rows }
    }

    /// Groups the stages into runs that begin and end at targets with a fixed altitude.
    pub fn sections(&self) -> Vec<Range<usize>> {
        let has_altitude = |&row: &usize| self.rows[row][0].altitudes.is_single();
        let fixed: Vec<usize> = (0..self.rows.len()).filter(has_altitude).collect();
        fixed
            .array_windows()
            .map(|&[first, last]| first..last)
            .collect()
    }

    /// The same trip with every goal dropped but the one at this index.
    pub fn ending_at(&self, goal: usize) -> Self {
        let mut rows = self.rows.clone();
        rows[self.stage_count()] = vec![self.rows[self.stage_count()][goal]];
        Self { rows }
    }

    pub fn has_heading(&self) -> bool {
        let mut targets = self.rows.iter().flatten();
        targets.any(|target| target.facing.is_some())
    }

    /// The straight distance through the places, in cells.
    pub fn cells(&self) -> f64 {
        self.least_sum(|from, to| (to.at - from.at).norm())
    }

    /// The horizontal distance through the places, in metres.
    pub fn run_m(&self, frame: &Frame) -> f64 {
        self.least_sum(|from, to| frame.run_m(from.at, to.at))
    }

    /// An admissible lower bound on the cost of the whole trip.
    pub fn least_cost(&self, legs: &LegValidator) -> f64 {
        self.least_sum(|from, to| {
            let is_known = from.altitudes.is_single() && to.altitudes.is_single();
            let [from, to] = [from, to].map(|end| {
                let altitude_m = if is_known { end.altitudes.low_m } else { 0.0 };
                end.at.coords.push(altitude_m).into()
            });
            legs.least_cost(from, to)
        })
    }

    /// The part of it from the start of one stage to the end of another.
    pub fn part(&self, stages: Range<usize>) -> Self {
        Self {
            rows: self.rows[stages.start..=stages.end].to_vec(),
        }
    }

    /// For each stage, the sum of `measure` over all later stages.
    pub(super) fn later_sums(&self, measure: impl Fn(Self) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.stage_count()];
        for stage in (1..self.stage_count()).rev() {
            sums[stage - 1] = sums[stage] + measure(self.part(stage..stage + 1));
        }
        sums
    }

    /// The sum over the stages of the least `measure` between a start and an end of each.
    fn least_sum(&self, measure: impl Fn(&Target, &Target) -> f64) -> f64 {
        let mut sum = 0.0;
        for [starts, ends] in self.rows.array_windows() {
            let pairs = starts
                .iter()
                .flat_map(|start| ends.iter().map(move |end| (start, end)));
            sum += pairs
                .map(|(start, end)| measure(start, end))
                .fold(f64::INFINITY, f64::min);
        }
        sum
    }
}
