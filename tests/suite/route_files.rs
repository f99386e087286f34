//! Routes survive a trip through a file.

use switchback::{LatLon, Planner, Terrain, Vehicle, read_route};

use crate::support::{assert_near, in_repository};

fn helicopter() -> Planner {
    Planner::new(
        &Terrain::open(in_repository("dem/st_helens.tif")).unwrap(),
        Vehicle::helicopter(),
    )
}

#[test]
fn a_version_1_route_still_opens() {
    let planner = helicopter();
    let points = read_route(
        in_repository("tests/fixtures/route_v1.json"),
        planner.terrain(),
    )
    .unwrap();
    assert_eq!(points.len(), 4);
    assert_eq!(planner.check(&points).unwrap(), []);
    assert_near(
        planner.route(&points).unwrap().length_m(),
        8649.5,
        0.1,
        "length",
    );
}

#[test]
fn a_saved_route_reads_back() {
    let (planner, folder) = (helicopter(), tempfile::tempdir().unwrap());
    let plan = planner
        .plan(LatLon::new(46.18, -122.23), LatLon::new(46.22, -122.15))
        .unwrap();
    let [json, geojson] = ["route.json", "route.geojson"].map(|name| {
        plan.save(folder.path().join(name)).unwrap();
        read_route(folder.path().join(name), planner.terrain()).unwrap()
    });
    assert_eq!(json, plan.route().points());
    assert_eq!(planner.check(&geojson).unwrap(), []);
    assert_near(
        planner.route(&geojson).unwrap().length_m(),
        plan.route().length_m(),
        0.1,
        "length",
    );
}

#[test]
fn a_file_that_is_no_route_for_this_dem_is_refused() {
    let (planner, file) = (helicopter(), tempfile::NamedTempFile::new().unwrap());
    for (text, expected) in [
        ("x,y,z", "has no points"),
        ("{", "is not JSON"),
        ("{}", "holds no route"),
        (r#"{"version": 2, "points": []}"#, "version 2"),
        (r#"{"crs": "EPSG:4326", "points": []}"#, "is in EPSG:4326"),
        (r#"[[1, 2, 3], [4, "5"]]"#, "point 2"),
    ] {
        std::fs::write(&file, text).unwrap();
        let message = read_route(&file, planner.terrain())
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{text:?} gave {message:?}");
    }
}
