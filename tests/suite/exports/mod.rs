//! Routes in other programs' formats: out, and back in.

#[cfg(feature = "cli")]
mod commands;
mod foreign;
mod other_readers;
mod round_trip;

use switchback::nalgebra::Point3;
use switchback::{Crs, Frame, Terrain, read_route};

use crate::support::in_repository;

const FORMATS: [&str; 6] = ["geojson", "gpx", "kml", "csv", "plan", "waypoints"];

fn st_helens() -> Terrain {
    Terrain::open(in_repository("dem/st_helens.tif")).unwrap()
}

fn frame(side: usize, [x, y]: [f64; 2], cell: f64, crs: &str) -> Frame {
    Frame::new(
        side,
        side,
        [x, cell, 0.0, y, 0.0, -cell],
        Some(Crs::parse(crs).unwrap()),
    )
    .unwrap()
}

/// In degrees, from 10 E 47 N. The ground is 1000 m at 10.1 E, and rises 100 m with each tenth of a degree east.
fn ramp() -> Terrain {
    Terrain::from_fn(
        frame(101, [9.995, 47.005], 0.01, "EPSG:4326"),
        |column, _| 900.0 + 10.0 * column as f32,
    )
}

/// The file has no extension, so only its content tells its format.
fn read(content: impl AsRef<[u8]>, terrain: &Terrain) -> switchback::Result<Vec<Point3<f64>>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    read_route(&file, terrain)
}
