//! A photograph or a map that lies over the ground. It is for pictures, and has no bearing on any route.

use std::fmt::Debug;

use nalgebra::{Matrix2, Point2, Vector2};

use super::Frame;
use crate::error::Result;

/// Red, green, blue, and how far they hide the ground.
pub(crate) type Rgba = [u8; 4];

/// Evenly spaced places on a terrain, as the pixels of a picture are.
#[derive(Debug, Clone, Copy)]
pub struct Lattice {
    /// How many there are across and down.
    pub size: Vector2<usize>,
    /// The first place, in cells.
    pub first: Point2<f64>,
    /// Its columns are the steps across and down, in cells.
    pub steps: Matrix2<f64>,
}

pub(crate) trait Drape: Debug + Send + Sync {
    /// The colour at each place of a lattice in the cells of `frame`, row by row.
    fn colours(&self, frame: &Frame, lattice: Lattice) -> Result<Vec<Rgba>>;
}
