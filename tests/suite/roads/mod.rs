//! Routes that a driver would follow, and roads that an engineer would cost.

mod alignment;
mod alternatives;
#[cfg(feature = "cli")]
mod commands;
mod curves;
mod destinations;
mod earthwork;
mod figures;
mod footprint;
mod snapping;

use switchback::nalgebra::Point3;
use switchback::{Frame, MapPoint, Terrain};

/// A square of ground whose height is a function of x and y, in metres from its lower left corner.
fn ground(
    side_m: f64,
    cell_m: f64,
    height_m: impl Fn(f64, f64) -> f64 + Send + Sync + 'static,
) -> Terrain {
    let cells = (side_m / cell_m).round() as usize;
    Terrain::from_fn(
        Frame::local(cells, cells, cell_m).unwrap(),
        move |column, row| {
            height_m(
                (column as f64 + 0.5) * cell_m,
                side_m - (row as f64 + 0.5) * cell_m,
            ) as f32
        },
    )
}

fn at(x: f64, y: f64) -> MapPoint {
    MapPoint::new(x, y)
}

fn path(points: &[[f64; 3]]) -> Vec<Point3<f64>> {
    points.iter().map(|&point| point.into()).collect()
}

/// A hillside that rises to the north, with spurs and gullies across it.
fn hillside() -> Terrain {
    ground(1200.0, 10.0, |x, y| {
        0.2 * y + 9.0 * (x / 70.0).sin() + 4.0 * (y / 55.0 + x / 130.0).cos()
    })
}
