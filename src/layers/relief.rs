//! A stretch of a leg in parts over which the ground is nearly level, for floors and tops that follow the ground.

use nalgebra::Point2;

use super::level::Relief;
use crate::terrain::{Piece, TOUCH_CELLS, Terrain};

/// Bounds the work on a cliff. The parts there are less level than was asked, which only closes more.
const MOST_PARTS_OF_A_PATCH: f64 = 4096.0;

/// Visits parts that cover `fractions` of the leg, in order. The ground varies by about `step_m` at most over each.
pub(super) fn level_parts(
    terrain: &Terrain,
    leg: [Point2<f64>; 2],
    fractions: [f64; 2],
    step_m: f64,
    mut visit: impl FnMut([f64; 2], Relief),
) {
    let stretch = fractions.map(|fraction| leg[0] + (leg[1] - leg[0]) * fraction);
    let of_leg = |of_stretch: f64| fractions[0] + (fractions[1] - fractions[0]) * of_stretch;
    let mut start = fractions[0];
    let mut so_far = relief_at(terrain, stretch[0]);
    terrain.walk(stretch, TOUCH_CELLS, |piece| {
        if piece.crossing.is_twin {
            return true;
        }
        let wanted = (relief_of(piece, [0.0, 1.0]).range_m() / step_m).ceil();
        let parts = if wanted.is_finite() {
            wanted.clamp(1.0, MOST_PARTS_OF_A_PATCH)
        } else {
            1.0
        };
        for part in 0..parts as u32 {
            let within = [part, part + 1].map(|end| f64::from(end) / parts);
            let relief = relief_of(piece, within);
            let here = of_leg(piece.t(within[0]));
            if here > start && so_far.with(relief).range_m() > step_m {
                visit([start, here], so_far);
                start = here;
                so_far = relief;
            } else {
                so_far = so_far.with(relief);
            }
        }
        true
    });
    visit([start, fractions[1]], so_far);
}

fn relief_at(terrain: &Terrain, at: Point2<f64>) -> Relief {
    match terrain.ground_m(at) {
        ground_m if ground_m.is_nan() => Relief::UNKNOWN,
        ground_m => Relief {
            lowest_m: ground_m,
            highest_m: ground_m,
        },
    }
}

/// The exact range of the ground between two fractions of a piece.
fn relief_of(piece: &Piece, fractions: [f64; 2]) -> Relief {
    if piece.patch.is_void() {
        return Relief::UNKNOWN;
    }
    let [entry, exit] = piece.crossing.within;
    let ground = piece
        .patch
        .along(fractions.map(|fraction| entry.lerp(&exit, fraction)));
    Relief {
        lowest_m: -ground.negated().highest().1,
        highest_m: ground.highest().1,
    }
}
