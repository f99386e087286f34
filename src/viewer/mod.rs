//! The 3D viewer. Only `window` and `draw` need a screen; the rest is plain state.

mod annotate;
mod background;
mod bearings;
mod camera;
mod draw;
mod input;
mod landscape;
mod layers;
mod mesh;
mod model;
pub(crate) mod origin;
mod planning;
pub(crate) mod presentation;
mod scene;
mod sketch;
mod skin;
mod stage;
mod watching;
mod widgets;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use origin::{Origin, Planners};
pub(crate) use planning::Planned;
use planning::{Given, Planning};
use presentation::Presentation;
use window::Graphics;

use crate::message::Setting;
use crate::{ExportOptions, Line, Mission, Planner, Result, Route, Trip};

/// A window in which to look at routes and missions, and to plan new ones.
///
/// ```no_run
/// use switchback::{Planner, Terrain, Vehicle, Viewer};
///
/// Viewer::new(Planner::new(&Terrain::open("dem/st_helens.tif")?, Vehicle::helicopter())).show()?;
/// # Ok::<(), switchback::Error>(())
/// ```
pub struct Viewer {
    planners: Planners,
    origin: Option<Arc<Origin>>,
    trip: Option<Trip>,
    given: Vec<(String, Given)>,
    save_to: Vec<PathBuf>,
    export_options: ExportOptions,
    presentation: Presentation,
}

impl Viewer {
    /// Shows the planner's terrain, ready for clicks.
    pub fn new(planner: Planner) -> Self {
        Self {
            planners: Planners {
                main: planner,
                coarse: None,
            },
            origin: None,
            trip: None,
            given: Vec::new(),
            save_to: Vec::new(),
            export_options: ExportOptions::new(),
            presentation: Presentation::default(),
        }
    }

    /// As a command line opens it. `planners` are what its origin makes for the vehicle that it starts with.
    #[cfg(feature = "cli")]
    pub(crate) fn opened_by(
        origin: Origin,
        planners: Planners,
        presentation: Presentation,
    ) -> Self {
        Self {
            origin: Some(Arc::new(origin)),
            presentation,
            planners: planners.clone(),
            ..Self::new(planners.main)
        }
    }

    /// Opens with this trip planned.
    #[must_use]
    pub fn trip(self, trip: Trip) -> Self {
        Self {
            trip: Some(trip),
            ..self
        }
    }

    /// Also shows this route, which must be on the same terrain, for comparison. It keeps its own vehicle.
    #[must_use]
    pub fn route(mut self, name: impl Into<String>, route: Route) -> Self {
        self.given
            .push((name.into(), Given::Route(Box::new(route))));
        self
    }

    /// Also shows these lines, with their breaches. They are checked again whenever the vehicle changes.
    #[must_use]
    pub fn lines(mut self, name: impl Into<String>, lines: Vec<Line>) -> Self {
        self.given.push((name.into(), Given::Lines(lines)));
        self
    }

    /// Also shows this mission as it would be flown, with its breaches. It is checked again whenever the vehicle changes.
    #[must_use]
    pub fn mission(mut self, name: impl Into<String>, mission: Mission) -> Self {
        self.given
            .push((name.into(), Given::Mission(Box::new(mission))));
        self
    }

    /// Also saves to this file when the user saves. If it is a mission's, the trip is planned as a mission.
    /// With none, a save goes to a new file in the working folder.
    #[must_use]
    pub fn save_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.save_to.push(path.into());
        self
    }

    /// How the route is written when the user saves it. With an autopilot, the trip is planned as a mission.
    #[must_use]
    pub fn export_options(self, export_options: ExportOptions) -> Self {
        Self {
            export_options,
            ..self
        }
    }

    /// The size of the window or the screenshot: 200 to 4096 pixels a side, and 1400 x 860 unless set.
    #[must_use]
    pub fn size_px(mut self, width: u32, height: u32) -> Self {
        self.presentation.size_px = [width, height];
        self
    }

    /// Leaves out the controls, the table and the profile. A key, the north arrow and the scale stay.
    #[must_use]
    pub fn without_panels(mut self) -> Self {
        self.presentation.shows_panels = false;
        self
    }

    /// Looks at the routes on this compass bearing, and this far down from the level.
    #[must_use]
    pub fn camera_deg(mut self, bearing_deg: f64, tilt_deg: f64) -> Self {
        self.presentation.viewpoint.angles_deg = Some([bearing_deg, tilt_deg]);
        self
    }

    /// Opens the window, and returns when it is closed. Call it on the main thread.
    /// With no display or no graphics adapter the result is [`Error::Viewer`](crate::Error::Viewer).
    pub fn show(self) -> Result<()> {
        self.validate()?;
        let graphics = Graphics::find(true)?;
        let size_px = self.presentation.size_px;
        let mut view = Planning::new(self, graphics.detail(true))?;
        window::run(&mut view, graphics, size_px)
    }

    /// Saves the view as a PNG. It needs a graphics adapter, which may be a software one, and no display.
    pub fn screenshot(self, path: impl AsRef<Path>) -> Result<()> {
        self.screenshot_of_plan(path.as_ref()).map(drop)
    }

    /// As [`Self::screenshot`], and gives what came of the trip, if there is one.
    pub(crate) fn screenshot_of_plan(self, path: &Path) -> Result<Option<Result<Planned>>> {
        self.validate()?;
        let graphics = Graphics::find(false)?;
        let size_px = self.presentation.size_px;
        let mut view = Planning::new(self, graphics.detail(false))?;
        window::screenshot(&mut view, graphics, size_px, path)?;
        Ok(view.into_outcome())
    }

    /// Bad input is an error before any window opens.
    fn validate(&self) -> Result<()> {
        let planner = &self.planners.main;
        self.presentation.validate()?;
        planner.legs()?;
        if let Some(target) = self.presentation.viewpoint.target {
            let at = planner.terrain().frame().locate(target.location());
            at.map_err(|error| error.for_setting(Setting::LookAt))?;
        }
        self.trip
            .iter()
            .try_for_each(|trip| planner.search(trip).map(drop))
    }
}

impl Planner {
    /// Opens the [`Viewer`] on a trip.
    pub fn view(&self, trip: &Trip) -> Result<()> {
        Viewer::new(self.clone()).trip(trip.clone()).show()
    }
}
