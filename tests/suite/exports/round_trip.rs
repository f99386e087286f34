//! What is written reads back, and still keeps every limit.

use switchback::{
    Altitude, Autopilot, ExportOptions, LatLon, Limit, MissionOptions, Planner, Route, Terrain,
    Vehicle, read_route,
};

use super::{FORMATS, frame, ramp, read, st_helens};
use crate::support::{assert_near, cell, in_repository, point};

fn written(route: &Route, format: &str, options: &ExportOptions) -> (String, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("route.{format}"));
    let notes = route.save_with(&path, options).unwrap();
    (
        std::fs::read_to_string(path).unwrap(),
        crate::support::lines_of(&notes),
    )
}

fn assert_survives(planner: &Planner, route: &Route) {
    assert_eq!(planner.check(route.points()).unwrap(), []);
    for format in FORMATS {
        for altitude in [Altitude::Home, Altitude::Sea] {
            let what = format!("{} as {format} above {altitude:?}", route.vehicle().name());
            // An aeroplane's bare route is no mission, which the tests of missions show.
            let is_aeroplane =
                route.vehicle().flies() && route.vehicle().limit(Limit::TurnRadius).is_some();
            if is_aeroplane && ["plan", "waypoints"].contains(&format) {
                continue;
            }
            let (text, _) = written(route, format, &ExportOptions::new().altitude(altitude));
            let points = read(text, planner.terrain()).unwrap();
            assert_eq!(planner.check(&points).unwrap(), [], "{what}");
            let mut expected_m = route.length_m();
            if route.vehicle().flies() && ["plan", "waypoints"].contains(&format) {
                // The flight has a take-off, a landing and an allowance.
                let flight = route.to_mission(&MissionOptions::new()).unwrap();
                expected_m = flight.route().length_m();
            }
            assert_near(
                planner.route(&points).unwrap().length_m(),
                expected_m,
                1e-4 * expected_m,
                what,
            );
        }
    }
}

#[test]
fn planned_routes_pass_check_in_every_format() {
    let hill = |column: usize, row: usize| {
        500.0 + 40.0 * (column as f32 / 7.0).sin() * (row as f32 / 9.0).cos()
    };
    let in_degrees = Terrain::from_fn(frame(100, [179.97, 61.0], 0.0005, "EPSG:4326"), hill);
    for terrain in [st_helens(), in_degrees] {
        for vehicle in [
            Vehicle::helicopter(),
            Vehicle::multirotor(),
            Vehicle::air(),
            Vehicle::tank(),
            Vehicle::rover().on_its_line(),
        ] {
            let planner = Planner::new(&terrain, vehicle);
            let plan = planner.plan(cell(10, 20), cell(90, 12)).unwrap();
            assert_survives(&planner, plan.route());
            assert_survives(&planner, plan.raw());
        }
    }
}

#[test]
fn arcs_least_legs_and_cuttings_survive() {
    let terrain = Terrain::from_fn(
        frame(200, [700_000.0, 6_700_000.0], 100.0, "EPSG:32632"),
        |_, _| 300.0,
    );
    for (vehicle, radius_m, altitude_m) in [
        (Vehicle::fixed_wing(), 80.0, 350.0),
        (Vehicle::truck(), 15.0, 300.0),
    ] {
        let arc = (0..=9).map(|step| (10.0 * f64::from(step)).to_radians().sin_cos());
        let radius = radius_m / 100.0;
        let mut path = vec![[0.0, 10.0]];
        path.extend(arc.map(|(sin, cos)| [150.0 + radius * sin, 10.0 + radius * (1.0 - cos)]));
        path.push([150.0 + radius, 190.0]);
        let points: Vec<_> = path
            .iter()
            .map(|&[x, y]| point(terrain.frame(), [x, y, altitude_m]))
            .collect();
        let planner = Planner::new(&terrain, vehicle.with(Limit::MinLeg, 14_000.0));
        assert_survives(&planner, &planner.route(&points).unwrap());
    }
    let road = Planner::new(&terrain, Vehicle::road().with(Limit::MinLeg, 15_000.0));
    let points = [
        [0.0, 5.0, 296.0],
        [150.0, 5.0, 304.0],
        [150.0, 155.0, 296.0],
    ]
    .map(|at| point(terrain.frame(), at));
    assert_survives(&road, &road.route(&points).unwrap());
}

#[test]
fn a_leg_along_a_cliff_stays_on_its_border_through_a_datum_shift() {
    let cliff = |_, row| if row > 20 { 0.0 } else { 100.0 };
    let terrain = Terrain::from_fn(frame(400, [400_000.0, 300_000.0], 0.5, "EPSG:27700"), cliff);
    let planner = Planner::new(&terrain, Vehicle::helicopter());
    let points = [[0.0, 21.0, 50.0], [399.0, 21.0, 50.0]].map(|at| point(terrain.frame(), at));
    assert_survives(&planner, &planner.route(&points).unwrap());
}

#[test]
fn points_are_added_to_long_legs_only_and_within_the_cap() {
    let terrain = ramp();
    let planner = Planner::new(&terrain, Vehicle::helicopter());
    let leg = |columns| {
        planner
            .route(&[0.0, columns].map(|x| point(terrain.frame(), [x, 50.0, 2500.0])))
            .unwrap()
    };
    let count = |columns, format, options: &ExportOptions| {
        read(written(&leg(columns), format, options).0, &terrain)
            .unwrap()
            .len()
    };
    assert_eq!(count(2.0, "gpx", &ExportOptions::new()), 2);
    // A great circle parts from 77 km of this parallel by 122 m, which 23 pieces bring under 0.25 m.
    assert_eq!(count(100.0, "gpx", &ExportOptions::new()), 24);
    assert_survives(&planner, &leg(100.0));
    let capped = ExportOptions::new().max_waypoints(10);
    for format in ["geojson", "gpx", "kml", "csv"] {
        assert!(count(100.0, format, &capped) <= 10, "{format}");
    }
    let (_, notes) = written(&leg(100.0), "gpx", &capped);
    assert!(
        notes[0].to_string().contains("off the checked line"),
        "{notes:?}"
    );
    let options = MissionOptions::new().max_waypoints(10);
    let refusal = leg(100.0).to_mission(&options).unwrap_err().to_string();
    assert!(refusal.contains("needs 24 waypoints"), "{refusal}");
}

#[test]
fn a_long_mission_needs_an_autopilot_that_holds_it_and_a_rover_does_not_take_off() {
    let terrain = ramp();
    let points: Vec<_> = (0..501)
        .map(|step| point(terrain.frame(), [f64::from(step) / 10.0, 5.0, 0.0]))
        .collect();
    let route = Planner::new(&terrain, Vehicle::rover())
        .route(&points)
        .unwrap();
    let refusal = route
        .to_mission(&MissionOptions::new())
        .unwrap_err()
        .to_string();
    assert!(refusal.contains("needs 501 waypoints"), "{refusal}");
    let (text, _) = written(
        &route,
        "plan",
        &ExportOptions::new().autopilot(Autopilot::ArduPilot),
    );
    let mission = &serde_json::from_str::<serde_json::Value>(&text).unwrap()["mission"];
    assert_eq!(mission["vehicleType"], 10);
    assert!(
        mission["items"]
            .as_array()
            .unwrap()
            .iter()
            .skip(1)
            .all(|item| item["command"] == 16)
    );
}

#[test]
fn a_vehicles_name_stays_text() {
    let (terrain, name) = (ramp(), "=1+1 </name>&\"]]>\u{1}");
    let planner = Planner::new(
        &terrain,
        Vehicle::land().with_setting("name", name).unwrap(),
    );
    let plan = planner
        .plan(LatLon::new(46.5, 10.1), LatLon::new(46.5, 10.2))
        .unwrap();
    assert_survives(&planner, plan.route());
    for format in ["gpx", "kml"] {
        let (text, _) = written(plan.route(), format, &ExportOptions::new());
        let document = roxmltree::Document::parse(&text).unwrap();
        assert!(
            document
                .descendants()
                .any(|node| node.text() == Some("Route for =1+1 </name>&\"]]> "))
        );
    }
    assert!(
        !written(plan.route(), "csv", &ExportOptions::new())
            .0
            .contains('=')
    );
}

#[test]
fn version_1_files_still_open() {
    let planner = Planner::new(&st_helens(), Vehicle::helicopter());
    for format in FORMATS {
        let points = read_route(
            in_repository(&format!("tests/fixtures/route_v1.{format}")),
            planner.terrain(),
        )
        .unwrap();
        assert_eq!(planner.check(&points).unwrap(), [], "{format}");
        let expected_m = if ["plan", "waypoints"].contains(&format) {
            761.12 + 100.0
        } else {
            761.12
        };
        assert_near(
            planner.route(&points).unwrap().length_m(),
            expected_m,
            0.1,
            format,
        );
    }
}

#[test]
fn damaged_files_cause_no_panic() {
    let (planner, mut rng) = (
        Planner::new(&st_helens(), Vehicle::helicopter()),
        fastrand::Rng::with_seed(1),
    );
    let words = [
        "nan", "1e999", "-", "1e300", "\"", ",", "<a>", "\n", "null", "[", "é", "0", "\t",
    ];
    let fixture = |format| {
        std::fs::read(in_repository(&format!("tests/fixtures/route_v1.{format}"))).unwrap()
    };
    for sound in FORMATS
        .map(fixture)
        .into_iter()
        .chain([fixture("json"), super::foreign::zipped(&fixture("kml"))])
    {
        let mut refused = 0;
        for _ in 0..400 {
            let (mut bytes, at) = (sound.clone(), rng.usize(..sound.len()));
            match rng.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = rng.u8(..),
                _ => drop(bytes.splice(
                    at..sound.len().min(at + rng.usize(..12)),
                    words[rng.usize(..words.len())].bytes(),
                )),
            }
            refused += usize::from(
                read(bytes, planner.terrain())
                    .and_then(|points| planner.check(&points))
                    .is_err(),
            );
        }
        assert!((1..400).contains(&refused), "{refused} were refused");
    }
}
