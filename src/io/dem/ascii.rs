//! ESRI ASCII grids.

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Unread};
use super::header::{Header, entry, is_gap};
use crate::io::number::{self, Numbers};
use crate::io::text::decode;
use crate::io::text::quoted;
use crate::terrain::Stored;
use crate::{Error, Result};

const MOST_HEADER_BYTES: u64 = 1 << 13;

fn is_size(line: &str) -> bool {
    ["ncols", "nrows"]
        .iter()
        .any(|key| entry(line).0.eq_ignore_ascii_case(key))
}

pub(super) fn is_ascii_grid(start: &[u8]) -> bool {
    decode(start).lines().any(is_size)
}

pub(super) fn read(bytes: Bytes, _: Purpose) -> Result<Grid> {
    let path = bytes.path();
    let start = decode(&bytes.at(0, bytes.len().min(MOST_HEADER_BYTES) as usize)?);
    // A title may start with a number too.
    let size_line = start.lines().position(is_size).unwrap_or(0);
    let is_header = |(index, line): &(usize, &str)| {
        let (key, value) = entry(line);
        *index <= size_line
            || if key.is_empty() {
                value.is_empty()
            } else {
                is_keyword(key)
            }
    };
    let header_lines = start.lines().enumerate().take_while(is_header).count();
    let header = Header::new(path, start.lines().take(header_lines));
    let (width, height) = header.size()?;
    if width as u64 * height as u64 > bytes.len() / 2 {
        return Err(bytes.damaged(format!(
            "{} bytes cannot hold {width} x {height} values",
            bytes.len()
        )));
    }
    let grid = if bytes.is_for_header() {
        Grid::new(path, width, height, Unread)
    } else {
        Grid::new(
            path,
            width,
            height,
            Stored {
                width,
                values: values(&bytes, header_lines, width, height)?,
            },
        )
    };
    Ok(Grid {
        transform: header.transform(height),
        nodata: header.nodata()?,
        ..grid
    })
}

fn is_keyword(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_alphabetic() || letter == '#')
        && value(word).is_none()
}

/// Besides numbers, what GRASS and old C libraries write for no data.
fn value(word: &str) -> Option<f64> {
    number::plain(word).or_else(|| is_void(word).then_some(f64::NAN))
}

fn is_void(word: &str) -> bool {
    ["*", "null", "na", "1.#qnan", "-1.#qnan", "-1.#ind"]
        .iter()
        .any(|void| word.eq_ignore_ascii_case(void))
}

fn values(bytes: &Bytes, header_lines: usize, width: usize, height: usize) -> Result<Vec<f32>> {
    let (text, cells) = (bytes.text()?, width * height);
    let lines = || (1..).zip(text.lines()).skip(header_lines);
    // Commas part the values only if the count says so.
    let has_commas = lines().any(|(_, line)| line.contains(','));
    let count = |is_gap: fn(char) -> bool| {
        lines()
            .flat_map(|(_, line)| line.split(is_gap))
            .filter(|word| !word.is_empty())
            .count()
    };
    let is_gap_or_comma = |letter| is_gap(letter) || letter == ',';
    let is_comma_parted = has_commas && count(is_gap_or_comma) == cells && !text.contains(';') && {
        // Half the rows of a grid with decimal commas give the same count.
        lines().all(|(_, line)| {
            [0, width].contains(
                &line
                    .split(is_gap_or_comma)
                    .filter(|word| !word.is_empty())
                    .count(),
            )
        })
    };
    let (mut values, mut numbers) = (Vec::with_capacity(cells), Numbers::default());
    for (line, content) in lines() {
        let words = content.split(|letter| is_gap(letter) || (is_comma_parted && letter == ','));
        for word in words.filter(|word| !word.is_empty()) {
            let value = numbers
                .read(word, line)
                .or_else(|| value(word))
                .ok_or_else(|| {
                    let fix = "Write a plain number, or the NODATA_value";
                    Error::file(
                        bytes.path(),
                        format!("line {line}: {} is not a number. {fix}", quoted(word)),
                    )
                })?;
            values.push(value as f32);
        }
    }
    numbers
        .finish()
        .map_err(|problem| Error::file(bytes.path(), problem))?;
    if values.len() != cells {
        return Err(bytes.damaged(format!(
            "it has {} values, and its header promises {width} x {height}",
            values.len()
        )));
    }
    Ok(values)
}
