//! What a survey is asked for.

use super::camera::Camera;
use crate::error::{Error, Result};
use crate::layers::{Shape, Zone};
use crate::message::{Setting, message};
use crate::planner::{Place, Trip};
use crate::terrain::Location;

const USUAL_OVERLAP_PERCENT: [f64; 2] = [75.0, 70.0];
const MOST_OVERLAP_PERCENT: f64 = 95.0;
/// A coarser scale is a slip of units.
const COARSEST_GSD_M: f64 = 0.99;
const WIDEST_CORRIDOR_M: f64 = 5000.0;

/// Ground to be photographed: an area, or the line of a corridor.
#[derive(Debug, Clone, PartialEq)]
pub struct SurveyShape(pub(crate) Zone);

impl SurveyShape {
    /// The ground inside this outline, which need not be closed.
    pub fn area(outline: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self(Zone::new(outline))
    }

    /// Leaves out a part of an area. The aircraft may still fly over that.
    #[must_use]
    pub fn with_hole(self, outline: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self(self.0.with_hole(outline))
    }

    /// The ground along this line, as wide as [`Survey::width_m`] says.
    pub fn corridor(line: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self(Zone::barrier(line))
    }

    /// A corridor along a wire that hangs between towers of this height. The wire is avoided, and the survey's height
    /// is taken from it.
    pub fn spans(towers: impl IntoIterator<Item = impl Into<Location>>, height_m: f64) -> Self {
        Self(Zone::barrier(towers).top_agl_m(height_m).as_spans())
    }

    pub(super) fn is_corridor(&self) -> bool {
        matches!(self.0.shape, Shape::Barrier(_))
    }
}

/// How finely the ground is photographed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scale {
    /// The ground sample distance: the metres of ground in a pixel.
    GsdM(f64),
    /// The metres above the ground that are flown.
    HeightM(f64),
}

/// A job of mapping, for [`Planner::plan_survey`](crate::Planner::plan_survey).
#[derive(Debug, Clone)]
#[must_use]
pub struct Survey {
    pub(super) shapes: Vec<SurveyShape>,
    /// From home to home.
    pub(super) trip: Trip,
    pub(super) camera: Camera,
    pub(super) scale: Scale,
    /// Along the lines, and between them.
    pub(super) overlap_percent: [f64; 2],
    pub(super) width_m: Option<f64>,
    pub(super) angle_deg: Option<f64>,
    pub(super) is_crosshatched: bool,
}

impl Survey {
    /// Each sortie takes off and lands at `home`. Photos overlap by 75% along a line, and by 70% between lines.
    pub fn new(
        shapes: impl IntoIterator<Item = SurveyShape>,
        home: impl Into<Place>,
        camera: Camera,
        scale: Scale,
    ) -> Self {
        let home = home.into();
        Self {
            shapes: shapes.into_iter().collect(),
            trip: Trip::new(home, home),
            camera,
            scale,
            overlap_percent: USUAL_OVERLAP_PERCENT,
            width_m: None,
            angle_deg: None,
            is_crosshatched: false,
        }
    }

    /// Sets the overlap along a line, and that between lines.
    pub fn overlap_percent(self, front: f64, side: f64) -> Self {
        Self {
            overlap_percent: [front, side],
            ..self
        }
    }

    /// Sets the whole width of its corridors.
    pub fn width_m(self, width_m: f64) -> Self {
        Self {
            width_m: Some(width_m),
            ..self
        }
    }

    /// Fixes the direction of an area's lines, clockwise from north. Otherwise it is the one of least flight time.
    pub fn angle_deg(self, angle_deg: f64) -> Self {
        Self {
            angle_deg: Some(angle_deg),
            ..self
        }
    }

    /// Adds a second grid over each area, at right angles to the first.
    pub fn crosshatch(self, is_crosshatched: bool) -> Self {
        Self {
            is_crosshatched,
            ..self
        }
    }

    /// Fixes the headings of an aeroplane's take-off and landing, clockwise from north.
    pub fn headings_deg(self, take_off: Option<f64>, landing: Option<f64>) -> Self {
        Self {
            trip: self.trip.on_headings_deg([take_off, landing]),
            ..self
        }
    }

    pub(super) fn height_m(&self) -> f64 {
        match self.scale {
            Scale::GsdM(gsd_m) => self.camera.height_m(gsd_m),
            Scale::HeightM(height_m) => height_m,
        }
    }

    /// The setting that gives its scale.
    pub(super) fn scale_setting(&self) -> Setting {
        match self.scale {
            Scale::GsdM(_) => Setting::Gsd,
            Scale::HeightM(_) => Setting::Height,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let has = |is_corridor| self.shapes.iter().any(|it| it.is_corridor() == is_corridor);
        let ([front, side], gsd_m) = (self.overlap_percent, self.camera.gsd_m(self.height_m()));
        let is_percentage = |it: &f64| *it == 0.0 || (1.0..=MOST_OVERLAP_PERCENT).contains(it);
        let (setting, problem) = match (self.width_m, self.angle_deg) {
            _ if self.shapes.is_empty() => {
                (Setting::Shape, "holds no polygon or line. Draw one".into())
            }
            _ if !(f64::MIN_POSITIVE..=COARSEST_GSD_M).contains(&gsd_m) => (
                self.scale_setting(),
                message!(
                    "makes a pixel of {gsd_m:.2} m. Give one above 0 and under 1 m, as {}",
                    Setting::Gsd.at("3cm")
                ),
            ),
            _ if !self.overlap_percent.iter().all(is_percentage) => (
                Setting::Overlap,
                message!(
                    "is {front},{side}; give percentages of up to {MOST_OVERLAP_PERCENT}, as 75,70"
                ),
            ),
            _ if !(0.0..f64::INFINITY).contains(&self.camera.least_interval_s) => (
                Setting::Sensor,
                "needs a least interval of 0 s or more".into(),
            ),
            (None, _) if has(true) => (
                Setting::Width,
                "is needed for a line, which is flown as a corridor. For an area, give a polygon"
                    .into(),
            ),
            (Some(_), _) if !has(true) => (
                Setting::Width,
                "is for a line, and the shapes are areas. Drop it".into(),
            ),
            (Some(width_m), _) if !(0.1..=WIDEST_CORRIDOR_M).contains(&width_m) => (
                Setting::Width,
                message!("is {width_m}; give 0.1 to {WIDEST_CORRIDOR_M} metres"),
            ),
            (_, Some(_)) if !has(false) => (
                Setting::Angle,
                "is for an area. A corridor follows its line, so drop it".into(),
            ),
            (_, Some(angle_deg)) if !(-360.0..=360.0).contains(&angle_deg) => (
                Setting::Angle,
                message!("is {angle_deg}; give degrees from north, 0 to 360"),
            ),
            _ if self.is_crosshatched && !has(false) => (
                Setting::Crosshatch,
                "is for an area. A corridor follows its line, so drop it".into(),
            ),
            _ => return Ok(()),
        };
        Err(Error::setting(setting, problem))
    }
}
