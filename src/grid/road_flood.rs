//! The flood of the grid, together with Dijkstra's algorithm on a network of roads if the vehicle has any.
//!
//! Each feeds the other. A road node that is settled offers its cost to the four nodes of the grid around it, and a tile
//! that is relaxed offers its costs to the road nodes in it. The roads are kept just ahead of the flood, so that few
//! costs are found twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::edges::Edges;
use super::flood::Flood;
use super::heuristic::Heuristic;
use super::query::expansion;
use super::tile::index_of;
use super::tile::{Cell, SIDE, Tile, cell_at, cell_of, tile_of};
use super::whole::{Direction, Grid};
use crate::layers::{Network, ON_ROAD_M};
use crate::legs::LegValidator;
use crate::search::{Expansion, Nodes};

/// A place is joined to the road nodes within this many columns and rows.
const JOIN_CELLS: f64 = 2.0;
/// The road nodes that are settled in one advance.
const NODES_AN_ADVANCE: usize = 256;

/// Keeps rounding from lifting a lower bound over the truth.
const BOUND_SAFETY: f32 = 1.0 - 1e-5;

/// A place on a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spot {
    /// By its index.
    Origin(usize),
    Node(Cell),
    Road(u32),
}

/// How a search leans towards roads. The default is not at all, so that its costs are true.
#[derive(Clone, Copy)]
pub(crate) struct Leaning {
    /// What the cost on a road is multiplied by.
    pub road_factor: f64,
    /// The charge for leaving a road.
    pub leaving_cost: f32,
}

impl Default for Leaning {
    fn default() -> Self {
        Self {
            road_factor: 1.0,
            leaving_cost: 0.0,
        }
    }
}

/// Work that waits on a road node.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    /// The estimate of a whole path. Floats that are not negative sort as their bits do.
    key_bits: u32,
    node: u32,
    /// A node of the grid from which a leg to it is yet to be checked. With none, it is to be settled.
    boarded_from: Option<[u32; 2]>,
}

pub(crate) struct RoadFlood {
    pub flood: Flood,
    grid: Arc<Grid>,
    direction: Direction,
    leaning: Leaning,
    origins: Vec<Point2<f64>>,
    /// For each road node, the least cost found and where that comes from.
    road_costs: Vec<f32>,
    road_parents: Vec<Spot>,
    queue: BinaryHeap<Reverse<Waiting>>,
    settled: u64,
}

impl RoadFlood {
    /// With `goals` it heads for those, and with none it spreads evenly.
    pub fn new(
        grid: &Arc<Grid>,
        direction: Direction,
        origins: &[Point2<f64>],
        goals: &[Point2<f64>],
        leaning: Leaning,
    ) -> Self {
        let edges = grid.edges(direction);
        let legs = &edges.legs;
        let heuristic = (!goals.is_empty()).then(|| {
            let heuristic = Heuristic::new(
                edges,
                goals.iter().map(|&goal| legs.on_ground(goal)).collect(),
            );
            heuristic.by_road(legs.least_cost_per_m_with_roads() * leaning.road_factor)
        });
        let node_count = network_of(legs).map_or(0, Network::node_count);
        Self {
            flood: Flood::new(edges.clone(), Vec::new(), heuristic),
            grid: grid.clone(),
            direction,
            leaning,
            origins: origins.to_vec(),
            road_costs: vec![f32::INFINITY; node_count],
            road_parents: vec![Spot::Origin(0); node_count],
            queue: BinaryHeap::new(),
            settled: 0,
        }
    }

    /// Starts paths at each origin, by any leg.
    pub fn started(mut self) -> Self {
        for index in 0..self.origins.len() {
            self.start(index, self.edges().joins(self.origins[index], true));
        }
        self
    }

    /// Starts paths at an origin, which these nodes of the grid are joined to.
    pub fn start(&mut self, origin: usize, entries: Vec<(Cell, f32)>) {
        for (node, cost) in entries {
            self.flood.add_start(node, cost, origin as u32, 0.0);
        }
        for (node, cost) in road_joins(
            &self.grid,
            self.direction,
            self.origins[origin],
            self.leaning,
        ) {
            self.offer(node, cost, Spot::Origin(origin));
        }
    }

    pub fn edges(&self) -> &Arc<Edges> {
        self.grid.edges(self.direction)
    }

    /// Settles some road nodes or relaxes a tile, unless no path through any can cost less than `bound`. Returns whether
    /// it did.
    pub fn advance(&mut self, bound: f32) -> bool {
        if !self.flood.is_building() && self.follow_roads(bound.min(self.flood.horizon())) {
            return true;
        }
        match self.flood.relax_next(bound) {
            Some(tile) => self.board_from(tile),
            None if self.flood.is_building() => {}
            None => return self.follow_roads(bound),
        }
        true
    }

    /// The least cost found to a spot.
    pub fn cost_to(&self, spot: Spot) -> Option<f32> {
        match spot {
            Spot::Origin(_) => Some(0.0),
            Spot::Node(node) => self.flood.cost_to(node),
            Spot::Road(node) => {
                Some(self.road_costs[node as usize]).filter(|cost| cost.is_finite())
            }
        }
    }

    pub fn place(&self, spot: Spot) -> Point2<f64> {
        match spot {
            Spot::Origin(index) => self.origins[index],
            Spot::Node(node) => self.edges().place(node),
            Spot::Road(node) => self
                .network()
                .map_or_else(Point2::origin, |it| it.place(node)),
        }
    }

    pub fn network(&self) -> Option<&Network> {
        network_of(&self.edges().legs)
    }

    /// Each road node that has been reached, with its cost and its parent.
    pub fn reached_roads(&self) -> impl Iterator<Item = (u32, f32, Spot)> + '_ {
        let all = (0..).zip(&self.road_costs).zip(&self.road_parents);
        all.filter_map(|((node, &cost), &parent)| cost.is_finite().then_some((node, cost, parent)))
    }

    /// Each node of the grid whose parent is an origin or a road node, with that.
    pub fn entries(&self) -> impl Iterator<Item = (Cell, Spot)> + '_ {
        self.flood
            .tagged_starts()
            .map(|(node, tag)| (node, self.spot_of(tag)))
    }

    fn spot_of(&self, tag: u32) -> Spot {
        tag.checked_sub(self.origins.len() as u32)
            .map_or(Spot::Origin(tag as usize), Spot::Road)
    }

    /// The spot before another on its path. Call it only when the search is over.
    pub fn parent_of(&self, spot: Spot) -> Option<Spot> {
        match spot {
            Spot::Origin(_) => None,
            Spot::Road(node) => Some(self.road_parents[node as usize]),
            Spot::Node(node) => match self.flood.parent_of(node) {
                Some(parent) => Some(Spot::Node(parent)),
                None => Some(self.spot_of(self.flood.start_tag(node)?)),
            },
        }
    }

    pub fn origins(&self) -> &[Point2<f64>] {
        &self.origins
    }

    /// The spot before a place on the cheapest way to it, among those whose places `may_serve`, and that way's cost. It
    /// is what [`LastLegs`] gives, but checks only the legs that a lower bound leaves in the running.
    pub fn cheapest_way_to(
        &self,
        at: Point2<f64>,
        may_serve: impl Fn(Point2<f64>) -> bool,
    ) -> Option<(Spot, f32)> {
        let edges = self.edges();
        let mut others = LastLegs::direct(self, at);
        let from_roads = road_joins(&self.grid, self.direction.reversed(), at, self.leaning);
        others.0.extend(
            from_roads
                .into_iter()
                .map(|(node, cost)| (Spot::Road(node), cost)),
        );
        let own_cell = edges.siting.cell_at(at);
        others.0.extend(
            own_cell
                .into_iter()
                .flat_map(|cell| edges.nodes_of(cell))
                .map(|node| (Spot::Node(node), 0.0)),
        );
        others.0.retain(|&(spot, _)| may_serve(self.place(spot)));
        let mut best = others.cheapest(self);
        if own_cell.is_some() {
            return best;
        }
        let end = edges.legs.on_ground(at);
        let mut try_from = |node: Cell, cost: f32| {
            let bound = best.map_or(f32::INFINITY, |(_, cost)| cost);
            let from = edges.place(node);
            if cost < bound
                && cost
                    + edges.legs.least_cost(edges.legs.on_ground(from), end) as f32 * BOUND_SAFETY
                    < bound
                && may_serve(from)
                && let Some((_, last)) = edges
                    .join(at, cell_of(node), false)
                    .filter(|&(it, _)| it == node)
                && cost + last < bound
            {
                best = Some((Spot::Node(node), cost + last));
            }
        };
        // The nearest nodes go first, since one of them is seldom far from the best.
        for node in cells_round(edges, at).flat_map(|cell| edges.nodes_of(cell)) {
            try_from(node, self.flood.cost_to(node).unwrap_or(f32::INFINITY));
        }
        let [columns, rows] = edges.within_reach(at);
        for first in rows.flat_map(|row| edges.nodes_of(Cell::new(0, row))) {
            let mut held = (u32::MAX, None);
            for node in columns.clone().map(|column| Cell::new(column, first.y)) {
                if held.0 != tile_of(node).x {
                    held = (tile_of(node).x, self.flood.tile(tile_of(node)));
                }
                try_from(
                    node,
                    held.1.map_or(f32::INFINITY, |costs| costs[index_of(node)]),
                );
            }
        }
        best
    }

    /// The index of the origin that the path to a spot starts at, and its places from there.
    pub fn path_to(&self, mut spot: Spot) -> Option<(usize, Vec<Point2<f64>>)> {
        let mut places = Vec::new();
        // Where edges cost nothing, parents may go round in a circle.
        for _ in 0..=2 * self.road_costs.len() + 1 {
            spot = match spot {
                Spot::Origin(index) => {
                    places.push(self.origins[index]);
                    places.dedup();
                    places.reverse();
                    return Some((index, places));
                }
                Spot::Node(node) => {
                    let nodes = self.flood.path_to(node);
                    places.extend(nodes.iter().rev().map(|&node| self.edges().place(node)));
                    self.spot_of(self.flood.start_tag(*nodes.first()?)?)
                }
                Spot::Road(node) => {
                    places.push(self.place(spot));
                    self.road_parents[node as usize]
                }
            };
        }
        None
    }

    pub fn expanded(&self) -> u64 {
        self.flood.expanded() + self.settled
    }

    pub fn has_reached_a_road(&self) -> bool {
        self.settled > 0
    }

    pub fn bytes(&self) -> usize {
        self.flood.bytes() + size_of_val(&self.road_costs[..]) + size_of_val(&self.road_parents[..])
    }

    /// The nodes of the grid, as a search shows them.
    pub fn nodes(&self, which: Nodes) -> impl Iterator<Item = Expansion> + '_ {
        self.flood.visits(which).map(expansion(self.edges().siting))
    }

    fn estimate(&self, at: Point2<f64>) -> f32 {
        self.flood
            .heuristic
            .as_ref()
            .map_or(0.0, |it| it.on_road(at))
    }

    fn wait(&mut self, node: u32, cost: f32, boarded_from: Option<Cell>) {
        let key = cost + self.estimate(self.place(Spot::Road(node)));
        self.queue.push(Reverse(Waiting {
            key_bits: key.to_bits(),
            node,
            boarded_from: boarded_from.map(Into::into),
        }));
    }

    fn offer(&mut self, node: u32, cost: f32, parent: Spot) {
        if cost < self.road_costs[node as usize] {
            self.road_costs[node as usize] = cost;
            self.road_parents[node as usize] = parent;
            self.wait(node, cost, None);
        }
    }

    /// Does some of the work on roads whose key is under `bound`, and returns whether there was any.
    fn follow_roads(&mut self, bound: f32) -> bool {
        let grid = self.grid.clone();
        let Some(network) = network_of(grid.legs(Direction::Forwards)) else {
            return false;
        };
        for done in 0..NODES_AN_ADVANCE {
            let is_due = self
                .queue
                .peek()
                .is_some_and(|Reverse(next)| f32::from_bits(next.key_bits) < bound);
            let Some(Reverse(Waiting {
                key_bits,
                node,
                boarded_from,
            })) = is_due.then(|| self.queue.pop()).flatten()
            else {
                return done > 0;
            };
            let at = network.place(node);
            let key = self.road_costs[node as usize] + self.estimate(at);
            match boarded_from {
                None if key.to_bits() == key_bits => {
                    self.settle(grid.legs(Direction::Forwards), network, node)
                }
                Some(from) if key.to_bits() > key_bits => self.board(from.into(), node, at),
                _ => {}
            }
        }
        true
    }

    fn settle(&mut self, legs: &LegValidator, network: &Network, node: u32) {
        self.settled += 1;
        let (at, cost) = (network.place(node), self.road_costs[node as usize]);
        for &link in network.links(node) {
            if cost < self.road_costs[link.to as usize]
                && let Some(more) = legs.link_cost(
                    link,
                    travelled(self.direction, [at, network.place(link.to)]),
                )
            {
                self.offer(
                    link.to,
                    cost + (more * self.leaning.road_factor) as f32,
                    Spot::Road(node),
                );
            }
        }
        if !network.is_on_ground(node) {
            return;
        }
        let edges = self.grid.edges(self.direction);
        let (leaving, tag) = (
            cost + self.leaning.leaving_cost,
            self.origins.len() as u32 + node,
        );
        for cell in cells_round(edges, at) {
            let least = leaving + least_cost(edges, [at, edges.place(cell)]);
            let is_beaten =
                |node: Cell| self.flood.cost_to(node).is_some_and(|known| known <= least);
            if edges.nodes_of(cell).all(is_beaten) {
                continue;
            }
            let is_here = edges.place(cell) == at;
            let own = edges
                .nodes_of(cell)
                .filter(|_| is_here)
                .map(|node| (node, 0.0));
            for (to, more) in own.chain((!is_here).then(|| edges.join(at, cell, true)).flatten()) {
                let whole = leaving + more + self.estimate(edges.place(cell));
                self.flood.add_start(to, leaving + more, tag, whole);
            }
        }
    }

    /// Queues the legs from a tile that might lower the cost of a road node.
    fn board_from(&mut self, tile: Tile) {
        let grid = self.grid.clone();
        let edges = grid.edges(self.direction);
        let Some(network) = network_of(&edges.legs) else {
            return;
        };
        let corner = cell_at(tile, 0);
        let half_side = SIDE as f64 / 2.0;
        for node in network.near(
            edges.place(corner) + Vector2::repeat(half_side - 0.5),
            half_side + 0.5,
        ) {
            let at = network.place(node);
            for cell in
                cells_round(edges, at).filter(|&cell| tile_of(cell) == tile_of(cell_of(corner)))
            {
                let from = cell - cell_of(corner) + corner;
                let Some(cost) = self
                    .flood
                    .cost_to(from)
                    .filter(|&cost| cost < self.road_costs[node as usize])
                else {
                    continue;
                };
                let least = cost + least_cost(edges, [edges.place(cell), at]);
                if least < self.road_costs[node as usize] {
                    self.wait(node, least, Some(from));
                }
            }
        }
    }

    fn board(&mut self, from: Cell, node: u32, at: Point2<f64>) {
        let edges = self.edges();
        let joined = match edges.place(from) == at {
            true => Some((from, 0.0)),
            false => edges.join(at, cell_of(from), false),
        };
        if let Some((cost, (_, more))) = self
            .flood
            .cost_to(from)
            .zip(joined.filter(|&(joined, _)| joined == from))
        {
            self.offer(node, cost + more, Spot::Node(from));
        }
    }
}

/// The last legs by which a [`RoadFlood`] can arrive at a place, each with its cost.
pub(crate) struct LastLegs(Vec<(Spot, f32)>);

impl LastLegs {
    /// From the grid and the roads. They serve any origins.
    pub fn to(grid: &Grid, direction: Direction, at: Point2<f64>, leaning: Leaning) -> Self {
        let from_nodes = grid.edges(direction).joins(at, false).into_iter();
        let from_roads = road_joins(grid, direction.reversed(), at, leaning).into_iter();
        let from_nodes = from_nodes.map(|(node, cost)| (Spot::Node(node), cost));
        Self(
            from_nodes
                .chain(from_roads.map(|(node, cost)| (Spot::Road(node), cost)))
                .collect(),
        )
    }

    /// One leg from each origin of a search that is too near the place for the graph to join them.
    pub fn direct(search: &RoadFlood, at: Point2<f64>) -> Self {
        let edges = search.edges();
        let legs = search.grid.legs(Direction::Forwards);
        let cost = |origin: Point2<f64>| match (origin - at).amax() {
            0.0 => Some(0.0),
            cells if legs.on_road.is_some() && cells <= edges.moves.reach().into() => leg_cost(
                legs,
                travelled(search.direction, [origin, at]),
                search.leaning,
            ),
            _ => edges.direct_cost(origin, at).map(|cost| cost as f32),
        };
        let origins = search.origins.iter().enumerate();
        Self(
            origins
                .filter_map(|(index, &origin)| Some((Spot::Origin(index), cost(origin)?)))
                .collect(),
        )
    }

    pub fn and(mut self, others: &Self) -> Self {
        self.0.extend(&others.0);
        self
    }

    /// The one by which the place costs least so far, and that cost.
    pub fn cheapest(&self, search: &RoadFlood) -> Option<(Spot, f32)> {
        let wholes = self
            .0
            .iter()
            .filter_map(|&(spot, last)| Some((spot, search.cost_to(spot)? + last)));
        wholes.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

fn network_of(legs: &LegValidator) -> Option<&Network> {
    Some(legs.on_road.as_ref()?.set.network())
}

/// A leg of a search, as the vehicle travels it.
fn travelled(direction: Direction, [first, second]: [Point2<f64>; 2]) -> [Point2<f64>; 2] {
    match direction {
        Direction::Forwards => [first, second],
        Direction::Backwards => [second, first],
    }
}

/// The road nodes near a place that a search in this direction reaches from it by one leg, with each leg's cost.
fn road_joins(
    grid: &Grid,
    direction: Direction,
    at: Point2<f64>,
    leaning: Leaning,
) -> Vec<(u32, f32)> {
    let legs = grid.legs(Direction::Forwards);
    let Some(network) = network_of(legs) else {
        return Vec::new();
    };
    let reach_cells = JOIN_CELLS + legs.terrain.frame().metric(at).span(ON_ROAD_M).max();
    let cost = |node: u32| {
        leg_cost(
            legs,
            travelled(direction, [at, network.place(node)]),
            leaning,
        )
    };
    network
        .near(at, reach_cells)
        .filter_map(|node| Some((node, cost(node)?)))
        .collect()
}

/// The cost of one leg, on a road or off.
fn leg_cost(legs: &LegValidator, [from, to]: [Point2<f64>; 2], leaning: Leaning) -> Option<f32> {
    let parts = legs.surface_parts(legs.on_ground(from), legs.on_ground(to));
    let costs = parts.iter().map(|part| {
        Some(
            legs.part_cost(part)?
                * if part.is_on_road() {
                    leaning.road_factor
                } else {
                    1.0
                },
        )
    });
    costs.sum::<Option<f64>>().map(|cost| cost as f32)
}

/// The four cells whose nodes are round a place.
pub(crate) fn cells_round(edges: &Edges, at: Point2<f64>) -> impl Iterator<Item = Cell> + use<> {
    let first = (at.coords - edges.siting.shift()).map(|cells| cells as u32);
    [[0, 0], [1, 0], [0, 1], [1, 1]]
        .into_iter()
        .map(move |step| first + Cell::from(step))
}

fn least_cost(edges: &Edges, ends: [Point2<f64>; 2]) -> f32 {
    let [from, to] = ends.map(|at| edges.legs.on_ground(at));
    // It is NaN where there is no ground, and the leg is then refused.
    edges.legs.least_cost(from, to).max(0.0) as f32
}
