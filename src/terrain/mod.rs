//! Heights in tiles, their place in the world, and the exact walk of a leg over them.

mod body;
mod coarse;
mod compass;
mod crs;
mod drape;
mod finer;
mod footprint;
mod frame;
mod geoid;
mod layer;
mod metric;
mod position;
mod position_text;
mod raster;
mod sight;
mod sources;
mod walk;
mod water;
mod window;
mod zeros;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use nalgebra::{Point2, Vector2};

pub(crate) use body::EARTH_GRAVITY_M_S2;
pub use crs::Crs;
pub(crate) use crs::{GeoKey, Vertical};
pub use drape::Lattice;
pub(crate) use drape::{Drape, Rgba};
pub(crate) use finer::Subdivision;
pub use frame::Frame;
pub(crate) use geoid::{AboveGeoid, geoid_height_m};
pub use layer::Layer;
pub(crate) use metric::{Heading, Metric};
pub use position::{GridPoint, LatLon, Location, MapPoint};
pub(crate) use raster::{Raster, Stored};
pub use raster::{Source, Statistics};
use sources::{Computed, copied, stored};
pub(crate) use walk::{Parabola, Patch, Piece, TOUCH_CELLS, crossings};
pub use water::WaterLevel;
pub use window::Window;

use crate::Result;
use crate::message::{Message, Notice, NoticeKind};

/// A warning that a source may give once, as it is read.
pub(crate) type LateWarning = Arc<OnceLock<Notice>>;

/// The ground: the bilinear surface through the centres of a DEM's cells.
///
/// Heights are read when they are first needed. A terrain is cheap to clone, and clones share what has been read.
#[derive(Debug, Clone)]
pub struct Terrain {
    frame: Frame,
    heights: Arc<Raster>,
    warnings: Arc<[Notice]>,
    late_warning: LateWarning,
    /// The frame as the DEM is stored, before any coarsening.
    native: Arc<Frame>,
    footing: Option<Arc<Footing>>,
    drape: Option<Arc<dyn Drape>>,
    /// Whether the user has said where the water stands, or that there is none.
    is_water_known: bool,
    /// Absent where zeros are known to be ground.
    zeros: Option<Arc<UnmarkedZeros>>,
}

impl Terrain {
    /// Ground whose heights, in metres, come from `source` as they are needed.
    pub fn from_source(frame: Frame, source: impl Source + 'static) -> Self {
        Self::from_shared_source(frame, Arc::new(source))
    }

    pub(crate) fn from_shared_source(frame: Frame, source: Arc<dyn Source>) -> Self {
        let heights = Arc::new(Raster::new(frame.width(), frame.height(), source));
        Self {
            native: Arc::new(frame.clone()),
            frame,
            heights,
            warnings: Arc::new([]),
            late_warning: LateWarning::default(),
            footing: None,
            drape: None,
            is_water_known: false,
            zeros: None,
        }
    }

    /// Ground from heights in metres, row by row from the top left, with NaN for no data.
    pub fn from_heights(frame: Frame, heights_m: Vec<f32>) -> Result<Self> {
        let source = stored(&frame, heights_m)?;
        Ok(Self::from_source(frame, source))
    }

    /// Ground whose height in metres is a function of column and row. It is asked for every cell now, and is not kept.
    ///
    /// ```
    /// use switchback::{Frame, GridPoint, Terrain};
    ///
    /// let ramp = Terrain::from_fn(Frame::local(50, 50, 10.0)?, |column, _| 3.0 * column as f32);
    /// assert_eq!(ramp.height_m(GridPoint::new(1.5, 7.0)), Some(4.5));
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn from_fn(frame: Frame, height_m: impl FnMut(usize, usize) -> f32) -> Self {
        let source = copied(&frame, height_m);
        Self::from_source(frame, source)
    }

    /// The same for a function whose answers never change. It is asked only for the ground that is used, so it suits
    /// a terrain that is too large to copy.
    pub fn from_fixed_fn(
        frame: Frame,
        height_m: impl Fn(usize, usize) -> f32 + Send + Sync + 'static,
    ) -> Self {
        Self::from_source(frame, Computed(height_m))
    }

    /// The raster's size and place.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// What looked doubtful when the DEM was opened.
    pub fn warnings(&self) -> &[Notice] {
        &self.warnings
    }

    /// What has looked doubtful in the cells read since then, such as a -9999 that is not marked as no data.
    /// Ask after planning: a large DEM is read only where it is used.
    pub fn late_warning(&self) -> Option<&Notice> {
        self.late_warning.get()
    }

    /// The range of heights in metres and the number of cells with no data. The first call reads every cell.
    pub fn statistics(&self) -> Result<Statistics> {
        self.heights.statistics()
    }

    /// The height of the ground in metres, or `None` outside it and where there is no data.
    pub fn height_m(&self, at: GridPoint) -> Option<f64> {
        let on_ground = self.frame.clamp(at.into());
        if !(on_ground - Point2::from(at))
            .iter()
            .all(|cells| cells.abs() <= 0.5)
        {
            return None;
        }
        Some(self.ground_m(on_ground)).filter(|height_m| !height_m.is_nan())
    }

    /// As [`Terrain::height_m`], for any kind of place. A place off the DEM, or a failure to read it, is an error.
    pub fn read_height_m(&self, at: impl Into<Location>) -> Result<Option<f64>> {
        let height_m = self.height_m(self.frame().locate(at)?);
        self.heights().health().map(|()| height_m)
    }

    /// Fills a slice with the heights of a row's cells from the left, with NaN for no data and beyond the DEM.
    pub fn read_row_m(&self, row: usize, heights_m: &mut [f32]) -> Result<()> {
        self.heights().copy_row(0, row as i64, heights_m);
        self.heights().health()
    }

    /// The height at a place, or NaN. A missing corner matters only where it has weight.
    pub(crate) fn ground_m(&self, at: Point2<f64>) -> f64 {
        let patch = at.map(f64::floor);
        let (u, v) = (at.x - patch.x, at.y - patch.y);
        let weights = [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v];
        let (mut sum_m, mut weight_used) = (0.0, 0.0);
        for (weight, corner_m) in weights
            .into_iter()
            .zip(self.heights.corners(patch.x as i64, patch.y as i64))
        {
            if weight > 1e-4 || !corner_m.is_nan() {
                sum_m += weight * f64::from(corner_m);
                weight_used += weight;
            }
        }
        sum_m / weight_used
    }

    #[inline]
    pub(crate) fn heights(&self) -> &Raster {
        &self.heights
    }

    /// The same ground with nothing read yet. That frees its tiles, and lets a failed read be tried again.
    pub(crate) fn reopened(&self) -> Self {
        let mut fresh = Self {
            heights: Arc::new(self.heights.reopened()),
            ..self.clone()
        };
        fresh.zeros = self
            .zeros
            .as_ref()
            .map(|zeros| Arc::new(zeros.reopened(self, &fresh)));
        fresh
    }

    /// The same ground with other heights in a window that lies inside it.
    pub(crate) fn with_heights(&self, window: Window, heights_m: &[f32]) -> Result<Self> {
        Ok(Self {
            heights: Arc::new(self.heights.with_values(window, heights_m)?),
            ..self.clone()
        })
    }

    pub(crate) fn native_frame(&self) -> &Frame {
        &self.native
    }

    pub(crate) fn watched_by(self, late_warning: LateWarning) -> Self {
        Self {
            late_warning,
            ..self
        }
    }

    pub(crate) fn with_warnings(self, warnings: Vec<Message>) -> Self {
        Self {
            warnings: of_a_raster(warnings),
            ..self
        }
    }
}

impl Terrain {
    pub(crate) fn draped_with(self, drape: impl Drape + 'static) -> Self {
        Self {
            drape: Some(Arc::new(drape)),
            ..self
        }
    }

    /// Whether it has [imagery](Terrain::with_imagery).
    pub fn has_imagery(&self) -> bool {
        self.drape.is_some()
    }

    /// The colour of its imagery at each place of a lattice, if it has any.
    pub fn imagery_at(&self, lattice: Lattice) -> Result<Option<Vec<Rgba>>> {
        let drape = self.drape.as_ref();
        drape
            .map(|drape| drape.colours(self.frame(), lattice))
            .transpose()
    }
}

/// What a terrain was smoothed for.
#[derive(Debug)]
pub(crate) struct Footing {
    pub size_m: f64,
    pub step_m: f64,
    /// At each mark the roughness in metres, and 0 elsewhere. `None` if the DEM is too coarse to show any.
    pub roughness: Option<Layer>,
    /// The ground before it was smoothed, and how many of its columns and rows make a new cell.
    pub unsmoothed: Option<(Terrain, Vector2<usize>)>,
}

/// A DEM as its file has it, before it was flooded, coarsened or brought to sea level.
#[derive(Debug)]
pub(crate) struct UnmarkedZeros {
    file: PathBuf,
    stored: Terrain,
    /// The height that a stored 0 is read as.
    zero_m: f32,
}

fn of_a_raster(warnings: Vec<Message>) -> Arc<[Notice]> {
    let notice = |words| Notice::warning(NoticeKind::Raster, words);
    warnings.into_iter().map(notice).collect()
}
