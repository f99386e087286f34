//! Where a straight line first meets what the planner avoids.

use nalgebra::{Point2, Vector2};

use crate::error::Result;
use crate::geometry::clipped;
use crate::layers::ZoneSpan;
use crate::legs::Constraints;
use crate::planner::Planner;
use crate::terrain::{GridPoint, TOUCH_CELLS, crossings};

/// A patch that a line crosses for more than this is met. As it is negative, even a touch counts,
/// or a line could slip between two cells that share only a corner.
const FORGIVEN_CELLS: f64 = -1.0;

impl Planner {
    /// The fraction of the straight line between two places, each with its altitude in metres, at which it first meets
    /// a blocked cell or a zone. The vehicle's margin is left out, and so is the ground: for that see
    /// [`Terrain::first_hit`](crate::Terrain::first_hit).
    ///
    /// As in planning, a cell is blocked at every altitude, and a zone has its floor and top only for an aircraft.
    pub fn first_obstacle(
        &self,
        from: (GridPoint, f64),
        to: (GridPoint, f64),
    ) -> Result<Option<f64>> {
        let legs = self.legs()?;
        let leg = [Point2::from(from.0), Point2::from(to.0)];
        let metric = legs
            .terrain
            .frame()
            .metric(nalgebra::center(&leg[0], &leg[1]));
        let mut met_at = Vec::from_iter(first_blocked_cell(&legs, leg));
        legs.obstacles.zones.met_finely(leg, &metric, 0.0, |span| {
            met_at.extend(first_within(&span, from.1, to.1));
        });
        legs.health()?;
        Ok(met_at.into_iter().reduce(f64::min))
    }
}

/// The fraction of a line at which it is first in this stretch of a zone, between its floor and top.
fn first_within(span: &ZoneSpan, from_m: f64, to_m: f64) -> Option<f64> {
    let [enter_t, leave_t] = span.fractions;
    if from_m == to_m {
        return (from_m > span.floor_m && from_m < span.top_m).then_some(enter_t);
    }
    let floor_t = (span.floor_m - from_m) / (to_m - from_m);
    let top_t = (span.top_m - from_m) / (to_m - from_m);
    let first_t = enter_t.max(floor_t.min(top_t));
    let last_t = leave_t.min(floor_t.max(top_t));
    (first_t <= last_t).then_some(first_t)
}

fn first_blocked_cell(constraints: &Constraints, leg: [Point2<f64>; 2]) -> Option<f64> {
    if !constraints.obstacles.may_block {
        return None;
    }
    // Moved by half a cell, the cells' squares are the patches of the walk.
    let size = constraints.terrain.frame().last().add_scalar(1.0);
    let (leg, [start_t, end_t]) = clipped(leg.map(|end| end + Vector2::repeat(0.5)), size)?;
    let blocks = |column: i64, row: i64| {
        let is_inside = (0..size.x as i64).contains(&column) && (0..size.y as i64).contains(&row);
        is_inside && constraints.obstacles.blocks(column, row)
    };
    if (leg[1] - leg[0]).norm() <= TOUCH_CELLS {
        return blocks(leg[0].x as i64, leg[0].y as i64).then_some(start_t);
    }
    let mut met_t = None;
    crossings(leg, size, FORGIVEN_CELLS, |crossing| {
        met_t = blocks(crossing.column, crossing.row).then_some(crossing.t[0]);
        met_t.is_none()
    });
    met_t.map(|t| start_t + (end_t - start_t) * t)
}
