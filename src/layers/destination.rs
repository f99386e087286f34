//! A goal that is a line or an area, and the places on it at which a route might end.

use std::f64::consts::TAU;

use nalgebra::{Point2, Point3, Vector2};

use super::zone::Shape;
use crate::geometry::{clipped, encloses, nearest_fraction};
use crate::terrain::{Frame, Location, MapPoint};

/// A circle is followed as a polygon of so many sides, whose corners lie on it.
const CIRCLE_SIDES: u32 = 128;
/// A side between two latitudes and longitudes is straight in degrees, and is followed in parts this long.
const PART_DEG: f64 = 0.002;
const MOST_PARTS_OF_A_SIDE: f64 = 2000.0;

/// A line or an area anywhere on which a trip may end, such as a road that exists. It need not lie within the DEM.
///
/// ```
/// use switchback::{Destination, Frame, MapPoint, Planner, Terrain, Trip, Vehicle};
///
/// let flat = Terrain::from_fn(Frame::local(60, 60, 10.0)?, |_, _| 0.0);
/// let highway = Destination::line([MapPoint::new(500.0, 0.0), MapPoint::new(500.0, 600.0)]);
/// let trip = Trip::towards(MapPoint::new(100.0, 333.0), [highway]);
/// let plan = Planner::new(&flat, Vehicle::land()).plan_trip(&trip)?;
/// assert_eq!(plan.route().length_m().round(), 400.0);
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Destination {
    pub(crate) shape: Shape,
    /// A line's points with their altitudes, in the DEM's coordinates and metres, if it has any.
    profile: Vec<Point3<f64>>,
}

impl Destination {
    /// Anywhere on the line through these places. A single place is a point.
    pub fn line(places: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self::of(Shape::Barrier(places.into_iter().map(Into::into).collect()))
    }

    /// Anywhere on a line that has heights of its own, as a road on a bank has. A road to be built meets it at its height.
    /// The points are in the DEM's coordinates, and metres above sea level.
    pub fn line_with_heights(points: impl IntoIterator<Item = Point3<f64>>) -> Self {
        let profile = Vec::from_iter(points);
        let line = Self::line(profile.iter().map(|it| MapPoint::new(it.x, it.y)));
        Self { profile, ..line }
    }

    pub(crate) fn of(shape: Shape) -> Self {
        Self {
            shape,
            profile: Vec::new(),
        }
    }

    pub(crate) fn has_heights(&self) -> bool {
        !self.profile.is_empty()
    }

    /// The altitude of the line where it is nearest to a place, if it has heights.
    pub(crate) fn altitude_m(&self, frame: &Frame, at: Point2<f64>) -> Option<f64> {
        let feet = self.profile.array_windows().map(|ends: &[_; 2]| {
            let [from, to] = ends.map(|it| frame.point_to_grid(it));
            from.lerp(&to, nearest_fraction(at - from.xy(), to.xy() - from.xy()))
        });
        let nearest = feet.min_by(|a, b| (a.xy() - at).norm().total_cmp(&(b.xy() - at).norm()));
        nearest.map(|it| it.z).filter(|it| it.is_finite())
    }

    /// Anywhere inside this outline, which need not be closed.
    pub fn area(outline: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        let outline = outline.into_iter().map(Into::into).collect();
        Self::of(Shape::Polygon(vec![outline]))
    }

    /// Anywhere within `radius_m` of a place, measured on the ground.
    pub fn circle(centre: impl Into<Location>, radius_m: f64) -> Self {
        let centre = centre.into();
        Self::of(Shape::Circle { centre, radius_m })
    }

    /// Its line or its outlines on a grid.
    pub(crate) fn border(&self, frame: &Frame) -> Border {
        let mut sides = Vec::new();
        for line in self.shape.lines(frame) {
            sides.extend(line.array_windows().copied());
            if let [point] = line[..] {
                sides.push([point; 2]);
            }
        }
        Border {
            sides,
            is_closed: !matches!(self.shape, Shape::Barrier(_)),
        }
    }
}

impl Shape {
    /// Its line, or its outlines, in cells. An outline ends where it starts.
    pub(crate) fn lines(&self, frame: &Frame) -> Vec<Vec<Point2<f64>>> {
        let mut lines = Vec::new();
        match self {
            Shape::Barrier(line) => lines.push(in_cells(frame, line)),
            Shape::Polygon(rings) => {
                for ring in rings.iter().filter(|ring| !ring.is_empty()) {
                    lines.push(in_cells(frame, &[ring, &ring[..1]].concat()));
                }
            }
            &Shape::Circle { centre, radius_m } => {
                for centre in in_cells(frame, &[centre]) {
                    let corner = |side: u32| {
                        let angle = TAU * f64::from(side % CIRCLE_SIDES) / f64::from(CIRCLE_SIDES);
                        let offset_m = Vector2::new(angle.cos(), angle.sin()) * radius_m;
                        centre + frame.metric(centre).cells(offset_m)
                    };
                    lines.push((0..=CIRCLE_SIDES).map(corner).collect());
                }
            }
            Shape::Outside(_) => {}
        }
        lines
    }
}

/// Places that the frame's CRS cannot hold are left out.
fn in_cells(frame: &Frame, places: &[Location]) -> Vec<Point2<f64>> {
    let mut followed = Vec::from_iter(places.first().copied());
    for &[from, to] in places.array_windows() {
        if let (Location::LatLon(from), Location::LatLon(to)) = (from, to) {
            let east_deg = super::globe::nearest_turn_deg(to.lon, from.lon) - from.lon;
            let north_deg = to.lat - from.lat;
            let parts = (east_deg.hypot(north_deg) / PART_DEG).ceil();
            let parts = parts.min(MOST_PARTS_OF_A_SIDE);
            for part in 1..parts as u32 {
                let mut between = from;
                between.lat += north_deg * f64::from(part) / parts;
                between.lon += east_deg * f64::from(part) / parts;
                followed.push(between.into());
            }
        }
        followed.push(to);
    }
    let located = followed.into_iter().map(|place| frame.position(place));
    located.flatten().collect()
}

/// The sides of a destination, in cells. A route from outside an area meets these first.
pub(crate) struct Border {
    sides: Vec<[Point2<f64>; 2]>,
    is_closed: bool,
}

impl Border {
    /// Whether it is an area's, and a place is inside it, by the even-odd rule.
    pub fn encloses(&self, at: Point2<f64>) -> bool {
        self.is_closed && encloses(self.sides.iter().copied(), at)
    }

    /// The parts of its sides that lie over the ground.
    pub fn sides_within<'a>(
        &'a self,
        frame: &'a Frame,
    ) -> impl Iterator<Item = [Point2<f64>; 2]> + 'a {
        let parts = self.sides.iter().map(|&side| clipped(side, frame.last()));
        parts.flatten().map(|(part, _)| part)
    }
}
