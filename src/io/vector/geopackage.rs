//! GeoPackage: an SQLite database whose feature tables hold geometries as well-known binary behind a short header.

use std::io::Read;
use std::path::Path;

use geo_traits::{
    CoordTrait, Dimensions, GeometryCollectionTrait, GeometryTrait, GeometryType, LineStringTrait,
    MultiLineStringTrait, MultiPointTrait, MultiPolygonTrait, PointTrait, PolygonTrait,
};
use nalgebra::{Point2, Point3};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::feature::{Feature, Geometry, flat};
use super::gather::Gatherer;
use super::locate::Coordinates;
use super::opened_file::OpenedFile;
use crate::message::Message;
use crate::terrain::Crs;

/// Views are left out: a view is a program, which a file could use to run without end.
const LAYERS: &str =
    "SELECT g.table_name, g.column_name, s.organization, s.organization_coordsys_id, s.definition
    FROM gpkg_geometry_columns AS g
    JOIN sqlite_master AS m ON m.name = g.table_name COLLATE NOCASE AND m.type = 'table'
    LEFT JOIN gpkg_spatial_ref_sys AS s ON s.srs_id = g.srs_id ORDER BY g.table_name";
const HAS_LAYERS: &str = "SELECT count(*) FROM sqlite_master
    WHERE type = 'table' AND name IN ('gpkg_geometry_columns', 'gpkg_spatial_ref_sys')";
const NO_CRS: &str = "Give the layer a CRS, as with ogr2ogr -a_srs";

/// A geometry's header: `GP`, a version, flags and the id of its CRS, and then an envelope.
const HEADER_BYTES: usize = 8;
/// The numbers in the envelope, by the code in bits 1 to 3 of the flags.
const ENVELOPE_NUMBERS: [usize; 5] = [0, 4, 6, 6, 8];
const IS_LITTLE_ENDIAN: u8 = 1;
const IS_EMPTY: u8 = 1 << 4;

struct Layer {
    table: String,
    geometry_column: String,
    authority: Option<String>,
    code: Option<i64>,
    definition: Option<String>,
}

fn damaged(cause: rusqlite::Error) -> String {
    format!("cannot be read as a GeoPackage: {cause}. Download or export it again")
}

pub(super) fn read(input: &OpenedFile, gatherer: &mut Gatherer) -> Result<(), Message> {
    let database = match input.path_on_disk() {
        Some(path) => open(path),
        None => open_in_memory(&input.bytes()?),
    };
    let database = database.map_err(damaged)?;
    let layers = layers(&database).map_err(damaged)?;
    let names: Vec<_> = layers.iter().map(|layer| layer.table.clone()).collect();
    let layer = &layers[gatherer.one_layer(&names)?];
    gatherer.expect(layer.coordinates()?)?;

    let query = format!("SELECT * FROM \"{}\"", layer.table.replace('"', "\"\""));
    let mut statement = database.prepare(&query).map_err(damaged)?;
    let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let is_geometry = |column: &String| column.eq_ignore_ascii_case(&layer.geometry_column);
    if !columns.iter().any(is_geometry) {
        return Err(damaged(rusqlite::Error::InvalidColumnName(
            layer.geometry_column.clone(),
        ))
        .into());
    }
    let mut rows = statement.query([]).map_err(damaged)?;
    let mut number = 0;
    while let Some(row) = rows.next().map_err(damaged)? {
        number += 1;
        let mut feature = Feature::new(format!("feature {number}"));
        for (index, column) in columns.iter().enumerate() {
            match row.get_ref(index).map_err(damaged)? {
                ValueRef::Null if is_geometry(column) => {}
                cell if is_geometry(column) => {
                    add_blob(cell.as_blob().unwrap_or_default(), &mut feature)
                }
                cell => feature.properties.push((column.clone(), value(cell))),
            }
        }
        gatherer.add(feature)?;
    }
    Ok(())
}

/// Unless another program has edits pending in a log, the file is opened as unchanging. SQLite would otherwise
/// leave files of its own beside it, and fail in a folder that cannot be written to.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    if Path::new(&log).exists() {
        return Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
    }
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

fn open_in_memory(bytes: &[u8]) -> rusqlite::Result<Connection> {
    /// Two bytes of the header say whether the database keeps a log, which one in memory cannot.
    const LOG_BYTES_AT: usize = 18;
    const NO_LOG: &[u8] = &[1, 1];
    let before = bytes.take(LOG_BYTES_AT as u64);
    let after = bytes.get(LOG_BYTES_AT + NO_LOG.len()..).unwrap_or_default();
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(
        "main",
        before.chain(NO_LOG).chain(after),
        bytes.len(),
        true,
    )?;
    Ok(database)
}

fn layers(database: &Connection) -> rusqlite::Result<Vec<Layer>> {
    if database.query_row(HAS_LAYERS, [], |row| row.get::<_, i64>(0))? < 2 {
        return Ok(Vec::new());
    }
    let mut statement = database.prepare(LAYERS)?;
    let layers = statement.query_map([], |row| {
        Ok(Layer {
            table: row.get(0)?,
            geometry_column: row.get(1)?,
            authority: row.get(2)?,
            code: row.get(3)?,
            definition: row.get(4)?,
        })
    })?;
    layers.collect()
}

impl Layer {
    fn coordinates(&self) -> Result<Coordinates, Message> {
        // The standard keeps the codes 0 and -1 for "undefined".
        let is_defined =
            |text: &&str| !text.to_lowercase().contains("undefined") && self.code > Some(0);
        let definition = self.definition.as_deref().filter(is_defined);
        let is_epsg = self
            .authority
            .as_deref()
            .is_some_and(|name| name.eq_ignore_ascii_case("EPSG"));
        let code = self
            .code
            .filter(|&code| is_epsg && code > 0)
            .map(|code| format!("EPSG:{code}"));
        if code.is_none() && definition.is_none() {
            return Ok(Coordinates::Unstated(NO_CRS));
        }
        let crs = code
            .as_deref()
            .into_iter()
            .chain(definition)
            .find_map(|text| Crs::parse(text).ok());
        let unusable =
            || "is in a CRS that cannot be used. Convert it with ogr2ogr -t_srs EPSG:4326".into();
        crs.map(Coordinates::Of).ok_or_else(unusable)
    }
}

fn value(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Null | ValueRef::Blob(_) => Value::Null,
    }
}

fn add_blob(blob: &[u8], feature: &mut Feature) {
    let split =
        match blob {
            [b'G', b'P', _, flags, ..] if flags & IS_EMPTY != 0 => return,
            [b'G', b'P', _, flags, ..] => ENVELOPE_NUMBERS
                .get(usize::from(flags >> 1 & 7))
                .and_then(|numbers| {
                    let (envelope, body) = blob
                        .get(HEADER_BYTES..)?
                        .split_at_checked(numbers * size_of::<f64>())?;
                    Some((flags & IS_LITTLE_ENDIAN != 0, envelope, body))
                }),
            _ => None,
        };
    let Some((is_little_endian, envelope, body)) = split else {
        return feature.spoil("its geometry is damaged. Export it again");
    };
    if let Ok(geometry) = wkb::reader::read_wkb(body) {
        return add_geometry(&geometry, feature);
    }
    feature
        .spoil("its geometry is curved or damaged. Convert it with ogr2ogr -nlt CONVERT_TO_LINEAR");
    let number = if is_little_endian {
        f64::from_le_bytes
    } else {
        f64::from_be_bytes
    };
    if let [west, east, south, north, ..] = *envelope.as_chunks().0 {
        let corners = [[west, south], [east, north]].map(|corner| Point2::from(corner.map(number)));
        feature.add(Geometry::Line(corners.to_vec()));
    }
}

fn add_geometry(geometry: &impl GeometryTrait<T = f64>, feature: &mut Feature) {
    match geometry.as_type() {
        GeometryType::Point(one) => add_point(one, feature),
        GeometryType::MultiPoint(all) => all.points().for_each(|one| add_point(&one, feature)),
        GeometryType::LineString(one) => feature.add_line(&line(one)),
        GeometryType::MultiLineString(all) => all
            .line_strings()
            .for_each(|one| feature.add_line(&line(&one))),
        GeometryType::Polygon(one) => add_polygon(one, feature),
        GeometryType::MultiPolygon(all) => {
            all.polygons().for_each(|one| add_polygon(&one, feature))
        }
        GeometryType::GeometryCollection(all) => {
            all.geometries().for_each(|one| add_geometry(&one, feature))
        }
        _ => feature.spoil(
            "its geometry is of a kind that is not read. Convert it with ogr2ogr -nlt MULTIPOLYGON",
        ),
    }
}

fn place(coord: impl CoordTrait<T = f64>) -> Point3<f64> {
    let has_z = matches!(coord.dim(), Dimensions::Xyz | Dimensions::Xyzm);
    let z = coord.nth(2).filter(|_| has_z);
    Point3::new(coord.x(), coord.y(), z.unwrap_or(f64::NAN))
}

fn add_point(point: &impl PointTrait<T = f64>, feature: &mut Feature) {
    if let Some(coord) = point.coord() {
        feature.add_point(place(coord));
    }
}

fn line(line: &impl LineStringTrait<T = f64>) -> Vec<Point3<f64>> {
    line.coords().map(place).collect()
}

fn add_polygon(polygon: &impl PolygonTrait<T = f64>, feature: &mut Feature) {
    let rings = polygon.exterior().into_iter().chain(polygon.interiors());
    let rings: Vec<_> = rings.map(|ring| flat(&line(&ring))).collect();
    if rings.iter().any(|ring| !ring.is_empty()) {
        feature.add(Geometry::Polygon(rings));
    }
}
