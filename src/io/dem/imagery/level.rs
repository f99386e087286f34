//! One resolution of an image, whatever its format.

use nalgebra::Vector2;

use crate::error::Result;
use crate::terrain::{Rgba, Window};

/// An image at one of its resolutions.
pub(in crate::io::dem) trait Level: Send + Sync {
    /// In pixels.
    fn size(&self) -> Vector2<usize>;
    /// How many rows are decoded together.
    fn rows_at_once(&self) -> usize;
    /// Row by row.
    fn read(&self, window: Window) -> Result<Vec<Rgba>>;
}
