//! What a stretch of travel costs in distance, time or energy.
//!
//! | Kind | Time | Energy |
//! | --- | --- | --- |
//! | Land | At top speed, or as its power allows against gravity and rolling, or at its rate of descent | That work, and the engine's idling |
//! | Foot | Tobler's hiking function (1993) | Its power over that time, and lifting its weight |
//! | Air | At top speed, or at its rate of climb or descent | The same |
//!
//! Every model is convex and scales with length. So a grade has a cost per metre, and a straight line's cost is a lower
//! bound that A* can use.

use std::ops::{Add, Mul};

use fearless_simd::{f32x8, prelude::*};

use super::description::{Kind, Vehicle};
use super::objective::Objective;
use super::spec::Spec;

/// The fraction of its power that a land vehicle uses just by running.
const IDLE_FRACTION: f64 = 0.05;
/// The fraction of the energy spent on climbing that becomes height, on foot.
const MUSCLE_EFFICIENCY: f64 = 0.25;
/// The same in the air.
const PROPELLER_EFFICIENCY: f64 = 0.7;
/// A walker's speed falls by a factor of `e` to this power for each unit of grade away from the fastest.
const TOBLER_DECAY: f64 = 3.5;
/// A walker is fastest a little downhill.
const TOBLER_FASTEST_GRADE: f64 = -0.05;
/// Keeps a walker's time on a cliff finite.
const TOBLER_MOST_EXPONENT: f64 = 20.0;

/// Where two samples of a smooth function give its mean over 0 to 1: two-point Gauss-Legendre quadrature.
pub(crate) const GAUSS_FRACTIONS: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];

/// The cost of straight travel, for one vehicle and objective.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CostModel {
    objective: Objective,
    kind: Kind,
    /// At top speed.
    seconds_per_m: f64,
    weight_n: f64,
    power_w: f64,
    /// As a fraction of the weight.
    rolling_resistance: f64,
    /// An aircraft's least time to gain a metre of height.
    seconds_per_m_up: f64,
    /// Its least time, or a land vehicle's, to lose one.
    seconds_per_m_down: f64,
}

impl CostModel {
    pub fn new(vehicle: &Vehicle, objective: Objective, gravity_m_s2: f64) -> Self {
        Self {
            objective: objective.of_travel(),
            kind: vehicle.kind,
            seconds_per_m: 1.0 / vehicle.spec(Spec::Speed),
            weight_n: vehicle.spec(Spec::Mass) * gravity_m_s2,
            power_w: vehicle.spec(Spec::Power),
            rolling_resistance: vehicle.spec(Spec::RollingResistance),
            seconds_per_m_up: 1.0 / vehicle.spec(Spec::ClimbRate),
            seconds_per_m_down: 1.0 / vehicle.spec(Spec::DescentRate),
        }
    }

    /// The same vehicle at a road's speed. A walker keeps a walker's pace.
    pub fn on_road(mut self, speed_m_s: f64) -> Self {
        if self.kind == Kind::Land {
            // It still slows from the same grade on.
            self.seconds_per_m_down /= self.seconds_per_m * speed_m_s;
            self.seconds_per_m = 1.0 / speed_m_s;
        }
        self
    }

    /// The cost of a straight stretch, in the objective's unit.
    #[inline(always)]
    pub fn cost(&self, run_m: f64, rise_m: f64) -> f64 {
        match self.objective {
            Objective::Distance | Objective::Earthwork => length_m(run_m, rise_m),
            Objective::Time => self.seconds(run_m, rise_m),
            Objective::Energy => self.joules(run_m, rise_m),
        }
    }

    /// The mean cost of a metre of run over which the grade changes linearly from `entry` to `exit`.
    #[inline(always)]
    pub fn rate(&self, [entry, exit]: [f64; 2]) -> f64 {
        let early = entry + (exit - entry) * GAUSS_FRACTIONS[0];
        let late = entry + (exit - entry) * GAUSS_FRACTIONS[1];
        // Side by side, with no branch between them, the two roots become one instruction.
        if self.objective == Objective::Distance {
            return (length_m(1.0, early) + length_m(1.0, late)) / 2.0;
        }
        (self.cost(1.0, early) + self.cost(1.0, late)) / 2.0
    }

    /// No path that has at least this run and exactly this rise costs less.
    #[inline(always)]
    pub fn least(&self, mut run_m: f64, rise_m: f64) -> f64 {
        // Only a walker gains by making a steep way longer: the best grade for gaining height is 1 / TOBLER_DECAY.
        if self.kind == Kind::Foot && self.objective != Objective::Distance {
            run_m = run_m.max(TOBLER_DECAY * rise_m.abs());
        }
        self.cost(run_m, rise_m)
    }

    /// Whether every stretch costs the same both ways.
    pub fn is_symmetric(&self) -> bool {
        self.objective == Objective::Distance
    }

    /// [`Self::least`], eight at once.
    #[inline(always)]
    pub fn least_of_eight<S: Simd>(&self, mut runs_m: f32x8<S>, rises_m: f32x8<S>) -> f32x8<S> {
        if self.kind == Kind::Foot && self.objective != Objective::Distance {
            runs_m = runs_m.max(rises_m.abs() * TOBLER_DECAY as f32);
        }
        self.costs(runs_m, rises_m)
    }

    /// The cost of a metre of run at each of eight grades.
    #[inline(always)]
    pub fn rates<S: Simd>(&self, grades: f32x8<S>) -> f32x8<S> {
        match (self.objective, self.kind) {
            (Objective::Distance, _) => (grades * grades + 1.0).sqrt(),
            (Objective::Time, Kind::Foot) => self.walking_rates(grades),
            _ => self.costs(f32x8::splat(grades.simd, 1.0), grades),
        }
    }

    /// [`Self::cost`], eight at once.
    #[inline(always)]
    pub fn costs<S: Simd>(&self, runs_m: f32x8<S>, rises_m: f32x8<S>) -> f32x8<S> {
        if self.objective == Objective::Distance {
            return (runs_m * runs_m + rises_m * rises_m).sqrt();
        }
        let work_j = (runs_m * self.rolling_resistance as f32 + rises_m) * self.weight_n as f32;
        let seconds = if self.kind == Kind::Foot {
            // The least positive run keeps the grade of a stretch with no length from being 0 over 0.
            runs_m * self.walking_rates(rises_m / runs_m.max(f32::MIN_POSITIVE))
        } else {
            let climbing_s = match self.kind {
                Kind::Land => work_j * (1.0 / self.power_w) as f32,
                _ => rises_m * self.seconds_per_m_up as f32,
            };
            let lengths_m = (runs_m * runs_m + rises_m * rises_m).sqrt();
            (lengths_m * self.seconds_per_m as f32)
                .max(climbing_s)
                .max(rises_m * -self.seconds_per_m_down as f32)
        };
        let running_j = seconds * self.power_w as f32;
        let lifting_j = rises_m.max(0.0) * self.weight_n as f32;
        match (self.objective, self.kind) {
            (Objective::Time, _) => seconds,
            (_, Kind::Land) => running_j * IDLE_FRACTION as f32 + work_j.max(0.0),
            (_, Kind::Foot) => running_j + lifting_j * (1.0 / MUSCLE_EFFICIENCY) as f32,
            (_, Kind::Air) => running_j + lifting_j * (1.0 / PROPELLER_EFFICIENCY) as f32,
        }
    }

    #[inline(always)]
    fn walking_rates<S: Simd>(&self, grades: f32x8<S>) -> f32x8<S> {
        let exponents = (grades - TOBLER_FASTEST_GRADE as f32).abs() * TOBLER_DECAY as f32;
        let exponents = exponents.min(TOBLER_MOST_EXPONENT as f32);
        let slowdowns = exponential(exponents, |value| f32x8::splat(grades.simd, value as f32));
        slowdowns * self.seconds_per_m as f32
    }

    #[inline(always)]
    fn seconds(&self, run_m: f64, rise_m: f64) -> f64 {
        let at_top_speed = || length_m(run_m, rise_m) * self.seconds_per_m;
        match self.kind {
            Kind::Land => at_top_speed()
                .max(self.work_j(run_m, rise_m) / self.power_w)
                .max(-rise_m * self.seconds_per_m_down),
            Kind::Air => at_top_speed()
                .max(rise_m * self.seconds_per_m_up)
                .max(-rise_m * self.seconds_per_m_down),
            Kind::Foot => {
                let exponent = TOBLER_DECAY * (rise_m / run_m - TOBLER_FASTEST_GRADE).abs();
                let slowdown = exponential(exponent.min(TOBLER_MOST_EXPONENT), |value| value);
                run_m * self.seconds_per_m * slowdown
            }
        }
    }

    /// Nothing is won back downhill.
    #[inline(always)]
    fn joules(&self, run_m: f64, rise_m: f64) -> f64 {
        let running_j = self.power_w * self.seconds(run_m, rise_m);
        let lifting_j = self.weight_n * rise_m.max(0.0);
        match self.kind {
            Kind::Land => IDLE_FRACTION * running_j + self.work_j(run_m, rise_m).max(0.0),
            Kind::Foot => running_j + lifting_j / MUSCLE_EFFICIENCY,
            Kind::Air => running_j + lifting_j / PROPELLER_EFFICIENCY,
        }
    }

    /// A land vehicle's work against rolling and gravity. It is negative where it would coast.
    #[inline(always)]
    fn work_j(&self, run_m: f64, rise_m: f64) -> f64 {
        self.weight_n * (self.rolling_resistance * run_m + rise_m)
    }
}

/// Quicker than `hypot`, which guards against an overflow that no length comes near.
#[inline(always)]
fn length_m(run_m: f64, rise_m: f64) -> f64 {
    (run_m * run_m + rise_m * rise_m).sqrt()
}

/// `e^x` to 1 part in a million for `x` from 0 to 4. Unlike `exp` it vectorises, and is the same on every platform.
///
/// By scaling and squaring: Taylor's series gives `e^(x / 16)`, which is then squared four times.
/// `constant` makes a number, or a vector of it.
#[inline(always)]
fn exponential<T: Copy + Add<Output = T> + Mul<Output = T>>(
    x: T,
    constant: impl Fn(f64) -> T,
) -> T {
    const SQUARINGS: u32 = 4;
    /// `1 / n!` from `n` = 6 down to 0, in the order of Horner's rule.
    const SERIES: [f64; 7] = [
        1.0 / 720.0,
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
        1.0,
    ];

    let [highest, lower @ ..] = SERIES;
    let scaled = x * constant(1.0 / f64::from(1 << SQUARINGS));
    let mut power = constant(highest);
    for coefficient in lower {
        power = power * scaled + constant(coefficient);
    }
    for _ in 0..SQUARINGS {
        power = power * power;
    }
    power
}
