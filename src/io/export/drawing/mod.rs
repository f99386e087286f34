//! A route for the drawing office and the field: DXF, LandXML, and tables of curves and slope stakes.
//!
//! All are in one CRS that is true to scale, and in one unit for stations, coordinates and heights.

pub(super) mod dxf;
mod elements;
pub(super) mod landxml;
pub(super) mod tables;

use nalgebra::{Point2, Point3, Vector2};

use self::elements::{Element, elements};
use crate::message::{Message, Notice, NoticeKind};
use crate::route::{Pvi, Route, Staked, wgs84};
use crate::terrain::{Crs, EARTH_GRAVITY_M_S2, LatLon, MapPoint};
use crate::units::station_name;
use crate::vehicle::Limit;

/// The EPSG codes of WGS84's UTM zones count from these.
const UTM_NORTH: u32 = 32_600;
const UTM_SOUTH: u32 = 32_700;
const UTM_ZONES: f64 = 60.0;
/// The fraction by which a drawing's lengths may differ from those on the ground. Within its zone, UTM is out by up to 0.001.
const MOST_SCALE_ERROR: f64 = 0.002;

/// A road is staked this often in metres, or this often in feet.
const STAKE_INTERVALS: [f64; 2] = [20.0, 50.0];
const EDGE_SPACING_M: f64 = 3.0;
const MOST_STAKES: f64 = 20_000.0;
/// A stake that is nearer to the end of a curve gives way to it.
const LEAST_STAKE_GAP_M: f64 = 1.0;

pub(super) struct Drawing<'a> {
    route: &'a Route,
    /// Its CRS and its unit, in words.
    about: String,
    crs_name: Option<String>,
    unit_m: f64,
    points: Vec<Point3<f64>>,
    elements: Vec<Element>,
    /// For each point.
    stations: Vec<f64>,
    /// The same as the route measures them, along its chords on the ground. They are empty unless it has its own heights.
    route_stations_m: Vec<f64>,
}

/// A cross-section, where the drawing has it.
struct Stake {
    station: f64,
    centre: Point3<f64>,
    left: Vector2<f64>,
    /// `BC` or `EC` at the beginning or the end of a curve.
    name: &'static str,
    staked: Staked,
}

impl<'a> Drawing<'a> {
    pub fn of(route: &'a Route, notes: &mut Vec<Notice>) -> Result<Self, Message> {
        let mut points = drawn_points(route);
        let mut crs = route.terrain().frame().crs().cloned();
        let mut crs_name = crs.as_ref().map(|it| it.name().to_owned());
        if crs
            .as_ref()
            .is_some_and(|crs| !is_true_to_scale(crs, &points))
        {
            let (other, text) = project(route, &mut points).ok_or(
                "a drawing needs true lengths. The DEM's coordinates do not give them, and cannot be converted here. Project the DEM",
            )?;
            (crs, crs_name) = (Some(other), Some(text));
        }
        let unit_m = crs.as_ref().and_then(Crs::unit_m).unwrap_or(1.0);
        let unit = match unit_m {
            1.0 => "metres".to_owned(),
            _ => format!("units of {unit_m:.7} m"),
        };
        let about = format!(
            "in {}, with x, y and z in {unit}",
            crs_name.as_deref().unwrap_or("the DEM's coordinates")
        );
        let note = Notice::note(NoticeKind::OutputFile, format!("the drawing is {about}"));
        if !notes.contains(&note) {
            notes.push(note);
        }
        points.iter_mut().for_each(|point| point.z /= unit_m);
        let has_arcs = route.vehicle().limit(Limit::TurnRadius) > Some(0.0);
        let (elements, stations) = elements(
            &Vec::from_iter(points.iter().map(Point3::xy)),
            has_arcs,
            unit_m,
        );
        let route_stations_m = if route.vehicle().has_own_heights() {
            route.stations_of_points_m()
        } else {
            Vec::new()
        };
        Ok(Self {
            route,
            about,
            crs_name,
            unit_m,
            points,
            elements,
            stations,
            route_stations_m,
        })
    }

    fn length(&self) -> f64 {
        self.stations.last().copied().unwrap_or(0.0)
    }

    fn name_of(&self, station: f64, decimals: usize) -> String {
        station_name(station, self.unit_m, decimals)
    }

    /// The profile as designed, or else with a PVI at each point. Its figures are in the drawing's unit.
    fn pvis(&self) -> Vec<Pvi> {
        let Some(designed) = &self.route.pvis else {
            let at_point = |(point, &station_m): (&Point3<f64>, _)| Pvi {
                station_m,
                altitude_m: point.z,
                curve_m: 0.0,
            };
            let mut pvis = Vec::from_iter(self.points.iter().zip(&self.stations).map(at_point));
            pvis.dedup_by(|later, earlier| later.station_m - earlier.station_m < 1e-3);
            return pvis;
        };
        let drawn =
            |station_m: f64| interpolated(station_m, &self.route_stations_m, &self.stations);
        let mut pvis = Vec::from_iter(designed.iter().map(|it| Pvi {
            station_m: drawn(it.station_m),
            altitude_m: it.altitude_m / self.unit_m,
            curve_m: drawn(it.station_m + it.curve_m / 2.0)
                - drawn(it.station_m - it.curve_m / 2.0),
        }));
        // An arc is longer than its chords, which must not make two curves overlap once they are rounded.
        for index in 1..pvis.len() - 1 {
            let room = [index, index + 1].map(|it| pvis[it].station_m - pvis[it - 1].station_m);
            pvis[index].curve_m = (pvis[index].curve_m.min(room[0]).min(room[1]) * 1e3 - 1.0)
                .floor()
                .max(0.0)
                / 1e3;
        }
        pvis
    }

    /// The cross-sections at round stations, at the ends of curves and at its own ends.
    fn stakes(&self) -> Vec<Stake> {
        if self.elements.is_empty() {
            return Vec::new();
        }
        let mut stations = vec![(0.0, "Start"), (self.length(), "End")];
        for element in &self.elements {
            let names = if element.arc.is_some() {
                ["BC", "EC"]
            } else {
                ["PI", "PI"]
            };
            stations.extend([
                (element.station, names[0]),
                (element.station + element.length, names[1]),
            ]);
        }
        stations.sort_by(|a, b| a.0.total_cmp(&b.0));
        stations.dedup_by(|later, earlier| {
            let is_same = later.0 - earlier.0 < 1e-6;
            if is_same && earlier.1 == "PI" {
                earlier.1 = later.1;
            }
            is_same
        });
        let interval = self.stake_interval();
        let named = stations.clone();
        let is_clear = |station: &f64| {
            let next = named
                .partition_point(|it| it.0 < *station)
                .clamp(1, named.len() - 1);
            named[next - 1..=next]
                .iter()
                .all(|it| (it.0 - station).abs() * self.unit_m >= LEAST_STAKE_GAP_M)
        };
        let round =
            (1..(self.length() / interval).ceil() as u32).map(|index| interval * f64::from(index));
        stations.extend(round.filter(is_clear).map(|it| (it, "")));
        stations.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.sections_at(stations)
    }

    /// Cross-sections close enough together to draw the road's edges through.
    fn sections_for_edges(&self) -> Vec<Stake> {
        let count = (self.length() * self.unit_m / EDGE_SPACING_M)
            .ceil()
            .min(MOST_STAKES);
        self.sections_at(
            (0..=count as u32)
                .map(|index| (self.length() * f64::from(index) / count, ""))
                .collect(),
        )
    }

    fn sections_at(&self, stations: Vec<(f64, &'static str)>) -> Vec<Stake> {
        let staked = self.route.staked(
            stations
                .iter()
                .map(|it| interpolated(it.0, &self.stations, &self.route_stations_m)),
        );
        let stake = |((station, name), staked): ((f64, &'static str), Staked)| {
            let (at, ahead) = self.pose_at(station)?;
            let centre = Point3::new(at.x, at.y, staked.centre.z / self.unit_m);
            Some(Stake {
                station,
                centre,
                left: Vector2::new(-ahead.y, ahead.x),
                name,
                staked,
            })
        };
        stations.into_iter().zip(staked).filter_map(stake).collect()
    }

    fn stake_interval(&self) -> f64 {
        let interval = STAKE_INTERVALS[usize::from(self.unit_m != 1.0)];
        interval * (self.length() / interval / MOST_STAKES).ceil().max(1.0)
    }

    fn pose_at(&self, station: f64) -> Option<(Point2<f64>, Vector2<f64>)> {
        let index = self
            .elements
            .partition_point(|it| it.station <= station)
            .max(1)
            - 1;
        Some(self.elements.get(index)?.pose_at(station))
    }
}

impl Stake {
    /// Where the bank on the left (0) or the right (1) ends.
    fn catch_point(&self, side: usize, unit_m: f64) -> Point3<f64> {
        let stake = self.staked.stakes[side];
        let across = self.left * [1.0, -1.0][side] * stake.offset_m;
        self.centre + across.push(stake.rise_m) / unit_m
    }
}

/// The value that goes with a key, between two lists that both rise.
fn interpolated(key: f64, keys: &[f64], values: &[f64]) -> f64 {
    let next = keys
        .partition_point(|&it| it < key)
        .clamp(1, keys.len() - 1);
    let fraction = (key - keys[next - 1]) / (keys[next] - keys[next - 1]).max(f64::MIN_POSITIVE);
    values[next - 1] + fraction.clamp(0.0, 1.0) * (values[next] - values[next - 1])
}

/// A route on the ground is draped over it, since a drawing joins points by straight lines.
fn drawn_points(route: &Route) -> Vec<Point3<f64>> {
    if route.vehicle().has_own_heights() {
        return route.points().to_vec();
    }
    let samples = route.profile().into_iter().map(|sample| {
        let at = route.terrain().frame().to_map(sample.at);
        Point3::new(at.x, at.y, sample.altitude_m)
    });
    samples.filter(|point| point.z.is_finite()).collect()
}

/// Whether lengths at these points are those on the ground in every direction, and the map is no mirror image.
fn is_true_to_scale(crs: &Crs, points: &[Point3<f64>]) -> bool {
    let Some(unit_m) = crs.unit_m() else {
        return false;
    };
    let is_true = |scale: &f64| (scale / unit_m - 1.0).abs() <= MOST_SCALE_ERROR;
    points.iter().all(|point| {
        let to_metres = crs.metres_per_unit(MapPoint::new(point.x, point.y));
        to_metres
            .is_some_and(|it| it.determinant() > 0.0 && it.singular_values().iter().all(is_true))
    })
}

/// Moves points from the DEM's coordinates into a CRS that is true to scale there, and gives it with its definition.
/// That is the UTM zone of the first point, or else a transverse Mercator projection about the middle one.
fn project(route: &Route, points: &mut Vec<Point3<f64>>) -> Option<(Crs, String)> {
    let frame = route.terrain().frame();
    let place = |point: &Point3<f64>| wgs84::lat_lon(frame, frame.point_to_grid(*point).xy());
    let places: Vec<LatLon> = points.iter().map(place).collect::<Option<_>>()?;
    let projected = |text: String| {
        let crs = Crs::parse(&text).ok()?;
        let moved = places.iter().zip(points.iter()).map(|(&place, point)| {
            let at = crs.to_map(place)?;
            Some(Point3::new(at.x, at.y, point.z))
        });
        Some((moved.collect::<Option<Vec<_>>>()?, crs, text))
    };
    let is_earth = frame.gravity_m_s2() == EARTH_GRAVITY_M_S2;
    let body = match frame.crs()?.ellipsoid() {
        _ if is_earth => "+datum=WGS84".to_owned(),
        [radius_m, flattening] => format!("+a={radius_m} +b={}", radius_m * (1.0 - flattening)),
    };
    let LatLon { lat, lon } = *places.get(places.len() / 2)?;
    let local = format!("+proj=tmerc +lat_0={lat:.2} +lon_0={lon:.2} {body}");
    let (moved, crs, text) = is_earth
        .then(|| utm_zone(places[0]))
        .and_then(projected)
        .filter(|(moved, crs, _)| is_true_to_scale(crs, moved))
        .or_else(|| projected(local))?;
    *points = moved;
    Some((crs, text))
}

fn utm_zone(LatLon { lat, lon }: LatLon) -> String {
    let zone = ((lon / 360.0 + 0.5).rem_euclid(1.0) * UTM_ZONES) as u32 + 1;
    let code = zone + if lat >= 0.0 { UTM_NORTH } else { UTM_SOUTH };
    format!("EPSG:{code}")
}
