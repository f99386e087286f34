//! A land route keeps its limits wherever the vehicle strays, and on every heading of a pivot.

use std::f64::consts::TAU;

use fastrand::Rng;
use switchback::nalgebra::{Rotation2, Vector2, Vector3};
use switchback::{Error, Fault, Frame, GridPoint, Limit, Planner, Terrain, Trip, Vehicle};

use crate::support::judge::Judge;
use crate::support::{between, cell, faults, point};

/// Ground whose slopes are about a tank's limits.
fn rough(seed: u64, cell_m: f64) -> Terrain {
    let mut rng = Rng::with_seed(seed);
    let waves = [0.16, 0.12, 0.1, 0.08, 0.06].map(|grade| {
        let cells = between(&mut rng, 5.0, 30.0);
        let way = Rotation2::new(between(&mut rng, 0.0, TAU)) * Vector2::x() * TAU / cells;
        (
            way,
            1.5 * grade * cells * cell_m / TAU,
            between(&mut rng, 0.0, TAU),
        )
    });
    Terrain::from_fn(Frame::local(90, 90, cell_m).unwrap(), move |column, row| {
        let at = Vector2::new(column as f64, row as f64);
        waves
            .iter()
            .map(|(way, height_m, phase)| height_m * (way.dot(&at) + phase).sin())
            .sum::<f64>() as f32
    })
}

/// The first fault of a path whose legs are moved by up to the tolerance and rounded, or of any heading at its corners.
fn strayed_fault(judge: &Judge, path: &[Vector3<f64>], rng: &mut Rng) -> Option<&'static str> {
    let cell_m = judge.terrain.frame().cell_m()[0];
    let tolerance_cells = judge.vehicle.limit(Limit::Tolerance).unwrap() / cell_m;
    let mut stray = || {
        let distance = tolerance_cells * if rng.bool() { 1.0 } else { rng.f64() };
        (Rotation2::new(TAU * rng.f64()) * Vector2::x() * distance).push(0.0)
    };
    // Seven decimals of a degree are about a centimetre.
    let rounded =
        |at: Vector3<f64>| at.map(|cells| (cells * cell_m * 100.0).round() / 100.0 / cell_m);
    let mut legs = Vec::new();
    for _ in 0..12 {
        for &[from, to] in path.array_windows() {
            let by = stray();
            legs.push([from, to].map(|end| rounded(end + by)));
        }
        for &[before, at, after] in path
            .array_windows()
            .filter(|_| judge.vehicle.has_safe_pivots())
        {
            let (arriving, at, by) = ((at - before).xy(), at, stray());
            let turn = Rotation2::rotation_between(&arriving, &(after - at).xy()).angle();
            let steps = (0..=20).map(|step| {
                Rotation2::new(turn * f64::from(step) / 20.0) * arriving.normalize() * 1e-4
            });
            legs.extend(steps.map(|step| [at + by, at + by + step.push(0.0)]));
        }
    }
    let on_the_dem = legs.iter().filter(|leg| {
        leg.iter()
            .all(|end| end.xy().min() >= 0.0 && end.xy().max() <= 89.0)
    });
    on_the_dem
        .into_iter()
        .find_map(|leg| judge.fault_of_legs(leg))
}

#[test]
fn planned_routes_keep_their_limits_when_they_are_moved_and_rounded() {
    let mut routed = [0; 4];
    for seed in 0..48 {
        let mut rng = Rng::with_seed(seed);
        // The tolerance spans a fifteenth of a cell, a fifth, most of one, and two.
        let scale = seed as usize % 4;
        let terrain = rough(seed, [30.0, 10.0, 2.5, 1.0][scale]);
        let lopsided = Vehicle::tank().with(Limit::MaxClimb, 12.0);
        let vehicle = [Vehicle::tank(), Vehicle::offroad(), lopsided][seed as usize % 3].clone();
        let mut place =
            || GridPoint::new(between(&mut rng, 5.0, 84.0), between(&mut rng, 5.0, 84.0));
        let trip = Trip::new(place(), place()).via(place());
        let planner =
            Planner::new(&terrain, vehicle.clone()).snap_m(6.0 * terrain.frame().cell_m()[0]);
        let plan = match planner.plan_trip(&trip) {
            Err(Error::NoRoute(_)) => continue,
            plan => plan.unwrap(),
        };
        routed[scale] += 1;
        let judge = Judge::new(&terrain, &vehicle);
        for (name, route) in [("raw", plan.raw()), ("route", plan.route())] {
            assert_eq!(
                strayed_fault(&judge, &judge.in_cells(route.points()), &mut rng),
                None,
                "{name} of seed {seed}"
            );
            assert_eq!(
                faults(&planner, route.points()),
                [""; 0],
                "{name} of seed {seed}"
            );
        }
        assert!(
            plan.route().len() < plan.raw().len(),
            "seed {seed} was not smoothed"
        );
    }
    assert!(routed.iter().all(|&count| count >= 6), "{routed:?}");
}

#[test]
fn the_paths_of_a_reach_keep_their_limits_too() {
    let mut reached = 0;
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let terrain = rough(seed, [10.0, 1.0][seed as usize % 2]);
        let vehicle = Vehicle::tank().with(Limit::MaxClimb, [31.0, 31.0, 14.0][seed as usize % 3]);
        let planner = Planner::new(&terrain, vehicle.clone()).snap_m(200.0);
        let snap = planner.snap_goal(cell(45, 45)).unwrap();
        let goal = snap.map_or(cell(45, 45), |it| terrain.frame().to_grid(it.to()));
        let reach = planner.reach_to(goal, f64::INFINITY).unwrap();
        let judge = Judge::new(&terrain, &vehicle);
        for path in (0..15).filter_map(|step| reach.path(cell(5 + 5 * step, 80 - 4 * step))) {
            reached += 1;
            assert_eq!(
                strayed_fault(&judge, &judge.in_cells(path.points()), &mut rng),
                None,
                "seed {seed}"
            );
        }
    }
    assert!(reached > 30, "{reached}");
}

#[test]
fn a_check_finds_steep_ground_beside_the_line_just_within_the_tolerance() {
    // A bank of 45 degrees starts 3 m from the line.
    let bank = Terrain::from_fn(Frame::local(20, 20, 10.0).unwrap(), |_, row| {
        10.0 * (row as f32 - 10.0).max(0.0)
    });
    let line = [[2.0, 9.7, 0.0], [17.0, 9.7, 0.0]].map(|at| point(bank.frame(), at));
    let check = |tolerance_m| {
        Planner::new(&bank, Vehicle::tank().with(Limit::Tolerance, tolerance_m))
            .check(&line)
            .unwrap()
    };
    assert_eq!(check(2.9), []);
    let [breach] = check(3.1)[..] else {
        panic!("one breach was expected")
    };
    assert!(
        matches!(breach.fault, Fault::Strayed { limit: Limit::MaxSideSlope, value, .. } if (value - 45.0).abs() < 1e-6)
    );
}

#[test]
fn a_tank_cannot_cross_a_slope_by_turning_between_up_and_down() {
    let hillside = Terrain::from_fn(Frame::local(60, 60, 10.0).unwrap(), |_, row| {
        29_f32.to_radians().tan() * 10.0 * row as f32
    });
    let sawtooth = [[10.0, 10.0, 0.0], [15.0, 40.0, 0.0], [20.0, 10.0, 0.0]]
        .map(|at| point(hillside.frame(), at));
    let tank = Planner::new(&hillside, Vehicle::tank());
    let [breach] = tank.check(&sawtooth).unwrap()[..] else {
        panic!("one breach was expected")
    };
    assert!(matches!(breach.fault, Fault::Pivot { value, .. } if (value - 29.0).abs() < 0.01));
    assert!(matches!(
        tank.plan(cell(10, 10), cell(20, 10)),
        Err(Error::NoRoute(_))
    ));
    assert!(tank.plan(cell(10, 10), cell(20, 50)).is_ok());
    let free = Planner::new(&hillside, Vehicle::tank().with_safe_pivots(false));
    assert!(free.plan(cell(10, 10), cell(20, 10)).is_ok());
}

#[test]
fn a_footprint_under_a_cell_becomes_a_tolerance() {
    let bank = Terrain::from_fn(Frame::local(20, 20, 10.0).unwrap(), |_, row| {
        10.0 * (row as f32 - 10.0).max(0.0)
    });
    let line = [[2.0, 9.7, 0.0], [17.0, 9.7, 0.0]].map(|at| point(bank.frame(), at));
    for (footprint_m, expected) in [(1.8, &[][..]), (2.2, &["max-side-slope"])] {
        let tank = Vehicle::tank().with(Limit::Footprint, footprint_m);
        assert_eq!(
            faults(
                &Planner::new(&bank.for_vehicle(&tank).unwrap(), tank),
                &line
            ),
            expected
        );
    }
}
