//! The placemarks of a KML document. Its folders are its layers.

use nalgebra::Point3;
use roxmltree::Node;
use serde_json::Value;

use super::feature::{Feature, Geometry, flat};
use super::found::Purpose;
use super::gather::Gatherer;
use super::heights::Heights;
use super::locate::Coordinates;
use crate::io::{number, xml};
use crate::layers::level::{Datum, Extent, Level};
use crate::message::{Message, message};

pub(super) fn read(text: &str, gatherer: &mut Gatherer) -> Result<(), Message> {
    gatherer.expect(Coordinates::Degrees)?;
    let document = xml::parse(text)?;
    if xml::all(document.root(), "missionConfig").next().is_some()
        && gatherer.purpose == Purpose::Route
    {
        return Err("is one part of a DJI mission. Give the whole .kmz".into());
    }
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
        return Err(xml::blame(link, problem));
    }
    let mut placemarks: Vec<_> = xml::all(document.root(), "Placemark").collect();
    if placemarks.is_empty() {
        let root = document.root_element();
        match root.tag_name().name() {
            _ if xml::all(root, "coordinates").next().is_some() => placemarks.push(root),
            "kml" | "Document" | "Folder" => {}
            other => {
                return Err(message!(
                    "is XML of the kind <{other:.40}>. Give GPX or KML"
                ));
            }
        }
    }
    for (index, placemark) in placemarks
        .into_iter()
        .enumerate()
        .filter(|(_, mark)| is_picked(mark))
    {
        gatherer.add(feature(placemark, index + 1, gatherer.purpose))?;
    }
    Ok(())
}

fn feature(placemark: Node, number: usize, purpose: Purpose) -> Feature {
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
    let has = |kind| xml::all(placemark, kind).next().is_some();
    // A point beside another shape only carries its label.
    let is_point_a_label = has("Polygon") || has("LineString") || has("Track");
    feature.is_recorded = has("Track");
    feature.has_times = has("Track") && has("when");
    let mut drawn = Vec::new();
    for node in placemark.descendants() {
        let is_in_polygon = || {
            node.ancestors()
                .any(|above| above.tag_name().name() == "Polygon")
        };
        let read = match node.tag_name().name() {
            "LinearRing" if is_in_polygon() => Ok(()),
            "Polygon" | "LinearRing" => {
                add_polygon(node, &mut feature).map(|extent| drawn.extend(extent))
            }
            "Point" if is_point_a_label => Ok(()),
            "Point" | "LineString" | "Track" => add_path(node, &mut feature),
            _ => Ok(()),
        };
        if let Err(problem) = read {
            feature.spoil(problem);
        }
    }
    if !drawn.is_empty() {
        let heights = heights_of_solid(&feature, &drawn, purpose);
        for part in &mut feature.parts {
            part.heights = Some(heights.clone());
        }
    }
    feature
}

/// Adds a line, a track or points.
fn add_path(shape: Node, feature: &mut Feature) -> Result<(), Message> {
    let (mut places, datum) = (positions(shape)?, datum(shape)?);
    if datum.is_none() {
        places.iter_mut().for_each(|at| at.z = f64::NAN);
    }
    let first = feature.parts.len();
    if shape.tag_name().name() == "Point" {
        places.into_iter().for_each(|at| feature.add_point(at));
    } else {
        feature.add_line(&places);
    }
    for part in &mut feature.parts[first..] {
        part.altitudes.are_above_ground = datum == Some(Datum::Ground);
    }
    Ok(())
}

/// Adds a polygon. If it is extruded or is the wall of a solid, gives the heights that it is drawn between.
fn add_polygon(polygon: Node, feature: &mut Feature) -> Result<Option<Extent>, Message> {
    let rings_in = |boundary| xml::all(polygon, boundary).flat_map(|it| xml::all(it, "LinearRing"));
    let mut rings: Vec<_> = rings_in("outerBoundaryIs").collect();
    if polygon.tag_name().name() == "LinearRing" {
        rings.push(polygon);
    }
    if rings.len() != 1 {
        return Err(message!(
            "a Polygon has {} outer boundaries; it needs one",
            rings.len()
        ));
    }
    rings.extend(rings_in("innerBoundaryIs"));
    let rings = rings
        .into_iter()
        .map(positions)
        .collect::<Result<Vec<_>, _>>()?;
    feature.add(Geometry::Polygon(
        rings.iter().map(|ring| flat(ring)).collect(),
    ));
    Ok(datum(polygon)?.and_then(|datum| drawn_extent(polygon, &rings[0], datum)))
}

/// The heights that a polygon takes in at every one of its corners.
fn drawn_extent(polygon: Node, outline: &[Point3<f64>], datum: Datum) -> Option<Extent> {
    let mut extent = Extent::EVERY_HEIGHT;
    let uprights = outline
        .array_windows()
        .filter(|[a, b]| a.xy() == b.xy() && (a.z - b.z).abs() > 0.0);
    let uprights = uprights.map(|[a, b]| [a.z.min(b.z), a.z.max(b.z)]);
    if let Some([foot_m, head_m]) = uprights.reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])]) {
        extent.top = Level::new(head_m, datum);
        if foot_m != 0.0 {
            extent.floor = Level::new(foot_m, datum);
        }
        return Some(extent);
    }
    let is_extruded = matches!(&*xml::text(xml::child(polygon, "extrude")?), "1" | "true");
    let lowest_m = outline.iter().map(|at| at.z).fold(f64::NAN, f64::min);
    extent.top = Level::new(lowest_m, datum);
    (is_extruded && outline.iter().any(|at| at.z.abs() > 0.0)).then_some(extent)
}

/// A shape is often drawn tall only to be seen, so how it is drawn never opens any air. It gives no top to a zone
/// to avoid, and it does bound an area to keep within. A floor or a top among its data comes first.
fn heights_of_solid(feature: &Feature, drawn: &[Extent], purpose: Purpose) -> Heights {
    let mut heights = Heights::of(feature.properties.iter().map(|(key, value)| (key, value)));
    if purpose != Purpose::KeepWithin {
        let unsaid = "the height that it is drawn to is not taken as its top";
        return if heights == Heights::of([]) {
            Heights::Unrecognised(unsaid.into())
        } else {
            heights
        };
    }
    if drawn
        .iter()
        .any(|extent| extent.top.datum != drawn[0].top.datum)
    {
        return Heights::Unclear(
            "it is drawn partly above the ground and partly above the sea".into(),
        );
    }
    if let Heights::Known(known) = &mut heights {
        let by_height = |a: &Level, b: &Level| a.height_m.total_cmp(&b.height_m);
        if !known.extent.floor.exists() {
            known.extent.floor = drawn
                .iter()
                .map(|it| it.floor)
                .max_by(by_height)
                .unwrap_or(Level::NO_FLOOR);
        }
        if !known.extent.top.exists() {
            known.extent.top = drawn
                .iter()
                .map(|it| it.top)
                .min_by(by_height)
                .unwrap_or(Level::NO_TOP);
        }
    }
    heights
}

/// What a shape's altitudes are above, unless it lies on the ground.
fn datum(shape: Node) -> Result<Option<Datum>, Message> {
    let multi_track = shape
        .parent()
        .filter(|parent| parent.tag_name().name() == "MultiTrack");
    let mode =
        xml::child(shape, "altitudeMode").or_else(|| xml::child(multi_track?, "altitudeMode"));
    match &*mode.map(xml::text).unwrap_or_default() {
        "absolute" => Ok(Some(Datum::Sea)),
        "relativeToGround" | "relativeToSeaFloor" => Ok(Some(Datum::Ground)),
        // Many programs misspell the default.
        "" | "clampToGround" | "clampedToGround" | "clampToSeaFloor" => Ok(None),
        other => Err(message!(
            "altitudeMode is '{other:.40}'; give absolute, relativeToGround or clampToGround"
        )),
    }
}

/// Each has a longitude, a latitude and an altitude, which is NaN if there is none.
fn positions(shape: Node) -> Result<Vec<Point3<f64>>, Message> {
    let text = xml::child(shape, "coordinates")
        .map(xml::text)
        .unwrap_or_default();
    // Some writers put spaces beside the commas within a tuple.
    let listed = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let tracked = xml::all(shape, "coord").map(|node| {
        xml::text(node)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(",")
    });
    let tracked: Vec<_> = tracked.filter(|tuple| !tuple.is_empty()).collect();
    let position = |tuple: &str| {
        let numbers: Option<Vec<_>> = tuple.split(',').map(number::finite).collect();
        match numbers.as_deref() {
            Some(&[lon, lat]) => Ok(Point3::new(lon, lat, f64::NAN)),
            Some(&[lon, lat, altitude_m]) => Ok(Point3::new(lon, lat, altitude_m)),
            _ => Err(message!(
                "'{tuple:.60}' is not a point; write longitude,latitude,altitude"
            )),
        }
    };
    let tuples = listed
        .split_whitespace()
        .chain(tracked.iter().map(String::as_str));
    tuples.map(position).collect()
}
