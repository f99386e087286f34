//! The local planner of smoothing: it connects two waypoints by one valid leg, and prices the corner between two legs.

use nalgebra::{Point3, Vector2, Vector3};

use crate::geometry::crosses_itself;
use crate::legs::{LegValidator, RaisedValidator};
use crate::route::{Banks, seen_from_above};
use crate::terrain::Metric;
use crate::vehicle::Objective;

/// The fraction by which a leg's true cost may be under its estimate, where costs vary from cell to
/// cell...
const ERROR_IF_COST_VARIES: f64 = 0.1;
/// ...where the time or the energy of each slope on the ground counts...
const ERROR_IF_SLOPES_COST: f64 = 0.05;
/// ...and where only the unevenness of the ground adds to it.
const ERROR_ON_THE_GROUND: f64 = 0.002;
/// A corner too sharp for a road's banks is priced as this many reversals, which no saving makes up for.
const CROWDED_REVERSALS: f64 = 1000.0;

pub(crate) struct Connector<'a> {
    pub legs: &'a LegValidator,
    /// No new leg is shorter.
    pub min_leg_m: f64,
    /// The map's scale near the path, for estimates.
    metric: Metric,
    /// The price of turning right round.
    pub(super) reversal_price: f64,
    /// The width of the cuttings and embankments, if this is a road.
    banks: Option<Banks>,
}

impl<'a> Connector<'a> {
    pub fn new(legs: &'a LegValidator, near: Point3<f64>, min_leg_m: f64) -> Self {
        Self {
            legs,
            min_leg_m,
            metric: legs.terrain.frame().metric(near.xy()),
            reversal_price: legs.reversal_price_m() * legs.typical_cost_per_m(),
            banks: Banks::near(legs, near.xy()),
        }
    }

    /// The cost of a leg, if it keeps the limits and costs no more than `budget`.
    pub fn join(&self, from: Point3<f64>, to: Point3<f64>, budget: f64) -> Option<f64> {
        let frame = self.legs.terrain.frame();
        if self.min_leg_m > 0.0 && frame.run_m(from.xy(), to.xy()) < self.min_leg_m {
            return None;
        }
        self.legs.quick_cost(from, to, budget)
    }

    /// Whether the vehicle may turn at a place from the heading of one leg to that of another.
    ///
    /// If a new leg passes this test against the leg that it replaces, it nearly always passes against that leg's
    /// neighbour too. [`Self::is_tangled`] finds the rest.
    #[inline]
    pub fn may_pivot(&self, at: Point3<f64>, legs: [[Point3<f64>; 2]; 2]) -> bool {
        self.legs
            .may_pivot(at.xy(), legs.map(|[from, to]| to.xy() - from.xy()))
    }

    /// A quick estimate, roughly proportional to that cost.
    #[inline(always)]
    pub fn estimate(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        let step = to.xy() - from.xy();
        let air_run_m = self.metric.length_m(step) * self.legs.slowness(step);
        self.legs.model.cost(air_run_m, to.z - from.z)
    }

    /// [`Constraints::slowness`](crate::legs::Constraints::slowness) for a step in metres.
    pub fn slowness_along(&self, step_m: Vector2<f64>) -> f64 {
        self.legs.slowness(self.metric.cells(step_m))
    }

    /// The fraction by which a true cost may be under an estimate that has been scaled to the legs round
    /// it.
    pub fn estimate_error(&self) -> f64 {
        match self.legs {
            _ if self.legs.cost_varies() => ERROR_IF_COST_VARIES,
            LegValidator::Ground(_) if self.may_gain_by_bowing() => ERROR_IF_SLOPES_COST,
            LegValidator::Ground(_) => ERROR_ON_THE_GROUND,
            LegValidator::Raised(_) => 0.0,
        }
    }

    /// Whether a leg's cost depends on what it crosses by more than its length does.
    pub fn may_gain_by_bowing(&self) -> bool {
        let slopes_cost =
            self.legs.raised().is_none() && self.legs.vehicle.objective() != Objective::Distance;
        slopes_cost || self.legs.cost_varies()
    }

    /// Nothing up to a right angle. Beyond it, the price of a reversal times the fraction of the new
    /// direction that points back along the old.
    #[inline]
    pub fn corner_price(&self, before: Point3<f64>, at: Point3<f64>, after: Point3<f64>) -> f64 {
        let arriving = self.metric.metres(at.xy() - before.xy());
        let leaving = self.metric.metres(after.xy() - at.xy());
        let backwards = -arriving.dot(&leaving);
        if backwards <= 0.0 {
            return 0.0;
        }
        if self.is_crowded(&[before, at, after]) {
            return CROWDED_REVERSALS * self.reversal_price;
        }
        self.reversal_price * backwards / (arriving.norm_squared() * leaving.norm_squared()).sqrt()
    }

    pub fn is_road(&self) -> bool {
        self.legs.raised().is_some_and(RaisedValidator::is_road)
    }

    /// Whether these are the points of a road that crosses itself, or crowds its own banks, or of a route with an unsafe pivot.
    pub fn is_tangled(&self, points: &[Point3<f64>]) -> bool {
        self.is_road() && (crosses_itself(&seen_from_above(points)) || self.is_crowded(points))
            || self.legs.has_unsafe_pivot(points)
    }

    fn is_crowded(&self, points: &[Point3<f64>]) -> bool {
        let is_crowded =
            |banks: &Banks| banks.are_crowded(&banks.posts(points), 0..points.len() - 1);
        self.banks.as_ref().is_some_and(is_crowded)
    }

    pub fn metres(&self, step: Vector3<f64>) -> Vector3<f64> {
        self.metric.metres(step.xy()).push(step.z)
    }

    /// A level step in cells, of this length and at this angle.
    pub fn step(&self, angle: f64, length_m: f64) -> Vector2<f64> {
        let metres = Vector2::new(angle.cos(), angle.sin()) * length_m;
        self.metric.cells(metres)
    }

    /// The depth of the band: 0 on the ground, and infinite under open sky.
    pub fn band_depth_m(&self) -> f64 {
        self.legs.band().map_or(0.0, |band| band.depth_m())
    }
}
