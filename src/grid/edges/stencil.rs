//! The squares that a move comes within a margin of, relative to the cell that it starts from.
//!
//! They are the same from every cell of a tile, so one stencil, slid along a row of bits, tests the move from 64 cells
//! at once. That is a dilation, in the terms of mathematical morphology. A move's stencil leaves out the discs round
//! its two ends, which are tested once for all moves, so that little is left of it however wide the margin.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use nalgebra::{Point2, Vector2};

use crate::grid::moves::LONGEST_REACH;
use crate::legs::{Run, Swept};
use crate::terrain::Metric;

/// Stencils are shared between tiles whose scales differ by less than this fraction.
pub(super) const SCALE_TOLERANCE: f64 = 5e-4;
/// The sets that a thread keeps: a tile uses up to five.
const MOST_SETS_KEPT: usize = 10;
/// The offsets that a move can have along each axis.
const OFFSETS: usize = 2 * LONGEST_REACH as usize + 1;

thread_local! {
    static KEPT: RefCell<Vec<Arc<Stencils>>> = const { RefCell::new(Vec::new()) };
}

/// The stencils of all moves, for one margin and one kind of square.
pub(super) struct Stencils {
    metric: Metric,
    room_m: f64,
    /// Where a node is within its square.
    centre: Point2<f64>,
    pub disc: Vec<Run>,
    /// By offset. Each is made on first use.
    between: Vec<OnceLock<Vec<Run>>>,
}

impl Stencils {
    pub fn new(metric: Metric, room_m: f64, centre: Point2<f64>) -> Self {
        Self {
            metric,
            room_m,
            centre,
            disc: runs(&Swept::new([centre; 2], metric, room_m)),
            between: vec![OnceLock::new(); OFFSETS * OFFSETS],
        }
    }

    /// A set whose scale is within [`SCALE_TOLERANCE`] of `metric`.
    pub fn shared(metric: Metric, room_m: f64, centre: Point2<f64>) -> Arc<Self> {
        let serves = |kept: &&Arc<Self>| {
            let scale_change = 1.0
                - kept
                    .metric
                    .least_stretch(&metric)
                    .min(metric.least_stretch(&kept.metric));
            kept.centre == centre
                && scale_change + (kept.room_m / room_m - 1.0).abs() <= SCALE_TOLERANCE
        };
        KEPT.with_borrow_mut(|kept| {
            if let Some(found) = kept.iter().find(serves) {
                return found.clone();
            }
            let made = Arc::new(Self::new(metric, room_m, centre));
            kept.insert(0, made.clone());
            kept.truncate(MOST_SETS_KEPT);
            made
        })
    }

    /// The squares near a move that are near neither of its ends.
    #[inline]
    pub fn between(&self, offset: Vector2<i32>) -> &[Run] {
        let [x, y] = offset.map(|cells| (cells + LONGEST_REACH) as usize).into();
        self.between[y * OFFSETS + x].get_or_init(|| {
            let leg = [self.centre, self.centre + offset.cast()];
            let whole = runs(&Swept::new(leg, self.metric, self.room_m));
            self.without_disc(self.without_disc(whole, Vector2::zeros()), offset.cast())
        })
    }

    fn without_disc(&self, runs: Vec<Run>, at: Vector2<i64>) -> Vec<Run> {
        let mut left = Vec::new();
        for run in runs {
            let Ok(index) = self
                .disc
                .binary_search_by_key(&(run.row - at.y), |own| own.row)
            else {
                left.push(run);
                continue;
            };
            let before = Run {
                last: run.last.min(self.disc[index].first + at.x - 1),
                ..run
            };
            let after = Run {
                first: run.first.max(self.disc[index].last + at.x + 1),
                ..run
            };
            left.extend(
                [before, after]
                    .into_iter()
                    .filter(|part| part.first <= part.last),
            );
        }
        left
    }
}

fn runs(swept: &Swept) -> Vec<Run> {
    swept.rows().filter_map(|row| swept.run(row)).collect()
}
