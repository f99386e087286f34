//! Costs on the grid for a vehicle that cannot turn on the spot just anywhere: A* whose state is a
//! cell and the sector of the edge that led to it.
//!
//! On steep ground a grid path zigzags between headings that are open, turning through others that are not. A vehicle
//! with a turn radius cannot do that, so the path would mislead it. Here each turn that passes a closed heading, or is
//! too tight, has a penalty. It is not forbidden, since there may be room for it between the centres. On open ground,
//! where every heading is allowed, turns are free and a cell is one state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;
use std::sync::Arc;

use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;

use super::edges::{EdgeTile, Edges};
use super::moves::LONGEST_REACH;
use super::tile::{AREA, Cell, Tile, cell_at, index_of, tile_of};
use crate::search::{Engine, Expansion, Nodes};

/// One for each of the 16 shortest moves.
const SECTORS: usize = 16;
const SECTOR_ANGLE: f64 = TAU / SECTORS as f64;
/// The sectors that an edge leaves a cell in, a bit each.
type Sectors = u16;
/// The offsets along one axis that a move may have.
const OFFSETS: usize = 2 * LONGEST_REACH as usize + 1;

/// What the edges that leave a place are multiplied by.
type FactorAt = Box<dyn Fn(Point2<f64>) -> f64 + Send + Sync>;

/// What is known of one cell.
#[derive(Clone, Copy)]
struct CellCosts {
    /// The least cost of arriving in each sector.
    costs: [f32; SECTORS],
    /// The least cost of being there and free to face any way.
    free_cost: f32,
    open: Sectors,
}

struct Slot {
    tile: Tile,
    /// Let go when the search is over.
    edges: Option<Arc<EdgeTile>>,
    cells: Box<[CellCosts]>,
}

/// A cell's slot, and its index within the tile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Address {
    slot: u32,
    index: u16,
}

/// Sorts by `g + h`. Floats that are not negative sort as their bits do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    f_bits: Reverse<u32>,
    g_bits: u32,
    address: Address,
    sector: u8,
}

pub(crate) struct PivotField {
    edges: Arc<Edges>,
    pivot_price: f32,
    factor_at: FactorAt,
    /// The sectors that a vehicle can turn by in the shortest move.
    widest_turn: usize,
    /// The sector of each move, by its offset.
    sector_of: [[u8; OFFSETS]; OFFSETS],
    goals: Vec<Point2<f64>>,
    /// The cells from which a goal is reached, each with the last cost.
    exits: FxHashMap<Cell, f32>,
    slots: Vec<Slot>,
    slot_of: FxHashMap<Tile, u32>,
    queue: BinaryHeap<Waiting>,
    /// The least cost found to a goal.
    arrival: Option<f32>,
    /// The search is over when nothing that waits can cost less.
    bound: f32,
    stops_at_goal: bool,
    expanded: u64,
}

impl PivotField {
    /// A search from any of `starts`, steered towards `goals`.
    pub fn new(
        edges: Arc<Edges>,
        starts: &[Point2<f64>],
        goals: &[Point2<f64>],
        pivot_price: f64,
        factor_at: FactorAt,
    ) -> Self {
        let move_m = edges.legs.terrain.frame().middle_metric().cell_m();
        let widest_turn = move_m / edges.legs.turn_radius_m / SECTOR_ANGLE;
        let offset = |index: usize| f64::from(index as i32 - LONGEST_REACH);
        let sector = |row: usize, column: usize| {
            sector_towards(Vector2::new(offset(column), offset(row))) as u8
        };
        let direct_costs = starts
            .iter()
            .flat_map(|&start| goals.iter().map(move |&goal| (start, goal)));
        let direct_costs = direct_costs.filter_map(|(start, goal)| edges.direct_cost(start, goal));
        let mut field = Self {
            pivot_price: pivot_price as f32,
            factor_at,
            widest_turn: (widest_turn as usize).clamp(1, SECTORS / 2),
            sector_of: std::array::from_fn(|row| std::array::from_fn(|column| sector(row, column))),
            goals: goals.to_vec(),
            exits: goals
                .iter()
                .flat_map(|&goal| edges.joins(goal, false))
                .collect(),
            slots: Vec::new(),
            slot_of: FxHashMap::default(),
            queue: BinaryHeap::new(),
            arrival: direct_costs.reduce(f64::min).map(|cost| cost as f32),
            bound: f32::INFINITY,
            stops_at_goal: true,
            expanded: 0,
            edges: edges.clone(),
        };
        for (cell, cost) in starts.iter().flat_map(|&start| edges.joins(start, true)) {
            let address = field.touch(cell);
            for sector in 0..SECTORS {
                field.reach(cell, address, sector, cost);
            }
        }
        field
    }

    /// The least cost found to a goal.
    pub fn arrival(&self) -> Option<f64> {
        self.arrival.map(f64::from)
    }

    /// Lets it go on past the goal, over all that may cost less than `bound`.
    pub fn widen(&mut self, bound: f64) {
        self.stops_at_goal = false;
        self.bound = bound as f32;
    }

    /// Frees all but the costs.
    pub fn release(&mut self) {
        self.queue = BinaryHeap::new();
        for slot in &mut self.slots {
            slot.edges = None;
        }
    }

    /// The least cost of arriving at a cell, facing about the way of `step` if one is given.
    pub fn cost_to(&self, cell: Cell, step: Option<Vector2<f64>>) -> Option<f64> {
        let slot = &self.slots[*self.slot_of.get(&tile_of(cell))? as usize];
        let known = &slot.cells[index_of(cell)];
        let least = match step.map(sector_towards) {
            Some(sector) => {
                let near = [SECTORS - 1, 0, 1].map(|turn| known.costs[(sector + turn) % SECTORS]);
                near.into_iter().fold(known.free_cost, f32::min)
            }
            None => known.costs.into_iter().fold(f32::INFINITY, f32::min),
        };
        least.is_finite().then_some(least.into())
    }

    fn estimate(&self, cell: Cell) -> f32 {
        let legs = &self.edges.legs;
        let metric = legs.terrain.frame().metric_field().least;
        let runs_m = self
            .goals
            .iter()
            .map(|goal| metric.length_m(goal - self.edges.place(cell)));
        (legs.least_factor * legs.model.least(runs_m.fold(f64::MAX, f64::min), 0.0)) as f32
    }

    fn sector(&self, offset: Vector2<i32>) -> usize {
        let index = offset.map(|cells| (cells + LONGEST_REACH) as usize);
        self.sector_of[index.y][index.x].into()
    }

    /// A cell's address. Its tile is made if this is its first touch.
    fn touch(&mut self, cell: Cell) -> Address {
        let tile = tile_of(cell);
        let slot = match self.slot_of.get(&tile) {
            Some(&slot) => slot,
            None => self.add_slot(tile),
        };
        let index = index_of(cell) as u16;
        Address { slot, index }
    }

    fn add_slot(&mut self, tile: Tile) -> u32 {
        let edges = self.edges.tile(tile);
        let known = |index: usize| {
            let sectors = edges
                .leaving(index)
                .map(|edge| self.sector(edge.hop().offset()));
            CellCosts {
                costs: [f32::INFINITY; SECTORS],
                free_cost: f32::INFINITY,
                open: sectors.fold(0, |open, sector| open | 1 << sector),
            }
        };
        let cells = (0..AREA).map(known).collect();
        let slot = self.slots.len() as u32;
        self.slot_of.insert(tile, slot);
        self.slots.push(Slot {
            tile,
            edges: Some(edges),
            cells,
        });
        slot
    }

    fn costs_mut(&mut self, address: Address) -> &mut CellCosts {
        &mut self.slots[address.slot as usize].cells[usize::from(address.index)]
    }

    /// The price of any turn at a cell with these open sectors.
    fn any_turn_price(&self, open: Sectors) -> f32 {
        if open == Sectors::MAX {
            0.0
        } else {
            self.pivot_price
        }
    }

    #[inline]
    fn reach(&mut self, cell: Cell, address: Address, sector: usize, cost: f32) {
        let known = self.costs_mut(address);
        if cost >= known.free_cost || cost >= known.costs[sector] {
            return;
        }
        known.costs[sector] = cost;
        let open = known.open;
        let free_cost = cost + self.any_turn_price(open);
        let known = self.costs_mut(address);
        known.free_cost = known.free_cost.min(free_cost);
        self.queue.push(Waiting {
            f_bits: Reverse((cost + self.estimate(cell)).to_bits()),
            g_bits: cost.to_bits(),
            address,
            sector: sector as u8,
        });
    }

    /// The next state that has not been bettered since it was queued, unless the search is over.
    fn pop(&mut self) -> Option<Waiting> {
        loop {
            let bound = self
                .arrival
                .filter(|_| self.stops_at_goal)
                .unwrap_or(self.bound);
            if f32::from_bits(self.queue.peek()?.f_bits.0) >= bound {
                return None;
            }
            let waiting = self.queue.pop()?;
            let cost = f32::from_bits(waiting.g_bits);
            let known = self.costs_mut(waiting.address);
            if cost <= known.free_cost && cost <= known.costs[usize::from(waiting.sector)] {
                return Some(waiting);
            }
        }
    }

    /// The sectors that can be turned to for nothing: to either side, as far as they are open.
    fn free_turns(&self, open: Sectors, arriving: usize) -> Sectors {
        let mut free: Sectors = 1 << arriving;
        for _ in 0..self.widest_turn {
            let through = free & (open | 1 << arriving);
            free |= through.rotate_left(1) | through.rotate_right(1);
        }
        free
    }

    fn expand_next(&mut self) -> Option<Expansion> {
        let Waiting {
            g_bits,
            address,
            sector,
            f_bits,
        } = self.pop()?;
        let cost = f32::from_bits(g_bits);
        let slot = &self.slots[address.slot as usize];
        let tile = slot.tile;
        let index = usize::from(address.index);
        let cell = cell_at(tile, index);
        let open = slot.cells[index].open;
        let edges = slot.edges.clone()?;
        if let Some(last_cost) = self.exits.get(&cell) {
            self.arrival = Some((cost + last_cost).min(self.arrival.unwrap_or(f32::INFINITY)));
        }
        let factor = (self.factor_at)(self.edges.place(cell)) as f32;
        let free = self.free_turns(open, sector.into());
        let turn_price = self.any_turn_price(open);
        for edge in edges.leaving(index) {
            let leaving = self.sector(edge.hop().offset());
            let price = if free & 1 << leaving == 0 {
                turn_price
            } else {
                0.0
            };
            let next = edge.hop().after(cell);
            let next_address = if tile_of(next) == tile {
                let index = index_of(next) as u16;
                Address { index, ..address }
            } else {
                self.touch(next)
            };
            self.reach(
                next,
                next_address,
                leaving,
                cost + edge.cost() * factor + price,
            );
        }
        self.expanded += 1;
        Some(Expansion {
            at: self.edges.place(cell).into(),
            parent: None,
            g: cost.into(),
            h: (f32::from_bits(f_bits.0) - cost).into(),
        })
    }
}

fn sector_towards(step: Vector2<f64>) -> usize {
    let sectors = step.y.atan2(step.x) / SECTOR_ANGLE;
    (sectors.round() as i32).rem_euclid(SECTORS as i32) as usize
}

impl Engine for PivotField {
    fn run(&mut self, count: u64) -> bool {
        (0..count).any(|_| self.expand_next().is_none())
    }

    fn step(&mut self) -> Option<Expansion> {
        self.expand_next()
    }

    fn expanded(&self) -> u64 {
        self.expanded
    }

    fn bytes(&self) -> usize {
        let edges = self.slots.iter().flat_map(|slot| &slot.edges);
        let edge_bytes: usize = edges.map(|edges| edges.bytes()).sum();
        self.slots.len() * AREA * size_of::<CellCosts>()
            + edge_bytes
            + size_of_val(self.queue.as_slice())
    }

    /// Its states are not kept apart from their cells, so it shows the cells that it has reached.
    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_> {
        let slots = self.slots.iter().filter(move |_| which == Nodes::Reached);
        let cells = slots.flat_map(|slot| (0..AREA).map(|index| cell_at(slot.tile, index)));
        Box::new(cells.filter_map(|cell| {
            Some(Expansion {
                at: self.edges.place(cell).into(),
                parent: None,
                g: self.cost_to(cell, None)?,
                h: self.estimate(cell).into(),
            })
        }))
    }
}
