//! Reads a table of starts and goals.

use csv::StringRecord;

use super::header::{Meaning, meaning};
use super::read::{MOST_ROWS_BEFORE_HEADER, is_data, records};
use crate::number;
use crate::{LatLon, Location, MapPoint};

const FROM: &[&str] = &["from", "start", "origin"];
const TO: &[&str] = &["to", "goal", "end", "destination"];
const ROWS_THAT_SETTLE_THE_MARK: usize = 1000;
const NO_HEADER: &str = "has no header row that names from_lat, from_lon, to_lat and to_lon, or from_x, from_y, to_x \
                         and to_y. Add one, such as id,from_lat,from_lon,to_lat,to_lon";

/// A row: its start and goal, or what is wrong with them.
pub(crate) struct Query {
    pub id: String,
    pub ends: Result<[Location; 2], String>,
}

/// A table whose header is understood. Its rows are parsed as they are asked for.
pub(crate) struct Queries<'a> {
    text: &'a str,
    delimiter: u8,
    header: StringRecord,
    id_column: Option<usize>,
    columns: [usize; 4],
    in_degrees: bool,
    mark: Option<char>,
}

/// For each of the four coordinates, the columns that name it.
fn candidates(header: &StringRecord, in_degrees: bool) -> Option<[Vec<usize>; 4]> {
    let [first, second] = if in_degrees {
        [Meaning::Lat, Meaning::Lon]
    } else {
        [Meaning::X, Meaning::Y]
    };
    let found = [(FROM, first), (FROM, second), (TO, first), (TO, second)].map(|(ends, wanted)| {
        let names_it = |index: &usize| {
            let name = header[*index].to_lowercase();
            let rests = ends
                .iter()
                .filter_map(|end| name.strip_prefix(end).or_else(|| name.strip_suffix(end)));
            rests.filter_map(meaning).any(|(found, _)| found == wanted)
        };
        (0..header.len()).filter(names_it).collect::<Vec<_>>()
    });
    found
        .iter()
        .all(|columns| !columns.is_empty())
        .then_some(found)
}

impl<'a> Queries<'a> {
    /// Where a table has both, degrees are used if the DEM has a CRS.
    pub fn new(text: &'a str, has_crs: bool) -> Result<Self, String> {
        let table = b",;\t|".iter().find_map(|&delimiter| {
            records(text, delimiter)
                .take(MOST_ROWS_BEFORE_HEADER)
                .find_map(|row| {
                    let (in_degrees, found) = [has_crs, !has_crs]
                        .into_iter()
                        .find_map(|degrees| Some((degrees, candidates(&row, degrees)?)))?;
                    Some((delimiter, row, in_degrees, found))
                })
        });
        let (delimiter, header, in_degrees, found) = table.ok_or(NO_HEADER)?;
        if let Some(&[one, other, ..]) = found
            .iter()
            .map(Vec::as_slice)
            .find(|columns| columns.len() > 1)
        {
            let (one, other) = (&header[one], &header[other]);
            return Err(format!(
                "the columns '{one}' and '{other}' mean the same. Rename or remove one"
            ));
        }
        let id_column = header
            .iter()
            .position(|name| name.eq_ignore_ascii_case("id"));
        let columns = found.map(|columns| columns[0]);
        let table = Self {
            text,
            delimiter,
            header,
            id_column,
            columns,
            in_degrees,
            mark: None,
        };
        Ok(Self {
            mark: table.usual_mark(),
            ..table
        })
    }

    /// Without an `id` column, a row's id is its number, from 1.
    pub fn rows(&self) -> impl Iterator<Item = Query> {
        self.records().enumerate().map(|(index, row)| {
            let id = self
                .id_column
                .map(|column| row.get(column).unwrap_or_default().to_owned());
            let line = row.position().map_or(0, csv::Position::line);
            Query {
                id: id.unwrap_or_else(|| (index + 1).to_string()),
                ends: self
                    .ends(&row)
                    .map_err(|problem| format!("line {line}: {problem}")),
            }
        })
    }

    fn records(&self) -> impl Iterator<Item = StringRecord> {
        let rows =
            records(self.text, self.delimiter).skip_while(|row| !row.iter().eq(&self.header));
        rows.filter(|row| is_data(row, &self.header))
    }

    /// By a vote, so that one bad row does not spoil the rest.
    fn usual_mark(&self) -> Option<char> {
        let (mut points, mut commas) = (0, 0);
        for row in self.records().take(ROWS_THAT_SETTLE_THE_MARK) {
            for mark in self
                .columns
                .iter()
                .filter_map(|&column| number::proven_mark(row.get(column)?))
            {
                *(if mark == ',' {
                    &mut commas
                } else {
                    &mut points
                }) += 1;
            }
        }
        (points + commas > 0).then_some(if commas > points { ',' } else { '.' })
    }

    fn ends(&self, row: &StringRecord) -> Result<[Location; 2], String> {
        if row
            .iter()
            .skip(self.header.len())
            .any(|field| !field.is_empty())
        {
            return Err("has more fields than the header. With decimal commas, separate fields by semicolons".into());
        }
        if self.columns.iter().any(|&column| column >= row.len()) {
            return Err(
                "has fewer fields than the header. Complete it, and close any quotation mark"
                    .into(),
            );
        }
        let value = |column: usize| {
            let (name, text) = (&self.header[column], &row[column]);
            let number = match self.mark {
                // No angle reaches a thousand, so its mark is always the decimal one.
                _ if self.in_degrees => number::parse(&text.replace(',', "."), '.'),
                None if text.contains(',') => {
                    let problem = "whose comma may mark decimals or thousands. Use a point";
                    return Err(format!("{name} is '{text:.40}', {problem}"));
                }
                mark => number::parse(text, mark.unwrap_or('.')),
            };
            let mark = self.mark.unwrap_or('.');
            number.ok_or_else(|| format!("{name} is '{text:.40}'; give a number such as 46{mark}2"))
        };
        let place = |first, second| -> Result<Location, String> {
            let (first, second) = (value(first)?, value(second)?);
            Ok(if self.in_degrees {
                LatLon::new(first, second).into()
            } else {
                MapPoint::new(first, second).into()
            })
        };
        Ok([
            place(self.columns[0], self.columns[1])?,
            place(self.columns[2], self.columns[3])?,
        ])
    }
}
