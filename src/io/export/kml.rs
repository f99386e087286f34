//! Writes KML: a line at its altitudes, or draped on the ground.

use super::ABOVE_SEA;
use crate::Route;
use crate::io::xml;
use crate::route::wgs84::Fix;

pub(super) fn write(route: &Route, line: &[Fix]) -> String {
    let (placing, drawn) = if route.vehicle().has_own_heights() {
        ("<altitudeMode>absolute</altitudeMode>", "")
    } else {
        (
            "<tessellate>1</tessellate><altitudeMode>clampToGround</altitudeMode>",
            ". The line is drawn on the ground",
        )
    };
    let tuple = |fix: &Fix| {
        let height = if fix.altitude_m.is_finite() {
            format!(",{}", fix.altitude_m)
        } else {
            String::new()
        };
        format!("        {},{}{height}\n", fix.at.lon, fix.at.lat)
    };
    let (name, tuples) = (
        xml::escaped(route.vehicle().name()),
        line.iter().map(tuple).collect::<String>(),
    );
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document>
  <Placemark>
    <name>Route for {name}</name>
    <description>Heights are {ABOVE_SEA}{drawn}</description>
    <Style><LineStyle><color>ff1a8cff</color><width>3</width></LineStyle></Style>
    <LineString>
      {placing}
      <coordinates>
{tuples}      </coordinates>
    </LineString>
  </Placemark>
</Document></kml>
"#
    )
}
