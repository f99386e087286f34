//! Measuring, checking and smoothing a path of the caller's own.

use std::sync::Arc;
use std::time::Duration;

use nalgebra::{Point2, Point3};

use super::budget::{Cancel, Stopped};
use super::driver::Search;
use super::finish::{Finisher, joined, price};
use super::front::Planner;
use super::graph_cache::GraphConfig;
use super::on_roads::{off_road_query, rejoined, runs};
use super::outcome::Plan;
use super::progress::over_cap;
use super::query::{Query, Settings};
use super::strategy::SHAPING_EXCESS;
use crate::clock::Stopwatch;
use crate::design::{Graded, Site, fit_profile};
use crate::error::{Error, Result};
use crate::grid::Direction;
use crate::lattice::{Target, Targets};
use crate::legs::LegValidator;
use crate::message::{Mention, Setting, message};
use crate::profile::Interval;
use crate::route::{
    Breach, Route, check, check_whole, seen_from_above, without_take_off_and_landing,
};
use crate::search::Job;
use crate::terrain::TOUCH_CELLS;

/// A path further out than this many times the raster's size is in other coordinates.
const FARTHEST_OUTSIDE: f64 = 2.0;
/// A point this far out is still on the raster, though not on its ground, and is moved onto that.
const OUTER_HALF_CELL: f64 = 0.5;
/// An altitude beyond this, either way, stands for none.
const GREATEST_ALTITUDE_M: f64 = 1e6;

/// A path is a loop if its ends are no further apart than this fraction of its length.
const LOOP_FRACTION: f64 = 0.02;

impl Planner {
    /// Measures a path of your own, whether or not it keeps the limits.
    /// Points are the DEM's coordinates and metres. On land their heights are ignored.
    pub fn route(&self, points: &[Point3<f64>]) -> Result<Route> {
        let legs = self.legs()?;
        let route = Route::new(&legs, in_cells(&legs, points)?);
        legs.health()?;
        self.terrain().refuse_unmarked_zeros(points)?;
        Ok(route)
    }

    /// Gives a line of your own the profile of least earthwork for a road to be built, and measures that road.
    ///
    /// An end keeps its height if it has one, and is otherwise on the ground. If no profile keeps the limits, the road
    /// keeps its grades as far as it can, and [`Planner::check`] says where it lies too far from the ground.
    pub fn fit_profile(&self, points: &[Point3<f64>]) -> Result<Route> {
        let legs = self.legs()?;
        let level: Vec<_> = points
            .iter()
            .map(|it| Point3::new(it.x, it.y, 0.0))
            .collect();
        let track = seen_from_above(&in_cells(&legs, &level)?);
        let ends = [0, track.len() - 1];
        let problem = message!(
            "is not a road to be built, so it has no profile of its own. Give {}",
            Setting::Vehicle.at("road")
        );
        let site = Site::new(&legs, ends.map(|end| track[end]))
            .ok_or_else(|| Error::setting(Setting::Vehicle, problem))?;
        let is_on_ground = |at: &Point2<f64>| {
            legs.terrain.frame().holds(*at) && legs.terrain.ground_m(*at).is_finite()
        };
        if let Some(index) = track.iter().position(|at| !is_on_ground(at)) {
            legs.health()?;
            let problem = format!(
                "point {} has no ground under it to fit a profile to. Move it, or use a DEM that covers it",
                index + 1
            );
            return Err(Error::setting(Setting::Route, problem));
        }
        if track.iter().all(|at| (at - track[0]).norm() <= TOUCH_CELLS) {
            return Err(Error::setting(Setting::Route, "goes nowhere. Add points"));
        }
        let has_heights = !lacks_heights(points);
        let altitude_m = |end: usize| {
            Some(points[end].z)
                .filter(|it| has_heights && it.is_finite())
                .unwrap_or_else(|| legs.terrain.ground_m(track[end]))
        };
        let Graded { points, pvis } = fit_profile(&site, &track, ends.map(altitude_m));
        let route = Route::new(&legs, points).with_pvis(Some(pvis));
        legs.health()?;
        self.terrain().refuse_unmarked_zeros(route.points())?;
        Ok(route)
    }

    /// The road that is fitted to a line, if the vehicle is a road and the line has no heights.
    pub(crate) fn fitted_if_flat(&self, points: &[Point3<f64>]) -> Result<Option<Route>> {
        let is_flat = self.vehicle().is_road() && points.iter().all(|it| it.z.is_nan());
        is_flat.then(|| self.fit_profile(points)).transpose()
    }

    /// Every place where a path breaks a limit: none if the vehicle can follow it.
    pub fn check(&self, points: &[Point3<f64>]) -> Result<Vec<Breach>> {
        let legs = self.legs()?;
        let path = in_cells(&legs, points)?;
        let mut breaches = check(&legs, &path);
        breaches.extend(check_whole(&legs, &path));
        legs.health()?;
        self.terrain().refuse_unmarked_zeros(points)?;
        Ok(breaches)
    }

    /// Smooths a path of your own, which is returned as the raw one.
    /// Legs that break a limit are bypassed; if one cannot be, the result is [`Error::Breaches`].
    pub fn smooth(&self, points: &[Point3<f64>]) -> Result<Plan> {
        self.make_room_for(2)?;
        let fitted = self.fitted_if_flat(points)?;
        let points = fitted.as_ref().map_or(points, Route::points);
        let began = Stopwatch::start();
        let grid = self.grid()?;
        let legs = grid.legs(Direction::Forwards).clone();
        let raw = Route::new(&legs, in_cells(&legs, points)?);
        self.terrain().refuse_unmarked_zeros(points)?;
        let flown = without_take_off_and_landing(&legs, raw.in_cells());
        let mut path = raw.in_cells()[flown].to_vec();
        path.dedup();
        path.resize(path.len().max(2), path[0]);
        refuse_loop(&legs, &path)?;
        let query = Query {
            grid,
            targets: Arc::new(targets_between(path[0], path[path.len() - 1])),
            settings: self.settings.clone(),
        };
        let route = if legs.on_road.is_some() {
            smoothed_off_roads(&query, path)
        } else {
            smoothed(&query, path)
        };
        legs.health()?;
        let route = Route::new(&legs, route?);
        self.terrain().refuse_unmarked_zeros(route.points())?;
        Ok(Plan {
            raw,
            smoothing_time: began.elapsed(),
            settings: self.settings.clone(),
            ..Plan::of(route)
        })
    }
}

impl Plan {
    /// A route that no search or smoothing made.
    pub(crate) fn of(route: Route) -> Self {
        Self {
            raw: route.clone(),
            route,
            alternatives: Vec::new(),
            next_best_fraction: None,
            goal: 0,
            trip: None,
            destinations: Default::default(),
            snaps: Vec::new(),
            expanded: 0,
            search_time: Duration::ZERO,
            smoothing_time: Duration::ZERO,
            stopped: None,
            settings: Settings::default(),
        }
    }

    /// The same plan, with a route that has been mended.
    pub(crate) fn with_route(self, route: Route) -> Self {
        Self { route, ..self }
    }

    /// A planner like the one that made it. Its places are settled, and any cancellation was of the earlier query.
    pub(crate) fn planner(&self) -> Result<Planner> {
        let made_from = self.route.origin.as_deref();
        let made_from = made_from.and_then(|origin| origin.downcast_ref::<GraphConfig>());
        let made_from = made_from.ok_or_else(|| {
            Error::setting(
                Setting::Route,
                "was not made by a planner. Pass its points to Planner::route",
            )
        })?;
        let mut planner = Planner::new(self.route.terrain(), self.route.vehicle().clone())
            .with_config(|config| {
                *config = made_from.clone();
                config.wants_landmarks = false;
            });
        planner.settings = self.settings.clone();
        planner.settings.limits.began = None;
        Ok(planner.snap_m(0.0).cancel_with(&Cancel::new()))
    }

    /// The cap on its route's points.
    pub(crate) fn max_waypoints(&self) -> usize {
        self.settings.max_waypoints
    }
}

/// The parts of a path that are on roads stay as they are.
fn smoothed_off_roads(query: &Query, path: Vec<Point3<f64>>) -> Result<Vec<Point3<f64>>> {
    let legs = query.legs();
    let mut runs = runs(legs, &vec![path]);
    for run in runs.iter_mut().filter(|run| !run.is_on_road) {
        let stages = run.stages();
        match smoothed(&off_road_query(query, &stages, [None; 2]), joined(&stages)) {
            Ok(points) => run.replace(&vec![points]),
            // The check below reports it, by its leg in the whole route.
            Err(Error::Breaches(_)) => {}
            Err(error) => return Err(error),
        }
    }
    let route = rejoined(legs, runs);
    let points = joined(&route);
    let breaches = [check(legs, &points), check_whole(legs, &points)].concat();
    if !breaches.is_empty() {
        return Err(Error::Breaches(breaches));
    }
    let most = query.settings.max_waypoints;
    if points.len() > most {
        return Err(Error::NoRoute(Box::new(over_cap(legs, &route, most))));
    }
    Ok(points)
}

fn smoothed(query: &Query, path: Vec<Point3<f64>>) -> Result<Vec<Point3<f64>>> {
    let legs = query.legs();
    let finisher = Finisher::new(legs, &query.settings, &query.targets);
    let smoother = finisher.smoother(0.0);
    let mut costs = smoother.prices(&path);
    for breach in check(&finisher.pivoting, &path) {
        costs[breach.leg] = f64::INFINITY;
    }
    let most_cost = costs.iter().sum();
    let mut route = run(query, smoother.smooth_priced(&path, costs, most_cost))?;

    // Shortcuts ignore a road's earthwork and its curves, so a fresh search between the ends competes with them.
    let is_graded = legs.needs_design() || legs.curve_grade.is_finite();
    if is_graded || legs.needs_shaping() && check(&finisher.pivoting, &route).is_empty() {
        let shaped = run(query, finisher.shaped(vec![route.clone()]))?;
        let mut rivals = Vec::from_iter(shaped.map(|stages| joined(&stages)));
        rivals.push(path);
        rivals.retain(|rival| check(legs, rival).is_empty());
        let good_enough = SHAPING_EXCESS * legs.path_price(&route);
        let cost = |rival: &Vec<Point3<f64>>| price(legs, &vec![rival.clone()]);
        if rivals.iter().all(|rival| cost(rival) > good_enough) {
            match Search::new(query.clone()).finish() {
                Ok(plan) => rivals.push(plan.route.in_cells().to_vec()),
                Err(Error::NoRoute(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let cheapest = rivals
            .into_iter()
            .min_by(|a, b| cost(a).total_cmp(&cost(b)));
        route = cheapest.unwrap_or(route);
    }

    let breaches = [check(legs, &route), check_whole(legs, &route)].concat();
    if !breaches.is_empty() {
        return Err(Error::Breaches(breaches));
    }
    let capped = run(query, finisher.capped(vec![route]))?;
    let most = query.settings.max_waypoints;
    if joined(&capped).len() > most {
        return Err(Error::NoRoute(Box::new(over_cap(legs, &capped, most))));
    }
    Ok(joined(&capped))
}

/// Runs work to its end, unless the query is cancelled.
fn run<Output: Send>(query: &Query, work: impl Future<Output = Output> + Send) -> Result<Output> {
    let cancel = &query.settings.limits.cancel;
    let threads = &query.settings.limits.threads;
    let output = threads.run(|| Job::new(work).finish_unless(|| cancel.is_cancelled()));
    output.ok_or(Error::Stopped(Stopped::Cancelled))
}

/// A drawing in two dimensions is often saved with every height at 0.
fn lacks_heights(points: &[Point3<f64>]) -> bool {
    points.iter().all(|it| it.z.is_nan() || it.z == 0.0)
}

fn targets_between(start: Point3<f64>, goal: Point3<f64>) -> Targets {
    let row = |point: Point3<f64>| {
        vec![Target {
            at: point.xy(),
            altitudes: Interval::only(point.z),
            facing: None,
        }]
    };
    Targets {
        rows: vec![row(start), row(goal)],
    }
}

fn in_cells(legs: &LegValidator, points: &[Point3<f64>]) -> Result<Vec<Point3<f64>>> {
    if points.len() < 2 {
        let problem = format!("has {} points; it needs 2 or more", points.len());
        return Err(Error::setting(Setting::Route, problem));
    }
    let converted = points.iter().enumerate().map(|(index, point)| {
        point_in_cells(legs, point).map_err(|problem| {
            Error::setting(Setting::Route, format!("point {} {problem}", index + 1))
        })
    });
    converted.collect()
}

fn point_in_cells(legs: &LegValidator, point: &Point3<f64>) -> Result<Point3<f64>, String> {
    let frame = legs.terrain.frame();
    let at = frame.point_to_grid(*point);
    let on_ground = frame.clamp(at.xy());
    let outside = (on_ground - at.xy()).abs();
    let farthest = FARTHEST_OUTSIDE * frame.last().max();
    if !outside.iter().all(|cells| *cells <= farthest) {
        let extent = frame.extent();
        return Err(format!(
            "at {},{} is far outside the DEM, which covers {extent}",
            point.x, point.y
        ));
    }
    if legs.raised().is_some() && !(-GREATEST_ALTITUDE_M..GREATEST_ALTITUDE_M).contains(&at.z) {
        return Err("has no usable altitude, which this vehicle needs at every point".to_owned());
    }
    if outside.max() <= OUTER_HALF_CELL {
        return Ok(on_ground.coords.push(at.z).into());
    }
    Ok(at)
}

/// The shortest way between the ends of a loop is to stay put, which is not what anyone means.
fn refuse_loop(legs: &LegValidator, path: &[Point3<f64>]) -> Result<()> {
    let run_m = |from: Point3<f64>, to: Point3<f64>| legs.terrain.frame().run_m(from.xy(), to.xy());
    let length_m: f64 = path
        .array_windows()
        .map(|&[from, to]| run_m(from, to))
        .sum();
    if length_m == 0.0 || run_m(path[0], path[path.len() - 1]) > LOOP_FRACTION * length_m {
        return Ok(());
    }
    let problem = message!(
        "ends where it starts, so smoothing would erase it. To keep a mission's track and mend only its \
                   heights, use {}; to shorten a round trip, plan it with {}",
        Mention::Task("lift"),
        Setting::Via
    );
    Err(Error::setting(Setting::Route, problem))
}
