//! The heights that an aircraft really has, by its barometer in cold air and by the terrain data that it carries.

use switchback::{
    Altitude, Cause, Error, InputFile, Limit, MissionOptions, Parameters, Temperature, Trip,
};

use super::*;
use crate::support::assert_near;

/// The standard atmosphere's temperature on the plain.
const STANDARD_C: f64 = 15.0 - 0.0065 * PLAIN_M;

/// A slope from home to a plateau that is 600 m higher.
fn plateau() -> Terrain {
    ground(|east_m, _| ((east_m + 2000.0) / 4.0).clamp(0.0, 600.0))
}

/// 40 m over it all the way, as the altimeter shows it.
fn climb() -> Mission {
    mission(&[
        here(TAKE_OFF, 40.0),
        go(WAYPOINT, 400.0, 0.0, 640.0),
        go(WAYPOINT, 1000.0, 0.0, 640.0),
    ])
}

fn at_temperature(temperature: Temperature) -> Planner {
    Planner::new(
        &plateau(),
        Vehicle::multirotor().at_temperature(temperature),
    )
}

fn with(mission: Mission, parameters: &str) -> Mission {
    let file = InputFile::bytes("aircraft.param", parameters.as_bytes().to_vec());
    mission
        .with_parameters(Parameters::open(file).unwrap())
        .unwrap()
}

#[test]
fn cold_air_lowers_the_true_height_in_proportion() {
    let report = at_temperature(Temperature::Celsius(STANDARD_C - 10.0))
        .check_mission(&climb())
        .unwrap();
    let true_m = 640.0 * (1.0 - 10.0 / (273.15 + STANDARD_C)) - 600.0;
    assert_near(
        report.low_point().unwrap().clearance_m,
        true_m,
        0.05,
        "the least clearance",
    );
    assert!(names(&report).contains(&"clearance"));
}

#[test]
fn half_of_the_clearance_must_be_left_in_air_as_cold_as_it_may_be() {
    // 15 degrees take 34 m of the 40, and 5 take 11.
    assert_eq!(
        flight_faults(&drone(&plateau()).check_mission(&climb()).unwrap()),
        ["temperature"]
    );
    let report = at_temperature(Temperature::Standard)
        .check_mission(&climb())
        .unwrap();
    assert_eq!(flight_faults(&report), NONE);
    let coldest_c = STANDARD_C - 10.0 / 640.0 * (273.15 + STANDARD_C);
    assert_near(
        report.temperatures().unwrap().coldest_c,
        coldest_c,
        1.0,
        "the coldest air that keeps the limits",
    );

    let by_gps = drone(&plateau())
        .check_mission(&with(climb(), "EK3_SRC1_POSZ,3"))
        .unwrap();
    assert_eq!(
        (flight_faults(&by_gps), by_gps.temperatures()),
        (vec![], None)
    );
}

#[test]
fn planned_altitudes_are_corrected_and_a_narrow_band_asks_for_the_temperature() {
    let (trip, options) = (
        Trip::new(at(-2000.0, 0.0), at(1000.0, 0.0)),
        MissionOptions::new(),
    );
    let cold = at_temperature(Temperature::Celsius(STANDARD_C - 30.0));
    let rows = rows(cold.plan_mission(&trip, &options).unwrap().mission());
    let last = rows.iter().rfind(|row| row.command == WAYPOINT).unwrap();
    let true_m = |colder_k: f64| last.altitude_m * (1.0 - colder_k / (273.15 + STANDARD_C)) - 600.0;
    assert!(true_m(35.0) >= 30.0 && true_m(25.0) <= 120.0, "{last:?}");

    let narrow = Vehicle::multirotor().with(Limit::MaxAgl, 48.0);
    let Err(Error::NoRoute(why)) =
        Planner::new(&plateau(), narrow.clone()).plan_mission(&trip, &options)
    else {
        panic!("a mission was found");
    };
    assert_eq!(why.cause(), Cause::Temperature);
    let told = Planner::new(&plateau(), narrow.at_temperature(Temperature::Standard));
    assert!(told.plan_mission(&trip, &options).is_ok());
}

#[test]
fn the_terrain_frame_is_held_to_the_aircrafts_coarse_grid_at_its_worst() {
    let across = |height_m| {
        mission(&[
            here(TAKE_OFF, height_m),
            go(WAYPOINT, 1000.0, 0.0, height_m).in_frame(10),
        ])
    };
    let least_m = |mission: &Mission| {
        drone(&ridge())
            .check_mission(mission)
            .unwrap()
            .low_point()
            .unwrap()
            .clearance_m
    };
    // With its posts 50 m to each side of the crest, the aircraft takes that to be 12.5 m lower.
    let breach = drone(&ridge()).check_mission(&across(40.0)).unwrap();
    assert_eq!(flight_faults(&breach), ["clearance"]);
    assert_near(
        least_m(&across(40.0)),
        40.0 - 12.5,
        1.5,
        "posts 100 m apart",
    );
    assert_near(
        least_m(&with(across(40.0), "TERRAIN_SPACING,30")),
        40.0 - 3.75,
        1.5,
        "posts 30 m apart",
    );

    let options = MissionOptions::new().altitude(Altitude::Terrain);
    let plan = drone(&ridge())
        .plan_mission(&Trip::new(at(-900.0, 0.0), at(900.0, 0.0)), &options)
        .unwrap();
    let highest_m = rows(plan.mission())
        .iter()
        .map(|row| row.altitude_m)
        .fold(0.0, f64::max);
    assert!(highest_m >= 42.5, "{highest_m}");
}
