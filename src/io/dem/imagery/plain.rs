//! PNG and JPEG images, which can only be decoded whole.

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageFormat, ImageReader};
use nalgebra::Vector2;

use super::level::Level;
use crate::error::{Error, Result};
use crate::io::dem::bytes::Bytes;
use crate::io::dem::grid::{Grid, Unread};
use crate::terrain::{Rgba, Window};

/// 100 million pixels of 8-bit colour with alpha.
const MOST_BYTES: u64 = 400_000_000;
const ROWS_AT_ONCE: usize = 64;

pub(super) fn read(bytes: &Bytes) -> Result<(Grid, Vec<Box<dyn Level>>)> {
    let path = bytes.path();
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(&bytes.start()?)
    else {
        let problem = "is not imagery that can be read (GeoTIFF, PNG, JPEG). Convert it, as with gdal_translate -of COG";
        return Err(Error::file(path, problem));
    };
    let decoder = ImageReader::with_format(bytes.reader(), format)
        .into_decoder()
        .map_err(|cause| bytes.damaged(cause))?;
    let (width, height) = decoder.dimensions();
    Grid::check_size(path, width as usize, height as usize)?;
    if decoder.total_bytes() > MOST_BYTES {
        let problem = format!(
            "has {width} x {height} pixels, which is too many to decode at once. Convert it, as with gdal_translate -of COG"
        );
        return Err(Error::file(path, problem));
    }
    let image = DynamicImage::from_decoder(decoder).map_err(|cause| bytes.damaged(cause))?;
    let grid = Grid::new(path, width as usize, height as usize, Unread);
    Ok((grid, vec![Box::new(image)]))
}

impl Level for DynamicImage {
    fn size(&self) -> Vector2<usize> {
        Vector2::new(self.width() as usize, self.height() as usize)
    }

    fn rows_at_once(&self) -> usize {
        ROWS_AT_ONCE
    }

    fn read(&self, window: Window) -> Result<Vec<Rgba>> {
        let mut pixels = Vec::with_capacity(window.width * window.height);
        for row in window.row..window.row + window.height {
            let columns = window.column..window.column + window.width;
            pixels.extend(columns.map(|column| self.get_pixel(column as u32, row as u32).0));
        }
        Ok(pixels)
    }
}
