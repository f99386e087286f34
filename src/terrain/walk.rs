//! The exact walk of a straight leg over the bilinear ground, a patch at a time.

use std::hint::select_unpredictable;

use nalgebra::{Point2, Vector2};

use super::Terrain;
use super::metric::Heading;
use super::position::GridPoint;

/// A leg that stays this near a patch border runs along it.
const ON_BORDER_CELLS: f64 = 1e-5;
/// The planner ignores a patch only where a leg passes through its very corner.
pub(crate) const TOUCH_CELLS: f64 = 1e-6;

/// The ground between four cell centres: `base + east * u + south * v + twist * u * v`. NaN if a corner is missing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Patch {
    base: f64,
    east: f64,
    south: f64,
    twist: f64,
}

impl Patch {
    #[inline]
    pub fn new(corners: [f32; 4]) -> Self {
        let [base, right, below, opposite] = corners.map(f64::from);
        Self {
            base,
            east: right - base,
            south: below - base,
            twist: opposite - right - below + base,
        }
    }

    #[inline]
    pub fn is_void(&self) -> bool {
        self.twist.is_nan()
    }

    #[inline]
    pub fn height(&self, at: Vector2<f64>) -> f64 {
        self.base + self.east * at.x + (self.south + self.twist * at.x) * at.y
    }

    /// The height along a straight line between two places within it.
    #[inline]
    pub fn along(&self, [entry, exit]: [Vector2<f64>; 2]) -> Parabola {
        let bulge = -self.twist * (exit.x - entry.x) * (exit.y - entry.y);
        Parabola {
            entry: self.height(entry),
            exit: self.height(exit),
            bulge,
        }
    }

    /// How the rise along `step` changes, for each column and each row that its place is moved.
    #[inline]
    pub fn change_of_rise(&self, step: Vector2<f64>) -> Vector2<f64> {
        step.yx() * self.twist
    }

    /// The rise in metres a column and a row.
    #[inline]
    pub fn gradient(&self, at: Vector2<f64>) -> Vector2<f64> {
        Vector2::new(
            self.east + self.twist * at.y,
            self.south + self.twist * at.x,
        )
    }
}

/// Where a leg crosses one patch.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Crossing {
    /// The patch's top left cell.
    pub column: i64,
    pub row: i64,
    /// The fractions of the leg at which it enters and leaves.
    pub t: [f64; 2],
    /// The same two places within the patch, from 0 to 1.
    pub within: [Vector2<f64>; 2],
    /// The leg runs along a border, and this is the second patch beside the same stretch.
    pub is_twin: bool,
}

impl Crossing {
    /// The cells whose squares the crossing passes through, each with the fractions of it at which it enters and leaves.
    pub fn squares(&self, mut visit: impl FnMut(i64, i64, [f64; 2])) {
        let (entry, step) = (self.within[0], self.within[1] - self.within[0]);
        let half_way = |axis: usize| {
            if step[axis] == 0.0 {
                0.0
            } else {
                ((0.5 - entry[axis]) / step[axis]).clamp(0.0, 1.0)
            }
        };
        let (x, y) = (half_way(0), half_way(1));
        for [from, to] in [[0.0, x.min(y)], [x.min(y), x.max(y)], [x.max(y), 1.0]] {
            if to - from > 1e-9 {
                let middle = entry + step * ((from + to) / 2.0);
                visit(
                    self.column + i64::from(middle.x >= 0.5),
                    self.row + i64::from(middle.y >= 0.5),
                    [from, to],
                );
            }
        }
    }
}

/// One axis of the walk: the patch that the leg is in, and when it next leaves it.
struct Axis {
    patch: i64,
    step: i64,
    next_t: f64,
    t_per_cell: f64,
}

impl Axis {
    #[inline]
    fn new(from: f64, change: f64) -> Self {
        // Rounding towards zero and stepping back is faster than `floor` without SSE 4.
        let patch = from as i64 - i64::from((from as i64 as f64) > from);
        if change == 0.0 {
            return Self {
                patch,
                step: 0,
                next_t: f64::INFINITY,
                t_per_cell: 0.0,
            };
        }
        let (per_cell, ahead) = (1.0 / change, i64::from(change > 0.0));
        Self {
            patch,
            step: 2 * ahead - 1,
            next_t: ((patch + ahead) as f64 - from) * per_cell,
            t_per_cell: per_cell.abs(),
        }
    }

    /// If the leg runs along a border on this axis, stays in the patch beside it and says if there is one before.
    #[inline]
    fn hold_to_border(&mut self, from: f64, change: f64, last: f64) -> bool {
        if change.abs() >= ON_BORDER_CELLS || (from - from.round()).abs() >= ON_BORDER_CELLS {
            return false;
        }
        let border = from.round();
        *self = Self {
            patch: border as i64 - i64::from(border == last),
            step: 0,
            next_t: f64::INFINITY,
            t_per_cell: 0.0,
        };
        border != 0.0 && border != last
    }
}

/// Visits each patch that the leg crosses for more than `forgiven_cells`, until `visit` returns false.
/// `last` is the raster's last cell: a leg along the raster's edge meets only the patches inside.
#[inline]
pub(crate) fn crossings(
    [from, to]: [Point2<f64>; 2],
    last: Vector2<f64>,
    forgiven_cells: f64,
    mut visit: impl FnMut(&Crossing) -> bool,
) -> bool {
    let change = to - from;
    let length = change.norm();
    if length <= TOUCH_CELLS || !length.is_finite() {
        return length.is_finite();
    }
    let shortest_t = (forgiven_cells / length).min(0.25);
    let (mut x, mut y) = (Axis::new(from.x, change.x), Axis::new(from.y, change.y));
    let twin = (
        x.hold_to_border(from.x, change.x, last.x),
        y.hold_to_border(from.y, change.y, last.y),
    );
    let mut entry_t = 0.0;
    loop {
        let across = x.next_t < y.next_t;
        let next_t = if x.next_t < y.next_t {
            x.next_t
        } else {
            y.next_t
        };
        let exit_t = if next_t < 1.0 { next_t } else { 1.0 };
        if exit_t - entry_t > shortest_t {
            let mut is_twin = false;
            loop {
                let (column, row) = (
                    x.patch - i64::from(is_twin & twin.0),
                    y.patch - i64::from(is_twin & twin.1),
                );
                let start = Vector2::new(from.x - column as f64, from.y - row as f64);
                let within = [start + change * entry_t, start + change * exit_t];
                if !visit(&Crossing {
                    column,
                    row,
                    t: [entry_t, exit_t],
                    within,
                    is_twin,
                }) {
                    return false;
                }
                if is_twin || !(twin.0 | twin.1) {
                    break;
                }
                is_twin = true;
            }
        }
        if next_t >= 1.0 {
            return true;
        }
        entry_t = exit_t;
        x.patch += select_unpredictable(across, x.step, 0);
        y.patch += select_unpredictable(across, 0, y.step);
        // As bits, or the compiler makes a branch that is wrong half of the time.
        let mask = u64::from(across).wrapping_neg();
        x.next_t += f64::from_bits(x.t_per_cell.to_bits() & mask);
        y.next_t += f64::from_bits(y.t_per_cell.to_bits() & !mask);
    }
}

/// A crossing, with the ground beneath it.
pub(crate) struct Piece<'a> {
    pub crossing: &'a Crossing,
    pub patch: Patch,
    /// The whole leg's length and direction, by the metric here.
    pub heading: &'a Heading,
}

impl Piece<'_> {
    /// The length of the piece seen from above.
    #[inline]
    pub fn run_m(&self) -> f64 {
        self.heading.run_m * (self.crossing.t[1] - self.crossing.t[0])
    }

    /// The grades along and across the leg at the entry and the exit. Both change linearly in between.
    #[inline]
    pub fn grades(&self) -> ([f64; 2], [f64; 2]) {
        let [entry, exit] = self.crossing.within.map(|at| self.patch.gradient(at));
        let Heading { along, across, .. } = self.heading;
        (
            [entry.dot(along), exit.dot(along)],
            [entry.dot(across), exit.dot(across)],
        )
    }

    /// The height of the ground along the piece.
    #[inline]
    pub fn ground(&self) -> Parabola {
        self.patch.along(self.crossing.within)
    }

    /// The fraction of the leg at a fraction of the piece.
    #[inline]
    pub fn t(&self, fraction: f64) -> f64 {
        self.crossing.t[0] + (self.crossing.t[1] - self.crossing.t[0]) * fraction
    }
}

/// A height over a piece: `entry + (exit - entry) * s + bulge * s * (1 - s)` for `s` from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parabola {
    pub entry: f64,
    pub exit: f64,
    pub bulge: f64,
}

impl Parabola {
    #[inline]
    pub fn at(&self, fraction: f64) -> f64 {
        self.entry + (self.exit - self.entry + self.bulge * (1.0 - fraction)) * fraction
    }

    /// Its height above a straight line.
    #[inline]
    pub fn above(&self, entry: f64, exit: f64) -> Self {
        Self {
            entry: self.entry - entry,
            exit: self.exit - exit,
            bulge: self.bulge,
        }
    }

    #[inline]
    pub fn negated(&self) -> Self {
        Self {
            entry: -self.entry,
            exit: -self.exit,
            bulge: -self.bulge,
        }
    }

    /// Where it is highest, and how high.
    #[inline]
    pub fn highest(&self) -> (f64, f64) {
        let rise = self.exit - self.entry;
        if self.bulge > rise.abs() {
            let fraction = 0.5 + 0.5 * rise / self.bulge;
            (fraction, self.at(fraction))
        } else if rise > 0.0 {
            (1.0, self.exit)
        } else {
            (0.0, self.entry)
        }
    }

    /// The inner corners of a polyline between its ends that is nowhere under it, nowhere over its highest point,
    /// and within about `slack_m` of it.
    #[inline]
    pub fn cover(&self, slack_m: f64, mut corner: impl FnMut(f64, f64)) {
        if self.bulge <= 1e-9 {
            return;
        }
        // Tangents at two places meet midway between them.
        let mut tangents = |from: f64, to: f64| {
            let parts = (((to - from) * (self.bulge / (4.0 * slack_m)).sqrt()) as u32).min(7) + 1;
            let width = (to - from) / f64::from(parts);
            for part in 0..parts {
                let middle = from + width * (f64::from(part) + 0.5);
                corner(middle, self.at(middle) + self.bulge * width * width / 4.0);
            }
        };
        match self.highest().0 {
            apex if apex > 0.0 && apex < 1.0 => {
                tangents(0.0, apex);
                tangents(apex, 1.0);
            }
            _ => tangents(0.0, 1.0),
        }
    }
}

impl Terrain {
    #[inline]
    pub(crate) fn patch(&self, column: i64, row: i64) -> Patch {
        Patch::new(self.heights().corners(column, row))
    }

    /// Visits the pieces of a leg in order until `visit` returns false, and says whether it reached the end.
    /// Patches outside the raster are void.
    #[inline]
    pub(crate) fn walk(
        &self,
        leg: [Point2<f64>; 2],
        forgiven_cells: f64,
        mut visit: impl FnMut(&Piece) -> bool,
    ) -> bool {
        let (frame, change) = (self.frame(), leg[1] - leg[0]);
        let stretches = ((change.amax() / frame.metric_field().steady_cells - 1e-9) as u32) + 1;
        let stretch_t = 1.0 / f64::from(stretches);
        let heading_from = |t: f64| {
            frame
                .metric(leg[0] + change * (t + stretch_t / 2.0))
                .heading(change)
        };
        let (mut heading, mut steady_until_t) = (heading_from(0.0), stretch_t);
        crossings(leg, frame.last(), forgiven_cells, |crossing| {
            if crossing.t[0] >= steady_until_t {
                heading = heading_from(steady_until_t);
                steady_until_t += stretch_t;
            }
            visit(&Piece {
                crossing,
                patch: self.patch(crossing.column, crossing.row),
                heading: &heading,
            })
        })
    }
}

impl Terrain {
    /// The slope of the ground in its steepest direction, in degrees, or `None` where there is no ground.
    pub fn slope_deg(&self, at: GridPoint) -> Option<f64> {
        self.height_m(at)?;
        let at = self.frame.clamp(at.into());
        let (metric, last) = (self.frame.metric(at), self.frame.last().add_scalar(-1.0));
        // On a border or a corner, the worst of the patches that meet there.
        let grades = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| {
            let patch = (at.coords + Vector2::new(x, y) * TOUCH_CELLS)
                .map(f64::floor)
                .sup(&Vector2::zeros())
                .inf(&last);
            metric.grade(
                self.patch(patch.x as i64, patch.y as i64)
                    .gradient(at.coords - patch),
            )
        });
        Some(
            grades
                .into_iter()
                .fold(f64::NAN, f64::max)
                .atan()
                .to_degrees(),
        )
        .filter(|slope| !slope.is_nan())
    }
}
