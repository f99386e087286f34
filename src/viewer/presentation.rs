//! How a view is first shown.

use std::ops::RangeInclusive;

use switchback::{Error, Place, Result, Setting};

pub(super) const WINDOW_PX: [u32; 2] = [1400, 860];
/// wgpu promises no larger textures on every adapter.
const SIDES_PX: RangeInclusive<u32> = 200..=4096;
const TILTS_DEG: RangeInclusive<f64> = 0.0..=90.0;
pub(super) const EXAGGERATIONS: RangeInclusive<f64> = 0.5..=10.0;
pub(super) const CONTOURS_M: RangeInclusive<f64> = 0.1..=5000.0;

/// What the colour of the route says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Colouring {
    #[default]
    Plain,
    Grade,
    Clearance,
    Speed,
}

/// What is not given is chosen so that the routes fill the view.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Viewpoint {
    /// The compass direction that the camera looks in, and how far it looks down.
    pub angles_deg: Option<[f64; 2]>,
    pub distance_m: Option<f64>,
    pub target: Option<Place>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Presentation {
    pub size_px: [u32; 2],
    pub shows_panels: bool,
    pub viewpoint: Viewpoint,
    pub exaggeration: f64,
    /// Whether there are contours, and their interval if that is not to be chosen.
    pub contours_m: Option<Option<f64>>,
    pub colouring: Colouring,
}

impl Default for Presentation {
    fn default() -> Self {
        Self {
            size_px: WINDOW_PX,
            shows_panels: true,
            viewpoint: Viewpoint::default(),
            exaggeration: 1.0,
            contours_m: None,
            colouring: Colouring::Plain,
        }
    }
}

impl Presentation {
    pub fn validate(&self) -> Result<()> {
        for side_px in self.size_px {
            require(Setting::Size, "each side in pixels", side_px, SIDES_PX)?;
        }
        if let Some([bearing_deg, tilt_deg]) = self.viewpoint.angles_deg {
            require(
                Setting::Camera,
                "a bearing in degrees",
                bearing_deg,
                -360.0..=360.0,
            )?;
            require(Setting::Camera, "a tilt in degrees", tilt_deg, TILTS_DEG)?;
        }
        if let Some(distance_m) = self.viewpoint.distance_m {
            require(
                Setting::Camera,
                "a distance in metres",
                distance_m,
                1.0..=1e7,
            )?;
        }
        if let Some(interval_m) = self.contours_m.flatten() {
            require(
                Setting::Contours,
                "an interval in metres",
                interval_m,
                CONTOURS_M,
            )?;
        }
        require(
            Setting::Exaggerate,
            "a factor",
            self.exaggeration,
            EXAGGERATIONS,
        )
    }
}

fn require<Number: PartialOrd + std::fmt::Display>(
    setting: Setting,
    what: &str,
    value: Number,
    allowed: RangeInclusive<Number>,
) -> Result<()> {
    if allowed.contains(&value) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    let problem = format!("{value} is not allowed; give {what} from {least} to {most}");
    Err(Error::setting(setting, problem))
}
