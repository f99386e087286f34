//! Floors and tops as each publisher writes them.

use switchback::{LatLon, Loaded, Planner, Terrain, VectorFile, Vehicle, Zone};

use super::{
    GROUND_M, MIDDLE, SQUARE, collection, feature, flying_among, is_closed, plain, saved, zones_in,
};
use crate::support::mutate;

const FT: f64 = 0.3048;
const NO_FLOOR: f64 = f64::NEG_INFINITY;
const NO_TOP: f64 = f64::INFINITY;
/// How far a flight level rises at 1050 hPa and sinks at 950 hPa, in the standard atmosphere.
const HIGH_PRESSURE_M: f64 = 301.5;
const LOW_PRESSURE_M: f64 = 540.3;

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
            [2500.0 * FT, 6500.0 * FT + HIGH_PRESSURE_M],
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
            [NO_FLOOR, 18_000.0 * FT + HIGH_PRESSURE_M],
        ),
        (
            r#""CEILING":200,"UNIT":"Feet""#,
            [GROUND_M + 200.0 * FT, NO_TOP],
        ),
        (r#""CEILING":0,"UNIT":"Feet""#, [NO_FLOOR, NO_TOP]),
        (
            r#""lowerLimit":{"value":1000,"unit":1,"referenceDatum":0},"upperLimit":{"value":95,"unit":6,"referenceDatum":2}"#,
            [GROUND_M + 1000.0 * FT, 9500.0 * FT + HIGH_PRESSURE_M],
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
        (r#""upper":"120 m AGL","upperMeters":150"#, "upperMeters"),
        (r#""upper_m":900,"uom":"FT""#, "upper_m"),
        (r#""lower":"900 m MSL","upper":"900 m MSL""#, "same height"),
        (r#""ALT_LIMIT":900"#, "ALT_LIMIT"),
    ] {
        let loaded = zones_in(square(properties)).unwrap();
        assert!(
            loaded.warnings[0].to_string().contains(key)
                && loaded.warnings[0].to_string().contains("every height"),
            "{:?}",
            loaded.warnings
        );
        assert_closes(loaded.items, [NO_FLOOR, NO_TOP], properties);
    }
}

fn area_in(content: &str) -> Result<Loaded<Zone>, String> {
    let (_folder, path) = saved("area", content);
    VectorFile::new(path)
        .keep_within(&plain())
        .map_err(|error| error.to_string())
}

/// The air over the middle of the plain is open between these altitudes, and closed just outside them.
#[track_caller]
fn assert_opens(zones: Vec<Zone>, [floor_m, top_m]: [f64; 2]) {
    let planner = flying_among(zones);
    let altitudes_m = [floor_m - 0.2, floor_m + 0.2, top_m - 0.2, top_m + 0.2];
    let closed = altitudes_m.map(|altitude_m| is_closed(&planner, MIDDLE, altitude_m));
    assert_eq!(closed, [true, false, false, true]);
}

#[test]
fn a_height_with_no_datum_closes_what_either_reading_would() {
    for (text, expected) in [
        (
            square(r#""lower":"600 m","upper":"900 m""#),
            [600.0, 1400.0],
        ),
        (
            square(r#""upper":"3000 ft""#),
            [NO_FLOOR, GROUND_M + 3000.0 * FT],
        ),
        (
            square(r#""top_m":900,"alt_type":"AGL""#),
            [NO_FLOOR, 1400.0],
        ),
        (
            OPENAIR.replace("900 m MSL", "3000"),
            [550.0, GROUND_M + 3000.0 * FT],
        ),
    ] {
        let loaded = zones_in(&text).unwrap();
        assert!(
            loaded.warnings[0].to_string().contains("either reading"),
            "{text}"
        );
        assert_closes(loaded.items, expected, &text);
    }
    let area = area_in(&square(r#""lower":"100 m","upper":"900 m""#)).unwrap();
    assert_opens(area.items, [600.0, 900.0]);
}

#[test]
fn a_low_top_is_the_higher_of_both_readings_above_and_below_sea_level() {
    for (ground_m, top_m) in [(50.0, 170.0), (-60.0, 120.0)] {
        let terrain = Terrain::from_fn(plain().frame().clone(), move |_, _| ground_m);
        for properties in [r#""upper":"120 m""#, r#""top_m":120"#] {
            let zones = zones_in(square(properties)).unwrap().items;
            let planner = Planner::new(&terrain, Vehicle::air()).avoid_zones(zones);
            assert!(is_closed(&planner, MIDDLE, top_m - 0.2), "{properties}");
            assert!(!is_closed(&planner, MIDDLE, top_m + 0.2), "{properties}");
        }
    }
}

#[test]
fn a_height_may_be_given_twice() {
    for (properties, expected) in [
        (
            r#""lower":"120 M AGL","lowerMeters":120,"upper":"2900 M AGL","upperMeters":2900"#,
            [620.0, 3400.0],
        ),
        (
            r#""upper":"400 ft AGL","upper_m":120"#,
            [NO_FLOOR, GROUND_M + 400.0 * FT],
        ),
        (
            r#""upper":"400 ft AGL","upperLimit":400"#,
            [NO_FLOOR, GROUND_M + 400.0 * FT],
        ),
        (r#""top_m_agl":120,"top_m_amsl":700"#, [NO_FLOOR, 700.0]),
        (
            r#""upperLimit":{"value":300,"unit":1,"referenceDatum":1},"upperLimitMax":{"value":1000,"unit":1,"referenceDatum":0}"#,
            [NO_FLOOR, GROUND_M + 1000.0 * FT],
        ),
        (
            r#""lowerLimit":{"value":900,"unit":0,"referenceDatum":1},"lowerLimitMin":{"value":100,"unit":0,"referenceDatum":0}"#,
            [600.0, NO_TOP],
        ),
    ] {
        let loaded = zones_in(square(properties)).unwrap();
        assert_eq!(loaded.warnings, []);
        assert_closes(loaded.items, expected, properties);
    }
}

#[test]
fn flight_levels_hold_over_the_usual_pressures_or_those_given() {
    let text = square(r#""lower":"FL50","upper":"FL100""#);
    let [floor_m, top_m] = [5000.0 * FT, 10_000.0 * FT];
    let usual = [floor_m - LOW_PRESSURE_M, top_m + HIGH_PRESSURE_M];
    assert_closes(zones_in(&text).unwrap().items, usual, "usual pressures");
    let inside = [floor_m + HIGH_PRESSURE_M, top_m - LOW_PRESSURE_M];
    assert_opens(area_in(&text).unwrap().items, inside);

    let (_folder, path) = saved("zones", text);
    let at = |low_hpa, high_hpa| {
        VectorFile::new(&path)
            .qnh_hpa(low_hpa, high_hpa)
            .zones(&plain())
    };
    let given = at(1000.0, 1013.25).unwrap();
    assert!(given.warnings.is_empty());
    assert_closes(given.items, [floor_m - 110.9, top_m], "given pressures");
    assert!(at(29.92, 29.92).unwrap_err().to_string().contains("hPa"));
}

#[test]
fn an_area_with_a_limit_that_is_not_read_is_refused() {
    for (properties, key) in [
        (r#""height_limit":"60 m AGL""#, "height_limit"),
        (
            r#""floor":"GND","max_flight_height_m":60"#,
            "max_flight_height_m",
        ),
        (r#""top":"900 m AMSL","height_limit":60"#, "height_limit"),
        (r#""conditions":"Stay under 60m AGL""#, "conditions"),
    ] {
        assert!(area_in(&square(properties)).unwrap_err().contains(key));
    }
    assert!(
        area_in(&OPENAIR.replace("AH", "AJ"))
            .unwrap_err()
            .contains("'AJ'")
    );
    let plain_facts = r#""floor":"10 m AGL","max_height_m_agl":60,"alt_name":"Field 3","speed_limit":20,"ground_msl":500"#;
    assert_opens(area_in(&square(plain_facts)).unwrap().items, [510.0, 560.0]);
}

#[test]
fn a_facility_map_says_that_flight_needs_authorisation() {
    let text = square(r#""CEILING":400,"UNIT":"Feet""#);
    for loaded in [zones_in(&text), area_in(&text)] {
        assert!(
            loaded.unwrap().warnings[0]
                .to_string()
                .contains("needs authorisation")
        );
    }
}

#[test]
fn a_shape_with_latitude_first_is_refused_even_among_sound_ones() {
    for swapped in [
        feature(
            r#""name":"Slip""#,
            "Polygon",
            "[[[47.01,8.02],[47.01,8.03],[47.02,8.03]]]",
        ),
        feature(
            r#""name":"Slip""#,
            "LineString",
            "[[46.9,8.02],[47.2,8.02]]",
        ),
        feature(r#""name":"Slip","radius":3000"#, "Point", "[47.05,8.02]"),
    ] {
        let message = zones_in(collection(&[square(""), swapped])).unwrap_err();
        assert!(
            message.contains("Slip") && message.contains("latitude"),
            "{message}"
        );
    }
    let really_there = OPENAIR.replace("47:01:12 N 008:01.5E", "08:01.5 N 047:01:12 E");
    assert!(zones_in(really_there).unwrap().items.is_empty());
}

#[test]
fn a_vertical_buffer_is_kept_from_floors_and_tops() {
    let text = square(r#""floor":"100 m AGL","top":"900 m AMSL""#);
    let buffered = |loaded: Loaded<Zone>| {
        let zones = loaded.items.into_iter();
        zones
            .map(|zone| zone.with_vertical_buffer_m(30.0))
            .collect()
    };
    assert_closes(
        buffered(zones_in(&text).unwrap()),
        [570.0, 930.0],
        "buffered",
    );
    assert_opens(buffered(area_in(&text).unwrap()), [630.0, 870.0]);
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
    assert!(
        zones_in(collection(&far)).unwrap().warnings[0]
            .to_string()
            .contains("outside the DEM")
    );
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
fn openair_is_read_as_it_is_published() {
    let clean = zones_in(OPENAIR).unwrap().items;
    let (centre, circle) = OPENAIR.split_at(OPENAIR.find("DC").unwrap());
    for text in [
        format!(
            "{centre}AP 01.01.2026.00:00Z-31.12.2027.23:59Z\nAW MON.08:00L-16:59L\nTW FRI.08:00L-16:59L\nAZ our own\n{circle}"
        ),
        OPENAIR.replace('\n', " ; a remark\n; a line of them\n"),
        OPENAIR.replace("0.16198704", "0,16198704 NM") + "\u{1a}",
        "AC Q\nV X=47:01:12 N 008:01.5E\n\u{feff}".to_owned() + &OPENAIR.replace("V X", "* V X"),
    ] {
        assert_eq!(zones_in(&text).unwrap().items, clean, "{text}");
    }
    let two_tops = OPENAIR.replace("900 m MSL", "900 m MSL / 500 m AGL");
    assert_closes(
        zones_in(two_tops).unwrap().items,
        [550.0, 1000.0],
        "two tops",
    );
}

#[test]
fn an_openair_zone_with_no_ac_line_does_not_change_the_one_before() {
    let text = format!("{OPENAIR}AN High\nAL 2000 m MSL\nAH 3000 m MSL\nDC 1\n");
    let zones = zones_in(text).unwrap().items;
    assert_closes(zones[..1].to_vec(), [550.0, 900.0], "the first");
    assert_closes(zones[1..].to_vec(), [2000.0, 3000.0], "the second");
}

#[test]
fn an_openair_cable_is_a_barrier() {
    let text = "AC Q\nAL GND\nAH 900 m MSL\nDP 47:00 N 008:00 E\nDP 47:30 N 008:30 E\n";
    let cable = Zone::barrier([LatLon::new(47.0, 8.0), LatLon::new(47.5, 8.5)]);
    assert_eq!(zones_in(text).unwrap().items, [cable.top_m(900.0)]);
    let cut_short = format!("{text}* along the frontier\nDP 47:00 N 008:00 E\n");
    assert!(zones_in(cut_short).unwrap_err().contains("2 corners"));
}

#[test]
fn an_openair_airway_is_as_wide_as_it_says() {
    let text = "AC A\nV W=0.2\nDY 47:01:12 N 007:50:00 E\nDY 47:01:12 N 008:10:00 E\n";
    let planner = flying_among(zones_in(text).unwrap().items);
    let closed = [-195.0, -175.0, 175.0, 195.0].map(|north_m| {
        is_closed(
            &planner,
            LatLon::new(47.02 + north_m / 111_171.0, 8.025),
            700.0,
        )
    });
    assert_eq!(closed, [false, true, true, false]);
}

#[test]
fn an_openair_zone_with_an_unreadable_corner_is_never_taken_for_far_away() {
    let far_corners =
        "AC R\nAL GND\nAH FL95\nDP 47:09 N 009:18 E\nDP 47:00 N 009:21 E\nDP 46:54 N 009:18 E\n";
    for corner in [
        "DP 47:00 N 007:5O E",
        "DP 47:00 007:50",
        "PD 47:00 N 007:50 E",
        "47:00N 007:50E",
        "AD 47:00 N 007:50 E",
    ] {
        let message = zones_in(format!("{far_corners}{corner}\n{OPENAIR}")).unwrap_err();
        assert!(message.contains("line 7"), "{message}");
    }
    let with_stray_words = format!("{far_corners}Closed on Sundays\n{OPENAIR}");
    assert_eq!(zones_in(with_stray_words).unwrap().items.len(), 1);
}

#[test]
fn a_shapefile_may_have_an_empty_date() {
    use shapefile::dbase::{FieldValue, Record, TableWriterBuilder};
    use shapefile::{Point, Polygon, PolygonRing, Writer};

    let (folder, _) = saved("zones.prj", "EPSG:4326");
    let path = folder.path().join("zones.shp");
    let table = TableWriterBuilder::new()
        .add_date_field("until".try_into().unwrap())
        .add_character_field("top".try_into().unwrap(), 20);
    let corners = [(8.02, 47.01), (8.02, 47.03), (8.04, 47.02)].map(|(x, y)| Point::new(x, y));
    let mut row = Record::default();
    row.insert("until".into(), FieldValue::Date("20301231".parse().ok()));
    row.insert(
        "top".into(),
        FieldValue::Character(Some("900 m AMSL".into())),
    );
    let mut writer = Writer::from_path(&path, table).unwrap();
    writer
        .write_shape_and_record(&Polygon::new(PolygonRing::Outer(corners.to_vec())), &row)
        .unwrap();
    drop(writer);
    // As GDAL writes an empty date.
    let mut bytes = std::fs::read(path.with_extension("dbf")).unwrap();
    let date = bytes.windows(8).position(|it| it == b"20301231").unwrap();
    bytes[date..date + 8].fill(b'0');
    std::fs::write(path.with_extension("dbf"), bytes).unwrap();
    let zones = VectorFile::new(path).zones(&plain()).unwrap().items;
    assert_closes(zones, [NO_FLOOR, 900.0], "the shapefile");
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

#[cfg(feature = "cli")]
#[test]
fn the_command_takes_a_vertical_buffer_and_the_pressure() {
    let folder = crate::commands::Folder::with_dem();
    let wall = "[[[-122.23,46],[-122.22,46],[-122.22,47],[-122.23,47]]]";
    folder.write("wall", &feature(r#""top":"FL100""#, "Polygon", wall));
    let flight = "--vehicle air --avoid wall --qnh 1013.25";
    let plan = format!("plan dem.tif --from 46.2005,-122.242 --to 46.2005,-122.21 {flight}");
    let planned = folder.json(&format!("{plan} --vertical-buffer 100ft -o route.json"), 0);
    let points = planned["route"]["points"].as_array().unwrap();
    let altitudes_m = points.iter().map(|point| point[2].as_f64().unwrap());
    let over_m = altitudes_m.fold(0.0, f64::max) - 10_100.0 * FT;
    assert!((0.0..20.0).contains(&over_m), "{over_m}");
    for (buffer_m, status) in [(30, 0), (60, 1), (-1, 2)] {
        let check = format!("check dem.tif route.json {flight} --vertical-buffer {buffer_m}");
        folder.run(&check, status);
    }
}
