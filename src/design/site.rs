//! The ground and the road's standard, as a design sees them: on a plane in metres, with costs in metres of road.

use std::f64::consts::PI;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use nalgebra::{Point2, Vector2};

use super::circle::{Circle, across};
use crate::lattice::unit;
use crate::legs::{LegValidator, RaisedValidator};
use crate::route::{ARC_STEP_DEG, EASED_END_M, SHARP_CORNER, TIGHT_RADIUS_M, VERTICAL_CHORD_M};
use crate::terrain::{Metric, TOUCH_CELLS};
use crate::vehicle::CrossSection;

/// The ground is sampled about this far apart...
const SAMPLE_CELLS: f64 = 0.8;
/// ...but within this range.
const SAMPLE_RANGE_M: [f64; 2] = [4.0, 12.0];
/// Where earthwork is not what is minimised, it still breaks ties: a metre of road is then worth so many cubic metres.
const TIE_BREAKING_M3: f64 = 2000.0;
/// The price of a bend, in metres of typical road.
const BEND_PRICE_M: f64 = 0.7;
/// A curve is also charged this over its radius, and this for each radian more. That widens it wherever it costs little.
const TIGHTNESS_PRICE_M2: [f64; 2] = [60.0, 20.0];
/// An arc's points keep within this fraction of what `check` counts as one arc.
const CHORD_FRACTION: f64 = 0.9;
/// A curve that turns by fewer radians can be widened until it is not tight.
const WIDENED_TURN: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub(super) struct Ground {
    pub height_m: f32,
    pub side_grade: f32,
    /// What a metre of road costs here, earthwork aside.
    pub cost_per_m: f32,
}

pub(crate) struct Site {
    pub legs: RaisedValidator,
    pub metric: Metric,
    pub section: CrossSection,
    pub m3_a_metre: f64,
    pub sample_m: f64,
    pub typical_cost_per_m: f64,
    level_cost_per_m: f64,
    has_obstacles: bool,
    reversal_price: f64,
    last_patch: Vector2<f64>,
    /// The states that its searches have expanded.
    pub expanded: Arc<AtomicU64>,
}

impl Site {
    /// For a road between two places. `None` unless the legs are a road's.
    pub fn new(legs: &LegValidator, [start, goal]: [Point2<f64>; 2]) -> Option<Self> {
        let legs = legs.raised()?;
        let frame = legs.terrain.frame();
        let metric = frame.metric(nalgebra::center(&start, &goal));
        let level_cost_per_m = legs.model.cost(1.0, 0.0);
        Some(Self {
            section: CrossSection::of(&legs.vehicle)?,
            m3_a_metre: legs
                .earth
                .map_or(TIE_BREAKING_M3 / level_cost_per_m, |it| it.m3_a_metre),
            sample_m: (SAMPLE_CELLS * metric.cell_m()).clamp(SAMPLE_RANGE_M[0], SAMPLE_RANGE_M[1]),
            typical_cost_per_m: legs.typical_cost_per_m(),
            level_cost_per_m,
            has_obstacles: legs.obstacles.may_block
                || !legs.obstacles.zones.is_empty()
                || legs.margin_m > 0.0
                || legs.cost_varies(),
            reversal_price: legs.reversal_price_m() * legs.typical_cost_per_m(),
            last_patch: frame.last().add_scalar(-1.0),
            legs: legs.clone(),
            expanded: Arc::default(),
            metric,
        })
    }

    pub fn metres(&self, cells: Point2<f64>) -> Point2<f64> {
        self.metric.metres(cells.coords).into()
    }

    #[inline]
    pub fn cells(&self, metres: Point2<f64>) -> Point2<f64> {
        self.metric.cells(metres.coords).into()
    }

    /// `None` where a road on this heading cannot be.
    #[inline]
    pub(super) fn ground(&self, at: Point2<f64>, ahead: Vector2<f64>) -> Option<Ground> {
        let at = self.cells(at);
        let is_inside =
            |axis: usize| at[axis] > -1e-6 && at[axis] < self.last_patch[axis] + 1.000_001;
        if !(is_inside(0) && is_inside(1)) {
            return None;
        }
        let corner = |axis: usize| (at[axis] as i64).min(self.last_patch[axis] as i64);
        let (column, row) = (corner(0), corner(1));
        let within = Vector2::new(at.x - column as f64, at.y - row as f64);
        let patch = self.legs.terrain.patch(column, row);
        let side_grade = patch
            .gradient(within)
            .dot(&self.metric.cells(across(ahead)))
            .abs();
        let obstacles = &self.legs.obstacles;
        let cost_per_m =
            self.level_cost_per_m * obstacles.factor((at.x + 0.5) as i64, (at.y + 0.5) as i64);
        // Missing data fails both tests.
        (side_grade <= self.legs.side_grade && cost_per_m.is_finite()).then(|| Ground {
            height_m: patch.height(within) as f32,
            side_grade: side_grade as f32,
            cost_per_m: cost_per_m as f32,
        })
    }

    /// The exact check of a piece of track, heights aside.
    pub fn is_open(&self, ends: [Point2<f64>; 2]) -> bool {
        let frame = self.legs.terrain.frame();
        let leg = ends.map(|end| frame.clamp(self.cells(end)));
        let legs = &self.legs;
        let is_level_enough = legs
            .terrain
            .walk(leg, TOUCH_CELLS, |piece| legs.tilt_allows_piece(piece));
        is_level_enough && (!self.has_obstacles || legs.level_cost(leg).is_some())
    }

    /// The longest chord of an arc.
    pub fn chord_m(&self) -> f64 {
        let longest_m = 2.0 * self.legs.turn_radius_m * ARC_STEP_DEG.to_radians();
        VERTICAL_CHORD_M.min(CHORD_FRACTION * longest_m)
    }

    /// The points of an arc after its first, evenly spaced.
    pub(super) fn arc(
        &self,
        circle: Circle,
        heading: f64,
        turn: f64,
    ) -> impl Iterator<Item = Point2<f64>> + use<> {
        let step = (self.chord_m() / circle.radius_m.abs())
            .min(CHORD_FRACTION * ARC_STEP_DEG.to_radians());
        let is_arc = circle.radius_m != 0.0 && turn * circle.radius_m.abs() > 1e-3;
        let chords = if is_arc {
            (turn / step).ceil().max(2.0)
        } else {
            0.0
        };
        (1..=chords as u32).map(move |chord| {
            circle.facing(unit(
                heading + circle.side() * turn * f64::from(chord) / chords,
            ))
        })
    }

    /// What a bend is charged, beyond its length and its earth. `is_final` says that its radius will not change.
    #[inline]
    pub(super) fn price_of_bend(&self, circle: &Circle, turn: f64, is_final: bool) -> f64 {
        let sharpness = match circle.radius_m == 0.0 {
            true => self.reversal_price * (turn / PI).powi(2),
            false => {
                self.typical_cost_per_m
                    * (TIGHTNESS_PRICE_M2[0] * f64::from(is_final) + TIGHTNESS_PRICE_M2[1] * turn)
                    / circle.radius_m.abs()
            }
        };
        self.typical_cost_per_m * BEND_PRICE_M + sharpness
    }

    /// The steepest climb and descent on a circle.
    #[inline]
    pub(super) fn grades_on(&self, circle: &Circle) -> [f64; 2] {
        self.legs.grades(circle.radius_m.abs() <= TIGHT_RADIUS_M)
    }

    /// The climb and the descent that the straights beside a bend lose, because the grade eases for it. `is_final` says that its radius will not change.
    #[inline]
    pub(super) fn lost_beside_m(&self, circle: &Circle, turn: f64, is_final: bool) -> [f64; 2] {
        if circle.radius_m == 0.0 {
            let length_m = if turn > SHARP_CORNER {
                2.0 * EASED_END_M
            } else {
                0.0
            };
            return self.lost_m(self.legs.curve_grade, length_m, 0.0);
        }
        let is_tight = circle.radius_m.abs() <= TIGHT_RADIUS_M && (is_final || turn > WIDENED_TURN);
        let transitions = if is_tight { 2.0 } else { 0.0 };
        self.lost_m(self.legs.curve_grade, 0.0, transitions)
    }

    /// The same at an end of the road.
    pub fn lost_at_an_end_m(&self) -> [f64; 2] {
        self.lost_m(self.legs.end_grade, EASED_END_M, 1.0)
    }

    #[inline]
    fn lost_m(&self, eased_grade: f64, length_m: f64, transitions: f64) -> [f64; 2] {
        self.legs.grades(false).map(|grade| {
            let drop = (grade.min(1.0) - eased_grade).max(0.0);
            drop * (length_m + transitions * drop * self.legs.vertical_radius_m / 2.0)
        })
    }
}
