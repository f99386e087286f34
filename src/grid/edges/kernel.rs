//! The leg check and the cost of one move from many cells at once, in single precision.
//!
//! A set of cells is a `u64` for each row, with a bit for each column of the [`Neighbourhood`]. A cost is integrated
//! over each patch by two-point Gauss-Legendre quadrature.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{f32x8, prelude::*};
use nalgebra::Vector2;

use super::grades::{Grades, SLAB_ROWS, Slab};
use super::headings::{RowHeading, RowHeadings, Scales};
use super::limits::GradeLimits;
use super::neighbourhood::{Flags, Neighbourhood, STRIDE, Sheet, and_not_shifted, and_shifted};
use super::neighbourhood::{NO_FLAGS, WITHIN_REACH};
use super::obstacle_filter::NearObstacleFilter;
use super::sectors::{Sector, survey};
use super::swath::Swaths;
use super::wide_swath::WideGround;
use crate::grid::bits::{Group, SetBits};
use crate::grid::bits::{Groups, bits_in};
use crate::grid::moves::Moves;
use crate::grid::moves::{Move, Part, SECTOR_COUNT, Stretch};
use crate::grid::tile::LANES;
use crate::legs::LegValidator;
use crate::legs::Steps;
use crate::vehicle::GAUSS_FRACTIONS;

/// Checks and prices the moves of one neighbourhood.
pub(super) struct Kernel<'a, S: Simd> {
    simd: S,
    legs: &'a LegValidator,
    around: &'a Neighbourhood,
    filter: Option<NearObstacleFilter>,
    scales: Scales,
    limits: Option<GradeLimits>,
    /// For a tolerance of under a cell...
    swaths: Option<Arc<Swaths>>,
    /// ...and for a wider one.
    wide: Option<WideGround>,
    /// Whether a custom cost may close a move here, so that it has a say in which moves are edges.
    may_close: bool,
}

impl<'a, S: Simd> Kernel<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        legs: &'a LegValidator,
        around: &'a Neighbourhood,
        swaths: Option<Arc<Swaths>>,
        moves: Moves,
    ) -> Self {
        let wide = swaths.as_ref().filter(|it| !it.is_narrow());
        let mut kernel = Self {
            may_close: legs.custom.is_some(),
            wide: wide.and_then(|swaths| WideGround::read(legs, around, swaths)),
            swaths: swaths.filter(|it| it.is_narrow()),
            simd,
            legs,
            around,
            filter: NearObstacleFilter::find(legs, around),
            scales: Scales::new(legs.terrain.frame(), around),
            limits: GradeLimits::new(legs),
        };
        // With fixed moves no edge stands in for another, so it is enough that a closed one costs infinity.
        if kernel.may_close && legs.raised().is_none() {
            kernel.may_close =
                moves == Moves::Adaptive && kernel.meets_closed_step(moves.list_for(around.siting));
        }
        kernel
    }

    /// Whether a custom cost closes any of a sample of the moves to the four sides, which passes through every cell.
    #[inline(always)]
    fn meets_closed_step(&self, list: &[Move]) -> bool {
        for grid_move in &list[..Moves::Four.list().len()] {
            let mut cells = NO_FLAGS;
            // Each move takes every other row, and its reverse the rest.
            let first_row = WITHIN_REACH.start + usize::from(grid_move.offset.sum() > 0);
            for row in (first_row..WITHIN_REACH.end).step_by(2) {
                cells[row] = bits_in(WITHIN_REACH);
            }
            self.keep_unobstructed(grid_move, &grid_move.parts, WITHIN_REACH, &mut cells);
            let unobstructed = cells;
            self.keep_affordable(grid_move, WITHIN_REACH, &mut cells);
            if cells != unobstructed {
                return true;
            }
        }
        false
    }

    /// Keeps those of `cells` from which a move has a finite cost.
    #[inline(always)]
    fn keep_affordable(&self, grid_move: &Move, rows: Range<usize>, cells: &mut Flags) {
        for first_row in rows.step_by(SLAB_ROWS) {
            let headings = self.headings(grid_move, first_row);
            for (in_slab, open) in cells[first_row..][..SLAB_ROWS].iter_mut().enumerate() {
                for group in Groups(*open) {
                    let [costs] = self.costs(
                        grid_move,
                        &headings.of_row(in_slab),
                        first_row + in_slab,
                        &group,
                    );
                    let closed = !costs.simd_lt(f32::INFINITY).to_bitmask() & group.lanes;
                    *open &= !(closed << group.first);
                }
            }
        }
    }

    /// The headings of a move from the slab that starts at this row.
    #[inline(always)]
    pub fn headings(&self, grid_move: &Move, first_row: usize) -> RowHeadings {
        self.scales.headings(self.simd, grid_move.offset, first_row)
    }

    /// Whether a move is allowed just where its reverse is.
    #[inline(always)]
    pub fn is_reversible(&self) -> bool {
        let legs = self.legs;
        legs.raised().is_none() && !self.may_close && legs.climb_grade == legs.descent_grade
    }

    /// Fills in the sectors. If moves are reversible, it fills in only those that head down the rows.
    #[inline(always)]
    pub fn survey(&self, sectors: &mut [Sector; SECTOR_COUNT]) {
        if let Some(limits) = self.limits {
            let frame = self.legs.terrain.frame();
            survey(
                self.simd,
                frame,
                self.around,
                limits,
                !self.is_reversible(),
                sectors,
            );
        }
    }

    /// Keeps those of `cells` from which a move keeps the limits. They lie in `rows`, a whole number of slabs.
    #[inline(always)]
    pub fn keep_allowed(
        &self,
        grid_move: &Move,
        sector: &Sector,
        rows: Range<usize>,
        cells: &mut Flags,
    ) {
        let parts = match &self.swaths {
            Some(swaths) => swaths.corners(grid_move),
            None => &grid_move.parts,
        };
        self.keep_unobstructed(grid_move, parts, rows.clone(), cells);
        if let Some(filter) = &self.filter {
            for row in rows.clone() {
                if cells[row] != 0 {
                    cells[row] = filter.not_closed(row, grid_move.offset, cells[row]);
                }
            }
        }
        if let Some(limits) = self.limits {
            for first_row in rows.clone().step_by(SLAB_ROWS) {
                let mut slab = Slab::of(self.simd, cells, first_row);
                if slab.is_empty() {
                    continue;
                }
                slab.sift(parts, sector);
                if !slab.is_empty() {
                    slab.test(
                        self.around,
                        limits,
                        parts,
                        sector,
                        &self.headings(grid_move, first_row),
                    );
                }
                slab.store(cells);
            }
        }
        if let Some(wide) = self
            .wide
            .as_ref()
            .filter(|_| cells.iter().any(|&row| row != 0))
        {
            wide.keep_allowed(self.limits, grid_move.offset, rows.clone(), cells);
        }
        if self.filter.is_some() || self.is_scalar() {
            for row in rows.clone() {
                if cells[row] != 0 {
                    cells[row] = self.confirmed(grid_move, row, cells[row]);
                }
            }
        }
        if self.may_close && !self.is_scalar() {
            self.keep_affordable(grid_move, rows, cells);
        }
    }

    /// Whether each move takes the exact check, as it does for a custom cost off the ground.
    #[inline(always)]
    fn is_scalar(&self) -> bool {
        self.legs.custom.is_some() && self.legs.raised().is_some()
    }

    /// The costs of a move from `COUNT` vectors of cells, starting with `group.first`. Only `group.lanes` are right.
    #[inline(always)]
    pub fn costs<const COUNT: usize>(
        &self,
        grid_move: &Move,
        heading: &RowHeading,
        row: usize,
        group: &Group,
    ) -> [f32x8<S>; COUNT] {
        let legs = self.legs;
        if self.is_scalar() {
            return self.exact_costs(grid_move, row, group);
        }
        let is_level = legs.raised().is_some();
        let along = heading.along * if is_level { 0.0 } else { legs.sense() as f32 };
        // Along a border, and on a level track, the grade does not change.
        let is_steady = is_level || grid_move.offset.x == 0 || grid_move.offset.y == 0;
        let has_factors = legs.obstacles.factors.is_some();
        let air_run_m = heading.run_m * legs.slowness(grid_move.offset.cast()) as f32;

        let mut sums = [f32x8::splat(self.simd, 0.0); COUNT];
        for part in &grid_move.parts {
            let run_m = part.fraction * air_run_m;
            let stretches = match (run_m > 0.0, has_factors || legs.custom.is_some()) {
                (true, true) => &part.stretches[..],
                (true, false) => &[Stretch::WHOLE],
                (false, _) => &[],
            };
            for &stretch in stretches {
                let stretch_m = run_m * (stretch.to - stretch.from);
                for (vector, sum) in sums.iter_mut().enumerate() {
                    let at = row * STRIDE + group.first + vector * LANES;
                    let grades = Grades::on(self.simd, self.around, part, at, along);
                    let cost = match &legs.custom {
                        None => self.mean_rate(grades, stretch, is_steady) * stretch_m,
                        Some(custom) => {
                            let middle = (stretch.from + stretch.to) / 2.0;
                            let within = part.entry.lerp(&part.exit, middle);
                            let across =
                                Grades::on(self.simd, self.around, part, at, heading.across);
                            let corner = self.around.place(group.first + vector * LANES, row)
                                + part.patch.cast();
                            let steps = Steps {
                                lanes: (group.lanes >> (vector * LANES)) as u8,
                                first: corner + within.cast(),
                                run_m: stretch_m,
                                altitudes_m: self.heights_m(at, part.patch, within).to_array(),
                                rises_m: (grades.at(middle) * stretch_m).to_array(),
                                side_grades: across.at(middle).abs().to_array(),
                            };
                            f32x8::from_slice(self.simd, &custom.of_eight(&steps))
                        }
                    };
                    *sum += if has_factors {
                        // A closed step stays closed where the factor is 0.
                        let factors = self.load(&self.around.factors, at, stretch.cell);
                        cost.simd_lt(f32::INFINITY).select(cost * factors, cost)
                    } else {
                        cost
                    };
                }
            }
        }
        sums
    }

    /// Keeps those of `cells` from which a move has ground at both ends, crosses no void and touches no blocked cell.
    #[inline(always)]
    fn keep_unobstructed(
        &self,
        grid_move: &Move,
        parts: &[Part],
        rows: Range<usize>,
        cells: &mut Flags,
    ) {
        let standing = &self.around.standing;
        and_shifted(cells, rows.clone(), standing, Vector2::zeros());
        and_shifted(cells, rows.clone(), standing, grid_move.offset);
        if let Some(void) = &self.around.void_patches {
            for part in parts {
                and_not_shifted(cells, rows.clone(), void, part.patch);
            }
        }
        if let Some(blocked) = &self.around.blocked_cells {
            for &cell in &grid_move.touched {
                and_not_shifted(cells, rows.clone(), blocked, cell);
            }
        }
    }

    /// The values that lie `by` from the eight cells which start at index `at`.
    #[inline(always)]
    fn load(&self, sheet: &Sheet, at: usize, by: Vector2<i32>) -> f32x8<S> {
        let at = at.wrapping_add_signed(by.y as isize * STRIDE as isize + by.x as isize);
        f32x8::from_slice(self.simd, &sheet[at..at + LANES])
    }

    /// The ground at one place within the patches that lie `by` from the eight cells which start at index `at`.
    #[inline(always)]
    fn heights_m(&self, at: usize, by: Vector2<i32>, within: Vector2<f32>) -> f32x8<S> {
        let around = self.around;
        self.load(&around.heights_m, at, by)
            + self.load(&around.east_m, at, by) * within.x
            + (self.load(&around.south_m, at, by) + self.load(&around.twist_m, at, by) * within.x)
                * within.y
    }

    /// The mean cost of a metre of run on a stretch of a part.
    #[inline(always)]
    fn mean_rate(&self, grades: Grades<S>, stretch: Stretch, is_steady: bool) -> f32x8<S> {
        let model = &self.legs.model;
        if is_steady {
            return model.rates(grades.entry);
        }
        let [early, late] = GAUSS_FRACTIONS;
        let length = stretch.to - stretch.from;
        let early_rate = model.rates(grades.at(stretch.from + length * early as f32));
        let late_rate = model.rates(grades.at(stretch.from + length * late as f32));
        (early_rate + late_rate) * 0.5
    }

    /// Those of `cells` that are left when the uncertain ones have been through the exact check.
    #[inline(never)]
    fn confirmed(&self, grid_move: &Move, row: usize, mut cells: u64) -> u64 {
        let uncertain = match &self.filter {
            Some(filter) if cells != 0 && !self.is_scalar() => {
                filter.uncertain(row, grid_move.offset)
            }
            // A user's own cost may close any move.
            _ => cells,
        };
        for column in SetBits(cells & uncertain) {
            let from = self.around.node(column, row);
            let is_open = match self.legs {
                LegValidator::Ground(legs) => {
                    let filter = self.filter.as_ref();
                    let known =
                        filter.and_then(|filter| filter.is_clear(column, row, grid_move.offset));
                    known.unwrap_or_else(|| legs.is_clear([from, from + grid_move.offset.cast()]))
                }
                _ => self.exact_cost(grid_move, column, row).is_some(),
            };
            if !is_open {
                cells &= !(1 << column);
            }
        }
        cells
    }

    /// As [`Self::costs`], a lane at a time.
    #[inline(always)]
    fn exact_costs<const COUNT: usize>(
        &self,
        grid_move: &Move,
        row: usize,
        group: &Group,
    ) -> [f32x8<S>; COUNT] {
        let mut costs = [f32x8::splat(self.simd, 0.0); COUNT];
        for lane in SetBits(group.lanes) {
            let cost = self.exact_cost(grid_move, group.first + lane, row);
            costs[lane / LANES].as_mut_array()[lane % LANES] = cost.unwrap_or(f64::INFINITY) as f32;
        }
        costs
    }

    #[inline(never)]
    fn exact_cost(&self, grid_move: &Move, column: usize, row: usize) -> Option<f64> {
        let from = self.around.node(column, row);
        self.legs.track_cost(from, from + grid_move.offset.cast())
    }
}
