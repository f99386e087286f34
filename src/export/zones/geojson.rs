//! The polygons of a GeoJSON document.

use serde_json::Value;

use super::{Heights, has_no_area, zone};
use crate::Zone;
use crate::export::finite;
use crate::export::geojson::require_wgs84;

pub(super) fn read(text: &str) -> Result<Vec<Zone>, String> {
    let document: Value = serde_json::from_str(text)
        .map_err(|cause| format!("is not JSON: {cause}. Export it again"))?;
    require_wgs84(&document)?;
    let mut zones = Vec::new();
    gather(&document, Heights::default(), &mut zones).map(|()| zones)
}

fn gather(object: &Value, heights: Heights, zones: &mut Vec<Zone>) -> Result<(), String> {
    let coordinates = &object["coordinates"];
    match object["type"].as_str() {
        None if object.is_array() => features(object, zones),
        Some("FeatureCollection") => features(&object["features"], zones),
        Some("Feature") if object.get("geometry").is_some_and(Value::is_null) => Ok(()),
        Some("Feature") => {
            let text = |value: &Value| {
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned)
            };
            let given = object["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null());
            gather(
                &object["geometry"],
                Heights::of(given.map(|(key, value)| (key.as_str(), text(value))))?,
                zones,
            )
        }
        Some("GeometryCollection") => list(&object["geometries"])?
            .iter()
            .try_for_each(|it| gather(it, heights, zones)),
        Some("Polygon") => polygon(coordinates, heights, zones),
        Some("MultiPolygon") => list(coordinates)?
            .iter()
            .try_for_each(|rings| polygon(rings, heights, zones)),
        Some(kind @ ("Point" | "MultiPoint" | "LineString" | "MultiLineString")) => {
            Err(has_no_area(kind))
        }
        _ => Err(format!(
            "the \"type\" {:.40} is not one of GeoJSON's. Give polygons",
            object["type"].to_string()
        )),
    }
}

fn features(features: &Value, zones: &mut Vec<Zone>) -> Result<(), String> {
    (1..)
        .zip(list(features)?)
        .try_for_each(|(number, feature): (usize, _)| {
            gather(feature, Heights::default(), zones)
                .map_err(|problem| format!("feature {number}: {problem}"))
        })
}

fn polygon(rings: &Value, heights: Heights, zones: &mut Vec<Zone>) -> Result<(), String> {
    let number = |value: &Value| {
        let number = value.as_f64().or_else(|| finite(value.as_str()?));
        number.ok_or_else(|| {
            format!(
                "{:.40} is not a coordinate; write a number",
                value.to_string()
            )
        })
    };
    let corner = |corner: &Value| {
        list(corner)?
            .iter()
            .take(2)
            .map(number)
            .collect::<Result<Vec<_>, _>>()
    };
    let rings = list(rings)?.iter().map(|ring| {
        list(ring)?
            .iter()
            .map(corner)
            .collect::<Result<Vec<_>, _>>()
    });
    zones.push(zone(&rings.collect::<Result<Vec<_>, _>>()?, heights)?);
    Ok(())
}

fn list(value: &Value) -> Result<&Vec<Value>, String> {
    value.as_array().ok_or_else(|| {
        format!(
            "has {:.40} where a list belongs. Check the brackets",
            value.to_string()
        )
    })
}
