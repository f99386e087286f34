//! The command line. It turns flags into a [`Request`](switchback::Request) and prints the
//! [`Outcome`](switchback::Outcome), through the library's public API alone.

mod completions;
mod console;
mod demo;
mod flags;
mod generate;
mod progress;
mod sim;
mod tasks;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::json;
use switchback::{Outcome, Result, Status, Task};

use console::Console;
use progress::Line;

const POINT_HELP: &str = "\
A POINT is LAT,LON in WGS84, xy:X,Y in the DEM's coordinates, or cell:COLUMN,ROW. For an aircraft, POINT@HEIGHT is
metres above the ground, or as in @400ft or @1500msl. Angles are degrees, or a grade such as 10%. Lengths are metres,
or as in 500ft or 2km; speeds are m/s, or as in 110kt, 60km/h or 45mph.

Exit status: 0 done; 1 no route, or the route breaks a limit; 2 bad input; 3 stopped by a budget or a memory limit;
130 interrupted; 143 terminated.";
const INTERRUPTED: u8 = 130;
#[cfg(unix)]
const TERMINATED: u8 = 143;

/// Every command, with its flags.
pub fn command() -> Command {
    let json = Arg::new("json")
        .long("json")
        .action(ArgAction::SetTrue)
        .global(true);
    let program = Command::new("switchback")
        .about("Plans routes for land and air vehicles over real elevation data")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(POINT_HELP)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(json.help("Print the result as JSON").display_order(100))
        .subcommand(demo::command())
        .subcommands(Task::ALL.iter().copied().map(tasks::command))
        .subcommand(tasks::run_command())
        .subcommand(sim::Sim::augment_args(Command::new("sim")))
        .subcommand(generate::Generate::augment_args(Command::new("generate")));
    #[cfg(feature = "viewer")]
    let program = program.subcommand(view::command());
    program.subcommand(completions::Completions::augment_args(Command::new(
        "completions",
    )))
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    ExitCode::from(run_as_program(&Vec::from_iter(std::env::args_os())))
}

/// Runs a command line, the program's name included, and gives its exit status. It takes over the process's signals.
pub fn run_as_program(words: &[OsString]) -> u8 {
    let matches = command().try_get_matches_from(words);
    let console = Console {
        wants_json: match &matches {
            Ok(matches) => matches.get_flag("json"),
            Err(_) => words.iter().any(|word| word == "--json"),
        },
        progress: Line::start(),
    };
    let matches = matches.unwrap_or_else(|error| {
        if error.use_stderr() && console.wants_json {
            let text = error.render().to_string();
            let reason = text.split("\n\n").next().unwrap_or_default();
            console
                .line(json!({"status": "error", "reason": reason.trim_start_matches("error: ")}));
        }
        error.exit()
    });
    exit_tidily_on_signals(&console.progress);
    let status =
        run(&matches, &console).unwrap_or_else(|error| console.show(&Outcome::of(Err(error))));
    console.progress.wipe();
    exit_code(status)
}

fn run(matches: &ArgMatches, console: &Console) -> Result<Status> {
    let Some((name, matches)) = matches.subcommand() else {
        return Ok(Status::BadInput);
    };
    match (name, Task::named(name)) {
        (_, Some(task)) => tasks::run(task, matches, console),
        ("run", _) => tasks::run_file(matches, console),
        ("demo", _) => demo::run(matches, console),
        ("sim", _) => parsed::<sim::Sim>(matches).run(console),
        ("generate", _) => parsed::<generate::Generate>(matches).run(console),
        #[cfg(feature = "viewer")]
        ("view", _) => view::run(matches, console),
        _ => parsed::<completions::Completions>(matches).run(console),
    }
}

/// The viewer that a command line would open.
#[cfg(all(test, feature = "viewer"))]
pub(crate) fn viewer_of(words: &[String]) -> Result<crate::viewer::Viewer> {
    let matches = command().get_matches_from(words);
    let console = Console {
        wants_json: false,
        progress: Line::start(),
    };
    let matches = matches.subcommand_matches("view").unwrap();
    Ok(view::viewer(matches, view::Teller::new(console))?.0)
}

fn parsed<Flags: FromArgMatches>(matches: &ArgMatches) -> Flags {
    Flags::from_arg_matches(matches).unwrap_or_else(|error| error.exit())
}

fn exit_code(status: Status) -> u8 {
    match status {
        Status::Done => 0,
        Status::NoRoute | Status::Breach => 1,
        Status::BadInput | Status::Incomplete => 2,
        Status::Stopped => 3,
    }
}

/// Without its handler a signal still ends the program, only less tidily.
fn exit_tidily_on_signals(progress: &Arc<Line>) {
    let line = progress.clone();
    let _ = ctrlc::set_handler(move || exit_now(INTERRUPTED, &line));
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        let line = progress.clone();
        std::thread::spawn(move || {
            signals
                .forever()
                .next()
                .map(|_| exit_now(TERMINATED, &line))
        });
    }
}

/// Ends the program from any thread, in any phase, and leaves no unfinished file.
fn exit_now(code: u8, progress: &Line) -> ! {
    let _no_more_files = switchback::discard_unfinished_files();
    progress.wipe();
    std::process::exit(code.into())
}
