//! Files as other programs write them.

use std::io::{Cursor, Write};

use super::{ramp, read};

const NAN: f64 = f64::NAN;
const HIGH: [[f64; 3]; 2] = [[10.1, 46.5, 1050.0], [10.2, 46.6, 1150.0]];
const BARE: [[f64; 3]; 2] = [[10.1, 46.5, NAN], [10.2, 46.6, NAN]];

#[track_caller]
fn assert_reads(content: impl AsRef<[u8]>, expected: &[[f64; 3]]) {
    let points = read(&content, &ramp()).unwrap();
    let same = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-4 || a.is_nan() && b.is_nan();
    let found = points.iter().flat_map(|point| point.iter());
    assert!(
        points.len() == expected.len() && found.zip(expected.as_flattened()).all(same),
        "{points:?}"
    );
}

pub fn zipped(kml: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("doc.kml", zip::write::SimpleFileOptions::default())
        .unwrap();
    archive.write_all(kml).unwrap();
    archive.finish().unwrap().into_inner()
}

fn kml(geometry: &str) -> String {
    format!(
        "<kml xmlns:gx='http://www.google.com/kml/ext/2.2'><Placemark>{geometry}</Placemark></kml>"
    )
}

/// Rows of frame, command, latitude, longitude and altitude, after a home whose height was never set.
fn waypoints(items: &[(u8, u16, f64, f64, f64)]) -> String {
    let rows = [(0, 16, 46.5, 10.1, 0.0)].iter().chain(items).enumerate();
    let rows = rows.map(|(index, (frame, command, lat, lon, alt))| {
        format!("{index} 0 {frame} {command} 0 0 0 0 {lat} {lon} {alt} 1\r\n")
    });
    format!("QGC WPL 110\r\n{}", rows.collect::<String>())
}

fn plan(item: &str) -> String {
    format!(
        r#"{{"fileType": "Plan", "mission": {{"plannedHomePosition": [46.5, 10.1, 1000], "items": [{item}]}}}}"#
    )
}

#[test]
fn gpx_tracks_and_routes() {
    assert_reads(
        "<gpx><rte><rtept lat='46.5' lon='10.1'/><rtept lon='10.2' lat='46.6'/></rte></gpx>",
        &BARE,
    );
    let segments =
        "<gpx><wpt lat='1' lon='2'/><trk><trkseg><trkpt lat='46.5' lon='10.1'><ele> 1050 </ele></trkpt></trkseg>
        <trkseg><trkpt lat='46.6' lon='10.2'><ele>1150</ele></trkpt></trkseg></trk></gpx>";
    assert_reads(segments, &HIGH);
}

#[test]
fn kml_in_each_altitude_mode() {
    let line = |mode: &str, first, second| {
        kml(&format!(
            "<LineString>{mode}<coordinates>10.1, 46.5,{first}\n10.2,46.6,{second}</coordinates></LineString>"
        ))
    };
    assert_reads(line("", 1050, 1150), &BARE);
    assert_reads(
        line("<gx:altitudeMode>clampToSeaFloor</gx:altitudeMode>", 0, 0),
        &BARE,
    );
    assert_reads(
        line("<altitudeMode>relativeToGround</altitudeMode>", 50, 50),
        &HIGH,
    );
    assert_reads(
        zipped(line("<altitudeMode>absolute</altitudeMode>", 1050, 1150).as_bytes()),
        &HIGH,
    );
    let track = "<gx:Track><altitudeMode>absolute</altitudeMode>
        <gx:coord>10.1 46.5 1050</gx:coord><gx:coord>10.2 46.6 1150</gx:coord></gx:Track>";
    assert_reads(kml(track), &HIGH);
}

#[test]
fn geojson_parts_and_points() {
    assert_reads(
        r#"{"type": "MultiLineString", "coordinates": [[[10.1, 46.5, 1050]], [[10.2, 46.6, 1150]]]}"#,
        &HIGH,
    );
    let [a, b] = BARE.map(|[x, y, _]| {
        format!(
            r#"{{"type": "Feature", "geometry": {{"type": "Point", "coordinates": [{x}, {y}]}}}}"#
        )
    });
    assert_reads(
        format!(r#"{{"type": "FeatureCollection", "features": [{a}, {b}]}}"#),
        &BARE,
    );
}

#[test]
fn tables_as_spreadsheets_save_them() {
    assert_reads("Y,name,X\n46.5,a,10.1\n46.6,b,10.2", &BARE);
    assert_reads(
        "\u{feff}My trip\r\n\r\nAlt (m);Longitude;LAT\r\n1.050;10,1;46,5\r\n;;\r\n1150,0;10,2;46,6\r\n",
        &HIGH,
    );
    assert_reads("lat\tlng\tagl\n46.5\t10.1\t50\n46.6\t10.2\t50", &HIGH);
    assert_reads(
        "lat,lon,altitude(feet)\n46.5,10.1,\"3,444.8819\"\n46.6,10.2,3772.9659",
        &HIGH,
    );
}

#[test]
fn missions_in_each_frame_with_a_return_to_launch() {
    let items = [
        (3, 22, 0.0, 0.0, 50.0),
        (2, 178, 0.0, 0.0, 0.0),
        (3, 201, 46.9, 10.9, 0.0),
        (10, 16, 46.6, 10.2, 50.0),
        (0, 16, 46.6, 10.3, 1300.0),
        (3, 20, 0.0, 0.0, 0.0),
    ];
    let home = [10.1, 46.5, 1000.0];
    assert_reads(
        waypoints(&items),
        &[
            home,
            HIGH[0],
            HIGH[1],
            [10.3, 46.6, 1300.0],
            [10.1, 46.5, 1300.0],
            home,
        ],
    );
    let survey = r#"{"type": "ComplexItem", "complexItemType": "survey", "TransectStyleComplexItem": {"Items": [
        {"command": 16, "frame": 3, "params": [0, 0, 0, null, 46.5, 10.1, 50]},
        {"command": 206, "frame": 2, "params": [25, 0, 1, 0, 0, 0, 0]},
        {"command": 16, "frame": 3, "params": [0, 0, 0, null, 46.6, 10.2, 150]}]}}"#;
    assert_reads(plan(survey), &HIGH);
}

#[test]
fn what_cannot_be_followed_is_refused_by_name() {
    let track = "<trk><trkseg><trkpt lat='46.5' lon='10.1'/></trkseg></trk>";
    for (content, expected) in [
        (
            plan(r#"{"type": "ComplexItem", "complexItemType": "StructureScan"}"#),
            "StructureScan",
        ),
        (waypoints(&[(3, 177, 0.0, 0.0, 0.0)]), "DO_JUMP"),
        (waypoints(&[(3, 82, 46.5, 10.1, 9.0)]), "SPLINE"),
        (waypoints(&[(1, 16, 46.5, 10.1, 9.0)]), "frame 1"),
        (format!("<gpx>{track}{track}</gpx>"), "2 separate tracks"),
        ("<a b='/>'>".repeat(100_000), "deep"),
        ("lat,lon\n46,5,10,1".into(), "line 2: has more fields"),
        ("x;y\n1,234;5,678".into(), "decimals or thousands"),
        (
            "lat,lon\n46.5,10.1\n46.6,east".into(),
            "line 3: lon is 'east'",
        ),
        ("lat,lon\n# a note\n#N/A,10.1".into(), "lat is '#N/A'"),
        ("lat,lon\n-122.2,46.2".into(), "swapped"),
        ("46.5,10.1\n46.6,10.2".into(), "no header"),
    ] {
        let message = read(content, &ramp()).unwrap_err().to_string();
        assert!(message.contains(expected), "{expected}: {message}");
    }
}
