//! The real binary's `reach`, `corridor`, `matrix`, `batch -o` and `completions`.

use std::process::Command;

use serde_json::{Value, json};
use switchback::{DemOptions, HeightUnit, LatLon, Terrain};

use crate::commands::Folder;
use crate::support::assert_near;

const WEST: &str = "46.2005,-122.242";
const EAST: &str = "46.2005,-122.135";
const SITES: &str = "name,lat,lon\n\"West, camp\",46.2005,-122.242\n=East,46.2005,-122.135\n";

fn folder() -> Folder {
    let folder = Folder::with_dem();
    folder.write("sites.csv", SITES);
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.0.path().join(name)).unwrap()
}

/// A raster of anything, with its values as they are.
fn raster(folder: &Folder, name: &str) -> Terrain {
    let options = DemOptions::default().z_unit(HeightUnit::Metre);
    Terrain::open_with(folder.0.path().join(name), &options).unwrap()
}

/// The value of the cell that holds a place.
fn value_at(folder: &Folder, name: &str, lat: f64, lon: f64) -> Option<f64> {
    let raster = raster(folder, name);
    let mut at = raster.frame().locate(LatLon::new(lat, lon)).unwrap();
    (at.column, at.row) = (at.column.round(), at.row.round());
    raster.height_m(at)
}

fn properties(collection: &Value, key: &str) -> Value {
    let features = collection["features"].as_array().unwrap().iter();
    features.map(|it| it["properties"][key].clone()).collect()
}

#[test]
fn reach_takes_sites_and_writes_isochrones_and_the_nearest() {
    let folder = folder();
    let flags = "--vehicle hiker --isochrones 30min,1.5h -o hours.geojson -o hours.png";
    let nearest = "--nearest near.tif --nearest near.geojson";
    let result = folder.json(
        &format!("reach dem.tif --to sites.csv {flags} {nearest}"),
        0,
    );
    assert_eq!(result["sites"], json!(["West, camp", "=East"]));
    let hours = folder.read("hours.geojson");
    assert_eq!(properties(&hours, "cost"), json!([5400.0, 1800.0]));
    let [lon, lat] = [0, 1].map(|axis| {
        hours["features"][0]["geometry"]["coordinates"][0][0][0][axis]
            .as_f64()
            .unwrap()
    });
    assert!((46.1..46.3).contains(&lat) && (-122.3..-122.1).contains(&lon));
    assert_eq!(value_at(&folder, "near.tif", 46.21, -122.23), Some(1.0));
    assert_eq!(value_at(&folder, "near.tif", 46.21, -122.14), Some(2.0));
    let near = folder.read("near.geojson");
    assert_eq!(properties(&near, "name"), result["sites"]);
    let areas_m2 = properties(&near, "area_m2");
    let sum_m2: f64 = areas_m2
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_f64)
        .sum();
    let reached_m2 = result["area_m2"].as_f64().unwrap();
    assert_near(sum_m2, reached_m2, 0.02 * reached_m2, "the catchments");
}

#[test]
fn reach_to_a_goal_is_the_way_there_and_not_the_way_back() {
    let folder = folder();
    let summit = "cell:64,75";
    let plan = folder.json(
        &format!("plan dem.tif --from {summit} --to {WEST} --vehicle hiker --moves 16"),
        0,
    );
    folder.run(
        &format!("reach dem.tif --to {WEST} --vehicle hiker --moves 16 -o to.tif"),
        0,
    );
    let raster = raster(&folder, "to.tif");
    let cost = raster.height_m(crate::support::cell(64, 75)).unwrap();
    assert_near(
        cost,
        plan["raw"]["cost"].as_f64().unwrap(),
        2.0,
        "the descent",
    );
}

#[test]
fn a_matrix_is_the_same_from_a_table_and_from_points_and_its_names_stay_text() {
    let folder = folder();
    let point = |name: &str, lon: f64| json!({"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Point", "coordinates": [lon, 46.2005]}});
    let layer =
        |features: Value| json!({"type": "FeatureCollection", "features": features}).to_string();
    folder.write(
        "sites.geojson",
        &layer(json!([
            point("West, camp", -122.242),
            point("=East", -122.135)
        ])),
    );
    let result = folder.json(
        "matrix dem.tif sites.csv --vehicle hiker --moves 16 -o times.csv",
        0,
    );
    assert_eq!(
        result,
        folder.json("matrix dem.tif sites.geojson --vehicle hiker --moves 16", 0)
    );
    let typed = format!("matrix dem.tif --from {WEST} --from {EAST} --vehicle hiker --moves 16");
    assert_eq!(folder.json(&typed, 0)["costs"], result["costs"]);
    let plan = folder.json(
        &format!("plan dem.tif --from {WEST} --to {EAST} --vehicle hiker --moves 16"),
        0,
    );
    let there_s = result["costs"][0][1].as_f64().unwrap();
    assert_near(
        there_s,
        plan["raw"]["cost"].as_f64().unwrap(),
        2.0,
        "the crossing",
    );
    let table = text(&folder, "times.csv");
    let start = format!(
        "time_s,\"West, camp\",'=East\n\"West, camp\",0,{}",
        there_s.floor()
    );
    assert!(table.starts_with(&start), "{table}");

    folder.write(
        "far.geojson",
        &layer(json!([point("West", -122.242), point("Paris", 2.3)])),
    );
    let (_, error) = folder.run("matrix dem.tif far.geojson --vehicle hiker", 2);
    assert!(error.contains("far from the DEM"), "{error}");
}

#[test]
fn a_corridor_is_written_three_ways() {
    let folder = folder();
    let outputs = "-o wide.tif -o wide.geojson -o wide.png";
    let result = folder.json(
        &format!(
            "corridor dem.tif --from {WEST} --to {EAST} --vehicle hiker --within 10% {outputs}"
        ),
        0,
    );
    assert_eq!(value_at(&folder, "wide.tif", 46.2005, -122.242), Some(0.0));
    assert_eq!(value_at(&folder, "wide.tif", 46.24, -122.242), None);
    let polygons = folder.read("wide.geojson");
    assert_eq!(properties(&polygons, "best_cost")[0], result["best_cost"]);
    let picture = image::open(folder.0.path().join("wide.png")).unwrap();
    assert_eq!(picture.width(), 1400);
}

#[test]
fn batch_writes_every_row_to_each_file() {
    let folder = folder();
    let rows = format!("id,from_lat,from_lon,to_lat,to_lon\n@one,{WEST},{EAST}\n-2,{WEST},10,10\n");
    folder.write("trips.csv", &rows);
    let batch = "batch dem.tif trips.csv --vehicle helicopter";
    let (lines, _) = folder.run(batch, 0);
    assert_eq!(
        folder
            .run(&format!("{batch} -o all.geojson -o all.csv"), 0)
            .0,
        ""
    );
    assert_eq!(
        folder.run(&format!("{batch} -o again.csv --json"), 0).0,
        lines
    );

    folder.run(
        &format!("plan dem.tif --from {WEST} --to {EAST} --vehicle helicopter -o one.geojson"),
        0,
    );
    let (all, one) = (folder.read("all.geojson"), folder.read("one.geojson"));
    assert_eq!(properties(&all, "id"), json!(["@one", "-2"]));
    assert_eq!(properties(&all, "status"), json!(["ok", "error"]));
    assert_eq!(
        all["features"][0]["geometry"],
        one["features"][0]["geometry"]
    );
    assert_eq!(all["features"][1]["geometry"], Value::Null);

    let table = text(&folder, "all.csv");
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!([&rows[0][0], &rows[1][0], &rows[1][2]], ["'@one", "-2", ""]);
    let length_m = properties(&one, "length_m")[0].as_f64().unwrap();
    assert_near(rows[0][2].parse().unwrap(), length_m, 1e-3, "the length");
    assert!(
        rows[1]
            .iter()
            .next_back()
            .unwrap()
            .contains("outside the DEM")
    );

    folder.write("none.csv", "from_lat,from_lon,to_lat,to_lon\n");
    folder.run("batch dem.tif none.csv --vehicle tank -o none.geojson", 0);
    assert_eq!(folder.read("none.geojson")["features"], json!([]));
}

#[test]
fn bad_input_is_named_and_leaves_no_file() {
    let folder = folder();
    folder.run("generate --seed 1 --size 20,20 -o bare.tif", 0);
    folder.write("broken.csv", "name,lat,lon\nA,46.2,west\n");
    let files = folder.file_count();
    let reach = "reach dem.tif --vehicle hiker --from sites.csv";
    for (line, words) in [
        (format!("{reach} --to {EAST}"), "cannot be used with"),
        (format!("{reach} --isochrones 1h -o a.tif"), ".geojson"),
        (
            format!("{reach} --isochrones 1,5h -o a.geojson"),
            "its unit",
        ),
        (
            format!("{reach} --isochrones 2h --max-cost 1h -o a.geojson"),
            "--max-cost",
        ),
        (format!("{reach} -o a.tif --nearest a.png"), "a.png"),
        (format!("{reach} --nearest dem.tif"), "is an input"),
        (format!("{reach} --from lost.csv"), "lost.csv"),
        ("matrix dem.tif --vehicle hiker".to_owned(), "SITES"),
        (
            "reach bare.tif --vehicle hiker --from cell:1,1 -o a.tif -o a.geojson".to_owned(),
            "--crs",
        ),
        (
            "matrix dem.tif broken.csv --vehicle hiker -o a.csv".to_owned(),
            "line 2",
        ),
        (
            "matrix dem.tif sites.csv --vehicle road".to_owned(),
            "--max-cut-fill",
        ),
        (
            "matrix dem.tif sites.csv --vehicle hiker -o sites.csv".to_owned(),
            "is an input",
        ),
        (
            format!("corridor dem.tif --from {WEST} --to {EAST} --vehicle hiker --within -5"),
            "0 or more",
        ),
    ] {
        let (_, error) = folder.run(&line, 2);
        assert!(error.contains(words), "{line}: {error}");
    }
    assert_eq!(folder.file_count(), files);
}

#[test]
fn each_shell_is_told_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let (script, _) = Folder::empty().run(&format!("completions {shell}"), 0);
        assert!(
            script.contains("corridor") && script.contains("max-side-slope"),
            "{shell}"
        );
    }
}

#[test]
#[ignore = "needs gdal-bin"]
fn gdal_finds_the_polygons_valid_and_of_the_stated_area() {
    let folder = folder();
    folder.run(
        "reach dem.tif --from sites.csv --vehicle tank -o reach.geojson --nearest near.geojson",
        0,
    );
    folder.run(&format!("corridor dem.tif --from {WEST} --to {EAST} --vehicle tank --within 2 -o corridor.geojson"), 0);
    for name in ["reach", "near", "corridor"] {
        let query = format!(
            "SELECT min(ST_IsValid(geometry) AND ST_IsPolygonCCW(geometry) AND abs(ST_Area(geometry, 1) / area_m2 - 1) < 0.005) AS sound FROM {name}"
        );
        let mut command = Command::new("ogrinfo");
        command.args(["-q", "-dialect", "SQLite", "-sql", &query]);
        let output = command
            .arg(folder.0.path().join(format!("{name}.geojson")))
            .output()
            .unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(out.contains("sound (Integer) = 1"), "{name}: {out}{err}");
    }
}

#[test]
fn a_weighted_cost_is_not_called_a_time() {
    let folder = Folder::empty();
    let grid = |value: &str| {
        let header = "ncols 30\nnrows 30\nxllcorner 500000\nyllcorner 5000000\ncellsize 10\n";
        header.to_owned() + &format!("{value} ").repeat(900)
    };
    folder.write("level.asc", &grid("100"));
    folder.write("threes.asc", &grid("3"));
    let ground = "level.asc --crs EPSG:32632 --vehicle hiker";
    let ends = "--from cell:2,2 --to cell:22,2";
    let plain = folder.json(&format!("matrix {ground} {ends}"), 0);
    assert_eq!([&plain["objective"], &plain["unit"]], ["time", "s"]);

    let commands = [
        format!("matrix {ends} -o table.csv"),
        format!("corridor {ends} -o corridor.geojson"),
        "reach --from cell:2,2 -o costs.tif -o costs.geojson".to_owned(),
    ];
    for command in commands {
        let (name, flags) = command.split_once(' ').unwrap();
        let result = folder.json(&format!("{name} {ground} --cost threes.asc {flags}"), 0);
        assert_eq!([&result["objective"], &result["unit"]], ["cost", ""]);
    }
    assert!(text(&folder, "table.csv").starts_with("cost,"));
    for name in ["corridor.geojson", "costs.geojson"] {
        let polygons: Value = serde_json::from_str(&text(&folder, name)).unwrap();
        assert_eq!(properties(&polygons, "unit")[0], "");
    }
    let raster = std::fs::read(folder.0.path().join("costs.tif")).unwrap();
    let raster = String::from_utf8_lossy(&raster);
    assert!(raster.contains(">cost<") && !raster.contains(">time<"));

    // The walk takes under 3 minutes, and costs three times that.
    for (limit, is_within) in [("5min", false), ("10min", true)] {
        let command = format!("matrix {ground} {ends} --cost threes.asc --max-cost {limit}");
        assert_eq!(
            folder.json(&command, 0)["costs"][0][0].is_number(),
            is_within
        );
    }
}

#[test]
fn a_reach_that_ignores_the_turn_radius_says_so_in_its_results() {
    let folder = folder();
    let command =
        format!("reach dem.tif --from {WEST} --vehicle land --max-cost 300 -o near.geojson");
    assert_eq!(folder.json(&command, 0)["ignored_limits"], Value::Null);
    let result = folder.json(&format!("{command} --turn-radius 15"), 0);
    assert_eq!(result["ignored_limits"], json!(["turn-radius"]));
    let polygons: Value = serde_json::from_str(&text(&folder, "near.geojson")).unwrap();
    assert_eq!(
        properties(&polygons, "ignored_limits")[0],
        json!(["turn-radius"])
    );
}
