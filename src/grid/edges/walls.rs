//! The sides of the zones in one neighbourhood, listed by the cells' squares that they pass through.
//!
//! A move then meets its few sides with no search of the zones' own index. Most moves plainly cross one of them or
//! plainly miss them all, which spares the exact check.

use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::neighbourhood::{Neighbourhood, SPAN};
use super::stencil::Stencils;
use crate::geometry::{Ends, Segment, ends_from_line};
use crate::legs::{Hazard, LegValidator, Run, runs_along};

/// With a wider margin, a move is near so many squares that the zones' index is quicker.
const WIDEST_ROOM_CELLS: f64 = 1.0;
/// The squares that are listed on each side of the neighbourhood, for a margin to reach into.
const BORDER: i64 = WIDEST_ROOM_CELLS as i64 + 1;
const LISTED_SPAN: i64 = SPAN as i64 + 2 * BORDER;

/// How a move lies to some sides. Of two, the greater decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Passage {
    /// It keeps its room from them.
    Apart,
    Uncertain,
    Crossing,
}

#[derive(Clone, Copy)]
struct Wall {
    /// In columns and rows from the neighbourhood's first node.
    segment: Segment,
    /// It is no mere cut in a ring.
    is_border: bool,
}

pub(super) struct Walls {
    walls: Vec<Wall>,
    /// The indices of the walls in each square, row by row, so that those of a run of squares lie together.
    listed: Vec<u32>,
    /// Where each square's indices start, and after the last square where they end.
    starts: Vec<u32>,
    stencils: Arc<Stencils>,
    /// The most columns and rows that the room spans.
    room_cells: Vector2<f64>,
}

impl Walls {
    /// `stencils` hold the room that a move needs, and `room_m` is no less.
    /// There are none for a wide margin, or where a zone's side may be crossed.
    pub fn read(
        legs: &LegValidator,
        around: &Neighbourhood,
        stencils: Arc<Stencils>,
        room_m: f64,
    ) -> Option<Self> {
        let zones = &legs.obstacles.zones;
        let frame = legs.terrain.frame();
        let metric = frame.metric(around.place(SPAN / 2, SPAN / 2));
        let room_cells = metric.span(room_m);
        if !zones.is_all_walls() || room_cells.max() > WIDEST_ROOM_CELLS {
            return None;
        }
        let origin = around.place(0, 0);
        let border = Vector2::repeat(BORDER as f64 + 1.0);
        let bounds = [origin - border, around.place(SPAN, SPAN) + border];
        let mut walls = Vec::new();
        let mut squares_and_walls = Vec::new();
        zones.sides_in(bounds, |ends, is_border| {
            let [from, to] = ends.map(|end| end - origin.coords);
            let in_squares = [from, to].map(|end| end + Hazard::ZoneSide.shift());
            let squares = runs_along(in_squares, metric).flat_map(listed_squares);
            squares_and_walls.extend(squares.map(|square| (square, walls.len() as u32)));
            let segment = [from, to].map(|end| end - around.siting.shift());
            walls.push(Wall { segment, is_border });
        });
        let (listed, starts) = by_square(&squares_and_walls);
        Some(Self {
            walls,
            listed,
            starts,
            stencils,
            room_cells,
        })
    }

    /// How the move by `offset` from a cell lies to all the walls. Both of its ends are in the neighbourhood.
    pub fn passage(&self, column: usize, row: usize, offset: Vector2<i32>) -> Passage {
        let start = Vector2::new(column as i64, row as i64);
        let end = start + offset.cast();
        let leg = [start, end].map(|cell| Point2::from(cell.cast::<f64>()));
        let disc = &self.stencils.disc[..];
        let between = self.stencils.between(offset);
        let mut passage = Passage::Apart;
        for (cell, runs) in [(start, disc), (end, disc), (start, between)] {
            for run in runs {
                for wall in self.walls_in(run, cell) {
                    passage = passage.max(wall.passage(leg, self.room_cells));
                    if passage == Passage::Crossing {
                        return passage;
                    }
                }
            }
        }
        passage
    }

    /// Those in a run of a stencil that is laid on `cell`. One may come more than once.
    fn walls_in(&self, run: &Run, cell: Vector2<i64>) -> impl Iterator<Item = &Wall> {
        let squares = listed_squares(Run {
            row: run.row + cell.y,
            first: run.first + cell.x,
            last: run.last + cell.x,
        });
        let places = self.starts[squares.start] as usize..self.starts[squares.end] as usize;
        let indices = self.listed[places].iter();
        indices.map(|&index| &self.walls[index as usize])
    }
}

impl Wall {
    /// A separating axis test, on the normals of the two segments.
    fn passage(&self, leg: Segment, room_cells: Vector2<f64>) -> Passage {
        let wall_ends = ends_from_line(leg, self.segment, room_cells);
        let leg_ends = ends_from_line(self.segment, leg, room_cells);
        if wall_ends == Ends::BeyondRoom || leg_ends == Ends::BeyondRoom {
            Passage::Apart
        } else if self.is_border && wall_ends == Ends::Astride && leg_ends == Ends::Astride {
            Passage::Crossing
        } else {
            Passage::Uncertain
        }
    }
}

/// The numbers of those of a run's squares that are listed.
fn listed_squares(run: Run) -> std::ops::Range<usize> {
    let row = run.row + BORDER;
    if !(0..LISTED_SPAN).contains(&row) {
        return 0..0;
    }
    let number =
        |column: i64| (row * LISTED_SPAN + (column + BORDER).clamp(0, LISTED_SPAN)) as usize;
    number(run.first)..number(run.last + 1)
}

/// A counting sort. It gives the walls in order of square, and where each square's start.
fn by_square(squares_and_walls: &[(usize, u32)]) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; (LISTED_SPAN * LISTED_SPAN) as usize + 1];
    for &(square, _) in squares_and_walls {
        starts[square] += 1;
    }
    // Each is first the end of its square's walls, and moves back as they are placed.
    for square in 1..starts.len() {
        starts[square] += starts[square - 1];
    }
    let mut listed = vec![0; squares_and_walls.len()];
    for &(square, wall) in squares_and_walls {
        starts[square] -= 1;
        listed[starts[square] as usize] = wall;
    }
    (listed, starts)
}
