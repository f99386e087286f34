use switchback::{Error, Limit, Planner, Terrain, Vehicle, Zone};

use super::{at, ground, path};
use crate::support::{assert_keeps_limits, assert_near, faults};

fn rover() -> Vehicle {
    Vehicle::rover()
        .on_its_line()
        .with(Limit::Footprint, 2.0)
        .with(Limit::MaxStep, 0.2)
}

fn planner(terrain: &Terrain, vehicle: Vehicle) -> Planner {
    Planner::new(&terrain.for_vehicle(&vehicle).unwrap(), vehicle)
}

/// Up to 5 cm either way.
fn gravel_m(x: f64, y: f64) -> f64 {
    0.1 * ((x * 12.9898 + y * 78.233).sin() * 43_758.545)
        .fract()
        .abs()
        - 0.05
}

#[test]
fn gravel_is_not_a_slope_and_a_slope_under_it_still_is() {
    let terrain = ground(30.0, 0.125, |x, y| 0.25 * x + gravel_m(x, y));
    let [from, to] = [at(0.6, 15.0), at(29.0, 15.0)];
    assert!(
        Planner::new(&terrain, Vehicle::rover())
            .plan(from, to)
            .is_err()
    );
    let plan = planner(&terrain, rover()).plan(from, to).unwrap();
    assert_eq!(plan.route().len(), 2);
    assert_near(
        plan.route().measures().climb_deg,
        0.25_f64.atan().to_degrees(),
        0.7,
        "climb",
    );
    let timid = planner(&terrain, rover().with(Limit::MaxSlope, 12.0));
    assert!(matches!(timid.plan(from, to), Err(Error::NoRoute(_))));
}

#[test]
fn a_step_is_closed_only_if_it_is_too_high_wherever_it_lies_on_the_grid() {
    let across = path(&[[5.0, 15.0, 0.0], [25.0, 15.0, 0.0]]);
    for (cell_m, edge_m) in [
        (0.25, 15.0),
        (0.25, 15.25),
        (0.1, 15.3),
        (0.5, 14.5),
        (1.0, 15.0),
    ] {
        for (step_m, expected) in [(0.12, &[][..]), (0.45, &["max-step"][..])] {
            let terrain = ground(
                30.0,
                cell_m,
                move |x, _| if x > edge_m { step_m } else { 0.0 },
            );
            let rover = rover().without(Limit::MaxSlope);
            assert_eq!(
                faults(&planner(&terrain, rover), &across),
                expected,
                "{cell_m} {edge_m}"
            );
        }
    }
}

#[test]
fn the_whole_footprint_keeps_clear_of_a_thin_wall_and_of_a_narrow_gap() {
    // The gap in the way is 1.5 m wide, and the one at y = 24 is 4 m.
    let is_wall = |x: f64, y: f64| {
        (15.0..15.25).contains(&x) && (y - 10.0).abs() > 0.75 && (y - 24.0).abs() > 2.0
    };
    let terrain = ground(30.0, 0.25, move |x, y| f64::from(is_wall(x, y)));
    for vehicle in [rover(), rover().without(Limit::MaxStep)] {
        let planner = planner(&terrain, vehicle);
        let plan = planner.plan(at(5.0, 10.0), at(25.0, 10.0)).unwrap();
        assert_keeps_limits(&planner, plan.route());
        for [from, to] in plan.route().points().array_windows() {
            for step in 0..=200 {
                let centre = from.lerp(to, f64::from(step) / 200.0);
                let to_gap_m = (2.0 - (centre.y - 24.0).abs()).max(0.0);
                assert!((centre.x - 15.125).hypot(to_gap_m) >= 1.0, "{centre}");
            }
        }
    }
}

#[test]
fn the_footprint_adds_to_the_margin_from_a_zone() {
    let flat = ground(300.0, 10.0, |_, _| 0.0);
    let fence = Zone::barrier([at(0.0, 150.0), at(300.0, 150.0)]);
    let planner = planner(&flat, rover().with(Limit::Margin, 3.0)).avoid_zones([fence]);
    let beside = |away_m: f64| {
        faults(
            &planner,
            &path(&[[50.0, 150.0 + away_m, 0.0], [250.0, 150.0 + away_m, 0.0]]),
        )
    };
    assert_eq!([beside(3.9), beside(4.1)], [vec!["avoid"], vec![]]);
}

#[test]
fn a_footprint_is_never_ignored_in_silence() {
    let terrain = ground(30.0, 0.25, |_, _| 0.0);
    let error = Planner::new(&terrain, rover())
        .plan(at(5.0, 5.0), at(9.0, 9.0))
        .unwrap_err();
    assert!(error.to_string().contains("for_vehicle"), "{error}");
    for vehicle in [
        rover().without(Limit::Footprint),
        rover().with(Limit::Footprint, 40.0),
        Vehicle::road().with(Limit::Footprint, 2.0),
    ] {
        let error = terrain.for_vehicle(&vehicle).unwrap_err();
        assert!(error.to_string().contains("`footprint`"), "{error}");
    }
}
