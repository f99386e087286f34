//! One plan as the viewer needs it, made off the drawing thread.

use nalgebra::{Point2, Point3, Vector2};

use crate::picture::palette::{RAW, Rgb, SMOOTHED};
use crate::viewer::skin::{SEARCHED, Skin, Texel, texel};
use crate::viewer::stage::Stage;
use crate::{Error, Expansion, Fault, Limit, Plan, Planner, Result, Route, Sample, Trip};

/// A route, ready to be drawn.
pub(super) struct Shown {
    pub name: String,
    pub colour: Rgb,
    pub route: Route,
    pub profile: Vec<Sample>,
}

impl Shown {
    pub fn new(name: impl Into<String>, colour: Rgb, route: &Route) -> Self {
        Self {
            name: name.into(),
            colour,
            route: route.clone(),
            profile: route.profile(),
        }
    }

    pub fn run_m(&self) -> f64 {
        self.profile.last().map_or(0.0, |end| end.distance_m)
    }

    /// The point at a distance along it, seen from above.
    pub fn at(&self, distance_m: f64) -> Point3<f64> {
        let next = self
            .profile
            .partition_point(|sample| sample.distance_m < distance_m)
            .clamp(1, self.profile.len() - 1);
        let [before, after] = [next - 1, next].map(|index| &self.profile[index]);
        let share =
            (distance_m - before.distance_m) / (after.distance_m - before.distance_m).max(1e-9);
        point(before).lerp(&point(after), share.clamp(0.0, 1.0))
    }
}

pub(super) fn point(sample: &Sample) -> Point3<f64> {
    Point3::new(sample.at.column, sample.at.row, sample.altitude_m)
}

/// The straight line from the start towards the goal, as far as the vehicle can follow it.
pub(super) struct Straight {
    pub line: Vec<Point3<f64>>,
    pub stop: Option<(Point3<f64>, Fault)>,
}

pub(super) struct Answer {
    pub plan: Result<Plan>,
    /// Raw and smoothed, or the path to the nearest point reached.
    pub paths: Vec<Shown>,
    pub searched: Skin,
    pub straight: Option<Straight>,
}

pub(super) fn answer(planner: &Planner, trip: &Trip, stage: &Stage) -> Answer {
    let mut searched = Skin::clear(stage);
    let plan = planner.search(trip).and_then(|mut search| {
        search.run(u64::MAX);
        search
            .reached()
            .for_each(|node| paint_node(&mut searched, &node, planner, texel(SEARCHED, 140)));
        search.finish()
    });
    let plan = match plan {
        Err(Error::NoRoute(failure)) => Err(Error::NoRoute(
            planner
                .explain(trip, &failure)
                .map_or(failure, |why| Box::new(why.to_no_route())),
        )),
        other => other,
    };
    let paths = match &plan {
        Ok(plan) => vec![
            Shown::new("raw", RAW, plan.raw()),
            Shown::new("smoothed", SMOOTHED, plan.route()),
        ],
        Err(Error::NoRoute(failure)) => vec![Shown::new("partial", RAW, failure.partial())],
        Err(_) => Vec::new(),
    };
    let straight = paths
        .first()
        .and_then(|first| straight(planner, trip, first.route.in_cells()[0]).ok());
    Answer {
        plan,
        paths,
        searched,
        straight,
    }
}

/// A flight's nodes may lie many cells apart, so each is a dot in proportion to the move that reached it.
pub(super) fn paint_node(skin: &mut Skin, node: &Expansion, planner: &Planner, colour: Texel) {
    let parent = node.parent.filter(|_| planner.vehicle().has_own_heights());
    let move_cells = parent.map_or(0.0, |parent| {
        (Point2::from(node.at) - Point2::from(parent)).amax()
    });
    skin.dab(node.at, Vector2::repeat(move_cells * 0.2), colour);
}

fn straight(planner: &Planner, trip: &Trip, start: Point3<f64>) -> Result<Straight> {
    let planner = planner.trying(planner.vehicle().clone().without(Limit::MinLeg));
    let (legs, frame, goal) = (planner.legs()?, planner.terrain().frame(), trip.goals()[0]);
    let at = Point2::from(frame.locate(goal.location())?);
    let end = Point3::new(
        at.x,
        at.y,
        goal.height_m()
            .map_or(legs.resting_height_m(at), |height_m| {
                legs.terrain.ground_m(at) + height_m
            }),
    );
    let as_far_as =
        |share: f64| [start, start.lerp(&end, share)].map(|point| frame.point_to_map(point));
    let (mut kept, mut broken) = (0.0, 1.0);
    let mut fault = planner
        .check(&as_far_as(1.0))?
        .first()
        .map(|breach| breach.fault);
    while fault.is_some() && broken - kept > 1e-6 {
        let share = (kept + broken) / 2.0;
        match planner.check(&as_far_as(share))?.first() {
            Some(breach) => (broken, fault) = (share, Some(breach.fault)),
            None => kept = share,
        }
    }
    let stopped = planner.route(&as_far_as(broken))?.in_cells()[1];
    let line = planner
        .route(&as_far_as(1.0))?
        .profile()
        .iter()
        .map(point)
        .filter(|at| at.z.is_finite())
        .collect();
    Ok(Straight {
        line,
        stop: fault.map(|fault| (stopped, fault)),
    })
}
