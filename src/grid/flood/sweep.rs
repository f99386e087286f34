//! One sweep over a tile: each line in turn is lowered to what it costs by way of the lines before it.
//!
//! The cells of a line do not depend on each other, so all of them are relaxed at once.

use fearless_simd::{f32x8, mask32x8, prelude::*};

use crate::grid::edges::{Fan, WIDE_FAN};
use crate::grid::lines::{EVERY, LAST, Line, Lines};
use crate::grid::tile::{LANES, SIDE};

/// The vectors in a line.
const VECTORS: usize = SIDE / LANES;
/// From the first line to the last.
pub(super) const FORWARDS: bool = true;
pub(super) const BACKWARDS: bool = false;

/// A line in registers.
type Held<S> = [f32x8<S>; VECTORS];

/// Where costs fell.
pub(super) struct Fallen {
    /// A bit for each line in which one did.
    pub lines: u32,
    /// A bit for each place along the lines at which one did.
    pub places: u32,
}

/// What a sweep carries from line to line. It stays in registers, as loading it askew would wait on its stores.
struct Front<S: Simd> {
    /// The costs of the line that is passed on next.
    costs: Held<S>,
    /// Those of the line before it, for the knight's moves.
    costs_before: Held<S>,
    fallen_places: [mask32x8<S>; VECTORS],
}

/// Passes on the costs of each line whose bit is set in `due`, and of each line that this lowers.
/// `fans` holds the costs of the moves from each line onwards.
#[inline(always)]
pub(super) fn sweep<S: Simd, const DIRECTION: bool, const WIDTH: usize>(
    simd: S,
    lines: &mut Lines,
    fans: &[Fan<WIDTH>; SIDE],
    due: u32,
) -> Fallen {
    // From here on a bit is for a turn, which counts lines in the order of the sweep. The last has none after it.
    let mut due = if DIRECTION == FORWARDS {
        due
    } else {
        due.reverse_bits()
    };
    due &= EVERY >> 1;
    let unreached = [f32x8::splat(simd, f32::INFINITY); VECTORS];
    let mut front = Front {
        costs: unreached,
        costs_before: unreached,
        fallen_places: [mask32x8::from_bitmask(simd, 0); VECTORS],
    };
    let mut fallen_lines = 0;
    while due != 0 {
        let mut turn = due.trailing_zeros() as usize;
        front.costs = hold(simd, &lines[line_of::<DIRECTION>(turn)]);
        front.costs_before = unreached;
        // Whether the front's line has anything new to pass on, as a number so that it needs no branch.
        let mut is_new = 1;
        loop {
            let fan = &fans[line_of::<DIRECTION>(turn)];
            let fan_before = &fans[line_of::<DIRECTION>(turn.wrapping_sub(1))];
            turn += 1;
            let line = line_of::<DIRECTION>(turn);
            let fell = u32::from(front.lower(simd, &mut lines[line], fan, fan_before));
            fallen_lines |= fell << line;
            // A knight's move lands a line further on.
            let was_new = if WIDTH == WIDE_FAN { is_new } else { 0 };
            is_new = (fell | due >> turn) & 1;
            if turn == LAST || is_new | was_new == 0 {
                break;
            }
        }
        due &= EVERY << turn;
    }
    let mut places = 0;
    for (vector, fell) in front.fallen_places.iter().enumerate() {
        places |= (fell.to_bitmask() as u32) << (vector * LANES);
    }
    Fallen {
        lines: fallen_lines,
        places,
    }
}

/// The line that has a turn. The remainder spares the checks of bounds.
#[inline(always)]
fn line_of<const DIRECTION: bool>(turn: usize) -> usize {
    if DIRECTION == FORWARDS {
        turn % SIDE
    } else {
        LAST - turn % SIDE
    }
}

#[inline(always)]
fn hold<S: Simd>(simd: S, line: &Line) -> Held<S> {
    let mut held = [f32x8::splat(simd, 0.0); VECTORS];
    for (vector, held) in held.iter_mut().enumerate() {
        *held = load(simd, line, vector);
    }
    held
}

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line, vector: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &line[vector * LANES..][..LANES])
}

impl<S: Simd> Front<S> {
    /// Lowers the next line, which then becomes the front. Returns whether any cost fell, and marks where.
    #[inline(always)]
    fn lower<const WIDTH: usize>(
        &mut self,
        simd: S,
        line: &mut Line,
        fan: &Fan<WIDTH>,
        fan_before: &Fan<WIDTH>,
    ) -> bool {
        // What each cell offers one place earlier and one later, between vectors that stand for those past the ends.
        let mut to_earlier = [f32x8::splat(simd, f32::INFINITY); VECTORS + 2];
        let mut to_later = to_earlier;
        for vector in 0..VECTORS {
            let mut earlier = self.costs[vector] + load(simd, &fan[0], vector);
            let mut later = self.costs[vector] + load(simd, &fan[2], vector);
            if let [_, _, _, far_earlier, far_later] = &fan_before[..] {
                let before = self.costs_before[vector];
                earlier = earlier.min(before + load(simd, far_earlier, vector));
                later = later.min(before + load(simd, far_later, vector));
            }
            to_earlier[vector + 1] = earlier;
            to_later[vector + 1] = later;
        }

        self.costs_before = self.costs;
        let mut fell = mask32x8::from_bitmask(simd, 0);
        for vector in 0..VECTORS {
            let level = self.costs[vector] + load(simd, &fan[1], vector);
            let from_earlier = to_later[vector].slide::<{ LANES - 1 }>(to_later[vector + 1]);
            let from_later = to_earlier[vector + 1].slide::<1>(to_earlier[vector + 2]);
            let known = load(simd, line, vector);
            let least = known.min(level).min(from_earlier.min(from_later));
            least.store_slice(&mut line[vector * LANES..][..LANES]);
            self.costs[vector] = least;

            let is_lower = least.simd_lt(known);
            self.fallen_places[vector] |= is_lower;
            fell |= is_lower;
        }
        fell.to_bitmask() != 0
    }
}
