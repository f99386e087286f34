//! Writes KML: each route at its altitudes or draped on the ground, with its waypoints and the zones near it.

use nalgebra::Point2;

use super::ABOVE_SEA;
use crate::io::xml;
use crate::picture::palette::{Rgb, ZONE, sortie_colour};
use crate::route::wgs84::{self, Fix};
use crate::route::{Route, Waypoint};

/// Google Earth is slow with more of either.
const MOST_ZONES: usize = 1000;
const MOST_WAYPOINTS: usize = 1000;
const ON_THE_GROUND: &str = "<tessellate>1</tessellate><altitudeMode>clampToGround</altitudeMode>";

/// A route, its line in WGS84 and its waypoints.
pub(super) type Part<'a> = (&'a Route, Vec<Fix>, Vec<Waypoint>);

/// With several parts, each is a sortie.
pub(super) fn write(parts: &[Part]) -> String {
    let mut body = String::new();
    for (index, (route, line, waypoints)) in parts.iter().enumerate() {
        let name = match parts.len() {
            1 => format!("Route for {}", xml::escaped(route.vehicle().name())),
            _ => format!("Sortie {}", index + 1),
        };
        body += &placemark(&name, sortie_colour(index), route, line);
        let marks = waypoints
            .iter()
            .take(MOST_WAYPOINTS)
            .filter_map(|it| waypoint(route, it));
        body += &folder(&format!("{name}: waypoints"), marks.collect());
    }
    body.extend(
        parts
            .first()
            .map(|(route, ..)| folder("Zones", zones(route))),
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<kml xmlns=\"http://www.opengis.net/kml/2.2\"><Document>\n{body}</Document></kml>\n"
    )
}

fn style([red, green, blue]: Rgb) -> String {
    format!(
        "<Style><LineStyle><color>ff{blue:02x}{green:02x}{red:02x}</color><width>3</width></LineStyle></Style>"
    )
}

fn folder(name: &str, placemarks: String) -> String {
    match placemarks.is_empty() {
        true => placemarks,
        false => format!("  <Folder><name>{name}</name>\n{placemarks}  </Folder>\n"),
    }
}

/// The reader passes over what is marked so.
fn for_show(kind: &str) -> String {
    format!("<ExtendedData><Data name=\"switchback\"><value>{kind}</value></Data></ExtendedData>")
}

fn placemark(name: &str, colour: Rgb, route: &Route, line: &[Fix]) -> String {
    let (placing, drawn) = match route.vehicle().has_own_heights() {
        true => ("<altitudeMode>absolute</altitudeMode>", ""),
        false => (ON_THE_GROUND, ". The line is drawn on the ground"),
    };
    let tuple = |fix: &Fix| match fix.altitude_m.is_finite() {
        true => format!("        {},{},{}\n", fix.at.lon, fix.at.lat, fix.altitude_m),
        false => format!("        {},{}\n", fix.at.lon, fix.at.lat),
    };
    let (style, tuples) = (style(colour), String::from_iter(line.iter().map(tuple)));
    format!(
        r#"  <Placemark>
    <name>{name}</name>
    <description>Heights are {ABOVE_SEA}{drawn}</description>
    {style}
    <LineString>
      {placing}
      <coordinates>
{tuples}      </coordinates>
    </LineString>
  </Placemark>
"#
    )
}

fn lon_lat(route: &Route, cells: Point2<f64>) -> Option<String> {
    let at = wgs84::lat_lon(route.terrain().frame(), cells)?;
    Some(format!("{:.7},{:.7}", at.lon, at.lat))
}

fn waypoint(route: &Route, waypoint: &Waypoint) -> Option<String> {
    let place = lon_lat(
        route,
        route.terrain().frame().point_to_grid(waypoint.at).xy(),
    )?;
    let point = match route.vehicle().has_own_heights() {
        true => format!(
            "<altitudeMode>absolute</altitudeMode><coordinates>{place},{:.2}</coordinates>",
            waypoint.at.z
        ),
        false => format!("<coordinates>{place}</coordinates>"),
    };
    Some(format!(
        "    <Placemark><name>{}</name>{}<Point>{point}</Point></Placemark>\n",
        waypoint.number,
        for_show("waypoint")
    ))
}

/// Their outlines, on the ground.
fn zones(route: &Route) -> String {
    let mut placemarks = String::new();
    for figure in route.obstacles().zones.figures().iter().take(MOST_ZONES) {
        let loops =
            figure.rings.iter().flatten().map(|corners| {
                Vec::from_iter(corners.iter().chain(corners.first()).map(|it| it.at))
            });
        let line = |line: Vec<Point2<f64>>| {
            let tuples =
                Vec::from_iter(line.into_iter().filter_map(|at| lon_lat(route, at))).join(" ");
            format!("<LineString>{ON_THE_GROUND}<coordinates>{tuples}</coordinates></LineString>")
        };
        placemarks += &format!(
            "    <Placemark><name>{}</name><description>{}</description>{}{}<MultiGeometry>{}</MultiGeometry></Placemark>\n",
            xml::escaped(figure.name.as_deref().unwrap_or("Zone")),
            figure.extent,
            style(ZONE),
            for_show("zone"),
            String::from_iter(loops.chain(figure.lines.iter().cloned()).map(line)),
        );
    }
    placemarks
}
