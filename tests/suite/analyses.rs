//! Several origins, isochrones, corridors and matrices, against single searches and against geometry.

use std::f64::consts::PI;

use fastrand::Rng;
use switchback::{
    Cancel, Error, Frame, GridPoint, Layer, MapPoint, Moves, Place, Planner, Reach, Region,
    Stopped, Terrain, Vehicle,
};

use crate::support::{
    assert_keeps_limits, assert_near, between, cell, climber, flat, hills, random_layer,
};

const ANY_COST: f64 = f64::INFINITY;
const WIDTH: usize = 70;
const HEIGHT: usize = 45;

/// Each kind of search, on ground where the way back differs. With some seeds, parts of the ground cost nothing.
fn varied_planner(seed: u64) -> Planner {
    let mut rng = Rng::with_seed(seed);
    let terrain = hills(seed, WIDTH, HEIGHT);
    let free_share = if seed % 4 == 3 { 0.55 } else { 0.0 };
    let factors = random_layer(terrain.frame(), || {
        if rng.f32() < free_share {
            0.0
        } else {
            0.5 + rng.f32()
        }
    });
    let vehicle = [climber(), Vehicle::hiker()][seed as usize % 2].clone();
    let moves = [Moves::Eight, Moves::Sixteen, Moves::Adaptive][seed as usize % 3];
    Planner::new(&terrain, vehicle)
        .moves(moves)
        .cost_factors(factors)
}

/// By turns on a cell's centre and between centres.
fn random_places(rng: &mut Rng, count: usize) -> Vec<Place> {
    let place = |index: usize| {
        let at = [WIDTH, HEIGHT].map(|size| between(rng, 0.0, size as f64 - 1.0));
        let [column, row] = if index.is_multiple_of(2) {
            at.map(f64::round)
        } else {
            at
        };
        Place::new(GridPoint::new(column, row))
    };
    (0..count).map(place).collect()
}

fn cell_of(index: usize) -> GridPoint {
    cell(index % WIDTH, index / WIDTH)
}

#[track_caller]
fn assert_same_cost(found: f64, expected: f64, what: impl std::fmt::Display) {
    if !(found.is_nan() && expected.is_nan()) {
        assert_near(found, expected, 1e-3 * expected + 1e-3, what);
    }
}

#[test]
fn several_origins_give_the_least_of_their_costs_and_say_whose_it_is() {
    let mut reached = 0;
    for seed in 0..12 {
        let planner = varied_planner(seed);
        let origins = random_places(&mut Rng::with_seed(seed), 4);
        let search = |origins: &[Place]| match seed / 6 {
            0 => planner.reach_from_any(origins, ANY_COST).unwrap(),
            _ => planner.reach_to_any(origins, ANY_COST).unwrap(),
        };
        let alone: Vec<_> = origins
            .iter()
            .map(|&it| search(&[it]).costs().unwrap())
            .collect();
        let together = search(&origins);
        let costs = together.costs().unwrap();
        for (index, nearest) in together.nearest().unwrap().into_iter().enumerate() {
            let what = format!("seed {seed}, cell {index}");
            let least = alone
                .iter()
                .map(|costs| costs[index])
                .fold(f32::NAN, f32::min);
            assert_same_cost(costs[index].into(), least.into(), &what);
            assert_eq!(nearest == -1, least.is_nan(), "{what}");
            let Ok(nearest) = usize::try_from(nearest) else {
                continue;
            };
            assert_same_cost(alone[nearest][index].into(), least.into(), &what);
            reached += 1;
            if index % 97 == 0 {
                let own = together.nearest_at(cell_of(index)).unwrap();
                assert_same_cost(alone[own][index].into(), least.into(), &what);
                let path = together.path(cell_of(index)).unwrap();
                assert_same_cost(path.cost(), least.into(), &what);
                assert_keeps_limits(&planner, &path);
            }
        }
    }
    assert!(reached > 20_000, "{reached}");
}

/// By counting crossings.
fn ring_holds(ring: &[MapPoint], at: MapPoint) -> bool {
    let crosses = |[a, b]: &&[MapPoint; 2]| {
        (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    ring.array_windows().filter(crosses).count() % 2 == 1
}

/// How many of a region's polygons hold a place within their outline and outside their own holes.
fn polygons_holding(region: &Region, at: MapPoint) -> usize {
    let holds = |rings: &&Vec<Vec<MapPoint>>| {
        ring_holds(&rings[0], at) && !rings[1..].iter().any(|hole| ring_holds(hole, at))
    };
    region.polygons().iter().filter(holds).count()
}

#[test]
fn polygons_hold_just_the_cells_that_they_stand_for() {
    let (mut holes, mut islands) = (0, 0);
    for seed in 0..6 {
        let planner = varied_planner(seed);
        let origins = random_places(&mut Rng::with_seed(seed), 3);
        let reach = planner.reach_from_any(&origins, ANY_COST).unwrap();
        let (costs, nearest) = (reach.costs().unwrap(), reach.nearest().unwrap());
        let levels = reach.default_levels();
        let (isochrones, catchments) = (
            reach.isochrones(&levels).unwrap(),
            reach.catchments().unwrap(),
        );
        for (index, &cost) in costs.iter().enumerate() {
            let at = planner.terrain().frame().to_map(cell_of(index));
            for (region, &level) in isochrones.iter().zip(&levels) {
                assert_eq!(
                    polygons_holding(region, at),
                    usize::from(cost <= level as f32)
                );
            }
            for (origin, region) in (0..).zip(&catchments) {
                assert_eq!(
                    polygons_holding(region, at),
                    usize::from(nearest[index] == origin)
                );
            }
            assert!(cost.is_nan() || f64::from(cost) <= levels[levels.len() - 1]);
        }
        for region in &isochrones {
            holes += region
                .polygons()
                .iter()
                .map(|rings| rings.len() - 1)
                .sum::<usize>();
            islands += region.polygons().len().saturating_sub(1);
        }
    }
    assert!(holes > 10 && islands > 10, "{holes} {islands}");
}

#[test]
fn on_level_ground_an_isochrone_is_a_circle_and_a_corridor_an_ellipse() {
    // Cells of about 7 by 11 m.
    let degrees = [8.0, 1e-4, 0.0, 50.0, 0.0, -1e-4];
    let frame = Frame::new(260, 140, degrees, Some("EPSG:4326".parse().unwrap())).unwrap();
    let planner = Planner::new(
        &Terrain::from_fn(frame.clone(), |_, _| 0.0),
        Vehicle::land(),
    );
    let planner = planner.moves(Moves::FortyEight);
    let reach = planner.reach_within(cell(130, 70), 600.0).unwrap();
    for (region, radius_m) in reach
        .isochrones(&[250.0, 600.0])
        .unwrap()
        .iter()
        .zip([250.0, 600.0])
    {
        let disc_m2 = PI * radius_m * radius_m;
        assert_near(region.area_m2(), 0.99 * disc_m2, 0.01 * disc_m2, "the disc");
    }
    assert!(
        reach
            .isochrones(&[601.0])
            .unwrap_err()
            .to_string()
            .contains("`max-cost")
    );

    let (from, to) = (cell(40, 70), cell(220, 70));
    let corridor = planner.corridor(from, to, 20.0).unwrap();
    let focus_m = frame.distance_m(from, to) / 2.0;
    let ellipse_m2 = PI * 1.2 * focus_m * focus_m * (1.2_f64 * 1.2 - 1.0).sqrt();
    assert_near(corridor.best_cost(), 2.0 * focus_m, 0.5, "the best");
    assert_near(
        corridor.region().area_m2(),
        0.98 * ellipse_m2,
        0.02 * ellipse_m2,
        "the ellipse",
    );
}

#[test]
fn a_corridor_is_what_two_whole_searches_add_up_to() {
    let mut within = 0;
    for seed in 0..9 {
        let planner = varied_planner(seed);
        let ends = random_places(&mut Rng::with_seed(seed), 2);
        let outward = planner.reach(ends[0]).unwrap();
        let (Some(best), corridor) = (
            outward.cost_at(ends[1]),
            planner.corridor(ends[0], ends[1], 15.0),
        ) else {
            assert!(matches!(
                planner.corridor(ends[0], ends[1], 15.0),
                Err(Error::NoRoute(_))
            ));
            continue;
        };
        if best == 0.0 {
            assert!(matches!(corridor, Err(Error::Setting { .. })));
            continue;
        }
        let corridor = corridor.unwrap();
        assert_same_cost(corridor.best_cost(), best, seed);
        assert_keeps_limits(&planner, corridor.best_path());
        let there = outward.costs().unwrap();
        let onward = planner
            .reach_to(ends[1], ANY_COST)
            .unwrap()
            .costs()
            .unwrap();
        let frame = planner.terrain().frame();
        let is_beside_the_best = |at: GridPoint| {
            corridor
                .best_path()
                .profile()
                .iter()
                .any(|sample| frame.distance_m(sample.at, at) < 25.0)
        };
        for (index, found) in corridor.excess_percent().unwrap().into_iter().enumerate() {
            let expected = 100.0 * (f64::from(there[index] + onward[index]) / best - 1.0);
            let what = format!("seed {seed}, cell {index}: {found} for {expected}");
            if found == 0.0 {
                assert!(
                    expected < 0.05 || is_beside_the_best(cell_of(index)),
                    "{what}"
                );
            } else if expected < 14.99 {
                assert_near(found.into(), expected, 0.01, what);
                within += 1;
            } else {
                assert!(found.is_nan() || expected < 15.01, "{what}");
            }
        }
    }
    assert!(within > 1000, "{within}");
}

#[test]
fn a_goal_behind_a_wall_has_no_corridor_and_no_cost() {
    let terrain = flat(40, 20);
    let wall = Layer::from_fn(terrain.frame(), |column, _| f32::from(column == 25));
    let planner = Planner::new(&terrain, Vehicle::land()).avoid(wall);
    let Err(Error::NoRoute(failure)) = planner.corridor(cell(5, 10), cell(35, 10), 5.0) else {
        panic!("a corridor through a wall");
    };
    assert_eq!(failure.nearest().x, terrain.frame().to_map(cell(24, 10)).x);
    let sites = [5, 15, 35].map(|column| Place::new(cell(column, 10)));
    let matrix = planner.matrix(&sites, &sites, ANY_COST).unwrap();
    let row = |start| [0, 1, 2].map(|goal| matrix.cost(start, goal).map(f64::round));
    assert_eq!(
        [row(0), row(2)],
        [[Some(0.0), Some(100.0), None], [None, None, Some(0.0)]]
    );
    assert_eq!(
        planner.matrix(&sites, &sites, 99.0).unwrap().cost(0, 1),
        None
    );
}

#[test]
fn a_matrix_holds_the_costs_of_plans_whichever_way_it_searches() {
    let mut routed = 0;
    for seed in 0..6 {
        let planner = varied_planner(seed);
        let mut sites = random_places(&mut Rng::with_seed(seed), 3);
        sites.extend([20.2, 20.7].map(|column| Place::new(GridPoint::new(column, 20.4))));
        for (starts, goals) in [(&sites[..], &sites[2..]), (&sites[2..], &sites[..])] {
            let matrix = planner.matrix(starts, goals, ANY_COST).unwrap();
            assert_eq!(matrix.shape(), (starts.len(), goals.len()));
            for (index, &found) in matrix.costs().iter().enumerate() {
                let (start, goal) = (starts[index / goals.len()], goals[index % goals.len()]);
                // With its own choice of moves, a short plan may also use places within cells.
                let expected = match seed % 3 {
                    2 => planner.reach(start).unwrap().cost_at(goal),
                    _ => planner.plan(start, goal).ok().map(|plan| plan.raw().cost()),
                };
                assert_same_cost(
                    found,
                    expected.unwrap_or(f64::NAN),
                    format!("seed {seed}, pair {index}"),
                );
                routed += usize::from(found > 0.0);
            }
        }
    }
    assert!(routed > 80, "{routed}");
}

#[test]
fn a_route_that_costs_nothing_has_no_more_points_than_its_raw_path() {
    let planner = varied_planner(3);
    let sites = random_places(&mut Rng::with_seed(3), 6);
    let plans = sites
        .array_windows()
        .map(|&[from, to]| planner.plan(from, to));
    let free: Vec<_> = plans
        .flatten()
        .filter(|it| it.raw().cost() == 0.0)
        .collect();
    assert!(!free.is_empty());
    assert!(
        free.iter()
            .all(|plan| plan.route().len() <= plan.raw().len())
    );
}

#[test]
fn a_matrix_and_a_corridor_search_no_further_than_their_places() {
    let sites = [1000, 1040].map(|column| Place::new(cell(column, 1000)));
    for moves in [Moves::Eight, Moves::Adaptive] {
        let planner = Planner::new(&flat(2000, 2000), Vehicle::land());
        let planner = planner.moves(moves).max_expansions(100_000);
        assert_near(
            planner.matrix(&sites, &sites, ANY_COST).unwrap().costs()[1],
            400.0,
            0.1,
            "the cost",
        );
        assert_near(
            planner
                .corridor(sites[0], sites[1], 10.0)
                .unwrap()
                .best_cost(),
            400.0,
            0.1,
            "the best",
        );
    }
}

#[test]
fn every_analysis_can_be_cancelled_and_refuses_what_it_cannot_answer() {
    let cancel = Cancel::new();
    let planner = Planner::new(&flat(50, 50), Vehicle::land()).cancel_with(&cancel);
    let sites = [5, 40].map(|column| Place::new(cell(column, 10)));
    for (error, flag) in [
        (planner.reach_from_any(&[], ANY_COST).err(), "`from"),
        (planner.matrix(&sites, &[], ANY_COST).err(), "`to"),
        (planner.matrix(&sites, &sites, f64::NAN).err(), "`max-cost"),
        (planner.corridor(sites[0], sites[1], -1.0).err(), "`within"),
        (planner.corridor(sites[0], sites[0], 5.0).err(), "`to"),
    ] {
        assert!(error.unwrap().to_string().starts_with(flag), "{flag}");
    }
    let reach: Reach = planner.reach_from_any(&sites, ANY_COST).unwrap();
    cancel.cancel();
    for error in [
        planner.reach_to_any(&sites, ANY_COST).err(),
        planner.matrix(&sites, &sites, ANY_COST).err(),
        planner.corridor(sites[0], sites[1], 5.0).err(),
        reach.nearest().err(),
        reach.isochrones(&[100.0]).err(),
    ] {
        assert!(matches!(error, Some(Error::Stopped(Stopped::Cancelled))));
    }
}
