//! Settings as flags: how they are spelt, declared to clap, read into a request, and written out again.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use switchback::{Form, Group, InputFile, Mention, Request, Result, Setting, Task, Value};

/// What `-h` shows. `--help` shows every flag.
const COMMON: [Setting; 25] = [
    Setting::From,
    Setting::To,
    Setting::Via,
    Setting::Gsd,
    Setting::Height,
    Setting::Overlap,
    Setting::Width,
    Setting::Angle,
    Setting::Output,
    Setting::Autopilot,
    Setting::Vehicle,
    Setting::MaxClimb,
    Setting::MaxSideSlope,
    Setting::Clearance,
    Setting::MaxAgl,
    Setting::Avoid,
    Setting::Snap,
    Setting::Home,
    Setting::Isochrones,
    Setting::MaxCost,
    Setting::Nearest,
    Setting::Within,
    Setting::At,
    Setting::Threads,
    Setting::Shard,
];

/// Its name after the two dashes. A switch that is on by default has a flag that turns it off.
fn long(setting: Setting) -> String {
    match Request::form_of(setting) {
        Form::Switch { default: true } => format!("no-{}", setting.key()),
        _ => setting.key().to_owned(),
    }
}

fn is_positional(setting: Setting) -> bool {
    matches!(
        setting,
        Setting::Dem | Setting::Route | Setting::Shape | Setting::Trips
    )
}

/// How the command line writes what a message mentions.
pub(super) fn spell(mention: &Mention) -> String {
    match mention {
        Mention::Setting(setting) if is_positional(*setting) => setting.value_name().to_owned(),
        Mention::Setting(setting) if setting.group() == Group::Argument => setting.key().to_owned(),
        Mention::Setting(setting) => format!("--{}", long(*setting)),
        Mention::Value(setting, value) => format!("{} {value}", spell(&Mention::Setting(*setting))),
        Mention::Task(name) => format!("`switchback {name}`"),
    }
}

/// The arguments of a task's command. Each has its setting's key as its id.
pub(super) fn arguments(task: Task) -> impl Iterator<Item = Arg> {
    // The DEM is the first positional argument, and its flags come last in the help.
    let dem = task.takes(Setting::Dem).then_some(Setting::Dem);
    let others = task.settings().filter(|&setting| setting != Setting::Dem);
    dem.into_iter()
        .chain(others)
        .map(move |setting| argument(task, setting))
}

fn argument(task: Task, setting: Setting) -> Arg {
    let is_needed = task.needs().contains(&setting);
    let mut help = help(task, setting).to_owned();
    let repeats = Request::is_list(setting) && !task.takes_only_one(setting);
    if repeats {
        help += ". May be repeated";
    }
    let argument = Arg::new(setting.key()).help(help).required(is_needed);
    let flag = argument
        .clone()
        .long(long(setting))
        .help_heading(heading(setting.group()));
    let flag = flag.short((setting == Setting::Output).then_some('o'));
    let flag = flag.hide_short_help(!is_needed && !COMMON.contains(&setting));
    let form = Request::form_of(setting);
    let argument = match form {
        Form::Switch { .. } => return flag.action(ArgAction::SetTrue),
        _ if is_positional(setting) => argument,
        // A negative number needs no `=`.
        Form::Text | Form::Place | Form::PlaceOrFile => flag.allow_hyphen_values(true),
        _ => flag,
    };
    argument
        .value_name(value_name(task, setting))
        .value_parser(value_parser!(OsString))
        .action(if repeats {
            ArgAction::Append
        } else {
            ArgAction::Set
        })
}

fn heading(group: Group) -> Option<&'static str> {
    match group {
        Group::Vehicle => Some("Vehicle"),
        Group::Ground => Some("Ground"),
        Group::Conditions => Some("Conditions"),
        Group::Search => Some("Search"),
        Group::Dem => Some("DEM"),
        Group::Downloads => Some("Downloads"),
        _ => None,
    }
}

fn value_name(task: Task, setting: Setting) -> &'static str {
    match (task, setting) {
        (Task::Reach | Task::Matrix, Setting::From) => "POINT|FILE",
        (Task::Corridor, Setting::To) => "POINT",
        (Task::Lift, Setting::Route) => "MISSION",
        _ => setting.value_name(),
    }
}

/// A setting's own help, unless it has a narrower meaning in this command.
fn help(task: Task, setting: Setting) -> &'static str {
    use Setting::{Autopilot, Explain, From, Output, Route, Smooth, To, Trips};
    match (task, setting) {
        (_, Explain) => {
            "If there is no route, say so at once: look for no proof, try no looser limits and draw no picture"
        }
        (_, Smooth) => "Return the raw path as the route",
        (_, Trips) => {
            "A CSV file with the columns id,from_lat,from_lon,to_lat,to_lon or id,from_x,from_y,to_x,to_y; - is standard input"
        }
        (Task::Lift, Route) => {
            "The mission: a .plan, a .waypoints, a DJI .kmz or a Litchi .csv; or a plain line"
        }
        (Task::Lift, Autopilot) => {
            "What is to fly the mission, which is converted if it is another's [default: its own, or that of the output]"
        }
        (_, Route) => {
            "The route, track or mission: a .json, .geojson, .gpx, .kml, .kmz, .csv, .shp, .gpkg, .plan or .waypoints file"
        }
        (Task::Check, Autopilot) => {
            "What flies the mission. Without it, that is whichever the file names, or else both ArduPilot and PX4"
        }
        (Task::Reach, From) => {
            "A start, or a CSV file or point layer of them. If there are several, a cost is from the cheapest"
        }
        (Task::Reach, To) => {
            "A goal, or a file of them, in place of --from: map the cost from everywhere to the cheapest"
        }
        (Task::Matrix, From) => "A start, or a file of them, in place of SITES",
        (Task::Matrix, To) => "A goal, or a file of them [default: the starts themselves]",
        (Task::Survey, From) => "Home, where each sortie takes off and lands",
        (Task::Survey, Output) => {
            "Write the missions as .plan, .waypoints, DJI's .kmz or Litchi's .csv, numbered if there are several; the whole job as .json, .geojson, .kml or .png; or its brief as .html"
        }
        (Task::Corridor, To) => "The goal",
        (Task::Check, Output) => {
            "Draw the map and the profile as a .png, with each breach marked; or write a brief as .html"
        }
        (Task::Lift, Output) => {
            "Write the mission as .plan, .waypoints, DJI's .kmz or Litchi's .csv; or its flight as .json, .geojson, .gpx, .kml or .png"
        }
        (Task::Reach, Output) => {
            "Write the costs as a GeoTIFF (.tif), isochrones as polygons (.geojson), or a map (.png)"
        }
        (Task::Corridor, Output) => {
            "Write the percent over the best as a GeoTIFF (.tif), the corridor as polygons (.geojson), or a map (.png)"
        }
        (Task::Matrix, Output) => {
            "Write the table as .csv, with a row for each start and a column for each goal"
        }
        (Task::Batch, Output) => {
            "Write the routes as .geojson, or their figures as .csv, and print the lines only with --json"
        }
        (Task::Fetch, Output) => "The GeoTIFF to write",
        _ => setting.help(),
    }
}

/// Puts each flag that was typed into a request, in place of what that had.
pub(super) fn apply(matches: &ArgMatches, request: &mut Request) -> Result<()> {
    for setting in request.task.settings() {
        let id = setting.key();
        if let Form::Switch { default } = Request::form_of(setting) {
            if matches!(matches.try_get_one(id), Ok(Some(true))) {
                request.set(setting, (!default).to_string())?;
            }
        } else if let Ok(Some(words)) = matches.try_get_many::<OsString>(id) {
            request.clear(setting);
            for word in words {
                // Only a path can be other than Unicode.
                let as_path = || InputFile::Path(word.into()).into();
                request.set(setting, word.to_str().map_or_else(as_path, Value::from))?;
            }
        }
    }
    Ok(())
}

/// The words of the command that makes a request, if it names all that it holds by text or by a path.
#[cfg(feature = "viewer")]
pub(super) fn words(request: &Request) -> Option<Vec<String>> {
    let mut words = vec!["switchback".to_owned(), request.task.name().to_owned()];
    let mut settings = Vec::from_iter(request.task.settings());
    settings.sort_by_key(|&it| {
        (
            it != Setting::Dem,
            !is_positional(it),
            it == Setting::Output,
        )
    });
    for setting in settings {
        let flag = match setting {
            Setting::Output => "-o".to_owned(),
            _ => format!("--{}", long(setting)),
        };
        for value in request.get(setting) {
            let text = match value? {
                Value::Text(text) => text,
                Value::File(InputFile::Path(path)) => path.to_str()?.to_owned(),
                Value::File(_) => return None,
            };
            match Request::form_of(setting) {
                Form::Switch { default } => {
                    words.extend((text != default.to_string()).then(|| flag.clone()))
                }
                _ if is_positional(setting) => words.push(text),
                _ => words.extend([flag.clone(), text]),
            }
        }
    }
    Some(words)
}
