//! Reads a tile on the grid of its mosaic, whose cells may be of another size.

use std::ops::Range;

use crate::error::Result;
use crate::terrain::{Source, Window};

/// A place this near a cell's centre is that centre, written with too few digits.
const ON_CENTRE_CELLS: f64 = 1e-4;

/// How the mosaic's columns, or its rows, fall on a tile's. Places count from the outer edge of the first cell.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    /// The tile's place at the mosaic's place 0.
    pub start: f64,
    /// The tile's cells in one of the mosaic's.
    pub rate: f64,
    /// The tile's size.
    pub cells: usize,
}

/// The two cells of a tile on either side of a place, and the weight of the second.
#[derive(Clone, Copy)]
struct Between {
    cells: [usize; 2],
    weight: f64,
}

impl Between {
    fn nearest(self) -> usize {
        self.cells[usize::from(self.weight >= 0.5)]
    }
}

impl Axis {
    /// A tile whose first cell is the mosaic's cell `first`.
    pub fn aligned(first: usize, cells: usize) -> Self {
        let start = -(first as f64);
        Self {
            start,
            rate: 1.0,
            cells,
        }
    }

    /// Whether the tile's cells are the mosaic's own.
    pub fn is_aligned(&self) -> bool {
        (self.rate - 1.0).abs() * self.cells as f64 <= ON_CENTRE_CELLS
            && (self.start - self.start.round()).abs() <= ON_CENTRE_CELLS
    }

    /// The mosaic's cells whose centres lie between two places of the tile.
    pub fn covered(&self, [from, to]: [f64; 2]) -> Range<usize> {
        let index = |place: f64| (place - self.start) / self.rate - 0.5;
        let first = (index(from.max(0.0)) - ON_CENTRE_CELLS).ceil();
        let end = (index(to.min(self.cells as f64)) + ON_CENTRE_CELLS).floor() + 1.0;
        first as usize..end as usize
    }

    /// Beyond the tile's outermost centres its edge is carried on.
    fn between(&self, index: usize) -> Between {
        let from_first_centre = self.start + self.rate * (index as f64 + 0.5) - 0.5;
        let place = from_first_centre.clamp(0.0, self.cells as f64 - 1.0);
        if (place - place.round()).abs() <= ON_CENTRE_CELLS {
            let cells = [place.round() as usize; 2];
            return Between { cells, weight: 0.0 };
        }
        Between {
            cells: [place as usize, place as usize + 1],
            weight: place.fract(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sampling {
    pub columns: Axis,
    pub rows: Axis,
    /// Heights are interpolated bilinearly. Classes and masks take the nearest cell.
    pub blends: bool,
}

impl Sampling {
    pub fn size(&self) -> [usize; 2] {
        [self.columns.cells, self.rows.cells]
    }

    pub fn is_aligned(&self) -> bool {
        self.columns.is_aligned() && self.rows.is_aligned()
    }

    /// The values of a part of the mosaic, which the tile covers. A cell has no data if the tile's nearest has none.
    pub fn read(&self, tile: &dyn Source, part: Window) -> Result<Vec<f32>> {
        let along = |axis: Axis, first: usize, count: usize| -> Vec<Between> {
            (first..first + count)
                .map(|index| axis.between(index))
                .collect()
        };
        let columns = along(self.columns, part.column, part.width);
        let rows = along(self.rows, part.row, part.height);
        let left = columns[0].cells[0];
        let top = rows[0].cells[0];
        let needed = Window {
            column: left,
            row: top,
            width: columns[part.width - 1].cells[1] + 1 - left,
            height: rows[part.height - 1].cells[1] + 1 - top,
        };
        let mut stored = vec![f32::NAN; needed.width * needed.height];
        tile.read(needed, &mut stored)?;
        if self.is_aligned() && [needed.width, needed.height] == [part.width, part.height] {
            return Ok(stored);
        }
        let cell = |column: usize, row: usize| stored[(row - top) * needed.width + column - left];
        let mut values = Vec::with_capacity(part.width * part.height);
        for &row in &rows {
            for &column in &columns {
                let nearest = cell(column.nearest(), row.nearest());
                let blends = self.blends && !nearest.is_nan();
                values.push(if blends {
                    blend(column, row, cell)
                } else {
                    nearest
                });
            }
        }
        Ok(values)
    }
}

/// The bilinear mean of those of four cells that have data.
fn blend(column: Between, row: Between, cell: impl Fn(usize, usize) -> f32) -> f32 {
    let weighted = |axis: Between| axis.cells.into_iter().zip([1.0 - axis.weight, axis.weight]);
    let mut sum = 0.0;
    let mut weight_used = 0.0;
    for (row, down) in weighted(row) {
        for (column, across) in weighted(column) {
            let value = f64::from(cell(column, row));
            if !value.is_nan() {
                sum += value * across * down;
                weight_used += across * down;
            }
        }
    }
    (sum / weight_used) as f32
}
