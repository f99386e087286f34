//! What a DEM's values are measured from, and values that are no heights at all.

use nalgebra::Point3;
use switchback::{
    Crs, DemOptions, Error, Frame, HeightDatum, LatLon, MapPoint, MissionOptions, Planner, Result,
    Setting, Terrain, Trip, Vehicle,
};

use super::writer::Tiff;
use super::{blamed, height_m, open, open_with};
use crate::support::{assert_near, cell, lines_of, point};

/// The EGM96 geoid at 47.02 N, 8.025 E, by PROJ.
const GEOID_M: f64 = 48.34;

/// Values of 100 in Switzerland, with these keys for its horizontal and vertical CRS.
fn in_degrees(geographic: u32, vertical: u32) -> Tiff {
    Tiff::new(4, 4, |_, _| 100.0)
        .placed([8.025, 47.02], 1e-4)
        .keys(&[(1024, 2), (2048, geographic), (4096, vertical)], &[])
}

fn first_m(terrain: Result<Terrain>) -> f64 {
    height_m(&terrain.unwrap(), 0, 0).unwrap()
}

fn with_crs(text: &str) -> DemOptions {
    DemOptions::default().crs(Crs::parse(text).unwrap())
}

#[test]
fn every_3d_crs_has_heights_above_the_ellipsoid() {
    // Among them one that is deprecated, and one that is newer than the registry.
    for code in [4965, 6667, 4989, 4977, 7931, 9989, 4979, 4327, 10874] {
        assert_near(
            first_m(open(&in_degrees(4326, code))),
            100.0 - GEOID_M,
            0.05,
            code,
        );
        let given = open_with(&in_degrees(4326, 0), with_crs(&format!("EPSG:{code}")));
        assert_near(first_m(given), 100.0 - GEOID_M, 0.05, code);
    }
    let unknown_datum = open_with(&in_degrees(10968, 10967), with_crs("EPSG:4326"));
    assert_near(first_m(unknown_datum), 100.0 - GEOID_M, 0.05, "crs");
    assert_eq!(first_m(open(&in_degrees(4326, 5773))), 100.0);
    assert_eq!(blamed(open(&in_degrees(4326, 31_000))), Setting::Heights);
}

#[test]
fn depths_are_below_sea_level() {
    assert_eq!(first_m(open(&in_degrees(4326, 5715))), -100.0);
    assert_near(first_m(open(&in_degrees(4326, 8051))), -30.48, 1e-4, "feet");
    let as_they_are = DemOptions::default().heights(HeightDatum::Sea);
    assert_eq!(
        first_m(open_with(&in_degrees(4326, 5715), as_they_are)),
        100.0
    );

    let degrees = r#"GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]"#;
    for text in [
        "EPSG:9289".to_owned(),
        format!(
            r#"COMPD_CS["x",{degrees},VERT_CS["y",VERT_DATUM["z",2005],UNIT["metre",1],AXIS["D",DOWN]]]"#
        ),
        format!(
            r#"{degrees},VERTCS["y",VDATUM["z"],PARAMETER["Direction",-1.0],UNIT["Meter",1.0]]"#
        ),
    ] {
        let terrain = open_with(&in_degrees(4326, 0), with_crs(&text));
        assert_eq!(first_m(terrain), -100.0, "{text}");
    }
}

#[test]
fn tiles_of_depths_and_of_heights_are_not_one_dem() {
    let folder = tempfile::tempdir().unwrap();
    let beside = in_degrees(4326, 5715).placed([8.0254, 47.02], 1e-4);
    std::fs::write(folder.path().join("a.tif"), in_degrees(4326, 5773).bytes()).unwrap();
    std::fs::write(folder.path().join("b.tif"), beside.bytes()).unwrap();
    let message = Terrain::open(folder.path()).unwrap_err().to_string();
    assert!(message.contains("vertical datum"), "{message}");
}

#[test]
fn national_grids_lie_where_proj_puts_them() {
    for (code, [lat, lon], [x, y]) in [
        (2048, [-31.3, 19.2], [-19040.8, 3464253.2]),
        (2053, [-27.3, 29.2], [-19798.1, 3020887.9]),
        (22279, [-33.9, 18.6], [36939.6, 3752351.5]),
        (22289, [-27.3, 29.2], [-19826.6, 3020591.3]),
        (29377, [-22.8, 17.2], [-20621.8, 88554.3]),
        (27572, [46.5, 3.0], [650923.3, 2166874.7]),
        (27200, [-45.0, 168.7], [2171078.8, 5569825.6]),
        (20790, [39.9, -7.7], [237039.0, 325820.4]),
        (27393, [63.5, 11.0], [14065.5, 612752.9]),
        (2065, [49.7, 17.5], [1111468.8, 528113.9]),
        (5513, [49.7, 17.5], [1111468.8, 528113.9]),
        (6933, [61.0, 25.0], [2412157.0, 6414881.3]),
        (11023, [60.0, 15.0], [500_000.0, 6_651_411.2]),
    ] {
        let crs = Crs::parse(&format!("EPSG:{code}")).unwrap();
        let frame = Frame::new(2, 2, [x, 1.0, 0.0, y, 0.0, -1.0], Some(crs)).unwrap();
        let at = frame.from_lat_lon(LatLon::new(lat, lon)).unwrap();
        // An old datum has several published shifts, which differ by metres.
        assert_near((at.x - x).hypot(at.y - y), 0.0, 10.0, code);
        let back = frame.to_lat_lon(at).unwrap();
        assert_near((back.lat - lat).hypot(back.lon - lon), 0.0, 1e-7, code);
    }
}

#[test]
fn a_definition_reads_back_as_the_same_crs() {
    let place = |crs: Crs| {
        let frame = Frame::new(2, 2, [10.0, 1.0, 0.0, 40.0, 0.0, -1.0], Some(crs)).unwrap();
        let at = frame.to_lat_lon(MapPoint::new(10.0, 40.0));
        (
            at.map_or([0.0; 2], |at| [at.lat, at.lon]),
            frame.cell_m()[0],
        )
    };
    for text in [
        "EPSG:2048",
        "+proj=laea +lat_0=46 +lon_0=-122 +datum=WGS84",
        "+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598,74,418 +units=us-ft",
        "+proj=longlat +a=3396190 +b=3396190",
        r#"LOCAL_CS["site",UNIT["foot",0.3048]]"#,
    ] {
        let crs = Crs::parse(text).unwrap();
        let definition = crs.definition();
        println!("{text} is {definition}");
        let (expected, found) = (place(crs), place(Crs::parse(&definition).unwrap()));
        (0..2).for_each(|axis| assert_near(found.0[axis], expected.0[axis], 1e-8, text));
        assert_near(found.1, expected.1, 1e-3, text);
    }
}

/// Ground that varies from west to east only, with zeros in columns 20 to 29.
fn strip<const WEST_M: i32, const EAST_M: i32>() -> Tiff {
    Tiff::new(50, 30, |column, _| match column {
        ..20 => WEST_M.into(),
        20..30 => 0.0,
        _ => EAST_M.into(),
    })
}

fn asks_for<T>(wanted: Setting, result: Result<T>) -> bool {
    match result {
        Err(Error::Ambiguous { setting, .. } | Error::Setting { setting, .. }) => setting == wanted,
        Err(other) => panic!("{other}"),
        Ok(_) => false,
    }
}

fn asks_for_nodata(terrain: &Terrain, [from, to]: [usize; 2]) -> bool {
    let planner = Planner::new(terrain, Vehicle::multirotor());
    asks_for(Setting::Nodata, planner.plan(cell(from, 15), cell(to, 15)))
}

#[test]
fn a_route_over_a_hole_of_zeros_asks_for_nodata() {
    let plateau = open(&strip::<900, 900>()).unwrap();
    for ends in [[5, 45], [5, 25], [25, 45], [22, 27]] {
        assert!(asks_for_nodata(&plateau, ends), "{ends:?}");
    }
    assert!(!asks_for_nodata(&plateau, [2, 15]));
    assert!(asks_for_nodata(
        &open(&strip::<80, 120>()).unwrap(),
        [5, 45]
    ));
    assert!(asks_for_nodata(&plateau.flooded_to(5.0).unwrap(), [5, 45]));
    let from_gps = DemOptions::default().heights(HeightDatum::Ellipsoid);
    assert!(asks_for_nodata(
        &open_with(&strip::<900, 900>(), from_gps).unwrap(),
        [5, 45]
    ));

    let planner = Planner::new(&plateau, Vehicle::helicopter());
    let level: [Point3<f64>; 2] =
        [5.0, 45.0].map(|column| point(plateau.frame(), [column, 15.0, 1000.0]));
    let trip = Trip::new(cell(5, 15), cell(45, 15));
    assert!(asks_for(Setting::Nodata, planner.check(&level)));
    assert!(asks_for(Setting::Nodata, planner.smooth(&level)));
    assert!(asks_for(
        Setting::Nodata,
        planner.plan_mission(&trip, &MissionOptions::new())
    ));
}

#[test]
fn coasts_and_zeros_that_are_vouched_for_are_flown_over() {
    for coast in [strip::<200, 5>(), strip::<40, 40>()] {
        assert!(!asks_for_nodata(&open(&coast).unwrap(), [5, 45]));
    }
    let headlands = Tiff::new(50, 30, |column, row| match (column, row) {
        (20..30, _) => 0.0,
        (_, 13..=17) => 400.0,
        _ => 10.0,
    });
    assert!(!asks_for_nodata(&open(&headlands).unwrap(), [5, 45]));
    for options in [
        DemOptions::default().zeros_are_ground(),
        DemOptions::default().nodata(0.0).void_height_m(0.0),
    ] {
        assert!(!asks_for_nodata(
            &open_with(&strip::<900, 900>(), options).unwrap(),
            [5, 45]
        ));
    }
}

#[test]
fn a_mission_far_below_sea_level_asks_for_the_water_level() {
    let trip = Trip::new(cell(5, 15), cell(45, 15));
    let plan = |terrain: &Terrain| {
        Planner::new(terrain, Vehicle::multirotor()).plan_mission(&trip, &MissionOptions::new())
    };
    let basin = open(&Tiff::new(50, 30, |_, _| -80.0)).unwrap();
    assert!(asks_for(Setting::WaterLevel, plan(&basin)));

    let over_land = plan(&basin.dry()).unwrap();
    assert!(
        !lines_of(over_land.notes())
            .concat()
            .contains("below sea level")
    );
    let planner = Planner::new(&basin, Vehicle::multirotor());
    assert!(asks_for(
        Setting::WaterLevel,
        planner.check_mission(over_land.mission())
    ));
    assert!(asks_for(
        Setting::WaterLevel,
        planner.lift(over_land.mission())
    ));
    let folder = tempfile::tempdir().unwrap();
    let bare = planner.plan_trip(&trip).unwrap();
    assert!(asks_for(
        Setting::WaterLevel,
        bare.save(folder.path().join("m.waypoints"))
    ));

    let over_lake = plan(&basin.flooded_to(-28.0).unwrap()).unwrap();
    assert!(over_lake.route().points().iter().all(|at| at.z > -28.1));
    plan(&open(&Tiff::new(50, 30, |_, _| -7.0)).unwrap()).unwrap();
}

#[test]
fn a_mission_on_an_old_datum_says_how_far_off_it_may_be() {
    let notes = |code| {
        let terrain =
            open(&Tiff::new(50, 30, |_, _| 100.0).keys(&[(1024, 1), (3072, code)], &[])).unwrap();
        let trip = Trip::new(cell(5, 15), cell(45, 15));
        let plan = Planner::new(&terrain, Vehicle::multirotor())
            .plan_mission(&trip, &MissionOptions::new());
        lines_of(plan.unwrap().notes()).concat()
    };
    assert!(notes(26710).contains("`margin"));
    assert!(!notes(32610).contains("`margin"));
}

#[test]
fn a_drawing_has_the_lengths_of_the_ground() {
    for (code, corner) in [
        (3857, [890_000.0, 5_780_000.0]),
        (3413, [100_000.0, -100_000.0]),
        (6933, [2_400_000.0, 6_400_000.0]),
        (5513, [1_100_000.0, 700_000.0]),
    ] {
        let tiff = Tiff::new(50, 30, |_, _| 100.0).placed(corner, 30.0);
        let terrain = open(&tiff.keys(&[(1024, 1), (3072, code)], &[])).unwrap();
        let plan = Planner::new(&terrain, Vehicle::helicopter())
            .plan(cell(5, 5), cell(45, 25))
            .unwrap();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("line.dxf");
        plan.save(&path).unwrap();
        let text = std::fs::read_to_string(path).unwrap();
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        let span = |group: &str| {
            let vertices = lines.chunks(2).skip_while(|pair| pair[1] != "VERTEX");
            let values: Vec<f64> = vertices
                .filter(|pair| pair[0] == group)
                .map(|pair| pair[1].parse().unwrap())
                .collect();
            values[values.len() - 1] - values[0]
        };
        let length_m = plan.route().length_m();
        assert_near(
            span("10").hypot(span("20")),
            length_m,
            0.002 * length_m,
            code,
        );
    }
}
