//! What the ground means to a planner's vehicle, place by place.

use nalgebra::{Point2, Point3};

use super::zones::ZoneFigure;
use crate::layers::{Cover, Stay};
use crate::legs::{LegValidator, Obstacles};
use crate::{GridPoint, Limit, Planner, Result, Route};

/// The limits, obstacles, zones and roads of one planner, for painting on a map.
pub struct Overlays(LegValidator);

impl std::fmt::Debug for Overlays {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Overlays").finish_non_exhaustive()
    }
}

/// On which headings a vehicle can cross the ground at a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Crossing {
    /// On all of them.
    Open,
    /// On some, such as along a slope but not up it.
    SomeHeadings,
    /// On none.
    Closed,
}

/// What keeps a vehicle from a cell, or slows it there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hindrance {
    /// At its least height it would break a rule of sight.
    Sight,
    /// The cell is blocked.
    Blocked,
    /// The land cover takes this fraction of its speed.
    Slow(f64),
}

/// A place that a route must stay in sight of, or hidden from.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Lookout {
    /// Where it looks from.
    pub eye: Point3<f64>,
    /// Whether it must see the route.
    pub must_see: bool,
}

impl Overlays {
    /// Those of a planner, unless its settings are wrong.
    pub fn of(planner: &Planner) -> Result<Self> {
        planner.legs().map(Self)
    }

    /// How far the slopes and the ceiling let the vehicle cross a place. `None` where there is no data.
    pub fn crossing(&self, at: GridPoint) -> Option<Crossing> {
        let legs = &self.0;
        let (climb, descent) = match legs.raised() {
            Some(_) => (f64::INFINITY, f64::INFINITY),
            None => (legs.climb_grade, legs.descent_grade),
        };
        let steepest = climb
            .max(descent)
            .hypot(legs.side_grade)
            .min(legs.slope_grade);
        let grade = legs.terrain.slope_deg(at)?.to_radians().tan();
        let lowest_m = legs.terrain.height_m(at)? + legs.band().map_or(0.0, |band| band.lowest_m);
        let ceiling_m = legs.vehicle.limit(Limit::Ceiling).unwrap_or(f64::INFINITY);
        Some(if grade > steepest || lowest_m > ceiling_m {
            Crossing::Closed
        } else if grade > climb.min(descent).min(legs.side_grade) {
            Crossing::SomeHeadings
        } else {
            Crossing::Open
        })
    }

    /// What hinders the vehicle in the cell at a place, zones apart.
    pub fn hindrance(&self, at: GridPoint) -> Option<Hindrance> {
        let (legs, obstacles) = (&self.0, &self.0.obstacles);
        if !obstacles.may_block && obstacles.sights.is_empty() && obstacles.slowness.is_none() {
            return None;
        }
        let cell = Point2::from(at).map(f64::round);
        let clearance_m = legs.vehicle.limit(Limit::Clearance).unwrap_or(0.0);
        let lowest = Point3::new(cell.x, cell.y, legs.terrain.height_m(at)? + clearance_m);
        if legs.broken_sight(lowest, lowest).is_some() {
            return Some(Hindrance::Sight);
        }
        if obstacles.blocks(cell.x as i64, cell.y as i64) {
            return Some(Hindrance::Blocked);
        }
        let slowness = obstacles
            .slowness
            .as_ref()?
            .value(cell.x as usize, cell.y as usize)?;
        (slowness > 1.0).then(|| Hindrance::Slow(1.0 - 1.0 / f64::from(slowness)))
    }

    /// What the zones make of a place.
    pub fn zone_cover(&self, at: GridPoint) -> Cover {
        let zones = &self.0.obstacles.zones;
        match zones.figures() {
            [] => Cover::Open,
            _ => zones.cover(at.into()),
        }
    }

    /// Each polygon, circle and barrier that is near the terrain.
    pub fn zones(&self) -> impl Iterator<Item = ZoneFigure<'_>> {
        let set = &self.0.obstacles.zones;
        (0..set.figures().len()).map(move |number| ZoneFigure { set, number })
    }

    /// The name and the line of each road that is on the terrain.
    pub fn roads(&self) -> impl Iterator<Item = (Option<&str>, &[Point2<f64>])> {
        let roads = self.0.obstacles.roads.iter().flat_map(|it| it.set.roads());
        roads.map(|road| (road.name.as_deref(), &road.line[..]))
    }

    /// Its lookouts.
    pub fn lookouts(&self) -> Vec<Lookout> {
        lookouts_among(&self.0.obstacles)
    }
}

/// The lookouts that a route was planned or checked with.
pub fn lookouts(route: &Route) -> Vec<Lookout> {
    lookouts_among(route.obstacles())
}

/// Whether a route was planned or checked with land cover.
pub fn has_slow_ground(route: &Route) -> bool {
    route.obstacles().slowness.is_some()
}

fn lookouts_among(obstacles: &Obstacles) -> Vec<Lookout> {
    let lookouts = obstacles.sights.iter().map(|sight| Lookout {
        eye: sight.eye,
        must_see: sight.stay == Stay::Visible,
    });
    lookouts.collect()
}
