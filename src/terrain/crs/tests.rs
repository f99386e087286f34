use super::*;

/// The Swiss grid as ESRI writes it, with no code.
const SWISS: &str = r#"PROJCS["CH1903+_LV95",GEOGCS["GCS_CH1903+",DATUM["D_CH1903+",
    SPHEROID["Bessel_1841",6377397.155,299.1528128]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],
    PROJECTION["Hotine_Oblique_Mercator_Azimuth_Center"],PARAMETER["False_Easting",2600000.0],
    PARAMETER["False_Northing",1200000.0],PARAMETER["Scale_Factor",1.0],PARAMETER["Azimuth",90.0],
    PARAMETER["Longitude_Of_Center",7.43958333333333],PARAMETER["Latitude_Of_Center",46.9524055555556],
    UNIT["Meter",1.0]]"#;

fn near(text: &str, x: f64, y: f64) -> (Crs, MapPoint) {
    (
        Crs::parse(text).unwrap().near(MapPoint::new(x, y)),
        MapPoint::new(x, y),
    )
}

fn lat_lon(text: &str, x: f64, y: f64) -> Option<LatLon> {
    let (crs, at) = near(text, x, y);
    crs.to_lat_lon(at)
}

fn apart_m(one: LatLon, other: LatLon) -> f64 {
    (one.lat - other.lat).hypot((one.lon - other.lon) * one.lat.to_radians().cos()) * 111_200.0
}

#[test]
fn nad27_takes_the_shift_of_its_region() {
    let at = MapPoint::new(562_575.0, 5_116_394.0);
    let found = Crs::from_epsg(26710)
        .unwrap()
        .near(at)
        .to_lat_lon(at)
        .unwrap();
    // From PROJ, with no grids.
    assert!(
        apart_m(found, LatLon::new(46.200005602, -122.190153218)) < 0.01,
        "{found:?}"
    );
}

#[test]
fn the_two_directions_are_inverses() {
    let places = [
        ("EPSG:26710", 562_575.0, 5_116_394.0),
        ("EPSG:27700", 216_600.0, 771_200.0),
        ("EPSG:3035", 4_000_000.0, 2_600_000.0),
        ("EPSG:4267", -100.0, 40.0),
        (SWISS, 2_617_000.0, 1_091_000.0),
    ];
    for (text, x, y) in places {
        let (crs, at) = near(text, x, y);
        let back = crs.to_map(crs.to_lat_lon(at).unwrap()).unwrap();
        let miss_m =
            (crs.metres_per_unit(at).unwrap() * Vector2::new(back.x - x, back.y - y)).norm();
        assert!(miss_m < 1e-4, "{text}: {miss_m}");
    }
}

#[test]
fn common_crss_are_those_of_the_registry() {
    for code in (0..40_000).filter(|&code| common::definition(code).is_some()) {
        let (own, listed) = (
            common::definition(code).unwrap(),
            proj_core::lookup_epsg(code).unwrap(),
        );
        assert_eq!(
            own.base_geographic_crs_epsg(),
            listed.base_geographic_crs_epsg(),
            "{code}"
        );
        let at = if own.is_geographic() {
            MapPoint::new(-100.0, 40.0)
        } else {
            MapPoint::new(4e5, 5e6)
        };
        let [own, listed] = [own, listed].map(|crs| {
            Crs::from_definition(&crs)
                .unwrap()
                .near(at)
                .to_lat_lon(at)
                .unwrap()
        });
        assert!(apart_m(own, listed) < 1e-4, "{code}");
    }
}

#[test]
fn text_with_no_code_agrees_with_the_code() {
    for (text, code, x, y) in [
        (SWISS, "EPSG:2056", 2.617e6, 1.091e6),
        ("+proj=utm +zone=10 +datum=WGS84", "32610", 4e5, 5e6),
    ] {
        assert!(
            apart_m(lat_lon(text, x, y).unwrap(), lat_lon(code, x, y).unwrap()) < 0.01,
            "{code}"
        );
    }
}

#[test]
fn x_is_easting_where_the_registry_puts_northing_first() {
    assert!(
        apart_m(
            lat_lon("EPSG:3035", 4_321_000.0, 3_210_000.0).unwrap(),
            LatLon::new(52.0, 10.0)
        ) < 2.0
    );
}

#[test]
fn units_become_ground_metres() {
    let cases = [
        ("EPSG:32610", 5e5, 5e6, [1.0 / 0.9996; 2]),
        ("EPSG:4326", 10.0, 60.0, [55_800.0, 111_412.3]),
        (
            "EPSG:3857",
            20_037_508.0,
            8_399_737.89,
            [0.501_26, 0.500_42],
        ),
        ("EPSG:2927", 1.2e6, 3e5, [0.304_82; 2]),
        ("EPSG:3031", 0.0, 0.0, [1.0 / 0.972_769; 2]),
        (
            "+proj=longlat +a=3396190 +b=3396190",
            0.0,
            0.0,
            [59_274.7; 2],
        ),
    ];
    for (text, x, y, expected_m) in cases {
        let (crs, at) = near(text, x, y);
        let steps = crs.metres_per_unit(at).unwrap();
        assert!(
            (0..2).all(|axis| (steps.column(axis).norm() / expected_m[axis] - 1.0).abs() < 1e-4),
            "{text}: {steps}"
        );
    }
}

#[test]
fn what_cannot_be_placed_has_metres_but_no_latitude() {
    let odd_projection = SWISS.replace("Hotine_Oblique_Mercator_Azimuth_Center", "Odd");
    let from_madrid = "EPSG:2062";
    for text in [
        r#"LOCAL_CS["site",UNIT["foot",0.3048]]"#,
        &odd_projection,
        from_madrid,
    ] {
        let (crs, at) = near(text, 10.0, 10.0);
        assert!(
            crs.metres_per_unit(at).is_some() && crs.to_lat_lon(at).is_none(),
            "{text}"
        );
    }
}

#[test]
fn nonsense_names_the_flag() {
    for text in [
        "",
        "EPSG:999999",
        "EPSG:4978",
        "EPSG:4807",
        "PROJCS[\"x\"",
        &"A[".repeat(100_000),
    ] {
        assert!(
            Crs::parse(text)
                .unwrap_err()
                .to_string()
                .starts_with("`crs`: ")
        );
    }
}

#[test]
fn a_proj_string_keeps_its_own_shift_and_its_defaults() {
    // Where PROJ puts 47 N, 10 E.
    for (text, [x, y]) in [
        (
            "+proj=tmerc +lon_0=9 +k=0.9996 +x_0=500000 +ellps=intl +towgs84=-87,-98,-121",
            [576108.99, 5205848.99],
        ),
        (
            "+proj=tmerc +lon_0=9 +x_0=500000 +ellps=bessel +towgs84=598.1,73.7,418.2,0.202,0.045,-2.455,6.7",
            [576133.16, 5207292.62],
        ),
        (
            "+proj=lcc +lat_1=46 +lon_0=9 +datum=WGS84",
            [76679.11, 4934429.39],
        ),
        (
            "+proj=lcc +lat_1=46 +lat_0=45 +lon_0=9 +datum=WGS84",
            [76065.62, 222791.38],
        ),
    ] {
        let at = Crs::parse(text)
            .unwrap()
            .to_map(LatLon::new(47.0, 10.0))
            .unwrap();
        assert!((at.x - x).hypot(at.y - y) < 0.05, "{text}: {at:?}");
    }
}

#[test]
fn swiss_lv03_has_its_origin_at_the_old_observatory_of_bern() {
    let origin = MapPoint::new(600_000.0, 200_000.0);
    let at = Crs::parse("EPSG:21781")
        .unwrap()
        .near(origin)
        .to_lat_lon(origin)
        .unwrap();
    assert!(
        (at.lat - 46.951_08).abs() < 2e-5 && (at.lon - 7.438_63).abs() < 2e-5,
        "{at:?}"
    );
}

#[test]
fn an_absurd_shift_gives_no_latitude() {
    let at = MapPoint::new(7.0, 47.0);
    let crs = Crs::parse("+proj=longlat +ellps=bessel +towgs84=0,20000,0")
        .unwrap()
        .near(at);
    assert_eq!(crs.to_lat_lon(at), None);
    assert!(crs.doubt().unwrap().contains("cannot be right"));
}

#[test]
fn the_moon_has_its_own_latitudes_and_gravity() {
    let crs = Crs::parse("+proj=eqc +R=1737400").unwrap();
    let at = crs
        .to_lat_lon(MapPoint::new(0.0, 1_737_400.0_f64.to_radians()))
        .unwrap();
    assert!((at.lat - 1.0).abs() < 1e-9, "{at:?}");
    assert_eq!((crs.gravity_m_s2(), crs.doubt()), (Some(1.62), None));
}
