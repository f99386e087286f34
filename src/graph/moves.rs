//! The moves between cell centres, and the patches and squares that each one crosses.

use std::str::FromStr;
use std::sync::LazyLock;

use nalgebra::{Point2, Vector2};

use crate::Error;
use crate::terrain::{TOUCH_CELLS, crossings};

/// The most cells that a move spans in either direction.
pub(crate) const LONGEST_REACH: i32 = 8;

/// Which moves join the cells of the grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Moves {
    /// To the four cells that share a side.
    Four,
    /// To the eight neighbours.
    Eight,
    /// Every heading within two cells.
    Sixteen,
    /// Every heading within three cells.
    ThirtyTwo,
    /// Every heading within four cells.
    FortyEight,
    /// Sixteen everywhere, and each heading within eight cells wherever shorter moves cannot stand in for it.
    #[default]
    Adaptive,
}

impl Moves {
    pub(crate) fn list(self) -> &'static [Move] {
        let count = match self {
            Self::Four => 4,
            Self::Eight => 8,
            Self::Sixteen => 16,
            Self::ThirtyTwo => 32,
            Self::FortyEight => 48,
            Self::Adaptive => ALL.len(),
        };
        &ALL[..count]
    }

    /// How many of the list's first moves are kept wherever they are allowed.
    pub(crate) fn always_kept(self) -> usize {
        if self == Self::Adaptive {
            Self::Sixteen
        } else {
            self
        }
        .list()
        .len()
    }

    pub(crate) fn are_to_neighbours(self) -> bool {
        self.reach() == 1
    }

    pub(crate) fn reach(self) -> i32 {
        self.list()
            .last()
            .map_or(1, |longest| longest.step.abs().max())
    }
}

impl FromStr for Moves {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fixed = [
            Self::Four,
            Self::Eight,
            Self::Sixteen,
            Self::ThirtyTwo,
            Self::FortyEight,
        ];
        let named = fixed
            .into_iter()
            .find(|moves| text.trim().parse() == Ok(moves.list().len()));
        named.ok_or_else(|| {
            Error::setting(
                "--moves",
                format!("'{text}' is not one of 4, 8, 16, 32 and 48"),
            )
        })
    }
}

/// A move's geometry, which is the same from every cell. Places are relative to the cell that it leaves.
#[derive(Debug)]
pub(crate) struct Move {
    pub step: Vector2<i32>,
    pub parts: Vec<Part>,
    /// The cells whose squares it touches, if only at a corner.
    pub touched: Vec<Vector2<i32>>,
    /// The two shorter moves, one to each side, that add up to it.
    pub halves: Option<[usize; 2]>,
}

/// A move's crossing of one patch.
#[derive(Debug)]
pub(crate) struct Part {
    pub patch: Vector2<i32>,
    pub within: [Vector2<f32>; 2],
    /// Its share of the move; 0 for the second patch beside a border.
    pub share: f32,
    /// The cells whose cost factors it pays, each with the shares of the part at which it enters and leaves.
    pub squares: Vec<(Vector2<i32>, [f32; 2])>,
}

/// All moves, the nearest first, so that each smaller set is a prefix.
static ALL: LazyLock<Vec<Move>> = LazyLock::new(|| {
    let span = || -LONGEST_REACH..=LONGEST_REACH;
    let is_in_lowest_terms =
        |step: &Vector2<i32>| (2..=LONGEST_REACH).all(|n| step.x % n != 0 || step.y % n != 0);
    let mut steps: Vec<_> = span()
        .flat_map(|y| span().map(move |x| Vector2::new(x, y)))
        .filter(is_in_lowest_terms)
        .collect();
    steps.sort_by_key(|step| (step.abs().max(), step.abs().min()));
    let halves = |index: usize| {
        let (step, shorter) = (steps[index], &steps[..index]);
        let mut beside = shorter
            .iter()
            .enumerate()
            .filter(|(_, half)| half.perp(&step) == 1);
        beside.find_map(|(first, half)| {
            Some([
                first,
                shorter.iter().position(|other| half + other == step)?,
            ])
        })
    };
    steps
        .iter()
        .enumerate()
        .map(|(index, &step)| trace(step, halves(index)))
        .collect()
});

fn trace(step: Vector2<i32>, halves: Option<[usize; 2]>) -> Move {
    // Traced in the middle of a raster, where a border has a patch on both sides.
    const MIDDLE: i64 = 2 * LONGEST_REACH as i64;
    let relative =
        |column: i64, row: i64| Vector2::new((column - MIDDLE) as i32, (row - MIDDLE) as i32);
    let from = Point2::new(MIDDLE as f64, MIDDLE as f64);
    let mut parts = Vec::new();
    crossings(
        [from, from + step.cast()],
        from.coords * 2.0,
        TOUCH_CELLS,
        |crossing| {
            let mut squares = Vec::new();
            crossing.squares(|column, row, shares| {
                squares.push((relative(column, row), shares.map(|share| share as f32)))
            });
            parts.push(Part {
                patch: relative(crossing.column, crossing.row),
                within: crossing.within.map(|at| at.cast()),
                share: if crossing.is_twin {
                    0.0
                } else {
                    (crossing.t[1] - crossing.t[0]) as f32
                },
                squares,
            });
            true
        },
    );
    let between = |end: i32| end.min(0)..=end.max(0);
    let cells = between(step.y).flat_map(|y| between(step.x).map(move |x| Vector2::new(x, y)));
    let touched = cells
        .filter(|cell| 2 * cell.perp(&step).abs() <= step.abs().sum())
        .collect();
    Move {
        step,
        parts,
        touched,
        halves,
    }
}
