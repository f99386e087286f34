//! Zones from GeoJSON, KML and KMZ.

use std::io::{Cursor, Write};

use switchback::{LatLon, Zone};

const RINGS: &str = "[[[10,50],[13,50],[13,53],[10,50]],[[12,51],[12.5,51],[12.5,52],[12,51]]]";

fn expected() -> Zone {
    let ring = |corners: [(f64, f64); 3]| corners.map(|(lon, lat)| LatLon::new(lat, lon));
    Zone::new(ring([(10.0, 50.0), (13.0, 50.0), (13.0, 53.0)])).with_hole(ring([
        (12.0, 51.0),
        (12.5, 51.0),
        (12.5, 52.0),
    ]))
}

fn geojson(properties: &str) -> String {
    let geometry = format!(r#"{{"type":"MultiPolygon","coordinates":[{RINGS}]}}"#);
    format!(
        r#"{{"type":"FeatureCollection","features":[{{"type":"Feature","properties":{{{properties}}},"geometry":{geometry}}}]}}"#
    )
}

fn kml(mode: &str) -> String {
    let top = r#"<Data name="top_m"><value>900</value></Data>"#;
    format!(
        r#"<kml><Placemark><ExtendedData><Data name="floor_m"><value>200</value></Data>{top}</ExtendedData><MultiGeometry>
        <Point><coordinates>11,51</coordinates></Point><Polygon><extrude>1</extrude><altitudeMode>{mode}</altitudeMode>
        <outerBoundaryIs><LinearRing><coordinates>10,50,800 13, 50, 900 13,53,800</coordinates></LinearRing></outerBoundaryIs>
        <innerBoundaryIs><LinearRing><coordinates>12,51 12.5,51 12.5,52</coordinates></LinearRing></innerBoundaryIs>
        </Polygon></MultiGeometry></Placemark></kml>"#
    )
}

fn kmz() -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("doc.kml", zip::write::SimpleFileOptions::default())
        .unwrap();
    archive.write_all(kml("absolute").as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Zone>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Zone::read(&file).map_err(|error| error.to_string())
}

#[test]
fn every_format_gives_the_same_zone() {
    for bytes in [
        geojson(r#""floor_m":200,"Ceiling":"900 m AMSL""#).into_bytes(),
        kml("absolute").into_bytes(),
        kmz(),
    ] {
        assert_eq!(
            read(bytes).unwrap(),
            [expected().floor_m(200.0).top_m(900.0)]
        );
    }
    assert_eq!(
        read(geojson(r#""lower":"SFC","upper":"5000 ft MSL""#)).unwrap(),
        [expected().top_m(1524.0)]
    );
    assert_eq!(
        read(geojson(r#""topic":"birds","top_m":null"#)).unwrap(),
        [expected()]
    );
}

#[test]
fn heights_above_the_ground_follow_it() {
    for properties in [r#""top_m_agl":120"#, r#""upper_m":120,"upper_ref":"AGL""#] {
        assert_eq!(
            read(geojson(properties)).unwrap(),
            [expected().top_agl_m(120.0)]
        );
    }
}

#[test]
fn what_would_be_guessed_or_dropped_is_refused() {
    for (text, words) in [
        (geojson(r#""top":400"#), "metres or feet"),
        (geojson(r#""top_m":"400 ft""#), "two that differ"),
        (
            geojson(r#""top_m":120,"ceiling_m":300"#),
            "different altitudes",
        ),
        (geojson(r#""top_m":120,"floor_m":300"#), "not under the top"),
        (
            r#"{"type":"Point","coordinates":[8,47]}"#.to_owned(),
            "feature 1: a point has no area",
        ),
        (geojson("").replace("53", "5300000"), "WGS84"),
        ("<kml/>".to_owned(), "holds no polygon"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for sample in [
        geojson(r#""top":"900 ft MSL""#).into_bytes(),
        kml("absolute").into_bytes(),
        kmz(),
    ] {
        let survivors = (0..500).filter(|_| {
            let (mut bytes, at) = (sample.clone(), rng.usize(..sample.len() - 8));
            let other = if rng.bool() {
                rng.u8(..)
            } else {
                sample[rng.usize(..sample.len())]
            };
            bytes.splice(at..at + rng.usize(..8), [other]);
            read(bytes).is_ok()
        });
        assert!((1..500).contains(&survivors.count()));
    }
}
