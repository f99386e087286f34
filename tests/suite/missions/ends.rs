//! Where a mission takes off and lands.

use switchback::{MissionOptions, Trip, Zone};

use super::*;

#[test]
fn a_start_is_snapped_far_enough_out_of_a_zone_for_the_mission() {
    let planner = drone(&plain()).avoid_zones([Zone::circle(at(-1000.0, 0.0), 100.0)]);
    let (trip, options) = (
        Trip::new(at(-950.0, 0.0), at(1000.0, 0.0)),
        MissionOptions::new(),
    );
    assert!(planner.plan_mission(&trip, &options).is_err());
    let plan = planner
        .clone()
        .snap_m(100.0)
        .plan_mission(&trip, &options)
        .unwrap();
    let from_centre_m = (plan.route().points()[0] - above(-1000.0, 0.0, 0.0)).norm();
    assert!((102.0..125.0).contains(&from_centre_m), "{from_centre_m}");
    assert_eq!(
        names(
            &planner
                .check_mission(&reopened(plan.mission(), "plan"))
                .unwrap()
        ),
        NONE
    );
}

#[test]
fn a_steep_take_off_is_named_with_the_nearest_flatter_ground() {
    let bank = ground(|east_m, _| east_m.clamp(-100.0, 200.0) * 20_f64.to_radians().tan());
    let warnings = |east_m| {
        let plan = drone(&bank).plan_mission(
            &Trip::new(at(east_m, 0.0), at(-1000.0, 0.0)),
            &MissionOptions::new(),
        );
        let notes = Vec::from_iter(plan.unwrap().notes().iter().map(ToString::to_string));
        Vec::from_iter(notes.into_iter().filter(|note| note.contains("slopes")))
    };
    assert_eq!(warnings(-500.0), NONE);
    let [warning] = &warnings(0.0)[..] else {
        panic!("{:?}", warnings(0.0))
    };
    assert!(warning.contains("take-off slopes at 20°"), "{warning}");
    assert!(
        warning.contains("100 m away") || warning.contains("110 m away"),
        "{warning}"
    );
}
