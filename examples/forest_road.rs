//! Lays out a forest road at a grade of 10% or less, with long legs. Give a path such as `road.kml` to save it.

use switchback::{LatLon, Limit, Planner, Terrain, Vehicle};

fn main() -> switchback::Result<()> {
    let terrain = Terrain::open("dem/st_helens.tif")?;
    let road = Vehicle::road().with(Limit::MinLeg, 100.0);
    let plan = Planner::new(&terrain, road)
        .plan(LatLon::new(46.145, -122.20), LatLon::new(46.165, -122.19))?;

    let route = plan.route();
    let grade_percent = 100.0 * route.measures().climb_deg.to_radians().tan();
    println!(
        "{} legs, {:.0} m, steepest climb {grade_percent:.1}%",
        route.len() - 1,
        route.length_m()
    );
    std::env::args_os()
        .nth(1)
        .map_or(Ok(()), |path| plan.save(path))
}
