//! What is drawn over the ground.

use std::f64::consts::FRAC_PI_2;

use kiss3d::event::Key;
use switchback::drawing::{BARRIER_LINE, RAW, SMOOTHED, span};
use switchback::{Fault, GridPoint, Limit, Line, Place, Road, Spec, Trip, Vehicle, Zone};

use super::rig::{Rig, is_at};
use super::{EAST, NORTH, PEAK, PLAIN_M, WEST, across, cone, planner, strip};
use crate::viewer::layers::{LOOKOUT, ROAD};
use crate::viewer::model::{Attitude, Shape};
use crate::viewer::planning::shading::{CUT, FILL, Shading};
use crate::viewer::presentation::Colouring;
use crate::viewer::scene::Show;
use crate::viewer::skin::OUT_OF_BOUNDS;
use crate::viewer::{Viewer, bearings};

/// A view of one line, whose points are a column, a row and a height over the plain.
pub fn given(vehicle: Vehicle, points: impl IntoIterator<Item = [f64; 3]>) -> Rig {
    let on_map = |[column, row, height_m]: [f64; 3]| {
        cone()
            .frame()
            .point_to_map([column, row, PLAIN_M + height_m].into())
    };
    let line = Line::new(points.into_iter().map(on_map).collect());
    Rig::new(Viewer::new(planner(vehicle)).lines("given", vec![line]))
}

#[test]
fn the_route_is_the_strongest_line_and_each_path_has_a_toggle() {
    let mut rig = across(planner(Vehicle::rover()));
    let lines = rig.view.sketch().lines;
    let [raw, route] =
        [RAW, SMOOTHED].map(|colour| lines.iter().find(|line| line.colour == colour).unwrap());
    assert!(route.width_px > 2.0 * raw.width_px && route.rank > raw.rank);
    assert!(route.shows_through);
    let drawn = |rig: &Rig| [RAW, SMOOTHED].map(|colour| rig.has_line(colour));
    rig.press(Key::R);
    assert_eq!(drawn(&rig), [false, true]);
    rig.press(Key::R);
    rig.press(Key::S);
    assert_eq!(drawn(&rig), [true, false]);
}

#[test]
fn zones_are_volumes_between_their_floors_and_tops_and_the_profile_has_them() {
    let high = Zone::new(strip(18.0, 24.0))
        .floor_m(600.0)
        .top_m(900.0)
        .named("high shelf");
    let low = Zone::new(strip(56.0, 62.0))
        .floor_m(510.0)
        .top_m(570.0)
        .named("low shelf");
    let rig = across(planner(Vehicle::helicopter()).avoid_zones([high, low]));
    let veils = rig.view.scene.new_veils.as_ref().unwrap();
    assert!(veils.iter().all(|veil| veil.opacity < 0.5));
    let corners = || veils.iter().flat_map(|veil| veil.triangles.as_flattened());
    let passed = &rig.view.finished().unwrap().passed;
    for (name, column, heights_m) in [
        ("high shelf", 21.0, [600.0, 900.0]),
        ("low shelf", 59.0, [510.0, 570.0]),
    ] {
        let own = corners().filter(|at| (at.x - column).abs() < 3.01);
        assert_eq!(span(own.map(|at| at.z)), Some(heights_m));
        assert!(rig.has_label(name) && rig.says(name));
        let block = passed.iter().find(|zone| zone.name == name).unwrap().blocks[0];
        assert!(
            (block.floor_m - heights_m[0]).abs() < 0.5 && (block.top_m - heights_m[1]).abs() < 0.5
        );
    }
}

#[test]
fn roads_barriers_and_limits_of_sight_are_drawn() {
    let river =
        Zone::barrier([GridPoint::new(60.0, -5.0), GridPoint::new(60.0, 85.0)]).named("river");
    let bridge =
        Road::new([GridPoint::new(50.0, 20.0), GridPoint::new(70.0, 20.0)]).named("bridge");
    let rig = across(
        planner(Vehicle::rover())
            .avoid_zones([river])
            .roads([bridge]),
    );
    assert!(rig.has_line(BARRIER_LINE) && rig.has_label("river"));
    assert!(rig.has_line(ROAD) && rig.has_label("bridge"));
    assert!(rig.passes(GridPoint::new(60.0, 20.0)));

    let rig = across(planner(Vehicle::rover()).stay_visible(Place::new(NORTH).above_ground_m(2.0)));
    assert!(rig.has_line(LOOKOUT) && rig.has_label("stay in sight of"));
    assert!(rig.overlay_has(OUT_OF_BOUNDS));
}

#[test]
fn a_level_flight_is_coloured_by_its_clearance() {
    let mut rig = given(
        Vehicle::helicopter(),
        [[10.0, 40.0, 150.0], [70.0, 40.0, 150.0]],
    );
    rig.press(Key::G);
    rig.press(Key::G);
    assert_eq!(rig.view.colouring, Colouring::Clearance);
    let path = rig.view.focused().unwrap();
    let shading = Shading::of(Colouring::Clearance, path).unwrap();
    assert_eq!(shading.ends(), ["70 m", "150 m"]);
    assert_eq!(shading.colour_of(&path.at_share(0.5)), shading.colour(0.0));
    assert!(rig.has_line(shading.colour(0.0)) && rig.has_line(shading.colour(1.0)));
}

#[test]
fn the_speeds_along_a_route_add_up_to_its_time() {
    let trip = Trip::new(WEST, EAST).via(PEAK);
    let rig = Rig::new(
        Viewer::new(planner(
            Vehicle::hiker()
                .without(Limit::MaxSideSlope)
                .without(Limit::MaxClimb)
                .without(Limit::MaxDescent),
        ))
        .trip(trip),
    );
    let path = rig.view.finished().unwrap();
    let steps = path.stations.array_windows();
    let time_s: f64 = steps
        .map(|[from, to]| (to.travelled_m - from.travelled_m) / from.speed_m_s)
        .sum();
    assert!(
        (time_s / path.measures.time_s - 1.0).abs() < 0.02,
        "{time_s} s"
    );
    let [slowest, fastest] = span(path.stations.iter().map(|station| station.speed_m_s)).unwrap();
    assert!(fastest > 2.0 * slowest);
}

#[test]
fn a_built_road_shows_its_cut_and_its_fill() {
    let road = Vehicle::road();
    let embankment = given(road.clone(), [[10.0, 10.0, 2.0], [20.0, 10.0, 2.0]]);
    assert!(embankment.has_line(FILL) && !embankment.has_line(CUT));
    // 100 m of a trapezium that is 2 m high, 5 m wide on top and 11 m wide below.
    assert_eq!(embankment.figure("fill"), "1601 m³, to 2.0 m");
    assert_eq!(embankment.figure("cut"), "0 m³, to 0.0 m");
    assert!(!embankment.says("above ground") && !embankment.says("clearance"));
    let cutting = given(road, [[10.0, 10.0, -2.0], [20.0, 10.0, -2.0]]);
    assert!(cutting.has_line(CUT) && !cutting.has_line(FILL));
    assert_eq!(cutting.figure("cut"), "1401 m³, to 2.0 m");
}

#[test]
fn an_aeroplane_points_pitches_and_banks_into_its_turn() {
    const RADIUS_M: f64 = 250.0;
    const GRADE: f64 = 0.1;
    // Clockwise from the west of the peak to its east, climbing.
    let on_arc = |degrees: u8| {
        let angle = f64::from(degrees).to_radians();
        let radius_cells = RADIUS_M / 10.0;
        [
            40.0 - radius_cells * angle.cos(),
            40.0 - radius_cells * angle.sin(),
            100.0 + GRADE * RADIUS_M * angle,
        ]
    };
    let vehicle = Vehicle::preset("fixed-wing").unwrap();
    let speed_m_s = vehicle.spec(Spec::Speed);
    let mut rig = given(vehicle, (0..=180).map(on_arc));
    rig.view.ride.share = Some(0.5);
    let model = rig.view.sketch().models[0];
    let Attitude {
        heading,
        pitch,
        bank,
    } = model.attitude;
    let balanced = (speed_m_s.powi(2) / RADIUS_M / 9.81).atan();
    assert_eq!(model.shape, Shape::Aeroplane);
    assert!((heading - FRAC_PI_2).abs() < 0.02, "{heading}");
    assert!((pitch - GRADE.atan()).abs() < 0.01, "{pitch}");
    assert!((bank / balanced - 1.0).abs() < 0.1, "{bank} for {balanced}");

    // In the world x is east, y is up and z is south. So the nose is raised, and the right wing is lowered.
    let faces = model.faces();
    let corners = || faces.iter().flat_map(|face| &face.corners);
    let nose = corners().max_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
    let right_tip = corners().max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    let left_tip = corners().min_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    assert!(nose.y > 0.05 && right_tip.y < left_tip.y - 0.1);
}

#[test]
fn the_pointer_gives_the_place_the_height_and_the_slope() {
    let mut rig = Rig::new(Viewer::new(planner(Vehicle::rover())));
    rig.point_at(rig.ground_px(GridPoint::new(40.0, 45.0)));
    let words = bearings::under_pointer(&rig.view.scene).unwrap();
    // The cone rises 8 m in 10.
    assert!(words.ends_with("540 m   slope 39°"), "{words}");
    let place: Place = words.split("   ").next().unwrap().parse().unwrap();
    assert!(is_at(rig.cell_of(place), GridPoint::new(40.0, 45.0)));
}

#[test]
fn the_straight_attempt_stops_at_the_foot_of_the_cone() {
    let rig = across(planner(Vehicle::rover().on_its_line()));
    let (at, fault) = rig.view.answer.unwrap().straight.unwrap().stop.unwrap();
    assert!((at.x - 30.0).abs() < 0.05, "{at}");
    assert!(matches!(
        fault,
        Fault::Limit {
            limit: Limit::MaxSlope,
            ..
        }
    ));
}
