//! Builds a tile of edges, by running the [`Kernel`] on each move from each row.
//!
//! A sparse tile takes two passes. The first chooses the edges, shortest move first, so that it knows where a long
//! move's halves already join its ends. The second prices those that were chosen, and lists them cell by cell.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x8, mask32x8, prelude::*};

use super::dense::DenseTile;
use super::kernel::Kernel;
use super::neighbourhood::{APRON, Flags, NO_FLAGS, Neighbourhood, OWN, shifted};
use super::packed::{Edge, Hop};
use super::sparse::EdgeTile;
use crate::grid::bits::{ALL_LANES, Group, Groups, SetBits, bits_in};
use crate::grid::moves::{LONGEST_REACH, Move, Moves};
use crate::grid::tile::{AREA, LANES, SIDE, Tile};
use crate::legs::Legs;

/// The tile's own cells in a row of its neighbourhood.
const OWN_COLUMNS: u64 = bits_in(OWN);

/// Working memory, kept for the thread's next tile.
struct Workspace {
    around: Box<Neighbourhood>,
    choices: Choices,
    lists: Lists,
}

thread_local! {
    static WORKSPACE: RefCell<Option<Workspace>> = const { RefCell::new(None) };
}

fn with_workspace<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
    // Taken out and not borrowed, as a custom cost may itself plan a route.
    let mut workspace = WORKSPACE.take().unwrap_or_else(|| Workspace {
        around: Neighbourhood::new(),
        choices: Choices::default(),
        lists: Lists::default(),
    });
    let built = work(&mut workspace);
    WORKSPACE.set(Some(workspace));
    built
}

/// A tile's edges for A*. Every `level` of SIMD gives the same bits.
pub(super) fn build_sparse(level: Level, legs: &Legs, moves: Moves, tile: Tile) -> EdgeTile {
    with_workspace(|space| dispatch!(level, simd => sparse(simd, space, legs, moves, tile)))
}

/// A tile's edges for the flood. The moves are to neighbours.
pub(super) fn build_dense(level: Level, legs: &Legs, moves: Moves, tile: Tile) -> DenseTile {
    with_workspace(|space| dispatch!(level, simd => dense(simd, space, legs, moves, tile)))
}

/// The cells around a tile that must be read to build it.
#[inline(always)]
fn cells_around(moves: Moves) -> usize {
    match moves {
        Moves::Adaptive => APRON,
        // One more than a move spans, for the patch beside a border that it runs along.
        fixed => fixed.reach() as usize + 1,
    }
}

#[inline(always)]
fn dense<S: Simd>(
    simd: S,
    space: &mut Workspace,
    legs: &Legs,
    moves: Moves,
    tile: Tile,
) -> DenseTile {
    space.around.read(legs, tile, cells_around(moves));
    let kernel = Kernel::new(simd, legs, &space.around);
    let closed = f32x8::splat(simd, f32::INFINITY);
    let mut dense = DenseTile::closed();
    let mut rows = [[0.0; SIDE]; SIDE];
    let mut columns = [[0.0; SIDE]; SIDE];
    for way in moves.list() {
        for (row, line) in OWN.zip(&mut rows) {
            let aim = kernel.aim(way, row);
            let open = Group {
                first: APRON,
                lanes: kernel.allowed(way, Some(aim), row, OWN_COLUMNS) >> APRON,
            };
            let costs: [_; SIDE / LANES] = kernel.costs(way, &aim, row, &open);
            for (vector, line) in line.chunks_exact_mut(LANES).enumerate() {
                let lanes = open.lanes >> (vector * LANES) & ALL_LANES;
                let is_open = mask32x8::from_bitmask(simd, lanes);
                is_open.select(costs[vector], closed).store_slice(line);
            }
        }
        dense.set(simd, way.offset, &rows, &mut columns);
    }
    dense
}

#[inline(always)]
fn sparse<S: Simd>(
    simd: S,
    space: &mut Workspace,
    legs: &Legs,
    moves: Moves,
    tile: Tile,
) -> EdgeTile {
    space.around.read(legs, tile, cells_around(moves));
    let kernel = Kernel::new(simd, legs, &space.around);
    space.choices.choose(&kernel, moves);
    space.lists.list(&kernel, moves.list(), &space.choices.kept)
}

/// The cells of a neighbourhood from which one move is looked at.
struct Scope {
    /// The rows in which it is asked whether the move's ends are joined.
    rows: Range<usize>,
    /// The rows in which the move itself is checked.
    checked_rows: Range<usize>,
    /// The same columns, as bits.
    checked_columns: u64,
}

impl Scope {
    #[inline(always)]
    fn new(moves: Moves, is_optional: bool) -> Self {
        const REACH: usize = LONGEST_REACH as usize;
        let around_tile = |cells: usize| OWN.start - cells..OWN.end + cells;
        // A long move's halves start up to a whole reach outside the tile. Out there only the short moves are checked,
        // and a long one counts as joined only by its own halves. That may keep a spare edge, and never loses one.
        let (rows, checked) = match (moves, is_optional) {
            (Moves::Adaptive, false) => (around_tile(REACH), around_tile(REACH)),
            (Moves::Adaptive, true) => (around_tile(REACH - 1), OWN),
            _ => (OWN, OWN),
        };
        Self {
            rows,
            checked_rows: checked.clone(),
            checked_columns: bits_in(checked),
        }
    }

    #[inline(always)]
    fn checked_in(&self, row: usize) -> u64 {
        if self.checked_rows.contains(&row) {
            self.checked_columns
        } else {
            0
        }
    }
}

/// The first pass: which moves are edges.
#[derive(Default)]
struct Choices {
    /// For each move, the cells from which it is an edge.
    kept: Vec<Flags>,
    /// For each move, the cells from which it is an edge or shorter edges lead to the same cell.
    joined: Vec<Flags>,
}

impl Choices {
    #[inline(always)]
    fn choose<S: Simd>(&mut self, kernel: &Kernel<S>, moves: Moves) {
        let list = moves.list();
        for flags in [&mut self.kept, &mut self.joined] {
            flags.clear();
            flags.resize(list.len(), NO_FLAGS);
        }
        for (index, way) in list.iter().enumerate() {
            let is_optional = index >= moves.always_kept();
            let scope = Scope::new(moves, is_optional);
            for row in scope.rows.clone() {
                let needless = match way.halves {
                    Some([one, other]) if is_optional => {
                        self.joined_by(list, one, other, row)
                            | self.joined_by(list, other, one, row)
                    }
                    _ => 0,
                };
                let kept = kernel.allowed(way, None, row, scope.checked_in(row) & !needless);
                self.kept[index][row] = kept;
                self.joined[index][row] = kept | needless;
            }
        }
    }

    /// The cells of a row from which edges lead by the move `first`, and on from there by the move `second`.
    #[inline(always)]
    fn joined_by(&self, list: &[Move], first: usize, second: usize, row: usize) -> u64 {
        self.joined[first][row] & shifted(&self.joined[second], row, list[first].offset)
    }
}

/// The second pass: the kernel prices a row move by move, and A* wants its edges cell by cell.
#[derive(Default)]
struct Lists {
    /// The edges of one row, with room for every move from each cell.
    row_edges: Vec<u32>,
    /// The edges of the rows so far, with no gaps.
    edges: Vec<u32>,
}

impl Lists {
    #[inline(always)]
    fn list<S: Simd>(&mut self, kernel: &Kernel<S>, list: &[Move], kept: &[Flags]) -> EdgeTile {
        self.edges.clear();
        self.row_edges.resize(SIDE * list.len(), 0);
        let mut starts = [0; AREA + 1];
        // A cell's edges end where the next one's start.
        for (row, ends) in OWN.zip(starts[1..].chunks_exact_mut(SIDE)) {
            let counts = self.price_row(kernel, list, kept, row);
            let cells = self.row_edges.chunks_exact(list.len()).zip(counts);
            for ((room, count), end) in cells.zip(ends) {
                self.edges.extend_from_slice(&room[..count]);
                *end = self.edges.len() as u32;
            }
        }
        EdgeTile::new(starts, &self.edges)
    }

    /// Fills `row_edges`, and counts the edges of each cell.
    #[inline(always)]
    fn price_row<S: Simd>(
        &mut self,
        kernel: &Kernel<S>,
        list: &[Move],
        kept: &[Flags],
        row: usize,
    ) -> [usize; SIDE] {
        let mut counts = [0; SIDE];
        for (way, kept) in list.iter().zip(kept) {
            let cells = kept[row] & OWN_COLUMNS;
            if cells == 0 {
                continue;
            }
            let aim = kernel.aim(way, row);
            let hop = Hop::new(way.offset.x, way.offset.y);
            for group in Groups(cells) {
                let [costs] = kernel.costs(way, &aim, row, &group);
                let costs = costs.to_array();
                for lane in SetBits(group.lanes) {
                    // The remainders change nothing, but spare the checks of bounds.
                    let lane = lane % LANES;
                    let x = (group.first + lane - APRON) % SIDE;
                    self.row_edges[x * list.len() + counts[x]] = Edge::new(hop, costs[lane]).0;
                    counts[x] += 1;
                }
            }
        }
        counts
    }
}
