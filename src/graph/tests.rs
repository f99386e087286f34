//! The row check against the scalar one, and the adaptive moves against all of them.

use std::collections::HashSet;
use std::sync::Arc;

use fearless_simd::Level;
use nalgebra::{Point2, Vector2};

use super::{Cell, Edges, Moves, kernel, tile_of, track_cost};
use crate::vehicle::{Obstacles, Rules};
use crate::{Frame, GridPoint, Layer, Limit, Objective, Terrain, Vehicle, Zone};

/// One cell more than a tile each way, so that the raster's edge is also a tile's.
const WIDTH: usize = 45;
const HEIGHT: usize = 33;

fn random_rules(seed: u64) -> Rules {
    let mut random = fastrand::Rng::with_seed(seed);
    let skew = if seed.is_multiple_of(3) { 3.0 } else { 0.0 };
    let frame = Frame::new(
        WIDTH,
        HEIGHT,
        [0.0, 10.0, skew, 0.0, 0.0, -8.0 - 4.0 * random.f64()],
        None,
    )
    .unwrap();
    let mut cells = |value: &dyn Fn(f32, f32) -> f32| {
        (0..WIDTH * HEIGHT)
            .map(|index| value((index % WIDTH + index / WIDTH / 2) as f32, random.f32()))
            .collect::<Vec<_>>()
    };
    let heights = cells(&|along, chance| {
        if chance < 0.004 {
            f32::NAN
        } else {
            14.0 * (along / 5.0).sin() + 2.0 * chance
        }
    });
    let mask = Layer::from_values(&frame, cells(&|_, chance| f32::from(chance < 0.01))).unwrap();
    let factors = Layer::from_values(
        &frame,
        cells(&|_, chance| {
            if chance < 0.005 {
                f32::NAN
            } else {
                3.0 * chance
            }
        }),
    )
    .unwrap();
    let zone = Zone::new(
        [(5.0, 5.0), (15.5, 8.0), (9.0, 20.0)].map(|(column, row)| GridPoint::new(column, row)),
    );
    let vehicle = [
        Vehicle::tank()
            .with(Limit::MaxDescent, 12.0)
            .with(Limit::MaxSideSlope, 14.0),
        Vehicle::hiker().with(Limit::MaxClimb, 9.0),
        Vehicle::rover()
            .with(Limit::Margin, 7.0)
            .minimizing(Objective::Energy),
        Vehicle::helicopter().with(Limit::Ceiling, 62.0),
        Vehicle::land()
            .with(Limit::MaxCutFill, 2.0)
            .with(Limit::MaxSideSlope, 15.0),
    ][seed as usize % 5]
        .clone();
    let obstacles = match seed % 2 {
        0 => Obstacles::new(&frame, &[], None, &[]),
        _ => Obstacles::new(&frame, &[mask], Some(&factors), &[zone]),
    };
    Rules::new(
        &Terrain::from_heights(frame, heights).unwrap(),
        &vehicle,
        obstacles.unwrap(),
        None,
    )
}

fn cells() -> impl Iterator<Item = Cell> {
    (0..HEIGHT as u32).flat_map(|row| (0..WIDTH as u32).map(move |column| Cell::new(column, row)))
}

fn scalar(rules: &Rules, cell: Cell, step: Vector2<i32>) -> Option<f64> {
    let from = Point2::from(cell.cast());
    track_cost(rules, from, from + step.cast())
}

/// The same rules with every slope limit moved by a hair, between which rounding may fall either way.
fn nudged(rules: &Rules, by: f64) -> Rules {
    let mut rules = rules.clone();
    for grade in [
        &mut rules.climb_grade,
        &mut rules.descent_grade,
        &mut rules.side_grade,
        &mut rules.slope_grade,
    ] {
        *grade += by;
    }
    rules
}

#[test]
fn the_row_check_equals_the_scalar_check() {
    let (mut open, mut closed) = (0, 0);
    for seed in 0..10 {
        let rules = if seed == 6 {
            random_rules(seed).reversed()
        } else {
            random_rules(seed)
        };
        let (strict, edges) = (
            nudged(&rules, -5e-5),
            Edges::new(Arc::new(rules.clone()), Moves::FortyEight, usize::MAX),
        );
        for cell in cells() {
            let (tile, index) = tile_of(cell);
            let tile = edges.tile(tile);
            for step in Moves::FortyEight.list() {
                let edge = tile
                    .leaving(index)
                    .find(|edge| edge.step().offset() == step.step);
                let context = || format!("seed {seed}, cell {cell:?}, step {:?}", step.step);
                if let Some(edge) = edge {
                    let cost = scalar(&rules, cell, step.step)
                        .unwrap_or_else(|| panic!("wrongly open: {}", context()));
                    assert!(
                        (f64::from(edge.cost()) / cost - 1.0).abs() < 1.5e-4,
                        "{} for {cost}: {}",
                        edge.cost(),
                        context()
                    );
                    open += 1;
                } else {
                    assert_eq!(
                        scalar(&strict, cell, step.step),
                        None,
                        "wrongly closed: {}",
                        context()
                    );
                    closed += 1;
                }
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
        let [best, plainest] = [Level::new(), Level::baseline()].map(|level| {
            kernel::build(
                level,
                &random_rules(seed),
                Moves::Adaptive,
                Vector2::zeros(),
            )
        });
        assert!(best == plainest, "seed {seed}");
    }
}

#[test]
fn each_allowed_long_move_is_an_edge_or_can_be_made_of_shorter_edges() {
    for seed in [0, 1, 5, 6] {
        let rules = random_rules(seed);
        let (strict, edges) = (
            nudged(&rules, -5e-5),
            Edges::new(Arc::new(rules.clone()), Moves::Adaptive, usize::MAX),
        );
        let mut joined = HashSet::new();
        let (mut kept, mut made_of_shorter) = (0, 0);
        for (number, step) in Moves::Adaptive.list().iter().enumerate() {
            for cell in cells() {
                let (tile, index) = tile_of(cell);
                let is_edge = edges
                    .tile(tile)
                    .leaving(index)
                    .any(|edge| edge.step().offset() == step.step);
                let from = cell.cast::<i32>();
                let then = |a: usize, b: usize| {
                    joined.contains(&(from, a))
                        && joined.contains(&(from + Moves::Adaptive.list()[a].step, b))
                };
                let is_made = step.halves.is_some_and(|[a, b]| then(a, b) || then(b, a));
                assert!(
                    !is_edge || scalar(&rules, cell, step.step).is_some(),
                    "seed {seed}: {cell:?} by {:?} is open",
                    step.step
                );
                assert!(
                    is_edge || is_made || scalar(&strict, cell, step.step).is_none(),
                    "seed {seed}: {cell:?} by {:?}",
                    step.step
                );
                (kept, made_of_shorter) = (
                    kept + u32::from(is_edge && number >= 16),
                    made_of_shorter + u32::from(!is_edge && is_made),
                );
                if is_edge || is_made {
                    joined.insert((from, number));
                }
            }
        }
        assert!(
            kept > 0 && made_of_shorter > kept,
            "seed {seed}: {kept} long moves kept, {made_of_shorter} left out"
        );
    }
}
