//! `lift` changes heights, and nothing else.

use switchback::{Autopilot, Error, Limit, Vehicle, Zone};

use super::*;

/// Three passes across the ridge at one height, with the camera on along each.
fn survey() -> Vec<Row> {
    let mut items = vec![
        here(TAKE_OFF, 60.0),
        here(SPEED, 0.0).with([1.0, 8.0, -1.0, 0.0]),
    ];
    for (pass, [from_m, to_m]) in (0..).zip([[-800.0, 800.0], [800.0, -800.0], [-800.0, 800.0]]) {
        let north_m = 200.0 * f64::from(pass);
        items.extend([
            go(WAYPOINT, from_m, north_m, 60.0),
            here(CAMERA, 0.0).with([25.0, 0.0, 1.0, 0.0]),
        ]);
        items.extend([go(WAYPOINT, to_m, north_m, 60.0), here(CAMERA, 0.0)]);
    }
    items.push(here(RETURN, 0.0));
    items
}

/// The length of the lines between the places of some rows, from home and back.
fn round_trip_m(rows: &[Row]) -> f64 {
    let places = rows
        .iter()
        .filter(|row| row.command == WAYPOINT)
        .map(Row::east_north_m);
    let places: Vec<_> = [[-2000.0, 0.0]]
        .into_iter()
        .chain(places)
        .chain([[-2000.0, 0.0]])
        .collect();
    places
        .array_windows()
        .map(|[a, b]| (b[0] - a[0]).hypot(b[1] - a[1]))
        .sum()
}

#[track_caller]
fn assert_lifts(planner: &Planner, items: &[Row]) -> Vec<Row> {
    assert!(!faults(planner, items).is_empty());
    let lifted = reopened(&planner.lift(&mission(items)).unwrap(), "waypoints");
    assert_eq!(names(&planner.check_mission(&lifted).unwrap()), NONE);
    rows(&lifted)
}

#[test]
fn a_survey_keeps_its_track_its_commands_and_its_sound_heights() {
    let given = rows(&mission(&survey()));
    let lifted = assert_lifts(&Planner::new(&ridge(), Vehicle::multirotor()), &given);
    let mut remaining = lifted.iter();
    assert!(
        given.iter().all(|row| remaining.any(|kept| kept == row)),
        "{lifted:?}"
    );
    assert!((round_trip_m(&lifted) - round_trip_m(&given)).abs() < 0.01);
    assert!(lifted.len() <= given.len() + 15, "{} items", lifted.len());
}

#[test]
fn a_narrow_band_follows_the_terrain() {
    let vehicle = Vehicle::multirotor()
        .with(Limit::Clearance, 75.0)
        .with(Limit::MaxAgl, 85.0);
    let hills = ground(|east_m, north_m| 40.0 * (east_m / 200.0).sin() * (north_m / 300.0).cos());
    let lifted = assert_lifts(&Planner::new(&hills, vehicle), &survey());
    assert_eq!(lifted.iter().filter(|row| row.command == CAMERA).count(), 6);
}

#[test]
fn a_sound_mission_comes_back_as_it_is() {
    let given = mission(&survey());
    assert_eq!(
        rows(
            &Planner::new(&plain(), Vehicle::multirotor())
                .lift(&given)
                .unwrap()
        ),
        rows(&given)
    );
}

#[test]
fn an_aeroplane_is_lifted_over_a_ridge_and_its_take_off_is_raised() {
    let items = [
        go(TAKE_OFF, -1500.0, 0.0, 30.0),
        go(WAYPOINT, 1500.0, 0.0, 60.0),
        go(WAYPOINT, 1500.0, 1500.0, 60.0),
        go(LAND, 1500.0, 2500.0, 0.0),
    ];
    let lifted = assert_lifts(&Planner::new(&ridge(), Vehicle::fixed_wing()), &items);
    assert!(lifted[0].altitude_m > 50.0);
}

#[test]
fn a_jump_is_written_out_and_a_zone_is_passed_over() {
    let items = [
        here(TAKE_OFF, 60.0),
        go(WAYPOINT, -800.0, 0.0, 60.0),
        go(WAYPOINT, 800.0, 0.0, 60.0),
        here(JUMP, 0.0).with([2.0, 1.0, 0.0, 0.0]),
    ];
    let zone = Zone::circle(at(0.0, 0.0), 200.0).top_m(PLAIN_M + 90.0);
    let lifted = assert_lifts(
        &Planner::new(&plain(), Vehicle::multirotor()).avoid_zones([zone]),
        &items,
    );
    let visits = lifted
        .iter()
        .filter(|row| row.command == WAYPOINT && (row.east_north_m()[0] - 800.0).abs() < 0.1);
    assert_eq!(visits.count(), 2);
}

#[test]
fn what_heights_cannot_mend_is_refused() {
    let under_a_ceiling = Planner::new(
        &ridge(),
        Vehicle::multirotor().with(Limit::Ceiling, PLAIN_M + 110.0),
    );
    let walled = Planner::new(&plain(), Vehicle::multirotor())
        .avoid_zones([Zone::circle(at(0.0, 0.0), 50.0)]);
    for planner in [under_a_ceiling, walled] {
        assert!(matches!(
            planner.lift(&mission(&survey())),
            Err(Error::Breaches(_))
        ));
    }
}

#[test]
fn a_survey_stays_near_the_height_that_it_was_drawn_for() {
    let falling = ground(|east_m, _| -(east_m + 1000.0).max(0.0) / 10.0);
    let items = survey().into_iter().map(|row| Row {
        altitude_m: row.altitude_m / 60.0 * 112.0,
        ..row
    });
    let lifted = assert_lifts(&drone(&falling), &Vec::from_iter(items));
    for row in lifted
        .iter()
        .filter(|row| row.command == WAYPOINT && row.east_north_m()[0] > -801.0)
    {
        let height_m = row.altitude_m + (row.east_north_m()[0] + 1000.0) / 10.0;
        assert!((95.0..120.0).contains(&height_m), "{height_m} m at {row:?}");
    }
}

#[test]
fn a_mission_is_converted_with_its_camera_and_back() {
    let planner = drone(&ridge());
    let convert = |mission: &Mission, autopilot, extension| {
        let converted = planner.convert_mission(mission, Some(autopilot)).unwrap();
        let lifted = reopened(&planner.lift(&converted).unwrap(), extension);
        assert_eq!(names(&planner.check_mission(&lifted).unwrap()), NONE);
        lifted
    };
    let dji = convert(&mission(&survey()), Autopilot::Dji, "kmz");
    let back = rows(&convert(&dji, Autopilot::ArduPilot, "waypoints"));
    let intervals_m = back
        .iter()
        .filter(|row| row.command == CAMERA)
        .map(|row| row.params[0]);
    assert_eq!(
        Vec::from_iter(intervals_m),
        [25.0, 0.0, 25.0, 0.0, 25.0, 0.0]
    );
    assert!((round_trip_m(&back) - round_trip_m(&survey())).abs() < 0.5);
}

#[test]
fn a_plain_line_becomes_a_mission() {
    let planner = drone(&ridge());
    let line = [(-1000.0, 0.0), (1000.0, 0.0), (1000.0, 500.0)]
        .map(|(east_m, north_m)| above(east_m, north_m, f64::NAN));
    let lifted = planner
        .lift(&planner.mission_of_line(&line, None).unwrap())
        .unwrap();
    let report = planner.check_mission(&reopened(&lifted, "plan")).unwrap();
    assert_eq!(names(&report), NONE);
    let rows = rows(&lifted);
    assert_eq!(
        (rows[0].command, rows[rows.len() - 1].command),
        (TAKE_OFF, LAND)
    );
    let is_at_corner = |row: &Row| matches!(row.east_north_m(), [east_m, north_m] if (east_m - 1000.0).hypot(north_m) < 0.1);
    assert!(
        rows.iter()
            .filter(|row| row.command == WAYPOINT)
            .any(is_at_corner)
    );
}
