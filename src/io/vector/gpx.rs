//! The tracks, routes and waypoints of a GPX file, which are its three layers.

use nalgebra::Point3;
use roxmltree::Node;

use super::feature::Feature;
use super::found::Purpose;
use super::gather::Gatherer;
use super::locate::Coordinates;
use crate::io::{number, xml};
use crate::message::Message;

/// Each layer's name, the element of a feature, and the element of one of its points. The most exact comes first.
const LAYERS: [(&str, &str, &str); 3] = [
    ("tracks", "trk", "trkpt"),
    ("routes", "rte", "rtept"),
    ("waypoints", "wpt", "wpt"),
];

pub(super) fn read(text: &str, gatherer: &mut Gatherer) -> Result<(), Message> {
    gatherer.expect(Coordinates::Degrees)?;
    let document = xml::parse(text)?;
    let root = document.root_element();
    let mut layers = LAYERS.to_vec();
    layers.retain(|(_, _, point_tag)| xml::all(root, point_tag).next().is_some());
    let names: Vec<_> = layers.iter().map(|layer| layer.0.to_owned()).collect();
    // Beside a track, a route is as a rule the same journey with fewer points. In our own files it always is.
    let is_one_journey =
        gatherer.purpose == Purpose::Route || root.attribute("creator") == Some("Switchback");
    match gatherer.asked_layer(&names)? {
        Some(index) => layers = vec![layers[index]],
        None if is_one_journey => layers.truncate(1),
        None => {}
    }
    for (name, tag, point_tag) in layers {
        for (number, node) in (1..).zip(xml::all(root, tag)) {
            let mut feature = Feature::new(format!("{} {number}", name.trim_end_matches('s')));
            feature.is_recorded = tag == "trk";
            for key in ["name", "type"] {
                let value = xml::child(node, key).map(|it| (key.to_owned(), xml::text(it).into()));
                feature.properties.extend(value);
            }
            let nodes: Vec<_> = xml::all(node, point_tag).collect();
            feature.has_times =
                tag == "trk" && nodes.iter().all(|&it| xml::child(it, "time").is_some());
            for segment in nodes.chunk_by(|one, next| one.parent() == next.parent()) {
                let points = segment
                    .iter()
                    .map(|&it| point(it).map_err(|problem| xml::blame(it, problem)));
                let points = points.collect::<Result<Vec<_>, _>>()?;
                if tag == point_tag {
                    feature.add_point(points[0]);
                } else {
                    feature.add_line(&points);
                }
            }
            gatherer.add(feature)?;
        }
    }
    Ok(())
}

fn point(node: Node) -> Result<Point3<f64>, Message> {
    let number = |name: &str, text: &str| {
        number::finite(text)
            .ok_or_else(|| format!("{name} is '{text:.40}'; give a number such as 46.2"))
    };
    let degrees = |name| number(name, node.attribute(name).unwrap_or_default());
    let height = xml::child(node, "ele")
        .map(xml::text)
        .filter(|text| !text.is_empty());
    let altitude_m = height.map_or(Ok(f64::NAN), |text| number("ele", &text))?;
    Ok(Point3::new(degrees("lon")?, degrees("lat")?, altitude_m))
}
