//! A tile as large as a real one, which GDAL writes as the bucket's were: Deflate, a predictor, and overviews.

use std::process::Command;

use super::{Setup, tile_path};
use crate::support::in_repository;

/// The San Gabriel Mountains, stretched over a square degree.
fn write_tile(setup: &Setup) -> Vec<u8> {
    let half_deg = 0.5 / 3600.0;
    let corners = [
        7.0 - half_deg,
        47.0 + half_deg,
        8.0 - half_deg,
        46.0 + half_deg,
    ];
    let flags = "-q -of COG -ot Float32 -outsize 3600 3600 -r cubic -a_nodata none -mo AREA_OR_POINT=Point \
                 -co BLOCKSIZE=1024 -co COMPRESS=DEFLATE -co PREDICTOR=YES -co LEVEL=1 -co OVERVIEW_RESAMPLING=AVERAGE -a_ullr";
    let mut command = Command::new("gdal_translate");
    command
        .args(flags.split_whitespace())
        .args(corners.map(|it| it.to_string()));
    command
        .arg(in_repository("dem/san_gabriel.tif"))
        .arg(setup.path("tile.tif"));
    assert!(command.status().unwrap().success());
    std::fs::read(setup.path("tile.tif")).unwrap()
}

#[test]
#[ignore = "needs gdal-bin"]
fn a_plan_of_10_km_reads_under_a_third_of_a_tile_and_then_nothing() {
    let setup = Setup::empty();
    let tile = write_tile(&setup);
    let size = tile.len();
    setup.server.put(&tile_path(10, "N46_00_E007_00"), tile);
    // Within one block, and then the worst place: across the corner of four.
    for (index, trip) in [
        "--from 46.57,7.36 --to 46.57,7.49",
        "--from 46.40,7.523 --to 46.464,7.615",
    ]
    .iter()
    .enumerate()
    {
        for vehicle in ["helicopter", "hiker", "fixed-wing --max-agl 150"] {
            let flags = format!("{trip} --vehicle {vehicle}");
            let cache = format!("--cache {index}-{}", &vehicle[..5]);
            let plan = format!("plan auto {flags} {cache} -o route.geojson -o route.png");
            let (first, _) = setup.run(&plan, 0);
            let (requests, bytes) = setup.server.traffic();
            println!("{flags}: {requests} requests, {bytes} of {size} bytes");
            assert!(bytes < size / 3);
            assert_eq!(setup.run(&plan, 0).0["route"], first["route"]);
            assert_eq!(setup.server.traffic(), (0, 0));
            setup.run(
                &format!("check tile.tif route.geojson --vehicle {vehicle}"),
                0,
            );
        }
    }
}
