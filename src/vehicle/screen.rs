//! A quick look at a leg on the ground, eight strips of patches at once and in single precision.
//!
//! It answers only where rounding cannot matter, and leaves the rest to the exact check.

use fearless_simd::{Level, dispatch, f32x8, mask32x8, prelude::*, u32x8};
use nalgebra::{Point2, Point3, Vector2};

use super::{Fit, GAUSS_SHARES, Rules};

/// A leg that passes this near a corner may meet other patches than it seems to.
const NEAR_CORNER_CELLS: f32 = 2e-4;
/// Where a leg meets a border at less than this slant, the place is uncertain.
const LEAST_SLANT: f64 = 0.02;
/// Covers rounding, the exact check's slack and its other metric: a grade, and a share of a grade or of a twist.
const DOUBT: f32 = 4e-4;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Verdict {
    Kept(f64),
    Broken,
    Unsure,
}

impl Rules {
    /// As [`Self::leg_within`], but quicker. With an infinite budget the cost may be out by 1 part in 10,000.
    pub fn screened_leg(&self, from: Point3<f64>, to: Point3<f64>, budget: f64) -> Option<f64> {
        match self.screen(Level::new(), [from.xy(), to.xy()]) {
            Verdict::Broken => None,
            Verdict::Kept(cost) if budget == f64::INFINITY => self
                .first_obstacle(from, to, Fit::Outer)
                .is_none()
                .then_some(cost),
            _ => self.leg_within(from, to, budget),
        }
    }

    fn screen(&self, level: Level, leg: [Point2<f64>; 2]) -> Verdict {
        let (frame, span) = (self.terrain.frame(), (leg[1] - leg[0]).abs());
        let is_plain = !self.own_heights && !self.cost_varies() && self.model.has_quick_rates();
        if is_plain
            && span.max() > 2.0
            && span.min() > LEAST_SLANT * span.max()
            && leg.iter().all(|&end| frame.holds(end))
        {
            dispatch!(level, simd => screen(simd, self, leg))
        } else {
            Verdict::Unsure
        }
    }
}

/// Works in axes that are swapped and mirrored so that the leg runs forwards along `u`, and less steeply along `v`.
#[inline(always)]
fn screen<S: Simd>(simd: S, rules: &Rules, [from, to]: [Point2<f64>; 2]) -> Verdict {
    let (frame, change) = (rules.terrain.frame(), to - from);
    let is_swapped = change.y.abs() > change.x.abs();
    let swap = |v: Vector2<f64>| if is_swapped { v.yx() } else { v };
    let signs = change.map(|change| 1.0_f64.copysign(change));
    let turn = |v: Vector2<f64>| swap(v.component_mul(&signs));
    let unturn = |v: Vector2<f64>| swap(v).component_mul(&signs).map(|cells| cells as i64);
    let (start, span) = (turn(from.coords), turn(change));
    let (end_u, slant, steps) = (
        start.x + span.x,
        span.y / span.x,
        [Vector2::x(), Vector2::y()].map(unturn),
    );
    let stretch = span.x / (span.x / frame.metric_field().steady_cells).ceil();
    let limits = [
        rules.climb_grade,
        rules.descent_grade,
        rules.side_grade,
        rules.slope_grade,
    ]
    .map(|grade| grade as f32);
    let mut judge = Judge {
        simd,
        rules,
        limits,
        along: Vector2::zeros(),
        across: Vector2::zeros(),
        twist_doubt: 0.0,
    };
    let (lanes, zero) = (
        f32x8::from_fn(simd, |lane| lane as f32),
        f32x8::splat(simd, 0.0),
    );
    let (mut first_u, mut steady_until_u, mut run_per_u_m) = (start.x.floor(), f64::MIN, 0.0);
    let (mut cost, mut is_unsure) = (zero, false);
    while first_u < end_u {
        if first_u + 4.0 >= steady_until_u && steady_until_u < end_u - 1.0 {
            steady_until_u = steady_until_u.max(start.x) + stretch;
            let heading = frame
                .metric(from + change * ((steady_until_u - stretch / 2.0 - start.x) / span.x))
                .heading(change);
            (judge.along, judge.across) = (turn(heading.along).cast(), turn(heading.across).cast());
            judge.twist_doubt = DOUBT * (judge.along.abs() + judge.across.abs()).max();
            run_per_u_m = (heading.run_m / span.x) as f32;
        }
        let first_v = (start.y + slant * (first_u - start.x).max(0.0)).floor();
        let entry_u = (zero + (start.x - first_u) as f32 - lanes).max(0.0);
        let exit_u = (zero + (end_u - first_u) as f32 - lanes).min(1.0);
        let entry_v = ((lanes + entry_u) * slant as f32
            + (start.y + slant * (first_u - start.x) - first_v) as f32)
            .max(0.0);
        let (rows, is_real) = (entry_v.floor(), exit_u.simd_gt(entry_u));
        let entry_v = entry_v - rows;
        let exit_v = entry_v + (exit_u - entry_u) * slant as f32;
        let nearest = entry_v
            .min(zero + 1.0 - entry_v)
            .min((exit_v - 1.0).abs())
            .min(exit_u - entry_u);
        let is_clear = nearest.simd_gt(NEAR_CORNER_CELLS) & is_real;
        let border_u = exit_u.min(entry_u + (zero + 1.0 - entry_v) * (1.0 / slant) as f32);

        let corner = unturn(Vector2::new(first_u, first_v));
        let heights = rules.terrain.heights().staircase(
            corner.into(),
            steps.map(Into::into),
            rows.to_int::<u32x8<S>>().to_array(),
        );
        let (near, far) = (Side::new(simd, &heights[0]), Side::new(simd, &heights[2]));
        let border = Side::new(simd, &heights[1]);
        let first = judge.piece(
            near,
            border,
            [entry_u, border_u],
            [entry_v, exit_v.min(1.0)],
        );
        let second = judge.piece(border, far, [border_u, exit_u], [zero, exit_v - 1.0]);
        let has_second = exit_v.simd_gt(1.0) & is_real;
        if (is_clear & (first.is_broken | second.is_broken & has_second)).any_true() {
            return Verdict::Broken;
        }
        is_unsure |=
            (is_real & !(is_clear & first.is_kept & (second.is_kept | !has_second))).any_true();
        cost +=
            (is_real.select(first.cost, zero) + has_second.select(second.cost, zero)) * run_per_u_m;
        first_u += 8.0;
    }
    if is_unsure {
        Verdict::Unsure
    } else {
        Verdict::Kept(cost.to_array().into_iter().map(f64::from).sum())
    }
}

/// One side of eight patches: the height at which it starts, and its rise along `u`.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    base: f32x8<S>,
    rise: f32x8<S>,
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn new(simd: S, [starts, ends]: &[[f32; 8]; 2]) -> Self {
        let base = f32x8::from_slice(simd, starts);
        Self {
            base,
            rise: f32x8::from_slice(simd, ends) - base,
        }
    }
}

struct Judge<'a, S: Simd> {
    simd: S,
    rules: &'a Rules,
    /// Climb, descent, side slope and slope.
    limits: [f32; 4],
    along: Vector2<f32>,
    across: Vector2<f32>,
    twist_doubt: f32,
}

/// Ground with no data is neither kept nor broken.
struct Judged<S: Simd> {
    is_kept: mask32x8<S>,
    is_broken: mask32x8<S>,
    /// For a metre of run to each unit of `u`.
    cost: f32x8<S>,
}

impl<S: Simd> Judge<'_, S> {
    /// Eight pieces, each of which enters and leaves the patch between two sides at `u` and `v`.
    #[inline(always)]
    fn piece(&self, near: Side<S>, far: Side<S>, u: [f32x8<S>; 2], v: [f32x8<S>; 2]) -> Judged<S> {
        let [climb, descent, side, slope] = self.limits;
        let (twist, rise_v) = (far.rise - near.rise, far.base - near.base);
        let (mut along, mut excess) = ([twist; 2], f32x8::splat(self.simd, f32::NEG_INFINITY));
        for end in 0..2 {
            let (by_u, by_v) = (near.rise + twist * v[end], rise_v + twist * u[end]);
            let across = by_u * self.across.x + by_v * self.across.y;
            along[end] = by_u * self.along.x + by_v * self.along.y;
            excess = excess.max(
                (along[end] - climb)
                    .max(-along[end] - descent)
                    .max(across.abs() - side),
            );
            if slope.is_finite() {
                excess = excess.max((along[end] * along[end] + across * across).sqrt() - slope);
            }
        }
        let doubt =
            (near.rise.abs() + rise_v.abs() + twist.abs() * 2.0) * self.twist_doubt + DOUBT / 8.0;
        let [early, late] = [GAUSS_SHARES[0] as f32, GAUSS_SHARES[1] as f32];
        let (model, sense) = (&self.rules.model, self.rules.sense() as f32);
        let (entry, change) = (along[0] * sense, (along[1] - along[0]) * sense);
        let rates = model.rates(entry + change * early) + model.rates(entry + change * late);
        Judged {
            is_kept: excess.simd_lt(-doubt),
            is_broken: excess.simd_gt(doubt),
            cost: rates * (u[1] - u[0]) * 0.5,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vehicle::Obstacles;
    use crate::{Crs, Frame, Limit, Terrain, Vehicle};

    /// Wider than a tile of heights, with a few voids and cliffs.
    fn rough_ground(seed: u64) -> Terrain {
        let (mut random, degrees) = (fastrand::Rng::with_seed(seed), Crs::parse("EPSG:4326").ok());
        let frame = match seed % 2 {
            0 => Frame::new(300, 280, [0.0, 10.0, 3.0, 0.0, 0.0, -8.0], None),
            _ => Frame::new(300, 280, [10.0, 3e-4, 0.0, 70.0, 0.0, -1e-4], degrees),
        };
        let heights = (0..300 * 280).map(|index| {
            let hill_m = 3000.0
                + 45.0 * ((index % 300) as f32 / 19.0).sin() * ((index / 300) as f32 / 23.0).cos();
            match random.u16(..2000) {
                0 => f32::NAN,
                1 => hill_m + 400.0,
                _ => hill_m + 0.4 * random.f32(),
            }
        });
        Terrain::from_heights(frame.unwrap(), heights.collect()).unwrap()
    }

    #[test]
    fn the_screen_never_contradicts_the_exact_check_and_settles_most_legs() {
        let uneven = Vehicle::tank()
            .with(Limit::MaxClimb, 9.0)
            .with(Limit::MaxDescent, 14.0)
            .with(Limit::MaxSideSlope, 12.0);
        let vehicles = [
            uneven,
            Vehicle::rover().with(Limit::MaxSlope, 13.0),
            Vehicle::hiker(),
            Vehicle::land(),
        ];
        let (mut kept, mut broken, mut unsure) = (0, 0, 0);
        for seed in 0..8 {
            let (terrain, mut random) = (rough_ground(seed), fastrand::Rng::with_seed(seed));
            let obstacles = Obstacles::new(terrain.frame(), &[], None, &[]).unwrap();
            let rules = Rules::new(&terrain, &vehicles[seed as usize / 2], obstacles, None);
            let rules = if seed % 3 == 1 {
                rules.reversed()
            } else {
                rules
            };
            for index in 0..20_000 {
                let mut scatter = |cells: f64| Vector2::new(random.f64(), random.f64()) * cells;
                let (from, reach) = (Point2::from(scatter(279.0)), [12.0, 40.0, 150.0][index % 3]);
                let leg = [
                    from,
                    terrain
                        .frame()
                        .clamp(from + scatter(reach).add_scalar(-reach / 2.0)),
                ];
                // Ends on centres, and a hair off them, make legs that graze corners.
                let leg = if index % 5 == 0 {
                    leg.map(|end| end.map(f64::round) + scatter((index % 4) as f64 * 2e-5))
                } else {
                    leg
                };
                let (verdict, exact) = (
                    rules.screen(Level::new(), leg),
                    rules.leg(
                        leg[0].coords.push(0.0).into(),
                        leg[1].coords.push(0.0).into(),
                    ),
                );
                assert_eq!(
                    verdict,
                    rules.screen(Level::baseline(), leg),
                    "seed {seed}: {leg:?}"
                );
                match (verdict, exact) {
                    (Verdict::Kept(cost), Some(exact)) if (cost / exact - 1.0).abs() < 1e-4 => {
                        kept += 1
                    }
                    (Verdict::Broken, None) => broken += 1,
                    (Verdict::Unsure, _) => unsure += 1,
                    _ => panic!("seed {seed}: {leg:?} is {verdict:?}, and exactly {exact:?}"),
                }
            }
        }
        assert!(
            kept > unsure && broken > unsure / 2,
            "{kept} kept, {broken} broken, {unsure} unsure"
        );
    }
}
