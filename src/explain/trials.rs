//! Finds the setting that binds, and a value of it that gives a route, by planning again.
//!
//! Each limit is first lifted as far as it goes. If that gives a route, the value is bisected.
//! Budgets are counts of work, about a microsecond each, so the answer does not depend on the
//! computer.

use super::proof::{Barrier, Proof, prove};
use crate::error::{Error, Result};
use crate::grid::{Direction, GridQuery, Siting};
use crate::message::Message;
use crate::planner::{
    Attempt, NoRoute, Planner, ROUND_OF_WORK, SMALL_CACHE_BYTES, Snap, Stopped, Trip,
};
use crate::search::{Engine, Job, Weight};
use crate::smooth::Smoothing;
use crate::vehicle::{Limit, Vehicle};

/// All the trials together may do this many times the work of the search that failed...
const SEARCHES_OF_WORK: u64 = 3;
/// ...and at least this much, since a search that fails at once leaves too little for even one that succeeds.
const LEAST_WORK: u64 = 1_000_000;
/// One trial may take what is left divided by this, and so may snapping. A confirmation may take it all.
const TRIAL_PART: u64 = 3;
/// Lifting the limit that binds usually makes a trip easy, so each is first tried with this smaller part.
const QUICK_PART: u64 = 20;
/// A trial's work is looked at after this many expansions.
const EXPANSIONS_A_LOOK: u64 = 128;
/// The expansions of a short search back from the goal, which detects a small pocket at once.
const BACKWARD_LOOK: u64 = 40_000;
/// What is added to a heading that binds, the least change first.
const HEADING_CHANGES_DEG: [f64; 9] = [20.0, -20.0, 45.0, -45.0, 90.0, -90.0, 135.0, -135.0, 180.0];
/// If the tightest value that a quick plan found is not confirmed, the value this many steps looser is tried.
const SPARE_RUNGS: usize = 2;

/// Places are moved by up to this many cells...
const SNAP_CELLS: f64 = 10.0;
/// ...or, where cells are small or large, by a distance in this range...
const SNAP_RANGE_M: [f64; 2] = [100.0, 1000.0];
/// ...but by no more than this fraction of the shortest stage, or it would be another trip.
const SNAP_STAGE_FRACTION: f64 = 0.25;
/// Altitudes are raised in steps of this...
const ALTITUDE_STEP_M: f64 = 10.0;
/// ...by up to this, which clears any mountain...
const GREATEST_RISE_M: f64 = 10_000.0;
/// ...but not past the greatest value that a limit may have.
const GREATEST_LIMIT_M: f64 = 100_000.0;
/// No road is cut deeper.
const DEEPEST_CUT_M: f64 = 100.0;
/// Least lengths are lowered a metre at a time, or if they are over this...
const LONG_M: f64 = 100.0;
/// ...in steps of this.
const LONG_STEP_M: f64 = 5.0;

/// What planning again with looser settings showed.
#[derive(Debug, Clone)]
pub(super) enum Finding {
    /// These values give a route with the user's other settings.
    Limits(Vec<(Limit, f64)>),
    /// The trip's headings at the start and at the goal, and others that give a route.
    Headings {
        given_deg: [Option<f64>; 2],
        working_deg: [Option<f64>; 2],
    },
    Waypoints(usize),
    /// This change, in words, gives a route, and a mission is wanted which it does not give.
    RouteOnly(Message),
    /// There is a route with no limits at all, but none was confirmed for the limits tried.
    Several,
    /// There is none with no limits at all. The barriers are those of a proof, if there is one.
    NotLimits(Vec<Barrier>),
    OutOfBudget,
}

pub(super) struct Trials<'a> {
    planner: &'a Planner,
    trip: &'a Trip,
    /// The stage that failed.
    stage: usize,
    work_left: u64,
    was_cut_short: bool,
}

impl<'a> Trials<'a> {
    pub fn new(planner: &'a Planner, trip: &'a Trip, stage: usize, failure: &NoRoute) -> Self {
        Self {
            planner,
            trip,
            stage,
            work_left: failure
                .work
                .saturating_mul(SEARCHES_OF_WORK)
                .max(LEAST_WORK),
            was_cut_short: false,
        }
    }

    /// Whether a budget ended any trial before it had an answer.
    pub fn was_cut_short(&self) -> bool {
        self.was_cut_short
    }

    /// A distance for snapping that gives a route, in whole metres.
    pub fn working_snap_m(&mut self, attempt: &Attempt) -> Result<Option<f64>> {
        let legs = self.planner.legs()?;
        let frame = legs.terrain.frame();
        let targets = self.trip.settle(&legs)?.targets(&legs);
        let stages_m = (0..targets.stage_count()).map(|it| targets.part(it..it + 1).run_m(frame));
        let [least_m, most_m] = SNAP_RANGE_M;
        let within_m = (SNAP_CELLS * frame.middle_metric().cell_m())
            .clamp(least_m, most_m)
            .min(SNAP_STAGE_FRACTION * stages_m.fold(f64::INFINITY, f64::min));
        if within_m <= self.planner.settings.snap_m {
            return Ok(None);
        }
        let mut snapping = Job::new(attempt.clone().snapped(within_m));
        let cancel = &self.planner.settings.limits.cancel;
        let mut slices =
            (0..self.work_left / TRIAL_PART / ROUND_OF_WORK).take_while(|_| !cancel.is_cancelled());
        let snapped = slices.find_map(|_| {
            self.work_left -= ROUND_OF_WORK;
            snapping.resume()
        });
        self.was_cut_short |= snapped.is_none();
        let Some(snapped) = snapped.flatten() else {
            return Ok(None);
        };
        let distances_m = snapped.snaps().iter().map(Snap::distance_m);
        let needed_m = distances_m.fold(0.0, f64::max).ceil();
        let is_new = needed_m > self.planner.settings.snap_m;
        let mut moved = self.planner.clone().snap_m(0.0);
        moved.settings.takes_any_route = true;
        let is_confirmed = is_new && self.plan(&moved, &snapped.trip, TRIAL_PART)?.is_some();
        Ok(is_confirmed.then_some(needed_m))
    }

    pub fn run(&mut self) -> Result<Finding> {
        let loosest = |&limit: &Limit| Some((limit, self.ladder(&[limit]).pop()?));
        let loosest: Vec<(Limit, f64)> = Limit::ALL.iter().filter_map(loosest).collect();
        let free = self.with(&loosest).max_waypoints(usize::MAX);
        if let Some(barriers) = self.barriers_to(&free)? {
            return Ok(Finding::NotLimits(barriers));
        }
        if let Some(count) = self.working_cap()? {
            return Ok(Finding::Waypoints(count));
        }
        if let Some(working_deg) = self.working_headings()? {
            return Ok(Finding::Headings {
                given_deg: self.trip.headings_deg(),
                working_deg,
            });
        }
        let mut limits: Vec<Limit> = loosest.iter().map(|&(limit, _)| limit).collect();
        // Steering more closely is the change that asks least of the vehicle.
        limits.sort_by_key(|&limit| limit != Limit::Tolerance);
        let mut groups = groups(&limits);
        let was_cut_short = self.was_cut_short;
        for part in [QUICK_PART, TRIAL_PART] {
            // A quick trial that is cut short is tried again.
            self.was_cut_short = was_cut_short;
            for group in std::mem::take(&mut groups) {
                let was_cut_before = std::mem::take(&mut self.was_cut_short);
                let values = self.loosen(&group, part)?;
                if self.was_cut_short {
                    groups.push(group);
                }
                self.was_cut_short |= was_cut_before;
                if let Some(values) = values {
                    return Ok(Finding::Limits(values));
                }
            }
        }
        let has_free_route = self.routes(free, self.trip, 1)?;
        Ok(if self.was_cut_short {
            Finding::OutOfBudget
        } else if has_free_route {
            Finding::Several
        } else {
            Finding::NotLimits(Vec::new())
        })
    }

    /// What is proved to stop this planner whatever its limits, if anything is.
    fn barriers_to(&self, planner: &Planner) -> Result<Option<Vec<Barrier>>> {
        let legs = planner.legs()?;
        let (Ok(itinerary), 0.0) = (self.trip.settle(&legs), planner.settings.snap_m) else {
            return Ok(None);
        };
        let (from, to) = itinerary.ends_of(self.stage);
        let is_fixed = |barrier: &Barrier| matches!(barrier, Barrier::Void | Barrier::Blocked);
        // An end in a zone is left to the trials: another clearance may take it out.
        let may_leave_zone = legs.vehicle.flies() && !legs.obstacles.zones.is_empty();
        Ok(
            match prove(&legs, from, to, &planner.settings.limits.cancel)? {
                Some(Proof::Parted(barriers)) if barriers.iter().all(is_fixed) => {
                    Some(barriers.into_iter().collect())
                }
                Some(Proof::OnObstacle { .. }) if !may_leave_zone => Some(vec![Barrier::Blocked]),
                _ => None,
            },
        )
    }

    /// A cap on waypoints that gives a route, if the user's is what binds.
    fn working_cap(&mut self) -> Result<Option<usize>> {
        if self.planner.settings.max_waypoints == usize::MAX {
            return Ok(None);
        }
        let uncapped = self.planner.clone().max_waypoints(usize::MAX);
        let Some(count) = self.plan(&uncapped, self.trip, 1)? else {
            return Ok(None);
        };
        let is_confirmed = self.confirm(uncapped.max_waypoints(count), self.trip)?;
        Ok(is_confirmed.then_some(count))
    }

    /// Headings that give a route, if the trip's are what binds. The goal's is freed first, then
    /// the start's, then both. Each that had to be freed is then set as near to its own as works.
    fn working_headings(&mut self) -> Result<Option<[Option<f64>; 2]>> {
        let given = self.trip.headings_deg();
        let mut freed = vec![[given[0], None], [None, given[1]], [None, None]];
        freed.retain(|&headings| headings != given);
        freed.dedup();
        for mut working in freed {
            if !self.has_route_on(working)? {
                continue;
            }
            for end in 0..given.len() {
                let Some(given_deg) = given[end].filter(|_| working[end].is_none()) else {
                    continue;
                };
                for change_deg in HEADING_CHANGES_DEG {
                    let mut changed = working;
                    changed[end] = Some((given_deg + change_deg).round().rem_euclid(360.0));
                    if self.has_route_on(changed)? {
                        working = changed;
                        break;
                    }
                }
            }
            return Ok(Some(working));
        }
        Ok(None)
    }

    /// A trial with a turn radius uses the user's own settings, so it needs no confirmation.
    fn has_route_on(&mut self, headings_deg: [Option<f64>; 2]) -> Result<bool> {
        let trip = self.trip.clone().on_headings_deg(headings_deg);
        self.routes(self.planner.clone(), &trip, TRIAL_PART)
    }

    /// The tightest round values of these limits that were seen to give a route. `part` is for the loosest.
    fn loosen(&mut self, group: &[Limit], part: u64) -> Result<Option<Vec<(Limit, f64)>>> {
        let ladder = self.ladder(group);
        let vehicle = self.planner.vehicle();
        let values = |rung: usize| -> Vec<(Limit, f64)> {
            let loosens =
                |limit: &&Limit| !limit.is_angle() || vehicle.limit(**limit) < Some(ladder[rung]);
            group
                .iter()
                .filter(loosens)
                .map(|&limit| (limit, ladder[rung]))
                .collect()
        };
        let last = ladder.len() - 1;
        let mut tightest = self.with(&values(last));
        if !self.routes(tightest.clone(), self.trip, part)? {
            return Ok(None);
        }
        let mut failing = 0;
        let mut working = last;
        while failing < working {
            // The geometric mean, since a small change is the likeliest to be enough.
            let middle = ((failing + 1) * (working + 1)).isqrt() - 1;
            let planner = self.with(&values(middle));
            if self.routes(planner.clone(), self.trip, TRIAL_PART)? {
                (working, tightest) = (middle, planner);
            } else {
                failing = middle + 1;
            }
        }
        // With arcs or long legs a trial has the user's own settings already.
        if tightest.legs()?.needs_shaping() || self.confirm(tightest, self.trip)? {
            return Ok(Some(values(working)));
        }
        let mut rungs = vec![(working + SPARE_RUNGS).min(last), last];
        rungs.dedup();
        rungs.retain(|&rung| rung > working);
        for rung in rungs {
            if self.confirm(self.with(&values(rung)), self.trip)? {
                return Ok(Some(values(rung)));
            }
        }
        Ok(None)
    }

    /// Round values looser than the tightest of the group, ending with one that as good as lifts it.
    fn ladder(&self, group: &[Limit]) -> Vec<f64> {
        let values = group
            .iter()
            .filter_map(|&limit| self.planner.vehicle().limit_in_force(limit));
        let Some(now) = values.reduce(f64::min) else {
            return Vec::new();
        };
        let has_heading = self.trip.headings_deg() != [None; 2];
        match group[0] {
            limit if limit.is_angle() && limit != Limit::MaxEndGrade => rungs_up(now, 1.0, 90.0),
            Limit::Ceiling | Limit::MaxAgl => {
                let top_m = (now.max(0.0) + GREATEST_RISE_M).min(GREATEST_LIMIT_M);
                rungs_up(now, ALTITUDE_STEP_M, top_m)
            }
            Limit::MaxCutFill if now > 0.0 => rungs_up(now, 1.0, DEEPEST_CUT_M),
            // The last two have shaped the terrain, which a trial does not make again.
            Limit::MaxCutFill | Limit::Footprint | Limit::MaxStep => Vec::new(),
            // These seldom bar a road alone, and a trial without a turn radius has neither.
            Limit::VerticalRadius | Limit::MaxEndGrade => Vec::new(),
            Limit::Tolerance => rungs_down(now * 10.0, 0.0)
                .into_iter()
                .map(|tenths| tenths / 10.0)
                .collect(),
            // A heading means nothing without a radius.
            Limit::TurnRadius if has_heading => rungs_down(now, 1.0),
            _ => rungs_down(now, 0.0),
        }
    }

    fn with(&self, values: &[(Limit, f64)]) -> Planner {
        let set = |vehicle: Vehicle, &(limit, value): &(Limit, f64)| vehicle.with(limit, value);
        let vehicle = values.iter().fold(self.planner.vehicle().clone(), set);
        self.planner.trying(vehicle).cache_bytes(SMALL_CACHE_BYTES)
    }

    /// Whether a quick plan finds a route.
    fn routes(&mut self, mut planner: Planner, trip: &Trip, part: u64) -> Result<bool> {
        if self.work_left == 0 {
            self.was_cut_short = true;
            return Ok(false);
        }
        if planner.settings.snap_m == 0.0 && self.goal_is_in_a_pocket(&planner)? {
            return Ok(false);
        }
        planner.settings.takes_any_route = true;
        if !planner.legs()?.needs_shaping() {
            planner.settings.weight = Weight::INFLATED;
            if planner.settings.max_waypoints == usize::MAX {
                planner.settings.smoothing = Smoothing::Off;
            }
        }
        Ok(self.plan(&planner, trip, part)?.is_some())
    }

    fn goal_is_in_a_pocket(&mut self, planner: &Planner) -> Result<bool> {
        let grid = planner.grid()?;
        let legs = grid.legs(Direction::Forwards);
        let Ok(itinerary) = self.trip.settle(legs) else {
            return Ok(true);
        };
        // Off the ground, the grid asks a custom cost only at the floor.
        let is_grid_complete = legs.raised().is_none() || legs.custom.is_none();
        let (from, [to]) = itinerary.ends_of(self.stage) else {
            return Ok(false);
        };
        let [start, goal] = [[from.point.xy()], [to.point.xy()]];
        let is_shut_in = |&siting: &Siting| {
            let mut look = GridQuery::new(
                grid.sited(siting),
                Direction::Backwards,
                &goal,
                &start,
                Weight::INFLATED,
            );
            let is_over = look.run(BACKWARD_LOOK);
            self.work_left = self.work_left.saturating_sub(look.expanded());
            is_over && look.found().is_none()
        };
        Ok(is_grid_complete && grid.sitings().iter().all(is_shut_in))
    }

    /// Whether the user's own settings give a route.
    fn confirm(&mut self, mut planner: Planner, trip: &Trip) -> Result<bool> {
        planner.settings.takes_any_route = true;
        Ok(self.plan(&planner, trip, 1)?.is_some())
    }

    /// The number of points in the route, if one is found with the work that is left divided by `part`.
    fn plan(&mut self, planner: &Planner, trip: &Trip, part: u64) -> Result<Option<usize>> {
        let most_work = self.work_left / part;
        let mut search = match planner.search(trip) {
            Ok(search) => search,
            Err(Error::Setting { .. }) => return Ok(None),
            Err(error) => return Err(error),
        };
        let mut is_over = false;
        while !is_over && search.work() < most_work {
            is_over = search.run(EXPANSIONS_A_LOOK);
        }
        self.work_left = self.work_left.saturating_sub(search.work());
        if !is_over {
            self.was_cut_short = true;
            return Ok(None);
        }
        match search.finish() {
            Ok(plan) => Ok(Some(plan.route().len())),
            Err(Error::NoRoute(failure)) => {
                self.was_cut_short |= failure.gave_up();
                Ok(None)
            }
            Err(Error::Stopped(why)) if why != Stopped::Cancelled => {
                self.was_cut_short = true;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

/// The sets of limits that are loosened together: each alone, then climb and descent, then all
/// slopes.
fn groups(limits: &[Limit]) -> Vec<Vec<Limit>> {
    let only =
        |wanted: fn(&Limit) -> bool| limits.iter().copied().filter(wanted).collect::<Vec<_>>();
    let pitches = only(|limit| matches!(limit, Limit::MaxClimb | Limit::MaxDescent));
    let slopes = only(|limit| limit.is_angle());
    let mut groups: Vec<Vec<Limit>> = limits.iter().map(|&limit| vec![limit]).collect();
    for group in [pitches, slopes] {
        if group.len() > 1 && !groups.contains(&group) {
            groups.push(group);
        }
    }
    groups
}

/// The multiples of `step` above `now`, up to `top`.
fn rungs_up(now: f64, step: f64, top: f64) -> Vec<f64> {
    let rungs = (now / step).floor() as i64 + 1..=(top / step) as i64;
    rungs.map(|rung| rung as f64 * step).collect()
}

/// Round lengths under `now_m`, down to `bottom_m`.
fn rungs_down(now_m: f64, bottom_m: f64) -> Vec<f64> {
    let step_m = if now_m > LONG_M { LONG_STEP_M } else { 1.0 };
    let rungs = (0..(now_m / step_m).ceil() as i64).rev();
    let lengths_m = rungs.map(|rung| (rung as f64 * step_m).max(bottom_m));
    lengths_m.filter(|&length_m| length_m < now_m).collect()
}
