//! Flies a multirotor round a closed zone, 30 to 120 m above the ground, and writes a mission for QGroundControl.
//! The file is `mission.plan`, unless you give another path.

use switchback::{LatLon, MissionOptions, Planner, Terrain, Trip, Vehicle, Zone};

fn main() -> switchback::Result<()> {
    let terrain = Terrain::open("dem/san_gabriel.tif")?;
    let corners = [
        (34.257, -118.143),
        (34.257, -118.137),
        (34.263, -118.137),
        (34.263, -118.143),
    ];
    let closed = Zone::new(corners.map(|(lat, lon)| LatLon::new(lat, lon)));
    let planner = Planner::new(&terrain, Vehicle::multirotor()).avoid_zones([closed]);
    let trip = Trip::new(LatLon::new(34.25, -118.15), LatLon::new(34.27, -118.13));
    let plan = planner.plan_mission(&trip, &MissionOptions::new())?;

    let path = std::env::args()
        .nth(1)
        .unwrap_or_else(|| "mission.plan".to_owned());
    for note in plan.save(&path)? {
        eprintln!("{note}");
    }
    let route = plan.route();
    println!(
        "{path}: {} items, {:.0} m, {:.1} min",
        plan.mission().item_count(),
        route.length_m(),
        route.cost() / 60.0
    );
    Ok(())
}
