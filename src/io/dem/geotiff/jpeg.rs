//! The strips or tiles of a TIFF image that are compressed as JPEG, as most orthophotos are. `tiff` decodes these.

use nalgebra::Vector2;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use super::tags::{Tags, unreadable};
use crate::error::Result;
use crate::io::dem::bytes::Bytes;
use crate::terrain::Window;

/// The most that a JPEG's header can state.
const LONGEST_CHUNK_SIDE: usize = u16::MAX as usize;

pub(super) struct JpegImage {
    /// The directory's place in the file.
    index: usize,
    pub chunk_size: Vector2<usize>,
    chunks_across: usize,
    samples_a_pixel: usize,
    /// The bands that are read.
    bands: Vec<usize>,
}

impl JpegImage {
    pub fn new(
        tags: &mut Tags,
        index: usize,
        (width, height): (usize, usize),
        bands: Vec<usize>,
    ) -> Result<Self> {
        let samples_a_pixel = tags.integer_or(Tag::SamplesPerPixel, 1)?;
        let is_planar = samples_a_pixel > 1 && tags.integer_or(Tag::PlanarConfiguration, 1)? == 2;
        if is_planar || tags.integer_or(Tag::BitsPerSample, 1)? != 8 {
            return Err(unreadable(tags.bytes, "JPEG of 12 bits or band by band"));
        }
        let chunk_size = match tags.integer_or(Tag::TileWidth, 0)? {
            0 => Vector2::new(
                width,
                tags.integer_or(Tag::RowsPerStrip, height)?.min(height),
            ),
            tile_width => Vector2::new(tile_width, tags.integer_or(Tag::TileLength, 0)?),
        };
        let has_bands = bands.iter().all(|&band| band < samples_a_pixel);
        if chunk_size.min() == 0 || chunk_size.max() > LONGEST_CHUNK_SIDE || !has_bands {
            let cause = "its strips, tiles or bands make no sense";
            return Err(tags.bytes.damaged(cause));
        }
        Ok(Self {
            index,
            chunk_size,
            chunks_across: width.div_ceil(chunk_size.x),
            samples_a_pixel,
            bands,
        })
    }

    /// The samples of each of its bands in a window.
    pub fn planes(&self, bytes: &Bytes, window: Window) -> Result<Vec<Vec<f32>>> {
        let damaged = |cause| bytes.damaged(cause);
        let mut decoder = Decoder::new(bytes.reader()).map_err(damaged)?;
        decoder.seek_to_image(self.index).map_err(damaged)?;
        let first = Vector2::new(window.column, window.row);
        let end = first + Vector2::new(window.width, window.height);
        let chunks = |axis: usize| {
            first[axis] / self.chunk_size[axis]..end[axis].div_ceil(self.chunk_size[axis])
        };
        let mut planes = vec![vec![0.0; window.width * window.height]; self.bands.len()];
        for down in chunks(1) {
            for across in chunks(0) {
                let number = (down * self.chunks_across + across) as u32;
                let DecodingResult::U8(samples) = decoder.read_chunk(number).map_err(damaged)?
                else {
                    return Err(unreadable(bytes, "JPEG of signed samples"));
                };
                // A chunk comes without the padding that it has beyond the image's edge.
                let chunk_width = decoder.chunk_data_dimensions(number).0 as usize;
                let corner = self.chunk_size.component_mul(&Vector2::new(across, down));
                for (index, pixel) in samples.chunks_exact(self.samples_a_pixel).enumerate() {
                    let column = corner.x + index % chunk_width;
                    let row = corner.y + index / chunk_width;
                    if (first.x..end.x).contains(&column) && (first.y..end.y).contains(&row) {
                        let place = (row - first.y) * window.width + column - first.x;
                        for (plane, &band) in planes.iter_mut().zip(&self.bands) {
                            plane[place] = pixel[band].into();
                        }
                    }
                }
            }
        }
        Ok(planes)
    }
}
