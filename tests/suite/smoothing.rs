//! Smoothing simplifies a path, keeps the limits and never raises the cost.

use fastrand::Rng;
use switchback::{Error, Layer, Limit, Moves, Planner, Smoothing, Vehicle};

use crate::support::{
    assert_keeps_limits, assert_near, cell, climber, faults, flat, hills, pitched, point,
    random_cell, random_layer,
};

#[test]
fn a_knot_is_removed() {
    let terrain = flat(20, 20);
    let knotted = [
        [1.0, 5.0],
        [12.0, 5.0],
        [12.0, 9.0],
        [8.0, 9.0],
        [8.0, 2.0],
        [18.0, 5.0],
    ];
    let path = knotted.map(|[column, row]| point(terrain.frame(), [column, row, 0.0]));
    for smoothing in [Smoothing::LineOfSight, Smoothing::Full] {
        let plan = Planner::new(&terrain, Vehicle::tank())
            .smoothing(smoothing)
            .smooth(&path)
            .unwrap();
        assert_eq!(plan.raw().points(), path);
        assert_eq!(plan.route().points(), [path[0], path[5]]);
    }
}

#[test]
fn it_never_breaks_a_limit_moves_an_end_or_raises_the_cost() {
    let aircraft = pitched(Vehicle::air(), 12.0, 15.0).with(Limit::Clearance, 5.0);
    for vehicle in [
        climber(),
        Vehicle::hiker(),
        aircraft.clone(),
        aircraft.with(Limit::MaxAgl, 20.0),
    ] {
        let (mut raw_points, mut points) = (0, 0);
        for seed in 0..12 {
            let (terrain, mut rng) = (hills(seed, 32, 32), Rng::with_seed(seed));
            let frame = terrain.frame();
            let mut planner = Planner::new(&terrain, vehicle.clone())
                .avoid(random_layer(frame, || f32::from(rng.f32() < 0.03)))
                .moves(if seed < 6 {
                    Moves::Eight
                } else {
                    Moves::Adaptive
                });
            if seed % 2 == 1 {
                planner = planner.cost_factors(random_layer(frame, || 0.5 + rng.f32()));
            }
            let (from, to) = (random_cell(&mut rng, frame), random_cell(&mut rng, frame));
            for smoothing in [Smoothing::LineOfSight, Smoothing::Full] {
                let case = format!("{}, seed {seed}, {smoothing:?}", vehicle.name());
                let plan = match planner.clone().smoothing(smoothing).plan(from, to) {
                    Err(Error::NoRoute(_)) => continue,
                    result => result.unwrap(),
                };
                let (raw, route) = (plan.raw(), plan.route());
                assert_eq!(planner.check(raw.points()).unwrap(), [], "{case}");
                assert_eq!(planner.check(route.points()).unwrap(), [], "{case}");
                assert!(
                    route.cost() <= raw.cost() * (1.0 + 1e-6),
                    "{case}: {} over {}",
                    route.cost(),
                    raw.cost()
                );
                assert_near(
                    (route.points()[0] - raw.points()[0]).norm(),
                    0.0,
                    1e-6,
                    &case,
                );
                assert_near(
                    (route.points()[route.len() - 1] - raw.points()[raw.len() - 1]).norm(),
                    0.0,
                    1e-6,
                    &case,
                );
                (raw_points, points) = (raw_points + raw.len(), points + route.len());
            }
        }
        assert!(
            raw_points > 100 && points < raw_points,
            "{}: {raw_points} became {points}",
            vehicle.name()
        );
    }
}

#[test]
fn off_returns_the_raw_path() {
    let planner = Planner::new(&flat(20, 20), Vehicle::land())
        .moves(Moves::Four)
        .smoothing(Smoothing::Off);
    let plan = planner.plan(cell(0, 0), cell(9, 5)).unwrap();
    assert_eq!(plan.route().len(), 15);
    assert_eq!(plan.route().points(), plan.raw().points());
}

#[test]
fn a_bad_leg_is_bypassed_if_it_can_be_and_refused_if_not() {
    let terrain = flat(20, 20);
    let path = [[1.0, 2.0], [7.0, 12.0], [13.0, 12.0], [18.0, 2.0]]
        .map(|[x, y]| point(terrain.frame(), [x, y, 0.0]));
    let behind_wall = |first_row: usize| {
        let wall = Layer::from_fn(terrain.frame(), move |column, row| {
            f32::from(column == 10 && row >= first_row)
        });
        Planner::new(&terrain, Vehicle::land()).avoid(wall)
    };
    let planner = behind_wall(8);
    assert_eq!(faults(&planner, &path), ["avoid"]);
    assert_keeps_limits(&planner, planner.smooth(&path).unwrap().route());

    let result = behind_wall(0).smooth(&path);
    let Err(Error::Breaches(breaches)) = result else {
        panic!("{result:?}")
    };
    assert_eq!(breaches[0].fault.name(), "avoid");
}
