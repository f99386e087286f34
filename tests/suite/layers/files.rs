//! Shapefiles and GeoPackages, other CRSs, and the choice of layers and features.

use std::io::{Cursor, Write};
use std::path::Path;

use switchback::{LatLon, VectorFile};

use super::{SQUARE, collection, feature, flying_among, is_closed, plain, saved, zones_in};
use crate::support::{in_repository, mutate};

/// Written by GDAL in UTM zone 32: a lake with an island and a top at 700 m, and a river.
const FIXTURES: &str = "tests/fixtures/layers";
const SHAPEFILE_PARTS: [&str; 4] = ["shp", "shx", "dbf", "prj"];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(in_repository(FIXTURES).join(name)).unwrap()
}

fn zipped(parts: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(&content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn lake_parts() -> [(String, Vec<u8>); 4] {
    SHAPEFILE_PARTS.map(|part| {
        (
            format!("data/lake.{part}"),
            fixture(&format!("lake.{part}")),
        )
    })
}

fn refusal(file: VectorFile) -> String {
    file.zones(&plain()).unwrap_err().to_string()
}

#[test]
fn a_projected_lake_keeps_its_island_its_name_and_its_top() {
    let folder = in_repository(FIXTURES);
    let (_zip_folder, zip) = saved("lake.zip", zipped(lake_parts()));
    let (_gpkg_folder, gpkg) = saved(
        "water.zip",
        zipped([("water.gpkg".to_owned(), fixture("water.gpkg"))]),
    );
    for file in [
        VectorFile::new(gpkg).layer("lake"),
        VectorFile::new(folder.join("lake.shp")),
        VectorFile::new(zip),
        VectorFile::new(folder.join("water.gpkg")).layer("lake"),
    ] {
        let loaded = file.zones(&plain()).unwrap();
        assert_eq!(
            (loaded.items[0].name(), &loaded.warnings[..]),
            (Some("Säumersee"), &[][..]),
            "{file:?}"
        );
        let planner = flying_among(loaded.items);
        let closed = [8.01999, 8.02001, 8.025]
            .map(|lon| is_closed(&planner, LatLon::new(47.02, lon), 699.0));
        assert_eq!(closed, [false, true, false], "{file:?}");
        assert!(!is_closed(&planner, LatLon::new(47.02, 8.021), 701.0));
    }
}

#[test]
fn a_choice_that_is_missing_or_misspelt_is_refused() {
    let water = || VectorFile::new(in_repository(FIXTURES).join("water.gpkg"));
    for (file, words) in [
        (water(), "2 layers: lake, river"),
        (water().layer("lakes"), "no layer 'lakes'"),
        (
            water().layer("lake").filter("nmae=x"),
            "no attribute 'nmae'. Its attributes are: fid, name, top_m",
        ),
        (water().layer("lake").filter("top_m>900"), "none passes"),
        (water().layer("lake").filter("top_m>high"), "not a filter"),
    ] {
        assert!(refusal(file.clone()).contains(words), "{}", refusal(file));
    }
    let without_crs = zipped(lake_parts().into_iter().take(3));
    assert!(zones_in(without_crs).unwrap_err().contains(".prj"));
    assert!(zones_in(b"fgb\x03fgb").unwrap_err().contains("FlatGeobuf"));
    assert!(
        zones_in(r#"{"features":[],"exceededTransferLimit":true}"#)
            .unwrap_err()
            .contains("one page")
    );
}

#[test]
fn filters_pick_by_text_and_by_number() {
    let properties = [
        r#""type":"River","width":12"#,
        r#""type":"canal","width":"3""#,
        r#""type":"ditch""#,
    ];
    let (_folder, path) = saved(
        "water.geojson",
        collection(&properties.map(|it| feature(it, "Polygon", SQUARE))),
    );
    let picked = |condition: &str| {
        VectorFile::new(&path)
            .filter(condition)
            .zones(&plain())
            .unwrap()
    };
    let counts = [
        "TYPE=river, canal",
        "type!=ditch",
        "width>=3",
        "width>3",
        "width=3.0",
    ]
    .map(|it| picked(it).items.len());
    assert_eq!(counts, [2, 2, 2, 1, 1]);
    assert!(
        picked("type=river,kanal").warnings[0]
            .to_string()
            .contains("'kanal'")
    );
}

/// Each trial damages one of the files, and some but not all can still be read.
fn assert_survives_damage(names: &[String], read: impl Fn(&Path) -> VectorFile) {
    let mut rng = fastrand::Rng::with_seed(1);
    let folder = tempfile::tempdir().unwrap();
    let survives = |trial: &usize| {
        for (index, name) in names.iter().enumerate() {
            let mut bytes = fixture(name);
            if index == trial % names.len() {
                mutate(&mut rng, &mut bytes);
            }
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        read(folder.path()).zones(&plain()).is_ok()
    };
    assert!((1..400).contains(&(0..400).filter(survives).count()));
}

#[test]
fn damaged_binary_files_never_panic() {
    assert_survives_damage(
        &SHAPEFILE_PARTS.map(|part| format!("lake.{part}")),
        |folder| VectorFile::new(folder.join("lake.shp")),
    );
    assert_survives_damage(&["water.gpkg".to_owned()], |folder| {
        VectorFile::new(folder.join("water.gpkg")).layer("lake")
    });
}
