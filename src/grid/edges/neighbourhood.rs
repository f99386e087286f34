//! The ground around one tile, copied out so that a row of cells is checked at once.
//!
//! Each quantity has its own array (a structure of arrays), so a vector loads it for eight cells side by side. Each
//! yes-or-no fact has a word for a row, so one `&` applies it to the whole row. Columns and rows here count from the
//! corner of the apron around the tile.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use crate::grid::bits::bits_in;
use crate::grid::moves::LONGEST_REACH;
use crate::grid::tile::{SIDE, Siting, Tile};
use crate::legs::LegValidator;
use crate::terrain::Raster;

/// The cells kept on each side of a tile. The sixteen short moves are checked up to a whole reach outside it, and
/// read up to three cells farther; one more makes a row a whole number of vectors.
pub(super) const APRON: usize = LONGEST_REACH as usize + 4;
/// The cells along the side of a tile with its apron.
pub(super) const SPAN: usize = SIDE + 2 * APRON;
/// The tile's own columns, and its own rows.
pub(super) const OWN: Range<usize> = APRON..APRON + SIDE;
/// The same as the bits of a row.
pub(super) const OWN_COLUMNS: u64 = bits_in(OWN);
/// The columns, and the rows, in which a move from the tile or into it can have its other end.
pub(super) const WITHIN_REACH: Range<usize> =
    OWN.start - LONGEST_REACH as usize..OWN.end + LONGEST_REACH as usize;
/// From a cell of a [`Sheet`] to the one below it: a value for each bit of a row's flags.
pub(super) const STRIDE: usize = u64::BITS as usize;
/// A spare row lets a vector be loaded from the end of the last.
const SHEET_LENGTH: usize = (SPAN + 1) * STRIDE;
/// Keeps ground that is just at a ceiling's limit open, in single precision. The exact check decides it.
const CEILING_SLACK_M: f64 = 0.01;

/// A value for each cell, or for the patch whose top left corner it is.
pub(super) type Sheet = [f32; SHEET_LENGTH];
/// A bit for each cell or patch, in a word for each row.
pub(super) type Flags = [u64; SPAN];

pub(super) const NO_FLAGS: Flags = [0; SPAN];

/// On a patch, the height at `(x, y)` is its corner's plus `east * x + south * y + twist * x * y`.
pub(super) struct Neighbourhood {
    /// The raster's cell at index 0.
    origin: Vector2<i64>,
    pub siting: Siting,
    pub heights_m: Sheet,
    /// The rise along each patch's top side.
    pub east_m: Sheet,
    /// The rise down its left side.
    pub south_m: Sheet,
    /// How much more its bottom side rises than its top.
    pub twist_m: Sheet,
    /// The cost factors. They mean nothing if the legs have none.
    pub factors: Sheet,
    /// Cells at which a move may start or end.
    pub standing: Flags,
    /// Patches with a missing corner, if there are any.
    pub void_patches: Option<Flags>,
    /// Cells whose squares no move may touch, if there are any.
    pub blocked_cells: Option<Flags>,
}

/// The part of a neighbourhood that is read.
struct Extent {
    /// The columns that are wanted, and also the rows.
    wanted: Range<usize>,
    /// Those of the columns that the raster has.
    columns: Range<usize>,
    /// Those of the rows that it has.
    rows: Range<usize>,
}

impl Extent {
    #[inline(always)]
    fn new(legs: &LegValidator, origin: Vector2<i64>, reach: usize) -> Self {
        let frame = legs.terrain.frame();
        let wanted = OWN.start - reach..OWN.end + reach;
        let on_raster = |origin: i64, size: usize| {
            let start = (-origin).max(wanted.start as i64);
            let end = (size as i64 - origin).min(wanted.end as i64);
            start as usize..end as usize
        };
        Self {
            columns: on_raster(origin.x, frame.width()),
            rows: on_raster(origin.y, frame.height()),
            wanted,
        }
    }

    /// Copies the wanted cells of a raster into a sheet whose index 0 is at `origin`.
    #[inline(always)]
    fn copy(&self, raster: &Raster, origin: Vector2<i64>, sheet: &mut Sheet) {
        let first_column = origin.x + self.wanted.start as i64;
        for row in self.wanted.clone() {
            let values = &mut sheet[row * STRIDE..][self.wanted.clone()];
            raster.copy_row(first_column, origin.y + row as i64, values);
        }
    }

    /// Sets the flag of each cell of the raster whose value passes a test.
    #[inline(always)]
    fn flag(&self, sheet: &Sheet, test: impl Fn(f32) -> bool + Copy, flags: &mut Flags) {
        for row in self.rows.clone() {
            flags[row] |= row_flags(sheet, row, test) & bits_in(self.columns.clone());
        }
    }
}

impl Neighbourhood {
    pub fn new() -> Box<Self> {
        let sheet = [0.0; SHEET_LENGTH];
        Box::new(Self {
            origin: Vector2::zeros(),
            siting: Siting::Centres,
            heights_m: sheet,
            east_m: sheet,
            south_m: sheet,
            twist_m: sheet,
            factors: sheet,
            standing: NO_FLAGS,
            void_patches: None,
            blocked_cells: None,
        })
    }

    /// Reads a tile and `reach` cells around it. What lies farther out is left from other tiles.
    #[inline(always)]
    pub fn read(&mut self, legs: &LegValidator, siting: Siting, tile: Tile, reach: usize) {
        self.siting = siting;
        self.origin = tile.map(|index| i64::from(index) * SIDE as i64 - APRON as i64);
        let extent = Extent::new(legs, self.origin, reach);
        self.read_layers(legs, &extent);
        self.read_heights(legs, &extent);
        self.extend_past_edges(&extent);
        self.shape_patches(&extent);
    }

    /// Where a cell of the neighbourhood is in the raster.
    pub fn place(&self, column: usize, row: usize) -> Point2<f64> {
        Point2::new(
            (self.origin.x + column as i64) as f64,
            (self.origin.y + row as i64) as f64,
        )
    }

    /// Where the node of one of its cells is.
    pub fn node(&self, column: usize, row: usize) -> Point2<f64> {
        self.place(column, row) + self.siting.shift()
    }

    /// Closes the nodes that are past the outermost centres, or that are under `inset` columns and rows inside them.
    pub fn keep_inside(&mut self, last: Vector2<f64>, inset: Vector2<f64>) {
        let first_node = self.node(0, 0);
        let inside = |axis: usize| {
            let inset = inset[axis].max(0.0);
            let start = (inset - first_node[axis]).ceil() as usize;
            let end = (last[axis] - inset - first_node[axis] + 1.0) as usize;
            start.min(SPAN)..end.clamp(start.min(SPAN), SPAN)
        };
        let (columns, rows) = (bits_in(inside(0)), inside(1));
        for (row, standing) in self.standing.iter_mut().enumerate() {
            *standing &= if rows.contains(&row) { columns } else { 0 };
        }
    }

    /// Reads the masks and the cost factors. The masks pass through the sheet of heights, so this comes first.
    #[inline(always)]
    fn read_layers(&mut self, legs: &LegValidator, extent: &Extent) {
        let mut blocked = NO_FLAGS;
        for mask in &legs.obstacles.masks {
            extent.copy(mask.values(), self.origin, &mut self.heights_m);
            extent.flag(&self.heights_m, |value| value != 0.0, &mut blocked);
        }
        if let Some(factors) = &legs.obstacles.factors {
            extent.copy(factors.values(), self.origin, &mut self.factors);
            if legs.obstacles.may_block {
                extent.flag(&self.factors, f32::is_nan, &mut blocked);
            }
        }
        self.blocked_cells = if_any(blocked);
    }

    #[inline(always)]
    fn read_heights(&mut self, legs: &LegValidator, extent: &Extent) {
        extent.copy(legs.terrain.heights(), self.origin, &mut self.heights_m);
        let highest_m = match legs.band() {
            Some(band) => (band.ceiling_m - band.lowest_m + CEILING_SLACK_M) as f32,
            None => f32::INFINITY,
        };
        // A cell with no data is NaN, and so fails even against infinity.
        let is_low_enough = |height_m| height_m <= highest_m;
        self.standing = NO_FLAGS;
        extent.flag(&self.heights_m, is_low_enough, &mut self.standing);
    }

    /// A move along the raster's edge has ground on one side only. Carrying the slope on for one cell makes
    /// the other side agree with it.
    fn extend_past_edges(&mut self, extent: &Extent) {
        for row in extent.wanted.clone() {
            self.extend_line(&extent.columns, &extent.wanted, |x| row * STRIDE + x);
        }
        for column in extent.wanted.clone() {
            self.extend_line(&extent.rows, &extent.wanted, |y| y * STRIDE + column);
        }
    }

    /// `index` gives the index in a sheet of each place along the line.
    fn extend_line(
        &mut self,
        known: &Range<usize>,
        wanted: &Range<usize>,
        index: impl Fn(usize) -> usize,
    ) {
        let heights_m = &mut self.heights_m;
        let mut carry_on = |inside: usize, edge: usize, outside: usize| {
            heights_m[index(outside)] = 2.0 * heights_m[index(edge)] - heights_m[index(inside)];
        };
        if known.start > wanted.start {
            carry_on(known.start + 1, known.start, known.start - 1);
        }
        if known.end < wanted.end {
            carry_on(known.end - 2, known.end - 1, known.end);
        }
    }

    /// Works out each patch's rises and twist from its corners.
    #[inline(always)]
    fn shape_patches(&mut self, extent: &Extent) {
        let patches = extent.wanted.start..extent.wanted.end - 1;
        let mut void = NO_FLAGS;
        for row in patches.clone() {
            let upper = &self.heights_m[row * STRIDE..][..SPAN + 1];
            let lower = &self.heights_m[(row + 1) * STRIDE..][..SPAN + 1];
            let east = &mut self.east_m[row * STRIDE..][..SPAN];
            let south = &mut self.south_m[row * STRIDE..][..SPAN];
            let twist = &mut self.twist_m[row * STRIDE..][..SPAN];
            for x in 0..SPAN {
                east[x] = upper[x + 1] - upper[x];
                south[x] = lower[x] - upper[x];
                twist[x] = (lower[x + 1] - lower[x]) - (upper[x + 1] - upper[x]);
            }
            // The twist is made of all four corners, so it is NaN if any is missing.
            void[row] = row_flags(&self.twist_m, row, f32::is_nan) & bits_in(patches.clone());
        }
        self.void_patches = if_any(void);
    }
}

/// The flags of the cells that lie `by` from those of a row, each in the place of the cell that it lies from.
#[inline(always)]
pub(super) fn shifted(flags: &Flags, row: usize, by: Vector2<i32>) -> u64 {
    // A rotation shifts either way with no branch. No flag is set near enough to an end of the word to come round
    // into a column that is used.
    let word = flags.get(row.wrapping_add_signed(by.y as isize));
    word.map_or(0, |word| word.rotate_right(by.x as u32))
}

/// Each of some rows of `cells`, with the flags that lie `by` from it as [`shifted`] gives them. Those rows must all
/// be in the neighbourhood, so that a loop over the pairs is a few vector operations.
#[inline(always)]
pub(super) fn beside_shifted<'a>(
    cells: &'a mut Flags,
    rows: Range<usize>,
    flags: &'a Flags,
    by: Vector2<i32>,
) -> impl Iterator<Item = (&'a mut u64, u64)> {
    let words = &flags[rows.start.wrapping_add_signed(by.y as isize)..][..rows.len()];
    let moved = words.iter().map(move |word| word.rotate_right(by.x as u32));
    cells[rows].iter_mut().zip(moved)
}

/// In some rows, keeps those of `cells` that have a flag lying `by` from them.
#[inline(always)]
pub(super) fn and_shifted(cells: &mut Flags, rows: Range<usize>, flags: &Flags, by: Vector2<i32>) {
    for (cells, flags) in beside_shifted(cells, rows, flags, by) {
        *cells &= flags;
    }
}

/// The same for those that have none.
#[inline(always)]
pub(super) fn and_not_shifted(
    cells: &mut Flags,
    rows: Range<usize>,
    flags: &Flags,
    by: Vector2<i32>,
) {
    for (cells, flags) in beside_shifted(cells, rows, flags, by) {
        *cells &= !flags;
    }
}

#[inline(always)]
fn if_any(flags: Flags) -> Option<Flags> {
    (flags != NO_FLAGS).then_some(flags)
}

/// A bit for each value of a row that passes a test.
#[inline(always)]
fn row_flags(sheet: &Sheet, row: usize, test: impl Fn(f32) -> bool + Copy) -> u64 {
    // In halves, as the loop vectorises best when its word is as wide as its values.
    const HALF: usize = STRIDE / 2;
    let values = &sheet[row * STRIDE..][..STRIDE];
    let low = half_flags(&values[..HALF], test);
    let high = half_flags(&values[HALF..], test);
    u64::from(low) | u64::from(high) << HALF
}

#[inline(always)]
fn half_flags(values: &[f32], test: impl Fn(f32) -> bool) -> u32 {
    let mut flags = 0;
    for (x, &value) in values.iter().enumerate() {
        flags |= u32::from(test(value)) << x;
    }
    flags
}
