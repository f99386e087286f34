use switchback::{Error, Layer, Limit, Planner, Terrain, Trip, TripPoint, Vehicle};

use super::{at, ground};
use crate::support::{assert_keeps_limits, assert_near};

/// Level as far as the centres at x = 305, and then a wall of 45 degrees.
fn valley() -> Terrain {
    ground(500.0, 10.0, |x, _| (x - 305.0).max(0.0))
}

fn rover(within_m: f64) -> Planner {
    Planner::new(&valley(), Vehicle::rover().on_its_line()).snap_m(within_m)
}

#[test]
fn an_end_on_steep_ground_moves_to_the_nearest_that_is_not() {
    for (trip, point) in [
        (
            Trip::new(at(50.0, 250.0), at(325.0, 250.0)),
            TripPoint::Goal,
        ),
        (
            Trip::new(at(325.0, 250.0), at(50.0, 250.0)),
            TripPoint::Start,
        ),
        (
            Trip::new(at(50.0, 50.0), at(50.0, 450.0)).via(at(325.0, 250.0)),
            TripPoint::Via(0),
        ),
    ] {
        assert!(matches!(
            rover(19.0).plan_trip(&trip),
            Err(Error::NoRoute(_))
        ));
        let plan = rover(50.0).plan_trip(&trip).unwrap();
        let [snap] = plan.snaps() else {
            panic!("{:?}", plan.snaps());
        };
        assert_eq!((snap.point(), snap.from()), (point, at(325.0, 250.0)));
        assert_near(snap.distance_m(), 20.0, 0.01, "the move");
        let points = plan.route().points();
        assert!(points.iter().any(|it| at(it.x, it.y) == snap.to()));
        assert_keeps_limits(&rover(0.0), plan.route());
        let again = rover(0.0).plan_trip(plan.trip().unwrap()).unwrap();
        assert_eq!(again.route().points(), points);
    }
}

#[test]
fn a_trip_that_has_a_route_is_left_alone() {
    let [plain, snapping] =
        [0.0, 50.0].map(|it| rover(it).plan(at(52.0, 41.0), at(299.0, 250.0)).unwrap());
    assert!(snapping.snaps().is_empty());
    assert_eq!(snapping.route().points(), plain.route().points());
}

#[test]
fn level_ground_that_is_cut_off_is_passed_over_for_ground_that_is_joined() {
    // The goal is on a level shelf 20 m up the wall.
    let shelf = ground(500.0, 10.0, |x, _| (x - 305.0).clamp(0.0, 20.0));
    let planner = Planner::new(&shelf, Vehicle::rover().on_its_line()).snap_m(60.0);
    let plan = planner.plan(at(50.0, 255.0), at(345.0, 255.0)).unwrap();
    assert_eq!(plan.snaps()[0].to(), at(305.0, 255.0));
}

#[test]
fn both_ends_leave_an_obstacle_and_missing_data() {
    let holed = ground(500.0, 10.0, |x, y| {
        if (x - 400.0).hypot(y - 250.0) < 20.0 {
            f64::NAN
        } else {
            0.0
        }
    });
    let block = Layer::from_fn(holed.frame(), |column, row| {
        f32::from(column < 8 && row > 20)
    });
    let planner = Planner::new(&holed, Vehicle::land()).avoid(block);
    let trip = Trip::new(at(70.0, 100.0), at(400.0, 250.0));
    assert!(matches!(
        planner.plan_trip(&trip),
        Err(Error::Setting { .. })
    ));
    let plan = planner.clone().snap_m(40.0).plan_trip(&trip).unwrap();
    let points: Vec<_> = plan.snaps().iter().map(|it| it.point()).collect();
    assert_eq!(points, [TripPoint::Start, TripPoint::Goal]);
    assert_near(plan.snaps()[0].distance_m(), 11.0, 1.5, "out of the block");
    assert_keeps_limits(&planner, plan.route());
}

#[test]
fn a_truck_is_not_left_facing_a_wall() {
    let truck = Planner::new(&valley(), Vehicle::truck());
    let trip = Trip::new(at(300.0, 250.0), at(50.0, 250.0)).leaving_deg(90.0);
    assert!(matches!(truck.plan_trip(&trip), Err(Error::NoRoute(_))));
    let plan = truck.clone().snap_m(40.0).plan_trip(&trip).unwrap();
    // It needs its radius of 15 m between it and the wall.
    assert!(
        (10.0..=16.0).contains(&plan.snaps()[0].distance_m()),
        "{:?}",
        plan.snaps()
    );
    assert_keeps_limits(&truck, plan.route());
}

#[test]
fn the_explanation_says_how_far_would_do_and_proves_nothing_of_a_snapped_trip() {
    let trip = Trip::new(at(50.0, 250.0), at(325.0, 250.0));
    for (within_m, is_proved) in [(0.0, true), (5.0, false)] {
        let Err(Error::NoRoute(failure)) = rover(within_m).plan_trip(&trip) else {
            panic!("it has a route");
        };
        let why = rover(within_m).explain(&trip, &failure).unwrap();
        assert_eq!(
            (why.working_snap_m(), why.proved()),
            (Some(20.0), is_proved)
        );
        assert_eq!(why.working_limits()[0].0, Limit::MaxSlope);
        let words = why.to_string();
        assert!(words.find("`snap = 20`").unwrap() < words.find("`max-slope").unwrap());
    }
    rover(20.0).plan_trip(&trip).unwrap();
}

#[test]
fn slices_give_the_same_moves() {
    let trip = Trip::new(at(50.0, 250.0), at(327.0, 243.0));
    let mut search = rover(50.0).search(&trip).unwrap();
    while !search.run(7) {}
    assert_eq!(
        search.finish().unwrap().snaps(),
        rover(50.0).plan_trip(&trip).unwrap().snaps()
    );
}

#[test]
fn an_origin_moves_only_if_it_is_shut_in() {
    let snap = rover(50.0).snap_start(at(325.0, 255.0)).unwrap();
    assert_eq!(snap.unwrap().to(), at(305.0, 255.0));
    assert_eq!(rover(50.0).snap_start(at(100.0, 255.0)).unwrap(), None);
    assert_eq!(rover(10.0).snap_goal(at(325.0, 255.0)).unwrap(), None);
}

#[test]
fn a_bad_distance_is_refused() {
    for within_m in [-1.0, f64::NAN, 1e9] {
        let error = rover(within_m)
            .plan(at(50.0, 50.0), at(90.0, 50.0))
            .unwrap_err();
        assert!(error.to_string().starts_with("`snap`"), "{error}");
    }
}
