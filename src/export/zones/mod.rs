//! Zones from GeoJSON, KML and KMZ files.

mod geojson;
mod heights;
mod kml;

use std::path::Path;

use self::heights::Heights;
use crate::text::{decode, read_bytes};
use crate::{Error, LatLon, Result, Zone};

const ZIP: &[u8] = b"PK\x03\x04";

impl Zone {
    /// Reads every polygon of a GeoJSON, KML or KMZ file, told apart by content.
    ///
    /// The properties `floor_m` and `top_m` are altitudes above sea level; without them a zone is closed at every
    /// height. Lines, lone points and heights above the ground are errors, since to drop them would open closed ground.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        parse(&read_bytes(path.as_ref())?).map_err(|problem| Error::file(path, problem))
    }

    /// Whether a file looks like one of polygons, and not like a raster.
    #[cfg(feature = "cli")]
    pub(crate) fn is_in(path: &Path) -> bool {
        use std::io::Read;
        let (Ok(file), mut start) = (std::fs::File::open(path), Vec::new()) else {
            return false;
        };
        if (&file).take(4096).read_to_end(&mut start).is_ok() && start.starts_with(ZIP) {
            let Ok(mut archive) = zip::ZipArchive::new(file) else {
                return false;
            };
            let is_kml = |name: &[u8]| name.to_ascii_lowercase().ends_with(b".kml");
            return (0..archive.len()).any(|index| {
                archive
                    .by_index(index)
                    .is_ok_and(|file| is_kml(file.name_raw()))
            });
        }
        // The cut may split a letter, and the start would then not be read as UTF-8.
        decode(start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start))
            .trim_start()
            .starts_with(['{', '[', '<'])
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<Zone>, String> {
    let text = if bytes.starts_with(ZIP) {
        decode(&super::kml::unzip(bytes)?)
    } else {
        decode(bytes)
    };
    let zones = match text.trim_start() {
        text if text.starts_with(['{', '[']) => geojson::read(text)?,
        text if text.starts_with('<') => kml::read(text)?,
        _ => {
            return Err(
                "is not GeoJSON, KML or KMZ. Convert it with ogr2ogr -t_srs EPSG:4326".to_owned(),
            );
        }
    };
    if zones.is_empty() {
        Err("holds no polygon. Draw the areas to avoid as polygons".to_owned())
    } else {
        Ok(zones)
    }
}

fn has_no_area(kind: &str) -> String {
    format!("a {kind} has no area to avoid. Buffer it into a polygon, or remove it")
}

/// `rings` are the outline and then the holes, in longitude, latitude and whatever follows.
fn zone(rings: &[Vec<Vec<f64>>], heights: Heights) -> Result<Zone, String> {
    let corner = |numbers: &Vec<f64>| match numbers[..] {
        [lon, lat, ..] if lon.abs() <= 360.0 && lat.abs() <= 90.0 => Ok(LatLon::new(lat, lon)),
        [x, y, ..] => Err(format!(
            "{x},{y} is not a longitude and a latitude, in that order. Save the file in WGS84"
        )),
        _ => Err("a corner has fewer than two numbers; write longitude,latitude".to_owned()),
    };
    let mut rings = rings.iter().map(|ring| {
        let mut corners = ring.iter().map(corner).collect::<Result<Vec<_>, _>>()?;
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        match corners.len() {
            count @ 0..3 => Err(format!(
                "an outline has {count} corners; it needs 3 or more"
            )),
            _ => Ok(corners),
        }
    });
    let outline = Zone::new(
        rings
            .next()
            .ok_or("a polygon has no outline. Draw it again, or remove it")??,
    );
    let (floor_m, top_m) = (
        heights.floor_m.unwrap_or(f64::NEG_INFINITY),
        heights.top_m.unwrap_or(f64::INFINITY),
    );
    if floor_m >= top_m {
        return Err(format!(
            "the floor, {floor_m} m, is not under the top, {top_m} m. Correct or remove one"
        ));
    }
    rings.try_fold(outline.floor_m(floor_m).top_m(top_m), |zone, hole| {
        Ok(zone.with_hole(hole?))
    })
}
