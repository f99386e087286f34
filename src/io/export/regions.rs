//! Regions as GeoJSON (RFC 7946): a MultiPolygon each, in WGS84.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::analysis::Region;
use crate::error::{Error, Result};
use crate::geometry::is_anticlockwise;
use crate::io::output::{Output, Staged};
use crate::message::{Setting, message};
use crate::route::wgs84;
use crate::terrain::{Frame, MapPoint};

/// Degrees are written to a tenth of a millimetre.
const STEPS_PER_DEGREE: f64 = 1e9;
const TURN_DEG: f64 = 360.0;

/// Longitudes and latitudes.
type Ring = Vec<[f64; 2]>;

#[derive(Serialize)]
#[serde(tag = "type")]
struct FeatureCollection {
    features: Vec<Feature>,
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature {
    properties: Value,
    geometry: Option<MultiPolygon>,
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct MultiPolygon {
    coordinates: Vec<Vec<Ring>>,
}

/// Refuses a GeoJSON file for a DEM that has no place on a globe.
pub(crate) fn require_crs(path: &Path, frame: &Frame) -> Result<()> {
    middle_lon(frame).map(drop).ok_or_else(|| no_crs(path))
}

fn middle_lon(frame: &Frame) -> Option<f64> {
    wgs84::lat_lon(frame, (frame.last() / 2.0).into()).map(|at| at.lon)
}

impl Region {
    /// Its polygons as the longitudes and latitudes of a GeoJSON MultiPolygon. `frame` is that of its terrain.
    /// `None` if that has no place on a globe.
    pub fn in_wgs84(&self, frame: &Frame) -> Option<Vec<Vec<Vec<[f64; 2]>>>> {
        let middle_lon = middle_lon(frame)?;
        let polygon = |rings: &Vec<_>| in_degrees(frame, rings, middle_lon);
        self.polygons().iter().map(polygon).collect()
    }
}

fn no_crs(path: &Path) -> Error {
    let problem = message!(
        "holds latitude and longitude, and the DEM has no known CRS. Give {}, or write another format",
        Setting::Crs
    );
    Error::file(path, problem)
}

/// Each region has its own properties, an object to which its area is added.
pub(super) fn stage(
    path: &Output,
    frame: &Frame,
    regions: impl IntoIterator<Item = (Region, Value)>,
) -> Result<Staged> {
    require_crs(path, frame)?;
    let feature = |(region, mut properties): (Region, Value)| {
        properties["area_m2"] = region.area_m2().round().into();
        let coordinates = region.in_wgs84(frame)?;
        Some(Feature {
            properties,
            geometry: (!coordinates.is_empty()).then_some(MultiPolygon { coordinates }),
        })
    };
    let features = regions.into_iter().map(feature).collect::<Option<_>>();
    let features = features.ok_or_else(|| no_crs(path))?;
    let mut bytes = serde_json::to_vec(&FeatureCollection { features })
        .map_err(|cause| Error::file(path, cause.to_string()))?;
    bytes.push(b'\n');
    Staged::of_bytes(path, &super::geopackage::as_named(path, bytes)?)
}

/// An outline anticlockwise and its holes clockwise. Longitudes run on past 180 degrees, so that a ring stays whole.
fn in_degrees(frame: &Frame, rings: &[Vec<MapPoint>], middle_lon: f64) -> Option<Vec<Ring>> {
    let position = |&at: &MapPoint| {
        let at = frame.to_lat_lon(at)?;
        let lon = at.lon + ((middle_lon - at.lon) / TURN_DEG).round() * TURN_DEG;
        Some([lon, at.lat].map(|degrees| (degrees * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE))
    };
    let ring = |(index, ring): (usize, &Vec<MapPoint>)| {
        let mut ring = ring.iter().map(position).collect::<Option<Ring>>()?;
        if is_anticlockwise(ring.iter().map(|&corner| corner.into())) != (index == 0) {
            ring.reverse();
        }
        Some(ring)
    };
    rings.iter().enumerate().map(ring).collect()
}
