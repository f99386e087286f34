//! Runs the filter along a leg, and falls back on the exact check if the result is uncertain.

use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
use nalgebra::Point2;

use super::grade_test::{GradeTest, PatchSides, Patches};
use super::strips::{STRIPS, TurnedLeg};
use crate::legs::constraints::Constraints;
use crate::legs::ground::GroundValidator;

/// If a leg meets a patch's border at a smaller slope than this, rounding makes the crossing point unreliable.
const LEAST_SLANT: f64 = 0.02;
/// A leg no longer than this leaves most lanes idle, and the exact check is as quick.
const SHORT_LEG_CELLS: f64 = 2.0;

/// The relative error bound of the filter's cost.
const COST_ERROR: f64 = 1e-4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Validity {
    /// It keeps the limits on the ground's grade, at about this cost.
    Valid(f64),
    Invalid,
    Uncertain,
}

impl GroundValidator {
    /// As [`Self::cost_within`], but quicker. The cost may be out by 1 part in 10,000.
    pub fn filtered_cost(&self, leg: [Point2<f64>; 2], budget: f64) -> Option<f64> {
        match filter_leg(Level::new(), self, leg[0], leg[1]) {
            Validity::Invalid => None,
            Validity::Valid(cost) if cost * (1.0 + COST_ERROR) <= budget => {
                (self.holds_when_strayed(leg) && self.is_clear(leg)).then_some(cost)
            }
            Validity::Valid(cost) if cost * (1.0 - COST_ERROR) > budget => None,
            _ => self.cost_within(leg, budget),
        }
    }
}

pub(super) fn filter_leg(
    level: Level,
    constraints: &GroundValidator,
    from: Point2<f64>,
    to: Point2<f64>,
) -> Validity {
    let frame = constraints.terrain.frame();
    let span = (to - from).abs();
    let suits_leg = span.max() > SHORT_LEG_CELLS && span.min() > LEAST_SLANT * span.max();
    if !constraints.cost_varies() && suits_leg && frame.holds(from) && frame.holds(to) {
        dispatch!(level, simd => walk(simd, constraints, from, to))
    } else {
        Validity::Uncertain
    }
}

/// Cuts a leg into equal spans, each short enough that the map's scale at its middle holds for all of it.
struct MetricSpans {
    length_u: f64,
    /// The `u` at which the current span ends.
    until_u: f64,
}

impl MetricSpans {
    #[inline(always)]
    fn new(leg: &TurnedLeg, steady_cells: f64) -> Self {
        Self {
            length_u: leg.span_u / (leg.span_u / steady_cells).ceil(),
            until_u: f64::MIN,
        }
    }

    /// Moves to the next span if most of the strips from `first_u` are in it, and returns its middle as a fraction of
    /// the leg.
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
fn walk<S: Simd>(
    simd: S,
    constraints: &Constraints,
    from: Point2<f64>,
    to: Point2<f64>,
) -> Validity {
    let frame = constraints.terrain.frame();
    let change = to - from;
    let leg = TurnedLeg::new(from, to);
    let unit_steps = [leg.axes.cell(1.0, 0.0), leg.axes.cell(0.0, 1.0)];
    let mut spans = MetricSpans::new(&leg, frame.metric_field().steady_cells);
    let mut grade_test = GradeTest::new(constraints);
    let mut run_per_u_m = 0.0;

    let zero = f32x8::splat(simd, 0.0);
    let mut cost = zero;
    let mut is_uncertain = false;
    let mut first_u = leg.start_u.floor();
    while first_u < leg.end_u {
        if let Some(t) = spans.advance(&leg, first_u) {
            let heading = frame.metric(from + change * t).heading(change);
            grade_test.set_heading(&heading, leg.axes);
            run_per_u_m = (heading.run_m / leg.span_u) as f32;
        }
        let strips = leg.strips(simd, first_u);
        let corner = leg.axes.cell(first_u, strips.first_v);
        let v_offsets = strips.v_offsets.to_int::<u32x8<S>>().to_array();
        let [near, border, far] = &constraints
            .terrain
            .heights()
            .staircase(corner, unit_steps, v_offsets);
        let near = PatchSides::new(simd, near);
        let border = PatchSides::new(simd, border);
        let far = PatchSides::new(simd, far);
        let first = grade_test.test_pieces(simd, Patches::between(near, border), strips.first);
        let second = grade_test.test_pieces(simd, Patches::between(border, far), strips.second);

        let is_invalid = first.is_invalid | (second.is_invalid & strips.has_second);
        if (strips.is_clear & is_invalid).any_true() {
            return Validity::Invalid;
        }
        // An uncertain strip does not end the loop, since a later strip may be invalid for certain.
        let is_valid = strips.is_clear & first.is_valid & (second.is_valid | !strips.has_second);
        is_uncertain |= (strips.is_entered & !is_valid).any_true();
        let first_cost = strips.is_entered.select(first.cost, zero);
        let second_cost = strips.has_second.select(second.cost, zero);
        cost += (first_cost + second_cost) * run_per_u_m;
        first_u += STRIPS;
    }
    if is_uncertain {
        Validity::Uncertain
    } else {
        Validity::Valid(cost.to_array().into_iter().map(f64::from).sum())
    }
}
