use std::process::Command;

use serde_json::Value;

use crate::commands::Folder;
use crate::support::{assert_near, in_repository};

const ROAD: &str =
    "plan dem.tif --from 46.145,-122.20 --to 46.155,-122.19 --vehicle road --turn-radius 18";
/// The goal is a few metres up a face that is too steep to walk on.
const WALK: &str = "--from 34.25,-118.15 --to 34.26634,-118.17375 --vehicle hiker";

fn in_the_mountains() -> Folder {
    let folder = Folder::empty();
    std::fs::copy(in_repository("dem/san_gabriel.tif"), folder.path("dem.tif")).unwrap();
    folder
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn text(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).unwrap()
}

fn last_in_column(table: &str, name: &str) -> f64 {
    let rows: Vec<Vec<&str>> = table.lines().map(|it| it.split(',').collect()).collect();
    let column = rows[0].iter().position(|&it| it == name).unwrap();
    rows[rows.len() - 1][column].parse().unwrap()
}

/// The values of the vertices of a DXF's centre line that have this group code.
fn coordinates(dxf: &str, code: &str) -> Vec<f64> {
    let lines: Vec<&str> = dxf.lines().map(str::trim).collect();
    let groups = lines.chunks(2).skip_while(|group| group[1] != "VERTEX");
    groups
        .take_while(|group| group[1] != "SEQEND")
        .filter(|group| group[0] == code)
        .map(|group| group[1].parse().unwrap())
        .collect()
}

#[test]
fn the_advice_to_snap_works_in_plan_and_batch_and_each_move_is_reported() {
    let folder = in_the_mountains();
    let snap_m = number(&folder.json(&format!("plan dem.tif {WALK}"), 1)["works_with_snap_m"]);
    let (_, notes) = folder.run(
        &format!("plan dem.tif {WALK} --snap {snap_m} -o walk.json"),
        0,
    );
    assert!(notes.contains("the goal was moved"), "{notes}");
    let plan = folder.read("walk.json");
    let snap = &plan["snapped"][0];
    assert!(snap["point"] == "goal" && number(&snap["distance_m"]).ceil() == snap_m);
    let end = plan["route"]["points"].as_array().unwrap().last().unwrap();
    assert_eq!([&end[0], &end[1]], [&snap["to"][0], &snap["to"][1]]);
    folder.write(
        "rows.csv",
        "id,from_lat,from_lon,to_lat,to_lon\na,34.25,-118.15,34.26634,-118.17375\n",
    );
    let row = folder.json("batch dem.tif rows.csv --vehicle hiker --snap 50", 0);
    assert_eq!(row["snapped"], plan["snapped"]);
    folder.run(
        "batch dem.tif rows.csv --vehicle hiker --snap 50 -o out.csv",
        0,
    );
    let moved_m = last_in_column(&text(&folder, "out.csv"), "goal_moved_m");
    assert_near(
        moved_m,
        number(&snap["distance_m"]),
        1e-3,
        "the table's move",
    );
}

#[test]
fn reach_moves_only_the_sites_that_are_shut_in() {
    let folder = in_the_mountains();
    let reach = "reach dem.tif --vehicle hiker --max-cost 20min";
    for flag in ["--from", "--to"] {
        let on_the_face = format!("{flag} 34.26634,-118.17375");
        let [shut_in, freed] = [0, 50].map(|within_m| {
            let result = folder.json(&format!("{reach} {on_the_face} --snap {within_m}"), 0);
            number(&result["reached_cells"])
        });
        assert!(shut_in < 10.0 && freed > 100.0, "{shut_in} and {freed}");
        let both = format!("{reach} {flag} 34.25,-118.15 {on_the_face} --snap 50");
        let snapped = folder.json(&both, 0)["snapped"].clone();
        assert_eq!(snapped.as_array().unwrap().len(), 1);
        assert_eq!(snapped[0]["site"], 2);
        assert!(number(&snapped[0]["distance_m"]) <= 50.0);
    }
}

#[test]
fn with_a_footprint_a_cell_is_still_one_of_the_dems_own() {
    let folder = Folder::empty();
    folder.run(
        "generate --seed 1 --size 200,200 --cell-size 0.25 --relief 0.1 -o dem.tif",
        0,
    );
    let trip = "dem.tif --from cell:20,100 --to cell:180,100 --vehicle rover --footprint 3";
    let length_m = number(&folder.json(&format!("plan {trip}"), 0)["route"]["length_m"]);
    assert_near(length_m, 40.0, 0.1, "plan");
    let cost_m = number(&folder.json(&format!("corridor {trip}"), 0)["best_cost"]);
    assert_near(cost_m, 40.0, 0.5, "corridor");
    folder.run(
        "reach dem.tif --from cell:180,100 --vehicle rover --footprint 3",
        0,
    );
}

#[test]
fn a_mission_takes_off_and_lands_where_its_places_were_moved_to() {
    let folder = Folder::with_dem();
    folder.write("zone.geojson", r#"{"type":"Feature","properties":{"radius":60},"geometry":{"type":"Point","coordinates":[-122.23,46.21]}}"#);
    let flags = "--vehicle multirotor --avoid zone.geojson";
    let plan = folder.json(&format!("plan dem.tif --from 46.2005,-122.242 --to 46.21,-122.23 {flags} --snap 200 --margin 10 -o a.json"), 0);
    assert!(number(&plan["snapped"][0]["distance_m"]) >= 70.0);
    folder.write(
        "field.geojson",
        r#"{"type":"LineString","coordinates":[[-122.235,46.19],[-122.235,46.22]]}"#,
    );
    folder.run(
        &format!("plan dem.tif --from 46.2005,-122.242 --to field.geojson {flags} -o m.plan"),
        0,
    );
    let items = folder.read("m.plan")["mission"]["items"].clone();
    let landing = items.as_array().unwrap().last().unwrap();
    assert_near(
        number(&landing["params"][5]),
        -122.235,
        1e-6,
        "the landing's longitude",
    );
}

#[test]
fn a_goal_may_be_some_of_the_features_of_a_file() {
    let folder = Folder::with_dem();
    let road = |lat: f64, kind: &str| {
        format!(
            r#"{{"type":"Feature","properties":{{"kind":"{kind}"}},"geometry":{{"type":"LineString","coordinates":[[-122.3,{lat}],[-122.1,{lat}]]}}}}"#
        )
    };
    let features = [road(46.147, "trail"), road(46.155, "road")].join(",");
    folder.write(
        "ways.geojson",
        &format!(r#"{{"type":"FeatureCollection","features":[{features}]}}"#),
    );
    for (choice, lat) in [("", 46.147), ("::kind=road", 46.155)] {
        folder.run(&format!("plan dem.tif --from 46.145,-122.2 --to ways.geojson{choice} --vehicle offroad -o r.geojson"), 0);
        let line = folder.read("r.geojson")["features"][0]["geometry"]["coordinates"].clone();
        assert_near(
            number(&line.as_array().unwrap().last().unwrap()[1]),
            lat,
            1e-7,
            choice,
        );
    }
    let (_, error) = folder.run(
        "plan dem.tif --from 46.145,-122.2 --to absent.shp --vehicle offroad",
        2,
    );
    assert!(error.contains("absent.shp"), "{error}");
}

#[test]
fn the_drawing_offices_files_hold_the_same_road_and_pass_its_check() {
    let folder = Folder::with_dem();
    let outputs = "-o r.json -o r.csv -o r.dxf -o r.png -o r.geojson --legs";
    let (summary, _) = folder.run(&format!("{ROAD} --minimize earthwork {outputs}"), 0);
    assert!(
        summary.contains("hairpins") && summary.contains("plus 5 m³ a metre"),
        "{summary}"
    );
    let route = folder.read("r.json")["route"].clone();
    let points = route["points"].as_array().unwrap();
    let cut_m3 = number(&route["cut_m3"]);

    let running_m3 = last_in_column(&text(&folder, "r.csv"), "cut_m3");
    assert_near(running_m3, cut_m3, 1e-3, "the running volume");

    let legs = folder.read("r.geojson")["features"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(legs.len(), points.len() - 1);
    let sum = |key: &str| {
        legs.iter()
            .map(|leg| number(&leg["properties"][key]))
            .sum::<f64>()
    };
    assert_near(sum("cut_m3"), cut_m3, 1e-6, "the legs' cut");
    let rise_m = number(&points[points.len() - 1][2]) - number(&points[0][2]);
    assert_near(sum("rise_m"), rise_m, 1e-6, "the legs' rise");

    let drawing = text(&folder, "r.dxf");
    for (axis, code) in ["10", "20", "30"].into_iter().enumerate() {
        let drawn = coordinates(&drawing, code);
        assert_eq!(drawn.len(), points.len());
        for (drawn, point) in drawn.into_iter().zip(points) {
            assert_near(drawn, number(&point[axis]), 1e-6, code);
        }
    }
    for name in ["r.csv", "r.geojson"] {
        let check = folder.json(
            &format!("check dem.tif {name} --vehicle road --turn-radius 18"),
            0,
        );
        assert_eq!(check["route"]["parts"], 1);
        assert_near(
            number(&check["route"]["cut_m3"]),
            cut_m3,
            0.02 * cut_m3,
            name,
        );
        folder.run(
            &format!("check dem.tif {name} --vehicle road --turn-radius 400"),
            1,
        );
    }
}

#[test]
fn a_drawing_of_a_dem_in_degrees_is_in_its_utm_zone() {
    let folder = in_the_mountains();
    let (_, notes) = folder.run(
        "plan dem.tif --from 34.25,-118.15 --to 34.251,-118.15 --vehicle land -o r.dxf",
        0,
    );
    assert!(notes.contains("EPSG:32611"), "{notes}");
    let drawing = text(&folder, "r.dxf");
    // By PROJ.
    assert_near(coordinates(&drawing, "10")[0], 394109.493, 0.01, "easting");
    assert_near(
        coordinates(&drawing, "20")[0],
        3790474.176,
        0.01,
        "northing",
    );
}

#[test]
#[ignore = "needs GDAL"]
fn gdal_reads_the_centre_line_with_its_heights() {
    let folder = Folder::with_dem();
    let plan = folder.json(&format!("{ROAD} -o r.dxf"), 0);
    let output = Command::new("ogrinfo")
        .arg("-al")
        .arg(folder.path("r.dxf"))
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let (_, line) = printed.split_once("LINESTRING Z (").expect(&printed);
    let (line, _) = line.split_once(')').unwrap();
    let points = plan["route"]["points"].as_array().unwrap();
    assert_eq!(line.split(',').count(), points.len());
    let height_m = line.split([' ', ',']).nth(2).unwrap().parse().unwrap();
    assert_near(height_m, number(&points[0][2]), 1e-5, "the first height");
}

#[test]
fn each_alternative_gets_a_column_and_a_file_of_its_own() {
    let folder = Folder::with_dem();
    let (summary, _) = folder.run(&format!("{ROAD} --alternatives 1 -o r.json -o r.png"), 0);
    assert!(summary.contains("alternative 1"), "{summary}");
    assert_eq!(
        folder.read("r.json")["alternatives"][0],
        folder.read("r-1.json")["route"]
    );
    assert!(!folder.path("r-1.png").exists());
    folder.run("check dem.tif r-1.json --vehicle road --turn-radius 18", 0);
}

#[test]
fn no_time_gives_no_route_and_ample_time_the_usual_one() {
    let folder = Folder::with_dem();
    let stopped = folder.json(&format!("{ROAD} --max-time 0"), 3);
    assert!(
        stopped["status"] == "stopped"
            && stopped["reason"].as_str().unwrap().contains("--max-time")
    );
    assert_eq!(
        folder.json(&format!("{ROAD} --max-time 3600"), 0)["route"],
        folder.json(ROAD, 0)["route"]
    );
}
