//! The map around the DEM: zones, airspace, roads and land cover.

mod airspace;
mod files;
#[cfg(feature = "cli")]
mod gdal;
mod geometry;
mod readers;
mod surfaces;

use std::path::PathBuf;

use switchback::nalgebra::Point3;
use switchback::{Frame, LatLon, Loaded, Planner, Terrain, VectorFile, Vehicle, Zone};
use tempfile::TempDir;

/// A square of about 750 m by 1100 m in the middle of [`plain`], as GeoJSON's rings.
const SQUARE: &str = "[[[8.02,47.015],[8.03,47.015],[8.03,47.025],[8.02,47.025],[8.02,47.015]]]";
const MIDDLE: LatLon = LatLon::new(47.02, 8.025);
const GROUND_M: f64 = 500.0;

/// Level ground from 8 to 8.05 east and 47 to 47.04 north.
fn plain() -> Terrain {
    let frame = Frame::new(
        100,
        100,
        [8.0, 0.0005, 0.0, 47.04, 0.0, -0.0004],
        "EPSG:4326".parse().ok(),
    );
    Terrain::from_fn(frame.unwrap(), |_, _| GROUND_M as f32)
}

fn saved(name: &str, content: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    (folder, path)
}

fn zones_in(content: impl AsRef<[u8]>) -> Result<Loaded<Zone>, String> {
    let (_folder, path) = saved("zones", content);
    VectorFile::new(path)
        .zones(&plain())
        .map_err(|error| error.to_string())
}

fn feature(properties: &str, kind: &str, coordinates: &str) -> String {
    format!(
        r#"{{"type":"Feature","properties":{{{properties}}},"geometry":{{"type":"{kind}","coordinates":{coordinates}}}}}"#
    )
}

fn collection(features: &[String]) -> String {
    format!(
        r#"{{"type":"FeatureCollection","features":[{}]}}"#,
        features.join(",")
    )
}

fn placed(terrain: &Terrain, at: LatLon, altitude_m: f64) -> Point3<f64> {
    let map = terrain.frame().from_lat_lon(at).unwrap();
    Point3::new(map.x, map.y, altitude_m)
}

fn is_closed(planner: &Planner, at: LatLon, altitude_m: f64) -> bool {
    let point = placed(planner.terrain(), at, altitude_m);
    !planner.check(&[point, point]).unwrap().is_empty()
}

fn flying_among(zones: Vec<Zone>) -> Planner {
    Planner::new(&plain(), Vehicle::air()).avoid_zones(zones)
}
