//! A trip whose places have been put on the terrain, as the searches take it.

use nalgebra::{Point2, Point3, Vector2};

use super::cause::{Cause, TripPoint};
use crate::lattice::{Target, Targets};
use crate::layers::Stay;
use crate::legs::{LegValidator, Strictness};
use crate::message::{Message, Setting, message};
use crate::profile::Interval;

/// A place of a trip, in cells and metres.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stop {
    pub point: Point3<f64>,
    /// Whether its altitude is fixed. If not, a route with its own heights may pass at any altitude.
    has_altitude: bool,
    pub is_blocked: bool,
}

impl Stop {
    pub fn new(legs: &LegValidator, point: Point3<f64>, has_altitude: bool) -> Self {
        let mut stop = Self {
            point,
            has_altitude,
            is_blocked: false,
        };
        stop.is_blocked = stop.is_closed(legs, Strictness::Planning);
        stop
    }

    /// Whether it is on an obstacle or within the margin of one, at every altitude that will do.
    pub fn is_closed(&self, legs: &LegValidator, strictness: Strictness) -> bool {
        let Some(raised) = legs.raised().filter(|_| !self.has_altitude) else {
            return legs
                .holding_at(self.point)
                .first_obstacle(self.point, self.point, strictness)
                .is_some();
        };
        let place = [self.point.xy(); 2];
        let mut is_closed = legs.first_closed_cell(place, strictness).is_some();
        legs.zones_met(place, strictness, |span| {
            is_closed |= !raised.can_pass(&span)
        });
        is_closed
    }
}

/// Why a trip is not searched for at all.
pub(crate) struct Rejection {
    pub cause: Cause,
    pub reason: Message,
}

/// A trip on the terrain.
#[derive(Debug, Clone)]
pub(crate) struct Itinerary {
    /// The start, each via point, and then all the goals.
    rows: Vec<Vec<Stop>>,
    headings_deg: [Option<f64>; 2],
}

impl Itinerary {
    pub fn new(rows: Vec<Vec<Stop>>, headings_deg: [Option<f64>; 2]) -> Self {
        Self { rows, headings_deg }
    }

    pub fn stage_count(&self) -> usize {
        self.rows.len() - 1
    }

    /// Where a stage starts, and where it may end.
    pub fn ends_of(&self, stage: usize) -> (Stop, &[Stop]) {
        (self.rows[stage][0], &self.rows[stage + 1])
    }

    /// The first of its places at which no route can be, with the reason.
    pub fn first_blocked(&self, legs: &LegValidator) -> Option<Rejection> {
        let is_blocked = |row: &Vec<Stop>| row.iter().all(|stop| stop.is_blocked);
        let row = self.rows.iter().position(is_blocked)?;
        let place = match row {
            0 => TripPoint::Start,
            _ if row == self.stage_count() => TripPoint::Goal,
            _ => TripPoint::Via(row - 1),
        };
        let point = self.rows[row][0].point;
        let (cause, reason) = match legs.broken_sight(point, point) {
            Some((Stay::Visible, _)) => (
                Cause::Sight(place),
                message!(
                    "{place} is out of sight of the {} point. Raise or move either",
                    Setting::StayVisible
                ),
            ),
            Some((Stay::Hidden, _)) => (
                Cause::Sight(place),
                message!(
                    "{place} is in sight of the {} point. Lower or move it",
                    Setting::StayHidden
                ),
            ),
            None => (
                Cause::Blocked(place),
                message!("{place} is on an obstacle, or within the margin of one"),
            ),
        };
        Some(Rejection { cause, reason })
    }

    /// The trip as the searches take it.
    pub fn targets(&self, legs: &LegValidator) -> Targets {
        let target = |stop: &Stop, heading_deg: Option<f64>| {
            let at = stop.point.xy();
            let step = |degrees: f64| {
                let (east, north) = degrees.to_radians().sin_cos();
                let ahead = legs
                    .terrain
                    .frame()
                    .moved(at.into(), Vector2::new(east, north));
                Point2::from(ahead) - at
            };
            Target {
                at,
                altitudes: if stop.has_altitude {
                    Interval::only(stop.point.z)
                } else {
                    Interval::ANY
                },
                facing: heading_deg.map(step),
            }
        };
        let mut headings_deg = vec![None; self.rows.len()];
        headings_deg[0] = self.headings_deg[0];
        headings_deg[self.stage_count()] = self.headings_deg[1];
        let rows = self.rows.iter().zip(headings_deg);
        let rows = rows
            .map(|(row, heading_deg)| row.iter().map(|stop| target(stop, heading_deg)).collect());
        Targets {
            rows: rows.collect(),
        }
    }
}
