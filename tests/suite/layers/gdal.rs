//! The real binary on one zone that GDAL has written in each format.

use std::process::Command;

use serde_json::Value;

use super::{feature, saved};
use crate::support::{assert_near, in_repository};

const CRATER: &str =
    "[[[-122.20,46.18],[-122.18,46.185],[-122.175,46.21],[-122.205,46.215],[-122.20,46.18]]]";

#[test]
#[ignore = "needs GDAL's ogr2ogr"]
fn every_format_and_crs_gives_the_same_route() {
    let (folder, _) = saved(
        "zone.geojson",
        feature(
            r#""name":"crater","upper":"4000 m AMSL""#,
            "Polygon",
            CRATER,
        ),
    );
    let plan = |avoid: &[&str]| -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
        command
            .arg("plan")
            .arg(in_repository("dem/st_helens.tif"))
            .args(avoid)
            .current_dir(&folder);
        command.args(
            "--from 46.2005,-122.242 --to 46.2005,-122.135 --vehicle helicopter --json".split(' '),
        );
        let output = command.output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{avoid:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["route"].take()
    };
    let expected = plan(&["--avoid", "zone.geojson"]);
    assert!(
        expected["length_m"].as_f64() > plan(&[])["length_m"].as_f64().map(|metres| metres + 100.0)
    );
    for (name, crs, choice) in [
        ("degrees.shp", "EPSG:4326", ""),
        ("utm.shp", "EPSG:32610", "::name=crater"),
        ("mercator.shp.zip", "EPSG:3857", ""),
        ("degrees.gpkg", "EPSG:4326", "::zone"),
        ("albers.gpkg", "EPSG:5070", "::zone::name=crater"),
        ("degrees.kml", "EPSG:4326", ""),
        ("utm.geojson", "EPSG:32610", ""),
    ] {
        let mut convert = Command::new("ogr2ogr");
        // Short sides are the same line in any CRS.
        convert
            .args(["-segmentize", "0.0005", "-t_srs", crs, name, "zone.geojson"])
            .current_dir(&folder);
        assert!(convert.status().expect("ogr2ogr is installed").success());
        let route = plan(&["--avoid", &format!("{name}{choice}")]);
        let length_m = |route: &Value| route["length_m"].as_f64().unwrap();
        assert_near(length_m(&route), length_m(&expected), 5.0, name);
        let northmost = |route: &Value| {
            route["points"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|at| at[1].as_f64())
                .fold(f64::MIN, f64::max)
        };
        assert_near(northmost(&route), northmost(&expected), 30.0, name);
    }
}
