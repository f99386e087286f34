//! The real binary with `auto`, an address, and `fetch`.

use std::process::Child;
use std::time::Duration;

use serde_json::json;
use switchback::{LatLon, Terrain};

use super::server::Behaviour;
use super::{Setup, plane_m};
use crate::support::{assert_near, in_repository};

/// Across the change from 3600 columns to 2400.
const TRIP: &str = "--from 49.98,7.5 --to 50.02,7.53";

#[test]
fn a_plan_needs_no_file_and_the_second_needs_no_server() {
    let setup = Setup::mirror();
    let plan = format!("plan auto {TRIP} --vehicle helicopter -o flight.geojson");
    let (_, error) = setup.run(&format!("{plan} --offline"), 2);
    assert!(error.contains("not in the cache"), "{error}");
    assert_eq!(setup.server.traffic(), (0, 0));

    let (first, notes) = setup.run(&plan, 0);
    assert!(
        notes.contains("produced using Copernicus WorldDEM-30 © DLR")
            && notes.contains("trees and buildings"),
        "{notes}"
    );
    let start_m = first["route"]["points"][0][2].as_f64().unwrap();
    assert_near(
        start_m,
        plane_m(LatLon::new(49.98, 7.5)) + 50.0,
        0.1,
        "the start",
    );
    setup.server.traffic();
    for again in [plan.clone(), format!("{plan} --offline")] {
        assert_eq!(setup.run(&again, 0).0["route"], first["route"]);
    }
    assert_eq!(setup.server.traffic(), (0, 0));
}

#[test]
fn every_command_that_is_given_places_takes_auto() {
    let setup = Setup::mirror();
    std::fs::write(setup.path("sites.csv"), "lat,lon\n49.98,7.5\n50.02,7.53\n").unwrap();
    std::fs::write(
        setup.path("trips.csv"),
        "from_lat,from_lon,to_lat,to_lon\n49.98,7.5,50.02,7.53\n",
    )
    .unwrap();
    let (info, _) = setup.run("info auto --at 50.5,7.25", 0);
    assert_near(
        info["at"][0]["height_m"].as_f64().unwrap(),
        1900.0,
        1e-3,
        "the height",
    );
    for line in [
        &format!("plan auto {TRIP} --vehicle multirotor -o flight.plan -o flight.json"),
        "check auto flight.plan --vehicle multirotor",
        "check auto flight.json --vehicle multirotor",
        "lift auto flight.plan --vehicle multirotor",
        "smooth auto sites.csv --vehicle tank",
        "batch auto trips.csv --vehicle tank",
        "matrix auto sites.csv --vehicle tank",
        &format!("corridor auto {TRIP} --vehicle tank"),
    ] {
        assert_eq!(setup.run(line, 0).0["status"], "ok", "{line}");
    }
    let reach = "reach auto --from sites.csv --vehicle hiker --max-cost 30min";
    assert!(!setup.run(reach, 0).1.contains("edge"));
    assert!(
        setup
            .run(&format!("{reach} --surround 1km"), 0)
            .1
            .contains("edge")
    );
}

#[test]
fn fetch_saves_the_ground_that_auto_plans_on() {
    let setup = Setup::mirror();
    let (result, _) = setup.run(
        "fetch --around 49.98,7.5 --around 50.02,7.53 --surround 0 -o box.tif",
        0,
    );
    assert_eq!(
        [&result["south"], &result["north"], &result["west"]],
        [&json!(49.98), &json!(50.02), &json!(7.5)]
    );
    let saved = Terrain::open(setup.path("box.tif")).unwrap();
    for at in [
        LatLon::new(49.98, 7.5),
        LatLon::new(50.011, 7.5123),
        LatLon::new(50.02, 7.53),
    ] {
        let height_m = saved.height_m(saved.frame().locate(at).unwrap());
        assert_near(height_m.unwrap(), plane_m(at), 1e-3, "the height");
    }
    let (on_auto, _) = setup.run(&format!("plan auto {TRIP} --vehicle tank -o drive.gpx"), 0);
    setup.run("fetch --around drive.gpx -o field.tif", 0);
    setup.server.traffic();
    let (on_file, _) = setup.run(&format!("plan field.tif {TRIP} --vehicle tank"), 0);
    let length_m = |result: &serde_json::Value| result["route"]["length_m"].as_f64().unwrap();
    assert_near(length_m(&on_file), length_m(&on_auto), 0.1, "the length");
    assert_eq!(setup.server.traffic(), (0, 0));

    setup.server.behave(|_| Behaviour::Status(404));
    setup.run("fetch --around 50.5,8.5 -o lost.tif", 2);
    assert!(!setup.path("lost.tif").exists());
}

#[test]
fn bad_input_is_refused_before_any_request() {
    let setup = Setup::mirror();
    for (line, words) in [
        ("info auto", "there are none"),
        ("info auto --at cell:3,4", "LAT,LON"),
        ("info auto --at 46,7 --at -46,7", "signs"),
        ("info auto --at 89.5,7", "89 degrees"),
        ("info auto --at 46,7 --surround -1", "--surround"),
        ("info auto --at 46,7 --source nowhere", "--source"),
        ("info auto --at 46,7 --timeout 0", "--timeout"),
        ("info dem.tif --surround 1km", "--surround"),
        ("fetch --around 46,7 -o area.png", ".tif"),
        (
            "fetch --around 46,7 -o lost/area.tif",
            "the folder lost does not exist",
        ),
        (
            "plan auto --from 46,7 --to 46,7.1 --vehicle tank -o lost/a.gpx",
            "the folder lost does not exist",
        ),
        (
            "reach auto --from 46,7 --vehicle tank --nearest lost/a.tif",
            "the folder lost does not exist",
        ),
        ("fetch --around 40,0 --around 49,9 -o area.tif", "in parts"),
    ] {
        let (_, error) = setup.run(line, 2);
        assert!(error.contains(words), "{line}: {error}");
    }
    assert_eq!(setup.server.traffic(), (0, 0));
    assert!(!setup.path("cache").exists());
}

#[test]
fn neither_a_kill_nor_processes_side_by_side_damage_the_cache() {
    let setup = Setup::empty();
    let file = in_repository("dem/san_gabriel.tif");
    let url = setup.server.put("dem.tif", std::fs::read(&file).unwrap());
    std::fs::copy(file, setup.path("dem.tif")).unwrap();
    let expected = setup
        .command("info dem.tif --json")
        .output()
        .unwrap()
        .stdout;
    let start = |flags: &str| {
        setup
            .command(&format!("info {url} --json {flags}"))
            .spawn()
            .unwrap()
    };

    let mut script = [Behaviour::Sound; 2].into_iter();
    setup
        .server
        .behave(move |_| script.next().unwrap_or(Behaviour::StallAfter(1000)));
    let mut victim = start("");
    while setup.server.state().requests.len() < 3 {
        assert!(victim.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    victim.kill().unwrap();
    victim.wait().unwrap();

    setup.server.behave(|_| Behaviour::Sound);
    // With the small cap they also evict each other's blocks.
    for flags in ["--cache-size 1M", ""] {
        let children: Vec<Child> = (0..4).map(|_| start(flags)).collect();
        for child in children {
            assert_eq!(child.wait_with_output().unwrap().stdout, expected);
        }
    }
    assert_eq!(
        start("--offline").wait_with_output().unwrap().stdout,
        expected
    );
}
