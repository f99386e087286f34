//! What the panels say, and what their buttons do.

use kiss3d::event::Key;
use switchback::{GridPoint, Limit, Trip, Vehicle};

use super::rig::{RIGHT, Rig};
use super::showing::given;
use super::{EAST, PEAK, WEST, across, planner};
use crate::viewer::Viewer;
use crate::viewer::scene::Show;
use crate::viewer::skin::CLOSED;

#[test]
fn looking_at_each_tab_changes_nothing() {
    for vehicle in Vehicle::presets() {
        let mut rig = Rig::new(Viewer::new(planner(vehicle)));
        for tab in ["Vehicle", "Show", "Search", "Trip"] {
            rig.choose(tab);
        }
        assert!(
            !rig.view.history.can_undo(),
            "{}",
            rig.view.draft().vehicle.name()
        );
    }
}

#[test]
fn a_lifted_limit_replans_and_retints() {
    let mut rig = across(planner(Vehicle::rover()));
    rig.choose("Show");
    rig.choose("no-go");
    let around_m = rig.length_m();
    assert!(rig.overlay_has(CLOSED));
    rig.choose("Vehicle");
    rig.choose("max-slope");
    assert!(rig.length_m() < around_m - 1.0 && !rig.overlay_has(CLOSED));
}

#[test]
fn the_table_has_a_flights_time_battery_and_heights() {
    let vehicle = Vehicle::preset("multirotor")
        .unwrap()
        .with_battery_wh(100.0);
    let rig = given(vehicle, [[10.0, 40.0, 115.0], [70.0, 40.0, 115.0]]);
    let measures = rig.view.focused().unwrap().measures;
    let used_wh = measures.energy_j / 3600.0;
    assert_eq!(rig.figure("above ground"), "35 to 115 m");
    assert_eq!(
        rig.figure("time"),
        switchback::drawing::duration(measures.time_s)
    );
    assert_eq!(rig.figure("energy"), format!("{used_wh:.1} Wh"));
    assert_eq!(
        rig.figure("battery left"),
        format!("{}%", (100.0 - used_wh).floor())
    );
}

#[test]
fn a_breach_is_marked_and_listed_and_a_click_goes_to_it() {
    let mut rig = given(
        Vehicle::helicopter(),
        [[10.0, 40.0, 60.0], [70.0, 40.0, 60.0]],
    );
    assert!(rig.says("1 breach in given") && rig.has_label("clearance"));
    rig.choose("1.  ");
    let scene = &rig.view.scene;
    let target = scene.stage.to_cells(scene.camera.target);
    assert!(super::rig::is_at(target.xy(), PEAK), "{target}");
}

#[test]
fn a_breach_is_listed_in_a_window_that_the_other_cards_fill() {
    let through_the_peak = [[10.0, 40.0, 60.0], [70.0, 40.0, 60.0]];
    let mut rig = given(Vehicle::helicopter(), through_the_peak);
    for window_px in [[200, 200], [1400, 100], [1, 1], [700, 400]] {
        rig.window_px = window_px;
        rig.lay_out();
    }
    assert!(rig.says("1 breach in given"));
}

#[test]
fn a_failure_shows_at_once_and_then_offers_the_change_that_works() {
    let mut rig = Rig::new(Viewer::new(planner(Vehicle::rover())).trip(Trip::new(WEST, EAST)));
    let peak = rig.view.scene.stage.location(PEAK);
    rig.view.edit(None, |draft| draft.goals = vec![peak.into()]);
    while rig.view.is_planning() {
        rig.view.tick(0.0);
    }
    assert!(rig.view.plan().is_none() && rig.has_label("nearest point reached"));
    rig.settle();
    rig.choose("Apply `max-slope");
    assert!(rig.passes(PEAK) && !rig.says("Apply"));
    assert!(rig.view.draft().vehicle.limit(Limit::MaxSlope) > Some(38.0));
    rig.control(Key::Z);
    assert!(rig.view.plan().is_none() && rig.says("Apply"));
}

#[test]
fn a_goal_on_steep_ground_is_snapped_by_the_setting_or_by_the_button() {
    let on_the_cone = GridPoint::new(32.0, 40.0);
    let rover = planner(Vehicle::rover().on_its_line());
    let mut snapping = across(rover.clone().snap_m(50.0));
    let mut plain = across(rover);
    snapping.click(RIGHT, on_the_cone);
    plain.click(RIGHT, on_the_cone);
    assert!(plain.view.plan().is_none());
    plain.choose("Apply `snap");
    for rig in [snapping, plain] {
        assert!((rig.plan().snaps()[0].distance_m() - 20.0).abs() < 1.0);
        assert!(rig.says("the goal was moved") && rig.has_label("moved"));
    }
}

#[test]
fn wind_heights_and_headings_are_set_in_the_panel() {
    let mut rig = across(planner(Vehicle::helicopter().with(Limit::TurnRadius, 40.0)));
    let calm_s = rig.plan().route().measures().time_s;
    rig.choose("wind");
    assert!(rig.plan().route().vehicle().wind().blows());
    assert_ne!(rig.plan().route().measures().time_s, calm_s);

    rig.choose("no set height");
    rig.choose("above sea");
    assert_eq!(rig.plan().route().points()[0].z, 570.0);

    rig.choose("heading");
    let points = rig.plan().route().points();
    let first_leg = points[1] - points[0];
    assert!(
        first_leg.y > 5.0 * first_leg.x.abs(),
        "{first_leg} is not north"
    );
}

#[test]
fn a_zone_stays_where_it_is_when_its_datum_changes() {
    let mut rig = across(planner(Vehicle::helicopter()));
    rig.draw_zone(&[(55.0, 18.0), (62.0, 18.0), (62.0, 30.0)]);
    rig.choose("top");
    assert_eq!(rig.view.draft().zones[0].top_m, Some(800.0));
    rig.choose("above sea");
    rig.choose_in_list("above ground");
    assert_eq!(rig.view.draft().zones[0].top_m, Some(300.0));
}

#[test]
fn with_no_panels_a_key_names_the_paths() {
    let viewer = Viewer::new(planner(Vehicle::rover())).trip(Trip::new(WEST, EAST));
    let rig = Rig::new(viewer.without_panels().camera_deg(90.0, 30.0));
    assert!(rig.says("route, ") && rig.says("at the centre") && !rig.says("Save"));
    let camera = &rig.view.scene.camera;
    assert_eq!(
        [camera.bearing, camera.tilt],
        [90.0, 30.0].map(f64::to_radians)
    );
}
