//! Finishes a path that uses roads. Its parts on roads stay on their lines. Each part off them is smoothed, and
//! given its arcs, as a trip of its own between the places where it leaves and joins them.

use std::sync::Arc;

use nalgebra::Point3;

use super::finish::{Finished, Finisher, Stages, keeps_limits, price};
use super::query::{Query, Settings};
use super::solvers::Candidate;
use crate::lattice::{Target, Targets};
use crate::legs::LegValidator;
use crate::profile::Interval;
use crate::search::pause;
use crate::smooth::Smoothing;

/// How many nodes back along a road are tried as a better place to leave it.
const MOST_SLIDE_NODES: usize = 128;
/// A point this near the line between its neighbours is only a node of the search, and no turn of the road.
const STRAIGHT_CELLS: f64 = 1e-7;
/// Costs that differ by a smaller fraction differ only by rounding.
const LEAST_GAIN_FRACTION: f64 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct Waypoint {
    pub at: Point3<f64>,
    /// It ends a stage, so it stays where it is.
    is_via: bool,
}

/// A part of a path that is wholly on roads or wholly off them. It starts where the one before ends.
pub(super) struct Run {
    pub is_on_road: bool,
    pub points: Vec<Waypoint>,
}

impl Run {
    pub fn stages(&self) -> Stages {
        let mut stages = vec![vec![self.points[0].at]];
        for (index, point) in self.points.iter().enumerate().skip(1) {
            let last = stages.len() - 1;
            stages[last].push(point.at);
            if point.is_via && index + 1 < self.points.len() {
                stages.push(vec![point.at]);
            }
        }
        stages
    }

    /// Takes other stages between the same places.
    pub fn replace(&mut self, stages: &Stages) {
        let end = self.points[self.points.len() - 1];
        self.points.truncate(1);
        self.points.extend(waypoints(stages).skip(1));
        self.points.pop();
        self.points.push(end);
    }

    /// A portal stays, since the grade changes there.
    fn drop_straight_points(&mut self, legs: &LegValidator) {
        let mut kept = vec![self.points[0]];
        for &[point, next] in self.points[1..].array_windows() {
            let from = kept[kept.len() - 1].at.xy();
            let arriving = point.at.xy() - from;
            let leaving = next.at.xy() - point.at.xy();
            let is_straight = arriving.dot(&leaving) >= 0.0
                && arriving.perp(&leaving).abs() <= STRAIGHT_CELLS * (arriving + leaving).norm();
            if point.is_via || !is_straight || is_at_a_portal(legs, point) {
                kept.push(point);
            }
        }
        kept.extend(self.points.last());
        self.points = kept;
    }
}

fn is_at_a_portal(legs: &LegValidator, point: Waypoint) -> bool {
    legs.on_road
        .iter()
        .any(|roads| roads.set.is_at_a_portal(point.at.xy()))
}

fn waypoints(stages: &Stages) -> impl Iterator<Item = Waypoint> {
    let start = Waypoint {
        at: stages[0][0],
        is_via: false,
    };
    let rest = stages.iter().flat_map(|stage| {
        (1..stage.len()).map(|index| Waypoint {
            at: stage[index],
            is_via: index + 1 == stage.len(),
        })
    });
    std::iter::once(start).chain(rest)
}

pub(super) fn runs(legs: &LegValidator, stages: &Stages) -> Vec<Run> {
    let points: Vec<_> = waypoints(stages).collect();
    let mut runs: Vec<Run> = Vec::new();
    let mut start = points[0];
    for &[from, to] in points.array_windows() {
        for part in legs.surface_parts(from.at, to.at) {
            let end = Waypoint {
                at: part.ends[1],
                is_via: to.is_via && part.fractions[1] == 1.0,
            };
            match runs.last_mut() {
                Some(run) if run.is_on_road == part.is_on_road() => run.points.push(end),
                _ => runs.push(Run {
                    is_on_road: part.is_on_road(),
                    points: vec![start, end],
                }),
            }
            start = end;
        }
    }
    runs
}

/// The stages that some runs make up.
pub(super) fn rejoined(legs: &LegValidator, mut runs: Vec<Run>) -> Stages {
    let mut points = vec![runs[0].points[0]];
    for run in &mut runs {
        if run.is_on_road {
            run.drop_straight_points(legs);
        }
        points.extend(&run.points[1..]);
    }
    Run {
        is_on_road: false,
        points,
    }
    .stages()
}

/// The query for a run off the road. `ends` are the targets whose headings its first and last points keep.
pub(super) fn off_road_query(query: &Query, stages: &Stages, ends: [Option<Target>; 2]) -> Query {
    let stop = |at: Point3<f64>| Target {
        at: at.xy(),
        altitudes: Interval::only(at.z),
        facing: None,
    };
    let mut rows = vec![vec![ends[0].unwrap_or(stop(stages[0][0]))]];
    rows.extend(
        stages
            .iter()
            .map(|stage| vec![stop(stage[stage.len() - 1])]),
    );
    if let Some(end) = ends[1] {
        rows[stages.len()] = vec![end];
    }
    Query {
        grid: query.grid.clone(),
        targets: Arc::new(Targets { rows }),
        settings: Settings {
            follows_roads: false,
            max_waypoints: usize::MAX,
            ..query.settings.clone()
        },
    }
}

/// `plan` answers a query by the passes that know nothing of roads.
pub(super) async fn finish_on_roads<Planning: Future<Output = Option<Stages>>>(
    query: Query,
    candidate: Box<Candidate>,
    plan: impl Fn(Query) -> Planning,
) -> Option<Finished> {
    let legs = query.legs();
    let targets = query.targets.ending_at(candidate.goal);
    let mut raw = Stages::new();
    for track in &candidate.tracks {
        let mut stage: Vec<_> = track.iter().map(|&at| legs.on_ground(at)).collect();
        stage.dedup();
        stage.resize(stage.len().max(2), stage[0]);
        raw.push(stage);
    }
    let mut finished = Finished {
        raw: raw.clone(),
        goal: candidate.goal,
        ..Finished::default()
    };
    let mut runs = runs(legs, &raw);
    if query.settings.smoothing != Smoothing::Off {
        let smoother = Finisher::new(legs, &query.settings, &targets).smoother(0.0);
        for run in runs.iter_mut().filter(|run| !run.is_on_road) {
            let mut stages = run.stages();
            for stage in &mut stages {
                *stage = smoother.smooth(stage, legs.path_price(stage)).await;
            }
            run.replace(&stages);
        }
        for index in 1..runs.len() {
            let (before, after) = runs.split_at_mut(index);
            slide_junction(legs, &mut before[index - 1], &mut after[0]);
            pause().await;
        }
        if legs.needs_shaping() {
            finished.pivoting_cost = Some(price(legs, &raw));
        }
    }
    let last = runs.len() - 1;
    for (index, run) in runs
        .iter_mut()
        .enumerate()
        .filter(|(_, run)| !run.is_on_road && legs.needs_shaping())
    {
        let start = (index == 0).then(|| targets.starts_of(0)[0]);
        let end = (index == last).then(|| targets.ends_of(targets.stage_count() - 1)[0]);
        let own = off_road_query(&query, &run.stages(), [start, end]);
        let is_one_leg_to_a_road = run.points.len() == 2 && last > 0;
        if own.targets.has_heading() || !(is_one_leg_to_a_road || keeps_limits(legs, &run.stages()))
        {
            match plan(own).await {
                Some(stages) => run.replace(&stages),
                None => return Some(finished),
            }
        }
    }
    let mut rivals = Vec::new();
    if query.settings.smoothing != Smoothing::Off {
        rivals.push(rejoined(legs, runs));
    }
    if !targets.has_heading() {
        rivals.push(raw);
    }
    rivals.retain(|route| keeps_limits(legs, route));
    // The raw path is taken only if smoothing has really made it more expensive, and not by rounding.
    let is_much_cheaper = |one: &Stages, other: &Stages| {
        price(legs, one) < price(legs, other) * (1.0 - LEAST_GAIN_FRACTION)
    };
    finished.route = rivals.into_iter().reduce(|best, other| {
        if is_much_cheaper(&other, &best) {
            other
        } else {
            best
        }
    });
    Some(finished)
}

/// The search left or joined the road where the grid's moves suited. Once the way off the road is straight, a place
/// further along the road's own run may be better.
fn slide_junction(legs: &LegValidator, before: &mut Run, after: &mut Run) {
    let is_leaving = before.is_on_road;
    let (road, off_road) = if is_leaving {
        (before, after)
    } else {
        (after, before)
    };
    // From here on, the road runs up to the junction and the other run starts there.
    let turn_round = |road: &mut Run, off_road: &mut Run| {
        if !is_leaving {
            road.points.reverse();
            off_road.points.reverse();
        }
    };
    let travelled = |from: Waypoint, to: Waypoint| {
        if is_leaving {
            [from.at, to.at]
        } else {
            [to.at, from.at]
        }
    };
    turn_round(road, off_road);
    let corner = off_road.points[1];
    let mut replaced_cost = legs.path_price(&travelled(off_road.points[0], corner));
    let mut best = (0.0, road.points.len() - 1);
    for index in (1..road.points.len() - 1).rev().take(MOST_SLIDE_NODES) {
        if road.points[index + 1].is_via || is_at_a_portal(legs, road.points[index + 1]) {
            break;
        }
        replaced_cost +=
            legs.path_price_with_roads(&travelled(road.points[index], road.points[index + 1]));
        let [from, to] = travelled(road.points[index], corner);
        let gain = legs.cost(from, to).map_or(0.0, |cost| replaced_cost - cost);
        // The turn at the far end of the leg must stay safe.
        let steps = [off_road.points[0], road.points[index]].map(|it| corner.at.xy() - it.at.xy());
        if legs.may_pivot(corner.at.xy(), steps)
            && gain > best.0 + LEAST_GAIN_FRACTION * replaced_cost
        {
            best = (gain, index);
        }
    }
    road.points.truncate(best.1 + 1);
    off_road.points[0] = road.points[best.1];
    turn_round(road, off_road);
}
