//! Lays out a forest road at a grade of 10% or less: the shortest, and the one that moves least earth.
//! Give a path such as `road.png`, `road.dxf` or `road.csv` to save the second.

use switchback::{LatLon, Limit, Objective, Plan, Planner, Terrain, Vehicle};

fn main() -> switchback::Result<()> {
    let terrain = Terrain::open("dem/st_helens.tif")?;
    let road = Vehicle::road()
        .with(Limit::TurnRadius, 18.0)
        .with_setting("max-curve-grade", "6%")?;
    let plan_for = |objective: Objective| -> switchback::Result<Plan> {
        let planner = Planner::new(&terrain, road.clone().minimizing(objective));
        let plan = planner.plan(LatLon::new(46.145, -122.20), LatLon::new(46.165, -122.19))?;
        let measures = plan.route().measures();
        println!(
            "least {:<9}  {:.0} m, cut {:.0} m³, fill {:.0} m³, {} hairpins, steepest climb {:.1}%",
            objective.name(),
            measures.length_m,
            measures.cut_m3.unwrap_or_default(),
            measures.fill_m3.unwrap_or_default(),
            measures.hairpins.unwrap_or_default(),
            100.0 * measures.climb_deg.to_radians().tan(),
        );
        Ok(plan)
    };
    plan_for(Objective::Distance)?;
    let plan = plan_for(Objective::Earthwork)?;
    std::env::args_os()
        .nth(1)
        .map_or(Ok(()), |path| plan.save(path))
}
