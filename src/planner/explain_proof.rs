//! Proves that no route exists: a flood that is let through wherever a route might pass does not join the ends.

use std::collections::{BTreeSet, VecDeque};

use nalgebra::{Point2, Vector2};

use super::explain_cells::{Square, Squares};
use super::trip::Stop;
use super::{Cancel, Stopped};
use crate::vehicle::{Fit, Rules};
use crate::{Error, Result};

/// A flood that has not ended by now proves nothing.
const MOST_SQUARES: usize = 8_000_000;
const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

/// Why no point and heading in a square can be legal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Barrier {
    Steep,
    High,
    Blocked,
    Void,
}

#[derive(Debug, Clone)]
pub(super) enum Proof {
    /// The stage's first place, or else each of its last, is on an obstacle or within the margin of one.
    OnObstacle { is_first: bool },
    /// These, with the DEM's edge, close round one end.
    Parted(BTreeSet<Barrier>),
}

/// A proof that no route leads from `from` to any of `to`, if there is one of these kinds.
pub(super) fn prove(
    rules: &Rules,
    from: Stop,
    to: &[Stop],
    cancel: &Cancel,
) -> Result<Option<Proof>> {
    // A via point with no height may yet be passed over or under a zone.
    let is_closed = |stop: &Stop| match stop.has_height || !rules.vehicle.flies() {
        true => rules
            .first_obstacle(stop.point, stop.point, Fit::Inner)
            .is_some(),
        false => rules
            .first_closed_cell([stop.point.xy(); 2], Fit::Inner)
            .is_some(),
    };
    if is_closed(&from) || to.iter().all(is_closed) {
        return Ok(Some(Proof::OnObstacle {
            is_first: is_closed(&from),
        }));
    }
    if to
        .iter()
        .any(|stop| (stop.point.xy() - from.point.xy()).norm() < 1e-3)
    {
        return Ok(None);
    }
    let ground = Relaxed::new(rules);
    let mut floods = [&[from], to].map(|stops| Flood::new(&ground, stops));
    // Taking turns ends the work as soon as the smaller side is full.
    for turn in 0..MOST_SQUARES {
        if turn % 4096 == 0 && cancel.is_cancelled() {
            return Err(Error::Stopped(Stopped::Cancelled));
        }
        let Some(square) = floods[turn % 2].waiting.pop_front() else {
            return Ok(Some(Proof::Parted(std::mem::take(
                &mut floods[turn % 2].barriers,
            ))));
        };
        if floods[1 - turn % 2].seen.contains(square) {
            break;
        }
        ground
            .neighbours(square)
            .for_each(|next| floods[turn % 2].enter(&ground, next));
    }
    Ok(None)
}

#[derive(Default)]
struct Flood {
    seen: Squares,
    waiting: VecDeque<Square>,
    barriers: BTreeSet<Barrier>,
}

impl Flood {
    fn new(ground: &Relaxed, stops: &[Stop]) -> Self {
        let mut flood = Self::default();
        // A place on a border may be left through any square that it touches.
        for (stop, corner) in stops
            .iter()
            .flat_map(|stop| CORNERS.map(|corner| (stop, corner)))
        {
            let index = |axis: usize| {
                (stop.point[axis] * ground.split as f64 + (corner[axis] - 0.5) * 0.01).floor()
            };
            flood.enter(ground, [index(0) as i64, index(1) as i64]);
        }
        flood
    }

    fn enter(&mut self, ground: &Relaxed, square: Square) {
        if ground.holds(square) && self.seen.insert(square) {
            match ground.barrier(square) {
                Some(barrier) => _ = self.barriers.insert(barrier),
                None => self.waiting.push_back(square),
            }
        }
    }
}

/// The ground as squares that each lie in one patch and, if cells can be blocked, in one cell.
struct Relaxed<'a> {
    rules: &'a Rules,
    /// Squares along the side of a patch.
    split: i64,
    /// No heading is legal on ground steeper than this.
    steepest_grade: f64,
}

impl<'a> Relaxed<'a> {
    fn new(rules: &'a Rules) -> Self {
        let along = if rules.own_heights {
            f64::INFINITY
        } else {
            rules.climb_grade.max(rules.descent_grade)
        };
        // Wider than the rounding that `check` forgives, so that it would pass no route that is proved impossible.
        let widened = |grade: f64| {
            (grade.atan() + 0.11_f64.to_radians())
                .min(std::f64::consts::FRAC_PI_2)
                .tan()
        };
        let steepest_grade =
            widened(rules.slope_grade).min(widened(along).hypot(widened(rules.side_grade)));
        Self {
            rules,
            split: if rules.obstacles.may_block { 2 } else { 1 },
            steepest_grade,
        }
    }

    fn holds(&self, square: Square) -> bool {
        let last = self.rules.terrain.frame().last();
        (0..2).all(|axis| (0..last[axis] as i64 * self.split).contains(&square[axis]))
    }

    /// Corners are open, but for the middle of a patch: any blocked cell there closes it, and with none a side will do.
    fn neighbours(&self, [x, y]: Square) -> impl Iterator<Item = Square> {
        let split = self.split;
        let around = [
            [1, 0],
            [-1, 0],
            [0, 1],
            [0, -1],
            [1, 1],
            [1, -1],
            [-1, 1],
            [-1, -1],
        ]
        .into_iter();
        around
            .map(move |[right, down]| [x + right, y + down])
            .filter(move |&[to_x, to_y]| {
                let leaves = |from: i64, to: i64| from.div_euclid(split) != to.div_euclid(split);
                to_x == x || to_y == y || leaves(x, to_x) || leaves(y, to_y)
            })
    }

    fn barrier(&self, [x, y]: Square) -> Option<Barrier> {
        let (rules, column, row) = (self.rules, x / self.split, y / self.split);
        let (patch, corners) = (rules.terrain.patch(column, row), CORNERS.map(Vector2::from));
        if patch.is_void() {
            return Some(Barrier::Void);
        }
        if rules.obstacles.may_block && rules.obstacles.blocks(column + x % 2, row + y % 2) {
            return Some(Barrier::Blocked);
        }
        if corners
            .iter()
            .all(|&corner| patch.height(corner) + rules.lowest_m > rules.ceiling_m + 0.11)
        {
            return Some(Barrier::High);
        }
        // The slope in the middle's uphill direction is linear over the patch, so it is least at a corner.
        let metric = rules
            .terrain
            .frame()
            .metric(Point2::new(column as f64 + 0.5, row as f64 + 0.5));
        let middle = patch.gradient(Vector2::repeat(0.5));
        let uphill_grade = |gradient: Vector2<f64>| {
            (metric.grade(gradient + middle).powi(2) - metric.grade(gradient - middle).powi(2))
                / (4.0 * metric.grade(middle))
        };
        let is_steep = metric.grade(middle) > self.steepest_grade
            && corners
                .iter()
                .all(|&corner| uphill_grade(patch.gradient(corner)) > self.steepest_grade);
        is_steep.then_some(Barrier::Steep)
    }
}
