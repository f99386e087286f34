//! Surveys, judged by the photos that their files would take.

use std::io::Read;

use switchback::nalgebra::{Vector2, Vector3};

use super::*;
use crate::support::in_repository;

/// Half of what the m3e sees across and along its track, for each metre of height.
const HALF_VIEW: [f64; 2] = [17.3 / 12.29 / 2.0, 17.3 / 12.29 / 2.0 * 3956.0 / 5280.0];
const METRES_PER_DEGREE: [f64; 2] = [78_596.0, 111_090.0];

/// Where each photo of a mission is taken, and on what heading.
fn photos(rows: &[Vec<f64>], home: Vector3<f64>) -> Vec<(Vector3<f64>, Vector2<f64>)> {
    let (mut photos, mut at, mut every_m, mut next_m) = (Vec::new(), home, 0.0, 0.0);
    for row in &rows[1..] {
        if row[3] == 206.0 {
            (every_m, next_m) = (row[4], 0.0);
        } else if row[3] == 16.0 {
            let [east, north] = [row[9] - rows[0][9], row[8] - rows[0][8]];
            let to = home
                + Vector3::new(
                    east * METRES_PER_DEGREE[0],
                    north * METRES_PER_DEGREE[1],
                    row[10],
                );
            let length_m = (to - at).xy().norm();
            while every_m > 0.0 && next_m < length_m {
                photos.push((at.lerp(&to, next_m / length_m), (to - at).xy() / length_m));
                next_m += every_m;
            }
            (at, next_m) = (to, next_m - length_m);
        }
    }
    photos
}

#[test]
fn the_scale_and_the_spacing_follow_from_the_camera() {
    let folder = flat();
    std::fs::copy(
        in_repository("tests/fixtures/camera_v1.toml"),
        folder.path("camera.toml"),
    )
    .unwrap();
    let line = survey("block.geojson", "--gsd 3cm --overlap 75,70").replace("m3e", "camera.toml");
    let job = &folder.json(&line, 0)["survey"];
    assert_eq!(job["camera"], "mapper");
    assert_near(
        number(&job["height_m"]),
        0.03 * 5280.0 * 12.29 / 17.3,
        0.01,
        "height",
    );
    assert_near(
        number(&job["spacing_m"][0]),
        0.03 * 3956.0 * 0.25,
        0.01,
        "photos",
    );
    assert_near(
        number(&job["spacing_m"][1]),
        0.03 * 5280.0 * 0.3,
        0.01,
        "lines",
    );
    assert_eq!(number(&job["missed_m2"]), 0.0);
}

#[test]
fn the_overlap_and_the_scale_hold_over_a_ridge_in_any_direction() {
    let ridge: fn(f64, f64) -> f64 = |east_m, north_m| 600.0 - 0.4 * east_m.abs() + 0.1 * north_m;
    let folder = ground(ridge);
    for angle in ["", "--angle 0", "--angle 40", "--angle 90"] {
        folder.run(
            &survey(
                "block.geojson",
                &format!("--height 80 {angle} --autopilot ardupilot -o m.waypoints"),
            ),
            0,
        );
        let photos = photos(
            &rows(&folder, "m.waypoints"),
            Vector3::new(-300.0, -200.0, ridge(-300.0, -200.0)),
        );
        for (east, north) in (-9..=9).flat_map(|east| (-7..=7).map(move |north| (east, north))) {
            let (east_m, north_m) = (21.0 * f64::from(east), 21.0 * f64::from(north));
            let heights_m = Vec::from_iter(photos.iter().filter_map(|(camera, ahead)| {
                let off = camera - Vector3::new(east_m, north_m, ridge(east_m, north_m));
                let is_seen = ahead.perp(&off.xy()).abs() <= HALF_VIEW[0] * off.z
                    && ahead.dot(&off.xy()).abs() <= HALF_VIEW[1] * off.z;
                is_seen.then_some(off.z)
            }));
            // Level ground would be in 12.
            assert!(
                heights_m.len() >= 6,
                "{angle}: {east_m},{north_m} is in {heights_m:?}"
            );
            assert!(
                heights_m.iter().any(|&it| it <= 88.0),
                "{angle}: {east_m},{north_m} is seen from {heights_m:?}"
            );
        }
    }
}

#[test]
fn the_lines_follow_the_contours_of_a_steep_slope_and_not_the_longest_side() {
    let folder = ground(|east_m, _| 900.0 + 0.6 * east_m);
    let [chosen, along] = ["", "--angle 90"]
        .map(|angle| folder.json(&survey("block.geojson", &format!("--height 80 {angle}")), 0));
    assert!(
        number(&chosen["survey"]["angles_deg"][0])
            .to_radians()
            .sin()
            .abs()
            < 0.5
    );
    assert!(number(&chosen["time_s"]) < 0.9 * number(&along["time_s"]));
}

#[test]
fn a_zone_cuts_the_lines_and_its_ground_is_reported() {
    let folder = flat();
    folder.write(
        "zone.geojson",
        &shape("Point", json!(MIDDLE), json!({"radius_m": 110})),
    );
    let job = folder.json(
        &survey(
            "block.geojson",
            "--height 60 --avoid zone.geojson -o m.json",
        ),
        0,
    );
    assert!((10_000.0..50_000.0).contains(&number(&job["survey"]["missed_m2"])));
    assert!(job["notices"].to_string().contains("ha"));
    for point in job["sorties"][0]["route"]["points"].as_array().unwrap() {
        assert!((number(&point[0]) - MIDDLE[0]).hypot(number(&point[1]) - MIDDLE[1]) > 110.0);
    }
}

#[test]
fn a_small_battery_gives_sorties_that_each_pass_a_check() {
    let (folder, battery) = (flat(), "--battery 60Wh");
    let job = folder.json(
        &survey(
            "block.geojson",
            &format!("--height 80 {battery} -o m.plan -o m.kml"),
        ),
        0,
    );
    let lengths_m = Vec::from_iter(
        job["sorties"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| number(&it["route"]["length_m"])),
    );
    assert!(lengths_m.len() >= 2 && !folder.path("m.plan").exists());
    for (number, length_m) in (1..).zip(&lengths_m) {
        assert_near(length_m / lengths_m[0], 1.0, 0.35, "lengths");
        folder.run(
            &format!(
                "check {DEM} m-{number}.plan --vehicle multirotor --temperature standard {battery}"
            ),
            0,
        );
        assert!(
            text(&folder, "m.kml")
                .to_lowercase()
                .contains(&format!("sortie {number}"))
        );
    }
    assert_eq!(number(&job["survey"]["missed_m2"]), 0.0);
}

#[test]
fn every_format_triggers_the_camera() {
    let folder = flat();
    for output in [
        "-o m.plan",
        "-o m.waypoints",
        "-o m.kmz",
        "--autopilot litchi -o m.csv",
    ] {
        folder.run(
            &survey("block.geojson", &format!("--height 80 {output}")),
            0,
        );
    }
    let is_spacing = |metres: f64| (20.0..21.2).contains(&metres);
    let items = folder.read("m.plan")["mission"]["items"].clone();
    assert!(
        items
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["command"] == 206 && is_spacing(number(&it["params"][0])))
    );
    assert!(
        rows(&folder, "m.waypoints")
            .iter()
            .any(|row| row[3] == 206.0 && is_spacing(row[4]))
    );

    let table = text(&folder, "m.csv");
    let column = table
        .split([',', '\r', '\n'])
        .position(|it| it == "photo_distinterval")
        .unwrap();
    assert!(
        table
            .lines()
            .skip(1)
            .any(|line| is_spacing(line.split(',').nth(column).unwrap().parse().unwrap()))
    );

    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(folder.path("m.kmz")).unwrap()).unwrap();
    let mut waylines = String::new();
    archive
        .by_name("wpmz/waylines.wpml")
        .unwrap()
        .read_to_string(&mut waylines)
        .unwrap();
    assert!(waylines.contains("multipleDistance") && waylines.contains("takePhoto"));
}

#[test]
fn a_slow_camera_slows_the_flight() {
    let folder = flat();
    folder.write(
        "slow.toml",
        &std::fs::read_to_string(in_repository("tests/fixtures/camera_v1.toml"))
            .unwrap()
            .replace("0.7", "4"),
    );
    let job = folder.json(
        &survey("block.geojson", "--height 80").replace("m3e", "slow.toml"),
        0,
    );
    assert!(
        number(&job["time_s"])
            >= 4.0 * (number(&job["survey"]["photos"][0]) - number(&job["survey"]["lines"]))
    );
}

#[test]
fn an_aeroplane_flies_it_within_its_turn_radius() {
    let folder = flat();
    let line =
        survey("block.geojson", "--height 100 -o m.plan").replace("multirotor", "fixed-wing");
    assert_eq!(number(&folder.json(&line, 0)["survey"]["missed_m2"]), 0.0);
    folder.run(
        &format!("check {DEM} m.plan --vehicle fixed-wing --temperature standard"),
        0,
    );
}

#[test]
fn what_cannot_be_surveyed_is_refused_with_its_cause() {
    let folder = flat();
    folder.write(
        "line.geojson",
        &shape(
            "LineString",
            json!([utm([0.0, 0.0]), utm([300.0, 0.0])]),
            json!({}),
        ),
    );
    folder.write("typo.toml", "focal-lenght-mm = 12");
    for (line, cause) in [
        (survey("block.geojson", ""), "--height"),
        (survey("block.geojson", "--height 150"), "--max-agl"),
        (
            survey("block.geojson", "--height 80 --overlap 100,70"),
            "--overlap",
        ),
        (survey("line.geojson", "--height 80"), "--width"),
        (
            survey("block.geojson", "--height 80").replace("m3e", "typo.toml"),
            "focal-length-mm",
        ),
    ] {
        let (_, error) = folder.run(&line, 2);
        assert!(error.contains(cause), "{line}: {error}");
    }
}
