//! One sweep over a tile: each line in turn is lowered to what it costs by way of the line before it.
//!
//! The cells of a line do not depend on each other, so all of them are relaxed at once.

use fearless_simd::{f32x8, mask32x8, prelude::*};

use crate::grid::edges::Fan;
use crate::grid::lines::{EVERY, LAST, Line, Lines};
use crate::grid::tile::{LANES, SIDE};

/// The vectors in a line.
pub(super) const VECTORS: usize = SIDE / LANES;
/// From the first line to the last.
pub(super) const FORWARDS: bool = true;
pub(super) const BACKWARDS: bool = false;

/// A line in registers, between two vectors of infinity that stand for the cells past its ends.
type Held<S> = [f32x8<S>; VECTORS + 2];

/// Where costs fell.
pub(super) struct Fallen {
    /// A bit for each line in which one did.
    pub lines: u32,
    /// A bit for each place along the lines at which one did.
    pub places: u32,
}

/// Passes on the costs of each line whose bit is set in `due`, and of each line that this lowers.
/// `fans` holds the costs of the ways into each line from the one before it.
#[inline(always)]
pub(super) fn sweep<S: Simd, const DIRECTION: bool>(
    simd: S,
    lines: &mut Lines,
    fans: &[Fan; SIDE],
    due: u32,
) -> Fallen {
    // From here on a bit is for a turn, which counts lines in the order of the sweep. The last has none after it.
    let mut due = if DIRECTION == FORWARDS {
        due
    } else {
        due.reverse_bits()
    };
    due &= EVERY >> 1;
    let mut fallen_lines = 0;
    let mut fallen_places = [no_lanes(simd); VECTORS];
    while due != 0 {
        let mut turn = due.trailing_zeros() as usize;
        // The line before stays in registers: loading it askew from memory would wait on its stores.
        let mut before = hold(simd, &lines[line_of::<DIRECTION>(turn)]);
        loop {
            turn += 1;
            let line = line_of::<DIRECTION>(turn);
            let fell = lower(
                simd,
                &mut lines[line],
                &fans[line],
                &mut before,
                &mut fallen_places,
            );
            // As a number, so that it joins the bits with no branch.
            let fell = u32::from(fell);
            fallen_lines |= fell << line;
            let goes_on = (fell | due >> turn) & 1 == 1;
            if turn == LAST || !goes_on {
                break;
            }
        }
        due &= EVERY << turn;
    }
    let mut places = 0;
    for (vector, fell) in fallen_places.iter().enumerate() {
        places |= (fell.to_bitmask() as u32) << (vector * LANES);
    }
    Fallen {
        lines: fallen_lines,
        places,
    }
}

/// The line that has a turn. The remainder changes nothing, but spares the checks of bounds.
#[inline(always)]
fn line_of<const DIRECTION: bool>(turn: usize) -> usize {
    if DIRECTION == FORWARDS {
        turn % SIDE
    } else {
        LAST - turn % SIDE
    }
}

#[inline(always)]
fn no_lanes<S: Simd>(simd: S) -> mask32x8<S> {
    mask32x8::from_bitmask(simd, 0)
}

#[inline(always)]
fn hold<S: Simd>(simd: S, line: &Line) -> Held<S> {
    let mut held = [f32x8::splat(simd, f32::INFINITY); VECTORS + 2];
    for vector in 0..VECTORS {
        held[vector + 1] = f32x8::from_slice(simd, &line[vector * LANES..][..LANES]);
    }
    held
}

/// Lowers a line by way of the one `before` it, whose place it then takes. Says whether any cost fell, and marks where.
#[inline(always)]
fn lower<S: Simd>(
    simd: S,
    line: &mut Line,
    fan: &Fan,
    before: &mut Held<S>,
    fallen_places: &mut [mask32x8<S>; VECTORS],
) -> bool {
    let [from_earlier, from_level, from_later] = fan;
    let mut lowered = [f32x8::splat(simd, f32::INFINITY); VECTORS + 2];
    let mut fell = no_lanes(simd);
    for vector in 0..VECTORS {
        let x = vector * LANES;
        // The line before: level with these cells, one place earlier, and one place later.
        let level = before[vector + 1];
        let earlier = before[vector].slide::<{ LANES - 1 }>(level);
        let later = level.slide::<1>(before[vector + 2]);

        let known = f32x8::from_slice(simd, &line[x..x + LANES]);
        let least = known
            .min(level + f32x8::from_slice(simd, &from_level[x..x + LANES]))
            .min(earlier + f32x8::from_slice(simd, &from_earlier[x..x + LANES]))
            .min(later + f32x8::from_slice(simd, &from_later[x..x + LANES]));
        least.store_slice(&mut line[x..x + LANES]);
        lowered[vector + 1] = least;

        let is_lower = least.simd_lt(known);
        fallen_places[vector] |= is_lower;
        fell |= is_lower;
    }
    *before = lowered;
    fell.to_bitmask() != 0
}
