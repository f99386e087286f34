//! A grid of numbers, held in tiles that are read from their source on first touch.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::window::Window;
use crate::threads;
use crate::{Error, Result};
use rustc_hash::FxHashMap;

const SHIFT: usize = 8;
const TILE: usize = 1 << SHIFT;
const WITHIN: usize = TILE - 1;
/// Above this, a pass over the whole raster streams it and keeps no tile.
const MOST_CELLS_KEPT_BY_A_SCAN: usize = 1 << 26;

type Tile = Arc<[f32; TILE * TILE]>;

/// Where a raster's values come from. It is asked only for the parts that are used, and what it gives is kept.
///
/// So its values must never change. To change a planner's ground, give it an [`Edit`](crate::Edit).
pub trait Source: Send + Sync {
    /// Fills `values` row by row, with NaN for no data. `window` lies inside the raster.
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()>;

    /// The columns and rows of the blocks that the source decodes as a whole.
    fn block(&self) -> (usize, usize) {
        (1, 1)
    }
}

/// Values that are already in memory, row by row.
pub(crate) struct Stored {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Source for Stored {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        for (row, out) in (window.row..).zip(values.chunks_exact_mut(window.width)) {
            out.copy_from_slice(&self.values[row * self.width + window.column..][..window.width]);
        }
        Ok(())
    }
}

/// The range of a raster's values and how many are missing.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The least and the greatest value, unless no cell has one.
    pub range: Option<(f32, f32)>,
    /// The mean of the cells that have a value, or 0.
    pub mean: f64,
    /// The number of cells with no data.
    pub void_cells: u64,
}

pub(crate) struct Raster {
    width: usize,
    height: usize,
    tiles_across: usize,
    tiles: Vec<OnceLock<Tile>>,
    /// Columns and rows read at once: whole tiles that cover one block of the source.
    batch: (usize, usize),
    batch_locks: Vec<Mutex<()>>,
    source: Arc<dyn Source>,
    /// The tiles that no longer hold what the source gives, by their indices.
    edited: FxHashMap<usize, Tile>,
    failure: OnceLock<Error>,
    tiles_held: AtomicUsize,
    /// One for each batch.
    tallies: Vec<OnceLock<Tally>>,
    statistics: OnceLock<Result<Statistics>>,
}

impl fmt::Debug for Raster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Raster({} x {})", self.width, self.height)
    }
}

impl Raster {
    pub fn new(width: usize, height: usize, source: Arc<dyn Source>) -> Self {
        let (block_width, block_height) = source.block();
        let batch = (
            block_width.clamp(1, width).next_multiple_of(TILE),
            block_height.clamp(1, height).next_multiple_of(TILE),
        );
        let tiles_across = width.div_ceil(TILE);
        let batch_count = width.div_ceil(batch.0) * height.div_ceil(batch.1);
        Self {
            width,
            height,
            tiles_across,
            tiles: (0..tiles_across * height.div_ceil(TILE))
                .map(|_| OnceLock::new())
                .collect(),
            batch,
            batch_locks: (0..batch_count).map(|_| Mutex::new(())).collect(),
            source,
            edited: FxHashMap::default(),
            tallies: vec![OnceLock::new(); batch_count],
            failure: OnceLock::new(),
            tiles_held: AtomicUsize::new(0),
            statistics: OnceLock::new(),
        }
    }

    /// The same values with no tile read yet, and no failure remembered.
    pub fn reopened(&self) -> Self {
        let mut fresh = Self::new(self.width, self.height, Arc::clone(&self.source));
        fresh.edited.clone_from(&self.edited);
        if let Some(Ok(known)) = self.statistics.get() {
            fresh.statistics.get_or_init(|| Ok(*known));
        }
        fresh
    }

    /// The same with other values in a window, which lies inside it. The two share every tile that this leaves alone.
    pub fn with_values(&self, window: Window, values: &[f32]) -> Result<Self> {
        let known = Vec::from_iter(
            values
                .iter()
                .map(|&it| if it.is_finite() { it } else { f32::NAN }),
        );
        let mut edited = self.reopened();
        edited.statistics.take();
        edited.adopt_tiles(self, None);
        for block in window.blocks(TILE) {
            let square = Window::new(block.x * TILE, block.y * TILE, TILE, TILE);
            let mut tile = edited.tile(square.column, square.row).clone();
            window.copy_into(&known, square, &mut Arc::make_mut(&mut tile)[..]);
            let index = block.y * self.tiles_across + block.x;
            edited.tiles[index] = tile.clone().into();
            edited.edited.insert(index, tile);
        }
        for (batch, tally) in self.tallies.iter().enumerate() {
            if self.health().is_ok() && self.batch_window(batch).overlap(window).is_none() {
                edited.tallies[batch] = tally.clone();
            }
        }
        edited.health().map(|()| edited)
    }

    /// Takes the tiles that another raster of its size has read, but for those that meet a window in which the two differ.
    pub fn adopt_tiles(&mut self, other: &Self, differing: Option<Window>) {
        self.tiles.clone_from(&other.tiles);
        for block in differing.into_iter().flat_map(|window| window.blocks(TILE)) {
            self.tiles[block.y * self.tiles_across + block.x].take();
        }
        // This is asked last, since a tile may be spoiled at any moment.
        if other.health().is_err() {
            self.tiles.fill(OnceLock::new());
        }
        self.tiles_held = self
            .tiles
            .iter()
            .filter(|tile| tile.get().is_some())
            .count()
            .into();
    }

    /// The first failure of the source so far. The tiles that it spoiled read as no data.
    pub fn health(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn read_without_keeping(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.source.read(window, values)?;
        for block in window.blocks(TILE).filter(|_| !self.edited.is_empty()) {
            if let Some(tile) = self.edited.get(&(block.y * self.tiles_across + block.x)) {
                Window::new(block.x * TILE, block.y * TILE, TILE, TILE).copy_into(
                    &tile[..],
                    window,
                    values,
                );
            }
        }
        Ok(())
    }

    pub fn block(&self) -> (usize, usize) {
        self.source.block()
    }

    /// The memory that the tiles read so far take.
    pub fn bytes(&self) -> usize {
        self.tiles_held.load(Ordering::Relaxed) * size_of::<[f32; TILE * TILE]>()
    }

    /// The value of a cell: NaN where there is no data, and outside the raster.
    #[inline]
    pub fn get(&self, column: i64, row: i64) -> f32 {
        let (column, row) = (column as usize, row as usize);
        if column >= self.width || row >= self.height {
            return f32::NAN;
        }
        self.tile(column, row)[(row & WITHIN) * TILE + (column & WITHIN)]
    }

    /// A cell and those to its right, below it, and below right.
    #[inline]
    pub fn corners(&self, column: i64, row: i64) -> [f32; 4] {
        let (x, y) = (column as usize, row as usize);
        if x < self.width && y < self.height && x & WITHIN != WITHIN && y & WITHIN != WITHIN {
            let (tile, at) = (self.tile(x, y), (y & WITHIN) * TILE + (x & WITHIN));
            [tile[at], tile[at + 1], tile[at + TILE], tile[at + TILE + 1]]
        } else {
            self.corners_across_tiles(column, row)
        }
    }

    #[cold]
    fn corners_across_tiles(&self, column: i64, row: i64) -> [f32; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| self.get(column + right, row + down))
    }

    /// The cells `corner + (stair + i) * onward + (rises[stair] + j) * aside`, indexed by `j`, `i` and `stair`.
    /// The steps are one cell along each axis, and no rise is over 8.
    #[inline(always)]
    pub fn staircase(
        &self,
        corner: [i64; 2],
        [onward, aside]: [[i64; 2]; 2],
        rises: [u32; 8],
    ) -> [[[f32; 8]; 2]; 3] {
        let cell =
            |i: i64, j: i64| [0, 1].map(|axis| corner[axis] + i * onward[axis] + j * aside[axis]);
        let ([x, y], [far_x, far_y]) = (
            corner.map(|at| at as usize),
            cell(8, i64::from(rises[7]) + 2).map(|at| at as usize),
        );
        let mut values = [[[0.0; 8]; 2]; 3];
        if ((x ^ far_x) | (y ^ far_y)) >> SHIFT == 0
            && x.max(far_x) < self.width
            && y.max(far_y) < self.height
        {
            let (tile, first) = (&**self.tile(x, y), (y & WITHIN) * TILE + (x & WITHIN));
            let [onward, aside] = [onward, aside].map(|[right, down]| down * TILE as i64 + right);
            for (stair, &rise) in rises.iter().enumerate() {
                let at = first as i64 + stair as i64 * onward + i64::from(rise) * aside;
                for (j, values) in (0..).zip(&mut values) {
                    values[0][stair] = tile[(at + j * aside) as usize % tile.len()];
                    values[1][stair] = tile[(at + j * aside + onward) as usize % tile.len()];
                }
            }
        } else {
            for (index, value) in values
                .as_flattened_mut()
                .as_flattened_mut()
                .iter_mut()
                .enumerate()
            {
                let [column, row] = cell(
                    (index % 8 + index / 8 % 2) as i64,
                    i64::from(rises[index % 8]) + index as i64 / 16,
                );
                *value = self.get(column, row);
            }
        }
        values
    }

    /// Copies the square whose corner is at a multiple of its side, with NaN for the part outside the raster.
    #[inline(always)]
    pub fn copy_square<const SIDE: usize>(
        &self,
        column: usize,
        row: usize,
        out: &mut [[f32; SIDE]; SIDE],
    ) {
        const { assert!(TILE.is_multiple_of(SIDE)) };
        if column >= self.width || row >= self.height {
            return out.fill([f32::NAN; SIDE]);
        }
        let first = (row & WITHIN) * TILE + (column & WITHIN);
        let lines = self.tile(column, row)[first..].chunks(TILE);
        for (out, line) in out.iter_mut().zip(lines) {
            out.copy_from_slice(&line[..SIDE]);
        }
    }

    /// Copies a stretch of one row, with NaN for the part outside the raster.
    pub fn copy_row(&self, column: i64, row: i64, out: &mut [f32]) {
        let before = if (row as usize) < self.height {
            ((-column).max(0) as usize).min(out.len())
        } else {
            out.len()
        };
        let (outside, mut rest) = out.split_at_mut(before);
        outside.fill(f32::NAN);
        let (mut x, y) = (column.max(0) as usize, row as usize);
        while !rest.is_empty() && x < self.width {
            let (now, later) = rest.split_at_mut(rest.len().min(TILE - (x & WITHIN)));
            now.copy_from_slice(
                &self.tile(x, y)[(y & WITHIN) * TILE + (x & WITHIN)..][..now.len()],
            );
            (x, rest) = (x + now.len(), later);
        }
        rest.fill(f32::NAN);
    }

    #[inline]
    fn tile(&self, column: usize, row: usize) -> &Tile {
        let slot = &self.tiles[(row >> SHIFT) * self.tiles_across + (column >> SHIFT)];
        slot.get().unwrap_or_else(|| self.load(column, row, slot))
    }

    #[cold]
    fn load<'a>(&'a self, column: usize, row: usize, wanted: &'a OnceLock<Tile>) -> &'a Tile {
        let batch = row / self.batch.1 * self.width.div_ceil(self.batch.0) + column / self.batch.0;
        let _one_reader = self.batch_locks[batch]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if wanted.get().is_none() {
            let (window, values) = self.read_batch(batch);
            for top in (0..window.height).step_by(TILE) {
                for left in (0..window.width).step_by(TILE) {
                    let mut tile = void_tile();
                    let square = Window::new(window.column + left, window.row + top, TILE, TILE);
                    window.copy_into(&values, square, &mut Arc::make_mut(&mut tile)[..]);
                    let index = ((window.row + top) >> SHIFT) * self.tiles_across
                        + ((window.column + left) >> SHIFT);
                    self.tiles[index].get_or_init(|| tile);
                    self.tiles_held.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
        wanted.get_or_init(void_tile)
    }

    fn batch_window(&self, batch: usize) -> Window {
        let across = self.width.div_ceil(self.batch.0);
        let (column, row) = (batch % across * self.batch.0, batch / across * self.batch.1);
        Window {
            column,
            row,
            width: self.batch.0.min(self.width - column),
            height: self.batch.1.min(self.height - row),
        }
    }

    fn read_batch(&self, batch: usize) -> (Window, Vec<f32>) {
        let window = self.batch_window(batch);
        let mut values = vec![f32::NAN; window.width * window.height];
        if let Err(error) = self.read_without_keeping(window, &mut values) {
            self.failure.get_or_init(|| error);
            values.fill(f32::NAN);
        }
        for value in &mut values {
            *value = if value.is_finite() { *value } else { f32::NAN };
        }
        (window, values)
    }

    /// Reads the whole raster, on all cores, the first time that it is asked.
    pub fn statistics(&self) -> Result<Statistics> {
        // Not computed inside the cell: a waiting worker may be handed a job that asks again.
        if let Some(known) = self.statistics.get() {
            return known.clone();
        }
        let tallies = threads::map(self.tallies.iter().enumerate(), |(batch, tally)| {
            *tally.get_or_init(|| self.tally(batch))
        });
        let all = tallies.into_iter().fold(Tally::EMPTY, Tally::with);
        let statistics = self.health().map(|()| Statistics {
            range: (all.count > 0).then_some((all.least, all.greatest)),
            mean: all.sum / all.count.max(1) as f64,
            void_cells: (self.width * self.height) as u64 - all.count,
        });
        self.statistics.get_or_init(|| statistics).clone()
    }

    fn tally(&self, batch: usize) -> Tally {
        let window = self.batch_window(batch);
        if self.width * self.height > MOST_CELLS_KEPT_BY_A_SCAN {
            return self
                .read_batch(batch)
                .1
                .chunks(TILE * TILE)
                .map(Tally::of)
                .fold(Tally::EMPTY, Tally::with);
        }
        let mut tally = Tally::EMPTY;
        for row in (window.row..window.row + window.height).step_by(TILE) {
            for column in (window.column..window.column + window.width).step_by(TILE) {
                tally = tally.with(Tally::of(&self.tile(column, row)[..]));
            }
        }
        tally
    }
}

fn void_tile() -> Tile {
    Arc::<[f32]>::from_iter(std::iter::repeat_n(f32::NAN, TILE * TILE))
        .try_into()
        .unwrap_or_else(|_| unreachable!("the length is the tile's"))
}

#[derive(Clone, Copy)]
struct Tally {
    least: f32,
    greatest: f32,
    sum: f64,
    count: u64,
}

impl Tally {
    const EMPTY: Self = Self {
        least: f32::INFINITY,
        greatest: f32::NEG_INFINITY,
        sum: 0.0,
        count: 0,
    };

    fn of(values: &[f32]) -> Self {
        // Separate lanes let the compiler use SIMD. Comparisons with NaN are false, which skips it.
        const LANES: usize = 16;
        let (mut least, mut greatest) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        let (mut sum, mut count) = ([0.0_f32; LANES], [0_u32; LANES]);
        let (whole, rest) = values.as_chunks::<LANES>();
        let padded = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::NAN));
        for chunk in whole.iter().chain([&padded]) {
            for (lane, &value) in chunk.iter().enumerate() {
                least[lane] = if value < least[lane] {
                    value
                } else {
                    least[lane]
                };
                greatest[lane] = if value > greatest[lane] {
                    value
                } else {
                    greatest[lane]
                };
                sum[lane] += if value.is_nan() { 0.0 } else { value };
                count[lane] += u32::from(!value.is_nan());
            }
        }
        (0..LANES)
            .map(|i| Self {
                least: least[i],
                greatest: greatest[i],
                sum: sum[i].into(),
                count: count[i].into(),
            })
            .fold(Self::EMPTY, Self::with)
    }

    fn with(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            sum: self.sum + other.sum,
            count: self.count + other.count,
        }
    }
}
