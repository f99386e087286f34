use switchback::nalgebra::Point3;
use switchback::{Fault, Limit, Objective, Planner, Vehicle};

use super::{at, ground, hillside, path};
use crate::support::{assert_keeps_limits, assert_near, faults};

/// By brute force: the least room to spare between any two places over 60 m apart along a road.
fn least_spare_m(points: &[Point3<f64>]) -> f64 {
    let mut places = Vec::new();
    let mut along_m = 0.0;
    for [from, to] in points.array_windows() {
        let run_m = (to.xy() - from.xy()).norm();
        let steps = run_m.ceil();
        let shares = (0..steps as u32).map(|step| f64::from(step) / steps);
        places.extend(shares.map(|share| (along_m + share * run_m, from.lerp(to, share))));
        along_m += run_m;
    }
    let mut least_m = f64::MAX;
    for (index, (along_m, place)) in places.iter().enumerate() {
        for (_, other) in places[..index].iter().filter(|it| along_m - it.0 > 60.0) {
            least_m =
                least_m.min((place.xy() - other.xy()).norm() - 5.0 - (place.z - other.z).abs());
        }
    }
    least_m
}

#[test]
fn two_stretches_need_the_roads_width_and_a_bank_between_them() {
    let flat = ground(600.0, 10.0, |_, _| 0.0);
    let planner = Planner::new(&flat, Vehicle::land().with(Limit::MaxCutFill, 8.0));
    let u_turn = |apart_m: f64| {
        path(&[
            [100.0, 100.0, -7.0],
            [400.0, 100.0, 0.0],
            [400.0, 100.0 + apart_m, 0.0],
            [100.0, 100.0 + apart_m, 7.0],
        ])
    };
    assert_eq!(faults(&planner, &u_turn(19.0)), [""; 0]);
    let breaches = planner.check(&u_turn(9.0)).unwrap();
    let Fault::Banks {
        needed_m, apart_m, ..
    } = breaches[0].fault
    else {
        panic!("{breaches:?}");
    };
    assert_near(needed_m, 19.0, 1e-6, "needed");
    assert_near(apart_m, 9.0, 1e-6, "apart");
    let crossing = path(&[
        [100.0, 100.0, 0.0],
        [400.0, 100.0, 0.0],
        [300.0, 200.0, 0.0],
        [300.0, 50.0, 0.0],
    ]);
    assert_eq!(faults(&planner, &crossing), ["banks"]);
}

#[test]
fn a_road_up_a_steep_face_leaves_room_for_its_banks() {
    let face = ground(500.0, 10.0, |x, y| 0.5 * y + 2.0 * (x / 40.0).sin());
    for objective in [Objective::Distance, Objective::Earthwork] {
        let planner = Planner::new(&face, Vehicle::road().minimizing(objective));
        let plan = planner.plan(at(250.0, 50.0), at(250.0, 350.0)).unwrap();
        assert_keeps_limits(&planner, plan.route());
        assert!(plan.route().measures().hairpins >= Some(3));
        let spare_m = least_spare_m(plan.route().points());
        assert!(spare_m > -0.5, "{spare_m}");
    }
}

#[test]
fn the_grade_is_eased_in_every_tight_curve_and_check_holds_others_to_it() {
    let terrain = hillside();
    for radius_m in [0.0, 15.0] {
        let road = Vehicle::road().with(Limit::TurnRadius, radius_m);
        let eased = road.clone().with_setting("max-curve-grade", "4%").unwrap();
        let plan = |vehicle| {
            Planner::new(&terrain, vehicle)
                .plan(at(600.0, 100.0), at(600.0, 800.0))
                .unwrap()
        };
        let planner = Planner::new(&terrain, eased.clone());
        assert_eq!(
            faults(&planner, plan(road).route().points()),
            ["max-curve-grade"]
        );
        for objective in [Objective::Distance, Objective::Earthwork] {
            let plan = plan(eased.clone().minimizing(objective));
            assert_keeps_limits(&planner, plan.route());
            let legs: Vec<_> = plan
                .route()
                .points()
                .array_windows()
                .map(|[a, b]| b - a)
                .collect();
            let mut tight_count = 0;
            for [before, leg, after] in legs.array_windows() {
                let [first, last] = [before, after].map(|other| leg.xy().angle(&other.xy()));
                let is_in_an_arc = radius_m > 0.0 && leg.xy().norm() < 50.0 * first.min(last);
                if is_in_an_arc || first.max(last) > 60.1_f64.to_radians() {
                    tight_count += 1;
                    assert!(leg.z.abs() <= 0.0401 * leg.xy().norm(), "{leg}");
                }
            }
            assert!(tight_count > 0);
        }
    }
}

#[test]
fn a_hairpin_is_counted_once_however_it_is_drawn() {
    let planner = Planner::new(&ground(600.0, 10.0, |_, _| 0.0), Vehicle::road());
    let count = |points: &[[f64; 3]]| planner.route(&path(points)).unwrap().measures().hairpins;
    let arc = (0..=20).map(|step| {
        let (sine, cosine) = (f64::from(step) * 9.0_f64.to_radians()).sin_cos();
        [400.0 + 15.0 * sine, 115.0 - 15.0 * cosine, 0.0]
    });
    let round: Vec<_> = [[100.0, 100.0, 0.0]]
        .into_iter()
        .chain(arc)
        .chain([[100.0, 130.0, 0.0]])
        .collect();
    assert_eq!(count(&round), Some(1));
    assert_eq!(
        count(&[
            [100.0, 100.0, 0.0],
            [400.0, 150.0, 0.0],
            [100.0, 200.0, 0.0],
            [400.0, 250.0, 0.0]
        ]),
        Some(2)
    );
    assert_eq!(
        count(&[
            [100.0, 100.0, 0.0],
            [400.0, 100.0, 0.0],
            [400.0, 400.0, 0.0],
            [100.0, 400.0, 0.0]
        ]),
        Some(0)
    );
}
