//! GPX 1.1: the turns as a route, and the path as a track, which no device recalculates along roads.

use nalgebra::Point3;
use roxmltree::Node;

use super::wgs84::{self, Fix};
use super::{ABOVE_SEA, finite, only, xml};
use crate::{Frame, LatLon, Route};

pub(super) fn write(route: &Route, line: &[Fix]) -> String {
    let point = |tag: &str, fix: &Fix| {
        let height = if fix.altitude_m.is_finite() {
            format!("<ele>{}</ele>", fix.altitude_m)
        } else {
            String::new()
        };
        format!(
            "    <{tag} lat=\"{}\" lon=\"{}\">{height}</{tag}>\n",
            fix.at.lat, fix.at.lon
        )
    };
    let turns: String = line
        .iter()
        .filter(|fix| fix.is_turn)
        .map(|fix| point("rtept", fix))
        .collect();
    let track: String = line.iter().map(|fix| point("trkpt", fix)).collect();
    let name = xml::escaped(route.vehicle().name());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="Switchback" xmlns="http://www.topografix.com/GPX/1/1">
  <metadata><name>Route for {name}</name><desc>Heights are {ABOVE_SEA}</desc></metadata>
  <rte><name>Turns for {name}</name>
{turns}  </rte>
  <trk><name>Route for {name}</name><trkseg>
{track}  </trkseg></trk>
</gpx>
"#
    )
}

/// The track with its segments joined, or else the route, or else the waypoints in order.
pub(super) fn read(root: Node, frame: &Frame) -> Result<Vec<Point3<f64>>, String> {
    for (parent, tag, kind) in [
        ("trk", "trkpt", "tracks"),
        ("rte", "rtept", "routes"),
        ("gpx", "wpt", "lists"),
    ] {
        let lines = xml::all(root, parent).filter(|&line| xml::all(line, tag).next().is_some());
        if let Some(line) = only(lines.collect(), kind)? {
            return xml::all(line, tag)
                .map(|node| point(node, frame).map_err(|it| xml::blame(node, it)))
                .collect();
        }
    }
    Err("holds no track, route or waypoints. Export it with one".to_owned())
}

fn point(node: Node, frame: &Frame) -> Result<Point3<f64>, String> {
    let number = |name: &str, text: &str| {
        finite(text).ok_or(format!("{name} is '{text}'; give a number such as 46.2"))
    };
    let degrees = |name| number(name, node.attribute(name).unwrap_or_default());
    let height = xml::child(node, "ele")
        .map(xml::text)
        .filter(|text| !text.is_empty());
    let altitude_m = height.map_or(Ok(f64::NAN), |text| number("ele", &text))?;
    wgs84::on_map(
        frame,
        LatLon::new(degrees("lat")?, degrees("lon")?),
        altitude_m,
    )
}
