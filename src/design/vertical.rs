//! The profile of least earthwork between given points of vertical intersection (PVIs).
//!
//! Heights and grades are linear in the PVIs' altitudes, and a section's area is convex in its depth, so there is one
//! optimum. Newton's method finds it, with each limit as a penalty that is stiffened until the limit holds. Each term
//! involves three neighbouring PVIs, so a step solves a banded system.

use std::ops::Range;

use super::section_table::SectionTable;
use crate::route::Pvi;

/// The penalties, in cubic metres for a square metre of excess.
const STIFFNESSES: [f64; 5] = [1e2, 1e4, 1e6, 1e7, 1e9];
const MOST_STEPS: usize = 40;
/// A step that gains less, in cubic metres, is the last at its stiffness.
const LEAST_GAIN_M3: f64 = 0.01;
/// An excess of grade counts as the height that it makes over this run.
const GRADE_RUN_M: f64 = 20.0;
/// Limits are aimed at this far inside, so a smaller excess breaks none.
const INSIDE_M: f64 = 2e-3;
/// A vertical curve is as long as fits, up to this or to what the limit needs.
const LONGEST_CURVE_M: f64 = 60.0;

/// What a profile must keep, and the ground that it is fitted to. All but the `grades` are in order of station.
pub(super) struct Problem {
    pub sections: Vec<SectionTable>,
    /// The least radius of a vertical curve. With 0 there are no curves.
    pub radius_m: f64,
    /// Stations, each with the range of the band there.
    pub band: Vec<(f64, [f64; 2])>,
    /// How stiffly the band holds, compared with the other limits.
    pub band_weight: f64,
    /// Stations, each with its lowest and highest altitude.
    pub heights: Vec<(f64, [f64; 2])>,
    /// Stretches, each with its steepest climb and descent.
    pub grades: Vec<([f64; 2], [f64; 2])>,
    /// The PVIs by which the grade eases for a stretch, in order. Each has the longest curve that it may have.
    pub transitions: Vec<Pvi>,
}

pub(super) struct Solution {
    pub pvis: Vec<Pvi>,
    pub volume_m3: f64,
    pub keeps_limits: bool,
}

/// A weighted sum of the altitudes of one PVI and its two neighbours.
#[derive(Clone, Copy)]
struct Row {
    middle: usize,
    weights: [f64; 3],
}

impl Row {
    /// `altitudes_m` has a spare at each end.
    #[inline]
    fn of(&self, altitudes_m: &[f64]) -> f64 {
        (0..3)
            .map(|index| self.weights[index] * altitudes_m[self.middle + index])
            .sum()
    }
}

struct Bound {
    row: Row,
    range_m: [f64; 2],
    weight: f64,
}

impl Bound {
    #[inline]
    fn excess_m(&self, altitudes_m: &[f64]) -> f64 {
        let value_m = self.row.of(altitudes_m);
        (value_m - self.range_m[1]).max(0.0) + (value_m - self.range_m[0]).min(0.0)
    }
}

impl Problem {
    /// Starts from the altitudes that the PVIs have, and gives them their curves.
    pub fn solve(&self, pvis: Vec<Pvi>) -> Solution {
        self.solve_part(pvis, [false; 2])
    }

    /// The same for some PVIs in a row. Where they are cut from a longer profile, the outer two are held, so that the rest
    /// of that stays as it is.
    pub fn solve_part(&self, mut pvis: Vec<Pvi>, is_cut: [bool; 2]) -> Solution {
        let last = pvis.len() - 1;
        let between_m = |index: usize| pvis[index].station_m.midpoint(pvis[index + 1].station_m);
        let stretch_m = [
            if is_cut[0] {
                between_m(0)
            } else {
                f64::NEG_INFINITY
            },
            if is_cut[1] {
                between_m(last - 1)
            } else {
                f64::INFINITY
            },
        ];
        let sections = within(&self.sections, stretch_m, |it| it.station_m);
        let steepest = self
            .grades
            .iter()
            .map(|it| it.1[0] + it.1[1])
            .fold(0.0, f64::max);
        let longest_m = if self.radius_m > 0.0 {
            LONGEST_CURVE_M.max(steepest.min(1.0) * self.radius_m)
        } else {
            0.0
        };
        for index in 1..pvis.len() - 1 {
            let [before_m, after_m] =
                [index, index + 1].map(|it| pvis[it].station_m - pvis[it - 1].station_m);
            let transition = self
                .transitions
                .binary_search_by(|it| it.station_m.total_cmp(&pvis[index].station_m));
            pvis[index].curve_m = before_m
                .min(after_m)
                .min(transition.map_or(longest_m, |it| self.transitions[it].curve_m));
        }
        let programme = Programme {
            rows: sections
                .iter()
                .map(|it| height_row(&pvis, it.station_m))
                .collect(),
            bounds: self.bounds(&pvis, stretch_m),
            sections,
            // The altitudes have a spare at each end.
            free: 1 + 2 * usize::from(is_cut[0])..last + 2 - 2 * usize::from(is_cut[1]),
        };
        let mut altitudes_m = Vec::from_iter(
            [0.0]
                .into_iter()
                .chain(pvis.iter().map(|it| it.altitude_m))
                .chain([0.0]),
        );
        for stiffness in STIFFNESSES {
            programme.descend(&mut altitudes_m, stiffness);
        }
        for (pvi, &altitude_m) in pvis.iter_mut().zip(&altitudes_m[1..]) {
            pvi.altitude_m = altitude_m;
        }
        let volume_m3 = programme.cost_m3(&altitudes_m, 0.0);
        let keeps_limits = programme
            .bounds
            .iter()
            .all(|it| it.excess_m(&altitudes_m).abs() <= INSIDE_M);
        Solution {
            pvis,
            volume_m3,
            keeps_limits,
        }
    }

    fn bounds(&self, pvis: &[Pvi], stretch_m: [f64; 2]) -> Vec<Bound> {
        let mut bounds = Vec::new();
        let mut bound = |row: Row, scale_m: f64, [low, high]: [f64; 2], weight: f64| {
            let inside_m = INSIDE_M.min((high - low) * scale_m / 2.0);
            let row = Row {
                weights: row.weights.map(|it| it * scale_m),
                ..row
            };
            bounds.push(Bound {
                row,
                range_m: [low * scale_m + inside_m, high * scale_m - inside_m],
                weight,
            });
        };
        for (heights, weight) in [(&self.heights, 1.0), (&self.band, self.band_weight)] {
            for &(station_m, range_m) in within(heights, stretch_m, |it| it.0) {
                bound(height_row(pvis, station_m), 1.0, range_m, weight);
            }
        }
        for &([from_m, to_m], [climb, descent]) in &self.grades {
            let [from_m, to_m] = [from_m.max(stretch_m[0]), to_m.min(stretch_m[1])];
            if from_m >= to_m {
                continue;
            }
            // A grade is steepest at an end of the stretch, or on a tangent within it.
            let first = pvis.partition_point(|it| it.station_m < from_m).max(1) - 1;
            let tangents = pvis[first..]
                .array_windows()
                .take_while(|[it, _]| it.station_m < to_m);
            let middles = tangents.map(|[from, to]| {
                (from.station_m + from.curve_m / 2.0).midpoint(to.station_m - to.curve_m / 2.0)
            });
            for station_m in middles
                .filter(|it| (from_m..to_m).contains(it))
                .chain([from_m + 1e-6, to_m - 1e-6])
            {
                bound(
                    grade_row(pvis, station_m),
                    GRADE_RUN_M,
                    [-descent, climb],
                    1.0,
                );
            }
        }
        for (middle, pvi) in pvis[..pvis.len() - 1]
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, it)| it.curve_m > 0.0)
        {
            let [before, after] = tangent_rows(pvis, middle);
            let weights = std::array::from_fn(|it| after[it] - before[it]);
            let most = pvi.curve_m / self.radius_m;
            bound(Row { middle, weights }, GRADE_RUN_M, [-most, most], 1.0);
        }
        bounds
    }
}

/// A problem, for one set of PVIs.
struct Programme<'a> {
    sections: &'a [SectionTable],
    /// The altitudes that may change.
    free: Range<usize>,
    /// One for each section.
    rows: Vec<Row>,
    bounds: Vec<Bound>,
}

impl Programme<'_> {
    fn cost_m3(&self, altitudes_m: &[f64], stiffness: f64) -> f64 {
        let volumes_m3 = self
            .sections
            .iter()
            .zip(&self.rows)
            .map(|(section, row)| section.at(row.of(altitudes_m))[0]);
        let excesses_m2 = self
            .bounds
            .iter()
            .map(|it| it.weight * it.excess_m(altitudes_m).powi(2));
        volumes_m3.sum::<f64>() + stiffness * excesses_m2.sum::<f64>() / 2.0
    }

    fn descend(&self, altitudes_m: &mut Vec<f64>, stiffness: f64) {
        let cost_m3 = |altitudes_m: &[f64]| self.cost_m3(altitudes_m, stiffness);
        let mut before_m3 = cost_m3(altitudes_m);
        for _ in 0..MOST_STEPS {
            let step_m = self.newton_step(altitudes_m, stiffness);
            let better = (0..16).find_map(|shortenings| {
                let fraction = 0.4_f64.powi(shortenings);
                let moved = Vec::from_iter(
                    altitudes_m
                        .iter()
                        .zip(&step_m)
                        .map(|(at, step)| at + fraction * step),
                );
                let after_m3 = cost_m3(&moved);
                (after_m3 < before_m3).then_some((moved, after_m3, shortenings == 0))
            });
            let Some((moved, after_m3, is_whole)) = better else {
                return;
            };
            *altitudes_m = moved;
            if is_whole && before_m3 - after_m3 < LEAST_GAIN_M3 {
                return;
            }
            before_m3 = after_m3;
        }
    }

    fn newton_step(&self, altitudes_m: &[f64], stiffness: f64) -> Vec<f64> {
        let count = altitudes_m.len();
        // The diagonal of the Hessian, and the two bands above it. A little on the diagonal keeps it regular.
        let mut bands = vec![[1.0, 0.0, 0.0]; count + 2];
        let mut step = vec![0.0; count + 2];
        let mut add = |row: &Row, slope: f64, curvature: f64| {
            for (index, weight) in row.weights.iter().enumerate() {
                step[row.middle + index] -= slope * weight;
                for (band, other) in row.weights[index..].iter().enumerate() {
                    bands[row.middle + index][band] += curvature * weight * other;
                }
            }
        };
        for (section, row) in self.sections.iter().zip(&self.rows) {
            let [_, slope, curvature] = section.at(row.of(altitudes_m));
            add(row, slope, curvature);
        }
        for bound in &self.bounds {
            let excess_m = bound.excess_m(altitudes_m);
            if excess_m != 0.0 || bound.range_m[0] >= bound.range_m[1] {
                add(
                    &bound.row,
                    stiffness * bound.weight * excess_m,
                    stiffness * bound.weight,
                );
            }
        }
        for held in (0..count).filter(|it| !self.free.contains(it)) {
            bands[held][0] = f64::INFINITY;
        }
        for index in 0..count {
            let [pivot, first, second] = bands[index];
            bands[index + 1][0] -= first * first / pivot;
            bands[index + 1][1] -= first * second / pivot;
            bands[index + 2][0] -= second * second / pivot;
            step[index + 1] -= step[index] * first / pivot;
            step[index + 2] -= step[index] * second / pivot;
        }
        for index in (0..count).rev() {
            let [pivot, first, second] = bands[index];
            step[index] =
                (step[index] - first * step[index + 1] - second * step[index + 2]) / pivot;
        }
        step
    }
}

/// Those of some things in order of station that lie in a stretch.
fn within<T>(all: &[T], stretch_m: [f64; 2], station_m: impl Fn(&T) -> f64) -> &[T] {
    let [first, end] = stretch_m.map(|end_m| all.partition_point(|it| station_m(it) < end_m));
    &all[first..end]
}

/// The PVI that is nearest to a station. No other's curve reaches there.
fn nearest(pvis: &[Pvi], station_m: f64) -> usize {
    let next = pvis
        .partition_point(|it| it.station_m < station_m)
        .clamp(1, pvis.len() - 1);
    next - usize::from(station_m < pvis[next - 1].station_m.midpoint(pvis[next].station_m))
}

/// The weights that give the grades before and after a PVI. At an end they are the same.
fn tangent_rows(pvis: &[Pvi], middle: usize) -> [[f64; 3]; 2] {
    let per_m = |from: usize| Some(1.0 / (pvis.get(from + 1)?.station_m - pvis[from].station_m));
    let before = middle
        .checked_sub(1)
        .and_then(per_m)
        .map(|it| [-it, it, 0.0]);
    let after = per_m(middle).map(|it| [0.0, -it, it]);
    [before.or(after), after.or(before)].map(Option::unwrap_or_default)
}

fn height_row(pvis: &[Pvi], station_m: f64) -> Row {
    let middle = nearest(pvis, station_m);
    let (past_m, curve_m) = (station_m - pvis[middle].station_m, pvis[middle].curve_m);
    let [before, after] = tangent_rows(pvis, middle);
    let tangent = if past_m < 0.0 { before } else { after };
    let within_m = (curve_m / 2.0 - past_m.abs()).max(0.0);
    let offset_m = if curve_m > 0.0 {
        within_m * within_m / (2.0 * curve_m)
    } else {
        0.0
    };
    let weights = std::array::from_fn(|it| {
        f64::from(it == 1) + past_m * tangent[it] + offset_m * (after[it] - before[it])
    });
    Row { middle, weights }
}

fn grade_row(pvis: &[Pvi], station_m: f64) -> Row {
    let middle = nearest(pvis, station_m);
    let [before, after] = tangent_rows(pvis, middle);
    let fraction = (0.5 + (station_m - pvis[middle].station_m) / pvis[middle].curve_m.max(1e-9))
        .clamp(0.0, 1.0);
    Row {
        middle,
        weights: std::array::from_fn(|it| before[it] + fraction * (after[it] - before[it])),
    }
}

/// The altitude of a profile at a station.
pub(super) fn altitude_m(pvis: &[Pvi], station_m: f64) -> f64 {
    let row = height_row(pvis, station_m);
    let pvi = |index: usize| pvis.get((row.middle + index).checked_sub(1)?);
    (0..3)
        .filter_map(|index| Some(row.weights[index] * pvi(index)?.altitude_m))
        .sum()
}
