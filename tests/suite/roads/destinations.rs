use fastrand::Rng;
use switchback::{Destination, Layer, Planner, Trip, Vehicle};

use super::{at, ground, hillside};
use crate::support::{assert_keeps_limits, assert_near, between};

fn on_the_flat() -> Planner {
    Planner::new(&ground(1000.0, 10.0, |_, _| 0.0), Vehicle::land())
}

#[test]
fn a_route_ends_at_the_nearest_point_of_a_line_a_circle_or_an_area() {
    let square = [
        at(600.0, 100.0),
        at(900.0, 100.0),
        at(900.0, 900.0),
        at(600.0, 900.0),
    ];
    for (destination, length_m) in [
        (
            Destination::line([at(-5000.0, 6000.0), at(6000.0, -5000.0)]),
            500.0 / 2.0_f64.sqrt(),
        ),
        (Destination::circle(at(500.0, 700.0), 100.0), 400.0),
        (Destination::area(square), 400.0),
        (Destination::circle(at(210.0, 310.0), 100.0), 0.0),
    ] {
        let trip = Trip::towards(at(200.0, 300.0), [destination]);
        let plan = on_the_flat().plan_trip(&trip).unwrap();
        assert_near(plan.route().length_m(), length_m, 0.5, format!("{trip:?}"));
    }
}

#[test]
fn goals_are_counted_points_first_and_a_line_met_before_a_via_point_does_not_end_the_trip() {
    let line = |x| Destination::line([at(x, 0.0), at(x, 1000.0)]);
    let trip = Trip::new(at(100.0, 500.0), at(100.0, 50.0)).or_towards([line(950.0), line(300.0)]);
    assert_eq!(on_the_flat().plan_trip(&trip).unwrap().goal(), 2);
    let plan = on_the_flat()
        .plan_trip(&trip.via(at(800.0, 500.0)))
        .unwrap();
    assert_eq!((plan.goal(), plan.route().length_m().round()), (1, 850.0));
}

#[test]
fn the_one_short_stretch_of_a_line_that_can_be_reached_is_found() {
    let planner = on_the_flat();
    // The line runs in a blocked band. Every other cell of it is a pocket, and one has a way in.
    let mask = Layer::from_fn(planner.terrain().frame(), |column, row| {
        let is_open = column == 90 && row % 2 == 0 || row == 14 && column <= 90;
        f32::from((88..=92).contains(&column) && !is_open)
    });
    let trip = Trip::towards(
        at(50.0, 100.0),
        [Destination::line([at(905.0, 0.0), at(905.0, 1000.0)])],
    );
    let plan = planner.avoid(mask).plan_trip(&trip).unwrap();
    let end = plan.route().points().last().unwrap();
    assert_near(end.y, 855.0, 5.0, "the way in");
}

#[test]
fn no_point_of_a_line_is_much_cheaper_than_the_one_chosen() {
    let mut rng = Rng::with_seed(5);
    let planner = Planner::new(&hillside(), Vehicle::hiker());
    for _ in 0..3 {
        let start = at(between(&mut rng, 50.0, 1150.0), 80.0);
        let [west_y, east_y] = [0; 2].map(|_| between(&mut rng, 500.0, 1100.0));
        let on_line = |share: f64| at(10.0 + 1180.0 * share, west_y + (east_y - west_y) * share);
        let trip = Trip::towards(start, [Destination::line([0.0, 1.0].map(on_line))]);
        let cost = planner.plan_trip(&trip).unwrap().route().cost();
        let each = (0..=24).map(|index| {
            planner
                .plan(start, on_line(f64::from(index) / 24.0))
                .unwrap()
        });
        let least = each
            .map(|plan| plan.route().cost())
            .fold(f64::MAX, f64::min);
        assert!(cost <= 1.01 * least, "{cost} against {least}");
    }
}

#[test]
fn a_road_to_be_built_meets_an_existing_one_on_the_ground() {
    let terrain = hillside();
    let planner = Planner::new(&terrain, Vehicle::road());
    let trip = Trip::towards(
        at(300.0, 100.0),
        [Destination::line([at(0.0, 500.0), at(1200.0, 500.0)])],
    );
    let plan = planner.plan_trip(&trip).unwrap();
    let end = plan.route().stations().pop().unwrap().sample;
    assert_near(terrain.frame().to_map(end.at).y, 500.0, 1e-6, "on the line");
    assert_near(end.altitude_m, end.ground_m, 1e-3, "on the ground");
    assert_keeps_limits(&planner, plan.route());
}

#[test]
fn a_line_that_misses_the_dem_is_bad_input() {
    let trip = Trip::towards(
        at(50.0, 50.0),
        [Destination::line([at(2000.0, 0.0), at(2000.0, 900.0)])],
    );
    let error = on_the_flat().plan_trip(&trip).unwrap_err().to_string();
    assert!(
        error.starts_with("`to") && error.contains("within the DEM"),
        "{error}"
    );
}
