//! KML and KMZ: a line at its altitudes, or draped on the ground.

use std::io::{Cursor, Read};

use nalgebra::Point3;
use roxmltree::Node;

use super::{ABOVE_SEA, finite, only};
use crate::route::wgs84::{self, Fix};
use crate::track::Line;
use crate::xml;
use crate::{LatLon, Route, Terrain};

const LARGEST_UNZIPPED_BYTES: u64 = 64 << 20;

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

/// The KML inside a KMZ.
pub(super) fn unzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let damaged = |cause: &dyn std::fmt::Display| {
        format!("cannot be read as a KMZ: {cause}. Give the .kml inside it")
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(&cause))?;
    let mut found = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(|cause| damaged(&cause))?;
        let name = file.name_raw().to_ascii_lowercase();
        if name.ends_with(b".kml") && !name.starts_with(b"__macosx") {
            found.push(index);
        }
    }
    let index = only(found, ".kml files")?.ok_or("is a zip file with no .kml in it. Unpack it")?;
    let (file, mut kml) = (
        archive.by_index(index).map_err(|cause| damaged(&cause))?,
        Vec::new(),
    );
    file.take(LARGEST_UNZIPPED_BYTES + 1)
        .read_to_end(&mut kml)
        .map_err(|cause| damaged(&cause))?;
    if kml.len() as u64 > LARGEST_UNZIPPED_BYTES {
        Err(damaged(&"it unpacks to over 64 MiB"))
    } else {
        Ok(kml)
    }
}

/// Each placemark that has lines, with those as its segments, or else the points in order.
pub(super) fn read(root: Node, terrain: &Terrain) -> Result<Vec<Line>, String> {
    let is_line = |node: &Node| matches!(node.tag_name().name(), "LineString" | "Track");
    let points = |part: Node| geometry(part, terrain).map_err(|problem| xml::blame(part, problem));
    let mut lines = Vec::new();
    for placemark in xml::all(root, "Placemark") {
        let segments: Vec<_> = placemark
            .descendants()
            .filter(is_line)
            .map(points)
            .collect::<Result<_, _>>()?;
        let is_track = xml::all(placemark, "Track").next().is_some();
        if !segments.is_empty() {
            let line = Line::in_segments(segments);
            lines.push(if is_track { line.recorded() } else { line });
        }
    }
    if !lines.is_empty() {
        return Ok(lines);
    }
    let marks: Vec<_> = xml::all(root, "Point")
        .map(points)
        .collect::<Result<_, _>>()?;
    if marks.is_empty() {
        return Err(
            "holds no LineString, gx:Track or Points. Export the route as a path".to_owned(),
        );
    }
    Ok(vec![Line::new(marks.concat())])
}

fn geometry(part: Node, terrain: &Terrain) -> Result<Vec<Point3<f64>>, String> {
    let multi_track = part
        .parent()
        .filter(|parent| parent.tag_name().name() == "MultiTrack");
    let mode = xml::child(part, "altitudeMode")
        .or_else(|| xml::child(multi_track?, "altitudeMode"))
        .map(xml::text);
    let altitude_m: fn(&Terrain, Point3<f64>) -> f64 =
        match mode.as_deref().unwrap_or("clampToGround") {
            "absolute" => |_, at| at.z,
            "relativeToGround" | "relativeToSeaFloor" => {
                |terrain, at| at.z + wgs84::ground_m(terrain, at)
            }
            "clampToGround" | "clampToSeaFloor" => |_, _| f64::NAN,
            other => {
                return Err(format!(
                    "altitudeMode is '{other}'; give absolute, relativeToGround or clampToGround"
                ));
            }
        };
    // Some writers put spaces beside the commas within a tuple.
    let listed = xml::child(part, "coordinates")
        .map(xml::text)
        .unwrap_or_default();
    let listed = listed
        .split(',')
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(",");
    let tracked = xml::all(part, "coord").map(|node| {
        xml::text(node)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(",")
    });
    let tuples = listed
        .split_whitespace()
        .map(str::to_owned)
        .chain(tracked)
        .filter(|tuple| !tuple.is_empty());
    let points = tuples.map(|tuple| {
        let (lon, lat, height_m) = match tuple
            .split(',')
            .map(finite)
            .collect::<Option<Vec<_>>>()
            .as_deref()
        {
            Some(&[lon, lat]) => (lon, lat, f64::NAN),
            Some(&[lon, lat, height_m]) => (lon, lat, height_m),
            _ => {
                return Err(format!(
                    "'{tuple:.60}' is not a point; write longitude,latitude,altitude"
                ));
            }
        };
        let at = wgs84::on_map(terrain.frame(), LatLon::new(lat, lon), height_m)?;
        Ok(Point3::new(at.x, at.y, altitude_m(terrain, at)))
    });
    points.collect()
}
