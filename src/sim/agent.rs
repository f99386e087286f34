//! One vehicle's changing state, and the search that finds its next route a slice at a time.

use serde::{Deserialize, Serialize};

use super::Follower;
use super::scenario::spot;
use crate::{Error, GridPoint, Limit, Planner, Route, Search, Trip};

/// A vehicle keeps to its old route for this long while a new one is found.
pub(super) const LEAD_S: f64 = 1.0;
/// A search that has not ended after so many expansions gives what it has.
const PATIENCE: u64 = 150_000;
/// With a turn radius it may also need a guide and a search over headings.
const PATIENCE_WITH_ARCS: u64 = 4 * PATIENCE;

/// What a vehicle is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// It has no orders.
    Idle,
    /// It goes round its patrol.
    Patrol,
    /// It chases an opponent.
    Hunt,
    /// It is on its way back to its patrol.
    Rejoin,
    /// It works in the fleet.
    Work,
    /// It is steered by hand.
    Driven,
}

impl Mode {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Patrol => "patrol",
            Self::Hunt => "hunt",
            Self::Rejoin => "rejoin",
            Self::Work => "work",
            Self::Driven => "driven",
        }
    }
}

/// Something that a vehicle did, or decided.
pub(super) struct Deed {
    pub event: &'static str,
    pub reason: String,
    pub other: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Agent {
    pub follower: Follower,
    pub mode: Mode,
    pub goal: Option<[f64; 2]>,
    /// Its route stops short of its goal.
    pub is_partial: bool,
    pub next_patrol_point: usize,
    pub prey: Option<usize>,
    pub prey_seen_tick: u64,
    /// It neither engages nor asks again for a route that it was refused before these ticks.
    pub next_engagement_tick: u64,
    pub next_request_tick: u64,
    pub engagements: u64,
    pub travelled_m: f64,
    /// Throttle and steering, when it is driven.
    pub controls: [f64; 2],
    /// The expansions given to the search for its goal, if one is running. Running as many again restores that search.
    pub searched: Option<u64>,
    #[serde(skip)]
    search: Option<Search>,
    #[serde(skip)]
    pub deeds: Vec<Deed>,
}

impl Agent {
    pub fn new(follower: Follower, mode: Mode) -> Self {
        Self {
            follower,
            mode,
            goal: None,
            is_partial: false,
            next_patrol_point: 0,
            prey: None,
            prey_seen_tick: 0,
            next_engagement_tick: 0,
            next_request_tick: 0,
            engagements: 0,
            travelled_m: 0.0,
            controls: [0.0; 2],
            searched: None,
            search: None,
            deeds: Vec::new(),
        }
    }

    pub fn log(&mut self, event: &'static str, other: Option<usize>, reason: impl Into<String>) {
        self.deeds.push(Deed {
            event,
            reason: reason.into(),
            other,
        });
    }

    pub fn goal(&self) -> Option<GridPoint> {
        self.goal.map(|[column, row]| GridPoint::new(column, row))
    }

    pub fn is_under_way(&self) -> bool {
        self.searched.is_some() || !self.follower.has_arrived()
    }

    /// Starts looking for a route to a goal.
    pub fn go_to(&mut self, planner: &Planner, goal: GridPoint) {
        self.stop(planner, LEAD_S);
        (self.goal, self.searched) = (Some(spot(goal)), Some(0));
    }

    /// Gives up its goal, and halts after so many seconds.
    pub fn stop(&mut self, planner: &Planner, seconds: f64) {
        self.follower.cut_short(planner, seconds);
        (self.goal, self.searched, self.search, self.is_partial) = (None, None, None, false);
    }

    /// Takes a route that starts where its present one ends, in place of its own search.
    pub fn take_route(&mut self, route: &Route) {
        self.follower.follow(route);
        (self.searched, self.search) = (None, None);
    }

    /// Gives its search, if it has one, `budget` more expansions.
    pub fn plan(&mut self, planner: &Planner, budget: u64) {
        let (Some(searched), Some(goal)) = (self.searched, self.goal()) else {
            return;
        };
        let turns_wide = planner
            .vehicle()
            .limit(Limit::TurnRadius)
            .is_some_and(|radius_m| radius_m > 0.0);
        let search = self.search.take().map_or_else(
            || {
                let heading_deg =
                    turns_wide.then(|| self.follower.end_heading_deg(planner.terrain().frame()));
                let mut search = planner.search(&heading_deg.into_iter().fold(
                    Trip::new(self.follower.end(planner), goal),
                    Trip::leaving_deg,
                ))?;
                // One step makes it search node by node, which takes fewer expansions than a flood of whole tiles.
                search.step();
                search.run(searched);
                Ok(search)
            },
            Ok,
        );
        let patience = if turns_wide {
            PATIENCE_WITH_ARCS
        } else {
            PATIENCE
        };
        let (reason, partial) = match search.map(|mut search| (search.run(budget), search)) {
            // It does not wait for a later pass to better a route.
            Ok((false, search)) if let Some(plan) = search.best() => {
                return self.take_route(plan.route());
            }
            Ok((false, search)) if searched.saturating_add(budget) < patience => {
                (self.searched, self.search) = (Some(searched + budget), Some(search));
                return;
            }
            Ok((false, search)) => (
                format!("no route was found in {} expansions", search.expanded()),
                Some(search.partial()),
            ),
            Ok((true, search)) => match search.finish() {
                Ok(plan) => return self.take_route(plan.route()),
                Err(Error::NoRoute(failure)) => {
                    (failure.to_string(), Some(failure.partial().clone()))
                }
                Err(error) => (error.to_string(), None),
            },
            Err::<_, Error>(error) => (error.to_string(), None),
        };
        (self.searched, self.is_partial) = (None, true);
        // A raw path keeps no turn radius.
        let partial = partial
            .filter(|_| !turns_wide)
            .and_then(|partial| planner.smooth(partial.points()).ok());
        match partial.filter(|partial| partial.route().length_m() > 0.0) {
            Some(partial) => {
                self.follower.follow(partial.route());
                self.log(
                    "partial-route",
                    None,
                    format!("{reason}; it goes as near as it can"),
                );
            }
            None => self.log("no-route", None, reason),
        }
    }
}
