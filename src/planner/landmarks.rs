//! Chooses landmarks and finds their costs to every cell, for a planner that will answer many
//! queries. They lie round the rim of the largest connected ground, where they bound the most.

use std::f64::consts::TAU;
use std::sync::Arc;

use nalgebra::Vector2;

use super::budget::SearchLimits;
use crate::error::Result;
use crate::grid::{Cell, Direction, Edges, Field, Flood, Grid, HeldTiles, Landmarks};
use crate::search::{Job, all, pause_in_a_slice};
use crate::terrain::Window;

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
/// Where an edit lowers more cells than this, a flood of the whole field is the quicker way to mend it.
const MOST_MENDED_CELLS: usize = 30_000;
/// A field is found again once mending has blunted its bounds by about 1% of its greatest cost.
const MOST_WEAR_UNITS: u16 = 600;

/// `None` for a route with its own heights, whose cost the grid does not know.
pub(super) async fn find_landmarks(
    grid: &Arc<Grid>,
    limits: &SearchLimits,
) -> Result<Option<Arc<Landmarks>>> {
    let grid = &grid.preferred().without_facings();
    let legs = grid.legs(Direction::Forwards);
    if legs.raised().is_some() {
        return Ok(None);
    }
    let last = legs.terrain.frame().last();
    let places = rim_of(&largest_ground(grid, limits).await?, last).await;
    let fields = |direction| {
        let jobs = places
            .iter()
            .map(|&cell| Job::new(field(grid, direction, cell, limits)));
        all(jobs.collect())
    };
    let outward: Vec<Field> = fields(Direction::Forwards)
        .await
        .into_iter()
        .collect::<Result<_>>()?;
    let mut inward = None;
    if !legs.is_symmetric() {
        inward = Some(
            fields(Direction::Backwards)
                .await
                .into_iter()
                .collect::<Result<_>>()?,
        );
    }
    Ok((!outward.is_empty()).then(|| Arc::new(Landmarks::new(outward, inward))))
}

/// The landmarks for a grid, from those of one that differed only for the legs that pass through a window.
pub(super) fn mend_landmarks(
    earlier: &Landmarks,
    grid: &Arc<Grid>,
    window: Window,
    limits: &SearchLimits,
) -> Result<Arc<Landmarks>> {
    let grid = &grid.preferred().without_facings();
    let legs = grid.legs(Direction::Forwards);
    let sources = Edges::cells_with_edges_through(legs, window);
    let is_local = sources.width * sources.height <= MOST_MENDED_CELLS;
    // Fields wear alike, and finding one again at each edit spreads that work out.
    let mut may_refresh = true;
    let mut mend = |fields: &[Field], direction| -> Result<Vec<Field>> {
        let mut held = HeldTiles::default();
        let mend_one = |old: &Field| {
            let is_worn = old.wear_units >= MOST_WEAR_UNITS && std::mem::take(&mut may_refresh);
            let mended = (is_local && !is_worn)
                .then(|| old.mended(grid.edges(direction), &mut held, sources, MOST_MENDED_CELLS));
            mended.flatten().map_or_else(
                || Job::new(field(grid, direction, old.landmark, limits)).finish(),
                Ok,
            )
        };
        fields.iter().map(mend_one).collect()
    };
    let outward = mend(&earlier.outward, Direction::Forwards)?;
    let inward = earlier
        .inward
        .as_ref()
        .map(|fields| mend(fields, Direction::Backwards))
        .transpose()?;
    legs.health()?;
    Ok(Arc::new(Landmarks::new(outward, inward)))
}

/// A sample of the cells of the largest flood from a scatter of places.
async fn largest_ground(grid: &Arc<Grid>, limits: &SearchLimits) -> Result<Vec<Cell>> {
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
        let field = field(grid, Direction::Forwards, cell, limits).await?;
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
async fn field(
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
        pause_in_a_slice().await;
    }
    legs.health()?;
    Ok(Field::new(from, last, &flood).await)
}

/// The cell farthest from the middle in each of some directions.
async fn rim_of(cells: &[Cell], last: Vector2<f64>) -> Vec<Cell> {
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
        pause_in_a_slice().await;
    }
    farthest
        .into_iter()
        .flatten()
        .map(|(_, cell)| cell)
        .collect()
}
