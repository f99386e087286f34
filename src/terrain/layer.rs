//! [`Layer`]: a mask or cost factors over a terrain's cells.

use std::sync::Arc;

use super::of_a_raster;
use super::sources::{Computed, copied, stored};
use super::{Frame, Raster, Source, Window};
use crate::error::Result;
use crate::message::{Message, Notice};

/// A value for each cell of a terrain: a mask of blocked cells, or cost factors. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Layer {
    pub(super) size: (usize, usize),
    pub(super) values: Arc<Raster>,
    pub(super) warnings: Arc<[Notice]>,
}

impl Layer {
    /// A layer whose values come from `source` as they are needed.
    pub fn from_source(frame: &Frame, source: impl Source + 'static) -> Self {
        let size = (frame.width(), frame.height());
        Self {
            size,
            values: Arc::new(Raster::new(size.0, size.1, Arc::new(source))),
            warnings: Arc::new([]),
        }
    }

    /// A layer from values row by row from the top left, with NaN for no data.
    pub fn from_values(frame: &Frame, values: Vec<f32>) -> Result<Self> {
        Ok(Self::from_source(frame, stored(frame, values)?))
    }

    /// A layer whose value is a function of column and row. It is asked for every cell now, and is not kept. To change a
    /// planner's layer later, give the planner an [`Edit`](crate::Edit).
    pub fn from_fn(frame: &Frame, value: impl FnMut(usize, usize) -> f32) -> Self {
        Self::from_source(frame, copied(frame, value))
    }

    /// The same for a function whose answers never change. It is asked only for the cells that are used.
    pub fn from_fixed_fn(
        frame: &Frame,
        value: impl Fn(usize, usize) -> f32 + Send + Sync + 'static,
    ) -> Self {
        Self::from_source(frame, Computed(value))
    }

    /// What looked doubtful when its file was opened.
    pub fn warnings(&self) -> &[Notice] {
        &self.warnings
    }

    pub(crate) fn with_warnings(self, warnings: Vec<Message>) -> Self {
        Self {
            warnings: of_a_raster(warnings),
            ..self
        }
    }

    /// The value of a cell, or `None` outside the layer and where there is no data.
    pub fn value(&self, column: usize, row: usize) -> Option<f32> {
        Some(self.values.get(column as i64, row as i64)).filter(|value| !value.is_nan())
    }

    #[inline]
    pub(crate) fn values(&self) -> &Raster {
        &self.values
    }

    /// See [`Terrain::reopened`](super::Terrain::reopened).
    pub(crate) fn reopened(&self) -> Self {
        Self {
            values: Arc::new(self.values.reopened()),
            ..self.clone()
        }
    }

    /// The same layer with other values in a window that lies inside it.
    pub(crate) fn with_values(&self, window: Window, values: &[f32]) -> Result<Self> {
        Ok(Self {
            values: Arc::new(self.values.with_values(window, values)?),
            ..self.clone()
        })
    }

    pub(crate) fn fits(&self, frame: &Frame) -> bool {
        self.size == (frame.width(), frame.height())
    }
}
