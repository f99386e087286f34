//! The costs of one tile of a flood, and their relaxation, a line of cells at a time, until none falls.

use fearless_simd::{f32x8, prelude::*};

use crate::graph::{DenseTile, Fan, Line, Lines, SIDE, transpose};

const LAST: usize = SIDE - 1;

/// Arrays of four are for the top, the bottom, the left and the right.
#[repr(align(32))]
pub(super) struct Block {
    pub rows: Lines,
    /// The costs of its outermost cells, as its neighbours were last told them.
    pub borders: [Line; 4],
    /// The costs of the cells just outside, from one before the tile to one after.
    pub rims: [[f32; SIDE + 2]; 4],
    /// Whether a cost within has been lowered from outside the flood.
    pub is_seeded: bool,
}

impl Block {
    pub const UNREACHED: Self = Self {
        rows: [[f32::INFINITY; SIDE]; SIDE],
        borders: [[f32::INFINITY; SIDE]; 4],
        rims: [[f32::INFINITY; SIDE + 2]; 4],
        is_seeded: false,
    };

    /// Lowers its costs as far as the rims allow, and gives the new borders unless nothing fell.
    /// The edges that leave a cell of `incoming` are the ways into it. `columns` is working memory.
    #[inline(always)]
    pub fn relax<S: Simd>(
        &mut self,
        simd: S,
        incoming: &DenseTile,
        columns: &mut Lines,
    ) -> Option<[Line; 4]> {
        let (mut borders, mut fell) = (self.borders, [0; 4]);
        for side in 0..4 {
            fell[side] = pull_from_rim(
                simd,
                &mut borders[side],
                &self.rims[side],
                &incoming.fans(side)[side % 2 * LAST],
            );
        }
        let seeded = if std::mem::take(&mut self.is_seeded) {
            u32::MAX
        } else {
            0
        };
        if fell == [0; 4] && seeded == 0 {
            return None;
        }
        // By rows and then by columns: the lines whose costs have yet to be passed forwards, and backwards.
        let mut due = [[seeded; 2]; 2];
        for side in (0..4).filter(|&side| fell[side] != 0) {
            let outermost = side % 2 * LAST;
            for (along, &cost) in borders[side].iter().enumerate() {
                let known = if side < 2 {
                    &mut self.rows[outermost][along]
                } else {
                    &mut self.rows[along][outermost]
                };
                *known = if cost < *known { cost } else { *known };
            }
            due[side / 2] = due[side / 2].map(|lines| lines | 1 << outermost);
            due[1 - side / 2] = due[1 - side / 2].map(|lines| lines | fell[side]);
        }
        transpose(simd, &self.rows, columns, u32::MAX, u32::MAX);
        let mut way =
            usize::from((fell[2] | fell[3]).count_ones() > (fell[0] | fell[1]).count_ones());
        while due != [[0; 2]; 2] {
            let (lines, across) = if way == 0 {
                (&mut self.rows, &mut *columns)
            } else {
                (&mut *columns, &mut self.rows)
            };
            let forwards = sweep::<S, true>(simd, lines, incoming.fans(2 * way), due[way][0]);
            let backwards = sweep::<S, false>(
                simd,
                lines,
                incoming.fans(2 * way + 1),
                due[way][1] | forwards.lines,
            );
            let places = forwards.places | backwards.places;
            transpose(
                simd,
                lines,
                across,
                forwards.lines | backwards.lines,
                places,
            );
            due[way] = [backwards.lines, 0];
            way = 1 - way;
            due[way] = due[way].map(|lines| lines | places);
        }
        Some([self.rows[0], self.rows[LAST], columns[0], columns[LAST]])
    }
}

/// Lowers a border, and gives a bit for each cell that fell.
#[inline(always)]
fn pull_from_rim<S: Simd>(simd: S, border: &mut Line, rim: &[f32; SIDE + 2], fan: &Fan) -> u32 {
    let mut fell = 0;
    for x in [0, 8, 16, 24] {
        let known = f32x8::from_slice(simd, &border[x..x + 8]);
        let mut least = known;
        for (aside, costs) in fan.iter().enumerate() {
            let outside = f32x8::from_slice(simd, &rim[x + aside..][..8]);
            least = least.min(outside + f32x8::from_slice(simd, &costs[x..x + 8]));
        }
        least.store_slice(&mut border[x..x + 8]);
        fell |= (least.simd_lt(known).to_bitmask() as u32) << x;
    }
    fell
}

/// A bit for each line in which a cost fell, and for each place along the lines at which one did.
struct Fallen {
    lines: u32,
    places: u32,
}

/// Passes on the costs of each line that is due, and of each that this lowers.
#[inline(always)]
fn sweep<S: Simd, const FORWARDS: bool>(
    simd: S,
    lines: &mut Lines,
    fans: &[Fan; SIDE],
    due: u32,
) -> Fallen {
    let (outside, line_of) = (f32x8::splat(simd, f32::INFINITY), |turn: usize| {
        if FORWARDS { turn } else { LAST - turn }
    });
    let (mut fallen, mut places) = (0, [outside.simd_lt(0.0); 4]);
    // A bit for each turn. The last line has none after it.
    let mut due = if FORWARDS { due } else { due.reverse_bits() } & u32::MAX >> 1;
    while due != 0 {
        let mut turn = due.trailing_zeros() as usize;
        // The line before stays in registers: loading it askew from memory would wait on its stores.
        let mut before = [outside; 6];
        for part in 0..4 {
            before[part + 1] =
                f32x8::from_slice(simd, &lines[line_of(turn % SIDE)][8 * part..][..8]);
        }
        loop {
            turn += 1;
            let (line, mut next, mut fell) =
                (line_of(turn % SIDE), [outside; 6], outside.simd_lt(0.0));
            for part in 0..4 {
                let (x, [earlier, level, later]) = (8 * part, &fans[line]);
                let known = f32x8::from_slice(simd, &lines[line][x..x + 8]);
                let straight = before[part + 1] + f32x8::from_slice(simd, &level[x..x + 8]);
                let left = before[part].slide::<7>(before[part + 1])
                    + f32x8::from_slice(simd, &earlier[x..x + 8]);
                let right = before[part + 1].slide::<1>(before[part + 2])
                    + f32x8::from_slice(simd, &later[x..x + 8]);
                next[part + 1] = known.min(straight).min(left).min(right);
                next[part + 1].store_slice(&mut lines[line][x..x + 8]);
                let is_lower = next[part + 1].simd_lt(known);
                places[part] |= is_lower;
                fell |= is_lower;
            }
            let fell = u32::from(fell.to_bitmask() != 0);
            (before, fallen) = (next, fallen | fell << line);
            if turn == LAST || (fell | due >> turn) & 1 == 0 {
                break;
            }
        }
        due &= u32::MAX << turn;
    }
    let mut bits = 0;
    for (part, places) in places.iter().enumerate() {
        bits |= (places.to_bitmask() as u32) << (8 * part);
    }
    Fallen {
        lines: fallen,
        places: bits,
    }
}
