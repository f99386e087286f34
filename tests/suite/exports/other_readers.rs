//! Other programs find the same places and heights in what is written.

use std::path::Path;
use std::process::Command;

use switchback::{Altitude, Crs, ExportOptions, Frame, Limit, Planner, Terrain, Vehicle};

use crate::support::{assert_near, in_repository, point};

/// Longitude, latitude and altitude.
const FLIGHT: [[f64; 3]; 3] = [
    [9.0, 45.0, 1050.0],
    [9.01, 45.005, 1250.0],
    [9.02, 45.0, 1100.0],
];

/// Saves the flight, over ground at 1000 m, and returns what the command prints about the file.
fn printed(format: &str, altitude: Altitude, command: impl FnOnce(&Path) -> Command) -> String {
    let transform = [499_000.0, 100.0, 0.0, 4_985_000.0, 0.0, -100.0];
    let frame = Frame::new(50, 50, transform, Some(Crs::parse("EPSG:32632").unwrap())).unwrap();
    let points = FLIGHT.map(|[lon, lat, altitude_m]| {
        let at = frame.locate(switchback::LatLon::new(lat, lon)).unwrap();
        point(&frame, [at.column, at.row, altitude_m])
    });
    let route = Planner::new(
        &Terrain::from_fn(frame, |_, _| 1000.0),
        Vehicle::helicopter().with(Limit::Clearance, 40.0),
    )
    .route(&points)
    .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("route.{format}"));
    route
        .save_with(&path, &ExportOptions::new().altitude(altitude))
        .unwrap();
    let output = command(&path).output().expect("the program is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn assert_same(found: &[f64], expected: &[f64], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}: {found:?}");
    found
        .iter()
        .zip(expected)
        .for_each(|(&found, &expected)| assert_near(found, expected, 1e-6, what));
}

#[test]
#[ignore = "needs ogr2ogr, from gdal-bin"]
fn gdal_reads_geojson_kml_and_gpx() {
    for (format, layers) in [
        ("geojson", &[][..]),
        ("kml", &[]),
        ("gpx", &["tracks"]),
        ("gpx", &["routes"]),
    ] {
        let text = printed(format, Altitude::Home, |path| {
            let mut command = Command::new("ogr2ogr");
            command.args([
                "--config",
                "GPX_ELE_AS_25D",
                "YES",
                "-f",
                "CSV",
                "-lco",
                "GEOMETRY=AS_WKT",
                "/vsistdout/",
            ]);
            command.arg(path).args(layers);
            command
        });
        let line = text
            .split_once("LINESTRING Z")
            .unwrap()
            .1
            .split_once(')')
            .unwrap()
            .0;
        let numbers: Vec<f64> = line
            .split(['(', ' ', ','])
            .filter_map(|word| word.parse().ok())
            .collect();
        assert_same(&numbers, FLIGHT.as_flattened(), format);
    }
}

#[test]
#[ignore = "needs gpsbabel"]
fn gpsbabel_reads_geojson_kml_and_gpx() {
    for (format, kind) in [
        ("geojson", "-r"),
        ("kml", "-t"),
        ("gpx", "-t"),
        ("gpx", "-r"),
    ] {
        let text = printed(format, Altitude::Home, |path| {
            let mut command = Command::new("gpsbabel");
            command
                .args([kind, "-i", format, "-f"])
                .arg(path)
                .args(["-o", "unicsv", "-F", "-"]);
            command
        });
        let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
        // GPSBabel takes no heights from GeoJSON.
        let axes = if format == "geojson" { 2 } else { 3 };
        for (axis, name) in ["Longitude", "Latitude", "Altitude"]
            .iter()
            .enumerate()
            .take(axes)
        {
            let column = rows[0]
                .iter()
                .position(|it| it == name)
                .unwrap_or_else(|| panic!("{format}: {text}"));
            let found: Vec<f64> = rows[1..]
                .iter()
                .map(|row| row[column].parse().unwrap())
                .collect();
            assert_same(&found, &FLIGHT.map(|at| at[axis]), format);
        }
    }
}

#[test]
#[ignore = "needs pymavlink, in the Python that SWITCHBACK_PYTHON names or in .venv"]
fn pymavlink_reads_waypoints() {
    let script = "import sys\nfrom pymavlink import mavwp\nmission = mavwp.MAVWPLoader()\nmission.load(sys.argv[1])\n\
                  for item in mission.wpoints: print(item.command, item.frame, item.y, item.x, item.z)";
    let python = std::env::var_os("SWITCHBACK_PYTHON")
        .map_or_else(|| in_repository(".venv/bin/python"), Into::into);
    for (altitude, frame, zero_m) in [(Altitude::Sea, 0.0, 0.0), (Altitude::Home, 3.0, 1000.0)] {
        let text = printed("waypoints", altitude, |path| {
            let mut command = Command::new(&python);
            command.args(["-c", script]).arg(path);
            command
        });
        let item = |command, [lon, lat, altitude_m]: [f64; 3]| {
            [command, frame, lon, lat, altitude_m - zero_m]
        };
        let mut expected = vec![
            [16.0, 0.0, 9.0, 45.0, 1000.0],
            item(22.0, FLIGHT[0]),
            [178.0, 2.0, 0.0, 0.0, 0.0],
        ];
        expected.extend(FLIGHT.map(|at| item(16.0, at)));
        expected.push(item(21.0, [9.02, 45.0, 1000.0]));
        let numbers: Vec<f64> = text
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        assert_same(&numbers, expected.as_flattened(), "waypoints");
    }
}
