//! The cells of several files as one raster. Each file is opened when a window needs it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::bytes::{Bytes, Stamp};
use super::format;
use super::grid::{HeightScale, Purpose};
use super::resample::Sampling;
use crate::error::{Error, Result};
use crate::terrain::{Source, Window};

/// An open tile holds a file handle, or all its cells.
const MOST_OPEN_TILES: usize = 16;
/// Larger than most files' blocks, so that few are decoded twice.
const BLOCK: (usize, usize) = (1024, 512);

pub(super) struct Tile {
    pub content: Content,
    /// The mosaic's cells that it covers.
    pub place: Window,
    pub sampling: Sampling,
}

pub(super) enum Content {
    File(TileFile),
    /// Tiles on a grid of their own. They are resampled as one, so that no seam appears between them.
    Group(Mosaic),
}

pub(super) struct TileFile {
    pub path: PathBuf,
    /// Stored values that mean no data, besides the file's own.
    pub nodata: Vec<f64>,
    /// From a stored value to the mosaic's.
    pub scale: f64,
    pub offset: f64,
    /// What the file must say of its heights, if that has not been checked yet.
    pub heights: Option<HeightScale>,
}

type Opened = Arc<OnceLock<Result<Box<dyn Source>>>>;

/// Where tiles overlap, the first with data wins, so that a tile's empty margin hides nothing.
pub(super) struct Mosaic {
    tiles: Vec<Tile>,
    /// Each tile's file as it was at first. It may be closed and opened many times.
    stamps: Vec<Option<Stamp>>,
    purpose: Purpose,
    /// By index of tile, the latest used last.
    open: Mutex<Vec<(usize, Opened)>>,
}

impl Mosaic {
    pub fn new(tiles: Vec<Tile>, purpose: Purpose) -> Self {
        let open = Mutex::default();
        let stamp = |tile: &Tile| match &tile.content {
            Content::File(file) => file.path.metadata().ok().as_ref().map(Stamp::of),
            Content::Group(_) => None,
        };
        Self {
            stamps: tiles.iter().map(stamp).collect(),
            tiles,
            purpose,
            open,
        }
    }

    fn open_tiles(&self) -> MutexGuard<'_, Vec<(usize, Opened)>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn slot(&self, index: usize) -> Opened {
        let mut open = self.open_tiles();
        let place = open.iter().position(|(own, _)| *own == index);
        let slot = place.map(|place| open.remove(place).1).unwrap_or_default();
        if open.len() == MOST_OPEN_TILES {
            open.remove(0);
        }
        open.push((index, Arc::clone(&slot)));
        slot
    }

    fn open_file(
        &self,
        file: &TileFile,
        stamp: Option<Stamp>,
        sampling: &Sampling,
    ) -> Result<Box<dyn Source>> {
        let bytes = Bytes::open(&file.path)?;
        stamp.map_or(Ok(()), |stamp| bytes.check_unchanged_since(stamp))?;
        let grid = format::read(bytes, self.purpose)?;
        if [grid.width, grid.height] != sampling.size() {
            let problem = "is not the size that it was when its folder was opened or its VRT was made. Do that again";
            return Err(Error::file(&file.path, problem));
        }
        if file
            .heights
            .is_some_and(|heights| heights != grid.height_scale())
        {
            let problem = "differs from the VRT's first file in the unit, scale, offset or vertical datum of its heights. Convert it";
            return Err(Error::file(&file.path, problem));
        }
        let source = grid.into_source(file.scale, file.offset, &file.nodata, f32::NAN);
        Ok(Box::new(source))
    }

    /// Reads a part of the mosaic that one tile covers.
    fn read_tile(&self, index: usize, part: Window) -> Result<Vec<f32>> {
        let Tile {
            content, sampling, ..
        } = &self.tiles[index];
        let file = match content {
            Content::Group(group) => return sampling.read(group, part),
            Content::File(file) => file,
        };
        match self
            .slot(index)
            .get_or_init(|| self.open_file(file, self.stamps[index], sampling))
        {
            Ok(source) => sampling.read(source.as_ref(), part),
            Err(error) => {
                // Forgotten, so that the next read tries again.
                self.open_tiles().retain(|(own, _)| *own != index);
                Err(error.clone())
            }
        }
    }
}

fn overlap(one: Window, other: Window) -> Option<Window> {
    let column = one.column.max(other.column);
    let row = one.row.max(other.row);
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
            let cells = self.read_tile(index, part)?;
            let rows = values
                .chunks_exact_mut(window.width)
                .skip(part.row - window.row);
            for (out, line) in rows.zip(cells.chunks_exact(part.width)) {
                for (out, &cell) in out[part.column - window.column..].iter_mut().zip(line) {
                    *out = if out.is_nan() { cell } else { *out };
                }
            }
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        BLOCK
    }
}
