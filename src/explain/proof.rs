//! Proves that no route exists. Two breadth-first searches, one from each end, pass through every square where a route
//! might be. If one runs out of squares before they meet, nothing joins the ends.

use std::collections::{BTreeSet, VecDeque};
use std::f64::consts::FRAC_PI_2;

use nalgebra::{Point2, Vector2};

use super::cells::{Square, Squares};
use crate::error::{Error, Result};
use crate::legs::{LegValidator, Strictness};
use crate::planner::{Cancel, Stop, Stopped};
use crate::terrain::Patch;

/// Searches that have not ended after this many squares prove nothing.
const MOST_SQUARES: usize = 8_000_000;
/// The cancel signal is looked at after this many squares.
const SLICE: usize = 4096;
/// Ends this near each other are one place, and need no way between them.
const COINCIDENT_ENDS_CELLS: f64 = 1e-3;
/// A place this near a square, in squares, touches it.
const TOUCH_SQUARES: f64 = 0.005;
/// Limits are widened by more than `check` forgives, so that it would pass no route that is proved
/// impossible.
const WIDENED_DEG: f64 = 0.11;
const WIDENED_M: f64 = 0.11;
const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
const STEPS: [Square; 8] = [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
    [1, 1],
    [1, -1],
    [-1, 1],
    [-1, -1],
];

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
    /// These barriers and the DEM's edge enclose one end.
    Parted(BTreeSet<Barrier>),
}

/// A proof that no route leads from `from` to any of `to`, if there is one of these kinds.
pub(super) fn prove(
    legs: &LegValidator,
    from: Stop,
    to: &[Stop],
    cancel: &Cancel,
) -> Result<Option<Proof>> {
    let is_closed = |stop: &Stop| stop.is_closed(legs, Strictness::Checking);
    let is_first = is_closed(&from);
    if is_first || to.iter().all(is_closed) {
        return Ok(Some(Proof::OnObstacle { is_first }));
    }
    let is_at_start =
        |stop: &Stop| (stop.point.xy() - from.point.xy()).norm() < COINCIDENT_ENDS_CELLS;
    // The proofs below are about the ground alone, and a road may lead where that does not.
    if to.iter().any(is_at_start) || legs.on_road.is_some() {
        return Ok(None);
    }
    let ground = Relaxed::new(legs);
    let mut spreading = Wavefront::new(&ground, &[from]);
    let mut resting = Wavefront::new(&ground, to);
    for turn in 0..MOST_SQUARES {
        if turn % SLICE == 0 && cancel.is_cancelled() {
            return Err(Error::Stopped(Stopped::Cancelled));
        }
        let Some(square) = spreading.waiting.pop_front() else {
            return Ok(Some(Proof::Parted(spreading.barriers)));
        };
        if resting.seen.contains(square) {
            break;
        }
        for next in ground.neighbours(square) {
            spreading.enter(&ground, next);
        }
        // Taking turns ends the work as soon as the smaller side is full.
        std::mem::swap(&mut spreading, &mut resting);
    }
    Ok(None)
}

/// The squares that are joined to one end.
#[derive(Default)]
struct Wavefront {
    seen: Squares,
    waiting: VecDeque<Square>,
    barriers: BTreeSet<Barrier>,
}

impl Wavefront {
    fn new(ground: &Relaxed, stops: &[Stop]) -> Self {
        let mut front = Self::default();
        for stop in stops {
            // A place on a border may be left through any square that it touches.
            for corner in CORNERS {
                let nudge = Vector2::from(corner).map(|side| (2.0 * side - 1.0) * TOUCH_SQUARES);
                let squares = stop.point.xy() * ground.split as f64 + nudge;
                front.enter(ground, squares.map(|index| index.floor() as i64).into());
            }
        }
        front
    }

    fn enter(&mut self, ground: &Relaxed, square: Square) {
        if !ground.holds(square) || !self.seen.insert(square) {
            return;
        }
        if let Some(barrier) = ground.barrier(square) {
            self.barriers.insert(barrier);
        } else {
            self.waiting.push_back(square);
        }
    }
}

/// The ground as squares that each lie in one patch and, if cells can be blocked, in one cell.
struct Relaxed<'a> {
    legs: &'a LegValidator,
    /// Squares along the side of a patch.
    split: i64,
    /// No heading is legal on ground steeper than this.
    steepest_grade: f64,
    /// No altitude is legal over ground higher than this.
    highest_ground_m: f64,
}

impl<'a> Relaxed<'a> {
    fn new(legs: &'a LegValidator) -> Self {
        let (along_grade, highest_ground_m) = match legs.band() {
            Some(band) => (f64::INFINITY, band.ceiling_m - band.lowest_m + WIDENED_M),
            None => (legs.climb_grade.max(legs.descent_grade), f64::INFINITY),
        };
        let widened = |grade: f64| {
            (grade.atan() + WIDENED_DEG.to_radians())
                .min(FRAC_PI_2)
                .tan()
        };
        let on_any_heading = widened(along_grade).hypot(widened(legs.side_grade));
        Self {
            legs,
            split: if legs.obstacles.may_block { 2 } else { 1 },
            steepest_grade: widened(legs.slope_grade).min(on_any_heading),
            highest_ground_m,
        }
    }

    fn holds(&self, square: Square) -> bool {
        let last = self.legs.terrain.frame().last();
        (0..2).all(|axis| (0..last[axis] as i64 * self.split).contains(&square[axis]))
    }

    /// The squares that a route could enter from this one. Diagonal steps are allowed except through the middle of a
    /// patch: a blocked cell there closes that point, and otherwise two steps by the sides do as well.
    fn neighbours(&self, [x, y]: Square) -> impl Iterator<Item = Square> {
        let split = self.split;
        let leaves_patch = move |from: i64, to: i64| from.div_euclid(split) != to.div_euclid(split);
        let around = STEPS
            .into_iter()
            .map(move |[right, down]| [x + right, y + down]);
        around.filter(move |&[to_x, to_y]| {
            to_x == x || to_y == y || leaves_patch(x, to_x) || leaves_patch(y, to_y)
        })
    }

    fn barrier(&self, [x, y]: Square) -> Option<Barrier> {
        let obstacles = &self.legs.obstacles;
        let column = x / self.split;
        let row = y / self.split;
        let patch = self.legs.terrain.patch(column, row);
        let is_too_high = |corner: [f64; 2]| patch.height(corner.into()) > self.highest_ground_m;
        if patch.is_void() {
            Some(Barrier::Void)
        } else if obstacles.may_block && obstacles.blocks(column + x % 2, row + y % 2) {
            Some(Barrier::Blocked)
        } else if CORNERS.into_iter().all(is_too_high) {
            Some(Barrier::High)
        } else {
            self.is_steep_everywhere(&patch, column, row)
                .then_some(Barrier::Steep)
        }
    }

    /// The slope in the middle's uphill direction is linear over a patch, so it is least at a
    /// corner.
    fn is_steep_everywhere(&self, patch: &Patch, column: i64, row: i64) -> bool {
        let place = Point2::new(column as f64 + 0.5, row as f64 + 0.5);
        let metric = self.legs.terrain.frame().metric(place);
        let middle = patch.gradient(Vector2::repeat(0.5));
        // A dot product in metres, by the polarisation identity.
        let uphill_grade = |corner: [f64; 2]| {
            let gradient = patch.gradient(corner.into());
            let sum = metric.grade(gradient + middle);
            let difference = metric.grade(gradient - middle);
            (sum * sum - difference * difference) / (4.0 * metric.grade(middle))
        };
        metric.grade(middle) > self.steepest_grade
            && CORNERS
                .into_iter()
                .all(|corner| uphill_grade(corner) > self.steepest_grade)
    }
}
