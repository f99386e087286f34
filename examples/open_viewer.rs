//! Opens the viewer on a flight across Mount St. Helens.

use switchback::{LatLon, Planner, Result, Terrain, Trip, Vehicle};

fn main() -> Result<()> {
    let terrain = Terrain::open("dem/st_helens.tif")?;
    let trip = Trip::new(
        LatLon::new(46.2005, -122.2420),
        LatLon::new(46.2005, -122.1350),
    );
    Planner::new(&terrain, Vehicle::helicopter()).view(&trip)
}
