//! The view's state and its panels, driven by the events that a window would send.

#[cfg(feature = "cli")]
mod command;
mod editing;
mod panels;
mod rig;
mod saving;
mod showing;

use switchback::{Crs, Frame, GridPoint, Planner, Terrain, Trip, Vehicle};

use crate::viewer::Viewer;
use rig::Rig;

const WEST: GridPoint = GridPoint::new(10.0, 40.0);
const EAST: GridPoint = GridPoint::new(70.0, 40.0);
const NORTH: GridPoint = GridPoint::new(40.0, 15.0);
const SOUTH: GridPoint = GridPoint::new(40.0, 68.0);
const PEAK: GridPoint = GridPoint::new(40.0, 40.0);
const PLAIN_M: f64 = 500.0;

/// A plain of 10 m cells with a cone 80 m high that is too steep for a rover. Its foot is 10 cells from its middle.
fn cone() -> Terrain {
    let height_m = |column: usize, row: usize| {
        let off_cells = (column as f32 - 40.0).hypot(row as f32 - 40.0);
        PLAIN_M as f32 + (10.0 - off_cells).max(0.0) * 8.0
    };
    let utm = Crs::parse("EPSG:32632").unwrap();
    let transform = [500e3, 10.0, 0.0, 5200e3, 0.0, -10.0];
    Terrain::from_fn(Frame::new(81, 81, transform, Some(utm)).unwrap(), height_m)
}

fn planner(vehicle: Vehicle) -> Planner {
    Planner::new(&cone(), vehicle)
}

/// A view of the trip from west to east.
fn across(planner: Planner) -> Rig {
    Rig::new(Viewer::new(planner).trip(Trip::new(WEST, EAST)))
}

/// The corners of a strip between two columns, which reaches beyond the terrain.
fn strip(west: f64, east: f64) -> [GridPoint; 4] {
    [(west, -5.0), (east, -5.0), (east, 85.0), (west, 85.0)]
        .map(|(column, row)| GridPoint::new(column, row))
}
