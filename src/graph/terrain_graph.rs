//! The graph as petgraph sees it.

use std::collections::HashSet;
use std::sync::Arc;

use nalgebra::{Point2, Point3};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{
    Data, EdgeRef, GraphBase, IntoEdgeReferences, IntoEdges, IntoNeighbors, Visitable,
};
use rustc_hash::FxHashMap;

use super::{Cell, Edges, tile_of};
use crate::vehicle::Rules;
use crate::{Error, Location, Result, Window};

const MOST_LEVELS: f64 = 64.0;
const MOST_STORED_EDGES: usize = 1 << 31;

/// A cell and, for a route with its own heights, a level above it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Node {
    /// The cell's column.
    pub column: u32,
    /// The cell's row.
    pub row: u32,
    /// 0 is on the ground, or at the least height allowed above it. Levels rise in equal steps.
    pub level: u32,
}

/// A move that keeps the vehicle's limits. Its weight is its cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GraphEdge {
    ends: (Node, Node),
    cost: f64,
}

/// A terrain and a vehicle as an implicit weighted graph, on which petgraph's algorithms run unchanged.
///
/// Edges keep every limit but turn radius and least leg. Ground that could not be read is closed:
/// ask [`TerrainGraph::health`] afterwards.
#[derive(Clone)]
pub struct TerrainGraph {
    edges: Arc<Edges>,
    level_step_m: f64,
    levels: u32,
}

impl TerrainGraph {
    pub(crate) fn new(edges: Arc<Edges>) -> Result<Self> {
        let rules = &edges.rules;
        let (mut level_step_m, mut levels) = (0.0, 1);
        if rules.own_heights {
            let (lowest_m, highest_m) = rules.terrain.statistics()?.range.unwrap_or_default();
            let room_m = (rules.highest_m - rules.lowest_m).min(f64::from(highest_m - lowest_m));
            let gentlest = rules.climb_grade.min(rules.descent_grade).clamp(0.01, 1.0);
            let fine_m = rules.terrain.frame().middle_metric().cell_m() * gentlest / 2.0;
            // An even count of steps puts a level of a road on the ground itself.
            let steps = 2.0 * (room_m / fine_m / 2.0).ceil().clamp(1.0, MOST_LEVELS / 2.0);
            (level_step_m, levels) = (
                room_m / steps,
                if room_m > 0.0 { steps as u32 + 1 } else { 1 },
            );
        }
        Ok(Self {
            edges,
            level_step_m,
            levels,
        })
    }

    /// The node of the cell nearest to a place, at the level where a route starts.
    pub fn node(&self, at: impl Into<Location>) -> Result<Node> {
        let at = self.rules().terrain.frame().locate(at)?;
        let level = if self.rules().vehicle.flies() || self.levels == 1 {
            0.0
        } else {
            -self.rules().lowest_m / self.level_step_m
        };
        Ok(Node {
            column: at.column.round() as u32,
            row: at.row.round() as u32,
            level: (level.round() as u32).min(self.levels - 1),
        })
    }

    /// A node's place in the DEM's coordinates, and its altitude in metres.
    pub fn point(&self, node: Node) -> Point3<f64> {
        self.rules().terrain.frame().point_to_map(self.place(node))
    }

    /// A cost that no path between two nodes is under: a heuristic for A*.
    pub fn estimate(&self, from: Node, to: Node) -> f64 {
        Some(self.rules().least_cost(self.place(from), self.place(to)) * (1.0 - 1e-6))
            .filter(|cost| *cost >= 0.0)
            .unwrap_or(0.0)
    }

    /// The first failure to read the terrain or a layer, if there has been one.
    pub fn health(&self) -> Result<()> {
        self.rules().health()
    }

    /// Stores the nodes of a window, row by row and level by level, and the edges between them.
    pub fn to_graph(&self, window: Window) -> Result<DiGraph<Node, f64>> {
        let frame = self.rules().terrain.frame();
        let fits = |start: usize, count: usize, size: usize| {
            start.checked_add(count).is_some_and(|end| end <= size)
        };
        if !fits(window.column, window.width, frame.width())
            || !fits(window.row, window.height, frame.height())
        {
            return Err(Error::setting(
                "window",
                format!(
                    "reaches outside the {} x {} cells",
                    frame.width(),
                    frame.height()
                ),
            ));
        }
        if window.width * window.height * self.levels as usize * self.edges.moves.list().len()
            > MOST_STORED_EDGES
        {
            return Err(Error::setting(
                "window",
                "has too many edges to store; choose a smaller one",
            ));
        }
        let mut graph = DiGraph::new();
        self.nodes(window).for_each(|node| _ = graph.add_node(node));
        let index = |node: Node| {
            let (x, y) = (
                (node.column as usize).checked_sub(window.column)?,
                (node.row as usize).checked_sub(window.row)?,
            );
            let cell = (x < window.width && y < window.height).then_some(y * window.width + x)?;
            Some(NodeIndex::new(
                cell * self.levels as usize + node.level as usize,
            ))
        };
        let mut tiles = FxHashMap::default();
        for (number, node) in self.nodes(window).enumerate() {
            if node.column as usize == window.column
                && (node.row as usize).is_multiple_of(super::SIDE)
            {
                tiles.clear();
            }
            let tile = tile_of(Cell::new(node.column, node.row)).0;
            let tile = tiles.entry(tile).or_insert_with(|| self.edges.tile(tile));
            self.visit_edges(tile, node, |edge| {
                index(edge.target())
                    .map(|target| graph.add_edge(NodeIndex::new(number), target, edge.cost));
            });
        }
        self.health().map(|()| graph)
    }

    fn rules(&self) -> &Rules {
        &self.edges.rules
    }

    fn place(&self, node: Node) -> Point3<f64> {
        let at = Point2::new(f64::from(node.column), f64::from(node.row));
        let lowest_m = self.rules().highest_near_m(at) + self.rules().lowest_m;
        Point3::new(
            at.x,
            at.y,
            lowest_m + f64::from(node.level) * self.level_step_m,
        )
    }

    fn nodes(&self, window: Window) -> impl Iterator<Item = Node> + use<> {
        let (levels, columns) = (
            self.levels,
            window.column as u32..(window.column + window.width) as u32,
        );
        (window.row as u32..(window.row + window.height) as u32).flat_map(move |row| {
            columns
                .clone()
                .flat_map(move |column| (0..levels).map(move |level| Node { column, row, level }))
        })
    }

    fn visit_edges(&self, tile: &super::EdgeTile, from: Node, mut visit: impl FnMut(GraphEdge)) {
        let cell = Cell::new(from.column, from.row);
        for edge in tile.leaving(tile_of(cell).1) {
            let target = edge.step().after(cell);
            let lowest = Node {
                column: target.x,
                row: target.y,
                level: 0,
            };
            if !self.rules().own_heights {
                visit(GraphEdge {
                    ends: (from, lowest),
                    cost: edge.cost().into(),
                });
                continue;
            }
            let (start, mut end) = (self.place(from), self.place(lowest));
            for level in 0..self.levels {
                if let Some(cost) = self.rules().leg(start, end) {
                    visit(GraphEdge {
                        ends: (from, Node { level, ..lowest }),
                        cost,
                    });
                }
                end.z += self.level_step_m;
            }
        }
    }
}

impl EdgeRef for GraphEdge {
    type NodeId = Node;
    type EdgeId = (Node, Node);
    type Weight = f64;

    fn source(&self) -> Node {
        self.ends.0
    }

    fn target(&self) -> Node {
        self.ends.1
    }

    fn weight(&self) -> &f64 {
        &self.cost
    }

    fn id(&self) -> (Node, Node) {
        self.ends
    }
}

impl GraphBase for TerrainGraph {
    type NodeId = Node;
    type EdgeId = (Node, Node);
}

impl Data for TerrainGraph {
    type NodeWeight = ();
    type EdgeWeight = f64;
}

impl Visitable for TerrainGraph {
    type Map = HashSet<Node>;

    fn visit_map(&self) -> Self::Map {
        HashSet::new()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl IntoNeighbors for &TerrainGraph {
    type Neighbors = std::vec::IntoIter<Node>;

    fn neighbors(self, node: Node) -> Self::Neighbors {
        self.edges(node)
            .map(|edge| edge.target())
            .collect::<Vec<_>>()
            .into_iter()
    }
}

impl<'a> IntoEdgeReferences for &'a TerrainGraph {
    type EdgeRef = GraphEdge;
    type EdgeReferences = Box<dyn Iterator<Item = GraphEdge> + 'a>;

    fn edge_references(self) -> Self::EdgeReferences {
        let frame = self.rules().terrain.frame();
        let whole = Window {
            column: 0,
            row: 0,
            width: frame.width(),
            height: frame.height(),
        };
        Box::new(self.nodes(whole).flat_map(|node| self.edges(node)))
    }
}

impl IntoEdges for &TerrainGraph {
    type Edges = std::vec::IntoIter<GraphEdge>;

    fn edges(self, node: Node) -> Self::Edges {
        let mut edges = Vec::new();
        if self
            .rules()
            .terrain
            .frame()
            .holds(Point2::new(node.column.into(), node.row.into()))
        {
            let tile = self.edges.tile(tile_of(Cell::new(node.column, node.row)).0);
            self.visit_edges(&tile, node, |edge| edges.push(edge));
        }
        edges.into_iter()
    }
}
