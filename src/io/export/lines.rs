//! The features of a file of shapes, as lines that are travelled.

use nalgebra::Point3;

use crate::io::vector::feature::{Feature, Geometry, Part};
use crate::io::vector::gather::Gathered;
use crate::message::{Message, Notice, NoticeKind, message};
use crate::route::wgs84;
use crate::terrain::{Crs, Location, MapPoint, Terrain, Vertical, geoid_height_m};
use crate::track::Line;

const NO_LINE: &str = "holds no line and no points. Export the route as a line";
const NO_HEIGHT_UNIT: &str = "the route's heights are left out, as its CRS does not settle their unit or their direction. \
                              Save it with a vertical CRS of heights";

/// A line for each feature that has any, with those as its segments, or else one through all the points in order.
pub(super) fn lines(gathered: &Gathered, terrain: &Terrain) -> Result<Vec<Line>, Message> {
    let crs = gathered.crs.as_ref();
    let mut lines: Vec<Line> = Vec::new();
    let features = || gathered.found.iter().map(|found| &found.feature);
    let segments = |feature: &Feature<Location>, is_wanted: fn(&Geometry<Location>) -> bool| {
        let parts = feature
            .parts
            .iter()
            .filter(|part| is_wanted(&part.geometry));
        let segments = parts
            .map(|part| points_of(part, crs, terrain))
            .collect::<Result<Vec<_>, _>>();
        segments.map_err(|problem| message!("{}: {}", feature.title(), problem))
    };
    for feature in features() {
        let own = Line::in_segments(segments(feature, |it| matches!(it, Geometry::Line(_)))?);
        match lines.last_mut() {
            _ if own.segments.is_empty() => {}
            // Legs that were written one to a feature are one line, whose turns must be checked too.
            Some(line) if feature.is_later_leg() => line.segments.extend(own.segments),
            _ => lines.push(if feature.is_recorded {
                Line {
                    has_times: feature.has_times,
                    ..own.recorded()
                }
            } else {
                own
            }),
        }
    }
    if lines.is_empty() {
        let mut marks = Vec::new();
        for feature in features() {
            marks.extend(segments(feature, |it| matches!(it, Geometry::Point(_)))?.concat());
        }
        if marks.is_empty() {
            return Err(NO_LINE.into());
        }
        lines.push(Line::new(marks));
    }
    let mut altitudes = features()
        .flat_map(|it| &it.parts)
        .flat_map(|part| &part.altitudes.values);
    let loses_heights = height_unit_m(crs).is_none() && altitudes.any(|it| it.is_finite());
    let warnings = gathered.warnings.iter().cloned();
    let warnings = warnings.chain(loses_heights.then(|| NO_HEIGHT_UNIT.into()));
    let notes: Vec<_> = warnings
        .map(|it| Notice::warning(NoticeKind::Shapes, it))
        .collect();
    for line in &mut lines {
        line.notes.clone_from(&notes);
    }
    Ok(lines)
}

/// `None` if the third coordinate may not be a height, or its unit is not known.
/// Where x and y are in feet, heights with no stated unit are as often in metres as in feet.
fn height_unit_m(crs: Option<&Crs>) -> Option<f64> {
    if matches!(
        crs.map(Crs::vertical),
        Some(Vertical::Depth | Vertical::Unknown(_))
    ) {
        return None;
    }
    let is_metric = crs.and_then(Crs::unit_m).is_none_or(|unit_m| unit_m == 1.0);
    crs.and_then(Crs::height_unit_m)
        .or(is_metric.then_some(1.0))
}

/// In the DEM's coordinates, and metres above sea level. A height that is not known is NaN.
pub(crate) fn points_of(
    part: &Part<Location>,
    crs: Option<&Crs>,
    terrain: &Terrain,
) -> Result<Vec<Point3<f64>>, Message> {
    let frame = terrain.frame();
    let unit_m = height_unit_m(crs).unwrap_or(f64::NAN);
    let is_on_ellipsoid = crs.map(Crs::vertical) == Some(Vertical::Ellipsoid);
    let point = |(index, place)| {
        let height_m = part
            .altitudes
            .values
            .get(index)
            .map_or(f64::NAN, |value| value * unit_m);
        let on_map = |at: MapPoint| Point3::new(at.x, at.y, height_m);
        let mut at = match place {
            Location::LatLon(at) => wgs84::on_map(frame, at, height_m)?,
            Location::Map(at) => on_map(at),
            Location::Grid(at) => on_map(frame.to_map(at)),
        };
        if part.altitudes.are_above_ground {
            at.z += wgs84::ground_m(terrain, at);
        } else if is_on_ellipsoid {
            at.z -= frame
                .to_lat_lon(MapPoint::new(at.x, at.y))
                .map_or(f64::NAN, geoid_height_m);
        }
        Ok(at)
    };
    part.geometry
        .places()
        .into_iter()
        .enumerate()
        .map(point)
        .collect()
}
