//! A dense raster over the part of the terrain that a search reached.

use crate::error::{Error, Result};
use crate::grid::Cell;
use crate::planner::{SearchLimits, Stopped};
use crate::terrain::{Frame, Window};

/// A value for each cell of a window, and one for all the cells outside it.
pub(crate) struct Field<T> {
    pub window: Window,
    /// Row by row.
    pub values: Vec<T>,
    outside: T,
}

/// A raster's worth of one value, unless the limits or the machine have no room for it.
pub(super) fn filled<T: Copy>(cells: usize, value: T, limits: &SearchLimits) -> Result<Vec<T>> {
    let bytes = cells.saturating_mul(size_of::<T>());
    limits.allow(0, || bytes)?;
    let mut values = Vec::new();
    values
        .try_reserve_exact(cells)
        .map_err(|_| Error::Stopped(Stopped::Memory(bytes)))?;
    values.resize(cells, value);
    Ok(values)
}

impl<T: Copy> Field<T> {
    /// Every cell starts with the value of those `outside`.
    pub(super) fn new(window: Window, outside: T, limits: &SearchLimits) -> Result<Self> {
        Ok(Self {
            window,
            values: filled(window.width * window.height, outside, limits)?,
            outside,
        })
    }

    /// A cell's place among the values, if it is in the window.
    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let across = (cell.x as usize).wrapping_sub(self.window.column);
        let down = (cell.y as usize).wrapping_sub(self.window.row);
        let is_inside = across < self.window.width && down < self.window.height;
        is_inside.then(|| down * self.window.width + across)
    }

    pub fn cell(&self, index: usize) -> Cell {
        let column = self.window.column + index % self.window.width;
        let row = self.window.row + index / self.window.width;
        Cell::new(column as u32, row as u32)
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> T {
        self.index(cell)
            .map_or(self.outside, |index| self.values[index])
    }

    /// Fills one whole row of the terrain with `map` of its values.
    pub fn copy_row<U>(&self, row: usize, out: &mut [U], map: impl Fn(T) -> U) {
        for (column, value) in (0..).zip(out) {
            *value = map(self.get(Cell::new(column, row as u32)));
        }
    }

    /// `map` of the value of each of a frame's cells, row by row.
    pub(super) fn on_frame<U: Copy>(
        &self,
        frame: &Frame,
        limits: &SearchLimits,
        map: impl Fn(T) -> U,
    ) -> Result<Vec<U>> {
        let mut values = filled(frame.width() * frame.height(), map(self.outside), limits)?;
        let rows = values.chunks_exact_mut(frame.width()).enumerate();
        for (row, out) in rows.skip(self.window.row).take(self.window.height) {
            self.copy_row(row, out, &map);
        }
        Ok(values)
    }
}
