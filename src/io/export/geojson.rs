//! GeoJSON (RFC 7946): the route and the raw path as lines in WGS84.

use serde_json::{Value, json};

use super::ABOVE_SEA;
use super::json::figures;
use crate::message::Message;
use crate::route::wgs84::{self, Fix};
use crate::{LatLon, Route};

impl Route {
    /// Its line as a `.geojson` file has it, in longitude, latitude and altitude. `None` if the DEM has no known CRS.
    pub fn to_geojson_geometry(&self) -> Option<Value> {
        let line = wgs84::line(self, usize::MAX, &mut Vec::new()).ok()?;
        Some(geometry(&line))
    }
}

pub(super) fn write(route: &Route, line: &[Fix], raw: Option<&Route>) -> Result<String, Message> {
    let mut features = vec![feature("route", route, line)];
    if let Some(raw) = raw {
        features.push(feature(
            "raw",
            raw,
            &wgs84::line(raw, usize::MAX, &mut Vec::new())?,
        ));
    }
    Ok(format!(
        "{}\n",
        json!({"type": "FeatureCollection", "features": features})
    ))
}

/// A feature for each leg, with its steepest grades and, for a road to be built, its earthwork.
pub(super) fn write_legs(route: &Route, line: &[Fix]) -> String {
    let turns: Vec<usize> = (0..line.len()).filter(|&it| line[it].is_turn).collect();
    let samples = route.profile();
    let mut legs = samples
        .chunk_by(|_, next| next.waypoint.is_none())
        .peekable();
    let mut stations = route.stations();
    stations.retain(|station| station.sample.waypoint.is_some());
    let mut features = Vec::new();
    for (index, &[first, last]) in turns.array_windows().enumerate() {
        let (Some(leg), Some([end, ..])) = (legs.next(), legs.peek()) else {
            break;
        };
        let run_m = end.distance_m - leg[0].distance_m;
        let rise_m = end.altitude_m - leg[0].altitude_m;
        let grades = leg.iter().map(|sample| sample.grade.abs());
        let side_grades = leg.iter().map(|sample| sample.side_grade);
        let mut properties = json!({
            "leg": index + 1,
            "station_m": leg[0].distance_m,
            "run_m": run_m,
            "rise_m": rise_m,
            "grade_percent": 100.0 * rise_m / run_m,
            "steepest_percent": 100.0 * grades.fold(0.0, f64::max),
            "side_slope_deg": side_grades.fold(0.0, f64::max).atan().to_degrees(),
            "heights": ABOVE_SEA,
        });
        let at_end = stations.partition_point(|it| it.sample.waypoint <= Some(index));
        if let Some([from, to]) = stations.get(at_end.max(1) - 1..=at_end) {
            properties["cut_m3"] = (to.cut_m3 - from.cut_m3).into();
            properties["fill_m3"] = (to.fill_m3 - from.fill_m3).into();
        }
        features.push(line_feature(properties, &line[first..=last]));
    }
    format!(
        "{}\n",
        json!({"type": "FeatureCollection", "features": features})
    )
}

pub(super) fn feature(name: &str, route: &Route, line: &[Fix]) -> Value {
    let mut properties = figures(route.measures());
    properties["name"] = name.into();
    properties["vehicle"] = route.vehicle().name().into();
    properties["heights"] = ABOVE_SEA.into();
    line_feature(properties, line)
}

fn line_feature(properties: Value, line: &[Fix]) -> Value {
    json!({"type": "Feature", "properties": properties, "geometry": geometry(line)})
}

pub(crate) fn geometry(line: &[Fix]) -> Value {
    let position = |fix: &Fix| match fix.altitude_m.is_finite() {
        true => json!([fix.at.lon, fix.at.lat, fix.altitude_m]),
        false => json!([fix.at.lon, fix.at.lat]),
    };
    let parts = cut_at_date_line(line);
    let mut parts: Vec<Value> = parts
        .iter()
        .map(|part| part.iter().map(position).collect())
        .collect();
    match parts.len() {
        1 => json!({"type": "LineString", "coordinates": parts.remove(0)}),
        _ => json!({"type": "MultiLineString", "coordinates": parts}),
    }
}

/// RFC 7946 asks for this. A map would otherwise draw a leg across 180 degrees the long way round.
fn cut_at_date_line(line: &[Fix]) -> Vec<Vec<Fix>> {
    const DATE_LINE_DEG: f64 = 180.0;
    let mut parts = Vec::new();
    let mut part = Vec::from_iter(line.first().copied());
    for &[from, to] in line.array_windows() {
        if (to.at.lon - from.at.lon).abs() > DATE_LINE_DEG {
            let edge_deg = DATE_LINE_DEG.copysign(from.at.lon);
            let whole_deg = to.at.lon + 2.0 * edge_deg - from.at.lon;
            let fraction = if whole_deg == 0.0 {
                0.0
            } else {
                (edge_deg - from.at.lon) / whole_deg
            };
            let cut = |lon: f64| Fix {
                at: LatLon::new(from.at.lat + (to.at.lat - from.at.lat) * fraction, lon),
                altitude_m: from.altitude_m + (to.altitude_m - from.altitude_m) * fraction,
                ..from
            };
            part.push(cut(edge_deg));
            parts.push(std::mem::replace(&mut part, vec![cut(-edge_deg)]));
        }
        part.push(to);
    }
    parts.push(part);
    parts
}
