//! The graph for users' own algorithms: its nodes and edges, worked out on demand or stored on request.
//!
//! On the ground these are the edges that the planner searches. A route with its own heights has a stack of levels over
//! each cell, and each open ground track is then checked from its level to every level at its far end.

use std::sync::Arc;

use nalgebra::{Point2, Point3, Vector3};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::edges::{EdgeTile, Edges};
use super::tile::cell_beyond;
use super::tile::{Cell, SIDE, index_of, tile_of};
use crate::error::{Error, Result};
use crate::legs::LegValidator;
use crate::message::Setting;
use crate::terrain::{Location, Window};

/// The most steps from the lowest level to the highest. A cell's edges grow with the square of it.
const MOST_LEVEL_STEPS: f64 = 64.0;
/// Levels are spaced for the vehicle's grade, but for none gentler than this, which would crowd them.
const GENTLEST_GRADE: f64 = 0.01;
/// Nor for one steeper than this, which would leave too few.
const STEEPEST_GRADE: f64 = 1.0;
/// petgraph numbers a stored graph's edges with 32 bits.
const MOST_STORED_EDGES: usize = 1 << 31;
/// Keeps rounding from lifting an estimate over the truth.
const SAFETY: f64 = 1.0 - 1e-6;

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

impl Node {
    fn cell(self) -> Cell {
        Cell::new(self.column, self.row)
    }

    fn centre(self) -> Point2<f64> {
        Point2::new(self.column.into(), self.row.into())
    }
}

/// A move that keeps the vehicle's limits. Its weight is its cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GraphEdge {
    pub(super) source: Node,
    pub(super) target: Node,
    pub(super) cost: f64,
}

/// The heights of the nodes over each cell.
#[derive(Clone, Copy)]
struct Levels {
    count: u32,
    /// The height of level 0 above the ground.
    lowest_m: f64,
    step_m: f64,
}

impl Levels {
    const ON_THE_GROUND: Self = Self {
        count: 1,
        lowest_m: 0.0,
        step_m: 0.0,
    };

    fn new(legs: &LegValidator) -> Result<Self> {
        let Some(band) = legs.band() else {
            return Ok(Self::ON_THE_GROUND);
        };
        // No route needs to be farther above the ground than the terrain is high.
        let (valley_m, peak_m) = legs.terrain.statistics()?.range.unwrap_or_default();
        let room_m = (band.highest_m - band.lowest_m).min(f64::from(peak_m - valley_m));
        // A move of one cell can then gain or lose two levels.
        let grade = legs.climb_grade.min(legs.descent_grade);
        let cell_m = legs.terrain.frame().middle_metric().cell_m();
        let wanted_step_m = cell_m * grade.clamp(GENTLEST_GRADE, STEEPEST_GRADE) / 2.0;
        // An even count of steps puts a level of a road on the ground itself.
        let pairs = (room_m / wanted_step_m / 2.0).ceil();
        let steps = 2.0 * pairs.clamp(1.0, MOST_LEVEL_STEPS / 2.0);
        Ok(Self {
            count: if room_m > 0.0 { steps as u32 + 1 } else { 1 },
            lowest_m: band.lowest_m,
            step_m: room_m / steps,
        })
    }

    /// The level of a road that is neither cut nor filled.
    fn nearest_to_ground(self) -> u32 {
        if self.count == 1 {
            return 0;
        }
        let level = (-self.lowest_m / self.step_m).round() as u32;
        level.min(self.count - 1)
    }
}

/// A terrain and a vehicle as an implicit weighted graph, on which petgraph's algorithms run unchanged.
///
/// Edges keep every limit but turn radius and least leg. Ground that could not be read is closed:
/// ask [`TerrainGraph::health`] afterwards.
#[derive(Clone)]
pub struct TerrainGraph {
    edges: Arc<Edges>,
    levels: Levels,
}

impl std::fmt::Debug for TerrainGraph {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("TerrainGraph");
        fields
            .field("nodes", &self.count_of_nodes())
            .field("moves", &self.edges.moves)
            .finish_non_exhaustive()
    }
}

impl TerrainGraph {
    pub(crate) fn new(edges: Arc<Edges>) -> Result<Self> {
        let levels = Levels::new(&edges.legs)?;
        Ok(Self { edges, levels })
    }

    /// The node of the cell nearest to a place, at the level where a route starts.
    pub fn node(&self, at: impl Into<Location>) -> Result<Node> {
        let at = self.legs().terrain.frame().locate(at)?;
        let level = if self.legs().vehicle.flies() {
            0
        } else {
            self.levels.nearest_to_ground()
        };
        Ok(Node {
            column: at.column.round() as u32,
            row: at.row.round() as u32,
            level,
        })
    }

    /// A node's place in the DEM's coordinates, and its altitude in metres.
    pub fn point(&self, node: Node) -> Point3<f64> {
        self.legs().terrain.frame().point_to_map(self.place(node))
    }

    /// A cost that no path between two nodes is under: a heuristic for A*.
    pub fn estimate(&self, from: Node, to: Node) -> f64 {
        let least = self.legs().least_cost(self.place(from), self.place(to)) * SAFETY;
        // A node with no height gives NaN.
        if least >= 0.0 { least } else { 0.0 }
    }

    /// The first failure to read the terrain or a layer, if there has been one.
    pub fn health(&self) -> Result<()> {
        self.legs().health()
    }

    /// Stores the nodes of a window, row by row and level by level, and the edges between them.
    pub fn to_graph(&self, window: Window) -> Result<DiGraph<Node, f64>> {
        self.check_storable(window)?;
        let mut graph = DiGraph::new();
        for node in self.nodes(window) {
            graph.add_node(node);
        }
        // One row of tiles is held here, however few the planner's cache keeps.
        let mut held = FxHashMap::default();
        for (number, node) in self.nodes(window).enumerate() {
            let starts_row = node.column as usize == window.column;
            if starts_row && (node.row as usize).is_multiple_of(SIDE) {
                held.clear();
            }
            let tile = tile_of(node.cell());
            let edges = held.entry(tile).or_insert_with(|| self.edges.tile(tile));
            self.visit_edges(edges, node, |edge| {
                if let Some(target) = self.stored_index(window, edge.target) {
                    graph.add_edge(NodeIndex::new(number), target, edge.cost);
                }
            });
        }
        self.health()?;
        Ok(graph)
    }

    /// Every node of the terrain.
    pub(super) fn all_nodes(&self) -> impl Iterator<Item = Node> + use<> {
        self.nodes(self.whole())
    }

    pub(super) fn count_of_nodes(&self) -> usize {
        self.whole().width * self.whole().height * self.levels.count as usize
    }

    /// A node's position among [`Self::all_nodes`].
    pub(super) fn index_of(&self, node: Node) -> usize {
        (node.row as usize * self.whole().width + node.column as usize) * self.levels.count as usize
            + node.level as usize
    }

    pub(super) fn node_at(&self, index: usize) -> Node {
        let (cell, level) = (
            index / self.levels.count as usize,
            index % self.levels.count as usize,
        );
        Node {
            column: (cell % self.whole().width) as u32,
            row: (cell / self.whole().width) as u32,
            level: level as u32,
        }
    }

    fn whole(&self) -> Window {
        Window::whole(self.legs().terrain.frame())
    }

    /// The edges that end at a node. They are looked for among those that leave the cells round it, so that the two
    /// kinds always agree.
    pub(super) fn arriving(&self, target: Node) -> Vec<GraphEdge> {
        let mut held = FxHashMap::default();
        let mut edges = Vec::new();
        for grid_move in self.edges.moves.list() {
            let cell = cell_beyond(target.cell(), -grid_move.offset);
            if !self.legs().terrain.frame().holds(cell.cast().into()) {
                continue;
            }
            let tile = held
                .entry(tile_of(cell))
                .or_insert_with(|| self.edges.tile(tile_of(cell)));
            let Some(track) = tile
                .leaving(index_of(cell))
                .find(|it| it.hop().offset() == grid_move.offset)
            else {
                continue;
            };
            for level in 0..self.levels.count {
                let source = Node {
                    column: cell.x,
                    row: cell.y,
                    level,
                };
                let cost = match self.legs().raised() {
                    None => Some(track.cost().into()),
                    Some(_) => self.legs().cost(self.place(source), self.place(target)),
                };
                edges.extend(cost.map(|cost| GraphEdge {
                    source,
                    target,
                    cost,
                }));
            }
        }
        edges
    }

    /// The edges that leave a node. One outside the terrain has none.
    pub(super) fn leaving(&self, node: Node) -> Vec<GraphEdge> {
        let mut edges = Vec::new();
        if self.legs().terrain.frame().holds(node.centre()) {
            let tile = self.edges.tile(tile_of(node.cell()));
            self.visit_edges(&tile, node, |edge| edges.push(edge));
        }
        edges
    }

    fn check_storable(&self, window: Window) -> Result<()> {
        let frame = self.legs().terrain.frame();
        let width = frame.width();
        let height = frame.height();
        if !window.lies_in(frame) {
            let problem = format!("reaches outside the {width} x {height} cells");
            return Err(Error::setting(Setting::Window, problem));
        }
        let nodes = window.width * window.height * self.levels.count as usize;
        if nodes * self.edges.moves.list().len() > MOST_STORED_EDGES {
            let problem = "has too many edges to store; choose a smaller one";
            return Err(Error::setting(Setting::Window, problem));
        }
        Ok(())
    }

    /// A node's position among [`Self::nodes`], if it is in the window.
    fn stored_index(&self, window: Window, node: Node) -> Option<NodeIndex> {
        let x = (node.column as usize).checked_sub(window.column)?;
        let y = (node.row as usize).checked_sub(window.row)?;
        if x >= window.width || y >= window.height {
            return None;
        }
        let lowest = (y * window.width + x) * self.levels.count as usize;
        Some(NodeIndex::new(lowest + node.level as usize))
    }

    fn legs(&self) -> &LegValidator {
        &self.edges.legs
    }

    /// A node's column, row and altitude in metres.
    fn place(&self, node: Node) -> Point3<f64> {
        let at = node.centre();
        let lowest_m = match self.legs() {
            LegValidator::Ground(legs) => legs.terrain.ground_m(at),
            LegValidator::Raised(legs) => legs.floor_m(at),
        };
        let altitude_m = lowest_m + f64::from(node.level) * self.levels.step_m;
        Point3::new(at.x, at.y, altitude_m)
    }

    fn nodes(&self, window: Window) -> impl Iterator<Item = Node> + use<> {
        let levels = self.levels.count;
        let columns = window.column as u32..(window.column + window.width) as u32;
        let rows = window.row as u32..(window.row + window.height) as u32;
        rows.flat_map(move |row| {
            let stack = move |column| (0..levels).map(move |level| Node { column, row, level });
            columns.clone().flat_map(stack)
        })
    }

    /// `tile` is the one that holds `source`.
    fn visit_edges(&self, tile: &EdgeTile, source: Node, mut visit: impl FnMut(GraphEdge)) {
        for track in tile.leaving(index_of(source.cell())) {
            let cell = track.hop().after(source.cell());
            let target = |level| Node {
                column: cell.x,
                row: cell.y,
                level,
            };
            let edge = |level, cost| GraphEdge {
                source,
                target: target(level),
                cost,
            };
            if self.legs().raised().is_none() {
                visit(edge(0, track.cost().into()));
                continue;
            }
            let start = self.place(source);
            let lowest = self.place(target(0));
            for level in 0..self.levels.count {
                let end = lowest + Vector3::z() * (f64::from(level) * self.levels.step_m);
                if let Some(cost) = self.legs().cost(start, end) {
                    visit(edge(level, cost));
                }
            }
        }
    }
}
