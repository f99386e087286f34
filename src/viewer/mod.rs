//! The 3D viewer. Only `window` and `draw` need a screen; the rest is plain state.

mod background;
mod camera;
mod draw;
mod mesh;
mod planning;
mod scene;
mod skin;
mod stage;
mod watching;
mod widgets;
mod window;

use std::path::{Path, PathBuf};

use planning::Planning;
use window::{Graphics, window_px};

use crate::{ExportOptions, Planner, Result, Route, Trip};

/// A window in which to look at routes and plan new ones.
///
/// ```no_run
/// use switchback::{Planner, Terrain, Vehicle, Viewer};
///
/// Viewer::new(Planner::new(&Terrain::open("dem/st_helens.tif")?, Vehicle::helicopter())).show()?;
/// # Ok::<(), switchback::Error>(())
/// ```
pub struct Viewer {
    planner: Planner,
    trip: Option<Trip>,
    routes: Vec<(String, Route)>,
    save_to: Vec<PathBuf>,
    export_options: ExportOptions,
}

impl Viewer {
    /// Shows the planner's terrain, ready for clicks.
    pub fn new(planner: Planner) -> Self {
        Self {
            planner,
            trip: None,
            routes: Vec::new(),
            save_to: Vec::new(),
            export_options: ExportOptions::new(),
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

    /// Also shows this route, which must be on the same terrain, for comparison.
    #[must_use]
    pub fn route(mut self, name: impl Into<String>, route: Route) -> Self {
        self.routes.push((name.into(), route));
        self
    }

    /// Also saves to this file when the user saves the route. With none, it goes to a new `route.json`.
    #[must_use]
    pub fn save_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.save_to.push(path.into());
        self
    }

    /// How the route is written when the user saves it.
    #[must_use]
    pub fn export_options(self, export_options: ExportOptions) -> Self {
        Self {
            export_options,
            ..self
        }
    }

    /// Opens the window, and returns when it is closed. Call it on the main thread.
    /// With no display or no graphics adapter the result is [`Error::Viewer`](crate::Error::Viewer).
    pub fn show(self) -> Result<()> {
        self.validate()?;
        let graphics = Graphics::find(true)?;
        window::run(
            &mut Planning::new(self, window_px(), graphics.detail(true)),
            graphics,
            "Switchback",
        )
    }

    /// Saves the view as a PNG. It needs a graphics adapter, which may be a software one, and no display.
    pub fn screenshot(self, path: impl AsRef<Path>) -> Result<()> {
        self.validate()?;
        let graphics = Graphics::find(false)?;
        window::screenshot(
            &mut Planning::new(self, window_px(), graphics.detail(false)),
            graphics,
            path.as_ref(),
        )
    }

    /// Bad input is an error before any window opens.
    fn validate(&self) -> Result<()> {
        self.planner.legs()?;
        self.trip
            .iter()
            .try_for_each(|trip| self.planner.search(trip).map(drop))
    }
}

impl Planner {
    /// Opens the [`Viewer`] on a trip.
    pub fn view(&self, trip: &Trip) -> Result<()> {
        Viewer::new(self.clone()).trip(trip.clone()).show()
    }
}
