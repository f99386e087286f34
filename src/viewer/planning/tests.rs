//! The view's state, driven by the events that a window would send.

use kiss3d::event::{Action, Key, Modifiers, MouseButton, WindowEvent};
use nalgebra::{Point2, Point3, Vector2};

use super::{Overlay, Planning};
use crate::picture::palette::{RAW, SMOOTHED};
use crate::viewer::scene::Show;
use crate::viewer::skin::{CLOSED, OPEN, SEARCHED};
use crate::viewer::stage::Stage;
use crate::viewer::window::settle;
use crate::viewer::{Viewer, mesh};
use crate::{Error, Fault, Frame, GridPoint, Limit, Plan, Planner, Terrain, Trip, Vehicle};

const WEST: GridPoint = GridPoint::new(10.0, 40.0);
const EAST: GridPoint = GridPoint::new(70.0, 40.0);

/// A plain with a cone too steep for a rover, whose foot is 10 cells from its middle.
fn cone() -> Terrain {
    let height_m = |column: usize, row: usize| {
        (10.0 - (column as f32 - 40.0).hypot(row as f32 - 40.0)).max(0.0) * 8.0
    };
    Terrain::from_fn(Frame::local(81, 81, 10.0).unwrap(), height_m)
}

fn open(trip: Option<Trip>) -> Planning {
    let viewer = Viewer {
        trip,
        ..Viewer::new(Planner::new(&cone(), Vehicle::rover()))
    };
    let mut view = Planning::new(viewer, Vector2::new(1200.0, 800.0), 100.0);
    settle(&mut view);
    view
}

fn planned() -> Planning {
    let mut view = open(Some(Trip::new(WEST, EAST)));
    view.scene.frame(Vec::new());
    view
}

fn send(view: &mut Planning, event: WindowEvent) {
    if let Some(gesture) = view.scene.handle(event, |at_px| at_px.x < 20.0) {
        view.act(gesture);
    }
}

fn point_at(view: &mut Planning, at: GridPoint) {
    let at_px = view
        .scene
        .camera
        .project(view.scene.stage.to_world(view.scene.stage.on_ground(at)))
        .unwrap();
    send(
        view,
        WindowEvent::CursorPos(at_px.x, at_px.y, Modifiers::empty()),
    );
}

fn drag(view: &mut Planning, button: MouseButton, from: GridPoint, to: GridPoint) {
    point_at(view, from);
    send(
        view,
        WindowEvent::MouseButton(button, Action::Press, Modifiers::empty()),
    );
    point_at(view, to);
    send(
        view,
        WindowEvent::MouseButton(button, Action::Release, Modifiers::empty()),
    );
    settle(view);
    view.tick(0.0);
}

fn press(view: &mut Planning, key: Key) {
    send(
        view,
        WindowEvent::Key(key, Action::Press, Modifiers::empty()),
    );
    settle(view);
}

fn plan(view: &Planning) -> &Result<Plan, Error> {
    &view.answer.as_ref().unwrap().plan
}

fn ends(view: &Planning) -> [Point2<f64>; 2] {
    let points = plan(view).as_ref().unwrap().route().in_cells();
    [points[0].xy(), points[points.len() - 1].xy()]
}

fn overlay_has(view: &Planning, colour: [u8; 3]) -> bool {
    view.scene
        .new_overlay
        .as_ref()
        .unwrap()
        .texels
        .iter()
        .any(|texel| texel[..3] == colour && texel[3] > 0)
}

#[test]
fn clicks_set_the_ends_where_they_fall() {
    let mut view = open(None);
    drag(&mut view, MouseButton::Button1, WEST, WEST);
    assert!(view.answer.is_none());
    drag(&mut view, MouseButton::Button1, EAST, EAST);
    assert!(
        ends(&view)
            .iter()
            .zip([WEST, EAST])
            .all(|(end, asked)| (end - Point2::from(asked)).norm() < 0.01)
    );
    let south = GridPoint::new(40.0, 72.0);
    drag(&mut view, MouseButton::Button2, south, south);
    assert!((ends(&view)[1] - Point2::from(south)).norm() < 0.01);
}

#[test]
fn a_drag_moves_the_camera_and_a_click_on_a_panel_does_nothing() {
    let mut view = open(None);
    let camera = view.scene.camera.clone();
    drag(&mut view, MouseButton::Button1, WEST, EAST);
    assert!(
        view.scene.camera.bearing != camera.bearing && view.scene.camera.target == camera.target
    );
    drag(&mut view, MouseButton::Button2, WEST, EAST);
    assert!(view.scene.camera.target != camera.target);
    point_at(&mut view, WEST);
    for action in [Action::Press, Action::Release] {
        assert_eq!(
            view.scene.handle(
                WindowEvent::MouseButton(MouseButton::Button1, action, Modifiers::empty()),
                |_| true
            ),
            None
        );
    }
    assert!(view.start.is_none());
}

#[test]
fn keys_nudge_the_goal_and_only_the_last_plan_is_kept() {
    let mut view = planned();
    (0..5).for_each(|_| {
        send(
            &mut view,
            WindowEvent::Key(Key::Up, Action::Press, Modifiers::empty()),
        )
    });
    settle(&mut view);
    assert_eq!(
        ends(&view),
        [WEST.into(), view.locate(view.goals[0]).unwrap()]
    );
    assert!(ends(&view)[1].y <= EAST.row - 4.99 && (ends(&view)[1].x - EAST.column).abs() < 1e-6);
}

#[test]
fn each_path_has_a_toggle() {
    let mut view = planned();
    let drawn = |view: &Planning| {
        [RAW, SMOOTHED].map(|colour| view.sketch().lines.iter().any(|line| line.colour == colour))
    };
    assert_eq!(drawn(&view), [true, true]);
    press(&mut view, Key::R);
    assert_eq!(drawn(&view), [false, true]);
    press(&mut view, Key::R);
    press(&mut view, Key::S);
    assert_eq!(drawn(&view), [true, false]);
}

#[test]
fn a_painted_wall_stops_the_route_until_a_gap_is_erased() {
    let mut view = planned();
    press(&mut view, Key::B);
    drag(
        &mut view,
        MouseButton::Button1,
        GridPoint::new(60.0, 0.3),
        GridPoint::new(60.0, 79.7),
    );
    let Err(Error::NoRoute(failure)) = plan(&view) else {
        panic!("the wall was crossed")
    };
    assert!(
        (560.0..600.0).contains(&failure.nearest().x),
        "{}",
        failure.nearest()
    );
    assert!(
        view.sketch()
            .marks
            .iter()
            .any(|mark| mark.label == "nearest point reached")
    );
    press(&mut view, Key::E);
    view.brush_m = 40.0;
    drag(
        &mut view,
        MouseButton::Button1,
        GridPoint::new(60.0, 70.0),
        GridPoint::new(60.0, 70.0),
    );
    assert!(
        plan(&view)
            .as_ref()
            .unwrap()
            .route()
            .in_cells()
            .iter()
            .any(|at| at.y > 65.0)
    );
}

#[test]
fn a_changed_limit_replans_and_retints() {
    let mut view = planned();
    view.set_overlay(Overlay::Closed);
    settle(&mut view);
    let around_m = plan(&view).as_ref().unwrap().route().length_m();
    assert!(overlay_has(&view, CLOSED));
    view.set_vehicle(Vehicle::rover().without(Limit::MaxSlope));
    settle(&mut view);
    assert!(
        plan(&view).as_ref().unwrap().route().length_m() < around_m - 1.0
            && !overlay_has(&view, CLOSED)
    );
}

#[test]
fn the_straight_attempt_stops_at_the_foot_of_the_cone() {
    let (at, fault) = planned().answer.unwrap().straight.unwrap().stop.unwrap();
    assert!((at.x - 30.0).abs() < 0.05, "{at}");
    assert!(matches!(
        fault,
        Fault::Limit {
            limit: Limit::MaxSlope,
            ..
        }
    ));
}

#[test]
fn the_replay_steps_and_runs_to_the_end() {
    let mut view = planned();
    press(&mut view, Key::Period);
    let replay = view.replay.as_ref().unwrap();
    let ((first, is_open), (next, next_is_open)) = (
        replay.node_at(WEST).unwrap(),
        replay.node_at(GridPoint::new(11.2, 40.0)).unwrap(),
    );
    assert_eq!(
        (first.g, first.parent, is_open, replay.closed.len()),
        (0.0, None, false, 1)
    );
    assert!(
        next_is_open
            && next.parent == Some(WEST)
            && (next.g - 10.0).abs() < 0.01
            && (next.h - 590.0).abs() < 0.01
    );
    assert!(overlay_has(&view, OPEN) && overlay_has(&view, SEARCHED));
    press(&mut view, Key::T);
    while view.replay.as_ref().unwrap().is_running {
        view.tick(1.0);
    }
    assert_eq!(
        view.replay.as_ref().unwrap().closed.len() as u64,
        plan(&view).as_ref().unwrap().expanded()
    );
}

#[test]
fn the_chase_camera_follows_the_vehicle_to_the_goal() {
    let mut view = planned();
    press(&mut view, Key::Space);
    press(&mut view, Key::C);
    (0..25).for_each(|_| view.tick(1.0));
    assert!(
        !view.ride.is_moving
            && (view.scene.stage.to_cells(view.scene.camera.target).xy() - Point2::from(EAST))
                .norm()
                < 1e-6
    );
}

#[test]
fn the_route_is_saved() {
    let (folder, mut view) = (tempfile::tempdir().unwrap(), planned());
    view.save_to = vec![folder.path().join("saved.json")];
    press(&mut view, Key::W);
    assert_eq!(
        crate::read_route(&view.save_to[0], &cone()).unwrap(),
        plan(&view).as_ref().unwrap().route().points()
    );
}

#[test]
fn a_thinned_mesh_has_no_crack_and_lies_under_the_route() {
    let bumps = |column: usize, row: usize| {
        20.0 * (column as f32 * 0.9).sin() + 15.0 * (row as f32 * 1.3).cos()
    };
    let terrain = Terrain::from_fn(Frame::local(257, 257, 10.0).unwrap(), bumps);
    let places: Vec<_> = (0..400)
        .map(|step| Point2::new(20.3 + 0.5 * f64::from(step), 30.1 + 0.31 * f64::from(step)))
        .collect();
    let mesh = mesh::build(&Stage::new(&terrain, &[]), &places, 16.0);
    assert!(mesh.triangles.len() < 256 * 256 / 4);
    for at in &places {
        let drawn_m = mesh.triangles.iter().find_map(|triangle| {
            let [a, b, c]: [Point3<f64>; 3] = triangle.map(|index| mesh.points[index as usize]);
            let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| {
                (p.xy() - at).perp(&(q.xy() - at)) / (b - a).xy().perp(&(c - a).xy())
            });
            weights
                .iter()
                .all(|&weight| weight >= -1e-9)
                .then(|| weights[0] * a.z + weights[1] * b.z + weights[2] * c.z)
        });
        assert!((drawn_m.unwrap() - terrain.height_m((*at).into()).unwrap()).abs() < 1e-3);
    }
    let sides: std::collections::HashSet<_> = mesh
        .triangles
        .iter()
        .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
        .collect();
    let is_on_rim = |index: u32| {
        mesh.points[index as usize]
            .xy()
            .iter()
            .any(|&cells| cells == 0.0 || cells == 256.0)
    };
    assert!(
        sides
            .iter()
            .all(|&(a, b)| sides.contains(&(b, a)) || is_on_rim(a) && is_on_rim(b))
    );
}
