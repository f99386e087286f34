//! From the ground tracks that a search found to the raw path and the finished route.

use std::time::{Duration, Instant};

use nalgebra::{Point2, Point3};

use super::shape::Shaper;
use super::{NoRoute, Plan, Planner, Search, Shared, Stopped};
use crate::flight::{Track, lift_partial_track, lift_within_band};
use crate::route::{check, without_take_off_and_landing};
use crate::vehicle::Rules;
use crate::{Error, Result, Route, Smoothing};

/// A path for each stage of a trip, each starting where the one before ends.
pub(super) type Stages = Vec<Vec<Point3<f64>>>;

pub(super) fn plan(search: &Search) -> Result<Plan> {
    let (began, rules) = (Instant::now(), &*search.shared.rules);
    let (mut raw, mut route) = (Stages::new(), Stages::new());
    // A section runs between two places whose altitudes are fixed.
    let mut first = 0;
    for last in (0..search.stages.len())
        .filter(|&stage| search.stop(stage + 1).has_height || !rules.own_heights)
    {
        let tracks: Vec<_> = search.stages[first..=last]
            .iter()
            .map(|stage| stage.places.clone())
            .collect();
        let ends_m = [first, last + 1].map(|stop| search.stop(stop).point.z);
        let Some(lifted) = lift(search, &tracks, ends_m) else {
            return search_again_in_a_band(search);
        };
        route.extend(smoothed(search, &tracks, ends_m, &lifted));
        raw.extend(lifted);
        first = last + 1;
    }
    let shaper = Shaper::new(&search.planner, &search.shared, search.expanded());
    if rules.needs_shaping() {
        let shaped = shaper.shape(&route, search.itinerary.headings_deg)?;
        route = shaped
            .filter(|shaped| check(rules, &joined(shaped)).is_empty())
            .ok_or_else(|| shaper.no_route(search.itinerary.start.point))?;
    } else if route != raw && !check(rules, &joined(&route)).is_empty() {
        // Each leg has passed the planner's own check, so this is a last guard against rounding.
        debug_assert!(
            false,
            "smoothing broke a limit: {:?}",
            check(rules, &joined(&route))
        );
        route.clone_from(&raw);
    }
    let route = within_cap(&search.planner, rules, route)?;
    let goal = search.stages.last().map_or(0, |stage| stage.goal);
    let (is_smoothed, raw) = (route != raw, Route::new(rules, joined(&raw)));
    let route = if is_smoothed {
        Route::new(rules, joined(&route))
    } else {
        raw.clone()
    };
    rules.health()?;
    if search.planner.cancel.is_cancelled() {
        return Err(Error::Stopped(Stopped::Cancelled));
    }
    Ok(Plan {
        raw,
        route,
        goal,
        expanded: shaper.expanded.get(),
        search_time: search.spent,
        smoothing_time: began.elapsed(),
    })
}

/// Where there is no room for the circuits that the taut string counted on, heights must be searched for too.
fn search_again_in_a_band(search: &Search) -> Result<Plan> {
    if search.banded {
        return Err(search.no_route("no heights were found for the ground track"));
    }
    let mut again = Search::new(
        search.planner.clone(),
        search.shared.clone(),
        search.itinerary.clone(),
        true,
    );
    again.expanded_before += search.expanded();
    again.spent += search.spent;
    again.finish_one_way()
}

fn lift(search: &Search, tracks: &[Vec<Point2<f64>>], ends_m: [f64; 2]) -> Option<Stages> {
    let rules = &*search.shared.rules;
    if !rules.own_heights {
        return Some(
            tracks
                .iter()
                .map(|track| track.iter().map(|&at| rules.on_ground(at)).collect())
                .collect(),
        );
    }
    if let [track] = tracks
        && let [from, to] = track[..]
        && from == to
    {
        let ends = ends_m.map(|altitude_m| Point3::new(from.x, from.y, altitude_m));
        if rules.leg(ends[0], ends[1]).is_some() {
            return Some(vec![ends.into()]);
        }
    }
    if !search.banded {
        return Track::new(rules, tracks, ends_m)?.with_circuits()?.lift();
    }
    let (path, mut first) = (lift_within_band(rules, &joined(tracks), ends_m)?, 0);
    let stages = tracks.iter().map(|track| {
        first += track.len() - 1;
        path[first + 1 - track.len()..=first].to_vec()
    });
    Some(stages.collect())
}

/// Heights for a track that does not reach its goal.
pub(super) fn lift_partial(search: &Search, tracks: &[Vec<Point2<f64>>]) -> Vec<Point3<f64>> {
    let (rules, start) = (&*search.shared.rules, search.itinerary.start.point);
    lift_as_far_as_it_goes(rules, &joined(tracks), start, search.banded)
}

pub(super) fn lift_as_far_as_it_goes(
    rules: &Rules,
    track: &[Point2<f64>],
    start: Point3<f64>,
    is_banded: bool,
) -> Vec<Point3<f64>> {
    let mut track = track.to_vec();
    track.dedup();
    let under_open_sky = || {
        let end_m =
            rules.resting_height_m(*track.last().filter(|_| !is_banded && track.len() > 1)?);
        Track::new(rules, std::slice::from_ref(&track), [start.z, end_m])?
            .with_circuits()?
            .lift()?
            .pop()
    };
    let mut path = match rules.own_heights {
        true => under_open_sky().unwrap_or_else(|| lift_partial_track(rules, &track, start.z)),
        false => track.iter().map(|&at| rules.on_ground(at)).collect(),
    };
    path.resize(path.len().max(2), start);
    path
}

fn smoothed(
    search: &Search,
    tracks: &[Vec<Point2<f64>>],
    ends_m: [f64; 2],
    raw: &Stages,
) -> Stages {
    let rules = &*search.shared.rules;
    let smoother = search.planner.smoother(rules);
    let raw_costs: Vec<f64> = raw.iter().map(|stage| rules.path_price(stage)).collect();
    let refined_flight = || {
        let mut track = Track::new(rules, tracks, ends_m)?;
        track.improve();
        let stages = track.with_circuits()?.lift()?;
        let spare = raw_costs.iter().sum::<f64>()
            / stages
                .iter()
                .map(|stage| rules.path_price(stage))
                .sum::<f64>();
        (spare >= 1.0).then(|| {
            stages
                .iter()
                .map(|stage| smoother.smooth(stage, rules.path_price(stage) * spare, 0.0))
                .collect()
        })
    };
    let is_open_sky = rules.own_heights && !search.banded && smoother.smoothing == Smoothing::Full;
    let refined = is_open_sky.then(refined_flight).flatten();
    refined.unwrap_or_else(|| {
        raw.iter()
            .zip(&raw_costs)
            .map(|(stage, &cost)| smoother.smooth(stage, cost, 0.0))
            .collect()
    })
}

pub(super) fn smooth_given(
    planner: &Planner,
    shared: &Shared,
    path: Vec<Point3<f64>>,
) -> Result<Plan> {
    let (began, rules) = (Instant::now(), &*shared.rules);
    let raw = Route::new(rules, path);
    let mut path = raw.in_cells()[without_take_off_and_landing(rules, raw.in_cells())].to_vec();
    path.dedup();
    path.resize(path.len().max(2), path[0]);
    let mut costs: Vec<f64> = path
        .array_windows()
        .map(|&[from, to]| rules.price(from, to))
        .collect();
    let mut pivoting = rules.clone();
    (pivoting.turn_radius_m, pivoting.min_leg_m) = (0.0, 0.0);
    check(&pivoting, &path)
        .iter()
        .for_each(|breach| costs[breach.leg] = f64::INFINITY);
    let mut route = planner
        .smoother(rules)
        .smooth_priced(&path, &costs, costs.iter().sum(), 0.0);
    if rules.needs_shaping() && check(&pivoting, &route).is_empty() {
        let shaped = Shaper::new(planner, shared, 0)
            .shape(&vec![route.clone()], [None; 2])?
            .map(|stages| joined(&stages));
        let kept = shaped
            .into_iter()
            .chain([path])
            .filter(|path| check(rules, path).is_empty());
        route = kept
            .min_by(|a, b| rules.path_price(a).total_cmp(&rules.path_price(b)))
            .unwrap_or(route);
    }
    let breaches = check(rules, &route);
    rules.health()?;
    if !breaches.is_empty() {
        return Err(Error::Breaches(breaches));
    }
    let route = Route::new(rules, joined(&within_cap(planner, rules, vec![route])?));
    Ok(Plan {
        raw,
        route,
        goal: 0,
        expanded: 0,
        search_time: Duration::ZERO,
        smoothing_time: began.elapsed(),
    })
}

fn within_cap(planner: &Planner, rules: &Rules, stages: Stages) -> Result<Stages> {
    let (most, count) = (planner.max_waypoints, |stages: &Stages| {
        joined(stages).len()
    });
    let stages = if count(&stages) > most && planner.smoothing != Smoothing::Off {
        planner.smoother(rules).cap(&stages, most)
    } else {
        stages
    };
    if count(&stages) <= most {
        return Ok(stages);
    }
    let reason = format!(
        "the fewest points found that keep the limits are {}, and --max-waypoints is {most}",
        count(&stages)
    );
    let partial = Route::new(rules, joined(&stages)[..most].to_vec());
    Err(Error::NoRoute(Box::new(NoRoute {
        reason,
        proved: false,
        partial,
    })))
}

pub(super) fn joined<Point: Copy>(stages: &[Vec<Point>]) -> Vec<Point> {
    stages
        .iter()
        .enumerate()
        .flat_map(|(index, stage)| stage.iter().skip(usize::from(index > 0)))
        .copied()
        .collect()
}
