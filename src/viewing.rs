//! The methods of the library's own types that open the viewer.

use std::path::Path;

use crate::sim::Simulation;
use crate::viewer::{Viewer, watching};
use crate::{Planner, Result, Trip};

impl Planner {
    /// Opens the [`Viewer`] on a trip.
    pub fn view(&self, trip: &Trip) -> Result<()> {
        Viewer::new(self.clone()).trip(trip.clone()).show()
    }
}

impl Simulation {
    /// Runs it in a window, and returns when that is closed. Call it on the main thread.
    pub fn view(&mut self) -> Result<()> {
        watching::show(self)
    }

    /// Saves a view of it as it is now, as a PNG. It needs a graphics adapter and no display.
    pub fn screenshot(&mut self, path: impl AsRef<Path>) -> Result<()> {
        watching::screenshot(self, path.as_ref())
    }
}
