//! The command line that opened the viewer: enough of it to plan as it would, and to write it out again.

use std::path::Path;

use crate::error::Result;
use crate::planner::Planner;
use crate::vehicle::Vehicle;

#[derive(Clone)]
pub(crate) struct Planners {
    /// Its terrain is the one shown.
    pub main: Planner,
    /// What looks for a mission's track first.
    pub coarse: Option<Planner>,
}

/// Gives the planners for a vehicle, and for a mission or else a route.
type Make = dyn Fn(&Vehicle, bool) -> Result<Planners> + Send + Sync;

pub(crate) struct Origin {
    /// Ground, water and zones are read differently for an aircraft, and for a mission.
    pub make_planners: Box<Make>,
    /// What is added to the floor and the top of any zone that is read from a file.
    pub vertical_buffer_m: f64,
    /// The DEM, and each argument of `plan` that the window cannot change.
    pub arguments: Vec<String>,
    /// The values of `--to` that are files of lines and areas.
    pub goal_files: Vec<String>,
    /// The value of `--vehicle`, and the vehicle that it names before any flag changes it.
    pub vehicle_argument: String,
    pub bare_vehicle: Vehicle,
    /// The flags that change that vehicle in ways that the window cannot.
    pub vehicle_arguments: Vec<String>,
}

impl Origin {
    /// Whether the plan is made from this file.
    pub fn reads(&self, path: &Path) -> bool {
        let Ok(file) = path.canonicalize() else {
            return false;
        };
        let names_it = |argument: &String| {
            let without_choices = argument.split("::").next().unwrap_or(argument);
            Path::new(without_choices)
                .canonicalize()
                .is_ok_and(|input| input == file)
        };
        let mut arguments = self.arguments.iter().chain(&self.goal_files);
        arguments.any(names_it)
    }
}
