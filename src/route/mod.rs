//! A path over a terrain: its points, its measures, its profile and its check.

mod check;
mod crossing;
mod survey;

use nalgebra::{Point2, Point3};

pub use check::{Breach, Fault};
pub(crate) use check::{check, without_take_off_and_landing};
pub(crate) use crossing::{crosses_itself, legs_cross, seen_from_above, tracks_cross};
use survey::{FORGIVEN_CELLS, Survey};

use crate::legs::{Legs, Obstacles};
use crate::vehicle::CostModel;
use crate::{GridPoint, Objective, Terrain, Vehicle};

/// A path for one vehicle over one terrain. Its legs are straight in the DEM's grid.
#[derive(Debug, Clone)]
pub struct Route {
    terrain: Terrain,
    vehicle: Vehicle,
    obstacles: Obstacles,
    in_cells: Vec<Point3<f64>>,
    on_map: Vec<Point3<f64>>,
    measures: Measures,
}

/// The figures of a route. Slopes are the worst at any point of any leg.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Measures {
    /// The length in three dimensions, following the ground on land.
    pub length_m: f64,
    /// What the planner minimises, times any cost factor.
    pub cost: f64,
    /// The time taken, by the vehicle's model.
    pub time_s: f64,
    /// The energy used, by the vehicle's model.
    pub energy_j: f64,
    /// All the height gained.
    pub ascent_m: f64,
    /// The steepest climb.
    pub climb_deg: f64,
    /// The steepest descent.
    pub descent_deg: f64,
    /// The steepest side slope, on land.
    pub side_slope_deg: Option<f64>,
    /// The steepest ground at a waypoint, for a land vehicle that pivots there.
    pub pivot_tilt_deg: Option<f64>,
    /// The least height above the ground, for a route with its own heights. Negative in a cutting.
    pub least_clearance_m: Option<f64>,
    /// The greatest height above the ground, for a route with its own heights.
    pub greatest_clearance_m: Option<f64>,
}

/// A place on a route's profile.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The distance from the start, seen from above.
    pub distance_m: f64,
    /// The place.
    pub at: GridPoint,
    /// The route's altitude.
    pub altitude_m: f64,
    /// The height of the ground; NaN where there is no data.
    pub ground_m: f64,
    /// The grade along the route, positive uphill: 0.1 is 10%.
    pub grade: f64,
    /// The grade of the ground across the route.
    pub side_grade: f64,
    /// The index of the route's point, if this is one.
    pub waypoint: Option<usize>,
}

impl Route {
    /// `path` is in cells.
    pub(crate) fn new(legs: &Legs, mut path: Vec<Point3<f64>>) -> Self {
        for point in &mut path {
            *point = legs.settled(*point);
        }
        Self {
            terrain: legs.scenery_of_routes.terrain.clone(),
            vehicle: legs.vehicle.clone(),
            obstacles: legs.scenery_of_routes.obstacles.clone(),
            on_map: path
                .iter()
                .map(|&point| legs.terrain.frame().point_to_map(point))
                .collect(),
            measures: measure(legs, &path),
            in_cells: path,
        }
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

    /// What the planner minimises: metres, seconds or joules, times any cost factor.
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
        for (index, [from, to]) in self.in_cells.array_windows().enumerate() {
            let mut waypoint = Some(index);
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

    /// What it had to keep out of.
    pub(crate) fn obstacles(&self) -> &Obstacles {
        &self.obstacles
    }

    pub(crate) fn in_cells(&self) -> &[Point3<f64>] {
        &self.in_cells
    }
}

fn measure(legs: &Legs, path: &[Point3<f64>]) -> Measures {
    let models = [Objective::Distance, Objective::Time, Objective::Energy]
        .map(|goal| CostModel::new(&legs.vehicle, goal));
    let (mut totals, mut measures) = ([0.0; 3], Measures::default());
    let flown = without_take_off_and_landing(legs, path);
    let (mut climb, mut descent, mut side) = (0.0_f64, 0.0_f64, 0.0_f64);
    let (mut lowest_m, mut highest_m) = (f64::INFINITY, f64::NEG_INFINITY);
    for (index, &[from, to]) in path.array_windows().enumerate() {
        let survey = Survey::of(legs, from, to);
        if flown.contains(&index) && flown.contains(&(index + 1)) {
            (climb, descent, side) = (
                climb.max(survey.climb.value),
                descent.max(survey.descent.value),
                side.max(survey.side.value),
            );
            (lowest_m, highest_m) = (
                lowest_m.min(-survey.depth.value),
                highest_m.max(survey.height.value),
            );
        }
        measures.ascent_m += survey.ascent_m;
        if legs.cost_varies() {
            measures.cost += legs.price(from, to);
        }
        let mut run_m = 0.0;
        legs.terrain
            .walk([from.xy(), to.xy()], crate::terrain::TOUCH_CELLS, |piece| {
                if !piece.crossing.is_twin {
                    run_m += piece.run_m();
                    let grades = if piece.patch.is_void() {
                        [0.0; 2]
                    } else {
                        piece.grades().0
                    };
                    for (total, model) in totals
                        .iter_mut()
                        .zip(&models)
                        .filter(|_| legs.raised().is_none())
                    {
                        *total += piece.run_m() * model.rate(grades);
                    }
                }
                true
            });
        for (total, model) in totals
            .iter_mut()
            .zip(&models)
            .filter(|_| legs.raised().is_some())
        {
            *total += model.cost(run_m, to.z - from.z);
        }
    }
    let (degrees, drives) = (
        |grade: f64| grade.atan().to_degrees(),
        !legs.vehicle.flies(),
    );
    let pivots = path
        .iter()
        .skip(1)
        .take(path.len().saturating_sub(2))
        .filter(|_| drives && legs.turn_radius_m == 0.0);
    [measures.length_m, measures.time_s, measures.energy_j] = totals;
    if !legs.cost_varies() {
        measures.cost = totals[legs.vehicle.objective() as usize];
    }
    Measures {
        climb_deg: degrees(climb),
        descent_deg: degrees(descent),
        side_slope_deg: drives.then(|| degrees(side)),
        pivot_tilt_deg: pivots
            .filter_map(|at| legs.terrain.slope_deg(at.xy().into()))
            .reduce(f64::max),
        least_clearance_m: lowest_m.is_finite().then_some(lowest_m),
        greatest_clearance_m: highest_m.is_finite().then_some(highest_m),
        ..measures
    }
}
