//! Roads as a design: how still the optimum holds, its curves, its ends, and a profile for a given line.

use switchback::nalgebra::Point3;
use switchback::{Destination, Limit, Objective, Place, Planner, Route, Trip, Vehicle};

use super::{at, ground, hillside, path};
use crate::support::{assert_keeps_limits, assert_near, faults};

fn haul_road() -> Vehicle {
    Vehicle::road()
        .with(Limit::TurnRadius, 15.0)
        .with(Limit::MaxCurveGrade, 0.06_f64.atan().to_degrees())
        .minimizing(Objective::Earthwork)
}

/// The station of each leg's middle, and its grade.
fn grades(route: &Route) -> Vec<(f64, f64)> {
    let mut station_m = 0.0;
    let leg = |[from, to]: &[Point3<f64>; 2]| {
        let run_m = (to.xy() - from.xy()).norm();
        station_m += run_m;
        (station_m - run_m / 2.0, (to.z - from.z) / run_m)
    };
    route.points().array_windows().map(leg).collect()
}

#[test]
fn the_cost_hardly_changes_with_the_direction_a_small_move_or_a_looser_limit() {
    let terrain = hillside();
    let (start, goal) = (at(400.0, 100.0), at(700.0, 900.0));
    let costs = [
        (haul_road(), start, goal),
        (haul_road(), goal, start),
        (haul_road(), at(402.0, 100.0), goal),
        (haul_road().with(Limit::MaxCutFill, 8.0), start, goal),
        (haul_road().with(Limit::MinLeg, 40.0), start, goal),
    ]
    .map(|(road, from, to)| {
        Planner::new(&terrain, road)
            .plan(from, to)
            .unwrap()
            .route()
            .cost()
    });
    let least = costs[..3].iter().copied().fold(f64::MAX, f64::min);
    assert!(costs.iter().all(|it| *it < 1.08 * least), "{costs:?}");
}

#[test]
fn the_grade_changes_gently_and_eases_at_both_ends_whatever_is_minimised() {
    for objective in [Objective::Earthwork, Objective::Distance] {
        let planner = Planner::new(&hillside(), haul_road().minimizing(objective));
        let trip = Trip::new(at(400.0, 100.0), at(700.0, 700.0)).leaving_deg(80.0);
        let plan = planner.plan_trip(&trip).unwrap();
        assert_keeps_limits(&planner, plan.route());
        let first_step = plan.route().points()[1] - plan.route().points()[0];
        assert_near(
            first_step.x.atan2(first_step.y).to_degrees(),
            80.0,
            5.0,
            "heading",
        );
        let grades = grades(plan.route());
        for [(from_m, before), (to_m, after)] in grades.array_windows() {
            assert!(
                (after - before).abs() <= (to_m - from_m).min(5.5) / 200.0 + 1e-4,
                "at {from_m} m"
            );
        }
        assert!(grades.iter().any(|it| it.1 > 0.095));
        assert!(grades[0].1.abs() <= 0.06 && grades[grades.len() - 1].1.abs() <= 0.06);
    }
}

#[test]
fn a_ridge_with_two_saddles_gives_the_lower_and_says_that_the_other_is_dearer() {
    let ridge = ground(1200.0, 10.0, |x, y| {
        let saddle = |middle_m: f64| (-((y - middle_m) / 90.0).powi(2)).exp();
        60.0 * (-((x - 600.0) / 120.0).powi(2)).exp()
            * (1.0 - 0.95 * saddle(800.0) - 0.9 * saddle(250.0))
    });
    let plan = Planner::new(&ridge, haul_road())
        .plan(at(100.0, 600.0), at(1100.0, 600.0))
        .unwrap();
    assert!(plan.route().points().iter().any(|it| it.y > 750.0));
    let gap = plan.next_best_fraction().unwrap();
    assert!((0.03..0.6).contains(&gap), "{gap}");
}

#[test]
fn a_road_meets_the_height_of_a_line_at_either_end() {
    let flat = ground(600.0, 10.0, |_, _| 100.0);
    let bank = |x: f64| Destination::line_with_heights(path(&[[x, 0.0, 100.5], [x, 600.0, 101.7]]));
    let planner = Planner::new(&flat, haul_road());
    let trip = Trip::towards(at(100.0, 300.0), [bank(500.0)]);
    let start = planner.best_start(&[bank(100.0)], &trip).unwrap();
    let plan = planner
        .plan_trip(&Trip::towards(start, [bank(500.0)]))
        .unwrap();
    let points = plan.route().points();
    for (end, x) in [(points[0], 100.0), (points[points.len() - 1], 500.0)] {
        assert_near(end.x, x, 1e-6, "on the line");
        assert_near(end.z, 100.5 + end.y / 500.0, 1e-6, "at its height");
    }
    let too_high = Place::new(at(100.0, 300.0)).above_ground_m(5.0);
    let error = planner.plan(too_high, at(500.0, 300.0)).unwrap_err();
    assert!(error.to_string().contains("max-cut-fill"), "{error}");
}

#[test]
fn a_line_with_no_heights_gets_the_profile_that_lies_on_even_ground() {
    let slope = ground(600.0, 10.0, |x, _| 0.05 * x);
    let line = path(&[[100.0, 300.0, f64::NAN], [500.0, 300.0, f64::NAN]]);
    let route = Planner::new(&slope, haul_road())
        .fit_profile(&line)
        .unwrap();
    assert!(
        route
            .points()
            .iter()
            .all(|it| (it.z - 0.05 * it.x).abs() < 0.01)
    );
    assert!(route.measures().cut_m3.unwrap() + route.measures().fill_m3.unwrap() < 15.0);
}

#[test]
fn a_line_over_a_step_that_is_too_high_breaks_the_band_there_and_keeps_its_grade() {
    let line = path(&[[100.0, 300.0, f64::NAN], [500.0, 300.0, f64::NAN]]);
    // At 10% the road gains 2 m across the step, so it is half of the rest off the ground at each edge.
    for (step_m, expected) in [(9.0, vec![]), (12.0, vec!["max-cut-fill"])] {
        let step = ground(600.0, 10.0, move |x, _| {
            step_m * ((x - 295.0) / 20.0).clamp(0.0, 1.0)
        });
        let planner = Planner::new(&step, haul_road());
        let route = planner.fit_profile(&line).unwrap();
        let mut found = faults(&planner, route.points());
        found.dedup();
        assert_eq!(found, expected, "{step_m}");
        let breaches = planner.check(route.points()).unwrap();
        assert!(breaches.iter().all(|it| (it.at.x - 305.0).abs() < 40.0));
    }
}
