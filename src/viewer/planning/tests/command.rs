//! The command that is copied and the request that is saved, run as the program runs them.

use std::ffi::OsString;
use std::path::Path;

use kiss3d::event::Key;
use switchback::{GridPoint, Limit, Vehicle, Wind};

use super::rig::{LEFT, Rig};
use super::{NORTH, cone};
use crate::cli::{run_as_program, viewer_of};

const TRIP: &str = "--from cell:10,40 --to cell:70,40";

/// As `view` opens it on the cone, with a name that a shell must be given in quotes.
fn open(folder: &Path, flags: &str) -> Rig {
    let dem = folder.join("the cone's ground.tif");
    cone().save(&dem).unwrap();
    reopen(&dem, flags)
}

fn reopen(path: &Path, flags: &str) -> Rig {
    let mut words = Vec::from(["switchback", "view", path.to_str().unwrap()].map(String::from));
    words.extend(shlex::split(flags).unwrap());
    Rig::new(viewer_of(&words).unwrap())
}

#[track_caller]
fn assert_command_saves_the_same(rig: &mut Rig, folder: &Path, name: &str) {
    let path = folder.join(name);
    rig.view.saving.name = path.display().to_string();
    rig.press(Key::W);
    assert!(path.exists(), "{}", rig.view.scene.notice);
    let from_window = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(&path).unwrap();

    let command = rig
        .view
        .command(|stem, extension| folder.join(stem).with_extension(extension))
        .unwrap()
        .unwrap();
    let words: Vec<_> = shlex::split(&command)
        .unwrap()
        .into_iter()
        .map(OsString::from)
        .collect();
    assert_eq!(run_as_program(&words), 0, "{command}");
    assert_eq!(
        std::fs::read_to_string(&path).unwrap(),
        from_window,
        "{command}"
    );

    std::fs::remove_file(&path).unwrap();
    let job = folder.join("job.toml");
    rig.view.saving.request_name = job.display().to_string();
    rig.choose("save request");
    assert_eq!(
        run_as_program(&["switchback".into(), "run".into(), job.clone().into()]),
        0
    );
    assert_eq!(std::fs::read_to_string(&path).unwrap(), from_window);

    let reopened = reopen(&job, "");
    let [draft, again] = [&*rig, &reopened].map(|rig| rig.view.draft());
    assert_eq!(
        (&again.zones, &again.vehicle, again.mission),
        (&draft.zones, &draft.vehicle, draft.mission)
    );
    assert_eq!(again.stops(), draft.stops());
    assert!(
        again.base.request.avoid.is_empty(),
        "all that was drawn or painted can be edited"
    );
    assert_eq!(
        reopened.plan().route().points(),
        rig.plan().route().points()
    );
}

#[test]
fn a_request_is_opened_in_the_window_and_its_paint_is_erased_and_saved_again() {
    let folder = tempfile::tempdir().unwrap();
    let job = folder.path().join("job.toml");
    let quoted = shlex::try_quote(job.to_str().unwrap()).unwrap();
    let trip = "--from cell:10,15 --to cell:70,15 --vehicle rover";
    let mut rig = open(folder.path(), &format!("{trip} --save-request {quoted}"));
    assert!(job.exists() && (rig.length_m() - 600.0).abs() < 1.0);
    let wall = [GridPoint::new(40.0, 8.0), GridPoint::new(40.0, 22.0)];
    rig.press(Key::B);
    rig.drag(LEFT, &wall);
    rig.choose("save request");
    let detour_m = rig.length_m();
    assert!(detour_m > 610.0 && folder.path().join("job.painted.tif").exists());
    assert_eq!(reopen(&job, "--to cell:30,15").length_m().round(), 200.0);

    let mut other = open(folder.path(), TRIP);
    other.view.saving.request_name = job.display().to_string();
    other.choose("open");
    assert_eq!(other.length_m(), detour_m);
    other.control(Key::Z);
    assert!(other.view.draft().vehicle.flies() && other.plan().route().vehicle().flies());
    other.control(Key::Y);
    let frame = cone().frame().clone();
    other.view.edit(None, |draft| {
        draft.paint.stroke_to(&frame, NORTH, 40.0, false);
        draft.paint.is_mid_stroke = false;
    });
    other.settle();
    other.choose("save request");
    assert!((reopen(&job, "").length_m() - 600.0).abs() < 1.0);
}

#[test]
fn it_gives_the_same_route_on_land() {
    let folder = tempfile::tempdir().unwrap();
    let flags =
        format!("{TRIP} --vehicle tank --max-side-slope 12 --moves 16 --mass 900 --snap 30");
    let mut rig = open(folder.path(), &flags);
    rig.shift_click(NORTH);
    rig.draw_zone(&[(52.0, 18.0), (60.0, 18.0), (60.0, 36.0), (52.0, 36.0)]);
    rig.press(Key::B);
    rig.drag(
        LEFT,
        &[GridPoint::new(22.0, 20.0), GridPoint::new(26.0, 34.0)],
    );
    rig.view.edit(None, |draft| {
        draft.vehicle = draft.vehicle.clone().without(Limit::MaxClimb)
    });
    rig.settle();
    assert_command_saves_the_same(&mut rig, folder.path(), "route.csv");
}

#[test]
fn it_gives_the_same_mission_with_another_vehicle() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = open(
        folder.path(),
        &format!("{TRIP} --vehicle tank --mass 900 --autopilot px4"),
    );
    let drone = Vehicle::preset("multirotor").unwrap();
    rig.view.edit(None, |draft| {
        draft.pick_preset(drone.clone());
        let windy = drone.in_wind(Wind::new(250.0, 3.5).unwrap());
        draft.vehicle = windy
            .with(Limit::Clearance, 35.0)
            .with_battery_wh(90.0)
            .with_reserve(0.07);
    });
    rig.settle();
    rig.shift_click(NORTH);
    rig.draw_zone(&[(52.0, 18.0), (60.0, 18.0), (60.0, 36.0), (52.0, 36.0)]);
    rig.view.edit(None, |draft| {
        draft.vias[0] = draft.vias[0].above_ground_m(70.0);
        draft.zones[0].top_m = Some(580.0);
    });
    rig.settle();
    assert_command_saves_the_same(&mut rig, folder.path(), "flight.plan");
}

#[test]
fn an_input_is_never_saved_over() {
    let folder = tempfile::tempdir().unwrap();
    let zones = folder.path().join("zones.geojson");
    let fence = r#"{"type": "LineString", "coordinates": [[9.001, 46.953], [9.002, 46.953]]}"#;
    std::fs::write(&zones, fence).unwrap();
    let avoid = shlex::try_quote(zones.to_str().unwrap()).unwrap();
    let mut rig = open(folder.path(), &format!("{TRIP} --avoid {avoid}"));
    rig.view.saving.name = zones.display().to_string();
    rig.press(Key::W);
    rig.press(Key::W);
    assert!(rig.says("is an input of this job"));
    assert_eq!(std::fs::read_to_string(&zones).unwrap(), fence);
}
