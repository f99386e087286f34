//! A helicopter crosses Mount St. Helens: over the crater, then round the mountain under a ceiling.

use switchback::{LatLon, Limit, Planner, Terrain, Vehicle};

fn main() -> switchback::Result<()> {
    let terrain = Terrain::open("dem/st_helens.tif")?;
    let (west, east) = (
        LatLon::new(46.2005, -122.2420),
        LatLon::new(46.2005, -122.1350),
    );
    let low_flyer = Vehicle::helicopter().with(Limit::Ceiling, 1900.0);

    for (title, vehicle) in [
        ("No ceiling", Vehicle::helicopter()),
        ("Under 1900 m", low_flyer),
    ] {
        let plan = Planner::new(&terrain, vehicle).plan(west, east)?;
        let route = plan.route();
        println!(
            "{title}: {:.0} m; {} points became {}",
            route.length_m(),
            plan.raw().len(),
            route.len()
        );
        for point in route.points() {
            println!(
                "  x {:.0}  y {:.0}  altitude {:.0} m",
                point.x, point.y, point.z
            );
        }
    }
    Ok(())
}
