//! Validity checking: whether a straight leg keeps a vehicle's constraints, and what it costs. Other planners call this
//! a motion validator, a collision checker or a local planner.
//!
//! There are two kinds of leg, and each has a type. [`GroundValidator`] lie on the ground, whose slopes are then the
//! vehicle's. [`RaisedValidator`] have heights of their own, as a flight or a road to be built has. Both dereference to
//! the [`Constraints`] that they have in common. Code that serves either kind takes [`LegValidator`].
//!
//! Points are columns, rows and metres.

mod band;
mod collision;
mod constraints;
mod corridor;
mod custom;
mod earth;
mod filter;
mod floor;
mod footprint;
mod ground;
mod hazard_tiles;
mod hazards;
mod margin;
mod obstacles;
mod peaks;
mod pivot;
mod pricing;
mod raised;
mod road_legs;
mod sight;
mod surfaces;
mod swept;
mod tolerance;
mod wind;

use std::ops::Deref;
use std::sync::Arc;

use nalgebra::{Point2, Point3};

pub(crate) use band::{HEIGHT_SLACK_M, HeightBand};
pub(crate) use collision::{SQUARE, Strictness};
pub(crate) use constraints::{Constraints, GRADE_SLACK, run_to_rise_m};
pub(crate) use corridor::{Bound, Rate, VerticalCorridor};
pub(crate) use custom::{CustomCost, Steps};
pub(crate) use ground::GroundValidator;
pub(crate) use hazards::Hazard;
pub(crate) use obstacles::Obstacles;
pub(crate) use raised::RaisedValidator;
pub(crate) use road_legs::SurfacePart;
pub(crate) use surfaces::Surfaces;
pub(crate) use swept::{Run, Swept, runs_along};

/// The legs of one vehicle on one terrain. It is cheap to clone.
#[derive(Clone)]
pub(crate) enum LegValidator {
    Ground(GroundValidator),
    Raised(RaisedValidator),
}

impl LegValidator {
    pub fn new(constraints: Constraints) -> Self {
        Self::sharing(Arc::new(constraints))
    }

    fn sharing(constraints: Arc<Constraints>) -> Self {
        match HeightBand::of(&constraints.vehicle) {
            Some(band) => Self::Raised(RaisedValidator::new(constraints, band)),
            None => Self::Ground(GroundValidator::new(constraints)),
        }
    }

    /// The legs by which a search from the goal finds the same routes.
    pub fn reversed(&self) -> Self {
        Self::new(Constraints::reversed(self))
    }

    pub fn raised(&self) -> Option<&RaisedValidator> {
        match self {
            Self::Ground(_) => None,
            Self::Raised(legs) => Some(legs),
        }
    }

    /// The heights allowed to a route that has its own.
    pub fn band(&self) -> Option<HeightBand> {
        self.raised().map(|legs| legs.band)
    }

    /// The cost of a leg, if it keeps every limit but turn radius and least leg.
    #[inline]
    pub fn cost(&self, from: Point3<f64>, to: Point3<f64>) -> Option<f64> {
        self.cost_within(from, to, f64::INFINITY)
    }

    /// As [`Self::cost`], but gives up once the cost passes `budget`.
    #[inline]
    pub fn cost_within(&self, from: Point3<f64>, to: Point3<f64>, budget: f64) -> Option<f64> {
        match self {
            Self::Ground(legs) => legs.cost_within([from.xy(), to.xy()], budget),
            Self::Raised(legs) => legs.cost_within(from, to, budget),
        }
    }

    /// As [`Self::cost_within`], but quicker on the ground. The cost may
    /// be out by 1 part in 10,000.
    #[inline]
    pub fn quick_cost(&self, from: Point3<f64>, to: Point3<f64>, budget: f64) -> Option<f64> {
        match self {
            Self::Ground(legs) => legs.filtered_cost([from.xy(), to.xy()], budget),
            Self::Raised(legs) => legs.cost_within(from, to, budget),
        }
    }

    /// The cost of a leg's ground track: on the ground, or level if it is open at some height.
    pub fn track_cost(&self, from: Point2<f64>, to: Point2<f64>) -> Option<f64> {
        match self {
            Self::Ground(legs) => legs.cost_within([from, to], f64::INFINITY),
            Self::Raised(legs) => legs.level_cost([from, to]),
        }
    }

    /// The cost of a leg whatever limits it breaks. Ground with no data adds nothing, and a step
    /// that a custom cost closes makes it infinite.
    pub fn price(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        match self {
            Self::Ground(legs) => legs.price([from.xy(), to.xy()]),
            Self::Raised(legs) => legs.price(from, to),
        }
    }

    pub fn path_price(&self, path: &[Point3<f64>]) -> f64 {
        let legs = path.array_windows();
        legs.map(|&[from, to]| self.price(from, to)).sum()
    }

    /// The altitude at which a route starts or ends here: on the ground, or at the clearance.
    pub fn resting_height_m(&self, at: Point2<f64>) -> f64 {
        match self {
            Self::Raised(legs) if legs.vehicle.flies() => legs.floor_m(at),
            _ => self.terrain.ground_m(at),
        }
    }

    /// The point as a route would hold it: on the ground, unless the route has its own heights.
    /// Over ground with no data it stays as it is.
    pub fn settled(&self, at: Point3<f64>) -> Point3<f64> {
        match self {
            Self::Raised(_) => at,
            Self::Ground(legs) => {
                let on_ground = legs.on_ground(at.xy());
                if on_ground.z.is_nan() { at } else { on_ground }
            }
        }
    }
}

impl Deref for LegValidator {
    type Target = Constraints;

    #[inline]
    fn deref(&self) -> &Constraints {
        match self {
            Self::Ground(legs) => legs,
            Self::Raised(legs) => legs,
        }
    }
}
