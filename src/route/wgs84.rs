//! Routes to and from latitude and longitude.

use nalgebra::{Point2, Point3, Vector3};

use super::Route;
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::terrain::{Frame, LatLon, MapPoint, Terrain};

pub(crate) fn no_crs() -> Message {
    message!(
        "holds latitude and longitude, and the DEM has no known CRS. Give {}, or use a .json or .csv route",
        Setting::Crs
    )
}
/// How far a reader's line may stray from the leg that was checked.
pub(crate) const STRAY_M: f64 = 0.25;
const EARTH_RADIUS_M: f64 = 6_371_000.0;
/// Keeps a leg beside a pole, where longitude turns without bound, from filling the file.
const MOST_PIECES: f64 = 10_000.0;

/// A point as it is written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fix {
    pub at: LatLon,
    /// Above sea level.
    pub altitude_m: f64,
    /// Whether it is one of the route's own points.
    pub is_turn: bool,
}

/// The route's points, and more along each leg that a reader would draw elsewhere, up to `most_points` in all.
pub(crate) fn line(
    route: &Route,
    most_points: usize,
    notes: &mut Vec<Notice>,
) -> Result<Vec<Fix>, Message> {
    let (frame, path) = (route.terrain().frame(), route.in_cells());
    let strays_m = path
        .array_windows()
        .map(|[from, to]| stray_m(frame, from.xy(), to.xy()));
    let strays_m = strays_m.collect::<Option<Vec<_>>>().ok_or(no_crs())?;
    let count = |allowed_m| {
        1 + strays_m
            .iter()
            .map(|&stray_m| pieces_for(stray_m, allowed_m))
            .sum::<usize>()
    };
    let mut allowed_m = STRAY_M;
    while count(allowed_m) > most_points.max(path.len()) {
        allowed_m *= 1.05;
    }
    if allowed_m > STRAY_M {
        notes.push(Notice::warning(
            NoticeKind::OutputFile,
            message!(
                "{} leaves no room for points along long legs, so other programs may draw or fly \
             them up to {allowed_m:.1} m off the checked line. Raise it, or allow for that with {}",
                Setting::MaxWaypoints,
                Setting::Margin
            ),
        ));
    }
    let fix = |at: Point3<f64>, is_turn| {
        let on_ground = route
            .terrain()
            .height_m(at.xy().into())
            .filter(|_| !route.vehicle().has_own_heights());
        let altitude_m = rounded_m(on_ground.unwrap_or(at.z));
        Some(Fix {
            at: lat_lon(frame, at.xy())?,
            altitude_m,
            is_turn,
        })
    };
    let along = path
        .array_windows()
        .zip(&strays_m)
        .flat_map(|([from, to], &stray_m)| {
            let pieces = pieces_for(stray_m, allowed_m);
            (0..pieces).map(move |piece| {
                fix(
                    from + (to - from) * (piece as f64 / pieces as f64),
                    piece == 0,
                )
            })
        });
    along
        .chain(path.last().map(|&end| fix(end, true)))
        .collect::<Option<_>>()
        .ok_or_else(no_crs)
}

/// Into how many equal pieces a leg must be cut, so that no reader draws one more than `allowed_m` off it.
pub(crate) fn pieces(frame: &Frame, [from, to]: [Point2<f64>; 2], allowed_m: f64) -> usize {
    pieces_for(stray_m(frame, from, to).unwrap_or(0.0), allowed_m)
}

/// A leg strays by the square of its length.
fn pieces_for(stray_m: f64, allowed_m: f64) -> usize {
    (stray_m / allowed_m).sqrt().ceil().clamp(1.0, MOST_PIECES) as usize
}

/// To the micrometre, so that even a very short leg keeps its pitch.
pub(crate) fn rounded_m(metres: f64) -> f64 {
    (metres * 1e6).round() / 1e6 + 0.0
}

/// How far the middle of a leg lies beside a great circle, or a line straight in degrees, between its ends.
fn stray_m(frame: &Frame, from: Point2<f64>, to: Point2<f64>) -> Option<f64> {
    let place = |at: Point2<f64>| frame.to_lat_lon(frame.to_map(at.into()));
    let (start, middle, end) = (
        place(from)?,
        place(nalgebra::center(&from, &to))?,
        place(to)?,
    );
    let up = |at: LatLon| {
        let ((north, across), (east, ahead)) =
            (at.lat.to_radians().sin_cos(), at.lon.to_radians().sin_cos());
        Vector3::new(across * ahead, across * east, north)
    };
    let Some(side) = up(start)
        .cross(&up(end))
        .try_normalize(1.0 / EARTH_RADIUS_M)
    else {
        return Some(0.0);
    };
    let in_degrees = LatLon::new(
        (start.lat + end.lat) / 2.0,
        start.lon + wrapped(end.lon - start.lon) / 2.0,
    );
    let (grid, degrees) = (side.dot(&up(middle)), side.dot(&up(in_degrees)));
    Some(EARTH_RADIUS_M * grid.abs().max((grid - degrees).abs()))
        .filter(|stray_m| stray_m.is_finite())
}

fn wrapped(lon: f64) -> f64 {
    lon - 360.0 * (lon / 360.0).round()
}

/// The latitude and longitude that read back as this place in cells, to well under a micrometre.
pub(crate) fn lat_lon(frame: &Frame, at: Point2<f64>) -> Option<LatLon> {
    // A datum shift and its reverse differ by millimetres, enough to move a leg over a patch's border.
    let first = frame.to_lat_lon(frame.to_map(at.into()))?;
    let again = frame.to_lat_lon(frame.from_lat_lon(first)?)?;
    let rounded = |degrees: f64| (degrees * 1e12).round() / 1e12;
    Some(LatLon::new(
        rounded(2.0 * first.lat - again.lat),
        rounded(wrapped(2.0 * first.lon - again.lon)),
    ))
}

pub(crate) fn on_map(frame: &Frame, at: LatLon, altitude_m: f64) -> Result<Point3<f64>, Message> {
    if !(at.lat.abs() <= 90.0 && at.lon.abs() <= 360.0) {
        return Err(message!(
            "latitude {}, longitude {} is not on Earth. Give WGS84 degrees, and check that they are not swapped",
            at.lat,
            at.lon
        ));
    }
    match frame.from_lat_lon(at) {
        Some(at) => Ok(Point3::new(at.x, at.y, altitude_m)),
        None if lat_lon(frame, (frame.last() / 2.0).into()).is_none() => Err(no_crs()),
        None => Err(message!(
            "{},{} is far outside the DEM, which covers {}",
            at.lat,
            at.lon,
            frame.extent()
        )),
    }
}

/// The ground under a point in the DEM's coordinates; NaN where it is unknown.
pub(crate) fn ground_m(terrain: &Terrain, at: Point3<f64>) -> f64 {
    let at = terrain.frame().locate(MapPoint::new(at.x, at.y)).ok();
    at.and_then(|at| terrain.height_m(at)).unwrap_or(f64::NAN)
}

/// A latitude and longitude as a place in the DEM's cells.
pub(crate) fn in_cells(terrain: &Terrain, at: LatLon) -> Result<Point2<f64>, Message> {
    let point = on_map(terrain.frame(), at, 0.0)?;
    Ok(terrain.frame().point_to_grid(point).xy())
}
