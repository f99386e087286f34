//! The cells of a folder of tiles, each of which is opened when a window needs it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::bytes::Bytes;
use super::format;
use super::grid::Purpose;
use crate::{Error, Result, Source, Window};

/// An open tile holds a file handle, or all its cells.
const MOST_OPEN_TILES: usize = 16;

pub(super) struct Tile {
    pub path: PathBuf,
    pub place: Window,
}

type Opened = Arc<OnceLock<Result<Box<dyn Source>>>>;

pub(super) struct Mosaic {
    tiles: Vec<Tile>,
    purpose: Purpose,
    /// By index of tile, the latest used last.
    open: Mutex<Vec<(usize, Opened)>>,
}

impl Mosaic {
    pub fn new(tiles: Vec<Tile>, purpose: Purpose) -> Self {
        Self {
            tiles,
            purpose,
            open: Mutex::default(),
        }
    }

    fn slot(&self, index: usize) -> Opened {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = open
            .iter()
            .position(|(own, _)| *own == index)
            .map(|at| open.remove(at).1)
            .unwrap_or_default();
        if open.len() == MOST_OPEN_TILES {
            open.remove(0);
        }
        open.push((index, Arc::clone(&slot)));
        slot
    }

    fn source(&self, tile: &Tile) -> Result<Box<dyn Source>> {
        let grid = format::read(Bytes::open(&tile.path)?, self.purpose)?;
        if (grid.width, grid.height) != (tile.place.width, tile.place.height) {
            return Err(Error::file(
                &tile.path,
                "has changed since its folder was opened. Open the folder again",
            ));
        }
        Ok(Box::new(grid.into_source(1.0, 0.0, None, f32::NAN)))
    }
}

fn overlap(one: Window, other: Window) -> Option<Window> {
    let (column, row) = (one.column.max(other.column), one.row.max(other.row));
    let right = (one.column + one.width).min(other.column + other.width);
    let bottom = (one.row + one.height).min(other.row + other.height);
    (column < right && row < bottom).then(|| Window {
        column,
        row,
        width: right - column,
        height: bottom - row,
    })
}

impl Source for Mosaic {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        values.fill(f32::NAN);
        for (index, tile) in self.tiles.iter().enumerate() {
            let Some(part) = overlap(window, tile.place) else {
                continue;
            };
            let (slot, mut cells) = (self.slot(index), vec![f32::NAN; part.width * part.height]);
            let source = match slot.get_or_init(|| self.source(tile)) {
                Ok(source) => source,
                Err(error) => {
                    // Forgotten, so that the next read tries again.
                    let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
                    open.retain(|(own, _)| *own != index);
                    return Err(error.clone());
                }
            };
            source.read(
                Window {
                    column: part.column - tile.place.column,
                    row: part.row - tile.place.row,
                    ..part
                },
                &mut cells,
            )?;
            let rows = values
                .chunks_exact_mut(window.width)
                .skip(part.row - window.row);
            for (out, line) in rows.zip(cells.chunks_exact(part.width)) {
                // Where tiles overlap, the first with data wins, so that a tile's empty margin hides nothing.
                for (out, &cell) in out[part.column - window.column..].iter_mut().zip(line) {
                    *out = if out.is_nan() { cell } else { *out };
                }
            }
        }
        Ok(())
    }

    /// Larger than most files' blocks, so that few are decoded twice.
    fn block(&self) -> (usize, usize) {
        (1024, 512)
    }
}
