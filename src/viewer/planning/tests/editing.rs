//! The pointer and the keys.

use kiss3d::event::{Action, Key, Modifiers, WindowEvent};
use nalgebra::{Point2, Vector2};
use switchback::{GridPoint, Place, Trip, Vehicle};

use super::rig::{LEFT, RIGHT, Rig, is_at};
use super::{EAST, NORTH, SOUTH, WEST, across, planner};
use crate::viewer::Viewer;
use crate::viewer::scene::Show;
use crate::viewer::skin::{OPEN, SEARCHED};

fn empty() -> Rig {
    Rig::new(Viewer::new(planner(Vehicle::rover())))
}

fn rover() -> Rig {
    across(planner(Vehicle::rover()))
}

fn ends(rig: &Rig) -> [Point2<f64>; 2] {
    let points = rig.route_in_cells();
    [points[0].xy(), points[points.len() - 1].xy()]
}

#[test]
fn clicks_set_the_ends_where_they_fall() {
    let mut rig = empty();
    rig.click(LEFT, WEST);
    assert!(rig.view.answer.is_none());
    rig.click(LEFT, EAST);
    let [start, goal] = ends(&rig);
    assert!(is_at(start, WEST) && is_at(goal, EAST));
    rig.click(RIGHT, NORTH);
    assert!(is_at(ends(&rig)[1], NORTH));
}

#[test]
fn a_drag_moves_the_camera_and_a_click_on_a_panel_does_nothing() {
    let mut rig = empty();
    let before = rig.view.scene.camera.clone();
    rig.drag(LEFT, &[WEST, NORTH]);
    let turned = rig.view.scene.camera.clone();
    assert!(turned.bearing != before.bearing && turned.target == before.target);
    rig.drag(RIGHT, &[WEST, EAST]);
    assert_ne!(rig.view.scene.camera.target, before.target);

    let on_panel_px = Point2::new(200.0, 500.0);
    rig.view
        .scene
        .look_at(rig.view.scene.stage.on_ground(NORTH), 100.0);
    let scene = &rig.view.scene;
    let behind = scene.stage.hit(
        scene.camera.eye(),
        scene.camera.ray(on_panel_px),
        f64::INFINITY,
    );
    assert!(behind.is_some());
    rig.drag_px(LEFT, Modifiers::empty(), &[on_panel_px]);
    assert!(rig.view.draft().start.is_none());
}

#[test]
fn a_click_on_the_help_sets_the_start_and_puts_the_help_away() {
    let mut rig = empty();
    rig.press(Key::H);
    let on_help = rig.find("Go to the next breach");
    let on_help_px = Point2::new(on_help.x, on_help.y).cast();
    rig.drag_px(LEFT, Modifiers::empty(), &[on_help_px]);
    assert!(rig.view.draft().start.is_some());
    assert!(!rig.says("Go to the next breach"));
}

#[test]
fn via_points_are_numbered_in_the_order_of_travel_and_can_be_removed() {
    let mut rig = rover();
    let later = GridPoint::new(58.0, 20.0);
    let sooner = GridPoint::new(22.0, 20.0);
    rig.shift_click(later);
    rig.shift_click(sooner);
    assert!(rig.passes(sooner) && rig.passes(later));
    let marks = rig.view.sketch().marks;
    for (sign, at) in [("1", sooner), ("2", later)] {
        assert!(
            marks
                .iter()
                .any(|mark| mark.sign == sign && is_at(mark.at.xy(), at))
        );
    }
    rig.click(RIGHT, sooner);
    assert!(!rig.passes(sooner) && rig.passes(later) && rig.passes(EAST));
}

#[test]
fn a_whole_drag_of_any_place_is_undone_and_redone_as_one_step() {
    let trip = Trip::new(WEST, EAST).via(NORTH);
    let mut rig = Rig::new(Viewer::new(planner(Vehicle::rover())).trip(trip));
    let camera = rig.view.scene.camera.clone();
    for from in [WEST, NORTH, EAST] {
        let before_m = rig.length_m();
        let [halfway, to] = [4.0, 8.0].map(|rows| GridPoint::new(from.column, from.row - rows));
        rig.drag(LEFT, &[from, halfway, to]);
        assert!(rig.passes(to) && !rig.passes(from));
        rig.control(Key::Z);
        assert_eq!(rig.length_m(), before_m);
        rig.control(Key::Y);
        assert!(rig.passes(to));
    }
    assert_eq!(rig.view.scene.camera, camera);
}

#[test]
fn a_place_in_the_air_is_dragged_without_a_jump_and_keeps_its_height() {
    let trip = Trip::new(WEST, EAST).via(Place::new(SOUTH).above_ground_m(120.0));
    let mut rig = Rig::new(Viewer::new(planner(Vehicle::helicopter())).trip(trip));
    let to = GridPoint::new(50.0, 68.0);
    let handle_px = rig.pixel_of(rig.view.scene.handles[1]);
    let step_px: Vector2<f64> = rig.ground_px(to) - rig.ground_px(SOUTH);
    rig.drag_px(LEFT, Modifiers::empty(), &[handle_px, handle_px + step_px]);
    let via = rig.view.draft().vias[0];
    assert!(is_at(rig.cell_of(via), to));
    assert_eq!(via.height_m(), Some(120.0));
}

#[test]
fn keys_nudge_the_goal_and_only_the_last_plan_is_kept() {
    let mut rig = rover();
    for _ in 0..5 {
        rig.send(WindowEvent::Key(Key::Up, Action::Press, Modifiers::empty()));
        rig.view.tick(0.0);
    }
    rig.settle();
    let goal = ends(&rig)[1];
    assert!((goal - rig.cell_of(rig.view.draft().goals[0])).norm() < 1e-6);
    assert!(goal.y < EAST.row - 4.9 && (goal.x - EAST.column).abs() < 0.05);
}

#[test]
fn a_drawn_zone_is_kept_out_of_until_it_is_undone() {
    let mut rig = rover();
    let free_m = rig.length_m();
    rig.draw_zone(&[(55.0, 18.0), (62.0, 18.0), (62.0, 62.0), (55.0, 62.0)]);
    assert!(rig.has_label("zone 1"));
    let points = rig.route_in_cells();
    assert!(points.iter().any(|at| at.y < 18.05 || at.y > 61.95));
    rig.control(Key::Z);
    assert!(!rig.has_label("zone 1"));
    assert_eq!(rig.length_m(), free_m);
}

#[test]
fn a_painted_wall_stops_the_route_until_a_gap_is_erased() {
    let mut rig = rover();
    rig.press(Key::B);
    rig.drag(
        LEFT,
        &[GridPoint::new(60.0, 0.3), GridPoint::new(60.0, 79.7)],
    );
    assert!(rig.view.plan().is_none() && rig.has_label("nearest point reached"));
    rig.press(Key::E);
    rig.view.brush_m = 40.0;
    rig.click(LEFT, GridPoint::new(60.0, 10.0));
    assert!(rig.route_in_cells().iter().any(|at| at.y < 15.0));
}

#[test]
fn a_pinned_route_stays_beside_the_next() {
    let mut rig = rover();
    let first_m = rig.length_m();
    rig.press(Key::K);
    rig.shift_click(NORTH);
    assert!(rig.length_m() > first_m + 50.0);
    let pinned = &rig.view.pinned[0];
    assert_eq!(pinned.measures.length_m, first_m);
    assert!(rig.has_line(pinned.colour) && rig.says("pin 1"));
}

#[test]
fn the_replay_steps_and_runs_to_the_end() {
    let mut rig = across(planner(Vehicle::rover().on_its_line()));
    rig.press(Key::Period);
    let replay = rig.view.replay.as_ref().unwrap();
    let (first, is_open) = replay.node_at(WEST).unwrap();
    assert_eq!(
        (first.g, first.parent, is_open, replay.closed.len()),
        (0.0, None, false, 1)
    );
    let (next, is_open) = replay.node_at(GridPoint::new(11.2, 40.0)).unwrap();
    assert!(is_open && next.parent == Some(WEST));
    // A metre of this map is 1.0004 m on the ground.
    assert!((next.g - 10.0).abs() < 0.01 && (next.h - 590.0).abs() < 0.5);
    assert!(rig.overlay_has(OPEN) && rig.overlay_has(SEARCHED));
    rig.press(Key::T);
    while rig.view.replay.as_ref().unwrap().is_running {
        rig.view.tick(1.0);
    }
    let closed = &rig.view.replay.as_ref().unwrap().closed;
    assert_eq!(closed.last().unwrap().at, EAST);
}

#[test]
fn the_chase_camera_follows_the_vehicle_to_the_goal() {
    let mut rig = rover();
    rig.press(Key::Space);
    rig.press(Key::C);
    for _ in 0..25 {
        rig.view.tick(1.0);
    }
    let scene = &rig.view.scene;
    assert!(!rig.view.ride.is_moving);
    assert!(is_at(scene.stage.to_cells(scene.camera.target).xy(), EAST));
}

#[test]
fn a_drawn_area_is_surveyed_until_it_is_undone() {
    let mut rig = super::across(planner(Vehicle::preset("multirotor").unwrap()));
    let trip_m = rig.length_m();
    rig.choose("survey");
    for (column, row) in [(15.0, 25.0), (30.0, 25.0), (30.0, 55.0), (15.0, 55.0)] {
        rig.click(LEFT, GridPoint::new(column, row));
    }
    rig.press(Key::Return);
    assert!(rig.says("well covered") && rig.has_label("take-off"));
    rig.control(Key::Z);
    assert!(!rig.says("well covered"));
    assert_eq!(rig.length_m(), trip_m);
}
