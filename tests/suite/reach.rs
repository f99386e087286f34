//! The cost to everywhere, and the files made of it.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use switchback::{Cancel, Crs, Error, Frame, GridPoint, Limit, Moves, Planner, Terrain, Vehicle};

use crate::support::{
    assert_keeps_limits, assert_near, between, cell, climber, flat, hills, random_layer,
};

#[test]
fn costs_and_paths_are_those_of_plan_in_both_directions() {
    let mut reached = 0;
    for seed in 0..6 {
        let (mut rng, terrain) = (Rng::with_seed(seed), hills(seed, 45, 38));
        let vehicle = if seed % 2 == 0 {
            climber()
        } else {
            Vehicle::hiker()
        };
        let factors = random_layer(terrain.frame(), || 0.5 + rng.f32());
        let planner = Planner::new(&terrain, vehicle)
            .moves(Moves::Sixteen)
            .cost_factors(factors);
        let origin = if seed < 3 {
            cell(20, 20)
        } else {
            GridPoint::new(20.3, 19.6)
        };
        let (outward, inward) = (
            planner.reach(origin).unwrap(),
            planner.reach_to(origin, f64::INFINITY).unwrap(),
        );
        for index in 0..10 {
            let mut along = |end| {
                Some(between(&mut rng, 0.0, end)).map(|at| if index < 5 { at.round() } else { at })
            };
            let at = GridPoint::new(along(44.0).unwrap(), along(37.0).unwrap());
            for (reach, plan) in [
                (&outward, planner.plan(origin, at)),
                (&inward, planner.plan(at, origin)),
            ] {
                assert_eq!(reach.cost_at(at).is_some(), plan.is_ok());
                let (Ok(plan), Some(path)) = (plan, reach.path(at)) else {
                    continue;
                };
                let expected = plan.raw().cost();
                assert_near(
                    reach.cost_at(at).unwrap(),
                    expected,
                    1e-3 * expected,
                    "the cost",
                );
                assert_near(path.cost(), expected, 1e-3 * expected, "the path");
                assert_eq!(path.points()[0], plan.raw().points()[0]);
                assert_keeps_limits(&planner, &path);
                reached += 1;
            }
        }
    }
    assert!(reached > 60, "{reached}");
}

#[test]
fn limits_stop_it_and_unfit_vehicles_are_named() {
    let (terrain, from) = (flat(300, 300), cell(0, 0));
    let planner = Planner::new(&terrain, Vehicle::land()).moves(Moves::Four);
    let near = planner.reach_within(from, 1005.0).unwrap();
    for column in 0..=100 {
        assert!(
            near.cost_at(cell(column, 100 - column)).is_some()
                && near.path(cell(column, 101 - column)).is_none()
        );
    }
    assert!(matches!(
        planner.clone().max_expansions(50).reach(from),
        Err(Error::Stopped(_))
    ));
    let cancel = Cancel::new();
    cancel.cancel();
    assert!(matches!(
        planner.clone().cancel_with(&cancel).reach(from),
        Err(Error::Stopped(_))
    ));
    for (vehicle, flag) in [
        (Vehicle::helicopter(), "`vehicle"),
        (Vehicle::road(), "`max-cut-fill"),
    ] {
        assert!(
            planner
                .clone()
                .with_vehicle(vehicle)
                .reach(from)
                .err()
                .unwrap()
                .to_string()
                .starts_with(flag)
        );
    }
    let turning = planner.with_vehicle(Vehicle::land().with(Limit::TurnRadius, 15.0));
    assert!(
        turning.reach_within(from, 10.0).unwrap().warnings()[0]
            .to_string()
            .contains("`turn-radius")
    );
}

/// Saves a reach on each kind of frame, and gives `read` the file, its CRS, the frame, a cell and the cost there.
fn for_each_frame(read: impl Fn(&Path, Option<&str>, &Frame, GridPoint, f64)) {
    let (north_up, rotated) = (
        [5e5, 30.0, 0.0, 4e5, 0.0, -30.0],
        [5e5, 24.0, 18.0, 4e5, 18.0, -24.0],
    );
    let degrees = [-118.0, 0.001, 0.0, 34.0, 0.0, -0.001];
    let projections = [
        "+proj=tmerc +lon_0=9 +lat_0=40 +k=0.9996 +x_0=400000 +ellps=intl +towgs84=-87,-98,-121",
        "+proj=lcc +lon_0=-120 +lat_0=36 +lat_1=37 +lat_2=39 +x_0=100000 +y_0=5000 +datum=NAD83 +units=us-ft",
        "+proj=lcc +lon_0=10 +lat_0=45 +lat_1=45 +lat_2=45 +k_0=0.999 +x_0=100000 +datum=WGS84",
        "+proj=aea +lon_0=-96 +lat_0=23 +lat_1=29.5 +lat_2=45.5 +x_0=1000 +datum=WGS84",
        "+proj=laea +lon_0=10 +lat_0=52 +x_0=4000 +datum=WGS84",
        "+proj=stere +lon_0=-45 +lat_0=90 +lat_ts=70 +datum=WGS84",
        "+proj=merc +lon_0=20 +lat_ts=30 +datum=WGS84",
        "EPSG:32610",
    ];
    let others = [
        (Some("EPSG:32610"), rotated),
        (Some("EPSG:4326"), degrees),
        (
            Some("+proj=longlat +ellps=intl +towgs84=-87,-98,-121"),
            degrees,
        ),
        (None, north_up),
        (None, rotated),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (index, (crs, transform)) in projections
        .map(|crs| (Some(crs), north_up))
        .into_iter()
        .chain(others)
        .enumerate()
    {
        let frame = Frame::new(41, 35, transform, crs.map(|crs| Crs::parse(crs).unwrap())).unwrap();
        let planner = Planner::new(
            &Terrain::from_fn(frame.clone(), |_, _| 0.0),
            Vehicle::land(),
        );
        let (at, path) = (cell(36, 9), folder.path().join(format!("{index}.tif")));
        let cost = planner.reach(cell(3, 4)).unwrap().cost_at(at).unwrap();
        planner
            .reach_within(cell(3, 4), 1.1 * cost)
            .unwrap()
            .save(&path)
            .unwrap();
        read(&path, crs, &frame, at, cost);
    }
}

#[test]
fn the_geotiff_reads_back_in_the_same_place() {
    for_each_frame(|path, _, frame, at, cost| {
        let read = Terrain::open(path).unwrap();
        assert_eq!(read.frame().transform(), frame.transform());
        assert_near(read.height_m(at).unwrap(), cost, 1e-2, path.display());
        assert_eq!(read.height_m(cell(40, 34)), None);
        assert_eq!(read.frame().crs().is_some(), frame.crs().is_some());
        if let Some(on_earth) = frame.to_lat_lon(frame.to_map(at)) {
            let found = read.frame().locate(on_earth).unwrap();
            assert_near(
                (found.column - at.column).hypot(found.row - at.row),
                0.0,
                0.01,
                path.display(),
            );
        }
    });
}

#[test]
#[ignore = "needs gdal-bin"]
fn gdal_finds_each_cost_in_its_place() {
    for_each_frame(|path, crs, frame, at, cost| {
        let on_map = frame.to_map(at);
        let mut command = Command::new("gdallocationinfo");
        command
            .arg("-valonly")
            .args(crs.map_or(vec!["-geoloc"], |crs| vec!["-l_srs", crs]))
            .arg(path);
        let output = command
            .args([on_map.x, on_map.y].map(|it| it.to_string()))
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{path:?}");
        let found = String::from_utf8(output.stdout)
            .unwrap()
            .trim()
            .parse()
            .unwrap_or(f64::NAN);
        assert_near(found, cost, 1e-2, path.display());
    });
}
