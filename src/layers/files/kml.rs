//! The placemarks of a KML document. Its folders are its layers.

use nalgebra::Point2;
use roxmltree::Node;
use serde_json::Value;

use super::feature::{Feature, Geometry, Part};
use super::gather::Gatherer;
use super::heights::Heights;
use super::locate::Coordinates;
use crate::layers::level::{Datum, Level};
use crate::xml;

pub(super) fn read(text: &str, gatherer: &mut Gatherer) -> Result<(), String> {
    gatherer.expect(Coordinates::Degrees)?;
    let document = xml::parse(text)?;
    let is_folder = |node: &Node| matches!(node.tag_name().name(), "Folder" | "Document");
    let named = document
        .descendants()
        .filter(is_folder)
        .filter_map(|node| Some((node, xml::text(xml::child(node, "name")?))));
    let (folders, names): (Vec<_>, Vec<_>) = named.unzip();
    let asked = gatherer.asked_layer(&names)?;
    let is_picked = |node: &Node| {
        let is_asked = |above: Node| {
            folders.iter().zip(&names).any(|(folder, name)| {
                *folder == above && Some(name) == asked.map(|index| &names[index])
            })
        };
        asked.is_none() || node.ancestors().any(is_asked)
    };
    if let Some(link) = xml::all(document.root(), "NetworkLink").find(is_picked) {
        let problem = "a NetworkLink is not followed. Save what it links to, and give that";
        return Err(xml::blame(link, problem.to_owned()));
    }
    let mut placemarks: Vec<_> = xml::all(document.root(), "Placemark").collect();
    if placemarks.is_empty() && xml::all(document.root(), "coordinates").next().is_some() {
        placemarks.push(document.root_element());
    }
    for (index, placemark) in placemarks
        .into_iter()
        .enumerate()
        .filter(|(_, mark)| is_picked(mark))
    {
        gatherer.add(feature(placemark, index + 1))?;
    }
    Ok(())
}

fn feature(placemark: Node, number: usize) -> Feature {
    let mut feature = Feature::new(format!("placemark {number}"));
    if let Some(name) = xml::child(placemark, "name") {
        feature
            .properties
            .push(("name".to_owned(), xml::text(name).into()));
    }
    let data = xml::child(placemark, "ExtendedData");
    for field in data
        .iter()
        .flat_map(Node::descendants)
        .filter(Node::is_element)
    {
        let key = field.attribute("name").unwrap_or(field.tag_name().name());
        let text = xml::text(xml::child(field, "value").unwrap_or(field));
        if !text.is_empty() && !field.has_tag_name("value") {
            feature
                .properties
                .push((key.to_owned(), Value::String(text)));
        }
    }
    // A point beside another shape only carries its label.
    let has_more = ["Polygon", "LineString"]
        .iter()
        .any(|kind| xml::all(placemark, kind).next().is_some());
    for node in placemark.descendants() {
        let is_in_polygon = || {
            node.ancestors()
                .any(|above| above.tag_name().name() == "Polygon")
        };
        let read = match node.tag_name().name() {
            "Polygon" => add_polygon(node, &mut feature),
            "LinearRing" if !is_in_polygon() => add_polygon(node, &mut feature),
            "LineString" => positions(node).map(|line| feature.add(Geometry::Line(flat(&line)))),
            "Point" if !has_more => positions(node).map(|all| {
                flat(&all)
                    .into_iter()
                    .for_each(|at| feature.add(Geometry::Point(at)))
            }),
            "Track" => Err("a gx:Track is not read as a shape. Convert it to a path".to_owned()),
            _ => Ok(()),
        };
        if let Err(problem) = read {
            feature.spoil(problem);
        }
    }
    feature
}

fn add_polygon(polygon: Node, feature: &mut Feature) -> Result<(), String> {
    let rings_in = |boundary| xml::all(polygon, boundary).flat_map(|it| xml::all(it, "LinearRing"));
    let mut rings: Vec<_> = rings_in("outerBoundaryIs").collect();
    if polygon.tag_name().name() == "LinearRing" {
        rings.push(polygon);
    }
    if rings.len() != 1 {
        return Err(format!(
            "a Polygon has {} outer boundaries; it needs one",
            rings.len()
        ));
    }
    rings.extend(rings_in("innerBoundaryIs"));
    let rings = rings
        .into_iter()
        .map(positions)
        .collect::<Result<Vec<_>, _>>()?;
    let mut heights = Heights::of(feature.properties.iter().map(|(key, value)| (key, value)));
    if let Heights::Known(known) = &mut heights
        && !known.extent.top.exists()
    {
        known.extent.top = extruded_top(polygon, &rings[0]).unwrap_or(Level::NO_TOP);
    }
    feature.parts.push(Part {
        geometry: Geometry::Polygon(rings.iter().map(|ring| flat(ring)).collect()),
        heights: Some(heights),
    });
    Ok(())
}

/// A polygon that is drawn as a solid from the ground ends at its highest corner.
fn extruded_top(polygon: Node, outline: &[Vec<f64>]) -> Option<Level> {
    let setting = |name| xml::child(polygon, name).map(xml::text).unwrap_or_default();
    let datum = match (&*setting("extrude"), &*setting("altitudeMode")) {
        ("1" | "true", "absolute") => Datum::Sea,
        ("1" | "true", "relativeToGround") => Datum::Ground,
        _ => return None,
    };
    let highest_m = outline
        .iter()
        .filter_map(|at| at.get(2).copied())
        .reduce(f64::max)?;
    (highest_m != 0.0).then_some(Level::new(highest_m, datum))
}

/// Each has a longitude, a latitude and perhaps an altitude.
fn positions(shape: Node) -> Result<Vec<Vec<f64>>, String> {
    let text = xml::child(shape, "coordinates")
        .map(xml::text)
        .unwrap_or_default();
    // Some writers put spaces beside the commas within a tuple.
    let listed = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let position = |tuple: &str| {
        let numbers = tuple
            .split(',')
            .map(|word| word.parse().ok().filter(|number: &f64| number.is_finite()));
        let numbers = numbers
            .collect::<Option<Vec<_>>>()
            .filter(|numbers| (2..=3).contains(&numbers.len()));
        numbers.ok_or_else(|| {
            format!("'{tuple:.60}' is not a point; write longitude,latitude,altitude")
        })
    };
    listed.split_whitespace().map(position).collect()
}

fn flat(positions: &[Vec<f64>]) -> Vec<Point2<f64>> {
    positions
        .iter()
        .map(|at| Point2::new(at[0], at[1]))
        .collect()
}
