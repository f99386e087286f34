//! One cross-section of a road to be built: a level roadway, and a bank on each side as far as the ground.

use std::ops::AddAssign;

use nalgebra::{Point3, Vector2};

use super::Route;
use crate::terrain::Metric;
use crate::vehicle::CrossSection;

/// The ground is read across the road in steps of this...
const STEP_CELLS: f64 = 0.25;
/// ...kept within this range.
const STEP_RANGE_M: [f64; 2] = [0.25, 2.5];
/// A roadway's edge that is this near the ground needs no bank.
const NO_BANK_M: f64 = 1e-3;

/// Volumes and a length of wall, or for one metre of road, areas and a count of walls.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Earth {
    pub cut: f64,
    pub fill: f64,
    pub wall: f64,
}

impl Earth {
    /// Adds a slice whose depth under the ground changes linearly. Seen from above it has this `area`.
    fn add_slice(&mut self, [inner_m, outer_m]: [f64; 2], area: f64) {
        let [cut_m, fill_m] = [1.0, -1.0].map(|sign: f64| {
            let high_m = (sign * inner_m).max(sign * outer_m);
            let low_m = (sign * inner_m).min(sign * outer_m);
            match (low_m >= 0.0, high_m > 0.0) {
                (true, _) => high_m.midpoint(low_m),
                (false, true) => high_m * high_m / (2.0 * (high_m - low_m)),
                (false, false) => 0.0,
            }
        });
        self.cut += cut_m * area;
        self.fill += fill_m * area;
    }
}

impl AddAssign for Earth {
    fn add_assign(&mut self, other: Self) {
        self.cut += other.cut;
        self.fill += other.fill;
        self.wall += other.wall;
    }
}

pub(crate) fn section_step_m(metric: &Metric) -> f64 {
    (STEP_CELLS * metric.cell_m()).clamp(STEP_RANGE_M[0], STEP_RANGE_M[1])
}

/// The earth on one side of the centre line, and how far out its bank ends. Both closures are given a distance out:
/// `depth_at_m` gives the ground's height over the roadway, and `length_m` how much road the section stands for.
pub(crate) fn half_section(
    section: &CrossSection,
    step_m: f64,
    mut depth_at_m: impl FnMut(f64) -> f64,
    length_m: impl Fn(f64) -> f64,
) -> (Earth, f64) {
    let edge_m = section.width_m / 2.0;
    let mut earth = Earth::default();
    let mut depth_m = depth_at_m(0.0);

    let steps = (edge_m / step_m).ceil();
    for step in 0..steps as u32 {
        let [middle_m, out_m] = [0.5, 1.0].map(|part| edge_m * (f64::from(step) + part) / steps);
        let next_m = depth_at_m(out_m);
        earth.add_slice([depth_m, next_m], edge_m / steps * length_m(middle_m));
        depth_m = next_m;
    }
    if depth_m.abs() <= NO_BANK_M {
        return (earth, edge_m);
    }

    let is_cut = depth_m > 0.0;
    let bank_grade = if is_cut {
        1.0 / section.cut_slope
    } else {
        -1.0 / section.fill_slope
    };
    let mut bank_m = 0.0;
    while bank_m < section.bank_m {
        let width_m = step_m.min(section.bank_m - bank_m);
        let next_m = depth_at_m(edge_m + bank_m + width_m) - bank_grade * (bank_m + width_m);
        if next_m.is_nan() {
            break;
        }
        if (next_m > 0.0) != is_cut {
            let last_m = width_m * depth_m / (depth_m - next_m);
            earth.add_slice(
                [depth_m, 0.0],
                last_m * length_m(edge_m + bank_m + last_m / 3.0),
            );
            return (earth, edge_m + bank_m + last_m);
        }
        earth.add_slice(
            [depth_m, next_m],
            width_m * length_m(edge_m + bank_m + width_m / 2.0),
        );
        depth_m = next_m;
        bank_m += width_m;
    }
    earth.wall = length_m(edge_m);
    (earth, edge_m + bank_m)
}

/// A road's cross-section at one station.
pub(crate) struct Staked {
    pub station_m: f64,
    /// On the centre line, in cells.
    pub centre: Point3<f64>,
    /// A metre to the left, in cells.
    pub left: Vector2<f64>,
    /// The left and then the right.
    pub stakes: [SlopeStake; 2],
}

/// Where a bank meets the ground, or ends at a wall.
#[derive(Clone, Copy)]
pub(crate) struct SlopeStake {
    pub offset_m: f64,
    /// The bank's height there above the roadway: positive in cut, and negative in fill.
    pub rise_m: f64,
    /// For a metre of road.
    pub earth: Earth,
}

impl Route {
    /// The station of each of its points.
    pub(crate) fn stations_of_points_m(&self) -> Vec<f64> {
        let mut stations_m = vec![0.0];
        for (index, [from, to]) in self.in_cells.array_windows().enumerate() {
            stations_m.push(stations_m[index] + self.terrain.frame().run_m(from.xy(), to.xy()));
        }
        stations_m
    }

    /// The cross-sections at some stations. There are none unless it is a road to be built.
    pub(crate) fn staked(&self, wanted_m: impl IntoIterator<Item = f64>) -> Vec<Staked> {
        let stations_m = self.stations_of_points_m();
        let frame = self.terrain.frame();
        let staked = |station_m: f64| {
            let section = CrossSection::of(&self.vehicle)?;
            let next = stations_m
                .partition_point(|&it| it < station_m.max(f64::MIN_POSITIVE))
                .min(stations_m.len() - 1);
            let [from, to] = [next - 1, next].map(|index| self.in_cells[index]);
            let run_m = Some(stations_m[next] - stations_m[next - 1]).filter(|&it| it > 0.0)?;
            let centre = from.lerp(&to, (station_m - stations_m[next - 1]) / run_m);
            let metric = frame.metric(centre.xy());
            let ahead = metric.metres(to.xy() - from.xy()).normalize();
            let aside = metric.cells(Vector2::new(-ahead.y, ahead.x));
            let on_compass = |step: Vector2<f64>| {
                frame.offset_m(centre.xy().into(), (centre.xy() + step).into())
            };
            let left = aside
                * on_compass(metric.cells(ahead))
                    .perp(&on_compass(aside))
                    .signum();
            let stake = |outwards: Vector2<f64>| {
                let depth_at_m =
                    |out_m: f64| self.terrain.ground_m(centre.xy() + outwards * out_m) - centre.z;
                let (earth, offset_m) =
                    half_section(&section, section_step_m(&metric), depth_at_m, |_| 1.0);
                let edge_m = section.width_m / 2.0;
                let slope = if depth_at_m(edge_m) > 0.0 {
                    section.cut_slope
                } else {
                    -section.fill_slope
                };
                SlopeStake {
                    offset_m,
                    rise_m: (offset_m - edge_m) / slope,
                    earth,
                }
            };
            Some(Staked {
                station_m,
                centre,
                left,
                stakes: [left, -left].map(stake),
            })
        };
        wanted_m.into_iter().filter_map(staked).collect()
    }
}
