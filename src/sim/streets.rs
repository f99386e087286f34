//! An irregular, connected grid of streets.

use std::ops::Range;

use super::random::hash;
use crate::GridPoint;

const STREET_CELLS: Range<usize> = 3..6;
const BLOCK_CELLS: Range<usize> = 8..21;
/// One block with a street all round it.
pub(super) const LEAST_SIDE_CELLS: usize = 2 * STREET_CELLS.start + BLOCK_CELLS.start;
/// One crossing in so many has a street built over.
const CROSSINGS_PER_CLOSURE: u64 = 4;

/// A mask, row by row, that is 1 on blocks and 0 on streets; and the middle of each crossing.
pub(super) fn lay_out(seed: u64, columns: usize, rows: usize) -> (Vec<f32>, Vec<GridPoint>) {
    let (avenues, streets) = (lines(hash(seed, 0), columns), lines(hash(seed, 1), rows));
    let (mut mask, mut crossings) = (vec![1.0; columns * rows], Vec::new());
    let mut pave = |across: Range<usize>, down: Range<usize>| {
        down.for_each(|row| mask[row * columns..][across.clone()].fill(0.0));
    };
    for (j, street) in streets.iter().enumerate() {
        for (i, avenue) in avenues.iter().enumerate() {
            // A crossing loses its way west or its way north but never both, so each leads to the top left one.
            let is_inner =
                (1..avenues.len() - 1).contains(&i) && (1..streets.len() - 1).contains(&j);
            let draw = hash(hash(seed, 2), crossings.len() as u64) % (2 * CROSSINGS_PER_CLOSURE);
            if i > 0 && !(is_inner && draw == 0) {
                pave(avenues[i - 1].start..avenue.end, street.clone());
            }
            if j > 0 && !(is_inner && draw == 1) {
                pave(avenue.clone(), streets[j - 1].start..street.end);
            }
            let [column, row] = [avenue, street].map(|line| (line.start + line.len() / 2) as f64);
            crossings.push(GridPoint::new(column, row));
        }
    }
    (mask, crossings)
}

/// The cells that streets take along one side, with a street at each end.
fn lines(seed: u64, cells: usize) -> Vec<Range<usize>> {
    let pick = |from: Range<usize>, key: usize| {
        from.start + (hash(seed, key as u64) % from.len() as u64) as usize
    };
    let (mut lines, mut line, last) = (
        Vec::new(),
        0..STREET_CELLS.start,
        cells - STREET_CELLS.start..cells,
    );
    while line.end + BLOCK_CELLS.start <= last.start {
        let start = line.end + pick(BLOCK_CELLS, 2 * lines.len());
        lines.push(line);
        line = start..start + pick(STREET_CELLS, 2 * lines.len() + 1);
    }
    lines.push(last);
    lines
}
