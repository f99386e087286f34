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

use super::tile::{AREA, Cell, Tile, cell_at, cell_of, index_of, tile_of};

/// Stands for an infinite cost, which is what a cast to `u16` turns into it.
const UNREACHED: u16 = u16::MAX;
/// The units in a field's greatest cost. Rounding cannot lift it from here to [`UNREACHED`].
const MOST_UNITS: u16 = UNREACHED - 2;
/// Each bound takes a pass over every tile that a query touches, so it uses only those that say most about its start.
const BOUNDS_PER_QUERY: usize = 3;
/// Covers the rounding of edges and of their sums, as a fraction of the greatest cost.
const ROUNDING_FRACTION: f32 = 1.5e-4;

/// The cost between one landmark and every cell, rounded down to a whole number of units to halve its memory.
pub(crate) struct Field {
    /// Row by row. A tile that was not reached has no costs.
    tiles: Vec<Option<Box<[u16; AREA]>>>,
    tiles_across: usize,
    /// The cost of one unit.
    unit: f32,
}

impl Field {
    /// `tiles` gives the reached ones with their costs, which are infinite for the cells that are not reached.
    pub fn new<'a>(
        last_cell: Cell,
        tiles: impl Iterator<Item = (Tile, &'a [f32; AREA])> + Clone,
    ) -> Self {
        let greatest = tiles
            .clone()
            .map(|(_, costs)| greatest_finite(costs))
            .fold(f32::MIN_POSITIVE, f32::max);
        let unit = greatest / f32::from(MOST_UNITS);
        let tile_counts = tile_of(last_cell).map(|last| last as usize + 1);
        let mut field = Self {
            tiles: vec![None; tile_counts.product()],
            tiles_across: tile_counts.x,
            unit,
        };
        for (tile, costs) in tiles {
            let number = field.number_of(tile);
            field.tiles[number] = Some(Box::new(costs.map(|cost| (cost / unit) as u16)));
        }
        field
    }

    /// A cell's cost, if it is reached.
    pub fn cost(&self, cell: Cell) -> Option<f32> {
        let units = self.units(tile_of(cell_of(cell)))?[index_of(cell)];
        (units != UNREACHED).then(|| f32::from(units) * self.unit)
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
        let slack = field.unit * (1.0 + ROUNDING_FRACTION * f32::from(UNREACHED));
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
