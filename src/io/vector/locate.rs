//! From a file's coordinates to places that the terrain knows, and how far from the terrain they are.

use nalgebra::{Point2, Vector2};

use super::feature::Geometry;
use crate::layers::globe::{self, Bounds, POLE_DEG, TURN_DEG, nearest_turn_deg, sides};
use crate::layers::vicinity::Vicinity;
use crate::message::{Message, Setting, message};
use crate::terrain::{Crs, Frame, LatLon, Location, MapPoint};

/// Within this of the terrain, a feature must be sound. About 2 km on the Earth.
const NEAR_DEG: f64 = 0.02;
const NEAR_M: f64 = 2000.0;
/// Further away than this, a feature in the DEM's own coordinates is dropped, as those in degrees are.
const AROUND_M: f64 = 55_000.0;
/// A side that is straight in a projection is cut into parts this long, each straight in degrees to a millimetre.
const PART_M: f64 = 200.0;
const MOST_PARTS_OF_A_SIDE: f64 = 2000.0;
/// Places along each side of the vicinity that bound it in a file's projection.
const SAMPLES: u32 = 16;

/// What a file's numbers are.
pub(super) enum Coordinates {
    /// Longitude and latitude in WGS84, or on the DEM's body if that is not the Earth.
    Degrees,
    /// The same, from a format that marks each number N, S, E or W, so that their order is not in doubt.
    MarkedDegrees,
    Of(Crs),
    /// The file does not say. The text says how it could.
    Unstated(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Distance {
    /// It may reach over the terrain.
    Over,
    Near,
    /// Only a very wide margin could reach it.
    Around,
    Far,
}

enum Conversion {
    Degrees,
    /// The DEM's own coordinates.
    Own,
    /// Through WGS84. The box is the terrain's vicinity in the file's coordinates.
    Through(Crs, Option<Bounds>),
}

pub(super) struct Locator<'a> {
    frame: Option<&'a Frame>,
    vicinity: Option<Vicinity<'a>>,
    conversion: Conversion,
    /// The numbers are degrees, and only their order says which is the latitude.
    may_be_swapped: bool,
}

impl<'a> Locator<'a> {
    /// With no frame, nothing is far.
    pub fn new(frame: Option<&'a Frame>) -> Self {
        Self {
            frame,
            vicinity: frame.and_then(Vicinity::of),
            conversion: Conversion::Degrees,
            may_be_swapped: true,
        }
    }

    /// Sets what the numbers that follow are. Gives a warning if that takes an assumption.
    pub fn expect(&mut self, coordinates: Coordinates) -> Result<Option<Message>, Message> {
        let is_dem_unplaced = self.frame.is_some() && self.vicinity.is_none();
        let dem_name = self.frame.and_then(Frame::crs).map(Crs::name);
        let mut warning = None;
        self.may_be_swapped = match &coordinates {
            Coordinates::Degrees => true,
            Coordinates::Of(crs) => crs.is_geographic(),
            Coordinates::MarkedDegrees | Coordinates::Unstated(_) => false,
        };
        self.conversion = match coordinates {
            Coordinates::Unstated(_) if is_dem_unplaced => Conversion::Own,
            Coordinates::Unstated(fix) => {
                return Err(message!("does not say what its coordinates are. {fix}"));
            }
            Coordinates::Of(crs) if !crs.is_geographic() && is_dem_unplaced => {
                let name = crs.name();
                warning = (dem_name != Some(name))
                    .then(|| message!("the DEM is taken to be in this file's CRS, {name}"));
                Conversion::Own
            }
            _ if is_dem_unplaced => {
                return Err(message!(
                    "holds latitudes and longitudes, and the DEM has no known CRS. Give {}",
                    Setting::Crs
                )
                .to_owned());
            }
            Coordinates::Degrees | Coordinates::MarkedDegrees => Conversion::Degrees,
            Coordinates::Of(crs) if crs.name() == "EPSG:4326" => Conversion::Degrees,
            Coordinates::Of(crs)
                if !crs.is_geographic()
                    && crs.name().starts_with("EPSG:")
                    && dem_name == Some(crs.name()) =>
            {
                Conversion::Own
            }
            Coordinates::Of(crs) => {
                let crs = self.suited(crs);
                warning = crs
                    .doubt()
                    .map(|doubt| message!("{doubt}. Save it in WGS84"));
                let reach = self.reach_in(&crs);
                Conversion::Through(crs, reach)
            }
        };
        Ok(warning)
    }

    /// The same CRS with the datum shift that holds at the terrain.
    fn suited(&self, crs: Crs) -> Crs {
        let middle = self
            .vicinity
            .as_ref()
            .map(|it| nalgebra::center(&it.ground.low, &it.ground.high));
        match middle.and_then(|middle| crs.to_map(LatLon::new(middle.y, middle.x))) {
            Some(middle) => crs.near(middle),
            None => crs,
        }
    }

    fn reach_in(&self, crs: &Crs) -> Option<Bounds> {
        let vicinity = self.vicinity.as_ref().filter(|_| !crs.is_geographic())?;
        let on_map = |at: Point2<f64>| {
            crs.to_map(LatLon::new(at.y, at.x))
                .map(|at| Point2::new(at.x, at.y))
        };
        let edge: Option<Vec<_>> = vicinity.bounds.edge(SAMPLES).map(on_map).collect();
        edge.map(Bounds::around)
    }

    /// Whether a shape is so plainly far away that it need not be converted.
    pub fn is_plainly_far(&self, geometry: &Geometry) -> bool {
        let Conversion::Through(_, Some(reach)) = &self.conversion else {
            return false;
        };
        // A point may yet prove to be the centre of a wide circle.
        matches!(geometry, Geometry::Line(_) | Geometry::Polygon(_))
            && !reach.overlaps(&Bounds::around(geometry.places()))
    }

    /// Refuses a shape that seems to have its latitudes first, since it would be dropped as far away.
    pub fn locate(&self, geometry: &Geometry) -> Result<Geometry<Location>, Message> {
        let located = self.convert(geometry)?;
        if self.is_over_dem_if_swapped(geometry) && self.distance(&located) == Distance::Far {
            return Err(
                "it is far from the DEM, but would lie on it with latitude and longitude swapped. \
                 Write the longitude first. If it really is that far away, remove it or filter it out"
                    .into(),
            );
        }
        Ok(located)
    }

    fn is_over_dem_if_swapped(&self, geometry: &Geometry) -> bool {
        let Some(vicinity) = self.vicinity.as_ref().filter(|_| self.may_be_swapped) else {
            return false;
        };
        let swapped = Bounds::around(geometry.places().iter().map(|at| at.yx()));
        let radius_deg = (radius_m(geometry) / vicinity.ellipsoid()[0]).to_degrees();
        let is_on_globe = swapped.low.y >= -POLE_DEG && swapped.high.y <= POLE_DEG;
        is_on_globe && vicinity.padded(radius_deg).meets(&swapped)
    }

    fn convert(&self, geometry: &Geometry) -> Result<Geometry<Location>, Message> {
        Ok(match geometry {
            Geometry::Point(at) => Geometry::Point(self.place(*at)?),
            &Geometry::Circle { centre, radius_m } => Geometry::Circle {
                centre: self.place(centre)?,
                radius_m,
            },
            Geometry::Line(line) => {
                let mut places = self.along(line.array_windows().copied())?;
                places.extend(line.last().map(|&end| self.place(end)).transpose()?);
                places.dedup();
                Geometry::Line(places)
            }
            Geometry::Polygon(rings) => Geometry::Polygon(
                rings
                    .iter()
                    .map(|ring| self.ring(ring))
                    .collect::<Result<_, _>>()?,
            ),
        })
    }

    fn ring(&self, ring: &[Point2<f64>]) -> Result<Vec<Location>, Message> {
        let mut corners = self.along(sides(ring))?;
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        Ok(corners)
    }

    /// The start of each side, and enough places along it to keep it straight in the file's projection.
    fn along(
        &self,
        sides: impl Iterator<Item = [Point2<f64>; 2]>,
    ) -> Result<Vec<Location>, Message> {
        let unit_m = match &self.conversion {
            Conversion::Through(crs, _) => crs.unit_m(),
            _ => None,
        };
        let mut places = Vec::new();
        for [from, to] in sides {
            places.push(self.place(from)?);
            let length_m = unit_m.map_or(0.0, |unit_m| (to - from).norm() * unit_m);
            let parts = (length_m / PART_M).ceil().min(MOST_PARTS_OF_A_SIDE);
            for part in 1..parts as u32 {
                places.push(self.place(from.lerp(&to, f64::from(part) / parts))?);
            }
        }
        Ok(places)
    }

    pub fn place(&self, at: Point2<f64>) -> Result<Location, Message> {
        let [x, y] = at.coords.into();
        match &self.conversion {
            Conversion::Own if (x + y).is_finite() => Ok(MapPoint::new(x, y).into()),
            Conversion::Own => Err(message!("{x},{y} is not a place. Correct it")),
            Conversion::Degrees if x.abs() <= TURN_DEG && y.abs() <= POLE_DEG => {
                Ok(LatLon::new(y, x).into())
            }
            Conversion::Degrees => Err(message!(
                "{x},{y} is not a longitude and a latitude, in that order. Save the file in WGS84, or with its CRS"
            )),
            Conversion::Through(crs, _) => {
                let unplaced = || {
                    format!(
                        "{x},{y} has no latitude and longitude in {}. Save the file in WGS84",
                        crs.name()
                    )
                };
                let mut place = crs.to_lat_lon(MapPoint::new(x, y)).ok_or_else(unplaced)?;
                if crs.is_geographic() {
                    // The edges of the world stay exactly there, so that they are still known as such.
                    let is_edge = x.abs() == TURN_DEG / 2.0;
                    place.lon = if is_edge {
                        x
                    } else {
                        nearest_turn_deg(place.lon, x)
                    };
                }
                Ok(place.into())
            }
        }
    }

    /// The nearest that a shape can be, judged by the box round it.
    pub fn distance(&self, geometry: &Geometry<Location>) -> Distance {
        let Some(frame) = self.frame else {
            return Distance::Over;
        };
        let radius_m = radius_m(geometry);
        let reaches = match &self.vicinity {
            Some(vicinity) if !matches!(self.conversion, Conversion::Own) => {
                let radius_deg = (radius_m / vicinity.ellipsoid()[0]).to_degrees();
                let shape = bounds_deg(geometry);
                let within = |by_deg: f64| vicinity.padded(by_deg + radius_deg).meets(&shape);
                [within(0.0), within(NEAR_DEG), vicinity.bounds.meets(&shape)]
            }
            _ => {
                let in_cells = |at: &Location| {
                    frame
                        .to_grid(MapPoint::new(numbers(at).x, numbers(at).y))
                        .into()
                };
                let shape = Bounds::around(geometry.places().iter().map(in_cells));
                let ground = Bounds::around([Point2::origin(), frame.last().into()])
                    .padded(Vector2::repeat(0.5));
                [0.0, NEAR_M, AROUND_M].map(|by_m| {
                    ground
                        .padded(frame.middle_metric().span(by_m + radius_m))
                        .overlaps(&shape)
                })
            }
        };
        match reaches {
            [true, ..] => Distance::Over,
            [_, true, _] => Distance::Near,
            [.., true] => Distance::Around,
            _ => Distance::Far,
        }
    }
}

/// How far a shape reaches beyond its places.
fn radius_m<P>(geometry: &Geometry<P>) -> f64 {
    match geometry {
        Geometry::Circle { radius_m, .. } if *radius_m > 0.0 => *radius_m,
        _ => 0.0,
    }
}

/// With x as longitude or easting.
pub(super) fn numbers(at: &Location) -> Point2<f64> {
    match *at {
        Location::LatLon(at) => Point2::new(at.lon, at.lat),
        Location::Map(at) => Point2::new(at.x, at.y),
        Location::Grid(at) => at.into(),
    }
}

fn bounds_deg(geometry: &Geometry<Location>) -> Bounds {
    let degrees = |places: &Vec<Location>| places.iter().map(numbers).collect::<Vec<_>>();
    Bounds::around(match geometry {
        Geometry::Polygon(rings) => {
            globe::unwrap_polygon(&rings.iter().map(degrees).collect::<Vec<_>>()).concat()
        }
        other => globe::unwrap_line(&degrees(&other.places())),
    })
}
