//! Reads a table of starts and goals, or of sites.

use csv::StringRecord;

use super::header::{Meaning, meaning};
use super::read::{MOST_ROWS_BEFORE_HEADER, is_data, records};
use crate::number;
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
    pub ends: Result<[Location; PLACES], String>,
}

/// A table whose header is understood. Its rows are parsed as they are asked for.
pub(crate) struct Queries<'a, const PLACES: usize = 2> {
    text: &'a str,
    delimiter: u8,
    header: StringRecord,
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
    pub fn new(text: &'a str, has_crs: bool) -> Result<Self, String> {
        Self::laid_out(&TRIPS, text, has_crs)
    }
}

impl<'a> Queries<'a, 1> {
    /// A table of named sites.
    pub fn of_sites(text: &'a str, has_crs: bool) -> Result<Self, String> {
        Self::laid_out(&SITES, text, has_crs)
    }
}

impl<'a, const PLACES: usize> Queries<'a, PLACES> {
    /// Where a table has both, degrees are used if the DEM has a CRS.
    fn laid_out(layout: &Layout<PLACES>, text: &'a str, has_crs: bool) -> Result<Self, String> {
        let table = b",;\t|".iter().find_map(|&delimiter| {
            records(text, delimiter)
                .take(MOST_ROWS_BEFORE_HEADER)
                .find_map(|row| {
                    let (in_degrees, found) = [has_crs, !has_crs]
                        .into_iter()
                        .find_map(|degrees| Some((degrees, layout.candidates(&row, degrees)?)))?;
                    Some((delimiter, row, in_degrees, found))
                })
        });
        let (delimiter, header, in_degrees, found) = table.ok_or(layout.no_header)?;
        if let Some(&[one, other, ..]) = found
            .as_flattened()
            .iter()
            .map(Vec::as_slice)
            .find(|columns| columns.len() > 1)
        {
            let (one, other) = (&header[one], &header[other]);
            return Err(format!(
                "the columns '{one}' and '{other}' mean the same. Rename or remove one"
            ));
        }
        let id_column = layout
            .ids
            .iter()
            .find_map(|id| header.iter().position(|name| name.eq_ignore_ascii_case(id)));
        let columns = found.map(|place| place.map(|columns| columns[0]));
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
    pub fn rows(&self) -> impl Iterator<Item = Query<PLACES>> {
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

    fn ends(&self, row: &StringRecord) -> Result<[Location; PLACES], String> {
        if row
            .iter()
            .skip(self.header.len())
            .any(|field| !field.is_empty())
        {
            return Err("has more fields than the header. With decimal commas, separate fields by semicolons".into());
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
        let places = self
            .columns
            .iter()
            .map(|&[first, second]| place(first, second));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        Ok(std::array::from_fn(|index| places[index]))
    }
}
