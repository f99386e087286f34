//! GPX 1.1: the turns as a route, and the path as a track, which no device recalculates along roads.

use super::ABOVE_SEA;
use crate::Route;
use crate::io::xml;
use crate::route::wgs84::Fix;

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
