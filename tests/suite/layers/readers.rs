//! Files as users have them: slivers, pins, solids, fences, pages of an answer, and letters in other encodings.

use switchback::nalgebra::Point3;
use switchback::sim::Scenario;
use switchback::{Classes, LatLon, Mission, Planner, Trip, VectorFile, Vehicle, Zone, read_route};

use super::{
    MIDDLE, SQUARE, collection, feature, flying_among, is_closed, placed, plain, saved, zones_in,
};
use crate::support::assert_near;

const EAST: LatLon = LatLon::new(47.02, 8.04);

fn windows_1252(text: &str) -> Vec<u8> {
    text.chars()
        .map(|letter| u8::try_from(letter).unwrap())
        .collect()
}

fn kept_within(content: &str) -> Vec<Zone> {
    let (_folder, path) = saved("area", content);
    VectorFile::new(path).keep_within(&plain()).unwrap().items
}

#[track_caller]
fn assert_asks_for_utf_8<T>(result: switchback::Result<T>) {
    let message = result.err().expect("a refusal").to_string();
    assert_eq!(
        message.matches("Save the file as UTF-8").count(),
        1,
        "{message}"
    );
}

#[test]
fn a_flat_outline_is_a_barrier_and_opens_nothing() {
    let sliver = feature("", "Polygon", "[[[8.04,47.01],[8.04,47.03],[8.04,47.01]]]");
    let layer = collection(&[feature("", "Polygon", SQUARE), sliver]);
    let planner = flying_among(zones_in(&layer).unwrap().items);
    let across = [8.035, 8.045].map(|lon| placed(&plain(), LatLon::new(47.02, lon), 600.0));
    assert!(is_closed(&planner, MIDDLE, 600.0));
    assert_eq!(planner.check(&across).unwrap().len(), 1);
    let planner = flying_among(kept_within(&layer));
    assert_eq!(
        [MIDDLE, EAST].map(|at| is_closed(&planner, at, 600.0)),
        [false, true]
    );
    let two_corners = feature("", "Polygon", "[[[8.02,47.01],[8.04,47.03]]]");
    assert!(zones_in(two_corners).unwrap_err().contains("2 corners"));
}

#[test]
fn only_a_pin_that_its_polygon_covers_is_passed_over() {
    let with_pin = |properties, at| {
        zones_in(collection(&[
            feature(properties, "Point", at),
            feature("", "Polygon", SQUARE),
        ]))
    };
    let loaded = with_pin(r#""name":"Hut""#, "[8.025,47.02]").unwrap();
    assert_eq!((loaded.items.len(), loaded.warnings.len()), (1, 0));
    for (properties, at) in [
        ("", "[8.04,47.02]"),
        (r#""top":"90 m AGL""#, "[8.025,47.02]"),
    ] {
        assert!(
            with_pin(properties, at)
                .unwrap_err()
                .contains("a point has no area")
        );
    }
}

#[test]
fn how_a_kml_shape_is_drawn_never_opens_air() {
    let polygon = |extrude: u8, corners: &str| {
        format!(
            "<Polygon><extrude>{extrude}</extrude><altitudeMode>absolute</altitudeMode><outerBoundaryIs><LinearRing>\
             <coordinates>{corners}</coordinates></LinearRing></outerBoundaryIs></Polygon>"
        )
    };
    let roof = "8.02,47.015,900 8.03,47.015,900 8.03,47.025,900 8.02,47.025,900 8.02,47.015,900";
    let wall = "8.02,47.015,600 8.03,47.015,600 8.03,47.015,900 8.02,47.015,900 8.02,47.015,600";
    for (shapes, closed_within) in [
        (polygon(1, roof), [false, false, true]),
        (polygon(0, roof) + &polygon(0, wall), [true, false, true]),
    ] {
        let kml =
            format!("<kml><Placemark><MultiGeometry>{shapes}</MultiGeometry></Placemark></kml>");
        let closed = |zones| {
            let planner = flying_among(zones);
            [550.0, 700.0, 950.0].map(|altitude_m| is_closed(&planner, MIDDLE, altitude_m))
        };
        assert_eq!(closed(zones_in(&kml).unwrap().items), [true; 3]);
        assert_eq!(closed(kept_within(&kml)), closed_within);
    }
}

#[test]
fn a_circle_round_home_is_kept_or_refused() {
    let plan = r#"{"fileType":"Plan","mission":{"items":[]},"geoFence":{"circles":[
        {"inclusion":true,"homeCentered":true,"circle":{"center":[47.02,8.04],"radius":500}}]}}"#;
    for text in ["QGC WPL 110\n0 0 0 5005 500 0 0 0 0 0 0 1", plan] {
        let (_folder, path) = saved("fence", text);
        let planner = flying_among(
            VectorFile::new(path)
                .home(MIDDLE)
                .zones(&plain())
                .unwrap()
                .items,
        );
        let closed = [8.031, 8.032].map(|lon| is_closed(&planner, LatLon::new(47.02, lon), 600.0));
        assert_eq!(closed, [false, true]);
        assert!(zones_in(text).unwrap_err().contains("round home"));
    }
}

#[test]
fn mavproxys_fence_is_known_by_its_return_point() {
    let outline = "47.015\t8.02\n47.015\t8.03\n47.025\t8.03\n47.025\t8.02\n47.015\t8.02\n";
    let planner = flying_among(zones_in(format!("47.02\t8.025\n{outline}")).unwrap().items);
    assert_eq!(
        [MIDDLE, EAST].map(|at| is_closed(&planner, at, 600.0)),
        [false, true]
    );
    assert!(zones_in(outline).unwrap_err().contains(".poly"));
}

#[test]
fn one_page_of_an_answer_is_refused() {
    let with = |head: &str| {
        zones_in(format!(
            r#"{{{head},"features":[{}]}}"#,
            feature("", "Polygon", SQUARE)
        ))
    };
    for head in [
        r#""numberMatched":7200,"numberReturned":1"#,
        r#""totalFeatures":2"#,
        r#""numberMatched":"unknown","links":[{"rel":"next"}]"#,
        r#""page":8,"totalPages":8,"totalCount":701"#,
        r#""totalPages":2"#,
    ] {
        assert!(with(head).unwrap_err().contains("one page"), "{head}");
    }
    for head in [
        r#""numberMatched":1,"links":[{"rel":"next"}]"#,
        r#""totalFeatures":"unknown","links":[{"rel":"self"}]"#,
        r#""page":1,"totalPages":1,"totalCount":1"#,
    ] {
        assert_eq!(with(head).unwrap().items.len(), 1, "{head}");
    }
}

#[test]
fn an_ed_269_radius_of_doubtful_unit_is_read_the_safe_way() {
    let zone = r#"{"features":[{"geometry":[{"uomDimensions":"FT","upperLimit":1000,"upperVerticalReference":"AGL",
        "horizontalProjection":{"type":"Circle","center":[8.025,47.02],"radius":1000}}]}]}"#;
    // These are 228 m, 759 m and 1139 m from the centre.
    let closed = |zones| {
        let planner = flying_among(zones);
        [8.028, 8.035, 8.04].map(|lon| is_closed(&planner, LatLon::new(47.02, lon), 600.0))
    };
    let avoided = zones_in(zone).unwrap();
    assert!(avoided.warnings[0].to_string().contains("taken in metres"));
    assert_eq!(closed(avoided.items), [true, true, false]);
    assert_eq!(closed(kept_within(zone)), [false, true, true]);
}

#[test]
fn a_trip_to_our_own_file_ends_on_the_route_and_not_on_the_raw_path() {
    let planner = Planner::new(&plain(), Vehicle::land());
    let ends = [LatLon::new(47.005, 8.005), LatLon::new(47.02, 8.045)];
    let trunk = planner.plan(ends[0], ends[1]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for name in ["trunk.geojson", "trunk.kml", "trunk.gpx"] {
        let path = folder.path().join(name);
        trunk.save(&path).unwrap();
        let goals = VectorFile::new(path).destinations(&plain()).unwrap().items;
        assert_eq!(goals.len(), 1, "{name}");
        let spur = planner
            .plan_trip(&Trip::towards(LatLon::new(47.03, 8.02), goals))
            .unwrap();
        let [start, end] = ends.map(|at| placed(&plain(), at, 0.0).xy());
        let arrival = spur.route().points().last().unwrap().xy();
        assert_near(
            (end - start).normalize().perp(&(arrival - start)),
            0.0,
            1e-6,
            name,
        );
    }
}

#[test]
fn a_route_may_be_in_any_format_of_shapes_and_any_crs() {
    // The central meridian of UTM zone 32 is at 9 degrees east.
    let utm = r#"{"type":"LineString","crs":{"properties":{"name":"urn:ogc:def:crs:EPSG::32632"}},
        "coordinates":[[500000,5207000,640],[500000,5208000]]}"#;
    let (_folder, path) = saved("route", utm);
    let points = read_route(path, &plain()).unwrap();
    assert_near(points[0].x, 9.0, 1e-9, "longitude");
    assert!(points.len() == 2 && points[0].z == 640.0 && points[1].z.is_nan());

    let river = crate::support::in_repository("tests/fixtures/layers/water.gpkg::river");
    let points = read_route(river, &plain()).unwrap();
    let is_on_the_plain =
        |at: &Point3<f64>| (at.x - 8.025).abs() < 0.05 && (at.y - 47.02).abs() < 0.05;
    assert!(
        points.len() >= 2 && points.iter().all(is_on_the_plain),
        "{points:?}"
    );

    // The geoid is 48.3 m above the ellipsoid there.
    let on_ellipsoid = r#"{"type":"LineString","crs":{"properties":{"name":"EPSG:4979"}},
        "coordinates":[[8.025,47.02,700],[8.03,47.02,700]]}"#;
    let (_folder, path) = saved("route", on_ellipsoid);
    let points = read_route(path, &plain());
    assert_near(points.unwrap()[0].z, 651.7, 0.5, "altitude");
}

#[test]
fn a_spoilt_letter_is_refused_where_it_would_be_compared_or_parsed() {
    let layer = collection(&[
        feature(r#""type":"Gewässer","größe":3"#, "Polygon", SQUARE),
        feature(r#""type":"Wald""#, "Polygon", SQUARE),
    ]);
    let (_folder, path) = saved("zones", windows_1252(&layer));
    let picked = |condition| VectorFile::new(&path).filter(condition).zones(&plain());
    for condition in ["type=Gewässer,Wald", "type!=Gewässer", "größe>2"] {
        assert_asks_for_utf_8(picked(condition));
    }
    let wood = picked("type=Wald").unwrap();
    assert_eq!((wood.items.len(), wood.warnings.len()), (1, 0));

    for text in [
        feature("\"top\":\"1\u{a0}200 m AMSL\"", "Polygon", SQUARE),
        feature("\"radius\":\"500\u{a0}m\"", "Point", "[8.025,47.02]"),
    ] {
        let (_folder, path) = saved("zones", windows_1252(&text));
        assert_asks_for_utf_8(VectorFile::new(path).zones(&plain()));
    }
    let road = feature(
        "\"maxspeed\":\"50\u{a0}mph\"",
        "LineString",
        "[[8.01,47.01],[8.02,47.02]]",
    );
    let (_folder, path) = saved("roads", windows_1252(&road));
    assert_asks_for_utf_8(VectorFile::new(path).roads(&plain()));
    for table in ["lat,lon\n47.01°,8.01°", "lat,Läng\n47.01,8.01"] {
        let (_folder, path) = saved("route", windows_1252(table));
        assert_asks_for_utf_8(read_route(path, &plain()));
    }
    let (_folder, path) = saved("classes", windows_1252("class,speed\n10,50\u{a0}%"));
    assert_asks_for_utf_8(Classes::open(path));
}

#[test]
fn xml_is_decoded_as_it_declares() {
    let kml = "<kml><Folder><name>Süd</name><Placemark><name>Zürich</name><LineString>\
               <coordinates>8.01,47.01 8.02,47.02</coordinates></LineString></Placemark></Folder></kml>";
    let south = |declaration: &str| {
        let (_folder, path) = saved("zones", windows_1252(&format!("{declaration}{kml}")));
        VectorFile::new(path).layer("Süd").zones(&plain())
    };
    let loaded = south("<?xml version='1.0' encoding='ISO-8859-1'?>").unwrap();
    assert_eq!(loaded.items[0].name(), Some("Zürich"));
    assert_asks_for_utf_8(south(""));
}

#[test]
fn a_spoilt_letter_is_never_written_out_and_is_harmless_in_a_comment() {
    let vehicle = |text: &str| {
        let (_folder, path) = saved("truck.toml", windows_1252(text));
        Vehicle::open(path)
    };
    assert_eq!(
        vehicle("base = 'truck' # für Müller").unwrap().name(),
        "truck"
    );
    assert_asks_for_utf_8(vehicle("base = 'truck'\nname = 'Müller'"));
    assert_asks_for_utf_8(vehicle("base =\u{a0}'truck'"));

    let scenario = "[terrain]\ngenerate = {}\n[[vehicles]]\nname = 'Möller'\nvehicle = 'land'\nstart = 'anywhere'";
    let (_folder, path) = saved("scenario.toml", windows_1252(scenario));
    assert_asks_for_utf_8(Scenario::open(path));

    let litchi = "latitude,longitude,altitude(m),curvesize(m),note\n47.02,8.02,50,0,Süd";
    let (folder, path) = saved("litchi.csv", windows_1252(litchi));
    assert_asks_for_utf_8(
        Mission::open(path)
            .unwrap()
            .save(folder.path().join("out.csv")),
    );
}

#[cfg(feature = "cli")]
#[test]
fn commands_refuse_spoilt_ids_and_put_a_home_circle_round_the_start() {
    let folder = crate::commands::Folder::with_dem();
    let write =
        |name: &str, text: &str| std::fs::write(folder.path(name), windows_1252(text)).unwrap();
    write(
        "trips.csv",
        "id,from_lat,from_lon,to_lat,to_lon\nMüller,46.2,-122.24,46.201,-122.24",
    );
    write(
        "sites.csv",
        "name,lat,lon\nMüller,46.2,-122.24\nMöller,46.201,-122.24",
    );
    write(
        "sites.json",
        &feature(r#""name":"Müller""#, "Point", "[-122.24,46.2]"),
    );
    for line in [
        "batch dem.tif trips.csv",
        "matrix dem.tif sites.csv",
        "matrix dem.tif sites.json",
    ] {
        let (_, message) = folder.run(&format!("{line} --vehicle land"), 2);
        assert!(message.contains("as UTF-8"), "{message}");
    }
    write(
        "notes.csv",
        "name,lat,lon,note\nA,46.2,-122.24,Süd\nB,46.201,-122.24,",
    );
    folder.run("matrix dem.tif notes.csv --vehicle land", 0);

    write("fence.txt", "QGC WPL 110\n0 0 0 5005 500 0 0 0 0 0 0 1");
    let plan = "plan dem.tif --vehicle land --avoid fence.txt --from 46.2,-122.24 --to";
    folder.run(&format!("{plan} 46.204,-122.24"), 0);
    folder.run(&format!("{plan} 46.205,-122.24"), 1);
}
