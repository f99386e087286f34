//! Makes a mission of a route that exists already, with the allowance and the check that a planned one gets.

use nalgebra::{Point2, Point3};

use super::allowance::at_altitude;
use super::draft::MissionDraft;
use super::mission_plan::MissionPlan;
use super::model::Mission;
use super::pipeline::{Pipeline, has_levels};
use crate::error::{Error, Result};
use crate::message::{Mention, Notice, NoticeKind, Setting, message};
use crate::mission::Airframe;
use crate::mission::MissionOptions;
use crate::planner::{Place, Plan, Planner, Trip};
use crate::route::{Breach, Fault, Route};
use crate::terrain::{Frame, GridPoint};

/// A detour that is shorter than this fraction of the stretch that it replaces has left out a place on the way.
const LEAST_DETOUR_FRACTION: f64 = 0.9;
/// How often the track round a place with no altitude is planned again.
const MOST_REPLANS: usize = 8;
const SAME_TROUBLE_CELLS: f64 = 4.0;

impl Plan {
    /// The plan as a mission, which keeps the limits as it is flown. Finding none is [`Error::NoRoute`].
    ///
    /// An aircraft's trip is planned again, as by [`Planner::plan_mission`], so its flight is not quite
    /// [`Plan::route`]. A land route, and a path that was only smoothed, are treated as in [`Route::to_mission`].
    pub fn to_mission(&self, options: &MissionOptions) -> Result<MissionPlan> {
        let Some(trip) = self.trip().filter(|_| self.route().vehicle().flies()) else {
            return mission_along(self, options, None);
        };
        let most = options
            .max_waypoints
            .unwrap_or(usize::MAX)
            .min(self.max_waypoints());
        let mut plan = self
            .planner()?
            .plan_mission(trip, &options.clone().max_waypoints(most))?;
        plan.goal = self.goal();
        plan.cruise.set_snaps(self.snaps());
        Ok(plan)
    }
}

impl Route {
    /// The route as a mission, which keeps the limits as it is flown. Finding none is [`Error::NoRoute`].
    ///
    /// The route must keep the limits itself. A rotorcraft gets a vertical take-off and landing, and its route is moved
    /// wherever it is nearer to a limit than the allowance. An aeroplane's route is refused: it needs a climb-out and
    /// an approach, which only [`Planner::plan_mission`] lays out.
    pub fn to_mission(&self, options: &MissionOptions) -> Result<MissionPlan> {
        mission_along(&Plan::of(self.clone()), options, None)
    }
}

/// `source` is the mission that the plan was smoothed from, if any.
pub(super) fn mission_along(
    plan: &Plan,
    options: &MissionOptions,
    source: Option<&Mission>,
) -> Result<MissionPlan> {
    let planner = plan.planner()?;
    if Airframe::of(planner.vehicle()) == Airframe::Aeroplane {
        let problem = message!(
            "an aeroplane's route has no climb-out or approach, and would not be flown as drawn. \
                       Plan the trip with {}, or call Planner::plan_mission",
            Mention::Task("plan")
        );
        return Err(Error::setting(Setting::Output, problem));
    }
    let path = plan.route().in_cells();
    let trip = Trip::new(place_of(path[0]), place_of(path[path.len() - 1]));
    let mut pipeline = Pipeline::new(&planner, trip, options)?;
    if let Some(source) = source {
        pipeline.blank.fences.clone_from(&source.fences);
        if pipeline.blank.is_mavlink() {
            pipeline.blank.rally_points.clone_from(&source.rally_points);
        }
    }
    pipeline.follow(plan)
}

impl Pipeline<'_> {
    fn follow(&self, plan: &Plan) -> Result<MissionPlan> {
        if let Some(breach) = self.planner.check(plan.route().points())?.first() {
            let place = self.name(self.planner.terrain().frame().point_to_grid(breach.at).xy());
            return Err(self.no_mission(format!(
                "the route breaks a limit at {place}: {}",
                breach.fault
            )));
        }
        if !self.planner.vehicle().flies() {
            return self.finish_for_rover(plan.clone());
        }
        self.check_vertical_ends()?;
        let narrowed = self.allowance.narrow_planner(self.planner);
        let cruise = smoothed_again(plan, &narrowed)?;
        let breaches = narrowed.check(cruise.route().points())?;
        let mut path = self.moved_off_obstacles(&narrowed, cruise.route(), &breaches)?;
        let draft = if breaches.is_empty() && !has_levels(cruise.route()) {
            self.improved(self.draft_along(&path)?)?
        } else {
            self.with_altitudes(&narrowed, &mut path)?
        };
        let is_moved = path != cruise.route().in_cells();
        let note = is_moved.then(|| {
            Notice::note(
                NoticeKind::Operation,
                "the route's track is moved where it left no room for the allowance",
            )
        });
        self.finish(draft, cruise, Vec::from_iter(note))
    }

    /// Gives the path altitudes that keep the allowance. Where it has none, the track there is planned again.
    fn with_altitudes(
        &self,
        narrowed: &Planner,
        path: &mut Vec<Point3<f64>>,
    ) -> Result<MissionDraft> {
        let mut troubles: Vec<Point2<f64>> = Vec::new();
        loop {
            let trouble = match self.solve_altitudes(&self.draft_along(path)?, &[])? {
                Ok(draft) => return Ok(draft),
                Err(trouble) => trouble,
            };
            if troubles.len() == MOST_REPLANS {
                return Err(self.no_heights(trouble));
            }
            // The legs on each side double each time that the trouble comes back to one place.
            let is_here =
                |earlier: &&Point2<f64>| (*earlier - trouble.at).norm() <= SAME_TROUBLE_CELLS;
            let legs = 1 << troubles.iter().filter(is_here).count();
            troubles.push(trouble.at);
            let off = |index: &usize| (path[*index].xy() - trouble.at).norm();
            let nearest = (0..path.len())
                .min_by(|a, b| off(a).total_cmp(&off(b)))
                .unwrap_or(0);
            let stretch = nearest.saturating_sub(legs)..=(nearest + legs).min(path.len() - 1);
            match self.detour(narrowed, &path[stretch.clone()]) {
                Ok(detour) => drop(path.splice(stretch, detour)),
                Err(Error::NoRoute(_)) => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// The route in cells, with a new way for each stretch that passes an obstacle within the allowance.
    fn moved_off_obstacles(
        &self,
        narrowed: &Planner,
        route: &Route,
        breaches: &[Breach],
    ) -> Result<Vec<Point3<f64>>> {
        let is_obstacle = |breach: &Breach| {
            matches!(
                breach.fault,
                Fault::Obstacle | Fault::OutOfSight | Fault::InSight
            )
        };
        let near = breaches.iter().filter(|breach| is_obstacle(breach));
        let near_legs: Vec<_> = near.map(|breach| breach.leg).collect();
        let points = route.in_cells();
        let mut path = vec![points[0]];
        let mut from = 0;
        for to in 1..points.len() {
            if from + 1 == to && !near_legs.contains(&from) {
                path.push(points[to]);
            } else if to + 1 < points.len()
                && narrowed
                    .check(&[route.points()[to]; 2])?
                    .iter()
                    .any(is_obstacle)
            {
                continue;
            } else {
                path.extend(&self.detour(narrowed, &points[from..=to])?[1..]);
            }
            from = to;
        }
        Ok(path)
    }

    /// A way between the ends of a stretch that keeps the allowance.
    fn detour(&self, narrowed: &Planner, stretch: &[Point3<f64>]) -> Result<Vec<Point3<f64>>> {
        let end = |point: Point3<f64>| at_altitude(narrowed, place_of(point), point.z);
        let trip = Trip::new(end(stretch[0])?, end(stretch[stretch.len() - 1])?);
        let detour = self.path_of(&self.search(narrowed, &trip)?.finish()?);
        let grid = self.planner.terrain().frame();
        if run_m(grid, &detour) < LEAST_DETOUR_FRACTION * run_m(grid, stretch) {
            return Err(self.no_mission(format!(
                "the route passes within {} m of an obstacle near {}, which leaves no room for how it is flown. Move it away",
                self.allowance.side_m,
                self.name(stretch[1].xy())
            )));
        }
        Ok(detour)
    }
}

/// Smoothing takes a path right up to the limits. If its raw path has the room, it is better done inside the allowance.
fn smoothed_again(plan: &Plan, narrowed: &Planner) -> Result<Plan> {
    if plan.raw().points() == plan.route().points() {
        return Ok(plan.clone());
    }
    match narrowed.smooth(plan.raw().points()) {
        Err(Error::Breaches(_) | Error::NoRoute(_)) => Ok(plan.clone()),
        smoothed => smoothed,
    }
}

fn place_of(point: Point3<f64>) -> Place {
    Place::new(GridPoint::from(point.xy()))
}

/// The length of a path in cells, seen from above.
pub(super) fn run_m(grid: &Frame, path: &[Point3<f64>]) -> f64 {
    let legs = path.array_windows();
    legs.map(|[from, to]| grid.run_m(from.xy(), to.xy())).sum()
}
