//! Cases whose best route follows from geometry.

use switchback::{
    Error, Frame, GridPoint, LatLon, Layer, Limit, Moves, Plan, Planner, Terrain, Trip, Vehicle,
    Zone,
};

use crate::support::{assert_keeps_limits, assert_near, cell, flat, pitched, point, shaped};

fn valid_plan(planner: &Planner, from: GridPoint, to: GridPoint) -> Plan {
    let plan = planner.plan(from, to).unwrap();
    assert_keeps_limits(planner, plan.raw());
    assert_keeps_limits(planner, plan.route());
    plan
}

fn aircraft(pitch_deg: f64) -> Vehicle {
    pitched(Vehicle::air(), pitch_deg, pitch_deg).with(Limit::Clearance, 20.0)
}

#[test]
fn flat_ground_is_crossed_in_one_leg_between_ends_off_the_grid() {
    let planner = Planner::new(&flat(50, 40), Vehicle::tank());
    let plan = valid_plan(
        &planner,
        GridPoint::new(2.3, 3.6),
        GridPoint::new(42.3, 33.6),
    );
    assert_eq!(plan.route().len(), 2);
    assert_near(plan.route().length_m(), 500.0, 1e-6, "length");
}

#[test]
fn switchbacks_climb_a_plane_that_eight_moves_cannot() {
    let plane = shaped(40, 60, |column, _| 3.0 * column);
    let limit_deg = 0.1_f64.atan().to_degrees();
    let planner = Planner::new(&plane, pitched(Vehicle::land(), limit_deg, limit_deg));
    let (from, to) = (cell(5, 30), cell(35, 30));
    assert!(matches!(
        planner.clone().moves(Moves::Eight).plan(from, to),
        Err(Error::NoRoute(_))
    ));
    // Rising 90 m at 10% takes 900 m of run.
    let ratio = valid_plan(&planner, from, to).route().length_m() / 900.0_f64.hypot(90.0);
    assert!((0.999..1.06).contains(&ratio), "{ratio}");
}

#[test]
fn no_route_gives_the_nearest_point_reached() {
    let cliff = shaped(30, 9, |column, _| if column > 15.0 { 80.0 } else { 0.0 });
    let result = Planner::new(&cliff, Vehicle::tank().on_its_line()).plan(cell(2, 4), cell(27, 4));
    let Err(Error::NoRoute(failure)) = result else {
        panic!("{result:?}")
    };
    assert_near(
        (failure.nearest() - point(cliff.frame(), [15.0, 4.0, 0.0])).norm(),
        0.0,
        0.01,
        "nearest",
    );
}

#[test]
fn a_flight_climbs_long_before_the_cliff() {
    let cliff = shaped(101, 9, |column, _| if column >= 80.0 { 100.0 } else { 0.0 });
    let plan = valid_plan(
        &Planner::new(&cliff, aircraft(10.0)),
        cell(0, 4),
        cell(100, 4),
    );
    assert_near(
        plan.route().length_m(),
        800.0_f64.hypot(100.0) + 200.0,
        4.0,
        "length",
    );
    let halfway = plan
        .route()
        .profile()
        .into_iter()
        .find(|sample| sample.distance_m >= 500.0)
        .unwrap();
    assert!(halfway.altitude_m - halfway.ground_m > 65.0, "{halfway:?}");
}

#[test]
fn a_flight_goes_round_what_the_ceiling_keeps_it_from_crossing() {
    let wall = shaped(61, 60, |column, row| {
        if column == 30.0 && row < 45.0 {
            60.0
        } else {
            0.0
        }
    });
    let length_m = |vehicle| {
        valid_plan(&Planner::new(&wall, vehicle), cell(0, 5), cell(60, 5))
            .route()
            .length_m()
    };
    assert_near(
        length_m(aircraft(25.0)),
        2.0 * 300.0_f64.hypot(60.0),
        3.0,
        "over",
    );
    assert_near(
        length_m(aircraft(25.0).with(Limit::Ceiling, 50.0)),
        2.0 * 300.0_f64.hypot(400.0),
        20.0,
        "round",
    );
}

#[test]
fn a_flight_circles_out_of_a_pit() {
    let pit = shaped(81, 81, |column, row| {
        if (column - 40.0).hypot(row - 40.0) < 20.0 {
            0.0
        } else {
            200.0
        }
    });
    let plan = valid_plan(
        &Planner::new(&pit, aircraft(10.0)),
        cell(40, 40),
        cell(75, 40),
    );
    // The whole climb comes before the rim, which is 150 m from the goal.
    let ratio = plan.route().length_m() / (200.0 / 10.0_f64.to_radians().sin() + 150.0);
    assert!((0.99..1.05).contains(&ratio), "{ratio}");
    assert!(
        plan.route().len() < 20,
        "{} points is a sawtooth",
        plan.route().len()
    );
}

#[test]
fn degrees_become_metres_on_the_ground() {
    let frame = Frame::new(
        120,
        120,
        [9.99, 0.001, 0.0, 60.06, 0.0, -0.001],
        Some("EPSG:4326".parse().unwrap()),
    );
    let planner = Planner::new(
        &Terrain::from_fn(frame.unwrap(), |_, _| 0.0),
        Vehicle::land(),
    );
    let length_m = |from, to| planner.plan(from, to).unwrap().route().length_m();
    // On WGS84 at 60° north, a degree of longitude is 55,800 m and one of latitude 111,412 m.
    assert_near(
        length_m(LatLon::new(60.0, 10.0), LatLon::new(60.0, 10.1)),
        5_580.0,
        1.0,
        "east",
    );
    assert_near(
        length_m(LatLon::new(59.95, 10.0), LatLon::new(60.05, 10.0)),
        11_141.2,
        1.0,
        "north",
    );
}

#[test]
fn a_cheap_lane_is_worth_a_detour() {
    let terrain = flat(61, 12);
    let lane = Layer::from_fn(terrain.frame(), |_, row| if row == 9 { 0.1 } else { 1.0 });
    let plan = valid_plan(
        &Planner::new(&terrain, Vehicle::land()).cost_factors(lane),
        cell(0, 2),
        cell(60, 2),
    );
    // 65 m to the lane's edge and back, and 600 m along it at a tenth.
    assert_near(plan.route().cost(), 190.0, 2.0, "cost");
}

#[test]
fn a_trip_passes_its_via_point_and_ends_at_the_cheaper_goal() {
    let trip = Trip::new(cell(0, 0), cell(0, 1))
        .via(cell(30, 40))
        .or_to(cell(30, 20));
    let plan = Planner::new(&flat(45, 45), Vehicle::land())
        .plan_trip(&trip)
        .unwrap();
    assert_eq!((plan.goal(), plan.route().len()), (1, 3));
    assert_near(plan.route().length_m(), 700.0, 1e-6, "length");
}

#[test]
fn airspace_above_the_greatest_height_changes_nothing_and_under_it_still_binds() {
    let terrain = flat(80, 40);
    let corners = [(30, 0), (50, 0), (50, 30), (30, 30)].map(|(column, row)| cell(column, row));
    let length_m = |floor_agl_m: f64| {
        let vehicle =
            Vehicle::multirotor().with_limits(&[(Limit::Clearance, 30.0), (Limit::MaxAgl, 100.0)]);
        let planner = Planner::new(&terrain, vehicle)
            .avoid_zones([Zone::new(corners).floor_agl_m(floor_agl_m)]);
        let plan = planner.plan(cell(5, 10), cell(75, 10)).unwrap();
        assert_keeps_limits(&planner, plan.route());
        plan.route().length_m()
    };
    assert_near(length_m(120.0), 700.0, 1e-6, "far under it");
    assert_near(length_m(60.0), 700.0, 1e-6, "just under it");
    assert!(length_m(20.0) > 800.0);
}
