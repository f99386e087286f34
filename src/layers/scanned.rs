//! Zones without an index, for the callers that do not yet use a `ZoneSet`.

use nalgebra::{Point2, Vector2};

use super::capsule::within_capsule;
use super::globe::{Bounds, sides};
use super::place::Placer;
use super::zone::{Shape, Zone};
use crate::error::{Error, Result};
use crate::terrain::{Frame, Metric};

impl Zone {
    pub(crate) fn place(&self, frame: &Frame) -> Result<PlacedZone> {
        let refuse = |problem: &str| Error::setting("--avoid", problem);
        let (Shape::Polygon(rings), false) = (&self.shape, self.extent.follows_ground()) else {
            return Err(refuse(
                "only polygons with level floors and tops are planned round",
            ));
        };
        if self.extent.is_upside_down() {
            return Err(refuse("a zone's floor is not under its top"));
        }
        let rings = Placer::new(frame)
            .polygon(rings)
            .map_err(|problem| refuse(&problem))?;
        let all = rings.iter().flatten().flat_map(|corners| sides(corners));
        let sides: Vec<_> = all.map(|side| side.map(|corner| corner.at)).collect();
        let Bounds { low, high } = Bounds::around(sides.iter().map(|side| side[0]));
        Ok(PlacedZone {
            sides,
            bounds: [low, high],
            floor_m: self.extent.floor.height_m,
            top_m: self.extent.top.height_m,
        })
    }
}

/// A zone in cells.
#[derive(Debug)]
pub(crate) struct PlacedZone {
    pub sides: Vec<[Point2<f64>; 2]>,
    pub bounds: [Point2<f64>; 2],
    pub floor_m: f64,
    pub top_m: f64,
}

impl PlacedZone {
    /// Visits the stretches of a leg that are inside the polygon or within `room_m` of it. They may overlap.
    pub fn spans(
        &self,
        [from, to]: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
        mut visit: impl FnMut([f64; 2]),
    ) {
        let reach = metric.span(room_m);
        let (low, high) = (from.inf(&to) - reach, from.sup(&to) + reach);
        let overlaps = |a: Point2<f64>, b: Point2<f64>| {
            a.x <= high.x && a.y <= high.y && b.x >= low.x && b.y >= low.y
        };
        if !overlaps(self.bounds[0], self.bounds[1]) {
            return;
        }
        let is_point = (to - from).norm() < 1e-9;
        let (travel, line) = (
            metric.metres(to - from),
            if is_point { Vector2::x() } else { to - from },
        );
        let mut crossings = Vec::new();
        for &[a, b] in &self.sides {
            let (side_a, side_b) = (line.perp(&(a - from)), line.perp(&(b - from)));
            if (side_a > 0.0) != (side_b > 0.0) {
                crossings.push((a - from).perp(&(b - a)) / (side_b - side_a));
            }
            if overlaps(a.inf(&b), a.sup(&b)) {
                within_capsule(travel, [a, b].map(|end| metric.metres(end - from)), room_m)
                    .map(&mut visit);
            }
        }
        crossings.sort_by(f64::total_cmp);
        for &[enter, leave] in crossings.as_chunks().0 {
            if is_point && enter <= 0.0 && leave >= 0.0 {
                visit([0.0, 1.0]);
            } else if !is_point && enter <= 1.0 && leave >= 0.0 {
                visit([enter.max(0.0), leave.min(1.0)]);
            }
        }
    }
}
