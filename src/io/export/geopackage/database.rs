//! Lines or polygons as a GeoPackage (OGC 12-128) with one layer, in WGS84.

use rusqlite::types::Value as Field;
use rusqlite::{Connection, MAIN_DB, params, params_from_iter};
use serde_json::Value;

const WGS84: i32 = 4326;
/// The codes of well-known binary. Heights add 1000 to them.
const LINE: u32 = 2;
const POLYGON: u32 = 3;
const MULTI: u32 = 3;
const WITH_HEIGHTS: u32 = 1000;

/// The date is fixed, so that the same input gives the same file.
const TABLES: &str = r#"
PRAGMA application_id = 0x47504B47;
PRAGMA user_version = 10200;
CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY,
    organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic', 0, 'NONE', 0, 'undefined', NULL),
    ('WGS 84', 4326, 'EPSG', 4326, 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]', NULL);
CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
    description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
INSERT INTO gpkg_contents (table_name, data_type, identifier, last_change, srs_id)
    VALUES ('switchback', 'features', 'switchback', '2000-01-01T00:00:00.000Z', 4326);
CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,
    PRIMARY KEY (table_name, column_name));
"#;

/// `geojson` is a collection of ours, whose features are all lines or all multipolygons.
pub(super) fn of(geojson: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let collection: Value = serde_json::from_slice(geojson)?;
    let features = items(&collection["features"]);
    let is_lines = features.iter().any(|it| {
        it["geometry"]["type"]
            .as_str()
            .is_some_and(|kind| kind.ends_with("LineString"))
    });
    let kind = if is_lines {
        "MULTILINESTRING"
    } else {
        "MULTIPOLYGON"
    };
    let columns = columns(features);
    let declared = String::from_iter(
        columns
            .iter()
            .map(|(name, kind)| format!(", \"{}\" {kind}", name.replace('"', "\"\""))),
    );

    let mut database = Connection::open_in_memory()?;
    database.execute_batch(TABLES)?;
    database.execute(
        "INSERT INTO gpkg_geometry_columns VALUES ('switchback', 'geom', ?, ?, ?, 0)",
        params![kind, WGS84, is_lines],
    )?;
    database.execute_batch(&format!("CREATE TABLE switchback (fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom {kind}{declared})"))?;
    let mut insert = database.prepare(&format!(
        "INSERT INTO switchback VALUES (NULL, ?{})",
        ", ?".repeat(columns.len())
    ))?;
    for feature in features {
        let fields = columns
            .iter()
            .map(|&(name, _)| field(&feature["properties"][name]));
        insert.execute(params_from_iter(
            [blob(&feature["geometry"])].into_iter().chain(fields),
        ))?;
    }
    drop(insert);
    Ok(database.serialize(MAIN_DB)?.to_vec())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The name and the type of each property that has a value in any feature.
fn columns(features: &[Value]) -> Vec<(&str, &'static str)> {
    let mut columns = Vec::new();
    for (name, value) in features
        .iter()
        .filter_map(|it| it["properties"].as_object())
        .flatten()
    {
        let kind = match field(value) {
            Field::Null => continue,
            Field::Integer(_) => "INTEGER",
            Field::Real(_) => "DOUBLE",
            _ => "TEXT",
        };
        if columns.iter().all(|&(known, _)| known != name) {
            columns.push((name.as_str(), kind));
        }
    }
    columns
}

fn field(value: &Value) -> Field {
    match value {
        Value::Null => Field::Null,
        Value::String(text) => Field::Text(text.clone()),
        Value::Number(number) => number
            .as_i64()
            .map_or(number.as_f64().into(), Field::Integer),
        other => Field::Text(other.to_string()),
    }
}

/// A header that gives the CRS and no envelope, and then well-known binary. Both are little-endian.
fn blob(geometry: &Value) -> Field {
    let coordinates = &geometry["coordinates"];
    let (code, parts) = match geometry["type"].as_str() {
        Some("LineString") => (LINE + WITH_HEIGHTS, std::slice::from_ref(coordinates)),
        Some("MultiLineString") => (LINE + WITH_HEIGHTS, items(coordinates)),
        Some("MultiPolygon") => (POLYGON, items(coordinates)),
        _ => return Field::Null,
    };
    let mut bytes = [
        &b"GP\0\x01"[..],
        &WGS84.to_le_bytes(),
        &[1],
        &(code + MULTI).to_le_bytes(),
    ]
    .concat();
    bytes.extend((parts.len() as u32).to_le_bytes());
    for part in parts {
        bytes.push(1);
        bytes.extend(code.to_le_bytes());
        let lines = if code == POLYGON {
            items(part)
        } else {
            std::slice::from_ref(part)
        };
        if code == POLYGON {
            bytes.extend((lines.len() as u32).to_le_bytes());
        }
        for line in lines {
            bytes.extend((items(line).len() as u32).to_le_bytes());
            for position in items(line) {
                let axes = 0..if code == POLYGON { 2 } else { 3 };
                bytes.extend(
                    axes.flat_map(|axis| position[axis].as_f64().unwrap_or(f64::NAN).to_le_bytes()),
                );
            }
        }
    }
    Field::Blob(bytes)
}
