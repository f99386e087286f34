//! An aeroplane's mission is judged by how it flies, not by its lines.

use switchback::{Autopilot, Limit, Planner, Vehicle, Zone};

use super::*;

fn aeroplane(terrain: &Terrain) -> Planner {
    Planner::new(terrain, Vehicle::fixed_wing())
}

fn take_off() -> Row {
    go(TAKE_OFF, -1500.0, 0.0, 70.0)
}

#[test]
fn a_corner_is_cut() {
    let corner = [
        take_off(),
        go(WAYPOINT, 0.0, 0.0, 70.0),
        go(WAYPOINT, 0.0, 1500.0, 70.0),
    ];
    assert_eq!(faults(&aeroplane(&plain()), &corner), NONE);
    // Inside the corner, and 5 m from both of its legs.
    let inside = Zone::new([at(-5.0, 5.0), at(-5.0, 80.0), at(-80.0, 5.0)]);
    assert_eq!(
        faults(&aeroplane(&plain()).avoid_zones([inside.clone()]), &corner),
        ["avoid"]
    );
    assert_eq!(
        faults(
            &Planner::new(&plain(), Vehicle::multirotor()).avoid_zones([inside]),
            &corner
        ),
        NONE
    );
}

#[test]
fn height_lags_on_a_climb_and_px4_sinks_early() {
    let hill = ground(|east_m, _| (100.0 - east_m.abs() / 8.0).max(0.0));
    // Each line is exactly 52 m over the slope.
    let up = [
        take_off(),
        go(WAYPOINT, -800.0, 0.0, 52.0),
        go(WAYPOINT, 0.0, 0.0, 152.0),
        go(WAYPOINT, 900.0, 0.0, 152.0),
    ];
    assert_eq!(faults(&aeroplane(&hill), &up), ["clearance"]);
    let down = mission(&[
        take_off(),
        go(WAYPOINT, -800.0, 0.0, 160.0),
        go(WAYPOINT, 0.0, 0.0, 160.0),
        go(WAYPOINT, 800.0, 0.0, 52.0),
        go(WAYPOINT, 1800.0, 0.0, 52.0),
    ]);
    let flown_by = |autopilot| {
        flight_faults(
            &aeroplane(&hill)
                .check_mission(&down.clone().flown_by(autopilot).unwrap())
                .unwrap(),
        )
    };
    assert_eq!(flown_by(Autopilot::ArduPilot), NONE);
    // PX4 also refuses an aeroplane's mission that has no landing.
    assert_eq!(flown_by(Autopilot::Px4), ["autopilot", "clearance"]);
}

#[test]
fn a_loiter_is_a_circle() {
    let loiter = |radius_m| {
        [
            take_off(),
            go(LOITER, -600.0, 0.0, 70.0).with([0.0, 0.0, radius_m, 0.0]),
        ]
    };
    assert_eq!(faults(&aeroplane(&ridge()), &loiter(150.0)), NONE);
    assert_eq!(faults(&aeroplane(&ridge()), &loiter(-350.0)), ["clearance"]);
    assert_eq!(faults(&aeroplane(&ridge()), &loiter(50.0)), ["turn-radius"]);
}

#[test]
fn an_approach_is_a_glide_to_the_ground() {
    let landing = |east_m, altitude_m| {
        [
            take_off(),
            go(WAYPOINT, -700.0, 0.0, 100.0),
            go(LAND, east_m, 0.0, altitude_m),
        ]
    };
    assert_eq!(faults(&aeroplane(&plain()), &landing(800.0, 0.0)), NONE);
    assert_eq!(
        faults(&aeroplane(&ridge()), &landing(800.0, 0.0)),
        ["clearance"]
    );
    assert_eq!(
        faults(&aeroplane(&plain()), &landing(800.0, 20.0)),
        ["landing"]
    );
    assert_eq!(
        faults(&aeroplane(&plain()), &landing(-700.0, 0.0)),
        ["max-descent"]
    );
    let steep = aeroplane(&plain())
        .check_mission(&mission(&landing(100.0, 0.0)))
        .unwrap();
    assert!(
        steep
            .notes()
            .iter()
            .any(|note| note.to_string().contains("PX4 would not accept")
                && note.to_string().contains("7.1°")),
        "{:?}",
        steep.notes()
    );
}

#[test]
fn a_climb_out_must_clear_the_ground_and_a_tail_wind_flattens_it() {
    let bank = ground(|east_m, _| (45.0 - (east_m + 1640.0).abs() / 2.0).max(0.0));
    let items = [
        go(TAKE_OFF, -1000.0, 0.0, 110.0),
        go(WAYPOINT, 1000.0, 0.0, 110.0),
    ];
    assert_eq!(faults(&aeroplane(&bank), &items), NONE);
    let downwind = Vehicle::fixed_wing().in_wind("270,8".parse().unwrap());
    assert_eq!(
        faults(&Planner::new(&bank, downwind), &items),
        ["clearance"]
    );
}

#[test]
fn a_return_circles_home_100_m_up() {
    let planner = Planner::new(&plain(), Vehicle::fixed_wing().with(Limit::MaxAgl, 90.0));
    let out = [take_off(), go(WAYPOINT, -500.0, 0.0, 70.0)];
    assert_eq!(faults(&planner, &out), NONE);
    assert_eq!(
        faults(&planner, &[out[0], out[1], here(RETURN, 0.0)]),
        ["max-agl"]
    );
}

#[test]
fn a_waypoints_own_radius_cuts_its_corner_wider() {
    let planner = aeroplane(&plain()).avoid_zones([Zone::circle(at(-100.0, 100.0), 50.0)]);
    let corner = |radius_m| {
        [
            take_off(),
            go(WAYPOINT, 0.0, 0.0, 70.0).with([0.0, radius_m, 0.0, 0.0]),
            go(WAYPOINT, 0.0, 1500.0, 70.0),
        ]
    };
    assert_eq!(faults(&planner, &corner(0.0)), NONE);
    assert_eq!(faults(&planner, &corner(200.0)), ["avoid"]);
}

#[test]
fn a_vtol_rises_and_sinks_vertically_and_flies_as_an_aeroplane_between() {
    const VTOL_TAKE_OFF: u16 = 84;
    const VTOL_LAND: u16 = 85;
    let items = [
        here(VTOL_TAKE_OFF, 60.0),
        go(WAYPOINT, -1000.0, 0.0, 60.0),
        go(VTOL_LAND, 600.0, 0.0, 0.0),
    ];
    assert_eq!(faults(&aeroplane(&plain()), &items), NONE);
    assert_eq!(faults(&aeroplane(&ridge()), &items), ["clearance"]);
}
