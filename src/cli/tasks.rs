//! The commands that are a request: one for each task, and `run` for a request's file.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgGroup, ArgMatches, Command, value_parser};
use switchback::{Error, InputFile, Outcome, Request, Result, Site, Status, Task};

use super::console::Console;
use super::{POINT_HELP, flags};

const SAVE_REQUEST: &str = "save-request";
const SITES: &str = "sites";
const REQUEST: &str = "request";
/// One byte more than the library reads of a table, so that it is the one to refuse more.
const MOST_PIPED_BYTES: u64 = (1 << 30) + 1;

pub(super) fn command(task: Task) -> Command {
    let about = match task {
        Task::Info => "Describe a DEM, and give its height at points",
        Task::Fetch => "Download an area of the Copernicus DEM as a GeoTIFF",
        Task::Plan => "Plan a route or a mission",
        Task::Survey => "Plan the missions that photograph an area or a corridor",
        Task::Smooth => "Shorten and simplify a path of your own, within the vehicle's limits",
        Task::Check => {
            "List each place where a route, a track or a mission breaks the vehicle's limits"
        }
        Task::Lift => "Change only the heights of a mission, so that it keeps the vehicle's limits",
        Task::Reach => {
            "Map the cost between some points and everywhere, for a vehicle on the ground"
        }
        Task::Corridor => {
            "Map all the ground on routes within some percent of the best, for a vehicle on the ground"
        }
        Task::Matrix => "Tabulate the costs between sites",
        Task::Batch => "Plan a route for each row of a CSV file, and print a line of JSON for each",
    };
    let command = Command::new(task.name())
        .about(about)
        .args(flags::arguments(task))
        .arg(save_request_flag())
        .after_help("These are the flags that most jobs need. --help lists them all.")
        .after_long_help(POINT_HELP);
    let one_of =
        |name: &'static str, ids: [&'static str; 2]| ArgGroup::new(name).args(ids).required(true);
    match task {
        Task::Reach => command.group(one_of("origins", ["from", "to"])),
        Task::Matrix => {
            let sites = Arg::new(SITES)
                .value_name("SITES")
                .value_parser(value_parser!(PathBuf));
            let sites = sites.help("The starts: a CSV file with the columns name,lat,lon or name,x,y, or a layer of points");
            let command = command
                .arg(sites)
                .mut_arg("from", |from| from.required(false));
            command.group(one_of("starts", [SITES, "from"]))
        }
        _ => command,
    }
}

fn save_request_flag() -> Arg {
    Arg::new(SAVE_REQUEST)
        .long(SAVE_REQUEST)
        .value_name("FILE.toml")
        .value_parser(value_parser!(PathBuf))
        .help("Also save this job as a file, which `switchback run` repeats")
        .hide_short_help(true)
}

pub(super) fn run_command() -> Command {
    let file = Arg::new(REQUEST)
        .value_name("JOB.toml")
        .required(true)
        .value_parser(value_parser!(PathBuf));
    let file = file
        .help("A request, as --save-request or the viewer writes it. Its paths are relative to it");
    Command::new("run")
        .about("Repeat a job that was saved as a file")
        .arg(file)
}

pub(super) fn run_file(matches: &ArgMatches, console: &Console) -> Result<Status> {
    let path = matches
        .get_one::<PathBuf>(REQUEST)
        .cloned()
        .unwrap_or_default();
    Ok(console.show(&run_request(&Request::open(path)?, console)))
}

pub(super) fn run(task: Task, matches: &ArgMatches, console: &Console) -> Result<Status> {
    let mut request = Request::new(task);
    flags::apply(matches, &mut request)?;
    if let Ok(Some(path)) = matches.try_get_one::<PathBuf>(SITES) {
        request.from.push(Site::File(InputFile::Path(path.clone())));
    }
    if matches!(&request.trips, Some(InputFile::Path(path)) if path == Path::new("-")) {
        request.trips = Some(standard_input()?);
    }
    let job_file = matches.get_one::<PathBuf>(SAVE_REQUEST);
    // Tried first, so that a file which cannot be saved is refused before the work.
    job_file.map(|path| request.to_toml(path)).transpose()?;
    let outcome = run_request(&request, console);
    if let Some(path) = job_file.filter(|_| outcome.status() != Status::BadInput) {
        request.save(path)?;
        console.wrote(path);
    }
    Ok(console.show(&outcome))
}

fn run_request(request: &Request, console: &Console) -> Outcome {
    console.runner(request).run(request)
}

fn standard_input() -> Result<InputFile> {
    let (name, mut bytes) = ("standard input", Vec::new());
    let read = std::io::stdin()
        .take(MOST_PIPED_BYTES)
        .read_to_end(&mut bytes);
    read.map_err(|cause| Error::unreadable(name, cause))?;
    Ok(InputFile::bytes(name, bytes))
}
