//! What is advised after a failed mission gives a mission.

use switchback::{Diagnosis, Error, Limit, MissionOptions, Remedy, Trip, Vehicle, Zone};

use super::*;

fn across() -> Trip {
    Trip::new(at(-400.0, 0.0), at(400.0, 0.0))
}

/// A wall from edge to edge, with its top at 600 m above the sea.
fn under_a_ceiling(ceiling_m: f64) -> Planner {
    let wall = Zone::barrier([at(0.0, -4000.0), at(0.0, 4000.0)]).top_m(600.0);
    let vehicle = Vehicle::air().with(Limit::Ceiling, ceiling_m);
    Planner::new(&plain(), vehicle).avoid_zones([wall])
}

fn diagnosis(planner: &Planner, options: &MissionOptions) -> Diagnosis {
    let Err(Error::NoRoute(failure)) = planner.plan_mission(&across(), options) else {
        panic!("there should be no mission")
    };
    planner
        .explain_mission(&across(), options, &failure)
        .unwrap()
}

#[test]
fn an_advised_ceiling_leaves_room_for_the_allowance() {
    let options = MissionOptions::new();
    // Under the first there is no route. The second has one, which touches both the wall and the ceiling.
    for (ceiling_m, has_explanation) in [(560.0, true), (600.0, false)] {
        let why = diagnosis(&under_a_ceiling(ceiling_m), &options);
        assert_eq!(
            why.remedies(),
            [Remedy::Limits(vec![(Limit::Ceiling, 610.0)])]
        );
        assert!(
            why.failure().reason().plain().contains("`ceiling = 610`"),
            "{}",
            why.failure()
        );
        assert_eq!(why.explanation().is_some(), has_explanation);
    }
    assert!(
        under_a_ceiling(610.0)
            .plan_mission(&across(), &options)
            .is_ok()
    );
}

#[test]
fn a_change_that_gives_only_a_route_is_not_advised() {
    let slab = Zone::circle(at(400.0, 0.0), 100.0)
        .floor_m(PLAIN_M + 5.0)
        .top_m(PLAIN_M + 15.0);
    let vehicle = Vehicle::air().with_limits(&[(Limit::Ceiling, 560.0), (Limit::Clearance, 50.0)]);
    let planner = under_a_ceiling(560.0)
        .with_vehicle(vehicle)
        .avoid_zones([slab]);
    let why = diagnosis(&planner, &MissionOptions::new());
    assert_eq!(why.remedies(), []);
    assert_eq!(why.explanation().unwrap().working_limits(), []);
    assert!(
        why.failure()
            .reason()
            .plain()
            .contains("no mission was found"),
        "{}",
        why.failure()
    );
}
