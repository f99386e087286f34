//! A raster as its file describes it, before any setting is applied: what each format's reader returns.

use std::path::{Path, PathBuf};

use super::options::Encoding;
use crate::message::{Message, Setting, message};
use crate::terrain::Vertical;
use crate::{Crs, Error, Frame, Result, Source, Window};

/// What a raster is opened for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Heights,
    /// Heights packed into red, green and blue.
    Colours(Encoding),
    Layer,
}

/// What a file says on one matter.
#[derive(Clone)]
pub(super) enum Stated<T> {
    Absent,
    Known(T),
    /// An error only if no setting takes its place.
    Unusable(Error),
}

impl<T: Clone> Stated<T> {
    pub fn get(&self) -> Result<Option<T>> {
        match self {
            Self::Absent => Ok(None),
            Self::Known(value) => Ok(Some(value.clone())),
            Self::Unusable(error) => Err(error.clone()),
        }
    }
}

impl<T> From<Result<T>> for Stated<T> {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(Self::Unusable, Self::Known)
    }
}

pub(super) struct Grid {
    pub path: PathBuf,
    pub width: usize,
    pub height: usize,
    /// The values as stored, with NaN where the file masks them.
    pub source: Box<dyn Source>,
    /// As [`Frame::new`] takes it.
    pub transform: Stated<[f64; 6]>,
    pub crs: Stated<Crs>,
    /// The stored value that means no data.
    pub nodata: Option<f64>,
    /// From a stored value to one in the file's unit.
    pub scale: f64,
    pub offset: f64,
    pub height_unit_m: Stated<f64>,
    /// What the file says of it besides its CRS. Ask [`Grid::stated_vertical`] for both.
    pub vertical: Vertical,
    /// The stored value of white, if the values can be shades of grey.
    pub white: Option<f64>,
    /// Nothing says that the values are heights rather than shades.
    pub is_picture: bool,
    /// The file gives each value a colour, as a map of classes does.
    pub has_palette: bool,
    /// Its cells must be downloaded, so none is read just to look at it.
    pub is_remote: bool,
    pub warnings: Vec<Message>,
}

/// How a file's stored values become metres. Tiles of one raster must agree on it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct HeightScale {
    scale: f64,
    offset: f64,
    unit_m: f64,
    vertical: Vertical,
    white: Option<f64>,
}

impl Grid {
    /// A raster of which nothing else is known.
    pub fn new(path: &Path, width: usize, height: usize, source: impl Source + 'static) -> Self {
        Self {
            path: path.to_owned(),
            width,
            height,
            source: Box::new(source),
            transform: Stated::Absent,
            crs: Stated::Absent,
            nodata: None,
            scale: 1.0,
            offset: 0.0,
            height_unit_m: Stated::Absent,
            vertical: Vertical::Sea,
            white: None,
            is_picture: false,
            has_palette: false,
            is_remote: false,
            warnings: Vec::new(),
        }
    }

    pub fn stated_vertical(&self) -> Vertical {
        match &self.crs {
            Stated::Known(crs) => crs.vertical().or(self.vertical),
            _ => self.vertical,
        }
    }

    pub fn height_scale(&self) -> HeightScale {
        let of_crs = || self.crs.get().ok()??.height_unit_m();
        HeightScale {
            scale: self.scale,
            offset: self.offset,
            unit_m: self
                .height_unit_m
                .get()
                .ok()
                .flatten()
                .or_else(of_crs)
                .unwrap_or(1.0),
            vertical: self.stated_vertical(),
            white: self.white.filter(|_| self.is_picture),
        }
    }

    /// For a reader to call before it allocates.
    pub fn check_size(path: &Path, width: usize, height: usize) -> Result<()> {
        Frame::check_size(width, height).map_err(|error| match error {
            Error::Setting { problem, .. } => Error::file(path, problem),
            other => other,
        })
    }

    pub fn colour_error(path: &Path) -> Error {
        Error::ambiguous(
            path,
            Setting::Encoding,
            message!(
                "is a colour picture, not a grid of values. Use the DEM itself or a grey image, \
             or give {} terrarium or terrain-rgb if its colours hold heights",
                Setting::Encoding
            ),
        )
    }

    pub fn not_encoded_error(path: &Path) -> Error {
        Error::setting(
            Setting::Encoding,
            format!(
                "is for 8-bit colour images, and {} is not one; drop it",
                path.display()
            ),
        )
    }

    /// The stored values times `scale` plus `offset`, with `void` for no data.
    pub fn into_source(
        self,
        scale: f64,
        offset: f64,
        also_nodata: &[f64],
        void: f32,
    ) -> impl Source + use<> {
        let nodata = self
            .nodata
            .iter()
            .chain(also_nodata)
            .map(|&value| value as f32)
            .collect();
        Scaled {
            stored: self.source,
            scale,
            offset,
            nodata,
            void,
        }
    }
}

/// From a transform that places the first cell's centre to one that places its outer corner.
pub(super) fn centre_to_corner(mut transform: [f64; 6]) -> [f64; 6] {
    transform[0] -= (transform[1] + transform[2]) / 2.0;
    transform[3] -= (transform[4] + transform[5]) / 2.0;
    transform
}

/// The source of a grid of which only the header was read.
pub(super) struct Unread;

impl Source for Unread {
    fn read(&self, _: Window, values: &mut [f32]) -> Result<()> {
        values.fill(f32::NAN);
        Ok(())
    }
}

struct Scaled {
    stored: Box<dyn Source>,
    scale: f64,
    offset: f64,
    nodata: Vec<f32>,
    void: f32,
}

impl Source for Scaled {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        // The ends of the float range mean no data, however their tag was rounded.
        const LARGEST: f32 = 3.4e38;
        self.stored.read(window, values)?;
        for &mark in &self.nodata {
            for value in values.iter_mut() {
                *value = if *value == mark { f32::NAN } else { *value };
            }
        }
        let Self {
            scale,
            offset,
            void,
            ..
        } = *self;
        for value in values {
            let is_data = value.abs() < LARGEST;
            *value = if is_data {
                (f64::from(*value) * scale + offset) as f32
            } else {
                void
            };
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.stored.block()
    }
}
