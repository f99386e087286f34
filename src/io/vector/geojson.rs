//! One feature of GeoJSON (RFC 7946), or of the formats that borrow its geometry.
//!
//! ED-318 adds heights to a geometry as `layer`, and makes a point a circle with `extent`. ED-269 has a list of
//! volumes in place of a geometry. It and OpenAIP keep their properties on the feature itself.

use nalgebra::{Point2, Point3};
use serde_json::{Map, Value};

use super::feature::{Feature, Geometry, flat};
use super::found::Purpose;
use super::gather::Gatherer;
use super::heights::Heights;
use crate::io::number;
use crate::layers::level::FOOT_M;
use crate::message::{Message, message};

const RADIUS_AS_METRES: &str = "a circle whose heights are in feet may have its radius in feet too. \
                                It is taken in metres, which closes more";
const RADIUS_AS_FEET: &str = "a circle whose heights are in feet may have its radius in metres. \
                              It is taken in feet, which makes it smaller";

const GEOMETRIES: [&str; 7] = [
    "Point",
    "MultiPoint",
    "LineString",
    "MultiLineString",
    "Polygon",
    "MultiPolygon",
    "GeometryCollection",
];

pub(super) fn is_feature_or_geometry(kind: &str) -> bool {
    kind == "Feature" || GEOMETRIES.contains(&kind)
}

/// `number` counts from 1.
pub(super) fn add(object: &Value, number: usize, gatherer: &mut Gatherer) -> Result<(), Message> {
    if let Some(features) = object["features"].as_array() {
        return features
            .iter()
            .try_for_each(|feature| add(feature, number, gatherer));
    }
    let mut feature = Feature::new(format!("feature {number}"));
    let geometry = object.get("geometry");
    let properties = geometry.and(object.get("properties").unwrap_or(object).as_object());
    let properties = properties
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != "geometry");
    feature.properties = properties
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    let geometry = geometry.unwrap_or(object);
    let read = match geometry {
        Value::Null => Ok(()),
        Value::Array(volumes) => volumes
            .iter()
            .try_for_each(|volume| add_volume(volume, gatherer.purpose, &mut feature)),
        _ => add_geometry(geometry, None, &mut feature),
    };
    if let Err(problem) = read {
        feature.spoil(problem);
        let mut places = Vec::new();
        any_places(geometry, &mut places);
        feature.parts.clear();
        if !places.is_empty() {
            feature.add(Geometry::Line(places));
        }
    }
    gatherer.add(feature)
}

fn add_volume(volume: &Value, purpose: Purpose, feature: &mut Feature) -> Result<(), Message> {
    let heights = volume
        .as_object()
        .map(|fields| Heights::of(fields.iter().filter(|(_, value)| !value.is_object())));
    let first = feature.parts.len();
    add_geometry(&volume["horizontalProjection"], heights, feature)?;
    // Readers of ED-269 disagree on whether the unit of the heights is also that of a radius.
    let is_in_feet = volume["uomDimensions"]
        .as_str()
        .is_some_and(|unit| unit.trim().eq_ignore_ascii_case("ft"));
    for part in feature.parts[first..].iter_mut().filter(|_| is_in_feet) {
        if let Geometry::Circle { radius_m, .. } = &mut part.geometry {
            let (unit_m, assumption) = match purpose {
                Purpose::Avoid => (1.0, RADIUS_AS_METRES),
                _ => (FOOT_M, RADIUS_AS_FEET),
            };
            *radius_m *= unit_m;
            feature.assumption = Some(assumption);
        }
    }
    Ok(())
}

fn layer_heights(layer: &Map<String, Value>) -> Heights {
    let mut layer = layer.clone();
    layer.entry("uom").or_insert("m".into());
    Heights::of(&layer)
}

fn add_geometry(
    object: &Value,
    heights: Option<Heights>,
    feature: &mut Feature,
) -> Result<(), Message> {
    let heights = object["layer"].as_object().map(layer_heights).or(heights);
    let kind = object["type"].as_str().unwrap_or_default();
    if kind == "GeometryCollection" {
        let members = list(&object["geometries"])?;
        return members
            .iter()
            .try_for_each(|member| add_geometry(member, heights.clone(), feature));
    }
    let members = match kind.strip_prefix("Multi") {
        Some(_) => list(&object["coordinates"])?,
        None if kind == "Circle" => {
            std::slice::from_ref(object.get("center").unwrap_or(&object["coordinates"]))
        }
        None => std::slice::from_ref(&object["coordinates"]),
    };
    let circle = |centre: &Value, radius: &Value| -> Result<Geometry, Message> {
        let centre = position(centre)?.xy();
        Ok(Geometry::Circle {
            centre,
            radius_m: number(radius)?,
        })
    };
    let first = feature.parts.len();
    for coordinates in members {
        match kind.trim_start_matches("Multi") {
            "Circle" => feature.add(circle(coordinates, &object["radius"])?),
            "Point" if object["extent"].is_object() => {
                feature.add(circle(coordinates, &object["extent"]["radius"])?);
            }
            "Point" => feature.add_point(position(coordinates)?),
            "LineString" => feature.add_line(&positions(coordinates)?),
            "Polygon" => {
                let rings = list(coordinates)?
                    .iter()
                    .map(|ring| positions(ring).map(|it| flat(&it)));
                let rings = rings.collect::<Result<Vec<_>, _>>()?;
                // An empty geometry is as good as none.
                if rings.iter().any(|ring| !ring.is_empty()) {
                    feature.add(Geometry::Polygon(rings));
                }
            }
            _ => {
                return Err(message!(
                    "the \"type\" {:.40} is not one of GeoJSON's",
                    object["type"].to_string()
                ));
            }
        }
    }
    for part in &mut feature.parts[first..] {
        part.heights.clone_from(&heights);
    }
    Ok(())
}

pub(super) fn number(value: &Value) -> Result<f64, Message> {
    let number = value
        .as_f64()
        .or_else(|| number::plain(value.as_str()?.trim()));
    number.ok_or_else(|| message!("has {:.40} where a number belongs", value.to_string()))
}

/// The first two numbers of a list, and a third that is NaN if there is none.
pub(super) fn position(value: &Value) -> Result<Point3<f64>, Message> {
    let [x, y, rest @ ..] = list(value)? else {
        return Err("a corner has fewer than two numbers; write longitude,latitude".into());
    };
    let z = rest.first().and_then(|z| number(z).ok());
    let z = z.filter(|z| z.is_finite()).unwrap_or(f64::NAN);
    Ok(Point3::new(number(x)?, number(y)?, z))
}

fn positions(value: &Value) -> Result<Vec<Point3<f64>>, Message> {
    list(value)?.iter().map(position).collect()
}

pub(super) fn list(value: &Value) -> Result<&[Value], Message> {
    let list = value.as_array().map(Vec::as_slice);
    list.ok_or_else(|| {
        message!(
            "has {:.40} where a list belongs. Check the brackets",
            value.to_string()
        )
    })
}

/// Whatever looks like a place in a geometry that cannot be read.
fn any_places(value: &Value, found: &mut Vec<Point2<f64>>) {
    match (position(value), value) {
        (Ok(at), _) => found.push(at.xy()),
        (_, Value::Array(items)) => items.iter().for_each(|item| any_places(item, found)),
        (_, Value::Object(fields)) => fields.values().for_each(|item| any_places(item, found)),
        _ => {}
    }
}
