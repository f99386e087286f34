//! Spots values that look like no data but are not marked so, from a small sample of the cells.

use super::grid::Grid;
use crate::Window;

const USUAL_MARKS: [f32; 8] = [
    -9999.0, -32768.0, -32767.0, -99999.0, -999_999.0, -999.0, 32767.0, 65535.0,
];
const MOST_CELLS_READ_WHOLE: usize = 1 << 18;
/// A file whose blocks are larger cannot be sampled cheaply.
const MOST_BLOCK_CELLS: usize = 1 << 22;
const SAMPLE_SIDE: usize = 64;
/// The sea meets land lower than this; a collar cuts through it at any height.
const LEAST_COLLAR_STEP: f32 = 50.0;

/// Damage is left for the first real read to report.
pub(super) fn warning(grid: &Grid, given_nodata: Option<f64>) -> Option<String> {
    let (block_width, block_height) = grid.source.block();
    if block_width.saturating_mul(block_height) > MOST_BLOCK_CELLS {
        return None;
    }
    let is_tagged = |value: f32| {
        [grid.nodata, given_nodata]
            .into_iter()
            .flatten()
            .any(|tag| tag as f32 == value)
    };
    let (right, bottom) = (grid.width - 1, grid.height - 1);
    let is_small = grid.width * grid.height <= MOST_CELLS_READ_WHOLE;
    let side = if is_small { usize::MAX } else { SAMPLE_SIDE };
    let (width, height) = (grid.width.min(side), grid.height.min(side));
    let mut zero_corners = Vec::new();
    let places = [(1, 1), (0, 0), (2, 0), (0, 2), (2, 2)];
    for (across, down) in places
        .into_iter()
        .take(if is_small { 1 } else { places.len() })
    {
        let (column, row) = (
            (grid.width - width) * across / 2,
            (grid.height - height) * down / 2,
        );
        let values = read(
            grid,
            Window {
                column,
                row,
                width,
                height,
            },
        )?;
        let is_odd = |value: f32| value <= -999.0 || value >= 32767.0;
        let is_mark =
            |&&value: &&f32| is_odd(value) && USUAL_MARKS.contains(&value) && !is_tagged(value);
        // A sea bed passes through such a value; a mark stands apart from the ground.
        let stands_apart = |&&mark: &&f32| {
            !values
                .iter()
                .any(|&value| value != mark && (value - mark).abs() < 100.0)
        };
        if let Some(mark) = values.iter().find(is_mark).filter(stands_apart) {
            return Some(format!(
                "it holds {mark}, which looks like no data but is read as a height. Give --nodata {mark} if it is"
            ));
        }
        let is_zero = |&(x, y): &(usize, usize)| {
            (column..column + width).contains(&x)
                && (row..row + height).contains(&y)
                && values[(y - row) * width + x - column] == 0.0
        };
        zero_corners.extend(
            [(0, 0), (right, 0), (0, bottom), (right, bottom)]
                .into_iter()
                .filter(is_zero),
        );
    }
    let has_collar = !is_tagged(0.0)
        && zero_corners.len() >= 2
        && zero_corners.iter().take(3).all(|&corner| {
            first_ground(grid, corner).is_some_and(|value| {
                value.abs() * grid.scale.abs() as f32 > LEAST_COLLAR_STEP && !is_tagged(value)
            })
        });
    has_collar.then(|| {
        "it has a collar of zeros, which is read as ground at sea level. Give --nodata 0 if that is no data".to_owned()
    })
}

fn read(grid: &Grid, window: Window) -> Option<Vec<f32>> {
    let mut values = vec![f32::NAN; window.width * window.height];
    grid.source.read(window, &mut values).ok().map(|()| values)
}

/// The value where the zeros end, between a corner and the middle, by bisection.
fn first_ground(grid: &Grid, mut zero: (usize, usize)) -> Option<f32> {
    let value = |(column, row)| {
        Some(
            read(
                grid,
                Window {
                    column,
                    row,
                    width: 1,
                    height: 1,
                },
            )?[0],
        )
    };
    let mut ground = (grid.width / 2, grid.height / 2);
    loop {
        let middle = (zero.0.midpoint(ground.0), zero.1.midpoint(ground.1));
        if zero.0.abs_diff(ground.0).max(zero.1.abs_diff(ground.1)) <= 1 {
            return value(ground);
        } else if value(middle)? == 0.0 {
            zero = middle;
        } else {
            ground = middle;
        }
    }
}
