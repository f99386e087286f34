//! Facings, which keep a path's pivots safe with no heading in the search's state.
//!
//! On ground that is too steep to turn round on, a vehicle that arrives facing uphill must leave facing uphill, and
//! likewise downhill. So a cell there has two nodes, one for each *facing*: an arc of headings with no barred one in it.
//! An edge joins the facings that its heading is in at its two ends. On gentle ground the first facing holds every
//! heading, and the second none.
//!
//! An arc is a run of whole sectors. It is under half a turn, so that the shorter way between two of its headings stays
//! in it. Where the barred headings leave more than two runs, the longest are used.

use nalgebra::{Point2, Vector2};

use super::moves::{Move, SECTOR_COUNT, sector_of};
use crate::legs::{Constraints, Strictness};

const HALF_TURN: u32 = SECTOR_COUNT as u32 / 2;

/// A bit for each sector of the compass.
pub(super) type Sectors = u16;

/// The facings of gentle ground.
pub(super) const EVERY_WAY: [Sectors; 2] = [Sectors::MAX, 0];

/// The sectors of a place's two facings. A search from the goal has each turned round.
pub(super) fn facings_at(legs: &Constraints, at: Point2<f64>) -> [Sectors; 2] {
    let mut barred: Sectors = 0;
    legs.barred_headings(at, Strictness::Planning, |heading| {
        // One that lies on the side between two sectors bars them both.
        let mirrored = Vector2::new(heading.step.x, -heading.step.y);
        barred |= 1 << sector_of(heading.step) | 1 << (SECTOR_COUNT - 1 - sector_of(mirrored));
    });
    if barred == 0 {
        return EVERY_WAY;
    }
    let turn = if legs.backwards { HALF_TURN } else { 0 };
    arcs_between(barred.rotate_left(turn)).map(|arc| arc.rotate_left(turn))
}

fn arcs_between(barred: Sectors) -> [Sectors; 2] {
    let arc = |first: u32, length: u32| Sectors::rotate_left((1 << length) - 1, first);
    let longest = |barred: Sectors| {
        let runs =
            (0..Sectors::BITS).map(|first| (barred.rotate_right(first).trailing_zeros(), first));
        runs.max().unwrap_or_default()
    };
    let (length, first) = longest(barred);
    if length >= HALF_TURN {
        let kept = length.min(2 * (HALF_TURN - 1));
        return [arc(first, kept / 2), arc(first + kept / 2, kept - kept / 2)];
    }
    let one = arc(first, length);
    if barred == barred.rotate_left(HALF_TURN) {
        return [one, one.rotate_left(HALF_TURN)];
    }
    let (other_length, other_first) = longest(barred | one);
    [one, arc(other_first, other_length)]
}

/// A move has a facing if any of these sectors is in it. A short one lies on the side between two.
pub(super) fn sectors_of(grid_move: &Move) -> [usize; 2] {
    let back = usize::from(grid_move.index < SECTOR_COUNT);
    [
        grid_move.sector,
        (grid_move.sector + SECTOR_COUNT - back) % SECTOR_COUNT,
    ]
}
