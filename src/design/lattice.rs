//! Candidates for the whole country: circles of the least radius about the points of a lattice.
//!
//! The lattice is fixed to the DEM and not to the trip, so moving an end changes the road only near that end.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use super::circle::{Circle, heading_of};
use super::line::{Bend, Pin};
use super::search::Candidates;
use super::site::Site;
use crate::lattice::{CostToGo, PenaltyRegions, Targets};
use crate::profile::AltitudeState;

/// Points are at least this far apart...
const LEAST_SPACING_M: f64 = 20.0;
/// ...and this fraction of the least leg and of the turn radius.
const SPACING_LEGS: f64 = 1.0 / 3.0;
const SPACING_RADII: f64 = 0.7;
/// Straights are at least this many spacings long, so that they have enough headings...
const SHORTEST_SPACINGS: f64 = 2.0;
/// ...and up to this many longer than the shortest.
const RANGE_SPACINGS: f64 = 2.5;
/// A key of the lattice holds its stage, its column, its row and its side, in fields of so many bits.
const FIELD_BITS: u32 = 22;
const OF_THE_LATTICE: u64 = 1 << 63;

pub(super) struct Lattice<'a> {
    site: &'a Site,
    cost_to_go: &'a CostToGo,
    /// The bends at the trip's places, each with the stage that it begins.
    pinned: Vec<(Bend, usize)>,
    /// For each row of the trip, its bends among those.
    rows: Vec<Range<usize>>,
    spacing_cells: Vector2<f64>,
    /// The least and the greatest length of a straight between two of its circles.
    lengths_m: [f64; 2],
    /// The steps to the points that such a straight may lead to.
    steps: Vec<Vector2<i64>>,
    closed: &'a PenaltyRegions,
}

impl<'a> Lattice<'a> {
    /// It has no circle in the regions that are `closed`.
    pub fn new(
        site: &'a Site,
        targets: &Targets,
        cost_to_go: &'a CostToGo,
        closed: &'a PenaltyRegions,
    ) -> Self {
        let legs = &site.legs;
        let spacing_m = LEAST_SPACING_M
            .max(SPACING_LEGS * legs.min_leg_m)
            .max(SPACING_RADII * legs.turn_radius_m);
        // The DEM's own scale, which no trip changes.
        let spacing_cells = legs.terrain.frame().middle_metric().span(spacing_m);
        let shortest_m = legs.min_leg_m.max(SHORTEST_SPACINGS * spacing_m);
        let lengths_m = [shortest_m, shortest_m + RANGE_SPACINGS * spacing_m];
        let farthest_m = lengths_m[1].hypot(2.0 * legs.turn_radius_m);
        let reach = (farthest_m / spacing_m).ceil() as i64;
        let steps = (-reach..=reach)
            .flat_map(|row| (-reach..=reach).map(move |column| Vector2::new(column, row)));
        let is_in_range = |step: &Vector2<i64>| {
            (shortest_m..=farthest_m).contains(
                &site
                    .metric
                    .length_m(step.cast().component_mul(&spacing_cells)),
            )
        };
        let (mut pinned, mut rows) = (Vec::new(), Vec::new());
        for (stage, row) in targets.rows.iter().enumerate() {
            let first = pinned.len();
            for (index, target) in row.iter().enumerate() {
                let bends = match stage == 0 || stage == targets.stage_count() {
                    true => Bend::at_end(site, target, index),
                    false => {
                        let onwards = site
                            .metric
                            .metres(target.at - targets.rows[stage - 1][0].at);
                        Bend::round_via(site, target.at, heading_of(onwards))
                    }
                };
                pinned.extend(bends.into_iter().map(|bend| (bend, stage)));
            }
            rows.push(first..pinned.len());
        }
        let steps = steps.filter(is_in_range).collect();
        Self {
            site,
            cost_to_go,
            pinned,
            rows,
            spacing_cells,
            lengths_m,
            steps,
            closed,
        }
    }

    fn stage_and_point(key: u64) -> (usize, Vector2<i64>) {
        let field = |index: u32| {
            (key & !OF_THE_LATTICE) >> (1 + index * FIELD_BITS) & ((1 << FIELD_BITS) - 1)
        };
        (
            field(2) as usize,
            Vector2::new(field(0) as i64, field(1) as i64),
        )
    }

    fn cells_of(&self, point: Vector2<i64>) -> Point2<f64> {
        Point2::new(
            point.x as f64 * self.spacing_cells.x,
            point.y as f64 * self.spacing_cells.y,
        )
    }

    /// Visits the keys of the circles about a point.
    fn at(&self, stage: usize, point: Vector2<i64>, visit: &mut impl FnMut(u64)) {
        if point.min() >= 0
            && point.max() < 1 << FIELD_BITS
            && self.closed.factor(self.cells_of(point)) == 1.0
        {
            let key = OF_THE_LATTICE
                | (((stage as u64) << FIELD_BITS | point.y as u64) << FIELD_BITS | point.x as u64)
                    << 1;
            visit(key);
            if self.site.legs.turn_radius_m > 0.0 {
                visit(key | 1);
            }
        }
    }
}

impl Candidates for Lattice<'_> {
    #[inline]
    fn bend(&self, key: u64) -> Bend {
        if key & OF_THE_LATTICE == 0 {
            return self.pinned[key as usize].0;
        }
        let side = if key & 1 == 0 { 1.0 } else { -1.0 };
        let centre = self
            .site
            .metres(self.cells_of(Self::stage_and_point(key).1));
        Bend::free(Circle {
            centre,
            radius_m: side * self.site.legs.turn_radius_m,
        })
    }

    fn starts(&self) -> Range<u64> {
        0..self.rows[0].end as u64
    }

    fn after(&self, key: u64, mut visit: impl FnMut(u64)) {
        let bend = self.bend(key);
        let is_pinned = key & OF_THE_LATTICE == 0;
        let stage = if is_pinned {
            self.pinned[key as usize].1
        } else {
            Self::stage_and_point(key).0
        };
        let keys_of = |row: usize| self.rows[row].clone().map(|index| index as u64);
        let is_at_the_goal = stage + 1 == self.rows.len();
        if is_at_the_goal
            || matches!(
                bend.pin,
                Some(Pin::End {
                    heading: Some(_),
                    ..
                })
            )
        {
            return keys_of(stage)
                .filter(|&it| it != key && (!is_at_the_goal || self.bend(it).pin != bend.pin))
                .for_each(visit);
        }
        let [shortest_m, longest_m] = self.lengths_m;
        let is_within = |next: u64, range_m: [f64; 2]| {
            let straight = bend.circle.straight_to(&self.bend(next).circle);
            straight.is_some_and(|it| (range_m[0]..=range_m[1]).contains(&it.length_m))
        };
        keys_of(stage + 1)
            .filter(|&next| is_pinned || is_within(next, [0.0, 2.0 * longest_m]))
            .for_each(&mut visit);
        let point = self
            .site
            .cells(bend.circle.centre)
            .coords
            .component_div(&self.spacing_cells)
            .map(|it| it.round() as i64);
        if is_pinned {
            let reach = self.steps.iter().map(|step| step.x).max().unwrap_or(0) + 1;
            for (column, row) in
                (-reach..=reach).flat_map(|column| (-reach..=reach).map(move |row| (column, row)))
            {
                self.at(stage, point + Vector2::new(column, row), &mut visit);
            }
            return;
        }
        for step in &self.steps {
            self.at(stage, point + step, &mut |next| {
                if is_within(next, [shortest_m, longest_m]) {
                    visit(next);
                }
            });
        }
    }

    fn cost_to_go(&self, key: u64) -> f64 {
        let stage = match self
            .pinned
            .get(key as usize)
            .filter(|_| key & OF_THE_LATTICE == 0)
        {
            Some(&(_, stage)) if stage + 1 == self.rows.len() => return 0.0,
            Some(&(_, stage)) => stage,
            None => Self::stage_and_point(key).0,
        };
        let terrain = &self.site.legs.terrain;
        let at = terrain
            .frame()
            .clamp(self.site.cells(self.bend(key).circle.centre));
        let ground_m = terrain.ground_m(at);
        self.cost_to_go.estimate(
            stage,
            at,
            None,
            &AltitudeState::at(if ground_m.is_nan() { 0.0 } else { ground_m }),
        )
    }
}
