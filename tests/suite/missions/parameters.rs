//! The aircraft's parameters, as ground stations save them and as they are written beside a mission.

use std::fs;

use switchback::{Autopilot, InputFile, MissionOptions, Parameters, Trip};

use super::*;
use crate::support::in_repository;

fn read(name: &str, text: &str) -> switchback::Result<Parameters> {
    Parameters::open(InputFile::bytes(name, text.as_bytes().to_vec()))
}

/// The return altitude that a check takes from some parameters.
fn return_altitude_m(parameters: Parameters, autopilot: Autopilot) -> Option<f64> {
    let out = mission(&[here(TAKE_OFF, 50.0), go(WAYPOINT, 0.0, 0.0, 50.0)]);
    let out = out
        .flown_by(autopilot)
        .unwrap()
        .with_parameters(parameters)
        .unwrap();
    drone(&plain())
        .check_mission(&out)
        .unwrap()
        .returns()
        .unwrap()
        .altitude_m
}

fn over(terrain: &Terrain, parameters: Parameters) -> Mission {
    let (trip, options) = (
        Trip::new(at(-900.0, 0.0), at(900.0, 0.0)),
        MissionOptions::new().parameters(parameters),
    );
    drone(terrain)
        .plan_mission(&trip, &options)
        .unwrap()
        .mission()
        .clone()
}

#[test]
fn each_ground_stations_file_gives_the_same_altitude() {
    for (text, autopilot) in [
        (
            "#NOTE: saved\r\nACRO_BAL_ROLL,1\r\nRTL_ALT,8000\r\n",
            Autopilot::ArduPilot,
        ),
        (
            "\u{feff}RTL_ALT          8000.000000 # cm\n",
            Autopilot::ArduPilot,
        ),
        ("RTL_ALT_M,80", Autopilot::ArduPilot),
        (
            "# Vehicle-Id Component-Id Name Value Type\n1\t1\tRTL_ALT\t8000\t6\n1\t154\tRTL_ALT\t5\t6\n",
            Autopilot::ArduPilot,
        ),
        (
            "1\t1\tRTL_RETURN_ALT\t80.000000000000000000\t9\n",
            Autopilot::Px4,
        ),
    ] {
        assert_eq!(
            return_altitude_m(read("aircraft.txt", text).unwrap(), autopilot),
            Some(80.0),
            "{text}"
        );
    }
}

#[test]
fn a_doubtful_file_is_refused_with_its_cause() {
    for (text, cause) in [
        ("RTL_ALT,8000\nRTL_ALT,1500\n", "line 2"),
        ("RTL_ALT_M,80,5\n", "decimal point"),
        ("RTL_ALT,nan\n", "line 1"),
        ("SPEED,5\n", "holds no parameter"),
        (
            "# Switchback parameters, version 2\nRTL_ALT,8000\n",
            "Upgrade",
        ),
    ] {
        let error = read("aircraft.txt", text).unwrap_err().to_string();
        assert!(
            error.contains(cause) && error.contains("aircraft.txt"),
            "{error}"
        );
    }
}

#[test]
fn stored_parameters_still_open() {
    for (name, autopilot) in [
        ("parameters_v1.param", Autopilot::ArduPilot),
        ("parameters_v1.params", Autopilot::Px4),
    ] {
        let parameters =
            Parameters::open(in_repository(&format!("tests/fixtures/{name}"))).unwrap();
        assert_eq!(
            return_altitude_m(parameters, autopilot),
            Some(140.0),
            "{name}"
        );
    }
}

#[test]
fn a_mission_is_safe_only_with_the_files_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = |extension| folder.path().join("job").with_extension(extension);
    over(&ridge(), Parameters::new())
        .save(path("plan"))
        .unwrap();
    let text = |extension| fs::read_to_string(path(extension)).unwrap();
    assert!(
        text("param").contains("\nRTL_ALT,14000\nRTL_ALT_M,140\n"),
        "{}",
        text("param")
    );
    assert!(
        text("params").contains("\n1\t1\tRTL_RETURN_ALT\t140\t9\n"),
        "{}",
        text("params")
    );
    let together = Mission::open(path("plan")).unwrap();
    assert_eq!(
        names(&drone(&ridge()).check_mission(&together).unwrap()),
        NONE
    );
    let alone = open(fs::read(path("plan")).unwrap()).unwrap();
    assert_eq!(
        names(&drone(&ridge()).check_mission(&alone).unwrap()),
        ["return"]
    );

    // Those of an earlier mission of the same name do not stay behind.
    over(&plain(), Parameters::new())
        .save(path("plan"))
        .unwrap();
    assert!(!text("param").contains("14000"), "{}", text("param"));
}

#[test]
fn the_aircrafts_own_file_is_never_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let own = folder.path().join("job.param");
    fs::write(&own, "RTL_ALT,1500\n").unwrap();
    let error = over(&ridge(), Parameters::new())
        .save(folder.path().join("job.plan"))
        .unwrap_err();
    assert!(error.to_string().contains("job.param"), "{error}");
    assert_eq!(fs::read_to_string(own).unwrap(), "RTL_ALT,1500\n");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn only_what_would_not_do_is_changed_and_under_the_aircrafts_own_name() {
    let returns = |text| {
        let mission = over(&ridge(), read("aircraft.param", text).unwrap());
        let changes = mission
            .parameter_changes()
            .iter()
            .filter(|it| it.name.starts_with("RTL_ALT"));
        Vec::from_iter(changes.map(|it| (it.name, it.value)))
    };
    assert_eq!(returns("RTL_ALT_M,200\n"), []);
    assert_eq!(returns("RTL_ALT_M,50\n"), [("RTL_ALT_M", 140.0)]);
    assert_eq!(returns("RTL_ALT,5000\n"), [("RTL_ALT", 14_000.0)]);
}
