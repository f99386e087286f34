//! Routes that really differ.

use switchback::{Planner, Trip, Vehicle, Zone};

use super::{at, ground};
use crate::support::assert_keeps_limits;

#[test]
fn every_gap_in_a_wall_is_offered_to_any_vehicle() {
    let flat = ground(2000.0, 20.0, |_, _| 0.0);
    let wall = |from_m: f64, to_m: f64| {
        Zone::new([
            at(990.0, from_m),
            at(1010.0, from_m),
            at(1010.0, to_m),
            at(990.0, to_m),
        ])
    };
    let walls = [
        wall(-50.0, 300.0),
        wall(400.0, 950.0),
        wall(1050.0, 1400.0),
        wall(1500.0, 2050.0),
    ];
    let trip = Trip::new(at(200.0, 1000.0), at(1800.0, 1000.0));
    for vehicle in [
        Vehicle::truck(),
        Vehicle::hiker(),
        Vehicle::road(),
        Vehicle::air(),
    ] {
        let planner = Planner::new(&flat, vehicle.clone()).avoid_zones(walls.clone());
        let plan = planner
            .with_alternatives(planner.plan_trip(&trip).unwrap(), &trip, 4)
            .unwrap();
        let gap = |route: &switchback::Route| {
            assert_keeps_limits(&planner, route);
            let [from, to] = route
                .points()
                .array_windows()
                .find(|[_, to]| to.x >= 1000.0)
                .unwrap();
            (from.lerp(to, (1000.0 - from.x) / (to.x - from.x)).y / 500.0).round()
        };
        let gaps = Vec::from_iter(
            [plan.route()]
                .into_iter()
                .chain(plan.alternatives())
                .map(gap),
        );
        // A gap may be offered twice, with different ways to it.
        let first_through = [2.0, 3.0, 1.0].map(|gap| gaps.iter().position(|&it| it == gap));
        assert!(
            first_through[0] == Some(0) && first_through.is_sorted(),
            "{}: {gaps:?}",
            vehicle.name()
        );
    }
}
