//! Saving from the window.

use kiss3d::event::Key;
use switchback::{Mission, Parameters, Vehicle, read_route};

use super::rig::{RIGHT, Rig};
use super::{NORTH, PEAK, across, cone, planner};
use crate::viewer::planning::saving::FORMATS;

#[test]
fn the_route_is_saved_and_a_strangers_file_is_replaced_only_when_asked_twice() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.json");
    std::fs::write(&path, "precious").unwrap();
    let mut rig = across(planner(Vehicle::rover()));
    rig.view.saving.name = path.display().to_string();
    rig.press(Key::W);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious");
    rig.choose("save");
    assert_eq!(
        read_route(&path, &cone()).unwrap(),
        rig.plan().route().points()
    );
}

#[test]
fn a_route_that_is_out_of_date_or_partial_is_not_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.json");
    let mut rig = across(planner(Vehicle::rover()));
    rig.view.saving.name = path.display().to_string();
    rig.view.edit(None, |draft| draft.vias.push(NORTH.into()));
    rig.view.save();
    assert!(!path.exists() && rig.view.scene.notice.contains("still being planned"));
    rig.click(RIGHT, PEAK);
    rig.press(Key::W);
    assert!(!path.exists() && rig.says("there is no route"));
}

#[test]
fn a_missions_file_is_written_only_once_its_mission_has_been_shown() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flight.plan");
    let mut rig = multirotor();
    rig.view.saving.name = path.display().to_string();
    rig.press(Key::W);
    assert!(!path.exists() && rig.has_label("take-off") && rig.has_label("landing"));
    rig.press(Key::W);
    assert!(path.exists());
}

#[test]
fn every_format_is_saved_and_each_mission_passes_its_check() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = multirotor();
    let home = rig.view.scene.stage.terrain.frame().to_map(super::WEST);
    let home = cone().frame().to_lat_lon(home).unwrap();
    for (name, extension, autopilot) in FORMATS {
        let path = folder.path().join(name).with_extension(extension);
        rig.view.saving.name = folder.path().join(name).display().to_string();
        rig.view.pick_format(extension, autopilot);
        let return_altitude_m = name.starts_with("Litchi").then_some(500.0);
        rig.view
            .edit(None, |draft| draft.return_altitude_m = return_altitude_m);
        rig.settle();
        rig.press(Key::W);
        assert!(path.exists(), "{name}: {}", rig.view.scene.notice);
        if name.ends_with("mission") {
            let mut mission = Mission::open(&path).unwrap().launched_from(home);
            if let Some(altitude_m) = return_altitude_m {
                mission = mission
                    .with_parameters(Parameters::new().with_return_altitude_m(altitude_m))
                    .unwrap();
            }
            let report = rig.view.planner.check_mission(&mission).unwrap();
            assert!(
                report.keeps_every_limit(),
                "{name}: {:?}",
                report.breaches()
            );
        }
    }
}

fn multirotor() -> Rig {
    across(planner(Vehicle::preset("multirotor").unwrap()))
}
