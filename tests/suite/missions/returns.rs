//! The autopilot's return is flown from every point of a mission, and a mission is given what makes it safe.

use switchback::{
    Autopilot, Cause, Error, Fault, Limit, MissionOptions, MissionPlan, Parameters, RallyPoint,
    ReturnHazard, Trip, Zone,
};

use super::*;
use crate::support::assert_near;

/// A block 100 m high and 400 m long, midway between home and the middle.
fn butte() -> Terrain {
    ground(|east_m, north_m| {
        100.0 * f64::from((east_m + 1000.0).abs() <= 100.0 && north_m.abs() <= 200.0)
    })
}

/// Round the north of the butte, to behind it.
fn round_the_butte(altitude_m: f64) -> Mission {
    mission(&[
        here(TAKE_OFF, altitude_m),
        go(WAYPOINT, -2000.0, 1000.0, altitude_m),
        go(WAYPOINT, 0.0, 1000.0, altitude_m),
        go(WAYPOINT, 0.0, 0.0, altitude_m),
    ])
}

fn returning_at(altitude_m: f64) -> Parameters {
    Parameters::new().with_return_altitude_m(altitude_m)
}

fn behind_the_butte() -> Trip {
    Trip::new(at(-2000.0, 0.0), at(0.0, 0.0))
}

fn hazards(report: &Report) -> Vec<ReturnHazard> {
    let mut hazards = Vec::from_iter(
        report
            .returns()
            .unwrap()
            .stretches
            .iter()
            .map(|it| it.hazard),
    );
    hazards.dedup();
    hazards
}

fn value(plan: &MissionPlan, name: &str) -> Option<f64> {
    let mut changes = plan.mission().parameter_changes().iter();
    changes.find(|it| it.name == name).map(|it| it.value)
}

#[test]
fn a_return_into_a_hill_is_a_breach_with_its_stretch_and_the_least_safe_altitude() {
    let mission = round_the_butte(50.0)
        .flown_by(Autopilot::ArduPilot)
        .unwrap();
    let report = drone(&butte()).check_mission(&mission).unwrap();
    assert_eq!(names(&report), ["return"]);
    let returns = report.returns().unwrap();
    let stretch = &returns.stretches[0];
    assert_eq!(stretch.hazard, ReturnHazard::Ground);
    // The line from home past the butte's corner meets the last leg 460 m from its end.
    assert_near(stretch.along_m[0], 3540.0, 25.0, "its start");
    assert_near(stretch.along_m[1], 4000.0, 25.0, "its end");
    assert_near(
        returns.least_clearance_m.unwrap(),
        -50.0,
        0.01,
        "the least clearance",
    );
    // The butte and the clearance, in air 15 degrees under the standard 285.55 K, and the allowance.
    let least_m = 130.0 / (1.0 - 15.0 / 285.55_f64) + 2.0;
    assert_eq!(returns.least_safe_altitude_m, Some(least_m.ceil()));
    assert_eq!(returns.altitude_m, Some(15.0));

    let set = mission.with_parameters(returning_at(least_m)).unwrap();
    assert!(
        drone(&butte())
            .check_mission(&set)
            .unwrap()
            .keeps_every_limit()
    );
}

#[test]
fn losing_the_clearance_is_a_breach_only_under_parameters_that_were_given() {
    let (planner, mission) = (drone(&butte()), round_the_butte(110.0));
    let report = planner.check_mission(&mission).unwrap();
    assert_eq!(names(&report), NONE);
    assert_eq!(hazards(&report), [ReturnHazard::Clearance]);
    let given = planner
        .check_mission(&mission.with_parameters(returning_at(20.0)).unwrap())
        .unwrap();
    let fault = given.breaches()[0].fault;
    assert!(
        matches!(fault, Fault::Return { clearance_m, .. } if (clearance_m - 10.0).abs() < 0.01),
        "{fault:?}"
    );
}

#[test]
fn a_rally_point_takes_the_return_if_the_autopilot_would_go_there() {
    let faults = |east_m, autopilot| {
        let mission = round_the_butte(50.0)
            .with_rally_points([RallyPoint {
                at: at(east_m, 250.0),
                altitude_m: 0.0,
            }])
            .unwrap();
        names(
            &drone(&butte())
                .check_mission(&mission.flown_by(autopilot).unwrap())
                .unwrap(),
        )
    };
    assert_eq!(faults(0.0, Autopilot::ArduPilot), NONE);
    // ArduCopter heeds none that is over 300 m away, and PX4 has no such limit.
    assert_eq!(faults(400.0, Autopilot::ArduPilot), ["return"]);
    assert_eq!(faults(400.0, Autopilot::Px4), NONE);
}

#[test]
fn zones_crossed_and_the_point_of_no_return_are_reported() {
    let zoned = drone(&plain()).avoid_zones([Zone::circle(at(-1000.0, 0.0), 100.0).named("Farm")]);
    let report = zoned.check_mission(&round_the_butte(50.0)).unwrap();
    assert_eq!(report.returns().unwrap().zones_crossed, ["Farm"]);

    let out = mission(&[here(TAKE_OFF, 50.0), go(WAYPOINT, 2000.0, 0.0, 50.0)])
        .flown_by(Autopilot::ArduPilot)
        .unwrap();
    let out_wh = drone(&plain())
        .check_mission(&out)
        .unwrap()
        .measures()
        .energy_j
        / 3600.0;
    let vehicle = Vehicle::multirotor()
        .with_battery_wh(out_wh * 1.25)
        .with_reserve(0.0);
    let report = Planner::new(&plain(), vehicle).check_mission(&out).unwrap();
    assert_near(
        report.battery_left_percent().unwrap(),
        20.0,
        0.1,
        "the battery left",
    );
    // Out and back over a share of the 4 km takes twice that share, and a little more to climb and land.
    let turn_back_m = report
        .returns()
        .unwrap()
        .point_of_no_return()
        .unwrap()
        .along_m[0];
    assert!((2000.0..2500.0).contains(&turn_back_m), "{turn_back_m}");
}

/// The least clearance of a straight, level return from any metre of a flight, by sampling the ground.
fn least_return_clearance_m(terrain: &Terrain, flight: &[Point3<f64>], altitude_m: f64) -> f64 {
    let (home, mut least_m) = (flight[0], f64::INFINITY);
    let ground_m = |at: Point3<f64>| {
        terrain
            .height_m(terrain.frame().point_to_grid(at).xy().into())
            .unwrap()
    };
    let along = |from: Point3<f64>, to: Point3<f64>| {
        let steps = ((to - from).norm() / 7.0).ceil();
        (0..=steps as u32).map(move |step| from + (to - from) * (f64::from(step) / steps.max(1.0)))
    };
    for start in flight
        .array_windows()
        .flat_map(|&[from, to]| along(from, to))
    {
        if (start - home).xy().norm() > 100.0 {
            let level_m = start.z.max(home.z + altitude_m);
            least_m = along(start, home)
                .map(|at| level_m - ground_m(at))
                .fold(least_m, f64::min);
        }
    }
    least_m
}

#[test]
fn planned_missions_return_safely_by_an_independent_sampling() {
    let mut rng = fastrand::Rng::with_seed(21);
    let mut raised = 0;
    for _ in 0..6 {
        let [east, north] = [(); 2].map(|()| 150.0 + 200.0 * rng.f64());
        let hills =
            ground(move |east_m, north_m| 90.0 * (east_m / east).sin() * (north_m / north).cos());
        let [from, via, to] =
            [(); 3].map(|()| at(2000.0 * rng.f64() - 1000.0, 2000.0 * rng.f64() - 1000.0));
        let plan = drone(&hills)
            .plan_mission(&Trip::new(from, to).via(via), &MissionOptions::new())
            .unwrap();
        let px4_m = value(&plan, "RTL_RETURN_ALT").unwrap_or(30.0);
        let ardupilot_m = value(&plan, "RTL_ALT").map_or(15.0, |cm| cm / 100.0);
        for altitude_m in [px4_m, ardupilot_m] {
            let least_m = least_return_clearance_m(&hills, plan.route().points(), altitude_m);
            assert!(least_m >= 30.0, "{least_m} m at {altitude_m} m");
        }
        if ardupilot_m > 60.0 {
            raised += 1;
            let lower_m =
                least_return_clearance_m(&hills, plan.route().points(), 0.9 * ardupilot_m - 6.0);
            assert!(lower_m < 30.0, "{ardupilot_m} m is more than is needed");
        }
    }
    assert!(raised >= 2, "{raised}");
}

#[test]
fn a_mission_goes_on_without_its_link_where_a_return_would_cross_a_zone() {
    let plan = |planner: Planner| {
        planner
            .plan_mission(&behind_the_butte(), &MissionOptions::new())
            .unwrap()
    };
    assert_eq!(value(&plan(drone(&plain())), "FS_OPTIONS"), None);
    let zoned = plan(drone(&plain()).avoid_zones([Zone::circle(at(-1000.0, 0.0), 200.0)]));
    assert_eq!(value(&zoned, "FS_OPTIONS").unwrap() as u32 & 1, 1);
    assert_eq!(value(&zoned, "COM_RCL_EXCEPT"), Some(1.0));
    // Only the mission's own areas, with no circle round home and no top.
    assert_eq!(value(&zoned, "FENCE_TYPE"), Some(4.0));
}

#[test]
fn dji_is_given_a_return_altitude_and_litchi_must_be_said_to_have_one() {
    let plan = |autopilot, parameters| {
        let options = MissionOptions::new()
            .autopilot(autopilot)
            .parameters(parameters);
        drone(&ridge()).plan_mission(&Trip::new(at(-900.0, 0.0), at(900.0, 0.0)), &options)
    };
    let dji = reopened(
        plan(Autopilot::Dji, Parameters::new()).unwrap().mission(),
        "kmz",
    );
    let report = drone(&ridge()).check_mission(&dji).unwrap();
    assert_eq!(names(&report), NONE);
    assert_eq!(report.returns().unwrap().altitude_m, Some(140.0));

    for too_low in [Parameters::new(), returning_at(100.0)] {
        let Err(Error::NoRoute(why)) = plan(Autopilot::Litchi, too_low) else {
            panic!("Litchi's mission was not refused");
        };
        assert_eq!(why.cause(), Cause::Return);
        assert!(
            why.reason().plain().contains("140 m"),
            "{}",
            why.reason().plain()
        );
    }
    assert!(plan(Autopilot::Litchi, returning_at(140.0)).is_ok());
}

#[test]
fn a_safe_return_changes_the_flight_and_no_return_parameter() {
    let options = MissionOptions::new().safe_return(true);
    let round_trip = Trip::new(at(-2000.0, 0.0), at(-2000.0, 0.0)).via(at(0.0, 0.0));
    let high = Planner::new(&butte(), Vehicle::multirotor().with(Limit::MaxAgl, 200.0));
    let plan = high.plan_mission(&round_trip, &options).unwrap();
    assert_eq!(
        (value(&plan, "RTL_ALT"), value(&plan, "RTL_RETURN_ALT")),
        (None, None)
    );
    assert!(least_return_clearance_m(&butte(), plan.route().points(), 15.0) >= 30.0);

    // Under 120 m, nothing that is behind the butte can clear it.
    let Err(Error::NoRoute(why)) = drone(&butte()).plan_mission(&round_trip, &options) else {
        panic!("a mission was found");
    };
    assert_eq!(why.cause(), Cause::Return);
}

#[test]
fn an_aeroplane_that_cannot_climb_over_the_ground_returns_along_its_mission() {
    const RETURN_PATH_START: u16 = 188;
    let wall = ground(|east_m, north_m| {
        (600.0 - 2.0 * east_m.abs()).max(0.0) * f64::from(north_m < 800.0)
    });
    let planner = Planner::new(&wall, Vehicle::fixed_wing());
    let trip = Trip::new(at(-900.0, -500.0), at(900.0, -500.0));
    let plan = |options: MissionOptions| planner.plan_mission(&trip, &options).unwrap();
    let is_marked = |plan: &MissionPlan| {
        rows(plan.mission())
            .iter()
            .any(|row| row.command == RETURN_PATH_START)
    };

    let ardupilot = plan(MissionOptions::new().autopilot(Autopilot::ArduPilot));
    assert!(is_marked(&ardupilot));
    assert_eq!(value(&ardupilot, "RTL_AUTOLAND"), Some(4.0));
    let px4 = plan(MissionOptions::new().autopilot(Autopilot::Px4));
    assert!(!is_marked(&px4));
    for plan in [ardupilot, px4, plan(MissionOptions::new())] {
        assert_eq!(
            names(
                &planner
                    .check_mission(&reopened(plan.mission(), "plan"))
                    .unwrap()
            ),
            NONE
        );
    }
}
