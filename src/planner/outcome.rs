//! How a query ends: with a plan, with no route, or stopped.

use std::fmt;
use std::time::Duration;

use nalgebra::Point3;

use super::query::Settings;
use super::snap::Snap;
use super::trip::Trip;
use crate::route::Route;

/// A route, and the raw path that it was made from.
#[derive(Debug, Clone)]
pub struct Plan {
    pub(super) raw: Route,
    pub(super) route: Route,
    pub(super) goal: usize,
    pub(super) trip: Option<Trip>,
    pub(super) snaps: Vec<Snap>,
    pub(super) expanded: u64,
    pub(super) search_time: Duration,
    pub(super) smoothing_time: Duration,
    pub(super) stopped: Option<Stopped>,
    pub(super) settings: Settings,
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

    /// The same, as the sequel of a plan that moved its places.
    pub(crate) fn take_snaps_of(&mut self, earlier: &Self) {
        self.snaps.clone_from(&earlier.snaps);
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

/// What is known about a trip for which no route was found.
#[derive(Debug, Clone)]
pub struct NoRoute {
    pub(super) reason: String,
    pub(super) proved: bool,
    pub(super) gave_up: bool,
    /// Whether it is a search back from the goal that came to a dead end.
    pub(super) is_from_goal: bool,
    /// Whether its reason says all there is to say, as of a gale or a battery that is too small.
    pub(crate) is_explained: bool,
    pub(super) partial: Route,
}

impl NoRoute {
    /// The end of a search that tried all that it could.
    pub(crate) fn new(reason: String, partial: Route) -> Self {
        Self {
            reason,
            proved: false,
            gave_up: false,
            is_from_goal: false,
            is_explained: false,
            partial,
        }
    }

    /// A trip that fails for a reason which no looser limit of the ground's would mend.
    pub(super) fn explained(reason: String, partial: Route) -> Self {
        Self {
            is_explained: true,
            ..Self::new(reason, partial)
        }
    }

    pub(crate) fn reworded(self, reason: String) -> Self {
        Self { reason, ..self }
    }

    /// Whether the search ran out of patience, so that a route may well exist. If not, it was
    /// exhausted: it tried every way that its moves allow.
    pub fn gave_up(&self) -> bool {
        self.gave_up
    }

    /// Why, in words.
    pub fn reason(&self) -> &str {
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
        f.write_str(&self.reason)
    }
}

/// Why a query was stopped before it had an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stopped {
    /// Its [`Cancel`](crate::Cancel) signal was given.
    Cancelled,
    /// It used up this budget of expansions.
    Budget(u64),
    /// It reached this limit, in bytes.
    Memory(usize),
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => f.write_str("the search was cancelled"),
            Self::Budget(count) => {
                write!(
                    f,
                    "the search used its budget of {count} expansions. Raise --max-expansions"
                )
            }
            Self::Memory(bytes) => write!(
                f,
                "the search reached its memory limit of {} MB. Raise --max-memory, or plan on a coarser grid with --resolution",
                bytes / 1_000_000
            ),
        }
    }
}
