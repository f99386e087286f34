//! Builds a tile of edges by running the leg check on eight cells at once.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch, f32x8, mask32x8, prelude::*};
use nalgebra::Vector2;

use super::dense::DenseTile;
use super::edges::{Edge, EdgeTile, SIDE, Step};
use super::moves::{LONGEST_REACH, Move, Moves, Part};
use super::surroundings::{APRON, Doubts, Flags, Plane, SPAN, STRIDE, Surroundings};
use crate::terrain::{Heading, Metric};
use crate::vehicle::{GAUSS_SHARES, GRADE_SLACK, Rules};

const LANES: usize = 8;
const TILE_COLUMNS: u64 = ((1 << SIDE) - 1) << APRON;

/// Working memory, kept for the thread's next tile.
struct Bench {
    around: Box<Surroundings>,
    /// For each move, the cells from which it is allowed or shorter moves reach the same cell.
    reached: Vec<Flags>,
    /// For each move, the cells from which it is an edge.
    kept: Vec<Flags>,
    /// The edges of one row, a run of as many as there are moves for each cell.
    row_edges: Vec<u32>,
    edges: Vec<u32>,
}

thread_local! {
    static BENCH: RefCell<Option<Bench>> = const { RefCell::new(None) };
}

fn on_bench<T>(work: impl FnOnce(&mut Bench) -> T) -> T {
    // Taken out and not borrowed, as a custom cost may itself plan a route.
    let mut bench = BENCH.take().unwrap_or_else(|| Bench {
        around: Surroundings::new(),
        reached: Vec::new(),
        kept: Vec::new(),
        row_edges: Vec::new(),
        edges: Vec::new(),
    });
    let built = work(&mut bench);
    BENCH.set(Some(bench));
    built
}

pub(super) fn build(level: Level, rules: &Rules, moves: Moves, tile: Vector2<u32>) -> EdgeTile {
    on_bench(|bench| dispatch!(level, simd => build_with(simd, bench, rules, moves, tile)))
}

pub(super) fn build_dense(
    level: Level,
    rules: &Rules,
    moves: Moves,
    tile: Vector2<u32>,
) -> DenseTile {
    on_bench(
        |bench| dispatch!(level, simd => build_dense_with(simd, &mut bench.around, rules, moves, tile)),
    )
}

#[inline(always)]
fn build_dense_with<S: Simd>(
    simd: S,
    around: &mut Surroundings,
    rules: &Rules,
    moves: Moves,
    tile: Vector2<u32>,
) -> DenseTile {
    around.read(rules, tile, 2);
    let (kernel, closed) = (
        Kernel::new(simd, rules, around),
        f32x8::splat(simd, f32::INFINITY),
    );
    let (mut dense, mut rows, mut columns) = (
        DenseTile::closed(),
        [[0.0; SIDE]; SIDE],
        [[0.0; SIDE]; SIDE],
    );
    for step in moves.list() {
        for (row, costs) in (APRON..).zip(&mut rows) {
            let heading = kernel.heading(step, row);
            let cells = kernel.allowed_on(step, || heading, row, TILE_COLUMNS) >> APRON;
            let open: [_; SIDE / LANES] = kernel.costs(step, &heading, APRON, row, cells);
            for (index, costs) in costs.chunks_exact_mut(LANES).enumerate() {
                mask32x8::from_bitmask(simd, cells >> (index * LANES) & 0xFF)
                    .select(open[index], closed)
                    .store_slice(costs);
            }
        }
        dense.set(simd, step.step, &rows, &mut columns);
    }
    dense
}

#[inline(always)]
fn build_with<S: Simd>(
    simd: S,
    bench: &mut Bench,
    rules: &Rules,
    moves: Moves,
    tile: Vector2<u32>,
) -> EdgeTile {
    let Bench {
        around,
        reached,
        kept,
        row_edges,
        edges,
    } = bench;
    let (list, adaptive) = (moves.list(), moves == Moves::Adaptive);
    around.read(
        rules,
        tile,
        if adaptive {
            APRON
        } else {
            moves.reach() as usize + 1
        },
    );
    let kernel = Kernel::new(simd, rules, around);
    for flags in [&mut *reached, &mut *kept] {
        flags.clear();
        flags.resize(list.len(), [0; SPAN]);
    }
    for (index, step) in list.iter().enumerate() {
        let optional = index >= moves.always_kept();
        // A long move's halves start up to a whole reach outside the tile.
        let beyond = if adaptive && !optional {
            LONGEST_REACH as usize
        } else {
            0
        };
        let around_tile = if adaptive {
            LONGEST_REACH as usize - 1
        } else {
            0
        };
        for row in APRON - beyond.max(around_tile)..APRON + SIDE + beyond.max(around_tile) {
            let covered = step.halves.filter(|_| optional).map_or(0, |[a, b]| {
                let then = |first: usize, second: usize| {
                    reached[first][row] & shifted(&reached[second], row, list[first].step)
                };
                then(a, b) | then(b, a)
            });
            let columns = match beyond {
                0 if (APRON..APRON + SIDE).contains(&row) => TILE_COLUMNS,
                0 => 0,
                _ => ((1 << (SIDE + 2 * beyond)) - 1) << (APRON - beyond),
            };
            kept[index][row] = kernel.allowed(step, row, columns & !covered);
            reached[index][row] = kept[index][row] | covered;
        }
    }

    let mut starts = [0; SIDE * SIDE + 1];
    edges.clear();
    row_edges.resize(SIDE * list.len(), 0);
    for (row, starts) in (APRON..).zip(starts[1..].chunks_exact_mut(SIDE)) {
        let mut counts = [0; SIDE];
        for (index, step) in list.iter().enumerate() {
            let mut cells = kept[index][row] & TILE_COLUMNS;
            if cells == 0 {
                continue;
            }
            let heading = kernel.heading(step, row);
            while cells != 0 {
                let first = cells.trailing_zeros() as usize;
                let mut lanes = (cells >> first) & 0xFF;
                cells &= !(0xFF << first);
                let [costs] = kernel.costs(step, &heading, first, row, lanes);
                let costs = costs.to_array();
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize % LANES;
                    let x = (first + lane - APRON) % SIDE;
                    row_edges[x * list.len() + counts[x]] =
                        Edge::new(Step::new(step.step.into()), costs[lane]).0;
                    counts[x] += 1;
                    lanes &= lanes - 1;
                }
            }
        }
        for ((cell_edges, count), start) in
            row_edges.chunks_exact(list.len()).zip(counts).zip(starts)
        {
            edges.extend_from_slice(&cell_edges[..count]);
            *start = edges.len() as u32;
        }
    }
    EdgeTile::new(starts, edges)
}

/// The flags of the cells that lie `by` from those of a row.
#[inline(always)]
fn shifted(flags: &Flags, row: usize, by: Vector2<i32>) -> u64 {
    // No flag is set near enough to either end to come round again into a column that is used.
    flags
        .get(row.wrapping_add_signed(by.y as isize))
        .map_or(0, |flags| flags.rotate_right(by.x as u32))
}

/// A [`Heading`] in single precision.
#[derive(Clone, Copy)]
struct Aim {
    run_m: f32,
    along: Vector2<f32>,
    across: Vector2<f32>,
}

struct Kernel<'a, S: Simd> {
    simd: S,
    rules: &'a Rules,
    around: &'a Surroundings,
    doubts: Option<Doubts>,
    /// At each row and half row.
    metrics: [Metric; 2 * SPAN],
    /// Climb, descent, side slope, and slope squared, unless there is no such limit at all.
    limits: Option<[f32; 4]>,
}

impl<'a, S: Simd> Kernel<'a, S> {
    #[inline(always)]
    fn new(simd: S, rules: &'a Rules, around: &'a Surroundings) -> Self {
        let [climb, descent] = if rules.own_heights {
            [f64::INFINITY; 2]
        } else {
            [rules.climb_grade, rules.descent_grade]
        };
        let [climb, descent, side, slope] = [climb, descent, rules.side_grade, rules.slope_grade]
            .map(|grade| (grade + (1.0 + grade) * GRADE_SLACK / 2.0) as f32);
        let top = around.place(SPAN / 2, 0);
        Self {
            simd,
            rules,
            around,
            doubts: Doubts::find(rules, around),
            metrics: std::array::from_fn(|half| {
                rules
                    .terrain
                    .frame()
                    .metric(top + Vector2::y() * (half as f64 / 2.0))
            }),
            limits: Some([climb, descent, side, slope * slope])
                .filter(|limits| limits.iter().any(|limit| limit.is_finite())),
        }
    }

    #[inline(always)]
    fn heading(&self, step: &Move, row: usize) -> Aim {
        let Heading {
            run_m,
            along,
            across,
        } = self.metrics[(2 * row).wrapping_add_signed(step.step.y as isize)]
            .heading(step.step.cast());
        Aim {
            run_m: run_m as f32,
            along: along.cast(),
            across: across.cast(),
        }
    }

    #[inline(always)]
    fn load(&self, plane: &Plane, at: usize, by: Vector2<i32>) -> f32x8<S> {
        let at = at.wrapping_add_signed(by.y as isize * STRIDE as isize + by.x as isize);
        f32x8::from_slice(self.simd, &plane[at..at + LANES])
    }

    /// The grade towards `direction` at the entry and the exit of a part.
    #[inline(always)]
    fn grades(&self, part: &Part, at: usize, direction: Vector2<f32>) -> [f32x8<S>; 2] {
        let Surroundings {
            east, south, twist, ..
        } = self.around;
        let plane = self.load(east, at, part.patch) * direction.x
            + self.load(south, at, part.patch) * direction.y;
        let twist = self.load(twist, at, part.patch);
        let [entry, exit] = part.within;
        [
            plane + twist * (entry.y * direction.x + entry.x * direction.y),
            plane + twist * (exit.y * direction.x + exit.x * direction.y),
        ]
    }

    /// Those of `cells` from which the move keeps the limits.
    #[inline(always)]
    fn allowed(&self, step: &Move, row: usize, cells: u64) -> u64 {
        self.allowed_on(
            step,
            #[inline(always)]
            || self.heading(step, row),
            row,
            cells,
        )
    }

    #[inline(always)]
    fn allowed_on(
        &self,
        step: &Move,
        heading: impl Fn() -> Aim,
        row: usize,
        mut cells: u64,
    ) -> u64 {
        let around = self.around;
        cells &= around.standing[row] & shifted(&around.standing, row, step.step);
        if cells == 0 {
            return 0;
        }
        if let Some(void) = &around.void_patches {
            cells = step
                .parts
                .iter()
                .fold(cells, |cells, part| cells & !shifted(void, row, part.patch));
        }
        if let Some(blocked) = &around.blocked_cells {
            cells = step
                .touched
                .iter()
                .fold(cells, |cells, &cell| cells & !shifted(blocked, row, cell));
        }
        if let Some(limits) = self.limits {
            let heading = heading();
            let mut unchecked = std::mem::take(&mut cells);
            while unchecked != 0 {
                let first = unchecked.trailing_zeros() as usize;
                cells |= self.within_slopes(
                    step,
                    &heading,
                    limits,
                    row * STRIDE + first,
                    (unchecked >> first) & 0xFF,
                ) << first;
                unchecked &= !(0xFF << first);
            }
        }
        if self.doubts.is_some() || self.rules.custom.is_some() {
            self.confirmed(step, row, cells)
        } else {
            cells
        }
    }

    #[inline(always)]
    fn within_slopes(
        &self,
        step: &Move,
        heading: &Aim,
        limits: [f32; 4],
        at: usize,
        mut lanes: u64,
    ) -> u64 {
        let [climb, descent, side, slope_squared] = limits;
        let Aim { along, across, .. } = *heading;
        for part in &step.parts {
            let ([a0, a1], [c0, c1]) =
                (self.grades(part, at, along), self.grades(part, at, across));
            let mut kept = a0.max(a1).simd_le(climb)
                & a0.min(a1).simd_ge(-descent)
                & c0.abs().max(c1.abs()).simd_le(side);
            if slope_squared.is_finite() {
                kept &= (a0 * a0 + c0 * c0)
                    .max(a1 * a1 + c1 * c1)
                    .simd_le(slope_squared);
            }
            lanes &= kept.to_bitmask();
            if lanes == 0 {
                break;
            }
        }
        lanes
    }

    /// Puts the doubtful moves through the scalar check.
    #[inline(never)]
    fn confirmed(&self, step: &Move, row: usize, cells: u64) -> u64 {
        let is_doubtful = |column: usize| {
            self.rules.custom.is_some()
                || self
                    .doubts
                    .as_ref()
                    .is_some_and(|doubts| doubts.cover(column, row, step.step))
        };
        let columns = (0..SPAN).filter(|column| cells >> column & 1 == 1);
        let kept = columns.filter(|&column| {
            !is_doubtful(column) || self.scalar_cost(step, column, row).is_some()
        });
        kept.fold(0, |cells, column| cells | 1 << column)
    }

    #[inline(never)]
    fn scalar_cost(&self, step: &Move, column: usize, row: usize) -> Option<f64> {
        let from = self.around.place(column, row);
        super::track_cost(self.rules, from, from + step.step.cast())
    }

    /// The costs of a move from `COUNT` times eight cells in a row, of which only `lanes` matter.
    #[inline(always)]
    fn costs<const COUNT: usize>(
        &self,
        step: &Move,
        heading: &Aim,
        first: usize,
        row: usize,
        lanes: u64,
    ) -> [f32x8<S>; COUNT] {
        let (rules, zero) = (self.rules, f32x8::splat(self.simd, 0.0));
        let mut sums = [zero; COUNT];
        if rules.custom.is_some() {
            for lane in (0..COUNT * LANES).filter(|lane| lanes >> lane & 1 == 1) {
                sums[lane / LANES].as_mut_array()[lane % LANES] = self
                    .scalar_cost(step, first + lane, row)
                    .map_or(f32::INFINITY, |cost| cost as f32);
            }
            return sums;
        }
        let along = heading.along
            * if rules.own_heights {
                0.0
            } else {
                rules.sense() as f32
            };
        // Along a border, and on a level track, the grade does not change.
        let is_steady = rules.own_heights || step.step.x == 0 || step.step.y == 0;
        for part in &step.parts {
            let (run_m, whole) = (part.share * heading.run_m, [(Vector2::zeros(), [0.0, 1.0])]);
            let squares = if rules.obstacles.factors.is_some() {
                &part.squares[..]
            } else {
                &whole
            };
            for &(cell, shares) in squares
                .iter()
                .take(if run_m > 0.0 { usize::MAX } else { 0 })
            {
                for (index, sum) in sums.iter_mut().enumerate() {
                    let at = row * STRIDE + first + index * LANES;
                    let cost = self.mean_rate(self.grades(part, at, along), shares, is_steady)
                        * (run_m * (shares[1] - shares[0]));
                    *sum += if rules.obstacles.factors.is_some() {
                        cost * self.load(&self.around.factor, at, cell)
                    } else {
                        cost
                    };
                }
            }
        }
        sums
    }

    /// The cost of a metre of run between two shares of a part.
    #[inline(always)]
    fn mean_rate(
        &self,
        [entry, exit]: [f32x8<S>; 2],
        [from, to]: [f32; 2],
        is_steady: bool,
    ) -> f32x8<S> {
        let model = &self.rules.model;
        if is_steady {
            return model.rates(entry);
        }
        let [early, late] = [
            from + (to - from) * GAUSS_SHARES[0] as f32,
            from + (to - from) * GAUSS_SHARES[1] as f32,
        ];
        (model.rates(entry + (exit - entry) * early) + model.rates(entry + (exit - entry) * late))
            * 0.5
    }
}
