//! What a stretch of travel costs in distance, time or energy.

use std::ops::{Add, Mul};
use std::str::FromStr;

use fearless_simd::{f32x8, prelude::*};

use super::{Kind, Spec, Vehicle, suggest};
use crate::{Error, GridPoint};

const GRAVITY_M_S2: f64 = 9.80665;
/// The share of its power that a land vehicle uses just by running.
const IDLE_SHARE: f64 = 0.05;
const MUSCLE_EFFICIENCY: f64 = 0.25;
const PROPELLER_EFFICIENCY: f64 = 0.7;
const TOBLER_DECAY: f64 = 3.5;
const TOBLER_FASTEST_GRADE: f64 = -0.05;
/// Keeps a walker's time on a cliff finite.
const TOBLER_MOST_EXPONENT: f64 = 20.0;

/// Where two samples of a smooth function give its mean over 0 to 1 (Gauss and Legendre).
pub(crate) const GAUSS_SHARES: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];

/// What a route minimises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// Metres, in three dimensions.
    Distance,
    /// Seconds.
    Time,
    /// Joules.
    Energy,
}

impl Objective {
    const ALL: [Self; 3] = [Self::Distance, Self::Time, Self::Energy];

    /// Its name, as `--minimize` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Time => "time",
            Self::Energy => "energy",
        }
    }
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|objective| objective.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| {
                Error::setting(
                    "--minimize",
                    format!(
                        "'{text}' is unknown. {}",
                        suggest(text, &Self::ALL.map(Self::name))
                    ),
                )
            })
    }
}

/// A short straight stretch of a leg, within one cell's square.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its middle.
    pub at: GridPoint,
    /// The altitude of its middle, in metres.
    pub altitude_m: f64,
    /// Its length seen from above, in metres.
    pub run_m: f64,
    /// The height that it gains, in metres; negative downhill.
    pub rise_m: f64,
    /// The grade of the ground across it: 0.1 is 10%.
    pub side_grade: f64,
}

impl Step {
    /// Its length in three dimensions, in metres.
    pub fn length_m(&self) -> f64 {
        self.run_m.hypot(self.rise_m)
    }
}

/// A cost of your own, for [`Planner::custom_cost`](crate::Planner::custom_cost). A leg costs the sum of its steps.
pub trait StepCost: Send + Sync {
    /// The cost of a step, which should grow in proportion to its length. Infinity closes the step.
    fn cost(&self, step: &Step) -> f64;

    /// The least that a metre can cost. The search is fastest when this is as high as it can truly be.
    /// A step that costs less is counted at this rate.
    fn least_per_m(&self) -> f64 {
        0.0
    }
}

/// The cost of straight travel. Costs scale with length, so a grade has a cost per metre.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CostModel {
    objective: Objective,
    kind: Kind,
    seconds_per_m: f64,
    weight_n: f64,
    power_w: f64,
    rolling_resistance: f64,
    seconds_per_m_up: f64,
    seconds_per_m_down: f64,
}

impl CostModel {
    pub fn new(vehicle: &Vehicle, objective: Objective) -> Self {
        Self {
            objective,
            kind: vehicle.kind,
            seconds_per_m: 1.0 / vehicle.spec(Spec::Speed),
            weight_n: vehicle.spec(Spec::Mass) * GRAVITY_M_S2,
            power_w: vehicle.spec(Spec::Power),
            rolling_resistance: vehicle.spec(Spec::RollingResistance),
            seconds_per_m_up: 1.0 / vehicle.spec(Spec::ClimbRate),
            seconds_per_m_down: 1.0 / vehicle.spec(Spec::DescentRate),
        }
    }

    #[inline(always)]
    pub fn cost(&self, run_m: f64, rise_m: f64) -> f64 {
        match self.objective {
            Objective::Distance => (run_m * run_m + rise_m * rise_m).sqrt(),
            Objective::Time => self.seconds(run_m, rise_m),
            Objective::Energy => self.joules(run_m, rise_m),
        }
    }

    /// The mean cost of a metre of run over which the grade changes linearly.
    #[inline(always)]
    pub fn rate(&self, [entry, exit]: [f64; 2]) -> f64 {
        let [early, late] = [
            entry + (exit - entry) * GAUSS_SHARES[0],
            entry + (exit - entry) * GAUSS_SHARES[1],
        ];
        if self.objective == Objective::Distance {
            return ((1.0 + early * early).sqrt() + (1.0 + late * late).sqrt()) / 2.0;
        }
        (self.cost(1.0, early) + self.cost(1.0, late)) / 2.0
    }

    /// No path that has at least this run and exactly this rise costs less, as every model is convex.
    #[inline(always)]
    pub fn least(&self, run_m: f64, rise_m: f64) -> f64 {
        // Only a walker gains by making a steep way longer.
        let walks = self.kind == Kind::Foot && self.objective != Objective::Distance;
        self.cost(
            if walks {
                run_m.max(TOBLER_DECAY * rise_m.abs())
            } else {
                run_m
            },
            rise_m,
        )
    }

    pub fn is_symmetric(&self) -> bool {
        self.objective == Objective::Distance
    }

    /// [`Self::least`], eight at once.
    #[inline(always)]
    pub fn least_of_eight<S: Simd>(&self, mut runs_m: f32x8<S>, rises_m: f32x8<S>) -> f32x8<S> {
        if self.objective == Objective::Distance {
            return (runs_m * runs_m + rises_m * rises_m).sqrt();
        }
        for (run_m, &rise_m) in runs_m.as_mut_array().iter_mut().zip(rises_m.as_array()) {
            *run_m = self.least(f64::from(*run_m), rise_m.into()) as f32;
        }
        runs_m
    }

    /// Whether [`Self::rates`] takes no longer for eight than for one.
    pub fn has_quick_rates(&self) -> bool {
        self.objective == Objective::Distance
            || (self.objective, self.kind) == (Objective::Time, Kind::Foot)
    }

    /// The cost of a metre of run at each of eight grades.
    #[inline(always)]
    pub fn rates<S: Simd>(&self, grades: f32x8<S>) -> f32x8<S> {
        if self.objective == Objective::Distance {
            return (grades * grades + 1.0).sqrt();
        }
        if (self.objective, self.kind) == (Objective::Time, Kind::Foot) {
            let exponents = ((grades - TOBLER_FASTEST_GRADE as f32).abs() * TOBLER_DECAY as f32)
                .min(TOBLER_MOST_EXPONENT as f32);
            return exponential(exponents, |value| f32x8::splat(grades.simd, value as f32))
                * self.seconds_per_m as f32;
        }
        let mut rates = grades;
        for rate in rates.as_mut_array() {
            *rate = self.cost(1.0, f64::from(*rate)) as f32;
        }
        rates
    }

    #[inline(always)]
    fn seconds(&self, run_m: f64, rise_m: f64) -> f64 {
        let at_top_speed = || (run_m * run_m + rise_m * rise_m).sqrt() * self.seconds_per_m;
        match self.kind {
            Kind::Land => at_top_speed().max(self.work_j(run_m, rise_m) / self.power_w),
            Kind::Air => at_top_speed()
                .max(rise_m * self.seconds_per_m_up)
                .max(-rise_m * self.seconds_per_m_down),
            Kind::Foot => {
                let exponent = TOBLER_DECAY * (rise_m / run_m - TOBLER_FASTEST_GRADE).abs();
                run_m
                    * self.seconds_per_m
                    * exponential(exponent.min(TOBLER_MOST_EXPONENT), |value| value)
            }
        }
    }

    #[inline(always)]
    fn joules(&self, run_m: f64, rise_m: f64) -> f64 {
        let (running_j, lifting_j) = (
            self.power_w * self.seconds(run_m, rise_m),
            self.weight_n * rise_m.max(0.0),
        );
        match self.kind {
            Kind::Land => IDLE_SHARE * running_j + self.work_j(run_m, rise_m).max(0.0),
            Kind::Foot => running_j + lifting_j / MUSCLE_EFFICIENCY,
            Kind::Air => running_j + lifting_j / PROPELLER_EFFICIENCY,
        }
    }

    #[inline(always)]
    fn work_j(&self, run_m: f64, rise_m: f64) -> f64 {
        self.weight_n * (self.rolling_resistance * run_m + rise_m)
    }
}

/// `e^x` to 1 part in a million for `x` from 0 to 4. Unlike `exp` it vectorises, and is the same on every platform.
#[inline(always)]
fn exponential<T: Copy + Add<Output = T> + Mul<Output = T>>(
    x: T,
    constant: impl Fn(f64) -> T,
) -> T {
    let (x, mut power) = (x * constant(1.0 / 16.0), constant(1.0 / 720.0));
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        power = power * x + constant(term);
    }
    for _ in 0..4 {
        power = power * power;
    }
    power
}
