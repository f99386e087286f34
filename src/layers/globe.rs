//! Rings and lines in degrees: which way round the globe they go, and their parts near a terrain.
//!
//! A point here has a longitude as x and a latitude as y. Longitudes are unwrapped, so that they run on past 180
//! without a jump, and a shape then repeats every 360 degrees. Only what is near the terrain is ever projected,
//! since a projection folds or tears the far side of the globe.

use geographiclib_rs::{DirectGeodesic, Geodesic};
use nalgebra::{Point2, Vector2};

pub(crate) use crate::geometry::sides;

use super::capsule::within_slab;
use crate::terrain::LatLon;

pub(crate) const TURN_DEG: f64 = 360.0;
pub(super) const HALF_TURN_DEG: f64 = 180.0;
pub(crate) const POLE_DEG: f64 = 90.0;
/// A side from the date line that is written as up to this long is meant so, as in a box from -180 to 10.
const LONGEST_FROM_DATE_LINE_DEG: f64 = 270.0;

/// A box of longitudes and latitudes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub low: Point2<f64>,
    pub high: Point2<f64>,
}

impl Bounds {
    /// The box round some points: inside out if there are none.
    pub fn around(points: impl IntoIterator<Item = Point2<f64>>) -> Self {
        let mut low = Point2::new(f64::INFINITY, f64::INFINITY);
        let mut high = Point2::new(f64::NEG_INFINITY, f64::NEG_INFINITY);
        for point in points {
            low = low.inf(&point);
            high = high.sup(&point);
        }
        Self { low, high }
    }

    pub fn padded(self, by: Vector2<f64>) -> Self {
        Self {
            low: self.low - by,
            high: self.high + by,
        }
    }

    /// The whole turns, in degrees, by which a shape with these bounds must be moved east to meet this box.
    pub fn shifts_to_meet(&self, shape: &Self) -> impl Iterator<Item = f64> + use<> {
        let meets_latitudes = shape.low.y <= self.high.y && shape.high.y >= self.low.y;
        let first = ((self.low.x - shape.high.x) / TURN_DEG).ceil() as i32;
        let last = ((self.high.x - shape.low.x) / TURN_DEG).floor() as i32;
        (first..=last)
            .take_while(move |_| meets_latitudes)
            .map(|turns| f64::from(turns) * TURN_DEG)
    }

    /// On a plane, where nothing repeats.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    /// So many points along each side, in order round the box.
    pub fn edge(&self, per_side: u32) -> impl Iterator<Item = Point2<f64>> + use<> {
        let Self { low, high } = *self;
        let corners = [
            low,
            Point2::new(high.x, low.y),
            high,
            Point2::new(low.x, high.y),
            low,
        ];
        (0..4 * per_side).map(move |index| {
            let side = (index / per_side) as usize;
            let fraction = f64::from(index % per_side) / f64::from(per_side);
            corners[side] + (corners[side + 1] - corners[side]) * fraction
        })
    }

    /// On the globe, at any turn.
    pub fn meets(&self, shape: &Self) -> bool {
        self.shifts_to_meet(shape).next().is_some()
    }

    /// The part of a ring inside the box, by Sutherland and Hodgman's algorithm (1974). It winds round each point
    /// of the box as often as the whole ring does.
    pub fn clip_ring(&self, mut ring: Vec<Point2<f64>>) -> Vec<Point2<f64>> {
        for axis in 0..2 {
            ring = clip_to_edge(&ring, axis, self.low[axis], 1.0);
            ring = clip_to_edge(&ring, axis, self.high[axis], -1.0);
        }
        ring
    }

    /// The parts of a line inside the box.
    pub fn clip_line(&self, line: &[Point2<f64>]) -> Vec<Vec<Point2<f64>>> {
        let mut parts: Vec<Vec<Point2<f64>>> = Vec::new();
        for &[from, to] in line.array_windows() {
            let Some([enter, leave]) = self.fractions_inside([from, to]) else {
                continue;
            };
            let start = if enter > 0.0 {
                from.lerp(&to, enter)
            } else {
                from
            };
            let end = if leave < 1.0 {
                from.lerp(&to, leave)
            } else {
                to
            };
            match parts.last_mut() {
                Some(part) if part.last() == Some(&start) => part.push(end),
                _ => parts.push(vec![start, end]),
            }
        }
        parts
    }

    /// The fractions of a segment between which it is inside the box.
    #[inline]
    pub fn fractions_inside(&self, [from, to]: [Point2<f64>; 2]) -> Option<[f64; 2]> {
        let fractions = within_slab([0.0, 1.0], from.x, to.x - from.x, [self.low.x, self.high.x])?;
        within_slab(fractions, from.y, to.y - from.y, [self.low.y, self.high.y])
    }

    /// Whether a side runs along the box's own edge, where clipping put it.
    pub fn has_on_edge(&self, [from, to]: [Point2<f64>; 2]) -> bool {
        let is_on = |axis: usize| [self.low[axis], self.high[axis]].contains(&from[axis]);
        (0..2).any(|axis| from[axis] == to[axis] && is_on(axis))
    }
}

/// Keeps what lies on the `inward` side of `edge` along one axis.
fn clip_to_edge(ring: &[Point2<f64>], axis: usize, edge: f64, inward: f64) -> Vec<Point2<f64>> {
    let is_inside = |point: Point2<f64>| (point[axis] - edge) * inward >= 0.0;
    let mut kept = Vec::with_capacity(ring.len());
    for [from, to] in sides(ring) {
        if is_inside(from) {
            kept.push(from);
        }
        if is_inside(from) != is_inside(to) {
            let mut cut = from + (to - from) * ((edge - from[axis]) / (to[axis] - from[axis]));
            cut[axis] = edge;
            kept.push(cut);
        }
    }
    kept
}

/// A line with each side taken the short way round.
pub(crate) fn unwrap_line(line: &[Point2<f64>]) -> Vec<Point2<f64>> {
    let steps: Vec<f64> = line
        .array_windows()
        .map(|[from, to]| to.x - from.x)
        .collect();
    let mut unwrapped = line.to_vec();
    let mut shift_deg = 0.0;
    for (index, &[from, to]) in line.array_windows().enumerate() {
        let before = index.checked_sub(1).map_or(0.0, |before| steps[before]);
        let after = steps.get(index + 1).copied().unwrap_or(0.0);
        shift_deg += correction_deg([from.x, to.x], [before, after]);
        unwrapped[index + 1].x += shift_deg;
    }
    unwrapped
}

/// A polygon's rings, each with its sides taken the way round that was meant.
pub(crate) fn unwrap_polygon(rings: &[Vec<Point2<f64>>]) -> Vec<Vec<Point2<f64>>> {
    let mut unwrapped: Vec<_> = rings.iter().map(|ring| unwrap_ring(ring)).collect();
    // A box from -179 to 179 is a thin one across the date line, unless its holes show that it is the wide one.
    if let [outline, holes @ ..] = &unwrapped[..] {
        let short_way = Bounds::around(outline.iter().copied());
        let as_written = Bounds::around(rings[0].iter().copied());
        let is_only_in_written = |hole: &Vec<Point2<f64>>| {
            let hole = Bounds::around(hole.iter().copied());
            !short_way.meets(&hole) && as_written.meets(&hole)
        };
        if holes.iter().any(is_only_in_written) {
            unwrapped[0] = rings[0].clone();
        }
    }
    unwrapped
}

fn unwrap_ring(ring: &[Point2<f64>]) -> Vec<Point2<f64>> {
    let steps: Vec<f64> = sides(ring).map(|[from, to]| to.x - from.x).collect();
    let mut unwrapped = Vec::with_capacity(ring.len());
    let mut shift_deg = 0.0;
    let mut longest_plain_deg = 0.0_f64;
    let mut longest_corrected_deg = 0.0_f64;
    for (index, [from, to]) in sides(ring).enumerate() {
        unwrapped.push(Point2::new(from.x + shift_deg, from.y));
        let before = steps[(index + ring.len() - 1) % ring.len()];
        let after = steps[(index + 1) % ring.len()];
        let correction_deg = correction_deg([from.x, to.x], [before, after]);
        let longest_deg = if correction_deg == 0.0 {
            &mut longest_plain_deg
        } else {
            &mut longest_corrected_deg
        };
        *longest_deg = longest_deg.max((steps[index] + correction_deg).abs());
        shift_deg += correction_deg;
    }
    if shift_deg == 0.0 {
        return unwrapped;
    }
    // The ring has gone right round the globe. If that took a side far longer than any other, the side was meant as
    // it was written. Otherwise the ring encloses the nearer pole.
    if longest_corrected_deg > longest_plain_deg.max(TURN_DEG - LONGEST_FROM_DATE_LINE_DEG) {
        return ring.to_vec();
    }
    let pole_deg = POLE_DEG.copysign(ring.iter().map(|corner| corner.y).sum());
    let start = ring[0];
    unwrapped.push(Point2::new(start.x + shift_deg, start.y));
    unwrapped.push(Point2::new(start.x + shift_deg, pole_deg));
    unwrapped.push(Point2::new(start.x, pole_deg));
    unwrapped
}

/// The whole turns to add to a side's end. `neighbours` are the steps in longitude of the sides before and after it.
fn correction_deg([from_lon, to_lon]: [f64; 2], neighbours: [f64; 2]) -> f64 {
    let step_deg = to_lon - from_lon;
    let short_way_deg = -(step_deg / TURN_DEG).round() * TURN_DEG;
    let is_on_date_line = from_lon.abs() == HALF_TURN_DEG || to_lon.abs() == HALF_TURN_DEG;
    let is_as_written = if step_deg.abs() == TURN_DEG {
        // Either the edge of the world, or one place under two names in a ring that is passing through.
        !neighbours
            .iter()
            .all(|neighbour| neighbour * step_deg < 0.0)
    } else if is_on_date_line {
        step_deg.abs() <= LONGEST_FROM_DATE_LINE_DEG
    } else {
        step_deg.abs() <= HALF_TURN_DEG
    };
    if is_as_written { 0.0 } else { short_way_deg }
}

/// The place that lies `distance_m` from another on a bearing, along a geodesic (Karney, 2013).
pub(crate) fn towards(body: &Geodesic, from: LatLon, bearing_deg: f64, distance_m: f64) -> LatLon {
    let (lat, lon) = body.direct(from.lat, from.lon, bearing_deg, distance_m);
    LatLon::new(lat, lon)
}

/// The longitude that names the same meridian as `lon`, and is nearest to `near`.
pub(crate) fn nearest_turn_deg(lon: f64, near: f64) -> f64 {
    lon + ((near - lon) / TURN_DEG).round() * TURN_DEG
}
