//! The nearest that a trip with no route can come to the end of the stage that stops it.
//!
//! A search stops as soon as it knows that it will fail, so its partial path may end far short of that.

use std::sync::Arc;

use nalgebra::{Point2, Point3};

use crate::error::{Error, Result};
use crate::grid::{Direction, End, Grid, GridQuery, approach};
use crate::planner::{Itinerary, SearchLimits, Stop, Stopped, lift_partial};
use crate::route::seen_from_above;
use crate::search::{Engine, Weight};

/// If a greedy search has not joined the ends after this many expansions, they are assumed to be apart.
const JOINING_EXPANSIONS: u64 = 50_000;
/// The flood of one stage goes no further than this.
const MOST_EXPANSIONS: u64 = 20_000_000;
/// A point of a path this near a place is at it.
const AT_TRIP_POINT_CELLS: f64 = 1e-6;

/// A partial path, in cells and metres.
pub(super) struct Nearest {
    pub path: Vec<Point3<f64>>,
    /// The stage in which it ends.
    pub stage: usize,
    /// How far it ends from the end of that stage, seen from above.
    pub left_m: f64,
    /// Whether the planner's moves reach nothing nearer.
    pub is_certain: bool,
}

pub(super) struct NearestSearch<'a> {
    pub grid: &'a Arc<Grid>,
    pub itinerary: &'a Itinerary,
    pub limits: &'a SearchLimits,
}

impl NearestSearch<'_> {
    /// Measures how near a path comes, without extending it.
    pub fn measured(&self, path: Vec<Point3<f64>>) -> Nearest {
        let (stage, _) = self.last_stage_of(&path);
        let end = path[path.len() - 1].xy();
        Nearest {
            left_m: self.left_m(end, stage),
            path,
            stage,
            is_certain: false,
        }
    }

    /// The nearest of three paths: a failed search's `partial` path, the grid's best from the start of its last stage,
    /// and the grid's best from the `moved_starts` that snapping allows.
    pub fn best(&self, partial: Nearest, moved_starts: &[Point3<f64>]) -> Result<Nearest> {
        let (stage, first) = self.last_stage_of(&partial.path);
        let from = self.itinerary.ends_of(stage).0.point;
        let earlier = seen_from_above(&partial.path[..first]);
        let mut rivals = vec![self.flooded(earlier, stage, &[from], &partial.path[..1])?];
        if !moved_starts.is_empty() {
            rivals.push(self.flooded(Vec::new(), 0, moved_starts, moved_starts)?);
        }
        let is_certain = rivals
            .iter()
            .all(|it| it.as_ref().is_some_and(|it| it.is_certain));
        let mut best = partial;
        for rival in rivals.into_iter().flatten() {
            if rival.stage > best.stage || rival.stage == best.stage && rival.left_m < best.left_m {
                best = rival;
            }
        }
        Ok(Nearest { is_certain, ..best })
    }

    /// Goes on from `starts` in a stage, through each later stage that the grid joins. `track` leads to them from
    /// one of the `origins`. `None` if the grid is not what stops the trip.
    fn flooded(
        &self,
        mut track: Vec<Point2<f64>>,
        first_stage: usize,
        starts: &[Point3<f64>],
        origins: &[Point3<f64>],
    ) -> Result<Option<Nearest>> {
        let legs = self.grid.legs(Direction::Forwards);
        let last_stage = self.itinerary.stage_count() - 1;
        let mut starts = seen_from_above(starts);
        for stage in first_stage..=last_stage {
            let (from, to) = self.itinerary.ends_of(stage);
            let is_as_asked = starts == [from.point.xy()];
            if stage == last_stage && is_as_asked && are_soon_joined(self.grid, from, to) {
                break;
            }
            let goals: Vec<_> = to.iter().map(|stop| stop.point.xy()).collect();
            let found = approach(self.grid, &starts, &goals, |expanded, bytes| {
                let stopped = self.limits.reached(0, || bytes() + self.grid.bytes());
                expanded < MOST_EXPANSIONS && stopped.is_none()
            });
            if self.limits.cancel.is_cancelled() {
                return Err(Error::Stopped(Stopped::Cancelled));
            }
            track.extend(found.track);
            if found.end == End::AtGoal {
                starts = goals;
                continue;
            }
            let end = track[track.len() - 1];
            let origin = origins.iter().find(|origin| origin.xy() == track[0]);
            let path = lift_partial(legs, *origin.unwrap_or(&origins[0]), &vec![track]);
            // The grid knows neither the pitch that a flight needs, nor where roads lead.
            let is_followed = (path[path.len() - 1].xy() - end).norm() < AT_TRIP_POINT_CELLS;
            if !is_followed {
                return Ok(Some(self.measured(path)));
            }
            return Ok(Some(Nearest {
                path,
                stage,
                left_m: self.left_m(end, stage),
                is_certain: found.end == End::Nearest && legs.on_road.is_none(),
            }));
        }
        Ok(None)
    }

    fn left_m(&self, at: Point2<f64>, stage: usize) -> f64 {
        let frame = self.grid.legs(Direction::Forwards).terrain.frame();
        let ends = self.itinerary.ends_of(stage).1.iter();
        let distances_m = ends.map(|stop| frame.run_m(at, stop.point.xy()));
        distances_m.fold(f64::INFINITY, f64::min)
    }

    /// The stage in which a partial path ends, and the index of the point at which it begins that stage.
    fn last_stage_of(&self, path: &[Point3<f64>]) -> (usize, usize) {
        let (mut stage, mut first) = (0, 0);
        for (index, point) in path.iter().enumerate() {
            let is_at = |stop: &Stop| (stop.point.xy() - point.xy()).norm() < AT_TRIP_POINT_CELLS;
            while stage + 1 < self.itinerary.stage_count()
                && is_at(&self.itinerary.ends_of(stage).1[0])
            {
                (stage, first) = (stage + 1, index);
            }
        }
        (stage, first)
    }
}

pub(super) fn are_soon_joined(grid: &Arc<Grid>, from: Stop, to: &[Stop]) -> bool {
    let goals: Vec<_> = to.iter().map(|stop| stop.point.xy()).collect();
    let start = [from.point.xy()];
    let mut query = GridQuery::new(grid, Direction::Forwards, &start, &goals, Weight::INFLATED);
    query.run(JOINING_EXPANSIONS) && query.found().is_some()
}
