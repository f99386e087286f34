//! The same 8-move graph, stored for petgraph and for the pathfinding crate, with the heuristic that ours uses.

use switchback::petgraph::algo::astar;
use switchback::petgraph::graph::{DiGraph, NodeIndex};
use switchback::petgraph::visit::EdgeRef;
use switchback::{GridPoint, Objective, Planner, Result, Spec, Window};

/// The pathfinding crate needs costs that can be ordered, so it gets whole numbers of these.
const UNITS_PER_M: f32 = 4096.0;

/// Tobler's hiking function: a walker slows by `e` to this power for each unit of grade away from the fastest.
const TOBLER_DECAY: f32 = 3.5;
const TOBLER_FASTEST_GRADE: f32 = -0.05;

pub struct Stored {
    /// A node's weight is its height.
    graph: DiGraph<f32, f32>,
    width: usize,
    /// The least that a column, a row and a diagonal measure anywhere on the raster.
    steps_m: [f32; 3],
    /// The top speed of a walker who minimises time. Without one, the cost is the length.
    walking_m_s: Option<f32>,
}

impl Stored {
    pub fn build(planner: &Planner) -> Result<Self> {
        let (terrain, frame) = (planner.terrain(), planner.terrain().frame());
        let (width, height) = (frame.width(), frame.height());
        let graph = planner
            .graph()?
            .to_graph(Window {
                column: 0,
                row: 0,
                width,
                height,
            })?
            .map_owned(
                |_, node| {
                    terrain
                        .height_m(GridPoint::new(node.column.into(), node.row.into()))
                        .unwrap_or(0.0) as f32
                },
                |_, cost| cost as f32,
            );
        let corners = [0, width - 1]
            .into_iter()
            .flat_map(|column| [0, height - 1].map(|row| (column as f64, row as f64)));
        let steps_m = [(1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(right, down)| {
            let step_m = |(column, row)| {
                frame
                    .offset_m(
                        GridPoint::new(column, row),
                        GridPoint::new(column + right, row + down),
                    )
                    .norm()
            };
            (corners.clone().map(step_m).fold(f64::MAX, f64::min) * 0.9999) as f32
        });
        let vehicle = planner.vehicle();
        let is_timed = vehicle.objective() == Objective::Time;
        Ok(Self {
            walking_m_s: is_timed.then(|| vehicle.spec(Spec::Speed) as f32),
            graph,
            width,
            steps_m,
        })
    }

    fn index(&self, at: GridPoint) -> NodeIndex {
        NodeIndex::new(at.row as usize * self.width + at.column as usize)
    }

    fn estimate(&self, goal: NodeIndex) -> impl Fn(NodeIndex) -> f32 {
        let (width, goal_m, [column_m, row_m, diagonal_m]) =
            (self.width as u32, self.graph[goal], self.steps_m);
        let (goal_column, goal_row) = (goal.index() as u32 % width, goal.index() as u32 / width);
        move |node| {
            let columns = (node.index() as u32 % width).abs_diff(goal_column) as f32;
            let rows = (node.index() as u32 / width).abs_diff(goal_row) as f32;
            let diagonals = columns.min(rows);
            let run_m = diagonals * diagonal_m
                + (columns - diagonals) * column_m
                + (rows - diagonals) * row_m;
            let rise_m = goal_m - self.graph[node];
            match self.walking_m_s {
                Some(speed_m_s) => least_walk_s(run_m, rise_m, speed_m_s),
                None => (run_m * run_m + rise_m * rise_m).sqrt(),
            }
        }
    }

    pub fn petgraph(&self, [from, to]: [GridPoint; 2]) -> Option<f64> {
        let goal = self.index(to);
        astar(
            &self.graph,
            self.index(from),
            |node| node == goal,
            |edge| *edge.weight(),
            self.estimate(goal),
        )
        .map(|(cost, _)| cost.into())
    }

    /// The edges as flat lists, which is the quickest form for the pathfinding crate.
    pub fn flatten(&self) -> Flat {
        let (mut starts, mut edges) = (vec![0], Vec::with_capacity(self.graph.edge_count()));
        for node in self.graph.node_indices() {
            edges.extend(
                self.graph
                    .edges(node)
                    .map(|edge| (edge.target(), (edge.weight() * UNITS_PER_M).ceil() as u32)),
            );
            starts.push(edges.len());
        }
        Flat { starts, edges }
    }

    pub fn pathfinding(&self, flat: &Flat, [from, to]: [GridPoint; 2]) -> Option<f64> {
        let (goal, estimate) = (self.index(to), self.estimate(self.index(to)));
        let successors = |node: &NodeIndex| {
            flat.edges[flat.starts[node.index()]..flat.starts[node.index() + 1]]
                .iter()
                .copied()
        };
        let found = pathfinding::prelude::astar(
            &self.index(from),
            successors,
            |&node| (estimate(node) * UNITS_PER_M) as u32,
            |&node| node == goal,
        );
        found.map(|(_, cost)| f64::from(cost) / f64::from(UNITS_PER_M))
    }
}

/// A steep way is quicker for being made longer, until its grade is 1 over the decay.
fn least_walk_s(run_m: f32, rise_m: f32, speed_m_s: f32) -> f32 {
    let run_m = run_m.max(TOBLER_DECAY * rise_m.abs());
    if run_m == 0.0 {
        return 0.0;
    }
    run_m / speed_m_s * (TOBLER_DECAY * (rise_m / run_m - TOBLER_FASTEST_GRADE).abs()).exp()
}

pub struct Flat {
    starts: Vec<usize>,
    edges: Vec<(NodeIndex, u32)>,
}
