//! DXF in AutoCAD's release 12, which every CAD program reads: the centre line as one 3D polyline.

use std::fmt::Write;

use nalgebra::Point3;

use crate::message::{Message, Notice, NoticeKind};
use crate::route::{Route, wgs84};
use crate::terrain::{Crs, EARTH_GRAVITY_M_S2, LatLon, MapPoint};

const LAYER: &str = "CENTRE_LINE";
/// The flags of a polyline in three dimensions, and of each of its vertices.
const POLYLINE_3D: u8 = 8;
const VERTEX_3D: u8 = 32;
/// The EPSG codes of WGS84's UTM zones count from these.
const UTM_NORTH: u32 = 32_600;
const UTM_SOUTH: u32 = 32_700;
const UTM_ZONES: f64 = 60.0;
/// The fraction by which a drawing's lengths may differ from those on the ground. Within its zone, UTM is out by up to 0.001.
const MOST_SCALE_ERROR: f64 = 0.002;

/// A drawing has one unit for all three axes, so heights are given in that of its coordinates.
pub(super) fn write(route: &Route, notes: &mut Vec<Notice>) -> Result<String, Message> {
    let frame = route.terrain().frame();
    let mut points = drawn_points(route);
    let mut crs = frame.crs().cloned();
    let mut description = crs
        .as_ref()
        .map_or("the DEM's coordinates", Crs::name)
        .to_owned();
    if crs
        .as_ref()
        .is_some_and(|crs| !is_true_to_scale(crs, &points))
    {
        let (other, text) = project(route, &mut points).ok_or(
            "a drawing needs true lengths. The DEM's coordinates do not give them, and cannot be converted here. Project the DEM",
        )?;
        (crs, description) = (Some(other), text);
    }
    let unit_m = crs.as_ref().and_then(Crs::unit_m).unwrap_or(1.0);
    let unit = match unit_m {
        1.0 => "metres".to_owned(),
        _ => format!("units of {unit_m:.7} m"),
    };
    let about = format!("in {description}, with x, y and z in {unit}");
    notes.push(Notice::note(
        NoticeKind::OutputFile,
        format!("the drawing is {about}"),
    ));

    let mut text = String::new();
    let mut group = |code: u16, value: &dyn std::fmt::Display| {
        // Writing to a string cannot fail.
        let _ = write!(text, "{code:>3}\r\n{value}\r\n");
    };
    let comment = about.replace(|letter: char| !letter.is_ascii_graphic(), " ");
    group(999, &format_args!("A centre line {comment:.200}"));
    let opening = [
        (0, "SECTION"),
        (2, "HEADER"),
        (9, "$ACADVER"),
        (1, "AC1009"),
        (0, "ENDSEC"),
        (0, "SECTION"),
        (2, "ENTITIES"),
        (0, "POLYLINE"),
        (8, LAYER),
        (66, "1"),
        (10, "0.0"),
        (20, "0.0"),
        (30, "0.0"),
    ];
    for (code, value) in opening {
        group(code, &value);
    }
    group(70, &POLYLINE_3D);
    for point in points {
        group(0, &"VERTEX");
        group(8, &LAYER);
        for (code, value) in [(10, point.x), (20, point.y), (30, point.z / unit_m)] {
            group(code, &format_args!("{value:.6}"));
        }
        group(70, &VERTEX_3D);
    }
    for (code, value) in [(0, "SEQEND"), (8, LAYER), (0, "ENDSEC"), (0, "EOF")] {
        group(code, &value);
    }
    Ok(text)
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
