//! `view`.

mod look;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clap::{ArgMatches, Args, Command};
use switchback::{
    Error, Input, InputFile, Message, Notice, Request, Result, Runner, Setting, Site, Status, Task,
    Travel, Watcher, refuse_to_write,
};

use super::console::Console;
use super::{POINT_HELP, flags, parsed};
use crate::viewer::dialect::Dialect;
use crate::viewer::{Viewer, is_drawing, planner_of};
use look::LookFlags;

const USUAL_VEHICLE: &str = "helicopter";
pub(super) const DIALECT: Dialect = Dialect {
    spell: flags::spell,
    words: Some(flags::words),
};

/// The flags that `plan` does not have.
#[derive(Args)]
struct ViewFlags {
    /// Also show a route, a track or a mission, with its breaches. May be repeated
    #[arg(long, value_name = "FILE")]
    route: Vec<PathBuf>,
    /// Where each mission of --route takes off, in place of its file's home
    #[arg(
        long,
        value_name = "POINT",
        requires = "route",
        allow_hyphen_values = true
    )]
    home: Option<String>,
    /// Save the view as a PNG and open no window. Needs no display
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Save this job as a file, now and whenever `save request` is clicked. `switchback run` repeats it
    #[arg(long, value_name = "FILE.toml")]
    save_request: Option<PathBuf>,
    #[command(flatten)]
    look: LookFlags,
}

pub(super) fn command() -> Command {
    let of_plan = flags::arguments(Task::Plan).map(|flag| match Setting::with_key(flag.get_id().as_str()) {
        Some(Setting::Dem) => flag.help(format!("{}. Or a request file (.toml), which further flags override", Setting::Dem.help())),
        Some(Setting::Vehicle) => flag.required(false).help(format!("{} [default: {USUAL_VEHICLE}]", Setting::Vehicle.help())),
        Some(Setting::Output) => flag.help("Where the plan is saved: from the window, or with --screenshot. A mission's file makes it a mission. May be repeated"),
        _ => flag.required(false),
    });
    ViewFlags::augment_args(Command::new("view").args(of_plan))
        .about("Look at routes and missions in 3D, and plan by clicking")
        .after_help("These are the flags that most jobs need. --help lists them all.")
        .after_long_help(POINT_HELP)
}

/// Prints each notice once, however often the window reads the file that it is about.
pub(super) struct Teller {
    console: Console,
    told: Mutex<Vec<Notice>>,
}

impl Teller {
    pub fn new(console: Console) -> Arc<Self> {
        let told = Mutex::default();
        Arc::new(Self { console, told })
    }
}

impl Watcher for Teller {
    fn downloaded(&self, bytes: u64) {
        self.console.progress.show_download(bytes);
    }

    fn notice(&self, notice: &Notice) {
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        if !told.contains(notice) {
            self.console.notice(notice);
            told.push(notice.clone());
        }
    }
}

pub(super) fn run(matches: &ArgMatches, console: &Console) -> Result<Status> {
    let teller = Teller::new(console.clone());
    let (viewer, request) = viewer(matches, teller.clone())?;
    console.progress.wipe();
    let own = parsed::<ViewFlags>(matches);
    let Some(path) = &own.screenshot else {
        return viewer.show().map(|()| Status::Done);
    };
    let outcome = viewer.screenshot_of_plan(path)?;
    own.save_request
        .iter()
        .chain([path])
        .for_each(|it| console.wrote(it));
    // The picture shows a failure too, but the exit status must not pass one off as a route.
    let Some(mut outcome) = outcome else {
        return Ok(Status::Done);
    };
    outcome.notices.iter().for_each(|it| teller.notice(it));
    if outcome.answer.is_ok() {
        let (files, notices) = outcome.write(&request)?;
        notices.iter().for_each(|it| teller.notice(it));
        outcome.files = files;
        outcome.notices.extend(notices);
    }
    Ok(console.show(&outcome))
}

pub(super) fn viewer(matches: &ArgMatches, teller: Arc<Teller>) -> Result<(Viewer, Request)> {
    let own = parsed::<ViewFlags>(matches);
    let presentation = own.look.presentation()?;
    let (request, job_file) = request(matches)?;
    let outputs = request.output.iter().map(|output| &**output);
    refuse_to_write(
        &Vec::from_iter(outputs.chain(own.screenshot.as_deref())),
        &own.route,
    )?;

    let mut ground = request.clone();
    if ground.has_auto_dem() {
        let routes = own
            .route
            .iter()
            .map(|path| Site::File(InputFile::Path(path.clone())));
        ground
            .around
            .extend(routes.chain(presentation.viewpoint.target.map(Site::at)));
    }
    let runner = Runner::new().watched_by(teller).with_terrain_of(&ground)?;
    let travels = own.travels(&request, &runner)?;

    let mut viewer = Viewer::run_by(request.clone(), runner);
    viewer.presentation = presentation;
    viewer.dialect = DIALECT;
    viewer.saves_request = own.save_request.is_some();
    viewer.request_file = own.save_request.or(job_file);
    for (name, travel) in names(&own.route).into_iter().zip(travels) {
        viewer = match travel {
            Travel::Lines(lines) => viewer.lines(name, lines),
            Travel::Mission(mission) => viewer.mission(name, *mission),
        };
    }
    Ok((viewer, request))
}

/// With the request file that it came from, if one was given in place of a DEM.
fn request(matches: &ArgMatches) -> Result<(Request, Option<PathBuf>)> {
    let mut request = Request::new(Task::Plan);
    request.set(Setting::Vehicle, USUAL_VEHICLE)?;
    flags::apply(matches, &mut request)?;
    let is_toml = |path: &Path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("toml"))
    };
    let path = match &request.dem {
        Some(Input::File(InputFile::Path(path))) if is_toml(path) => path.clone(),
        _ if request.has(Setting::From) == request.has(Setting::To) => return Ok((request, None)),
        _ => {
            let (given, missing) = match request.has(Setting::From) {
                true => (Setting::From, Setting::To),
                false => (Setting::To, Setting::From),
            };
            let problem: [Message; 3] = [
                "needs ".into(),
                missing.into(),
                " too. Give both, or neither to pick them in the window".into(),
            ];
            return Err(Error::setting(given, Message::join(problem, "")));
        }
    };
    let saved = Request::open(&path)?;
    let mut merged = saved.clone();
    flags::apply(matches, &mut merged)?;
    merged.dem = saved.dem;
    // No flag stands for what was drawn or painted, so none replaces it.
    if request.has(Setting::Avoid) {
        merged
            .avoid
            .extend(saved.avoid.into_iter().filter(is_drawing));
    }
    merged.vehicle = merged.vehicle.or(request.vehicle);
    Ok((merged, Some(path)))
}

impl ViewFlags {
    /// The files of `--route`. Each is checked once here, so that one which cannot be is refused before a window opens.
    fn travels(&self, request: &Request, runner: &Runner) -> Result<Vec<Travel>> {
        if self.route.is_empty() {
            return Ok(Vec::new());
        }
        let planner = planner_of(&runner.with_planner_of(request)?)?;
        let read = |path: &PathBuf| {
            let mut check = Request::new(Task::Check);
            check.route = Some(Input::path(path));
            self.home
                .iter()
                .try_for_each(|home| check.set(Setting::Home, &**home))?;
            let mut flown = check.clone();
            flown.autopilot = request.autopilot;
            // `--autopilot` is also that of the mission to be planned, so it need not suit this one.
            let travel = runner.travel(&flown).or_else(|_| runner.travel(&check))?;
            let report = match &travel {
                Travel::Lines(lines) => planner.check_lines(lines),
                Travel::Mission(mission) => planner.check_mission(mission),
            };
            report
                .map(|_| travel)
                .map_err(|error| error.for_file(Setting::Route, path))
        };
        self.route.iter().map(read).collect()
    }
}

/// Each file's own name, or its whole path if another has the same name.
fn names(paths: &[PathBuf]) -> Vec<String> {
    let name = |path: &PathBuf| {
        let namesakes = paths
            .iter()
            .filter(|other| other.file_name() == path.file_name());
        let short = path.file_name().filter(|_| namesakes.count() == 1);
        short.unwrap_or(path.as_os_str()).display().to_string()
    };
    paths.iter().map(name).collect()
}
