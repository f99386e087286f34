//! Which origin each cell is cheapest from: the graph's Voronoi diagram, which GIS calls cost allocation.
//!
//! The search keeps only costs. An edge that accounts for the cost at its far end lies on a cheapest path, so both of
//! its ends have the same origin. One pass over the edges finds such a parent for each cell, and the origins are then
//! handed down from parent to child.

use nalgebra::Vector2;
use rustc_hash::FxHashMap;

use super::field::{Field, filled};
use super::reach::Reach;
use super::region::Region;
use crate::error::{Error, Result};
use crate::grid::{Cell, HeldTiles, SIDE, Spot, cell_of, twin_of};
use crate::terrain::Window;

/// The origin of a cell that was not reached.
pub(crate) const NO_ORIGIN: i32 = -1;
const NO_PARENT: usize = usize::MAX;
/// A stored edge's cost is rounded, by less than this fraction of it.
const EDGE_ROUNDING: f32 = 1.0 / 4096.0;

/// An edge of a cheapest path, between two numbers of [`NodeCosts`].
struct Link {
    from: usize,
    to: usize,
}

/// The cheapest paths, by the numbers of [`NodeCosts`].
struct Forest {
    /// A parent costs less than its child, so they form no circle.
    parents: Vec<usize>,
    /// The edges from each cell that cost nothing, as where a cost factor is 0. These do form circles.
    free_edges: FxHashMap<usize, Vec<usize>>,
}

impl Reach {
    /// For each cell of the terrain's frame, row by row from the top left, the index of the origin that is cheapest,
    /// or -1 if the cell was not reached. Where two cost the same, it is either.
    pub fn nearest(&self) -> Result<Vec<i32>> {
        let frame = self.terrain().frame();
        self.nearest_field()?
            .on_frame(frame, &self.limits, |origin| origin)
    }

    /// For each origin in turn, the ground for which it is the cheapest.
    pub fn catchments(&self) -> Result<Vec<Region>> {
        let nearest = self.nearest_field()?;
        let windows = windows_of_origins(&nearest, self.origins.len());
        let catchment = |(origin, window): (i32, Window)| {
            self.limits.allow(0, || 0)?;
            let excess = |cell| {
                if nearest.get(cell) == origin {
                    0.0
                } else {
                    f32::INFINITY
                }
            };
            Ok(Region::trace(self.terrain().frame(), window, excess))
        };
        (0..).zip(windows).map(catchment).collect()
    }

    pub(crate) fn nearest_field(&self) -> Result<Field<i32>> {
        let nodes = NodeCosts {
            by_facing: self.fields_by_facing(self.reached_window())?,
            max_cost: self.max_cost,
        };
        let search = &self.costs.search;
        let road_count = search.network().map_or(0, |network| network.node_count());
        let mut forest = self.forest(&nodes, road_count)?;
        let mut origins = filled(forest.parents.len(), NO_ORIGIN, &self.limits)?;
        let from_roads = search
            .reached_roads()
            .map(|(node, _, parent)| (Spot::Road(node), parent));
        for (spot, parent) in search
            .entries()
            .map(|(node, parent)| (Spot::Node(node), parent))
            .chain(from_roads)
        {
            match (nodes.index(spot), parent) {
                (Some(index), Spot::Origin(origin)) => origins[index] = origin as i32,
                (Some(index), _) => {
                    forest.parents[index] = nodes.index(parent).unwrap_or(NO_PARENT)
                }
                (None, _) => {}
            }
        }
        let mut unlabelled = Vec::new();
        let mut origin_of = |index: usize| {
            let mut at = index;
            while origins[at] == NO_ORIGIN && forest.parents[at] != NO_PARENT {
                unlabelled.push(at);
                at = forest.parents[at];
            }
            let mut origin = origins[at];
            if origin == NO_ORIGIN {
                // Only a node that is entered for nothing has no parent.
                self.limits.allow(0, || 0)?;
                origin = search
                    .path_to(nodes.spot(at))
                    .map_or(NO_ORIGIN, |(origin, _)| origin as i32);
                unlabelled.push(at);
            }
            while let Some(node) = unlabelled.pop() {
                if origins[node] == NO_ORIGIN {
                    origins[node] = origin;
                    unlabelled.extend(forest.free_edges.remove(&node).unwrap_or_default());
                }
            }
            Ok::<_, Error>(origin)
        };
        let mut nearest = Field::new(nodes.by_facing[0].window, NO_ORIGIN, &self.limits)?;
        for (cell, origin) in nearest.values.iter_mut().enumerate() {
            let facings = (cell..nodes.count()).step_by(nodes.cell_count());
            if let Some(index) = facings
                .filter(|&it| nodes.cost(it) <= self.max_cost)
                .min_by(|&a, &b| nodes.cost(a).total_cmp(&nodes.cost(b)))
            {
                *origin = origin_of(index)?;
            }
        }
        for (cell, node) in self
            .costs
            .roadside()
            .filter(|&(cell, _)| self.cost_of(cell).is_some())
        {
            if let Some(index) = nearest.index(cell) {
                nearest.values[index] = origin_of(nodes.count() + node as usize)?;
            }
        }
        self.legs().health()?;
        Ok(nearest)
    }

    fn forest(&self, nodes: &NodeCosts, road_count: usize) -> Result<Forest> {
        let mut forest = Forest {
            parents: filled(nodes.count() + road_count, NO_PARENT, &self.limits)?,
            free_edges: FxHashMap::default(),
        };
        let tiles = |first: usize, count: usize| first / SIDE..(first + count).div_ceil(SIDE);
        let window = nodes.by_facing[0].window;
        for down in tiles(window.row, window.height) {
            self.limits.allow(0, || 0)?;
            let links_from = |across| self.links_from_tile(nodes, Vector2::new(across, down));
            let links = self
                .limits
                .threads
                .map(tiles(window.column, window.width), links_from);
            for Link { from, to } in links.into_iter().flatten() {
                if nodes.cost(from) < nodes.cost(to) {
                    forest.parents[to] = from;
                } else {
                    forest.free_edges.entry(from).or_default().push(to);
                }
            }
        }
        Ok(forest)
    }

    fn links_from_tile(&self, nodes: &NodeCosts, tile: Vector2<usize>) -> Vec<Link> {
        let edges = self.grid.edges(self.direction);
        let mut held = HeldTiles::default();
        let mut links = Vec::new();
        let cells = (0..SIDE * SIDE)
            .map(|within| (tile * SIDE + Vector2::new(within % SIDE, within / SIDE)).cast());
        for node in cells.flat_map(|cell| edges.nodes_of(cell)) {
            let Some((from, cost)) = nodes.reached(node) else {
                continue;
            };
            held.leaving(edges, node, |target, edge_cost| {
                let offered = cost + edge_cost as f32 * (1.0 - EDGE_ROUNDING);
                if let Some((to, _)) = nodes.reached(target).filter(|&(_, known)| offered <= known)
                {
                    links.push(Link { from, to });
                }
            });
        }
        links
    }
}

/// Numbers the nodes of a window, facing by facing, and after them the road nodes.
struct NodeCosts {
    by_facing: Vec<Field<f32>>,
    max_cost: f32,
}

impl NodeCosts {
    fn cell_count(&self) -> usize {
        self.by_facing[0].values.len()
    }

    /// Of the grid's nodes.
    fn count(&self) -> usize {
        self.cell_count() * self.by_facing.len()
    }

    fn cost(&self, index: usize) -> f32 {
        let facing = usize::from(index >= self.cell_count());
        self.by_facing[facing].values[index - facing * self.cell_count()]
    }

    /// The number and the cost of a node of the grid, if it is within the greatest cost.
    #[inline]
    fn reached(&self, node: Cell) -> Option<(usize, f32)> {
        let facing = usize::from(node != cell_of(node));
        let field = self.by_facing.get(facing)?;
        let index = field.index(cell_of(node))?;
        let cost = field.values[index];
        (cost <= self.max_cost).then_some((facing * field.values.len() + index, cost))
    }

    fn index(&self, spot: Spot) -> Option<usize> {
        match spot {
            Spot::Origin(_) => None,
            Spot::Node(node) => Some(self.reached(node)?.0),
            Spot::Road(node) => Some(self.count() + node as usize),
        }
    }

    fn spot(&self, index: usize) -> Spot {
        let cell = self.by_facing[0].cell(index % self.cell_count());
        match index.checked_sub(self.count()) {
            Some(node) => Spot::Road(node as u32),
            None if index < self.cell_count() => Spot::Node(cell),
            None => Spot::Node(twin_of(cell)),
        }
    }
}

/// The least window round each origin's cells, so that tracing them all does not cost a whole raster each.
fn windows_of_origins(nearest: &Field<i32>, origins: usize) -> Vec<Window> {
    let mut corners = vec![(Cell::repeat(u32::MAX), Cell::zeros()); origins];
    for (index, &origin) in nearest.values.iter().enumerate() {
        if let Ok(origin) = usize::try_from(origin) {
            let (first, end) = &mut corners[origin];
            let cell = nearest.cell(index);
            *first = first.inf(&cell);
            *end = end.sup(&cell.add_scalar(1));
        }
    }
    let window = |(first, end): (Cell, Cell)| Window {
        column: first.x as usize,
        row: first.y as usize,
        width: end.x.saturating_sub(first.x) as usize,
        height: end.y.saturating_sub(first.y) as usize,
    };
    corners.into_iter().map(window).collect()
}
