//! A rotorcraft's mission is followed as it would be flown.

use switchback::{Fault, Planner, Vehicle};

use super::*;
use crate::support::assert_near;

fn length_m(items: &[Row]) -> f64 {
    drone(&plain())
        .check_mission(&mission(items))
        .unwrap()
        .measures()
        .length_m
}

#[test]
fn the_way_from_home_and_the_way_back_are_checked() {
    let beyond = go(WAYPOINT, 1000.0, 0.0, 50.0);
    assert_eq!(faults(&drone(&plain()), &[beyond]), NONE);
    assert_eq!(faults(&drone(&ridge()), &[beyond]), ["clearance"]);
    let over = [
        here(TAKE_OFF, 110.0),
        go(WAYPOINT, -400.0, 0.0, 110.0),
        go(WAYPOINT, 0.0, 0.0, 150.0),
        go(WAYPOINT, 400.0, 0.0, 110.0),
    ];
    assert_eq!(faults(&drone(&ridge()), &over), NONE);
    let report = drone(&ridge())
        .check_mission(&mission(&[&over[..], &[here(RETURN, 0.0)]].concat()))
        .unwrap();
    let [breach, _of_returns @ ..] = report.breaches() else {
        panic!("{:?}", report.breaches())
    };
    assert!(
        matches!(breach.fault, Fault::Limit { value, .. } if (value - 10.0).abs() < 0.01),
        "{breach:?}"
    );
    assert_eq!(breach.leg, 4);
    let low = report.low_point().unwrap();
    assert_near(
        (low.at - above(0.0, 0.0, 110.0)).norm(),
        0.0,
        0.1,
        "the place of the least clearance",
    );
}

#[test]
fn a_terrain_frame_follows_the_ground() {
    let across = [
        here(TAKE_OFF, 55.0),
        go(WAYPOINT, 1000.0, 300.0, 55.0).in_frame(10),
    ];
    assert_eq!(faults(&drone(&ridge()), &across), NONE);
    let saddle = ground(|east_m, north_m| {
        east_m * north_m / 20_000.0
            + 9.0 * (east_m / 35.0).sin() * (north_m / 25.0).cos() * f64::from(east_m > -1900.0)
    });
    assert_eq!(faults(&drone(&saddle), &across), NONE);
}

#[test]
fn a_jump_adds_its_leg_and_its_repeats() {
    let round = |repeats| {
        let corners = [(-1000.0, 0.0), (0.0, 2000.0), (1000.0, 0.0)]
            .map(|(east_m, north_m)| go(WAYPOINT, east_m, north_m, 50.0));
        [
            &[here(TAKE_OFF, 50.0)],
            &corners[..],
            &[here(JUMP, 0.0).with([2.0, repeats, 0.0, 0.0])],
        ]
        .concat()
    };
    let knoll = ground(|east_m, north_m| (80.0 - east_m.hypot(north_m) / 4.0).max(0.0));
    assert_eq!(faults(&drone(&knoll), &round(0.0)), NONE);
    assert_eq!(faults(&drone(&knoll), &round(1.0)), ["clearance"]);
    assert_eq!(faults(&drone(&knoll), &round(-1.0)), ["clearance"]);
    let lap_m = 2000.0 + 2.0 * 1000.0_f64.hypot(2000.0);
    assert_near(
        length_m(&round(3.0)) - length_m(&round(0.0)),
        3.0 * lap_m,
        0.001 * 3.0 * lap_m,
        "three laps",
    );
}

#[test]
fn circles_and_splines_leave_the_straight_line() {
    let circle = |radius_m| {
        [
            here(TAKE_OFF, 50.0),
            go(LOITER_TURNS, -500.0, 0.0, 50.0).with([2.0, 0.0, radius_m, 0.0]),
        ]
    };
    assert_eq!(faults(&drone(&ridge()), &circle(150.0)), NONE);
    assert_eq!(faults(&drone(&ridge()), &circle(-250.0)), ["clearance"]);
    // Along the ridge's foot after heading straight at it, a spline swings out over the slope.
    let turn = |command| {
        [
            here(TAKE_OFF, 35.0),
            go(WAYPOINT, -400.0, 0.0, 35.0),
            go(command, -400.0, 1500.0, 35.0),
        ]
    };
    assert_eq!(faults(&drone(&ridge()), &turn(WAYPOINT)), NONE);
    assert_eq!(faults(&drone(&ridge()), &turn(SPLINE)), ["clearance"]);
}

fn time_s(planner: &Planner, items: &[Row]) -> f64 {
    let report = planner.check_mission(&mission(items)).unwrap();
    report.measures().time_s
}

#[test]
fn the_time_counts_the_take_off_the_commanded_speed_holds_and_the_landing() {
    let time_s = |east_m, hold_s| {
        let items = [
            here(TAKE_OFF, 60.0),
            here(SPEED, 0.0).with([1.0, 5.0, -1.0, 0.0]),
            go(WAYPOINT, east_m, 0.0, 60.0).with([hold_s, 0.0, 0.0, 0.0]),
            here(LAND, 0.0),
        ];
        time_s(&drone(&plain()), &items)
    };
    // ArduCopter climbs at 2.5 m/s, sinks at 1.5, and takes the last 10 m at 0.5.
    let steady_s = 60.0 / 2.5 + 1000.0 / 5.0 + 30.0 + 50.0 / 1.5 + 10.0 / 0.5;
    let whole_s = time_s(-1000.0, 30.0);
    assert!(
        (steady_s + 8.0..steady_s + 20.0).contains(&whole_s),
        "{whole_s}"
    );
    assert_near(time_s(0.0, 30.0) - whole_s, 200.0, 0.2, "1 km more");
    assert_near(time_s(-1000.0, 90.0) - whole_s, 60.0, 0.01, "a longer hold");
}

#[test]
fn turning_back_costs_time_and_flying_straight_on_does_not() {
    let through = |easts_m: &[f64]| {
        let mut items = vec![here(TAKE_OFF, 60.0)];
        items.extend(easts_m.iter().map(|&it| go(WAYPOINT, it, 0.0, 60.0)));
        time_s(&drone(&plain()), &items)
    };
    let straight_s = through(&[0.0]);
    assert_near(
        through(&[-1500.0, -1000.0, -500.0, 0.0]),
        straight_s,
        0.1,
        "straight on",
    );
    let lost_s = through(&[-1000.0, -2000.0]) - straight_s;
    assert!((2.0..7.0).contains(&lost_s), "{lost_s}");
}

#[test]
fn a_slow_commanded_speed_is_no_limit_in_wind() {
    let items = [
        here(TAKE_OFF, 60.0),
        here(SPEED, 0.0).with([1.0, 3.0, -1.0, 0.0]),
        go(WAYPOINT, -1400.0, 0.0, 60.0),
    ];
    let against = |wind: &str| {
        Planner::new(
            &plain(),
            Vehicle::multirotor().in_wind(wind.parse().unwrap()),
        )
    };
    assert_eq!(faults(&against("90,5"), &items), NONE);
    assert_near(
        time_s(&against("90,5"), &items),
        time_s(&drone(&plain()), &items),
        0.1,
        "time",
    );
    assert_eq!(faults(&against("90,13"), &items), ["wind"]);
}

#[test]
fn a_new_home_moves_the_altitudes_after_it() {
    const SET_HOME: u16 = 179;
    let items = [
        here(TAKE_OFF, 50.0),
        go(SET_HOME, -1500.0, 0.0, PLAIN_M - 30.0).in_frame(0),
        go(WAYPOINT, -1000.0, 0.0, 50.0),
    ];
    assert_eq!(faults(&drone(&plain()), &items), ["clearance"]);
    assert_eq!(faults(&drone(&plain()), &[items[0], items[2]]), NONE);
}

#[test]
fn what_cannot_be_followed_is_named_and_the_rest_is_checked() {
    const PLACE_PAYLOAD: u16 = 94;
    const FLIGHT_TERMINATION: u16 = 185;
    let items = |last_m| {
        [
            here(TAKE_OFF, 50.0),
            go(WAYPOINT, -1000.0, 0.0, 50.0),
            here(PLACE_PAYLOAD, 0.0),
            go(WAYPOINT, 1000.0, 0.0, 50.0),
            go(WAYPOINT, 2000.0, 0.0, last_m),
        ]
    };
    let report = drone(&ridge())
        .check_mission(&mission(&items(50.0)))
        .unwrap();
    assert_eq!(flight_faults(&report), NONE);
    assert!(!report.keeps_every_limit());
    assert!(
        report.unchecked()[0].plain().contains("item 3")
            && report.unchecked()[0].plain().contains("NAV_PAYLOAD_PLACE")
    );
    assert_eq!(report.routes().len(), 2);
    assert_eq!(
        flight_faults(
            &drone(&ridge())
                .check_mission(&mission(&items(150.0)))
                .unwrap()
        ),
        ["max-agl"]
    );
    for odd in [
        go(WAYPOINT, 0.0, 0.0, 50.0).in_frame(1),
        here(JUMP, 0.0).with([9.0, 1.0, 0.0, 0.0]),
        here(FLIGHT_TERMINATION, 0.0).with([1.0, 0.0, 0.0, 0.0]),
    ] {
        assert!(
            !drone(&plain())
                .check_mission(&mission(&[here(TAKE_OFF, 50.0), odd]))
                .unwrap()
                .keeps_every_limit(),
            "{odd:?}"
        );
    }
}

#[test]
fn a_plain_route_that_takes_off_from_underground_is_in_breach() {
    let from = |height_m| {
        [
            above(0.0, 0.0, height_m),
            above(0.0, 0.0, 50.0),
            above(500.0, 0.0, 50.0),
        ]
    };
    assert_eq!(crate::support::faults(&drone(&plain()), &from(0.0)), NONE);
    assert_eq!(
        crate::support::faults(&drone(&plain()), &from(-20.0)),
        ["clearance"]
    );
}

#[test]
fn a_mission_with_no_home_is_checked_from_its_first_place_on() {
    let above_sea = |east_m| go(WAYPOINT, east_m, 0.0, PLAIN_M + 50.0).in_frame(0);
    let text = waypoints_text(&[above_sea(-1000.0), above_sea(1000.0)]);
    let mut lines: Vec<_> = text.lines().collect();
    lines[1] = "0 1 0 16 0 0 0 0 0 0 0 1";
    let report = drone(&ridge())
        .check_mission(&open(lines.join("\n")).unwrap())
        .unwrap();
    assert_eq!(names(&report), ["clearance"]);
    assert!(report.unchecked()[0].plain().contains("`home"));
}
