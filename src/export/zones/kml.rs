//! The polygons of a KML document.

use roxmltree::Node;

use super::{Heights, has_no_area, zone};
use crate::Zone;
use crate::export::{finite, xml};

pub(super) fn read(text: &str) -> Result<Vec<Zone>, String> {
    let (document, mut zones) = (xml::parse(text)?, Vec::new());
    for node in document.descendants() {
        let read = match node.tag_name().name() {
            "Polygon" => polygon(node).map(|zone| zones.push(zone)),
            // A point beside a polygon only carries its label.
            "Point"
                if placemark(node)
                    .is_some_and(|mark| xml::all(mark, "Polygon").next().is_some()) =>
            {
                Ok(())
            }
            "LinearRing"
                if node
                    .ancestors()
                    .any(|above| above.tag_name().name() == "Polygon") =>
            {
                Ok(())
            }
            kind @ ("Point" | "LineString" | "LinearRing" | "Track") => Err(has_no_area(kind)),
            "NetworkLink" => Err(
                "a NetworkLink is not followed. Save what it links to, and give that".to_owned(),
            ),
            _ => Ok(()),
        };
        read.map_err(|problem| xml::blame(node, problem))?;
    }
    Ok(zones)
}

fn placemark<'a, 'x>(node: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    node.ancestors()
        .find(|above| above.tag_name().name() == "Placemark")
}

fn polygon(polygon: Node) -> Result<Zone, String> {
    let outer: Vec<_> = xml::all(polygon, "outerBoundaryIs")
        .flat_map(|it| xml::all(it, "coordinates"))
        .collect();
    if outer.len() != 1 {
        return Err(format!(
            "a Polygon has {} outer boundaries; it needs one",
            outer.len()
        ));
    }
    let holes = xml::all(polygon, "innerBoundaryIs").flat_map(|it| xml::all(it, "coordinates"));
    let rings = outer
        .into_iter()
        .chain(holes)
        .map(ring)
        .collect::<Result<Vec<_>, _>>()?;
    let data = placemark(polygon).and_then(|mark| xml::child(mark, "ExtendedData"));
    let properties = data
        .iter()
        .flat_map(Node::descendants)
        .filter(Node::is_element)
        .map(|field| {
            let name = field.attribute("name").unwrap_or(field.tag_name().name());
            (name, xml::text(xml::child(field, "value").unwrap_or(field)))
        });
    let mut heights = Heights::of(properties)?;
    let setting = |name| xml::child(polygon, name).map(xml::text).unwrap_or_default();
    if heights.top_m.is_none() && matches!(&*setting("extrude"), "1" | "true") {
        match &*setting("altitudeMode") {
            "absolute" => {
                heights.top_m = rings[0]
                    .iter()
                    .filter_map(|at| at.get(2).copied())
                    .reduce(f64::max)
            }
            "relativeToGround" | "relativeToSeaFloor" => {
                let fix = "Make its altitude absolute, or give it a top_m above sea level";
                return Err(format!(
                    "a Polygon is extruded to a height above the ground, and a top is level. {fix}"
                ));
            }
            _ => {}
        }
    }
    zone(&rings, heights)
}

fn ring(coordinates: Node) -> Result<Vec<Vec<f64>>, String> {
    // Some writers put spaces beside the commas within a tuple.
    let listed = xml::text(coordinates)
        .split(',')
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(",");
    let corners = listed.split_whitespace().map(|tuple| {
        let numbers = tuple
            .split(',')
            .map(finite)
            .collect::<Option<Vec<_>>>()
            .filter(|numbers| numbers.len() <= 3);
        numbers.ok_or_else(|| {
            format!("'{tuple:.60}' is not a point; write longitude,latitude,altitude")
        })
    });
    corners.collect()
}
