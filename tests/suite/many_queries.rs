//! The ways of going faster must find the same costs: landmarks, the flood, and the probe for a goal that is shut in.

use fastrand::Rng;
use nalgebra::Point2;
use switchback::petgraph::algo::dijkstra;
use switchback::petgraph::visit::EdgeRef;
use switchback::{Error, GridPoint, Layer, Limit, Moves, Node, Planner, Smoothing, Trip, Vehicle};

use crate::support::{assert_keeps_limits, assert_near, between, cell, flat, hills, random_layer};

#[test]
fn a_prepared_planner_finds_the_same_costs_with_fewer_expansions() {
    let terrain = hills(11, 150, 130);
    let uphill_shy = Vehicle::tank()
        .with(Limit::MaxClimb, 9.0)
        .with(Limit::MaxSideSlope, 14.0);
    for (vehicle, moves) in [
        (
            Vehicle::rover().on_its_line().with(Limit::MaxSlope, 16.0),
            Moves::Eight,
        ),
        (uphill_shy, Moves::Adaptive),
        (Vehicle::hiker(), Moves::Sixteen),
    ] {
        let plain = Planner::new(&terrain, vehicle)
            .moves(moves)
            .smoothing(Smoothing::Off);
        let (prepared, mut rng, mut expanded) =
            (plain.clone().prepared().unwrap(), Rng::with_seed(2), [0, 0]);
        for _ in 0..40 {
            let [from, to] = [(); 2]
                .map(|()| GridPoint::new(between(&mut rng, 0.0, 149.0), rng.usize(..130) as f64));
            match [&plain, &prepared].map(|planner| planner.plan(from, to)) {
                [Ok(slow), Ok(quick)] => {
                    assert_near(
                        quick.raw().cost() / slow.raw().cost(),
                        1.0,
                        1e-4,
                        format!("{from:?} to {to:?}"),
                    );
                    expanded = [
                        expanded[0] + slow.expanded(),
                        expanded[1] + quick.expanded(),
                    ];
                }
                [Err(Error::NoRoute(_)), Err(Error::NoRoute(_))] => {}
                other => panic!(
                    "{from:?} to {to:?}: {:?}",
                    other.map(|result| result.map(drop))
                ),
            }
        }
        assert!(expanded[1] < expanded[0], "{moves:?}: {expanded:?}");
    }
}

#[test]
fn a_long_search_over_factors_costs_the_same_when_watched_and_when_not() {
    let (terrain, mut rng) = (hills(2, 420, 400), Rng::with_seed(8));
    let factors = random_layer(terrain.frame(), || match rng.u8(..20) {
        0 => f32::NAN,
        1..4 => 0.0,
        _ => 9.0 * rng.f32(),
    });
    let trip = Trip::new(GridPoint::new(2.3, 3.1), GridPoint::new(415.2, 396.6));
    for moves in [Moves::Four, Moves::Eight, Moves::Adaptive] {
        let planner = Planner::new(&terrain, Vehicle::hiker().with(Limit::MaxClimb, 25.0))
            .cost_factors(factors.clone())
            .moves(moves)
            .smoothing(Smoothing::Off);
        let (mut watched, flooded) = (
            planner.search(&trip).unwrap(),
            planner.plan_trip(&trip).unwrap(),
        );
        while watched.step().is_some() {}
        assert!(
            watched.expanded() > 110_000 && watched.expanded() != flooded.expanded(),
            "the flood did not take over"
        );
        assert_near(
            flooded.raw().cost() / watched.finish().unwrap().raw().cost(),
            1.0,
            1e-4,
            "cost",
        );
        assert_keeps_limits(&planner, flooded.raw());
    }
}

#[test]
fn floods_over_many_tiles_cost_what_petgraphs_dijkstra_finds() {
    let mut found = 0;
    for seed in 0..12 {
        let (terrain, mut rng) = (hills(seed, 161, 129), Rng::with_seed(seed));
        let vehicle = [
            Vehicle::hiker().with(Limit::MaxClimb, 12.0),
            Vehicle::tank().with(Limit::MaxSideSlope, 15.0),
        ];
        let maze = random_layer(terrain.frame(), || f32::from(rng.u64(..100) < seed * 2));
        let moves = [
            Moves::Four,
            Moves::Eight,
            Moves::Adaptive,
            Moves::Sixteen,
            Moves::FortyEight,
        ][seed as usize % 5];
        let planner = Planner::new(&terrain, vehicle[seed as usize % 2].clone().on_its_line())
            .avoid(maze)
            .moves(moves)
            .smoothing(Smoothing::Off);
        let (graph, prepared) = (
            planner.graph().unwrap(),
            planner.clone().prepared().unwrap(),
        );
        // Tiles meet at multiples of 32.
        let mut node = || {
            let (columns, rows) = (
                [rng.usize(..161), 32 * rng.usize(..6)],
                [rng.usize(..129), 32 * rng.usize(1..5) - 1],
            );
            graph
                .node(cell(columns[rng.usize(..2)], rows[rng.usize(..2)]))
                .unwrap()
        };
        let place = |node: Node| GridPoint::new(node.column.into(), node.row.into());
        for _ in 0..3 {
            let from = node();
            let costs = dijkstra(&graph, from, None, |edge| *edge.weight());
            // With its own choice of moves, a short plan may also use places within cells.
            let may_leave_the_grid = |to: Node| {
                let apart = Point2::from(place(to)) - Point2::from(place(from));
                moves == Moves::Adaptive && apart.norm() <= 64.0
            };
            for (to, planner) in [&planner, &prepared]
                .repeat(4)
                .into_iter()
                .map(|planner| (node(), planner))
                .filter(|&(to, _)| to != from && !may_leave_the_grid(to))
            {
                match (planner.plan(place(from), place(to)), costs.get(&to)) {
                    (Ok(plan), Some(best)) => {
                        assert_near(
                            plan.raw().cost() / best,
                            1.0,
                            2e-4,
                            format!("seed {seed}: {from:?} to {to:?}"),
                        );
                        found += u32::from(plan.expanded() > 2000);
                    }
                    (Err(Error::NoRoute(_)), None) => {}
                    (ours, theirs) => {
                        panic!(
                            "seed {seed}: {from:?} to {to:?}: {:?} against {theirs:?}",
                            ours.map(drop)
                        )
                    }
                }
            }
        }
    }
    assert!(found > 40, "only {found} floods found a route");
}

#[test]
fn a_flood_keeps_to_its_slices_and_can_be_watched_from_midway() {
    let planner = Planner::new(&hills(3, 200, 200), Vehicle::hiker())
        .moves(Moves::Eight)
        .smoothing(Smoothing::Off);
    let trip = Trip::new(cell(4, 9), cell(190, 170));
    let whole = planner.plan_trip(&trip).unwrap();
    let (mut sliced, mut slices) = (planner.search(&trip).unwrap(), 0);
    while !sliced.run(700) {
        slices += 1;
        assert_eq!(sliced.expanded(), 700 * slices);
    }
    assert_eq!(
        sliced.finish().unwrap().raw().points(),
        whole.raw().points()
    );

    let mut watched = planner.search(&trip).unwrap();
    assert!(!watched.run(5000));
    assert_keeps_limits(&planner, &watched.partial());
    assert!(std::iter::from_fn(|| watched.step()).count() > 5000);
    assert_near(
        watched.finish().unwrap().raw().cost() / whole.raw().cost(),
        1.0,
        1e-4,
        "cost",
    );
}

#[test]
fn a_goal_that_is_shut_in_is_known_without_searching_everywhere() {
    let terrain = flat(1200, 1200);
    let wall = Layer::from_fn(terrain.frame(), |column, row| {
        f32::from(column.abs_diff(700).max(row.abs_diff(600)) == 5)
    });
    let planner = Planner::new(&terrain, Vehicle::land())
        .avoid(wall)
        .moves(Moves::Eight)
        .max_expansions(40_000);
    let Err(Error::NoRoute(failure)) = planner.plan(cell(100, 600), cell(700, 600)) else {
        panic!("the budget ran out")
    };
    assert_near(
        (failure.nearest().xy() - crate::support::point(terrain.frame(), [700.0, 600.0, 0.0]).xy())
            .norm(),
        60.0,
        1e-6,
        "nearest",
    );
}

#[test]
fn smoothing_gives_the_same_route_on_any_number_of_threads() {
    let planner = Planner::new(
        &hills(6, 300, 300),
        crate::support::pitched(Vehicle::land(), 11.0, 11.0),
    );
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            planner
                .plan(cell(3, 3), cell(296, 290))
                .unwrap()
                .route()
                .points()
                .to_vec()
        })
    });
    assert!(
        one.len() > 30,
        "{} points are smoothed as one stretch",
        one.len()
    );
    assert_eq!(one, three);
}
