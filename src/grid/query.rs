//! The two searches of the grid, each with the legs that join a stage's ends to it. The ends need
//! not be cell centres.

use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::astar::{GridSearch, Visit};
use super::edges::Edges;
use super::flood::Flood;
use super::heuristic::Heuristic;
use super::landmarks::Landmarks;
use super::tile::{Cell, Siting, cell_of};
use super::whole::{Direction, Grid};
use crate::search::{Engine, Expansion, Nodes, Weight};
use crate::search::{Job, pause_in_a_slice};
use crate::threads;

/// An edge is taken to cost at least this fraction of the mean, when the queue's grain is set.
const TYPICAL_FRACTION_OF_MEAN: f64 = 0.25;
/// Distances that differ by less may be equal but for rounding.
const TIE_M: f64 = 1e-6;

/// The centre of a node's cell.
pub(crate) fn centre(cell: Cell) -> Point2<f64> {
    Siting::Centres.place(cell)
}

/// A ground track to one of the goals.
pub(crate) struct GridTrack {
    pub places: Vec<Point2<f64>>,
    pub goal: usize,
    pub cost: f64,
}

/// A cell from which a goal is reached by one last leg.
#[derive(Clone, Copy)]
struct Exit {
    cell: Cell,
    goal: usize,
    last_cost: f32,
}

/// How a stage's ends are joined to the graph.
#[derive(Clone)]
pub(crate) struct Joins {
    siting: Siting,
    /// The step by which the vehicle came to the start, if that limits its first.
    arriving: Option<Vector2<f64>>,
    start: Point2<f64>,
    goals: Vec<Point2<f64>>,
    pub entries: Vec<(Cell, f32)>,
    /// The start that each entry is joined to.
    entered_from: Vec<Point2<f64>>,
    exits: Vec<Exit>,
}

impl Joins {
    pub fn new(edges: &Edges, starts: &[Point2<f64>], goals: &[Point2<f64>]) -> Self {
        Job::new(Self::find(edges, starts, goals)).finish()
    }

    /// The same, with pauses.
    pub async fn find(edges: &Edges, starts: &[Point2<f64>], goals: &[Point2<f64>]) -> Self {
        let mut exits = Vec::new();
        for (goal, &at) in goals.iter().enumerate() {
            let joins = edges.find_joins(at, false).await.into_iter();
            exits.extend(joins.map(|(cell, last_cost)| Exit {
                cell,
                goal,
                last_cost,
            }));
        }
        let (mut entries, mut entered_from) = (Vec::new(), Vec::new());
        for &at in starts {
            entries.extend(edges.find_joins(at, true).await);
            entered_from.resize(entries.len(), at);
        }
        Self {
            siting: edges.siting,
            arriving: None,
            start: starts[0],
            goals: goals.to_vec(),
            entries,
            entered_from,
            exits,
        }
    }

    /// From some nodes, heading for a place. It has no exits.
    pub fn between_nodes(edges: &Edges, entries: &[Cell], aim: Point2<f64>) -> Self {
        Self {
            siting: edges.siting,
            arriving: None,
            start: edges.place(entries[0]),
            goals: vec![aim],
            entries: entries.iter().map(|&node| (node, 0.0)).collect(),
            entered_from: entries.iter().map(|&node| edges.place(node)).collect(),
            exits: Vec::new(),
        }
    }

    /// Keeps the ways out of its one start that a vehicle may turn onto, which came there by the step `arriving`.
    pub fn after(mut self, edges: &Edges, arriving: Option<Vector2<f64>>) -> Self {
        self.arriving = arriving.filter(|_| edges.has_facings);
        if let Some(arriving) = self.arriving {
            let start = self.start;
            self.entries
                .retain(|&(node, _)| match edges.place(node) - start {
                    step if step == Vector2::zeros() => {
                        edges.node_facing(cell_of(node), arriving) == Some(node)
                    }
                    step => edges.legs.may_pivot(start, [arriving, step]),
                });
            self.entered_from.truncate(self.entries.len());
        }
        self
    }

    /// Whether the landmarks show that no path leads from an entry to an exit.
    pub fn are_separated(&self, landmarks: &Landmarks) -> bool {
        let entries = Vec::from_iter(self.entries.iter().map(|&(cell, _)| cell));
        landmarks.separate(
            &entries,
            &Vec::from_iter(self.exits.iter().map(|exit| exit.cell)),
        )
    }

    fn heuristic(&self, grid: &Grid, edges: &Edges) -> Heuristic {
        let goals = self.goals.iter().map(|&goal| edges.legs.on_ground(goal));
        let heuristic = Heuristic::new(edges, goals.collect());
        let landmarks = grid.landmarks.as_ref().filter(|_| !edges.legs.backwards);
        let (Some(landmarks), Some(&(entry, _))) = (landmarks, self.entries.first()) else {
            return heuristic;
        };
        let exits = self.exits.iter().map(|exit| (exit.cell, exit.last_cost));
        heuristic.with_landmarks(landmarks, entry, &exits.collect::<Vec<_>>())
    }

    /// The cheapest single leg from the start to a goal. Ends that both lie between centres may
    /// have no centre to share.
    pub fn direct(&self, edges: &Edges) -> Option<GridTrack> {
        let may_turn = |at: Point2<f64>| {
            self.arriving
                .is_none_or(|it| edges.legs.may_pivot(self.start, [it, at - self.start]))
        };
        let goals = self
            .goals
            .iter()
            .enumerate()
            .filter(|&(_, &at)| may_turn(at));
        let tracks = goals.filter_map(|(goal, &at)| {
            Some(GridTrack {
                cost: edges.direct_cost(self.start, at)?,
                places: vec![self.start, at],
                goal,
            })
        });
        tracks.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    pub fn places_through(&self, cells: Vec<Cell>) -> Vec<Point2<f64>> {
        let mut entries = self.entries.iter();
        let entry = entries.position(|(cell, _)| cells.first() == Some(cell));
        let mut places = vec![entry.map_or(self.start, |entry| self.entered_from[entry])];
        places.extend(cells.into_iter().map(|cell| self.siting.place(cell)));
        places.dedup();
        places
    }

    fn track(&self, cells: Vec<Cell>, goal: usize, cost: f32) -> GridTrack {
        let mut places = self.places_through(cells);
        places.push(self.goals[goal]);
        places.dedup();
        GridTrack {
            places,
            goal,
            cost: cost.into(),
        }
    }

    /// The cell that is nearest to a goal, unless the start is nearer. A tie goes to the first cell
    /// by rows, whatever order they come in.
    pub fn nearest(&self, edges: &Edges, cells: impl Iterator<Item = Cell>) -> Option<Cell> {
        let metric = edges.legs.terrain.frame().metric(*self.goals.first()?);
        let away_m = |at: Point2<f64>| {
            let offsets = self.goals.iter().map(|goal| metric.metres(goal - at));
            let squares = offsets.map(|offset| offset.norm_squared());
            squares.fold(f64::MAX, f64::min).sqrt()
        };
        let mut nearest: Option<Cell> = None;
        let mut least_m = away_m(self.start);
        // A cell is no nearer than the last that was measured, less the way between them. That spares most
        // measuring where there are many goals.
        let mut last = (self.start, least_m);
        for cell in cells {
            let at = self.siting.place(cell);
            if last.1 - metric.metres(at - last.0).norm() > least_m + TIE_M {
                continue;
            }
            last = (at, away_m(at));
            let is_earlier = nearest.is_some_and(|it| (cell.y, cell.x) < (it.y, it.x));
            if last.1 < least_m || last.1 == least_m && is_earlier {
                (nearest, least_m) = (Some(cell), last.1);
            }
        }
        nearest
    }

    /// The cheapest track that a flood has found to a goal.
    pub fn found_by(&self, flood: &Flood) -> Option<GridTrack> {
        let (exit, cost) = self.best_exit(flood)?;
        Some(self.track(flood.path_to(exit.cell), exit.goal, cost))
    }

    /// With the whole cost of leaving by it.
    fn best_exit(&self, flood: &Flood) -> Option<(Exit, f32)> {
        let exits = self.exits.iter();
        let reached =
            exits.filter_map(|&exit| Some((exit, flood.cost_to(exit.cell)? + exit.last_cost)));
        reached.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// A search of the grid, node by node.
pub(crate) struct GridQuery {
    pub search: GridSearch,
    grid: Arc<Grid>,
    edges: Arc<Edges>,
    pub joins: Joins,
}

impl GridQuery {
    /// With no goals it searches everywhere. With several starts it gives costs, but no tracks.
    pub fn new(
        grid: &Arc<Grid>,
        direction: Direction,
        starts: &[Point2<f64>],
        goals: &[Point2<f64>],
        weight: Weight,
    ) -> Self {
        Self::joined_by(
            grid,
            direction,
            Joins::new(grid.edges(direction), starts, goals),
            weight,
        )
    }

    pub fn joined_by(grid: &Arc<Grid>, direction: Direction, joins: Joins, weight: Weight) -> Self {
        let edges = grid.edges(direction).clone();
        let is_steered = weight.0 > 0.0 && !joins.goals.is_empty();
        let heuristic = is_steered.then(|| joins.heuristic(grid, &edges));
        let legs = &edges.legs;
        let cell_m = legs.terrain.frame().metric(joins.start).cell_m();
        let factor = (legs.obstacles.mean_factor * TYPICAL_FRACTION_OF_MEAN).max(legs.least_factor);
        let typical_cost = factor * legs.model.cost(cell_m, 0.0);
        let memory = grid.borrow_memory();
        let mut search = GridSearch::new(edges.clone(), heuristic, weight, typical_cost, memory);
        for &(cell, cost) in &joins.entries {
            search.add_start(cell, cost);
        }
        for exit in &joins.exits {
            search.add_exit(exit.cell, exit.goal, exit.last_cost);
        }
        if let Some(direct) = joins.direct(&edges) {
            search.set_bound(direct.cost as f32);
        }
        Self {
            search,
            grid: grid.clone(),
            edges,
            joins,
        }
    }

    /// The cheapest track found to a goal.
    pub fn found(&self) -> Option<GridTrack> {
        let direct = self.joins.direct(&self.edges);
        let Some(arrival) = self.search.arrival() else {
            return direct;
        };
        let is_no_dearer = |direct: &GridTrack| direct.cost as f32 <= arrival.cost;
        direct.filter(is_no_dearer).or_else(|| {
            let cells = self.search.path_to(arrival.cell);
            Some(self.joins.track(cells, arrival.goal, arrival.cost))
        })
    }

    /// The track to the cell reached that is nearest to a goal.
    pub fn nearest(&self) -> Vec<Point2<f64>> {
        let cells = self.search.reached().map(|visit| visit.cell);
        let nearest = self.joins.nearest(&self.edges, cells);
        let cells = nearest.map_or_else(Vec::new, |cell| self.search.path_to(cell));
        self.joins.places_through(cells)
    }
}

impl Drop for GridQuery {
    /// Hands its memory to the next query.
    fn drop(&mut self) {
        self.grid.return_memory(self.search.take_memory());
    }
}

impl Engine for GridQuery {
    fn run(&mut self, count: u64) -> bool {
        self.search.run(count)
    }

    fn step(&mut self) -> Option<Expansion> {
        self.search.step().map(expansion(self.edges.siting))
    }

    fn expanded(&self) -> u64 {
        self.search.expanded()
    }

    fn bytes(&self) -> usize {
        self.search.bytes()
    }

    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_> {
        match which {
            Nodes::Open => Box::new(self.search.open().map(expansion(self.edges.siting))),
            Nodes::Reached => Box::new(self.search.reached().map(expansion(self.edges.siting))),
        }
    }
}

pub(super) fn expansion(siting: Siting) -> impl Fn(Visit) -> Expansion {
    move |visit| Expansion {
        at: siting.place(visit.cell).into(),
        parent: visit.parent.map(|cell| siting.place(cell).into()),
        g: visit.g.into(),
        h: visit.h.into(),
    }
}

/// The same query, answered a tile at a time. Its ends must be further apart than one move.
pub(crate) struct FloodQuery {
    flood: Flood,
    edges: Arc<Edges>,
    pub joins: Joins,
    /// The expansions that it has been allowed. It enters whole tiles, so it may be ahead of them.
    allowed: u64,
    is_over: bool,
}

impl FloodQuery {
    pub fn new(grid: &Grid, joins: Joins) -> Self {
        let edges = grid.edges(Direction::Forwards).clone();
        let heuristic = joins.heuristic(grid, &edges);
        Self {
            flood: Flood::new(edges.clone(), joins.entries.clone(), Some(heuristic)),
            edges,
            joins,
            allowed: 0,
            is_over: false,
        }
    }

    /// The cheapest track found to a goal.
    pub fn found(&self) -> Option<GridTrack> {
        self.joins.found_by(&self.flood)
    }

    /// The track to the cell reached that is nearest to a goal.
    pub fn nearest(&self) -> Vec<Point2<f64>> {
        let cells = self.flood.reached();
        let nearest = self.joins.nearest(&self.edges, cells);
        let cells = nearest.map_or_else(Vec::new, |cell| self.flood.path_to(cell));
        self.joins.places_through(cells)
    }
}

impl Engine for FloodQuery {
    fn run(&mut self, count: u64) -> bool {
        // Within a slice of time it relaxes one tile a call, so it may still owe what it was allowed before.
        let is_in_a_slice = threads::is_in_a_slice();
        if !is_in_a_slice || self.flood.expanded() > self.allowed {
            self.allowed = self.allowed.saturating_add(count);
        }
        while !self.is_over && self.flood.expanded() <= self.allowed {
            let best_exit = self.joins.best_exit(&self.flood);
            let bound = best_exit.map_or(f32::INFINITY, |(_, cost)| cost);
            self.is_over = !self.flood.advance(bound);
            if is_in_a_slice {
                break;
            }
        }
        self.is_over
    }

    /// Tiles have no order of nodes to show.
    fn step(&mut self) -> Option<Expansion> {
        None
    }

    fn expanded(&self) -> u64 {
        self.flood.expanded().min(self.allowed)
    }

    fn bytes(&self) -> usize {
        self.flood.bytes()
    }

    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_> {
        Box::new(self.flood.visits(which).map(expansion(self.edges.siting)))
    }
}

/// Whether a flood back from `goals` ends within `most_expansions`, and has not reached `start`.
pub(crate) async fn is_shut_in(
    grid: &Grid,
    goals: &[Point2<f64>],
    start: Point2<f64>,
    most_expansions: u64,
) -> bool {
    let edges = grid.edges(Direction::Backwards);
    let entries = Joins::find(edges, goals, &[]).await.entries;
    let Some(flood) = ended_flood_back(grid, entries, most_expansions).await else {
        return false;
    };
    let exits = edges.find_joins(start, false).await;
    exits
        .into_iter()
        .all(|(cell, _)| flood.cost_to(cell).is_none())
}

/// A flood back from `entries`, if it ends within `most_expansions`.
pub(super) async fn ended_flood_back(
    grid: &Grid,
    entries: Vec<(Cell, f32)>,
    most_expansions: u64,
) -> Option<Flood> {
    let mut flood = Flood::new(grid.edges(Direction::Backwards).clone(), entries, None);
    while flood.advance(f32::INFINITY) {
        if flood.expanded() >= most_expansions {
            return None;
        }
        pause_in_a_slice().await;
    }
    Some(flood)
}
