//! The moves between cell centres, and the patches and squares that each one crosses.
//!
//! A move is an offset in lowest terms: (4, 2) is none, as it is (2, 1) twice. Each move longer than those to the four
//! sides is the sum of the two shorter ones that are nearest to it in heading, as a fraction in a Farey sequence is the
//! mediant of its neighbours. [`Moves::Adaptive`] keeps a long move only where those two halves cannot stand in for it.
//!
//! A move crosses the same patches from every cell, so each is traced once, with the terrain's own walk.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::LazyLock;

use nalgebra::{Point2, Vector2};

use super::tile::Siting;
use crate::error::Error;
use crate::message::Setting;
use crate::terrain::{TOUCH_CELLS, crossings};

/// The most cells that a move spans in either direction.
pub(super) const LONGEST_REACH: i32 = 8;

/// The sectors into which the sixteen short moves cut the compass.
pub(super) const SECTOR_COUNT: usize = 16;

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
    /// The sets that users choose by their count.
    const FIXED: [Self; 5] = [
        Self::Four,
        Self::Eight,
        Self::Sixteen,
        Self::ThirtyTwo,
        Self::FortyEight,
    ];

    /// The moves, the shortest first.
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

    /// The same moves between nodes that are sited so.
    pub(crate) fn list_for(self, siting: Siting) -> &'static [Move] {
        match siting {
            Siting::Centres => self.list(),
            Siting::Middles => &ALL_FROM_MIDDLES[..self.list().len()],
        }
    }

    /// How many of the list's first moves are kept wherever they are allowed.
    pub(crate) fn always_kept(self) -> usize {
        match self {
            Self::Adaptive => Self::Sixteen.list().len(),
            fixed => fixed.list().len(),
        }
    }

    /// Those of the list's first moves that a flood sweeps.
    pub(crate) fn swept(self) -> &'static [Move] {
        let list = self.list();
        &list[..list.len().min(Self::Sixteen.list().len())]
    }

    pub(crate) fn are_to_neighbours(self) -> bool {
        self.reach() == 1
    }

    /// The most cells that any of them spans in either direction.
    pub(crate) fn reach(self) -> i32 {
        let longest = self.list().last();
        longest.map_or(1, |longest| longest.offset.abs().max())
    }
}

impl FromStr for Moves {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let count = text.trim().parse().ok();
        let has_count = |moves: &Self| count == Some(moves.list().len());
        Self::FIXED.into_iter().find(has_count).ok_or_else(|| {
            let problem = format!("'{text}' is not one of 4, 8, 16, 32 and 48");
            Error::setting(Setting::Moves, problem)
        })
    }
}

/// A move's geometry, which is the same from every cell. Places are relative to the cell that it leaves.
#[derive(Debug)]
pub(crate) struct Move {
    /// The cell at which it ends.
    pub offset: Vector2<i32>,
    /// Its place in the list.
    pub index: usize,
    /// The patches that it crosses, in order.
    pub parts: Vec<Part>,
    /// The cells whose squares it touches, if only at a corner. Between middles, a margin deals with the corners.
    pub touched: Vec<Vector2<i32>>,
    /// The indices of the two shorter moves, one to each side, that add up to it.
    pub halves: Option<[usize; 2]>,
    /// The index of the move that goes back.
    pub reverse: usize,
    /// The one that its heading is in. It starts at the side of the same number: see [`sector_sides`].
    pub sector: usize,
}

/// A move's crossing of one patch.
#[derive(Debug)]
pub(crate) struct Part {
    /// The patch's top left cell.
    pub patch: Vector2<i32>,
    /// Where it enters the patch, from 0 to 1 each way.
    pub entry: Vector2<f32>,
    /// Where it leaves.
    pub exit: Vector2<f32>,
    /// Its fraction of the move; 0 for the second patch beside a border.
    pub fraction: f32,
    /// Its stretches in the squares of the patch's corners, each of which has its own cost factor.
    pub stretches: Vec<Stretch>,
}

/// The stretch of a [`Part`] that lies in one cell's square.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stretch {
    pub cell: Vector2<i32>,
    /// The fraction of the part at which it starts.
    pub from: f32,
    /// The fraction at which it ends.
    pub to: f32,
}

impl Stretch {
    /// All of a part, for when there are no cost factors and so the cell does not matter.
    pub const WHOLE: Self = Self {
        cell: Vector2::new(0, 0),
        from: 0.0,
        to: 1.0,
    };
}

/// All moves, the shortest first, so that each smaller set is a prefix.
static ALL: LazyLock<Vec<Move>> = LazyLock::new(|| all(Siting::Centres));
static ALL_FROM_MIDDLES: LazyLock<Vec<Move>> = LazyLock::new(|| all(Siting::Middles));

fn all(siting: Siting) -> Vec<Move> {
    let offsets = offsets();
    let to_move = |(index, &offset): (usize, &Vector2<i32>)| Move {
        offset,
        index,
        parts: parts(offset, siting),
        touched: touched(offset, siting),
        halves: halves(offset, &offsets[..index]),
        reverse: offsets
            .iter()
            .take_while(|&&other| other != -offset)
            .count(),
        sector: sector_of(offset.cast()),
    };
    offsets.iter().enumerate().map(to_move).collect()
}

/// The sector that a step's heading is in. The side that a sector starts at is in it.
#[inline]
pub(super) fn sector_of(step: Vector2<f64>) -> usize {
    let heads_down = step.y > 0.0 || step.y == 0.0 && step.x > 0.0;
    let (first, x, y) = if heads_down {
        (0, step.x, step.y)
    } else {
        (SECTOR_COUNT / 2, -step.x, -step.y)
    };
    // One test for each of the sides from (2, 1) round to (-2, 1).
    let passed = [
        2.0 * y >= x,
        y >= x,
        y >= 2.0 * x,
        0.0 >= x,
        -2.0 * x >= y,
        -x >= y,
        -x >= 2.0 * y,
    ];
    first + passed.into_iter().map(usize::from).sum::<usize>()
}

/// The offsets of the short moves in order round the compass, from that along the rows.
pub(super) fn sector_sides() -> &'static [Vector2<i32>] {
    static SIDES: LazyLock<Vec<Vector2<i32>>> = LazyLock::new(|| {
        let mut sides = offsets()[..SECTOR_COUNT].to_vec();
        sides.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
        sides
    });
    &SIDES
}

/// In radians from the rows' direction, from 0 to a full turn.
fn bearing(offset: &Vector2<i32>) -> f64 {
    let radians = f64::from(offset.y).atan2(offset.x.into());
    radians.rem_euclid(std::f64::consts::TAU)
}

/// Those of all moves, the shortest first.
fn offsets() -> Vec<Vector2<i32>> {
    let span = -LONGEST_REACH..=LONGEST_REACH;
    let mut offsets: Vec<_> = rectangle(span.clone(), span)
        .filter(is_in_lowest_terms)
        .collect();
    offsets.sort_by_key(|offset| (offset.abs().max(), offset.abs().min()));
    offsets
}

/// The cells of a rectangle, row by row.
fn rectangle(
    columns: RangeInclusive<i32>,
    rows: RangeInclusive<i32>,
) -> impl Iterator<Item = Vector2<i32>> {
    rows.flat_map(move |y| columns.clone().map(move |x| Vector2::new(x, y)))
}

fn is_in_lowest_terms(offset: &Vector2<i32>) -> bool {
    (2..=LONGEST_REACH).all(|divisor| offset.x % divisor != 0 || offset.y % divisor != 0)
}

/// Two of `shorter` that add up to `offset`. A cross product of 1 leaves no centre in the triangle that they make.
fn halves(offset: Vector2<i32>, shorter: &[Vector2<i32>]) -> Option<[usize; 2]> {
    for (first, half) in shorter.iter().enumerate() {
        if half.perp(&offset) == 1
            && let Some(second) = shorter.iter().position(|other| half + other == offset)
        {
            return Some([first, second]);
        }
    }
    None
}

fn parts(offset: Vector2<i32>, siting: Siting) -> Vec<Part> {
    // Traced in the middle of a raster, where a border has a patch on both sides.
    const MIDDLE: i64 = 2 * LONGEST_REACH as i64;
    let relative =
        |column: i64, row: i64| Vector2::new((column - MIDDLE) as i32, (row - MIDDLE) as i32);
    let start = Point2::new(MIDDLE as f64, MIDDLE as f64) + siting.shift();
    let leg = [start, start + offset.cast()];
    let last_cell = start.coords * 2.0;

    let mut parts = Vec::new();
    crossings(leg, last_cell, TOUCH_CELLS, |crossing| {
        let mut stretches = Vec::new();
        crossing.squares(|column, row, [from, to]| {
            stretches.push(Stretch {
                cell: relative(column, row),
                from: from as f32,
                to: to as f32,
            });
        });
        let [entry, exit] = crossing.within;
        let [from, to] = crossing.t;
        let fraction = if crossing.is_twin { 0.0 } else { to - from };
        parts.push(Part {
            patch: relative(crossing.column, crossing.row),
            entry: entry.cast(),
            exit: exit.cast(),
            fraction: fraction as f32,
            stretches,
        });
        true
    });
    parts
}

/// The cells whose centres are no farther from the move's line than a square's corner can reach across it.
fn touched(offset: Vector2<i32>, siting: Siting) -> Vec<Vector2<i32>> {
    if siting == Siting::Middles {
        // It starts at a corner of a cell's square, and is the same there as a move between centres is on the patches.
        let squares = parts(offset, Siting::Centres).into_iter();
        return squares.map(|part| part.patch.add_scalar(1)).collect();
    }
    let between = |end: i32| end.min(0)..=end.max(0);
    rectangle(between(offset.x), between(offset.y))
        .filter(|cell| 2 * cell.perp(&offset).abs() <= offset.abs().sum())
        .collect()
}
