//! Where a straight line first meets what the planner avoids.

use nalgebra::{Point2, Vector2};

use super::Planner;
use crate::terrain::{TOUCH_CELLS, clipped, crossings};
use crate::vehicle::{PlacedZone, Rules};
use crate::{GridPoint, Result};

impl Planner {
    /// The share of the straight line between two places, each with its altitude in metres, at which it first meets
    /// a blocked cell or a zone. The vehicle's margin is left out, and so is the ground: for that see
    /// [`Terrain::first_hit`](crate::Terrain::first_hit).
    ///
    /// As in planning, a cell is blocked at every altitude, and a zone has its floor and top only for an aircraft.
    pub fn first_obstacle(
        &self,
        from: (GridPoint, f64),
        to: (GridPoint, f64),
    ) -> Result<Option<f64>> {
        let rules = &self.shared()?.rules;
        let leg = [Point2::from(from.0), Point2::from(to.0)];
        let mut first_t = first_blocked_cell(rules, leg);
        for zone in rules.obstacles.zones.iter() {
            let [low_t, high_t] = if self.vehicle.flies() {
                level_with(zone, from.1, to.1)
            } else {
                [0.0, 1.0]
            };
            let metric = self
                .terrain
                .frame()
                .metric(nalgebra::center(&leg[0], &leg[1]));
            zone.spans(leg, &metric, 0.0, |[enter_t, leave_t]| {
                let met_t = enter_t.max(low_t);
                if met_t <= leave_t.min(high_t) && first_t.is_none_or(|first_t| met_t < first_t) {
                    first_t = Some(met_t);
                }
            });
        }
        rules.health().map(|()| first_t)
    }
}

/// The shares of a line between which it is over a zone's floor and under its top: out of order if it never is.
fn level_with(zone: &PlacedZone, from_m: f64, to_m: f64) -> [f64; 2] {
    if from_m == to_m {
        return if from_m > zone.floor_m && from_m < zone.top_m {
            [0.0, 1.0]
        } else {
            [1.0, 0.0]
        };
    }
    let [a, b] =
        [zone.floor_m, zone.top_m].map(|altitude_m| (altitude_m - from_m) / (to_m - from_m));
    [a.min(b), a.max(b)]
}

fn first_blocked_cell(rules: &Rules, leg: [Point2<f64>; 2]) -> Option<f64> {
    if !rules.obstacles.may_block {
        return None;
    }
    // Moved by half a cell, the cells' squares are the patches of the walk.
    let size = rules.terrain.frame().last().add_scalar(1.0);
    let (leg, [start_t, end_t]) = clipped(leg.map(|end| end + Vector2::repeat(0.5)), size)?;
    let blocks = |column: i64, row: i64| {
        (0..size.x as i64).contains(&column)
            && (0..size.y as i64).contains(&row)
            && rules.obstacles.blocks(column, row)
    };
    if (leg[1] - leg[0]).norm() <= TOUCH_CELLS {
        return blocks(leg[0].x as i64, leg[0].y as i64).then_some(start_t);
    }
    let mut met_t = None;
    // Even a touch counts, or a line could slip between two cells that share only a corner.
    crossings(leg, size, -1.0, |crossing| {
        met_t = blocks(crossing.column, crossing.row).then_some(crossing.t[0]);
        met_t.is_none()
    });
    met_t.map(|t| start_t + (end_t - start_t) * t)
}
