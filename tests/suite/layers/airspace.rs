//! Floors and tops as each publisher writes them.

use switchback::{LatLon, VectorFile, Zone};

use super::{
    GROUND_M, MIDDLE, SQUARE, collection, feature, flying_among, is_closed, plain, saved, zones_in,
};
use crate::support::mutate;

const FT: f64 = 0.3048;
const NO_FLOOR: f64 = f64::NEG_INFINITY;
const NO_TOP: f64 = f64::INFINITY;

/// The air over the middle of the plain is closed between these altitudes, and open just outside them.
#[track_caller]
fn assert_closes(zones: Vec<Zone>, [floor_m, top_m]: [f64; 2], what: &str) {
    let planner = flying_among(zones);
    for altitude_m in [floor_m.max(GROUND_M) + 0.2, top_m.min(50_000.0) - 0.2] {
        assert!(
            is_closed(&planner, MIDDLE, altitude_m),
            "{what} is open at {altitude_m}"
        );
    }
    for altitude_m in [floor_m - 0.2, top_m + 0.2]
        .into_iter()
        .filter(|altitude_m| altitude_m.is_finite())
    {
        assert!(
            !is_closed(&planner, MIDDLE, altitude_m),
            "{what} is closed at {altitude_m}"
        );
    }
}

fn square(properties: &str) -> String {
    feature(properties, "Polygon", SQUARE)
}

#[test]
fn properties_give_floors_and_tops() {
    for (properties, expected) in [
        (
            r#""lower":"2,500 ft AMSL","upper":"FL 65""#,
            [2500.0 * FT, 6500.0 * FT],
        ),
        (r#""floor":"300m AGL","ceiling":"UNL""#, [800.0, NO_TOP]),
        (
            r#""lower_m":0,"upper_m":120,"verticalReference":"AGL""#,
            [NO_FLOOR, 620.0],
        ),
        (
            r#""upperLimit":120,"upperVerti":"AGL","uomDimensi":"M""#,
            [NO_FLOOR, 620.0],
        ),
        (
            r#""LOWER_VAL":700,"LOWER_UOM":"FT","LOWER_CODE":"SFC","UPPER_VAL":-9998,"UPPER_DESC":"AA""#,
            [GROUND_M + 700.0 * FT, NO_TOP],
        ),
        (
            r#""LOWER_VAL":0,"LOWER_CODE":"SFC","UPPER_VAL":180,"UPPER_UOM":"FL","UPPER_CODE":"STD""#,
            [NO_FLOOR, 18_000.0 * FT],
        ),
        (
            r#""CEILING":200,"UNIT":"Feet""#,
            [GROUND_M + 200.0 * FT, NO_TOP],
        ),
        (r#""CEILING":0,"UNIT":"Feet""#, [NO_FLOOR, NO_TOP]),
        (
            r#""lowerLimit":{"value":1000,"unit":1,"referenceDatum":0},"upperLimit":{"value":95,"unit":6,"referenceDatum":2}"#,
            [GROUND_M + 1000.0 * FT, 9500.0 * FT],
        ),
        (
            r#""upperCeiling":{"value":900,"unit":"M","referenceDatum":"MSL"}"#,
            [NO_FLOOR, 900.0],
        ),
        (
            r#""top_m":900,"unit":"3rd squadron","reference":"ENR 5.1""#,
            [NO_FLOOR, 900.0],
        ),
    ] {
        assert_closes(
            zones_in(square(properties)).unwrap().items,
            expected,
            properties,
        );
    }
}

#[test]
fn heights_that_are_not_understood_close_the_zone_and_are_named() {
    for (properties, key) in [
        (r#""LOWALT":"4000","HIGHALT":"10000""#, "LOWALT"),
        (r#""floor_m":900,"top":"by NOTAM""#, "'top'"),
        (r#""ceiling":200,"unit":"feet""#, "'ceiling'"),
        (r#""upper":"1.500 m AMSL""#, "'upper'"),
        (r#""upper_m":900,"alt_type":"AGL""#, "alt_type"),
        (r#""upper_m":900,"uom":"FT""#, "upper_m"),
        (r#""ALT_LIMIT":900"#, "ALT_LIMIT"),
    ] {
        let loaded = zones_in(square(properties)).unwrap();
        assert!(
            loaded.warnings[0].contains(key) && loaded.warnings[0].contains("every height"),
            "{:?}",
            loaded.warnings
        );
        assert_closes(loaded.items, [NO_FLOOR, NO_TOP], properties);
    }
}

#[test]
fn a_top_under_all_its_ground_is_refused_whatever_the_buffer() {
    let zones = zones_in(square(r#""name":"Prison","upper":"450 m""#))
        .unwrap()
        .items;
    let buffered = zones
        .into_iter()
        .map(|zone| zone.with_vertical_buffer_m(100.0))
        .collect();
    let message = flying_among(buffered)
        .plan(MIDDLE, MIDDLE)
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("Prison") && message.contains("450 m AGL"),
        "{message}"
    );
}

#[test]
fn a_far_feature_is_passed_over_whatever_is_in_it() {
    let far = [
        feature(
            r#""upper":"x""#,
            "Polygon",
            "[[[9,48],[9.1,48],[9.1,48.1]]]",
        ),
        feature(
            r#""floor_m":9,"top_m":1"#,
            "Polygon",
            "[[[8.2,47],[8.3,47],[8.3,47.1]]]",
        ),
        feature("", "Point", "[9,48]"),
        feature("", "Polygon", "[[[9,48],[9.1,48]]]"),
        feature("", "Blob", "[[9,48]]"),
    ];
    let loaded = zones_in(collection(&[&far[..], &[square("")]].concat())).unwrap();
    assert_eq!((loaded.items.len(), loaded.warnings.len()), (1, 0));
    assert!(zones_in(collection(&far)).unwrap().warnings[0].contains("outside the DEM"));
    assert!(
        zones_in(feature("", "Blob", "[[8.02,47.02]]"))
            .unwrap_err()
            .contains("Blob")
    );
}

const ED_318: &str = r#"{"type":"Feature","properties":{"name":[{"text":"Tower","lang":"en"}],"type":"PROHIBITED"},
    "geometry":{"type":"GeometryCollection","geometries":[{"type":"Point","coordinates":[8.025,47.02],
    "extent":{"subType":"Circle","radius":300},"layer":{"lower":50,"lowerReference":"AGL","upper":900,"upperReference":"AMSL"}}]}}"#;
const ED_269: &str = r#"{"features":[{"identifier":"Tower","restriction":"PROHIBITED","geometry":[{"uomDimensions":"M",
    "lowerLimit":50,"lowerVerticalReference":"AGL","upperLimit":900,"upperVerticalReference":"AMSL",
    "horizontalProjection":{"type":"Circle","center":[8.025,47.02],"radius":300}}]}]}"#;
const OPENAIR: &str = "* A comment\nAC R\nAN Tower\nAL 50m AGL\nAH 900 m MSL * another\nV X=47:01:12 N 008:01.5E\nDC 0.16198704\n";

#[test]
fn each_format_gives_the_same_circle() {
    // Two arcs, the second anticlockwise from its far end, and so drawn as a zone of its own.
    let halves = OPENAIR.replace("DC 0.16198704", "DA 0.16198704,350,190")
        + &OPENAIR.replace(
            "DC 0.16198704",
            "V D=-\nDB 47.0226985N 8.025E, 47.0173015N 8.025E",
        );
    for text in [ED_318, ED_269, OPENAIR, &halves] {
        let zones = zones_in(text).unwrap().items;
        assert_eq!(zones[0].name(), Some("Tower"));
        let planner = flying_among(zones.clone());
        for (metres, expected) in [
            (-301.0, false),
            (-299.0, true),
            (299.0, true),
            (301.0, false),
        ] {
            let east = LatLon::new(47.02, 8.025 + metres / 76_028.0);
            assert_eq!(
                is_closed(&planner, east, 700.0),
                expected,
                "{metres} m east in {text}"
            );
        }
        assert_closes(zones, [550.0, 900.0], text);
    }
    assert!(
        zones_in(ED_269.replace("PROHIBITED", "NO_RESTRICTION"))
            .unwrap()
            .items
            .is_empty()
    );
    assert!(
        zones_in(OPENAIR.replace("DC", "DX"))
            .unwrap_err()
            .contains("line 7")
    );
}

#[test]
fn a_top_on_the_ellipsoid_is_moved_to_sea_level() {
    // The geoid is 48.3 m above the ellipsoid there.
    let planner = flying_among(zones_in(ED_318.replace("AMSL", "WGS84")).unwrap().items);
    assert!(is_closed(&planner, MIDDLE, 851.0) && !is_closed(&planner, MIDDLE, 853.0));
}

const PLAN: &str = r#"{"fileType":"Plan","geoFence":{"circles":[{"inclusion":true,"circle":{"center":[47.02,8.025],"radius":1500}}],
    "polygons":[{"inclusion":false,"polygon":[[47.015,8.02],[47.015,8.03],[47.03,8.025]]}]},"mission":{"items":[]}}"#;
const WAYPOINTS: &str = "QGC WPL 110\n0\t0\t0\t5003\t1500\t0\t0\t0\t47.02\t8.025\t0\t0\n1\t0\t0\t5002\t3\t0\t0\t0\t47.015\t8.02\t0\t0\n\
    2\t0\t0\t5002\t3\t0\t0\t0\t47.015\t8.03\t0\t0\n3\t0\t0\t5002\t3\t0\t0\t0\t47.03\t8.025\t0\t0\n";

#[test]
fn a_fence_means_the_same_whichever_way_it_is_given() {
    for text in [PLAN, WAYPOINTS] {
        let (_folder, path) = saved("fence", text);
        for read in [VectorFile::zones, VectorFile::keep_within] {
            let planner = flying_among(read(&VectorFile::new(&path), &plain()).unwrap().items);
            let closed = [8.025, 8.035, 8.047]
                .map(|lon| is_closed(&planner, LatLon::new(47.02, lon), 600.0));
            assert_eq!(closed, [true, false, true]);
        }
        assert!(
            zones_in(text.replace("47.02", "49.02"))
                .unwrap_err()
                .contains("outside the DEM")
        );
    }
}

#[test]
fn damaged_airspace_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    for sample in [ED_318, ED_269, OPENAIR, PLAN, WAYPOINTS] {
        let survives = |_: &u32| {
            let mut bytes = sample.as_bytes().to_vec();
            mutate(&mut rng, &mut bytes);
            let point = super::placed(&plain(), MIDDLE, 700.0);
            zones_in(bytes)
                .is_ok_and(|zones| flying_among(zones.items).check(&[point, point]).is_ok())
        };
        assert!((1..200).contains(&(0..200).filter(survives).count()));
    }
}
