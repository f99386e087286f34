//! One vehicle's changing state, and the search that finds its next route a slice at a time.

use serde::{Deserialize, Serialize};

use super::scenario::{resting_point, spot};
use super::{Follower, Scenario};
use crate::{Change, Error, GridPoint, Planner, Route, Search, Trip};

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
    /// It does as a program has told it.
    Ordered,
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
            Self::Ordered => "ordered",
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
    /// For how long others have held it up.
    #[serde(default)]
    pub held_s: f64,
    /// For how long, in all, the crowd round its goal has.
    #[serde(default)]
    pub jostled_s: f64,
    /// It has stopped because others stand on its goal.
    #[serde(default)]
    pub is_beside_goal: bool,
    #[serde(skip)]
    search: Option<Search>,
    /// The world has changed since that search began.
    #[serde(skip)]
    is_search_stale: bool,
    #[serde(skip)]
    pub deeds: Vec<Deed>,
}

impl Agent {
    /// One of a scenario's vehicles, at its start.
    pub fn starting(scenario: &Scenario, index: usize) -> Self {
        let role = &scenario.roles[index];
        let altitude_m =
            resting_point(&scenario.planners[role.planner], role.start).map_or(0.0, |at| at.z);
        let mode = match (&role.member, &role.patrol[..]) {
            (Some(_), _) => Mode::Work,
            (None, []) => Mode::Idle,
            (None, _) => Mode::Patrol,
        };
        Self {
            follower: Follower::new(role.start, altitude_m, role.heading_deg, role.turn_deg_s),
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
            held_s: 0.0,
            jostled_s: 0.0,
            is_beside_goal: false,
            search: None,
            is_search_stale: false,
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

    /// Whether a person or a program has taken it over.
    pub fn is_commanded(&self) -> bool {
        matches!(self.mode, Mode::Driven | Mode::Ordered)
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
        self.forget_goal();
    }

    pub fn forget_goal(&mut self) {
        (self.goal, self.searched, self.search) = (None, None, None);
        (self.is_partial, self.is_beside_goal, self.jostled_s) = (false, false, 0.0);
    }

    /// Takes a route that starts where its present one ends, in place of its own search.
    pub fn take_route(&mut self, route: &Route) {
        (self.searched, self.search) = (None, None);
        if let Err(refusal) = self.follower.follow(route) {
            self.is_partial = true;
            self.log("no-route", None, refusal.to_string());
        }
    }

    /// Halts and plans again if a change has broken its route.
    pub fn heed(&mut self, planner: &Planner, change: &Change) {
        self.is_search_stale = true;
        let way = self.follower.way_ahead(planner.terrain().frame());
        if way.len() > 1 && planner.is_broken_by(change, &way).unwrap_or(true) {
            self.follower.halt();
            self.log(
                "blocked",
                None,
                "the world has changed, and its route no longer keeps its limits",
            );
            if let Some(goal) = self.goal() {
                self.go_to(planner, goal);
            }
        }
    }

    /// Takes the route that its search found, or searches again if the world has since changed under that.
    fn take_found(&mut self, planner: &Planner, route: &Route) {
        if self.is_search_stale
            && !planner
                .check(route.points())
                .is_ok_and(|breaches| breaches.is_empty())
        {
            self.searched = Some(0);
        } else {
            self.take_route(route);
        }
    }

    /// Gives its search, if it has one, `budget` more expansions.
    pub fn plan(&mut self, planner: &Planner, budget: u64) {
        let (Some(searched), Some(goal)) = (self.searched, self.goal()) else {
            return;
        };
        let turns_wide = planner.vehicle().has_turn_radius();
        self.is_search_stale &= self.search.is_some();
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
                return self.take_found(planner, plan.route());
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
                Ok(plan) => return self.take_found(planner, plan.route()),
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
        let partial = partial.filter(|partial| partial.route().length_m() > 0.0);
        match partial.and_then(|partial| self.follower.follow(partial.route()).ok()) {
            Some(()) => self.log(
                "partial-route",
                None,
                format!("{reason}; it goes as near as it can"),
            ),
            None => self.log("no-route", None, reason),
        }
    }
}
