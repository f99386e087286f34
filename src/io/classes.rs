//! Reads a CSV table of land cover classes and their speeds.

use csv::StringRecord;

use crate::error::{Error, Result};
use crate::io::number;
use crate::io::table::{self, TOO_MANY_FIELDS, Table};
use crate::layers::{Classes, HIGHEST_CLASS};
use crate::message::{Message, Setting};
use crate::units;

const PRESETS: [(&str, &str); 2] = [
    ("worldcover", include_str!("../../tables/worldcover.csv")),
    ("nlcd", include_str!("../../tables/nlcd.csv")),
];

const IN_KM_H: &str = "speed_kmh";

enum Speed {
    Fraction(f64),
    MetresPerSecond(f64),
}

impl Classes {
    /// Reads a CSV file with the columns `class` and `speed`. A speed may be written as `0.5`, `50%` or `4km/h`,
    /// and a column named `speed_kmh` is in km/h. A table with those needs [`Classes::for_vehicle`].
    pub fn open(file: impl crate::AsInputFile) -> Result<Self> {
        let file = file.as_input_file();
        let path = file.name();
        Self::parse(&path.display().to_string(), &file.text()?)
            .map_err(|problem| Error::file(path, problem))
    }

    /// Starting values for `worldcover` (ESA WorldCover) or `nlcd` (the US National Land Cover Database).
    /// They are estimates, not measurements.
    pub fn preset(name: &str) -> Result<Self> {
        let unknown = || {
            format!(
                "'{name}' is neither a file nor a table that is built in. Give worldcover, nlcd or a CSV file"
            )
        };
        let preset = PRESETS
            .iter()
            .find(|preset| preset.0.eq_ignore_ascii_case(name))
            .ok_or_else(|| Message::from(unknown()));
        let classes =
            preset.and_then(|(name, text)| Self::parse(&format!("the {name} table"), text));
        classes.map_err(|problem| Error::setting(Setting::Classes, problem))
    }

    fn parse(name: &str, text: &str) -> Result<Self, Message> {
        let (columns, table) = Table::find(text, |row| columns(row).is_some())
            .and_then(|table| Some((columns(&table.header)?, table)))
            .ok_or("has no header row that names the columns class and speed. Add one")?;
        let mut classes = Self::empty(name);
        // A class may be commented out.
        let is_listed = |row: &StringRecord| !row[0].starts_with("# ") && &row[0] != "#";
        for row in table.rows().filter(is_listed) {
            entry(&row, &table.header, columns)
                .and_then(|(class, speed)| match speed {
                    Speed::Fraction(fraction) => classes.add(class, fraction),
                    Speed::MetresPerSecond(speed_m_s) => classes.add_m_s(class, speed_m_s),
                })
                .map_err(|problem| table::blame(&row, problem))?;
        }
        if classes.speeds.is_empty() && classes.speeds_m_s.is_empty() {
            return Err("has no rows under its header. Add one for each class".into());
        }
        Ok(classes)
    }
}

/// The columns of the class and of the speed, if this row is the header.
fn columns(row: &StringRecord) -> Option<[usize; 2]> {
    let column = |name: &str| {
        row.iter()
            .position(|field| field.eq_ignore_ascii_case(name))
    };
    Some([column("class")?, column("speed").or(column(IN_KM_H))?])
}

fn entry(
    row: &StringRecord,
    header: &StringRecord,
    columns: [usize; 2],
) -> Result<(u32, Speed), Message> {
    let [class, speed] = columns.map(|column| row.get(column).unwrap_or_default());
    // In `42,0,5` the speed would be read as 0.
    let next = row.get(columns[1] + 1).unwrap_or_default();
    if row.len() > header.len() && number::plain(next).is_some() {
        return Err(TOO_MANY_FIELDS.into());
    }
    let is_class =
        |number: &f64| number.fract() == 0.0 && (0.0..=f64::from(HIGHEST_CLASS)).contains(number);
    let whole = number::plain(class).filter(is_class);
    let class = whole.ok_or_else(|| {
        format!("the class is '{class:.40}'; give the whole number that the raster has for it")
    })?;
    let has_unit = speed.ends_with(char::is_alphabetic);
    if has_unit || header[columns[1]].eq_ignore_ascii_case(IN_KM_H) {
        let speed_m_s = if has_unit {
            units::speed_m_s(speed)
        } else {
            number::plain(speed).map(|km_h| km_h * units::KM_H_M_S)
        };
        let speed_m_s = speed_m_s.filter(|it| (0.0..f64::INFINITY).contains(it));
        let problem =
            || format!("the speed is '{speed:.40}'; give one such as 4.5km/h, or 0 for closed");
        return Ok((
            class as u32,
            Speed::MetresPerSecond(speed_m_s.ok_or_else(problem)?),
        ));
    }
    let fraction = match speed.strip_suffix('%') {
        Some(percent) => number::plain(percent.trim()).map(|percent| percent / 100.0),
        None => number::plain(speed),
    };
    let fraction = fraction.ok_or_else(|| {
        format!("the speed is '{speed:.40}'; give a share such as 0.5, or 0 for closed")
    })?;
    Ok((class as u32, Speed::Fraction(fraction)))
}
