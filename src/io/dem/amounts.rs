//! From a raster of amounts, such as people, to the amount in each of a terrain's cells. No total changes on the way.

use nalgebra::{Point2, Vector2};

use super::grid::Grid;
use super::layer::{convert, own_frame, require_overlap};
use crate::message::message;
use crate::{Error, Frame, Result, Source, Terrain, Window};

/// Places are projected exactly this many of the file's cells apart, and interpolated in between.
const EXACT_EVERY: usize = 16;
/// The points along each side of the terrain by which the part of the file over it is found.
const BORDER_POINTS: u32 = 64;
/// About so many of the file's cells are read at once.
const CELLS_AT_ONCE: usize = 1 << 22;
/// A value this low is a mark for no data that the file does not declare.
const LEAST_AMOUNT: f32 = -98.5;

/// Row by row. Each cell of the file is shared among those of the terrain by the area that it has in each.
pub(super) fn on_cells(grid: Grid, terrain: &Terrain) -> Result<Vec<f32>> {
    let (own, wanted) = (own_frame(&grid, terrain.native_frame())?, terrain.frame());
    let (path, scale, offset) = (grid.path.clone(), grid.scale, grid.offset);
    require_overlap(&path, &own, wanted)?;
    let source = grid.into_source(scale, offset, &[], f32::NAN);
    let whole = window_over(&own, wanted);
    let mut amounts = vec![0.0; wanted.width() * wanted.height()];
    let rows_at_once = (CELLS_AT_ONCE / whole.width).max(1);
    for first_row in (whole.row..whole.row + whole.height).step_by(rows_at_once) {
        let band = Window {
            row: first_row,
            height: rows_at_once.min(whole.row + whole.height - first_row),
            ..whole
        };
        let mut values = vec![0.0; band.width * band.height];
        source.read(band, &mut values)?;
        if let Some(mark) = values
            .iter()
            .find(|&&value| value < LEAST_AMOUNT || value.is_infinite())
        {
            return Err(Error::file(
                path,
                message!(
                    "has cells of {mark}, which look like no data and would be counted. Declare it: gdal_edit -a_nodata {mark} FILE"
                ),
            ));
        }
        for (row, line) in (first_row..).zip(values.chunks_exact(band.width)) {
            for (column, run) in (band.column..)
                .step_by(EXACT_EVERY)
                .zip(line.chunks(EXACT_EVERY))
            {
                if run.iter().any(|value| value.abs() > 0.0) {
                    share_out(
                        run,
                        Point2::new(column as f64, row as f64),
                        [&own, wanted],
                        &mut amounts,
                    );
                }
            }
        }
    }
    Ok(amounts)
}

/// The cells of `own` that may lie over `wanted`.
fn window_over(own: &Frame, wanted: &Frame) -> Window {
    let steps = (0..=BORDER_POINTS).map(|step| f64::from(step) / f64::from(BORDER_POINTS));
    let border = steps.flat_map(|t| [[t, 0.0], [t, 1.0], [0.0, t], [1.0, t]]);
    let size = wanted.last().add_scalar(1.0);
    let places = border.filter_map(|it| {
        convert(
            wanted,
            own,
            size.component_mul(&Vector2::from(it))
                .add_scalar(-0.5)
                .into(),
        )
    });
    let (low, high) = places.fold(
        (Point2::from(own.last()), Point2::origin()),
        |(low, high), at| (low.inf(&at), high.sup(&at)),
    );
    let [first, last] = [low - Vector2::repeat(2.0), high + Vector2::repeat(2.0)]
        .map(|at| own.clamp(at).map(|cells| cells as usize));
    Window {
        column: first.x,
        row: first.y,
        width: last.x.saturating_sub(first.x) + 1,
        height: last.y.saturating_sub(first.y) + 1,
    }
}

/// Adds a run of the file's cells, which starts at `first`.
fn share_out(run: &[f32], first: Point2<f64>, [own, wanted]: [&Frame; 2], amounts: &mut [f32]) {
    let steps = [
        Vector2::zeros(),
        Vector2::x() * run.len() as f64,
        Vector2::y(),
    ];
    let [Some(start), Some(end), Some(below)] =
        steps.map(|step| convert(own, wanted, first + step))
    else {
        return;
    };
    let (across, down) = ((end - start) / run.len() as f64, below - start);
    // A cell that is turned counts as the upright box of the same spread.
    let size = Vector2::new(across.x.hypot(down.x), across.y.hypot(down.y));
    for (index, &value) in run
        .iter()
        .enumerate()
        .filter(|(_, value)| value.abs() > 0.0)
    {
        let middle = start + across * index as f64;
        let shares = |axis: usize| {
            let (low, high) = (
                middle[axis] - size[axis] / 2.0 + 0.5,
                middle[axis] + size[axis] / 2.0 + 0.5,
            );
            let cells = low as usize..high.ceil().min(wanted.last()[axis] + 1.0) as usize;
            cells.map(move |cell| {
                (
                    cell,
                    (high.min(cell as f64 + 1.0) - low.max(cell as f64)) / size[axis],
                )
            })
        };
        for (row, down_share) in shares(1) {
            for (column, across_share) in shares(0) {
                amounts[row * wanted.width() + column] +=
                    (f64::from(value) * down_share * across_share) as f32;
            }
        }
    }
}
