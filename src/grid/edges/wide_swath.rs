//! The limits of slope for a tolerance of a cell or more, as on lidar.
//!
//! A swath then covers too many patches to be cut up. Each patch that breaks a limit anywhere, on a move's heading, is
//! marked, and the move is closed wherever its swath touches a mark.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::Vector2;

use super::dilation::{Dilation, Squares, WORD};
use super::headings::RowHeading;
use super::limits::GradeLimits;
use super::neighbourhood::{Flags, Neighbourhood, SPAN};
use super::sectors::scale_error;
use super::stencil::Stencils;
use super::swath::Swaths;
use crate::legs::{LegValidator, SQUARE};
use crate::terrain::Metric;

/// A word's worth of patches in a row.
#[derive(Clone, Copy)]
struct Patches {
    /// The rises at their middles.
    east_m: [f32; WORD],
    south_m: [f32; WORD],
    /// The most by which either rise differs from that elsewhere, with the doubt in the map's scale.
    spread_m: [f32; WORD],
    /// Those that are closed on every heading.
    closed: u64,
    /// Those that may be closed on some.
    steep: u64,
}

/// The ground within the tolerance of a neighbourhood.
pub(super) struct WideGround {
    /// Row by row.
    patches: Vec<Patches>,
    words_a_row: usize,
    margin_cells: usize,
    metric: Metric,
    stencils: Arc<Stencils>,
}

impl WideGround {
    /// `None` if it is all known, and gentle on every heading.
    pub fn read(legs: &LegValidator, around: &Neighbourhood, swaths: &Swaths) -> Option<Self> {
        let frame = legs.terrain.frame();
        let margin_cells = swaths.span().max() as usize + 2;
        let (border, side) = Squares::border_and_side(margin_cells);
        let first = around.place(0, 0).map(|cells| cells as i64 - border as i64);
        let metric = frame.metric(around.place(SPAN / 2, SPAN / 2));
        let errors =
            [0, SPAN].map(|row| scale_error(&metric, &frame.metric(around.place(SPAN / 2, row))));
        let error = errors[0].max(errors[1]);
        let on_raster =
            |first: i64, size: usize| (-first).max(0)..(size as i64 - 1 - first).min(side as i64);

        let words_a_row = side.div_ceil(WORD);
        let level = Patches {
            east_m: [0.0; WORD],
            south_m: [0.0; WORD],
            spread_m: [0.0; WORD],
            closed: 0,
            steep: 0,
        };
        let mut patches = vec![level; words_a_row * side];
        for row in on_raster(first.y, frame.height()) {
            for column in on_raster(first.x, frame.width()) {
                let patch = legs.terrain.patch(first.x + column, first.y + row);
                let grades =
                    SQUARE.map(|corner| metric.uphill(patch.gradient(corner)).norm_squared());
                let steepest = grades.into_iter().fold(0.0, f64::max).sqrt() * (1.0 + error);
                let middle = patch.gradient(Vector2::repeat(0.5));
                let half_twist_m = patch.change_of_rise(Vector2::x()).y.abs() / 2.0;
                let word = &mut patches[row as usize * words_a_row + column as usize / WORD];
                let bit = column as usize % WORD;
                word.east_m[bit] = middle.x as f32;
                word.south_m[bit] = middle.y as f32;
                word.spread_m[bit] =
                    (half_twist_m + error * (middle.abs().sum() + 2.0 * half_twist_m)) as f32;
                word.closed |= u64::from(patch.is_void() || steepest > legs.slope_grade) << bit;
                word.steep |= u64::from(steepest > legs.gentlest_grade()) << bit;
            }
        }
        patches
            .iter()
            .any(|word| word.closed | word.steep != 0)
            .then(|| Self {
                patches,
                words_a_row,
                margin_cells,
                metric,
                stencils: swaths.patches(),
            })
    }

    /// In some rows, keeps those of `cells` from which the move by `offset` keeps the limits wherever it strays.
    #[inline(always)]
    pub fn keep_allowed(
        &self,
        limits: Option<GradeLimits>,
        offset: Vector2<i32>,
        rows: Range<usize>,
        cells: &mut Flags,
    ) {
        let heading = RowHeading::of(&self.metric, offset);
        let marks = Squares::from_words(
            self.margin_cells,
            #[inline(always)]
            |column, row| {
                let word = &self.patches[row * self.words_a_row + column / WORD];
                match limits {
                    Some(limits) if word.steep & !word.closed != 0 => {
                        word.closed | word.over(limits, &heading)
                    }
                    _ => word.closed,
                }
            },
        );
        let Some(marks) = marks else {
            return;
        };
        let near = Dilation::new(marks, self.stencils.clone());
        for row in rows {
            if cells[row] != 0 {
                cells[row] &= !near.met(row, offset);
            }
        }
    }
}

impl Patches {
    /// A bit for each that is somewhere over a limit which depends on the heading.
    #[inline(always)]
    fn over(&self, limits: GradeLimits, heading: &RowHeading) -> u64 {
        let RowHeading { along, across, .. } = heading;
        let mut halves = [0_u32; 2];
        // In halves, as the loop vectorises best when its word is as wide as its values.
        for (half, flags) in halves.iter_mut().enumerate() {
            for bit in 0..WORD / 2 {
                let at = half * WORD / 2 + bit;
                let pitch = self.east_m[at] * along.x + self.south_m[at] * along.y;
                let tilt = self.east_m[at] * across.x + self.south_m[at] * across.y;
                let pitch_spread = self.spread_m[at] * (along.x.abs() + along.y.abs());
                let tilt_spread = self.spread_m[at] * (across.x.abs() + across.y.abs());
                let is_over = (pitch + pitch_spread > limits.climb)
                    | (pitch_spread - pitch > limits.descent)
                    | (tilt.abs() + tilt_spread > limits.side);
                *flags |= u32::from(is_over) << bit;
            }
        }
        u64::from(halves[0]) | u64::from(halves[1]) << (WORD / 2)
    }
}
