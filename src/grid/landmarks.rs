//! Landmarks: the ALT heuristic (A*, landmarks, triangle inequality) of Goldberg and Harrelson (2005).
//!
//! The exact costs between a landmark `L` and every cell are found once. For any cell and goal, then,
//!
//! ```text
//! cost(cell, goal) >= cost(L, goal) - cost(L, cell)     by the costs outward from L
//! cost(cell, goal) >= cost(cell, L) - cost(goal, L)     by the costs inward to it
//! ```
//!
//! Unlike a straight line, these bounds know of the cliffs and detours on the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use nalgebra::Vector2;
use rustc_hash::FxHashMap;

use super::edges::{Edges, HeldTiles};
use super::flood::Flood;
use super::tile::{AREA, Cell, Tile, cell_at, cell_of, index_of, tile_of};
use crate::search::pause_in_a_slice;
use crate::terrain::Window;

/// Stands for an infinite cost, which is what a cast to `u16` turns into it.
const UNREACHED: u16 = u16::MAX;
/// The units in a field's greatest cost. Rounding cannot lift it from here to [`UNREACHED`].
const MOST_UNITS: u16 = UNREACHED - 2;
/// A fall in cost that mending can miss: one unit for the rounding at each end of an edge.
const WEAR_AN_EDIT_UNITS: u16 = 2;
/// Each bound takes a pass over every tile that a query touches, so it uses only those that say most about its start.
const BOUNDS_PER_QUERY: usize = 3;
/// Covers the rounding of edges and of their sums, as a fraction of the greatest cost.
const ROUNDING_FRACTION: f32 = 1.5e-4;

/// The cost between one landmark and every cell, rounded down to a whole number of units to halve its memory.
#[derive(Clone)]
pub(crate) struct Field {
    pub landmark: Cell,
    /// Row by row. A tile that was not reached has no costs.
    tiles: Arc<Vec<Option<Arc<[u16; AREA]>>>>,
    tiles_across: usize,
    /// The cost of one unit.
    unit: f32,
    /// The units of rounding that mending has added to each bound.
    pub wear_units: u16,
}

impl Field {
    /// From a flood that has spread from the landmark over all that it reaches.
    pub async fn new(landmark: Cell, last_cell: Cell, flood: &Flood) -> Self {
        let flooded = Vec::from_iter(flood.tiles());
        let mut greatest = f32::MIN_POSITIVE;
        for (_, costs) in &flooded {
            greatest = greatest.max(greatest_finite(costs));
            pause_in_a_slice().await;
        }
        let unit = greatest / f32::from(MOST_UNITS);
        let tile_counts = tile_of(last_cell).map(|last| last as usize + 1);
        let mut tiles = vec![None; tile_counts.product()];
        for (tile, costs) in flooded {
            tiles[tile.y as usize * tile_counts.x + tile.x as usize] =
                Some(Arc::new(costs.map(|cost| (cost / unit) as u16)));
            pause_in_a_slice().await;
        }
        Self {
            landmark,
            tiles: Arc::new(tiles),
            tiles_across: tile_counts.x,
            unit,
            wear_units: 0,
        }
    }

    /// Keeps its bounds true after the edges that leave a window have changed. `None` if that takes more than `most_cells`.
    ///
    /// The bounds need only that no edge costs less than the rise in cost along it. So costs are never raised, and are
    /// lowered by Dijkstra's algorithm from the edges that now break that. A cost was rounded down by up to a unit, and a
    /// fall that this could hide is left to the slack.
    pub fn mended(
        &self,
        edges: &Edges,
        held: &mut HeldTiles,
        window: Window,
        most_cells: usize,
    ) -> Option<Self> {
        let upper = |cell: Cell| {
            self.units_at(cell)
                .map_or(f32::INFINITY, |units| f32::from(units) + 1.0)
        };
        let is_inside = |cell: Cell| {
            window
                .overlap(Window::new(cell.x as usize, cell.y as usize, 1, 1))
                .is_some()
        };
        let mut lowered: FxHashMap<Cell, f32> = FxHashMap::default();
        let mut waiting = BinaryHeap::new();
        let mut sources = window.blocks(1).map(Vector2::cast::<u32>);
        while let Some((from, units)) =
            sources.next().map(|cell| (cell, upper(cell))).or_else(|| {
                // Floats that are not negative sort as their bits do.
                waiting
                    .pop()
                    .map(|Reverse((bits, x, y))| (Cell::new(x, y), f32::from_bits(bits)))
            })
        {
            if units.is_infinite() || lowered.get(&from).is_some_and(|&least| least < units) {
                continue;
            }
            held.leaving(edges, from, |to, cost| {
                let offered = units + cost as f32 / self.unit;
                let known = upper(to) - if is_inside(to) { 0.0 } else { 1.0 };
                if offered < known && lowered.get(&to).is_none_or(|&least| offered < least) {
                    lowered.insert(to, offered);
                    waiting.push(Reverse((offered.to_bits(), to.x, to.y)));
                }
            });
            if lowered.len() > most_cells {
                return None;
            }
        }
        let mut mended = self.clone();
        mended.wear_units += WEAR_AN_EDIT_UNITS;
        for (cell, units) in lowered {
            let units = (units as u16).min(MOST_UNITS);
            if self.units_at(cell).is_none_or(|known| units < known) {
                let number = self.number_of(tile_of(cell));
                let tile = Arc::make_mut(&mut mended.tiles)[number]
                    .get_or_insert_with(|| Arc::new([UNREACHED; AREA]));
                Arc::make_mut(tile)[index_of(cell)] = units;
            }
        }
        Some(mended)
    }

    #[inline]
    fn units_at(&self, cell: Cell) -> Option<u16> {
        Some(self.units(tile_of(cell_of(cell)))?[index_of(cell)])
            .filter(|&units| units != UNREACHED)
    }

    /// A cell's cost, if it is reached.
    pub fn cost(&self, cell: Cell) -> Option<f32> {
        Some(f32::from(self.units_at(cell)?) * self.unit)
    }

    /// Every cell that is reached.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        let tiles = self.tiles.iter().enumerate();
        let reached = tiles.filter_map(|(number, units)| Some((number, units.as_deref()?)));
        reached.flat_map(|(number, units)| {
            let column = number % self.tiles_across;
            let row = number / self.tiles_across;
            let tile = Tile::new(column as u32, row as u32);
            (0..AREA)
                .filter(|&index| units[index] != UNREACHED)
                .map(move |index| cell_at(tile, index))
        })
    }

    pub fn reached_count(&self) -> usize {
        let reached_in = |units: &[u16; AREA]| units.iter().filter(|&&at| at != UNREACHED).count();
        let tiles = self.tiles.iter().flatten();
        tiles.map(|units| reached_in(units)).sum()
    }

    pub fn bytes(&self) -> usize {
        self.tiles.iter().flatten().count() * size_of::<[u16; AREA]>()
    }

    fn number_of(&self, tile: Tile) -> usize {
        tile.y as usize * self.tiles_across + tile.x as usize
    }

    fn units(&self, tile: Tile) -> Option<&[u16; AREA]> {
        self.tiles.get(self.number_of(tile))?.as_deref()
    }
}

fn greatest_finite(costs: &[f32; AREA]) -> f32 {
    let finite = |&cost: &f32| if cost < f32::INFINITY { cost } else { 0.0 };
    costs.iter().map(finite).fold(0.0, f32::max)
}

/// The fields of all landmarks.
pub(crate) struct Landmarks {
    /// The costs from each landmark.
    pub outward: Vec<Field>,
    /// The costs to each, unless every edge costs the same both ways.
    pub inward: Option<Vec<Field>>,
    /// The memory that they take.
    pub bytes: usize,
}

/// Which of a landmark's two fields is meant.
#[derive(Clone, Copy)]
enum FieldDirection {
    Outward,
    Inward,
}

/// One landmark's bound on the cost from a cell to a goal: `offset + slope * the cell's units`.
#[derive(Clone, Copy)]
pub(super) struct LandmarkBound {
    landmark: usize,
    direction: FieldDirection,
    offset: f32,
    slope: f32,
    /// Its value at the query's start, by which bounds are ranked.
    at_start: f32,
}

impl Landmarks {
    pub fn new(outward: Vec<Field>, inward: Option<Vec<Field>>) -> Self {
        let all = outward.iter().chain(inward.iter().flatten());
        Self {
            bytes: all.map(Field::bytes).sum(),
            outward,
            inward,
        }
    }

    /// Whether the landmarks show that no path leads from any of `entries` to any of `exits`.
    pub fn separate(&self, entries: &[Cell], exits: &[Cell]) -> bool {
        // A landmark that reaches a cell reaches all that the cell does.
        let is_reached = |cell: &Cell| self.outward[0].cost(*cell).is_some();
        entries.iter().all(is_reached) && !exits.iter().any(is_reached)
    }

    /// The most telling bounds on the way from `start` out of the graph by any of `exits`, each with its last cost.
    pub(super) fn bounds(&self, start: Cell, exits: &[(Cell, f32)]) -> Vec<LandmarkBound> {
        let mut bounds = Vec::new();
        for landmark in 0..self.outward.len() {
            for direction in [FieldDirection::Outward, FieldDirection::Inward] {
                bounds.extend(self.bound(landmark, direction, start, exits));
            }
        }
        bounds.sort_by(|a, b| b.at_start.total_cmp(&a.at_start));
        bounds.truncate(BOUNDS_PER_QUERY);
        bounds
    }

    /// Raises a tile's estimates to the bounds. An unreached cell counts as the farthest, which is still a bound.
    #[inline(always)]
    pub(super) fn raise(&self, bounds: &[LandmarkBound], tile: Tile, estimates: &mut [f32]) {
        for bound in bounds {
            let Some(units) = self.field(bound.landmark, bound.direction).units(tile) else {
                continue;
            };
            for (estimate, &units) in estimates.iter_mut().zip(units) {
                let least = f32::from(units) * bound.slope + bound.offset;
                // It vectorises, where `f32::max` would also look for NaN.
                *estimate = if least > *estimate { least } else { *estimate };
            }
        }
    }

    /// One field's bound, unless the field does not reach the ends.
    fn bound(
        &self,
        landmark: usize,
        direction: FieldDirection,
        start: Cell,
        exits: &[(Cell, f32)],
    ) -> Option<LandmarkBound> {
        let field = self.field(landmark, direction);
        // Both inequalities are `sign * (the goal's cost - the cell's)`.
        let sign = match direction {
            FieldDirection::Outward => 1.0,
            FieldDirection::Inward => -1.0,
        };
        let through = |&(cell, last_cost): &(Cell, f32)| match field.cost(cell) {
            Some(cost) => sign * cost + last_cost,
            None => sign * f32::INFINITY,
        };
        // One unit is for rounding down to units.
        let slack = field.unit
            * (1.0 + f32::from(field.wear_units) + ROUNDING_FRACTION * f32::from(UNREACHED));
        let offset = exits.iter().map(through).reduce(f32::min)? - slack;
        if !offset.is_finite() {
            return None;
        }
        Some(LandmarkBound {
            landmark,
            direction,
            offset,
            slope: -sign * field.unit,
            at_start: offset - sign * field.cost(start)?,
        })
    }

    fn field(&self, landmark: usize, direction: FieldDirection) -> &Field {
        match (direction, &self.inward) {
            (FieldDirection::Inward, Some(inward)) => &inward[landmark],
            _ => &self.outward[landmark],
        }
    }
}
