//! The search ranks routes by the wind on each course.

use switchback::{Planner, Trip, Vehicle, Wind, Zone};

use crate::support::{cell, flat};

#[test]
fn the_quicker_way_round_an_obstacle_depends_on_the_wind() {
    // In still air the two ways are within 1% of each other.
    let wedge = Zone::new([cell(50, 20), cell(22, 72), cell(45, 45)]);
    let (from, to) = (cell(20, 50), cell(80, 50));
    for (wind, goes_north) in [(270.0, true), (90.0, true), (0.0, false), (180.0, false)] {
        for objective in ["time", "energy"] {
            let vehicle = Vehicle::air()
                .in_wind(Wind::new(wind, 14.0).unwrap())
                .with_setting("minimize", objective)
                .unwrap();
            let planner = Planner::new(&flat(100, 100), vehicle).avoid_zones([wedge.clone()]);
            let plan = planner.plan(from, to).unwrap();
            let is_north = plan.route().profile().iter().any(|it| it.at.row < 25.0);
            assert_eq!(is_north, goes_north, "{wind}, {objective}");
            let other_way = if goes_north {
                cell(22, 73)
            } else {
                cell(50, 19)
            };
            assert!(
                plan.route().cost()
                    < planner
                        .plan_trip(&Trip::new(from, to).via(other_way))
                        .unwrap()
                        .route()
                        .cost()
            );
        }
    }
}
