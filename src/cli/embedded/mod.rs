//! Runs the commands inside another program, which is how the Python package is built. This is not a stable API.
//!
//! The host passes the same flags as a shell would, so each flag is declared, checked and applied in one place. A
//! [`Session`] keeps the terrain and the planner between commands, a [`Call`] takes what a command would print, and a
//! [`Product`] is what it would write its files from.

pub(super) mod call;
mod flag_table;
mod product;
mod regions;

use clap::{Args, FromArgMatches, Parser};

pub use self::call::Call;
pub use self::flag_table::flag_table;
pub(super) use self::product::Made;
pub use self::product::Product;
use super::Arguments;
use super::flags::{DemFlags, SearchFlags, VehicleFlags};
use super::print::{Printer, warn};
pub use crate::dem::in_memory::Array;
use crate::error::{Error, Result};
use crate::planner::Planner;
use crate::terrain::Terrain;

/// What commands may use in place of reading it again. It is cheap to clone.
///
/// Each command is still given all of its flags, and reads whatever the session lacks.
#[derive(Clone, Default)]
pub struct Session {
    arrays: Vec<Array>,
    terrain: Option<Terrain>,
    planner: Option<Planner>,
    warm_planner: Option<Planner>,
}

/// The flags that hold for every query of a planner.
#[derive(Args)]
struct PlannerFlags {
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SearchFlags,
}

impl Session {
    /// The same session, in which an array may be named wherever a raster's file may.
    #[must_use]
    pub fn with_array(&self, array: Array) -> Self {
        let mut session = self.clone();
        session.arrays.push(array);
        session
    }

    /// Opens a DEM by its flags. `None` if that fails, as for every method that takes a call.
    ///
    /// `auto` fails for want of places. In a session with no terrain, each command opens it round its own.
    pub fn with_terrain(&self, call: &Call, flags: &[String]) -> Option<Self> {
        call.run(self, || {
            let terrain = parse::<DemFlags>(flags)?.open(&Printer::new(true), || Ok(Vec::new()))?;
            Ok(Self {
                terrain: Some(terrain),
                ..self.clone()
            })
        })
    }

    /// Reads a vehicle and the layers of its ground. With no terrain, only the vehicle's flags are checked.
    pub fn with_planner(&self, call: &Call, flags: &[String], prepare: bool) -> Option<Self> {
        call.run(self, || {
            let flags = parse::<PlannerFlags>(flags)?;
            let Some(terrain) = &self.terrain else {
                return flags.vehicle.vehicle().map(|_| self.clone());
            };
            let planner = flags.vehicle.planner(terrain)?;
            let mut warm_planner = flags.search.apply(planner.clone())?;
            if prepare {
                warm_planner = warm_planner.prepared()?;
            }
            Ok(Self {
                planner: Some(planner),
                warm_planner: Some(warm_planner),
                ..self.clone()
            })
        })
    }

    /// Runs a command, whose name is the first of the arguments. Gives what it made, if anything.
    pub fn run(&self, call: &Call, arguments: &[String]) -> Option<Product> {
        call.run(self, || {
            let words = ["switchback"].into_iter();
            let words = words.chain(arguments.iter().map(String::as_str));
            let arguments = Arguments::try_parse_from(words).map_err(misuse)?;
            let printer = Printer::new(true);
            let status = super::run(arguments.command, &printer);
            printer.warn_late();
            warn(self.terrain.iter().filter_map(Terrain::late_warning));
            status
        })?;
        call.take_product()
    }

    /// Its terrain, to be read or saved.
    pub fn terrain(&self) -> Option<Product> {
        let terrain = self.terrain.clone()?;
        Some(Made::Terrain(terrain).into())
    }
}

/// Reads one group of flags.
fn parse<Flags: Args + FromArgMatches>(flags: &[String]) -> Result<Flags> {
    let command = Flags::augment_args(clap::Command::new("switchback").no_binary_name(true));
    let matches = command.try_get_matches_from(flags).map_err(misuse)?;
    Flags::from_arg_matches(&matches).map_err(misuse)
}

/// clap's complaint, blamed on its flag and without the usage that follows it.
fn misuse(error: clap::Error) -> Error {
    use clap::error::{ContextKind, ErrorKind};

    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let flag_and_value_name = context(ContextKind::InvalidArg);
    let flag = flag_and_value_name.split(' ').next().unwrap_or_default();
    let problem = match (error.kind(), std::error::Error::source(&error)) {
        (ErrorKind::MissingRequiredArgument, _) => "is needed, and was not given".to_owned(),
        (_, Some(cause)) => format!("is '{}'; {cause}", context(ContextKind::InvalidValue)),
        _ => {
            let text = error.render().to_string();
            let complaint = text.split("\n\n").next().unwrap_or_default();
            complaint.trim_start_matches("error: ").to_owned()
        }
    };
    Error::setting(flag, problem)
}
