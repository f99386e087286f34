//! What was typed after `view`, sorted into what `plan` should be given again as it stands.
//!
//! It goes by `plan`'s own list of flags, so a new flag is passed on with no change here.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command};

use crate::cli::flags::is_file;
use crate::cli::plan::PlanRoute;
use crate::vehicle::Limit;

/// The window has its own values of these and of the limits, and writes them out itself.
const EDITED: [&str; 17] = [
    "from",
    "to",
    "via",
    "from-heading",
    "to-heading",
    "snap",
    "vehicle",
    "minimize",
    "speed",
    "battery",
    "reserve",
    "wind",
    "output",
    "autopilot",
    "altitude",
    "max-waypoints",
    "legs",
];

pub(super) struct Typed<'a> {
    matches: &'a ArgMatches,
    plan: Command,
}

impl<'a> Typed<'a> {
    pub fn new(matches: &'a ArgMatches) -> Self {
        Self {
            matches,
            plan: PlanRoute::augment_args(Command::new("plan")),
        }
    }

    /// The DEM, and then the flags that hold for any vehicle.
    pub fn fixed_arguments(&self) -> Vec<String> {
        let dem = self
            .plan
            .get_positionals()
            .flat_map(|argument| self.values(argument.get_id().as_str()));
        dem.chain(self.fixed_flags(false)).collect()
    }

    pub fn fixed_vehicle_arguments(&self) -> Vec<String> {
        self.fixed_flags(true)
    }

    pub fn goal_files(&self) -> Vec<String> {
        self.values("to")
            .into_iter()
            .filter(|goal| is_file(goal))
            .collect()
    }

    pub fn vertical_buffer_m(&self) -> f64 {
        let given = self.values("vertical_buffer").pop();
        given
            .and_then(|text| crate::units::length_m(&text))
            .unwrap_or(0.0)
    }

    fn fixed_flags(&self, of_vehicle: bool) -> Vec<String> {
        let is_edited = |name: &str| {
            EDITED.contains(&name) || Limit::ALL.iter().any(|limit| limit.name() == name)
        };
        let is_wanted = |flag: &&Arg| (flag.get_help_heading() == Some("Vehicle")) == of_vehicle;
        let mut words = Vec::new();
        for flag in self.plan.get_arguments().filter(is_wanted) {
            let Some(name) = flag.get_long().filter(|name| !is_edited(name)) else {
                continue;
            };
            for value in self.values(flag.get_id().as_str()) {
                words.push(format!("--{name}"));
                words.extend(flag.get_action().takes_values().then_some(value));
            }
        }
        words
    }

    /// None for a flag that was not typed, or that `view` does not have.
    fn values(&self, id: &str) -> Vec<String> {
        let values = self.matches.try_get_raw(id).ok().flatten();
        let typed =
            values.filter(|_| self.matches.value_source(id) == Some(ValueSource::CommandLine));
        typed
            .into_iter()
            .flatten()
            .map(|value| value.display().to_string())
            .collect()
    }
}
