//! The kernel against the exact check, and the adaptive moves against all of them.

use std::collections::HashSet;

use fearless_simd::Level;
use nalgebra::{Point2, Vector2};

use super::build::build_sparse;
use super::graph::Edges;
use super::packed::Edge;
use crate::grid::moves::{Move, Moves};
use crate::grid::tile::{Cell, Tile, index_of, tile_of};
use crate::layers::Zone;
use crate::layers::ZoneSet;
use crate::legs::{Constraints, LegValidator, Obstacles};
use crate::terrain::{Frame, GridPoint, Layer, Terrain};
use crate::vehicle::{Limit, Objective, Vehicle};

const WIDTH: usize = 45;
/// One cell more than a tile, so that the raster's edge is also a tile's.
const HEIGHT: usize = 33;
/// Within this of a limit on a grade, rounding may fall either way.
const HAIR: f64 = 5e-5;
/// An edge's cost is rounded to single precision, and then up to make room for its hop.
const COST_TOLERANCE: f64 = 1.5e-4;

fn vehicle(seed: u64) -> Vehicle {
    match seed % 5 {
        0 => Vehicle::tank()
            .with_safe_pivots(false)
            .with(Limit::MaxDescent, 12.0)
            .with(Limit::MaxSideSlope, 14.0),
        1 => Vehicle::hiker().with(Limit::MaxClimb, 9.0),
        2 => Vehicle::rover()
            .with(Limit::Margin, 7.0)
            .minimizing(Objective::Energy),
        3 => Vehicle::helicopter().with(Limit::Ceiling, 62.0),
        _ => Vehicle::land()
            .with(Limit::MaxCutFill, 2.0)
            .with(Limit::MaxSideSlope, 15.0),
    }
}

/// Rough slanting ridges with a few voids. Odd seeds add a mask, cost factors and a zone.
fn random_legs(seed: u64) -> LegValidator {
    let mut random = fastrand::Rng::with_seed(seed);
    let skew_m = if seed.is_multiple_of(3) { 3.0 } else { 0.0 };
    let row_m = -8.0 - 4.0 * random.f64();
    let frame = Frame::new(WIDTH, HEIGHT, [0.0, 10.0, skew_m, 0.0, 0.0, row_m], None).unwrap();
    let mut raster = |value: &dyn Fn(f32, f32) -> f32| -> Vec<f32> {
        let along = |index: usize| (index % WIDTH + index / WIDTH / 2) as f32;
        (0..WIDTH * HEIGHT)
            .map(|index| value(along(index), random.f32()))
            .collect()
    };
    let void_if = |is_void: bool, value: f32| if is_void { f32::NAN } else { value };
    let heights =
        raster(&|along, chance| void_if(chance < 0.004, 14.0 * (along / 5.0).sin() + 2.0 * chance));
    let mask = raster(&|_, chance| f32::from(chance < 0.01));
    let factors = raster(&|_, chance| void_if(chance < 0.005, 3.0 * chance));

    let terrain = Terrain::from_heights(frame.clone(), heights).unwrap();
    let obstacles = if seed.is_multiple_of(2) {
        Obstacles::new(&terrain, &[], None, placed(&[], &terrain, &vehicle(seed)))
    } else {
        let mask = Layer::from_values(&frame, mask).unwrap();
        let factors = Layer::from_values(&frame, factors).unwrap();
        let corners = [(5.0, 5.0), (15.5, 8.0), (9.0, 20.0)];
        let zone = Zone::new(corners.map(|(column, row)| GridPoint::new(column, row)));
        Obstacles::new(
            &terrain,
            &[mask],
            Some(&factors),
            placed(&[zone], &terrain, &vehicle(seed)),
        )
    };
    LegValidator::new(Constraints::new(
        &terrain,
        &vehicle(seed),
        obstacles.unwrap(),
        None,
    ))
}

/// The same legs with every limit on a grade tightened by a hair, and a little more tolerance.
fn stricter(legs: &LegValidator) -> LegValidator {
    let mut constraints = Constraints::clone(legs);
    constraints.climb_grade -= HAIR;
    constraints.descent_grade -= HAIR;
    constraints.side_grade -= HAIR;
    constraints.slope_grade -= HAIR;
    // The kernel takes the round ends of a swath as an octagon, whose corners lie 8% outside them.
    constraints.tolerance_m *= 1.1;
    LegValidator::new(constraints)
}

fn cells() -> impl Iterator<Item = Cell> {
    (0..HEIGHT as u32).flat_map(|row| (0..WIDTH as u32).map(move |column| Cell::new(column, row)))
}

fn exact_cost(legs: &LegValidator, cell: Cell, grid_move: &Move) -> Option<f64> {
    let from = Point2::from(cell.cast());
    legs.track_cost(from, from + grid_move.offset.cast())
}

/// With a tolerance the grid leaves out the outermost centres, though a leg may stray into the half cell beyond them.
fn sure_cost(legs: &LegValidator, cell: Cell, grid_move: &Move) -> Option<f64> {
    let is_inside =
        |at: Vector2<i32>| at.min() > 0 && at.x < WIDTH as i32 - 1 && at.y < HEIGHT as i32 - 1;
    let is_tested = legs.tolerance_m == 0.0
        || is_inside(cell.cast()) && is_inside(cell.cast() + grid_move.offset);
    exact_cost(legs, cell, grid_move).filter(|_| is_tested)
}

fn find_edge(edges: &Edges, cell: Cell, grid_move: &Move) -> Option<Edge> {
    let tile = edges.tile(tile_of(cell));
    let mut leaving = tile.leaving(index_of(cell));
    leaving.find(|edge| edge.hop().offset() == grid_move.offset)
}

#[test]
fn the_kernel_equals_the_exact_check() {
    let mut open = 0;
    let mut closed = 0;
    for seed in 0..10 {
        let mut legs = random_legs(seed);
        if seed == 6 {
            legs = legs.reversed();
        }
        let strict = stricter(&legs);
        let edges = Edges::new(legs, Moves::FortyEight, usize::MAX);
        for cell in cells() {
            for grid_move in Moves::FortyEight.list() {
                let case = || format!("seed {seed}: {cell:?} by {:?}", grid_move.offset);
                let Some(edge) = find_edge(&edges, cell, grid_move) else {
                    let exact = sure_cost(&strict, cell, grid_move);
                    assert_eq!(exact, None, "wrongly closed: {}", case());
                    closed += 1;
                    continue;
                };
                let Some(exact) = exact_cost(&edges.legs, cell, grid_move) else {
                    panic!("wrongly open: {}", case());
                };
                let cost = f64::from(edge.cost());
                let error = (cost / exact - 1.0).abs();
                assert!(error < COST_TOLERANCE, "{cost} for {exact}: {}", case());
                open += 1;
            }
        }
    }
    assert!(
        open > 100_000 && closed > 100_000,
        "{open} open and {closed} closed"
    );
}

#[test]
fn every_instruction_set_builds_the_same_tile() {
    for seed in 0..5 {
        let legs = random_legs(seed);
        let build = |level| {
            build_sparse(
                level,
                &Edges::new(legs.clone(), Moves::Adaptive, 0),
                Tile::zeros(),
            )
            .finish()
        };
        assert!(
            build(Level::new()) == build(Level::baseline()),
            "seed {seed}"
        );
    }
}

#[test]
fn each_allowed_long_move_is_an_edge_or_can_be_made_of_shorter_edges() {
    let list = Moves::Adaptive.list();
    for seed in [0, 1, 5, 6] {
        let legs = random_legs(seed);
        let strict = stricter(&legs);
        let edges = Edges::new(legs, Moves::Adaptive, usize::MAX);
        let mut joined = HashSet::new();
        let mut kept = 0;
        let mut left_out = 0;
        for (number, grid_move) in list.iter().enumerate() {
            for cell in cells() {
                let case = || format!("seed {seed}: {cell:?} by {:?}", grid_move.offset);
                let from = cell.cast::<i32>();
                let then = |first: usize, second: usize| {
                    joined.contains(&(from, first))
                        && joined.contains(&(from + list[first].offset, second))
                };
                if find_edge(&edges, cell, grid_move).is_some() {
                    let exact = exact_cost(&edges.legs, cell, grid_move);
                    assert!(exact.is_some(), "wrongly open: {}", case());
                    kept += u32::from(number >= Moves::Adaptive.always_kept());
                } else if grid_move
                    .halves
                    .is_some_and(|[a, b]| then(a, b) || then(b, a))
                {
                    left_out += 1;
                } else {
                    let exact = sure_cost(&strict, cell, grid_move);
                    assert_eq!(exact, None, "wrongly closed: {}", case());
                    continue;
                }
                joined.insert((from, number));
            }
        }
        assert!(
            kept > 0 && left_out > kept,
            "seed {seed}: {kept} long moves kept, {left_out} left out"
        );
    }
}

/// In degrees far north, where the scale changes across a tile, and with margins from none to many cells.
#[test]
fn stencils_equal_the_exact_check_at_any_margin() {
    let crs = "EPSG:4326".parse().unwrap();
    let frame = Frame::new(
        WIDTH,
        HEIGHT,
        [10.0, 0.003, 0.0, 70.0, 0.0, -0.001],
        Some(crs),
    )
    .unwrap();
    let terrain = Terrain::from_fn(frame.clone(), |column, row| {
        if (column, row) == (20, 25) {
            200.0
        } else {
            0.0
        }
    });
    let mask = Layer::from_fn(&frame, |column, row| f32::from((column, row) == (2, 3)));
    let places =
        |cells: &[(f64, f64)]| Vec::from_iter(cells.iter().map(|&(x, y)| GridPoint::new(x, y)));
    let zones = [
        Zone::new(places(&[(30.0, -5.0), (60.0, 2.5), (33.3, 9.0)])),
        Zone::barrier(places(&[(-3.0, 20.0), (-0.8, 31.0), (4.0, 30.5)])),
        Zone::outside([Zone::circle(GridPoint::new(18.0, 16.0), 2900.0)]),
    ];
    for margin_m in [0.0, 55.0, 130.0, 800.0] {
        let vehicle = Vehicle::rover().with(Limit::Margin, margin_m);
        let obstacles = Obstacles::new(
            &terrain,
            std::slice::from_ref(&mask),
            None,
            placed(&zones, &terrain, &vehicle),
        );
        let legs = LegValidator::new(Constraints::new(
            &terrain,
            &vehicle,
            obstacles.unwrap(),
            None,
        ));
        assert_open_just_where_the_exact_check_is(&legs, &format!("{margin_m} m"));
    }
}

/// Corners on cells' centres and sides make moves touch walls and run along them.
#[test]
fn walls_equal_the_exact_check() {
    let transform = [10.0, 0.003, 0.0, 70.0, 0.0, -0.001];
    let frame = Frame::new(WIDTH, HEIGHT, transform, "EPSG:4326".parse().ok()).unwrap();
    let terrain = Terrain::from_fn(frame, |_, _| 0.0);
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let steps_a_cell = [1.0, 2.0, 1e6][seed as usize % 3];
        let margin_m = [0.0, 0.0, 20.0, 90.0][seed as usize % 4];
        let zone = |number: usize| {
            let middle = [WIDTH, HEIGHT].map(|size| size as f64 * random.f64());
            let corner = |_| {
                let anywhere = middle.map(|cells| cells + 10.0 * (random.f64() - 0.5));
                let [x, y] = anywhere.map(|cells| (cells * steps_a_cell).round() / steps_a_cell);
                GridPoint::new(x, y)
            };
            let corners = Vec::from_iter((0..5).map(corner));
            if number % 3 == 2 {
                Zone::barrier(corners)
            } else {
                Zone::new(corners)
            }
        };
        let zones = Vec::from_iter((0..12).map(zone));
        let vehicle = Vehicle::land().with(Limit::Margin, margin_m);
        let obstacles =
            Obstacles::new(&terrain, &[], None, placed(&zones, &terrain, &vehicle)).unwrap();
        let legs = LegValidator::new(Constraints::new(&terrain, &vehicle, obstacles, None));
        assert_open_just_where_the_exact_check_is(&legs, &format!("seed {seed}"));
    }
}

fn assert_open_just_where_the_exact_check_is(legs: &LegValidator, case: &str) {
    let edges = Edges::new(legs.clone(), Moves::FortyEight, usize::MAX);
    let mut counts = [0; 2];
    for cell in cells() {
        for grid_move in edges.moves.list() {
            let is_open = exact_cost(legs, cell, grid_move).is_some();
            let is_edge = find_edge(&edges, cell, grid_move).is_some();
            assert_eq!(
                is_edge, is_open,
                "{case}, {cell:?} by {:?}",
                grid_move.offset
            );
            counts[usize::from(is_open)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}

fn placed(zones: &[Zone], terrain: &Terrain, vehicle: &Vehicle) -> ZoneSet {
    match vehicle.flies() {
        true => ZoneSet::new(terrain, zones, f64::INFINITY).unwrap(),
        false => ZoneSet::for_land(terrain, zones).unwrap(),
    }
}
