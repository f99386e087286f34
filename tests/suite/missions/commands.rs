//! Missions from the real binary.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{assert_near, in_repository};

const TRIP: &str = "--from 46.16,-122.16 --to 46.17,-122.22";

struct Run {
    status: i32,
    said: String,
    json: Value,
}

fn run(folder: &Path, command: &str, arguments: &str) -> Run {
    let mut process = Command::new(env!("CARGO_BIN_EXE_switchback"));
    process
        .arg(command)
        .arg(in_repository("dem/st_helens.tif"))
        .args(arguments.split(' '))
        .current_dir(folder);
    let output = process.output().unwrap();
    Run {
        status: output.status.code().unwrap(),
        json: serde_json::from_slice(&output.stdout).unwrap_or_default(),
        said: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}

#[test]
fn all_outputs_of_a_mission_show_one_route_and_pass_the_check() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        "a.plan",
        "a.waypoints",
        "a.json",
        "a.geojson",
        "a.gpx",
        "a.kml",
        "a.csv",
    ];
    let flags = "--vehicle fixed-wing --wind 270,10kt --json";
    let plan = run(
        folder.path(),
        "plan",
        &format!(
            "{TRIP} {flags} --autopilot px4 -o a.png -o {}",
            files.join(" -o ")
        ),
    );
    assert_eq!(plan.status, 0, "{}", plan.said);
    assert_eq!(
        plan.said.matches("inside each limit").count(),
        3,
        "once in the mission's notes, once in the notices, and once on standard error"
    );
    for file in files {
        let check = run(folder.path(), "check", &format!("{file} {flags}"));
        assert_eq!(check.status, 0, "{file}: {}", check.said);
        let [planned_m, checked_m] =
            [&plan, &check].map(|run| run.json["route"]["length_m"].as_f64().unwrap());
        assert_near(checked_m, planned_m, 1.0, file);
        assert!(check.json["route"]["least_clearance_at"].is_array());
    }
}

#[test]
fn an_autopilot_and_its_formats_must_agree() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, expected) in [
        ("--vehicle multirotor --autopilot dji -o a.plan", ".kmz"),
        (
            "--vehicle multirotor -o a.waypoints -o a.kmz",
            "a.waypoints",
        ),
        ("--vehicle fixed-wing -o a.kmz", "turn radius"),
        (
            "--vehicle helicopter --autopilot litchi -o a.csv",
            "--speed",
        ),
        ("--vehicle multirotor --autopilot betaflight", "ardupilot"),
        ("--vehicle tank --wind 270,5", "--wind"),
        ("--vehicle multirotor --battery 5000", "Wh"),
    ] {
        let plan = run(folder.path(), "plan", &format!("{TRIP} {flags}"));
        assert!(
            plan.status == 2 && plan.said.contains(expected),
            "{flags}: {}",
            plan.said
        );
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_level_survey_is_in_breach_is_not_smoothed_and_is_lifted() {
    let folder = tempfile::tempdir().unwrap();
    let rows = [
        "0 16 0 0 0 0 46.16 -122.19 0",
        "3 22 0 0 0 0 0 0 60",
        "3 16 0 0 0 0 46.175 -122.19 60",
        "3 16 0 0 0 0 46.175 -122.188 60",
        "3 20 0 0 0 0 0 0 0",
    ];
    let text: String = rows
        .iter()
        .enumerate()
        .map(|(index, row)| format!("{index} 0 {row} 1\n"))
        .collect();
    std::fs::write(
        folder.path().join("survey.waypoints"),
        format!("QGC WPL 110\n{text}"),
    )
    .unwrap();
    let drone = |command, arguments: &str| {
        run(
            folder.path(),
            command,
            &format!("{arguments} --vehicle multirotor"),
        )
    };
    let check = drone("check", "survey.waypoints -o breaches.png");
    assert!(
        check.status == 1 && check.said.contains("item 2 at"),
        "{}",
        check.said
    );
    assert!(
        image::open(folder.path().join("breaches.png"))
            .unwrap()
            .to_rgb8()
            .pixels()
            .any(|pixel| pixel.0 == [190, 20, 50])
    );
    let smooth = drone("smooth", "survey.waypoints");
    assert!(
        smooth.status == 2 && smooth.said.contains("lift"),
        "{}",
        smooth.said
    );
    assert_eq!(drone("lift", "survey.waypoints -o lifted.plan").status, 0);
    assert!(
        drone("check", "lifted.plan")
            .said
            .contains("keeps every limit")
    );

    std::fs::write(folder.path().join("odd.waypoints"), "QGC WPL 110\n0 0 0 16 0 0 0 0 46.16 -122.19 0 1\n1 0 3 22 0 0 0 0 0 0 60 1\n2 0 3 94 0 0 0 0 0 0 0 1\n").unwrap();
    let odd = drone("check", "odd.waypoints");
    assert!(
        odd.status == 2
            && odd.said.contains("item 2 is not checked")
            && !odd.said.contains("keeps every limit"),
        "{}",
        odd.said
    );
    assert_eq!(
        drone("check", "odd.waypoints --json").json["status"],
        "incomplete"
    );
}

#[test]
fn one_line_of_several_can_be_picked() {
    let folder = tempfile::tempdir().unwrap();
    let track = |lat| {
        format!(
            "<trk><trkseg><trkpt lat='46.16' lon='-122.19'/><trkpt lat='{lat}' lon='-122.19'/></trkseg></trk>"
        )
    };
    std::fs::write(
        folder.path().join("days.gpx"),
        format!("<gpx>{}{}</gpx>", track(46.1601), track(46.2)),
    )
    .unwrap();
    let status = |flags: &str| {
        run(
            folder.path(),
            "check",
            &format!("days.gpx --vehicle land --max-climb 25{flags}"),
        )
        .status
    };
    assert_eq!(
        ["", " --line 1", " --line 2", " --line 3"].map(status),
        [1, 0, 1, 2]
    );
}
