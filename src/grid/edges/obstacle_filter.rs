//! A collision filter for the moves that pass near something that the kernel does not test: a margin, a zone or a
//! ceiling.
//!
//! Each hazard's squares are dilated by a move's [`Stencils`], twice. A move that meets a hazard within a little less
//! than the margin is closed. One that meets none within a little more is open. Only the few in between, and those
//! that pass close by a zone's side, go through the exact check.

use std::sync::Arc;

use nalgebra::Vector2;

use super::dilation::{Dilation, Squares};
use super::neighbourhood::{Flags, NO_FLAGS, Neighbourhood, SPAN, shifted};
use super::stencil::{SCALE_TOLERANCE, Stencils};
use super::walls::{Passage, Walls};
use crate::grid::bits::SetBits;
use crate::legs::{Hazard, LegValidator, Strictness};

/// An aircraft clears the ground within a polygon round its margin, whose corners are 2% further out.
const CLEARED_MARGIN_FRACTION: f64 = 1.03;

/// The hazards in and around one neighbourhood.
pub(super) struct NearObstacleFilter {
    closing: Vec<Dilation>,
    borderline: Vec<Dilation>,
    /// Cells at which no move may start or end.
    closed_cells: Flags,
    /// The sides of zones, if they are all that is in doubt.
    walls: Option<Walls>,
}

impl NearObstacleFilter {
    /// The filter for a neighbourhood. `None` if no move there needs one.
    pub fn find(legs: &LegValidator, around: &Neighbourhood) -> Option<Self> {
        let has_zones = !legs.obstacles.zones.is_empty();
        let closing_hazards = [
            (
                Hazard::Blocked,
                legs.margin_m > 0.0 && legs.obstacles.may_block,
            ),
            (Hazard::Steep, legs.shuns_steep_ground()),
            (Hazard::InZone, has_zones),
        ];
        let has_ceiling = legs.band().is_some_and(|band| band.ceiling_m.is_finite());
        if !has_ceiling && closing_hazards.iter().all(|(_, applies)| !applies) {
            return None;
        }
        let frame = legs.terrain.frame();
        let metric = frame.metric(around.place(SPAN / 2, SPAN / 2));
        let corners = [(0, 0), (SPAN, 0), (0, SPAN), (SPAN, SPAN)]
            .map(|(x, y)| frame.metric(around.place(x, y)));
        let stretches = corners.map(|other| {
            other
                .least_stretch(&metric)
                .min(metric.least_stretch(&other))
        });
        // Twice, as the room itself is measured partly in cells.
        let sure_fraction =
            stretches.into_iter().fold(1.0, f64::min).powi(2) * (1.0 - 2.0 * SCALE_TOLERANCE);
        let room_m = legs.room_m(metric.cell_m(), Strictness::Planning);
        let zone_room_m = legs.zone_room_m(metric.cell_m(), Strictness::Planning);
        let widest_m = zone_room_m * CLEARED_MARGIN_FRACTION / sure_fraction;
        let border = metric.span(widest_m / sure_fraction).max() as usize + 3;
        let read = |hazard| Squares::read(legs, hazard, around.place(0, 0), border);
        let dilation = |squares: &Arc<Squares>, hazard: Hazard, room_m: f64| {
            Dilation::new(
                squares.clone(),
                Stencils::shared(
                    metric,
                    room_m,
                    (hazard.shift() + around.siting.shift()).into(),
                ),
            )
        };

        let mut closing = Vec::new();
        let mut borderline = Vec::new();
        for (hazard, _) in closing_hazards.into_iter().filter(|(_, applies)| *applies) {
            let Some(squares) = read(hazard) else {
                continue;
            };
            if hazard == Hazard::InZone {
                closing.push(dilation(&squares, hazard, zone_room_m * sure_fraction));
            } else {
                closing.push(dilation(&squares, hazard, room_m * sure_fraction));
                borderline.push(dilation(&squares, hazard, room_m / sure_fraction));
            }
        }
        if has_ceiling && let Some(squares) = read(Hazard::High) {
            borderline.push(dilation(&squares, Hazard::High, widest_m));
        }
        let mut closed_cells = NO_FLAGS;
        for (row, closed) in closed_cells.iter_mut().enumerate() {
            *closed = closing
                .iter()
                .fold(0, |closed, dilation| closed | dilation.cells[row]);
        }
        let mut walls = None;
        if has_zones && let Some(squares) = read(Hazard::NearZone) {
            let near = dilation(&squares, Hazard::NearZone, zone_room_m / sure_fraction);
            if borderline.is_empty() {
                walls = Walls::read(legs, around, near.stencils.clone(), widest_m);
            }
            close_cells_in_zones(legs, around, walls.as_ref(), &near.cells, &mut closed_cells);
            borderline.push(near);
        }
        (!borderline.is_empty()).then_some(Self {
            closing,
            borderline,
            closed_cells,
            walls,
        })
    }

    /// Whether an uncertain move from an open cell is free of collisions, if that is known without the exact check.
    pub fn is_clear(&self, column: usize, row: usize, offset: Vector2<i32>) -> Option<bool> {
        match self.walls.as_ref()?.passage(column, row, offset) {
            Passage::Apart => Some(true),
            Passage::Uncertain => None,
            Passage::Crossing => Some(false),
        }
    }

    /// Those of a row's `cells` from which the move by `offset` is not surely closed.
    #[inline(never)]
    pub fn not_closed(&self, row: usize, offset: Vector2<i32>, mut cells: u64) -> u64 {
        cells &= !(self.closed_cells[row] | shifted(&self.closed_cells, row, offset));
        for dilation in &self.closing {
            if cells != 0 {
                cells &= !dilation.met_between(row, offset);
            }
        }
        cells
    }

    /// The cells of a row from which the move by `offset` is not surely open.
    pub fn uncertain(&self, row: usize, offset: Vector2<i32>) -> u64 {
        self.borderline.iter().fold(0, |uncertain, dilation| {
            uncertain | dilation.met(row, offset)
        })
    }
}

/// Tests each cell near a zone once, which spares every move from or to those that are closed.
fn close_cells_in_zones(
    legs: &LegValidator,
    around: &Neighbourhood,
    walls: Option<&Walls>,
    near: &Flags,
    closed: &mut Flags,
) {
    let leftwards = -Vector2::x();
    for row in 0..SPAN {
        let standing = around.standing[row];
        for column in SetBits(near[row] & standing & !closed[row]) {
            // With no wall between them, a cell is as its neighbour on the left, which has been settled.
            let has_neighbour = (standing << 1) >> column & 1 == 1;
            let is_apart = |walls: &Walls| walls.passage(column, row, leftwards) == Passage::Apart;
            let is_closed = if has_neighbour && walls.is_some_and(is_apart) {
                closed[row] >> (column - 1) & 1 == 1
            } else {
                legs.is_shut_by_zone([around.node(column, row); 2])
            };
            closed[row] |= u64::from(is_closed) << column;
        }
    }
}
