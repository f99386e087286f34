//! A terrain on a coarser grid, read from the fine one as it is needed.

use std::ops::Range;

use super::{Frame, Layer, Source, Terrain, Window};
use crate::message::Setting;
use crate::{Error, Result};

/// The fine rows that are read at once.
const BAND: usize = 256;

impl Terrain {
    /// The means of the ground over cells of about `cell_m` metres: the nearest whole multiple of its own, along each axis.
    pub(crate) fn coarsened(&self, cell_m: f64) -> Result<Self> {
        let (fine, own_m) = (self.frame(), self.frame().cell_m());
        let refuse =
            |problem: &str| Error::setting(Setting::Resolution, format!("{cell_m} m {problem}"));
        if !(own_m[0].min(own_m[1]) * 0.9..).contains(&cell_m) {
            return Err(refuse(&format!(
                "is finer than the DEM's cells of {:.2} x {:.2} m; give more, or drop it",
                own_m[0], own_m[1]
            )));
        }
        let factors = own_m.map(|own_m| ((cell_m / own_m).round() as usize).max(1));
        if factors == [1, 1] {
            return Ok(self.clone());
        }
        if (fine.width() / factors[0]).min(fine.height() / factors[1]) < 2 {
            return Err(refuse("leaves fewer than 2 x 2 cells; give less"));
        }
        let source = Coarse {
            fine: self.clone(),
            factors,
        };
        Ok(self.derived(fine.coarsened(factors)?, source))
    }

    /// Ground that is made from this, and so has its warnings.
    pub(super) fn derived(&self, frame: Frame, source: impl Source + 'static) -> Self {
        Self {
            warnings: self.warnings.clone(),
            late_warning: self.late_warning.clone(),
            native: self.native.clone(),
            drape: self.drape.clone(),
            is_water_known: self.is_water_known,
            zeros: self.zeros.clone(),
            ..Self::from_source(frame, source)
        }
    }
}

impl Layer {
    /// Its means over the cells of `terrain.coarsened(cell_m)`.
    pub(crate) fn coarsened(&self, terrain: &Terrain, cell_m: f64) -> Option<Self> {
        let as_ground = Terrain {
            heights: self.values.clone(),
            ..terrain.clone()
        };
        let coarse = as_ground.coarsened(cell_m).ok()?;
        Some(Self {
            size: (coarse.frame.width(), coarse.frame.height()),
            values: coarse.heights,
            ..self.clone()
        })
    }
}

impl Frame {
    /// The frame whose cells each hold so many columns and rows of this one's. Those left over are dropped.
    pub(super) fn coarsened(&self, [columns, rows]: [usize; 2]) -> Result<Self> {
        let mut transform = self.transform();
        for (index, factor) in [(1, columns), (2, rows), (4, columns), (5, rows)] {
            transform[index] *= factor as f64;
        }
        let crs = self.crs().cloned();
        Self::new(self.width() / columns, self.height() / rows, transform, crs)
    }
}

struct Coarse {
    fine: Terrain,
    factors: [usize; 2],
}

impl Coarse {
    /// The fine cells behind a coarse one, along one axis.
    fn span(&self, axis: usize, index: usize) -> Range<usize> {
        index * self.factors[axis]..(index + 1) * self.factors[axis]
    }
}

impl Source for Coarse {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let all = |axis: usize, first: usize, count: usize| {
            self.span(axis, first).start..self.span(axis, first + count - 1).end
        };
        let (columns, rows) = (
            all(0, window.column, window.width),
            all(1, window.row, window.height),
        );
        let (mut totals, mut band) = (vec![0.0; values.len()], Vec::new());
        for top in rows.clone().step_by(BAND) {
            let fine = Window {
                column: columns.start,
                row: top,
                width: columns.len(),
                height: BAND.min(rows.end - top),
            };
            band.resize(fine.width * fine.height, 0.0);
            self.fine.heights().read_without_keeping(fine, &mut band)?;
            for (row, line) in (top..).zip(band.chunks_exact(fine.width)) {
                let totals = &mut totals[(row / self.factors[1] - window.row) * window.width..];
                for (total, cells) in totals.iter_mut().zip(line.chunks_exact(self.factors[0])) {
                    *total += cells.iter().copied().map(f64::from).sum::<f64>();
                }
            }
        }
        let count = (self.factors[0] * self.factors[1]) as f64;
        values
            .iter_mut()
            .zip(totals)
            .for_each(|(value, total)| *value = (total / count) as f32);
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        let (width, height) = self.fine.heights().block();
        (width / self.factors[0], height / self.factors[1])
    }
}
