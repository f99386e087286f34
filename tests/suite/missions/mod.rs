//! Missions: planned, checked as they are flown, and lifted.

mod advice;
mod aeroplanes;
mod altimeter;
mod building;
#[cfg(feature = "cli")]
mod commands;
mod conditions;
mod ends;
mod files;
mod following;
mod from_routes;
mod lifting;
mod parameters;
mod planning;
mod refusals;
mod returns;
mod tracks;

use switchback::nalgebra::Point3;
use switchback::{Crs, Frame, GridPoint, LatLon, Mission, Planner, Report, Terrain, Vehicle};

const WAYPOINT: u16 = 16;
const LOITER: u16 = 17;
const LOITER_TURNS: u16 = 18;
const RETURN: u16 = 20;
const LAND: u16 = 21;
const TAKE_OFF: u16 = 22;
const SPLINE: u16 = 82;
const JUMP: u16 = 177;
const SPEED: u16 = 178;
const CAMERA: u16 = 206;

const SIDE_CELLS: usize = 301;
const CELL_M: f64 = 20.0;
const PLAIN_M: f64 = 400.0;

/// A square of 6 km in UTM, on the zone's meridian, so that its grid points north.
fn grid() -> Frame {
    let half_m = CELL_M * SIDE_CELLS as f64 / 2.0;
    let transform = [
        500_000.0 - half_m,
        CELL_M,
        0.0,
        5_200_000.0 + half_m,
        0.0,
        -CELL_M,
    ];
    Frame::new(
        SIDE_CELLS,
        SIDE_CELLS,
        transform,
        Some(Crs::parse("EPSG:32632").unwrap()),
    )
    .unwrap()
}

/// Ground whose height over the plain is a function of metres east and north of the middle.
fn ground(height_m: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Terrain {
    let metres = |index: usize| (index as f64 - (SIDE_CELLS / 2) as f64) * CELL_M;
    Terrain::from_fn(grid(), move |column, row| {
        (PLAIN_M + height_m(metres(column), -metres(row))) as f32
    })
}

fn plain() -> Terrain {
    ground(|_, _| 0.0)
}

/// Runs north and south through the middle, 100 m high and 800 m wide.
fn ridge() -> Terrain {
    ground(|east_m, _| (100.0 - east_m.abs() / 4.0).max(0.0))
}

fn drone(terrain: &Terrain) -> Planner {
    Planner::new(terrain, Vehicle::multirotor())
}

fn cell_at(east_m: f64, north_m: f64) -> GridPoint {
    let middle = (SIDE_CELLS / 2) as f64;
    GridPoint::new(middle + east_m / CELL_M, middle - north_m / CELL_M)
}

fn at(east_m: f64, north_m: f64) -> LatLon {
    let grid = grid();
    grid.to_lat_lon(grid.to_map(cell_at(east_m, north_m)))
        .unwrap()
}

/// A route's point, so many metres above the plain.
fn above(east_m: f64, north_m: f64, height_m: f64) -> Point3<f64> {
    let on_map = grid().to_map(cell_at(east_m, north_m));
    Point3::new(on_map.x, on_map.y, PLAIN_M + height_m)
}

/// A row of a `.waypoints` file.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Row {
    frame: u16,
    command: u16,
    params: [f64; 4],
    at: LatLon,
    altitude_m: f64,
}

impl Row {
    fn with(self, params: [f64; 4]) -> Self {
        Self { params, ..self }
    }

    fn in_frame(self, frame: u16) -> Self {
        Self { frame, ..self }
    }

    /// Metres east and north of the middle.
    fn east_north_m(&self) -> [f64; 2] {
        let on_map = grid().from_lat_lon(self.at).unwrap();
        [on_map.x - 500_000.0, on_map.y - 5_200_000.0]
    }
}

/// An item with a place, and an altitude above home.
fn go(command: u16, east_m: f64, north_m: f64, altitude_m: f64) -> Row {
    Row {
        at: at(east_m, north_m),
        ..here(command, altitude_m)
    }
}

/// An item with no place.
fn here(command: u16, altitude_m: f64) -> Row {
    Row {
        frame: 3,
        command,
        params: [0.0; 4],
        at: LatLon::new(0.0, 0.0),
        altitude_m,
    }
}

/// Home is 2 km west of the middle.
fn waypoints_text(items: &[Row]) -> String {
    let home = go(WAYPOINT, -2000.0, 0.0, PLAIN_M).in_frame(0);
    let line = |(index, row): (usize, &Row)| {
        let params = row.params.map(|param| param.to_string()).join("\t");
        let Row {
            frame,
            command,
            at,
            altitude_m,
            ..
        } = row;
        format!(
            "{index}\t0\t{frame}\t{command}\t{params}\t{}\t{}\t{altitude_m}\t1\n",
            at.lat, at.lon
        )
    };
    "QGC WPL 110\n".to_owned()
        + &[home]
            .iter()
            .chain(items)
            .enumerate()
            .map(line)
            .collect::<String>()
}

fn open(content: impl AsRef<[u8]>) -> switchback::Result<Mission> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    Mission::open(&file)
}

fn mission(items: &[Row]) -> Mission {
    open(waypoints_text(items)).unwrap()
}

fn saved(mission: &Mission, extension: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("mission.{extension}"));
    mission.save(&path).unwrap();
    std::fs::read(path).unwrap()
}

/// Saved and opened again, with the parameters that go beside its file.
fn reopened(mission: &Mission, extension: &str) -> Mission {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("mission.{extension}"));
    mission.save(&path).unwrap();
    Mission::open(&path).unwrap()
}

/// A mission's rows as they are written, without home, read with none of the library's code.
fn rows(mission: &Mission) -> Vec<Row> {
    let text = String::from_utf8(saved(mission, "waypoints")).unwrap();
    let row = |line: &str| {
        let fields: Vec<f64> = line
            .split('\t')
            .map(|field| field.parse().unwrap())
            .collect();
        Row {
            frame: fields[2] as u16,
            command: fields[3] as u16,
            params: fields[4..8].try_into().unwrap(),
            at: LatLon::new(fields[8], fields[9]),
            altitude_m: fields[10],
        }
    };
    text.lines().skip(2).map(row).collect()
}

/// The names of a report's faults, each once, in alphabetical order.
fn names(report: &Report) -> Vec<&'static str> {
    let mut names: Vec<_> = report
        .breaches()
        .iter()
        .map(|breach| breach.fault.name())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Those of the flight itself. Most missions here have no parameters, so their returns are low.
fn flight_faults(report: &Report) -> Vec<&'static str> {
    let mut names = names(report);
    names.retain(|&name| name != "return");
    names
}

#[track_caller]
fn faults(planner: &Planner, items: &[Row]) -> Vec<&'static str> {
    let report = planner.check_mission(&mission(items)).unwrap();
    assert_eq!(report.unchecked(), []);
    flight_faults(&report)
}

const NONE: [&str; 0] = [];
