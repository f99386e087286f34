//! The edges of a tile that a sweep cannot follow: those that are long, and those that leave the tile.

use nalgebra::Vector2;

use crate::grid::tile::SIDE;

/// The tiles in a block of three by three. The middle one is the tile itself.
const BLOCK: usize = 9;
const MIDDLE: usize = BLOCK / 2;

/// One edge. Each end is a cell's index within its own tile.
#[derive(Clone, Copy)]
pub(in crate::grid) struct Link {
    pub from: u16,
    pub to: u16,
    pub cost: f32,
}

/// Links by the tile that they lead into.
#[derive(Default)]
pub(in crate::grid) struct Links {
    all: Box<[Link]>,
    /// Where those into each tile of the block start, and where the last end.
    tile_starts: [u32; BLOCK + 1],
    /// Among those that stay in the tile, where each row's start, and where the last row's end.
    row_starts: RowStarts,
}

struct RowStarts([u32; SIDE + 1]);

impl Default for RowStarts {
    fn default() -> Self {
        Self([0; SIDE + 1])
    }
}

impl Links {
    /// The offsets of a tile itself and of its neighbours.
    pub fn block() -> impl Iterator<Item = Vector2<i32>> {
        [Vector2::zeros()].into_iter().chain(Self::neighbours())
    }

    /// The offsets, in tiles, of the eight around one.
    pub fn neighbours() -> impl Iterator<Item = Vector2<i32>> {
        let others = (0..BLOCK as i32).filter(|&place| place != MIDDLE as i32);
        others.map(|place| Vector2::new(place % 3 - 1, place / 3 - 1))
    }

    /// Those that lead into the tile which lies `offset` tiles from their own.
    #[inline(always)]
    pub fn leading_into(&self, offset: Vector2<i32>) -> &[Link] {
        let place = place_in_block(offset);
        &self.all[self.tile_starts[place] as usize..self.tile_starts[place + 1] as usize]
    }

    /// Those that leave one row and stay in the tile.
    #[inline(always)]
    pub fn within_from(&self, row: usize) -> &[Link] {
        let starts = &self.row_starts.0;
        &self.leading_into(Vector2::zeros())[starts[row] as usize..starts[row + 1] as usize]
    }

    #[inline(always)]
    pub fn has_any_within(&self) -> bool {
        self.row_starts.0[SIDE] > 0
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.all)
    }
}

/// Gathers a tile's links. Its memory serves for one tile after another.
#[derive(Default)]
pub(super) struct LinkLists {
    by_tile: [Vec<Link>; BLOCK],
}

impl LinkLists {
    /// Adds the edge by `offset` from a cell.
    #[inline(always)]
    pub fn add(&mut self, column: usize, row: usize, offset: Vector2<i32>, cost: f32) {
        const CELLS: i32 = SIDE as i32;
        let end = Vector2::new(column as i32, row as i32) + offset;
        let tile = Vector2::new(end.x.div_euclid(CELLS), end.y.div_euclid(CELLS));
        self.by_tile[place_in_block(tile)].push(Link {
            from: (row * SIDE + column) as u16,
            to: (end.y.rem_euclid(CELLS) * CELLS + end.x.rem_euclid(CELLS)) as u16,
            cost,
        });
    }

    /// All that have been added since the last call.
    pub fn take(&mut self) -> Links {
        let mut tile_starts = [0; BLOCK + 1];
        for (place, links) in self.by_tile.iter().enumerate() {
            tile_starts[place + 1] = tile_starts[place] + links.len() as u32;
        }
        let mut all: Box<[Link]> = self.by_tile.concat().into();
        let within = &mut all[tile_starts[MIDDLE] as usize..];
        let row_starts = sort_by_rows(&self.by_tile[MIDDLE], within);
        let links = Links {
            all,
            tile_starts,
            row_starts,
        };
        self.by_tile.iter_mut().for_each(Vec::clear);
        links
    }
}

#[inline(always)]
fn place_in_block(offset: Vector2<i32>) -> usize {
    (MIDDLE as i32 + 3 * offset.y + offset.x) as usize
}

/// A counting sort of `links` into `sorted`, by the row that they leave.
fn sort_by_rows(links: &[Link], sorted: &mut [Link]) -> RowStarts {
    let row_of = |link: &Link| usize::from(link.from) / SIDE % SIDE;
    let mut starts = [0; SIDE + 1];
    for link in links {
        starts[row_of(link) + 1] += 1;
    }
    for row in 0..SIDE {
        starts[row + 1] += starts[row];
    }
    let mut next = starts;
    for link in links {
        sorted[next[row_of(link)] as usize] = *link;
        next[row_of(link)] += 1;
    }
    RowStarts(starts)
}
