//! What a game or a simulator needs of a planner: slices, its own threads, and next steps.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use switchback::nalgebra::Point3;
use switchback::sim::{Follower, Scenario, Simulation};
use switchback::{
    GridPoint, Layer, Limit, Plan, Planner, Reach, Route, Search, Sliced, Step, Terrain,
    Trajectory, Trip, Vehicle, rayon,
};

use crate::support::{assert_near, between, cell, faults, flat, hills, point, random_cell};

const _: () = {
    const fn can_be_shared<It: Send + Sync + Debug>() {}
    can_be_shared::<(
        Planner,
        Search,
        Plan,
        Route,
        Reach,
        Sliced<Reach>,
        Terrain,
        Trajectory,
    )>();
    can_be_shared::<(Simulation, Scenario, Follower)>();
};

#[test]
fn the_shortest_slices_give_the_same_answers_as_one_call() {
    let terrain = hills(3, 120, 100);
    let tanks = Planner::new(&terrain, Vehicle::tank());
    let trip = Trip::new(cell(8, 9), cell(110, 88));
    for planner in [
        tanks.clone().snap_m(80.0),
        tanks
            .clone()
            .snap_m(80.0)
            .custom_cost(|step: &Step| step.length_m() + step.rise_m.abs()),
        tanks
            .clone()
            .with_vehicle(Vehicle::hiker())
            .prepared()
            .unwrap(),
        tanks.clone().with_vehicle(Vehicle::helicopter()),
    ] {
        let (mut search, mut slices) = (planner.search(&trip).unwrap(), 0);
        while !search.run_until(|| true) {
            slices += 1;
        }
        let whole = planner.search(&trip).unwrap().finish().unwrap();
        assert!(
            slices > 1 && search.finish().unwrap().route().points() == whole.route().points(),
            "{:?}",
            planner.vehicle()
        );
    }
    // A short trip is searched node by node, and a new planner has every tile to build.
    let (near, fresh) = (Trip::new(cell(20, 20), cell(50, 40)), || {
        Planner::new(&terrain, Vehicle::hiker())
    });
    let mut search = fresh().search(&near).unwrap();
    while !search.run_until(|| true) {}
    assert_eq!(
        search.finish().unwrap().route().points(),
        fresh().plan_trip(&near).unwrap().route().points()
    );
    let mut sliced = Planner::new(&terrain, Vehicle::tank())
        .reach_to_any_in_slices(&[cell(60, 50).into()], 1e9)
        .unwrap();
    assert!(!sliced.run_until(|| true));
    while !sliced.run_until(|| true) {}
    let bits = |reach: Reach| Vec::from_iter(reach.costs().unwrap().into_iter().map(f32::to_bits));
    assert!(bits(sliced.finish().unwrap()) == bits(tanks.reach_to(cell(60, 50), 1e9).unwrap()));
}

#[test]
fn a_planner_stays_on_the_callers_thread_or_in_its_pool() {
    let names = Arc::new(Mutex::new(HashSet::new()));
    let seen = names.clone();
    let planner =
        Planner::new(&hills(1, 150, 150), Vehicle::land()).custom_cost(move |step: &Step| {
            seen.lock()
                .unwrap()
                .insert(std::thread::current().name().map(str::to_owned));
            step.length_m()
        });
    let threads_of = |planner: Planner| {
        planner.plan(cell(5, 5), cell(140, 130)).unwrap();
        planner.reach_to(cell(70, 70), 300.0).unwrap();
        Vec::from_iter(names.lock().unwrap().drain())
    };
    assert_eq!(
        threads_of(planner.clone().on_the_callers_thread()),
        [std::thread::current().name().map(str::to_owned)]
    );
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .thread_name(|_| "host".to_owned());
    let mut used = threads_of(planner.in_pool(Arc::new(pool.build().unwrap())));
    // The caller itself may measure the result.
    used.retain(|name| name.as_deref() != std::thread::current().name());
    assert_eq!(used, [Some("host".to_owned())]);
}

#[test]
fn next_steps_lead_to_the_goal_within_the_limits() {
    let (mut rng, mut arrivals) = (Rng::with_seed(1), 0);
    for seed in 0..4 {
        let terrain = hills(seed, 90, 80);
        let frame = terrain.frame();
        let rocks = Layer::from_fn(frame, |column, row| {
            f32::from(column % 17 < 2 && row % 13 < 6)
        });
        let vehicle = Vehicle::tank()
            .with(Limit::MaxSideSlope, 14.0)
            .with(Limit::MaxClimb, 20.0);
        let planner = Planner::new(&terrain, vehicle).avoid(rocks);
        let reaches = std::iter::repeat_with(|| random_cell(&mut rng, frame))
            .filter_map(|at| Some((at, planner.reach_to(at, 1e9).ok()?)));
        let (goal, reach) = reaches
            .take(4)
            .max_by_key(|(_, it)| {
                it.costs()
                    .unwrap()
                    .iter()
                    .filter(|it| it.is_finite())
                    .count()
            })
            .unwrap();
        for _ in 0..50 {
            let (mut at, mut heading_deg) = (
                GridPoint::new(between(&mut rng, 1.0, 88.0), between(&mut rng, 1.0, 78.0)),
                0.0,
            );
            let mut track = vec![at];
            while let Some(step) = reach
                .next_step(at, heading_deg)
                .unwrap()
                .filter(|_| at != goal)
            {
                // It often asks again part of the way along.
                let halfway = GridPoint::new(
                    at.column.midpoint(step.to.column),
                    at.row.midpoint(step.to.row),
                );
                (at, heading_deg) = (
                    if rng.usize(..3) == 0 {
                        halfway
                    } else {
                        step.to
                    },
                    step.heading_deg,
                );
                track.push(at);
                assert!(track.len() < 2000, "it goes round in circles");
            }
            if track.len() > 1 {
                assert_eq!(at, goal, "it was led into a dead end");
                let points = Vec::from_iter(
                    track
                        .iter()
                        .map(|at| point(frame, [at.column, at.row, 0.0])),
                );
                assert_eq!(faults(&planner, &points), [""; 0]);
                arrivals += 1;
            }
        }
    }
    assert!(arrivals > 50, "{arrivals}");
}

fn line(planner: &Planner, cells: &[[f64; 2]]) -> Route {
    let points = cells
        .iter()
        .map(|&[column, row]| point(planner.terrain().frame(), [column, row, 0.0]));
    planner
        .route(&Vec::<Point3<f64>>::from_iter(points))
        .unwrap()
}

#[test]
fn a_follower_takes_a_route_from_where_it_is_and_refuses_one_from_elsewhere() {
    let planner = Planner::new(&flat(50, 50), Vehicle::land());
    let mut follower = Follower::new(cell(5, 5), 0.0, 90.0, 90.0);
    follower
        .follow(&line(&planner, &[[5.0, 5.0], [45.0, 5.0]]))
        .unwrap();
    follower.advance(&planner, 1e3, 100.0);
    let before = follower.clone();
    let refusal = follower
        .follow(&line(&planner, &[[15.0, 8.0], [15.0, 40.0]]))
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("30.0 m from the follower") && follower == before,
        "{refusal}"
    );
    for (start, metres) in [
        ([15.0, 5.0], 300.0),
        ([20.0, 5.0], 350.0),
        ([45.0, 5.0], 600.0),
    ] {
        let mut follower = before.clone();
        follower
            .follow(&line(&planner, &[start, [start[0], 35.0]]))
            .unwrap();
        assert_near(follower.advance(&planner, 1e4, 1e9), metres, 1e-6, "metres");
        assert_near(follower.at().column, start[0], 1e-9, "column");
    }
}

#[test]
fn a_follower_rolls_through_corners_and_keeps_a_bounded_track() {
    let planner = Planner::new(&flat(50, 50), Vehicle::land());
    let mut follower = Follower::new(cell(5, 5), 0.0, 90.0, 30.0);
    let lap = line(
        &planner,
        &[[5.0, 5.0], [7.0, 5.0], [7.0, 7.0], [5.0, 7.0], [5.0, 5.0]],
    );
    follower.follow(&lap).unwrap();
    while !follower.has_arrived() {
        assert!(follower.advance(&planner, 0.05, 1e9) > 0.0);
    }
    for _ in 0..1100 {
        follower.follow(&lap).unwrap();
        follower.advance(&planner, 1e4, 1e9);
    }
    assert_eq!(follower.track(planner.terrain().frame()).len(), 4096);
}
