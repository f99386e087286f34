//! A tank crosses the San Gabriel Mountains. Give a `.json` or `.geojson` path to save the route.

use switchback::{LatLon, Planner, Terrain, Vehicle};

fn main() -> switchback::Result<()> {
    let terrain = Terrain::open("dem/san_gabriel.tif")?;
    let plan = Planner::new(&terrain, Vehicle::tank())
        // The start is on a steep bank, a few metres from ground that a tank can leave.
        .snap_m(10.0)
        .plan(LatLon::new(34.25, -118.15), LatLon::new(34.35, -118.05))?;

    for (name, route) in [("raw", plan.raw()), ("smoothed", plan.route())] {
        let measures = route.measures();
        println!(
            "{name:>8}: {:3} points, {:.0} m, steepest climb {:.1}°, side slope {:.1}°",
            route.len(),
            measures.length_m,
            measures.climb_deg,
            measures.side_slope_deg.unwrap_or(0.0),
        );
    }
    std::env::args_os()
        .nth(1)
        .map_or(Ok(()), |path| plan.save(path))
}
