//! Reads a table of points.

use csv::StringRecord;
use nalgebra::Point3;

use super::header::{Meaning, meaning, require_intact};
use crate::io::number;
use crate::io::table::{self, TOO_MANY_FIELDS, Table};
use crate::message::{Message, message};
use crate::route::wgs84;
use crate::{LatLon, Terrain};

const NO_HEADER: &str = "is not a route: it is not JSON, GeoJSON, GPX, KML, a shapefile, a GeoPackage or a mission, \
                         and as CSV it has no header row that names lat and lon, or x and y. Add one, such as lat,lon,altitude";

fn is_header(row: &StringRecord) -> bool {
    let has = |wanted| {
        row.iter()
            .filter_map(meaning)
            .any(|(found, _)| found == wanted)
    };
    has(Meaning::Lat) && has(Meaning::Lon) || has(Meaning::X) && has(Meaning::Y)
}

/// The column with this meaning, and the metres in its unit.
fn column(header: &StringRecord, wanted: Meaning) -> Result<Option<(usize, f64)>, Message> {
    let mut found = header.iter().enumerate().filter_map(|(index, name)| {
        meaning(name)
            .filter(|(found, _)| *found == wanted)
            .map(|(_, unit_m)| (index, unit_m))
    });
    match (found.next(), found.next()) {
        (Some((one, _)), Some((other, _))) => Err(message!(
            "the columns '{}' and '{}' mean the same. Rename or remove one",
            &header[one],
            &header[other]
        )),
        (first, _) => first
            .map(|it| require_intact(&header[it.0]).map(|()| it))
            .transpose(),
    }
}

pub(in crate::io::export) fn read(
    text: &str,
    terrain: &Terrain,
) -> Result<Vec<Point3<f64>>, Message> {
    let table = Table::find(text, is_header).ok_or(NO_HEADER)?;
    let (header, rows) = (&table.header, table.rows().collect::<Vec<_>>());
    let is_filled = |&(index, _): &(usize, f64)| {
        rows.iter()
            .any(|row| row.get(index).is_some_and(|it| !it.is_empty()))
    };
    let filled = |wanted| column(header, wanted).map(|found| found.filter(is_filled));
    let (degrees, own) = (
        filled(Meaning::Lat)?.zip(filled(Meaning::Lon)?),
        filled(Meaning::X)?.zip(filled(Meaning::Y)?),
    );
    // Degrees hold on any DEM, and x and y only on the one that they were written for.
    let degrees = degrees.filter(|_| own.is_none() || terrain.frame().crs().is_some());
    let ((first, _), (second, _)) = degrees
        .or(own)
        .ok_or("has no points under its header. Add a row for each")?;
    let above_sea = filled(Meaning::AboveSea)?;
    let height = if above_sea.is_some() {
        above_sea
    } else {
        filled(Meaning::AboveGround)?
    };

    let used = [Some(first), Some(second), height.map(|(index, _)| index)];
    let fields = || {
        rows.iter().flat_map(|row| {
            used.into_iter()
                .flatten()
                .filter_map(|index| row.get(index))
        })
    };
    // No latitude reaches a thousand, so its mark is always the decimal one.
    let in_latitude = || {
        rows.iter()
            .find_map(|row| row.get(degrees?.0.0)?.chars().find(|it| ".,".contains(*it)))
    };
    let mark = fields().find_map(number::proven_mark).or_else(in_latitude);
    let point = |row: &StringRecord| -> Result<Point3<f64>, Message> {
        if table.overflows(row) {
            return Err(TOO_MANY_FIELDS.into());
        }
        if row.len() <= used.into_iter().flatten().max().unwrap_or(0)
            && row.len() < header.len() - 1
        {
            return Err("has fewer fields than the header. Complete or remove it".into());
        }
        let field = |index: usize| row.get(index).unwrap_or_default();
        let value = |index: usize| -> Result<f64, Message> {
            let (name, text) = (&header[index], field(index));
            if mark.is_none() && text.contains(',') {
                return Err(message!(
                    "{name} is '{text:.40}', whose comma may mark decimals or thousands. Use a point"
                ));
            }
            let number = number::parse(text, mark.unwrap_or('.'));
            number.ok_or_else(|| {
                message!(
                    "{name} is '{text:.40}'; give a number such as 46{}2",
                    mark.unwrap_or('.')
                )
            })
        };
        let height_m = match height.filter(|&(index, _)| !field(index).is_empty()) {
            Some((index, unit_m)) => value(index)? * unit_m,
            None => f64::NAN,
        };
        let mut at = match degrees {
            Some(_) => wgs84::on_map(
                terrain.frame(),
                LatLon::new(value(first)?, value(second)?),
                height_m,
            )?,
            None => Point3::new(value(first)?, value(second)?, height_m),
        };
        if above_sea.is_none() && height.is_some() {
            at.z += wgs84::ground_m(terrain, at);
        }
        Ok(at)
    };
    rows.iter()
        .map(|row| point(row).map_err(|problem| table::blame(row, problem)))
        .collect()
}
