//! What is planned as a mission flies within the limits.

use switchback::{
    Altitude, Autopilot, Error, Limit, MissionOptions, MissionPlan, Place, Trip, Vehicle, Zone,
};

use super::*;
use crate::support::{assert_near, between};

fn across() -> Trip {
    Trip::new(at(-2000.0, 0.0), at(2000.0, 300.0))
}

fn planned(planner: &Planner, trip: &Trip) -> MissionPlan {
    planner.plan_mission(trip, &MissionOptions::new()).unwrap()
}

fn no_mission(planner: &Planner, trip: &Trip, options: &MissionOptions) -> String {
    match planner.plan_mission(trip, options) {
        Err(Error::NoRoute(failure)) => failure.reason().plain(),
        other => panic!("{:?}", other.map(|plan| rows(plan.mission()))),
    }
}

fn offset_m(from: [f64; 2], to: &Row) -> [f64; 2] {
    let [east_m, north_m] = to.east_north_m();
    [east_m - from[0], north_m - from[1]]
}

fn heading_deg([east_m, north_m]: [f64; 2]) -> f64 {
    east_m.atan2(north_m).to_degrees().rem_euclid(360.0)
}

#[test]
fn an_aeroplane_climbs_out_and_glides_in_on_its_headings_with_few_corners() {
    let plan = planned(
        &Planner::new(&ridge(), Vehicle::fixed_wing()),
        &across().leaving_deg(340.0).arriving_deg(200.0),
    );
    let rows = rows(plan.mission());
    let [take_off, speed, waypoints @ .., landing] = &rows[..] else {
        panic!("{rows:?}")
    };
    assert_eq!(
        [take_off.command, speed.command, landing.command],
        [TAKE_OFF, SPEED, LAND]
    );
    assert_eq!(speed.params[..2], [0.0, 20.0]);
    assert!(
        waypoints.iter().all(|row| row.command == WAYPOINT) && waypoints.len() <= 10,
        "{rows:?}"
    );
    assert_near(
        heading_deg(offset_m([-2000.0, 0.0], take_off)),
        340.0,
        0.1,
        "the launch",
    );
    let last = waypoints[waypoints.len() - 1];
    let approach_m = offset_m(last.east_north_m(), landing);
    assert_near(heading_deg(approach_m), 200.0, 0.1, "the approach");
    let slope_deg = (last.altitude_m - landing.altitude_m)
        .atan2(approach_m[0].hypot(approach_m[1]))
        .to_degrees();
    assert!((3.0..=5.01).contains(&slope_deg), "{slope_deg}");
    let route = plan.route().points();
    assert_near(
        (route[0] - above(-2000.0, 0.0, 0.0)).norm(),
        0.0,
        0.01,
        "the start",
    );
    assert_near(
        (route[route.len() - 1] - above(2000.0, 300.0, 0.0)).norm(),
        0.0,
        0.01,
        "the end",
    );
}

/// Judged on the straight lines between the items, by the formula of the ground: the flight has its allowance besides.
#[test]
fn random_missions_pass_their_check_and_keep_off_the_ground() {
    let mut found = 0;
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let phase = between(&mut rng, 0.0, 6.0);
        let height_m = move |east_m: f64, north_m: f64| {
            45.0 * (east_m / 500.0 + phase).sin() * (north_m / 650.0 - phase).cos()
        };
        let mut vehicle = [
            Vehicle::fixed_wing(),
            Vehicle::multirotor(),
            Vehicle::fixed_wing(),
            Vehicle::helicopter(),
        ][seed as usize % 4]
            .clone();
        if rng.bool() {
            vehicle = vehicle.with(Limit::MaxAgl, 120.0);
        }
        if rng.bool() {
            vehicle =
                vehicle.in_wind(switchback::Wind::new(between(&mut rng, 0.0, 360.0), 5.0).unwrap());
        }
        let clearance_m = vehicle.limit(Limit::Clearance).unwrap();
        let planner = Planner::new(&ground(height_m), vehicle)
            .avoid_zones([Zone::circle(at(0.0, 0.0), between(&mut rng, 50.0, 400.0))]);
        let [from, to] = [-1500.0, 1500.0].map(|east_m| [east_m, between(&mut rng, -800.0, 800.0)]);
        let Ok(plan) = planner.plan_mission(
            &Trip::new(at(from[0], from[1]), at(to[0], to[1])),
            &MissionOptions::new(),
        ) else {
            continue;
        };
        found += 1;
        for extension in ["plan", "waypoints"] {
            let report = planner
                .check_mission(&reopened(plan.mission(), extension))
                .unwrap();
            assert!(
                report.keeps_every_limit(),
                "seed {seed}: {:?}",
                report.breaches()
            );
            assert_near(
                report.measures().length_m,
                plan.route().length_m(),
                0.5,
                "the same route",
            );
        }
        assert_eq!(
            planner.check(plan.route().points()).unwrap(),
            [],
            "seed {seed}, as a plain route"
        );
        let waypoints: Vec<_> = rows(plan.mission())
            .into_iter()
            .filter(|row| row.command == WAYPOINT)
            .collect();
        for [start, end] in waypoints.array_windows() {
            for share in (0..=50).map(|step| f64::from(step) / 50.0) {
                let [east_m, north_m] = [0, 1].map(|axis| {
                    start.east_north_m()[axis] * (1.0 - share) + end.east_north_m()[axis] * share
                });
                let altitude_m = height_m(from[0], from[1])
                    + start.altitude_m * (1.0 - share)
                    + end.altitude_m * share;
                assert!(
                    altitude_m - height_m(east_m, north_m) > clearance_m + 1.0,
                    "seed {seed} at {east_m},{north_m}"
                );
            }
        }
    }
    assert!(
        found == 8,
        "only {found} of 8 trips over gentle hills got a mission"
    );
}

#[test]
fn a_heading_into_a_hill_is_refused_and_another_is_offered() {
    let planner = Planner::new(&ridge(), Vehicle::fixed_wing());
    let trip = Trip::new(at(-450.0, 0.0), at(-2000.0, 1500.0));
    let reason = no_mission(
        &planner,
        &trip.clone().leaving_deg(90.0),
        &MissionOptions::new(),
    );
    assert!(
        reason.contains("climb-out") && reason.contains("`from-heading"),
        "{reason}"
    );
    assert!(offset_m([-450.0, 0.0], &rows(planned(&planner, &trip).mission())[0])[0] < 50.0);
}

#[test]
fn a_via_point_is_a_waypoint_at_its_height() {
    let via = Place::new(at(0.0, 1200.0)).above_sea_m(PLAIN_M + 150.0);
    for vehicle in [Vehicle::fixed_wing(), Vehicle::helicopter()] {
        let rows = rows(planned(&Planner::new(&plain(), vehicle), &across().via(via)).mission());
        let is_via = |row: &&Row| {
            row.command == WAYPOINT
                && offset_m([0.0, 1200.0], row)
                    .iter()
                    .all(|off_m| off_m.abs() < 0.1)
        };
        assert_near(
            rows.iter()
                .find(is_via)
                .expect("a waypoint at the via point")
                .altitude_m,
            150.0,
            0.01,
            "its altitude",
        );
    }
}

#[test]
fn home_is_on_the_real_ground_when_the_search_is_coarse() {
    let terrain = ground(|east_m, north_m| 30.0 * (east_m / 40.0).sin() * (north_m / 50.0).cos());
    let full = Planner::new(&terrain, Vehicle::helicopter());
    let coarse = full.clone().resolution_m(100.0).unwrap();
    let plan = coarse
        .plan_mission(&across(), &MissionOptions::new())
        .unwrap();
    assert!(
        full.check_mission(&reopened(plan.mission(), "waypoints"))
            .unwrap()
            .keeps_every_limit()
    );
    assert_near(
        plan.route().points()[0].z,
        terrain.height_m(cell_at(-2000.0, 0.0)).unwrap(),
        0.01,
        "home",
    );
}

#[test]
fn nothing_lands_through_a_zone_and_a_bare_aeroplane_route_is_no_mission() {
    let slab = Zone::circle(at(2000.0, 300.0), 100.0)
        .floor_m(PLAIN_M + 10.0)
        .top_m(PLAIN_M + 30.0);
    let planner = Planner::new(&plain(), Vehicle::helicopter()).avoid_zones([slab]);
    assert!(no_mission(&planner, &across(), &MissionOptions::new()).contains("obstacle"));
    let path = tempfile::tempdir().unwrap().path().join("a.waypoints");
    let landing = planner
        .plan_trip(&across())
        .unwrap()
        .save(&path)
        .unwrap_err();
    assert!(landing.to_string().contains("in the landing"), "{landing}");
    let aeroplane = Planner::new(&plain(), Vehicle::fixed_wing())
        .plan_trip(&across())
        .unwrap();
    let refusal = aeroplane.route().save(&path).unwrap_err().to_string();
    assert!(refusal.contains("plan_mission"), "{refusal}");
}

#[test]
fn the_cheapest_goal_that_can_be_landed_on_wins() {
    let slab = Zone::circle(at(-1000.0, 0.0), 100.0)
        .floor_m(PLAIN_M + 10.0)
        .top_m(PLAIN_M + 30.0);
    let planner = Planner::new(&plain(), Vehicle::helicopter()).avoid_zones([slab]);
    assert_eq!(
        planned(
            &planner,
            &across().or_to(at(-1000.0, 0.0)).or_to(at(0.0, 0.0))
        )
        .goal(),
        2
    );
}

#[test]
fn zones_become_fences_where_a_fence_can_say_it() {
    let square = |east_m: f64| {
        Zone::new(
            [(0.0, 0.0), (300.0, 0.0), (300.0, 300.0), (0.0, 300.0)]
                .map(|(x, y)| at(east_m + x, y)),
        )
    };
    let zones = [
        square(-500.0),
        square(500.0).top_m(PLAIN_M + 20.0),
        Zone::circle(at(0.0, 1500.0), 200.0),
    ];
    let plan = planned(
        &Planner::new(&plain(), Vehicle::multirotor()).avoid_zones(zones),
        &across(),
    );
    let document: serde_json::Value =
        serde_json::from_slice(&saved(plan.mission(), "plan")).unwrap();
    let fence = &document["geoFence"];
    assert_eq!(
        [&fence["polygons"], &fence["circles"]].map(|list| list.as_array().unwrap().len()),
        [1, 1]
    );
    assert_eq!(fence["polygons"][0]["inclusion"], false);
    let clockwise = [
        (-500.0, 300.0),
        (-200.0, 300.0),
        (-200.0, 0.0),
        (-500.0, 0.0),
    ]
    .map(|(x, y)| [at(x, y).lat, at(x, y).lon]);
    assert_eq!(
        fence["polygons"][0]["polygon"],
        serde_json::json!(clockwise)
    );
    assert!(
        plan.notes()
            .iter()
            .any(|note| note.to_string().contains("2 of the 3 zones")),
        "{:?}",
        plan.notes()
    );
}

#[test]
fn altitudes_above_the_terrain_keep_the_limits_and_px4_has_none() {
    let options = MissionOptions::new().altitude(Altitude::Terrain);
    for vehicle in [
        Vehicle::multirotor(),
        Vehicle::helicopter().with(Limit::MaxClimb, 10.0),
        Vehicle::fixed_wing(),
    ] {
        let planner = Planner::new(&ridge(), vehicle);
        let plan = planner.plan_mission(&across(), &options).unwrap();
        let waypoints = rows(plan.mission())
            .into_iter()
            .filter(|row| row.command == WAYPOINT);
        let mut frames = Vec::from_iter(waypoints.map(|row| row.frame));
        // An approach starts in the frame of its landing.
        if planner.vehicle().limit(Limit::TurnRadius).is_some() {
            assert_eq!(frames.pop(), Some(3));
        }
        assert!(frames.iter().all(|&frame| frame == 10), "{frames:?}");
        assert!(
            planner
                .check_mission(&reopened(plan.mission(), "plan"))
                .unwrap()
                .keeps_every_limit()
        );
        let refusal = planner
            .plan_mission(&across(), &options.clone().autopilot(Autopilot::Px4))
            .unwrap_err();
        assert_eq!(
            refusal.blamed_setting(),
            Some(switchback::Setting::Altitude)
        );
    }
}

#[test]
fn a_cap_on_waypoints_is_kept_or_there_is_no_mission() {
    let planner = Planner::new(&plain(), Vehicle::fixed_wing());
    let reason = no_mission(
        &planner,
        &across().leaving_deg(270.0).arriving_deg(270.0),
        &MissionOptions::new().max_waypoints(3),
    );
    assert!(reason.contains("`max-waypoints` allows 3"), "{reason}");
}

#[test]
fn an_aeroplane_does_not_land_into_a_slope() {
    let bank = ground(|east_m, _| ((east_m - 2000.0) / 2.0).clamp(0.0, 20.0));
    let planner = Planner::new(&bank, Vehicle::fixed_wing());
    let reason = no_mission(
        &planner,
        &across().arriving_deg(90.0),
        &MissionOptions::new(),
    );
    assert!(
        reason.contains("approach") && reason.contains("`to-heading"),
        "{reason}"
    );
}
