//! A rectangle of cells.

use nalgebra::{Point2, Vector2};

use super::frame::Frame;

/// A rectangle of cells, counted from the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    /// The leftmost column.
    pub column: usize,
    /// The top row.
    pub row: usize,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

impl Window {
    /// So many columns and rows, from a top left cell.
    pub const fn new(column: usize, row: usize, width: usize, height: usize) -> Self {
        Self {
            column,
            row,
            width,
            height,
        }
    }

    pub(crate) fn whole(frame: &Frame) -> Self {
        Self::new(0, 0, frame.width(), frame.height())
    }

    /// The least that holds the cells round these places, each of which is first moved onto the frame.
    pub(crate) fn around(
        places: impl IntoIterator<Item = Point2<f64>>,
        frame: &Frame,
    ) -> Option<Self> {
        let corners = places.into_iter().map(|at| [frame.clamp(at); 2]);
        let [low, high] = corners.reduce(|[low, high], [at, _]| [low.inf(&at), high.sup(&at)])?;
        let first = low.map(|cells| cells as usize);
        let size = high.map(|cells| cells.ceil() as usize + 1) - first;
        Some(Self::new(first.x, first.y, size.x, size.y))
    }

    /// The centres of its first and its last cell.
    pub(crate) fn corners(self) -> [Point2<f64>; 2] {
        let first = Point2::new(self.column as f64, self.row as f64);
        [
            first,
            first + Vector2::new(self.width as f64 - 1.0, self.height as f64 - 1.0),
        ]
    }

    pub(crate) fn lies_in(self, frame: &Frame) -> bool {
        let fits = |start: usize, count: usize, size: usize| {
            start.checked_add(count).is_some_and(|end| end <= size)
        };
        fits(self.column, self.width, frame.width()) && fits(self.row, self.height, frame.height())
    }

    /// With so many more cells on each side, as far as the frame goes.
    pub(crate) fn grown(self, cells: usize, frame: &Frame) -> Self {
        let (column, row) = (
            self.column.saturating_sub(cells),
            self.row.saturating_sub(cells),
        );
        let end_column = (self.column + self.width)
            .saturating_add(cells)
            .min(frame.width());
        let end_row = (self.row + self.height)
            .saturating_add(cells)
            .min(frame.height());
        Self::new(column, row, end_column - column, end_row - row)
    }

    /// The cells that are in both, if any are.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let (column, row) = (self.column.max(other.column), self.row.max(other.row));
        let end_column = (self.column + self.width).min(other.column + other.width);
        let end_row = (self.row + self.height).min(other.row + other.height);
        (column < end_column && row < end_row)
            .then(|| Self::new(column, row, end_column - column, end_row - row))
    }

    /// Row by row, the column and the row of each square block of this side that it meets.
    pub(crate) fn blocks(self, side: usize) -> impl Iterator<Item = Vector2<usize>> {
        let along = move |first: usize, count: usize| first / side..(first + count).div_ceil(side);
        along(self.row, self.height)
            .flat_map(move |y| along(self.column, self.width).map(move |x| Vector2::new(x, y)))
    }

    /// Copies the cells that it has in common with another. Each has its values row by row.
    pub(crate) fn copy_into(self, values: &[f32], other: Self, other_values: &mut [f32]) {
        let Some(common) = self.overlap(other) else {
            return;
        };
        for row in common.row..common.row + common.height {
            let start =
                |window: Self| (row - window.row) * window.width + common.column - window.column;
            other_values[start(other)..][..common.width]
                .copy_from_slice(&values[start(self)..][..common.width]);
        }
    }
}
