//! Turn radius, least leg, bands, margins, objectives and places.

use std::f64::consts::PI;

use fastrand::Rng;
use switchback::{
    Error, GridPoint, Limit, Moves, Objective, Place, Planner, Route, Smoothing, Step, StepCost,
    Trip, Vehicle, Zone,
};

use crate::support::{
    assert_keeps_limits, assert_near, between, cell, faults, flat, hills, pitched, point, shaped,
};

fn planned(planner: &Planner, trip: &Trip) -> Route {
    let route = planner.plan_trip(trip).unwrap().route().clone();
    assert_keeps_limits(planner, &route);
    route
}

fn square(first: f64, last: f64) -> [GridPoint; 4] {
    [(first, first), (last, first), (last, last), (first, last)]
        .map(|(column, row)| GridPoint::new(column, row))
}

#[test]
fn loosening_a_land_limit_never_raises_the_raw_cost_or_loses_the_route() {
    let mut compared = 0;
    for seed in 0..40 {
        let (mut rng, terrain) = (Rng::with_seed(seed), hills(seed, 40, 40));
        let limits = [
            Limit::MaxClimb,
            Limit::MaxDescent,
            Limit::MaxSideSlope,
            Limit::MaxSlope,
        ];
        let strict = limits.iter().fold(Vehicle::land(), |vehicle, &limit| {
            vehicle.with(limit, between(&mut rng, 12.0, 35.0))
        });
        let limit = limits[seed as usize % 4];
        let loose = strict.clone().with(
            limit,
            strict.limit(limit).unwrap() + between(&mut rng, 0.1, 8.0),
        );
        let [from, to] = [(); 2]
            .map(|()| GridPoint::new(between(&mut rng, 0.0, 39.0), between(&mut rng, 0.0, 39.0)));
        let cost = |vehicle| {
            Planner::new(&terrain, vehicle)
                .moves(Moves::FortyEight)
                .smoothing(Smoothing::Off)
                .plan(from, to)
                .map(|plan| plan.raw().cost())
        };
        if let Ok(strict) = cost(strict) {
            assert!(cost(loose).unwrap() <= strict * (1.0 + 1e-4), "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared >= 15, "only {compared} had a route");
}

#[test]
fn an_about_turn_on_the_flat_is_half_a_circle_and_a_straight() {
    let planner = Planner::new(&flat(80, 80), Vehicle::land().with(Limit::TurnRadius, 50.0));
    let route = planned(
        &planner,
        &Trip::new(cell(20, 40), cell(50, 40))
            .leaving_deg(0.0)
            .arriving_deg(180.0),
    );
    assert_near(route.length_m(), 200.0 + 50.0 * PI, 2.0, "length");
    let points = route.points();
    let (leaving, arriving) = (
        points[1] - points[0],
        points[route.len() - 1] - points[route.len() - 2],
    );
    assert!(
        leaving.x.abs() < 1e-6 && leaving.y > 0.0 && arriving.x.abs() < 1e-6 && arriving.y < 0.0
    );
}

#[test]
fn check_finds_a_sharp_corner_a_tight_arc_and_a_short_leg() {
    let terrain = flat(40, 40);
    let found = |limit, value, path: &[[f64; 2]]| {
        let points: Vec<_> = path
            .iter()
            .map(|&[x, y]| point(terrain.frame(), [x, y, 0.0]))
            .collect();
        faults(
            &Planner::new(&terrain, Vehicle::land().with(limit, value)),
            &points,
        )
    };
    let arc: Vec<_> = (0..=20)
        .map(|step| (f64::from(step) * 9.0).to_radians())
        .map(|angle| [20.0 + 5.0 * angle.cos(), 20.0 + 5.0 * angle.sin()])
        .collect();
    assert_eq!(found(Limit::TurnRadius, 50.0, &arc), [""; 0]);
    assert_eq!(found(Limit::TurnRadius, 60.0, &arc), ["turn-radius"]);
    assert_eq!(
        found(
            Limit::TurnRadius,
            5.0,
            &[[0.0, 0.0], [20.0, 0.0], [39.0, 5.0]]
        ),
        ["turn-radius"]
    );
    assert_eq!(
        found(
            Limit::MinLeg,
            100.0,
            &[[0.0, 0.0], [6.0, 0.0], [12.0, 0.0], [12.0, 9.0]]
        ),
        ["min-leg"]
    );
}

#[test]
fn a_least_leg_gives_a_few_long_switchbacks() {
    let ramp = shaped(120, 120, |column, _| 3.0 * column);
    let vehicle =
        pitched(Vehicle::land(), 0.1_f64.atan().to_degrees(), 90.0).with(Limit::MinLeg, 250.0);
    for vehicle in [
        vehicle.clone(),
        vehicle
            .with(Limit::TurnRadius, 10.0)
            .with(Limit::MaxCutFill, 4.0),
    ] {
        let route = planned(
            &Planner::new(&ramp, vehicle),
            &Trip::new(cell(20, 60), cell(60, 60)),
        );
        // 120 m of height at 10%.
        assert_near(route.length_m(), 1206.0, 25.0, "length");
    }
}

#[test]
fn cut_and_fill_lets_a_road_through_noise_that_stops_it_on_the_ground() {
    let bumpy = shaped(60, 30, |column, row| 1.5 * ((column + row) % 2.0));
    let trip = Trip::new(cell(2, 14), cell(56, 14));
    let route = planned(&Planner::new(&bumpy, Vehicle::road()), &trip);
    assert_eq!(route.len(), 2);
    let on_the_ground = Vehicle::road().without(Limit::MaxCutFill);
    assert!(matches!(
        Planner::new(&bumpy, on_the_ground).plan_trip(&trip),
        Err(Error::NoRoute(_))
    ));
}

#[test]
fn a_fixed_wing_circles_out_of_a_pit() {
    let pit = shaped(120, 120, |column, row| {
        if (column - 50.0).hypot(row - 60.0) < 35.0 {
            0.0
        } else {
            200.0
        }
    });
    let route = planned(
        &Planner::new(&pit, Vehicle::fixed_wing()),
        &Trip::new(cell(50, 60), cell(115, 60)),
    );
    // 200 m at 8.5 degrees, then 300 m on the level.
    assert_near(route.length_m(), 1353.0 + 300.0, 60.0, "length");
}

#[test]
fn a_fixed_wing_circles_to_a_goal_straight_overhead() {
    let trip = Trip::new(
        cell(100, 100),
        Place::new(cell(100, 100)).above_ground_m(200.0),
    );
    assert_near(
        planned(&Planner::new(&flat(200, 200), Vehicle::fixed_wing()), &trip).length_m(),
        1015.0,
        30.0,
        "150 m at 8.5 degrees",
    );
}

#[test]
fn a_glider_goes_round_a_ridge_and_soon_gives_up_a_higher_goal() {
    let ridge = shaped(80, 80, |column, row| {
        if column == 40.0 && row > 15.0 {
            300.0
        } else {
            0.0
        }
    });
    let planner = Planner::new(&ridge, Vehicle::helicopter().with(Limit::MaxClimb, 0.0))
        .max_expansions(30_000);
    let high = |column| Place::new(cell(column, 50)).above_ground_m(120.0);
    assert!(planned(&planner, &Trip::new(high(10), cell(70, 50))).length_m() > 900.0);
    assert!(matches!(
        planner.plan(cell(10, 50), high(70)),
        Err(Error::NoRoute(_))
    ));
}

#[test]
fn a_margin_keeps_a_flight_above_a_mast_beside_it() {
    let mast = shaped(60, 21, |column, row| {
        if (column, row) == (30.0, 10.0) {
            100.0
        } else {
            0.0
        }
    });
    let straight = [2.0, 57.0].map(|column| point(mast.frame(), [column, 13.0, 50.0]));
    let planner =
        |margin_m| Planner::new(&mast, Vehicle::helicopter().with(Limit::Margin, margin_m));
    assert_eq!(
        (
            faults(&planner(19.0), &straight),
            faults(&planner(22.0), &straight)
        ),
        (vec![], vec!["clearance"])
    );
    let route = planned(&planner(45.0), &Trip::new(cell(2, 13), cell(57, 13)));
    let abreast = route
        .profile()
        .into_iter()
        .min_by(|a, b| {
            (a.at.column - 30.0)
                .abs()
                .total_cmp(&(b.at.column - 30.0).abs())
        })
        .unwrap();
    assert!(abreast.at.row >= 14.5, "{abreast:?}");
}

#[test]
fn an_aircraft_passes_over_under_or_round_a_zone_whichever_is_cheapest() {
    let (terrain, trip) = (flat(101, 101), Trip::new(cell(2, 50), cell(98, 50)));
    let flown = |zone: Zone| {
        planned(
            &Planner::new(&terrain, Vehicle::helicopter()).avoid_zones([zone]),
            &trip,
        )
    };
    let zone = || Zone::new(square(30.0, 70.0));
    assert_near(
        flown(zone()).length_m(),
        400.0 + 2.0 * 280.0_f64.hypot(200.0),
        4.0,
        "round",
    );
    assert_near(
        flown(zone().top_m(150.0)).length_m(),
        400.0 + 2.0 * 280.0_f64.hypot(100.0),
        4.0,
        "over",
    );
    let high = Trip::new(
        Place::new(cell(2, 50)).above_ground_m(200.0),
        Place::new(cell(98, 50)).above_ground_m(200.0),
    );
    let under = planned(
        &Planner::new(&terrain, Vehicle::helicopter())
            .avoid_zones([zone().floor_m(150.0).top_m(320.0)]),
        &high,
    );
    assert_near(
        under.length_m(),
        400.0 + 2.0 * 280.0_f64.hypot(50.0),
        4.0,
        "under",
    );
    let courtyard =
        Planner::new(&terrain, Vehicle::land()).avoid_zones([zone().with_hole(square(40.0, 60.0))]);
    assert!(
        courtyard.plan(cell(45, 45), cell(55, 55)).is_ok()
            && courtyard.plan(cell(45, 45), cell(2, 2)).is_err()
    );
}

#[test]
fn via_points_are_kept_and_the_cheapest_goal_is_chosen() {
    let terrain = hills(5, 60, 60);
    let trip = Trip::new(cell(3, 3), cell(3, 57))
        .via(GridPoint::new(50.3, 10.6))
        .or_to(cell(55, 30));
    for vehicle in [
        Vehicle::land(),
        Vehicle::helicopter(),
        Vehicle::multirotor(),
        Vehicle::land().with(Limit::TurnRadius, 20.0),
    ] {
        let planner = Planner::new(&terrain, vehicle);
        let (route, via) = (
            planned(&planner, &trip),
            point(terrain.frame(), [50.3, 10.6, 0.0]),
        );
        assert!(
            route
                .points()
                .iter()
                .any(|at| (at.xy() - via.xy()).norm() < 1e-6),
            "{}",
            planner.vehicle().name()
        );
        assert_eq!(planner.plan_trip(&trip).unwrap().goal(), 1);
    }
}

#[test]
fn a_hiker_keeps_toblers_pace_and_each_objective_wins_its_own_contest() {
    let ramp = shaped(101, 5, |column, _| column);
    let uphill = planned(
        &Planner::new(&ramp, Vehicle::hiker()),
        &Trip::new(cell(0, 2), cell(100, 2)),
    );
    assert_near(
        uphill.cost(),
        3600.0 / (6.0 * (-3.5 * 0.15_f64).exp()),
        0.01,
        "seconds",
    );
    let knoll = shaped(61, 61, |column, row| {
        45.0 * (-((column - 30.0).powi(2) + (row - 30.0).powi(2)) / 200.0).exp()
    });
    let measures = |objective| {
        let vehicle = Vehicle::rover()
            .without(Limit::MaxSlope)
            .minimizing(objective);
        *planned(
            &Planner::new(&knoll, vehicle),
            &Trip::new(cell(2, 30), cell(58, 30)),
        )
        .measures()
    };
    let [shortest, quickest, thriftiest] =
        [Objective::Distance, Objective::Time, Objective::Energy].map(measures);
    assert!(
        shortest.length_m < thriftiest.length_m
            && quickest.time_s < shortest.time_s
            && thriftiest.energy_j < shortest.energy_j
    );
}

#[test]
fn a_custom_cost_steers_the_route_and_is_what_is_reported() {
    struct Lake;
    impl StepCost for Lake {
        fn cost(&self, step: &Step) -> f64 {
            step.length_m()
                * if (step.at.column - 20.0).hypot(step.at.row - 20.0) < 10.0 {
                    50.0
                } else {
                    2.0
                }
        }
    }
    for vehicle in [Vehicle::land(), Vehicle::helicopter()] {
        let route = planned(
            &Planner::new(&flat(41, 41), vehicle).custom_cost(Lake),
            &Trip::new(cell(0, 20), cell(40, 20)),
        );
        // Two tangents and a sixth of the shore.
        assert_near(
            route.length_m(),
            200.0 * 3.0_f64.sqrt() + 100.0 * PI / 3.0,
            8.0,
            "length",
        );
        assert_near(route.cost(), 2.0 * route.length_m(), 1e-6, "cost");
    }
}

#[test]
fn settings_that_contradict_each_other_are_both_named() {
    let trip = Trip::new(cell(1, 1), cell(8, 8));
    let planner = |vehicle| Planner::new(&flat(10, 10), vehicle);
    for (result, both) in [
        (
            planner(Vehicle::helicopter().with(Limit::MaxAgl, 40.0)).plan_trip(&trip),
            ["`max-agl", "`clearance"],
        ),
        (
            planner(Vehicle::truck())
                .smoothing(Smoothing::Off)
                .plan_trip(&trip),
            ["`smooth", "`turn-radius"],
        ),
        (
            planner(Vehicle::tank()).plan_trip(&trip.clone().leaving_deg(90.0)),
            ["`from-heading", "`turn-radius"],
        ),
        (
            planner(Vehicle::tank().with(Limit::Ceiling, 90.0)).plan_trip(&trip),
            ["`ceiling", "`vehicle"],
        ),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(both.iter().all(|flag| message.contains(flag)), "{message}");
    }
}
