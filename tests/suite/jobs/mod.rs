//! Whole jobs through the binary: surveys, rounds of sites, networks of roads, who is served, rovers, VTOLs, wires and briefs.

mod briefs;
mod networks;
mod rovers;
mod served;
mod sites;
mod surveys;
mod wings_and_wires;

use serde_json::{Value, json};

use crate::commands::Folder;
use crate::support::assert_near;

/// The middle of the DEM, in UTM. Other places are metres east and north of it.
const MIDDLE: [f64; 2] = [501_000.0, 5_001_000.0];
const DEM: &str = "dem.asc --crs EPSG:32632";

/// Holds 2 km of ground as `dem.asc`, and a block of 400 by 300 m in its middle as `block.geojson`.
fn ground(height_m: fn(f64, f64) -> f64) -> Folder {
    let offsets_m = || (-50..=50).map(|cell| 20.0 * f64::from(cell));
    let row = |north_m: f64| {
        Vec::from_iter(offsets_m().map(|east_m| height_m(east_m, north_m).to_string())).join(" ")
    };
    let rows = Vec::from_iter(offsets_m().rev().map(row)).join("\n");
    let folder = Folder::empty();
    folder.write(
        "dem.asc",
        &format!("ncols 101\nnrows 101\nxllcenter 500000\nyllcenter 5000000\ncellsize 20\n{rows}"),
    );
    let ring = [
        [-200.0, -150.0],
        [200.0, -150.0],
        [200.0, 150.0],
        [-200.0, 150.0],
        [-200.0, -150.0],
    ];
    folder.write(
        "block.geojson",
        &shape("Polygon", json!([ring.map(utm)]), json!({})),
    );
    folder
}

fn flat() -> Folder {
    ground(|_, _| 100.0)
}

fn utm([east_m, north_m]: [f64; 2]) -> [f64; 2] {
    [MIDDLE[0] + east_m, MIDDLE[1] + north_m]
}

fn xy(east_m: f64, north_m: f64) -> String {
    let [x, y] = utm([east_m, north_m]);
    format!("xy:{x},{y}")
}

fn shape(kind: &str, coordinates: Value, properties: Value) -> String {
    let feature = json!({"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}});
    json!({"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32632"}}, "features": [feature]}).to_string()
}

/// Lines in metres east and north, each with its properties.
fn lines(features: &[(&[[f64; 2]], Value)]) -> String {
    let features = features.iter().map(|(line, properties)| {
        let coordinates = Vec::from_iter(line.iter().copied().map(utm));
        json!({"type": "Feature", "properties": properties, "geometry": {"type": "LineString", "coordinates": coordinates}})
    });
    json!({"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32632"}}, "features": Vec::from_iter(features)}).to_string()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn text(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).unwrap()
}

/// The rows of a `.waypoints` file, from home on. The command is column 3, and the place is columns 8 to 10.
fn rows(folder: &Folder, name: &str) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split('\t').map(|it| it.parse().unwrap()).collect();
    text(folder, name).lines().skip(1).map(row).collect()
}

fn survey(shape: &str, more: &str) -> String {
    format!(
        "survey {DEM} {shape} --from {} --vehicle multirotor --sensor m3e --temperature standard {more}",
        xy(-300.0, -200.0)
    )
}
