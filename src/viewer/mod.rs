//! The 3D viewer. Only `window` and `draw` need a screen; the rest is plain state.

mod annotate;
mod background;
mod bearings;
mod camera;
pub(crate) mod dialect;
mod draw;
mod input;
mod landscape;
mod layers;
mod mesh;
mod model;
mod planning;
pub(crate) mod presentation;
mod scene;
mod sketch;
mod skin;
mod stage;
pub(crate) mod watching;
mod widgets;
mod window;

use std::path::{Path, PathBuf};

use switchback::{
    ExportOptions, Input, Line, Mission, Outcome, Output, Planner, Request, Result, Route, Runner,
    Task, Trip,
};

use dialect::Dialect;
use planning::{Given, Opening, Planning};
#[cfg(feature = "cli")]
pub(crate) use planning::{is_drawing, planner_of};
use presentation::Presentation;
use window::Graphics;

/// A window in which to look at routes and missions, and to plan new ones.
///
/// ```no_run
/// use switchback::{Planner, Terrain, Vehicle, Viewer};
///
/// Viewer::new(Planner::new(&Terrain::open("dem/st_helens.tif")?, Vehicle::helicopter())).show()?;
/// # Ok::<(), switchback::Error>(())
/// ```
pub struct Viewer {
    request: Request,
    /// It may keep the request's DEM, or a planner that stands in for the request's own.
    runner: Runner,
    given: Vec<(String, Given)>,
    pub(crate) presentation: Presentation,
    pub(crate) dialect: Dialect,
    /// Where the window saves the request, and whether it is saved there as the window opens.
    pub(crate) request_file: Option<PathBuf>,
    pub(crate) saves_request: bool,
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Viewer").finish_non_exhaustive()
    }
}

impl Viewer {
    /// Shows the planner's terrain, ready for clicks.
    pub fn new(planner: Planner) -> Self {
        let mut request = Request::new(Task::Plan);
        request.dem = Some(Input::Value(planner.terrain().clone()));
        request.vehicle = Some(Input::Value(planner.vehicle().clone()));
        // Snapping can be switched off in the window, so the request holds it.
        request.snap_m = Some(planner.snap_distance_m());
        Self::run_by(request, Runner::new().with_planner(planner.snap_m(0.0)))
    }

    /// Shows a request to plan, whose places may be left out. The window can save it again, with all its changes.
    pub fn from_request(request: Request) -> Self {
        Self::run_by(request, Runner::new())
    }

    pub(crate) fn run_by(request: Request, runner: Runner) -> Self {
        Self {
            request,
            runner,
            given: Vec::new(),
            presentation: Presentation::default(),
            dialect: Dialect::PLAIN,
            request_file: None,
            saves_request: false,
        }
    }

    /// Opens with this trip planned.
    #[must_use]
    pub fn trip(mut self, trip: Trip) -> Self {
        self.request.set_trip(&trip);
        self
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
        self.request.output.push(Output::Path(path.into()));
        self
    }

    /// How the route is written when the user saves it. With an autopilot, the trip is planned as a mission.
    #[must_use]
    pub fn export_options(mut self, export_options: ExportOptions) -> Self {
        self.request.set_export_options(&export_options);
        self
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
    /// With no display or no graphics adapter the result is [`Error::Viewer`](switchback::Error::Viewer).
    pub fn show(self) -> Result<()> {
        let size_px = self.presentation.size_px;
        let opening = Opening::of(self)?;
        let graphics = Graphics::find(true)?;
        let mut view = Planning::new(opening, graphics.detail(true))?;
        window::run(&mut view, graphics, size_px)
    }

    /// Saves the view as a PNG. It needs a graphics adapter, which may be a software one, and no display.
    pub fn screenshot(self, path: impl AsRef<Path>) -> Result<()> {
        self.screenshot_of_plan(path.as_ref()).map(drop)
    }

    /// As [`Self::screenshot`], and gives what came of the trip, if there is one.
    pub(crate) fn screenshot_of_plan(self, path: &Path) -> Result<Option<Outcome>> {
        let size_px = self.presentation.size_px;
        self.request.refuse_to_write(&[path])?;
        let opening = Opening::of(self)?;
        let graphics = Graphics::find(false)?;
        let mut view = Planning::new(opening, graphics.detail(false))?;
        window::screenshot(&mut view, graphics, size_px, path)?;
        Ok(view.into_outcome())
    }
}
