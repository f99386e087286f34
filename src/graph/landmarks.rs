//! Exact costs from and to a few far places, which bound the cost between any two cells by the triangle inequality.

use fearless_simd::{f32x8, prelude::*};
use nalgebra::Vector2;

use super::edges::{Cell, SIDE, tile_of};

const AREA: usize = SIDE * SIDE;
const UNREACHED: u16 = u16::MAX;
/// A query uses the landmarks that say most about its start.
const USED_BY_A_QUERY: usize = 8;
/// Covers the rounding of edges and of their sums, as a share of the greatest cost.
const ROUNDING: f32 = 1.5e-4;

/// The cost between one landmark and every cell, rounded down to a whole number of units.
pub(crate) struct Field {
    tiles: Vec<Option<Box<[u16; AREA]>>>,
    tiles_across: usize,
    unit: f32,
}

impl Field {
    /// `tiles` are the reached ones with their costs, which are infinite for the cells that are not reached.
    pub fn new<Tiles: Iterator<Item = (Vector2<u32>, [f32; AREA])>>(
        last_cell: Cell,
        tiles: impl Fn() -> Tiles,
    ) -> Self {
        let finite = |cost: f32| if cost < f32::INFINITY { cost } else { 0.0 };
        let greatest = tiles()
            .map(|(_, costs)| costs.into_iter().map(finite).fold(0.0, f32::max))
            .fold(f32::MIN_POSITIVE, f32::max);
        let (size, unit) = (
            tile_of(last_cell).0.map(|last| last as usize + 1),
            greatest / f32::from(UNREACHED - 2),
        );
        let mut field = Self {
            tiles: vec![None; size.x * size.y],
            tiles_across: size.x,
            unit,
        };
        for (tile, costs) in tiles() {
            field.tiles[tile.y as usize * size.x + tile.x as usize] =
                Some(Box::new(costs.map(|cost| (cost / unit) as u16)));
        }
        field
    }

    fn tile(&self, tile: Vector2<u32>) -> Option<&[u16; AREA]> {
        self.tiles
            .get(tile.y as usize * self.tiles_across + tile.x as usize)?
            .as_deref()
    }

    pub fn cost(&self, cell: Cell) -> Option<f32> {
        let (tile, index) = tile_of(cell);
        Some(self.tile(tile)?[index])
            .filter(|&units| units != UNREACHED)
            .map(|units| f32::from(units) * self.unit)
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        let tiles = self
            .tiles
            .iter()
            .enumerate()
            .filter_map(|(tile, costs)| Some((tile, costs.as_deref()?)));
        tiles.flat_map(move |(tile, costs)| {
            let cell = move |index: usize| {
                Vector2::new(
                    tile % self.tiles_across * SIDE + index % SIDE,
                    tile / self.tiles_across * SIDE + index / SIDE,
                )
            };
            (0..AREA)
                .filter(|&index| costs[index] != UNREACHED)
                .map(move |index| cell(index).map(|cells| cells as u32))
        })
    }

    pub fn bytes(&self) -> usize {
        self.tiles.iter().flatten().count() * size_of::<[u16; AREA]>()
    }
}

pub(crate) struct Landmarks {
    /// The costs from each landmark.
    pub outward: Vec<Field>,
    /// The costs to each, unless every edge costs the same both ways.
    pub inward: Option<Vec<Field>>,
    pub bytes: usize,
}

/// One landmark's bound on the cost from a cell to a goal: `offset + slope * the cell's units`.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    landmark: usize,
    is_inward: bool,
    offset: f32,
    slope: f32,
}

impl Landmarks {
    fn field(&self, landmark: usize, is_inward: bool) -> &Field {
        &self
            .inward
            .as_ref()
            .filter(|_| is_inward)
            .unwrap_or(&self.outward)[landmark]
    }

    /// Whether the landmarks show that no path leads from any of `entries` to any of `exits`.
    pub fn separate(&self, entries: &[Cell], exits: &[Cell]) -> bool {
        let field = &self.outward[0];
        entries.iter().all(|&cell| field.cost(cell).is_some())
            && exits.iter().all(|&cell| field.cost(cell).is_none())
    }

    /// The most telling bounds on the way from `start` out of the graph by any of `exits`, each with its last cost.
    pub(super) fn bounds(&self, start: Cell, exits: &[(Cell, f32)]) -> Vec<Bound> {
        let all =
            (0..self.outward.len()).flat_map(|landmark| [(landmark, false), (landmark, true)]);
        let bounds = all.filter_map(|(landmark, is_inward)| {
            let (field, sign) = (
                self.field(landmark, is_inward),
                if is_inward { -1.0 } else { 1.0 },
            );
            let through = |&(cell, last_cost): &(Cell, f32)| {
                field
                    .cost(cell)
                    .map_or(sign * f32::INFINITY, |cost| sign * cost + last_cost)
            };
            let slack = field.unit * (1.0 + ROUNDING * f32::from(UNREACHED));
            let offset = Some(exits.iter().map(through).reduce(f32::min)? - slack)
                .filter(|offset| offset.is_finite())?;
            Some((
                offset - sign * field.cost(start)?,
                Bound {
                    landmark,
                    is_inward,
                    offset,
                    slope: -sign * field.unit,
                },
            ))
        });
        let mut bounds: Vec<_> = bounds.collect();
        bounds.sort_by(|a, b| b.0.total_cmp(&a.0));
        bounds
            .into_iter()
            .take(USED_BY_A_QUERY)
            .map(|(_, bound)| bound)
            .collect()
    }

    /// Raises a tile's estimates to the bounds. An unreached cell counts as the farthest, which is still a bound.
    #[inline(always)]
    pub(super) fn raise<S: Simd>(
        &self,
        simd: S,
        bounds: &[Bound],
        tile: Vector2<u32>,
        estimates: &mut [f32],
    ) {
        for bound in bounds {
            let Some(units) = self.field(bound.landmark, bound.is_inward).tile(tile) else {
                continue;
            };
            for (estimates, units) in estimates.chunks_exact_mut(8).zip(units.as_chunks::<8>().0) {
                let least =
                    f32x8::from_slice(simd, &units.map(f32::from)) * bound.slope + bound.offset;
                least
                    .max(f32x8::from_slice(simd, estimates))
                    .store_slice(estimates);
            }
        }
    }
}
