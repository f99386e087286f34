//! Shapefiles: shapes in the `.shp`, their attributes in the `.dbf`, and their CRS in the `.prj`.

use std::io::{Cursor, Read, Seek};

use nalgebra::{Point2, Point3};
use serde_json::Value;
use shapefile::dbase::encoding::{DynEncoding, EncodingRs};
use shapefile::dbase::{self, ErrorKind, FieldError, FieldIterator, FieldValue};
use shapefile::record::traits::HasXY;
use shapefile::{PolygonRing, Shape, ShapeReader};

use super::feature::{Feature, Geometry, Properties};
use super::gather::Gatherer;
use super::locate::Coordinates;
use crate::geometry::encloses;
use crate::io::text::decode;
use crate::layers::globe::{Bounds, sides};
use crate::message::Message;
use crate::terrain::Crs;

const NO_PRJ: &str = "Put its .prj file beside it. That may hold just a code, such as EPSG:4326";

/// `sibling` gives the content of the file with the same name and another extension, if there is one.
pub(super) fn read(
    shapes: &[u8],
    mut sibling: impl FnMut(&str) -> Result<Option<Vec<u8>>, Message>,
    gatherer: &mut Gatherer,
) -> Result<(), Message> {
    let unusable = |_| {
        "has a .prj whose CRS cannot be used. Convert it with ogr2ogr -t_srs EPSG:4326".to_owned()
    };
    let crs = sibling("prj")?
        .map(|text| Crs::parse(&decode(&text)).map_err(unusable))
        .transpose()?;
    gatherer.expect(crs.map_or(Coordinates::Unstated(NO_PRJ), Coordinates::Of))?;
    let mut reader = match sibling("shx")? {
        Some(index) => ShapeReader::with_shx(Cursor::new(shapes), Cursor::new(index)),
        None => ShapeReader::new(Cursor::new(shapes)),
    }
    .map_err(damaged)?;
    let mut table = sibling("dbf")?
        .map(|bytes| open_table(bytes, sibling("cpg")?))
        .transpose()?;
    if table.is_none() {
        gatherer.warn("it has no .dbf beside it, so any names, heights and speeds are missing");
    }
    let mut rows = table.as_mut().map(|table| table.iter_records_as::<Row>());
    // The reader of the table skips deleted rows, which would give shapes the attributes of others.
    let out_of_step = || {
        "has a .dbf whose rows do not match its shapes. Write it afresh: ogr2ogr out.gpkg FILE"
            .to_owned()
    };
    for (index, shape) in reader.iter_shapes().enumerate() {
        let mut feature = Feature::new(format!("feature {}", index + 1));
        if let Some(rows) = &mut rows {
            feature.properties = rows.next().ok_or_else(out_of_step)?.map_err(damaged)?.0;
        }
        add_shape(&shape.map_err(damaged)?, &mut feature);
        gatherer.add(feature)?;
    }
    match rows.and_then(|mut rows| rows.next()) {
        Some(_) => Err(out_of_step().into()),
        None => Ok(()),
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is damaged or cut short: {cause}. Download or export it again")
}

fn open_table(
    bytes: Vec<u8>,
    code_page: Option<Vec<u8>>,
) -> Result<dbase::Reader<Cursor<Vec<u8>>>, Message> {
    /// Where the header names a code page, and the value for "Windows ANSI", which GDAL and ArcGIS write.
    const LANGUAGE_BYTE: usize = 29;
    const ANSI: u8 = 0x57;
    let of_name = |name: Vec<u8>| {
        let name = decode(&name);
        let by_label =
            || Some(EncodingRs::from(encoding_rs::Encoding::for_label(name.as_bytes())?).into());
        DynEncoding::from_name(&name).or_else(by_label)
    };
    let of_header =
        || DynEncoding::from_name("1252").filter(|_| bytes.get(LANGUAGE_BYTE) == Some(&ANSI));
    let named = code_page.and_then(of_name).or_else(of_header);
    let builder = match named {
        Some(encoding) => dbase::ReaderBuilder::new().with_encoding(encoding),
        None => dbase::ReaderBuilder::new(),
    };
    builder
        .build(Cursor::new(bytes))
        .map_err(|cause| damaged(cause).into())
}

/// The attributes of one shape.
struct Row(Properties);

impl dbase::ReadableRecord for Row {
    fn read_using<Source: Read + Seek, Memo: Read + Seek>(
        fields: &mut FieldIterator<Source, Memo>,
    ) -> Result<Self, FieldError> {
        let mut properties = Vec::new();
        for field in fields {
            match field {
                Ok(field) => properties.push((field.name.to_owned(), value(field.value))),
                // GDAL writes an empty date as 00000000. No date is ever used.
                Err(error) if matches!(error.kind(), ErrorKind::InvalidDate(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Self(properties))
    }
}

fn value(field: FieldValue) -> Value {
    match field {
        FieldValue::Character(text) => text.into(),
        FieldValue::Memo(text) => text.into(),
        FieldValue::Numeric(number) => number.into(),
        FieldValue::Float(number) => number.into(),
        FieldValue::Integer(number) => number.into(),
        FieldValue::Double(number) | FieldValue::Currency(number) => number.into(),
        FieldValue::Logical(truth) => truth.into(),
        FieldValue::Date(_) | FieldValue::DateTime(_) => Value::Null,
    }
}

fn add_shape(shape: &Shape, feature: &mut Feature) {
    let in_space = |at: &shapefile::PointZ| Point3::new(at.x, at.y, at.z);
    let geometries = match shape {
        Shape::NullShape => Vec::new(),
        Shape::Point(point) => points(&[*point]),
        Shape::PointM(point) => points(&[*point]),
        Shape::PointZ(point) => return feature.add_point(in_space(point)),
        Shape::Multipoint(all) => points(all.points()),
        Shape::MultipointM(all) => points(all.points()),
        Shape::MultipointZ(all) => {
            return all
                .points()
                .iter()
                .for_each(|at| feature.add_point(in_space(at)));
        }
        Shape::Polyline(line) => lines(line.parts()),
        Shape::PolylineM(line) => lines(line.parts()),
        Shape::PolylineZ(line) => {
            for part in line.parts() {
                feature.add_line(&part.iter().map(in_space).collect::<Vec<_>>());
            }
            return;
        }
        Shape::Polygon(polygon) => polygons(polygon.rings()),
        Shape::PolygonM(polygon) => polygons(polygon.rings()),
        Shape::PolygonZ(polygon) => polygons(polygon.rings()),
        Shape::Multipatch(solid) => {
            feature.spoil("a multipatch is not read. Convert it with ogr2ogr -nlt MULTIPOLYGON");
            solid
                .patches()
                .iter()
                .map(|patch| Geometry::Line(flat(patch.points())))
                .collect()
        }
    };
    for geometry in geometries {
        feature.add(geometry);
    }
}

fn flat(points: &[impl HasXY]) -> Vec<Point2<f64>> {
    points
        .iter()
        .map(|point| Point2::new(point.x(), point.y()))
        .collect()
}

fn points(all: &[impl HasXY]) -> Vec<Geometry> {
    flat(all).into_iter().map(Geometry::Point).collect()
}

fn lines(parts: &[Vec<impl HasXY>]) -> Vec<Geometry> {
    parts
        .iter()
        .map(|part| Geometry::Line(flat(part)))
        .collect()
}

/// The format tells holes from outlines only by which way they run, and does not say whose holes they are.
/// Each goes to the smallest outline round it. One that has none was merely drawn the wrong way round.
fn polygons<P: HasXY>(rings: &[PolygonRing<P>]) -> Vec<Geometry> {
    let (outlines, holes): (Vec<_>, Vec<_>) = rings
        .iter()
        .partition(|ring| matches!(ring, PolygonRing::Outer(_)));
    let mut polygons: Vec<_> = outlines
        .iter()
        .map(|ring| vec![flat(ring.points())])
        .collect();
    let boxes: Vec<_> = polygons
        .iter()
        .map(|rings| Bounds::around(rings[0].iter().copied()))
        .collect();
    for hole in holes.iter().map(|ring| flat(ring.points())) {
        let own = Bounds::around(hole.iter().copied());
        let mut around: Vec<_> = (0..boxes.len())
            .filter(|&index| boxes[index].low <= own.low && own.high <= boxes[index].high)
            .collect();
        // A hole may touch its outline at a corner, so its first two corners are tried.
        around.retain(|&index| {
            hole.iter()
                .take(2)
                .any(|&corner| encloses(sides(&polygons[index][0]), corner))
        });
        let area = |index: &usize| (boxes[*index].high - boxes[*index].low).product();
        match around
            .into_iter()
            .min_by(|a, b| area(a).total_cmp(&area(b)))
        {
            Some(index) => polygons[index].push(hole),
            None => polygons.push(vec![hole]),
        }
    }
    polygons.into_iter().map(Geometry::Polygon).collect()
}
