//! Plans, routes and smoothed missions get the allowance and the check of a planned mission.

use serde_json::{Value, json};
use switchback::{Error, ExportOptions, Fence, FenceShape, Limit, MissionOptions, Vehicle, Zone};

use super::*;
use crate::support::{cell, in_repository};

fn written(save: impl FnOnce(&std::path::Path) -> switchback::Result<()>) -> Mission {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mission.plan");
    save(&path).unwrap();
    Mission::open(path).unwrap()
}

/// A multirotor with all but a little of its allowance of 2 m taken off its limits.
fn stricter() -> Vehicle {
    Vehicle::multirotor().with_limits(&[
        (Limit::Clearance, 31.8),
        (Limit::MaxAgl, 118.2),
        (Limit::Margin, 1.8),
    ])
}

#[test]
fn plans_routes_and_smoothed_paths_are_saved_with_the_allowance() {
    let pond = Zone::circle(at(-900.0, 0.0), 200.0);
    let planner = Planner::new(&ridge(), Vehicle::multirotor()).avoid_zones([pond]);
    let strict = planner.clone().with_vehicle(stricter());
    let plan = planner.plan(at(-1500.0, 10.0), at(1000.0, 0.0)).unwrap();
    assert_ne!(strict.check(plan.route().points()).unwrap(), []);
    let smoothed = planner.smooth(plan.raw().points()).unwrap();
    for (what, mission) in [
        ("plan", written(|path| plan.save(path))),
        ("route", written(|path| plan.route().save(path))),
        ("raw", written(|path| plan.raw().save(path))),
        ("smoothed", written(|path| smoothed.save(path))),
    ] {
        let report = strict.check_mission(&mission).unwrap();
        assert!(
            report.keeps_every_limit(),
            "{what}: {:?}",
            report.breaches()
        );
        assert_eq!(mission.fences().len(), 1, "{what}");
    }
}

#[test]
fn a_track_with_no_room_for_the_allowance_is_moved() {
    let terrain = Terrain::open(in_repository("dem/st_helens.tif")).unwrap();
    let helicopter = Vehicle::helicopter().with(Limit::MaxAgl, 150.0);
    let drone =
        Vehicle::multirotor().with_limits(&[(Limit::Clearance, 60.0), (Limit::MaxAgl, 80.0)]);
    let mut notes = Vec::new();
    for (vehicle, from, to) in [
        (helicopter, cell(73, 62), cell(51, 46)),
        (drone, cell(70, 49), cell(57, 74)),
    ] {
        let least_m = vehicle.limit(Limit::Clearance).unwrap() + 1.9;
        let plan = Planner::new(&terrain, vehicle).plan(from, to).unwrap();
        let flight = plan.route().to_mission(&MissionOptions::new()).unwrap();
        assert!(flight.report().low_point().unwrap().clearance_m > least_m);
        notes.extend(flight.notes().iter().map(ToString::to_string));
    }
    assert!(
        notes.iter().any(|note| note.contains("track is moved")),
        "{notes:?}"
    );
}

#[test]
fn an_aeroplanes_plan_is_saved_as_its_mission() {
    let planner = Planner::new(&plain(), Vehicle::fixed_wing());
    let plan = planner.plan(at(-2000.0, 0.0), at(2000.0, 0.0)).unwrap();
    let mission = written(|path| plan.save(path));
    assert!(planner.check_mission(&mission).unwrap().keeps_every_limit());
}

#[test]
fn a_route_that_breaks_a_limit_is_no_mission() {
    let planner = Planner::new(&ridge(), Vehicle::multirotor());
    let route = planner
        .route(&[above(-1000.0, 0.0, 60.0), above(1000.0, 0.0, 60.0)])
        .unwrap();
    let Err(Error::NoRoute(why)) = route.to_mission(&MissionOptions::new()) else {
        panic!("it goes through the ridge")
    };
    assert!(why.reason().plain().contains("clearance"), "{why}");
}

/// A dog-leg round the middle.
fn dog_leg() -> Mission {
    mission(&[
        here(TAKE_OFF, 50.0),
        go(WAYPOINT, -500.0, 900.0, 50.0),
        go(WAYPOINT, 500.0, 900.0, 50.0),
        go(WAYPOINT, 2000.0, 0.0, 50.0),
        go(LAND, 2000.0, 0.0, 0.0),
    ])
}

#[test]
fn smoothing_keeps_a_missions_fences_and_rally_points() {
    let polygon = |corners: &[(f64, f64)]| {
        FenceShape::Polygon(
            corners
                .iter()
                .map(|&(east_m, north_m)| at(east_m, north_m))
                .collect(),
        )
    };
    let notched = [
        (-2500.0, -200.0),
        (-900.0, -200.0),
        (0.0, 400.0),
        (900.0, -200.0),
        (2500.0, -200.0),
        (0.0, 2500.0),
    ];
    let planner = Planner::new(&plain(), Vehicle::multirotor());
    let before_m = planner
        .check_mission(&dog_leg())
        .unwrap()
        .measures()
        .length_m;
    for (is_inclusion, shape) in [
        (
            false,
            FenceShape::Circle {
                centre: at(0.0, 0.0),
                radius_m: 400.0,
            },
        ),
        (
            false,
            polygon(&[(-300.0, -900.0), (0.0, 400.0), (300.0, -900.0)]),
        ),
        (true, polygon(&notched)),
    ] {
        let fenced = dog_leg()
            .with_fences([Fence {
                is_inclusion,
                shape,
            }])
            .unwrap();
        let mut document: Value = serde_json::from_slice(&saved(&fenced, "plan")).unwrap();
        document["rallyPoints"]["points"] = json!([[46.96, 9.0, 80.0]]);
        let given = open(document.to_string()).unwrap();
        let smoothed = planner.smooth_mission(&given).unwrap();
        let result = written(|path| smoothed.save_with(path, &ExportOptions::new()).map(drop));
        assert_eq!(result.fences(), given.fences());
        let report = planner
            .clone()
            .with_vehicle(stricter())
            .check_mission(&result)
            .unwrap();
        assert!(report.keeps_every_limit(), "{:?}", report.breaches());
        assert!(report.measures().length_m < before_m - 100.0);
        let rewritten: Value = serde_json::from_slice(&saved(&result, "plan")).unwrap();
        assert_eq!(rewritten["rallyPoints"], document["rallyPoints"]);
    }
}

#[test]
fn smoothing_refuses_a_mission_with_work_on_the_way() {
    let planner = Planner::new(&plain(), Vehicle::multirotor());
    let camera = mission(&[
        here(TAKE_OFF, 50.0),
        here(CAMERA, 0.0),
        go(WAYPOINT, 0.0, 0.0, 50.0),
    ]);
    let litchi = |action: i32| {
        let rows = [at(0.0, 0.0), at(500.0, 0.0)]
            .map(|at| format!("{},{},50,0,{action}\n", at.lat, at.lon));
        open(
            "latitude,longitude,altitude(m),curvesize(m),actiontype1\n".to_owned() + &rows.concat(),
        )
        .unwrap()
    };
    for mission in [camera, litchi(1)] {
        let error = planner.smooth_mission(&mission).unwrap_err().to_string();
        assert!(
            error.contains("camera") && error.contains("lift"),
            "{error}"
        );
    }
    assert_eq!(
        planner
            .smooth_mission(&litchi(-1))
            .unwrap()
            .plan()
            .route()
            .len(),
        2
    );
}
