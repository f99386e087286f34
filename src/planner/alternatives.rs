//! Routes that really differ from the best, found by closing the ground along part of each route so far.

use nalgebra::Point2;

use super::budget::Stopped;
use super::front::Planner;
use super::outcome::Plan;
use super::trip::Trip;
use crate::error::{Error, Result};
use crate::layers::Zone;
use crate::message::Setting;
use crate::route::Route;
use crate::terrain::GridPoint;

const MOST_ALTERNATIVES: usize = 8;
/// Routes are apart where they are this fraction of the best's length from each other, and at least so many cells...
const APART_FRACTION: f64 = 0.04;
const LEAST_APART_CELLS: f64 = 2.0;
/// ...and they differ if each new one is apart from all the others for this fraction of its length.
const DIFFERENT_FRACTION: f64 = 1.0 / 3.0;
/// The parts of the routes that are closed, in turn. The later ones leave open a pass that every route needs, and are
/// tried only while there is no alternative.
const CLOSED_PARTS: [[f64; 2]; 3] = [[0.25, 0.75], [0.1, 0.5], [0.5, 0.9]];
/// A route that costs more than this many times the best is no alternative.
const MOST_COST: f64 = 2.0;

impl Planner {
    /// Adds up to `count` other routes to a plan that it made for this trip. Each keeps every limit, and for a third of
    /// its length or more is far from all that were found before it: by 4% of the best route's length.
    ///
    /// Each takes another search. There may be fewer than were asked for, or none.
    pub fn with_alternatives(&self, mut plan: Plan, trip: &Trip, count: usize) -> Result<Plan> {
        if count > MOST_ALTERNATIVES {
            return Err(Error::setting(
                Setting::Alternatives,
                format!("{count} is too many; give up to {MOST_ALTERNATIVES}"),
            ));
        }
        let frame = self.terrain().frame();
        let apart_m = (APART_FRACTION * plan.route.length_m())
            .max(LEAST_APART_CELLS * frame.middle_metric().cell_m());
        // The places stay where they were snapped to, but any goal of the trip will do.
        let trip = match (plan.snaps.is_empty(), &plan.trip) {
            (false, Some(snapped)) => snapped.clone(),
            _ => trip.clone(),
        };
        let stops: Vec<_> = plan
            .stops()
            .iter()
            .map(|it| plan.route.in_cells()[it.0].xy())
            .collect();
        let is_near = |at: Point2<f64>, others: &[Point2<f64>], within_m: f64| {
            others.iter().any(|&it| frame.run_m(at, it) < within_m)
        };
        let mut tracks = vec![evenly(&plan.route, apart_m / 2.0)];
        let mut parts = CLOSED_PARTS.into_iter().peekable();
        plan.alternatives.clear();
        while plan.alternatives.len() < count
            && let Some(&part) = parts.peek()
        {
            let closed = tracks.iter().flat_map(|track| {
                let [first, last] = part.map(|fraction| (fraction * track.len() as f64) as usize);
                &track[first..last]
            });
            let closed = closed.filter(|&&at| !is_near(at, &stops, 2.0 * apart_m));
            let zones = closed.map(|&at| Zone::circle(GridPoint::from(at), 1.1 * apart_m));
            let detouring = self
                .trying(self.vehicle().clone())
                .snap_m(0.0)
                .avoid_zones(zones);
            let found = match detouring.plan_trip(&trip) {
                Ok(other) => Some(other.route),
                Err(Error::NoRoute(_)) => None,
                Err(Error::Stopped(why)) if why != Stopped::Cancelled => {
                    plan.stopped = Some(why);
                    break;
                }
                Err(error) => return Err(error),
            };
            let differs = |route: &Route| {
                let track = evenly(route, apart_m / 2.0);
                let apart = track
                    .iter()
                    .filter(|&&at| !tracks.iter().any(|other| is_near(at, other, apart_m)));
                apart.count() as f64 >= DIFFERENT_FRACTION * track.len() as f64
            };
            match found.filter(|it| it.cost() <= MOST_COST * plan.route.cost() && differs(it)) {
                Some(route) => {
                    tracks.push(evenly(&route, apart_m / 2.0));
                    // It is measured again without the zones, which its pictures would show.
                    let measured = Route::new(&self.legs()?, route.in_cells().to_vec());
                    plan.alternatives.push(measured.with_pvis(route.pvis));
                }
                None if plan.alternatives.is_empty() => drop(parts.next()),
                None => break,
            }
        }
        plan.alternatives
            .sort_by(|a, b| a.cost().total_cmp(&b.cost()));
        Ok(plan)
    }
}

/// Places along a route, about so far apart.
fn evenly(route: &Route, spacing_m: f64) -> Vec<Point2<f64>> {
    let stations_m = route.stations_of_points_m();
    let mut places = Vec::new();
    for ([from, to], &[from_m, to_m]) in route
        .in_cells()
        .array_windows()
        .zip(stations_m.array_windows())
    {
        while places.len() as f64 * spacing_m < to_m {
            let fraction = (places.len() as f64 * spacing_m - from_m) / (to_m - from_m);
            places.push(from.xy().lerp(&to.xy(), fraction));
        }
    }
    places
}
