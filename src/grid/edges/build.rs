//! Builds a tile of edges: the [`Choices`] are made, and the [`Kernel`] prices those edges that were chosen.
//!
//! A tile can take many milliseconds, so within a slice of time the work pauses after each move.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x8, mask32x8, prelude::*};
use nalgebra::Vector2;

use super::choices::Choices;
use super::dense::DenseTile;
use super::facings::Facings;
use super::grades::SLAB_ROWS;
use super::graph::Edges;
use super::kernel::Kernel;
use super::links::LinkLists;
use super::neighbourhood::{APRON, Flags, Neighbourhood, OWN, OWN_COLUMNS};
use super::packed::{Edge, Hop};
use super::sparse::EdgeTile;
use super::swath::Swaths;
use crate::grid::bits::{ALL_LANES, Group, Groups, SetBits, bits_in};
use crate::grid::lines::Lines;
use crate::grid::moves::{Move, Moves};
use crate::grid::tile::{AREA, LANES, SIDE, Tile};
use crate::search::{Job, pause_in_a_slice};

const SLAB_CELLS: usize = SLAB_ROWS * SIDE;

/// Working memory, kept for the thread's next tile.
struct Workspace {
    around: Box<Neighbourhood>,
    choices: Choices,
    cell_lists: CellLists,
    link_lists: LinkLists,
}

thread_local! {
    static WORKSPACE: RefCell<Option<Workspace>> = const { RefCell::new(None) };
}

impl Workspace {
    /// It is taken out and not borrowed, as the work may pause, and a custom cost may itself plan a route.
    fn take() -> Self {
        WORKSPACE.take().unwrap_or_else(|| Self {
            around: Neighbourhood::new(),
            choices: Choices::new(),
            cell_lists: CellLists::default(),
            link_lists: LinkLists::default(),
        })
    }
}

/// Runs an expression with the processor's SIMD, which an `async fn` cannot be compiled for, and lets a slice end.
macro_rules! step {
    ($simd:expr, $work:expr) => {{
        let made = $simd.vectorize(
            #[inline(always)]
            || $work,
        );
        pause_in_a_slice().await;
        made
    }};
}

/// A tile's edges for A*. Every `level` of SIMD gives the same bits.
pub(super) fn build_sparse(level: Level, graph: &Edges, tile: Tile) -> Job<'_, EdgeTile> {
    dispatch!(level, simd => Job::new(sparse(simd, graph, tile)))
}

/// The same edges for the flood.
pub(super) fn build_dense(level: Level, graph: &Edges, tile: Tile) -> Job<'_, DenseTile> {
    dispatch!(level, simd => Job::new(dense(simd, graph, tile)))
}

/// The cells around a tile that must be read to build it.
#[inline(always)]
fn cells_around(graph: &Edges) -> usize {
    match graph.moves {
        _ if graph.legs.tolerance_m > 0.0 => APRON,
        Moves::Adaptive => APRON,
        // One more than a move spans, for the patch beside a border that it runs along.
        fixed => fixed.reach() as usize + 1,
    }
}

/// Reads the ground round a tile and chooses its edges. Gives the kernel that prices them.
async fn choose<'a, S: Simd>(
    simd: S,
    around: &'a mut Neighbourhood,
    choices: &mut Choices,
    graph: &'a Edges,
    tile: Tile,
) -> (Kernel<'a, S>, Option<Box<Facings>>) {
    let legs = &graph.legs;
    step!(
        simd,
        around.read(legs, graph.siting, tile, cells_around(graph))
    );
    let swaths = Swaths::of(legs, around);
    if let Some(swaths) = &swaths {
        // A vehicle may stray over the outer half of the outermost cells.
        around.keep_inside(legs.terrain.frame().last(), swaths.span().add_scalar(-0.5));
    }
    let around = &*around;
    let facings = match graph.has_facings {
        true => Some(Facings::read(graph, around).await),
        false => None,
    };
    let (moves, list) = (graph.moves, graph.list());
    let kernel = step!(simd, Kernel::new(simd, legs, around, swaths, moves));
    step!(simd, choices.begin(&kernel, moves, list));
    for index in 0..list.len() {
        step!(
            simd,
            choices.choose(&kernel, moves, list, index, facings.as_deref())
        );
    }
    (kernel, facings)
}

/// For each move, the cells from which it is an edge that leaves a node of one facing.
struct Leaving<'a> {
    /// It ends at a node of the same facing...
    alike: Cow<'a, [Flags]>,
    /// ...or of the other. This is empty if there are no facings.
    to_twins: Vec<Flags>,
}

impl<'a> Leaving<'a> {
    /// The first facing, and the second if there are two.
    #[inline(always)]
    fn each(list: &[Move], kept: &'a [Flags], facings: Option<&Facings>) -> (Self, Option<Self>) {
        let Some(facings) = facings else {
            return (
                Self {
                    alike: kept.into(),
                    to_twins: Vec::new(),
                },
                None,
            );
        };
        let leaving = |is_second: bool| {
            let split = list
                .iter()
                .zip(kept)
                .map(|(grid_move, kept)| facings.split(grid_move, kept, is_second));
            let (alike, to_twins): (Vec<_>, _) = split.map(Into::<(Flags, Flags)>::into).unzip();
            Self {
                alike: alike.into(),
                to_twins,
            }
        };
        (leaving(false), Some(leaving(true)))
    }
}

async fn sparse<S: Simd>(simd: S, graph: &Edges, tile: Tile) -> EdgeTile {
    let mut space = Workspace::take();
    let (kernel, facings) = choose(simd, &mut space.around, &mut space.choices, graph, tile).await;
    let (first, second) = step!(
        simd,
        Leaving::each(graph.list(), &space.choices.kept, facings.as_deref())
    );
    let mut built = space
        .cell_lists
        .list(simd, &kernel, graph.list(), &first)
        .await;
    if let Some(second) = second {
        built.twin = Some(Arc::new(
            space
                .cell_lists
                .list(simd, &kernel, graph.list(), &second)
                .await,
        ));
    }
    drop((kernel, first));
    WORKSPACE.set(Some(space));
    built
}

async fn dense<S: Simd>(simd: S, graph: &Edges, tile: Tile) -> DenseTile {
    let mut space = Workspace::take();
    let (kernel, facings) = choose(simd, &mut space.around, &mut space.choices, graph, tile).await;
    let (first, second) = step!(
        simd,
        Leaving::each(graph.list(), &space.choices.kept, facings.as_deref())
    );
    let mut built = fans_and_links(simd, &kernel, graph, &first, &mut space.link_lists).await;
    if let Some(second) = second {
        built.twin = Some(Arc::new(
            fans_and_links(simd, &kernel, graph, &second, &mut space.link_lists).await,
        ));
    }
    drop((kernel, first));
    WORKSPACE.set(Some(space));
    built
}

async fn fans_and_links<S: Simd>(
    simd: S,
    kernel: &Kernel<'_, S>,
    graph: &Edges,
    leaving: &Leaving<'_>,
    links: &mut LinkLists,
) -> DenseTile {
    let moves = graph.moves;
    let short_count = moves.swept().len();
    let chosen = || graph.list().iter().zip(&leaving.alike[..]);

    let mut dense = DenseTile::closed(moves);
    let mut rows = [[0.0; SIDE]; SIDE];
    let mut columns = [[0.0; SIDE]; SIDE];
    for (grid_move, kept) in chosen().take(short_count) {
        step!(simd, {
            price_everywhere(simd, kernel, grid_move, kept, &mut rows);
            dense.set(simd, grid_move.offset, &rows, &mut columns);
            link_those_leaving(grid_move.offset, kept, &rows, links);
        });
    }
    for (grid_move, kept) in chosen().skip(short_count) {
        step!(simd, link_all(kernel, grid_move, kept, links));
    }
    dense.links = links.take();
    if graph.has_facings {
        for (grid_move, kept) in graph.list().iter().zip(&leaving.to_twins) {
            step!(simd, link_all(kernel, grid_move, kept, links));
        }
        dense.links_to_twins = Some(Box::new(links.take()));
    }
    dense
}

/// Links each cell from which a move is `kept`.
#[inline(always)]
fn link_all<S: Simd>(kernel: &Kernel<S>, grid_move: &Move, kept: &Flags, links: &mut LinkLists) {
    for first_row in OWN.step_by(SLAB_ROWS) {
        price_slab(
            kernel,
            grid_move,
            kept,
            first_row,
            #[inline(always)]
            |column, row, cost| links.add(column, row, grid_move.offset, cost),
        );
    }
}

/// Fills `rows` with the cost of a move from every cell of the tile, or infinity where it is not `kept`.
#[inline(always)]
fn price_everywhere<S: Simd>(
    simd: S,
    kernel: &Kernel<S>,
    grid_move: &Move,
    kept: &Flags,
    rows: &mut Lines,
) {
    let closed = f32x8::splat(simd, f32::INFINITY);
    for (first_row, lines) in OWN.step_by(SLAB_ROWS).zip(rows.chunks_exact_mut(SLAB_ROWS)) {
        let headings = kernel.headings(grid_move, first_row);
        for (in_slab, line) in lines.iter_mut().enumerate() {
            let row = first_row + in_slab;
            let open = Group {
                first: APRON,
                lanes: (kept[row] & OWN_COLUMNS) >> APRON,
            };
            if open.lanes == 0 {
                *line = [f32::INFINITY; SIDE];
                continue;
            }
            let costs: [_; SIDE / LANES] =
                kernel.costs(grid_move, &headings.of_row(in_slab), row, &open);
            for (vector, line) in line.chunks_exact_mut(LANES).enumerate() {
                let lanes = open.lanes >> (vector * LANES) & ALL_LANES;
                let is_open = mask32x8::from_bitmask(simd, lanes);
                is_open.select(costs[vector], closed).store_slice(line);
            }
        }
    }
}

/// Links the cells from which a short move is an edge that ends in another tile.
#[inline(always)]
fn link_those_leaving(offset: Vector2<i32>, kept: &Flags, costs: &Lines, links: &mut LinkLists) {
    let staying = |cells: i32| {
        let cut_from_start = (-cells).max(0) as usize;
        let cut_from_end = cells.max(0) as usize;
        cut_from_start..SIDE - cut_from_end
    };
    let staying_columns = bits_in(staying(offset.x));
    for (row, costs) in costs.iter().enumerate() {
        let mut leaving = (kept[row + APRON] & OWN_COLUMNS) >> APRON;
        if staying(offset.y).contains(&row) {
            leaving &= !staying_columns;
        }
        for column in SetBits(leaving) {
            links.add(column, row, offset, costs[column % SIDE]);
        }
    }
}

/// Visits each of the tile's cells in one slab from which a move is `kept`: its column and row in the tile, and the cost.
#[inline(always)]
fn price_slab<S: Simd>(
    kernel: &Kernel<S>,
    grid_move: &Move,
    kept: &Flags,
    first_row: usize,
    mut visit: impl FnMut(usize, usize, f32),
) {
    let mut rows_with_any = 0;
    for (in_slab, cells) in kept[first_row..][..SLAB_ROWS].iter().enumerate() {
        rows_with_any |= u64::from(cells & OWN_COLUMNS != 0) << in_slab;
    }
    if rows_with_any == 0 {
        return;
    }
    let headings = kernel.headings(grid_move, first_row);
    for in_slab in SetBits(rows_with_any) {
        let row = first_row + in_slab;
        for group in Groups(kept[row] & OWN_COLUMNS) {
            let [costs] = kernel.costs(grid_move, &headings.of_row(in_slab), row, &group);
            // A custom cost may close a move.
            let open_lanes = group.lanes & costs.simd_lt(f32::INFINITY).to_bitmask();
            let costs = costs.to_array();
            for lane in SetBits(open_lanes) {
                // The remainders change nothing, but spare the checks of bounds.
                let column = (group.first + lane - APRON) % SIDE;
                visit(column, (row - APRON) % SIDE, costs[lane % LANES]);
            }
        }
    }
}

/// The kernel prices a slab move by move, and A* wants its edges cell by cell.
#[derive(Default)]
struct CellLists {
    /// The edges of one slab, with room for every move from each cell.
    slab_edges: Vec<u32>,
    /// The edges of the slabs so far, with no gaps.
    edges: Vec<u32>,
}

impl CellLists {
    async fn list<S: Simd>(
        &mut self,
        simd: S,
        kernel: &Kernel<'_, S>,
        list: &[Move],
        leaving: &Leaving<'_>,
    ) -> EdgeTile {
        self.edges.clear();
        self.slab_edges.resize(SLAB_CELLS * list.len(), 0);
        let mut starts = [0; AREA + 1];
        // A cell's edges end where the next one's start.
        let ends_by_slab = starts[1..].chunks_exact_mut(SLAB_CELLS);
        for (first_row, ends) in OWN.step_by(SLAB_ROWS).zip(ends_by_slab) {
            let counts = step!(simd, self.fill_slab(kernel, list, leaving, first_row));
            let cells = self.slab_edges.chunks_exact(list.len()).zip(counts);
            for ((room, count), end) in cells.zip(ends) {
                self.edges.extend_from_slice(&room[..count]);
                *end = self.edges.len() as u32;
            }
        }
        EdgeTile::new(starts, &self.edges)
    }

    /// Fills `slab_edges`, and counts the edges of each cell.
    #[inline(always)]
    fn fill_slab<S: Simd>(
        &mut self,
        kernel: &Kernel<S>,
        list: &[Move],
        leaving: &Leaving,
        first_row: usize,
    ) -> [usize; SLAB_CELLS] {
        let mut counts = [0; SLAB_CELLS];
        let hop = |grid_move: &Move| Hop::new(grid_move.offset.x, grid_move.offset.y);
        let alike = list
            .iter()
            .zip(&leaving.alike[..])
            .map(|(it, kept)| (it, hop(it), kept));
        let to_twins = list
            .iter()
            .zip(&leaving.to_twins)
            .map(|(it, kept)| (it, hop(it).to_twin(), kept));
        for (grid_move, hop, kept) in alike.chain(to_twins) {
            price_slab(
                kernel,
                grid_move,
                kept,
                first_row,
                #[inline(always)]
                |column, row, cost| {
                    let cell = row % SLAB_ROWS * SIDE + column;
                    self.slab_edges[cell * list.len() + counts[cell]] = Edge::new(hop, cost).0;
                    counts[cell] += 1;
                },
            );
        }
        counts
    }
}
