//! The tiles of the Copernicus DEM as one raster, on any lattice.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::buckets::{Buckets, Tile};
use super::lattice::{Lattice, Square};
use crate::error::Result;
use crate::terrain::{Source, Window};

/// The side of the blocks in which GLO-30 is stored. Each is downloaded and decoded as a whole.
const BLOCK_CELLS: usize = 1024;
/// A terrain's own tiles are smaller than a block and do not line up with it, so each block is read many times.
/// These take 100 MB.
const MOST_BLOCKS_HELD: usize = 24;
const MOST_TILES_OPEN: usize = 64;
const SEA_LEVEL_M: f32 = 0.0;

pub(super) struct Globe {
    buckets: Buckets,
    /// With `None` for the sea.
    tiles: Recent<Square, Option<Arc<Tile>>>,
    /// By their windows within their tiles.
    blocks: Recent<(Square, Window), Arc<Vec<f32>>>,
}

impl Globe {
    pub fn new(buckets: Buckets) -> Self {
        Self {
            buckets,
            tiles: Recent::new(MOST_TILES_OPEN),
            blocks: Recent::new(MOST_BLOCKS_HELD),
        }
    }

    /// Fills `values` with the heights in a window of a lattice.
    pub fn read(&self, lattice: Lattice, window: Window, values: &mut [f32]) -> Result<()> {
        for part in cut(window, lattice.columns, lattice.rows) {
            let square = Square::new(part.column / lattice.columns, part.row / lattice.rows);
            let open = || Ok(self.buckets.tile(square)?.map(Arc::new));
            let heights = match self.tiles.get(square, open)? {
                None => vec![SEA_LEVEL_M; part.width * part.height],
                Some(tile) if tile.lattice == lattice => self.read_tile(square, &tile, part)?,
                // The samples round the part may include the first column or row of the next square. Every lattice
                // has samples on those lines, so reading them leads no further.
                Some(tile) => {
                    let own = OnLattice(self, tile.lattice);
                    lattice.sampling_of(tile.lattice).read(&own, part)?
                }
            };
            copy(&heights, part, values, window, part);
        }
        Ok(())
    }

    /// A window of a tile's own lattice that lies within the tile.
    fn read_tile(&self, square: Square, tile: &Tile, window: Window) -> Result<Vec<f32>> {
        let Lattice { columns, rows } = tile.lattice;
        let window = Window {
            column: window.column % columns,
            row: window.row % rows,
            ..window
        };
        let mut heights = vec![f32::NAN; window.width * window.height];
        for part in cut(window, BLOCK_CELLS, BLOCK_CELLS) {
            let column = part.column - part.column % BLOCK_CELLS;
            let row = part.row - part.row % BLOCK_CELLS;
            let block = Window {
                column,
                row,
                width: BLOCK_CELLS.min(columns - column),
                height: BLOCK_CELLS.min(rows - row),
            };
            let decoded = self.blocks.get((square, block), || {
                let mut values = vec![f32::NAN; block.width * block.height];
                tile.heights.read(block, &mut values)?;
                Ok(Arc::new(values))
            })?;
            copy(&decoded, block, &mut heights, window, part);
        }
        Ok(heights)
    }
}

/// The globe on one lattice.
struct OnLattice<'a>(&'a Globe, Lattice);

impl Source for OnLattice<'_> {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.0.read(self.1, window, values)
    }
}

/// The parts of a window, cut at every multiple of `width` columns and `height` rows.
fn cut(window: Window, width: usize, height: usize) -> impl Iterator<Item = Window> {
    let spans = |all: Range<usize>, size: usize| {
        let numbers = all.start / size..all.end.div_ceil(size);
        numbers.map(move |number| all.start.max(number * size)..all.end.min((number + 1) * size))
    };
    spans(window.row..window.row + window.height, height).flat_map(move |rows| {
        spans(window.column..window.column + window.width, width).map(move |columns| Window {
            column: columns.start,
            row: rows.start,
            width: columns.len(),
            height: rows.len(),
        })
    })
}

/// Copies `part`, which lies in both windows, from the values of one to those of the other.
fn copy(from: &[f32], from_window: Window, to: &mut [f32], to_window: Window, part: Window) {
    for row in part.row..part.row + part.height {
        let start =
            |window: Window| (row - window.row) * window.width + part.column - window.column;
        to[start(to_window)..][..part.width]
            .copy_from_slice(&from[start(from_window)..][..part.width]);
    }
}

/// The values that were used most recently. Threads that want the same one wait for the first to make it.
struct Recent<Key, Value> {
    most: usize,
    /// The latest last.
    slots: Mutex<Vec<(Key, Slot<Value>)>>,
}

type Slot<Value> = Arc<OnceLock<Result<Value>>>;

impl<Key: Copy + PartialEq, Value: Clone> Recent<Key, Value> {
    fn new(most: usize) -> Self {
        Self {
            most,
            slots: Mutex::default(),
        }
    }

    /// A failure is not kept, so that the next read tries again.
    fn get(&self, key: Key, make: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let value = self.slot(key).get_or_init(make).clone();
        if value.is_err() {
            let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
            slots.retain(|(own, _)| *own != key);
        }
        value
    }

    fn slot(&self, key: Key) -> Slot<Value> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let place = slots.iter().position(|(own, _)| *own == key);
        let slot = place.map(|place| slots.remove(place).1).unwrap_or_default();
        if slots.len() == self.most {
            slots.remove(0);
        }
        slots.push((key, slot.clone()));
        slot
    }
}
