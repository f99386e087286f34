//! A GeoTIFF as a picture: colour, grey or a palette, with its mask and its overviews.

use std::sync::Arc;

use nalgebra::Vector2;
use rayon::prelude::*;
use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use super::band::Band;
use super::jpeg::JpegImage;
use super::meaning::Meaning;
use super::tags::{Tags, unreadable};
use super::{MOST_DIRECTORIES, PALETTE, size};
use crate::error::Result;
use crate::io::dem::bytes::Bytes;
use crate::io::dem::grid::{Grid, Unread};
use crate::io::dem::imagery::Level;
use crate::terrain::{Rgba, Window};

// Photometric interpretations.
const WHITE_IS_ZERO: usize = 0;
const BLACK_IS_ZERO: usize = 1;
const RGB: usize = 2;
const Y_CB_CR: usize = 6;

// Bits of a directory's NewSubfileType.
const IS_OVERVIEW: usize = 1;
const IS_MASK: usize = 4;

const JPEG: usize = 7;
/// The compression methods that [`Band`] reads.
const LOSSLESS: [usize; 7] = [1, 5, 8, 32773, 32946, 34887, 50000];
/// A strip of this many pixels takes 20 bytes for each while it is read.
const MOST_PIXELS_AT_ONCE: usize = 1 << 26;
/// Samples of over 8 bits seldom fill their range, so white is the value that this fraction of them is under.
const FRACTION_UNDER_WHITE: f64 = 0.99;
const STRIPS_SAMPLED: usize = 8;

pub(in crate::io::dem) fn read(bytes: Bytes) -> Result<(Grid, Vec<Box<dyn Level>>)> {
    let bytes = Arc::new(bytes);
    let mut decoder = Decoder::new(bytes.reader()).map_err(|cause| bytes.damaged(cause))?;
    let is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    let mut tags = Tags {
        bytes: &bytes,
        directory: decoder.image_ifd(),
    };
    let meaning = Meaning::read(&mut tags)?;
    let whole = Picture::new(&bytes, &mut tags, 0, is_big_endian)?;
    let mut pictures = vec![whole];
    let mut next = decoder.image_ifd().directory().next();
    for index in 1..MOST_DIRECTORIES {
        let Some(pointer) = next else { break };
        let directory = decoder
            .read_directory(pointer)
            .map_err(|cause| bytes.damaged(cause))?;
        let mut tags = Tags {
            bytes: &bytes,
            directory: decoder.read_directory_tags(&directory),
        };
        let kind = tags.integer_or(Tag::NewSubfileType, 0)?;
        if kind & IS_MASK != 0 {
            let size = size(&mut tags)?;
            if let Some(masked) = pictures.iter_mut().find(|picture| picture.size == size) {
                masked.mask = Some(Band::new(&mut tags, 0, size, is_big_endian)?);
            }
        } else if kind & IS_OVERVIEW != 0 {
            // One that cannot be read is done without.
            pictures.extend(Picture::new(&bytes, &mut tags, index, is_big_endian));
        }
        next = directory.next();
    }

    let nodata = meaning.nodata.map(|value| value as f32);
    let white = pictures[pictures.len() - 1].stretched_white(nodata)?;
    let (width, height) = pictures[0].size;
    let grid = Grid {
        transform: meaning.transform,
        crs: meaning.crs,
        ..Grid::new(bytes.path(), width, height, Unread)
    };
    let levels = pictures.into_iter().map(|picture| -> Box<dyn Level> {
        Box::new(Picture {
            nodata,
            white: white.unwrap_or(picture.white),
            ..picture
        })
    });
    Ok((grid, levels.collect()))
}

/// What the samples of a pixel mean.
enum Model {
    Grey { is_inverted: bool },
    Rgb,
    YCbCr,
    Palette(Vec<[u8; 3]>),
}

impl Model {
    fn of(tags: &mut Tags, is_jpeg: bool) -> Result<Self> {
        let bands = tags.integer_or(Tag::SamplesPerPixel, 1)?;
        let photometric = tags.integer_or(Tag::PhotometricInterpretation, BLACK_IS_ZERO)?;
        Ok(match (photometric, bands) {
            (BLACK_IS_ZERO | RGB, 3..) => Self::Rgb,
            (Y_CB_CR, 3) if is_jpeg => Self::YCbCr,
            (WHITE_IS_ZERO | BLACK_IS_ZERO, 1..) => Self::Grey {
                is_inverted: photometric == WHITE_IS_ZERO,
            },
            (PALETTE, 1..) => {
                // All the reds come first, then the greens, then the blues, in 16 bits.
                let map = tags.integers(Tag::ColorMap)?;
                let count = map.len() / 3;
                let entry = |index| [0, 1, 2].map(|part| (map[part * count + index] >> 8) as u8);
                Self::Palette((0..count).map(entry).collect())
            }
            _ => return Err(unreadable(tags.bytes, "a rare kind of colour")),
        })
    }

    fn bands(&self) -> usize {
        match self {
            Self::Rgb | Self::YCbCr => 3,
            Self::Grey { .. } | Self::Palette(_) => 1,
        }
    }
}

enum Store {
    Bands(Vec<Band>),
    Jpeg(JpegImage),
}

/// One directory of the file.
struct Picture {
    bytes: Arc<Bytes>,
    size: (usize, usize),
    /// The bands of the colour, and then alpha if there is any.
    store: Store,
    model: Model,
    bits: usize,
    /// The value of a sample at full brightness.
    white: f32,
    nodata: Option<f32>,
    mask: Option<Band>,
}

impl Picture {
    /// `index` is the directory's place in the file.
    fn new(bytes: &Arc<Bytes>, tags: &mut Tags, index: usize, is_big_endian: bool) -> Result<Self> {
        let size = size(tags)?;
        Grid::check_size(bytes.path(), size.0, size.1)?;
        let compression = tags.integer_or(Tag::Compression, 1)?;
        if compression != JPEG && !LOSSLESS.contains(&compression) {
            let what = format!("compression method {compression}");
            return Err(unreadable(bytes, &what));
        }
        let model = Model::of(tags, compression == JPEG)?;
        let wanted: Vec<usize> = (0..model.bands()).chain(alpha_band(tags)?).collect();
        let store = if compression == JPEG {
            Store::Jpeg(JpegImage::new(tags, index, size, wanted)?)
        } else {
            let band = |&band: &usize| Band::new(tags, band, size, is_big_endian);
            Store::Bands(wanted.iter().map(band).collect::<Result<_>>()?)
        };
        let bits = tags.integer_or(Tag::BitsPerSample, 1)?;
        let picture = Self {
            bytes: Arc::clone(bytes),
            size,
            store,
            model,
            bits,
            white: f32::from(u8::MAX >> (8 - bits.clamp(1, 8))),
            nodata: None,
            mask: None,
        };
        if picture.rows_at_once().min(size.1) * size.0 > MOST_PIXELS_AT_ONCE {
            return Err(unreadable(bytes, "very large strips"));
        }
        Ok(picture)
    }

    /// The samples of each band.
    fn planes(&self, window: Window) -> Result<Vec<Vec<f32>>> {
        match &self.store {
            Store::Jpeg(image) => image.planes(&self.bytes, window),
            Store::Bands(bands) => {
                let plane = |band| self.plane(band, window);
                bands.par_iter().map(plane).collect()
            }
        }
    }

    fn plane(&self, band: &Band, window: Window) -> Result<Vec<f32>> {
        let mut samples = vec![0.0; window.width * window.height];
        band.read(&self.bytes, window, &mut samples)?;
        Ok(samples)
    }

    /// The value to show as white, if the samples have more than 8 bits.
    fn stretched_white(&self, nodata: Option<f32>) -> Result<Option<f32>> {
        if self.bits <= 8 {
            return Ok(None);
        }
        let (width, height) = self.size;
        let mut samples = Vec::new();
        for strip in 0..STRIPS_SAMPLED {
            let line = Window {
                column: 0,
                row: (2 * strip + 1) * height / (2 * STRIPS_SAMPLED),
                width,
                height: 1,
            };
            samples.extend(self.planes(line)?[..self.model.bands()].concat());
        }
        samples.retain(|&sample| sample > 0.0 && Some(sample) != nodata);
        samples.sort_by(f32::total_cmp);
        let rank = samples.len() as f64 * FRACTION_UNDER_WHITE;
        Ok(samples.get(rank as usize).copied())
    }

    fn colour(&self, planes: &[Vec<f32>], pixel: usize) -> Rgba {
        let (colours, alpha) = planes.split_at(self.model.bands());
        let is_void = |plane: &Vec<f32>| plane[pixel].is_nan() || Some(plane[pixel]) == self.nodata;
        if colours.iter().all(is_void) {
            return [0; 4];
        }
        let sample = |band: usize| colours[band][pixel];
        let shade = |value: f32| (value * 255.0 / self.white + 0.5) as u8;
        let [red, green, blue] = match &self.model {
            Model::Grey { is_inverted: false } => [shade(sample(0)); 3],
            Model::Grey { is_inverted: true } => [u8::MAX - shade(sample(0)); 3],
            Model::Rgb => [0, 1, 2].map(|band| shade(sample(band))),
            Model::YCbCr => from_y_cb_cr([0, 1, 2].map(sample)).map(shade),
            Model::Palette(entries) => *entries.get(sample(0) as usize).unwrap_or(&[0; 3]),
        };
        // The cast stops at 255, which is how alpha of more bits is read.
        let alpha = alpha.first().map_or(u8::MAX, |plane| plane[pixel] as u8);
        [red, green, blue, alpha]
    }
}

impl Level for Picture {
    fn size(&self) -> Vector2<usize> {
        Vector2::new(self.size.0, self.size.1)
    }

    fn rows_at_once(&self) -> usize {
        match &self.store {
            Store::Bands(bands) => bands[0].block().1,
            Store::Jpeg(image) => image.chunk_size.y,
        }
    }

    fn read(&self, window: Window) -> Result<Vec<Rgba>> {
        let planes = self.planes(window)?;
        let pixels = (0..window.width * window.height).into_par_iter();
        let mut pixels: Vec<_> = pixels.map(|pixel| self.colour(&planes, pixel)).collect();
        if let Some(mask) = &self.mask {
            for (pixel, shown) in pixels.iter_mut().zip(self.plane(mask, window)?) {
                pixel[3] = if shown > 0.0 { pixel[3] } else { 0 };
            }
        }
        Ok(pixels)
    }
}

/// A fourth band that is not marked as alpha is infrared, as in NAIP's photographs.
fn alpha_band(tags: &mut Tags) -> Result<Option<usize>> {
    let all = tags.integer_or(Tag::SamplesPerPixel, 1)?;
    let extra = tags.integers(Tag::ExtraSamples)?;
    let position = extra.iter().position(|kind| matches!(kind, 1 | 2));
    Ok(position.map(|position| all.saturating_sub(extra.len()) + position))
}

/// As JFIF defines it.
fn from_y_cb_cr([luma, blue, red]: [f32; 3]) -> [f32; 3] {
    const NEUTRAL: f32 = 128.0;
    let blue = blue - NEUTRAL;
    let red = red - NEUTRAL;
    [
        luma + 1.402 * red,
        luma - 0.344_136 * blue - 0.714_136 * red,
        luma + 1.772 * blue,
    ]
}
