//! The sources of values that a program gives as a list or as a function.

use super::{Frame, Source, Stored, Window};
use crate::error::{Error, Result};
use crate::message::Setting;

/// A function is copied for up to this many cells, which take 1 GiB.
const MOST_COPIED_CELLS: usize = 1 << 28;

pub(super) fn stored(frame: &Frame, values: Vec<f32>) -> Result<Stored> {
    let (width, height) = (frame.width(), frame.height());
    if values.len() != width * height {
        return Err(Error::setting(
            Setting::Values,
            format!("{} were given for {width} x {height} cells", values.len()),
        ));
    }
    Ok(Stored { width, values })
}

pub(super) struct Computed<F>(pub F);

impl<F: Fn(usize, usize) -> f32 + Send + Sync> Source for Computed<F> {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        for (row, line) in (window.row..).zip(values.chunks_exact_mut(window.width)) {
            for (column, value) in (window.column..).zip(line) {
                *value = self.0(column, row);
            }
        }
        Ok(())
    }
}

/// A function's values as they are now. If there are too many, each read fails and says so.
pub(super) struct Copied(Option<Stored>);

pub(super) fn copied(frame: &Frame, mut value: impl FnMut(usize, usize) -> f32) -> Copied {
    let (width, height) = (frame.width(), frame.height());
    Copied(
        (width.saturating_mul(height) <= MOST_COPIED_CELLS).then(|| {
            let mut values = Vec::with_capacity(width * height);
            for row in 0..height {
                values.extend((0..width).map(|column| value(column, row)));
            }
            Stored { width, values }
        }),
    )
}

impl Source for Copied {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let too_many = || {
            let problem = format!(
                "from_fn copies at most {MOST_COPIED_CELLS} cells. Use from_fixed_fn, which copies none"
            );
            Error::setting(Setting::Values, problem)
        };
        self.0.as_ref().ok_or_else(too_many)?.read(window, values)
    }
}
