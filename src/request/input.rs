//! The ways in which a request holds its inputs.

use std::path::{Path, PathBuf};

use crate::{Destination, InputFile, Layer, Place, Zone};

/// An input that is yet to be read, or one that has been.
#[derive(Debug, Clone)]
pub enum Input<T> {
    /// A file, on disk or in memory.
    File(InputFile),
    /// The name of a preset. For a DEM it is `auto` or a URL.
    Named(String),
    /// The thing itself. A request that holds one cannot be saved as a file.
    Value(T),
}

impl<T> Input<T> {
    /// A file on disk.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::File(InputFile::Path(path.into()))
    }
}

/// Something to keep out of.
#[derive(Debug, Clone)]
pub enum Obstacle {
    /// Polygons, circles and barriers.
    Zones(Vec<Zone>),
    /// Blocked cells.
    Mask(Layer),
}

/// A start or a goal.
#[derive(Debug, Clone)]
pub enum Site {
    /// One place, and what results call it.
    Place(Place, String),
    /// A table or a layer of places. As the goal of a plan, it is a file of lines and areas to end anywhere on.
    File(InputFile),
    /// Lines and areas that a plan may end anywhere on.
    Destinations(Vec<Destination>),
}

impl Site {
    /// A place that is called by its coordinates.
    pub fn at(place: impl Into<Place>) -> Self {
        let place = place.into();
        Self::Place(place, place.to_string())
    }

    /// Text that is no place is a file's name if it has an extension of letters, or if there is such a file.
    pub(super) fn parse(text: &str) -> crate::Result<Self> {
        let path = without_choices(Path::new(text));
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let is_file = extension.starts_with(char::is_alphabetic) || text.starts_with("./");
        match text.parse() {
            Ok(place) => Ok(Self::Place(place, text.to_owned())),
            Err(_) if is_file || path.exists() => Ok(Self::File(InputFile::Path(text.into()))),
            Err(error) => Err(error),
        }
    }
}

/// A file's path, less any `::LAYER` or `::KEY=VALUE` after it.
pub(super) fn without_choices(path: &Path) -> &Path {
    let split = path.to_str().and_then(|text| text.split_once("::"));
    split
        .filter(|_| !path.exists())
        .map_or(path, |(file, _)| Path::new(file))
}

/// One of several equal parts of a batch: every `of`th row, starting at row `number`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    /// From 1 to `of`.
    pub number: usize,
    /// How many parts there are.
    pub of: usize,
}
