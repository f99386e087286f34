//! Runs the screen along a leg, and hands the leg to the exact check if that does not settle it.

use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
use nalgebra::Point2;

use super::judge::{Judge, PatchSides, Patches};
use super::strips::{STRIPS, TurnedLeg};
use crate::legs::ground::GroundLegs;
use crate::legs::rules::Rules;

/// Where a leg meets a border at less than this slant, the place is uncertain.
const LEAST_SLANT: f64 = 0.02;
/// A leg no longer than this leaves most lanes idle, and the exact check is as quick.
const SHORT_LEG_CELLS: f64 = 2.0;

/// The share by which the screen's cost may be out.
const COST_DOUBT: f64 = 1e-4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    /// It keeps the limits on the ground's grade, at about this cost.
    Kept(f64),
    Broken,
    Unsure,
}

impl GroundLegs {
    /// As [`Self::cost_within`], but quicker. The cost may be out by 1 part in 10,000.
    pub fn screened_cost(&self, leg: [Point2<f64>; 2], budget: f64) -> Option<f64> {
        match screen(Level::new(), self, leg[0], leg[1]) {
            Verdict::Broken => None,
            Verdict::Kept(cost) if cost * (1.0 + COST_DOUBT) <= budget => {
                self.is_clear(leg).then_some(cost)
            }
            Verdict::Kept(cost) if cost * (1.0 - COST_DOUBT) > budget => None,
            _ => self.cost_within(leg, budget),
        }
    }
}

pub(super) fn screen(
    level: Level,
    rules: &GroundLegs,
    from: Point2<f64>,
    to: Point2<f64>,
) -> Verdict {
    let frame = rules.terrain.frame();
    let span = (to - from).abs();
    let suits_rules = !rules.cost_varies() && rules.model.has_quick_rates();
    let suits_leg = span.max() > SHORT_LEG_CELLS && span.min() > LEAST_SLANT * span.max();
    if suits_rules && suits_leg && frame.holds(from) && frame.holds(to) {
        dispatch!(level, simd => walk(simd, rules, from, to))
    } else {
        Verdict::Unsure
    }
}

/// Cuts a leg into equal stretches, each short enough to be measured by the metric at its middle.
struct Stretches {
    length_u: f64,
    /// Where the one in use ends.
    until_u: f64,
}

impl Stretches {
    #[inline(always)]
    fn new(leg: &TurnedLeg, steady_cells: f64) -> Self {
        Self {
            length_u: leg.span_u / (leg.span_u / steady_cells).ceil(),
            until_u: f64::MIN,
        }
    }

    /// Moves on if most of the strips from `first_u` are in the next stretch, and gives its middle as a share of the leg.
    #[inline(always)]
    fn advance(&mut self, leg: &TurnedLeg, first_u: f64) -> Option<f64> {
        let is_passed = first_u + STRIPS / 2.0 >= self.until_u;
        // The last one ends with the leg, but for rounding.
        let has_next = self.until_u < leg.end_u - 1.0;
        if !(is_passed && has_next) {
            return None;
        }
        self.until_u = self.until_u.max(leg.start_u) + self.length_u;
        Some((self.until_u - self.length_u / 2.0 - leg.start_u) / leg.span_u)
    }
}

#[inline(always)]
fn walk<S: Simd>(simd: S, rules: &Rules, from: Point2<f64>, to: Point2<f64>) -> Verdict {
    let frame = rules.terrain.frame();
    let change = to - from;
    let leg = TurnedLeg::new(from, to);
    let unit_steps = [leg.axes.cell(1.0, 0.0), leg.axes.cell(0.0, 1.0)];
    let mut stretches = Stretches::new(&leg, frame.metric_field().steady_cells);
    let mut judge = Judge::new(rules);
    let mut run_per_u_m = 0.0;

    let zero = f32x8::splat(simd, 0.0);
    let mut cost = zero;
    let mut is_unsure = false;
    let mut first_u = leg.start_u.floor();
    while first_u < leg.end_u {
        if let Some(share) = stretches.advance(&leg, first_u) {
            let heading = frame.metric(from + change * share).heading(change);
            judge.face(&heading, leg.axes);
            run_per_u_m = (heading.run_m / leg.span_u) as f32;
        }
        let strips = leg.strips(simd, first_u);
        let corner = leg.axes.cell(first_u, strips.first_v);
        let stairs = strips.stairs.to_int::<u32x8<S>>().to_array();
        let [near, border, far] = &rules
            .terrain
            .heights()
            .staircase(corner, unit_steps, stairs);
        let near = PatchSides::new(simd, near);
        let border = PatchSides::new(simd, border);
        let far = PatchSides::new(simd, far);
        let first = judge.judge(simd, Patches::between(near, border), strips.first);
        let second = judge.judge(simd, Patches::between(border, far), strips.second);

        let is_broken = first.is_broken | (second.is_broken & strips.has_second);
        if (strips.is_clear & is_broken).any_true() {
            return Verdict::Broken;
        }
        // It goes on when unsure, as a later strip may yet be broken for certain.
        let is_kept = strips.is_clear & first.is_kept & (second.is_kept | !strips.has_second);
        is_unsure |= (strips.is_real & !is_kept).any_true();
        let first_cost = strips.is_real.select(first.cost, zero);
        let second_cost = strips.has_second.select(second.cost, zero);
        cost += (first_cost + second_cost) * run_per_u_m;
        first_u += STRIPS;
    }
    if is_unsure {
        Verdict::Unsure
    } else {
        Verdict::Kept(cost.to_array().into_iter().map(f64::from).sum())
    }
}
