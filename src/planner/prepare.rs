//! Work done once, for a planner that will answer many queries.

use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, OnceLock};

use nalgebra::{Point2, Vector2};
use rayon::prelude::*;

use super::engine::{GridQuery, centre};
use super::{Planner, Shared};
use crate::grid::{Cell, Edges, Field, Flood, Landmarks};
use crate::search::Weight;
use crate::{Error, Result};

const LANDMARKS: usize = 12;
/// The places from which the largest connected ground is looked for.
const SEEDS: u32 = 24;

impl Planner {
    /// The same planner, made quicker for many searches on land by about a dozen searches of the whole terrain.
    ///
    /// It finds paths of the same cost, and knows at once when a goal is cut off. It reads all of the DEM and keeps
    /// about 26 bytes a cell, or twice that for a vehicle whose way back costs differently. For a flight or a road to
    /// be built it does nothing.
    pub fn prepared(self) -> Result<Self> {
        let shared = self.shared()?;
        if shared.rules.own_heights || shared.landmarks.is_some() {
            return Ok(self);
        }
        let places = landmark_places(&self.largest_field(&shared)?, self.terrain.frame().last());
        let fields = |edges: &Arc<Edges>| {
            places
                .par_iter()
                .map(|&cell| self.field(&shared, edges, cell))
                .collect::<Result<Vec<_>>>()
        };
        let outward = fields(&shared.edges)?;
        let inward = (!shared.rules.is_symmetric())
            .then(|| fields(&shared.backward_edges))
            .transpose()?;
        let bytes = outward
            .iter()
            .chain(inward.iter().flatten())
            .map(Field::bytes)
            .sum();
        let prepared = Shared {
            rules: shared.rules.clone(),
            edges: shared.edges.clone(),
            backward_edges: shared.backward_edges.clone(),
            spare_memory: Mutex::default(),
            passing_under: None,
            landmarks: (!outward.is_empty()).then(|| {
                Arc::new(Landmarks {
                    outward,
                    inward,
                    bytes,
                })
            }),
        };
        Ok(Self {
            shared: Arc::new(OnceLock::from(Ok(Arc::new(prepared)))),
            ..self
        })
    }

    /// The reached cells of the largest flood from a scatter of places.
    fn largest_field(&self, shared: &Shared) -> Result<Vec<Cell>> {
        let (last, mut largest) = (self.terrain.frame().last(), (0, None::<Field>));
        for seed in 0..SEEDS {
            let shares = Vector2::new(0.754_877_666, 0.569_840_291)
                .map(|step: f64| (0.5 + step * f64::from(seed)).fract());
            let cell = last.component_mul(&shares).map(|cells| cells as u32);
            if largest
                .1
                .as_ref()
                .is_none_or(|field| field.cost(cell).is_none())
                && (largest.0 as f64) < last.product() / 2.0
            {
                let field = self.field(shared, &shared.edges, cell)?;
                let count = field.cells().count();
                largest = if count > largest.0 {
                    (count, Some(field))
                } else {
                    largest
                };
            }
        }
        Ok(largest
            .1
            .iter()
            .flat_map(|field| field.cells().step_by(1 + largest.0 / 200_000))
            .collect())
    }

    fn field(&self, shared: &Shared, edges: &Arc<Edges>, from: Cell) -> Result<Field> {
        // The other landmarks will take as much again, a few times over.
        let go_on = |bytes: usize| {
            self.must_stop(&shared.rules, 0, 5 * bytes)
                .map_or(Ok(()), |why| Err(Error::Stopped(why)))
        };
        let last = self.terrain.frame().last().map(|cells| cells as u32);
        let field = if self.moves.are_to_neighbours() {
            let incoming = if edges.rules.backwards {
                &shared.edges
            } else {
                shared.edges_from_goal()
            };
            let mut flood = Flood::new(incoming.clone(), vec![(from, 0.0)], None);
            while go_on(flood.bytes()).map(|()| flood.advance(f32::INFINITY))? {}
            Field::new(last, || flood.tiles())
        } else {
            let mut query = GridQuery::new(shared, edges, centre(from), &[], Weight::EXACT);
            while !go_on(query.search.bytes()).map(|()| query.search.run(1 << 16))? {}
            let field = Field::new(last, || query.search.tiles());
            query.recycle(shared);
            field
        };
        shared.rules.health().map(|()| field)
    }
}

/// The cell farthest out in each of some directions.
fn landmark_places(cells: &[Cell], last: Vector2<f64>) -> Vec<Cell> {
    let on_unit_square = |cell: &Cell| Point2::from(cell.cast::<f64>().component_div(&last));
    let middle = cells
        .iter()
        .map(|cell| on_unit_square(cell).coords)
        .sum::<Vector2<f64>>()
        / cells.len() as f64;
    let mut farthest = [None::<(f64, Cell)>; LANDMARKS];
    for cell in cells {
        let out = on_unit_square(cell).coords - middle;
        let best = &mut farthest
            [((out.y.atan2(out.x) / TAU + 0.5) * LANDMARKS as f64) as usize % LANDMARKS];
        *best = best
            .filter(|(distance, _)| *distance >= out.norm())
            .or(Some((out.norm(), *cell)));
    }
    farthest
        .into_iter()
        .flatten()
        .map(|(_, cell)| cell)
        .collect()
}
