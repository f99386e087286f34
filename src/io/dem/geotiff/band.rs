//! One band of one TIFF image: where its strips or tiles lie, and reading a window from them.

use std::ops::Range;

use tiff::tags::Tag;

use super::codec::{self, Codec};
use super::samples::{Number, Predictor, Samples};
use super::tags::{Tags, unsupported};
use crate::io::dem::bytes::Bytes;
use crate::{Result, Window};

const LERC_PARAMETERS: Tag = Tag::Unknown(50674);
/// The largest compressed chunk, once decoded.
const MOST_CHUNK_BYTES: u64 = 1 << 31;
/// LERC and omitted chunks take no room for flat ground, so up to this size they are believed.
const MOST_CELLS_ON_TRUST: u64 = 1 << 26;

pub(super) struct Band {
    pub samples: Samples,
    /// The value of chunks that the file omits.
    pub omitted: f32,
    /// The band's place among the samples of a cell.
    place: usize,
    codec: Codec,
    is_lerc: bool,
    chunk_width: usize,
    chunk_height: usize,
    chunks_across: usize,
    /// Each chunk's offset and length in the file.
    chunks: Vec<(u64, u64)>,
}

impl Band {
    pub fn new(
        tags: &mut Tags,
        band: usize,
        (width, height): (usize, usize),
        is_big_endian: bool,
    ) -> Result<Self> {
        let (codec, is_lerc) = compression(tags)?;
        let bands = tags.integer_or(Tag::SamplesPerPixel, 1)?;
        let is_planar = tags.integer_or(Tag::PlanarConfiguration, 1)? == 2;
        let (stride, place, plane) = if is_planar {
            (1, 0, band)
        } else {
            (bands, band, 0)
        };
        // As in libtiff, the other codecs ignore the predictor's tag.
        let has_predictor = !is_lerc && matches!(codec, Codec::Lzw | Codec::Deflate | Codec::Zstd);
        let samples = samples(tags, stride, is_big_endian, has_predictor)?;
        if is_lerc && is_big_endian && samples.bits > 8 {
            // libtiff swaps the bytes before LERC rounds and masks them, which spoils the values.
            return Err(unsupported(tags.bytes, "LERC with big-endian samples"));
        }
        let (chunk_width, chunk_height, offsets, lengths) =
            match tags.integer_or(Tag::TileWidth, 0)? {
                0 => (
                    width,
                    tags.integer_or(Tag::RowsPerStrip, height)?.min(height),
                    Tag::StripOffsets,
                    Tag::StripByteCounts,
                ),
                tile_width => (
                    tile_width,
                    tags.integer_or(Tag::TileLength, 0)?,
                    Tag::TileOffsets,
                    Tag::TileByteCounts,
                ),
            };
        if chunk_height == 0 || band >= bands || bands > usize::from(u16::MAX) {
            return Err(tags
                .bytes
                .damaged("its strips, tiles or bands make no sense"));
        }
        let chunks_across = width.div_ceil(chunk_width);
        let count = chunks_across.saturating_mul(height.div_ceil(chunk_height));
        let all = tags
            .integers(offsets)?
            .into_iter()
            .zip(tags.integers(lengths)?);
        let chunks: Vec<_> = all.skip(plane.saturating_mul(count)).take(count).collect();
        if chunks.len() < count {
            return Err(tags.bytes.damaged(format!(
                "it lists {} of its {count} strips or tiles",
                chunks.len()
            )));
        }
        let band = Self {
            samples,
            omitted: 0.0,
            place,
            codec,
            is_lerc,
            chunk_width,
            chunk_height,
            chunks_across,
            chunks,
        };
        band.check(tags.bytes, height).map(|()| band)
    }

    /// Refuses a header that promises more than the file holds.
    fn check(&self, bytes: &Bytes, height: usize) -> Result<()> {
        let row_bytes = (self.chunk_width as u64
            * (self.samples.stride * self.samples.bits) as u64)
            .div_ceil(8);
        let rows_at_once = if self.is_raw() {
            1
        } else {
            self.chunk_height as u64
        };
        if row_bytes
            .max(self.chunk_width as u64)
            .saturating_mul(rows_at_once)
            > MOST_CHUNK_BYTES
        {
            return Err(unsupported(bytes, "strips or tiles of over 2 GiB"));
        }
        let is_small =
            (self.chunk_width * self.samples.stride) as u64 * rows_at_once <= MOST_CELLS_ON_TRUST;
        let ratio = if self.is_lerc {
            Codec::Zstd
        } else {
            self.codec
        }
        .greatest_ratio();
        for (index, &(offset, len)) in self.chunks.iter().enumerate() {
            // Only a last strip may be short, so the first chunk must be able to fill the buffer for any.
            let top = index / self.chunks_across * self.chunk_height;
            let rows = if top == 0 {
                self.chunk_height
            } else {
                self.chunk_height.min(height - top)
            } as u64;
            if len > 0 && !bytes.holds(offset, len) {
                let end = offset.saturating_add(len);
                return Err(bytes.damaged(format!(
                    "it has {} bytes, and its header promises {end}",
                    bytes.len()
                )));
            }
            let is_trusted = is_small && (len == 0 || self.is_lerc);
            if !is_trusted && len.saturating_mul(ratio) < row_bytes * rows {
                let width = self.chunk_width;
                return Err(bytes.damaged(format!(
                    "{len} bytes cannot hold a block of {width} x {rows} cells"
                )));
            }
        }
        Ok(())
    }

    fn is_raw(&self) -> bool {
        self.codec == Codec::None && !self.is_lerc
    }

    fn row_bytes(&self) -> usize {
        (self.chunk_width * self.samples.stride * self.samples.bits).div_ceil(8)
    }

    /// The columns and rows that are read as a whole. Any row of an uncompressed chunk can be read alone.
    pub fn block(&self) -> (usize, usize) {
        (
            self.chunk_width,
            if self.is_raw() { 1 } else { self.chunk_height },
        )
    }

    pub fn read(&self, bytes: &Bytes, window: Window, values: &mut [f32]) -> Result<()> {
        let (right, bottom) = (window.column + window.width, window.row + window.height);
        let mut buffer = Vec::new();
        for down in window.row / self.chunk_height..bottom.div_ceil(self.chunk_height) {
            for across in window.column / self.chunk_width..right.div_ceil(self.chunk_width) {
                let (left, top) = (across * self.chunk_width, down * self.chunk_height);
                let columns = window.column.max(left)..right.min(left + self.chunk_width);
                let rows = window.row.max(top)..bottom.min(top + self.chunk_height);
                let lines = values
                    .chunks_exact_mut(window.width)
                    .skip(rows.start - window.row)
                    .take(rows.len());
                let lines =
                    lines.map(|line| &mut line[columns.start - window.column..][..columns.len()]);
                let (index, rows) = (
                    down * self.chunks_across + across,
                    rows.start - top..rows.end - top,
                );
                self.read_chunk(bytes, index, columns.start - left, rows, lines, &mut buffer)?;
            }
        }
        Ok(())
    }

    /// Fills `lines` from `rows` of a chunk, starting at `column` within it.
    fn read_chunk<'a>(
        &self,
        bytes: &Bytes,
        index: usize,
        column: usize,
        rows: Range<usize>,
        lines: impl Iterator<Item = &'a mut [f32]>,
        buffer: &mut Vec<u8>,
    ) -> Result<()> {
        let ((offset, len), row_bytes) = (self.chunks[index], self.row_bytes());
        let damaged =
            |cause| bytes.damaged(format!("strip or tile {index} cannot be decoded ({cause})"));
        if len == 0 {
            lines.for_each(|line| line.fill(self.omitted));
            return Ok(());
        }
        if self.is_lerc {
            let shape = [self.chunk_width, self.chunk_height, self.samples.stride];
            let values = codec::lerc(
                &bytes.at(offset, len as usize)?,
                self.codec,
                shape,
                self.place,
            )
            .map_err(damaged)?;
            let values = values.get(rows.start * self.chunk_width..rows.end * self.chunk_width);
            for (line, row) in lines.zip(
                values
                    .ok_or_else(|| damaged("it ends early".into()))?
                    .chunks(self.chunk_width),
            ) {
                line.copy_from_slice(&row[column..][..line.len()]);
            }
            return Ok(());
        }
        let wanted = if self.is_raw() {
            *buffer = bytes
                .at(
                    offset + rows.start as u64 * row_bytes as u64,
                    rows.len() * row_bytes,
                )?
                .into_owned();
            &mut buffer[..]
        } else {
            // The whole chunk, so that its checksum is reached.
            buffer.resize(self.chunk_height * row_bytes, 0);
            if self
                .codec
                .expand(&bytes.at(offset, len as usize)?, buffer)
                .map_err(damaged)?
                < rows.end * row_bytes
            {
                return Err(damaged("it ends early".into()));
            }
            &mut buffer[rows.start * row_bytes..]
        };
        let mut scratch = Vec::new();
        for (line, row) in lines.zip(wanted.chunks_exact_mut(row_bytes)) {
            self.samples.restore(row, &mut scratch);
            self.samples
                .convert(row, column * self.samples.stride + self.place, line);
        }
        Ok(())
    }
}

/// The codec, and whether LERC lies inside it.
fn compression(tags: &mut Tags) -> Result<(Codec, bool)> {
    Ok(match tags.integer_or(Tag::Compression, 1)? {
        1 => (Codec::None, false),
        5 => (Codec::Lzw, false),
        8 | 32946 => (Codec::Deflate, false),
        32773 => (Codec::PackBits, false),
        50000 => (Codec::Zstd, false),
        34887 => match tags.integers(LERC_PARAMETERS)?.get(1) {
            Some(1) => (Codec::Deflate, true),
            Some(2) => (Codec::Zstd, true),
            _ => (Codec::None, true),
        },
        6 | 7 => return Err(unsupported(tags.bytes, "JPEG compression")),
        34925 => return Err(unsupported(tags.bytes, "LZMA compression")),
        other => {
            return Err(unsupported(
                tags.bytes,
                format!("compression method {other}"),
            ));
        }
    })
}

fn samples(
    tags: &mut Tags,
    stride: usize,
    is_big_endian: bool,
    has_predictor: bool,
) -> Result<Samples> {
    let number = match tags.integer_or(Tag::SampleFormat, 1)? {
        1 | 4 => Number::Unsigned,
        2 => Number::Signed,
        3 => Number::Float,
        _ => return Err(unsupported(tags.bytes, "complex samples")),
    };
    let predictor = match if has_predictor {
        tags.integer_or(Tag::Predictor, 1)?
    } else {
        1
    } {
        1 => Predictor::None,
        2 => Predictor::Samples,
        3 => Predictor::Bytes,
        other => return Err(unsupported(tags.bytes, format!("predictor {other}"))),
    };
    if tags.integer_or(Tag::FillOrder, 1)? != 1 || tags.integer_or(Tag::Orientation, 1)? != 1 {
        return Err(unsupported(
            tags.bytes,
            "a reversed order of bits, rows or columns",
        ));
    }
    let samples = Samples {
        number,
        bits: tags.integer_or(Tag::BitsPerSample, 1)?,
        stride,
        is_big_endian,
        predictor,
    };
    if !samples.is_supported() {
        return Err(unsupported(
            tags.bytes,
            format!("{}-bit samples of this kind", samples.bits),
        ));
    }
    Ok(samples)
}
