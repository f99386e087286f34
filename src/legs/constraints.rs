//! The constraints that legs of either kind have in common: limits, costs and obstacles.

use std::any::Any;
use std::sync::Arc;

use nalgebra::{Point2, Point3};

use super::collision::Strictness;
use super::custom::CustomCost;
use super::earth::EarthPrice;
use super::floor::Floor;
use super::hazards::Hazards;
use super::obstacles::{Obstacles, Roads};
use super::wind::GridWind;
use crate::error::Result;
use crate::layers::RoadSet;
use crate::terrain::Terrain;
use crate::terrain::Window;
use crate::vehicle::{CostModel, Limit, Objective, Vehicle};

/// Heights are stored as `f32`, so a slope that is exactly at a limit is computed a little to
/// either side of it.
pub(crate) const GRADE_SLACK: f64 = 2e-5;
/// A smaller rise is rounding, and needs no run even of a vehicle that cannot climb.
const NO_RISE_M: f64 = 1e-6;
/// Turning right round is priced as this many least legs: about 100 m for a forest road, which
/// removes most reversals from a long climb and hardly lengthens it...
const REVERSAL_LEGS: f64 = 1.6;
/// ...and as at least this many cells, since a shorter zigzag follows detail that the DEM does not have.
const REVERSAL_CELLS: f64 = 1.0;
/// The price of a road's turns is that of travel across such ground.
const TYPICAL_HILLSIDE_GRADE: f64 = 0.2;
/// A vehicle pivots on all the patches within this, so its legs must keep their limits on those too.
const PIVOT_CELLS: f64 = 2e-3;
/// The limits that a road is trusted to keep, since a DEM does not resolve it.
const WAIVED: [Limit; 7] = [
    Limit::Tolerance,
    Limit::MaxClimb,
    Limit::MaxDescent,
    Limit::MaxSideSlope,
    Limit::MaxSlope,
    Limit::TurnRadius,
    Limit::MinLeg,
];

/// The ground and what is closed on it.
#[derive(Debug, Clone)]
pub(crate) struct Environment {
    pub terrain: Terrain,
    pub obstacles: Obstacles,
}

impl Environment {
    /// The same, with nothing read yet.
    fn reopened(&self) -> Self {
        let terrain = self.terrain.reopened();
        Self {
            obstacles: self.obstacles.reopened(&terrain),
            terrain,
        }
    }
}

/// A vehicle's limits and costs on one terrain. A missing limit is infinite, or 0 if it is a least
/// value.
#[derive(Clone)]
pub(crate) struct Constraints {
    pub terrain: Terrain,
    pub obstacles: Obstacles,
    /// What a finished route holds on to. It is not the same where the planner reads through tiles
    /// of its own, which a stored route must not keep from being evicted.
    pub route_environment: Environment,
    /// The planner's own record of what these were made from. It is opaque here, as legs know no planner.
    pub origin: Option<Arc<dyn Any + Send + Sync>>,
    /// It depends on the terrain, the obstacles, the greatest slope, the margin and the ceiling, and on nothing else.
    pub(super) hazards: Arc<Hazards>,
    /// What holds on roads, if there are any.
    pub on_road: Option<Arc<RoadConstraints>>,
    pub vehicle: Vehicle,
    pub model: CostModel,
    pub wind: Option<GridWind>,
    pub custom: Option<CustomCost>,
    /// For a road that minimises earthwork. The `model` and the cost of a leg are those of its length alone.
    pub earth: Option<EarthPrice>,
    /// The least that the cost factors, or a custom cost, multiply the model's cost by.
    pub least_factor: f64,
    pub climb_grade: f64,
    pub descent_grade: f64,
    pub side_grade: f64,
    pub slope_grade: f64,
    pub curve_grade: f64,
    /// These two hold only for a road that has a turn radius.
    pub end_grade: f64,
    pub vertical_radius_m: f64,
    /// From the centre line, so the tolerance and half of any footprint are in it.
    pub margin_m: f64,
    /// The same for zones, from which a rover's mission keeps further.
    pub zone_margin_m: f64,
    /// How far from a leg on the ground its limits of slope hold.
    pub tolerance_m: f64,
    /// Whether they hold on each heading of a turn on the spot.
    pub checks_pivots: bool,
    pub turn_radius_m: f64,
    pub min_leg_m: f64,
    /// Legs are given end first, as a search from the goal meets them.
    pub backwards: bool,
    /// A trip's ends must be open all the way down, for a vertical take-off and landing.
    pub ends_on_ground: bool,
}

impl Constraints {
    pub fn new(
        terrain: &Terrain,
        vehicle: &Vehicle,
        obstacles: Obstacles,
        custom: Option<CustomCost>,
    ) -> Self {
        let grade = |limit| match vehicle.limit_in_force(limit) {
            Some(degrees) if degrees < 90.0 => degrees.to_radians().tan(),
            _ => f64::INFINITY,
        };
        let metres = |limit| vehicle.limit_in_force(limit).unwrap_or(0.0);
        // A custom cost states its least cost by the metre, so its model is one of distance.
        let objective = match custom {
            Some(_) => Objective::Distance,
            None => vehicle.objective(),
        };
        let least_custom_factor = custom.as_ref().map_or(1.0, |cost| cost.least_per_m);
        let is_on_ground = !vehicle.has_own_heights();
        let limits_by_heading = [Limit::MaxClimb, Limit::MaxDescent, Limit::MaxSideSlope];
        let checks_pivots = is_on_ground
            && vehicle.has_safe_pivots()
            && metres(Limit::TurnRadius) == 0.0
            && limits_by_heading
                .into_iter()
                .any(|limit| grade(limit).is_finite());
        let margin_m =
            metres(Limit::Margin) + metres(Limit::Tolerance) + metres(Limit::Footprint) / 2.0;
        let mut tolerance_m = metres(Limit::Tolerance);
        if !terrain.resolves_footprint() {
            tolerance_m += metres(Limit::Footprint) / 2.0;
        }
        if checks_pivots {
            tolerance_m = tolerance_m.max(PIVOT_CELLS * terrain.frame().middle_metric().cell_m());
        }
        Self {
            route_environment: Environment {
                terrain: terrain.clone(),
                obstacles: obstacles.clone(),
            },
            terrain: terrain.clone(),
            hazards: Arc::default(),
            origin: None,
            on_road: None,
            vehicle: vehicle.clone(),
            model: CostModel::new(vehicle, objective, terrain.frame().gravity_m_s2()),
            wind: GridWind::of(terrain, vehicle, objective),
            least_factor: obstacles.least_factor * least_custom_factor,
            obstacles,
            earth: EarthPrice::of(vehicle).filter(|_| custom.is_none()),
            custom,
            // A search may take any course, so it allows for the wind at its worst.
            climb_grade: grade(Limit::MaxClimb) * vehicle.least_pitch_fraction_in_wind(),
            descent_grade: grade(Limit::MaxDescent) * vehicle.least_pitch_fraction_in_wind(),
            side_grade: grade(Limit::MaxSideSlope),
            slope_grade: grade(Limit::MaxSlope),
            curve_grade: grade(Limit::MaxCurveGrade),
            end_grade: grade(Limit::MaxEndGrade),
            vertical_radius_m: metres(Limit::VerticalRadius),
            margin_m,
            zone_margin_m: margin_m,
            tolerance_m: if is_on_ground { tolerance_m } else { 0.0 },
            checks_pivots,
            turn_radius_m: metres(Limit::TurnRadius) * vehicle.turn_widening_in_wind(),
            min_leg_m: metres(Limit::MinLeg),
            backwards: false,
            ends_on_ground: false,
        }
        .with_road_constraints()
    }

    fn with_road_constraints(mut self) -> Self {
        self.on_road = RoadConstraints::of(&self);
        self
    }

    /// The constraints by which a search from the goal finds the same routes.
    pub fn reversed(&self) -> Self {
        Self {
            climb_grade: self.descent_grade,
            descent_grade: self.climb_grade,
            backwards: !self.backwards,
            ..self.clone()
        }
    }

    /// The same constraints with no turn radius and no least leg: those that a raw path keeps.
    pub fn pivoting(&self) -> Self {
        Self {
            turn_radius_m: 0.0,
            min_leg_m: 0.0,
            end_grade: f64::INFINITY,
            vertical_radius_m: 0.0,
            ..self.clone()
        }
    }

    /// The same constraints with no price on earthwork, and with a profile that may bend as it likes.
    pub fn by_length(&self) -> Self {
        Self {
            earth: None,
            end_grade: f64::INFINITY,
            vertical_radius_m: 0.0,
            ..self.clone()
        }
    }

    /// The same constraints with a price on earthwork, if they are a road's.
    pub fn by_earthwork(&self) -> Self {
        let vehicle = self.vehicle.clone().minimizing(Objective::Earthwork);
        Self {
            earth: EarthPrice::of(&vehicle),
            model: CostModel::new(
                &vehicle,
                Objective::Earthwork,
                self.terrain.frame().gravity_m_s2(),
            ),
            ..self.clone()
        }
    }

    /// Whether it is a road whose cost, or whose profile, only [`crate::design`] can see to.
    pub fn needs_design(&self) -> bool {
        let eases_corners = self.curve_grade.is_finite() && self.turn_radius_m == 0.0;
        self.earth.is_some()
            || eases_corners
            || self.end_grade.is_finite()
            || self.vertical_radius_m > 0.0
    }

    /// The steepest climb and descent, which are less on a leg that `is_eased` for a tight curve.
    #[inline]
    pub fn grades(&self, is_eased: bool) -> [f64; 2] {
        let most = if is_eased {
            self.curve_grade
        } else {
            f64::INFINITY
        };
        [self.climb_grade.min(most), self.descent_grade.min(most)]
    }

    /// The same constraints on tiles that have read nothing yet, and so hold no failed read.
    pub fn reopened(&self) -> Self {
        let Environment { terrain, obstacles } = self.route_environment.reopened();
        let constraints = Self {
            terrain,
            obstacles,
            hazards: Arc::default(),
            ..self.clone()
        };
        constraints.with_road_constraints().with_tiles_of_its_own()
    }

    /// How many cells from a leg the ground or an obstacle may matter to it.
    pub fn influence_cells(&self) -> usize {
        /// A patch has corners a cell apart, and the rest covers the room that is left for rounding.
        const LEAST_CELLS: usize = 3;
        /// An aircraft's margin is taken as a polygon that is a little wider.
        const SPARE: f64 = 1.05;
        let reach_m = self.zone_margin_m.max(self.stray_m(Strictness::Planning));
        LEAST_CELLS
            + self
                .terrain
                .frame()
                .metric_field()
                .least
                .span(SPARE * reach_m)
                .max() as usize
    }

    /// Takes over what `earlier` constraints have worked out, which differ from these only within a window.
    pub fn inherit(&mut self, earlier: &Self, window: Window) {
        if earlier.health().is_ok() {
            let window = window.grown(self.influence_cells(), self.terrain.frame());
            self.hazards = Arc::new(earlier.hazards.outside(window, &self.terrain));
        }
    }

    /// The same constraints, whose routes read through other tiles than they do.
    pub fn with_tiles_of_its_own(self) -> Self {
        Self {
            route_environment: self.route_environment.reopened(),
            ..self
        }
    }

    /// The first failure to read the terrain or a layer.
    pub fn health(&self) -> Result<()> {
        self.terrain.heights().health()?;
        self.obstacles.health()
    }

    /// The memory that the terrain and the layers read so far take.
    pub fn bytes(&self) -> usize {
        let floor = self.hazards.floor.get().and_then(Option::as_ref);
        self.terrain.heights().bytes() + self.obstacles.bytes() + floor.map_or(0, Floor::bytes)
    }

    /// Whether every leg is as open, and costs the same, in both directions.
    pub fn is_symmetric(&self) -> bool {
        self.climb_grade == self.descent_grade && self.model.is_symmetric() && self.custom.is_none()
    }

    /// The sign of a rise as the vehicle meets it.
    #[inline]
    pub fn sense(&self) -> f64 {
        if self.backwards { -1.0 } else { 1.0 }
    }

    /// Only slopes close parts of a cell. A mask closes all of it.
    pub fn has_slope_limit(&self) -> bool {
        self.gentlest_grade().is_finite()
    }

    /// Ground that is no steeper keeps every limit on every heading.
    pub fn gentlest_grade(&self) -> f64 {
        self.climb_grade
            .min(self.descent_grade)
            .min(self.side_grade)
            .min(self.slope_grade)
    }

    /// Whether a route must be given arcs or long legs, which a path on the grid lacks.
    pub fn needs_shaping(&self) -> bool {
        self.turn_radius_m > 0.0 || self.min_leg_m > 0.0
    }

    /// Whether the cost of a metre depends on where it is.
    pub fn cost_varies(&self) -> bool {
        self.obstacles.factors.is_some() || self.custom.is_some()
    }

    /// An admissible lower bound on the cost of any path between two points.
    pub fn least_cost(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        let shortest = self.terrain.frame().metric_field().least;
        let rise_m = to.z - from.z;
        let [run_a_metre_up, run_a_metre_down] = self.least_runs_per_rise();
        let step = to.xy() - from.xy();
        let straight_m = shortest.length_m(step);
        let run_m = straight_m
            .max(rise_m * run_a_metre_up)
            .max(-rise_m * run_a_metre_down);
        let air_run_m = self.least_air_run_m(step, straight_m, run_m);
        self.least_factor * self.model.least(air_run_m, rise_m * self.sense())
    }

    /// The least run that gains a metre, and that loses one.
    pub fn least_runs_per_rise(&self) -> [f64; 2] {
        [self.climb_grade, self.descent_grade].map(|grade| 1.0 / with_slack(with_slack(grade)))
    }

    /// What a level metre costs on average. It turns a charge in metres into a cost.
    pub fn typical_cost_per_m(&self) -> f64 {
        let factor = self.obstacles.mean_factor.max(self.least_factor);
        let earth_factor = self
            .earth
            .map_or(1.0, |it| it.typical_factor(TYPICAL_HILLSIDE_GRADE));
        factor * earth_factor * self.model.cost(1.0, 0.0)
    }

    /// The travel that is given up to save one full reversal.
    pub fn reversal_price_m(&self) -> f64 {
        let cell_m = self.terrain.frame().middle_metric().cell_m();
        (REVERSAL_LEGS * self.min_leg_m).max(REVERSAL_CELLS * cell_m)
    }

    pub fn on_ground(&self, at: Point2<f64>) -> Point3<f64> {
        Point3::new(at.x, at.y, self.terrain.ground_m(at))
    }

    /// Whether the ground keeps the side slope and slope limits, given its grades along and across
    /// a piece at both ends. Ground with no data fails.
    #[inline(always)]
    pub fn tilt_allows(&self, along: [f64; 2], across: [f64; 2]) -> bool {
        let side = with_slack(self.side_grade);
        let slope = with_slack(self.slope_grade);
        // `&` and not `&&`: a branch here is wrong too often to pay.
        let allows = |end: usize| {
            let slope_squared = along[end] * along[end] + across[end] * across[end];
            (across[end].abs() <= side) & (slope_squared <= slope * slope)
        };
        allows(0) & allows(1)
    }
}

/// The roads, and the constraints that hold on them.
pub(crate) struct RoadConstraints {
    pub set: Arc<RoadSet>,
    /// They say what is closed on a road. Their cost is a length times its cost factors, or a custom cost.
    pub(super) constraints: Arc<Constraints>,
    /// The same on a bridge or in a tunnel.
    pub(super) on_a_deck: Arc<Constraints>,
    /// Those of distance, time and energy.
    pub(super) models: [CostModel; 3],
}

impl RoadConstraints {
    fn of(constraints: &Constraints) -> Option<Arc<Self>> {
        let Roads { set, obstacles } = constraints.obstacles.roads.as_deref()?.clone();
        let unlimited = WAIVED
            .into_iter()
            .fold(constraints.vehicle.clone(), Vehicle::without);
        let vehicle = unlimited
            .with_safe_pivots(false)
            .minimizing(Objective::Distance);
        let terrain = &constraints.terrain;
        let among = |obstacles| {
            Arc::new(Constraints::new(
                terrain,
                &vehicle,
                obstacles,
                constraints.custom.clone(),
            ))
        };
        let model = |objective| {
            CostModel::new(
                &constraints.vehicle,
                objective,
                terrain.frame().gravity_m_s2(),
            )
        };
        Some(Arc::new(Self {
            set,
            on_a_deck: among(obstacles.on_a_deck()),
            constraints: among(obstacles),
            models: [Objective::Distance, Objective::Time, Objective::Energy].map(model),
        }))
    }
}

#[inline(always)]
pub(super) fn with_slack(grade: f64) -> f64 {
    grade * (1.0 + GRADE_SLACK) + GRADE_SLACK
}

/// The run that a rise needs at a grade, which may be 0 or infinite. A fall needs none.
#[inline]
pub(crate) fn run_to_rise_m(rise_m: f64, grade: f64) -> f64 {
    if rise_m > NO_RISE_M {
        rise_m / grade
    } else {
        0.0
    }
}
