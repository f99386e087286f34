//! `demo`: a helicopter crosses Mount St. Helens three ways.

use clap::{ArgMatches, Command};
use serde_json::json;
use switchback::nalgebra::{Point2, Point3};
use switchback::{
    Answer, Error, GridPoint, Input, InputFile, LatLon, Limit, Output, Planner, Request, Result,
    Setting, Site, Smoothing, Status, Task, Terrain, Vehicle, comparison,
};

use super::console::Console;
use super::flags;

const ST_HELENS: &[u8] = include_bytes!("../../dem/st_helens.tif");
const PICTURE: &str = "switchback-demo.png";
const WEST: LatLon = LatLon::new(46.2005, -122.2420);
const EAST: LatLon = LatLon::new(46.2005, -122.1350);
const SETTINGS: [Setting; 5] = [
    Setting::Output,
    Setting::Autopilot,
    Setting::Altitude,
    Setting::MaxWaypoints,
    Setting::Legs,
];

pub(super) fn command() -> Command {
    let is_taken = |flag: &clap::Arg| SETTINGS.iter().any(|it| flag.get_id() == it.key());
    Command::new("demo")
        .about("Fly across Mount St. Helens three ways. Needs no file")
        .args(flags::arguments(Task::Plan).filter(is_taken))
}

pub(super) fn run(matches: &ArgMatches, console: &Console) -> Result<Status> {
    let mut request = Request::new(Task::Plan);
    request.dem = Some(Input::File(InputFile::bytes("st_helens.tif", ST_HELENS)));
    request.vehicle = Some(Input::Value(Vehicle::helicopter()));
    request.from.push(Site::at(WEST));
    request.to.push(Site::at(EAST));
    flags::apply(matches, &mut request)?;
    request.validate()?;

    // The table compares bare routes, and a mission is made only as its file is written.
    let mut bare = request.clone();
    [Setting::Output, Setting::Autopilot, Setting::Legs]
        .into_iter()
        .for_each(|it| bare.clear(it));
    let runner = console.runner(&bare).with_terrain_of(&bare)?;
    let mut outcome = runner.run(&bare);
    let (Ok(Answer::Plan(best)), Some(terrain)) = (&outcome.answer, runner.terrain()) else {
        return Ok(console.show(&outcome));
    };
    let planner = Planner::new(terrain, Vehicle::helicopter());
    let hugging = hug_terrain(
        terrain,
        planner.vehicle().limit(Limit::Clearance).unwrap_or(0.0),
    )?;
    let too_steep = planner.check(&hugging)?.len();
    let sighted = planner
        .clone()
        .smoothing(Smoothing::LineOfSight)
        .smooth(&hugging)?;
    let routes = [
        ("hugging", sighted.raw()),
        ("line of sight", sighted.route()),
        ("planned", best.route()),
    ];
    let [hugging, line_of_sight, route] = routes.map(|(_, route)| route.to_json());
    console.result(
        json!({"status": "ok", "hugging": hugging, "line_of_sight": line_of_sight, "route": route}),
        format!(
            "Across Mount St. Helens, from {},{} to {},{}\n{}\n\
             hugging        follows the ground straight across, down into the crater; {too_steep} of its legs break a limit\n\
             line of sight  is that path smoothed: it passes from rim to rim, within the limits\n\
             planned        is the planner's own best, free to leave the straight line",
            WEST.lat, WEST.lon, EAST.lat, EAST.lon, comparison(&routes)
        ),
    );
    outcome.beside = Vec::from_iter(
        routes[..2]
            .iter()
            .map(|&(name, route)| (name.to_owned(), route.clone())),
    );

    #[cfg(feature = "viewer")]
    if request.output.is_empty() && !console.wants_json {
        console.progress.wipe();
        let mut viewer =
            crate::viewer::Viewer::new(planner).trip(switchback::Trip::new(WEST, EAST));
        viewer.dialect = super::view::DIALECT;
        let others = outcome.beside.iter().cloned();
        match others
            .fold(viewer, |viewer, (name, route)| viewer.route(name, route))
            .show()
        {
            Err(Error::Viewer(_)) => console.note(
                "\nThe viewer cannot open here (`switchback view` says why), so here is a picture.",
            ),
            shown => return shown.map(|()| Status::Done),
        }
    }
    if request.output.is_empty() {
        request.output.push(Output::Path(PICTURE.into()));
    }
    let (files, notices) = outcome.write(&request)?;
    files.iter().for_each(|file| console.wrote(&file.name));
    notices.iter().for_each(|notice| console.notice(notice));
    Ok(Status::Done)
}

/// A point for each cell of the straight line, each raised until the legs beside it keep the clearance.
fn hug_terrain(terrain: &Terrain, clearance_m: f64) -> Result<Vec<Point3<f64>>, Error> {
    let frame = terrain.frame();
    let cell = |at: GridPoint| Point2::new(at.column, at.row);
    let (from, to) = (cell(frame.locate(WEST)?), cell(frame.locate(EAST)?));
    let legs = (to - from).amax().ceil() as usize;
    let above_ground = |leg: usize| {
        let at = from.lerp(&to, leg as f64 / legs as f64);
        let at = GridPoint::new(at.x, at.y);
        let (map, ground_m) = (frame.to_map(at), terrain.height_m(at).unwrap_or(f64::NAN));
        Point3::new(map.x, map.y, ground_m + clearance_m)
    };
    let mut points: Vec<_> = (0..=legs).map(above_ground).collect();
    let unlimited = Planner::new(terrain, Vehicle::air());
    for leg in 0..legs {
        let measures = *unlimited.route(&points[leg..leg + 2])?.measures();
        let short_m = (clearance_m - measures.least_clearance_m.unwrap_or(clearance_m)).max(0.0);
        points[leg..leg + 2]
            .iter_mut()
            .for_each(|point| point.z += short_m);
    }
    Ok(points)
}
