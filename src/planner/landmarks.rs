//! Chooses landmarks and finds their costs to every cell, for a planner that will answer many
//! queries. They lie round the rim of the largest connected ground, where they bound the most.

use std::f64::consts::TAU;
use std::sync::Arc;

use nalgebra::Vector2;
use rayon::prelude::*;

use super::budget::SearchLimits;
use crate::error::Result;
use crate::grid::{Cell, Direction, Field, Flood, Grid, Landmarks};

/// More sharpen the heuristic little, and each takes 2 bytes a cell.
const LANDMARK_COUNT: usize = 12;
/// The places from which the largest connected ground is looked for.
const SEED_COUNT: u32 = 24;
/// Those places step by these fractions of the raster, which spreads any number of them evenly
/// (the R2 sequence: Roberts, 2018).
const SEED_STEPS: [f64; 2] = [0.754_877_666, 0.569_840_291];
/// About this many cells of that ground are looked at for its rim.
const SAMPLED_CELLS: usize = 200_000;
/// All the landmarks together take about this many times the memory of one search.
const SEARCHES_OF_MEMORY: usize = 5;

/// `None` for a route with its own heights, whose cost the grid does not know.
pub(super) fn find_landmarks(
    grid: &Arc<Grid>,
    limits: &SearchLimits,
) -> Result<Option<Arc<Landmarks>>> {
    let grid = &grid.preferred().without_facings();
    let legs = grid.legs(Direction::Forwards);
    if legs.raised().is_some() {
        return Ok(None);
    }
    let last = legs.terrain.frame().last();
    let places = rim_of(&largest_ground(grid, limits)?, last);
    let fields = |direction: Direction| -> Result<Vec<Field>> {
        let places = places.par_iter();
        places
            .map(|&cell| field(grid, direction, cell, limits))
            .collect()
    };
    let outward = fields(Direction::Forwards)?;
    let mut inward = None;
    if !legs.is_symmetric() {
        inward = Some(fields(Direction::Backwards)?);
    }
    let all = outward.iter().chain(inward.iter().flatten());
    let bytes = all.map(Field::bytes).sum();
    let has_any = !outward.is_empty();
    Ok(has_any.then(|| {
        Arc::new(Landmarks {
            outward,
            inward,
            bytes,
        })
    }))
}

/// A sample of the cells of the largest flood from a scatter of places.
fn largest_ground(grid: &Arc<Grid>, limits: &SearchLimits) -> Result<Vec<Cell>> {
    let last = grid.legs(Direction::Forwards).terrain.frame().last();
    let mut largest: Option<Field> = None;
    let mut largest_count = 0;
    for seed in 0..SEED_COUNT {
        let fractions =
            Vector2::from(SEED_STEPS).map(|step| (0.5 + step * f64::from(seed)).fract());
        let cell = last.component_mul(&fractions).map(|cells| cells as u32);
        let is_known = largest
            .as_ref()
            .is_some_and(|field| field.cost(cell).is_some());
        let cannot_be_beaten = largest_count as f64 >= last.product() / 2.0;
        if is_known || cannot_be_beaten {
            continue;
        }
        let field = field(grid, Direction::Forwards, cell, limits)?;
        let count = field.reached_count();
        if count > largest_count {
            largest_count = count;
            largest = Some(field);
        }
    }
    let cells = largest.iter().flat_map(Field::cells);
    Ok(cells.step_by(1 + largest_count / SAMPLED_CELLS).collect())
}

/// The costs between one cell and all the others.
fn field(
    grid: &Arc<Grid>,
    direction: Direction,
    from: Cell,
    limits: &SearchLimits,
) -> Result<Field> {
    let legs = grid.legs(direction);
    let go_on = |bytes: usize| limits.allow(0, || SEARCHES_OF_MEMORY * bytes + grid.bytes());
    let last = legs.terrain.frame().last().map(|cells| cells as u32);
    let mut flood = Flood::new(grid.edges(direction).clone(), vec![(from, 0.0)], None);
    while flood.advance(f32::INFINITY) {
        go_on(flood.bytes())?;
    }
    legs.health()?;
    Ok(Field::new(last, flood.tiles()))
}

/// The cell farthest from the middle in each of some directions.
fn rim_of(cells: &[Cell], last: Vector2<f64>) -> Vec<Cell> {
    let on_unit_square = |cell: &Cell| cell.cast::<f64>().component_div(&last);
    let middle = cells.iter().map(on_unit_square).sum::<Vector2<f64>>() / cells.len() as f64;
    let mut farthest = [None::<(f64, Cell)>; LANDMARK_COUNT];
    for cell in cells {
        let outwards = on_unit_square(cell) - middle;
        let fraction_of_circle = outwards.y.atan2(outwards.x) / TAU + 0.5;
        let sector = (fraction_of_circle * LANDMARK_COUNT as f64) as usize % LANDMARK_COUNT;
        if farthest[sector].is_none_or(|(distance, _)| outwards.norm() > distance) {
            farthest[sector] = Some((outwards.norm(), *cell));
        }
    }
    farthest
        .into_iter()
        .flatten()
        .map(|(_, cell)| cell)
        .collect()
}
