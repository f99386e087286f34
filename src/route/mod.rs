//! A path over a terrain: its points, its measures, its profile and its check.

mod allowance;
mod banks;
mod binding;
mod check;
mod corners;
mod cross_section;
mod curves;
mod earthwork;
mod ends;
mod fault;
mod grades;
mod measure;
mod pace;
mod pivots;
mod refusal;
mod report;
mod returns;
mod sample;
mod simplify;
mod staircase;
mod survey;
mod timing;
mod trajectory;
mod waypoints;
pub(crate) mod wgs84;

use std::any::Any;
use std::sync::Arc;

use nalgebra::{Point2, Point3};

pub(crate) use allowance::{ANGLE_ALLOWANCE_DEG, HEIGHT_ALLOWANCE_M};
pub(crate) use banks::{Banks, Post};
pub(crate) use binding::binding_slopes;
pub(crate) use check::{ARC_STEP_DEG, check, check_leg, check_whole};
pub(crate) use corners::seen_from_above;
pub(crate) use cross_section::{Staked, half_section, section_step_m};
pub(crate) use curves::{SHARP_CORNER, TIGHT_RADIUS_M, eased_legs};
pub use earthwork::Station;
pub(crate) use earthwork::price_with_earth;
pub(crate) use ends::{STRIP_SLACK_M, without_take_off_and_landing};
pub use fault::{Breach, Fault};
pub(crate) use grades::{EASED_END_M, Pvi, VERTICAL_CHORD_M};
use measure::measure;
pub use measure::{LowPoint, Measures};
pub use refusal::Refusal;
pub use report::{Report, TemperatureRange};
pub use returns::{ReturnHazard, ReturnStretch, Returns};
pub(crate) use simplify::{distance_from_leg_m, simplified};
use survey::FORGIVEN_CELLS;
pub use trajectory::{Motion, Trajectory};
pub use waypoints::Waypoint;

use crate::legs::{LegValidator, Obstacles};
use crate::terrain::Terrain;
use crate::vehicle::{CrossSection, Vehicle};
pub use sample::Sample;

/// A path for one vehicle over one terrain. Its legs are straight in the DEM's grid.
#[derive(Debug, Clone)]
pub struct Route {
    terrain: Terrain,
    vehicle: Vehicle,
    obstacles: Obstacles,
    /// What its planner was made from, so that a mission can be made of it.
    pub(crate) origin: Option<Arc<dyn Any + Send + Sync>>,
    in_cells: Vec<Point3<f64>>,
    on_map: Vec<Point3<f64>>,
    measures: Measures,
    low_point: Option<LowPoint>,
    /// The profile that a road's points were taken from, if it was designed.
    pub(crate) pvis: Option<Arc<[Pvi]>>,
}

impl Route {
    /// `path` is in cells.
    pub(crate) fn new(legs: &LegValidator, mut path: Vec<Point3<f64>>) -> Self {
        for point in &mut path {
            *point = legs.settled(*point);
        }
        legs.raise_to_decks(&mut path);
        let (measures, low_point) = measure(legs, &path);
        Self {
            terrain: legs.route_environment.terrain.clone(),
            vehicle: legs.vehicle.clone(),
            obstacles: legs.route_environment.obstacles.clone(),
            origin: legs.origin.clone(),
            on_map: path
                .iter()
                .map(|&point| legs.terrain.frame().point_to_map(point))
                .collect(),
            measures,
            low_point,
            in_cells: path,
            pvis: None,
        }
    }

    pub(crate) fn with_pvis(self, pvis: Option<Arc<[Pvi]>>) -> Self {
        Self { pvis, ..self }
    }

    /// Its points: x and y in the DEM's coordinates, and altitude in metres.
    pub fn points(&self) -> &[Point3<f64>] {
        &self.on_map
    }

    /// The number of its points, which is 2 or more.
    #[expect(clippy::len_without_is_empty, reason = "a route always has two ends")]
    pub fn len(&self) -> usize {
        self.on_map.len()
    }

    /// Its length in metres, in three dimensions.
    pub fn length_m(&self) -> f64 {
        self.measures.length_m
    }

    /// What the planner minimises: metres, seconds or joules, times any cost factor, or cubic metres.
    pub fn cost(&self) -> f64 {
        self.measures.cost
    }

    /// All of its figures.
    pub fn measures(&self) -> &Measures {
        &self.measures
    }

    /// The terrain that it crosses.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The vehicle that it is for.
    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// Its profile: a sample at each of its points, and wherever it enters another patch of ground.
    pub fn profile(&self) -> Vec<Sample> {
        let (own_heights, mut samples, mut distance_m) =
            (self.vehicle.has_own_heights(), Vec::<Sample>::new(), 0.0);
        let sample = |at: Point2<f64>,
                      altitude_m: f64,
                      distance_m: f64,
                      [grade, side]: [f64; 2],
                      waypoint| {
            let ground_m = self.terrain.ground_m(at);
            let altitude_m = if own_heights || ground_m.is_nan() {
                altitude_m
            } else {
                ground_m
            };
            Sample {
                distance_m,
                at: at.into(),
                altitude_m,
                ground_m,
                grade,
                side_grade: side.abs(),
                waypoint,
            }
        };
        let mut last_grades = [0.0; 2];
        let roads = self.obstacles.roads.as_ref().map(|roads| &roads.set);
        for (index, [from, to]) in self.in_cells.array_windows().enumerate() {
            let mut waypoint = Some(index);
            let parts = roads.map_or_else(Vec::new, |set| set.parts([from.xy(), to.xy()]));
            // The altitude and the rise along the whole leg, where it is on a bridge or in a tunnel.
            let on_deck = |t: f64| {
                let part = parts.iter().find(|part| t < part.fractions[1])?;
                let ([first_t, last_t], [first_m, last_m]) = (part.fractions, part.road?.deck_m?);
                let rise_m = (last_m - first_m) / (last_t - first_t);
                Some((first_m + rise_m * (t - first_t), rise_m))
            };
            self.terrain
                .walk([from.xy(), to.xy()], FORGIVEN_CELLS, |piece| {
                    if !piece.crossing.is_twin {
                        let (along, across) = piece.grades();
                        let along = if own_heights {
                            [(to.z - from.z) / piece.heading.run_m; 2]
                        } else {
                            along
                        };
                        let at = from.lerp(
                            to,
                            if waypoint.is_some() {
                                0.0
                            } else {
                                piece.crossing.t[0]
                            },
                        );
                        samples.push(sample(
                            at.xy(),
                            at.z,
                            distance_m,
                            [along[0], across[0]],
                            waypoint.take(),
                        ));
                        if let (Some(sample), Some((altitude_m, rise_m))) =
                            (samples.last_mut(), on_deck(piece.crossing.t[0]))
                        {
                            *sample = Sample {
                                altitude_m,
                                grade: rise_m / piece.heading.run_m,
                                side_grade: 0.0,
                                ..*sample
                            };
                        }
                        (distance_m, last_grades) =
                            (distance_m + piece.run_m(), [along[1], across[1]]);
                    }
                    true
                });
            samples.extend(
                waypoint.map(|_| sample(from.xy(), from.z, distance_m, [0.0; 2], waypoint)),
            );
        }
        samples.extend(self.in_cells.last().map(|end| {
            sample(
                end.xy(),
                end.z,
                distance_m,
                last_grades,
                Some(self.len() - 1),
            )
        }));
        samples
    }

    /// Where it is nearest to the ground, take-off and landing aside, if it has its own heights.
    pub fn low_point(&self) -> Option<LowPoint> {
        self.low_point
    }

    /// For a road to be built, a station every 10 m and at each of its points. Any other route has none.
    ///
    /// ```
    /// use switchback::nalgebra::Point3;
    /// use switchback::{Frame, Planner, Terrain, Vehicle};
    ///
    /// let flat = Terrain::from_fn(Frame::local(30, 30, 10.0)?, |_, _| 0.0);
    /// let embankment = [Point3::new(100.0, 150.0, 2.0), Point3::new(200.0, 150.0, 2.0)];
    /// let stations = Planner::new(&flat, Vehicle::road()).route(&embankment)?.stations();
    /// assert_eq!(stations[5].fill_m2.round(), 16.0);
    /// assert_eq!(stations[10].fill_m3.round(), 1600.0);
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn stations(&self) -> Vec<Station> {
        let Some(section) = CrossSection::of(&self.vehicle) else {
            return Vec::new();
        };
        earthwork::stations(&self.terrain, section, &self.in_cells)
    }

    /// The indices and the names of its two ends.
    pub(crate) fn stops(&self) -> Vec<(usize, String)> {
        vec![(0, "Start".to_owned()), (self.len() - 1, "Goal".to_owned())]
    }

    /// What it had to keep out of.
    pub(crate) fn obstacles(&self) -> &Obstacles {
        &self.obstacles
    }

    pub(crate) fn in_cells(&self) -> &[Point3<f64>] {
        &self.in_cells
    }
}
