//! Puts a survey's lines in order, and finds the direction in which an area takes least time.

use nalgebra::Point2;

use super::layout::{FlightLine, Layout};
use super::track::Track;
use crate::mission::TIME;
use crate::threads;

/// Directions are tried this far apart, and the best few are then laid out in full.
const ANGLE_STEP_DEG: u32 = 5;
const FINALISTS: usize = 4;
/// A line may leave its height by this fraction of it.
pub(super) const SLACK_FRACTION: f64 = 0.05;

impl Layout<'_> {
    /// Of an area's lines, clockwise from north.
    pub fn best_angle_deg(&self, outlines: &[Track], home: Point2<f64>) -> f64 {
        let ranked = |angles_deg: Vec<f64>, heeds_relief| {
            let time_s = |&angle_deg: &f64| {
                self.time_s(
                    &self.in_order(self.grids(outlines, angle_deg, heeds_relief), home),
                    home,
                )
            };
            let mut timed = threads::map(&angles_deg, |it| (time_s(it), *it));
            timed.sort_by(|a, b| a.0.total_cmp(&b.0));
            Vec::from_iter(timed.into_iter().map(|it| it.1).take(FINALISTS))
        };
        // Lines along a side waste the least, and a round number of degrees may just miss that.
        let mut sides = Vec::from_iter(
            outlines
                .iter()
                .flat_map(|it| it.array_windows())
                .map(|[from, to]| to - from),
        );
        sides.sort_by(|a, b| b.norm().total_cmp(&a.norm()));
        let of_sides = sides
            .iter()
            .take(2 * FINALISTS)
            .map(|side| side.x.atan2(side.y).to_degrees().rem_euclid(180.0));
        let mut angles_deg = Vec::from_iter(
            (0..180)
                .step_by(ANGLE_STEP_DEG as usize)
                .map(f64::from)
                .chain(of_sides),
        );
        angles_deg.sort_by(f64::total_cmp);
        angles_deg.dedup_by(|later, earlier| *later - *earlier < 0.05);
        ranked(ranked(angles_deg, false), true)[0]
    }

    /// An area's lines, with the second grid if it is crosshatched.
    pub fn grids(&self, outlines: &[Track], angle_deg: f64, heeds_relief: bool) -> Vec<FlightLine> {
        let turns_deg = [0.0, 90.0]
            .into_iter()
            .take(1 + usize::from(self.survey.is_crosshatched));
        turns_deg
            .flat_map(|turn_deg| self.area(outlines, angle_deg + turn_deg, heeds_relief))
            .collect()
    }

    /// Each line is followed by the nearest that is left, starting from whichever outer end gives the shortest way.
    pub fn in_order(&self, lines: Vec<FlightLine>, home: Point2<f64>) -> Vec<FlightLine> {
        let ends = Vec::from_iter(
            lines
                .iter()
                .map(|line| [line.track[0], line.track[line.track.len() - 1]]),
        );
        let hop_m = |from: Point2<f64>, to: Point2<f64>| {
            let apart_m = (to - from).norm();
            apart_m + self.estimator.turning_m(apart_m)
        };
        let from_first = |first: (usize, usize)| {
            let (mut order, mut way_m) = (vec![first], (ends[first.0][first.1] - home).norm());
            let mut left = Vec::from_iter((0..ends.len()).filter(|&line| line != first.0));
            let mut at = ends[first.0][1 - first.1];
            loop {
                let entries = left.iter().enumerate().flat_map(|(index, &line)| {
                    [0, 1].map(|end| (hop_m(at, ends[line][end]), index, end))
                });
                let Some((next_m, index, end)) = entries.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                    return (way_m + (home - at).norm(), order);
                };
                let line = left.remove(index);
                order.push((line, end));
                (way_m, at) = (way_m + next_m, ends[line][1 - end]);
            }
        };
        let outer = (!ends.is_empty())
            .then(|| [0, ends.len() - 1])
            .into_iter()
            .flatten();
        let best = outer
            .flat_map(|line| [0, 1].map(|end| from_first((line, end))))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let flown = |(line, end): (usize, usize)| {
            let mut line = lines[line].clone();
            if end == 1 {
                line.track.reverse();
            }
            line
        };
        best.into_iter().flat_map(|it| it.1).map(flown).collect()
    }

    /// An estimate, from home and back.
    fn time_s(&self, lines: &[FlightLine], home: Point2<f64>) -> f64 {
        let terrain = &self.ground.terrain;
        let (mut at, mut time_s) = (self.ground.cells(home), 0.0);
        for line in lines {
            let track = self.ground.in_cells(&line.track);
            let profile = self.estimator.profile(
                &track,
                |at| terrain.height_m(at.into()),
                SLACK_FRACTION * self.survey.height_m(),
            );
            time_s += self.estimator.transit([at, track[0]])[TIME]
                + self.estimator.time_s(&profile, self.speed_m_s(line));
            at = track[track.len() - 1];
        }
        time_s + self.estimator.transit([at, self.ground.cells(home)])[TIME]
    }
}
