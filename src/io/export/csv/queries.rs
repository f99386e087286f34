//! Reads a table of starts and goals, or of sites.

use csv::StringRecord;

use super::header::{self, Meaning, meaning};
use crate::io::number;
use crate::io::table::{self, TOO_MANY_FIELDS, Table};
use crate::io::text::{is_spoilt, require_intact};
use crate::message::{Message, message};
use crate::{LatLon, Location, MapPoint};

const ROWS_THAT_SETTLE_THE_MARK: usize = 1000;

/// A kind of table, with so many places in a row.
struct Layout<const PLACES: usize> {
    /// For each place, the words that may stand before or after the names of its coordinates.
    places: [&'static [&'static str]; PLACES],
    /// The names that the column of ids may have, the most telling first.
    ids: &'static [&'static str],
    no_header: &'static str,
}

const TRIPS: Layout<2> = Layout {
    places: [
        &["from", "start", "origin"],
        &["to", "goal", "end", "destination"],
    ],
    ids: &["id"],
    no_header: "has no header row that names from_lat, from_lon, to_lat and to_lon, or from_x, from_y, to_x and to_y. \
                Add one, such as id,from_lat,from_lon,to_lat,to_lon",
};

const SITES: Layout<1> = Layout {
    places: [&[""]],
    ids: &["name", "site", "id"],
    no_header: "is not a layer of points, and as CSV it has no header row that names lat and lon, or x and y. \
                Add one, such as name,lat,lon",
};

/// A row: its start and goal or its one site, or what is wrong with them.
pub(crate) struct Query<const PLACES: usize = 2> {
    pub id: String,
    pub ends: Result<[Location; PLACES], Message>,
}

/// A table whose header is understood. Its rows are parsed as they are asked for.
pub(crate) struct Queries<'a, const PLACES: usize = 2> {
    table: Table<'a>,
    id_column: Option<usize>,
    columns: [[usize; 2]; PLACES],
    in_degrees: bool,
    mark: Option<char>,
}

impl<const PLACES: usize> Layout<PLACES> {
    /// For each coordinate of each place, the columns that name it.
    fn candidates(
        &self,
        header: &StringRecord,
        in_degrees: bool,
    ) -> Option<[[Vec<usize>; 2]; PLACES]> {
        let coordinates = if in_degrees {
            [Meaning::Lat, Meaning::Lon]
        } else {
            [Meaning::X, Meaning::Y]
        };
        let found = self
            .places
            .map(|words| coordinates.map(|wanted| columns_named(header, words, wanted)));
        let is_whole = found
            .as_flattened()
            .iter()
            .all(|columns| !columns.is_empty());
        is_whole.then_some(found)
    }
}

/// The columns whose name is one of `words` and a name of this coordinate, in either order.
fn columns_named(header: &StringRecord, words: &[&str], wanted: Meaning) -> Vec<usize> {
    let names_it = |index: &usize| {
        let name = header[*index].to_lowercase();
        let rests = words
            .iter()
            .filter_map(|word| name.strip_prefix(word).or_else(|| name.strip_suffix(word)));
        rests.filter_map(meaning).any(|(found, _)| found == wanted)
    };
    (0..header.len()).filter(names_it).collect()
}

impl<'a> Queries<'a, 2> {
    /// A table of starts and goals.
    pub fn new(text: &'a str, has_crs: bool) -> Result<Self, Message> {
        Self::laid_out(&TRIPS, text, has_crs)
    }
}

impl<'a> Queries<'a, 1> {
    /// A table of named sites.
    pub fn of_sites(text: &'a str, has_crs: bool) -> Result<Self, Message> {
        Self::laid_out(&SITES, text, has_crs)
    }
}

impl<'a, const PLACES: usize> Queries<'a, PLACES> {
    /// Where a table has both, degrees are used if the DEM has a CRS.
    fn laid_out(layout: &Layout<PLACES>, text: &'a str, has_crs: bool) -> Result<Self, Message> {
        let candidates = |row: &StringRecord| {
            [has_crs, !has_crs]
                .into_iter()
                .find_map(|degrees| Some((degrees, layout.candidates(row, degrees)?)))
        };
        let table = Table::find(text, |row| candidates(row).is_some()).ok_or(layout.no_header)?;
        let header = &table.header;
        let (in_degrees, found) = candidates(header).ok_or(layout.no_header)?;
        for &column in found.as_flattened().iter().flatten() {
            header::require_intact(&header[column])?;
        }
        if let Some(&[one, other, ..]) = found
            .as_flattened()
            .iter()
            .map(Vec::as_slice)
            .find(|columns| columns.len() > 1)
        {
            let (one, other) = (&header[one], &header[other]);
            return Err(message!(
                "the columns '{one}' and '{other}' mean the same. Rename or remove one"
            ));
        }
        let id_column = layout
            .ids
            .iter()
            .find_map(|id| header.iter().position(|name| name.eq_ignore_ascii_case(id)));
        let columns = found.map(|place| place.map(|columns| columns[0]));
        // Two ids that differ only in their spoilt letters would become one.
        if let Some(column) = id_column.filter(|_| is_spoilt(text)) {
            for row in table.rows() {
                require_intact(row.get(column).unwrap_or_default())
                    .map_err(|problem| table::blame(&row, problem))?;
            }
        }
        let table = Self {
            table,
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
    pub fn rows(&self) -> impl Iterator<Item = Query<PLACES>> {
        self.table.rows().enumerate().map(|(index, row)| {
            let id = self
                .id_column
                .map(|column| row.get(column).unwrap_or_default().to_owned());
            Query {
                id: id.unwrap_or_else(|| (index + 1).to_string()),
                ends: self
                    .ends(&row)
                    .map_err(|problem| table::blame(&row, problem)),
            }
        })
    }

    /// For each row, the name and the text of each field.
    pub fn fields(&self) -> impl Iterator<Item = Vec<(String, String)>> {
        let named = |row: StringRecord| {
            self.table
                .header
                .iter()
                .zip(&row)
                .map(|(key, text)| (key.to_owned(), text.to_owned()))
                .collect()
        };
        self.table.rows().map(named)
    }

    /// By a vote, so that one bad row does not spoil the rest.
    fn usual_mark(&self) -> Option<char> {
        let (mut points, mut commas) = (0, 0);
        for row in self.table.rows().take(ROWS_THAT_SETTLE_THE_MARK) {
            for mark in self
                .columns
                .as_flattened()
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

    fn ends(&self, row: &StringRecord) -> Result<[Location; PLACES], Message> {
        if self.table.overflows(row) {
            return Err(TOO_MANY_FIELDS.into());
        }
        if self
            .columns
            .as_flattened()
            .iter()
            .any(|&column| column >= row.len())
        {
            return Err(
                "has fewer fields than the header. Complete it, and close any quotation mark"
                    .into(),
            );
        }
        let value = |column: usize| {
            let (name, text) = (&self.table.header[column], &row[column]);
            let number = match self.mark {
                // No angle reaches a thousand, so its mark is always the decimal one.
                _ if self.in_degrees => number::parse(&text.replace(',', "."), '.'),
                None if text.contains(',') => {
                    let problem = "whose comma may mark decimals or thousands. Use a point";
                    return Err(message!("{name} is '{text:.40}', {problem}"));
                }
                mark => number::parse(text, mark.unwrap_or('.')),
            };
            let mark = self.mark.unwrap_or('.');
            number
                .ok_or_else(|| message!("{name} is '{text:.40}'; give a number such as 46{mark}2"))
        };
        let place = |first, second| -> Result<Location, Message> {
            let (first, second) = (value(first)?, value(second)?);
            Ok(if self.in_degrees {
                LatLon::new(first, second).into()
            } else {
                MapPoint::new(first, second).into()
            })
        };
        let places = self
            .columns
            .iter()
            .map(|&[first, second]| place(first, second));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        Ok(std::array::from_fn(|index| places[index]))
    }
}
