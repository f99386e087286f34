//! The real binary: what it prints, what it writes and how it exits.

use std::process::Command;

use serde_json::Value;
use switchback::{MapPoint, Terrain};
use tempfile::TempDir;

use crate::support::{assert_near, in_repository};

const CROSSING: &str = "plan dem.tif --from 46.2005,-122.2420 --to 46.2005,-122.1350";

/// A scratch folder to run in.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Holds Mount St. Helens as `dem.tif`.
    pub fn with_dem() -> Self {
        let folder = Self::empty();
        std::fs::copy(
            in_repository("dem/st_helens.tif"),
            folder.0.path().join("dem.tif"),
        )
        .unwrap();
        folder
    }

    /// Standard output and standard error, of a command that must end with this status.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
        let output = command
            .args(line.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{out}\n{err}");
        (out, err)
    }

    #[track_caller]
    pub fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), status).0).unwrap()
    }

    pub fn read(&self, name: &str) -> Value {
        serde_json::from_slice(&std::fs::read(self.0.path().join(name)).unwrap()).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn file_count(&self) -> usize {
        std::fs::read_dir(&self.0).unwrap().count()
    }
}

fn points(path: &Value) -> Vec<[f64; 3]> {
    serde_json::from_value(path["points"].clone()).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_demo_needs_no_file_and_flies_from_rim_to_rim() {
    let (text, _) = Folder::empty().run("demo -o demo.png", 0);
    assert!(
        ["hugging", "line of sight", "planned"]
            .iter()
            .all(|name| text.contains(name)),
        "{text}"
    );

    let demo = Folder::empty().json("demo", 0);
    let (hugging, sighted) = (points(&demo["hugging"]), points(&demo["line_of_sight"]));
    assert!(
        hugging.len() >= 24 && sighted.len() < 10,
        "{} became {}",
        hugging.len(),
        sighted.len()
    );
    assert!(number(&demo["route"]["length_m"]) < number(&demo["hugging"]["length_m"]));

    let [west, east] = *sighted
        .array_windows()
        .find(|[from, to]| from[2].min(to[2]) > 2200.0)
        .unwrap();
    let frame = Terrain::open(in_repository("dem/st_helens.tif"))
        .unwrap()
        .frame()
        .clone();
    let lon = |[x, y, _]: [f64; 3]| frame.to_lat_lon(MapPoint::new(x, y)).unwrap().lon;
    assert!(
        lon(west) < -122.195 && lon(east) > -122.185,
        "the high leg does not span the crater"
    );
    assert!(
        hugging
            .iter()
            .any(|at| (west[0]..east[0]).contains(&at[0]) && at[2] < 2000.0)
    );
}

#[test]
fn info_describes_the_dem_and_its_points() {
    let folder = Folder::with_dem();
    assert!(folder.run("info dem.tif", 0).0.contains("129 x 129 cells"));
    let info = folder.json("info dem.tif --at 46.2,-122.19 --at cell:64,64", 0);
    assert_eq!(
        [&info["width"], &info["height"], &info["void_cells"]],
        [129, 129, 372]
    );
    assert_eq!(info["crs"], "EPSG:26710");
    assert_near(number(&info["max_m"]), 2542.0, 0.1, "highest");
    assert_near(
        number(&info["at"][0]["height_m"]),
        1912.0,
        60.0,
        "crater floor",
    );
    assert_near(number(&info["at"][1]["x"]), 562_710.0, 1.0, "middle");
}

#[test]
fn plan_sets_raw_beside_smoothed() {
    let (text, notes) = Folder::with_dem().run(&format!("{CROSSING} --vehicle helicopter"), 0);
    assert!(
        text.lines()
            .any(|line| line.split_whitespace().eq(["raw", "smoothed"])),
        "{text}"
    );
    assert_eq!(notes, "");
}

#[test]
fn plan_writes_files_that_pass_check() {
    let folder = Folder::with_dem();
    for vehicle in ["helicopter", "tank", "multirotor"] {
        let plan = folder.json(
            &format!("{CROSSING} --vehicle {vehicle} -o a.json -o a.geojson"),
            0,
        );
        assert!(
            plan["status"] == "ok"
                && plan["version"] == 1
                && number(&plan["search"]["expanded"]) > 0.0
        );
        assert!(number(&plan["route"]["cost"]) <= number(&plan["raw"]["cost"]));
        assert_eq!(folder.read("a.json")["route"], plan["route"]);
        let start = &folder.read("a.geojson")["features"][0]["geometry"]["coordinates"][0];
        assert_near(number(&start[0]), -122.242, 1e-6, "longitude comes first");
        for file in ["a.json", "a.geojson"] {
            assert_eq!(
                folder.json(&format!("check dem.tif {file} --vehicle {vehicle}"), 0)["status"],
                "ok"
            );
        }
    }
}

#[test]
fn smooth_simplifies_an_unsmoothed_plan() {
    let folder = Folder::with_dem();
    let plan = folder.json(
        &format!("{CROSSING} --vehicle land --moves 8 --no-smooth -o raw.json"),
        0,
    );
    assert_eq!(plan["route"], plan["raw"]);
    let smoothed = folder.json("smooth dem.tif raw.json --vehicle land -o smooth.json", 0);
    assert!(points(&smoothed["route"]).len() < points(&plan["raw"]).len() / 2);
    assert!(number(&smoothed["route"]["cost"]) < number(&plan["raw"]["cost"]));
    folder.run("check dem.tif smooth.json --vehicle land", 0);
}

#[test]
fn a_breach_exits_1_with_its_place_value_and_limit() {
    let folder = Folder::with_dem();
    folder.run(&format!("{CROSSING} --vehicle helicopter -o a.json"), 0);
    folder.write("low.toml", "base = 'helicopter'\nceiling = 1000");
    // The flag overrides the file.
    let check = "check dem.tif a.json --vehicle low.toml --ceiling 2000";
    assert!(folder.run(check, 1).0.contains("ceiling is 2000 m"));
    let result = folder.json(check, 1);
    let breach = &result["breaches"][0];
    assert!(
        result["status"] == "breach" && breach["limit"] == "ceiling" && breach["allowed"] == 2000.0,
        "{result}"
    );
    assert!(number(&breach["value"]) > 2200.0);
    assert_near(
        number(&breach["at"][2]),
        number(&breach["value"]),
        1e-6,
        "place",
    );

    folder.run("smooth dem.tif a.json --vehicle low.toml -o b.json", 1);
    assert_eq!(folder.file_count(), 3);
}

#[test]
fn no_route_exits_1_and_a_budget_3_and_neither_writes() {
    let folder = Folder::with_dem();
    let result = folder.json(
        &format!("{CROSSING} --vehicle land --max-slope 1 -o a.json"),
        1,
    );
    assert!(
        result["status"] == "no-route" && result["nearest"].is_array() && result["route"].is_null(),
        "{result}"
    );
    assert_eq!(
        folder.json(
            &format!("{CROSSING} --vehicle tank --max-expansions 3 -o a.json"),
            3
        )["status"],
        "stopped"
    );
    assert_eq!(folder.file_count(), 1);
}

#[test]
fn bad_input_exits_2_with_a_message_and_no_file() {
    let folder = Folder::with_dem();
    folder.write("text.tif", "not a raster");
    for (line, expected) in [
        (format!("{CROSSING} --vehicle tnak"), "Did you mean 'tank'?"),
        (
            format!("{CROSSING} --vehicle tank --max-climb 91"),
            "--max-climb",
        ),
        (
            format!("{CROSSING} --vehicle tank --clearance 9"),
            "--clearance",
        ),
        (format!("{CROSSING} --vehicle tank --moves 7"), "--moves"),
        (
            format!("{CROSSING}@5 --vehicle helicopter"),
            "under --clearance",
        ),
        (format!("{CROSSING} --vehicle air -o a.xyz"), "a.xyz"),
        (
            format!("{CROSSING} --vehicle air -o missing/a.json"),
            "cannot be written",
        ),
        (CROSSING.to_owned(), "--vehicle"),
        (
            "plan dem.tif --from -122.2,46.2 --to cell:9,9 --vehicle air".to_owned(),
            "swapped",
        ),
        (
            "plan dem.tif --from cell:9,9 --to cell:900,9 --vehicle air".to_owned(),
            "outside the DEM",
        ),
        (
            "plan absent.tif --from cell:1,1 --to cell:9,9 --vehicle air".to_owned(),
            "absent.tif",
        ),
        (
            "plan text.tif --from cell:1,1 --to cell:9,9 --vehicle air".to_owned(),
            "text.tif",
        ),
    ] {
        let line = format!("{line} -o good.json");
        let (out, err) = folder.run(&line, 2);
        assert!(
            out.is_empty() && err.starts_with("error: ") && err.contains(expected),
            "{line}\n{out}\n{err}"
        );
        assert_eq!(folder.json(&line, 2)["status"], "error");
        assert_eq!(folder.file_count(), 2, "{line}");
    }
}

#[test]
fn a_failure_leaves_an_existing_file_alone() {
    let folder = Folder::with_dem();
    folder.write("a.json", "\"mine\"");
    folder.run(
        &format!("{CROSSING} --vehicle air -o a.json -o missing/b.json"),
        2,
    );
    assert_eq!(folder.read("a.json"), "mine");
}

#[test]
fn reach_writes_its_files_and_reads_a_limit_with_a_unit() {
    let (folder, reach) = (
        Folder::with_dem(),
        "reach dem.tif --from 46.2005,-122.2420 --vehicle hiker",
    );
    let result = folder.json(
        &format!("{reach} --max-cost 1.5h -o cost.tif -o cost.png"),
        0,
    );
    assert_near(
        result["greatest_cost"].as_f64().unwrap(),
        5390.0,
        10.0,
        "the greatest cost",
    );
    let unreached = folder.json("info cost.tif --z-unit m", 0)["void_cells"]
        .as_u64()
        .unwrap();
    assert_eq!(result["reached_cells"], 129 * 129 - unreached);
    assert_eq!(
        image::open(folder.0.path().join("cost.png"))
            .unwrap()
            .width(),
        1400
    );
    assert!(
        folder
            .run(&format!("{reach} --max-cost 5km"), 2)
            .1
            .contains("s, min, h")
    );
    folder.run(&format!("{reach} -o whole.tif -o missing/cost.png"), 2);
    assert!(!folder.0.path().join("whole.tif").exists());
}

#[test]
fn avoid_takes_polygons_with_a_top() {
    let folder = Folder::with_dem();
    let wall = "[[[-122.23,46],[-122.22,46],[-122.22,47],[-122.23,47]]]";
    let wall = format!(r#""geometry":{{"type":"Polygon","coordinates":{wall}}}"#);
    folder.write("closed", &format!(r#"{{"type":"Feature",{wall}}}"#));
    folder.write(
        "low",
        &format!(r#"{{"type":"Feature","properties":{{"top_m":3000}},{wall}}}"#),
    );
    folder.run(&format!("{CROSSING} --vehicle hiker --avoid closed"), 1);
    let flight = folder.json(&format!("{CROSSING} --vehicle air --avoid low"), 0);
    assert!(
        flight["route"]["points"]
            .as_array()
            .unwrap()
            .iter()
            .any(|point| point[2].as_f64().unwrap() > 2999.0)
    );
    folder.write(
        "far",
        &format!(r#"{{"type":"Feature",{}}}"#, wall.replace("-122", "-121")),
    );
    assert!(
        folder
            .run(&format!("{CROSSING} --vehicle hiker --avoid far"), 0)
            .1
            .contains("outside the DEM")
    );
}

#[test]
fn sim_prints_events_resumes_and_leaves_a_damaged_save_untouched() {
    let folder = Folder::empty();
    std::fs::copy(
        in_repository("tests/fixtures/scenario_v1.toml"),
        folder.0.path().join("yard.toml"),
    )
    .unwrap();
    folder.run("sim yard.toml --ticks 10 --save state.json", 0);
    let (out, _) = folder.run(
        "sim yard.toml --ticks 200 --resume state.json --save state.json",
        0,
    );
    let lines: Vec<Value> = out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        lines
            .iter()
            .any(|line| line["event"] == "pickup" && line["reason"].is_string())
    );
    assert!(
        lines
            .last()
            .is_some_and(|summary| summary["event"] == "summary" && summary["tick"] == 210)
    );

    let save = folder.0.path().join("state.json");
    std::fs::write(&save, "{\"format\":").unwrap();
    let (_, said) = folder.run("sim yard.toml --resume state.json --save state.json", 2);
    assert!(
        said.contains("state.json") && said.contains("damaged"),
        "{said}"
    );
    assert_eq!(std::fs::read_to_string(&save).unwrap(), "{\"format\":");
}
