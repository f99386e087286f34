//! PNG images: grey, or with heights packed into their colours.

use image::codecs::png::PngDecoder;
use image::{ColorType, ImageDecoder, Limits};

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, Unread};
use crate::terrain::Stored;
use crate::{Error, Result};

/// A PNG can only be decoded whole.
const MOST_CELLS: u64 = 1 << 29;
/// Deflate packs at most 1032 bytes into one, and a cell takes at least a bit.
const MOST_CELLS_PER_BYTE: u64 = 1032 * 8;

pub(super) fn is_png(start: &[u8]) -> bool {
    start.starts_with(b"\x89PNG\r\n\x1a\n")
}

pub(super) fn read(bytes: Bytes, purpose: Purpose) -> Result<Grid> {
    let path = bytes.path();
    let decoder = PngDecoder::with_limits(bytes.reader(), Limits::default())
        .map_err(|cause| bytes.damaged(cause))?;
    let (width, height) = (
        decoder.dimensions().0 as usize,
        decoder.dimensions().1 as usize,
    );
    Grid::check_size(path, width, height)?;
    let cells = width as u64 * height as u64;
    if cells / MOST_CELLS_PER_BYTE > bytes.len() {
        return Err(bytes.damaged(format!(
            "{} bytes cannot hold {width} x {height} cells",
            bytes.len()
        )));
    } else if cells > MOST_CELLS {
        let problem = format!(
            "has {width} x {height} cells; the most for a PNG is {MOST_CELLS}. Save it as a GeoTIFF"
        );
        return Err(Error::file(path, problem));
    }
    let colour = decoder.color_type();
    if matches!(purpose, Purpose::Colours(_))
        && !matches!(colour, ColorType::Rgb8 | ColorType::Rgba8)
    {
        return Err(Grid::not_encoded_error(path));
    }
    let channels = usize::from(colour.channel_count());
    let is_8_bit = usize::from(colour.bytes_per_pixel()) == channels;
    let described = |grid| match purpose {
        Purpose::Colours(_) => Grid {
            height_unit_m: Stated::Known(1.0),
            ..grid
        },
        _ => Grid {
            white: Some(if is_8_bit {
                u8::MAX.into()
            } else {
                u16::MAX.into()
            }),
            is_picture: true,
            ..grid
        },
    };
    if bytes.is_for_header() {
        return Ok(described(Grid::new(path, width, height, Unread)));
    }
    let mut pixels = vec![0; decoder.total_bytes() as usize];
    decoder
        .read_image(&mut pixels)
        .map_err(|cause| bytes.damaged(cause))?;
    let values = if let Purpose::Colours(encoding) = purpose {
        let height_m = |pixel: &[u8]| match pixel {
            [_, _, _, 0] => f32::NAN,
            _ => encoding.height_m([pixel[0], pixel[1], pixel[2]].map(f32::from)),
        };
        Some(pixels.chunks_exact(channels).map(height_m).collect())
    } else if is_8_bit {
        greys(&pixels, channels, |[value]| value.into())
    } else {
        greys(&pixels, channels, u16::from_ne_bytes)
    };
    let values = values.ok_or_else(|| Grid::colour_error(path))?;
    Ok(described(Grid::new(
        path,
        width,
        height,
        Stored { width, values },
    )))
}

/// Each pixel's shade, or NaN where it is transparent. Editors often save grey as RGB, so only real colour is `None`.
fn greys<const N: usize>(
    pixels: &[u8],
    channels: usize,
    value: impl Fn([u8; N]) -> u16,
) -> Option<Vec<f32>> {
    let samples = pixels.as_chunks::<N>().0;
    if channels == 1 {
        return Some(samples.iter().map(|&sample| value(sample).into()).collect());
    }
    let grey = |pixel: &[[u8; N]]| match *pixel {
        [_, alpha] | [_, _, _, alpha] if value(alpha) == 0 => Some(f32::NAN),
        [red, green, blue, ..] if red != green || green != blue => None,
        _ => Some(value(pixel[0]).into()),
    };
    samples.chunks_exact(channels).map(grey).collect()
}
