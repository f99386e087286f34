//! A terrain and a vehicle as a weighted graph.

mod cache;
mod dense;
mod edges;
mod estimate;
mod kernel;
mod landmarks;
mod moves;
mod surroundings;
mod terrain_graph;
#[cfg(test)]
mod tests;

use nalgebra::Point2;

pub(crate) use dense::{DenseTile, Fan, Line, Lines, transpose};
pub(crate) use edges::{Cell, Edge, EdgeTile, Edges, SIDE, Step, tile_of};
pub(crate) use estimate::Estimate;
pub(crate) use landmarks::{Field, Landmarks};
pub use moves::Moves;
pub use terrain_graph::{GraphEdge, Node, TerrainGraph};

use crate::vehicle::{Corridor, Rules};

/// The cost of a leg's ground track: on the ground, or level for a route with its own heights.
pub(crate) fn track_cost(rules: &Rules, from: Point2<f64>, to: Point2<f64>) -> Option<f64> {
    if !rules.own_heights {
        return rules.leg(from.coords.push(0.0).into(), to.coords.push(0.0).into());
    }
    let mut corridor = Corridor::default();
    rules
        .corridor([from, to], &mut corridor)
        .then(|| corridor.factor * rules.model.cost(corridor.run_m, 0.0))
}
