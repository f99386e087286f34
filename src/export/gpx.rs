//! GPX 1.1: the turns as a route, and the path as a track, which no device recalculates along roads.

use nalgebra::Point3;
use roxmltree::Node;

use super::{ABOVE_SEA, finite};
use crate::route::wgs84::{self, Fix};
use crate::track::Line;
use crate::xml;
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

/// The tracks, or else the routes, or else the waypoints in order.
pub(super) fn read(root: Node, frame: &Frame) -> Result<Vec<Line>, String> {
    for (parent, tag) in [("trk", "trkpt"), ("rte", "rtept"), ("gpx", "wpt")] {
        let lines = xml::all(root, parent).filter(|&line| xml::all(line, tag).next().is_some());
        let lines = lines
            .map(|node| line(node, tag, frame))
            .collect::<Result<Vec<_>, _>>()?;
        if !lines.is_empty() {
            return Ok(lines);
        }
    }
    Err("holds no track, route or waypoints. Export it with one".to_owned())
}

fn line(node: Node, tag: &'static str, frame: &Frame) -> Result<Line, String> {
    let nodes: Vec<_> = xml::all(node, tag).collect();
    let points = |segment: &[Node]| {
        let point = |&node: &Node| point(node, frame).map_err(|problem| xml::blame(node, problem));
        segment.iter().map(point).collect::<Result<Vec<_>, _>>()
    };
    let segments = nodes.chunk_by(|one, next| one.parent() == next.parent());
    let line = Line::in_segments(segments.map(points).collect::<Result<_, _>>()?);
    Ok(if tag == "trkpt" {
        line.recorded()
    } else {
        line
    })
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
