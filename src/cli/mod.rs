//! The command line: parses arguments, calls the library and prints.

mod batch;
mod batch_files;
mod check;
mod completions;
mod corridor;
mod demo;
pub mod embedded;
mod fetch;
mod flags;
mod generate;
mod in_order;
mod info;
mod lift;
mod matrix;
mod memory;
mod no_route;
mod output;
mod plan;
mod print;
mod progress;
mod reach;
mod sim;
mod smooth;
mod summary;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::json;

use crate::export::json::point;
use crate::{Error, Result};
use print::Printer;

const POINT_HELP: &str = "\
A POINT is LAT,LON in WGS84, xy:X,Y in the DEM's coordinates, or cell:COLUMN,ROW. For an aircraft, POINT@HEIGHT is
metres above the ground, or as in @400ft or @1500msl. Angles are degrees, or a grade such as 10%. Lengths are metres,
or as in 500ft or 2km; speeds are m/s, or as in 110kt, 60km/h or 45mph.

Exit status: 0 done; 1 no route, or the route breaks a limit; 2 bad input; 3 stopped by a budget or a memory limit;
130 interrupted; 143 terminated.";

/// Plans routes for land and air vehicles over real elevation data.
#[derive(Parser)]
#[command(name = "switchback", version, after_help = POINT_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Fly across Mount St. Helens three ways. Needs no file
    Demo(demo::Demo),
    /// Describe a DEM, and give its height at points
    #[command(after_help = POINT_HELP)]
    Info(info::Info),
    /// Download an area of the Copernicus DEM as a GeoTIFF
    #[command(after_help = POINT_HELP)]
    Fetch(fetch::Fetch),
    /// Plan a route
    #[command(after_help = POINT_HELP)]
    Plan(plan::PlanRoute),
    /// Shorten and simplify a path of your own, within the vehicle's limits
    Smooth(smooth::Smooth),
    /// List each place where a route, a track or a mission breaks the vehicle's limits
    Check(check::Check),
    /// Change only the heights of a mission, so that it keeps the vehicle's limits
    Lift(lift::Lift),
    /// Map the cost between some points and everywhere, for a vehicle on the ground
    #[command(after_help = POINT_HELP)]
    Reach(reach::Reach),
    /// Map all the ground on routes within some percent of the best, for a vehicle on the ground
    #[command(after_help = POINT_HELP)]
    Corridor(corridor::Corridor),
    /// Tabulate the costs between sites, for a vehicle on the ground
    Matrix(matrix::Matrix),
    /// Plan a route for each row of a CSV file, and print a line of JSON for each
    Batch(batch::Batch),
    /// Run a scenario of vehicles that patrol, hunt and haul, and print what happens as lines of JSON
    Sim(sim::Sim),
    /// Make terrain from a seed, with or without a city, as a GeoTIFF
    Generate(generate::Generate),
    /// Look at routes and missions in 3D, and plan new ones by clicking
    #[cfg(feature = "viewer")]
    #[command(after_help = POINT_HELP)]
    View(Box<view::View>),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Completions),
}

impl Arguments {
    /// The viewer writes out what was typed, as the command that gives its plan.
    #[cfg_attr(
        not(feature = "viewer"),
        expect(unused, reason = "only the viewer asks")
    )]
    fn remembering(mut self, mut matches: ArgMatches) -> Self {
        #[cfg(feature = "viewer")]
        if let (Command::View(view), Some((_, typed))) =
            (&mut self.command, matches.remove_subcommand())
        {
            view.typed = typed;
        }
        self
    }
}

/// The viewer that a `view` command line opens, the program's name included.
#[cfg(all(test, feature = "viewer"))]
pub(crate) fn viewer_of(words: &[String]) -> Result<crate::Viewer> {
    let matches = Arguments::command().try_get_matches_from(words).unwrap();
    let arguments = Arguments::from_arg_matches(&matches).unwrap();
    match arguments.remembering(matches).command {
        Command::View(view) => view.viewer(&Printer::new(false)),
        _ => panic!("{words:?} opens no viewer"),
    }
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    Refused = 1,
    BadInput = 2,
    Stopped = 3,
    Interrupted = 130,
    #[cfg(unix)]
    Terminated = 143,
}

/// Every command and flag, as clap describes them.
pub fn command() -> clap::Command {
    Arguments::command()
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    ExitCode::from(run_as_program(&Vec::from_iter(std::env::args_os())))
}

/// Runs a command line, the program's name included, and gives its exit status. It takes over the process's signals.
pub fn run_as_program(words: &[OsString]) -> u8 {
    let parsed = Arguments::command()
        .try_get_matches_from(words)
        .and_then(|matches| {
            crate::output::announce(outputs(&matches));
            Arguments::from_arg_matches(&matches).map(|arguments| arguments.remembering(matches))
        });
    let arguments = match parsed {
        Ok(arguments) => arguments,
        Err(error) => {
            if error.use_stderr() && words.iter().any(|word| word == "--json") {
                let reason = error.render().to_string();
                let reason = reason
                    .split("\n\n")
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("error: ");
                Printer::new(true).json(&json!({"status": "error", "reason": reason}));
            }
            error.exit()
        }
    };
    // Without a handler Ctrl-C still ends the program, only less tidily.
    let _ = ctrlc::set_handler(|| exit_now(Status::Interrupted));
    #[cfg(unix)]
    exit_tidily_on_sigterm();
    let printer = Printer::new(arguments.json);
    let status = crate::output::check_announced()
        .and_then(|()| run(arguments.command, &printer))
        .unwrap_or_else(|error| report(&error, &printer));
    printer.warn_late();
    status as u8
}

/// The files that a command is asked to write. A simulation may be saved over the save that it resumes.
fn outputs(matches: &ArgMatches) -> Vec<PathBuf> {
    let Some((_, command)) = matches.subcommand() else {
        return Vec::new();
    };
    let paths = |flag: &str| {
        command
            .try_get_many::<PathBuf>(flag)
            .ok()
            .flatten()
            .into_iter()
            .flatten()
    };
    let is_resumed = |save: &PathBuf| {
        paths("resume").any(|resumed| resumed.canonicalize().ok() == save.canonicalize().ok())
    };
    let saves = paths("save").filter(|save| !is_resumed(save));
    paths("output")
        .chain(paths("nearest"))
        .chain(paths("screenshot"))
        .chain(saves)
        .cloned()
        .collect()
}

#[cfg(unix)]
fn exit_tidily_on_sigterm() {
    // Without a handler the signal still ends the program, only less tidily.
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        std::thread::spawn(move || {
            signals
                .forever()
                .next()
                .map(|_| exit_now(Status::Terminated))
        });
    }
}

/// Ends the program from any thread, in any phase, and leaves no unfinished file.
fn exit_now(status: Status) -> ! {
    let _no_more_files = crate::output::discard_unfinished();
    progress::wipe();
    std::process::exit(status as i32)
}

fn run(command: Command, printer: &Printer) -> Result<Status> {
    match command {
        Command::Demo(command) => command.run(printer),
        Command::Info(command) => command.run(printer),
        Command::Fetch(command) => command.run(printer),
        Command::Plan(command) => command.run(printer),
        Command::Smooth(command) => command.run(printer),
        Command::Check(command) => command.run(printer),
        Command::Lift(command) => command.run(printer),
        Command::Batch(command) => command.run(printer),
        Command::Sim(command) => command.run(printer),
        Command::Generate(command) => command.run(printer),
        Command::Reach(command) => command.run(printer),
        Command::Corridor(command) => command.run(printer),
        Command::Matrix(command) => command.run(printer),
        Command::Completions(command) => command.run(),
        #[cfg(feature = "viewer")]
        Command::View(command) => command.run(printer),
    }
}

fn report(error: &Error, printer: &Printer) -> Status {
    let (status, result) = failure(error);
    printer.json(&result);
    printer.note(if status == Status::BadInput {
        format!("error: {error}")
    } else {
        error.to_string()
    });
    status
}

/// The exit status and the JSON result of an error.
fn failure(error: &Error) -> (Status, serde_json::Value) {
    match error {
        Error::NoRoute(failure) => (
            Status::Refused,
            json!({"status": "no-route", "proved": failure.proved(), "gave_up": failure.gave_up(), "reason": failure.reason(), "nearest": point(failure.nearest())}),
        ),
        Error::Breaches(breaches) => (Status::Refused, check::result(breaches)),
        Error::Stopped(why) => (
            Status::Stopped,
            json!({"status": "stopped", "reason": why.to_string()}),
        ),
        _ => (
            Status::BadInput,
            json!({"status": "error", "reason": error.to_string()}),
        ),
    }
}
