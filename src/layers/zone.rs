//! Polygons that a route keeps out of.

use nalgebra::{Point2, Vector2};

use super::capsule::within_capsule;
use crate::terrain::Metric;
use crate::{Error, Frame, LatLon, Location, Result};

/// A side given in degrees is cut into parts no longer than this, since it bends in most projections.
const LONGEST_SIDE_DEG: f64 = 0.005;
const MOST_PARTS_OF_A_SIDE: f64 = 400.0;

/// A polygon that routes keep out of. An aircraft may pass under its floor or over its top, if it has them.
#[derive(Debug, Clone, PartialEq)]
pub struct Zone {
    rings: Vec<Vec<Location>>,
    floor_m: f64,
    top_m: f64,
}

impl Zone {
    /// A zone inside this outline, which need not be closed or lie within the DEM.
    pub fn new(outline: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self {
            rings: Vec::new(),
            floor_m: f64::NEG_INFINITY,
            top_m: f64::INFINITY,
        }
        .with_hole(outline)
    }

    /// Leaves a part of it open.
    #[must_use]
    pub fn with_hole(mut self, outline: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        self.rings
            .push(outline.into_iter().map(Into::into).collect());
        self
    }

    /// The altitude at which it begins, in metres on the DEM's datum.
    #[must_use]
    pub fn floor_m(self, floor_m: f64) -> Self {
        Self { floor_m, ..self }
    }

    /// The altitude at which it ends, in metres on the DEM's datum.
    #[must_use]
    pub fn top_m(self, top_m: f64) -> Self {
        Self { top_m, ..self }
    }

    pub(crate) fn place(&self, frame: &Frame) -> Result<PlacedZone> {
        let refuse = |problem: String| Error::setting("--avoid", problem);
        if self.floor_m.partial_cmp(&self.top_m) != Some(std::cmp::Ordering::Less) {
            return Err(refuse(format!(
                "a zone's floor, {} m, is not under its top, {} m",
                self.floor_m, self.top_m
            )));
        }
        let in_cells = |at: Location| {
            let cells = match at {
                Location::LatLon(at) => frame.from_lat_lon(at).map(|at| frame.to_grid(at)),
                Location::Map(at) => Some(frame.to_grid(at)),
                Location::Grid(at) => Some(at),
            };
            let cells = cells
                .map(Point2::from)
                .filter(|at| at.x.is_finite() && at.y.is_finite());
            cells.ok_or_else(|| {
                refuse(format!(
                    "a zone's corner {at} cannot be placed on the DEM. Check it, and --crs"
                ))
            })
        };
        let mut sides = Vec::new();
        for ring in &self.rings {
            if ring.len() < 3 {
                return Err(refuse(format!(
                    "a zone's outline has {} corners; it needs 3 or more",
                    ring.len()
                )));
            }
            let parts = ring
                .iter()
                .zip(ring.iter().cycle().skip(1))
                .flat_map(|(&from, &to)| cut(from, to));
            let corners = parts.map(in_cells).collect::<Result<Vec<_>>>()?;
            sides.extend(
                corners
                    .iter()
                    .zip(corners.iter().cycle().skip(1))
                    .map(|(&from, &to)| [from, to]),
            );
        }
        let bounds = sides.iter().fold([sides[0][0]; 2], |[low, high], [at, _]| {
            [low.inf(at), high.sup(at)]
        });
        Ok(PlacedZone {
            sides,
            bounds,
            floor_m: self.floor_m,
            top_m: self.top_m,
        })
    }
}

/// The start of each part of a side.
fn cut(from: Location, to: Location) -> Vec<Location> {
    let (Location::LatLon(a), Location::LatLon(b)) = (from, to) else {
        return vec![from];
    };
    let (north, east) = (b.lat - a.lat, b.lon - a.lon);
    let parts = (north.abs().max(east.abs()) / LONGEST_SIDE_DEG)
        .ceil()
        .clamp(1.0, MOST_PARTS_OF_A_SIDE);
    let shares = (0..(parts as u32).max(1)).map(|part| f64::from(part) / parts);
    shares
        .map(|share| LatLon::new(a.lat + north * share, a.lon + east * share).into())
        .collect()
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
