//! Backtracking: recovers the path to a cell that a flood has reached.
//!
//! A flood keeps no parents. A cell's parent is found afterwards, as one whose edge accounts for its cost.

use std::sync::Arc;

use nalgebra::Vector2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{Flood, reached_in};
use super::slot::Slot;
use crate::grid::astar::Visit;
use crate::grid::edges::Hop;
use crate::grid::edges::{DenseTile, Links};
use crate::grid::lines::Marks;
use crate::grid::tile::{
    AREA, Cell, SIDE, Tile, cell_at, cell_beyond, index_of, tile_of, twin_tile_of,
};
use crate::search::Nodes;

/// A path seldom comes back to a tile that it has left, so the edges of only this many are kept along it.
const MOST_TILES_KEPT: usize = 32;

impl Flood {
    /// Its cells as A* would show them. An open one is in a row and a column that have yet to be passed on.
    pub fn visits(&self, which: Nodes) -> impl Iterator<Item = Visit> + '_ {
        let is_wanted = move |slot: &Slot, cell: Cell| {
            let Marks { rows, columns } = slot.lowered;
            let is_open = rows >> (cell.y as usize % SIDE) & columns >> (cell.x as usize % SIDE);
            which == Nodes::Reached || is_open & 1 == 1
        };
        let mut backtrack = Backtrack::new(self);
        let slots = self.slots.iter();
        let slots = slots.filter(move |slot| which == Nodes::Reached || !slot.lowered.is_empty());
        slots.flat_map(move |slot| {
            let mut estimates = [0.0; AREA];
            if let Some(heuristic) = &self.heuristic {
                heuristic.fill(slot.tile, &mut estimates);
            }
            let parents = backtrack.parents_in(slot.tile);
            let cells = reached_in(slot).filter(|&cell| is_wanted(slot, cell));
            let visits = cells.map(|cell| Visit {
                cell,
                parent: parents[index_of(cell)],
                g: slot.costs()[index_of(cell)],
                h: estimates[index_of(cell)],
            });
            visits.collect::<Vec<_>>()
        })
    }

    /// A cell's parent. Those of a whole tile are found when the first is asked for, so the flood must be over.
    pub fn parent_of(&self, cell: Cell) -> Option<Cell> {
        let slot = self.slot(tile_of(cell))?;
        let hops = slot.hops.get_or_init(|| {
            let parents = Backtrack::new(self).parents_in(slot.tile);
            let hop = |(index, parent): (usize, Option<Cell>)| {
                parent.map_or(Hop::STAY, |it| Hop::between(it, cell_at(slot.tile, index)))
            };
            parents.into_iter().enumerate().map(hop).collect()
        });
        let hop = hops[index_of(cell)];
        (hop != Hop::STAY).then(|| hop.before(cell))
    }

    /// The cells from a start to one that has been reached, along edges that account for its cost exactly.
    pub fn path_to(&self, cell: Cell) -> Vec<Cell> {
        Backtrack::new(self).path_to(cell)
    }
}

struct Backtrack<'a> {
    flood: &'a Flood,
    /// Those that it has fetched. The graph may keep none.
    edges: FxHashMap<Tile, Arc<DenseTile>>,
}

impl<'a> Backtrack<'a> {
    pub fn new(flood: &'a Flood) -> Self {
        Self {
            flood,
            edges: FxHashMap::default(),
        }
    }

    /// The cells from a start to one that has been reached.
    pub fn path_to(&mut self, cell: Cell) -> Vec<Cell> {
        // A depth-first search: where edges cost nothing they account for each other in circles, and it must back out.
        let mut path = vec![cell];
        let mut seen = FxHashSet::from_iter([cell]);
        while let Some(&at) = path.last()
            && !self.flood.is_start(at)
        {
            if self.edges.len() > MOST_TILES_KEPT {
                self.edges.clear();
            }
            let is_new = |from| !seen.contains(&from);
            let parent = self.parent_by_short_move(at, is_new);
            if let Some(parent) = parent.or_else(|| self.parent_by_link(at, is_new)) {
                seen.insert(parent);
                path.push(parent);
            } else {
                path.pop();
            }
        }
        path.reverse();
        path
    }

    /// The parent of each cell of a tile. A start has none, and nor has a cell that is not reached.
    pub fn parents_in(&mut self, tile: Tile) -> Vec<Option<Cell>> {
        let mut parents = vec![None; AREA];
        for offset in Links::block() {
            self.visit_linked(tile, offset, |_| true, |to, from| parents[to] = Some(from));
        }
        for (index, parent) in parents.iter_mut().enumerate() {
            let cell = cell_at(tile, index);
            if self.flood.is_start(cell) {
                *parent = None;
            } else if parent.is_none() {
                *parent = self.parent_by_short_move(cell, |_| true);
            }
        }
        parents
    }

    fn parent_by_short_move(
        &mut self,
        cell: Cell,
        may_serve: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        let cost = self.flood.cost_to(cell)?;
        let mut tile = tile_of(cell);
        let mut costs = self.flood.passed_on_from(tile);
        for grid_move in self.flood.moves().swept() {
            let from = cell_beyond(cell, -grid_move.offset);
            if tile_of(from) != tile {
                tile = tile_of(from);
                costs = self.flood.passed_on_from(tile);
            }
            let cost_before = costs.map_or(f32::INFINITY, |costs| costs[index_of(from)]);
            if cost_before <= cost
                && cost_before + self.edges_of(tile).cost(index_of(from), grid_move.offset) <= cost
                && may_serve(from)
            {
                return Some(from);
            }
        }
        None
    }

    fn parent_by_link(&mut self, cell: Cell, may_serve: impl Fn(Cell) -> bool) -> Option<Cell> {
        let tile = tile_of(cell);
        let reach = self.flood.moves().reach();
        let is_in_reach = |offset: &Vector2<i32>| {
            tile_of(cell_beyond(cell, -offset * reach)) == cell_beyond(tile, -offset)
        };
        let is_this = |to| to == index_of(cell);
        Links::block().filter(is_in_reach).find_map(|offset| {
            let mut parent = None;
            self.visit_linked(tile, offset, is_this, |_, from| {
                parent = parent.or(may_serve(from).then_some(from));
            });
            parent
        })
    }

    /// Visits each wanted cell of a tile, by its index, with each parent whose link comes from `offset` tiles before.
    fn visit_linked(
        &mut self,
        tile: Tile,
        offset: Vector2<i32>,
        is_wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, Cell),
    ) {
        let beside = cell_beyond(tile, -offset);
        for source in [beside, twin_tile_of(beside)] {
            let costs = self.flood.tile(tile);
            let Some((costs, costs_before)) = costs.zip(self.flood.passed_on_from(source)) else {
                continue;
            };
            let edges = self.edges_of(source);
            let links = edges.links_to_twins.as_deref().filter(|_| source != beside);
            for link in links.unwrap_or(&edges.links).leading_into(offset) {
                let from = usize::from(link.from);
                let to = usize::from(link.to);
                if is_wanted(to)
                    && costs[to].is_finite()
                    && costs_before[from] + link.cost <= costs[to]
                {
                    visit(to, cell_at(source, from));
                }
            }
        }
    }

    fn edges_of(&mut self, tile: Tile) -> &DenseTile {
        let fetched = self.edges.entry(tile);
        fetched.or_insert_with(|| self.flood.edges_of(tile))
    }
}
