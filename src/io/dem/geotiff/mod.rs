//! GeoTIFF. `tiff` parses the directories; the chunks are decoded here, as it misreads several valid kinds.

mod band;
mod codec;
pub(super) mod colours;
mod jpeg;
mod keys;
mod meaning;
mod samples;
mod tags;

use std::io::{ErrorKind, Read, Seek};

use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use self::band::Band;
use self::meaning::Meaning;
use self::samples::Number;
use self::tags::{Tags, unsupported};
use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated};
use super::options::Encoding;
use crate::message::Message;
use crate::{Result, Source, Window};

/// A mask follows its image or that image's overviews. The bound also ends a loop of directories.
const MOST_DIRECTORIES: usize = 64;
/// The photometric interpretation of values that stand for colours.
const PALETTE: usize = 3;

pub(super) fn is_tiff(start: &[u8]) -> bool {
    matches!(
        start,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]
    )
}

pub(super) fn read(bytes: Bytes, purpose: Purpose) -> Result<Grid> {
    let mut decoder = Decoder::new(bytes.reader()).map_err(|cause| match cause {
        TiffError::UnsupportedError(what) => {
            unsupported(&bytes, format!("a rare kind of TIFF ({what})"))
        }
        TiffError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
            bytes.damaged("it ends before its header does")
        }
        cause => bytes.damaged(cause),
    })?;
    let is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    let mut tags = Tags {
        bytes: &bytes,
        directory: decoder.image_ifd(),
    };
    let (width, height) = size(&mut tags)?;
    Grid::check_size(bytes.path(), width, height)?;
    let (bands, alpha) = bands(&mut tags, purpose)?;
    let has_palette = tags.integer_or(Tag::PhotometricInterpretation, 1)? == PALETTE;
    let mut values = Band::new(&mut tags, 0, (width, height), is_big_endian)?;
    let Meaning {
        transform,
        crs,
        nodata,
        scale,
        offset,
        height_unit_m,
        vertical,
    } = Meaning::read(&mut tags)?;
    // Writers omit chunks of no data, or of zeros if there is no such value. Unwritten ground is not sea level.
    if nodata.is_some() || purpose != Purpose::Layer {
        values.omitted = f32::NAN;
    }
    let further = if matches!(purpose, Purpose::Colours(_)) {
        1..bands.min(3)
    } else {
        0..0
    };
    let others = further
        .map(|band| Band::new(&mut tags, band, (width, height), is_big_endian))
        .collect::<Result<_>>()?;
    let mask = match alpha {
        Some(alpha) => Some(Band::new(&mut tags, alpha, (width, height), is_big_endian)?),
        None => internal_mask(&bytes, &mut decoder, (width, height), is_big_endian)?,
    };
    let colours = match purpose {
        Purpose::Colours(_) if bands != 3 || values.samples.bits != 8 => {
            return Err(Grid::not_encoded_error(bytes.path()));
        }
        Purpose::Colours(encoding) => Some((encoding, others)),
        _ => None,
    };
    let is_grey =
        colours.is_none() && values.samples.number == Number::Unsigned && values.samples.bits <= 16;
    let white = is_grey.then(|| f64::from((1 << values.samples.bits) - 1));
    let is_bare = matches!(
        (&transform, &height_unit_m),
        (Stated::Absent, Stated::Absent)
    ) && (scale, offset) == (1.0, 0.0);
    let warnings = Vec::from_iter(
        (bands > 1 && colours.is_none())
            .then(|| format!("it has {bands} bands, and the first is taken as heights")),
    );
    // GDAL's no-data value is that of one band, which for colours is black.
    let nodata = nodata.map(|value| {
        colours.as_ref().map_or(value, |(encoding, _)| {
            encoding.height_m([value as f32; 3]).into()
        })
    });
    let path = bytes.path().to_owned();
    let grid = Grid::new(
        &path,
        width,
        height,
        Image {
            bytes,
            values,
            mask,
            colours,
        },
    );
    Ok(Grid {
        transform,
        crs,
        nodata,
        scale,
        offset,
        height_unit_m,
        vertical,
        white,
        is_picture: is_grey && is_bare,
        has_palette,
        warnings: warnings.into_iter().map(Message::from).collect(),
        ..grid
    })
}

fn size(tags: &mut Tags) -> Result<(usize, usize)> {
    Ok((
        tags.integer_or(Tag::ImageWidth, 0)?,
        tags.integer_or(Tag::ImageLength, 0)?,
    ))
}

/// The number of bands of values, and which band is alpha. Colour is refused, unless it holds heights.
fn bands(tags: &mut Tags, purpose: Purpose) -> Result<(usize, Option<usize>)> {
    let (all, extra) = (
        tags.integer_or(Tag::SamplesPerPixel, 1)?,
        tags.integers(Tag::ExtraSamples)?,
    );
    let alpha = extra
        .iter()
        .position(|kind| matches!(kind, 1 | 2))
        .map(|index| all.saturating_sub(extra.len()) + index);
    let bands = all.saturating_sub(alpha.iter().len());
    let is_colour = match tags.integer_or(Tag::PhotometricInterpretation, 1)? {
        // Whether the least value shows as white or black does not change the values.
        0 | 1 => bands >= 3 && tags.integer_or(Tag::BitsPerSample, 1)? == 8,
        // A mask's classes often come with a palette.
        3 | 4 => purpose == Purpose::Heights,
        _ => true,
    };
    if is_colour && !matches!(purpose, Purpose::Colours(_)) {
        Err(Grid::colour_error(tags.bytes.path()))
    } else {
        Ok((bands, alpha.filter(|&band| band > 0)))
    }
}

fn internal_mask(
    bytes: &Bytes,
    decoder: &mut Decoder<impl Read + Seek>,
    image_size: (usize, usize),
    is_big_endian: bool,
) -> Result<Option<Band>> {
    const IS_MASK: usize = 4;
    let mut next = decoder.image_ifd().directory().next();
    for _ in 0..MOST_DIRECTORIES {
        let Some(pointer) = next else { break };
        let directory = decoder
            .read_directory(pointer)
            .map_err(|cause| bytes.damaged(cause))?;
        let mut tags = Tags {
            bytes,
            directory: decoder.read_directory_tags(&directory),
        };
        if tags.integer_or(Tag::NewSubfileType, 0)? & IS_MASK != 0 && size(&mut tags)? == image_size
        {
            return Band::new(&mut tags, 0, image_size, is_big_endian).map(Some);
        }
        next = directory.next();
    }
    Ok(None)
}

struct Image {
    bytes: Bytes,
    values: Band,
    /// 0 where there is no data.
    mask: Option<Band>,
    /// With green and blue, if `values` is the red of encoded heights.
    colours: Option<(Encoding, Vec<Band>)>,
}

impl Source for Image {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.values.read(&self.bytes, window, values)?;
        if let Some((encoding, bands)) = &self.colours {
            let mut planes = [vec![0.0; values.len()], vec![0.0; values.len()]];
            bands
                .iter()
                .zip(&mut planes)
                .try_for_each(|(band, plane)| band.read(&self.bytes, window, plane))?;
            for (cell, red) in values.iter_mut().enumerate() {
                *red = encoding.height_m([*red, planes[0][cell], planes[1][cell]]);
            }
        }
        if let Some(mask) = &self.mask {
            let mut shown = vec![0.0; values.len()];
            mask.read(&self.bytes, window, &mut shown)?;
            for (value, shown) in values.iter_mut().zip(shown) {
                *value = if shown > 0.0 { *value } else { f32::NAN };
            }
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.values.block()
    }
}
