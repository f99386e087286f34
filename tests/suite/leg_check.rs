//! The exact leg check agrees with dense sampling.

use fastrand::Rng;
use switchback::{Error, Fault, Frame, Layer, Limit, Planner, Vehicle};

use crate::support::oracle::{Oracle, Sampled, places};
use crate::support::{assert_near, between, cell, faults, flat, point, shaped, varied_frame};

const SIDE: usize = 9;
const LAST: f64 = (SIDE - 1) as f64;

type Leg = [[f64; 3]; 2];

fn rough(seed: u64, void_share: f32) -> Oracle {
    let mut rng = Rng::with_seed(seed);
    let heights = (0..SIDE * SIDE).map(|_| {
        if rng.f32() < void_share {
            f32::NAN
        } else {
            100.0 + 8.0 * rng.f32()
        }
    });
    let heights = heights.collect();
    let factors = (0..SIDE * SIDE)
        .map(|_| [0.0, 0.3, 1.0, 4.0][rng.usize(..4)])
        .collect();
    Oracle {
        frame: varied_frame(seed, SIDE, SIDE),
        heights,
        factors,
    }
}

/// Free legs, legs between centres, and legs along a patch border or the ground's edge.
fn random_leg(rng: &mut Rng) -> Leg {
    loop {
        let mut leg: Leg = [(); 2].map(|()| {
            [
                LAST * rng.f64(),
                LAST * rng.f64(),
                between(rng, 110.0, 130.0),
            ]
        });
        match rng.usize(..5) {
            axis @ (0 | 1) => [leg[0][axis], leg[1][axis]] = [leg[0][axis].round(); 2],
            2 => leg = leg.map(|end| end.map(f64::round)),
            _ => {}
        }
        if (leg[1][0] - leg[0][0]).hypot(leg[1][1] - leg[0][1]) > 0.5 {
            return leg;
        }
    }
}

fn for_random_legs(void_share: f32, mut test: impl FnMut(&Oracle, Leg, Sampled)) {
    let mut tested = 0;
    for seed in 0..12 {
        let (oracle, mut rng) = (rough(seed, void_share), Rng::with_seed(1000 + seed));
        for leg in (0..20).map(|_| random_leg(&mut rng)) {
            if let Some(sampled) = oracle.sample(leg) {
                test(&oracle, leg, sampled);
                tested += 1;
            }
        }
    }
    assert!(tested > 225, "only {tested} legs were clear-cut");
}

fn planner(oracle: &Oracle, vehicle: Vehicle) -> Planner {
    let factors = Layer::from_values(&oracle.frame, oracle.factors.clone()).unwrap();
    Planner::new(&oracle.terrain(), vehicle).cost_factors(factors)
}

/// The limit holds when set a little looser than `worst`, and is reported with that value when a little tighter.
fn assert_threshold(oracle: &Oracle, leg: Leg, vehicle: &Vehicle, limit: Limit, worst: f64) {
    let slack = if limit == Limit::Clearance { -0.2 } else { 0.2 };
    let points = leg.map(|end| point(&oracle.frame, end));
    let check = |allowed| {
        planner(oracle, vehicle.clone().with(limit, allowed))
            .check(&points)
            .unwrap()
    };
    assert_eq!(check(worst + slack), [], "{limit:?} on {leg:?}");
    if worst - slack > 0.0 {
        let breaches = check(worst - slack);
        assert_eq!(breaches.len(), 1, "{limit:?} on {leg:?}");
        let Fault::Limit {
            limit: broken,
            value,
            ..
        } = breaches[0].fault
        else {
            panic!("{breaches:?}")
        };
        assert_eq!(broken, limit);
        assert_near(value, worst, 0.05, format!("{limit:?} on {leg:?}"));
    }
}

#[test]
fn land_measures_match_sampling() {
    for_random_legs(0.0, |oracle, leg, sampled| {
        let route = planner(oracle, Vehicle::land())
            .route(&leg.map(|end| point(&oracle.frame, end)))
            .unwrap();
        let (measures, length_m) = (route.measures(), sampled.ground_length_m);
        assert_near(
            measures.climb_deg,
            sampled.climb_deg,
            0.05,
            format!("climb of {leg:?}"),
        );
        assert_near(
            measures.descent_deg,
            sampled.descent_deg,
            0.05,
            format!("descent of {leg:?}"),
        );
        assert_near(
            measures.side_slope_deg.unwrap(),
            sampled.side_deg,
            0.05,
            format!("side slope of {leg:?}"),
        );
        assert_near(
            measures.length_m,
            length_m,
            2e-3 * length_m,
            format!("length of {leg:?}"),
        );
    });
}

#[test]
fn land_costs_match_sampling() {
    let assert_cost = |oracle: &Oracle, leg: Leg, sampled: Sampled| {
        let route = planner(oracle, Vehicle::land())
            .route(&leg.map(|end| point(&oracle.frame, end)))
            .unwrap();
        assert_near(
            route.cost(),
            sampled.ground_cost,
            5e-3 * sampled.ground_length_m,
            format!("cost of {leg:?}"),
        );
    };
    // Only the steep half of this diagonal is charged for, so the patch's mean slope gives too little.
    let frame = Frame::local(2, 2, 10.0).unwrap();
    let patch = Oracle {
        frame,
        heights: vec![0.0, 0.0, 0.0, 10.0],
        factors: vec![0.0, 0.0, 0.0, 1.0],
    };
    let diagonal = [[0.0; 3], [1.0, 1.0, 0.0]];
    assert_cost(&patch, diagonal, patch.sample(diagonal).unwrap());
    for_random_legs(0.0, assert_cost);
}

#[test]
fn land_limits_break_where_sampling_says() {
    for_random_legs(0.0, |oracle, leg, sampled| {
        assert_threshold(
            oracle,
            leg,
            &Vehicle::land(),
            Limit::MaxClimb,
            sampled.climb_deg,
        );
        assert_threshold(
            oracle,
            leg,
            &Vehicle::land(),
            Limit::MaxDescent,
            sampled.descent_deg,
        );
        assert_threshold(
            oracle,
            leg,
            &Vehicle::land(),
            Limit::MaxSideSlope,
            sampled.side_deg,
        );
        assert_threshold(
            oracle,
            leg,
            &Vehicle::land(),
            Limit::MaxSlope,
            sampled.slope_deg,
        );
    });
}

#[test]
fn air_measures_match_sampling() {
    for_random_legs(0.0, |oracle, leg, sampled| {
        let route = planner(oracle, Vehicle::air())
            .route(&leg.map(|end| point(&oracle.frame, end)))
            .unwrap();
        let (measures, length_m) = (route.measures(), sampled.run_m.hypot(leg[1][2] - leg[0][2]));
        assert_near(
            measures.least_clearance_m.unwrap(),
            sampled.least_clearance_m,
            0.02,
            format!("{leg:?}"),
        );
        assert_near(
            measures.greatest_clearance_m.unwrap(),
            sampled.greatest_clearance_m,
            0.02,
            format!("{leg:?}"),
        );
        assert_near(
            measures.length_m,
            length_m,
            1e-5 * length_m,
            format!("length of {leg:?}"),
        );
        assert_near(
            measures.cost,
            length_m * sampled.mean_factor,
            5e-3 * length_m,
            format!("cost of {leg:?}"),
        );
    });
}

#[test]
fn air_limits_break_where_sampling_says() {
    for_random_legs(0.0, |oracle, leg, sampled| {
        let pitch_deg = (leg[1][2] - leg[0][2]).atan2(sampled.run_m).to_degrees();
        assert_threshold(
            oracle,
            leg,
            &Vehicle::air(),
            Limit::MaxClimb,
            pitch_deg.max(0.0),
        );
        assert_threshold(
            oracle,
            leg,
            &Vehicle::air(),
            Limit::MaxDescent,
            (-pitch_deg).max(0.0),
        );
        assert_threshold(
            oracle,
            leg,
            &Vehicle::air(),
            Limit::Clearance,
            sampled.least_clearance_m,
        );
        assert_threshold(
            oracle,
            leg,
            &Vehicle::air(),
            Limit::MaxAgl,
            sampled.greatest_clearance_m,
        );
        assert_threshold(
            oracle,
            leg,
            &Vehicle::air(),
            Limit::Ceiling,
            leg[0][2].max(leg[1][2]),
        );
    });
}

#[test]
fn a_patch_with_a_missing_corner_is_closed_to_land_and_air() {
    let mut counts = [0; 2];
    for_random_legs(0.05, |oracle, leg, sampled| {
        counts[usize::from(sampled.meets_void)] += 1;
        for vehicle in [Vehicle::land(), Vehicle::air()] {
            let found = faults(
                &planner(oracle, vehicle),
                &leg.map(|end| point(&oracle.frame, end)),
            );
            assert_eq!(found.contains(&"no-data"), sampled.meets_void, "{leg:?}");
        }
    });
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn a_leg_is_blocked_only_if_it_touches_a_blocked_square() {
    let (mut rng, mut counts) = (Rng::with_seed(5), [0; 2]);
    for seed in 0..200 {
        let (oracle, leg, rock) = (
            rough(seed, 0.0),
            random_leg(&mut rng),
            (rng.usize(2..7), rng.usize(2..7)),
        );
        let gaps = places(leg).into_iter().map(|at| {
            (at.x - rock.0 as f64)
                .abs()
                .max((at.y - rock.1 as f64).abs())
        });
        let gap = gaps.fold(f64::MAX, f64::min) - 0.5;
        if gap.abs() < 0.001 {
            continue;
        }
        counts[usize::from(gap < 0.0)] += 1;
        let mask = Layer::from_fn(&oracle.frame, move |column, row| {
            f32::from((column, row) == rock)
        });
        for vehicle in [Vehicle::land(), Vehicle::air()] {
            let planner = planner(&oracle, vehicle).avoid(mask.clone());
            let found = faults(&planner, &leg.map(|end| point(&oracle.frame, end)));
            assert_eq!(found.contains(&"avoid"), gap < 0.0, "{leg:?} past {rock:?}");
        }
    }
    assert!(counts.iter().all(|&count| count > 15), "{counts:?}");
}

#[test]
fn a_diagonal_wall_does_not_leak() {
    let terrain = flat(12, 12);
    let wall = Layer::from_fn(terrain.frame(), |column, row| f32::from(column == row));
    for vehicle in [Vehicle::land(), Vehicle::air()] {
        let planner = Planner::new(&terrain, vehicle).avoid(wall.clone());
        let through_a_corner =
            [[5.0, 6.0, 9.0], [6.0, 5.0, 9.0]].map(|end| point(terrain.frame(), end));
        assert_eq!(faults(&planner, &through_a_corner), ["avoid"]);
        assert!(matches!(
            planner.plan(cell(2, 9), cell(9, 2)),
            Err(Error::NoRoute(_))
        ));
    }
}

#[test]
fn a_breach_names_its_leg_and_place() {
    let spike = shaped(9, 9, |column, row| {
        if (column, row) == (6.0, 4.0) {
            30.0
        } else {
            0.0
        }
    });
    let path = [0.0, 3.0, 8.0].map(|column| point(spike.frame(), [column, 4.0, 60.0]));
    let breaches = Planner::new(&spike, Vehicle::helicopter())
        .check(&path)
        .unwrap();
    assert_eq!(breaches.len(), 1);
    assert_eq!(breaches[0].leg, 1);
    assert_near(
        (breaches[0].at - point(spike.frame(), [6.0, 4.0, 60.0])).norm(),
        0.0,
        0.01,
        "place",
    );
}

#[test]
fn a_leg_that_leaves_the_dem_is_a_breach() {
    let terrain = flat(9, 9);
    let path = [4.0, 10.0].map(|column| point(terrain.frame(), [column, 4.0, 0.0]));
    assert_eq!(
        faults(&Planner::new(&terrain, Vehicle::land()), &path),
        ["off-map"]
    );
}

#[test]
fn a_factor_with_no_data_blocks_and_a_negative_one_is_an_error() {
    let terrain = flat(9, 9);
    let across = |factor: f32| {
        let factors = Layer::from_fn(
            terrain.frame(),
            move |column, _| if column == 4 { factor } else { 1.0 },
        );
        Planner::new(&terrain, Vehicle::land())
            .cost_factors(factors)
            .plan(cell(0, 4), cell(8, 4))
    };
    assert!(matches!(across(f32::NAN), Err(Error::NoRoute(_))));
    assert!(matches!(across(-1.0), Err(Error::Setting { .. })));
}
