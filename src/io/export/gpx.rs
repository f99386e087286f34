//! GPX 1.1: the stops as waypoints, the turns as a route, and the path as a track, which no device recalculates along roads.

use super::ABOVE_SEA;
use crate::Route;
use crate::io::xml;
use crate::route::wgs84::Fix;

/// A point this near the one before, seen from above, is left out. A device would announce it as a turn.
const LEAST_LEG_M: f64 = 0.05;

/// `stops` name some of the route's points, by their indices.
pub(super) fn write(route: &Route, line: &[Fix], stops: &[(usize, String)]) -> String {
    let point = |tag: &str, fix: &Fix, name: Option<&String>| {
        let height = Some(fix.altitude_m)
            .filter(|it| it.is_finite())
            .map(|it| format!("<ele>{it}</ele>"));
        let name = name.map(|name| format!("<name>{}</name>", xml::escaped(name)));
        let inside = String::from_iter(height.into_iter().chain(name));
        format!(
            "    <{tag} lat=\"{}\" lon=\"{}\">{inside}</{tag}>\n",
            fix.at.lat, fix.at.lon
        )
    };
    let (frame, path) = (route.terrain().frame(), route.in_cells());
    let name_at = |index: usize| {
        stops
            .iter()
            .find(|stop| stop.0 == index)
            .map(|stop| &stop.1)
    };
    let is_near = |one: usize, other: usize| {
        !route.vehicle().flies() && frame.run_m(path[one].xy(), path[other].xy()) < LEAST_LEG_M
    };
    let [mut marks, mut turns, mut track] = [const { String::new() }; 3];
    let (mut next, mut written) = (0, 0);
    for fix in line {
        let (index, name) = (next, name_at(next).filter(|_| fix.is_turn));
        if fix.is_turn {
            next += 1;
            if name.is_none()
                && (is_near(written, index) || name_at(next).is_some() && is_near(index, next))
            {
                continue;
            }
            written = index;
            marks.extend(name.map(|_| point("wpt", fix, name)));
            turns += &point("rtept", fix, name);
        }
        track += &point("trkpt", fix, None);
    }
    let name = xml::escaped(route.vehicle().name());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="Switchback" xmlns="http://www.topografix.com/GPX/1/1">
  <metadata><name>Route for {name}</name><desc>Heights are {ABOVE_SEA}</desc></metadata>
{marks}  <rte><name>Turns for {name}</name>
{turns}  </rte>
  <trk><name>Route for {name}</name><trkseg>
{track}  </trkseg></trk>
</gpx>
"#
    )
}
