//! How a query ends: with a plan, with no route, or stopped.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use nalgebra::{Point2, Point3};

use super::budget::Stopped;
use super::cause::{Cause, TripPoint};
use super::query::Settings;
use super::trip::Trip;
use crate::layers::Destination;
use crate::message::Message;
use crate::route::Route;
use crate::terrain::{MapPoint, TOUCH_CELLS};

/// A route, and the raw path that it was made from.
#[derive(Debug, Clone)]
pub struct Plan {
    pub(super) raw: Route,
    pub(super) route: Route,
    pub(super) alternatives: Vec<Route>,
    pub(super) next_best_fraction: Option<f64>,
    pub(super) goal: usize,
    pub(super) trip: Option<Trip>,
    /// The lines and areas that it might have ended on.
    pub(crate) destinations: Arc<[Destination]>,
    pub(super) snaps: Vec<Snap>,
    pub(super) expanded: u64,
    pub(super) search_time: Duration,
    pub(super) smoothing_time: Duration,
    pub(super) stopped: Option<Stopped>,
    pub(crate) settings: Settings,
}

impl Plan {
    /// The path as the search returned it, a point a move. It keeps every limit but turn radius and least leg.
    pub fn raw(&self) -> &Route {
        &self.raw
    }

    /// The finished route. It keeps every limit.
    pub fn route(&self) -> &Route {
        &self.route
    }

    /// Other routes that really differ, the cheapest first. See [`Planner::with_alternatives`](crate::Planner::with_alternatives).
    pub fn alternatives(&self) -> &[Route] {
        &self.alternatives
    }

    /// For a road of least earthwork, about what fraction more the best road in another corridor costs, if one was found.
    pub fn next_best_fraction(&self) -> Option<f64> {
        self.next_best_fraction
    }

    /// Which of the trip's goals it ends at, from 0. Lines and areas are counted after the points.
    pub fn goal(&self) -> usize {
        self.goal
    }

    /// The places that were moved. See [`Planner::snap_m`](crate::Planner::snap_m).
    pub fn snaps(&self) -> &[Snap] {
        &self.snaps
    }

    /// The trip as it is made: with its places where they were moved to, and the route's end as its one goal.
    /// A path that was only smoothed has none.
    pub fn trip(&self) -> Option<&Trip> {
        self.trip.as_ref()
    }

    /// The name of its start, of each via point and of its goal, with the index of that in the route.
    pub(crate) fn stops(&self) -> Vec<(usize, String)> {
        let (frame, path) = (self.route.terrain().frame(), self.route.in_cells());
        let Some(mut named) = self.trip.as_ref().map(Trip::named_stops) else {
            return self.route.stops();
        };
        let goal = named.pop().map(|(_, name)| (path.len() - 1, name));
        let mut index = 0;
        let found = named.into_iter().filter_map(|(place, name)| {
            let at = Point2::from(frame.locate(place).ok()?);
            index += path[index..]
                .iter()
                .position(|point| (point.xy() - at).norm() < TOUCH_CELLS)?;
            Some((index, name))
        });
        found.chain(goal).collect()
    }

    pub(crate) fn set_snaps(&mut self, snaps: &[Snap]) {
        self.snaps = snaps.to_vec();
    }

    /// How many nodes the search expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// The time spent searching, reading terrain included.
    pub fn search_time(&self) -> Duration {
        self.search_time
    }

    /// The time spent turning the raw path into the route.
    pub fn smoothing_time(&self) -> Duration {
        self.smoothing_time
    }

    /// The limit that ended the search before its last pass, if one did. The route keeps the
    /// vehicle's limits all the same, but there may be a cheaper one.
    pub fn stopped(&self) -> Option<Stopped> {
        self.stopped
    }
}

/// A place of a trip that was moved. See [`Planner::snap_m`](crate::Planner::snap_m).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Snap {
    pub(crate) point: TripPoint,
    pub(crate) from: MapPoint,
    pub(crate) to: MapPoint,
    pub(crate) distance_m: f64,
}

impl Snap {
    /// Which place it is.
    pub fn point(&self) -> TripPoint {
        self.point
    }

    /// Where it was asked for, in the DEM's coordinates.
    pub fn from(&self) -> MapPoint {
        self.from
    }

    /// Where it is now.
    pub fn to(&self) -> MapPoint {
        self.to
    }

    /// How far it was moved, seen from above.
    pub fn distance_m(&self) -> f64 {
        self.distance_m
    }
}

impl fmt::Display for Snap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} was moved {:.1} m", self.point, self.distance_m)
    }
}

/// What is known about a trip for which no route was found.
#[derive(Debug, Clone)]
pub struct NoRoute {
    pub(crate) cause: Cause,
    pub(crate) reason: Message,
    pub(crate) proved: bool,
    pub(crate) partial: Route,
    /// What the search spent, in the units of [`Search::work`](super::Search::work).
    pub(crate) work: u64,
}

impl NoRoute {
    pub(crate) fn new(cause: Cause, reason: impl Into<Message>, partial: Route) -> Self {
        Self {
            cause,
            reason: reason.into(),
            proved: false,
            work: 0,
            partial,
        }
    }

    pub(crate) fn reworded(self, reason: Message) -> Self {
        Self { reason, ..self }
    }

    /// Whether its reason says all there is to say, so that no looser limit of the ground's would mend it.
    pub(crate) fn is_explained(&self) -> bool {
        matches!(
            self.cause,
            Cause::Sight(_) | Cause::Battery | Cause::Wind | Cause::Temperature | Cause::Return
        )
    }

    /// Whether it is a search back from the goal that came to a dead end.
    pub(crate) fn is_from_goal(&self) -> bool {
        self.cause == Cause::DeadEnd(TripPoint::Goal)
    }

    /// Why there is no route. [`Planner::explain`](crate::Planner::explain) may find a more exact cause.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// Whether the search reached its limit of effort, so that a route may well exist.
    pub fn gave_up(&self) -> bool {
        self.cause == Cause::GaveUp
    }

    /// Why, in words.
    pub fn reason(&self) -> &Message {
        &self.reason
    }

    /// Whether no route can exist at all. Only [`Planner::explain`](crate::Planner::explain) looks for a proof.
    pub fn proved(&self) -> bool {
        self.proved
    }

    /// The point reached that is nearest to the goal, in the DEM's coordinates and metres. A search stops once it
    /// knows that it will fail, so [`Planner::explain`](crate::Planner::explain) may find a much nearer one.
    pub fn nearest(&self) -> Point3<f64> {
        self.partial.points()[self.partial.len() - 1]
    }

    /// The raw path to that point. It does not reach the goal.
    pub fn partial(&self) -> &Route {
        &self.partial
    }
}

impl fmt::Display for NoRoute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason.plain())
    }
}
