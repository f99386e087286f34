//! The leg check for one move from eight cells of a row at once, in single precision.
//!
//! A move crosses the same patches at the same places from every cell, so the lanes of a vector differ only in the
//! ground that they load. On a bilinear patch a grade changes linearly along a line, so it is tested at the entry and
//! the exit alone, and its cost is integrated by two-point Gauss-Legendre quadrature.
//!
//! A set of cells is a `u64` with a bit for each column of the [`Neighbourhood`].

use fearless_simd::{f32x8, prelude::*};
use nalgebra::Vector2;

use super::doubts::Doubts;
use super::neighbourhood::{Neighbourhood, SPAN, STRIDE, Sheet, shifted};
use crate::grid::bits::{Group, Groups, SetBits};
use crate::grid::moves::{Move, Part, Stretch};
use crate::grid::tile::LANES;
use crate::legs::{GRADE_SLACK, Legs};
use crate::terrain::Metric;
use crate::vehicle::GAUSS_SHARES;

/// A move's [`Heading`](crate::terrain::Heading) from one row, in single precision.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    run_m: f32,
    /// Its product with a patch's rises is the grade along the move.
    along: Vector2<f32>,
    /// The same for the grade across it.
    across: Vector2<f32>,
}

/// The limits on the ground's grade. A missing one is infinite.
#[derive(Clone, Copy)]
struct GradeLimits {
    climb: f32,
    descent: f32,
    side: f32,
    /// The square of the limit in any direction, which saves a root.
    slope_squared: f32,
}

impl GradeLimits {
    /// The limits, unless there is none at all.
    #[inline(always)]
    fn new(legs: &Legs) -> Option<Self> {
        // Half of the exact check's slack, so that whatever rounding lets through here passes there.
        let eased = |grade: f64| (grade + (1.0 + grade) * GRADE_SLACK / 2.0) as f32;
        // With heights of its own a route need not climb as the ground does.
        let pitch = |grade: f64| {
            if legs.raised().is_none() {
                eased(grade)
            } else {
                f32::INFINITY
            }
        };
        let slope = eased(legs.slope_grade);
        let limits = Self {
            climb: pitch(legs.climb_grade),
            descent: pitch(legs.descent_grade),
            side: eased(legs.side_grade),
            slope_squared: slope * slope,
        };
        let all = [
            limits.climb,
            limits.descent,
            limits.side,
            limits.slope_squared,
        ];
        all.into_iter().any(f32::is_finite).then_some(limits)
    }
}

/// The grades at the two ends of a [`Part`], from each of eight cells.
#[derive(Clone, Copy)]
struct Grades<S: Simd> {
    entry: f32x8<S>,
    exit: f32x8<S>,
}

impl<S: Simd> Grades<S> {
    /// The grades at a share of the way.
    #[inline(always)]
    fn at(self, share: f32) -> f32x8<S> {
        self.entry + (self.exit - self.entry) * share
    }
}

/// Checks and prices the moves of one neighbourhood.
pub(super) struct Kernel<'a, S: Simd> {
    simd: S,
    legs: &'a Legs,
    around: &'a Neighbourhood,
    doubts: Option<Doubts>,
    /// At each row and half row, as a move is measured at its middle.
    metrics: [Metric; 2 * SPAN],
    limits: Option<GradeLimits>,
}

impl<'a, S: Simd> Kernel<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, legs: &'a Legs, around: &'a Neighbourhood) -> Self {
        let frame = legs.terrain.frame();
        let top = around.place(SPAN / 2, 0);
        let metric = |half_rows: usize| frame.metric(top + Vector2::y() * (half_rows as f64 / 2.0));
        Self {
            simd,
            legs,
            around,
            doubts: Doubts::find(legs, around),
            metrics: std::array::from_fn(metric),
            limits: GradeLimits::new(legs),
        }
    }

    #[inline(always)]
    pub fn aim(&self, way: &Move, row: usize) -> Aim {
        let middle = (2 * row).wrapping_add_signed(way.offset.y as isize);
        let heading = self.metrics[middle].heading(way.offset.cast());
        Aim {
            run_m: heading.run_m as f32,
            along: heading.along.cast(),
            across: heading.across.cast(),
        }
    }

    /// Those of a row's `cells` from which a move keeps the limits. `aim` is the move's, if the caller has it already.
    #[inline(always)]
    pub fn allowed(&self, way: &Move, aim: Option<Aim>, row: usize, mut cells: u64) -> u64 {
        let standing = &self.around.standing;
        cells &= standing[row] & shifted(standing, row, way.offset);
        if let Some(doubts) = &self.doubts {
            cells = doubts.not_closed(row, way.offset, cells);
        }
        if cells == 0 {
            return 0;
        }
        cells = self.unobstructed(way, row, cells);
        if let Some(limits) = self.limits {
            let aim = match aim {
                Some(aim) => aim,
                None => self.aim(way, row),
            };
            let mut gentle = 0;
            for group in Groups(cells) {
                gentle |= self.within_limits(way, &aim, limits, row, &group) << group.first;
            }
            cells = gentle;
        }
        if self.doubts.is_some() || self.legs.custom.is_some() {
            cells = self.confirmed(way, row, cells);
        }
        cells
    }

    /// The costs of a move from `COUNT` vectors of cells, starting with `group.first`. Only `group.lanes` are right.
    #[inline(always)]
    pub fn costs<const COUNT: usize>(
        &self,
        way: &Move,
        aim: &Aim,
        row: usize,
        group: &Group,
    ) -> [f32x8<S>; COUNT] {
        let legs = self.legs;
        if legs.custom.is_some() {
            return self.exact_costs(way, row, group);
        }
        let is_level = legs.raised().is_some();
        let along = aim.along * if is_level { 0.0 } else { legs.sense() as f32 };
        // Along a border, and on a level track, the grade does not change.
        let is_steady = is_level || way.offset.x == 0 || way.offset.y == 0;
        let has_factors = legs.obstacles.factors.is_some();

        let mut sums = [f32x8::splat(self.simd, 0.0); COUNT];
        for part in &way.parts {
            let run_m = part.share * aim.run_m;
            let stretches = match (run_m > 0.0, has_factors) {
                (true, true) => &part.stretches[..],
                (true, false) => &[Stretch::WHOLE],
                (false, _) => &[],
            };
            for &stretch in stretches {
                let stretch_m = run_m * (stretch.to - stretch.from);
                for (vector, sum) in sums.iter_mut().enumerate() {
                    let at = row * STRIDE + group.first + vector * LANES;
                    let grades = self.grades(part, at, along);
                    let cost = self.mean_rate(grades, stretch, is_steady) * stretch_m;
                    *sum += if has_factors {
                        cost * self.load(&self.around.factors, at, stretch.cell)
                    } else {
                        cost
                    };
                }
            }
        }
        sums
    }

    /// Those of `cells` from which a move crosses no void and touches no blocked cell.
    #[inline(always)]
    fn unobstructed(&self, way: &Move, row: usize, mut cells: u64) -> u64 {
        if let Some(void) = &self.around.void_patches {
            for part in &way.parts {
                cells &= !shifted(void, row, part.patch);
            }
        }
        if let Some(blocked) = &self.around.blocked_cells {
            for &cell in &way.touched {
                cells &= !shifted(blocked, row, cell);
            }
        }
        cells
    }

    /// Those of a group's lanes from which a move meets no grade over a limit.
    #[inline(always)]
    fn within_limits(
        &self,
        way: &Move,
        aim: &Aim,
        limits: GradeLimits,
        row: usize,
        group: &Group,
    ) -> u64 {
        let at = row * STRIDE + group.first;
        let mut lanes = group.lanes;
        for part in &way.parts {
            let along = self.grades(part, at, aim.along);
            let across = self.grades(part, at, aim.across);
            let highest = along.entry.max(along.exit);
            let lowest = along.entry.min(along.exit);
            let tilt = across.entry.abs().max(across.exit.abs());
            let mut kept = highest.simd_le(limits.climb)
                & lowest.simd_ge(-limits.descent)
                & tilt.simd_le(limits.side);
            if limits.slope_squared.is_finite() {
                let at_entry = along.entry * along.entry + across.entry * across.entry;
                let at_exit = along.exit * along.exit + across.exit * across.exit;
                kept &= at_entry.max(at_exit).simd_le(limits.slope_squared);
            }
            lanes &= kept.to_bitmask();
            if lanes == 0 {
                break;
            }
        }
        lanes
    }

    /// The values that lie `by` from the eight cells which start at index `at`.
    #[inline(always)]
    fn load(&self, sheet: &Sheet, at: usize, by: Vector2<i32>) -> f32x8<S> {
        let at = at.wrapping_add_signed(by.y as isize * STRIDE as isize + by.x as isize);
        f32x8::from_slice(self.simd, &sheet[at..at + LANES])
    }

    /// The grades towards `direction` on a part of the moves from the eight cells which start at index `at`.
    #[inline(always)]
    fn grades(&self, part: &Part, at: usize, direction: Vector2<f32>) -> Grades<S> {
        let east_m = self.load(&self.around.east_m, at, part.patch);
        let south_m = self.load(&self.around.south_m, at, part.patch);
        let twist_m = self.load(&self.around.twist_m, at, part.patch);
        let at_corner = east_m * direction.x + south_m * direction.y;
        let Part { entry, exit, .. } = part;
        Grades {
            entry: at_corner + twist_m * (entry.y * direction.x + entry.x * direction.y),
            exit: at_corner + twist_m * (exit.y * direction.x + exit.x * direction.y),
        }
    }

    /// The mean cost of a metre of run on a stretch of a part.
    #[inline(always)]
    fn mean_rate(&self, grades: Grades<S>, stretch: Stretch, is_steady: bool) -> f32x8<S> {
        let model = &self.legs.model;
        if is_steady {
            return model.rates(grades.entry);
        }
        let [early, late] = GAUSS_SHARES;
        let length = stretch.to - stretch.from;
        let early_rate = model.rates(grades.at(stretch.from + length * early as f32));
        let late_rate = model.rates(grades.at(stretch.from + length * late as f32));
        (early_rate + late_rate) * 0.5
    }

    /// Those of `cells` that are left when the doubtful ones have been through the exact check.
    #[inline(never)]
    fn confirmed(&self, way: &Move, row: usize, mut cells: u64) -> u64 {
        let doubtful = match &self.doubts {
            Some(doubts) if cells != 0 && self.legs.custom.is_none() => {
                doubts.doubtful(row, way.offset)
            }
            // A user's own cost may close any move.
            _ => cells,
        };
        for column in SetBits(cells & doubtful) {
            let from = self.around.place(column, row);
            let is_open = match self.legs {
                Legs::Ground(legs) if legs.custom.is_none() => {
                    legs.is_clear([from, from + way.offset.cast()])
                }
                _ => self.exact_cost(way, column, row).is_some(),
            };
            if !is_open {
                cells &= !(1 << column);
            }
        }
        cells
    }

    /// As [`Self::costs`], a lane at a time, for a user's own cost.
    #[inline(always)]
    fn exact_costs<const COUNT: usize>(
        &self,
        way: &Move,
        row: usize,
        group: &Group,
    ) -> [f32x8<S>; COUNT] {
        let mut costs = [f32x8::splat(self.simd, 0.0); COUNT];
        for lane in SetBits(group.lanes) {
            let cost = self.exact_cost(way, group.first + lane, row);
            costs[lane / LANES].as_mut_array()[lane % LANES] = cost.unwrap_or(f64::INFINITY) as f32;
        }
        costs
    }

    #[inline(never)]
    fn exact_cost(&self, way: &Move, column: usize, row: usize) -> Option<f64> {
        let from = self.around.place(column, row);
        self.legs.track_cost(from, from + way.offset.cast())
    }
}
