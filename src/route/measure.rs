//! A path's figures: its length, time and energy, and the worst of its slopes and heights.

use nalgebra::Point3;

use super::corners::seen_from_above;
use super::cross_section::Earth;
use super::curves::hairpins;
use super::ends::without_take_off_and_landing;
use super::pivots::tilt_grade;
use super::staircase::Staircase;
use super::survey::Survey;
use crate::legs::LegValidator;
use crate::terrain::{Piece, TOUCH_CELLS};
use crate::vehicle::{CostModel, CrossSection, Objective};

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
    /// The steepest side slope on any heading that a land vehicle sweeps as it pivots at a waypoint.
    pub pivot_tilt_deg: Option<f64>,
    /// The least height above the ground, for a route with its own heights. Negative in a cutting.
    pub least_clearance_m: Option<f64>,
    /// The greatest height above the ground, for a route with its own heights.
    pub greatest_clearance_m: Option<f64>,
    /// The part of the length that is on roads, if the planner has any. The slopes here are those of the rest.
    pub on_road_m: Option<f64>,
    /// The earth dug out for a road to be built.
    pub cut_m3: Option<f64>,
    /// The earth built up for it.
    pub fill_m3: Option<f64>,
    /// The length of its banks that do not meet the ground, and so need a retaining wall.
    pub wall_m: Option<f64>,
    /// How many of its turns are of over 120 degrees within 100 m.
    pub hairpins: Option<usize>,
}

/// The place at which a route with its own heights is nearest to the ground.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LowPoint {
    /// In the DEM's coordinates and metres.
    pub at: Point3<f64>,
    /// Its height above the ground, which for an aircraft is the highest within the margin.
    pub clearance_m: f64,
}

impl LowPoint {
    pub(crate) fn lower(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter()
            .chain(other)
            .min_by(|a, b| a.clearance_m.total_cmp(&b.clearance_m))
    }
}

/// `path` is in cells.
pub(super) fn measure(legs: &LegValidator, path: &[Point3<f64>]) -> (Measures, Option<LowPoint>) {
    let models = [Objective::Distance, Objective::Time, Objective::Energy].map(|objective| {
        CostModel::new(
            &legs.vehicle,
            objective,
            legs.terrain.frame().gravity_m_s2(),
        )
    });
    let flown = without_take_off_and_landing(legs, path);
    let degrees = |grade: f64| grade.atan().to_degrees();
    let mut measures = Measures::default();
    let mut climb_grade = 0.0_f64;
    let mut descent_grade = 0.0_f64;
    let mut side_grade = 0.0_f64;
    let mut staircases = Staircase::up_and_down();
    let mut low_point = None;
    let mut on_road_m = 0.0;
    let surface_parts = path
        .array_windows()
        .enumerate()
        .flat_map(|(index, &[from, to])| {
            legs.surface_parts(from, to)
                .into_iter()
                .map(move |part| (index, part))
        });
    for (index, part) in surface_parts {
        let [from, to] = part.ends;
        let survey = Survey::of(legs, from, to);
        if !part.is_on_road() && flown.contains(&index) && flown.contains(&(index + 1)) {
            climb_grade = climb_grade.max(survey.climb.value);
            descent_grade = descent_grade.max(survey.descent.value);
            for (staircase, grade) in staircases
                .iter_mut()
                .zip([&mut climb_grade, &mut descent_grade])
            {
                let allowed_deg = legs.vehicle.limit(staircase.limit);
                if let Some(pitch_deg) = staircase.add(legs, part.ends, allowed_deg) {
                    *grade = grade.max(pitch_deg.to_radians().tan());
                }
            }
            side_grade = side_grade.max(survey.side.value);
            if survey.depth.value.is_finite() && survey.height.value.is_finite() {
                let at = legs
                    .terrain
                    .frame()
                    .point_to_map(from.lerp(&to, survey.depth.t));
                low_point = LowPoint::lower(
                    low_point,
                    Some(LowPoint {
                        at,
                        clearance_m: -survey.depth.value,
                    }),
                );
                let greatest_m = measures.greatest_clearance_m.unwrap_or(f64::NEG_INFINITY);
                measures.greatest_clearance_m = Some(greatest_m.max(survey.height.value));
            }
        }
        let travel = match part.road {
            Some(road) => {
                let [length_m, time_s, energy_j] =
                    legs.road_totals([from.xy(), to.xy()], road).by_objective;
                on_road_m += length_m;
                Travel {
                    length_m,
                    time_s,
                    energy_j,
                    cost: legs.part_price(&part),
                }
            }
            None => Travel::of(legs, &models, from, to),
        };
        measures.length_m += travel.length_m;
        measures.time_s += travel.time_s;
        measures.energy_j += travel.energy_j;
        measures.cost += travel.cost;
        measures.ascent_m += part.deck_m().map_or(survey.ascent_m, |[first_m, last_m]| {
            (last_m - first_m).max(0.0)
        });
    }
    measures.climb_deg = degrees(climb_grade);
    measures.descent_deg = degrees(descent_grade);
    measures.on_road_m = legs.on_road.is_some().then_some(on_road_m);
    measures.least_clearance_m = low_point.map(|low| low.clearance_m);
    if !legs.vehicle.flies() {
        measures.side_slope_deg = Some(degrees(side_grade));
        measures.pivot_tilt_deg = pivot_tilt_deg(legs, path);
    }
    if let Some(section) = CrossSection::of(&legs.vehicle) {
        let earth = Earth::of(&legs.terrain, section, path);
        measures.cut_m3 = Some(earth.cut);
        measures.fill_m3 = Some(earth.fill);
        measures.wall_m = Some(earth.wall);
        measures.hairpins = Some(hairpins(legs, &seen_from_above(path)));
        if let Some(price) = legs.earth {
            measures.cost = measures.cost * price.m3_a_metre + earth.cut + earth.fill;
        }
    }
    (measures, low_point)
}

/// Nothing pivots on a road, be it one that exists or one to be built.
fn pivot_tilt_deg(legs: &LegValidator, path: &[Point3<f64>]) -> Option<f64> {
    if legs.turn_radius_m > 0.0 || legs.raised().is_some() {
        return None;
    }
    let mut path = path.to_vec();
    path.dedup_by(|later, earlier| (later.xy() - earlier.xy()).norm() <= TOUCH_CELLS);
    let pivots = path
        .array_windows()
        .filter(|&&[_, at, _]| !legs.surface_parts(at, at)[0].is_on_road());
    let grades = pivots.filter_map(|three| tilt_grade(&legs.terrain, three.map(|it| it.xy())));
    Some(grades.reduce(f64::max)?.atan().to_degrees())
}

/// What one leg takes.
struct Travel {
    length_m: f64,
    time_s: f64,
    energy_j: f64,
    cost: f64,
}

impl Travel {
    /// `models` are those of distance, time and energy.
    fn of(
        legs: &LegValidator,
        models: &[CostModel; 3],
        from: Point3<f64>,
        to: Point3<f64>,
    ) -> Self {
        let mut run_m = 0.0;
        let mut in_calm = [0.0; 3];
        legs.terrain
            .walk([from.xy(), to.xy()], TOUCH_CELLS, |piece| {
                if piece.crossing.is_twin {
                    return true;
                }
                run_m += piece.run_m();
                if legs.raised().is_none() {
                    let grades = if piece.patch.is_void() {
                        [0.0; 2]
                    } else {
                        piece.grades().0
                    };
                    let slowness = slowness(legs, piece);
                    for ((total, model), factor) in in_calm
                        .iter_mut()
                        .zip(models)
                        .zip([1.0, slowness, slowness])
                    {
                        *total += piece.run_m() * model.rate(grades) * factor;
                    }
                }
                true
            });
        let rise_m = to.z - from.z;
        if legs.raised().is_some() {
            in_calm = models.map(|model| model.cost(run_m, rise_m));
        }
        let mut totals = in_calm;
        // Time and energy are spent on the way through the air.
        if legs.vehicle.wind().blows() {
            let course = legs
                .terrain
                .frame()
                .offset_m(from.xy().into(), to.xy().into());
            let air_run_m = run_m * legs.vehicle.slowness_in_wind(course);
            for objective in [Objective::Time, Objective::Energy] {
                totals[objective as usize] = models[objective as usize].cost(air_run_m, rise_m);
            }
        }
        let objective = legs.vehicle.objective().of_travel() as usize;
        let cost = match legs.cost_varies() {
            false => totals[objective],
            true => legs.price(from, to),
        };
        let [length_m, time_s, energy_j] = totals;
        Self {
            length_m,
            time_s,
            energy_j,
            cost,
        }
    }
}

/// How many times longer the land cover makes a piece take. What is closed is a breach, and takes no longer.
fn slowness(legs: &LegValidator, piece: &Piece) -> f64 {
    let Some(layer) = &legs.obstacles.slowness else {
        return 1.0;
    };
    let mut mean = 0.0;
    piece.crossing.squares(|column, row, [first, last]| {
        mean += (last - first) * f64::from(layer.values().get(column, row).max(1.0));
    });
    mean
}
