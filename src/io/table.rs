//! CSV as people and spreadsheets save it: with any usual delimiter, titles, comments and empty rows.

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::io::number;
use crate::message::{Message, message};

const DELIMITERS: &[u8] = b",;\t|";
/// Titles and notes may come first.
const MOST_ROWS_BEFORE_HEADER: usize = 50;
pub(crate) const TOO_MANY_FIELDS: &str =
    "has more fields than the header. With decimal commas, separate fields by semicolons";

/// A table whose header has been found. Its rows are parsed as they are asked for.
pub(crate) struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    pub header: StringRecord,
}

impl<'a> Table<'a> {
    /// Uses the first delimiter that gives the text a header.
    pub fn find(text: &'a str, is_header: impl Fn(&StringRecord) -> bool) -> Option<Self> {
        DELIMITERS.iter().find_map(|&delimiter| {
            let mut first_rows = records(text, delimiter).take(MOST_ROWS_BEFORE_HEADER);
            Some(Self {
                text,
                delimiter,
                header: first_rows.find(&is_header)?,
            })
        })
    }

    /// The rows under the header, without empty ones, comments and repeats of the header.
    pub fn rows(&self) -> impl Iterator<Item = StringRecord> {
        let is_header = |row: &StringRecord| row.iter().eq(&self.header);
        records(self.text, self.delimiter)
            .skip_while(move |row| !is_header(row))
            .filter(move |row| {
                !row.iter().all(str::is_empty) && !is_comment(row) && !is_header(row)
            })
    }

    /// Whether a row has a value that is under no column's name.
    pub fn overflows(&self, row: &StringRecord) -> bool {
        row.iter().skip(self.header.len()).any(|it| !it.is_empty())
    }
}

/// A problem with a row, after the number of its line.
pub(crate) fn blame(row: &StringRecord, problem: impl Into<Message>) -> Message {
    let line = row.position().map_or(0, csv::Position::line);
    crate::io::text::with_encoding_advice(message!("line {line}: {}", problem.into()))
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .delimiter(delimiter);
    // Rows of any length, from text in memory, cannot fail to be read.
    builder
        .from_reader(text.as_bytes())
        .into_records()
        .map_while(Result::ok)
}

/// A spreadsheet's #N/A beside numbers is a damaged row, not a comment.
fn is_comment(row: &StringRecord) -> bool {
    let is_number = |field: &str| number::parse(&field.replace(',', "."), '.').is_some();
    row.get(0).is_some_and(|first| first.starts_with('#'))
        && !row.iter().any(is_number)
        && !row.iter().skip(1).any(|field| field.starts_with('#'))
}
